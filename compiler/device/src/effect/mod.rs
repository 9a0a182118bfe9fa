//! An effect with its parameter values.

mod definition;
mod guess;
mod leaf;
mod parameter;
mod pass;
mod pool;
mod reload;
mod standard;

use std::fmt;
use std::sync::Arc;

use fxport_ir as ir;
use fxport_ir::effect::{EffectData, Handle, Resource, Row};
pub use guess::{Assumptions, Basis, Guessed};
pub use leaf::Leaf;
pub use parameter::{Parameter, ParameterKey};
pub use pool::Pool;
pub use reload::Code;
pub use standard::{Meaning, Standard};

use self::definition::Definition;
use self::parameter::Place;
use self::pool::Membership;
use crate::error::{Error, Result};
use crate::readable::{self, Readable};
use crate::texture::{Texture, TextureHandle};
use crate::value::{Value, describe};

/// An effect, its parameter values and its current technique: the counterpart of `ID3DXEffect`.
///
/// A clone has values of its own and shares everything else, programs included.
#[derive(Clone)]
pub struct Effect<T = TextureHandle> {
    definition: Arc<Definition>,
    rows: Vec<Row>,
    /// What is bound to each texture and sampler, by handle.
    textures: Vec<Bound<T>>,
    /// The value of each state expression, until one of its inputs changes.
    formulas: Vec<Option<ir::Value>>,
    /// Which parameters the host has set. The others follow their defaults through a reload.
    assigned: Vec<bool>,
    technique: usize,
    pool: Option<Membership<T>>,
}

/// What the host has bound to a texture parameter or to a sampler.
#[derive(Clone)]
enum Bound<T> {
    NeverSet,
    Nothing,
    Texture(T),
}

impl<T: Texture> Bound<T> {
    #[inline]
    fn set(&mut self, texture: Option<&T>) {
        if !matches!(self, Self::Texture(own) if Some(&*own) == texture) {
            *self = texture.cloned().map_or(Self::Nothing, Self::Texture);
        }
    }
}

