//! glTF 2.0, as JSON or as a binary `.glb`. Its nodes place each [`primitive`], whose numbers lie in [`buffers`].
//!
//! glTF is right-handed, and a model faces +z. Mirrored in z, it faces Direct3D's usual camera.

mod buffers;
mod material;
mod primitive;
mod schema;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use glam::{Mat4, Quat, Vec3};

use self::buffers::Buffers;
use self::primitive::{Joints, Pose};
use self::schema::{Document, Node, Skin};
use super::Neighbours;
use super::reader::Reader;
use crate::{Bone, Error, Model, Result};

const FORMAT: &str = "glTF";

/// Extensions that a file may require, since they leave the geometry readable.
const HARMLESS_EXTENSIONS: &[&str] = &[
    "KHR_mesh_quantization",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
];

pub(super) fn decode(file: &[u8], neighbours: &mut Neighbours) -> Result<Model> {
    let (json, binary) = if file.starts_with(b"glTF") {
        chunks(file)?
    } else {
        (file, None)
    };
    let json = json.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(json);
    let document: Document = serde_json::from_slice(json).map_err(invalid)?;
    let is_harmless = |name: &String| {
        HARMLESS_EXTENSIONS
            .iter()
            .any(|start| name.starts_with(start))
    };
    if let Some(name) = document
        .extensions_required
        .iter()
        .find(|name| !is_harmless(name))
    {
        return Err(Error::Invalid(format!(
            "the glTF file needs `{name:.60}`, which is not supported; export it without that"
        )));
    }
    let buffers = Buffers::load(&document, binary, file.len(), neighbours)?;
    let materials = material::all(&document, &buffers)?;
    let (mut model, mut skins) = (Model::default(), HashMap::new());
    let (shown, worlds) = place_nodes(&document)?;
    let mut add = |mesh: usize, node: &Node, world| -> Result<()> {
        if let Some(skin) = node.skin.filter(|skin| !skins.contains_key(skin)) {
            let own = entry(&document.skins, skin, "skin")?;
            skins.insert(
                skin,
                add_bones(&mut model, own, &document.nodes, &worlds, &buffers)?,
            );
        }
        let mesh = entry(&document.meshes, mesh, "mesh")?;
        let morph_weights = node.weights.as_ref().unwrap_or(&mesh.weights);
        let pose = Pose {
            world,
            joints: node.skin.map(|skin| &skins[&skin]),
            morph_weights,
        };
        (mesh.primitives.iter())
            .try_for_each(|own| model.append(primitive::read(own, &pose, &buffers, &materials)?))
    };
    for &index in &shown {
        let node = &document.nodes[index];
        node.mesh
            .map_or(Ok(()), |mesh| add(mesh, node, worlds[index]))?;
    }
    if document.nodes.is_empty() {
        (0..document.meshes.len())
            .try_for_each(|mesh| add(mesh, &Node::default(), Mat4::IDENTITY))?;
    }
    model.transform(Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)));
    model.finish()
}

/// The JSON of a `.glb` file, and its buffer.
fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let mut reader = Reader {
        format: FORMAT,
        rest: file,
    };
    let (_magic, version, _length) = (reader.dword()?, reader.dword()?, reader.dword()?);
    if version != 2 {
        return Err(Error::Invalid(format!(
            "the glTF file is of version {version}, and only 2 is supported"
        )));
    }
    let (length, _kind) = (reader.dword()?, reader.dword()?);
    let json = reader.take(length as usize)?;
    let binary = match (reader.dword(), reader.take(4)) {
        (Ok(length), Ok(b"BIN\0")) => Some(reader.take(length as usize)?),
        _ => None,
    };
    Ok((json, binary))
}

/// The nodes that the scene shows, in order, and their matrices among those of all nodes.
fn place_nodes(document: &Document) -> Result<(Vec<usize>, Vec<Mat4>)> {
    let nodes = &document.nodes;
    let roots = if document.scenes.is_empty() {
        let children: HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
        (0..nodes.len())
            .filter(|index| !children.contains(index))
            .collect()
    } else {
        entry(&document.scenes, document.scene, "scene")?
            .nodes
            .clone()
    };
    let mut pending = Vec::from_iter(roots.into_iter().rev().map(|index| (index, Mat4::IDENTITY)));
    let (mut shown, mut worlds) = (Vec::new(), vec![None; nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        let node = entry(nodes, index, "node")?;
        let world = parent * node.matrix();
        if worlds[index].replace(world).is_some() {
            return Err(invalid(format_args!(
                "node {index} has two parents, or holds itself"
            )));
        }
        shown.push(index);
        pending.extend(node.children.iter().rev().map(|&child| (child, world)));
    }
    Ok((
        shown,
        worlds.into_iter().map(Option::unwrap_or_default).collect(),
    ))
}

impl Node {
    fn matrix(&self) -> Mat4 {
        let (scale, rotation) = (
            self.scale.map_or(Vec3::ONE, Vec3::from),
            self.rotation.map(Quat::from_array),
        );
        let composed = Mat4::from_scale_rotation_translation(
            scale,
            rotation.unwrap_or_default(),
            self.translation.into(),
        );
        self.matrix.as_ref().map_or(composed, Mat4::from_cols_array)
    }
}

fn add_bones(
    model: &mut Model,
    skin: &Skin,
    nodes: &[Node],
    worlds: &[Mat4],
    buffers: &Buffers,
) -> Result<Joints> {
    let inverses = skin
        .inverse_bind_matrices
        .map_or(Ok(Vec::new()), |accessor| buffers.matrices(accessor))?;
    let mut joints = Joints {
        first_bone: model.bones.len(),
        matrices: Vec::new(),
    };
    for (number, &node) in skin.joints.iter().enumerate() {
        let name = &entry(nodes, node, "node")?.name;
        buffers.allowance.spend(16 + name.len())?;
        model.bones.push(Bone {
            name: name.clone(),
            position: worlds[node].w_axis.truncate(),
        });
        model.check_size()?;
        joints
            .matrices
            .push(worlds[node] * inverses.get(number).copied().unwrap_or_default());
    }
    Ok(joints)
}

fn entry<'a, T>(list: &'a [T], index: usize, thing: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| {
        invalid(format_args!(
            "it names {thing} {index}, but has only {}",
            list.len()
        ))
    })
}

fn invalid(reason: impl Display) -> Error {
    Reader {
        format: FORMAT,
        rest: &[],
    }
    .invalid(reason)
}
