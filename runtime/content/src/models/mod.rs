//! Model files, a module for each format. To add one, give it a row in [`FORMATS`].

mod obj;
mod polygon;

use std::path::Path;

use crate::{Model, Result};

/// Reads a whole file.
pub type Decoder = fn(&[u8]) -> Result<Model>;

/// By extension, since OBJ has no signature.
const FORMATS: &[(&str, Decoder)] = &[("obj", obj::decode)];

impl Model {
    /// The decoder for a file of this name, if it is a model's.
    pub fn decoder(path: &Path) -> Option<Decoder> {
        let extension = path.extension()?;
        FORMATS.iter().find(|(own, _)| extension.eq_ignore_ascii_case(own)).map(|&(_, decode)| decode)
    }
}
