//! Radiance files, whose texels are three mantissas and an exponent that they share.

use std::iter::repeat_n;

use super::{Reader, flat_size};
use crate::{Picture, Precision, Result, TextureKind};

/// One of the two directions in which the texels are stored.
struct Axis {
    /// 0 for x and 1 for y.
    index: usize,
    length: u32,
    /// Whether it runs leftwards or upwards.
    is_reversed: bool,
}

pub(super) fn decode(mut reader: Reader) -> Result<Picture> {
    let exposure = read_exposure(&mut reader)?;
    let (outer, inner) = (read_axis(&mut reader)?, read_axis(&mut reader)?);
    reader.line()?;
    let size = match (outer.index, inner.index) {
        (1, 0) => flat_size(inner.length, outer.length)?,
        (0, 1) => flat_size(outer.length, inner.length)?,
        _ => return Err(reader.invalid("its size names one axis twice")),
    };
    let lines = (0..outer.length).map(|_| read_line(&mut reader, inner.length as usize));
    let lines = lines.collect::<Result<Vec<_>>>()?;
    let picture = Picture::from_fn(TextureKind::Flat, size, Precision::Float32, |position| {
        let [red, green, blue, exponent] = lines[outer.place(position)][inner.place(position)];
        let scale = if exponent == 0 {
            0.0
        } else {
            (f32::from(exponent) - 136.0).exp2() / exposure
        };
        // A mantissa was rounded down, so it stands for the middle of its step.
        let [red, green, blue] =
            [red, green, blue].map(|mantissa| (f32::from(mantissa) + 0.5) * scale);
        [red, green, blue, 1.0]
    })?;
    Ok(Picture {
        may_narrow: true,
        ..picture
    })
}

/// Reads the header, and gives what the texels have been multiplied by.
fn read_exposure(reader: &mut Reader) -> Result<f32> {
    let mut exposure = 1.0;
    while let line @ [_, ..] = reader.line()? {
        if let Some(rest) = line.strip_prefix(b"EXPOSURE=") {
            let factor = Reader { rest, ..*reader }.number().ok();
            exposure *= factor.filter(|&factor: &f32| factor > 0.0).unwrap_or(1.0);
        }
    }
    Ok(exposure)
}

fn read_axis(reader: &mut Reader) -> Result<Axis> {
    reader.rest = reader.rest.trim_ascii_start();
    let (index, is_reversed) = match reader.take(2)? {
        b"+X" => (0, false),
        b"-X" => (0, true),
        b"-Y" => (1, false),
        b"+Y" => (1, true),
        _ => return Err(reader.invalid("no size such as `-Y 256 +X 512` follows its header")),
    };
    Ok(Axis {
        index,
        length: reader.number()?,
        is_reversed,
    })
}

impl Axis {
    fn place(&self, position: [u32; 3]) -> usize {
        let along = position[self.index];
        (if self.is_reversed {
            self.length - 1 - along
        } else {
            along
        }) as usize
    }
}

fn read_line(reader: &mut Reader, length: usize) -> Result<Vec<[u8; 4]>> {
    if length < 8 || !matches!(reader.rest, [2, 2, ..128, ..]) {
        return read_whole_texels(reader, length);
    }
    reader.take(4)?;
    // Each channel is compressed on its own.
    let mut channels = Vec::with_capacity(4 * length);
    while channels.len() < 4 * length {
        match reader.array()? {
            [count @ ..=128] => channels.extend(reader.take(count.into())?),
            [run] => channels.extend(repeat_n(reader.take(1)?[0], usize::from(run - 128))),
        }
    }
    Ok((0..length)
        .map(|place| [0, 1, 2, 3].map(|channel| channels[channel * length + place]))
        .collect())
}

/// A texel of three ones repeats the one before. Each in a row gives a higher byte of the count.
fn read_whole_texels(reader: &mut Reader, length: usize) -> Result<Vec<[u8; 4]>> {
    let (mut line, mut unit) = (Vec::with_capacity(length), 1);
    while line.len() < length {
        match (reader.array()?, line.last()) {
            ([1, 1, 1, count], Some(&last)) => {
                line.extend(repeat_n(
                    last,
                    (usize::from(count) * unit).min(length - line.len()),
                ));
                unit = (unit << 8).min(length);
            }
            (texel, _) => {
                line.push(texel);
                unit = 1;
            }
        }
    }
    Ok(line)
}
