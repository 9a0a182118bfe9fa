//! Compiles an effect from files that JavaScript hands over, and writes what it becomes.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use fxport_compiler::{CompiledEffect, FileSystem, Options, PortOptions, Target, TranslateOptions};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::{Result, failed, messages, rejected};

/// The names of the targets.
#[wasm_bindgen]
pub fn targets() -> Vec<String> {
    Target::ALL.iter().map(Target::to_string).collect()
}

/// One effect's options, and the files that are known so far.
///
/// The compiler cannot wait for a download. So it stops at the first unknown file, and runs again once that is added.
#[wasm_bindgen]
#[derive(Default)]
pub struct Compilation {
    options: Options,
    known: HashMap<PathBuf, Option<Arc<[u8]>>>,
    wanted: Option<String>,
}

struct Files {
    /// `None` for a path at which there is no file.
    known: HashMap<PathBuf, Option<Arc<[u8]>>>,
    wanted: OnceLock<PathBuf>,
}

impl FileSystem for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(known) = self.known.get(path) else {
            self.wanted.get_or_init(|| path.into());
            return Err(io::ErrorKind::WouldBlock.into());
        };
        known
            .as_deref()
            .map(Vec::from)
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

#[wasm_bindgen]
impl Compilation {
    #[wasm_bindgen(constructor)]
    pub fn new(row_major: bool, encoding: Option<String>) -> Result<Self> {
        let encoding = encoding
            .map(|name| name.parse())
            .transpose()
            .map_err(failed)?;
        let options = Options::new()
            .row_major(row_major)
            .encoding(encoding.unwrap_or_default());
        Ok(Self {
            options,
            ..Self::default()
        })
    }

    pub fn define(&mut self, name: String, value: String) {
        self.options = std::mem::take(&mut self.options).define(name, value);
    }

    #[wasm_bindgen(js_name = includeFolder)]
    pub fn include_folder(&mut self, folder: String) {
        self.options = std::mem::take(&mut self.options).include_folder(folder);
    }

    pub fn entry(&mut self, function: String, profile: String) {
        self.options = std::mem::take(&mut self.options).entry(function, profile);
    }

    /// Says what is at a path: a file, or nothing.
    pub fn add(&mut self, path: String, content: Option<Vec<u8>>) {
        self.known.insert(path.into(), content.map(Into::into));
    }

    /// The path at which the last run stopped.
    #[wasm_bindgen(getter)]
    pub fn wanted(&self) -> Option<String> {
        self.wanted.clone()
    }

    /// Gives nothing if a file is wanted.
    pub fn run(&mut self, path: &str, content: &[u8]) -> Result<Option<Compiled>> {
        let files = Arc::new(Files {
            known: self.known.clone(),
            wanted: OnceLock::new(),
        });
        let outcome = fxport_compiler::compile(
            path,
            content,
            &self.options.clone().file_system(files.clone()),
        );
        self.wanted = files.wanted.get().map(|path| path.to_string_lossy().into());
        if self.wanted.is_some() {
            Ok(None)
        } else {
            Ok(Some(Compiled(outcome.map_err(rejected)?)))
        }
    }
}

/// An effect that passed every check.
#[wasm_bindgen]
pub struct Compiled(pub(crate) CompiledEffect);

/// A file that the compiler wrote.
#[wasm_bindgen(getter_with_clone)]
pub struct OutputFile {
    #[wasm_bindgen(readonly)]
    pub name: String,
    #[wasm_bindgen(readonly)]
    pub content: Vec<u8>,
}

#[wasm_bindgen]
impl Compiled {
    pub fn warnings(&self) -> String {
        messages(&self.0.warnings()).to_string()
    }

    pub fn dependencies(&self) -> Vec<String> {
        self.0
            .dependencies()
            .iter()
            .map(|path| path.to_string_lossy().into())
            .collect()
    }

    pub fn reflect(&self) -> Result<String> {
        serde_json::to_string(&self.0.reflect().map_err(rejected)?).map_err(failed)
    }

    /// The JSON of the package's `Port`.
    pub fn port(&self, modern: bool) -> Result<String> {
        let port =
            fxport_compiler::port(&self.0, &PortOptions::new().modern(modern)).map_err(rejected)?;
        let record = json!({
            "name": port.manifest().module,
            "wgsl": port.wgsl(),
            "manifest": port.manifest().to_json(),
            "warnings": messages(port.warnings()),
        });
        Ok(record.to_string())
    }

    pub fn translate(
        &self,
        targets: Vec<String>,
        half_pixel: bool,
        unroll: bool,
    ) -> Result<Vec<OutputFile>> {
        let targets = targets
            .iter()
            .map(|name| name.parse().map_err(failed))
            .collect::<Result<Vec<Target>>>()?;
        let options = TranslateOptions::new()
            .targets(targets)
            .half_pixel(half_pixel)
            .unroll(unroll);
        let translation = fxport_compiler::translate(&self.0, &options).map_err(rejected)?;
        let files = translation.files().iter();
        Ok(files
            .map(|file| OutputFile {
                name: file.name.clone(),
                content: file.content.clone(),
            })
            .collect())
    }
}
