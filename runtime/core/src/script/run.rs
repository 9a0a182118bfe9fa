//! Carries out one frame's commands.
//!
//! Invariant: a target's mip levels are fresh whenever a draw can read them, and no draw reads a texture that
//! it draws to.

use fxport_compiler::limits::MAX_SCRIPT_STEPS;
use fxport_ir::Id;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Annotations, Parameter, Row};
use fxport_ir::script::{Buffer, COLOR_TARGETS, Command, Operand, Role, Script, Scripts};
use wgpu::CommandEncoder;

use super::surface::{Attachment, Clear, Surface};
use super::target::{StandIns, Target};
use super::{ScriptHost, ScriptRunner};
use crate::draw::Context;
use crate::effect::Effect;
use crate::error::{Error, Result};

pub(super) struct Run<'a> {
    runner: &'a mut ScriptRunner,
    context: &'a mut Context,
    encoder: &'a mut CommandEncoder,
    effect: &'a mut Effect,
    output: &'a Surface,
    host: &'a mut dyn ScriptHost,
    /// The current targets, as positions among the runner's; absent for the host's own.
    colors: [Option<usize>; COLOR_TARGETS],
    depth: Option<usize>,
    /// The values that `Clear` writes, indexed by [`Buffer`].
    clear_values: [Row; 3],
    /// The technique that the host asked for.
    wanted: usize,
    pass: usize,
    steps: u32,
}

impl<'a> Run<'a> {
    pub fn new(
        runner: &'a mut ScriptRunner,
        context: &'a mut Context,
        encoder: &'a mut CommandEncoder,
        effect: &'a mut Effect,
        output: &'a Surface,
        host: &'a mut dyn ScriptHost,
    ) -> Self {
        let (wanted, clear_values) = (effect.technique(), [[0.0; 4], [1.0; 4], [0.0; 4]]);
        let (colors, depth) = Default::default();
        Self {
            runner,
            context,
            encoder,
            effect,
            output,
            host,
            colors,
            depth,
            clear_values,
            wanted,
            pass: 0,
            steps: 0,
        }
    }

    /// Runs one frame. The effect's own script runs only if it names the technique that the host asked for.
    pub fn frame(mut self) -> Result<()> {
        let scripts = self.runner.scripts.clone();
        self.runner
            .stand_ins
            .clear(self.encoder, Clear::DEPTH_STENCIL);
        self.draw_offscreen_targets(&scripts)?;
        let names_it = |command: &Command| matches!(command, Command::Technique { choices, .. } if choices.contains(&self.wanted));
        match scripts.effect.contains(names_it) {
            true => self.script(&scripts, &scripts.effect)?,
            false => self.technique(&scripts, self.wanted)?,
        }
        self.refresh_mips(&Surface::default())
    }

    fn draw_offscreen_targets(&mut self, scripts: &Scripts) -> Result<()> {
        let compiled = self.runner.compiled.clone();
        for (index, declared) in scripts.targets.iter().enumerate() {
            if declared.role == Role::Offscreen && self.runner.targets[index].is_some() {
                let parameter = &compiled.parameters[declared.parameter];
                let color = Annotations(&compiled, &parameter.annotations).numbers(&["ClearColor"]);
                self.colors[0] = Some(index);
                let surface = self.surface()?;
                surface.clear(
                    self.encoder,
                    Clear::all(row(color.iter().map(|&channel| channel as f32))),
                );
                let draw = |recorder: &mut crate::draw::Recorder| {
                    self.host.draw_offscreen(recorder, &parameter.name)
                };
                surface.draw(self.context, self.encoder, draw)?;
                surface.clear(self.encoder, Clear::DEPTH_STENCIL);
            }
        }
        self.colors[0] = None;
        Ok(())
    }

    fn technique(&mut self, scripts: &Scripts, index: usize) -> Result<()> {
        self.effect.set_technique_index(index)?;
        self.script(scripts, &scripts.techniques[index].script)
    }

