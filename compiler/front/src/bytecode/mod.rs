//! Compiled effects, shader bytecode and assembly text, to the same records and IR as source.
//!
//! `fxport-bytecode` reads the formats. `load` and `states` make an effect's records from a binary's,
//! `assembly` parses text into a program, and `translate` turns a program into a function.

mod assembly;
mod load;
mod states;
mod translate;

use std::path::Path;

use fxport_bytecode::container::{self, Content};
use fxport_bytecode::fault::Fault;
use fxport_bytecode::{decode, encode};
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Handle, Resource};
use fxport_ir::source::{SourceMap, Span};
pub(crate) use translate::settle_samplers;

use self::load::Loader;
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
    let outcome = fxport_bytecode::open(content, |content| match content {
        Content::Effect(file) => loader.effect_file(&file),
        Content::Shader(code) => loader.bare_shader(&decode::shader(code)?, code.rest()),
    });
    reports.extend(
        loader
            .warnings
            .into_iter()
            .chain(outcome.err())
            .map(|fault| fault.into_report(path)),
    );
    loader.effect
}

/// A binary as text.
pub(crate) fn disassemble(path: &Path, content: &[u8]) -> Result<String, Report> {
    fxport_bytecode::disassemble(content).map_err(|fault| fault.into_report(path))
}

/// Adds the shader that the tokens inside `asm { }` spell to `effect`.
pub(crate) fn assemble(
    effect: &mut EffectData,
    tokens: &[Token],
    span: Span,
) -> Result<Handle, Report> {
    let shader = assembly::parse(tokens, span)
        .and_then(|it| translate::shader(effect, &Default::default(), &it, &encode::shader(&it)?));
    Ok(effect.add_object(Resource::Shader(shader.map_err(text_report)?)))
}

/// Whether a whole file is shader assembly, as `.vsh` and `.psh` files are.
pub(crate) fn is_assembly(tokens: &[Token]) -> bool {
    assembly::starts_with_version(tokens)
}

/// Makes an effect of one pass from a file of shader assembly.
pub(crate) fn assemble_file(tokens: &[Token], reports: &mut Vec<Report>) -> EffectData {
    let mut loader = Loader::default();
    let outcome = assembly::parse(tokens, Span::NONE)
        .and_then(|program| loader.bare_shader(&program, &encode::shader(&program)?));
    reports.extend(outcome.err().map(text_report));
    loader.effect
}

fn text_report(fault: Fault) -> Report {
    fault.into_report(Path::new(""))
}
