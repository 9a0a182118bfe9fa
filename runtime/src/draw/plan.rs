//! Reads the states once, and works out everything that draws under those states need.

use std::ops::Range;
use std::sync::Arc;

use fxport_compiler::effect::Slots;
use fxport_compiler::fixed::{FixedPixel, FixedVertex, Mesh, PixelInputs, STAGES};
use fxport_compiler::ir::{Dimension, Usage};
use fxport_compiler::link::{Attribute, Variant};
use fxport_compiler::pipeline::{self, BlendFactor, PipelineState};
use fxport_compiler::{Stage, State};
use wgpu::{IndexFormat, PrimitiveTopology, TextureSampleType, VertexStepMode};

use super::bindings::{self, Bindings};
use super::pipelines::{Pipeline, PipelineKey, Pipelines};
use super::program::{Program, ProgramKey, StageKey};
use super::targets::Targets;
use crate::error::{Error, Result};
use crate::states::States;
use crate::vertex::{Stream, VertexLayout};

/// Everything that decides a plan.
pub(super) struct Request<'a> {
    pub states: &'a States,
    pub targets: &'a Targets,
    pub layout: &'a VertexLayout,
    pub primitives: Primitives,
    pub style: Style,
}

/// What a host chooses for all the shaders of a context.
#[derive(Clone, Copy, Hash)]
pub(super) struct Style {
    pub half_pixel: bool,
    pub unrolls: bool,
}

/// How vertices become primitives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Primitives {
    pub topology: PrimitiveTopology,
    pub strip_index_format: Option<IndexFormat>,
    /// WebGPU's points are one pixel, so each point is drawn as an instance of a square.
    pub squares: bool,
}

pub(super) struct Plan {
    pub program: Arc<Program>,
    pub pipeline: Pipeline,
    pub bindings: Bindings,
    /// The streams that the vertex stage reads.
    pub streams: Vec<StreamUse>,
    pub uses_blend_constant: bool,
    pub uses_stencil: bool,
    /// Whether something other than `PointSize` shapes points.
    pub shapes_points: bool,
}

pub(super) struct StreamUse {
    pub slot: usize,
    pub stride: u64,
    /// The bytes read of each vertex.
    pub reach: u64,
    pub per_instance: bool,
}

impl Primitives {
    /// `index_format` is absent for a draw without indices.
    #[inline]
    pub fn new(
        topology: PrimitiveTopology,
        index_format: Option<IndexFormat>,
        instances: &Range<u32>,
        layout: &VertexLayout,
    ) -> Self {
        let squares = topology == PrimitiveTopology::PointList
            && index_format.is_none()
            && instances.len() == 1
            && layout.streams.iter().all(|stream| stream.step_mode == VertexStepMode::Vertex);
        Self { topology, strip_index_format: index_format.filter(|_| topology.is_strip()), squares }
    }

    #[inline]
    pub fn bits(self) -> u64 {
        let index_format = self.strip_index_format.map_or(0, |format| format as u64 + 1);
        (self.topology as u64) << 3 | index_format << 1 | u64::from(self.squares)
    }
}

impl Plan {
    #[cold]
    pub fn new(request: &Request, pipelines: &mut Pipelines) -> Result<Self> {
        let Request { states, targets, layout, primitives, .. } = *request;
        if let Some(index) = targets.formats.stray {
            return Err(Error::target(format!(
                "`with_format` names colour attachment {index}, which is missing"
            )));
        }
        let program = pipelines.program(program_key(request), states)?;
        let bindings = Bindings::new(&program, states, pipelines)?;
        let state = PipelineState::new(&states.block);
        let key = PipelineKey {
            program: program.number,
            state,
            layout: layout.clone(),
            formats: targets.formats.clone(),
            primitives,
            textures: bindings.layout_entries(),
        };
        let components = state.blend.into_iter().flat_map(|blend| [blend.color, blend.alpha]);
        let mut factors = components.flat_map(|component| [component.src_factor, component.dst_factor]);
        let streams = layout.streams.iter().enumerate();
        Ok(Self {
            pipeline: pipelines.pipeline(key, &program)?,
            bindings,
            streams: streams.filter_map(|(slot, stream)| StreamUse::new(slot, stream, &program)).collect(),
            uses_blend_constant: factors
                .any(|factor| matches!(factor, BlendFactor::Constant | BlendFactor::OneMinusConstant)),
            uses_stencil: state.stencil.is_some(),
            shapes_points: shapes_points(request),
            program,
        })
    }
}

