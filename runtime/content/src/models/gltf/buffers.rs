//! A glTF file's binary data, and the accessors that read it as numbers.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use glam::{Mat4, Vec4};
use percent_encoding::percent_decode_str;

use super::schema::{Document, Start};
use super::{entry, invalid};
use crate::models::Neighbours;
use crate::models::assembly::Allowance;
use crate::{Error, Result, check_limit};

const MAX_BUFFER_BYTES: u64 = 256 << 20;

pub(super) struct Buffers<'a> {
    document: &'a Document,
    contents: Vec<Cow<'a, [u8]>>,
    pub allowance: Allowance,
}

/// What a URI stands for.
pub(super) enum Uri {
    Data(Vec<u8>),
    File(String),
}

impl Uri {
    pub fn parse(uri: &str) -> Result<Self> {
        let Some(data) = uri.strip_prefix("data:") else {
            return Ok(Self::File(
                percent_decode_str(uri).decode_utf8_lossy().into(),
            ));
        };
        let (_, text) = data
            .split_once(";base64,")
            .ok_or_else(|| invalid("a `data:` URI is not in base64"))?;
        let bytes = BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('='));
        bytes
            .map(Self::Data)
            .map_err(|error| invalid(format_args!("a `data:` URI is damaged: {error}")))
    }
}

/// A `componentType`: its bytes, how to read them, and the value that a normalized one reads as 1.
type Component = (usize, fn(&[u8]) -> f64, f64);

fn component(code: u32) -> Result<Component> {
    Ok(match code {
        5120 => (1, |bytes| (bytes[0] as i8).into(), 127.0),
        5121 => (1, |bytes| bytes[0].into(), 255.0),
        5122 => (
            2,
            |bytes| i16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            32767.0,
        ),
        5123 => (
            2,
            |bytes| u16::from_le_bytes(bytes.as_chunks().0[0]).into(),
            65535.0,
        ),
        5125 => (
            4,
            |bytes| u32::from_le_bytes(bytes.as_chunks().0[0]).into(),
            u32::MAX.into(),
        ),
        5126 => (
            4,
            |bytes| f32::from_le_bytes(bytes.as_chunks().0[0]).into(),
            1.0,
        ),
        _ => return Err(invalid(format_args!("{code} is not a component type"))),
    })
}

impl<'a> Buffers<'a> {
    pub fn load(
        document: &'a Document,
        binary: Option<&'a [u8]>,
        file_bytes: usize,
        neighbours: &mut Neighbours,
    ) -> Result<Self> {
        let (mut contents, mut bytes) = (Vec::new(), file_bytes);
        for (number, buffer) in document.buffers.iter().enumerate() {
            let content = match buffer.uri.as_deref().map(Uri::parse).transpose()? {
                None => binary
                    .ok_or_else(|| invalid(format_args!("buffer {number} has no data")))?
                    .into(),
                Some(Uri::Data(data)) => data.into(),
                Some(Uri::File(name)) => {
                    let unreadable = |error| {
                        Error::Invalid(format!("its buffer `{name:.200}` cannot be read: {error}"))
                    };
                    let data = neighbours(&name).map_err(unreadable)?;
                    bytes += data.len();
                    check_limit(
                        "the size in bytes of the glTF file with its buffers",
                        bytes as u64,
                        MAX_BUFFER_BYTES,
                    )?;
                    data.into()
                }
            };
            contents.push(content);
        }
        Ok(Self {
            document,
            contents,
            allowance: Allowance::for_bytes(bytes),
        })
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = entry(&self.document.buffer_views, index, "buffer view")?;
        (entry(&self.contents, view.buffer, "buffer")?.get(view.byte_offset..))
            .and_then(|rest| rest.get(..view.byte_length))
            .ok_or_else(|| {
                invalid(format_args!(
                    "buffer view {index} runs past the end of its buffer"
                ))
            })
    }

    /// Missing numbers are (0, 0, 0, 1).
    pub fn vectors(&self, accessor: usize) -> Result<Vec<Vec4>> {
        let (numbers, width) = self.numbers(accessor)?;
        let vector = |row: &[f64]| {
            std::array::from_fn(|axis| row.get(axis).map_or(Vec4::W[axis], |&own| own as f32))
        };
        Ok(numbers
            .chunks(width)
            .map(vector)
            .map(Vec4::from_array)
            .collect())
    }

    pub fn matrices(&self, accessor: usize) -> Result<Vec<Mat4>> {
        let matrix = |numbers: &[f64; 16]| Mat4::from_cols_array(&numbers.map(|own| own as f32));
        Ok(self
            .numbers(accessor)?
            .0
            .as_chunks()
            .0
            .iter()
            .map(matrix)
            .collect())
    }

    pub fn indices(&self, accessor: usize) -> Result<Vec<u32>> {
        Ok(self
            .numbers(accessor)?
            .0
            .into_iter()
            .map(|index| index as u32)
            .collect())
    }

    /// With how many make an element.
    fn numbers(&self, index: usize) -> Result<(Vec<f64>, usize)> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        let width = match &*accessor.shape {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => {
                return Err(invalid(format_args!(
                    "accessor {index} cannot be of type `{other:.20}`"
                )));
            }
        };
        let read = |start, code, count, width| {
            self.read(start, component(code)?, count, width)?
                .ok_or_else(|| {
                    invalid(format_args!(
                        "accessor {index} runs past the end of its buffer view"
                    ))
                })
        };
        let mut numbers = read(
            &accessor.start,
            accessor.component_type,
            accessor.count,
            width,
        )?;
        if let Some(sparse) = &accessor.sparse {
            let places = read(
                &sparse.indices.start,
                sparse.indices.component_type,
                sparse.count,
                1,
            )?;
            let values = read(&sparse.values, accessor.component_type, sparse.count, width)?;
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                let element = numbers.chunks_mut(width).nth(place as usize);
                element
                    .ok_or_else(|| {
                        invalid(format_args!("accessor {index} has no element {place}"))
                    })?
                    .copy_from_slice(value);
            }
        }
        if accessor.normalized {
            let (.., one) = component(accessor.component_type)?;
            numbers
                .iter_mut()
                .for_each(|number| *number = (*number / one).max(-1.0));
        }
        Ok((numbers, width))
    }

    /// Gives nothing if the view is too short, and zeros if there is no view.
    fn read(
        &self,
        start: &Start,
        (size, number, _): Component,
        count: usize,
        width: usize,
    ) -> Result<Option<Vec<f64>>> {
        self.allowance.spend(count.saturating_mul(width))?;
        let Some(view) = start.buffer_view else {
            return Ok(Some(vec![0.0; count * width]));
        };
        let bytes = self
            .view(view)?
            .get(start.byte_offset..)
            .unwrap_or_default();
        let stride = self.document.buffer_views[view]
            .byte_stride
            .unwrap_or(0)
            .max(size * width);
        let elements = bytes
            .chunks(stride)
            .take(count)
            .filter_map(|element| element.get(..size * width));
        let numbers = Vec::from_iter(elements.flat_map(|element| element.chunks(size).map(number)));
        Ok((numbers.len() == count * width).then_some(numbers))
    }
}
