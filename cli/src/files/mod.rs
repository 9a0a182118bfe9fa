//! The one way by which every verb writes and removes files.
//!
//! Invariant: a call changes all of its files or none, and leaves no temporary file, also when the disk fills
//! or the user interrupts. It follows only the symbolic links in a path that the user named.

mod change;
mod interrupt;
mod paths;

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::change::Change;
pub(crate) use self::paths::{Sources, is_stream, keep_confined, real_path};
use crate::messages::print_result;

pub(crate) const TEMPORARY_PREFIX: &str = ".fxport-";
pub(crate) const MANIFEST: &str = "manifest.json";

/// Writes files that the user named, through their links. `content` is asked for each in turn, by its index.
///
/// A device or a pipe is written to and not replaced, once the files are in place.
pub(crate) fn write_named(
    paths: &[impl AsRef<Path>],
    sources: &Sources,
    mut content: impl FnMut(usize) -> Result<Vec<u8>>,
) -> Result<()> {
    let (mut change, mut streams, mut taken) = (Change::default(), Vec::new(), HashSet::new());
    for (index, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        sources.protect(path)?;
        if is_stream(path) {
            streams.push((path, content(index)?));
            continue;
        }
        let real = real_path(path);
        let is_manifest = real
            .file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST));
        ensure!(
            !(is_manifest && real.exists()),
            "{} is a manifest, so it is not overwritten",
            path.display()
        );
        ensure!(
            taken.insert(real.clone()),
            "{} is another output too",
            path.display()
        );
        let content = content(index)?;
        change.make_folder(real.parent().unwrap_or(&real))?;
        change.replace(real, &content)?;
    }
    change.commit()?;
    streams
        .into_iter()
        .try_for_each(|(path, content)| write_stream(path, &content))
}

fn write_stream(path: &Path, content: &[u8]) -> Result<()> {
    if paths::is_standard_output(path) {
        return print_result(content);
    }
    match File::options()
        .append(true)
        .open(path)
        .and_then(|mut stream| stream.write_all(content))
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.with_context(|| cannot_write(path)),
    }
}

/// A folder in which fxport chooses the names.
pub(crate) struct Folder {
    path: PathBuf,
    exists: bool,
}

impl Folder {
    /// `root` is the user's, and may be a link. Links below it may have come with a stranger's effects.
    pub fn find(root: &Path, below: &Path) -> Result<Self> {
        // `missing/../old` does not exist, yet making it leads to a folder that does.
        let is_detour =
            root.components().any(|part| part == Component::ParentDir) && !root.exists();
        let mut path = if is_detour {
            real_path(root)
        } else {
            root.into()
        };
        let mut exists = !below.as_os_str().is_empty() || Path::new(".").join(&path).exists();
        for part in below {
            path.push(part);
            exists = exists && unlinked(&path)?.is_some();
        }
        Ok(Self { path, exists })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn holds(&self, name: impl AsRef<Path>) -> bool {
        self.exists && self.path.join(name).symlink_metadata().is_ok()
    }

    /// Reads what an earlier run wrote, if it is there.
    pub fn read(&self, name: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
        let path = self.path.join(name);
        let Some(metadata) = (if self.exists { unlinked(&path)? } else { None }) else {
            return Ok(None);
        };
        ensure!(metadata.is_file(), "{} is not a file", path.display());
        fs::read(&path)
            .map(Some)
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// Writes files in order, and then removes the obsolete ones. A link in a file's place is replaced.
    pub fn write(
        &self,
        files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
        obsolete: &[PathBuf],
    ) -> Result<()> {
        let mut change = Change::default();
        let is_new = !self.exists && !files.is_empty() && change.make_folder(&self.path)?;
        for (index, (name, content)) in files.iter().enumerate() {
            let (path, content) = (self.path.join(name), content.as_ref());
            // A new folder has nothing to lose, so only its last file, which marks it as whole, is renamed.
            if is_new && index + 1 < files.len() {
                change.create(path, content)?;
            } else {
                change.replace(path, content)?;
            }
        }
        obsolete
            .iter()
            .for_each(|name| change.remove(self.path.join(name)));
        change.commit()
    }
}

/// What is at a path, unless that is a link.
fn unlinked(path: &Path) -> Result<Option<Metadata>> {
    let metadata = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        outcome => outcome.with_context(|| format!("cannot use {}", path.display()))?,
    };
    ensure!(
        !metadata.is_symlink(),
        "{} is a symbolic link, and fxport follows none among its outputs; name the real folder with -o",
        path.display()
    );
    Ok(Some(metadata))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
