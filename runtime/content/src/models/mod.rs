//! Model files, a module for each format. To add one, give it a row in [`FORMATS`].
//!
//! Invariant: no count in a file is trusted. A list grows as its entries are read, and a format that can name the
//! same data many times pays for each from an [`assembly::Allowance`].

mod assembly;
mod gltf;
mod mmd;
mod mtl;
mod obj;
mod pmd;
mod pmx;
mod polygon;
mod reader;
mod text;
mod three_ds;
mod x;

use std::io;
use std::path::Path;

use crate::{Model, Result};

/// Reads a whole file.
pub type Decoder = fn(&[u8], &mut Neighbours) -> Result<Model>;

/// Reads a file that a model names, relative to the model: a glTF file's buffer, or an OBJ file's materials.
/// The names come from the model's author, so this function decides which files are safe to give out.
pub type Neighbours<'a> = dyn FnMut(&str) -> io::Result<Vec<u8>> + 'a;

/// By extension, since OBJ and glTF have no signature.
const FORMATS: &[(&str, Decoder)] = &[
    ("3ds", |file, _| three_ds::decode(file)),
    ("glb", gltf::decode),
    ("gltf", gltf::decode),
    ("obj", obj::decode),
    ("pmd", |file, _| pmd::decode(file)),
    ("pmx", |file, _| pmx::decode(file)),
    ("x", |file, _| x::decode(file)),
];

impl Model {
    /// The decoder for a file of this name, if it is a model's.
    pub fn decoder(path: &Path) -> Option<Decoder> {
        let extension = path.extension()?;
        FORMATS
            .iter()
            .find(|(own, _)| extension.eq_ignore_ascii_case(own))
            .map(|&(_, decode)| decode)
    }
}
