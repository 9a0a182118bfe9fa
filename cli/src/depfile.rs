//! Dependency files, in the syntax that Make and Ninja share.
//!
//! Invariant: a path is escaped so that it stays one name, or else it is refused.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::batch::{Outcome, Status};
use crate::files::{self, Sources};
use crate::flags::STANDARD_INPUT_NAME;

/// Writes the rules of a batch, if a file is asked for. After a failure the old list stays, since the old outputs do.
pub(crate) fn write_outcomes(path: Option<&Path>, outcomes: &[&Outcome<PathBuf>]) -> Result<()> {
    let succeeded = outcomes
        .iter()
        .all(|outcome| outcome.status.failure().is_none());
    let Some(path) = path.filter(|_| succeeded) else {
        return Ok(());
    };
    let rules = outcomes.iter().filter_map(|outcome| match &outcome.status {
        Status::Done(target) => Some((target.as_path(), &outcome.dependencies[..])),
        _ => None,
    });
    write(
        path,
        &Sources::new(outcomes.iter().flat_map(|outcome| &outcome.dependencies)),
        rules,
    )
}

/// Writes a rule for each output and the files that it was made from, the effect first.
pub(crate) fn write<'a>(
    path: &Path,
    inputs: &Sources,
    rules: impl Iterator<Item = (&'a Path, &'a [PathBuf])>,
) -> Result<()> {
    let (mut text, mut includes) = (Vec::new(), BTreeSet::new());
    for (target, sources) in rules {
        push_path(&mut text, target)?;
        text.push(b':');
        for source in sources
            .iter()
            .filter(|source| *source != STANDARD_INPUT_NAME)
        {
            text.extend(b" \\\n  ");
            push_path(&mut text, source)?;
        }
        text.push(b'\n');
        includes.extend(sources.iter().skip(1));
    }
    // With a rule of its own, an include can be deleted without stopping Make.
    for include in includes {
        push_path(&mut text, include)?;
        text.extend(b":\n");
    }
    files::write_named(&[path], inputs, |_| Ok(text.clone()))
}

fn push_path(text: &mut Vec<u8>, path: &Path) -> Result<()> {
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\\' if cfg!(windows) => text.push(b'/'),
            b':' if cfg!(windows) => text.push(byte),
            b' ' | b'#' | b':' => text.extend([b'\\', byte]),
            b'$' => text.extend(b"$$"),
            ..b' ' | b';' | b'=' | b'|' | b'\\' | b'%' | b'*' | b'?' | b'[' => {
                bail!(
                    "a depfile cannot name {path:?}, because of the {:?} in it",
                    char::from(byte)
                )
            }
            _ => text.push(byte),
        }
    }
    Ok(())
}
