//! Writes an effect's own folder, in place of what an earlier run left there.
//!
//! Invariant: only files that fxport's own manifest lists are removed, and no source is removed or replaced.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fxport_compiler::{Target, Translation};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::single::target_of;
use crate::files::{Folder, MANIFEST};

/// `is_source` is slow, so it is asked only about HLSL, and about files that the old manifest does not list.
pub(super) fn write(
    folder: &Folder,
    translation: &Translation,
    is_source: impl Fn(&Path) -> Result<bool>,
) -> Result<()> {
    let listed = listed_shaders(folder)?.unwrap_or_default();
    let must_stay = |name: &str| {
        let is_ours = name == MANIFEST
            || listed.contains(name) && target_of(name.as_ref()) != Some(Target::Hlsl);
        anyhow::Ok(!is_ours && folder.holds(name) && is_source(&folder.path().join(name))?)
    };
    let files = translation.files();
    for name in files.iter().map(|file| &file.name) {
        ensure!(
            !must_stay(name)?,
            "{} is a source, so it is not overwritten",
            folder.path().join(name).display()
        );
    }
    // A pass keeps its files in other languages, which another call may be in charge of.
    let passes: HashSet<_> = files
        .iter()
        .map(|file| Path::new(&file.name).file_prefix())
        .collect();
    // On a disk that ignores letter case, the old file of a respelt pass is its new one too.
    let respelt = files
        .iter()
        .filter(|file| !listed.contains(&file.name) && folder.holds(&file.name));
    let respelt: HashSet<_> = respelt.map(|file| file.name.to_ascii_lowercase()).collect();
    let mut obsolete = Vec::new();
    for name in &listed {
        let is_current = passes.contains(&Path::new(name).file_prefix())
            || respelt.contains(&name.to_ascii_lowercase());
        if !is_current && !must_stay(name)? {
            obsolete.push(PathBuf::from(name));
        }
    }
    let contents: Vec<_> = files
        .iter()
        .map(|file| (&file.name, &file.content))
        .collect();
    folder.write(&contents, &obsolete)
}

/// The shader files of the folder's manifest, if it has one. Fails if that is another program's.
pub(super) fn listed_shaders(folder: &Folder) -> Result<Option<BTreeSet<String>>> {
    // A power cut may leave a file empty.
    let Some(json) = folder.read(MANIFEST)?.filter(|json| !json.is_empty()) else {
        return Ok(None);
    };
    let manifest: Manifest = serde_json::from_slice(&json).ok().with_context(|| {
        format!(
            "fxport did not write {}, so it is not overwritten",
            folder.path().join(MANIFEST).display()
        )
    })?;
    let entries = manifest
        .programs
        .into_iter()
        .flat_map(|program| [program.vertex, program.fragment]);
    let is_shader = |name: &String| {
        Path::new(name).file_name() == Some(name.as_ref()) && target_of(name.as_ref()).is_some()
    };
    Ok(Some(
        entries
            .flat_map(|entry| entry.files.into_values())
            .filter(is_shader)
            .collect(),
    ))
}

/// Enough of a manifest to know it for fxport's.
#[derive(Deserialize)]
struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(rename = "techniques")]
    _techniques: IgnoredAny,
    programs: Vec<Program>,
}

#[derive(Deserialize)]
struct Program {
    vertex: Entry,
    fragment: Entry,
}

#[derive(Deserialize)]
struct Entry {
    files: BTreeMap<String, String>,
}
