//! `fxport reflect`: prints what an effect declares.

use std::path::PathBuf;

use anyhow::Result;

use crate::flags::CompileFlags;
use crate::messages::print_result;

#[derive(clap::Args)]
pub(crate) struct ReflectArgs {
    /// The effect, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    flags: CompileFlags,
}

pub(crate) fn run(ReflectArgs { file, flags }: ReflectArgs) -> Result<()> {
    print_result(flags.compile(&file)?.reflect()?.to_json())
}
