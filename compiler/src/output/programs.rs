//! Links the shaders that a device holds and writes their files, once for each distinct pair and variant.

use std::ops::Range;

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::device::{Device, SHADER_STATES, Shaders};
use super::files::Stems;
use super::manifest::Draw;
use super::{OutputFile, TranslateOptions, writers};
use crate::diagnostic::Report;
use crate::effect::{CompiledEffect, Handle, Pass, Stage, State, StateBlock, Technique};
use crate::fixed::{FixedPixel, FixedShader, FixedVertex, Mesh, PixelInputs};
use crate::ir::{Dimension, Semantic};
use crate::opt::{self, SamplerUse, ShaderSource, Uniform, Variant};
use crate::pipeline;

/// What even the smallest draw and the smallest program cost, against the limit on an effect's operations.
const DRAW_OPERATIONS: usize = 256;
const PROGRAM_OPERATIONS: usize = 512;

/// A program's operations are not only linked, but also legalised, validated and written.
const LINKED_OPERATION_COST: usize = 4;

pub(super) struct Programs<'a> {
    effect: &'a CompiledEffect,
    options: &'a TranslateOptions,
    known: FxHashMap<Key, usize>,
    arena: &'a Arena<FixedShader>,
    fixed: FxHashMap<Code, &'a FixedShader>,
    stems: Stems,
    pub list: Vec<Program>,
    pub files: Vec<OutputFile>,
}

/// What the manifest says of a linked pass.
pub(super) struct Program {
    /// Its part of [`Programs::files`].
    pub files: Range<usize>,
    pub attributes: Vec<Semantic>,
    pub uniforms: Vec<Uniform>,
    pub textures: Vec<(Stage, SamplerUse)>,
    pub targets: u8,
    pub points: bool,
}

type Key = (Code, Code, Variant);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Code {
    Shader(Handle),
    FixedVertex(Box<FixedVertex>),
    FixedPixel(Box<FixedPixel>),
}

impl<'a> Programs<'a> {
    pub fn new(
        effect: &'a CompiledEffect,
        options: &'a TranslateOptions,
        arena: &'a Arena<FixedShader>,
    ) -> Self {
        let (known, fixed, stems, list, files) = Default::default();
        Self { effect, options, known, arena, fixed, stems, list, files }
    }

