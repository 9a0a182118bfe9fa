//! A vertex stage, a pixel stage and a variant, linked into one shader module.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Weak};

use fxport_compiler::effect::{Row, StateBlock};
use fxport_compiler::fixed::{FixedPixel, FixedShader, FixedVertex};
use fxport_compiler::ir::{Semantic, with_deep_stack};
use fxport_compiler::link::{self, SamplerUse, ShaderSource, Uniform, UniformSource, Variant};
use fxport_compiler::{Stage, State};

use super::arena;
use crate::effect::LoadedShader;
use crate::error::{Error, Result, guarded};
use crate::identity;
use crate::states::States;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ProgramKey {
    pub vertex: StageKey<FixedVertex>,
    pub pixel: StageKey<FixedPixel>,
    pub variant: Variant,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum StageKey<Fixed> {
    /// The identity of the stage's current shader.
    Shader(u64),
    Fixed(Fixed),
}

pub(super) struct Program {
    pub number: u64,
    /// The entry points' names, for labels and messages.
    pub label: String,
    pub module: wgpu::ShaderModule,
    pub attributes: Vec<Semantic>,
    pub samplers: Vec<NamedSampler>,
    /// A bit for each colour target that it writes.
    pub targets: u8,
    pub rows: usize,
    runs: Vec<(Origin, Range<usize>)>,
    shaders: Vec<Weak<LoadedShader>>,
}

pub(super) struct NamedSampler {
    pub name: String,
    pub stage: Stage,
    pub used: SamplerUse,
}

/// Where a run of uniform rows is copied from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Constants(Stage),
    States,
    /// One state of a light that has no place among the rows of the other states.
    FurtherLight(State, u32),
    Viewport,
}

impl Program {
    /// `key` describes `states`.
    pub fn new(device: &wgpu::Device, key: &ProgramKey, states: &States) -> Result<Self> {
        let fixed = [key.vertex.fixed().map(FixedVertex::build), key.pixel.fixed().map(FixedPixel::build)];
        let shaders =
            [0, 1].map(|stage| states.stages[stage].shader.as_ref().filter(|_| fixed[stage].is_none()));
        let sources = [0, 1].map(|stage| {
            let source = shaders[stage].map(|shader| shader.source());
            source
                .or(fixed[stage].as_ref().map(FixedShader::source))
                .expect("a stage is a shader or is fixed")
        });
        let blamed = sources[usize::from(shaders[Stage::Pixel as usize].is_some())].effect;
        let (linked, validated) = link::link(sources[0], sources[1], &key.variant)
            .map_err(|report| blamed.sources.resolve(vec![report]))?;

        let name = |source: ShaderSource| source.effect.module.functions[source.shader.function].name.clone();
        let label = format!("`{}` and `{}`", name(sources[0]), name(sources[1]));
        let rows = linked.uniforms.iter().map(|uniform| uniform.rows as usize).sum::<usize>();
        let bytes = (rows * size_of::<Row>()) as u64;
        Error::check_limit(
            || format!("the size in bytes of the parameters of {label}"),
            bytes,
            arena::window(device),
        )?;

        let source = wgpu::ShaderSource::Naga(Cow::Owned(validated.module));
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&label), source };
        let module = guarded(device, || with_deep_stack(|| device.create_shader_module(descriptor)))
            .map_err(|reason| Error::device(format!("the device refused the shaders {label}: {reason}")))?;
        let named = |&(stage, used): &(Stage, SamplerUse)| {
            let sampler = sources[stage as usize].effect.sampler(used.sampler);
            NamedSampler {
                name: sampler.map(|sampler| sampler.name.clone()).unwrap_or_default(),
                stage,
                used,
            }
        };
        Ok(Self {
            number: identity::unique(),
            label,
            module,
            attributes: linked.attributes,
            samplers: linked.textures.iter().map(named).collect(),
            targets: linked.targets,
            rows,
            runs: runs(&linked.uniforms, shaders),
            shaders: shaders.into_iter().flatten().map(Arc::downgrade).collect(),
        })
    }

    /// Whether anything can still draw with it.
    pub fn is_alive(&self) -> bool {
        self.shaders.iter().all(|shader| shader.strong_count() > 0)
    }

    /// Copies the uniforms into `self.rows` rows.
    #[inline]
    pub fn gather(&self, states: &States, viewport: &Row, mut into: &mut [Row]) {
        for (origin, run) in &self.runs {
            let rows = match *origin {
                Origin::Constants(stage) => &states.stages[stage as usize].constants[run.clone()],
                Origin::States => &states.block.rows()[run.clone()],
                Origin::FurtherLight(state, index) => &states.block.rows_from(state, index)[run.clone()],
                Origin::Viewport => std::slice::from_ref(viewport),
            };
            let (head, rest) = into.split_at_mut(rows.len());
            match (head, rows) {
                ([head], [row]) => *head = *row,
                (head, rows) => head.copy_from_slice(rows),
            }
            into = rest;
        }
    }
}

impl<Fixed> StageKey<Fixed> {
    fn fixed(&self) -> Option<&Fixed> {
        if let Self::Fixed(fixed) = self { Some(fixed) } else { None }
    }
}

/// Finds each uniform's rows, and joins neighbours.
fn runs(uniforms: &[Uniform], shaders: [Option<&Arc<LoadedShader>>; 2]) -> Vec<(Origin, Range<usize>)> {
    let effects = shaders.map(|shader| shader.map(|shader| std::ptr::from_ref(shader.source().effect)));
    let mut runs = Vec::<(Origin, Range<usize>)>::new();
    for uniform in uniforms {
        let (origin, start) = match uniform.source {
            UniformSource::State(State::Viewport, _) => (Origin::Viewport, 0),
            UniformSource::State(state, index) if !StateBlock::has_row(state, index) => {
                (Origin::FurtherLight(state, index), 0)
            }
            UniformSource::State(state, index) => (Origin::States, StateBlock::row_of(state, index)),
            UniformSource::Parameter(stage, parameter) => {
                // Stages of one effect share a parameter. The pixel shader is the one usually set last.
                let stages =
                    if effects[0] == effects[1] { [Stage::Pixel, Stage::Vertex] } else { [stage; 2] };
                let start = |stage: Stage| {
                    Some((Origin::Constants(stage), shaders[stage as usize]?.start_of(parameter)?))
                };
                stages.into_iter().find_map(start).expect("a module reads only what its shaders use")
            }
        };
        let end = start + uniform.rows as usize;
        match runs.last_mut() {
            Some((last, run)) if *last == origin && run.end == start => run.end = end,
            _ => runs.push((origin, start..end)),
        }
    }
    runs
}
