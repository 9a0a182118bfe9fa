//! DDS files, in every format that Direct3D 9 could sample but YUV, and the Direct3D 10 names for them.
//!
//! Uncompressed texels are widened to four channels that read as Direct3D 9 read them. The header is read
//! here because the `ddsfile` crate drops the masks of luminance, alpha and bump formats.

use wgpu::TextureFormat;

use super::TextureKind;
use super::image::{
    Blocks, Encoding, Image, Precision, checked_size, full_level_count, level_size, texel_count,
};
use crate::error::{Error, Result};

pub(super) const MAGIC: &[u8] = b"DDS ";

// Flags of the pixel format.
const ALPHA_PIXELS: u32 = 0x1;
const ALPHA_ONLY: u32 = 0x2;
const FOUR_CC: u32 = 0x4;
const PALETTE: u32 = 0x20;
const LUMINANCE: u32 = 0x2_0000;
const BUMP_LUMINANCE: u32 = 0x4_0000;
const BUMP: u32 = 0x8_0000;

// Flags of the second capabilities word.
const CUBE: u32 = 0x200;
const ALL_FACES: u32 = 0xFC00;
const VOLUME: u32 = 0x20_0000;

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

pub(super) fn decode(mut bytes: &[u8]) -> Result<Image> {
    let header: [u32; 32] = words(&mut bytes)?;
    let [_, _, _, height, width, _, depth, levels, ..] = header;
    let [.., flags, four_cc, bits, red, green, blue, alpha, _, capabilities, _, _, _] = header;
    let mut kind = match capabilities {
        _ if capabilities & CUBE == 0 => {
            if capabilities & VOLUME == 0 {
                TextureKind::Flat
            } else {
                TextureKind::Volume
            }
        }
        _ if capabilities & ALL_FACES == ALL_FACES => TextureKind::Cube,
        _ => return Err(Error::Texture("the DDS cube map lacks some of its faces".into())),
    };
    let format = if flags & FOUR_CC != 0 && four_cc.to_le_bytes() == *b"DX10" {
        let [format, dimension, flags, ..] = words::<5>(&mut bytes)?;
        kind = if dimension == 4 {
            TextureKind::Volume
        } else if flags & 4 != 0 {
            TextureKind::Cube
        } else {
            kind
        };
        dxgi_format(format)?
    } else if flags & FOUR_CC != 0 {
        named_format(four_cc)?
    } else if !matches!(bits, 8 | 16 | 24 | 32) {
        return Err(unsupported(format!("with {bits} bits a texel")));
    } else if flags & PALETTE != 0 {
        Format::Palette(bits as usize / 8, take(&mut bytes, 256 * 4)?)
    } else {
        Format::Packed(bits as usize / 8, fields(flags, [red, green, blue, alpha]))
    };
    let size = checked_size(kind, [width, height, depth.max(1)])?;
    let levels = levels.clamp(1, full_level_count(size));
    let mut level =
        |level| Ok(format.convert(take(&mut bytes, format.level_bytes(level_size(size, level)))?));
    let faces = (0..kind.faces()).map(|_| (0..levels).map(&mut level).collect::<Result<_>>());
    Ok(Image { kind, size, encoding: format.encoding(), levels: faces.collect::<Result<_>>()? })
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    bytes.split_off(..count).ok_or_else(|| Error::Texture("the DDS file ends early".into()))
}

fn words<const N: usize>(bytes: &mut &[u8]) -> Result<[u32; N]> {
    let words = take(bytes, N * 4)?.as_chunks().0;
    Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
}

fn unsupported(name: String) -> Error {
    Error::Texture(format!("the DDS format {name} is not supported"))
}

/// The channels that a pixel format's masks describe.
fn fields(flags: u32, masks: [u32; 4]) -> [Field; 4] {
    let field = |kind: fn(u32) -> Field, index: usize| {
        if masks[index] == 0 { Field::Constant(1.0) } else { kind(masks[index]) }
    };
    let (unsigned, signed) = (|index| field(Field::Unsigned, index), |index| field(Field::Signed, index));
    let alpha = if flags & ALPHA_PIXELS == 0 { Field::Constant(1.0) } else { unsigned(3) };
    if flags & BUMP_LUMINANCE != 0 {
        [signed(0), signed(1), unsigned(2), alpha]
    } else if flags & BUMP != 0 {
        // `A2W10V10U10` alone has an unsigned fourth channel.
        [signed(0), signed(1), signed(2), if masks[3].count_ones() == 2 { unsigned(3) } else { signed(3) }]
    } else if flags & LUMINANCE != 0 {
        [unsigned(0), unsigned(0), unsigned(0), alpha]
    } else if flags & ALPHA_ONLY != 0 && masks[..3] == [0; 3] {
        [Field::Constant(0.0), Field::Constant(0.0), Field::Constant(0.0), unsigned(3)]
    } else {
        [unsigned(0), unsigned(1), unsigned(2), alpha]
    }
}

