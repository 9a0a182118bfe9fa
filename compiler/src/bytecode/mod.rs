//! Compiled effects, shader bytecode and assembly text, to the same IR as source.

use std::path::Path;

use crate::diagnostic::Report;
use crate::effect::{CompiledEffect, Handle};
use crate::preprocess::Token;
use crate::source::{SourceMap, Span};

pub(crate) fn is_binary(_content: &[u8]) -> bool {
    false
}

pub(crate) fn read(
    _path: &Path,
    _content: &[u8],
    _sources: &mut SourceMap,
    reports: &mut Vec<Report>,
) -> CompiledEffect {
    reports.push(Report::error("compiled effects are not supported yet"));
    CompiledEffect::default()
}

/// Adds the shader that the tokens inside `asm { }` spell to `effect`.
pub(crate) fn assemble(
    _effect: &mut CompiledEffect,
    _tokens: &[Token],
    span: Span,
) -> Result<Handle, Report> {
    Err(Report::error("shader assembly is not supported yet").at(span))
}
