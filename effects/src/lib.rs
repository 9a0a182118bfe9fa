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
#[path = "../explosion/host.rs"]
pub mod explosion;
#[path = "../hair/host.rs"]
pub mod hair;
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
#[path = "../polygon-map/host.rs"]
pub mod polygon_map;
#[path = "../prefiltered-lines/host.rs"]
pub mod prefiltered_lines;
#[path = "../quality-filtering/host.rs"]
pub mod quality_filtering;
#[path = "../refraction/host.rs"]
pub mod refraction;
#[path = "../soft-shadows/host.rs"]
pub mod soft_shadows;
#[path = "../tiled-supersampling/host.rs"]
pub mod tiled_supersampling;
#[path = "../twinkle/host.rs"]
pub mod twinkle;
#[path = "../water/host.rs"]
pub mod water;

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
    ("explosion", explosion::picture),
    ("hair", hair::picture),
    ("hud-distortion", hud_distortion::picture),
    ("mip-level", mip_level::picture),
    ("motion-blur", motion_blur::picture),
    ("perlin-noise", perlin_noise::picture),
    ("pixel-art", pixel_art::picture),
    ("polygon-map", polygon_map::picture),
    ("prefiltered-lines", prefiltered_lines::picture),
    ("quality-filtering", quality_filtering::picture),
    ("refraction", refraction::picture),
    ("soft-shadows", soft_shadows::picture),
    ("tiled-supersampling", tiled_supersampling::picture),
    ("twinkle", twinkle::picture),
    ("water", water::picture),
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
