//! `fxport preprocess`: prints the text that the parser would see.

use std::path::PathBuf;

use anyhow::Result;

use crate::files::{self, Sources};
use crate::flags::{CompileFlags, STANDARD_INPUT_NAME, STANDARD_STREAM, read_standard_input};
use crate::messages::print_result;

#[derive(clap::Args)]
pub(crate) struct PreprocessArgs {
    /// The effect, or `-` for standard input
    file: PathBuf,
    /// Write the text to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    output_file: Option<PathBuf>,
    #[command(flatten)]
    flags: CompileFlags,
}

pub(crate) fn run(
    PreprocessArgs {
        file,
        output_file,
        flags,
    }: PreprocessArgs,
) -> Result<()> {
    let options = flags.options()?;
    let preprocessed = if file == *STANDARD_STREAM {
        fxport_compiler::preprocess(STANDARD_INPUT_NAME, read_standard_input()?, &options)
    } else {
        fxport_compiler::preprocess_file(&file, &options)
    }?;
    let sources = Sources::new(preprocessed.warnings.dependencies());
    flags.warn(|| preprocessed.warnings)?;
    let Some(path) = output_file.filter(|path| path != STANDARD_STREAM) else {
        return print_result(preprocessed.text);
    };
    flags.admit_output(&path)?;
    files::write_named(&[path], &sources, |_| Ok(preprocessed.text.clone().into()))
}
