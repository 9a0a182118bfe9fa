//! Hot reload: recompiles an effect when any path that it was compiled from changes.

use std::env::current_dir;
use std::io;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use fxport_compiler::{CompiledEffect, Diagnostics, Options, compile_file};
use fxport_watch::Watch;

use super::Effect;
use crate::error::{Error, Result};

type Compiler = fn(&Path, &Options) -> Result<CompiledEffect, Diagnostics>;

/// An [`Effect`] that follows its files on disk. Call [`refresh`](Self::refresh) once a frame.
///
/// It follows folders and links that are replaced, and new files that the search for an include would find first.
/// Any number of watched effects share one thread.
pub struct WatchedEffect {
    effect: Effect,
    path: PathBuf,
    /// The current folder when the effect was loaded.
    start: Option<PathBuf>,
    options: Options,
    compiler: Compiler,
    watch: Watch,
}

impl WatchedEffect {
    /// Compiles an effect and starts watching its files.
    pub fn load(path: impl Into<PathBuf>, options: Options) -> Result<Self> {
        Self::load_with(path, options, |path, options| compile_file(path, options))
    }

    /// The same, with another function in the place of [`compile_file`].
    pub fn load_with(
        path: impl Into<PathBuf>,
        options: Options,
        compiler: Compiler,
    ) -> Result<Self> {
        let path = path.into();
        let watch = Watch::new().map_err(cannot_watch(&path))?;
        let effect = compile(compiler, &path, &options, &watch)?;
        Ok(Self {
            effect,
            path,
            start: current_dir().ok(),
            options,
            compiler,
            watch,
        })
    }

    /// Reloads the effect if a file changed, as [`Effect::reload`] does, and says whether it did.
    ///
    /// A broken edit leaves the last good effect in place, and gives its diagnostics once. Clones made
    /// earlier follow with `clone.reload(&watched)`.
    pub fn refresh(&mut self) -> Result<bool> {
        if !self.watch.has_changed() {
            return Ok(false);
        }
        // The current folder may have changed or been replaced, so find the file from the original one.
        let path = match &self.start {
            Some(start) if current_dir().ok() != self.start => start.join(&self.path),
            _ => self.path.clone(),
        };
        let watch = Watch::new().map_err(cannot_watch(&path))?;
        let newer = compile(self.compiler, &path, &self.options, &watch);
        self.watch = watch;
        self.effect.reload(&newer?);
        Ok(true)
    }
}

fn compile(compiler: Compiler, path: &Path, options: &Options, watch: &Watch) -> Result<Effect> {
    let compiled = compiler(path, &options.clone().observe_paths(watch.adder()));
    watch.check().map_err(cannot_watch(path))?;
    Ok(Effect::new(compiled?))
}

fn cannot_watch(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::File {
        path: path.into(),
        reason: format!("it cannot be watched: {error}"),
    }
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
