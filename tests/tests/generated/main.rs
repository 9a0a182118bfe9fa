//! Properties that hold for every generated program. Each failure names its seed; see docs/testing.md.

mod agreement;
mod findings;
mod parameters;
mod passes;
mod tokens;

use std::ops::Range;

/// The first `count` seeds, or `FXPORT_SEEDS` of them for a longer search.
fn seeds(count: u64) -> Range<u64> {
    0..std::env::var("FXPORT_SEEDS")
        .map_or(count, |text| text.parse().expect("FXPORT_SEEDS is a count"))
}
