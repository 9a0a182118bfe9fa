//! DDS files, in every format that Direct3D 9 could sample but YUV, and the Direct3D 10 names for them.
//!
//! The `dds` crate reads the header. Uncompressed texels are widened here, to four channels that read as in
//! Direct3D 9: the crate's decoders have no palettes, unsign bump formats, and fill missing channels otherwise.

use dds::header::{
    Caps2, DxgiFormat, FourCC, Header, MiscFlags, PixelFormatFlags as Flags, RawHeader, ResourceDimension,
};
use wgpu::TextureFormat;

use super::TextureKind;
use super::image::{
    Blocks, Encoding, Image, Precision, checked_size, full_level_count, level_size, texel_count,
};
use crate::error::{Error, Result};

pub(super) const MAGIC: &[u8] = &Header::MAGIC;

/// How a file stores texels.
#[derive(Clone, Copy)]
enum Format<'a> {
    Blocks(Blocks),
    /// This many channels of one precision; the others read as 1.
    Channels(Precision, usize),
    /// Channels packed into this many bytes.
    Packed(usize, [Field; 4]),
    /// An index into 256 RGBA colours, and with two bytes an alpha.
    Palette(usize, &'a [u8]),
    /// `CxV8U8`: a normal's x and y, from which z follows.
    Normal,
}

#[derive(Clone, Copy)]
enum Field {
    Constant(f32),
    Unsigned(u32),
    Signed(u32),
}

/// Takes what follows [`MAGIC`].
pub(super) fn decode(mut bytes: &[u8]) -> Result<Image> {
    // The raw header, since D3DX read files whose flags and sizes are wrong.
    let header = RawHeader::read(&mut bytes).map_err(|_| ends_early())?;
    let (kind, pixels) = (kind(&header)?, &header.pixel_format);
    let (bits, masks) =
        (pixels.rgb_bit_count, [pixels.r_bit_mask, pixels.g_bit_mask, pixels.b_bit_mask, pixels.a_bit_mask]);
    let format = if let Some(modern) = &header.dx10 {
        dxgi_format(modern.dxgi_format.try_into().map_err(|number| unsupported(format!("DXGI {number}")))?)?
    } else if pixels.flags.contains(Flags::FOURCC) {
        named_format(pixels.four_cc)?
    } else if !matches!(bits, 8 | 16 | 24 | 32) {
        return Err(unsupported(format!("with {bits} bits a texel")));
    } else if pixels.flags.contains(Flags::PAL8) {
        Format::Palette(bits as usize / 8, take(&mut bytes, 256 * 4)?)
    } else {
        Format::Packed(bits as usize / 8, fields(pixels.flags, masks))
    };
    let size = checked_size(kind, [header.width, header.height, header.depth.max(1)])?;
    let levels = header.mipmap_count.clamp(1, full_level_count(size));
    let mut level =
        |level| Ok(format.convert(take(&mut bytes, format.level_bytes(level_size(size, level)))?));
    let faces = (0..kind.faces()).map(|_| (0..levels).map(&mut level).collect::<Result<_>>());
    Ok(Image { kind, size, encoding: format.encoding(), levels: faces.collect::<Result<_>>()? })
}

fn kind(header: &RawHeader) -> Result<TextureKind> {
    Ok(match &header.dx10 {
        Some(modern) if modern.resource_dimension == ResourceDimension::Texture3D as u32 => {
            TextureKind::Volume
        }
        Some(modern) if modern.misc_flag.contains(MiscFlags::TEXTURE_CUBE) => TextureKind::Cube,
        _ if header.caps2.contains(Caps2::CUBE_MAP | Caps2::CUBE_MAP_ALL_FACES) => TextureKind::Cube,
        _ if header.caps2.contains(Caps2::CUBE_MAP) => {
            return Err(Error::texture("the DDS cube map lacks some of its faces"));
        }
        _ if header.caps2.contains(Caps2::VOLUME) => TextureKind::Volume,
        _ => TextureKind::Flat,
    })
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    bytes.split_off(..count).ok_or_else(ends_early)
}

fn ends_early() -> Error {
    Error::texture("the DDS file ends early")
}

fn unsupported(name: String) -> Error {
    Error::texture(format!("the DDS format {name} is not supported"))
}

