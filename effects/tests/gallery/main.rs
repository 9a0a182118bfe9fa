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
#[path = "../../prefiltered-lines/checks.rs"]
mod prefiltered_lines;
#[path = "../../quality-filtering/checks.rs"]
mod quality_filtering;
#[path = "../../twinkle/checks.rs"]
mod twinkle;
