//! Direct3D 9's binary formats. Each module holds one format's records, with its reader beside its writer.
//!
//! ```text
//! xnb ─ container ┬ effect_file ─┐
//!                 └──────────────┴─ decode, encode ─ program ─ table, preshader
//! ```
//!
//! Invariant: a fault in a binary names its byte, and nothing is allocated or repeated on the strength
//! of a number that the file's length does not bear out.

#![allow(missing_docs, reason = "plain fields and variants explain themselves")]

pub mod container;
pub mod declared;
pub mod decode;
pub mod effect_file;
pub mod encode;
pub mod fault;
mod listing;
pub mod opcodes;
pub mod preshader;
mod print;
pub mod program;
pub mod reader;
pub mod state_numbers;
pub mod table;
mod writer;
pub mod xnb;

use self::container::{Content, Format};
use self::fault::Result;
use self::reader::{Budget, Reader};

/// Takes off whatever wraps the effect or shader in `file`, and hands it to `then`.
pub fn open<T>(file: &[u8], then: impl FnOnce(Content) -> Result<T>) -> Result<T> {
    if container::identify(file) == Some(Format::Xnb) {
        return xnb::with_effect(file, |effect| then(container::open(effect)?));
    }
    then(container::open(Reader::new(
        file,
        &Budget::for_length(file.len()),
    ))?)
}

/// A binary as text.
pub fn disassemble(file: &[u8]) -> Result<String> {
    open(file, |content| match content {
        Content::Effect(file) => listing::effect(&file),
        Content::Shader(code) => Ok(decode::shader(code)?.to_string()),
    })
}
