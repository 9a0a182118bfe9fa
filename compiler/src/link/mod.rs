//! Joins a vertex shader, a pixel shader and a variant into one validated naga module.

mod interface;
mod padding;
mod pixel;
mod registers;
#[cfg(test)]
mod tests;
mod variant;
mod varyings;
mod vertex;

use bumpalo::Bump;
use naga::valid::{Capabilities, ValidationFlags, Validator};
pub use variant::{Attribute, AttributeKind, Channels, FogSource, Points, SamplerVariant, Variant};

use crate::diagnostic::Report;
use crate::effect::{CompiledEffect, Handle, Parameter, Shader, Stage, State};
use crate::ir::{Dimension, ExprKind, Id, Semantic, with_deep_stack};
use crate::lower::{Body, Lowered, Output, SamplerPlan, Unit};
use crate::source::Span;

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
    /// The operations that it took to find out.
    pub(crate) work: usize,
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
    /// The operations that it took to lower.
    pub(crate) work: usize,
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

/// Enough scratch memory for most passes.
const ARENA_BYTES: usize = 16 << 10;

/// Lowers one shader alone, to learn what it uses.
pub fn usage(source: ShaderSource) -> Result<ShaderUsage, Report> {
    let arena = Bump::with_capacity(ARENA_BYTES);
    let output = Output::new(&arena, false);
    let stage = source.shader.profile.stage;
    let unit = Unit::new(&output, source.effect, stage);
    Body::new(&unit, stage, None).run_alone(source.shader);
    let lowered = output.finish()?;
    let parameters = lowered.uniforms.iter().filter_map(|uniform| match uniform.source {
        UniformSource::Parameter(_, parameter) => Some(parameter),
        UniformSource::State(..) => None,
    });
    let mut parameters: Vec<_> = parameters.collect();
    let samplers = registers::assign(source, &lowered.lookups)?;
    for used in &samplers {
        parameters.extend(source.effect.sampler(used.sampler).and_then(|sampler| sampler.parameter));
        parameters.extend(used.texture.and_then(|texture| Some(source.effect.texture(texture)?.parameter)));
    }
    parameters.sort_by_key(|parameter| parameter.index());
    parameters.dedup();
    Ok(ShaderUsage { samplers, parameters, work: lowered.work })
}

/// [`ShaderUsage::samplers`] alone, which is quick to find for the many shaders that sample nothing.
pub(crate) fn samplers(source: ShaderSource) -> Result<ShaderUsage, Report> {
    let module = &source.effect.module;
    let (mut roots, mut samples) = (source.shader.arguments.clone(), false);
    for statement in &module.functions[source.shader.function].body {
        statement.for_each_expression(&mut |expr| roots.push(expr));
    }
    let mut visited = 0;
    module.for_each_reachable(roots, |expr| {
        visited += 1;
        samples |= matches!(expr.kind, ExprKind::Sample(_));
    });
    let usage = if samples { usage(source)? } else { ShaderUsage::default() };
    Ok(ShaderUsage { work: usage.work + visited / 8, ..usage })
}

/// Builds and validates the module of one pass.
pub fn link(vertex: ShaderSource, pixel: ShaderSource, variant: &Variant) -> Result<LinkedPass, Report> {
    let sources = [vertex, pixel];
    // Slots follow from the lowered code, and emulating a sampler needs its slot. Most passes emulate
    // nothing and have no dead samples to drop, so one lowering does for them.
    let is_plain = variant.samplers.iter().all(|sampler| *sampler == SamplerVariant::default());
    let first = if is_plain { Some(lower(sources, variant, [None; 2])?) } else { None };
    let live = |source| match &first {
        Some(first) => registers::assign(source, &first.lowered.lookups),
        None => samplers(source).map(|usage| usage.samplers),
    };
    let live = [live(vertex)?, live(pixel)?];
    let Stages { lowered: Lowered { module, uniforms, lookups, work }, attributes, targets } = match first {
        Some(first) if first.lowered.lookups.iter().all(|lookup| lookup.is_live) => first,
        _ => lower(sources, variant, live.each_ref().map(|live| Some((&live[..], &variant.samplers))))?,
    };
    let textures = lookups.iter().filter_map(|lookup| {
        let mut live = live[lookup.stage as usize].iter();
        let used = *live.find(|used| used.reads_like(lookup.used))?;
        let dimension = variant.samplers[used.slot as usize].dimension.unwrap_or(used.dimension);
        Some((lookup.stage, SamplerUse { dimension, ..used }))
    });
    let info = validate(&module, pixel.shader.span)?;
    Ok(LinkedPass { module, info, attributes, uniforms, textures: textures.collect(), targets, work })
}

impl SamplerUse {
    /// Whether the two differ in their slots at most.
    pub(crate) fn reads_like(self, other: Self) -> bool {
        Self { slot: other.slot, ..self } == other
    }
}

struct Stages {
    lowered: Lowered,
    attributes: Vec<Semantic>,
    targets: u8,
}

fn lower(
    [vertex, pixel]: [ShaderSource; 2],
    variant: &Variant,
    plans: [SamplerPlan; 2],
) -> Result<Stages, Report> {
    let arena = Bump::with_capacity(ARENA_BYTES);
    let output = Output::new(&arena, variant.unrolls);
    let vertex_unit = Unit::new(&output, vertex.effect, Stage::Vertex);
    let other_unit = Unit::new(&output, pixel.effect, Stage::Pixel);
    let pixel_unit = if std::ptr::eq(vertex.effect, pixel.effect) { &vertex_unit } else { &other_unit };
    // What the pixel shader reads decides what the vertex stage hands on.
    let body = Body::new(pixel_unit, Stage::Pixel, plans[Stage::Pixel as usize]);
    let (varyings, targets) = pixel::write(&body, pixel.shader, vertex.shader, variant);
    let body = Body::new(&vertex_unit, Stage::Vertex, plans[Stage::Vertex as usize]);
    let attributes = vertex::write(&body, vertex.shader, variant, &varyings);
    Ok(Stages { lowered: output.finish()?, attributes, targets })
}

fn validate(module: &naga::Module, span: Span) -> Result<naga::valid::ModuleInfo, Report> {
    let validate =
        || Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).map_err(Box::new);
    // naga recurses over blocks. Few passes nest deeply, and a fresh stack would slow the others down.
    let is_deep = module.functions.iter().any(|(_, function)| nests_beyond(&function.body, 8));
    let outcome = if is_deep { with_deep_stack(validate) } else { validate() };
    outcome.map_err(|error| {
        let causes =
            std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
        let causes: Vec<_> = causes.map(ToString::to_string).collect();
        Report::error(format!("fxport made an invalid module of this pass: {}", causes.join(": ")))
            .at(span)
            .help("this is a bug in fxport, not in the effect; please report it")
    })
}

fn nests_beyond(block: &naga::Block, levels: u32) -> bool {
    let deep = |inner| levels == 0 || nests_beyond(inner, levels - 1);
    block.iter().any(|statement| match statement {
        naga::Statement::If { accept, reject, .. } => deep(accept) || deep(reject),
        naga::Statement::Loop { body, continuing, .. } => deep(body) || deep(continuing),
        naga::Statement::Switch { cases, .. } => cases.iter().any(|case| deep(&case.body)),
        _ => false,
    })
}
