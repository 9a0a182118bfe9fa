//! Textures built by XNA's content pipeline. Their texels are stored as those of DDS files are.

use dds::header::DxgiFormat;

use super::Reader;
use super::dds::dxgi_format;
use crate::{Error, Picture, Result, TextureKind, checked_size, full_level_count, level_size};

/// A texture of 8192 × 8192 with its mip levels fits.
const MAX_DECOMPRESSED_BYTES: usize = 1 << 29;
const XNA_4: u8 = 5;

/// By the numbers of XNA 4's `SurfaceFormat`.
const SURFACE_FORMATS: &[DxgiFormat] = &[
    DxgiFormat::R8G8B8A8_UNORM,
    DxgiFormat::B5G6R5_UNORM,
    DxgiFormat::B5G5R5A1_UNORM,
    DxgiFormat::B4G4R4A4_UNORM,
    DxgiFormat::BC1_UNORM,
    DxgiFormat::BC2_UNORM,
    DxgiFormat::BC3_UNORM,
    DxgiFormat::R8G8_SNORM,
    DxgiFormat::R8G8B8A8_SNORM,
    DxgiFormat::R10G10B10A2_UNORM,
    DxgiFormat::R16G16_UNORM,
    DxgiFormat::R16G16B16A16_UNORM,
    DxgiFormat::A8_UNORM,
    DxgiFormat::R32_FLOAT,
    DxgiFormat::R32G32_FLOAT,
    DxgiFormat::R32G32B32A32_FLOAT,
    DxgiFormat::R16_FLOAT,
    DxgiFormat::R16G16_FLOAT,
    DxgiFormat::R16G16B16A16_FLOAT,
    // `HdrBlendable`, as it is on Windows.
    DxgiFormat::R16G16B16A16_FLOAT,
];

pub(super) fn decode(file: Reader) -> Result<Picture> {
    if fxport_xnb::is_for_xbox(file.rest) {
        return Err(file.unsupported("of the Xbox 360"));
    }
    let asset = fxport_xnb::open(file.rest, MAX_DECOMPRESSED_BYTES)
        .map_err(|it| file.invalid(it.message))?;
    let reader = &mut Reader {
        rest: &asset.content[asset.start..],
        ..file
    };
    let kind = match &*asset.kind {
        "Texture2D" => TextureKind::Flat,
        "TextureCube" => TextureKind::Cube,
        "Texture3D" => TextureKind::Volume,
        other => {
            let other = other.escape_debug();
            return Err(Error::Invalid(format!(
                "this XNA content is a `{other}`, not a texture"
            )));
        }
    };
    let number = word(reader)?;
    let format = surface_format(asset.version, number).and_then(|format| dxgi_format(format).ok());
    let format = format.ok_or_else(|| reader.unsupported(number))?;
    let width = word(reader)?;
    let height = if kind == TextureKind::Cube {
        width
    } else {
        word(reader)?
    };
    let depth = if kind == TextureKind::Volume {
        word(reader)?
    } else {
        1
    };
    let (size, levels) = (checked_size(kind, [width, height, depth])?, word(reader)?);
    if !(1..=full_level_count(size)).contains(&levels) {
        return Err(reader.invalid(format_args!("it cannot have {levels} mip levels")));
    }
    let mut level = |level| {
        let (size, stated) = (level_size(size, level), word(reader)? as usize);
        let texels = reader.take(stated)?.get(..format.level_bytes(size));
        let texels =
            texels.ok_or_else(|| reader.invalid(format_args!("mip level {level} is too short")))?;
        Ok(format.convert(texels, size[0] as usize))
    };
    let faces = (0..kind.faces()).map(|_| (0..levels).map(&mut level).collect::<Result<_>>());
    let picture = Picture::new(kind, size, format.encoding(), faces.collect::<Result<_>>()?);
    Ok(Picture {
        is_built: true,
        ..picture
    })
}

/// Before XNA 4, formats had other numbers, and a `Color` had blue first.
fn surface_format(version: u8, number: u32) -> Option<DxgiFormat> {
    match number {
        _ if version >= XNA_4 => SURFACE_FORMATS.get(number as usize).copied(),
        1 => Some(DxgiFormat::B8G8R8A8_UNORM),
        28 => Some(DxgiFormat::BC1_UNORM),
        30 => Some(DxgiFormat::BC2_UNORM),
        32 => Some(DxgiFormat::BC3_UNORM),
        _ => None,
    }
}

fn word(reader: &mut Reader) -> Result<u32> {
    reader.array().map(u32::from_le_bytes)
}
