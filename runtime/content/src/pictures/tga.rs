//! TGA files. As in D3DX, the bits of a colour decide whether it has alpha: the header's count of alpha bits
//! is often wrong.

use std::borrow::Cow;

use super::reader::little_endian;
use super::{Reader, flat_size};
use crate::picture::texel_count;
use crate::{Error, Picture, Precision, Result};

/// The kinds of image, and the flag that compresses each.
const MAPPED: u8 = 1;
const GREY: u8 = 3;
const RUN_LENGTH: u8 = 8;

const RIGHT_TO_LEFT: u8 = 0x10;
const TOP_TO_BOTTOM: u8 = 0x20;

pub(super) fn is_tga(file: &[u8]) -> bool {
    matches!(file, [_, 0 | 1, 1..=3 | 9..=11, ..])
}

pub(super) fn decode(mut reader: Reader) -> Result<Picture> {
    let header @ [name_bytes, _, kind, _, _, _, _, map_bits, .., bits, flags] =
        reader.array::<18>()?;
    let [first_index, map_length, width, height] =
        [3, 5, 12, 14].map(|at| little_endian(&header[at..at + 2]));
    let size = flat_size(width, height)?;
    reader.take(name_bytes.into())?;
    let map = reader.take(map_length as usize * bytes_of(map_bits))?;
    let data = match (kind & RUN_LENGTH, texel_count(size) * bytes_of(bits)) {
        _ if !matches!(bits, 8 | 15 | 16 | 24 | 32) => return Err(unsupported(reader, bits)),
        (0, length) => Cow::from(reader.take(length)?),
        (_, length) => unpack_runs(&mut reader, length, bytes_of(bits))?.into(),
    };

    let stored = data.chunks_exact(bytes_of(bits));
    let mut texels = match (kind & !RUN_LENGTH, bits) {
        (MAPPED, 8 | 16) => {
            let palette = colors(reader, map, map_bits, true)?;
            let entry = |index| {
                palette
                    .get(little_endian(index).checked_sub(first_index)? as usize)
                    .copied()
            };
            // D3DX makes an index outside the map white.
            stored
                .map(|index| entry(index).unwrap_or([u8::MAX; 4]))
                .collect()
        }
        (GREY, 8 | 16) => stored
            .map(|grey| [grey[0], grey[0], grey[0], *grey.get(1).unwrap_or(&255)])
            .collect(),
        (MAPPED | GREY, _) => return Err(unsupported(reader, bits)),
        _ => colors(reader, &data, bits, bits == 16)?,
    };
    // Reversing all the texels turns the picture over in both directions.
    let is_upside_down = flags & TOP_TO_BOTTOM == 0;
    if is_upside_down {
        texels.reverse();
    }
    if is_upside_down != (flags & RIGHT_TO_LEFT != 0) {
        texels
            .chunks_exact_mut(width as usize)
            .for_each(<[_]>::reverse);
    }
    Picture::flat(size, Precision::Unorm8, texels.into_flattened())
}

/// Where alpha `may_be_unused`, D3DX takes one that is 0 everywhere to be absent.
fn colors(reader: Reader, data: &[u8], bits: u8, may_be_unused: bool) -> Result<Vec<[u8; 4]>> {
    if !matches!(bits, 15 | 16 | 24 | 32) {
        return Err(unsupported(reader, bits));
    }
    let mut colors = Vec::from_iter(data.chunks_exact(bytes_of(bits)).map(|color| match *color {
        [blue, green, red, alpha] => [red, green, blue, alpha],
        [blue, green, red] => [red, green, blue, u8::MAX],
        _ => {
            let packed = little_endian(color);
            let [red, green, blue] =
                [10, 5, 0].map(|shift| (((packed >> shift & 31) * 255 + 15) / 31) as u8);
            [
                red,
                green,
                blue,
                if bits == 15 || packed >> 15 == 1 {
                    u8::MAX
                } else {
                    0
                },
            ]
        }
    }));
    if may_be_unused && colors.iter().all(|color| color[3] == 0) {
        colors.iter_mut().for_each(|color| color[3] = u8::MAX);
    }
    Ok(colors)
}

/// A run may cross the end of a row, and of the picture.
fn unpack_runs(reader: &mut Reader, length: usize, texel_bytes: usize) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    while data.len() < length {
        let [packet] = reader.array()?;
        let bytes = ((usize::from(packet & 0x7F) + 1) * texel_bytes).min(length - data.len());
        let stored = reader.take(if packet & 0x80 == 0 {
            bytes
        } else {
            texel_bytes
        })?;
        data.extend(stored.iter().cycle().take(bytes));
    }
    Ok(data)
}

fn bytes_of(bits: u8) -> usize {
    bits.div_ceil(8).into()
}

fn unsupported(reader: Reader, bits: u8) -> Error {
    reader.unsupported(format_args!("with {bits} bits a texel"))
}