/// A four-character code, or the number of a `D3DFORMAT` that masks cannot describe.
fn named_format(code: u32) -> Result<Format<'static>> {
    dxgi_format(match (&code.to_le_bytes(), code) {
        (b"DXT1", _) => 71,
        (b"DXT2" | b"DXT3", _) => 74,
        (b"DXT4" | b"DXT5", _) => 77,
        (b"ATI1" | b"BC4U", _) => 80,
        (b"ATI2" | b"BC5U", _) => 83,
        (_, 34) => 35,
        (_, 36) => 11,
        (_, 60) => 51,
        (_, 63) => 31,
        (_, 64) => 37,
        (_, 110) => 13,
        (_, 111) => 54,
        (_, 112) => 34,
        (_, 113) => 10,
        (_, 114) => 41,
        (_, 115) => 16,
        (_, 116) => 2,
        (_, 117) => return Ok(Format::Normal),
        (_, ..256) => return Err(unsupported(code.to_string())),
        (letters, _) => return Err(unsupported(format!("`{}`", letters.escape_ascii()))),
    })
}

/// A `DXGI_FORMAT`. One with sRGB reads as its plain twin, since in Direct3D 9 the sampler decides that.
fn dxgi_format(number: u32) -> Result<Format<'static>> {
    use Precision::{Float16, Float32, Snorm8, Snorm16, Unorm8, Unorm16};
    let blocks = |format, decode| Format::Blocks(Blocks { format, decode });
    let packed = |bytes, masks| Format::Packed(bytes, fields(ALPHA_PIXELS | ALPHA_ONLY, masks));
    Ok(match number {
        2 => Format::Channels(Float32, 4),
        6 => Format::Channels(Float32, 3),
        10 => Format::Channels(Float16, 4),
        11 => Format::Channels(Unorm16, 4),
        13 => Format::Channels(Snorm16, 4),
        16 => Format::Channels(Float32, 2),
        24 => packed(4, [0x3FF, 0xF_FC00, 0x3FF0_0000, 0xC000_0000]),
        28 | 29 => Format::Channels(Unorm8, 4),
        31 => Format::Channels(Snorm8, 4),
        34 => Format::Channels(Float16, 2),
        35 => Format::Channels(Unorm16, 2),
        37 => Format::Channels(Snorm16, 2),
        41 => Format::Channels(Float32, 1),
        49 => Format::Channels(Unorm8, 2),
        51 => Format::Channels(Snorm8, 2),
        54 => Format::Channels(Float16, 1),
        56 => Format::Channels(Unorm16, 1),
        61 => Format::Channels(Unorm8, 1),
        65 => packed(1, [0, 0, 0, 0xFF]),
        71 | 72 => blocks(TextureFormat::Bc1RgbaUnorm, |block, texels| bcdec_rs::bc1(block, texels, 16)),
        74 | 75 => blocks(TextureFormat::Bc2RgbaUnorm, |block, texels| bcdec_rs::bc2(block, texels, 16)),
        77 | 78 => blocks(TextureFormat::Bc3RgbaUnorm, |block, texels| bcdec_rs::bc3(block, texels, 16)),
        80 => blocks(TextureFormat::Bc4RUnorm, decode_channel_blocks),
        83 => blocks(TextureFormat::Bc5RgUnorm, decode_channel_blocks),
        85 => packed(2, [0xF800, 0x7E0, 0x1F, 0]),
        86 => packed(2, [0x7C00, 0x3E0, 0x1F, 0x8000]),
        87 | 91 => packed(4, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]),
        88 | 93 => packed(4, [0xFF_0000, 0xFF00, 0xFF, 0]),
        98 | 99 => blocks(TextureFormat::Bc7RgbaUnorm, |block, texels| bcdec_rs::bc7(block, texels, 16)),
        115 => packed(2, [0xF00, 0xF0, 0xF, 0xF000]),
        _ => return Err(unsupported(format!("DXGI {number}"))),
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
