//! An effect with its parameter values. It holds nothing of the GPU but the textures bound to it.

mod definition;
mod parameter;
mod pass;
mod pool;
mod reload;
mod shader;
mod standard;
#[cfg(feature = "watch")]
mod watch;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use fxport_compiler::effect::{Handle, Resource, Row};
use fxport_compiler::{CompiledEffect, Options, Report, ir};
pub use parameter::{Parameter, ParameterKey};
pub use pool::Pool;
pub(crate) use shader::LoadedShader;
#[cfg(feature = "scenes")]
pub(crate) use standard::Meaning;
pub use standard::Standard;
#[cfg(feature = "watch")]
pub use watch::WatchedEffect;

use self::definition::Definition;
use self::parameter::Place;
use self::pass::Application;
use self::pool::Membership;
use crate::error::{Error, Result};
use crate::states::States;
use crate::texture::Texture;
use crate::value::{Value, describe};

/// An effect, its parameter values and its current technique: the counterpart of `ID3DXEffect`.
///
/// A clone has values of its own and shares everything else, pipelines included.
#[derive(Clone)]
pub struct Effect {
    definition: Arc<Definition>,
    rows: Vec<Row>,
    /// What is bound to each texture and sampler, by handle.
    textures: Vec<Bound>,
    /// The value of each state expression, until one of its inputs changes.
    formulas: Vec<Option<ir::Value>>,
    /// Which parameters the host has set. The others follow their defaults through a reload.
    assigned: Vec<bool>,
    technique: usize,
    pool: Option<Membership>,
}

/// What the host has bound to a texture parameter or to a sampler.
#[derive(Clone)]
enum Bound {
    NeverSet,
    Nothing,
    Texture(Texture),
}

impl Effect {
    /// Wraps a compiled effect, with its default values and its first technique.
    pub fn new(compiled: impl Into<Arc<CompiledEffect>>) -> Self {
        Self::with_defaults(Arc::new(Definition::new(compiled.into())))
    }

