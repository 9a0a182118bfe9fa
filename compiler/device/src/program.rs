//! A linked program's interface, and the copies that fill its uniform buffer.

use std::ops::Range;
use std::sync::{Arc, Weak};

use fxport_ir::effect::{Row, Stage};
use fxport_ir::state::{State, StateBlock};
use fxport_ir::{Dimension, Semantic};
use fxport_opt::fixed::FixedShader;
use fxport_opt::{Linked, Linker, Preshader, SamplerUse, ShaderSource, Uniform, UniformSource};

use crate::error::Result;
use crate::identity::Identity;
use crate::program_key::{DrawOptions, ProgramKey, StageKey};
use crate::shader::LoadedShader;
use crate::states::{States, copy_rows};
use crate::texture::{Texture, read_by};

/// What a host must know to draw with a vertex stage and a pixel stage. It keeps no effect alive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// The names of the two functions, for labels and messages.
    pub label: String,
    /// The vertex inputs. Each one's position here is its location.
    pub attributes: Vec<Semantic>,
    /// By default, entry `n` is a texture at group 1, binding `2n`, and its sampler at binding `2n + 1`.
    pub samplers: Vec<ProgramSampler>,
    /// A bit for each colour target that it writes.
    pub targets: u8,
    /// The size in bytes of the uniform buffer, by default at group 0, binding 0. If it is 0, there is none.
    pub uniform_size: usize,
    /// Keep a clone, and run it after each [`write_uniforms`](Self::write_uniforms). It does nothing unless
    /// [`DrawOptions::preshader`] was set.
    pub preshader: Preshader,
    runs: Vec<(Origin, Range<usize>)>,
    shaders: Vec<Weak<Identity>>,
}

/// A texture and sampler that a program reads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProgramSampler {
    /// The sampler's name in its effect.
    pub name: String,
    /// The stage that reads it.
    pub stage: Stage,
    /// Its place for [`States::readable_texture`] and [`States::sampler_state`].
    pub slot: u32,
    /// `D2`, `D3` or `Cube`.
    pub dimension: Dimension,
}

/// Where a run of uniform rows is copied from.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Rows(Source),
    /// One state of a light that has no place among the rows of the other states.
    FurtherLight(State, u32),
}

/// In the order in which `write_uniforms` lists them.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    VertexConstants,
    PixelConstants,
    States,
    Viewport,
}

impl<T: Texture> States<T> {
    /// Links the program that [`program_key`](Self::program_key) names, and gives its code for a back end.
    pub fn link(&self, options: &DrawOptions) -> Result<(Program, Linked)> {
        let ProgramKey { stages, variant } = self.program_key(options);
        let fixed = stages.each_ref().map(StageKey::build_fixed);
        let shaders = [0, 1].map(|stage| {
            self.stages[stage]
                .shader
                .as_ref()
                .filter(|_| fixed[stage].is_none())
        });
        let sources = [0, 1].map(|stage| {
            let source = shaders[stage].map(|shader| shader.source());
            source
                .or(fixed[stage].as_ref().map(FixedShader::source))
                .expect("a stage is a shader or is fixed")
        });
        let link = || {
            let mut linker = Linker::default();
            for shader in shaders.into_iter().flatten() {
                linker.recall(shader.source(), &shader.usage)?;
            }
            let interface = linker.add(sources[0], sources[1], &variant)?;
            Ok(match variant.preshades {
                true => (interface, linker.finish_with_preshader()?),
                false => (interface, (linker.finish()?, Preshader::default())),
            })
        };
        let blamed = sources[usize::from(shaders[Stage::Pixel as usize].is_some())].effect;
        let (interface, (code, preshader)) =
            link().map_err(|report| blamed.sources.resolve(vec![report]))?;

        let name = |source: ShaderSource| {
            source.effect.module.functions[source.shader.function]
                .name
                .clone()
        };
        let sampler = |&(stage, used): &(Stage, SamplerUse)| {
            let record = sources[stage as usize].effect.sampler(used.sampler);
            let name = record
                .map(|sampler| sampler.name.clone())
                .unwrap_or_default();
            ProgramSampler {
                name,
                stage,
                slot: used.slot,
                dimension: read_by(used.dimension),
            }
        };
        let given_rows: usize = interface.uniforms.iter().map(|it| it.rows as usize).sum();
        let program = Program {
            label: format!("`{}` and `{}`", name(sources[0]), name(sources[1])),
            samplers: interface.textures.iter().map(sampler).collect(),
            targets: interface.targets,
            uniform_size: (given_rows + preshader.rows()) * size_of::<Row>(),
            preshader,
            runs: runs(&interface.uniforms, shaders),
            shaders: shaders
                .into_iter()
                .flatten()
                .map(|shader| Arc::downgrade(&shader.identity))
                .collect(),
            attributes: interface.attributes,
        };
        Ok((program, code))
    }
}

impl Program {
    /// Whether anything can still draw with it. If not, a cache may drop it.
    pub fn is_alive(&self) -> bool {
        self.shaders.iter().all(|shader| shader.strong_count() > 0)
    }

    /// Writes a draw's uniforms to the start of `buffer`. `viewport` is x, y, width and height, in pixels.
    ///
    /// # Panics
    ///
    /// If the buffer is shorter than [`uniform_size`](Self::uniform_size), and perhaps if the states need
    /// another program.
    #[inline]
    pub fn write_uniforms<T>(&self, states: &States<T>, viewport: &[f32; 4], buffer: &mut [u8]) {
        let mut rest = buffer.as_chunks_mut::<{ size_of::<Row>() }>().0;
        let [vertex, pixel] = states.stages.each_ref().map(|stage| &stage.constants[..]);
        let sources = [
            vertex,
            pixel,
            states.block.rows(),
            std::slice::from_ref(viewport),
        ];
        for (origin, run) in &self.runs {
            let source = match *origin {
                Origin::Rows(source) => sources[source as usize],
                Origin::FurtherLight(state, index) => states.block.rows_from(state, index),
            };
            let rows = &source[run.clone()];
            rest = copy_rows(rest, bytemuck::cast_slice(rows));
        }
    }
}

/// Finds each uniform's rows, and joins neighbours.
fn runs(
    uniforms: &[Uniform],
    shaders: [Option<&Arc<LoadedShader>>; 2],
) -> Vec<(Origin, Range<usize>)> {
    let effects =
        shaders.map(|shader| shader.map(|shader| std::ptr::from_ref(shader.source().effect)));
    let mut runs = Vec::<(Origin, Range<usize>)>::new();
    for uniform in uniforms {
        let (origin, start) = match uniform.source {
            UniformSource::State(State::Viewport, _) => (Origin::Rows(Source::Viewport), 0),
            UniformSource::State(state, index) if !StateBlock::has_row(state, index) => {
                (Origin::FurtherLight(state, index), 0)
            }
            UniformSource::State(state, index) => (
                Origin::Rows(Source::States),
                StateBlock::row_of(state, index),
            ),
            UniformSource::Parameter(stage, parameter) => {
                // Stages of one effect share a parameter. The pixel shader is the one usually set last.
                let stages = if effects[0] == effects[1] {
                    [Stage::Pixel, Stage::Vertex]
                } else {
                    [stage; 2]
                };
                let start = |stage: Stage| {
                    Some((
                        Origin::Rows(
                            [Source::VertexConstants, Source::PixelConstants][stage as usize],
                        ),
                        shaders[stage as usize]?.start_of(parameter)?,
                    ))
                };
                stages
                    .into_iter()
                    .find_map(start)
                    .expect("a module reads only what its shaders use")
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
