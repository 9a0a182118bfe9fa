//! Looks annotations up by name, in any letter case, as the tools that defined them did.

use super::{Annotation, EffectData, Handle};
use crate::ir::{Object, Type};

/// The annotations of one parameter, technique or pass.
#[derive(Clone, Copy)]
pub struct Annotations<'a>(pub &'a EffectData, pub &'a [Annotation]);

impl<'a> Annotations<'a> {
    /// The first that has one of these names.
    pub fn find(&self, names: &[&str]) -> Option<&'a Annotation> {
        self.1.iter().find(|annotation| {
            names
                .iter()
                .any(|name| annotation.name.eq_ignore_ascii_case(name))
        })
    }

    /// Empty if it is missing or a string.
    pub fn numbers(&self, names: &[&str]) -> &'a [f64] {
        let found = self
            .find(names)
            .filter(|found| self.0.module.objects(found.ty) == 0);
        found.map_or(&[], |found| &found.value)
    }

    /// Absent if it is missing or holds numbers.
    pub fn text(&self, names: &[&str]) -> Option<&'a str> {
        let found = self
            .find(names)
            .filter(|found| found.ty == Type::Object(Object::String))?;
        self.0
            .string(Handle::from_component(*found.value.first()?)?)
    }
}
