//! `fxport check`: compiles effects and reports what is wrong with them.

use std::path::PathBuf;

use anyhow::Result;

use crate::flags::CompileFlags;

#[derive(clap::Args)]
pub(crate) struct CheckArgs {
    /// The effect, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    flags: CompileFlags,
}

pub(crate) fn run(args: CheckArgs) -> Result<()> {
    args.flags.compile(&args.file).map(drop)
}