/// The channels that a pixel format's masks describe.
fn fields(flags: Flags, masks: [u32; 4]) -> [Field; 4] {
    let field = |kind: fn(u32) -> Field, index: usize| {
        if masks[index] == 0 { Field::Constant(1.0) } else { kind(masks[index]) }
    };
    let (unsigned, signed) = (|index| field(Field::Unsigned, index), |index| field(Field::Signed, index));
    let alpha = if flags.contains(Flags::ALPHAPIXELS) { unsigned(3) } else { Field::Constant(1.0) };
    if flags.contains(Flags::BUMP_LUMINANCE) {
        [signed(0), signed(1), unsigned(2), alpha]
    } else if flags.contains(Flags::BUMP_DUDV) {
        // `A2W10V10U10` alone has an unsigned fourth channel.
        [signed(0), signed(1), signed(2), if masks[3].count_ones() == 2 { unsigned(3) } else { signed(3) }]
    } else if flags.contains(Flags::LUMINANCE) {
        [unsigned(0), unsigned(0), unsigned(0), alpha]
    } else if flags.contains(Flags::ALPHA) && masks[..3] == [0; 3] {
        [Field::Constant(0.0), Field::Constant(0.0), Field::Constant(0.0), unsigned(3)]
    } else {
        [unsigned(0), unsigned(1), unsigned(2), alpha]
    }
}

/// A four-character code, or the number of a `D3DFORMAT` that masks cannot describe.
fn named_format(FourCC(code): FourCC) -> Result<Format<'static>> {
    dxgi_format(match (&code.to_le_bytes(), code) {
        (b"DXT1", _) => DxgiFormat::BC1_UNORM,
        (b"DXT2" | b"DXT3", _) => DxgiFormat::BC2_UNORM,
        (b"DXT4" | b"DXT5", _) => DxgiFormat::BC3_UNORM,
        (b"ATI1" | b"BC4U", _) => DxgiFormat::BC4_UNORM,
        (b"ATI2" | b"BC5U", _) => DxgiFormat::BC5_UNORM,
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
        (_, ..256) => return Err(unsupported(code.to_string())),
        (letters, _) => return Err(unsupported(format!("`{}`", letters.escape_ascii()))),
    })
}

/// A format with sRGB reads as its plain twin, since in Direct3D 9 the sampler decides that.
fn dxgi_format(format: DxgiFormat) -> Result<Format<'static>> {
    use Precision::{Float16, Float32, Snorm8, Snorm16, Unorm8, Unorm16};
    let blocks = |format, decode| Format::Blocks(Blocks { format, decode });
    let packed = |bytes, masks| Format::Packed(bytes, fields(Flags::ALPHAPIXELS | Flags::ALPHA, masks));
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
        DxgiFormat::A8_UNORM => packed(1, [0, 0, 0, 0xFF]),
        DxgiFormat::BC1_UNORM => {
            blocks(TextureFormat::Bc1RgbaUnorm, |block, texels| bcdec_rs::bc1(block, texels, 16))
        }
        DxgiFormat::BC2_UNORM => {
            blocks(TextureFormat::Bc2RgbaUnorm, |block, texels| bcdec_rs::bc2(block, texels, 16))
        }
        DxgiFormat::BC3_UNORM => {
            blocks(TextureFormat::Bc3RgbaUnorm, |block, texels| bcdec_rs::bc3(block, texels, 16))
        }
        DxgiFormat::BC4_UNORM => blocks(TextureFormat::Bc4RUnorm, decode_channel_blocks),
        DxgiFormat::BC5_UNORM => blocks(TextureFormat::Bc5RgUnorm, decode_channel_blocks),
        DxgiFormat::B5G6R5_UNORM => packed(2, [0xF800, 0x7E0, 0x1F, 0]),
        DxgiFormat::B5G5R5A1_UNORM => packed(2, [0x7C00, 0x3E0, 0x1F, 0x8000]),
        DxgiFormat::B8G8R8A8_UNORM => packed(4, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]),
        DxgiFormat::B8G8R8X8_UNORM => packed(4, [0xFF_0000, 0xFF00, 0xFF, 0]),
        DxgiFormat::BC7_UNORM => {
            blocks(TextureFormat::Bc7RgbaUnorm, |block, texels| bcdec_rs::bc7(block, texels, 16))
        }
        DxgiFormat::B4G4R4A4_UNORM => packed(2, [0xF00, 0xF0, 0xF, 0xF000]),
        _ => return Err(unsupported(format!("{format:?}"))),
    })
}

