//! Draws each effect's `picture.png` anew: `cargo run -p fxport-gallery [NAME]...`, with no name for all.

use std::path::Path;

use anyhow::{Context, Result, bail};
use fxport_gallery::{GALLERY, root};
use fxport_runtime::headless::{self, Pixels};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args_os().skip(1).collect();
    let names: Vec<_> = GALLERY.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = wanted.iter().find(|wanted| !names.iter().any(|name| wanted == name)) {
        bail!("the gallery has no `{}`; it has {}", unknown.display(), names.join(", "));
    }
    let device = headless::device()?;
    for (name, paint) in GALLERY {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            let pixels = paint(&device).with_context(|| format!("cannot draw {name}"))?;
            let path = root().join(name).join("picture.png");
            save(&pixels, &path).with_context(|| format!("cannot write {}", path.display()))?;
            println!("{}", path.display());
        }
    }
    Ok(())
}

/// Writes the colours without alpha, as a screen shows them. The old file stays until the new one is whole.
fn save(pixels: &Pixels, path: &Path) -> Result<()> {
    let colors: Vec<u8> =
        pixels.to_rgba8().as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    let ([width, height], mut bytes) = (pixels.size(), Vec::new());
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Best, FilterType::Adaptive);
    encoder.write_image(&colors, width, height, ExtendedColorType::Rgb8)?;
    let unfinished = path.with_extension("png.new");
    std::fs::write(&unfinished, bytes)?;
    Ok(std::fs::rename(unfinished, path)?)
}