    /// Describes a draw with the device as it stands. A new program's files are named after `stem`.
    pub fn draw(
        &mut self,
        device: &Device<'a>,
        shaders: &mut Shaders<'a>,
        stem: &str,
    ) -> Result<Draw<'a>, Report> {
        let key = self.key(&device.states, shaders)?;
        let linear = (key.0.clone(), key.1.clone(), key.2.without_srgb());
        let converts = linear != key;
        let draw = self.describe(key, device, shaders, stem)?;
        if !converts {
            return Ok(draw);
        }
        let linear = self.describe(linear, device, shaders, &format!("{stem}_srgb_views"))?;
        Ok(draw.with_srgb_views(linear, &device.states))
    }

    fn describe(
        &mut self,
        key: Key,
        device: &Device<'a>,
        shaders: &mut Shaders<'a>,
        stem: &str,
    ) -> Result<Draw<'a>, Report> {
        let effect = shaders.metered;
        effect.spend(DRAW_OPERATIONS)?;
        let is_fixed = matches!(key.1, Code::FixedPixel(_));
        let index = match self.known.get(&key) {
            Some(&index) => index,
            None => {
                effect.spend(self.add(&key, &mut shaders.linker, stem)?)?;
                *self.known.entry(key).or_insert(self.list.len() - 1)
            }
        };
        let overwritten = device.overwritten(shaders)?;
        Ok(Draw::new(self.effect, &device.states, index, &self.list[index], is_fixed, &overwritten))
    }

    fn key(&self, states: &StateBlock, shaders: &mut Shaders<'a>) -> Result<Key, Report> {
        let [vertex, pixel] = SHADER_STATES.map(|state| shaders.load(states.handle(state, 0)));
        let (vertex, pixel) = (vertex?, pixel?);
        // Only the host knows its topology, but a pass that asks for sprites surely draws points.
        let points = states.is_set(State::PointSpriteEnable, 0);
        let mut variant = Variant {
            half_pixel: self.options.half_pixel,
            depth_target: true,
            keeps_outputs: is_bare_vertex_shader(self.effect),
            unrolls: self.options.unroll,
            ..pipeline::variant(states, pixel.as_ref().map(|pixel| pixel.shader.profile), points)
        };
        let mut emulate = |slot: u32, dimension| {
            variant.samplers[slot as usize] = pipeline::sampler_variant(states, slot, dimension);
        };
        for used in vertex.iter().chain(&pixel).flat_map(|loaded| loaded.samplers.iter()) {
            emulate(used.slot, used.dimension);
        }
        let (pixel_code, inputs) = match &pixel {
            Some(pixel) => {
                let texture = |slot| Some(pixel.samplers.iter().find(|used| used.slot == slot)?.dimension);
                variant.divisors = pipeline::divisors(states, pixel.shader, vertex.is_some(), texture);
                (Code::Shader(pixel.identity), PixelInputs::of(pixel.shader))
            }
            None => {
                let textures = std::array::from_fn(|slot| self.texture_kind(states, slot as u32));
                (0..)
                    .zip(textures)
                    .for_each(|(slot, kind)| kind.into_iter().for_each(|kind| emulate(slot, kind)));
                let fixed = FixedPixel::new(states, textures);
                (Code::FixedPixel(fixed.into()), fixed.inputs())
            }
        };
        let vertex_code = match vertex {
            Some(vertex) => Code::Shader(vertex.identity),
            None => Code::FixedVertex(FixedVertex::new(states, &Mesh::UNKNOWN, inputs, &variant).into()),
        };
        Ok((vertex_code, pixel_code, variant))
    }

    /// A texture stage has a texture if the effect names one for it, and a plain `texture` is taken for 2D.
    fn texture_kind(&self, states: &StateBlock, slot: u32) -> Option<Dimension> {
        let texture = self.effect.texture(states.handle(State::Texture, slot)?)?;
        Some(texture.dimension.filter(|&dimension| dimension != Dimension::D1).unwrap_or(Dimension::D2))
    }

    fn source(&mut self, code: &Code) -> ShaderSource<'a> {
        let fixed = self.fixed.entry(code.clone());
        match code {
            Code::Shader(handle) => ShaderSource {
                effect: self.effect,
                shader: self.effect.shader(*handle).expect("it was loaded"),
            },
            Code::FixedVertex(key) => fixed.or_insert_with(|| self.arena.alloc(key.build())).source(),
            Code::FixedPixel(key) => fixed.or_insert_with(|| self.arena.alloc(key.build())).source(),
        }
    }

    /// Gives the work that it took.
    fn add(
        &mut self,
        (vertex, pixel, variant): &Key,
        linker: &mut opt::Linker<'a>,
        stem: &str,
    ) -> Result<usize, Report> {
        let opt::Program { attributes, uniforms, textures, targets } =
            linker.add(self.source(vertex), self.source(pixel), variant)?;
        let first = self.files.len();
        self.files.extend(writers::files(&self.options.targets, &self.stems.unique(stem)));
        let (files, points) = (first..self.files.len(), variant.points.is_some());
        self.list.push(Program { files, attributes, uniforms, textures, targets, points });
        Ok(PROGRAM_OPERATIONS + LINKED_OPERATION_COST * linker.take_operations())
    }
}

/// Its pixel shader lies elsewhere, so any of its outputs may be wanted.
fn is_bare_vertex_shader(effect: &CompiledEffect) -> bool {
    let [Technique { passes, .. }] = &effect.techniques[..] else { return false };
    let [Pass { states, .. }] = &passes[..] else { return false };
    matches!(&states[..], [only] if only.state == State::VertexShader)
}
