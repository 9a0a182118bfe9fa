//! The back ends. Each only translates IR that the middle end has legalised.

#![allow(missing_docs, reason = "plain fields and variants explain themselves")]

mod built_ins;
mod layout;
pub mod naga;
pub mod wgsl;

/// No target has a literal for an infinity or for NaN.
fn finite(number: f64) -> f32 {
    if number.is_nan() {
        0.0
    } else {
        (number as f32).clamp(f32::MIN, f32::MAX)
    }
}