impl<T: Texture> Effect<T> {
    /// Wraps a compiled effect, with its default values and its first technique.
    pub fn new(compiled: impl Into<Arc<EffectData>>) -> Self {
        Self::with_defaults(Arc::new(Definition::new(compiled.into())))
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

    fn compiled(&self) -> &Arc<EffectData> {
        &self.definition.compiled
    }

    /// Looks up a parameter, or a part of one such as `Lights[2].Colour`.
    pub fn parameter(&self, path: &str) -> Result<Parameter> {
        Ok(Parameter::new(path, self.place(path)?))
    }

    /// The parameter at this position in source order, which is also its position in the reflection.
    pub fn parameter_at(&self, index: usize) -> Option<Parameter> {
        let id = (index < self.assigned.len()).then(|| ir::Id::new(index))?;
        Some(Parameter::new(
            &self.compiled().parameters[id].name,
            Place::within(&self.definition, id, "")?,
        ))
    }

    /// The first parameter with this semantic, in any letter case.
    pub fn parameter_by_semantic(&self, semantic: &str) -> Option<Parameter> {
        self.parameter_at(
            self.compiled()
                .parameters
                .iter()
                .position(|(_, parameter)| {
                    parameter
                        .semantic
                        .as_ref()
                        .is_some_and(|own| own.eq_ignore_ascii_case(semantic))
                })?,
        )
    }

    /// Sets a parameter's numbers, converted to its scalar type.
    ///
    /// The value is the whole parameter or an array's leading elements. A larger vector or matrix gives its
    /// top left corner, so a 4×4 matrix sets a `float4x3`. A struct takes a flat list of its numbers.
    #[inline]
    pub fn set(&mut self, key: &(impl ParameterKey + ?Sized), value: impl Value) -> Result<()> {
        match key.handle() {
            Some(handle) if self.set_by_copy(handle, &value) => Ok(()),
            _ => self.set_in_full(key, value),
        }
    }

    #[inline(never)]
    fn set_in_full(&mut self, key: &(impl ParameterKey + ?Sized), value: impl Value) -> Result<()> {
        let place = self.place(key)?;
        let write = |effect: &mut Self| place.write(&effect.definition, &mut effect.rows, &value);
        if self.change(place, write) {
            Ok(())
        } else {
            Err(self.wrong_type(key.path(), place, describe(&value)))
        }
    }

    /// Sets a parameter's leading numbers whatever its shape, matrices row by row, and keeps the rest.
    pub fn set_numbers(
        &mut self,
        key: &(impl ParameterKey + ?Sized),
        numbers: impl Value,
    ) -> Result<()> {
        let place = self.place(key)?;
        let formats = &self.definition.row_formats[place.rows()];
        if numbers.count()
            > formats
                .iter()
                .map(|&(_, columns)| usize::from(columns))
                .sum()
        {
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
        Ok(rows
            .flat_map(|(row, &(_, columns))| &row[..columns.into()])
            .copied()
            .collect())
    }

    /// A parameter in any shape that [`set`](Self::set) takes. A `Vec` reads a whole array.
    ///
    /// A smaller vector or matrix fills the top left corner, and the rest is zero.
    pub fn get<V: Readable>(&self, key: &(impl ParameterKey + ?Sized)) -> Result<V> {
        let (place, effect) = (self.place(key)?, self.up_to_date());
        let rows = effect.rows[place.rows()]
            .iter()
            .zip(&self.definition.row_formats[place.rows()]);
        let numbers: Vec<_> = rows
            .flat_map(|(row, &(scalar, columns))| {
                (0..columns.into())
                    .map(move |column| ir::read_number(row, (scalar, columns.into()), column))
            })
            .collect();
        let element = parameter::leaf(&self.compiled().module, place.ty).numeric();
        let shape = element.map(|(_, shape)| [shape.rows(), shape.columns()]);
        let value = readable::read(&numbers, shape).filter(|_| !numbers.is_empty());
        value.ok_or_else(|| self.unreadable(key.path(), place, readable::type_name::<V>()))
    }

    /// The text of a `string` parameter.
    pub fn string(&self, key: &(impl ParameterKey + ?Sized)) -> Result<&str> {
        let place = self.place(key)?;
        match place
            .object
            .map(|handle| &self.compiled().objects[handle.index()])
        {
            Some(Resource::String(text)) => Ok(text),
            _ => Err(self.unreadable(key.path(), place, "&str".into())),
        }
    }

    /// Binds a texture, or `None`, to a texture parameter or to a sampler.
    ///
    /// A texture bound to a sampler wins over the one that its `sampler_state` names. To bind by register,
    /// use [`States::set_texture`](super::States::set_texture).
    #[inline]
    pub fn set_texture(
        &mut self,
        key: &(impl ParameterKey + ?Sized),
        texture: Option<&T>,
    ) -> Result<()> {
        match key.handle().and_then(|handle| self.plain_texture(handle)) {
            Some((parameter, handle)) => {
                self.textures[handle.index()].set(texture);
                self.assigned[parameter.index()] = true;
                Ok(())
            }
            None => self.set_texture_in_full(key, texture),
        }
    }

    #[inline(never)]
    fn set_texture_in_full(
        &mut self,
        key: &(impl ParameterKey + ?Sized),
        texture: Option<&T>,
    ) -> Result<()> {
        let place = self.place(key)?;
        let handle = self.texture_handle(key, place)?;
        self.change(place, |effect| {
            effect.textures[handle.index()].set(texture);
            true
        });
        Ok(())
    }

    /// Binds a texture to one of the compiled effect's texture or sampler objects. The pool does not hear of it.
    pub fn bind_object(&mut self, object: Handle, texture: T) {
        self.textures[object.index()] = Bound::Texture(texture);
    }

    /// The texture bound to a texture parameter or to a sampler.
    pub fn texture(&self, key: &(impl ParameterKey + ?Sized)) -> Result<Option<T>> {
        let handle = self.texture_handle(key, self.place(key)?)?;
        Ok(match &self.up_to_date().textures[handle.index()] {
            Bound::Texture(texture) => Some(texture.clone()),
            Bound::NeverSet | Bound::Nothing => None,
        })
    }

    /// The names of the techniques, in order.
    pub fn techniques(&self) -> impl ExactSizeIterator<Item = &str> {
        self.compiled()
            .techniques
            .iter()
            .map(|technique| technique.name.as_str())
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
        0..self
            .compiled()
            .techniques
            .get(self.technique)
            .map_or(0, |technique| technique.passes.len())
    }

    /// The index of the current technique's pass with this name.
    pub fn pass_index(&self, name: &str) -> Option<usize> {
        self.compiled()
            .techniques
            .get(self.technique)?
            .passes
            .iter()
            .position(|pass| pass.name == name)
    }

    /// The numbers of all parameters, in the rows that the evaluator takes.
    pub fn rows(&self) -> Vec<Row> {
        self.up_to_date().rows.clone()
    }

    /// Runs `write`, and if it says that it wrote, tells the formulas and the pool.
    #[inline]
    fn change(&mut self, place: Place, write: impl FnOnce(&mut Self) -> bool) -> bool {
        if !place.is_watched {
            let written = write(self);
            self.assigned[place.parameter.index()] |= written;
            return written;
        }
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
        (place.object)
            .filter(|_| place.takes_texture)
            .ok_or_else(|| self.wrong_type(key.path(), place, "a texture".into()))
    }

    #[cold]
    fn wrong_type(&self, path: &str, place: Place, found: String) -> Error {
        Error::WrongType {
            name: path.into(),
            expected: self.compiled().module.type_name(place.ty),
            found,
        }
    }

    fn unreadable(&self, path: &str, place: Place, wanted: String) -> Error {
        Error::Unreadable {
            name: path.into(),
            actual: self.compiled().module.type_name(place.ty),
            wanted,
        }
    }

    fn unknown_technique(&self, name: impl ToString) -> Error {
        Error::UnknownTechnique {
            name: name.to_string(),
            known: self.techniques().map(Into::into).collect(),
        }
    }
}

impl<T: Texture> fmt::Debug for Effect<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let technique = self.techniques().nth(self.technique);
        formatter
            .debug_struct("Effect")
            .field("technique", &technique)
            .finish_non_exhaustive()
    }
}
