//! The compiler's WebGPU states in wgpu's types, fitted to the targets and the device.
//!
//! A state that needs an attachment which the render pass lacks has no effect, as in Direct3D 9.

use fxport_compiler::device::pipeline;
use fxport_compiler::device::pipeline::{CullMode, SamplerState};
use fxport_compiler::port::manifest::Sampler;
use fxport_ir::Semantic;
use fxport_ir::state::values::Fill;
use wgpu::{Features, PolygonMode, PrimitiveTopology, TextureFormat};

use super::pipelines::PipelineKey;
use crate::error::{Error, Result};
use crate::vertex::VertexLayout;

/// Defines a function from one of the compiler's enums to the wgpu enum with the same variants.
macro_rules! same_variants {
    ($(fn $function:ident($from:ident) -> $to:ident { $($variant:ident),* })*) => {$(
        fn $function(value: pipeline::$from) -> wgpu::$to {
            match value {
                $(pipeline::$from::$variant => wgpu::$to::$variant),*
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

pub(super) fn primitive(key: &PipelineKey, features: Features) -> Result<wgpu::PrimitiveState> {
    let primitives = key.primitives;
    let (polygon_mode, feature) = match key.state.fill {
        Fill::Wireframe if has_triangles(key) => (PolygonMode::Line, Features::POLYGON_MODE_LINE),
        Fill::Point if has_triangles(key) => (PolygonMode::Point, Features::POLYGON_MODE_POINT),
        _ => (PolygonMode::Fill, Features::empty()),
    };
    if !features.contains(feature) {
        return Err(Error::MissingFeature {
            what: format!("`FillMode = {:?}`", key.state.fill),
            feature,
        });
    }
    Ok(wgpu::PrimitiveState {
        topology: if primitives.squares {
            PrimitiveTopology::TriangleStrip
        } else {
            primitives.topology
        },
        strip_index_format: primitives.strip_index_format,
        front_face: wgpu::FrontFace::Cw,
        cull_mode: match key.state.cull {
            CullMode::Front if has_triangles(key) => Some(wgpu::Face::Front),
            CullMode::Back if has_triangles(key) => Some(wgpu::Face::Back),
            _ => None,
        },
        polygon_mode,
        ..Default::default()
    })
}

fn has_triangles(key: &PipelineKey) -> bool {
    matches!(
        key.primitives.topology,
        PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip
    )
}

/// `written` has a bit for each target that the pixel stage writes; the others keep their contents.
pub(super) fn color_targets(
    key: &PipelineKey,
    written: u8,
    features: Features,
) -> Result<Vec<Option<wgpu::ColorTargetState>>> {
    let component = |component: pipeline::BlendComponent| wgpu::BlendComponent {
        src_factor: blend_factor(component.src_factor),
        dst_factor: blend_factor(component.dst_factor),
        operation: blend_operation(component.operation),
    };
    let blend = key.state.blend.map(|blend| wgpu::BlendState {
        color: component(blend.color),
        alpha: component(blend.alpha),
    });
    let target = |index: usize, format: TextureFormat| {
        let mask = key
            .state
            .write_masks
            .get(index)
            .filter(|_| written >> index & 1 != 0)
            .map_or(0, |&mask| mask);
        let blend = blend.filter(|_| mask != 0);
        let flags = format.guaranteed_format_features(features).flags;
        if blend.is_some() && !flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE) {
            let what = format!("`AlphaBlendEnable` on a {format:?} target");
            return Err(Error::MissingFeature {
                what,
                feature: Features::FLOAT32_BLENDABLE,
            });
        }
        Ok(wgpu::ColorTargetState {
            format,
            blend,
            write_mask: wgpu::ColorWrites::from_bits_truncate(mask.into()),
        })
    };
    let formats = key.formats.colors.iter().enumerate();
    formats
        .map(|(index, format)| format.map(|format| target(index, format)).transpose())
        .collect()
}

pub(super) fn depth_stencil(key: &PipelineKey) -> Option<wgpu::DepthStencilState> {
    let (format, depth) = (key.formats.depth_stencil?, key.state.depth);
    let face = |face: pipeline::StencilFace| wgpu::StencilFaceState {
        compare: compare(face.compare),
        fail_op: stencil_operation(face.fail_op),
        depth_fail_op: stencil_operation(face.depth_fail_op),
        pass_op: stencil_operation(face.pass_op),
    };
    let stencil = key
        .state
        .stencil
        .filter(|_| format.has_stencil_aspect())
        .map(|stencil| wgpu::StencilState {
            front: face(stencil.front),
            back: face(if has_triangles(key) {
                stencil.back
            } else {
                stencil.front
            }),
            read_mask: stencil.read_mask.into(),
            write_mask: if key.formats.writes_stencil {
                stencil.write_mask.into()
            } else {
                0
            },
        });
    let bias = wgpu::DepthBiasState {
        constant: 0,
        slope_scale: depth.slope_scale(),
        clamp: 0.0,
    };
    Some(wgpu::DepthStencilState {
        format,
        depth_write_enabled: format
            .has_depth_aspect()
            .then_some(depth.write && key.formats.writes_depth),
        depth_compare: format.has_depth_aspect().then_some(compare(depth.compare)),
        stencil: stencil.unwrap_or_default(),
        bias: if has_triangles(key) {
            bias
        } else {
            Default::default()
        },
    })
}

pub(super) fn multisample(key: &PipelineKey) -> wgpu::MultisampleState {
    let count = key.formats.samples;
    let mask = if count > 1 {
        key.state.sample_mask.into()
    } else {
        !0
    };
    wgpu::MultisampleState {
        count,
        mask,
        alpha_to_coverage_enabled: false,
    }
}

/// The attributes of each stream that are among `inputs`, whose positions are their locations.
pub(super) fn attributes(
    layout: &VertexLayout,
    inputs: &[Semantic],
) -> Vec<Vec<wgpu::VertexAttribute>> {
    let attribute = |element: &crate::vertex::Element| {
        let shader_location = inputs.iter().position(|input| *input == element.semantic)? as u32;
        Some(wgpu::VertexAttribute {
            format: element.format,
            offset: element.offset,
            shader_location,
        })
    };
    layout
        .streams
        .iter()
        .map(|stream| stream.elements.iter().filter_map(attribute).collect())
        .collect()
}

/// A stream that is not read needs no buffer.
pub(super) fn buffers<'a>(
    key: &PipelineKey,
    attributes: &'a [Vec<wgpu::VertexAttribute>],
) -> Vec<Option<wgpu::VertexBufferLayout<'a>>> {
    let streams = key.layout.streams.iter().zip(attributes);
    streams
        .map(|(stream, attributes)| {
            let step_mode = if key.primitives.squares {
                wgpu::VertexStepMode::Instance
            } else {
                stream.step_mode
            };
            (!attributes.is_empty()).then_some(wgpu::VertexBufferLayout {
                // A slow stream stands still during a call, and the recorder moves it between calls.
                array_stride: if stream.step_rate > 1 {
                    0
                } else {
                    stream.stride
                },
                step_mode,
                attributes,
            })
        })
        .collect()
}

/// With `compares`, the sampler is for a shadow map: a point is lit if its depth is at most the map's.
pub(super) fn sampler(state: SamplerState, compares: bool) -> wgpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v, address_mode_w] = state.address.map(address);
    wgpu::SamplerDescriptor {
        label: Some("fxport sampler"),
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mag_filter: filter(state.mag_filter),
        min_filter: filter(state.min_filter),
        mipmap_filter: mipmap_filter(state.mipmap_filter),
        lod_min_clamp: state.lod_min_clamp(),
        lod_max_clamp: state.lod_max_clamp(),
        compare: compares.then_some(wgpu::CompareFunction::LessEqual),
        anisotropy_clamp: state.max_anisotropy.into(),
        border_color: None,
    }
}

/// A sampler as a port's manifest lists it.
pub(super) fn listed_sampler(listed: &Sampler, compares: bool) -> wgpu::SamplerDescriptor<'static> {
    let usual = wgpu::SamplerDescriptor::default();
    wgpu::SamplerDescriptor {
        address_mode_u: listed.address_mode_u.map(address).unwrap_or_default(),
        address_mode_v: listed.address_mode_v.map(address).unwrap_or_default(),
        address_mode_w: listed.address_mode_w.map(address).unwrap_or_default(),
        mag_filter: listed.mag_filter.map(filter).unwrap_or_default(),
        min_filter: listed.min_filter.map(filter).unwrap_or_default(),
        mipmap_filter: listed.mipmap_filter.map(mipmap_filter).unwrap_or_default(),
        lod_min_clamp: listed.lod_min_clamp.unwrap_or(usual.lod_min_clamp),
        lod_max_clamp: listed.lod_max_clamp.unwrap_or(usual.lod_max_clamp),
        compare: compares.then_some(wgpu::CompareFunction::LessEqual),
        anisotropy_clamp: listed.max_anisotropy.unwrap_or(1),
        ..usual
    }
}
