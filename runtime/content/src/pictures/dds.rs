//! DDS files, in every format that Direct3D 9 could sample, and the Direct3D 10 names for them.
//!
//! The `dds` crate reads the header. Uncompressed texels are widened here, to four channels that read as in
//! Direct3D 9: the crate's decoders have no palettes, unsign bump formats, and fill missing channels otherwise.

use dds::header::{
    Caps2, DxgiFormat, FourCC, MiscFlags, PixelFormatFlags as Flags, RawHeader, RawPixelFormat,
    ResourceDimension,
};

use super::Reader;
use super::packed::Field::{Signed, Unsigned, Zero};
use super::packed::Fields;
use crate::picture::texel_count;
use crate::{
    Blocks, Encoding, Error, Picture, Precision, Result, TextureKind, checked_size,
    full_level_count, level_size,
};

/// The masks of the first three channels of a 10:10:10:2 format, from the low bits up.
const TEN_BITS: [u32; 3] = [0x3FF, 0xF_FC00, 0x3FF0_0000];

/// How a file stores texels.
#[derive(Clone, Copy)]
pub(super) enum Format<'a> {
    Blocks(Blocks),
    /// BC5 with the block of green first, as Direct3D 9's cards read it.
    Ati2,
    /// This many channels of one precision; the others read as 1.
    Channels(Precision, usize),
    /// Channels packed into this many bytes.
    Packed(usize, Fields),
    /// An index into 256 RGBA colours, and with two bytes an alpha.
    Palette(usize, &'a [u8]),
    /// `CxV8U8`: a normal's x and y, from which z follows.
    Normal,
    /// Two texels in four bytes: a value for each, and two that they share. The places are the first's own
    /// value, the second's, and then U and V, or red and blue.
    Pairs {
        places: [usize; 4],
        is_yuv: bool,
    },
}

pub(super) fn decode(mut reader: Reader) -> Result<Picture> {
    reader.take(4)?;
    // The raw header, since D3DX read files whose flags and sizes are wrong.
    let header = RawHeader::read(&mut reader.rest).map_err(|_| reader.ends_early())?;
    let (kind, pixels) = (kind(&header)?, &header.pixel_format);
    let format = if let Some(modern) = &header.dx10 {
        modern
            .dxgi_format
            .try_into()
            .map_err(|number| format!("DXGI {number}"))
            .and_then(dxgi_format)
    } else if pixels.flags.contains(Flags::FOURCC) {
        named_format(pixels)
    } else if !matches!(pixels.rgb_bit_count, 8 | 16 | 24 | 32) {
        Err(format!("with {} bits a texel", pixels.rgb_bit_count))
    } else if pixels.flags.contains(Flags::PAL8) {
        Ok(Format::Palette(
            pixels.rgb_bit_count as usize / 8,
            reader.take(256 * 4)?,
        ))
    } else {
        masked_format(pixels)
    };
    let format = format.map_err(|name| reader.unsupported(name))?;
    let size = checked_size(kind, [header.width, header.height, header.depth.max(1)])?;
    let levels = header.mipmap_count.clamp(1, full_level_count(size));
    let mut level = |level| {
        let size = level_size(size, level);
        Ok(format.convert(reader.take(format.level_bytes(size))?, size[0] as usize))
    };
    let faces = (0..kind.faces()).map(|_| (0..levels).map(&mut level).collect::<Result<_>>());
    Ok(Picture::new(
        kind,
        size,
        format.encoding(),
        faces.collect::<Result<_>>()?,
    ))
}

fn kind(header: &RawHeader) -> Result<TextureKind> {
    Ok(match &header.dx10 {
        Some(modern) if modern.resource_dimension == ResourceDimension::Texture3D as u32 => {
            TextureKind::Volume
        }
        Some(modern) if modern.misc_flag.contains(MiscFlags::TEXTURE_CUBE) => TextureKind::Cube,
        _ if header
            .caps2
            .contains(Caps2::CUBE_MAP | Caps2::CUBE_MAP_ALL_FACES) =>
        {
            TextureKind::Cube
        }
        _ if header.caps2.contains(Caps2::CUBE_MAP) => {
            return Err(Error::Invalid(
                "the DDS cube map lacks some of its faces".into(),
            ));
        }
        _ if header.caps2.contains(Caps2::VOLUME) => TextureKind::Volume,
        _ => TextureKind::Flat,
    })
}

