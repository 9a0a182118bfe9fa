//! The search for a file that an effect names: beside its sources, and then in the include folders.
//!
//! Invariant: a folder that lacked one file is listed, and the disk is not asked again for what it lacks.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::Listing;
use super::trust::Refusal;
use super::{Reader, Search};

/// Lasts for one compilation, in which folders are taken to stay as they are.
#[derive(Default)]
pub struct Finder {
    reader: Reader,
    /// A number for each path, since a search of many folders would spend its time hashing them.
    numbers: FxHashMap<PathBuf, usize>,
    /// By the numbers of a searched folder and of a subfolder.
    listings: FxHashMap<(usize, usize), Option<Arc<Listing>>>,
}

/// A name that a subfolder must hold, or else the file is not under the searched folder.
struct Clue<'a> {
    subfolder: &'a str,
    subfolder_number: usize,
    lower_case: String,
}

impl Finder {
    /// A finder for the effect at this path.
    pub fn new(effect: &Path) -> Self {
        Self {
            reader: Reader::new(effect),
            ..Self::default()
        }
    }

    /// Opens the first of the [`candidates`] that opens. Failing that, gives the most telling error.
    pub fn find<'a, T>(
        &mut self,
        search: &'a Search,
        name: &str,
        neighbours: impl Iterator<Item = &'a Path>,
        mut open: impl FnMut(&mut Reader, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let name = plain_name(name);
        let clues = if search.is_observed() {
            Vec::new()
        } else {
            self.clues(&name)
        };
        let (mut failure, mut seen) = (io::Error::from(ErrorKind::NotFound), FxHashSet::default());
        let beside = neighbours
            .filter_map(Path::parent)
            .map(|folder| (None, folder));
        let included = search
            .folders
            .iter()
            .enumerate()
            .map(|(index, folder)| (Some(index), &**folder));
        for (index, folder) in beside.chain(included) {
            let number = index.unwrap_or_else(|| search.folders.len() + self.number(folder));
            if (index.is_none() && !seen.insert(number)) || self.rules_out(number, &clues) {
                continue;
            }
            match open(&mut self.reader, &candidate(folder, &name)) {
                Ok(found) => return Ok(found),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    for clue in &clues {
                        let list = || self.reader.names_in(search, &folder.join(clue.subfolder));
                        self.listings
                            .entry((number, clue.subfolder_number))
                            .or_insert_with(list);
                    }
                }
                // Going on would quietly use another file than Direct3D did.
                Err(error) if is_withheld(&error) => return Err(error),
                Err(error) if failure.kind() == ErrorKind::NotFound => failure = error,
                Err(_) => {}
            }
        }
        Err(match failure.kind() {
            ErrorKind::NotFound => io::Error::new(ErrorKind::NotFound, "there is no such file"),
            _ => failure,
        })
    }

    /// The first and the last part of a name.
    fn clues<'a>(&mut self, name: &'a str) -> Vec<Clue<'a>> {
        // Windows drops `missing/..`, so the first part of such a name need not exist.
        let first = name
            .split_once('/')
            .filter(|_| !name.contains(".."))
            .map(|(first, _)| ("", first));
        let last = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let parts = first
            .into_iter()
            .chain([last])
            .filter(|(_, part)| is_listed_as_written(part));
        parts
            .map(|(subfolder, part)| Clue {
                subfolder,
                subfolder_number: self.number(subfolder.as_ref()),
                lower_case: part.to_lowercase(),
            })
            .collect()
    }

    fn rules_out(&self, folder: usize, clues: &[Clue]) -> bool {
        clues.iter().any(|clue| {
            let listing = self
                .listings
                .get(&(folder, clue.subfolder_number))
                .and_then(Option::as_ref);
            listing.is_some_and(|listing| listing.spelling(&clue.lower_case).is_none())
        })
    }

    fn number(&mut self, path: &Path) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(path.into()).or_insert(next)
    }
}

/// The paths that `name` may stand for: beside each of `neighbours`, then in each include folder.
pub fn candidates<'a>(
    search: &'a Search,
    name: &str,
    neighbours: impl Iterator<Item = &'a Path>,
) -> Vec<PathBuf> {
    let (name, mut seen) = (plain_name(name), FxHashSet::default());
    let folders = neighbours
        .filter_map(Path::parent)
        .chain(search.folders.iter().map(PathBuf::as_path));
    folders
        .map(|folder| candidate(folder, &name))
        .filter(|path| seen.insert(path.clone()))
        .collect()
}

/// Windows drops a name's final dots and spaces.
fn plain_name(name: &str) -> String {
    name.trim_end_matches(['.', ' ']).replace('\\', "/")
}

fn candidate(folder: &Path, name: &str) -> PathBuf {
    folder
        .join(name)
        .components()
        .filter(|part| *part != Component::CurDir)
        .collect()
}

/// Systems also answer to names that no folder lists: `C:`, `SHADER~1`, an accent that is composed otherwise.
fn is_listed_as_written(part: &str) -> bool {
    !part.is_empty() && part.is_ascii() && !part.contains([':', '~']) && !part.ends_with(['.', ' '])
}

/// Whether the file is there, but is not to be read.
fn is_withheld(error: &io::Error) -> bool {
    error.kind() == ErrorKind::FileTooLarge
        || error.get_ref().is_some_and(|cause| cause.is::<Refusal>())
}
