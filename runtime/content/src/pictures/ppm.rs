//! Portable pixel maps and grey maps, in text or in binary.

use std::num::NonZeroU16;

use super::reader::big_endian;
use super::{Reader, flat_size};
use crate::picture::texel_count;
use crate::{Picture, Precision, Result};

pub(super) fn decode(mut reader: Reader) -> Result<Picture> {
    let [_, kind] = reader.array()?;
    let channels = if matches!(kind, b'3' | b'6') { 3 } else { 1 };
    let size = flat_size(reader.number()?, reader.number()?)?;
    let (largest, count) = (
        reader.number::<NonZeroU16>()?.get(),
        texel_count(size) * channels,
    );
    let (precision, width) = if largest < 256 {
        (Precision::Unorm8, 1)
    } else {
        (Precision::Unorm16, 2)
    };
    let samples: Vec<u16> = match kind {
        b'2' | b'3' => (0..count).map(|_| reader.number()).collect::<Result<_>>()?,
        _ => reader
            .binary(count * width)?
            .chunks_exact(width)
            .map(|bytes| big_endian(bytes) as u16)
            .collect(),
    };
    let texels = samples.chunks_exact(channels).map(|texel| {
        let [red, green, blue] = [0, 1, 2].map(|channel| texel[channel % channels]);
        [red, green, blue, largest].map(|sample| f32::from(sample) / f32::from(largest))
    });
    Picture::flat(size, precision, precision.encode(texels))
}
