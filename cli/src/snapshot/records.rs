//! Where each effect's snapshot is kept, and which snapshots have lost their effect.
//!
//! Invariant: only a snapshot whose effect the command line would have found counts as lost.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::batch::Batch;
use crate::files::Folder;
use crate::inputs::{Input, below, is_hidden, normalized, portable, with_suffix};

const FOLDER_NAME: &str = "snapshots";
const TEXT_START: &[u8] = b"fxport snapshot, version ";
/// The hyphen keeps a difference image apart from every technique's picture.
const DIFFERENCE_ENDING: &str = "-diff.png";

/// The place of one effect's snapshot.
pub(super) struct Place {
    root: PathBuf,
    /// Below the root, and without endings: `snapshots/tint.fx`.
    stem: PathBuf,
}

/// The snapshot files that were on disk at the start, by the path of their stem.
pub(super) struct Records<'a> {
    batch: &'a Batch,
    output: Option<&'a Path>,
    names: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Each with the effect that is gone.
    pub lost: Vec<(Place, PathBuf)>,
}

impl Place {
    pub fn folder(&self) -> Result<Folder> {
        Folder::find(&self.root, self.stem.parent().unwrap_or(Path::new("")))
    }

    /// The name in the folder of the file with this ending.
    pub fn name(&self, ending: &str) -> PathBuf {
        with_suffix(self.stem.file_name().unwrap_or_default().as_ref(), ending)
    }

    pub fn path(&self, ending: &str) -> PathBuf {
        with_suffix(&self.root.join(&self.stem), ending)
    }
}

impl<'a> Records<'a> {
    pub fn find(batch: &'a Batch, output: Option<&'a Path>, inputs: &[Input]) -> Result<Self> {
        let mut records = Self {
            batch,
            output,
            names: BTreeMap::new(),
            lost: Vec::new(),
        };
        let mut stems = HashSet::new();
        for input in inputs {
            let stem = records.place(input).path("");
            ensure!(
                stems.insert(stem),
                "{} would share another effect's snapshot",
                input.path.display()
            );
        }
        let (mut candidates, base) = (Vec::new(), batch.base()?);
        for folder in batch.paths.iter().filter(|path| path.is_dir()) {
            candidates.extend(records.snapshot_folders(folder, &base)?);
        }
        let in_use = stems.iter().filter_map(|stem| stem.parent());
        let folders: HashSet<_> = in_use
            .chain(candidates.iter().map(|found| found.path.as_path()))
            .collect();
        for folder in folders {
            records.list(folder, &stems);
        }
        for candidate in &candidates {
            records.find_lost(candidate, &mut stems)?;
        }
        Ok(records)
    }

    pub fn place(&self, input: &Input) -> Place {
        let (root, stem) = match self.output {
            Some(root) => (root, input.below_base.clone()),
            None => (
                input.path.parent().unwrap_or(Path::new("")),
                Path::new(FOLDER_NAME).join(input.path.file_name().unwrap_or_default()),
            ),
        };
        // A snapshot that exists under the effect's very name stays there.
        let exact = Place {
            root: root.into(),
            stem,
        };
        let stem = portable(&exact.stem);
        if stem != exact.stem && !exact.path(".txt").exists() {
            Place { stem, ..exact }
        } else {
            exact
        }
    }

    /// The names of a snapshot's text and pictures.
    pub fn names(&self, place: &Place) -> &[PathBuf] {
        self.names.get(&place.path("")).map_or(&[], Vec::as_slice)
    }

    /// Every folder that may hold snapshots of the effects under `searched`.
    fn snapshot_folders(&self, searched: &'a Path, base: &Path) -> Result<Vec<SnapshotFolder<'a>>> {
        let top = match self.output {
            Some(root) => root.join(portable(&below(
                base,
                &normalized(&path::absolute(searched)?),
            ))),
            None => searched.into(),
        };
        let entries = WalkDir::new(&top)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| {
                entry.depth() == 0 || entry.file_type().is_dir() && !is_hidden(entry.file_name())
            });
        let found = entries.flatten().filter_map(|entry| {
            let (path, below) = (entry.path(), entry.path().strip_prefix(&top).ok()?);
            let (root, effects) = match self.output {
                Some(root) => (root, below),
                None if below.ends_with(FOLDER_NAME) => (path.parent()?, below.parent()?),
                None => return None,
            };
            Some(SnapshotFolder {
                path: path.into(),
                root: root.into(),
                searched,
                effects: effects.into(),
            })
        });
        Ok(found.collect())
    }

    /// Sorts a folder's files by their effect. `a.fx.Main.png` is of `a.fx`, unless there is an `a.fx.Main`.
    fn list(&mut self, folder: &Path, stems: &HashSet<PathBuf>) {
        let entries = Path::new(".")
            .join(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let mut names: Vec<PathBuf> = entries.map(|entry| entry.file_name().into()).collect();
        names.sort();
        for name in names {
            let longer = folder.join(name.with_extension(""));
            let stem = match name.extension().and_then(OsStr::to_str) {
                Some("txt") => Some(longer),
                Some("png") if !name.to_string_lossy().ends_with(DIFFERENCE_ENDING) => {
                    let shorter = longer.with_extension("");
                    let is_known =
                        |stem: &PathBuf| stems.contains(stem) || with_suffix(stem, ".txt").exists();
                    let choices = [longer, shorter].into_iter();
                    let mut named_as_effects =
                        choices.clone().filter(|stem| self.batch.takes_ending(stem));
                    choices
                        .into_iter()
                        .find(is_known)
                        .or_else(|| named_as_effects.next())
                }
                _ => None,
            };
            if let Some(stem) = stem {
                self.names.entry(stem).or_default().push(name);
            }
        }
    }

    /// `seen` are the stems that are accounted for.
    fn find_lost(&mut self, folder: &SnapshotFolder, seen: &mut HashSet<PathBuf>) -> Result<()> {
        let below = self
            .names
            .range(folder.path.clone()..)
            .map(|(stem, _)| stem);
        for stem in below.take_while(|stem| stem.starts_with(&folder.path)) {
            let Some(name) = stem
                .file_name()
                .filter(|_| stem.parent() == Some(&folder.path))
            else {
                continue;
            };
            let in_searched = folder.effects.join(name);
            let effect = folder.searched.join(&in_searched);
            if seen.contains(stem) || !self.batch.would_find(&in_searched) || effect.is_file() {
                continue;
            }
            let place = Place {
                root: folder.root.clone(),
                stem: stem.strip_prefix(&folder.root)?.into(),
            };
            if place
                .folder()?
                .read(place.name(".txt"))?
                .is_none_or(|text| text.starts_with(TEXT_START))
            {
                seen.insert(stem.clone());
                self.lost.push((place, effect));
            }
        }
        Ok(())
    }
}

struct SnapshotFolder<'a> {
    path: PathBuf,
    /// The part of the path that is the user's.
    root: PathBuf,
    /// The folder on the command line.
    searched: &'a Path,
    /// Where the effects are, below that.
    effects: PathBuf,
}

pub(super) fn is_picture(name: &Path) -> bool {
    name.extension().is_some_and(|extension| extension == "png")
}

/// The name of the image that shows how a picture has changed.
pub(super) fn difference_name(picture: &Path) -> PathBuf {
    with_suffix(&picture.with_extension(""), DIFFERENCE_ENDING)
}
