//! The record of a draw's blend, depth, stencil and rasteriser states, fitted to its targets.

#![allow(missing_docs, reason = "plain fields and variants have WebGPU's names")]

use fxport_compiler::device::identity::fingerprint;
use fxport_compiler::device::{self, DrawOptions, pipeline, values};

use super::{Program, same_variants};

/// The states that belong in a pipeline object. Front faces are clockwise. Later versions may add fields at
/// the end.
#[repr(C)]
pub struct Pipeline {
    /// Equal for draws with the same program, vertex layout and fields below. Keep your pipeline object under it,
    /// together with your target formats, topology and vertex offsets if those vary.
    pub id: u64,
    /// The same for every colour target.
    pub blend_enabled: bool,
    pub color_blend: Blend,
    pub alpha_blend: Blend,
    /// For each colour target: red is 1, green 2, blue 4 and alpha 8.
    pub write_masks: [u8; 4],
    pub depth_compare: Compare,
    pub depth_write: bool,
    /// The shaders add the constant bias.
    pub depth_bias_slope_scale: f32,
    pub stencil_enabled: bool,
    pub stencil_front: StencilFace,
    pub stencil_back: StencilFace,
    pub stencil_read_mask: u8,
    pub stencil_write_mask: u8,
    pub cull: Cull,
    pub fill: Fill,
    /// For multisampled targets only.
    pub sample_mask: u32,
}

/// How to blend the colour, or the alpha.
#[repr(C)]
pub struct Blend {
    pub src_factor: BlendFactor,
    pub dst_factor: BlendFactor,
    pub operation: BlendOperation,
}

/// The stencil test of front faces, or of back faces.
#[repr(C)]
pub struct StencilFace {
    pub compare: Compare,
    pub fail_op: StencilOperation,
    pub depth_fail_op: StencilOperation,
    pub pass_op: StencilOperation,
}

#[repr(i32)]
pub enum BlendFactor {
    Zero = 0,
    One = 1,
    Src = 2,
    OneMinusSrc = 3,
    SrcAlpha = 4,
    OneMinusSrcAlpha = 5,
    Dst = 6,
    OneMinusDst = 7,
    DstAlpha = 8,
    OneMinusDstAlpha = 9,
    SrcAlphaSaturated = 10,
    Constant = 11,
    OneMinusConstant = 12,
}

#[repr(i32)]
pub enum BlendOperation {
    Add = 0,
    Subtract = 1,
    ReverseSubtract = 2,
    Min = 3,
    Max = 4,
}

#[repr(i32)]
pub enum Compare {
    Never = 0,
    Less = 1,
    Equal = 2,
    LessEqual = 3,
    Greater = 4,
    NotEqual = 5,
    GreaterEqual = 6,
    Always = 7,
}

#[repr(i32)]
pub enum StencilOperation {
    Keep = 0,
    Zero = 1,
    Replace = 2,
    Invert = 3,
    IncrementClamp = 4,
    DecrementClamp = 5,
    IncrementWrap = 6,
    DecrementWrap = 7,
}

/// The faces that are dropped.
#[repr(i32)]
pub enum Cull {
    None = 0,
    Front = 1,
    Back = 2,
}

#[repr(i32)]
pub enum Fill {
    Solid = 0,
    Wireframe = 1,
    Point = 2,
}

same_variants! {
    pipeline::BlendFactor => BlendFactor {
        Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha Dst OneMinusDst DstAlpha OneMinusDstAlpha
        SrcAlphaSaturated Constant OneMinusConstant
    }
    pipeline::BlendOperation => BlendOperation { Add Subtract ReverseSubtract Min Max }
    pipeline::CompareFunction => Compare { Never Less Equal LessEqual Greater NotEqual GreaterEqual Always }
    pipeline::StencilOperation => StencilOperation {
        Keep Zero Replace Invert IncrementClamp DecrementClamp IncrementWrap DecrementWrap
    }
    pipeline::CullMode => Cull { None Front Back }
    values::Fill => Fill { Solid Wireframe Point }
}

impl Pipeline {
    /// As in Direct3D 9, a state has no effect without its buffer, and only triangles have faces.
    pub(super) fn new(
        state: pipeline::PipelineState,
        program: &Program,
        options: &DrawOptions,
    ) -> Self {
        let has_faces = options.primitive == device::Primitive::Triangles;
        let depth = options.depth_target.then_some(state.depth);
        let stencil = state.stencil.filter(|_| options.depth_target);
        let written = |target: usize| program.color_targets >> target & 1 != 0;
        Self {
            id: fingerprint(&(program.id, state, options)),
            blend_enabled: state.blend.is_some(),
            color_blend: Blend::new(state.blend.map(|blend| blend.color)),
            alpha_blend: Blend::new(state.blend.map(|blend| blend.alpha)),
            write_masks: [0, 1, 2, 3].map(|target| {
                if written(target) {
                    state.write_masks[target]
                } else {
                    0
                }
            }),
            depth_compare: depth.map_or(Compare::Always, |depth| depth.compare.into()),
            depth_write: depth.is_some_and(|depth| depth.write),
            depth_bias_slope_scale: depth
                .filter(|_| has_faces)
                .map_or(0.0, |depth| depth.slope_scale()),
            stencil_enabled: stencil.is_some(),
            stencil_front: StencilFace::new(stencil.map(|it| it.front)),
            stencil_back: StencilFace::new(
                stencil.map(|it| if has_faces { it.back } else { it.front }),
            ),
            stencil_read_mask: stencil.map_or(0, |stencil| stencil.read_mask),
            stencil_write_mask: stencil.map_or(0, |stencil| stencil.write_mask),
            cull: if has_faces {
                state.cull.into()
            } else {
                Cull::None
            },
            fill: if has_faces {
                state.fill.into()
            } else {
                Fill::Solid
            },
            sample_mask: state.sample_mask,
        }
    }
}

impl Blend {
    fn new(component: Option<pipeline::BlendComponent>) -> Self {
        Self {
            src_factor: component.map_or(BlendFactor::One, |it| it.src_factor.into()),
            dst_factor: component.map_or(BlendFactor::Zero, |it| it.dst_factor.into()),
            operation: component.map_or(BlendOperation::Add, |it| it.operation.into()),
        }
    }
}

impl StencilFace {
    fn new(face: Option<pipeline::StencilFace>) -> Self {
        let keep = [pipeline::StencilOperation::Keep; 3];
        let [fail_op, depth_fail_op, pass_op] = face
            .map_or(keep, |it| [it.fail_op, it.depth_fail_op, it.pass_op])
            .map(Into::into);
        Self {
            compare: face.map_or(Compare::Always, |it| it.compare.into()),
            fail_op,
            depth_fail_op,
            pass_op,
        }
    }
}
