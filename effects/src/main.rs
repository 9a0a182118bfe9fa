//! Draws each effect's `picture.png` anew: `cargo run -p fxport-gallery [NAME]...`, with no name for all.

use std::path::Path;

use anyhow::{Context, Result, bail};
use fxport_gallery::{GALLERY, root};
use fxport_runtime::headless::{self, Pixels};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

/// The pictures are kept in the repository, and one page shows them all.
const WANTED_BYTES: usize = 60_000;

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args_os().skip(1).collect();
    let names: Vec<_> = GALLERY.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = wanted
        .iter()
        .find(|wanted| !names.iter().any(|name| wanted == name))
    {
        bail!(
            "the gallery has no `{}`; it has {}",
            unknown.display(),
            names.join(", ")
        );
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

/// The old file stays until the new one is whole.
fn save(pixels: &Pixels, path: &Path) -> Result<()> {
    // Only a busy picture is too large, and its detail hides a little rounding.
    let mut bytes = Vec::new();
    for step in [1, 3, 5] {
        bytes = encode(pixels, step)?;
        if bytes.len() <= WANTED_BYTES {
            break;
        }
    }
    let unfinished = path.with_extension("png.new");
    std::fs::write(&unfinished, bytes)?;
    Ok(std::fs::rename(unfinished, path)?)
}

/// Leaves out alpha, as a screen does, and rounds the colours to multiples of `step`, which divides 255.
fn encode(pixels: &Pixels, step: u16) -> Result<Vec<u8>> {
    let round = |channel: u8| ((u16::from(channel) + step / 2) / step * step) as u8;
    let colors: Vec<_> = pixels
        .to_rgba8()
        .as_chunks()
        .0
        .iter()
        .map(|&[r, g, b, _]| [r, g, b].map(round))
        .collect();
    let ([width, height], mut bytes) = (pixels.size(), Vec::new());
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Best, FilterType::Adaptive);
    encoder.write_image(
        colors.as_flattened(),
        width,
        height,
        ExtendedColorType::Rgb8,
    )?;
    Ok(bytes)
}
