//! Changes several files as one.
//!
//! Invariant: no old file is touched before the commit, and a change that does not get through it is undone.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use super::interrupt::{self, Hold};
use super::{TEMPORARY_PREFIX, cannot_write};

#[derive(Default)]
pub(super) struct Change {
    steps: Vec<Step>,
    /// What to take back, the latest last.
    undo: Vec<Undo>,
    /// It comes last, so that the temporary files above are gone before an interrupt ends the process.
    hold: Option<Hold>,
}

struct Step {
    path: PathBuf,
    /// Absent if the file is to be removed.
    staged: Option<TempPath>,
    existed: bool,
}

enum Undo {
    RemoveFolder(PathBuf),
    RemoveFile(PathBuf),
    Restore { backup: TempPath, path: PathBuf },
}

impl Change {
    /// Says whether the folder is new.
    pub fn make_folder(&mut self, path: &Path) -> Result<bool> {
        self.begin_step()?;
        let made = fs::create_dir(path).or_else(|error| match (error.kind(), path.parent()) {
            (ErrorKind::NotFound, Some(parent)) => {
                fs::create_dir_all(parent).and_then(|()| fs::create_dir(path))
            }
            _ => Err(error),
        });
        match made {
            Ok(()) => self.undo.push(Undo::RemoveFolder(path.into())),
            Err(_) if path.is_dir() => return Ok(false),
            Err(error) => {
                return Err(error).context(format!("cannot make the folder {}", path.display()));
            }
        }
        Ok(true)
    }

    /// Writes a file at once, where there is none.
    pub fn create(&mut self, path: PathBuf, content: &[u8]) -> Result<()> {
        self.begin_step()?;
        let mut file = File::create_new(&path).with_context(|| cannot_write(&path))?;
        let written = file.write_all(content).with_context(|| cannot_write(&path));
        self.undo.push(Undo::RemoveFile(path));
        written
    }

    /// Writes a file that takes the place of `path` at the commit, with the permissions of the file there.
    pub fn replace(&mut self, path: PathBuf, content: &[u8]) -> Result<()> {
        self.begin_step()?;
        let old = path.symlink_metadata().ok();
        let staged = stage(&path, content, old.as_ref()).with_context(|| cannot_write(&path))?;
        self.steps.push(Step {
            path,
            staged: Some(staged),
            existed: old.is_some(),
        });
        Ok(())
    }

    /// Removes a file at the commit, if there is one.
    pub fn remove(&mut self, path: PathBuf) {
        if path.symlink_metadata().is_ok() {
            self.steps.push(Step {
                path,
                staged: None,
                existed: true,
            });
        }
    }

    pub fn commit(mut self) -> Result<()> {
        self.begin_step()?;
        let mut steps = take(&mut self.steps).into_iter();
        while let Some(Step {
            path,
            staged,
            existed,
        }) = steps.next()
        {
            // A later step may yet fail, as on a file that another program holds open on Windows.
            let needs_backup = existed && steps.len() > 0;
            let backup = needs_backup.then(|| beside(&path, |name| fs::hard_link(&path, name)));
            match staged {
                Some(staged) => {
                    staged
                        .persist(&path)
                        .map_err(|failed| failed.error)
                        .with_context(|| cannot_write(&path))?;
                }
                None => fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?,
            }
            match backup {
                Some(Ok(backup)) => self.undo.push(Undo::Restore {
                    backup: backup.into_temp_path(),
                    path,
                }),
                _ if !existed => self.undo.push(Undo::RemoveFile(path)),
                _ => {}
            }
        }
        self.undo.clear();
        Ok(())
    }

    /// An interrupt abandons the change between two steps, but never within its commit.
    fn begin_step(&mut self) -> Result<()> {
        self.hold.get_or_insert_with(Hold::new);
        ensure!(!interrupt::is_waiting(), "interrupted");
        Ok(())
    }
}

impl Drop for Change {
    /// The failure that led here is the one to report, so those of undoing are passed over.
    fn drop(&mut self) {
        self.steps.clear();
        for undo in self.undo.drain(..).rev() {
            let _ = match undo {
                Undo::RemoveFolder(path) => fs::remove_dir(path),
                Undo::RemoveFile(path) => fs::remove_file(path),
                Undo::Restore { backup, path } => {
                    backup.persist(path).map_err(|failed| failed.error)
                }
            };
        }
    }
}

fn stage(path: &Path, content: &[u8], old: Option<&Metadata>) -> io::Result<TempPath> {
    // `create_new` gives the usual permissions, where a temporary file's own are private.
    let mut staged = beside(path, |name| File::create_new(name))?;
    if let Some(old) = old.filter(|old| old.is_file()) {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.as_file_mut().write_all(content)?;
    Ok(staged.into_temp_path())
}

/// Makes a temporary file in the folder of `path`.
fn beside<T>(
    path: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(path.parent().unwrap_or(path), make)
}
