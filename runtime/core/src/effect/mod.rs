//! The device model's effect, with wgpu textures and the runtime's errors.

mod fill;
mod port;
#[cfg(feature = "watch")]
mod watch;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use fxport_compiler::device::{Parameter, ParameterKey, Readable, Standard, Value};
use fxport_compiler::{CompiledEffect, Options, device};
use fxport_ir::diagnostic::Report;
#[cfg(feature = "watch")]
pub use watch::WatchedEffect;

pub(crate) use self::port::AppliedPass;
use crate::error::{Error, Result};
use crate::texture::Texture;

/// Holds the `shared` parameters of the effects that [join](Effect::join) it, like `ID3DXEffectPool`.
pub type Pool = device::Pool<Texture>;

/// An effect, its parameter values and its current technique: the counterpart of `ID3DXEffect`.
///
/// A clone has values of its own and shares everything else, pipelines included. The methods of
/// [`device::Effect`] that have the same names give the details.
#[derive(Clone)]
pub struct Effect {
    compiled: Arc<CompiledEffect>,
    pub(crate) model: device::Effect<Texture>,
    pub(crate) port: Option<Arc<port::Port>>,
}

impl Effect {
    /// Wraps a compiled effect, with its default values and its first technique.
    pub fn new(compiled: impl Into<Arc<CompiledEffect>>) -> Self {
        let compiled = compiled.into();
        Self {
            model: device::Effect::new(&*compiled),
            compiled,
            port: None,
        }
    }

    /// Compiles a file: source text or a compiled binary.
    ///
    /// For macros, include folders or the host's own file system, give [`Effect::new`] the result of
    /// [`compile_file`](fxport_compiler::compile_file).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(fxport_compiler::compile_file(
            path,
            &Options::new(),
        )?))
    }

    /// Compiles source text or a compiled binary held in memory.
    pub fn from_source(source: impl AsRef<[u8]>) -> Result<Self> {
        Ok(Self::new(fxport_compiler::compile(
            "effect.fx",
            source,
            &Options::new(),
        )?))
    }

    /// The compiled effect, for its warnings and for reflection: types, annotations, techniques and passes.
    pub fn compiled(&self) -> &Arc<CompiledEffect> {
        &self.compiled
    }

    /// The device model's effect, which this wraps.
    pub fn model(&self) -> &device::Effect<Texture> {
        &self.model
    }

    /// The same, to set values in. Reload through [`reload`](Self::reload) only.
    pub fn model_mut(&mut self) -> &mut device::Effect<Texture> {
        &mut self.model
    }

    /// Takes on the code of `newer`, and keeps the values, textures, technique and pool that still fit.
    pub fn reload(&mut self, newer: &Effect) {
        self.compiled = newer.compiled.clone();
        self.port = newer.port.clone();
        self.model.reload(&newer.model);
    }

    /// Looks up a parameter, or a part of one such as `Lights[2].Colour`.
    pub fn parameter(&self, path: &str) -> Result<Parameter> {
        Ok(self.model.parameter(path)?)
    }

    /// The first parameter with this semantic, in any letter case.
    pub fn parameter_by_semantic(&self, semantic: &str) -> Option<Parameter> {
        self.model.parameter_by_semantic(semantic)
    }

    /// Sets a whole parameter or an array's leading elements, converted to its scalar type.
    #[inline]
    pub fn set(&mut self, key: &(impl ParameterKey + ?Sized), value: impl Value) -> Result<()> {
        Ok(self.model.set(key, value)?)
    }

    /// Sets a parameter from a vector or matrix of any library that supports `mint`, such as glam.
    #[inline]
    pub fn set_from<V: mint::IntoMint<MintType: Value>>(
        &mut self,
        key: &(impl ParameterKey + ?Sized),
        value: V,
    ) -> Result<()> {
        Ok(self.model.set(key, value.into())?)
    }

    /// Sets a parameter's leading numbers whatever its shape, matrices row by row, and keeps the rest.
    pub fn set_numbers(
        &mut self,
        key: &(impl ParameterKey + ?Sized),
        numbers: &[f32],
    ) -> Result<()> {
        Ok(self.model.set_numbers(key, numbers)?)
    }

    /// Sets every parameter that has a standard semantic, such as `WorldViewProjection` or `Time`.
    pub fn set_standard(&mut self, standard: &Standard) {
        self.model.set_standard(standard);
    }

    /// A parameter's numbers, matrices row by row and booleans as 0 and 1.
    pub fn numbers(&self, key: &(impl ParameterKey + ?Sized)) -> Result<Vec<f32>> {
        Ok(self.model.numbers(key)?)
    }

    /// A parameter in any shape that [`set`](Self::set) takes. A `Vec` reads a whole array.
    pub fn get<V: Readable>(&self, key: &(impl ParameterKey + ?Sized)) -> Result<V> {
        Ok(self.model.get(key)?)
    }

    /// A parameter as a vector or matrix of any library that supports `mint`, such as glam.
    pub fn get_into<V: mint::IntoMint<MintType: Readable + Into<V>>>(
        &self,
        key: &(impl ParameterKey + ?Sized),
    ) -> Result<V> {
        self.get::<V::MintType>(key).map(Into::into)
    }

    /// The text of a `string` parameter.
    pub fn string(&self, key: &(impl ParameterKey + ?Sized)) -> Result<&str> {
        Ok(self.model.string(key)?)
    }

    /// Binds a texture, or `None`, to a texture parameter or to a sampler.
    #[inline]
    pub fn set_texture<'a>(
        &mut self,
        key: &(impl ParameterKey + ?Sized),
        texture: impl Into<Option<&'a Texture>>,
    ) -> Result<()> {
        Ok(self.model.set_texture(key, texture.into())?)
    }

    /// The texture bound to a texture parameter or to a sampler.
    pub fn texture(&self, key: &(impl ParameterKey + ?Sized)) -> Result<Option<Texture>> {
        Ok(self.model.texture(key)?)
    }

    /// Shares this effect's `shared` parameters with those of the same name and type in the pool.
    pub fn join(&mut self, pool: &Pool) {
        self.model.join(pool);
    }

    /// The names of the techniques, in order.
    pub fn techniques(&self) -> impl ExactSizeIterator<Item = &str> {
        self.model.techniques()
    }

    /// The index of the current technique.
    pub fn technique(&self) -> usize {
        self.model.technique()
    }

    /// Makes the technique with this name current.
    pub fn set_technique(&mut self, name: &str) -> Result<()> {
        Ok(self.model.set_technique(name)?)
    }

    /// Makes the technique at this index current.
    pub fn set_technique_index(&mut self, index: usize) -> Result<()> {
        Ok(self.model.set_technique_index(index)?)
    }

    /// The indices of the current technique's passes.
    pub fn passes(&self) -> std::ops::Range<usize> {
        self.model.passes()
    }

    /// The index of the current technique's pass with this name.
    pub fn pass_index(&self, name: &str) -> Option<usize> {
        self.model.pass_index(name)
    }

    pub(crate) fn error(&self, report: Report) -> Error {
        self.compiled.sources.resolve(vec![report]).into()
    }
}

impl fmt::Debug for Effect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.model.fmt(formatter)
    }
}
