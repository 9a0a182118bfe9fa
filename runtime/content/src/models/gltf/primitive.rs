//! One of a glTF mesh's primitives, where its node, its skin and its morphs' weights put it.

use std::sync::Arc;

use glam::{Mat4, Vec4};

use super::buffers::Buffers;
use super::schema::{Attributes, Primitive};
use super::{FORMAT, entry, invalid};
use crate::models::assembly::{BLEND_INDICES, BLEND_WEIGHT, check_indices};
use crate::{Material, Model, Result, Subset, Vertex};

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// The attributes that a [`Vertex`] has no room for, by glTF's names and Direct3D's.
const EXTRAS: [(&str, &str); 6] = [
    ("TEXCOORD_1", "TEXCOORD1"),
    ("TEXCOORD_2", "TEXCOORD2"),
    ("TEXCOORD_3", "TEXCOORD3"),
    ("COLOR_1", "COLOR1"),
    ("JOINTS_0", BLEND_INDICES),
    ("WEIGHTS_0", BLEND_WEIGHT),
];

pub(super) struct Pose<'a> {
    pub world: Mat4,
    pub joints: Option<&'a Joints>,
    pub morph_weights: &'a [f32],
}

/// A skin at rest.
pub(super) struct Joints {
    /// Its place among the model's bones.
    pub first_bone: usize,
    /// Where each joint takes the vertices that follow it.
    pub matrices: Vec<Mat4>,
}

/// Points and lines give an empty mesh.
pub(super) fn read(
    primitive: &Primitive,
    pose: &Pose,
    buffers: &Buffers,
    materials: &[Arc<Material>],
) -> Result<Model> {
    buffers.allowance.spend(16 + primitive.targets.len())?;
    let (mut mesh, mode) = (Model::default(), primitive.mode.unwrap_or(TRIANGLES));
    let (Some(&positions), TRIANGLES..=TRIANGLE_FAN) = (primitive.attributes.get("POSITION"), mode)
    else {
        return Ok(mesh);
    };
    mesh.vertices = buffers
        .vectors(positions)?
        .into_iter()
        .map(|own| Vertex::at(own.truncate()))
        .collect();
    mesh.check_size()?;
    add_attributes(&mut mesh, primitive, pose.morph_weights, buffers)?;
    let count = mesh.vertices.len();
    let indices = primitive.indices.map_or_else(
        || Ok((0..count as u32).collect()),
        |own| buffers.indices(own),
    )?;
    check_indices(FORMAT, &indices, "vertex", count)?;
    mesh.indices = triangles(&indices, mode).into_flattened();
    match pose.joints {
        Some(joints) => skin(&mut mesh, joints)?,
        None => {
            mesh.extras
                .retain(|semantic, _| !semantic.starts_with("BLEND"));
            mesh.transform(pose.world);
        }
    }
    if !primitive.attributes.contains_key("NORMAL") {
        part_triangles(&mut mesh)?;
    }
    let material = primitive.material.map_or_else(
        || Ok(Arc::default()),
        |own| entry(materials, own, "material").cloned(),
    )?;
    mesh.subsets.push(Subset {
        indices: 0..mesh.indices.len() as u32,
        material,
    });
    Ok(mesh)
}

fn add_attributes(
    mesh: &mut Model,
    primitive: &Primitive,
    morph_weights: &[f32],
    buffers: &Buffers,
) -> Result<()> {
    let count = mesh.vertices.len();
    let values = |attributes: &Attributes, name: &str| {
        let Some(&accessor) = attributes.get(name) else {
            return Ok(Vec::new());
        };
        match buffers.vectors(accessor)? {
            values if values.len() == count => Ok(values),
            values => Err(invalid(format_args!(
                "a mesh has {} of `{name}` for {count} positions",
                values.len()
            ))),
        }
    };
    let mut set = |attributes, name, set: &dyn Fn(&mut Vertex, Vec4)| {
        values(attributes, name).map(|values| {
            mesh.vertices
                .iter_mut()
                .zip(values)
                .for_each(|(own, value)| set(own, value))
        })
    };
    let attributes = &primitive.attributes;
    set(attributes, "NORMAL", &|vertex, value| {
        vertex.normal = value.truncate()
    })?;
    set(attributes, "TEXCOORD_0", &|vertex, value| {
        vertex.uv = value.truncate().truncate()
    })?;
    set(attributes, "COLOR_0", &|vertex, value| vertex.color = value)?;
    set(attributes, "TANGENT", &|vertex, value| {
        vertex.tangent = value.truncate();
        // glTF's bitangent points up the picture, and Direct3D's binormal down it.
        vertex.binormal = vertex.tangent.cross(vertex.normal) * value.w;
    })?;
    for (target, &weight) in primitive
        .targets
        .iter()
        .zip(morph_weights)
        .filter(|&(_, &weight)| weight != 0.0)
    {
        set(target, "POSITION", &|vertex, value| {
            vertex.position += value.truncate() * weight
        })?;
        set(target, "NORMAL", &|vertex, value| {
            vertex.normal += value.truncate() * weight
        })?;
    }
    for (name, semantic) in EXTRAS
        .into_iter()
        .filter(|(name, _)| attributes.contains_key(*name))
    {
        mesh.extras
            .insert(semantic.into(), values(attributes, name)?);
    }
    Ok(())
}

fn triangles(indices: &[u32], mode: u32) -> Vec<[u32; 3]> {
    let last_corners = 2..indices.len();
    let triangle = |places: [usize; 3]| places.map(|place| indices[place]);
    match mode {
        TRIANGLE_STRIP => last_corners
            .map(|last| triangle([last - 2, last - 1 + last % 2, last - last % 2]))
            .collect(),
        TRIANGLE_FAN => last_corners
            .map(|last| triangle([0, last - 1, last]))
            .collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}

/// The joints alone place a skinned mesh, whatever its own node says.
fn skin(mesh: &mut Model, joints: &Joints) -> Result<()> {
    let weights = mesh.extras.get(BLEND_WEIGHT).cloned().unwrap_or_default();
    let indices = mesh.extras.get_mut(BLEND_INDICES).into_iter().flatten();
    for ((vertex, weights), indices) in mesh.vertices.iter_mut().zip(weights).zip(indices) {
        let mut blend = Mat4::ZERO;
        for slot in (0..4).filter(|&slot| weights[slot] != 0.0) {
            blend += *entry(&joints.matrices, indices[slot] as usize, "joint")? * weights[slot];
        }
        Vertex::mover(blend)(vertex);
        *indices += joints.first_bone as f32;
    }
    Ok(())
}

/// glTF asks for flat shading where normals are missing, so no vertex may be shared.
fn part_triangles(mesh: &mut Model) -> Result<()> {
    let mut is_taken = vec![false; mesh.vertices.len()];
    for place in 0..mesh.indices.len() {
        let index = mesh.indices[place];
        if std::mem::replace(&mut is_taken[index as usize], true) {
            mesh.indices[place] = mesh.copy_vertex(index)?;
        }
    }
    Ok(())
}
