//! `fxport disassemble`: prints what a compiled effect or shader holds.

use std::path::PathBuf;

use anyhow::Result;
use fxport_compiler::Options;

use crate::flags::{STANDARD_INPUT_NAME, STANDARD_STREAM, read_standard_input};
use crate::messages::print_result;

#[derive(clap::Args)]
pub(crate) struct DisassembleArgs {
    /// An fx_2_0 binary, an .xnb file or a shader binary, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(DisassembleArgs { file }: DisassembleArgs) -> Result<()> {
    print_result(if file == *STANDARD_STREAM {
        fxport_compiler::disassemble(STANDARD_INPUT_NAME, read_standard_input()?)
    } else {
        fxport_compiler::disassemble_file(&file, &Options::new())
    }?)
}
