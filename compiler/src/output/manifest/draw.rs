//! The manifest's draws: a program and the device's states, as pieces of WebGPU's own descriptors.

use serde::Serialize;

use super::program::state_name;
use super::{Numbers, Object};
use crate::effect::values::Fill;
use crate::effect::{CompiledEffect, Row, Slots, Stage, State, StateBlock};
use crate::link::{SamplerUse, UniformSource};
use crate::output::programs::Program;
use crate::pipeline::{
    AddressMode, BlendState, CompareFunction, CullMode, FilterMode, PipelineState, SamplerState, StencilFace,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::output) struct Draw<'a> {
    pub program: usize,
    primitive: Primitive,
    fill_mode: &'static str,
    depth_stencil: DepthStencil,
    sample_mask: u32,
    targets: Vec<Option<ColorTarget>>,
    blend_constant: Numbers<[Row; 1]>,
    stencil_reference: u8,
    /// The values of the program's `uniforms.states`.
    states: Object<String, Numbers<Vec<Row>>>,
    /// What to bind to each of the program's `textures`.
    textures: Vec<Texture<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Primitive {
    front_face: &'static str,
    cull_mode: CullMode,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DepthStencil {
    depth_compare: CompareFunction,
    depth_write_enabled: bool,
    depth_bias: i32,
    depth_bias_slope_scale: f32,
    #[serde(flatten)]
    stencil: Option<Stencil>,
}

#[derive(Serialize)]
struct Stencil {
    #[serde(rename = "stencilFront")]
    front: StencilFace,
    #[serde(rename = "stencilBack")]
    back: StencilFace,
    #[serde(rename = "stencilReadMask")]
    read_mask: u8,
    #[serde(rename = "stencilWriteMask")]
    write_mask: u8,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ColorTarget {
    write_mask: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    blend: Option<BlendState>,
}

#[derive(Serialize)]
struct Texture<'a> {
    texture: Option<&'a str>,
    sampler: Option<&'a str>,
    register: u32,
    descriptor: SamplerDescriptor,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SamplerDescriptor {
    address_mode_u: AddressMode,
    address_mode_v: AddressMode,
    address_mode_w: AddressMode,
    mag_filter: FilterMode,
    min_filter: FilterMode,
    mipmap_filter: FilterMode,
    lod_min_clamp: f32,
    lod_max_clamp: f32,
    max_anisotropy: u8,
}

impl<'a> Draw<'a> {
    pub fn new(
        effect: &'a CompiledEffect,
        states: &StateBlock,
        index: usize,
        program: &Program,
        fixed_pixel: bool,
    ) -> Self {
        let pipeline = PipelineState::new(states);
        let rows_from = |state, slot| &states.rows()[StateBlock::row_of(state, slot)..];
        let values = program.uniforms.iter().filter_map(|uniform| {
            let UniformSource::State(state, slot) = uniform.source else { return None };
            let rows = rows_from(state, slot).iter().take(uniform.rows as usize).copied().collect();
            Some((state_name(state, slot), Numbers { rows, columns: 4 }))
        });
        let written = pipeline
            .write_masks
            .into_iter()
            .enumerate()
            .take_while(|(target, _)| program.targets >> target != 0);
        let targets = written.map(|(target, write_mask)| {
            (program.targets >> target & 1 != 0).then_some(ColorTarget { write_mask, blend: pipeline.blend })
        });
        let texture = |(stage, used): &(Stage, SamplerUse)| {
            Texture::new(effect, states, used, fixed_pixel && *stage == Stage::Pixel)
        };
        Self {
            program: index,
            primitive: Primitive { front_face: "cw", cull_mode: pipeline.cull },
            fill_mode: match pipeline.fill {
                Fill::Point => "point",
                Fill::Wireframe => "wireframe",
                Fill::Solid => "solid",
            },
            depth_stencil: DepthStencil::new(&pipeline),
            sample_mask: pipeline.sample_mask,
            targets: targets.collect(),
            blend_constant: Numbers { rows: [rows_from(State::BlendFactor, 0)[0]], columns: 4 },
            stencil_reference: states.number(State::StencilRef, 0) as u8,
            states: Object(values.collect()),
            textures: program.textures.iter().map(texture).collect(),
        }
    }
}

impl DepthStencil {
    fn new(PipelineState { depth, stencil, .. }: &PipelineState) -> Self {
        Self {
            depth_compare: depth.compare,
            depth_write_enabled: depth.write,
            depth_bias: depth.bias(24),
            depth_bias_slope_scale: depth.slope_scale(),
            stencil: stencil.map(|it| Stencil {
                front: it.front,
                back: it.back,
                read_mask: it.read_mask,
                write_mask: it.write_mask,
            }),
        }
    }
}

impl<'a> Texture<'a> {
    /// The sampler of a `fixed` stage is not the effect's; there, the effect's is the one in `Sampler[n]`.
    fn new(effect: &'a CompiledEffect, states: &StateBlock, used: &SamplerUse, fixed: bool) -> Self {
        let sampler = if fixed { states.handle(State::Sampler, used.slot) } else { Some(used.sampler) };
        let sampler = sampler.and_then(|sampler| effect.sampler(sampler)).filter(|it| it.parameter.is_some());
        let texture =
            used.texture.or(states.handle(State::Texture, used.slot)).and_then(|it| effect.texture(it));
        let state = SamplerState::new(states, used.slot);
        Self {
            texture: texture.map(|texture| texture.name.as_str()),
            sampler: sampler.map(|sampler| sampler.name.as_str()),
            register: used.slot % Slots::FIRST_VERTEX_SAMPLER,
            descriptor: SamplerDescriptor {
                address_mode_u: state.address[0],
                address_mode_v: state.address[1],
                address_mode_w: state.address[2],
                mag_filter: state.mag_filter,
                min_filter: state.min_filter,
                mipmap_filter: state.mipmap_filter,
                lod_min_clamp: state.lod_min_clamp(),
                lod_max_clamp: state.lod_max_clamp(),
                max_anisotropy: state.max_anisotropy,
            },
        }
    }
}