    /// Compiles a file: source text or a compiled binary.
    ///
    /// For macros, include folders or the host's own file system, give [`Effect::new`] the result of
    /// [`compile_file`](fxport_compiler::compile_file).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(fxport_compiler::compile_file(path, &Options::new())?))
    }

    /// Compiles source text or a compiled binary held in memory.
    pub fn from_source(source: impl AsRef<[u8]>) -> Result<Self> {
        Ok(Self::new(fxport_compiler::compile("effect.fx", source, &Options::new())?))
    }

    fn with_defaults(definition: Arc<Definition>) -> Self {
        let compiled = &definition.compiled;
        Self {
            rows: compiled.rows.clone(),
            textures: vec![Bound::NeverSet; compiled.objects.len()],
            formulas: vec![None; definition.formulas.len()],
            assigned: vec![false; compiled.parameters.len()],
            technique: 0,
            pool: None,
            definition,
        }
    }

    /// The compiled effect, for its warnings and for reflection: types, annotations, techniques and passes.
    pub fn compiled(&self) -> &Arc<CompiledEffect> {
        &self.definition.compiled
    }

    /// Looks up a parameter, or a part of one such as `Lights[2].Colour`.
    pub fn parameter(&self, path: &str) -> Result<Parameter> {
        Ok(Parameter::new(path, self.place(path)?))
    }

    /// The first parameter with this semantic, in any letter case.
    pub fn parameter_by_semantic(&self, semantic: &str) -> Option<Parameter> {
        let (id, parameter) = self.compiled().parameters.iter().find(|(_, parameter)| {
            parameter.semantic.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(semantic))
        })?;
        Some(Parameter::new(&parameter.name, Place::within(&self.definition, id, "")?))
    }

    /// Sets a parameter's numbers, converted to its scalar type.
    ///
    /// The value is the whole parameter or an array's leading elements. A larger vector or matrix gives its
    /// top left corner, so a 4×4 matrix sets a `float4x3`. A struct takes a flat list of its numbers.
    #[inline]
    pub fn set(&mut self, key: &(impl ParameterKey + ?Sized), value: impl Value) -> Result<()> {
        let place = self.place(key)?;
        let write = |effect: &mut Self| place.write(&effect.definition, &mut effect.rows, &value);
        if self.change(place, write) {
            Ok(())
        } else {
            Err(self.wrong_type(key.path(), place, describe(&value)))
        }
    }

    /// Sets a parameter from a vector or matrix of any library that supports `mint`, such as glam.
    #[inline]
    pub fn set_from<V>(&mut self, key: &(impl ParameterKey + ?Sized), value: V) -> Result<()>
    where
        V: mint::IntoMint<MintType: Value>,
    {
        self.set(key, value.into())
    }

    /// Sets a parameter's leading numbers whatever its shape, matrices row by row, and keeps the rest.
    pub fn set_numbers(&mut self, key: &(impl ParameterKey + ?Sized), numbers: &[f32]) -> Result<()> {
        self.set_leading(key, numbers)
    }

    /// [`Self::set_numbers`] for numbers of any type, since an `f32` cannot hold a packed colour.
    pub(crate) fn set_leading(
        &mut self,
        key: &(impl ParameterKey + ?Sized),
        numbers: impl Value,
    ) -> Result<()> {
        let place = self.place(key)?;
        let formats = &self.definition.row_formats[place.rows()];
        if numbers.count() > formats.iter().map(|&(_, columns)| usize::from(columns)).sum() {
            return Err(self.wrong_type(key.path(), place, describe(&numbers)));
        }
        self.change(place, |effect| {
            let formats = &effect.definition.row_formats[place.rows()];
            parameter::write_flat(&mut effect.rows[place.rows()], formats, &numbers);
            true
        });
        Ok(())
    }

    /// A parameter's numbers, matrices row by row and booleans as 0 and 1.
    pub fn numbers(&self, key: &(impl ParameterKey + ?Sized)) -> Result<Vec<f32>> {
        let place = self.place(key)?;
        let formats = &self.definition.row_formats[place.rows()];
        let effect = self.up_to_date();
        let rows = effect.rows[place.rows()].iter().zip(formats);
        Ok(rows.flat_map(|(row, &(_, columns))| &row[..columns.into()]).copied().collect())
    }

    /// Binds a texture, or `None`, to a texture parameter or to a sampler.
    ///
    /// A texture bound to a sampler wins over the one that its `sampler_state` names. To bind by register,
    /// use [`States::set_texture`].
    #[inline]
    pub fn set_texture<'a>(
        &mut self,
        key: &(impl ParameterKey + ?Sized),
        texture: impl Into<Option<&'a Texture>>,
    ) -> Result<()> {
        let (place, texture) = (self.place(key)?, texture.into());
        let handle = self.texture_handle(key, place)?;
        self.change(place, |effect| {
            let bound = &mut effect.textures[handle.index()];
            if !matches!(bound, Bound::Texture(own) if Some(&*own) == texture) {
                *bound = texture.cloned().map_or(Bound::Nothing, Bound::Texture);
            }
            true
        });
        Ok(())
    }

    /// The texture bound to a texture parameter or to a sampler.
    pub fn texture(&self, key: &(impl ParameterKey + ?Sized)) -> Result<Option<Texture>> {
        let handle = self.texture_handle(key, self.place(key)?)?;
        Ok(match &self.up_to_date().textures[handle.index()] {
            Bound::Texture(texture) => Some(texture.clone()),
            Bound::NeverSet | Bound::Nothing => None,
        })
    }

    /// The names of the techniques, in order.
    pub fn techniques(&self) -> impl ExactSizeIterator<Item = &str> {
        self.compiled().techniques.iter().map(|technique| technique.name.as_str())
    }

    /// The index of the current technique.
    pub fn technique(&self) -> usize {
        self.technique
    }

    /// Makes the technique with this name current.
    pub fn set_technique(&mut self, name: &str) -> Result<()> {
        let index = self.techniques().position(|own| own == name);
        self.set_technique_index(index.ok_or_else(|| self.unknown_technique(name))?)
    }

    /// Makes the technique at this index current.
    pub fn set_technique_index(&mut self, index: usize) -> Result<()> {
        if index >= self.techniques().len() {
            return Err(self.unknown_technique(index));
        }
        self.technique = index;
        Ok(())
    }

    /// The indices of the current technique's passes.
    pub fn passes(&self) -> std::ops::Range<usize> {
        0..self.compiled().techniques.get(self.technique).map_or(0, |technique| technique.passes.len())
    }

    /// The index of the current technique's pass with this name.
    pub fn pass_index(&self, name: &str) -> Option<usize> {
        self.compiled().techniques.get(self.technique)?.passes.iter().position(|pass| pass.name == name)
    }

    #[inline]
    pub(crate) fn apply_to(&mut self, states: &mut States, pass: usize) -> Result<()> {
        self.pull_shared();
        let Self { definition, rows, textures, formulas, .. } = self;
        let steps = definition.pass(self.technique, pass)?;
        Application { definition, rows, textures, formulas, states }.run(steps)
    }

    /// The numbers of all parameters.
    pub(crate) fn current_rows(&self) -> Vec<Row> {
        self.up_to_date().rows.clone()
    }

    pub(crate) fn error(&self, report: Report) -> Error {
        self.definition.error(report)
    }

    /// Runs `write`, and if it says that it wrote, tells the formulas and the pool.
    #[inline]
    fn change(&mut self, place: Place, write: impl FnOnce(&mut Self) -> bool) -> bool {
        self.pull_shared();
        let written = write(self);
        if written {
            self.mark_assigned(place.parameter.index());
            self.push_shared(place.parameter);
        }
        written
    }

    #[inline]
    fn mark_assigned(&mut self, parameter: usize) {
        self.assigned[parameter] = true;
        for &formula in &self.definition.readers[parameter] {
            self.formulas[formula as usize] = None;
        }
    }

    #[inline]
    fn texture_handle(&self, key: &(impl ParameterKey + ?Sized), place: Place) -> Result<Handle> {
        let objects = &self.compiled().objects;
        (place.object)
            .filter(|handle| matches!(objects[handle.index()], Resource::Texture(_) | Resource::Sampler(_)))
            .ok_or_else(|| self.wrong_type(key.path(), place, "a texture".into()))
    }

    #[cold]
    fn wrong_type(&self, path: &str, place: Place, found: String) -> Error {
        Error::WrongType { name: path.into(), expected: self.compiled().module.type_name(place.ty), found }
    }

    fn unknown_technique(&self, name: impl ToString) -> Error {
        Error::UnknownTechnique { name: name.to_string(), known: self.techniques().map(Into::into).collect() }
    }
}

impl fmt::Debug for Effect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let technique = self.techniques().nth(self.technique);
        formatter.debug_struct("Effect").field("technique", &technique).finish_non_exhaustive()
    }
}
