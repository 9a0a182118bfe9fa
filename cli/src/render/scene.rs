//! The scene file, read and checked without a GPU.
//!
//! Invariant: in a [`Scene`] that was read, every path is ready to open and every number is in range.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

const VERSION: u32 = 1;
const MAX_SIDE: u32 = 8192;
/// For a scene or a mesh.
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a scene")]
pub(super) struct Scene {
    /// The file that it came from, for messages.
    #[serde(skip)]
    pub path: PathBuf,
    version: u32,
    pub size: [u32; 2],
    pub format: Format,
    pub clear: [f32; 4],
    pub mesh: Option<PathBuf>,
    /// By parameter path.
    pub parameters: BTreeMap<String, Numbers>,
    /// By texture parameter, by sampler, or by `register(sN)`.
    pub textures: BTreeMap<String, PathBuf>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    Rgba8,
    Rgba32f,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, a boolean or a flat list of numbers")]
pub(super) enum Numbers {
    One(f32),
    Flag(bool),
    List(Vec<f32>),
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            path: PathBuf::new(),
            version: VERSION,
            size: [256, 256],
            format: Format::Rgba8,
            clear: [0.0, 0.0, 0.0, 1.0],
            mesh: None,
            parameters: BTreeMap::new(),
            textures: BTreeMap::new(),
        }
    }
}

impl Scene {
    pub fn read(path: &Path) -> Result<Self> {
        let mut scene = Self { path: path.into(), ..read_json(path)? };
        let Self { version, size, .. } = scene;
        ensure!(
            version == VERSION,
            "{}: this fxport reads version {VERSION}, not {version}",
            scene.place("version")
        );
        let in_range = size.iter().all(|side| (1..=MAX_SIDE).contains(side));
        ensure!(in_range, "{}: each side must be from 1 to {MAX_SIDE}", scene.place("size"));
        let folder = path.parent().unwrap_or(Path::new(""));
        for file in scene.mesh.iter_mut().chain(scene.textures.values_mut()) {
            *file = folder.join(&file);
        }
        Ok(scene)
    }

    /// Names a key of the scene, to start a message.
    pub fn place(&self, key: &str) -> String {
        format!("{}: in `{key}`", self.path.display())
    }
}

impl Format {
    pub fn texture_format(self) -> wgpu::TextureFormat {
        match self {
            Self::Rgba8 => wgpu::TextureFormat::Rgba8Unorm,
            Self::Rgba32f => wgpu::TextureFormat::Rgba32Float,
        }
    }
}

impl Numbers {
    pub fn to_vec(&self) -> Vec<f32> {
        match self {
            Self::One(number) => vec![*number],
            Self::Flag(flag) => vec![f32::from(*flag)],
            Self::List(numbers) => numbers.clone(),
        }
    }
}

/// The number in a key of the form `register(s3)`.
pub(super) fn register(key: &str) -> Option<u32> {
    key.strip_prefix("register(s")?.strip_suffix(')')?.parse().ok()
}

/// A fault in the text is reported with its line and column.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || {
        let metadata = path.metadata()?;
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(metadata.len() <= MAX_FILE_BYTES, "it is over the limit of {MAX_FILE_BYTES} bytes");
        Ok(std::fs::read(path)?)
    };
    let bytes = read().with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_slice(&bytes).with_context(|| path.display().to_string())
}
