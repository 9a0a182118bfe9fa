//! Moves values between effects, by name and type: for reloading, and for pools.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use fxport_ir::effect::{EffectData, Handle, Parameter, Row};
use fxport_ir::{Id, Storage, Type};

use super::definition::Definition;
use super::{Bound, Effect};
use crate::shader::parameter_rows;
use crate::texture::Texture;

/// The value of one whole parameter, apart from any effect.
#[derive(Clone)]
pub(super) struct Contents<T> {
    /// Its numeric and object types, in order. A struct's name says nothing about its layout.
    pub leaves: Vec<Type>,
    rows: Vec<Row>,
    textures: Vec<Bound<T>>,
}

/// An effect's shaders, kept for its next version.
#[doc(hidden)]
#[derive(Clone)]
pub struct Code(Arc<Definition>);

impl Code {
    /// If `older` came from the same file, the shaders that have not changed since are not linked again.
    pub fn inherit_shaders(&self, older: &Self) {
        if self.file() == older.file() {
            self.0.inherit_shaders(&older.0);
        }
    }

    fn file(&self) -> Option<&PathBuf> {
        self.0.compiled.sources.dependencies.first()
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Code").field(&self.file()).finish()
    }
}

impl<T: Texture> Effect<T> {
    /// Takes on the code of `newer`, as after an edit to the file.
    ///
    /// Each value and texture that the host set stays, if its parameter keeps its name and type; the other
    /// parameters take their new defaults. The technique stays too, by name, and so does the pool.
    pub fn reload(&mut self, newer: &Self) {
        self.pull_shared();
        newer.definition.inherit_shaders(&self.definition);
        let older = std::mem::replace(self, Self::with_defaults(newer.definition.clone()));
        for (id, parameter) in older
            .compiled()
            .parameters
            .iter()
            .filter(|(id, _)| older.assigned[id.index()])
        {
            let contents = older.contents(id);
            if let Some(&own) = self.definition.names.get(parameter.name.as_str())
                && self.leaves(own) == contents.leaves
            {
                self.assign_contents(own, &contents);
            }
        }
        let name = older.techniques().nth(older.technique);
        let same_index = self
            .techniques()
            .nth(older.technique)
            .filter(|&own| Some(own) == name);
        let technique = same_index.map(|_| older.technique);
        self.technique = technique
            .or_else(|| self.techniques().position(|own| Some(own) == name))
            .unwrap_or(0);
        if let Some(membership) = older.pool {
            self.join(&membership.pool);
        }
    }

    /// The effect without its values and textures. It is not part of the stable interface.
    #[doc(hidden)]
    pub fn code(&self) -> Code {
        Code(self.definition.clone())
    }

    pub(super) fn contents(&self, id: Id<Parameter>) -> Contents<T> {
        let mut contents = Contents {
            leaves: self.leaves(id),
            rows: Vec::new(),
            textures: Vec::new(),
        };
        self.refresh_contents(id, &mut contents);
        contents
    }

    /// Copies a parameter's value over contents of the same type.
    pub(super) fn refresh_contents(&self, id: Id<Parameter>, contents: &mut Contents<T>) {
        self.rows[parameter_rows(self.compiled(), id)].clone_into(&mut contents.rows);
        contents.textures.clear();
        let bound = |handle: Option<Handle>| {
            handle.map_or(Bound::NeverSet, |it| self.textures[it.index()].clone())
        };
        contents
            .textures
            .extend(objects(self.compiled(), id).map(bound));
    }

    /// `contents` must be of the parameter's type.
    pub(super) fn assign_contents(&mut self, id: Id<Parameter>, contents: &Contents<T>) {
        let compiled = &self.definition.compiled;
        self.rows[parameter_rows(compiled, id)].copy_from_slice(&contents.rows);
        for (handle, texture) in objects(compiled, id).zip(&contents.textures) {
            if let Some(handle) = handle {
                self.textures[handle.index()].clone_from(texture);
            }
        }
        self.mark_assigned(id.index());
    }

    fn leaves(&self, id: Id<Parameter>) -> Vec<Type> {
        let mut leaves = Vec::new();
        self.compiled()
            .module
            .for_each_leaf(self.compiled().parameters[id].ty, &mut |leaf| {
                leaves.push(leaf)
            });
        leaves
    }
}

fn objects(compiled: &EffectData, id: Id<Parameter>) -> impl Iterator<Item = Option<Handle>> {
    let components = match &compiled.module.globals[compiled.parameters[id].global].storage {
        Storage::Uniform { objects, .. } => &objects[..],
        _ => &[],
    };
    components
        .iter()
        .map(|&component| Handle::from_component(component))
}
