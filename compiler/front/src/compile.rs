//! The path from a file's bytes to a [`EffectData`].

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use fxport_ir::diagnostic::{Diagnostics, Report};
use fxport_ir::effect::EffectData;
use fxport_ir::limits::MAX_FILE_BYTES;
use fxport_ir::source::{Reader, SourceMap};

use crate::options::Options;
use crate::preprocess::{Preprocessed, other_language};
use crate::{bytecode, check};

/// Reads and compiles an effect: source text or a compiled binary.
pub fn compile_file(path: impl AsRef<Path>, options: &Options) -> Result<EffectData, Diagnostics> {
    let (path, content) = read(path.as_ref(), options)?;
    compile(path, content, options)
}

/// Compiles an effect held in memory. `path` names it in diagnostics, and includes are found from it.
pub fn compile(
    path: impl AsRef<Path>,
    content: impl AsRef<[u8]>,
    options: &Options,
) -> Result<EffectData, Diagnostics> {
    let (path, content) = (path.as_ref(), content.as_ref());
    let (mut sources, mut reports) = (start(path, content, options)?, Vec::new());
    let unused_entry = options.entry.as_ref().map(|_| {
        Report::warning(format!(
            "{} is not HLSL, so the entry and the profile are ignored",
            path.display()
        ))
    });
    let mut effect = if bytecode::is_binary(content) {
        reports.extend(unused_entry);
        bytecode::read(path, content, &mut sources, &mut reports)
    } else {
        let arena = Bump::new();
        let tokens = crate::preprocess::preprocess(
            &arena,
            path,
            content,
            options,
            &mut sources,
            &mut reports,
        );
        if reports.iter().any(Report::is_error) {
            EffectData::default()
        } else if bytecode::is_assembly(&tokens) {
            reports.extend(unused_entry);
            bytecode::assemble_file(&tokens, &mut reports)
        } else {
            check::check(&arena, tokens, path, options, &sources, &mut reports)
        }
    };
    if reports.iter().any(Report::is_error) {
        let is_faulty_text =
            !bytecode::is_binary(content) && !reports.iter().any(|report| report.finds_no_effect);
        let other = is_faulty_text
            .then(|| other_language(path, content, options, &mut sources))
            .flatten();
        return Err(sources.resolve(other.map_or(reports, |report| vec![report])));
    }
    bytecode::settle_samplers(&mut effect);
    effect.reserve_sampler_registers();
    effect.imply_states();
    fxport_ir::script::check(&effect, &mut reports);
    Ok(EffectData {
        warnings: reports,
        sources,
        ..effect
    })
}

/// Reads a file and carries out its includes, macros and conditionals.
pub fn preprocess_file(
    path: impl AsRef<Path>,
    options: &Options,
) -> Result<Preprocessed, Diagnostics> {
    let (path, content) = read(path.as_ref(), options)?;
    preprocess(path, content, options)
}

/// Carries out the includes, macros and conditionals of source text held in memory.
///
/// As with fxc, slips that leave the text clear, such as a missing `#endif`, are only warnings here.
pub fn preprocess(
    path: impl AsRef<Path>,
    content: impl AsRef<[u8]>,
    options: &Options,
) -> Result<Preprocessed, Diagnostics> {
    let (path, content) = (path.as_ref(), content.as_ref());
    let sources = start(path, content, options)?;
    if bytecode::is_binary(content) {
        return Err(sources.resolve(vec![Report::error(
            "a compiled effect has no text to preprocess",
        )]));
    }
    Preprocessed::new(path, content, options, sources)
}

/// Reads a compiled effect or shader, and lists it as [`disassemble`] does.
pub fn disassemble_file(path: impl AsRef<Path>, options: &Options) -> Result<String, Diagnostics> {
    let (path, content) = read(path.as_ref(), options)?;
    disassemble(path, content)
}

/// Lists the parameters, techniques and shader assembly of a compiled effect or shader held in memory.
///
/// The text is for people to read: its layout may change. `path` names the binary in diagnostics.
pub fn disassemble(
    path: impl AsRef<Path>,
    content: impl AsRef<[u8]>,
) -> Result<String, Diagnostics> {
    let (path, content) = (path.as_ref(), content.as_ref());
    let sources = start(path, content, &Options::new())?;
    if !bytecode::is_binary(content) {
        let report = Report::error(format!(
            "{} is not a compiled effect or shader",
            path.display()
        ));
        return Err(sources.resolve(vec![
            report.help("if it is source text, `convert` shows what it becomes"),
        ]));
    }
    bytecode::disassemble(path, content).map_err(|report| sources.resolve(vec![report]))
}

fn read(path: &Path, options: &Options) -> Result<(PathBuf, Vec<u8>), Diagnostics> {
    let found = Reader::new(path).read(&options.search, path, MAX_FILE_BYTES);
    found
        .map(|found| (found.path, found.bytes))
        .map_err(|error| {
            let report = Report::error(format!("cannot read {}: {error}", path.display()));
            SourceMap::new(path, &options.search).resolve(vec![report])
        })
}

fn start(path: &Path, content: &[u8], options: &Options) -> Result<SourceMap, Diagnostics> {
    let sources = SourceMap::new(path, &options.search);
    if content.len() > MAX_FILE_BYTES {
        let report = Report::error(format!("a file is limited to {} MiB", MAX_FILE_BYTES >> 20));
        return Err(sources.resolve(vec![report]));
    }
    Ok(sources)
}
