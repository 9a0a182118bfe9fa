//! Runs the `Script` annotations by which FX Composer's post-processes draw to targets of their own.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use fxport_compiler::device::script::{Buffer, Command, Format, Operand, Role, Size, Target};
use fxport_compiler::limits::MAX_SCRIPT_STEPS;

use super::Run;
use crate::asset::Definition;
use crate::render::canvas::{Canvas, Purpose};
use crate::render::error::{Error, Result};
use crate::render::instance::Instance;

/// More than any post-process needs, and little enough for any GPU.
const MAX_TARGET_PIXELS: u64 = 1 << 27;

struct Script<'r, 'a, 'w> {
    run: &'r mut Run<'a, 'w>,
    definition: &'r Definition,
    /// For each of the effect's targets; absent for one that it does not draw colours to.
    declared: Vec<Option<Canvas>>,
    output: Canvas,
    target: Canvas,
    clear_color: [f32; 4],
    pass: usize,
    commands_run: usize,
}

pub(super) fn draws_off_screen(instance: &Instance) -> bool {
    let Some(technique) = instance
        .definition
        .scripts
        .techniques
        .get(instance.effect.technique())
    else {
        return false;
    };
    let mut scripts = technique.passes.iter().chain([&technique.script]);
    scripts.any(|script| {
        script.contains(|command| matches!(command, Command::ColorTarget(_, Some(_))))
    })
}

/// Gives the canvas that holds the result.
pub(super) fn run(run: &mut Run, position: usize) -> Result<Canvas> {
    let definition = run.instance.definition.clone();
    let targets = &definition.scripts.targets;
    let canvas = |(index, target)| {
        canvas(
            target,
            Canvas {
                purpose: Purpose::Declared(position, index),
                ..run.input
            },
        )
    };
    let declared = Vec::from_iter(targets.iter().enumerate().map(canvas));
    let pixels = declared
        .iter()
        .flatten()
        .map(|canvas| canvas.size.as_u64vec2().element_product());
    if pixels.fold(0, u64::saturating_add) > MAX_TARGET_PIXELS {
        return Err(Error::Unsupported(format!(
            "an effect's targets are limited to {MAX_TARGET_PIXELS} pixels"
        )));
    }
    for (target, canvas) in targets.iter().zip(&declared) {
        if let &Some(canvas) = canvas {
            let name = &definition.reflection.parameters[target.parameter.index()].name;
            run.instance
                .effect
                .set_texture(name, Some(&run.recorder.canvas(canvas)?))?;
        }
    }

    let (output, technique) = (run.free_screen(run.input), run.instance.effect.technique());
    run.copy(run.input, output)?;
    let mut script = Script {
        run,
        definition: &definition,
        declared,
        output,
        target: output,
        clear_color: [0.0; 4],
        pass: 0,
        commands_run: 0,
    };
    script.commands(&definition.scripts.techniques[technique].script.commands, 0)?;
    Ok(output)
}

/// `screen` has the size of the camera's picture.
fn canvas(target: &Target, screen: Canvas) -> Option<Canvas> {
    let size = match target.size {
        Size::Pixels(pixels) => UVec2::from(pixels),
        // A ratio such as 0.1 arrives as the nearest float, which may lie just below it.
        Size::Ratio(ratio) => (screen.size.as_dvec2() * DVec2::from(ratio) + 1e-3).as_uvec2(),
    };
    let format = match target.format {
        Format::Rgba8 => TextureFormat::Rgba8Unorm,
        Format::Rgb10a2 => TextureFormat::Rgb10a2Unorm,
        Format::R16f => TextureFormat::R16Float,
        Format::Rg16f => TextureFormat::Rg16Float,
        Format::Rgba16f => TextureFormat::Rgba16Float,
        Format::R32f => TextureFormat::R32Float,
        Format::Rg32f => TextureFormat::Rg32Float,
        Format::Rgba32f => TextureFormat::Rgba32Float,
        Format::Depth => return None,
    };
    let canvas = Canvas {
        size: size.max(UVec2::ONE),
        format,
        channels: target.channels,
        ..screen
    };
    (target.is_drawn && target.role != Role::Depth).then_some(canvas)
}

impl Script<'_, '_, '_> {
    fn commands(&mut self, commands: &[Command], round: u32) -> Result<()> {
        self.commands_run += commands.len().max(1);
        if self.commands_run > MAX_SCRIPT_STEPS as usize {
            return Err(Error::Unsupported(format!(
                "a script is limited to {MAX_SCRIPT_STEPS} commands in one frame"
            )));
        }
        commands
            .iter()
            .try_for_each(|command| self.command(command, round))
    }

    fn command(&mut self, command: &Command, round: u32) -> Result<()> {
        let definition = self.definition;
        match *command {
            Command::ColorTarget(0, target) => {
                self.target = target
                    .and_then(|index| self.declared[index])
                    .unwrap_or(self.output)
            }
            Command::ColorTarget(_, Some(_)) => {
                return Err(Error::Unsupported(
                    "a post-process draws to one colour target at a time".into(),
                ));
            }
            Command::SetClear(Buffer::Color, value) => self.clear_color = self.operand(value)?,
            Command::Clear(Buffer::Color, None | Some(0)) => {
                self.run
                    .push(self.target, Some(self.clear_color), None, None)?
            }
            Command::Clear(Buffer::Depth | Buffer::Stencil, _) => self.run.cleared_depths.clear(),
            Command::External => self.run.copy(self.run.input, self.target)?,
            Command::Pass(pass) => {
                self.pass = pass;
                let technique =
                    &definition.scripts.techniques[self.run.instance.effect.technique()];
                self.commands(&technique.passes[pass].commands, 0)?;
            }
            Command::Loop(count, ref body) => (0..self.operand(count)?[0] as u32)
                .try_for_each(|round| self.commands(body, round))?,
            Command::LoopIndex(id) => self
                .run
                .instance
                .effect
                .set_numbers(&definition.reflection.parameters[id.index()].name, round)?,
            Command::DrawGeometry | Command::DrawBuffer => self.draw()?,
            _ => {}
        }
        Ok(())
    }

    fn operand(&self, operand: Operand) -> Result<[f32; 4]> {
        Ok(match operand {
            Operand::Literal(row) => row,
            Operand::Parameter(id) => {
                let numbers = self
                    .run
                    .instance
                    .effect
                    .numbers(&self.definition.reflection.parameters[id.index()].name)?;
                std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0))
            }
        })
    }

    /// Direct3D 9 cards let a pass read its own target. Here it reads a copy.
    fn draw(&mut self) -> Result<()> {
        let (run, spare) = (
            &mut *self.run,
            Canvas {
                purpose: Purpose::Spare,
                ..self.target
            },
        );
        let target = Some(run.recorder.canvas(self.target)?);
        let slots = |run: &Run| {
            Vec::from_iter(
                (0..)
                    .zip(run.states.textures())
                    .filter(|&(_, own)| *own == target)
                    .map(|(slot, _)| slot),
            )
        };
        // What an earlier pass left in a slot needs no copy.
        slots(run)
            .into_iter()
            .for_each(|slot| run.states.bind(slot, None));
        run.apply(self.pass, self.target.size)?;
        let reading = slots(run);
        if !reading.is_empty() {
            run.copy(self.target, spare)?;
            let copy = run.recorder.canvas(spare)?;
            reading.into_iter().for_each(|slot| run.lend(slot, &copy));
        }
        run.draw(run.input, self.target, None)
    }
}
