//! The picture that `render` writes, as PNG or DDS.

use std::path::PathBuf;

use anyhow::Result;
use fxport_runtime::headless::Pixels;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::scene::Format;

#[derive(Clone)]
pub(super) struct PictureFile {
    pub path: PathBuf,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Png,
    Dds,
}

impl PictureFile {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let path = PathBuf::from(text);
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self { path, kind: Kind::Png }),
            Some("dds") => Ok(Self { path, kind: Kind::Dds }),
            _ => Err("the name must end in .png or .dds"),
        }
    }

    pub fn encode(&self, pixels: &Pixels, format: Format) -> Result<Vec<u8>> {
        match self.kind {
            Kind::Png => png(pixels),
            Kind::Dds => Ok(dds(pixels, format)),
        }
    }
}

fn png(pixels: &Pixels) -> Result<Vec<u8>> {
    let ([width, height], mut bytes) = (pixels.size(), Vec::new());
    PngEncoder::new(&mut bytes).write_image(&pixels.to_rgba8(), width, height, ExtendedColorType::Rgba8)?;
    Ok(bytes)
}

/// A file that Direct3D 9 reads too: `A8B8G8R8` or `A32B32G32R32F`, with one level.
fn dds(pixels: &Pixels, format: Format) -> Vec<u8> {
    const HAS_CAPS_SIZE_PITCH_AND_FORMAT: u32 = 0x100F;
    const IS_TEXTURE: u32 = 0x1000;
    // Flags, format number, bits a texel and the four masks.
    let (pixel_format, texels) = match format {
        Format::Rgba8 => ([0x41, 0, 32, 0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000], pixels.to_rgba8()),
        Format::Rgba32f => {
            let bytes = pixels.values().as_flattened().iter().flat_map(|value| value.to_le_bytes());
            ([0x4, 116, 0, 0, 0, 0, 0], bytes.collect())
        }
    };
    let [width, height] = pixels.size();
    let pitch = texels.len() as u32 / height;
    let start = [u32::from_le_bytes(*b"DDS "), 124, HAS_CAPS_SIZE_PITCH_AND_FORMAT, height, width, pitch];
    let header = [&start[..], &[0; 13], &[32], &pixel_format, &[IS_TEXTURE], &[0; 4]].concat();
    header.into_iter().flat_map(u32::to_le_bytes).chain(texels).collect()
}
