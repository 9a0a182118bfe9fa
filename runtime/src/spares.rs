//! Keeps the references that the states let go of, so that going back to one costs no atomic operation.
//!
//! A host that alternates among a few effects and textures would otherwise spend a fifth of each `apply` on
//! reference counts. Spares keep their objects alive, so the context clears them before it sweeps its caches.

use std::sync::Arc;

use crate::effect::LoadedShader;
use crate::texture::Texture;

const SLOTS: usize = 32;

/// Each object has one place, chosen by its number.
pub(crate) struct Spares<T>([Option<T>; SLOTS]);

/// A counted reference to an object with an [`Identity`](crate::identity::Identity).
pub(crate) trait Counted: Clone {
    fn number(&self) -> u64;
}

impl Counted for Texture {
    #[inline]
    fn number(&self) -> u64 {
        Texture::number(self)
    }
}

impl Counted for Arc<LoadedShader> {
    #[inline]
    fn number(&self) -> u64 {
        self.identity.number()
    }
}

impl<T: Counted> Spares<T> {
    /// Does `*place = value.cloned()`.
    #[inline]
    pub fn assign(&mut self, place: &mut Option<T>, value: Option<&T>) {
        let value = value.map(|value| {
            let spare = self.slot(value).take_if(|spare| spare.number() == value.number());
            spare.unwrap_or_else(|| value.clone())
        });
        if let Some(old) = std::mem::replace(place, value) {
            let slot = self.slot(&old);
            *slot = Some(old);
        }
    }

    #[inline]
    fn slot(&mut self, value: &T) -> &mut Option<T> {
        &mut self.0[value.number() as usize % SLOTS]
    }
}

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self([const { None }; SLOTS])
    }
}

/// Saved states keep alive only what they name.
impl<T> Clone for Spares<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
