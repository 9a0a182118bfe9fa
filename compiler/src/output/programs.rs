//! Links the shaders that a device holds and writes their files, once for each distinct pair and variant.

use std::ops::Range;

use fxport_device::{DrawOptions, Primitive, ProgramKey, StageKey, States};
use fxport_ir::Semantic;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Pass, Stage, Technique};
use fxport_ir::state::State;
use fxport_opt::fixed::FixedShader;
use fxport_opt::{self as opt, Linker, SamplerUse, ShaderSource, Uniform};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::files::Stems;
use super::manifest::Draw;
use super::tracking::TrackedStates;
use super::{OutputFile, TranslateOptions, writers};
use crate::budget::BudgetedEffect;

/// What even the smallest draw and the smallest program cost, against the limit on an effect's operations.
const DRAW_OPERATIONS: usize = 256;
const PROGRAM_OPERATIONS: usize = 512;

/// A program's operations are not only linked, but also legalised, validated and written.
const LINKED_OPERATION_COST: usize = 4;

pub(crate) struct Programs<'a> {
    effect: &'a BudgetedEffect<'a>,
    pub linker: Linker<'a>,
    options: &'a TranslateOptions,
    known: FxHashMap<ProgramKey, usize>,
    arena: &'a Arena<FixedShader>,
    fixed: FxHashMap<StageKey, &'a FixedShader>,
    stems: Stems,
    pub list: Vec<Program>,
    pub files: Vec<OutputFile>,
}

/// What the manifest says of a linked pass.
pub(crate) struct Program {
    /// Its part of [`Programs::files`].
    pub files: Range<usize>,
    pub attributes: Vec<Semantic>,
    pub uniforms: Vec<Uniform>,
    pub textures: Vec<(Stage, SamplerUse)>,
    pub targets: u8,
    pub points: bool,
}

impl<'a> Programs<'a> {
    pub fn new(
        effect: &'a BudgetedEffect<'a>,
        options: &'a TranslateOptions,
        arena: &'a Arena<FixedShader>,
    ) -> Self {
        let (linker, known, fixed, stems, list, files) = Default::default();
        Self {
            effect,
            linker,
            options,
            known,
            arena,
            fixed,
            stems,
            list,
            files,
        }
    }

    /// Describes a draw with the device as it stands. A new program's files are named after `stem`.
    pub(super) fn draw(&mut self, device: &TrackedStates, stem: &str) -> Result<Draw<'a>, Report> {
        let key = self.key(&device.states);
        let linear = ProgramKey {
            stages: key.stages.clone(),
            variant: key.variant.without_srgb(),
        };
        let converts = linear != key;
        let draw = self.describe(key, device, stem)?;
        if !converts {
            return Ok(draw);
        }
        let linear = self.describe(linear, device, &format!("{stem}_srgb_views"))?;
        Ok(draw.with_srgb_views(linear, device.states.block()))
    }

    /// The position in [`list`](Self::list) of a draw's program, for a host whose views convert sRGB.
    pub fn with_srgb_views(&mut self, states: &States) -> Result<usize, Report> {
        let ProgramKey { stages, variant } = self.key(states);
        self.index(
            ProgramKey {
                stages,
                variant: variant.without_srgb(),
            },
            states,
            "",
        )
    }

    fn key(&self, states: &States) -> ProgramKey {
        let mut options = DrawOptions::default();
        (options.half_pixel, options.unroll) = (self.options.half_pixel, self.options.unroll);
        options.assumes_textures = true;
        // Only the host knows its topology, but a pass that asks for sprites surely draws points.
        if states.block().is_set(State::PointSpriteEnable, 0) {
            options.primitive = Primitive::Squares;
        }
        let mut key = states.program_key(&options);
        key.variant.keeps_outputs = is_bare_vertex_shader(self.effect);
        key
    }

    fn index(&mut self, key: ProgramKey, states: &States, stem: &str) -> Result<usize, Report> {
        self.effect.spend(DRAW_OPERATIONS)?;
        if let Some(&index) = self.known.get(&key) {
            return Ok(index);
        }
        self.add(&key, states, stem)?;
        Ok(*self.known.entry(key).or_insert(self.list.len() - 1))
    }

    fn describe(
        &mut self,
        key: ProgramKey,
        device: &TrackedStates,
        stem: &str,
    ) -> Result<Draw<'a>, Report> {
        let index = self.index(key, &device.states, stem)?;
        Ok(Draw::new(
            self.effect,
            &device.states,
            index,
            &self.list[index],
            &device.overwritten(self.effect)?,
        ))
    }

    fn add(&mut self, key: &ProgramKey, states: &States, stem: &str) -> Result<(), Report> {
        let [vertex, pixel] = [Stage::Vertex, Stage::Pixel].map(|stage| {
            let (effect, code) = (self.effect, &key.stages[stage as usize]);
            let build = || {
                &*self.arena.alloc(
                    code.build_fixed()
                        .expect("a stage without a shader is fixed"),
                )
            };
            match states
                .shader(stage)
                .and_then(|loaded| effect.shader(loaded.handle))
            {
                Some(shader) => ShaderSource { effect, shader },
                None => self
                    .fixed
                    .entry(code.clone())
                    .or_insert_with(build)
                    .source(),
            }
        });
        let opt::Program {
            attributes,
            uniforms,
            textures,
            targets,
        } = self.linker.add(vertex, pixel, &key.variant)?;
        let first = self.files.len();
        self.files.extend(writers::files(
            &self.options.targets,
            self.options.bindings,
            &self.stems.unique(stem),
        ));
        let (files, points) = (first..self.files.len(), key.variant.points.is_some());
        self.list.push(Program {
            files,
            attributes,
            uniforms,
            textures,
            targets,
            points,
        });
        self.effect
            .spend(PROGRAM_OPERATIONS + LINKED_OPERATION_COST * self.linker.take_operations())
    }
}

/// Its pixel shader lies elsewhere, so any of its outputs may be wanted.
fn is_bare_vertex_shader(effect: &EffectData) -> bool {
    let [Technique { passes, .. }] = &effect.techniques[..] else {
        return false;
    };
    let [Pass { states, .. }] = &passes[..] else {
        return false;
    };
    matches!(&states[..], [only] if only.state == State::VertexShader)
}
