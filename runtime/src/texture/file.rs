//! Texture files. The content decides the format, as in D3DX, since old projects often misname theirs.

use std::io::Cursor;
use std::path::Path;

use fxport_compiler::Options;
use fxport_compiler::limits::MAX_RESOURCE_BYTES;
use image::{ColorType, ImageFormat, ImageReader};

use super::{Image, Precision, Texture, dds};
use crate::error::{Error, Result};

impl Texture {
    /// Loads a file with a full chain of mip levels, like `D3DXCreateTextureFromFile` and its cube and
    /// volume kin. See [`Image::decode`] for the formats.
    pub fn load(device: &wgpu::Device, path: impl AsRef<Path>) -> Result<Self> {
        Image::load(path)?.with_mips().upload(device)
    }
}

impl Image {
    /// Reads a file with the mip levels that it has. See [`Image::decode`] for the formats.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let failed = |reason: String| Error::File { path: path.into(), reason };
        let bytes =
            Options::new().read(path, MAX_RESOURCE_BYTES).map_err(|error| failed(error.to_string()))?;
        Self::decode(&bytes).map_err(|error| failed(error.to_string()))
    }

    /// The size of all its texels.
    pub(crate) fn bytes(&self) -> u64 {
        self.levels.iter().flatten().map(|level| level.len() as u64).sum()
    }

    /// Decodes a DDS, PNG, JPEG, TGA, BMP or Radiance HDR file held in memory.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if let Some(rest) = bytes.strip_prefix(dds::MAGIC) {
            return dds::decode(rest);
        }
        // TGA has no signature.
        let known = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
        let decoded =
            ImageReader::with_format(Cursor::new(bytes), known.unwrap_or(ImageFormat::Tga)).decode();
        let decoded = decoded.map_err(|error| match known {
            Some(_) => Error::texture(error.to_string()),
            None => Error::texture("it is not a DDS, PNG, JPEG, TGA, BMP or HDR image"),
        })?;
        let size = [decoded.width(), decoded.height()];
        let precision = match decoded.color() {
            ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => {
                return Self::flat(size, Precision::Unorm8, decoded.into_rgba8().into_raw());
            }
            // Radiance files have 8-bit mantissas, and every device can filter 16-bit floats.
            ColorType::Rgb32F | ColorType::Rgba32F => Precision::Float16,
            _ => Precision::Unorm16,
        };
        let largest = half::f16::MAX.to_f32();
        let texels = decoded.into_rgba32f();
        Self::flat(
            size,
            precision,
            precision.encode(texels.pixels().map(|texel| texel.0.map(|value| value.min(largest)))),
        )
    }
}
