//! What the states mean for a pipeline and its samplers, in WebGPU's terms.
//!
//! Invariant: states that cannot change the picture do not change these values, so each is a cache key.
//! Enums serialise as WebGPU's JavaScript API spells them.

mod blend;
mod depth;
mod sampler;

pub use blend::{BlendComponent, BlendFactor, BlendOperation, BlendState};
pub use depth::{CompareFunction, DepthState, StencilFace, StencilOperation, StencilState};
use fxport_ir::Dimension;
use fxport_ir::effect::{Profile, Shader};
use fxport_ir::state::values::{Compare, Cull, Fill, Fog, PROJECTED, Shade};
use fxport_ir::state::{State, StateBlock};
use fxport_opt::{FogSource, Points, Variant};
pub(super) use sampler::sampler_variant;
pub use sampler::{AddressMode, FilterMode, SamplerState};
use serde::{Deserialize, Serialize};

/// The part of a render pipeline that device states decide. Front faces are clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineState {
    /// The same for every colour target.
    pub blend: Option<BlendState>,
    /// For each colour target: red is 1, green 2, blue 4 and alpha 8.
    pub write_masks: [u8; 4],
    pub depth: DepthState,
    pub stencil: Option<StencilState>,
    pub cull: CullMode,
    pub fill: Fill,
    pub sample_mask: u32,
}

/// `GPUCullMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CullMode {
    None,
    Front,
    Back,
}

impl PipelineState {
    pub(super) fn new(states: &StateBlock) -> Self {
        let masks = [
            State::ColorWriteEnable,
            State::ColorWriteEnable1,
            State::ColorWriteEnable2,
            State::ColorWriteEnable3,
        ];
        Self {
            blend: BlendState::new(states),
            write_masks: masks.map(|mask| states.number(mask, 0) as u8 & 0xF),
            depth: DepthState::new(states),
            stencil: StencilState::new(states),
            cull: match states.get(State::CullMode, 0) {
                Cull::None => CullMode::None,
                Cull::Cw => CullMode::Front,
                Cull::Ccw => CullMode::Back,
            },
            fill: states.get(State::FillMode, 0),
            // A block keeps 24 bits, and no target has that many samples.
            sample_mask: states.number(State::MultiSampleMask, 0) | 0xFF00_0000,
        }
    }
}

/// The part of a variant that render states decide; the caller adds the mesh, the targets and the samplers.
///
/// `pixel` is the pixel shader's profile, absent for fixed function. `points` says that points are drawn.
/// `encode_srgb` has every bit or none: clear those of the targets that encode by themselves.
pub(super) fn variant(states: &StateBlock, pixel: Option<Profile>, points: bool) -> Variant {
    let alpha_function = states.get(State::AlphaFunc, 0);
    Variant {
        depth_bias: !points
            && states.is_set(State::ZEnable, 0)
            && states.float(State::DepthBias, 0).is_normal(),
        alpha_test: (states.is_set(State::AlphaTestEnable, 0) && alpha_function != Compare::Always)
            .then_some(alpha_function),
        // From model 3 on, fog is the pixel shader's own job.
        fog: fog(states).filter(|_| pixel.is_none_or(|profile| profile.major < 3)),
        clip_planes: states.number(State::ClipPlaneEnable, 0) as u8 & 0x3F,
        flat_shading: states.get::<Shade>(State::ShadeMode, 0) == Shade::Flat,
        encode_srgb: if states.is_set(State::SrgbWriteEnable, 0) {
            0xF
        } else {
            0
        },
        points: points.then(|| Points {
            sprite: states.is_set(State::PointSpriteEnable, 0),
        }),
        ..Variant::default()
    }
}

/// [`Variant::divisors`] for a pixel shader. `texture` gives the kind of texture in a stage.
///
/// Only fixed function heeds the count in `TextureTransformFlags`; behind a vertex shader, the divisor is w.
pub(super) fn divisors(
    states: &StateBlock,
    pixel: &Shader,
    has_vertex_shader: bool,
    texture: impl Fn(u32) -> Option<Dimension>,
) -> [Option<u8>; 4] {
    [0, 1, 2, 3].map(|stage| {
        let flags = states.number(State::TextureTransformFlags, stage);
        if flags & PROJECTED == 0 || pixel.projectable >> stage & 1 == 0 {
            return None;
        }
        let count = if let (count @ 1..4, false) = (flags as u8, has_vertex_shader) {
            count
        } else {
            4
        };
        // Only in bytecode is a stage's number also that of its sampler.
        let dimension = texture(stage)
            .filter(|_| pixel.follows_textures())
            .unwrap_or(Dimension::D2);
        (dimension != Dimension::Cube && count > dimension.coordinates()).then_some(count - 1)
    })
}

/// Depends on `ProjectionTransform` too: Direct3D 9 fogs by w if that matrix has perspective, even under a
/// vertex shader.
fn fog(states: &StateBlock) -> Option<FogSource> {
    states
        .is_set(State::FogEnable, 0)
        .then(|| match states.get(State::FogTableMode, 0) {
            Fog::None => FogSource::Vertex,
            mode => FogSource::Table {
                mode,
                uses_w: has_perspective(states),
            },
        })
}

pub(super) fn has_perspective(states: &StateBlock) -> bool {
    let rows = &states.rows()[StateBlock::row_of(State::ProjectionTransform, 0)..][..4];
    rows.iter().map(|row| row[3]).ne([0.0, 0.0, 0.0, 1.0])
}