    fn script(&mut self, scripts: &Scripts, script: &Script) -> Result<()> {
        self.commands(scripts, &script.commands, 0)
            .map_err(|error| match error {
                Error::Target { .. } | Error::Limit { .. } => self
                    .effect
                    .error(Report::error(error.to_string()).at(script.span)),
                _ => error,
            })
    }

    fn commands(&mut self, scripts: &Scripts, commands: &[Command], round: u32) -> Result<()> {
        self.steps = self.steps.saturating_add(commands.len().max(1) as u32);
        let what = || "the number of script commands in one frame".into();
        Error::check_limit(what, self.steps.into(), MAX_SCRIPT_STEPS.into())?;
        commands
            .iter()
            .try_for_each(|command| self.command(scripts, command, round))
    }

    fn command(&mut self, scripts: &Scripts, command: &Command, round: u32) -> Result<()> {
        match *command {
            Command::ColorTarget(slot, target) => self.colors[slot] = target,
            Command::DepthTarget(target) => self.depth = target,
            Command::SetClear(buffer, value) => {
                self.clear_values[buffer as usize] = operand(self.effect, value)
            }
            Command::Clear(buffer, slot) => self.clear(buffer, slot),
            Command::External => self.draw_scene()?,
            Command::Port(ref name) => self.host.set_port(self.effect, name)?,
            Command::Technique { ref choices, .. } if choices.contains(&self.wanted) => {
                self.technique(scripts, self.wanted)?
            }
            Command::Technique {
                selector,
                ref choices,
            } => self.technique(scripts, choose(self.effect, selector, choices))?,
            Command::Pass(pass) => {
                self.pass = pass;
                self.script(
                    scripts,
                    &scripts.techniques[self.effect.technique()].passes[pass],
                )?;
            }
            Command::Loop(count, ref body) => {
                let count = operand(self.effect, count)[0] as u32;
                (0..count).try_for_each(|round| self.commands(scripts, body, round))?;
            }
            Command::LoopIndex(id) => self
                .effect
                .set_numbers(&self.runner.compiled.parameters[id].name, &[round as f32])?,
            Command::DrawGeometry | Command::DrawBuffer => {
                self.draw(scripts, *command == Command::DrawBuffer)?
            }
        }
        Ok(())
    }

    fn clear(&mut self, buffer: Buffer, only: Option<usize>) {
        let value = self.clear_values[buffer as usize];
        let clear = match buffer {
            Buffer::Color => Clear {
                color: Some(value),
                ..Clear::default()
            },
            Buffer::Depth => Clear {
                depth: Some(value[0]),
                ..Clear::default()
            },
            Buffer::Stencil => Clear {
                stencil: Some(value[0] as u32),
                ..Clear::default()
            },
        };
        let colors = std::array::from_fn(|slot| {
            self.color(slot)
                .filter(|_| only.is_none_or(|only| only == slot))
        });
        let (depth, stand_ins) = depth_buffers(self.runner, self.depth, self.output);
        stand_ins.clear(self.encoder, clear);
        Surface { colors, depth }.clear(self.encoder, clear);
    }

    /// Has the host draw its scene, then restores the states so that the host's do not reach later passes.
    fn draw_scene(&mut self) -> Result<()> {
        let (surface, states) = (self.surface()?, self.context.states().clone());
        self.refresh_mips(&surface)?;
        surface.draw(self.context, self.encoder, |recorder| {
            self.host.draw_scene(recorder)
        })?;
        *self.context.states() = states;
        Ok(())
    }

    fn draw(&mut self, scripts: &Scripts, covers_target: bool) -> Result<()> {
        let surface = self.surface()?;
        self.refresh_mips(&surface)?;
        let copied = self.apply_pass(scripts, &surface)?;
        let drawn = surface.draw(self.context, self.encoder, |recorder| match covers_target {
            true => self.runner.painter.quad(recorder),
            false => self.host.draw_geometry(recorder, self.effect, self.pass),
        });
        for index in copied {
            let name = &self.runner.compiled.parameters[scripts.targets[index].parameter].name;
            self.effect.set_texture(
                name,
                self.runner.targets[index]
                    .as_ref()
                    .map(|target| &target.texture),
            )?;
        }
        drawn
    }

