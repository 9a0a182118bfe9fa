//! The records that C reads, and the memory behind their pointers.
//!
//! Invariant: a record's pointers hold for as long as the [`Storage`] that it was made in, wherever that moves.

use std::ffi::{c_char, c_void};
use std::ptr;

use fxport_compiler::{self as compiler, Location, OutputFile, Stage};

use crate::boundary::c_string;

/// A shader or the manifest. Later versions may add fields at the end.
#[repr(C)]
pub struct File {
    /// The name that the manifest knows it by. It has no folders, and is safe on every file system.
    pub name: *const c_char,
    /// "wgsl", "spirv", "glsl", "glsl-es", "msl", "hlsl", "fxb", "xnb" or "cso"; null for the manifest.
    pub target: *const c_char,
    /// "vertex" or "fragment" for GLSL and for SDL3's SPIR-V; null for a file that holds both.
    pub stage: *const c_char,
    /// Text, or SPIR-V's words. It is aligned for `uint32_t`, and a NUL follows it.
    pub content: *const c_void,
    /// In bytes, without that NUL.
    pub size: usize,
}

/// How serious a diagnostic is.
#[repr(i32)]
pub enum Severity {
    /// The effect is rejected.
    Error = 0,
    /// The effect compiles, but may not do what its author meant.
    Warning = 1,
}

/// An error or a warning. Later versions may add fields at the end.
#[repr(C)]
pub struct Diagnostic {
    /// Whether it rejects the effect.
    pub severity: Severity,
    /// What is wrong, in one line.
    pub message: *const c_char,
    /// How to mend it; null if that is not known.
    pub help: *const c_char,
    /// The file at fault; null if there is no place, and then the line and column are 0.
    pub path: *const c_char,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
}

#[derive(Default)]
pub(crate) struct Storage {
    texts: Vec<Vec<u8>>,
    contents: Vec<Vec<u32>>,
}

impl Storage {
    pub fn file(&mut self, file: &OutputFile) -> File {
        let stage = |stage| {
            if stage == Stage::Vertex {
                "vertex"
            } else {
                "fragment"
            }
        };
        File {
            name: self.text(&file.name),
            target: self.optional(file.target.map(|target| target.name())),
            stage: self.optional(file.stage.map(stage)),
            content: self.content(&file.content),
            size: file.content.len(),
        }
    }

    pub fn diagnostic(&mut self, diagnostic: &compiler::Diagnostic) -> Diagnostic {
        let location = diagnostic.location();
        Diagnostic {
            severity: match diagnostic.severity() {
                compiler::Severity::Error => Severity::Error,
                _ => Severity::Warning,
            },
            message: self.text(diagnostic.message()),
            help: self.optional(diagnostic.help()),
            path: self.optional(location.map(|location| location.path().to_string_lossy())),
            line: location.map_or(0, Location::line),
            column: location.map_or(0, Location::column),
        }
    }

    pub fn text(&mut self, text: impl AsRef<str>) -> *const c_char {
        self.texts
            .push_mut(c_string(text).into_bytes_with_nul())
            .as_ptr()
            .cast()
    }

    fn optional(&mut self, text: Option<impl AsRef<str>>) -> *const c_char {
        text.map_or(ptr::null(), |text| self.text(text))
    }

    pub fn content(&mut self, bytes: &[u8]) -> *const c_void {
        let (whole, rest) = bytes.as_chunks();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        let words = whole.iter().copied().chain([last]).map(u32::from_ne_bytes);
        self.contents.push_mut(words.collect()).as_ptr().cast()
    }
}
