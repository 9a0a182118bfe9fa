//! A `Mesh`, and the objects inside it that add to its vertices and faces.

use std::collections::HashMap;

use glam::{Mat3, Mat4, Vec2, Vec4};

use super::tree::{Data, Object, Tree};
use super::{FORMAT, material, vertex_data};
use crate::models::assembly::{BLEND_INDICES, BLEND_WEIGHT, check_indices};
use crate::{Bone, Model, Result, Vertex};

type Face = Vec<u32>;

/// `frames` has the world matrix of each frame, by name.
pub(super) fn add(
    model: &mut Model,
    tree: &Tree,
    object: &Object,
    world: Mat4,
    frames: &HashMap<&str, Mat4>,
) -> Result<()> {
    let (mut data, mut mesh) = (object.data(), Model::default());
    mesh.vertices = data.list(|data| data.vec3().map(Vertex::at))?;
    mesh.check_size()?;
    let mut faces = faces(&mut data, "vertex", mesh.vertices.len())?;
    let children = tree.children(object)?;
    let all = |template| {
        children
            .iter()
            .copied()
            .filter(move |child| child.is(template))
    };

    let coordinates = all("MeshTextureCoords").next();
    if let Some(coordinates) = coordinates {
        let coordinates = coordinates
            .data()
            .list(|data| data.floats().map(Vec2::from))?;
        mesh.vertices
            .iter_mut()
            .zip(coordinates)
            .for_each(|(vertex, uv)| vertex.uv = uv);
    }
    for colors in all("MeshVertexColors") {
        for (index, color) in colors
            .data()
            .list(|data| Ok((data.dword()?, data.vec4()?)))?
        {
            check_indices(FORMAT, &[index], "vertex", mesh.vertices.len())?;
            mesh.vertices[index as usize].color = color;
        }
    }
    all("FVFData").try_for_each(|own| {
        vertex_data::add_flexible(&mut mesh, own.data(), coordinates.is_some())
    })?;
    all("DeclData").try_for_each(|own| vertex_data::add_declared(&mut mesh, own.data()))?;
    let offsets = all("SkinWeights").map(|own| add_bone(&mut mesh, own, model.bones.len()));
    let offsets = offsets.collect::<Result<Vec<_>>>()?;
    let world = place_by_skeleton(&mesh.bones, &offsets, frames).unwrap_or(world);
    // This copies vertices, so they must have all else by now.
    if let Some(normals) = all("MeshNormals").next() {
        add_normals(&mut mesh, &mut faces, normals.data())?;
    }

    let (materials, places) = material::list(tree, all("MeshMaterialList").next())?;
    let triangles = faces.iter().enumerate().flat_map(|(number, face)| {
        // The last entry of a short list holds for the faces after it.
        let material = places
            .get(number)
            .or(places.last())
            .map_or(0, |&place| place as usize);
        (2..face.len()).map(move |last| (material, [face[0], face[last - 1], face[last]]))
    });
    mesh.set_triangles(triangles.collect(), materials);
    // Direct3D leaves the order of corners alone under a frame that mirrors, and exporters count on that.
    mesh.vertices.iter_mut().for_each(Vertex::mover(world));
    let bones = mesh.bones.drain(..);
    model.bones.extend(bones.map(|bone| Bone {
        position: world.transform_point3(bone.position),
        ..bone
    }));
    model.append(mesh)
}

/// Bones place a skinned mesh, whatever its own frame says. They agree on one matrix if they were saved at rest,
/// and not in the middle of an animation.
fn place_by_skeleton(
    bones: &[Bone],
    offsets: &[Mat4],
    frames: &HashMap<&str, Mat4>,
) -> Option<Mat4> {
    let mut places = bones
        .iter()
        .zip(offsets)
        .filter_map(|(bone, &offset)| Some(*frames.get(&*bone.name)? * offset));
    let first = places.next()?;
    // Rounding in the file grows with the skeleton's size.
    let reach = bones
        .iter()
        .map(|bone| first.transform_point3(bone.position).length())
        .fold(0.0, f32::max);
    let scale = first.x_axis.length();
    let is_same = |other: Mat4| {
        Mat3::from_mat4(other).abs_diff_eq(Mat3::from_mat4(first), 0.01 * scale)
            && other
                .w_axis
                .abs_diff_eq(first.w_axis, 0.01 * reach.max(scale))
    };
    places.all(is_same).then_some(first)
}

fn faces(data: &mut Data, thing: &str, count: usize) -> Result<Vec<Face>> {
    data.list(|data| {
        let face = data.list(Data::dword)?;
        check_indices(FORMAT, &face, thing, count).map(|()| face)
    })
}

/// Normals have faces of their own. A vertex keeps its number, and is copied for each further normal.
fn add_normals(mesh: &mut Model, own_faces: &mut [Face], mut data: Data) -> Result<()> {
    let normals = data.list(Data::vec3)?;
    let normal_faces = faces(&mut data, "normal", normals.len())?;
    let (mut first_normals, mut copies) = (vec![None; mesh.vertices.len()], HashMap::new());
    for (index, &normal) in own_faces
        .iter_mut()
        .zip(&normal_faces)
        .flat_map(|(own, other)| own.iter_mut().zip(other))
    {
        let normal = normals[normal as usize];
        let key = (*index, normal.to_array().map(f32::to_bits));
        if *first_normals[*index as usize].get_or_insert(key.1) != key.1 {
            *index = match copies.get(&key) {
                Some(&copy) => copy,
                None => *copies.entry(key).or_insert(mesh.copy_vertex(*index)?),
            };
        }
        mesh.vertices[*index as usize].normal = normal;
    }
    Ok(())
}

/// A vertex keeps its four heaviest bones, the heaviest first. Returns the matrix from the mesh's space to the bone's.
fn add_bone(mesh: &mut Model, object: &Object, earlier_bones: usize) -> Result<Mat4> {
    let (mut data, count) = (object.data(), mesh.vertices.len());
    let indices = data.list(Data::dword)?;
    check_indices(FORMAT, &indices, "vertex", count)?;
    let [mut bones, mut weights] = [BLEND_INDICES, BLEND_WEIGHT].map(|semantic| {
        mesh.extras
            .remove(semantic)
            .unwrap_or_else(|| vec![Vec4::ZERO; count])
    });
    let bone = (earlier_bones + mesh.bones.len()) as f32;
    for (&index, &weight) in indices.iter().zip(data.take(indices.len())?) {
        let (bones, weights) = (&mut bones[index as usize], &mut weights[index as usize]);
        let mut entry = (bone, weight as f32);
        for slot in 0..4 {
            if entry.1 > weights[slot] {
                ((bones[slot], weights[slot]), entry) = (entry, (bones[slot], weights[slot]));
            }
        }
    }
    mesh.extras.extend([
        (BLEND_INDICES.into(), bones),
        (BLEND_WEIGHT.into(), weights),
    ]);
    let offset = data.matrix()?;
    mesh.bones.push(Bone {
        name: object.string(0).into(),
        position: offset.inverse().w_axis.truncate(),
    });
    Ok(offset)
}