    /// Direct3D 9 cards let a pass read its own target. Here it reads a copy; this lists the targets copied.
    fn apply_pass(&mut self, scripts: &Scripts, surface: &Surface) -> Result<Vec<usize>> {
        let states = self.context.states();
        for slot in 0..states.0.textures().len() {
            if states.0.textures()[slot]
                .as_ref()
                .is_some_and(|texture| surface.contains(texture))
            {
                states.0.bind(slot as u32, None);
            }
        }
        states.apply(self.effect, self.pass)?;
        let is_read = |target: &Target| {
            states
                .0
                .textures()
                .iter()
                .flatten()
                .any(|own| *own == target.texture)
        };
        let mut copied: Vec<_> = self
            .colors
            .into_iter()
            .chain([self.depth])
            .flatten()
            .collect();
        copied.retain(|&index| self.runner.targets[index].as_ref().is_some_and(is_read));
        for &index in &copied {
            let target = self.runner.targets[index]
                .as_mut()
                .expect("only targets that were made are read");
            let copy = target.copy(self.context.device(), self.encoder)?;
            self.effect.set_texture(
                &self.runner.compiled.parameters[scripts.targets[index].parameter].name,
                &copy,
            )?;
            self.context.states().apply(self.effect, self.pass)?;
        }
        Ok(copied)
    }

    fn refresh_mips(&mut self, drawn: &Surface) -> Result<()> {
        let ScriptRunner {
            targets, painter, ..
        } = &mut *self.runner;
        let mut others = targets
            .iter_mut()
            .flatten()
            .filter(|target| !drawn.contains(&target.texture));
        others.try_for_each(|target| target.refresh_mips(painter, self.context, self.encoder))
    }

    /// The current targets, about to be drawn to.
    fn surface(&mut self) -> Result<Surface> {
        let colors = std::array::from_fn(|slot| self.color(slot));
        let first = colors[0].as_ref().expect("the host gave a colour target");
        let (own, stand_ins) = depth_buffers(self.runner, self.depth, self.output);
        let depth = Some(stand_ins.fitting(self.context.device(), self.encoder, own, first)?);
        Ok(Surface { colors, depth })
    }

    /// The target in a slot, about to be changed.
    fn color(&mut self, slot: usize) -> Option<Attachment> {
        match self.colors[slot].and_then(|index| self.runner.targets[index].as_mut()) {
            Some(target) => {
                target.is_stale = true;
                Some(target.attachment())
            }
            None => self.output.colors[slot].clone(),
        }
    }
}

fn depth_buffers<'r>(
    runner: &'r mut ScriptRunner,
    index: Option<usize>,
    output: &Surface,
) -> (Option<Attachment>, &'r mut StandIns) {
    match index.and_then(|index| runner.targets[index].as_mut()) {
        Some(target) => (Some(target.attachment()), &mut target.stand_ins),
        None => (output.depth.clone(), &mut runner.stand_ins),
    }
}

pub(super) fn choose(effect: &Effect, selector: Option<Id<Parameter>>, choices: &[usize]) -> usize {
    let position = selector.map_or(0.0, |id| operand(effect, Operand::Parameter(id))[0]);
    choices[(position as usize).min(choices.len() - 1)]
}

fn operand(effect: &Effect, operand: Operand) -> Row {
    match operand {
        Operand::Literal(numbers) => numbers,
        Operand::Parameter(id) => row(effect
            .numbers(&effect.compiled().parameters[id].name)
            .into_iter()
            .flatten()),
    }
}

fn row(mut numbers: impl Iterator<Item = f32>) -> Row {
    std::array::from_fn(|_| numbers.next().unwrap_or(0.0))
}
