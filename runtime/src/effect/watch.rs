//! Hot reload: recompiles an effect when its file or one of its includes is saved.
//!
//! Folders are watched, not files, because editors save by renaming a new file over the old one.

use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use fxport_compiler::{Options, compile_file};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::Effect;
use crate::error::{Error, Result};

/// An [`Effect`] that follows its files on disk. Call [`refresh`](Self::refresh) once a frame.
pub struct WatchedEffect {
    effect: Effect,
    path: PathBuf,
    options: Options,
    watcher: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    signal: Arc<Signal>,
}

/// What the watcher's thread shares with the host's.
#[derive(Default)]
struct Signal {
    changed: AtomicBool,
    /// The files whose changes count. After a failure, every file's do: a missing include may appear.
    files: Mutex<Option<BTreeSet<PathBuf>>>,
}

impl WatchedEffect {
    /// Compiles an effect and starts watching its files.
    pub fn load(path: impl Into<PathBuf>, options: Options) -> Result<Self> {
        let (path, signal) = (path.into(), Arc::new(Signal::default()));
        let listener = signal.clone();
        let watcher = notify::recommended_watcher(move |event| listener.receive(event));
        let watcher = watcher.map_err(|error| cannot_watch(&path, &error))?;
        let (mut watcher, folders) = (watcher, BTreeSet::from_iter(nearest_folder(&path)));
        // Before it is read, so that a save meanwhile counts.
        for folder in &folders {
            watcher
                .watch(folder, RecursiveMode::NonRecursive)
                .map_err(|error| cannot_watch(folder, &error))?;
        }
        let effect = Effect::new(compile_file(&path, &options)?);
        let compiled = effect.compiled().clone();
        let mut watched = Self { effect, path, options, watcher, folders, signal };
        watched.watch(compiled.dependencies(), true)?;
        Ok(watched)
    }

    /// Reloads the effect if a file changed, as [`Effect::reload`] does, and says whether it did.
    ///
    /// A broken edit leaves the last good effect in place, and gives its diagnostics once. Clones made
    /// earlier follow with `clone.reload(&watched)`.
    pub fn refresh(&mut self) -> Result<bool> {
        if !self.signal.changed.swap(false, Ordering::AcqRel) {
            return Ok(false);
        }
        match compile_file(&self.path, &self.options) {
            Ok(compiled) => {
                self.watch(compiled.dependencies(), true)?;
                self.effect.reload(&Effect::new(compiled));
                Ok(true)
            }
            Err(diagnostics) => {
                self.watch(diagnostics.dependencies(), false)?;
                Err(diagnostics.into())
            }
        }
    }

    /// Watches the folders of these files; `complete` says that no other file matters.
    fn watch(&mut self, files: &[PathBuf], complete: bool) -> Result<()> {
        let files = files.iter().chain([&self.path]);
        let folders: BTreeSet<_> = files.clone().filter_map(|file| nearest_folder(file)).collect();
        let files = files.filter_map(|file| file.canonicalize().ok()).collect();
        *self.signal.files.lock().unwrap_or_else(PoisonError::into_inner) = complete.then_some(files);
        for folder in folders.difference(&self.folders) {
            self.watcher
                .watch(folder, RecursiveMode::NonRecursive)
                .map_err(|error| cannot_watch(folder, &error))?;
        }
        if complete {
            // A folder that is gone is no longer watched anyway.
            self.folders.difference(&folders).for_each(|folder| drop(self.watcher.unwatch(folder)));
            self.folders.clear();
        }
        self.folders.extend(folders);
        Ok(())
    }
}

impl Signal {
    fn receive(&self, event: notify::Result<notify::Event>) {
        let files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let counts = |path: &PathBuf| files.as_ref().is_none_or(|files| files.contains(path));
        let changed = match event {
            Ok(event) if matches!(event.kind, EventKind::Access(_)) => false,
            Ok(event) => event.need_rescan() || event.paths.iter().any(counts),
            Err(_) => true,
        };
        self.changed.fetch_or(changed, Ordering::AcqRel);
    }
}

/// The folder that a file really lies in, or for a missing one, the nearest that exists.
fn nearest_folder(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    let real = file.ancestors().find_map(|path| path.canonicalize().ok())?;
    if real.is_dir() { Some(real) } else { real.parent().map(Path::to_owned) }
}

fn cannot_watch(path: &Path, error: &notify::Error) -> Error {
    Error::File { path: path.into(), reason: format!("it cannot be watched: {error}") }
}

impl Deref for WatchedEffect {
    type Target = Effect;

    fn deref(&self) -> &Effect {
        &self.effect
    }
}

impl DerefMut for WatchedEffect {
    fn deref_mut(&mut self) -> &mut Effect {
        &mut self.effect
    }
}
