//! The manifest's programs: each one's files, and everything that a pipeline layout needs.

use fxport_ir::Dimension;
use fxport_ir::effect::{EffectData, Stage};
use fxport_ir::state::{Slots, State};
use fxport_opt::{Bindings, FRAGMENT_ENTRY, ResourceSlot, UniformSource, VERTEX_ENTRY};
use serde::Serialize;

use super::{Object, ROW_BYTES};
use crate::output::OutputFile;
use crate::output::programs::Program;

/// A vertex and a fragment shader that belong together.
#[derive(Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "Program")
)]
pub(super) struct Interface<'a> {
    vertex: Entry<'a>,
    fragment: Entry<'a>,
    attributes: Vec<Attribute>,
    /// Draw each vertex as an instance of a four-vertex triangle strip, without culling.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    points: bool,
    uniforms: Uniforms<'a>,
    textures: Vec<TextureBinding>,
}

/// One stage's entry point.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    /// In GLSL it is `main`.
    entry_point: &'static str,
    /// A file beside the manifest for each target.
    files: Object<&'static str, &'a str>,
}

/// A vertex input. Any float format will do.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Attribute {
    semantic: String,
    shader_location: usize,
}

/// The one uniform buffer, all of 32-bit floats. With size 0 there is none.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Uniforms<'a> {
    group: u32,
    /// Present if the fragment stage finds the buffer in a group of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    fragment_group: Option<u32>,
    binding: u32,
    size: usize,
    /// Byte offsets by name.
    parameters: Object<&'a str, usize>,
    /// Byte offsets by name.
    states: Object<String, usize>,
}

/// A filterable float texture and its filtering sampler.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct TextureBinding {
    group: u32,
    texture_binding: u32,
    sampler_binding: u32,
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["2d", "3d", "cube"])))]
    view_dimension: &'static str,
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["vertex", "fragment"])))]
    stage: &'static str,
}

impl<'a> Interface<'a> {
    pub fn new(
        effect: &'a EffectData,
        program: &'a Program,
        files: &'a [OutputFile],
        bindings: Bindings,
    ) -> Self {
        let entry = |entry_point, stage| {
            let own = files[program.files.clone()]
                .iter()
                .filter(|file| file.stage.is_none_or(|only| only == stage));
            Entry {
                entry_point,
                files: Object(
                    own.filter_map(|file| Some((file.target?.name(), &*file.name)))
                        .collect(),
                ),
            }
        };
        let attributes = program.attributes.iter().enumerate();
        let slots = bindings.textures(1, program.textures.iter().map(|&(stage, _)| stage));
        let textures = slots
            .zip(&program.textures)
            .map(|([texture, sampler], (stage, used))| TextureBinding {
                group: texture.group,
                texture_binding: texture.binding,
                sampler_binding: sampler.binding,
                view_dimension: match used.dimension {
                    Dimension::D1 | Dimension::D2 | Dimension::Rect => "2d",
                    Dimension::D3 => "3d",
                    Dimension::Cube => "cube",
                },
                stage: if *stage == Stage::Vertex {
                    "vertex"
                } else {
                    "fragment"
                },
            });
        Self {
            vertex: entry(VERTEX_ENTRY, Stage::Vertex),
            fragment: entry(FRAGMENT_ENTRY, Stage::Pixel),
            attributes: attributes
                .map(|(shader_location, it)| Attribute {
                    semantic: it.to_string(),
                    shader_location,
                })
                .collect(),
            points: program.points,
            uniforms: Uniforms::new(effect, program, bindings),
            textures: textures.collect(),
        }
    }
}

impl<'a> Uniforms<'a> {
    fn new(effect: &'a EffectData, program: &Program, bindings: Bindings) -> Self {
        let (mut size, mut parameters, mut states) = (0, Vec::new(), Vec::new());
        for uniform in &program.uniforms {
            match uniform.source {
                UniformSource::Parameter(_, id) => {
                    parameters.push((effect.parameters[id].name.as_str(), size))
                }
                UniformSource::State(state, index) => states.push((state_name(state, index), size)),
            }
            size += uniform.rows as usize * ROW_BYTES;
        }
        let ResourceSlot { group, binding } = bindings.buffer(Stage::Vertex, 0);
        let fragment_group =
            Some(bindings.buffer(Stage::Pixel, 0).group).filter(|&own| own != group);
        Self {
            group,
            fragment_group,
            binding,
            size,
            parameters: Object(parameters),
            states: Object(states),
        }
    }
}

/// As an effect spells it: `FogColor` or `LightDiffuse[1]`.
pub(crate) fn state_name(state: State, position: u32) -> String {
    let info = state.info();
    match info.slots {
        Slots::One => info.name.into(),
        Slots::Samplers if position >= Slots::FIRST_VERTEX_SAMPLER => {
            format!(
                "{}[{}]",
                info.name,
                position - Slots::FIRST_VERTEX_SAMPLER + 257
            )
        }
        _ => format!("{}[{position}]", info.name),
    }
}
