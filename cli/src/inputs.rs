//! Turns the files and folders of a command line into a list of effects, each with a name for its output.
//!
//! Invariant: a name is a relative path of plain components, and no two are alike in any letter case.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::flags::STANDARD_STREAM;
use crate::messages::Usage;

pub(crate) struct Input {
    pub path: PathBuf,
    /// Its place under the base folder, without the extension.
    pub name: PathBuf,
    /// Whether it was found in a folder, and not named by the user.
    pub is_found: bool,
}

/// Which files to take from a folder.
pub(crate) struct Filter<'a> {
    pub extensions: &'a [&'a str],
    /// Each is tried on a name, and on its path below the folder.
    pub excluded: &'a [glob::Pattern],
}

/// Files keep their order, and a folder's are sorted. A file that is named twice is listed once.
pub(crate) fn collect(paths: &[PathBuf], filter: &Filter, root: Option<&Path>) -> Result<Vec<Input>> {
    let current = std::env::current_dir().context("cannot find the current folder")?;
    let (mut files, mut base) = (Vec::new(), None::<PathBuf>);
    for path in paths {
        let full = normalized(&current.join(if path == STANDARD_STREAM { Path::new("stdin") } else { path }));
        let folder = if path != STANDARD_STREAM && path.is_dir() {
            let found = walk(path, filter)?;
            files.extend(found.into_iter().map(|file| (normalized(&current.join(&file)), file)));
            full
        } else {
            files.push((full.clone(), path.clone()));
            full.parent().unwrap_or(&full).to_owned()
        };
        base = Some(match base {
            Some(base) => {
                base.iter().zip(&folder).take_while(|(one, other)| one == other).map(|pair| pair.0).collect()
            }
            None => folder,
        });
    }
    let mut seen = HashSet::new();
    files.retain(|(full, path)| seen.insert(identity(full, path)));
    let shared = base.unwrap_or_default();
    let base = root.map_or_else(|| shared.clone(), |root| normalized(&current.join(root)));
    ensure!(shared.starts_with(&base), Usage("every input must lie under the folder given to --base"));
    let names =
        unique_names(files.iter().map(|(full, _)| full.strip_prefix(&base).unwrap_or(full)).collect());
    let named: HashSet<_> = paths.iter().collect();
    Ok(files
        .into_iter()
        .zip(names)
        .map(|((_, path), name)| Input { is_found: !named.contains(&path), path, name })
        .collect())
}

/// The path without `.` and `..`, by its spelling alone.
fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

/// After a symbolic link, `..` leads elsewhere than its spelling says, so such a path is like no other.
fn identity(full: &Path, path: &Path) -> PathBuf {
    let is_plain = path != STANDARD_STREAM && path.components().all(|part| part != Component::ParentDir);
    if is_plain { full } else { path }.to_owned()
}

/// Hidden files and folders are passed over, and so are links to folders.
fn walk(folder: &Path, Filter { extensions, excluded }: &Filter) -> Result<Vec<PathBuf>> {
    let is_left_out = |entry: &DirEntry| {
        let spellings =
            [entry.file_name().as_ref(), entry.path().strip_prefix(folder).unwrap_or(entry.path())];
        entry.file_name().as_encoded_bytes().starts_with(b".")
            || excluded.iter().any(|pattern| spellings.iter().any(|path| pattern.matches_path(path)))
    };
    let is_effect = |path: &Path| {
        path.extension()
            .is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
    };
    let walker = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walker.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() || !is_effect(entry.path()) => {}
            Ok(entry) => files.push(entry.into_path()),
            // Listed as an effect, so that it fails by name in its turn and the others go on.
            Err(error) => files.push(error.path().unwrap_or(folder).to_owned()),
        }
    }
    ensure!(
        !files.is_empty(),
        "{} holds no file that ends in .{}; name other endings with --ext",
        folder.display(),
        extensions.join(", .")
    );
    Ok(files)
}

/// `a.fx` is named `a`. Beside `a.cg` it is `a_fx`, and beside `A.fx` one of them is `a_fx_2`.
fn unique_names(paths: Vec<&Path>) -> Vec<PathBuf> {
    let key = |name: &Path| name.to_string_lossy().to_lowercase();
    let mut names: Vec<_> = paths.iter().map(|path| plain_name(path)).collect();
    let mut counts = HashMap::<_, usize>::new();
    for name in &names {
        *counts.entry(key(name)).or_default() += 1;
    }
    let mut clashing: Vec<_> = (0..names.len()).filter(|&index| counts[&key(&names[index])] > 1).collect();
    clashing.sort_by_key(|&index| paths[index]);
    for index in clashing {
        let extension = paths[index].extension().unwrap_or_default().to_string_lossy();
        let numbers = (1..).map(|number| if number == 1 { String::new() } else { format!("_{number}") });
        let mut candidates =
            numbers.map(|number| with_suffix(&names[index], &format!("_{extension}{number}")));
        let name = candidates.find(|name| !counts.contains_key(&key(name))).expect("the numbers never end");
        counts.insert(key(&name), 1);
        names[index] = name;
    }
    names
}

fn plain_name(path: &Path) -> PathBuf {
    let folders = path.parent().into_iter().flat_map(Path::components);
    let folders = folders.filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>();
    let mut stem = OsString::from(path.file_stem().unwrap_or_default());
    // The stem of `...fx` is `..`, and Windows drops final dots and spaces.
    if matches!(stem.as_encoded_bytes(), [] | [.., b'.' | b' ']) {
        stem.push("_");
    }
    folders.join(stem)
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut text = path.as_os_str().to_owned();
    text.push(suffix);
    text.into()
}
