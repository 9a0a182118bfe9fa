//! Times the runtime beside direct wgpu and WGSL, and prints each pair's ratio.
//!
//! Both sides of a ratio take turns in one process, so it holds on a machine whose speed drifts.

mod claims;
mod direct;
mod draws;
mod geometry;
mod shaders;
mod startup;
mod target;
mod timing;

use std::alloc::System;

use anyhow::{Context as _, Result, bail};
use fxport_runtime::headless::{self, Gpu, USEFUL_FEATURES};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const USAGE: &str = "usage: fxport-benchmarks [--small] [draws] [startup] [shaders] [claims]";

/// Runs on a device, with the size of the screen.
type Benchmark = fn(&Gpu, [u32; 2]) -> Result<()>;

const BENCHMARKS: [(&str, Benchmark); 4] = [
    ("draws", draws::run),
    ("startup", startup::run),
    ("shaders", shaders::run),
    ("claims", claims::run),
];

fn main() -> Result<()> {
    let (flags, names): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|word| word == "--small");
    if let Some(unknown) = names
        .iter()
        .find(|name| BENCHMARKS.iter().all(|(known, _)| known != name))
    {
        bail!("there is no benchmark `{unknown}`\n{USAGE}");
    }
    let size = if flags.is_empty() {
        [3840, 2160]
    } else {
        [384, 216]
    };

    let adapter = headless::adapter()?;
    let info = adapter.get_info();
    println!(
        "{} ({:?}, {} {})",
        info.name, info.backend, info.driver, info.driver_info
    );
    let features = adapter.features() & USEFUL_FEATURES | wgpu::Features::TIMESTAMP_QUERY;
    let gpu = headless::open(&adapter, features, adapter.limits())?;
    for (name, run) in BENCHMARKS {
        if names.is_empty() || names.iter().any(|chosen| chosen == name) {
            run(&gpu, size).with_context(|| format!("the benchmark `{name}` failed"))?;
        }
    }
    Ok(())
}
