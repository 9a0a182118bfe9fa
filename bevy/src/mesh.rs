//! Which of a mesh's attributes feeds which semantic.

use bevy::mesh::{
    MeshVertexAttribute, MeshVertexBufferLayout, VertexAttributeValues, VertexFormat,
};
use bevy::prelude::*;
use bevy::render::render_resource::VertexAttribute;
use fxport_compiler::device::Semantic;

/// Bevy's own attributes.
const STANDARD: [(MeshVertexAttribute, &str); 8] = [
    (Mesh::ATTRIBUTE_POSITION, "POSITION"),
    (Mesh::ATTRIBUTE_NORMAL, "NORMAL"),
    (Mesh::ATTRIBUTE_UV_0, "TEXCOORD0"),
    (Mesh::ATTRIBUTE_UV_1, "TEXCOORD1"),
    (Mesh::ATTRIBUTE_TANGENT, "TANGENT"),
    (Mesh::ATTRIBUTE_COLOR, "COLOR"),
    (Mesh::ATTRIBUTE_JOINT_WEIGHT, "BLENDWEIGHT"),
    (Mesh::ATTRIBUTE_JOINT_INDEX, "BLENDINDICES"),
];

/// What a Direct3D 9 vertex declaration can hold, each with [`INDICES`] indices.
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
const INDICES: u32 = 16;

/// Bevy asks for a large, arbitrary number, so that no other crate has the same.
const FIRST_ID: u64 = u64::from_be_bytes(*b"fxport\0\0");

/// The mesh attribute that feeds a semantic such as `TEXCOORD3`, in place of any of Bevy's own.
///
/// It is absent for a semantic that Direct3D 9's vertices could not have.
pub fn vertex_attribute(semantic: &str, format: VertexFormat) -> Option<MeshVertexAttribute> {
    let Semantic { usage, index } = Semantic::parse(semantic);
    let usage = USAGES.iter().position(|&name| name == usage.name())?;
    (index < INDICES).then(|| custom(usage, index, format))
}

fn custom(usage: usize, index: u32, format: VertexFormat) -> MeshVertexAttribute {
    MeshVertexAttribute::new(
        USAGES[usage],
        FIRST_ID + u64::from(usage as u32 * INDICES + index),
        format,
    )
}

/// Adds the `BINORMAL` that normal-mapping effects read. Says whether the mesh had the normals and tangents for it.
pub fn add_binormals(mesh: &mut Mesh) -> bool {
    use VertexAttributeValues::{Float32x3, Float32x4};
    let (Ok(Float32x3(normals)), Ok(Float32x4(tangents)), Some(attribute)) = (
        mesh.try_attribute(Mesh::ATTRIBUTE_NORMAL),
        mesh.try_attribute(Mesh::ATTRIBUTE_TANGENT),
        vertex_attribute("BINORMAL", VertexFormat::Float32x3),
    ) else {
        return false;
    };
    // Bevy's bitangent points up the picture, and Direct3D's binormal down it, along v.
    let binormal = |(&normal, &[x, y, z, sign]): (&[f32; 3], &[f32; 4])| {
        vec3(x, y, z).cross(normal.into()) * sign
    };
    let binormals: Vec<Vec3> = normals.iter().zip(tangents).map(binormal).collect();
    mesh.insert_attribute(attribute, binormals);
    true
}

/// The attributes that effects can read, by semantic.
pub(crate) fn elements(layout: &MeshVertexBufferLayout) -> Vec<(Semantic, VertexAttribute)> {
    let customs = (0..USAGES.len()).flat_map(|usage| (0..INDICES).map(move |index| (usage, index)));
    let customs = customs.map(|(usage, index)| {
        (
            custom(usage, index, VertexFormat::Float32),
            USAGES[usage],
            index,
        )
    });
    let mut elements: Vec<(Semantic, VertexAttribute)> = Vec::new();
    for (attribute, name, index) in
        customs.chain(STANDARD.map(|(attribute, name)| (attribute, name, 0)))
    {
        let Some(position) = layout
            .attribute_ids()
            .iter()
            .position(|&id| id == attribute.id)
        else {
            continue;
        };
        let mut semantic = Semantic::parse(name);
        semantic.index += index;
        if elements.iter().all(|(other, _)| *other != semantic) {
            elements.push((semantic, layout.layout().attributes[position]));
        }
    }
    elements
}