/// This and the next two fail with the name of a format that is not supported.
fn masked_format(pixels: &RawPixelFormat) -> Result<Format<'static>, String> {
    let (flags, mut colors) = (
        pixels.flags,
        [pixels.r_bit_mask, pixels.g_bit_mask, pixels.b_bit_mask],
    );
    let is_bump = flags.contains(Flags::BUMP_DUDV);
    let has_alpha = is_bump || flags.intersects(Flags::ALPHAPIXELS | Flags::ALPHA);
    let alpha = if has_alpha { pixels.a_bit_mask } else { 0 };
    // D3DX writes and reads 10:10:10:2 with the first and third masks exchanged. It has no bump format with U in
    // the high bits, so a file whose U is in the low ones means what it says.
    let is_descending = colors.iter().rev().eq(&TEN_BITS);
    if alpha == 0xC000_0000 && (is_descending || (colors == TEN_BITS && !is_bump)) {
        colors.reverse();
    }
    let [red, green, blue] = colors;
    let fields = match colors {
        [0, 0, 0] if alpha == 0 => return Err("without masks".into()),
        [0, 0, 0] => [Zero, Zero, Zero, Unsigned(alpha)],
        _ if flags.contains(Flags::BUMP_LUMINANCE) => {
            [Signed(red), Signed(green), Unsigned(blue), Unsigned(alpha)]
        }
        // `A2W10V10U10` alone has an unsigned fourth channel.
        _ if is_bump && alpha.count_ones() == 2 => {
            [Signed(red), Signed(green), Signed(blue), Unsigned(alpha)]
        }
        _ if is_bump => [red, green, blue, alpha].map(Signed),
        // Some tools flag luminance as RGB.
        _ if flags.contains(Flags::LUMINANCE) || green | blue == 0 => {
            [red, red, red, alpha].map(Unsigned)
        }
        _ => [red, green, blue, alpha].map(Unsigned),
    };
    // Some tools count only the luminance bits of `A8L8`.
    let bits = if (pixels.rgb_bit_count, red, alpha) == (8, 0xFF, 0xFF00) {
        16
    } else {
        pixels.rgb_bit_count
    };
    Ok(Format::Packed(bits as usize / 8, Fields(fields)))
}

/// A four-character code, or the number of a `D3DFORMAT` that masks cannot describe.
fn named_format(pixels: &RawPixelFormat) -> Result<Format<'static>, String> {
    let FourCC(code) = pixels.four_cc;
    let pairs = |places, is_yuv| Ok(Format::Pairs { places, is_yuv });
    dxgi_format(match (&code.to_le_bytes(), code) {
        (b"DXT1", _) => DxgiFormat::BC1_UNORM,
        (b"DXT2" | b"DXT3", _) => DxgiFormat::BC2_UNORM,
        (b"DXT4" | b"DXT5", _) => DxgiFormat::BC3_UNORM,
        (b"ATI1" | b"BC4U", _) => DxgiFormat::BC4_UNORM,
        // ATI's and NVIDIA's tools put `A2XY` in place of the bit count when red comes first.
        (b"ATI2", _) if pixels.rgb_bit_count.to_le_bytes() != *b"A2XY" => return Ok(Format::Ati2),
        (b"ATI2" | b"A2XY" | b"BC5U", _) => DxgiFormat::BC5_UNORM,
        (b"UYVY", _) => return pairs([1, 3, 0, 2], true),
        (b"YUY2", _) => return pairs([0, 2, 1, 3], true),
        (b"RGBG", _) => return pairs([0, 2, 1, 3], false),
        (b"GRGB", _) => return pairs([1, 3, 0, 2], false),
        (_, 34) => DxgiFormat::R16G16_UNORM,
        (_, 36) => DxgiFormat::R16G16B16A16_UNORM,
        (_, 60) => DxgiFormat::R8G8_SNORM,
        (_, 63) => DxgiFormat::R8G8B8A8_SNORM,
        (_, 64) => DxgiFormat::R16G16_SNORM,
        (_, 110) => DxgiFormat::R16G16B16A16_SNORM,
        (_, 111) => DxgiFormat::R16_FLOAT,
        (_, 112) => DxgiFormat::R16G16_FLOAT,
        (_, 113) => DxgiFormat::R16G16B16A16_FLOAT,
        (_, 114) => DxgiFormat::R32_FLOAT,
        (_, 115) => DxgiFormat::R32G32_FLOAT,
        (_, 116) => DxgiFormat::R32G32B32A32_FLOAT,
        (_, 117) => return Ok(Format::Normal),
        (_, ..256) => return Err(code.to_string()),
        (letters, _) => return Err(format!("`{}`", letters.escape_ascii())),
    })
}

