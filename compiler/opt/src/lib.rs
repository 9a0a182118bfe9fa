//! The middle end: passes from IR to IR, a pass a file.
//!
//! A [`Linker`] copies what a program reaches out of its effect, and then works in two steps.
//!
//! 1. For each function and each set of deciding arguments: `specialise`, `fold`, `count_loops`, `lockstep`,
//!    `lookups` with `emulate`, and `dead_code`. Then `liveness` tells what a shader uses, and `link` writes entry
//!    points around it.
//! 2. Once for all programs: `unroll`, and the passes in `legalise`, which leave only what WGSL can say.
//!
//! Debug builds validate the IR after every pass.

#![allow(missing_docs, reason = "plain fields and variants explain themselves")]

mod count_loops;
mod dead_code;
mod deciders;
pub mod fixed;
mod fold;
mod helpers;
mod import;
mod legalise;
mod link;
mod liveness;
mod lockstep;
mod lookups;
mod objects;
mod ranges;
mod specialise;
mod summary;
mod unroll;
mod variant;
mod work;

use fxport_ir::diagnostic::Report;
use fxport_ir::{Form, Function, Module, validate};
pub use link::{
    Buffer, FRAGMENT_ENTRY, Linked, Linker, Listing, Program, ResourceSlot, ShaderSource, ShaderUsage,
    Uniform, UniformSource, VERTEX_ENTRY,
};
pub use lookups::SamplerUse;
pub use variant::{Attribute, AttributeKind, CLIP_POSITION, FogSource, Points, SamplerVariant, Variant};

/// Finds out what one shader uses.
pub fn usage(source: ShaderSource) -> Result<ShaderUsage, Report> {
    Linker::default().usage(source)
}

/// Stops a debug build if a pass has broken one of the IR's invariants.
fn check_pass(pass: &str, module: &Module, function: &Function, form: Form) {
    if cfg!(debug_assertions)
        && let Err(fault) = validate(module, function, form)
    {
        panic!("after the pass `{pass}`, {fault}");
    }
}
