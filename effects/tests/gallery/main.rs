//! The gallery's tests: what holds for every folder, and then each effect's own `checks.rs`.
//!
//! A check compares with a property or with a value computed on the CPU, never with a picture that fxport drew.

mod compare;
mod folders;

#[path = "../../bloom/checks.rs"]
mod bloom;
#[path = "../../electricity/checks.rs"]
mod electricity;
#[path = "../../hud-distortion/checks.rs"]
mod hud_distortion;
#[path = "../../motion-blur/checks.rs"]
mod motion_blur;
#[path = "../../twinkle/checks.rs"]
mod twinkle;