impl StreamUse {
    fn new(slot: usize, stream: &Stream, program: &Program) -> Option<Self> {
        let read = stream.elements.iter().filter(|element| program.attributes.contains(&element.semantic));
        let reach = read.map(|element| element.offset.saturating_add(element.format.size())).max()?;
        Some(Self {
            slot,
            stride: stream.stride,
            reach,
            per_instance: stream.step_mode == VertexStepMode::Instance,
        })
    }
}

fn program_key(request: &Request) -> ProgramKey {
    let Request { states, layout, .. } = *request;
    let mut variant = variant(request);
    let textures: [_; STAGES] =
        std::array::from_fn(|stage| Some(states.textures[stage].as_ref()?.dimension()));
    let mut reads = Vec::<(u32, Dimension)>::new();
    for shader in states.stages.iter().filter_map(|stage| stage.shader.as_ref()) {
        reads.extend(shader.usage.samplers.iter().map(|used| (used.slot, used.dimension)));
    }
    let (pixel, wanted) = match &states.stages[Stage::Pixel as usize].shader {
        Some(shader) => (StageKey::Shader(shader.identity.number()), PixelInputs::of(shader.source().shader)),
        None => {
            let fixed = FixedPixel::new(&states.block, textures);
            reads.extend((0..).zip(textures).filter_map(|(slot, dimension)| Some((slot, dimension?))));
            (StageKey::Fixed(fixed), fixed.inputs())
        }
    };
    let pixel_shader = states.stages[Stage::Pixel as usize].shader.as_ref();
    let follows_textures = pixel_shader.is_some_and(|shader| shader.source().shader.follows_textures());
    for (slot, assumed) in reads {
        let follows_texture = follows_textures && slot < Slots::FIRST_VERTEX_SAMPLER;
        variant.samplers[slot as usize] = bindings::variant(states, slot, assumed, follows_texture);
    }
    let mesh = Mesh::new(layout.elements().map(|element| (&element.semantic, element.components())));
    let mut attributes = layout.attributes();
    // Direct3D 9 skips the vertex shader for vertices that are transformed already.
    let vertex_shader = states.stages[Stage::Vertex as usize].shader.as_ref().filter(|_| !mesh.transformed);
    if let Some(pixel) = pixel_shader {
        let (shader, texture) = (pixel.source().shader, |stage| textures[stage as usize]);
        variant.divisors = pipeline::divisors(&states.block, shader, vertex_shader.is_some(), texture);
    }
    let vertex = match vertex_shader {
        Some(shader) => {
            let inputs = &shader.source().shader.inputs;
            attributes
                .retain(|Attribute { semantic, .. }| inputs.iter().any(|input| input.semantic == *semantic));
            StageKey::Shader(shader.identity.number())
        }
        None => StageKey::Fixed(FixedVertex::new(&states.block, &mesh, wanted, &variant)),
    };
    attributes.sort_by(|left, right| left.semantic.cmp(&right.semantic));
    ProgramKey { vertex, pixel, variant: Variant { attributes: Some(attributes), ..variant } }
}

/// The variant, but for its attributes and samplers.
fn variant(request: &Request) -> Variant {
    let (states, formats) = (request.states, &request.targets.formats);
    let pixel =
        states.stages[Stage::Pixel as usize].shader.as_ref().map(|shader| shader.source().shader.profile);
    let variant = pipeline::variant(&states.block, pixel, request.primitives.squares);
    let holds_floats = |format: wgpu::TextureFormat| {
        matches!(format.sample_type(None, None), Some(TextureSampleType::Float { .. }))
    };
    // Direct3D 9 encodes only for 8-bit targets, and an sRGB view does it by itself.
    let needs_encoding = |format: wgpu::TextureFormat| format.add_srgb_suffix() != format;
    let depth_target = formats.depth_stencil.is_some_and(|format| format.has_depth_aspect());
    Variant {
        half_pixel: request.style.half_pixel,
        unrolls: request.style.unrolls,
        targets: Some(formats.color_bits(holds_floats)),
        depth_target,
        // Direct3D 9 biases neither lines nor points.
        depth_bias: variant.depth_bias && depth_target && request.primitives.topology.is_triangles(),
        encode_srgb: variant.encode_srgb & formats.color_bits(needs_encoding),
        ..variant
    }
}

fn shapes_points(Request { states, layout, .. }: &Request) -> bool {
    let sized = match &states.stages[Stage::Vertex as usize].shader {
        Some(shader) => {
            shader.source().shader.outputs.iter().any(|output| output.semantic.usage == Usage::PointSize)
        }
        None => {
            states.block.is_set(State::PointScaleEnable, 0)
                || layout.elements().any(|element| element.semantic.usage == Usage::PointSize)
        }
    };
    sized || states.block.is_set(State::PointSpriteEnable, 0)
}
