//! Writes Direct3D 9 bytecode: as a file, as a C header, and as a listing.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fxport_compiler::Target;

use super::single::extension;
use crate::flags::CompileFlags;

/// The endings that fxc's output goes by. A game that found WGSL in such a file would only fail to load it.
const ENDINGS: [&str; 12] = [
    "fxb", "fxo", "fxc", "cso", "pso", "vso", "ps", "vs", "obj", "o", "dxbc", "xnb",
];
/// Those that stand for one shader, unless the profile is an effect's.
const SHADER_ENDINGS: [&str; 5] = ["cso", "pso", "vso", "ps", "vs"];
const BYTES_IN_A_LINE: usize = 16;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct BytecodeFlags {
    /// Write the bytecode to this file as a C array
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    pub header: Option<PathBuf>,
    /// The name of that array [default: as fxc names it, such as g_ps20_main]
    #[arg(long, value_name = "NAME", value_parser = identifier)]
    header_name: Option<String>,
    /// Set for a command line in fxc's spelling, whose files hold bytecode unless their names say otherwise
    #[arg(long, hide = true)]
    as_fxc: bool,
}

impl BytecodeFlags {
    /// The kind of bytecode that the flags ask for, where neither `--target` nor `file` names a language.
    pub fn implied(&self, file: Option<&Path>, flags: &CompileFlags) -> Option<Target> {
        let ending = file.and_then(extension).unwrap_or_default();
        let is_shader = flags.is_bare_shader()
            || flags.profile().is_none() && SHADER_ENDINGS.contains(&&*ending);
        let target = match &*ending {
            "xnb" => Target::Xnb,
            _ if is_shader => Target::Cso,
            _ => Target::Fxb,
        };
        (self.as_fxc || self.header.is_some() || ENDINGS.contains(&&*ending)).then_some(target)
    }

    /// Declares the array as fxc does, with Windows' `BYTE`.
    pub fn header(&self, bytecode: &[u8], flags: &CompileFlags) -> Result<Vec<u8>> {
        let word = |text: &str| {
            text.replace(
                |letter: char| !letter.is_ascii_alphanumeric() && letter != '_',
                "_",
            )
        };
        let profile = word(flags.profile().unwrap_or("fx_2_0")).replace('_', "");
        let name = self
            .header_name
            .clone()
            .unwrap_or_else(|| format!("g_{profile}_{}", word(flags.entry())));
        let mut text = format!("const BYTE {name}[] =\n{{\n");
        for line in bytecode.chunks(BYTES_IN_A_LINE) {
            text += "   ";
            line.iter()
                .try_for_each(|byte| write!(text, " {byte:3},"))?;
            text.push('\n');
        }
        Ok((text + "};\n").into())
    }
}

/// Whether a path is named as the bytecode targets name their files.
pub(super) fn has_ending(path: &Path) -> bool {
    extension(path).is_some_and(|ending| ending.parse().is_ok_and(Target::is_bytecode))
}

pub(super) fn listing(bytecode: &[u8]) -> Result<Vec<u8>> {
    Ok(fxport_compiler::disassemble("the written bytecode", bytecode)?.into())
}

fn identifier(text: &str) -> Result<String, &'static str> {
    let is_word = text
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let starts_well = text.starts_with(|letter: char| !letter.is_ascii_digit());
    if is_word && starts_well {
        Ok(text.into())
    } else {
        Err("it must be a name in C")
    }
}
