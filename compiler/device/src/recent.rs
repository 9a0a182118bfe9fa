//! Keeps the references that the states let go of, so that going back to one costs no atomic operation.
//!
//! A host that alternates among a few effects and textures would otherwise spend a fifth of each `apply` on
//! reference counts.

const SLOTS: usize = 32;

/// Each object has one place, chosen by its number.
pub(super) struct RecentReferences<T>([Option<T>; SLOTS]);

impl<T: Clone + PartialEq> RecentReferences<T> {
    /// Does `*place = value.cloned()`.
    #[inline]
    pub fn assign(&mut self, place: &mut Option<T>, value: Option<&T>, number: impl Fn(&T) -> u64) {
        let slot = |value: &T| number(value) as usize % SLOTS;
        let value = value.map(|value| {
            self.0[slot(value)]
                .take_if(|kept| *kept == *value)
                .unwrap_or_else(|| value.clone())
        });
        if let Some(old) = std::mem::replace(place, value) {
            let slot = slot(&old);
            self.0[slot] = Some(old);
        }
    }
}

impl<T> Default for RecentReferences<T> {
    fn default() -> Self {
        Self([const { None }; SLOTS])
    }
}

/// Saved states keep alive only what they name.
impl<T> Clone for RecentReferences<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
