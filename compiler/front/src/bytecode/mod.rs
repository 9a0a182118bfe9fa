//! Compiled effects, shader bytecode and assembly text, to the same records and IR as source.
//!
//! ```text
//! xnb ─ container ┬ effect_file ─ load, states ─┐
//!                 └ decode ──┬─ Program ─────── translate
//!                 assembly ──┘
//! ```
//!
//! Invariant: a fault in a binary names its byte, and nothing is allocated or repeated on the strength
//! of a number that the file's length does not bear out.

mod assembly;
mod container;
mod declared;
mod decode;
mod effect_file;
mod fault;
mod listing;
mod load;
mod opcodes;
mod preshader;
mod print;
mod program;
mod reader;
mod state_numbers;
mod states;
mod table;
mod translate;
mod xnb;

use std::path::Path;

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Handle, Resource};
use fxport_ir::source::{SourceMap, Span};
pub(crate) use translate::settle_samplers;

use self::container::{Content, Format};
use self::fault::{Fault, Result};
use self::load::Loader;
use self::reader::{Budget, Reader};
use crate::preprocess::Token;

pub(crate) fn is_binary(content: &[u8]) -> bool {
    container::identify(content).is_some()
}

/// Reads a compiled effect or a bare shader binary.
pub(crate) fn read(
    path: &Path,
    content: &[u8],
    _sources: &mut SourceMap,
    reports: &mut Vec<Report>,
) -> EffectData {
    let mut loader = Loader::default();
    let outcome = open(content, |content| match content {
        Content::Effect(file) => loader.effect_file(&file),
        Content::Shader(program) => loader.bare_shader(&program),
    });
    reports.extend(loader.warnings.into_iter().chain(outcome.err()).map(|fault| fault.into_report(path)));
    loader.effect
}

/// A binary as text.
pub(crate) fn disassemble(path: &Path, content: &[u8]) -> std::result::Result<String, Report> {
    let listing = open(content, |content| match content {
        Content::Effect(file) => listing::effect(&file),
        Content::Shader(program) => Ok(program.to_string()),
    });
    listing.map_err(|fault| fault.into_report(path))
}

/// Adds the shader that the tokens inside `asm { }` spell to `effect`.
pub(crate) fn assemble(
    effect: &mut EffectData,
    tokens: &[Token],
    span: Span,
) -> std::result::Result<Handle, Report> {
    let shader =
        assembly::parse(tokens, span).and_then(|it| translate::shader(effect, &Default::default(), &it));
    Ok(effect.add_object(Resource::Shader(shader.map_err(text_report)?)))
}

/// Whether a whole file is shader assembly, as `.vsh` and `.psh` files are.
pub(crate) fn is_assembly(tokens: &[Token]) -> bool {
    assembly::starts_with_version(tokens)
}

/// Makes an effect of one pass from a file of shader assembly.
pub(crate) fn assemble_file(tokens: &[Token], reports: &mut Vec<Report>) -> EffectData {
    let mut loader = Loader::default();
    let outcome = assembly::parse(tokens, Span::NONE).and_then(|program| loader.bare_shader(&program));
    reports.extend(outcome.err().map(text_report));
    loader.effect
}

fn text_report(fault: Fault) -> Report {
    fault.into_report(Path::new(""))
}

/// Takes off whatever wraps the effect or shader in `file`, and hands it to `then`.
fn open<T>(file: &[u8], then: impl FnOnce(Content) -> Result<T>) -> Result<T> {
    let budget = Budget::for_length(file.len());
    let mut reader = Reader::new(file, &budget);
    if container::identify(file) != Some(Format::Xnb) {
        return then(container::open(reader)?);
    }
    let Some(unpacked) = xnb::unpack(&mut reader)? else {
        return then(container::open(xnb::effect(reader)?)?);
    };
    let budget = Budget::for_length(unpacked.len());
    xnb::effect(Reader::new(&unpacked, &budget))
        .and_then(container::open)
        .and_then(then)
        .map_err(Fault::unpacked)
}
