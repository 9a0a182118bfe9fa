//! Turns a compiled effect into files: each pass's shaders, and a manifest that says how to draw with them.
//!
//! Invariant: the same effect and options give the same bytes under the same names.

mod options;
mod wgsl;

pub use options::{Target, TranslateOptions, UnknownTarget};

use crate::diagnostic::{Diagnostics, Report};
use crate::effect::{CompiledEffect, Stage};

/// Translates every pass of an effect.
pub fn translate(effect: &CompiledEffect, options: &TranslateOptions) -> Result<Translation, Diagnostics> {
    let _ = (&options.targets, options.half_pixel, &options.states);
    Err(effect.sources.resolve(vec![Report::error("translation is not built yet")]))
}

/// The files that an effect translates to.
#[derive(Clone, Debug)]
pub struct Translation {
    files: Vec<OutputFile>,
    /// For each technique and pass, its files with the parameters at their defaults.
    passes: Vec<Vec<std::ops::Range<usize>>>,
}

/// One file of a [`Translation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputFile {
    /// A name without folders that is safe and unique on every file system.
    pub name: String,
    /// The language; absent for the manifest.
    pub target: Option<Target>,
    /// The file's one stage, for GLSL. Other languages hold both.
    pub stage: Option<Stage>,
    /// UTF-8 text, or little-endian words for SPIR-V.
    pub content: Vec<u8>,
}

impl Translation {
    /// Every shader file, and last the manifest, `manifest.json`. They belong in one folder.
    pub fn files(&self) -> &[OutputFile] {
        &self.files
    }

    /// The shader files of one pass, with the parameters at their defaults. Equal passes share files.
    pub fn pass(&self, technique: usize, pass: usize) -> Option<&[OutputFile]> {
        Some(&self.files[self.passes.get(technique)?.get(pass)?.clone()])
    }

    /// The manifest, as JSON.
    pub fn manifest(&self) -> &str {
        self.files.last().and_then(OutputFile::text).expect("the manifest is the last file")
    }
}

impl OutputFile {
    /// The content as text; absent for SPIR-V.
    pub fn text(&self) -> Option<&str> {
        if self.target == Some(Target::Spirv) { None } else { str::from_utf8(&self.content).ok() }
    }
}
