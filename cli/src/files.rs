//! Writing files.
//!
//! Invariant: a reader sees a file's old content or its new, and a failure leaves the old ones whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

pub(crate) const TEMPORARY_PREFIX: &str = ".fxport-";

/// Makes the folder if need be. No file is replaced until all are written, and then they are in order.
pub(crate) fn write_folder<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
) -> Result<()> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let staged = files.into_iter().map(|(name, content)| {
        let path = folder.join(name);
        Ok((stage(folder, content).with_context(|| failure(&path))?, path))
    });
    for (temporary, path) in staged.collect::<Result<Vec<_>>>()? {
        temporary.persist(&path).map_err(|failed| failed.error).with_context(|| failure(&path))?;
    }
    Ok(())
}

/// Writes one file that the user named. A device such as `/dev/null` is written to, and not replaced.
pub(crate) fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.metadata().ok().is_none_or(|metadata| metadata.is_file()) => {
            write_folder(folder, [(Path::new(name), content)])
        }
        _ => fs::write(path, content).with_context(|| format!("cannot write {}", path.display())),
    }
}

/// Fails if writing to `path` would replace one of `sources`.
pub(crate) fn protect<'a>(path: &Path, sources: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Ok(real) = path.canonicalize() else { return Ok(()) };
    let is_source =
        sources.into_iter().any(|source| source.canonicalize().is_ok_and(|source| source == real));
    ensure!(!is_source, "{} is a source of the effect, so it is not overwritten", path.display());
    Ok(())
}

fn stage(folder: &Path, content: &[u8]) -> io::Result<TempPath> {
    // `create_new` gives the usual permissions, where a temporary file's own are private.
    let mut file =
        tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(content)?;
    Ok(file.into_temp_path())
}