/// A format with sRGB reads as its plain twin, since in Direct3D 9 the sampler decides that.
pub(super) fn dxgi_format(format: DxgiFormat) -> Result<Format<'static>, String> {
    use Precision::{Float16, Float32, Snorm8, Snorm16, Unorm8, Unorm16};
    let packed = |bytes, masks| Format::Packed(bytes, Fields::unsigned(masks));
    Ok(match format.to_linear() {
        DxgiFormat::R32G32B32A32_FLOAT => Format::Channels(Float32, 4),
        DxgiFormat::R32G32B32_FLOAT => Format::Channels(Float32, 3),
        DxgiFormat::R16G16B16A16_FLOAT => Format::Channels(Float16, 4),
        DxgiFormat::R16G16B16A16_UNORM => Format::Channels(Unorm16, 4),
        DxgiFormat::R16G16B16A16_SNORM => Format::Channels(Snorm16, 4),
        DxgiFormat::R32G32_FLOAT => Format::Channels(Float32, 2),
        DxgiFormat::R10G10B10A2_UNORM => packed(4, [0x3FF, 0xF_FC00, 0x3FF0_0000, 0xC000_0000]),
        DxgiFormat::R8G8B8A8_UNORM => Format::Channels(Unorm8, 4),
        DxgiFormat::R8G8B8A8_SNORM => Format::Channels(Snorm8, 4),
        DxgiFormat::R16G16_FLOAT => Format::Channels(Float16, 2),
        DxgiFormat::R16G16_UNORM => Format::Channels(Unorm16, 2),
        DxgiFormat::R16G16_SNORM => Format::Channels(Snorm16, 2),
        DxgiFormat::R32_FLOAT => Format::Channels(Float32, 1),
        DxgiFormat::R8G8_UNORM => Format::Channels(Unorm8, 2),
        DxgiFormat::R8G8_SNORM => Format::Channels(Snorm8, 2),
        DxgiFormat::R16_FLOAT => Format::Channels(Float16, 1),
        DxgiFormat::R16_UNORM => Format::Channels(Unorm16, 1),
        DxgiFormat::R8_UNORM => Format::Channels(Unorm8, 1),
        DxgiFormat::A8_UNORM => Format::Packed(1, Fields([Zero, Zero, Zero, Unsigned(0xFF)])),
        DxgiFormat::BC1_UNORM => Format::Blocks(Blocks::Bc1),
        DxgiFormat::BC2_UNORM => Format::Blocks(Blocks::Bc2),
        DxgiFormat::BC3_UNORM => Format::Blocks(Blocks::Bc3),
        DxgiFormat::BC4_UNORM => Format::Blocks(Blocks::Bc4),
        DxgiFormat::BC5_UNORM => Format::Blocks(Blocks::Bc5),
        DxgiFormat::B5G6R5_UNORM => packed(2, [0xF800, 0x7E0, 0x1F, 0]),
        DxgiFormat::B5G5R5A1_UNORM => packed(2, [0x7C00, 0x3E0, 0x1F, 0x8000]),
        DxgiFormat::B8G8R8A8_UNORM => packed(4, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]),
        DxgiFormat::B8G8R8X8_UNORM => packed(4, [0xFF_0000, 0xFF00, 0xFF, 0]),
        DxgiFormat::BC7_UNORM => Format::Blocks(Blocks::Bc7),
        DxgiFormat::B4G4R4A4_UNORM => packed(2, [0xF00, 0xF0, 0xF, 0xF000]),
        _ => return Err(format!("{format:?}")),
    })
}

