//! The device model's WebGPU states in Bevy's types, fitted to a surface.

use bevy::render::render_resource as gpu;
use bevy::render::render_resource::{PolygonMode, TextureFormat, WgpuFeatures};
use fxport_compiler::device::pipeline::{self, CullMode, PipelineState, SamplerState};
use fxport_compiler::device::values::Fill;

use super::error::{Error, Result};
use super::pipelines::{Primitives, Surface};

/// Defines a function from one of the device model's enums to Bevy's enum with the same variants.
macro_rules! same_variants {
    ($(fn $function:ident($from:ident) -> $to:ident { $($variant:ident),* })*) => {$(
        fn $function(value: pipeline::$from) -> gpu::$to {
            match value {
                $(pipeline::$from::$variant => gpu::$to::$variant),*
            }
        }
    )*};
}

same_variants! {
    fn blend_factor(BlendFactor) -> BlendFactor {
        Zero, One, Src, OneMinusSrc, SrcAlpha, OneMinusSrcAlpha, Dst, OneMinusDst, DstAlpha, OneMinusDstAlpha,
        SrcAlphaSaturated, Constant, OneMinusConstant
    }
    fn blend_operation(BlendOperation) -> BlendOperation { Add, Subtract, ReverseSubtract, Min, Max }
    fn compare(CompareFunction) -> CompareFunction {
        Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always
    }
    fn stencil_operation(StencilOperation) -> StencilOperation {
        Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap
    }
    fn address(AddressMode) -> AddressMode { ClampToEdge, Repeat, MirrorRepeat }
    fn filter(FilterMode) -> FilterMode { Nearest, Linear }
    fn mipmap_filter(FilterMode) -> MipmapFilterMode { Nearest, Linear }
}

pub(super) fn primitive(
    state: &PipelineState,
    primitives: Primitives,
    surface: &Surface,
    features: WgpuFeatures,
) -> Result<gpu::PrimitiveState> {
    let (polygon_mode, feature) = match state.fill {
        Fill::Wireframe if primitives.are_triangles() => {
            (PolygonMode::Line, WgpuFeatures::POLYGON_MODE_LINE)
        }
        Fill::Point if primitives.are_triangles() => {
            (PolygonMode::Point, WgpuFeatures::POLYGON_MODE_POINT)
        }
        _ => (PolygonMode::Fill, WgpuFeatures::empty()),
    };
    if !features.contains(feature) {
        return Err(Error::Unsupported(format!(
            "this GPU cannot draw with `FillMode = {:?}`",
            state.fill
        )));
    }
    Ok(gpu::PrimitiveState {
        topology: if primitives.are_squares() {
            gpu::PrimitiveTopology::TriangleStrip
        } else {
            primitives.topology
        },
        strip_index_format: primitives
            .index_format
            .filter(|_| primitives.topology.is_strip()),
        // What Bevy takes for the front of a mesh is what an effect calls clockwise.
        front_face: if surface.is_mirrored {
            gpu::FrontFace::Cw
        } else {
            gpu::FrontFace::Ccw
        },
        cull_mode: match state.cull {
            CullMode::Front if primitives.are_triangles() => Some(gpu::Face::Front),
            CullMode::Back if primitives.are_triangles() => Some(gpu::Face::Back),
            _ => None,
        },
        polygon_mode,
        ..Default::default()
    })
}

pub(super) fn color_target(
    state: &PipelineState,
    format: TextureFormat,
    is_written: bool,
    features: WgpuFeatures,
) -> Result<gpu::ColorTargetState> {
    let component = |component: pipeline::BlendComponent| gpu::BlendComponent {
        src_factor: blend_factor(component.src_factor),
        dst_factor: blend_factor(component.dst_factor),
        operation: blend_operation(component.operation),
    };
    let mask = if is_written { state.write_masks[0] } else { 0 };
    let blend = state.blend.filter(|_| mask != 0);
    if blend.is_some()
        && !format
            .guaranteed_format_features(features)
            .flags
            .contains(gpu::TextureFormatFeatureFlags::BLENDABLE)
    {
        return Err(Error::Unsupported(format!(
            "this GPU cannot blend into a {format:?} target"
        )));
    }
    Ok(gpu::ColorTargetState {
        format,
        blend: blend.map(|blend| gpu::BlendState {
            color: component(blend.color),
            alpha: component(blend.alpha),
        }),
        write_mask: gpu::ColorWrites::from_bits_truncate(mask.into()),
    })
}

/// Every depth buffer here is reversed, as Bevy's are, so the test and the bias are mirrored.
pub(super) fn depth_stencil(
    state: &PipelineState,
    format: TextureFormat,
    primitives: Primitives,
) -> gpu::DepthStencilState {
    use gpu::CompareFunction::{Greater, GreaterEqual, Less, LessEqual};
    let face = |face: pipeline::StencilFace| gpu::StencilFaceState {
        compare: compare(face.compare),
        fail_op: stencil_operation(face.fail_op),
        depth_fail_op: stencil_operation(face.depth_fail_op),
        pass_op: stencil_operation(face.pass_op),
    };
    let stencil = state
        .stencil
        .filter(|_| format.has_stencil_aspect())
        .map(|stencil| gpu::StencilState {
            front: face(stencil.front),
            back: face(stencil.back),
            read_mask: stencil.read_mask.into(),
            write_mask: stencil.write_mask.into(),
        });
    let slope_scale = if primitives.are_triangles() {
        0.0 - state.depth.slope_scale()
    } else {
        0.0
    };
    gpu::DepthStencilState {
        format,
        depth_write_enabled: Some(state.depth.write),
        depth_compare: Some(match compare(state.depth.compare) {
            Less => Greater,
            LessEqual => GreaterEqual,
            Greater => Less,
            GreaterEqual => LessEqual,
            symmetric => symmetric,
        }),
        stencil: stencil.unwrap_or_default(),
        bias: gpu::DepthBiasState {
            constant: 0,
            slope_scale,
            clamp: 0.0,
        },
    }
}

pub(super) fn multisample(state: &PipelineState, count: u32) -> gpu::MultisampleState {
    let mask = if count > 1 {
        state.sample_mask.into()
    } else {
        !0
    };
    gpu::MultisampleState {
        count,
        mask,
        alpha_to_coverage_enabled: false,
    }
}

pub(super) fn sampler(state: SamplerState) -> gpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v, address_mode_w] = state.address.map(address);
    gpu::SamplerDescriptor {
        label: Some("fxport sampler"),
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mag_filter: filter(state.mag_filter),
        min_filter: filter(state.min_filter),
        mipmap_filter: mipmap_filter(state.mipmap_filter),
        lod_min_clamp: state.lod_min_clamp(),
        lod_max_clamp: state.lod_max_clamp(),
        anisotropy_clamp: state.max_anisotropy.into(),
        ..Default::default()
    }
}
