//! BMP files, and DIB files, which are the same without the first header.
//!
//! The `image` crate reads those with a palette. It drops alpha that D3DX kept, so the others are read here.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;

use super::packed::Fields;
use super::reader::little_endian;
use super::{Reader, decode_with, flat_size};
use crate::{Picture, Result, TextureKind};

const FILE_HEADER_BYTES: usize = 14;
/// `BITMAPCOREHEADER`, which has 16-bit sides and ends with the bit count.
const CORE_HEADER_BYTES: usize = 12;
/// `BITMAPINFOHEADER`. The masks come next, and later versions count them as part of the header.
const INFO_HEADER_BYTES: usize = 40;

const BI_RGB: u32 = 0;
const BI_BITFIELDS: u32 = 3;
const BI_ALPHABITFIELDS: u32 = 6;

/// It starts with the size of a known header.
pub(super) fn is_dib(file: &[u8]) -> bool {
    matches!(file, [12 | 40 | 52 | 56 | 64 | 108 | 124, 0, 0, 0, ..])
}

pub(super) fn decode(mut reader: Reader) -> Result<Picture> {
    let file = Cursor::new(reader.rest);
    let offset = little_endian(&reader.take(FILE_HEADER_BYTES)?[10..]) as usize;
    let offset = offset
        .checked_sub(FILE_HEADER_BYTES)
        .filter(|&offset| offset > 0);
    without_palette(reader, offset)?.map_or_else(|| decode_with(reader, BmpDecoder::new(file)), Ok)
}

pub(super) fn decode_dib(reader: Reader) -> Result<Picture> {
    let with_palette = || {
        decode_with(
            reader,
            BmpDecoder::new_without_file_header(Cursor::new(reader.rest)),
        )
    };
    without_palette(reader, None)?.map_or_else(with_palette, Ok)
}

/// Gives nothing for a file of indices. The rows start at `offset`, or else after the headers and colours.
fn without_palette(mut reader: Reader, offset: Option<usize>) -> Result<Option<Picture>> {
    let start = reader;
    let field = |at: usize, bytes: usize| {
        start
            .clone()
            .take(at + bytes)
            .map(|head| little_endian(&head[at..]))
    };
    let header_bytes = field(0, 4)? as usize;
    let (width, height, bits, compression, colors) = match header_bytes {
        CORE_HEADER_BYTES => (field(4, 2)?, field(6, 2)? as i32, field(10, 2)?, BI_RGB, 0),
        _ => (
            field(4, 4)?,
            field(8, 4)? as i32,
            field(14, 2)?,
            field(16, 4)?,
            field(32, 4)?,
        ),
    };
    let mask = |index: usize| field(INFO_HEADER_BYTES + 4 * index, 4);
    let (mut masks, masks_end) = match (bits, compression) {
        (..=8, _) => return Ok(None),
        (16, BI_RGB) => ([0x7C00, 0x3E0, 0x1F, 0], 0),
        (24, BI_RGB) => ([0xFF_0000, 0xFF00, 0xFF, 0], 0),
        (32, BI_RGB) => ([0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000], 0),
        (16 | 32, BI_BITFIELDS) if header_bytes < 56 => ([mask(0)?, mask(1)?, mask(2)?, 0], 52),
        (16 | 32, BI_BITFIELDS | BI_ALPHABITFIELDS) => {
            ([mask(0)?, mask(1)?, mask(2)?, mask(3)?], 56)
        }
        _ => {
            return Err(reader.unsupported(format_args!(
                "with {bits} bits and compression {compression}"
            )));
        }
    };
    let size @ [_, rows, _] = flat_size(width, height.unsigned_abs())?;
    let headers_end = header_bytes
        .max(masks_end)
        .saturating_add((colors as usize).saturating_mul(4));
    reader.take(offset.unwrap_or(headers_end))?;

    let texel_bytes = bits as usize / 8;
    let row_bytes = width as usize * texel_bytes;
    let pitch = row_bytes.next_multiple_of(4);
    // Some programs leave out the last row's padding.
    let data = reader.take(pitch * (rows as usize - 1) + row_bytes)?;
    // Officially the fourth byte is unused. D3DX takes it as alpha, unless it is 0 everywhere.
    if (bits, compression) == (32, BI_RGB) && data.chunks_exact(4).all(|texel| texel[3] == 0) {
        masks[3] = 0;
    }
    let fields = Fields::unsigned(masks);
    let texel = |[x, y, _]: [u32; 3]| {
        let row = if height < 0 { y } else { rows - 1 - y };
        fields.read(&data[row as usize * pitch + x as usize * texel_bytes..][..texel_bytes])
    };
    Picture::from_fn(TextureKind::Flat, size, fields.precision(), texel).map(Some)
}