impl Format<'_> {
    pub fn encoding(self) -> Encoding {
        Encoding::Plain(match self {
            Self::Blocks(blocks) => return Encoding::Blocks(blocks),
            Self::Channels(precision, _) => precision,
            Self::Ati2 => return Encoding::Blocks(Blocks::Bc5),
            Self::Palette(..) | Self::Pairs { .. } => Precision::Unorm8,
            Self::Normal => Precision::Snorm16,
            Self::Packed(_, fields) => fields.precision(),
        })
    }

    /// The bytes of one texel, pair or block.
    fn unit_bytes(self) -> usize {
        match self {
            Self::Blocks(blocks) => blocks.block_bytes(),
            Self::Channels(precision, count) => precision.texel_bytes() / 4 * count,
            Self::Packed(bytes, _) | Self::Palette(bytes, _) => bytes,
            Self::Normal => 2,
            Self::Pairs { .. } => 4,
            Self::Ati2 => 16,
        }
    }

    pub fn level_bytes(self, size @ [width, height, depth]: [u32; 3]) -> usize {
        let units = match self {
            Self::Blocks(_) | Self::Ati2 => Blocks::counts(size),
            Self::Pairs { .. } => [width.div_ceil(2), height, depth],
            _ => size,
        };
        texel_count(units) * self.unit_bytes()
    }

    /// Turns one level into [`Self::encoding`].
    pub fn convert(self, bytes: &[u8], width: usize) -> Vec<u8> {
        let units = bytes.chunks_exact(self.unit_bytes());
        match (self, self.encoding()) {
            (Self::Ati2, _) => units
                .flat_map(|block| block[8..].iter().chain(&block[..8]))
                .copied()
                .collect(),
            (Self::Channels(_, 4), _) | (_, Encoding::Blocks(_)) => bytes.to_vec(),
            (Self::Pairs { places, is_yuv }, _) => {
                let texel = |row: &[u8], x: usize| {
                    let [first, second, u, v] =
                        places.map(|place| f32::from(row[x / 2 * 4 + place]));
                    let own = [first, second][x % 2];
                    if is_yuv {
                        from_yuv(own, u, v)
                    } else {
                        [u, own, v, 255.0]
                    }
                    .map(|value| value / 255.0)
                };
                let rows = bytes.chunks_exact(width.div_ceil(2) * 4);
                Precision::Unorm8
                    .encode(rows.flat_map(|row| (0..width).map(move |x| texel(row, x))))
            }
            (_, Encoding::Plain(precision)) => {
                precision.encode(units.map(|texel| self.texel(texel)))
            }
        }
    }

    fn texel(self, bytes: &[u8]) -> [f32; 4] {
        match self {
            Self::Blocks(_) | Self::Ati2 | Self::Pairs { .. } => {
                unreachable!("their units are not texels")
            }
            Self::Channels(precision, count) => std::array::from_fn(|channel| {
                if channel < count {
                    precision.decode_channel(bytes, channel)
                } else {
                    1.0
                }
            }),
            Self::Packed(_, fields) => fields.read(bytes),
            Self::Palette(_, colors) => {
                let [red, green, blue, alpha] =
                    Precision::Unorm8.decode(&colors[usize::from(bytes[0]) * 4..]);
                [
                    red,
                    green,
                    blue,
                    bytes.get(1).map_or(alpha, |&own| f32::from(own) / 255.0),
                ]
            }
            Self::Normal => {
                let [x, y] = [0, 1].map(|channel| Precision::Snorm8.decode_channel(bytes, channel));
                [x, y, (1.0 - x * x - y * y).max(0.0).sqrt(), 1.0]
            }
        }
    }
}

/// By BT.601, with every value on a scale of 255.
fn from_yuv(y: f32, u: f32, v: f32) -> [f32; 4] {
    let (y, u, v) = (1.164 * (y - 16.0), u - 128.0, v - 128.0);
    [
        y + 1.596 * v,
        y - 0.392 * u - 0.813 * v,
        y + 2.017 * u,
        255.0,
    ]
}
