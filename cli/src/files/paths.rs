//! Where a path really leads, and whether fxport may write there.

use std::collections::HashSet;
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Result, ensure};

use crate::flags::STANDARD_INPUT_NAME;
use crate::inputs::normalized;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The files that were read, which no output may replace.
pub(crate) struct Sources(HashSet<PathBuf>);

impl Sources {
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let spellings: HashSet<PathBuf> =
            paths.into_iter().map(|path| path.as_ref().into()).collect();
        let real = |path: &PathBuf| {
            let path = if path == STANDARD_INPUT_NAME {
                Path::new("/dev/stdin")
            } else {
                path
            };
            // A file that is not there as it is spelt was found in another letter case.
            path.canonicalize()
                .unwrap_or_else(|_| lower_case(&real_path(path)))
        };
        Self(spellings.iter().map(real).collect())
    }

    pub fn contains(&self, path: &Path) -> bool {
        let real = real_path(path);
        (self.0.contains(&real) || self.0.contains(&lower_case(&real))) && real.is_file()
    }

    /// Fails if writing to `path` would replace a source.
    pub fn protect(&self, path: &Path) -> Result<()> {
        ensure!(
            !self.contains(path),
            "{} is a source, so it is not overwritten",
            path.display()
        );
        Ok(())
    }
}

fn lower_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

/// Fails if `output` is spelt as a place under one of `roots`, but a link leads it out of them.
pub(crate) fn keep_confined(output: &Path, roots: &[PathBuf]) -> Result<()> {
    let roots: Vec<_> = roots
        .iter()
        .filter_map(|root| root.canonicalize().ok())
        .collect();
    let is_inside = |path: &Path| roots.iter().any(|root| real_path(path).starts_with(root));
    ensure!(
        is_inside(output)
            || !normalized(&path::absolute(output)?)
                .ancestors()
                .any(is_inside),
        "a symbolic link leads {} outside the allowed folders",
        output.display()
    );
    Ok(())
}

/// The absolute path without links, also of a file that is yet to be made.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let target = links(path).last().unwrap_or_default();
        let mut real = PathBuf::new();
        for part in path::absolute(&target).unwrap_or(target).components() {
            match part {
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) => {
                    real.push(name);
                    real = real.canonicalize().unwrap_or(real);
                }
                _ => real.push(part),
            }
        }
        real
    })
}

/// Whether a path is no plain file, or stands for an open one, which the shell may have sent to a log.
pub(crate) fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
        || links(path).any(|link| link.starts_with("/dev/fd") || link.starts_with("/proc/self/fd"))
        || is_standard_output(path)
}

pub(super) fn is_standard_output(path: &Path) -> bool {
    links(path).any(|link| {
        ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"]
            .iter()
            .any(|name| link == **name)
    })
}

/// The path, and then what each link in turn points to.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}
