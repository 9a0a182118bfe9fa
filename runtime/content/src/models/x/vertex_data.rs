//! `DeclData` and `FVFData`: further attributes, as the DWORDs of a vertex buffer.

use glam::Vec4;
use half::f16;

use super::invalid;
use super::tree::Data;
use crate::{Model, Result};

/// In the order of `D3DDECLUSAGE`.
const USAGES: [&str; 14] = [
    "POSITION",
    "BLENDWEIGHT",
    "BLENDINDICES",
    "NORMAL",
    "PSIZE",
    "TEXCOORD",
    "TANGENT",
    "BINORMAL",
    "TESSFACTOR",
    "POSITIONT",
    "COLOR",
    "FOG",
    "DEPTH",
    "SAMPLE",
];

/// How a `D3DDECLTYPE` packs its numbers: their count, the bits in each, and what those bits mean.
type Packing = (usize, usize, fn(u32) -> f32);

/// In the order of `D3DDECLTYPE`.
const PACKINGS: [Packing; 17] = [
    (1, 32, f32::from_bits),
    (2, 32, f32::from_bits),
    (3, 32, f32::from_bits),
    (4, 32, f32::from_bits),
    (4, 8, |bits| bits as f32 / 255.0),
    (4, 8, |bits| bits as f32),
    (2, 16, |bits| f32::from(bits as i16)),
    (4, 16, |bits| f32::from(bits as i16)),
    (4, 8, |bits| bits as f32 / 255.0),
    (2, 16, |bits| f32::from(bits as i16) / 32767.0),
    (4, 16, |bits| f32::from(bits as i16) / 32767.0),
    (2, 16, |bits| bits as f32 / 65535.0),
    (4, 16, |bits| bits as f32 / 65535.0),
    (3, 10, |bits| bits as f32),
    (3, 10, |bits| f32::from((bits << 6) as i16 >> 6) / 511.0),
    (2, 16, |bits| f16::from_bits(bits as u16).to_f32()),
    (4, 16, |bits| f16::from_bits(bits as u16).to_f32()),
];
const FLOAT1: usize = 0;
const FLOAT2: usize = 1;
const FLOAT3: usize = 2;
const FLOAT4: usize = 3;
/// Blue comes first.
const D3DCOLOR: usize = 4;

/// A semantic, and a place in [`PACKINGS`].
type Element = (String, usize);

pub(super) fn add_declared(mesh: &mut Model, mut data: Data) -> Result<()> {
    let elements = data.list(|data| {
        let (ty, _method, usage, index) = (
            data.dword()? as usize,
            data.dword()?,
            data.dword()?,
            data.dword()?,
        );
        match USAGES.get(usage as usize) {
            Some(usage) if ty < PACKINGS.len() && index < 16 => Ok((format!("{usage}{index}"), ty)),
            _ => Err(invalid(format_args!(
                "no vertex element has type {ty}, usage {usage} and index {index}"
            ))),
        }
    })?;
    add(mesh, &elements, data)
}

/// The data leaves out the position, and the first texture coordinates if the mesh has those already.
pub(super) fn add_flexible(mesh: &mut Model, mut data: Data, has_coordinates: bool) -> Result<()> {
    let code = data.dword()?;
    let flagged = [
        (0x10, "NORMAL0", FLOAT3),
        (0x20, "PSIZE0", FLOAT1),
        (0x40, "COLOR0", D3DCOLOR),
        (0x80, "COLOR1", D3DCOLOR),
    ];
    let flagged = flagged
        .into_iter()
        .filter(|(flag, ..)| code & flag != 0)
        .map(|(_, name, ty)| (name.into(), ty));
    let coordinates = (0..(code >> 8 & 15).min(8)).map(|set| {
        let ty = [FLOAT2, FLOAT3, FLOAT4, FLOAT1][(code >> (16 + 2 * set) & 3) as usize];
        (format!("TEXCOORD{}", set + u32::from(has_coordinates)), ty)
    });
    add(mesh, &Vec::from_iter(flagged.chain(coordinates)), data)
}

fn add(mesh: &mut Model, elements: &[Element], mut data: Data) -> Result<()> {
    let size = |&(_, ty): &Element| (PACKINGS[ty].0 * PACKINGS[ty].1).div_ceil(32);
    let (dwords, stride) = (
        data.list(Data::dword)?,
        elements.iter().map(size).sum::<usize>(),
    );
    let needed = stride.saturating_mul(mesh.vertices.len());
    if dwords.len() < needed {
        return Err(invalid(format_args!(
            "a mesh's vertex data has {} DWORDs, but needs {needed}",
            dwords.len()
        )));
    }
    let mut offset = 0;
    for element @ (semantic, ty) in elements {
        let values = dwords[..needed]
            .chunks_exact(stride)
            .map(|row| unpack(&row[offset..], *ty));
        let vertices = mesh.vertices.iter_mut().zip(values.clone());
        match &**semantic {
            "POSITION0" => {}
            "NORMAL0" => vertices.for_each(|(vertex, value)| vertex.normal = value.truncate()),
            "TANGENT0" => vertices.for_each(|(vertex, value)| vertex.tangent = value.truncate()),
            "BINORMAL0" => vertices.for_each(|(vertex, value)| vertex.binormal = value.truncate()),
            "COLOR0" => vertices.for_each(|(vertex, value)| vertex.color = value),
            "TEXCOORD0" if PACKINGS[*ty].0 <= 2 => {
                vertices.for_each(|(vertex, value)| vertex.uv = value.truncate().truncate());
            }
            _ => _ = mesh.extras.insert(semantic.clone(), values.collect()),
        }
        mesh.check_size()?;
        offset += size(element);
    }
    Ok(())
}

fn unpack(dwords: &[u32], ty: usize) -> Vec4 {
    let ((count, bits, number), mut value) = (PACKINGS[ty], Vec4::W);
    for place in 0..count {
        let start = place * bits;
        value[place] = number(dwords[start / 32] >> (start % 32) & u32::MAX >> (32 - bits));
    }
    if ty == D3DCOLOR {
        Vec4::new(value.z, value.y, value.x, value.w)
    } else {
        value
    }
}
