//! The gallery's tests: what holds for every folder, and then each effect's own `checks.rs`.
//!
//! A check compares with a property or with a value computed on the CPU, never with a picture that fxport drew.

mod compare;
mod folders;

#[path = "../../bloom/checks.rs"]
mod bloom;
#[path = "../../color-lut/checks.rs"]
mod color_lut;
#[path = "../../cubic-filter/checks.rs"]
mod cubic_filter;
#[path = "../../electricity/checks.rs"]
mod electricity;
#[path = "../../explosion/checks.rs"]
mod explosion;
#[path = "../../hair/checks.rs"]
mod hair;
#[path = "../../hud-distortion/checks.rs"]
mod hud_distortion;
#[path = "../../mip-level/checks.rs"]
mod mip_level;
#[path = "../../motion-blur/checks.rs"]
mod motion_blur;
#[path = "../../perlin-noise/checks.rs"]
mod perlin_noise;
#[path = "../../pixel-art/checks.rs"]
mod pixel_art;
#[path = "../../polygon-map/checks.rs"]
mod polygon_map;
#[path = "../../prefiltered-lines/checks.rs"]
mod prefiltered_lines;
#[path = "../../quality-filtering/checks.rs"]
mod quality_filtering;
#[path = "../../refraction/checks.rs"]
mod refraction;
#[path = "../../soft-shadows/checks.rs"]
mod soft_shadows;
#[path = "../../tiled-supersampling/checks.rs"]
mod tiled_supersampling;
#[path = "../../twinkle/checks.rs"]
mod twinkle;
#[path = "../../water/checks.rs"]
mod water;