/// BC4 has one block for red, and BC5 a second for green.
fn decode_channel_blocks(blocks: &[u8], texels: &mut [u8; 64]) {
    texels.fill(u8::MAX);
    for (channel, block) in blocks.chunks_exact(8).enumerate() {
        let mut values = [0; 16];
        bcdec_rs::bc4(block, &mut values, 4, false);
        texels.chunks_exact_mut(4).zip(values).for_each(|(texel, value)| texel[channel] = value);
    }
}

impl Format<'_> {
    fn encoding(self) -> Encoding {
        Encoding::Plain(match self {
            Self::Blocks(blocks) => return Encoding::Blocks(blocks),
            Self::Channels(precision, _) => precision,
            Self::Palette(..) => Precision::Unorm8,
            Self::Normal => Precision::Snorm16,
            Self::Packed(_, fields) => {
                let signed = fields.iter().any(|field| matches!(field, Field::Signed(_)));
                let wide = |field: &Field| match *field {
                    Field::Constant(_) => false,
                    Field::Signed(mask) => mask.count_ones() > 8,
                    Field::Unsigned(mask) => mask.count_ones() + u32::from(signed) > 8,
                };
                match (signed, fields.iter().any(wide)) {
                    (false, false) => Precision::Unorm8,
                    (false, true) => Precision::Unorm16,
                    (true, false) => Precision::Snorm8,
                    (true, true) => Precision::Snorm16,
                }
            }
        })
    }

    /// The bytes of one texel or block.
    fn unit_bytes(self) -> usize {
        match self {
            Self::Blocks(blocks) => blocks.block_bytes(),
            Self::Channels(precision, count) => precision.texel_bytes() / 4 * count,
            Self::Packed(bytes, _) | Self::Palette(bytes, _) => bytes,
            Self::Normal => 2,
        }
    }

    fn level_bytes(self, size: [u32; 3]) -> usize {
        texel_count(if let Self::Blocks(_) = self { Blocks::counts(size) } else { size }) * self.unit_bytes()
    }

    /// Turns one level into [`Self::encoding`].
    fn convert(self, bytes: &[u8]) -> Vec<u8> {
        match (self, self.encoding()) {
            (Self::Channels(_, 4), _) | (_, Encoding::Blocks(_)) => bytes.to_vec(),
            (_, Encoding::Plain(precision)) => {
                precision.encode(bytes.chunks_exact(self.unit_bytes()).map(|texel| self.texel(texel)))
            }
        }
    }

    fn texel(self, bytes: &[u8]) -> [f32; 4] {
        match self {
            Self::Blocks(_) => unreachable!("blocks are kept as they are"),
            Self::Channels(precision, count) => std::array::from_fn(|channel| {
                if channel < count { precision.decode_channel(bytes, channel) } else { 1.0 }
            }),
            Self::Packed(_, fields) => {
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
                fields.map(|field| field.read(bits))
            }
            Self::Palette(_, colors) => {
                let [red, green, blue, alpha] =
                    Precision::Unorm8.decode(&colors[usize::from(bytes[0]) * 4..]);
                [red, green, blue, bytes.get(1).map_or(alpha, |&own| f32::from(own) / 255.0)]
            }
            Self::Normal => {
                let [x, y] = [0, 1].map(|channel| Precision::Snorm8.decode_channel(bytes, channel));
                [x, y, (1.0 - x * x - y * y).max(0.0).sqrt(), 1.0]
            }
        }
    }
}

impl Field {
    fn read(self, bits: u32) -> f32 {
        match self {
            Self::Constant(value) => value,
            Self::Unsigned(mask) => (bits & mask) as f32 / mask as f32,
            Self::Signed(mask) => {
                let top = |bits: u32| (bits << mask.leading_zeros()) as i32;
                (top(bits & mask) as f32 / (top(mask) & i32::MAX).max(1) as f32).max(-1.0)
            }
        }
    }
}
