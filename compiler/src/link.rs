//! Links one program at a time, for a host that builds them as it draws.

use crate::back::naga::{Validated, lower};
use crate::diagnostic::Report;
use crate::opt::Linker;
pub use crate::opt::{
    Attribute, AttributeKind, Channels, FRAGMENT_ENTRY, FogSource, Points, Program, SamplerUse,
    SamplerVariant, ShaderSource, ShaderUsage, Uniform, UniformSource, VERTEX_ENTRY, Variant,
};

/// Finds out what one shader uses.
pub fn usage(source: ShaderSource) -> Result<ShaderUsage, Report> {
    Linker::default().usage(source)
}

/// Builds and validates the module of one program.
pub fn link(
    vertex: ShaderSource,
    pixel: ShaderSource,
    variant: &Variant,
) -> Result<(Program, Validated), Report> {
    let mut linker = Linker::default();
    let program = linker.add(vertex, pixel, variant)?;
    let linked = linker.finish()?;
    Ok((program, lower(&linked.module, &linked.listing(0..1))?))
}
