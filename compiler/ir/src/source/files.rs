//! The compiler's one door to files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::Disk;

/// Where effects and their includes come from: an archive, embedded files, a virtual file system.
pub trait FileSystem: Send + Sync {
    /// Reads a whole file. An error of kind [`NotFound`](io::ErrorKind::NotFound) lets a search go on.
    ///
    /// The path is a searched folder joined with the name in the effect, with backslashes turned into
    /// slashes. It may hold `..`, and its letter case is the effect's, which is often wrong. The effect may
    /// name any path at all, so give out only what it is meant to see.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The disk, if this is nothing more. The compiler then searches it itself, and calls no `read`.
    fn as_disk(&self) -> Option<&Disk> {
        None
    }
}

pub(super) fn too_large(limit: usize) -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("a file is limited to {} MiB", limit >> 20),
    )
}

type Observer = Arc<dyn Fn(&Path) + Send + Sync>;

/// A file system, and the folders to try after those of the effect's own files.
#[derive(Clone)]
pub struct Search {
    pub files: Arc<dyn FileSystem>,
    pub folders: Vec<PathBuf>,
    pub observers: Vec<Observer>,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            files: Arc::new(Disk::new()),
            folders: Vec::new(),
            observers: Vec::new(),
        }
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Search")
            .field("folders", &self.folders)
            .finish_non_exhaustive()
    }
}

impl Search {
    /// The same search, for an effect to keep without keeping the listings of its folders alive.
    pub(super) fn detached(&self) -> Self {
        let files = match self.files.as_disk() {
            Some(disk) => Arc::new(disk.without_listings()),
            None => self.files.clone(),
        };
        Self {
            files,
            ..self.clone()
        }
    }

    pub(super) fn announce(&self, path: &Path) {
        self.observers.iter().for_each(|observer| observer(path));
    }

    /// An observer sees only what changes after it hears of a path, so no earlier look may stand in for a new one.
    pub(super) fn is_observed(&self) -> bool {
        !self.observers.is_empty()
    }
}
