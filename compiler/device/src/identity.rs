//! Numbers that stand for objects and states in cache keys.

use std::sync::atomic::{AtomicU64, Ordering};

static NEXT: AtomicU64 = AtomicU64::new(1);
static RELEASED: AtomicU64 = AtomicU64::new(0);

/// A number that no other object in this process has had, and never 0.
pub fn unique() -> u64 {
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The number of an object that caches hold GPU resources for. Dropping it tells them to look.
#[derive(Debug)]
pub struct Identity(u64);

impl Default for Identity {
    fn default() -> Self {
        Self(unique())
    }
}

impl Identity {
    /// Its [`unique`] number.
    #[inline]
    pub fn number(&self) -> u64 {
        self.0
    }

    /// Grows whenever an identity is dropped.
    pub fn released() -> u64 {
        RELEASED.load(Ordering::Acquire)
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        RELEASED.fetch_add(1, Ordering::Release);
    }
}

/// SplitMix64's finaliser: distinct inputs give outputs that are safe to combine by exclusive or.
#[inline]
pub fn scatter(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// 64 bits that stand for a value.
pub fn fingerprint(value: &impl std::hash::Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
