//! Effects as assets.
//!
//! Invariant: an [`Effect`] has compiled and its shaders link. A file that does not is a failed load, which
//! leaves the last good effect in place.

mod files;

use std::path::PathBuf;
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use fxport_compiler::device::script::Scripts;
use fxport_compiler::reflection::{Class, Value};
use fxport_compiler::{CompiledEffect, Diagnostics, Options, Reflection, compile, device};
use serde::{Deserialize, Serialize};

use self::files::Files;
use crate::render::Picture;
use crate::semantics::Automatic;

/// A compiled `.fx`, `.fxb` or `.xnb` effect. [`EffectMaterial`](crate::EffectMaterial) draws with it.
#[derive(Asset, TypePath, Clone)]
pub struct Effect(pub(crate) Arc<Definition>);

/// What all materials of one effect share.
pub(crate) struct Definition {
    /// For messages.
    pub name: String,
    pub reflection: Reflection,
    /// With its default values. Its clones share their programs.
    pub prototype: device::Effect<Picture>,
    pub automatic: Vec<Automatic>,
    pub scripts: Scripts,
    /// The images that `ResourceName` annotations ask for, by parameter.
    pub images: Vec<(String, Handle<Image>)>,
}

impl Effect {
    /// Wraps an effect that you [compiled](fxport_compiler::compile) yourself. No textures are loaded for it.
    pub fn new(compiled: &CompiledEffect) -> Result<Self, Diagnostics> {
        Ok(Self(Arc::new(Definition::new(compiled)?)))
    }

    /// Its parameters, annotations, techniques and passes.
    pub fn reflection(&self) -> &Reflection {
        &self.0.reflection
    }
}

impl Definition {
    fn new(compiled: &CompiledEffect) -> Result<Self, Diagnostics> {
        let (reflection, prototype) = (compiled.reflect()?, device::Effect::new(compiled));
        Ok(Self {
            name: compiled
                .dependencies()
                .first()
                .map_or("effect".into(), |path| path.display().to_string()),
            automatic: Automatic::find_all(&reflection, &prototype),
            // The compiler has warned of their faults already.
            scripts: Scripts::parse(compiled, &mut Vec::new()),
            images: Vec::new(),
            reflection,
            prototype,
        })
    }
}

/// How an effect is compiled, from its `.meta` file or from the code that loads it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EffectSettings {
    /// Macros with their values, like fxc's `/D`.
    pub defines: Vec<(String, String)>,
    /// Asset folders to search for includes, after those of the including files.
    pub include_folders: Vec<PathBuf>,
    /// The function and the profile of a bare shader, like fxc's `/E` and `/T`.
    pub entry: Option<(String, String)>,
}

impl EffectSettings {
    fn options(&self) -> Options {
        let options = self
            .include_folders
            .iter()
            .fold(Options::new(), Options::include_folder);
        let options = self.defines.iter().fold(options, |options, (name, value)| {
            options.define(name, value)
        });
        self.entry
            .iter()
            .fold(options, |options, (function, profile)| {
                options.entry(function, profile)
            })
    }
}

#[derive(TypePath)]
pub(crate) struct EffectLoader(AssetServer);

impl FromWorld for EffectLoader {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource::<AssetServer>().clone())
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error(transparent)]
    Read(#[from] std::io::Error),
    #[error("\n{0}")]
    Compile(#[from] Diagnostics),
}

impl AssetLoader for EffectLoader {
    type Asset = Effect;
    type Settings = EffectSettings;
    type Error = LoadError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &EffectSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Effect, LoadError> {
        let mut content = Vec::new();
        reader.read_to_end(&mut content).await?;
        let files = Arc::new(Files::new(self.0.clone()));
        let options = settings.options().file_system(files.clone());
        let compiled = loop {
            let outcome = compile(context.path().path(), &content, &options);
            if !files.fetch_wanted(context).await {
                break outcome?;
            }
        };
        if !compiled.warnings().is_empty() {
            warn!("\n{}", compiled.warnings());
        }

        let mut definition = Definition::new(&compiled)?;
        for parameter in &definition.reflection.parameters {
            let name = parameter
                .annotations
                .get("ResourceName")
                .and_then(Value::text)
                .unwrap_or_default();
            if parameter.ty.class != Class::Texture || name.is_empty() {
                continue;
            }
            match files.find_resource(&compiled, name, context).await {
                Some(path) => definition
                    .images
                    .push((parameter.name.clone(), context.load(path))),
                None => warn!(
                    "{}: cannot find `{name}` for `{}`",
                    definition.name, parameter.name
                ),
            }
        }
        Ok(Effect(Arc::new(definition)))
    }

    fn extensions(&self) -> &[&str] {
        &["fx", "fxb", "fxo", "xnb"]
    }
}
