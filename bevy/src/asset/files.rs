//! The asset server as the compiler's file system.
//!
//! The compiler reads files at once, and the asset server only by awaiting. So a file that has not been fetched
//! counts as missing and is noted; the loader fetches it and compiles again, until nothing new turns up.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use bevy::asset::io::ErasedAssetReader;
use bevy::asset::{AssetPath, AssetServer, AssetServerMode, LoadContext};
use bevy::tasks::futures_lite::StreamExt;
use fxport_compiler::{CompiledEffect, FileSystem};

pub(super) struct Files {
    server: AssetServer,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By the path that the compiler asked for. Absent if there is no such file.
    fetched: HashMap<PathBuf, Option<File>>,
    /// In the order of the compiler's search.
    wanted: Vec<PathBuf>,
}

struct File {
    path: AssetPath<'static>,
    bytes: Vec<u8>,
}

impl FileSystem for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut state = self.state();
        match state.fetched.get(path) {
            Some(Some(file)) => return Ok(file.bytes.clone()),
            Some(None) => {}
            None => state.wanted.push(path.into()),
        }
        Err(io::ErrorKind::NotFound.into())
    }
}

impl Files {
    pub fn new(server: AssetServer) -> Self {
        Self {
            server,
            state: Mutex::default(),
        }
    }

    /// Fetches what the compiler has asked for, and says whether there was any of it.
    pub async fn fetch_wanted(&self, context: &mut LoadContext<'_>) -> bool {
        let (wanted, mut found) = (std::mem::take(&mut self.state().wanted), false);
        for path in wanted {
            let file = self.fetch(&path, context).await;
            found |= file.is_some();
            self.state().fetched.insert(path, file);
        }
        found
    }

    /// Where the file lies that a `ResourceName` annotation names.
    pub async fn find_resource(
        &self,
        effect: &CompiledEffect,
        name: &str,
        context: &mut LoadContext<'_>,
    ) -> Option<AssetPath<'static>> {
        loop {
            let outcome = effect.read_resource(name);
            if !self.fetch_wanted(context).await {
                return Some(
                    self.state()
                        .fetched
                        .get(&outcome.ok()?.0)?
                        .as_ref()?
                        .path
                        .clone(),
                );
            }
        }
    }

    /// Reading through the context makes the effect reload when the file changes.
    async fn fetch(&self, path: &Path, context: &mut LoadContext<'_>) -> Option<File> {
        let (path, source) = (within_source(path)?, context.path().source().clone_owned());
        let in_source = |path| AssetPath::from_path_buf(path).with_source(source.clone());
        let exact = in_source(path.clone());
        if let Ok(bytes) = context.read_asset_bytes(exact.clone()).await {
            return Some(File { path: exact, bytes });
        }
        let folders = self.server.get_source(source.clone()).ok()?;
        let reader = match self.server.mode() {
            AssetServerMode::Unprocessed => folders.reader(),
            AssetServerMode::Processed => folders.processed_reader().ok()?,
        };
        let path = in_source(respell(reader, &path).await?);
        Some(File {
            bytes: context.read_asset_bytes(path.clone()).await.ok()?,
            path,
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state
            .lock()
            .expect("nothing panics while it holds the lock")
    }
}

/// The path without `.` and `..`. Absent if it leads out of the asset source.
fn within_source(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    plain.file_name().is_some().then_some(plain)
}

/// Effects were written on Windows, where the letter case of a path does not matter.
async fn respell(reader: &dyn ErasedAssetReader, path: &Path) -> Option<PathBuf> {
    let mut spelt = PathBuf::new();
    for part in path {
        let entries: Vec<_> = reader.read_directory(&spelt).await.ok()?.collect().await;
        let names = || entries.iter().filter_map(|entry| entry.file_name());
        let alike = || names().filter(|name| name.eq_ignore_ascii_case(part)).min();
        // Bevy does not list hidden folders, but reads through them.
        spelt.push(
            names()
                .find(|&name| name == part)
                .or_else(alike)
                .unwrap_or(part),
        );
    }
    Some(spelt)
}
