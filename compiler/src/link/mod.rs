//! Joins a vertex shader, a pixel shader and a variant into one validated naga module.

mod variant;

pub use variant::{Attribute, AttributeKind, Channels, FogSource, Points, SamplerVariant, Variant};

use crate::diagnostic::Report;
use crate::effect::{CompiledEffect, Handle, Parameter, Shader, Stage, State};
use crate::ir::{Dimension, Id, Semantic};

pub const VERTEX_ENTRY: &str = "vs_main";
pub const FRAGMENT_ENTRY: &str = "fs_main";

/// A shader with the effect that holds it. A fixed-function stage is a small effect of its own.
#[derive(Clone, Copy)]
pub struct ShaderSource<'a> {
    pub effect: &'a CompiledEffect,
    pub shader: &'a Shader,
}

/// What a shader uses once dead code is left out. No variant changes it.
#[derive(Clone, Debug, Default)]
pub struct ShaderUsage {
    pub samplers: Vec<SamplerUse>,
    /// In source order.
    pub parameters: Vec<Id<Parameter>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerUse {
    pub sampler: Handle,
    /// The texture of `texture.Sample(sampler, …)`.
    pub texture: Option<Handle>,
    pub dimension: Dimension,
    /// The register that fxc gives it, as a position among `Slots::Samplers`.
    pub slot: u32,
}

pub struct LinkedPass {
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
    /// The vertex inputs; each one's position here is its location.
    pub attributes: Vec<Semantic>,
    /// The one uniform buffer, at group 0, binding 0. Empty if nothing reads one.
    pub uniforms: Vec<Uniform>,
    /// Entry `n` is a texture at group 1, binding `2n`, and its sampler at binding `2n + 1`.
    pub textures: Vec<(Stage, SamplerUse)>,
    /// A bit for each colour target that the fragment stage writes.
    pub targets: u8,
}

/// A run of rows to copy into the uniform buffer. Runs follow each other without gaps.
#[derive(Clone, Debug)]
pub struct Uniform {
    pub source: UniformSource,
    pub rows: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UniformSource {
    /// A parameter of the effect that holds this stage's shader. If one effect holds both, the stage is `Vertex`.
    Parameter(Stage, Id<Parameter>),
    /// The rows of a `StateBlock` from this slot on.
    State(State, u32),
}

pub fn usage(_source: ShaderSource) -> Result<ShaderUsage, Report> {
    Err(Report::error("linking is not built yet"))
}

pub fn link(_vertex: ShaderSource, _pixel: ShaderSource, _variant: &Variant) -> Result<LinkedPass, Report> {
    Err(Report::error("linking is not built yet"))
}
