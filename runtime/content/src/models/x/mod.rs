//! DirectX's `.x` files. Text or binary [`tokens`], which may be [`compressed`], make a [`tree`] of objects, whose
//! frames place each [`mesh`]. The space is Direct3D's own.

mod compressed;
mod material;
mod mesh;
mod tokens;
mod tree;
mod vertex_data;

use std::collections::{HashMap, HashSet};

use glam::Mat4;

use self::tokens::{Binary, Text};
use self::tree::{Object, Tree};
use super::assembly::MAX_SUBSETS;
use super::reader::Reader;
use super::text;
use crate::{Error, Model, Result, check_limit};

const FORMAT: &str = ".x";
/// A frame that holds itself ends here too.
const MAX_DEPTH: u64 = 1024;

pub(super) fn decode(file: &[u8]) -> Result<Model> {
    let tree = read(file.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(file))?;
    // An object at the top that a frame names stands only where that frame puts it.
    let placed: HashSet<_> = tree.all("Frame").flat_map(Object::references).collect();
    let top = tree
        .children(tree.top())?
        .into_iter()
        .filter(|object| !placed.contains(&*object.name));
    let mut pending = Vec::from_iter(top.rev().map(|object| (object, Mat4::IDENTITY, 0)));
    let (mut meshes, mut frames) = (Vec::new(), HashMap::new());
    while let Some((object, world, depth)) = pending.pop() {
        check_limit("the depth of the model's frames", depth, MAX_DEPTH)?;
        if object.is("Mesh") {
            meshes.push((object, world));
            check_limit(
                "the model's number of meshes",
                meshes.len() as u64,
                MAX_SUBSETS,
            )?;
        } else if object.is("Frame") {
            let children = tree.children(object)?;
            let own = children
                .iter()
                .find(|child| child.is("FrameTransformMatrix"));
            let world = world * own.map_or(Ok(Mat4::IDENTITY), |own| own.data().matrix())?;
            frames.insert(&*object.name, world);
            pending.extend(
                children
                    .into_iter()
                    .rev()
                    .map(|child| (child, world, depth + 1)),
            );
        }
    }
    let mut model = Model::default();
    for (object, world) in meshes {
        mesh::add(&mut model, &tree, object, world, &frames)?;
    }
    model.finish()
}

/// The header is like `xof 0303txt 0032`: a version, a form, and the bits in a binary float.
fn read(file: &[u8]) -> Result<Tree> {
    let mut reader = Reader {
        format: FORMAT,
        rest: file,
    };
    if !file.starts_with(b"xof ") {
        return Err(invalid("it does not start with `xof `"));
    }
    let (_magic_and_version, form, float_bits) =
        (reader.take(8)?, reader.take(4)?, reader.take(4)?);
    let unpacked;
    if matches!(form, b"tzip" | b"bzip") {
        unpacked = compressed::unpack(reader)?;
        reader.rest = &unpacked;
    }
    match form {
        b"txt " | b"tzip" => Tree::parse(Text::new(&text::decode(reader.rest)), file.len()),
        b"bin " | b"bzip" => Tree::parse(Binary::new(reader, float_bits == b"0064"), file.len()),
        _ => Err(invalid(format_args!(
            "`{}` is not `txt`, `bin`, `tzip` or `bzip`",
            form.escape_ascii()
        ))),
    }
}

fn invalid(reason: impl std::fmt::Display) -> Error {
    Reader {
        format: FORMAT,
        rest: &[],
    }
    .invalid(reason)
}
