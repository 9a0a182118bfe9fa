//! The compiler's one door to files, and the search for a file that an effect names.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::Disk;

/// Where effects and their includes come from: an archive, embedded files, a virtual file system.
pub trait FileSystem: Send + Sync {
    /// Reads a whole file. An error of kind [`NotFound`](io::ErrorKind::NotFound) lets a search go on.
    ///
    /// The path is a searched folder joined with the name in the effect, with backslashes turned into
    /// slashes. It may hold `..`, and its letter case is the effect's, which is often wrong.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Reads a file of at most `limit` bytes, and says under which path it was found.
    #[doc(hidden)]
    fn open(&self, path: &Path, limit: usize) -> io::Result<(PathBuf, Vec<u8>)> {
        let bytes = self.read(path)?;
        if bytes.len() > limit { Err(too_large(limit)) } else { Ok((path.into(), bytes)) }
    }
}

pub(super) fn too_large(limit: usize) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("a file is limited to {} MiB", limit >> 20))
}

/// A file system, and the folders to try after those of the effect's own files.
#[derive(Clone)]
pub(crate) struct Search {
    pub files: Arc<dyn FileSystem>,
    pub folders: Vec<PathBuf>,
}

impl Default for Search {
    fn default() -> Self {
        Self { files: Arc::new(Disk::new()), folders: Vec::new() }
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Search").field("folders", &self.folders).finish_non_exhaustive()
    }
}

impl Search {
    /// The paths that `name` may stand for: beside each of `neighbours`, then in each folder.
    pub fn candidates<'a>(&'a self, name: &str, neighbours: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
        // Windows drops a name's final dots and spaces.
        let name = name.trim_end_matches(['.', ' ']).replace('\\', "/");
        let mut paths = Vec::new();
        for folder in neighbours.filter_map(Path::parent).chain(self.folders.iter().map(PathBuf::as_path)) {
            let path = folder.join(&name).components().filter(|part| *part != Component::CurDir).collect();
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }

    /// Opens the first candidate that opens. Failing that, gives the most telling error.
    pub fn first<T>(candidates: &[PathBuf], mut open: impl FnMut(&Path) -> io::Result<T>) -> io::Result<T> {
        let mut failure = io::Error::from(io::ErrorKind::NotFound);
        for path in candidates {
            match open(path) {
                Ok(found) => return Ok(found),
                // Going on would quietly use another file than Direct3D did.
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => return Err(error),
                Err(error) if failure.kind() == io::ErrorKind::NotFound => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }
}
