//! The back end for Direct3D 9 itself: shader bytecode, and `fx_2_0` binaries.
//!
//! ```text
//! typed IR ─ evaluate ─ graph ─ combine ─┬─ machine ───┬─ Program ─ effect
//!                                        └─ preshader ─┘
//! ```
//!
//! `evaluate` inlines, unrolls and flattens into a `graph` of single numbers, in which equal values are one node.
//! What depends only on parameters goes to the `preshader`. `machine` makes vector instructions of the rest, and
//! gives them registers. `shader` tries again with other tactics while the result does not fit its profile.
//!
//! Invariant: a generated shader keeps to its profile's rules and limits, or is not written.

#![allow(missing_docs, reason = "plain fields and variants explain themselves")]

mod effect;
mod evaluate;
mod graph;
mod limits;
mod machine;
mod model;
mod parameters;
mod preshader;
mod samplers;
mod shader;

pub use effect::EffectBinary;
use fxport_bytecode::fault::Fault;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Shader};

use self::parameters::Parameters;
use self::shader::Generator;

/// Writes a whole effect as an `fx_2_0` binary.
pub fn write_effect(effect: &EffectData) -> Result<EffectBinary, Report> {
    effect::write(Generator {
        parameters: &Parameters::new(effect).map_err(report)?,
        has_preshaders: true,
        work: 0,
    })
}

/// Writes one of an effect's shaders as the tokens that a device takes, with a constant table and no preshader.
pub fn write_shader(effect: &EffectData, shader: &Shader) -> Result<Vec<u8>, Report> {
    let parameters = &Parameters::new(effect).map_err(report)?;
    Ok(Generator {
        parameters,
        has_preshaders: false,
        work: 0,
    }
    .shader(shader)?
    .tokens)
}

fn report(fault: Fault) -> Report {
    fault.into_report("".as_ref())
}
