//! Counts work on the disk, so that a test can show how it grows without timing it.

use std::cell::Cell;

thread_local! {
    static ACCESSES: Cell<usize> = const { Cell::new(0) };
}

/// How many paths this thread has asked of the disk, and how many names it has read from folders.
pub fn disk_accesses() -> usize {
    ACCESSES.get()
}

pub(super) fn count() {
    ACCESSES.set(ACCESSES.get().wrapping_add(1));
}
