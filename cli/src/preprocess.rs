//! `fxport preprocess`: prints the text that the parser would see.

use std::path::PathBuf;

use anyhow::Result;

use crate::flags::{CompileFlags, STANDARD_INPUT_NAME, STANDARD_STREAM, read_standard_input};
use crate::messages::print_result;

#[derive(clap::Args)]
pub(crate) struct PreprocessArgs {
    /// The effect, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    flags: CompileFlags,
}

pub(crate) fn run(PreprocessArgs { file, flags }: PreprocessArgs) -> Result<()> {
    let options = flags.options()?;
    let preprocessed = if file == *STANDARD_STREAM {
        fxport_compiler::preprocess(STANDARD_INPUT_NAME, read_standard_input()?, &options)
    } else {
        fxport_compiler::preprocess_file(&file, &options)
    }?;
    flags.warn(|| preprocessed.warnings)?;
    print_result(preprocessed.text)
}
