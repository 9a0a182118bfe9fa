//! The gallery: classic Direct3D 9 techniques, and the host code that drives each through the runtime.
//!
//! Each module is the `host.rs` of one folder of `effects/`. Every mesh and texture is computed from fixed
//! seeds, so a picture depends on nothing but the code and the GPU.

pub mod kit;

use std::path::{Path, PathBuf};

use fxport_runtime::headless::Pixels;
use fxport_runtime::{Effect, Result};

#[path = "../bloom/host.rs"]
pub mod bloom;
#[path = "../color-lut/host.rs"]
pub mod color_lut;
#[path = "../cubic-filter/host.rs"]
pub mod cubic_filter;
#[path = "../electricity/host.rs"]
pub mod electricity;
#[path = "../hud-distortion/host.rs"]
pub mod hud_distortion;
#[path = "../mip-level/host.rs"]
pub mod mip_level;
#[path = "../motion-blur/host.rs"]
pub mod motion_blur;
#[path = "../perlin-noise/host.rs"]
pub mod perlin_noise;
#[path = "../pixel-art/host.rs"]
pub mod pixel_art;
#[path = "../prefiltered-lines/host.rs"]
pub mod prefiltered_lines;
#[path = "../quality-filtering/host.rs"]
pub mod quality_filtering;
#[path = "../twinkle/host.rs"]
pub mod twinkle;

/// The width and height of every `picture.png`.
pub const SIZE: [u32; 2] = [384, 256];

/// Draws an effect's `picture.png`.
pub type Painter = fn(&wgpu::Device) -> Result<Pixels>;

/// Every effect's folder, with the function that draws its picture.
pub const GALLERY: &[(&str, Painter)] = &[
    // In alphabetical order.
    ("bloom", bloom::picture),
    ("color-lut", color_lut::picture),
    ("cubic-filter", cubic_filter::picture),
    ("electricity", electricity::picture),
    ("hud-distortion", hud_distortion::picture),
    ("mip-level", mip_level::picture),
    ("motion-blur", motion_blur::picture),
    ("perlin-noise", perlin_noise::picture),
    ("pixel-art", pixel_art::picture),
    ("prefiltered-lines", prefiltered_lines::picture),
    ("quality-filtering", quality_filtering::picture),
    ("twinkle", twinkle::picture),
];

/// The folder that holds the effects' folders.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path of `effects/NAME/NAME.fx`.
pub fn source(name: &str) -> PathBuf {
    root().join(name).join(format!("{name}.fx"))
}

/// Compiles one of the gallery's effects.
pub fn load(name: &str) -> Result<Effect> {
    Effect::load(source(name))
}
