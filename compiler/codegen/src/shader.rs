//! Writes one shader, trading one resource for another until it fits its profile.

use fxport_bytecode::program::Program;
use fxport_bytecode::{decode, encode};
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Handle, Shader, Stage};
use fxport_ir::limits::MAX_GENERATOR_EFFECT_STEPS;
use fxport_ir::state::Slots;

use crate::evaluate::Evaluator;
use crate::graph::{Graph, combine};
use crate::limits::{self, Excess, Failure, Resource};
use crate::machine;
use crate::model::{Model, Tactics};
use crate::parameters::Parameters;
use crate::samplers::Samplers;

pub(crate) struct Written {
    pub tokens: Vec<u8>,
    /// Each sampler that it reads, with its position among `Slots::Samplers`.
    pub samplers: Vec<(Handle, u32)>,
}

/// Writes the shaders of one effect, and counts the work on all of them.
pub(crate) struct Generator<'a> {
    pub parameters: &'a Parameters<'a>,
    /// Only an effect can run a preshader.
    pub has_preshaders: bool,
    pub work: usize,
}

impl Generator<'_> {
    pub fn shader(&mut self, shader: &Shader) -> Result<Written, Report> {
        let model = Model::of(shader.profile);
        if let Some(tokens) = &shader.bytecode {
            return self.kept(shader, tokens);
        }
        let report = match self.fitted(shader, model) {
            Ok((program, samplers)) => {
                let tokens = encode::shader(&program)
                    .map_err(|fault| crate::report(fault).at(shader.span))?;
                return Ok(Written { tokens, samplers });
            }
            Err(Failure::Invalid(report))
                if report.labels.iter().any(|label| label.0 == shader.span) =>
            {
                *report
            }
            Err(Failure::Invalid(report)) => report.label(shader.span, "compiled here"),
            Err(Failure::Excess(excess)) => self.too_large(shader, model, excess),
        };
        Err(
            match model
                .successors()
                .find(|model| self.fitted(shader, model).is_ok())
            {
                Some(model) => report.help(format!("it fits `{}`", model.name)),
                None => report,
            },
        )
    }

    /// Assembly keeps its instructions, so they can only be counted.
    fn kept(&self, shader: &Shader, tokens: &[u8]) -> Result<Written, Report> {
        let is_vertex = shader.profile.stage == Stage::Vertex;
        if is_vertex || shader.profile.major > 1 {
            let (model, program) = (
                Model::of(shader.profile),
                decode::tokens(tokens).map_err(crate::report)?,
            );
            let counted = limits::check(
                model,
                &Program {
                    preshader: None,
                    ..program
                },
            );
            counted.map_err(|excess| self.too_large(shader, model, excess))?;
        }
        let first = if is_vertex {
            Slots::FIRST_VERTEX_SAMPLER
        } else {
            0
        };
        let samplers = shader
            .sampler_registers
            .iter()
            .map(|&(sampler, register)| (sampler, first + register));
        Ok(Written {
            tokens: tokens.into(),
            samplers: samplers.collect(),
        })
    }

    fn too_large(
        &self,
        shader: &Shader,
        model: &Model,
        Excess {
            resource,
            count,
            limit,
        }: Excess,
    ) -> Report {
        let function = &self.parameters.effect.module.functions[shader.function];
        let message = format!(
            "`{}` needs {count} {}, and {} has {limit}",
            function.name,
            resource.name(),
            model.name
        );
        let report = Report::error(message).at(function.span);
        if shader.span == function.span {
            report
        } else {
            report.label(shader.span, "compiled here")
        }
    }

    /// Fails with what kept the shader from fitting, after the remedies for that have all been tried.
    fn fitted(
        &mut self,
        shader: &Shader,
        model: &'static Model,
    ) -> Result<(Program, Vec<(Handle, u32)>), Failure> {
        let mut tactics = Tactics {
            no_preshader: !self.has_preshaders,
            ..Tactics::default()
        };
        let mut reported: Option<Excess> = None;
        loop {
            let excess = match self.attempt(shader, model, tactics) {
                Err(Failure::Excess(excess)) => excess,
                outcome => return outcome,
            };
            let is_closer =
                |known: &Excess| known.resource == excess.resource && excess.count < known.count;
            let closest = reported.filter(|known| !is_closer(known)).unwrap_or(excess);
            reported = Some(closest);
            *remedy(&mut tactics, excess.resource).ok_or(closest)? = true;
        }
    }

    fn attempt(
        &mut self,
        shader: &Shader,
        model: &'static Model,
        tactics: Tactics,
    ) -> Result<(Program, Vec<(Handle, u32)>), Failure> {
        self.spend(0).map_err(|report| report.at(shader.span))?;
        let mut graph = Graph::new(model, tactics);
        let evaluated = Evaluator::new(self.parameters, &mut graph, shader.span).shader(shader);
        self.work += graph.work;
        let mut evaluated = evaluated?;
        let graph = combine(graph, &mut evaluated.roots);
        let mut samplers = Samplers::new(self.parameters.effect, shader);
        let program = machine::generate(&graph, &evaluated, self.parameters, &mut samplers)?;
        limits::check(model, &program)?;
        Ok((
            program,
            samplers
                .slots
                .into_iter()
                .map(|(sampler, (slot, _))| (sampler, slot))
                .collect(),
        ))
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Report> {
        self.work += steps;
        if self.work > MAX_GENERATOR_EFFECT_STEPS {
            let message = format!(
                "writing an effect as bytecode is limited to {MAX_GENERATOR_EFFECT_STEPS} steps"
            );
            return Err(Report::error(message));
        }
        Ok(())
    }
}

/// The next tactic that may spare a resource, and is not in use yet.
fn remedy(tactics: &mut Tactics, resource: Resource) -> Option<&mut bool> {
    let Tactics {
        compact,
        flat,
        short_lives,
        late,
        few_constants,
        no_preshader,
    } = tactics;
    let candidates = match resource {
        Resource::Slots | Resource::ArithmeticSlots | Resource::TextureSlots => vec![compact, flat],
        Resource::Temporaries | Resource::DependentReads => vec![short_lives, late, compact],
        Resource::Constants => vec![few_constants, compact, no_preshader],
        Resource::Bools | Resource::Nesting | Resource::StaticFlow => vec![flat],
        Resource::PreshaderSteps | Resource::PreshaderTemporaries => vec![compact, no_preshader],
        Resource::Integers | Resource::Inputs | Resource::Outputs => Vec::new(),
    };
    candidates.into_iter().find(|is_used| !**is_used)
}
