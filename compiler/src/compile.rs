//! The path from a file's bytes to a [`CompiledEffect`].

use std::path::Path;

use bumpalo::Bump;

use crate::diagnostic::{Diagnostics, Report};
use crate::effect::CompiledEffect;
use crate::options::Options;
use crate::source::SourceMap;
use crate::{bytecode, check, preprocess};

/// Reads and compiles an effect: source text or a compiled binary.
pub fn compile_file(path: impl AsRef<Path>, options: &Options) -> Result<CompiledEffect, Diagnostics> {
    let path = path.as_ref();
    match options.files.read(path) {
        Ok(bytes) => compile(path, bytes, options),
        Err(error) => Err(SourceMap::default()
            .resolve(vec![Report::error(format!("cannot read {}: {error}", path.display()))])),
    }
}

/// Compiles an effect held in memory. `path` names it in diagnostics, and includes are found from it.
pub fn compile(
    path: impl AsRef<Path>,
    content: impl AsRef<[u8]>,
    options: &Options,
) -> Result<CompiledEffect, Diagnostics> {
    let (path, content) = (path.as_ref(), content.as_ref());
    let (mut sources, mut reports) = (SourceMap::default(), Vec::new());
    let effect = if bytecode::is_binary(content) {
        bytecode::read(path, content, &mut sources, &mut reports)
    } else {
        let arena = Bump::new();
        let tokens = preprocess::preprocess(&arena, path, content, options, &mut sources, &mut reports);
        if reports.iter().any(Report::is_error) {
            CompiledEffect::default()
        } else {
            check::check(&arena, tokens, path, options, &mut reports)
        }
    };
    if reports.iter().any(Report::is_error) {
        return Err(sources.resolve(reports));
    }
    Ok(CompiledEffect { warnings: reports, sources, ..effect })
}
