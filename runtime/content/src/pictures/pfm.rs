//! Portable float maps, in colour or grey. Their rows run from the bottom up.

use super::{Reader, flat_size};
use crate::picture::texel_count;
use crate::{Picture, Precision, Result, TextureKind};

pub(super) fn decode(mut reader: Reader) -> Result<Picture> {
    let channels = if reader.take(2)? == b"PF" { 3 } else { 1 };
    let size @ [width, height, _] = flat_size(reader.number()?, reader.number()?)?;
    // The sign of the scale gives the byte order. D3DX ignores its size.
    let float = if reader.number::<f32>()? < 0.0 {
        f32::from_le_bytes
    } else {
        f32::from_be_bytes
    };
    let (samples, _) = reader.binary(texel_count(size) * channels * 4)?.as_chunks();
    Picture::from_fn(TextureKind::Flat, size, Precision::Float32, |[x, y, _]| {
        let first = ((height - 1 - y) * width + x) as usize * channels;
        let [red, green, blue] =
            [0, 1, 2].map(|channel| float(samples[first + channel % channels]));
        [red, green, blue, 1.0]
    })
}
