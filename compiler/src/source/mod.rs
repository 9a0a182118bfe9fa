//! Files, and places in them.

use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostics, Report};

/// A range in one address space that covers every file and macro expansion of a compilation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The place of generated code. No text lies at offset 0.
    pub const NONE: Self = Self { start: 0, end: 0 };

    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// From the start of this span to the end of another, which may lie in another expansion.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// Turns spans back into files, lines and macro chains.
#[derive(Debug, Default)]
pub struct SourceMap {}

impl SourceMap {
    pub fn resolve(&self, reports: Vec<Report>) -> Diagnostics {
        Diagnostics(reports)
    }
}

/// Where effects and their includes come from: an archive, embedded files, a virtual file system.
pub trait FileSystem: Send + Sync {
    /// Reads a whole file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

pub(crate) struct Disk;

impl FileSystem for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }
}
