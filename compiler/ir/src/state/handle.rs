//! How a state or a value refers to a texture, a sampler, a shader or a string.

use std::num::NonZeroU32;

/// Names one of an effect's objects. As a component of a value it is a number, and `NULL` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle(NonZeroU32);

impl Handle {
    /// The handle that a component holds; absent for `NULL`.
    pub fn from_component(component: f64) -> Option<Self> {
        NonZeroU32::new(component as u32).map(Self)
    }

    /// The handle as a component of a value.
    pub fn component(self) -> f64 {
        self.0.get().into()
    }

    /// The position in its effect's list of objects.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    /// The handle of the object at this position.
    pub fn from_index(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }
}
