//! Records a camera's post-process, as steps from canvas to canvas.
//!
//! Invariant: no step reads the canvas that it draws to.

mod script;

use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use fxport_compiler::State;
use fxport_compiler::device::States;
use fxport_compiler::device::pipeline::CompareFunction;

use super::canvas::{Canvas, Purpose};
use super::error::{Error, Result};
use super::instance::Instance;
use super::pictures::Picture;
use super::pipelines::Surface;
use super::quads::{Quad, WHOLE_TEXTURE};
use super::recorder::{Destination, Draw, Recorder, half_pixel_offset};
use super::view::{MainCopy, View};
use crate::semantics::Surroundings;

const PIXEL_SAMPLERS: u32 = 16;

pub(super) struct PostDraws {
    pub copy_in: MainCopy,
    /// What that copy goes to.
    pub scene: Picture,
    pub steps: Vec<Step>,
    pub copy_out: Draw,
    pub viewport: URect,
}

/// One render pass.
pub(super) struct Step {
    pub target: Picture,
    pub clear: Option<[f32; 4]>,
    /// A depth and stencil buffer, and whether it is cleared first.
    pub depth: Option<(Picture, bool)>,
    pub draw: Option<Draw>,
}

/// An effect that fails or is not ready is left out of the chain.
pub(super) fn record(
    view: &View,
    chain: &mut [Instance],
    recorder: &mut Recorder,
) -> Option<PostDraws> {
    if chain.is_empty() {
        return None;
    }
    let scene = view.canvas(Purpose::Screen(0), view.viewport.size());
    let (mut steps, mut picture) = (Vec::new(), scene);
    for (position, instance) in chain.iter_mut().enumerate() {
        let outcome =
            Run::new(view, instance, recorder, picture).and_then(|run| run.technique(position));
        if let Some((own, result)) = recorder.log.check(&instance.definition.name, outcome) {
            steps.extend(own);
            picture = result;
        }
    }
    let draws = || -> Result<_> {
        let copy_in = view.copy_main(view.viewport, destination(scene, None), recorder);
        let surface = Surface {
            depth: None,
            samples: 1,
            ..view.main.surface
        };
        let result = recorder.canvas(picture)?;
        let copy_out = recorder.copy(
            &result,
            WHOLE_TEXTURE,
            Destination {
                surface,
                viewport: view.viewport,
            },
        )?;
        Ok(PostDraws {
            copy_in: copy_in?,
            scene: recorder.canvas(scene)?,
            steps,
            copy_out,
            viewport: view.viewport,
        })
    }();
    recorder.log.check("post-process", draws)
}

fn destination(canvas: Canvas, depth: Option<TextureFormat>) -> Destination {
    let surface = Surface {
        format: canvas.format,
        depth,
        samples: 1,
        is_linear: false,
        is_mirrored: false,
    };
    Destination {
        surface,
        viewport: URect::from_corners(UVec2::ZERO, canvas.size),
    }
}

/// One effect's turn in the chain.
struct Run<'a, 'w> {
    view: &'a View<'a>,
    instance: &'a mut Instance,
    recorder: &'a mut Recorder<'w>,
    states: States<Picture>,
    /// The picture that the effect was given.
    input: Canvas,
    steps: Vec<Step>,
    /// The sampler slots that got a picture from here, and not from the effect or the material.
    lent_slots: Vec<u32>,
    /// The sizes of the depth buffers that have been cleared.
    cleared_depths: Vec<UVec2>,
    /// Recording goes on while a pipeline is being made, so that the other passes' are made beside it.
    is_pending: bool,
}

impl<'a, 'w> Run<'a, 'w> {
    fn new(
        view: &'a View,
        instance: &'a mut Instance,
        recorder: &'a mut Recorder<'w>,
        input: Canvas,
    ) -> Result<Self> {
        let mut states = States::sprite_batch();
        states.set(State::AlphaBlendEnable, false)?;
        instance.begin(&mut states, recorder)?;
        let (steps, lent_slots, cleared_depths) = default();
        Ok(Self {
            view,
            instance,
            recorder,
            states,
            input,
            steps,
            lent_slots,
            cleared_depths,
            is_pending: false,
        })
    }

    /// Gives the steps, and the canvas that holds their result. `position` is the effect's place in the chain.
    fn technique(mut self, position: usize) -> Result<(Vec<Step>, Canvas)> {
        let result = if script::draws_off_screen(self.instance) {
            script::run(&mut self, position)?
        } else {
            self.passes()?
        };
        if self.is_pending {
            Err(Error::Pending)
        } else {
            Ok((self.steps, result))
        }
    }

    /// A pass that replaces every pixel reads the result so far, as when a host swaps two targets for a blur.
    /// Any other draws over that result, and reads what the pass before it read.
    fn passes(&mut self) -> Result<Canvas> {
        let (mut source, mut result) = (self.input, self.input);
        for pass in self.instance.effect.passes() {
            self.apply(pass, self.input.size)?;
            let state = self.states.pipeline_state();
            let is_overlay = state.blend.is_some()
                || state.stencil.is_some()
                || state.write_masks[0] != 0xF
                || self.states.block().is_set(State::AlphaTestEnable, 0);
            if !is_overlay || result == source {
                source = result;
                result = self.free_screen(source);
                if is_overlay {
                    self.copy(source, result)?;
                }
            }
            self.draw(source, result, (!is_overlay).then_some([0.0; 4]))?;
        }
        Ok(result)
    }

    /// A canvas like the input that is neither the input nor `other`.
    fn free_screen(&self, other: Canvas) -> Canvas {
        let mut screens = (0..).map(|index| Canvas {
            purpose: Purpose::Screen(index),
            ..self.input
        });
        screens
            .find(|&screen| screen != self.input && screen != other)
            .expect("one of three is free")
    }

    fn apply(&mut self, pass: usize, target_size: UVec2) -> Result<()> {
        self.lent_slots
            .drain(..)
            .for_each(|slot| self.states.bind(slot, None));
        let screen = Some(half_pixel_offset(target_size));
        self.instance.place(
            &mut self.states,
            &Surroundings {
                screen,
                size: self.input.size,
                ..self.view.surroundings
            },
        )?;
        Ok(self.states.apply(&mut self.instance.effect, pass)?)
    }

    /// Draws the pass that was applied last. Samplers without a texture read `source` in register 0, as under
    /// XNA's `SpriteBatch`, and the effect's input in the others.
    fn draw(&mut self, source: Canvas, target: Canvas, clear: Option<[f32; 4]>) -> Result<()> {
        let (first, others) = (
            self.recorder.canvas(source)?,
            self.recorder.canvas(self.input)?,
        );
        for slot in 0..PIXEL_SAMPLERS {
            if self.states.textures()[slot as usize].is_none() {
                self.lend(slot, if slot == 0 { &first } else { &others });
            }
        }
        let (state, format) = (
            self.states.pipeline_state(),
            TextureFormat::Depth24PlusStencil8,
        );
        let mut depth = None;
        if state.stencil.is_some()
            || state.depth.write
            || state.depth.compare != CompareFunction::Always
        {
            let is_cleared = !self.cleared_depths.contains(&target.size);
            self.cleared_depths
                .extend(is_cleared.then_some(target.size));
            let buffer = Canvas {
                purpose: Purpose::Depth,
                format,
                size: target.size,
                ..self.input
            };
            depth = Some((self.recorder.canvas(buffer)?, is_cleared));
        }
        let (quad, destination) = (
            self.recorder.quads([Quad::screen(WHOLE_TEXTURE)]),
            destination(target, depth.is_some().then_some(format)),
        );
        let draw = self.recorder.draw(
            &self.instance.definition.name,
            &self.states,
            &quad,
            destination,
        );
        self.push(target, clear, depth, Some(draw))
    }

    fn lend(&mut self, slot: u32, picture: &Picture) {
        self.states.bind(slot, Some(picture));
        self.lent_slots.push(slot);
    }

    fn copy(&mut self, source: Canvas, target: Canvas) -> Result<()> {
        let source = self.recorder.canvas(source)?;
        let draw = self
            .recorder
            .copy(&source, WHOLE_TEXTURE, destination(target, None));
        self.push(target, Some([0.0; 4]), None, Some(draw))
    }

    fn push(
        &mut self,
        target: Canvas,
        clear: Option<[f32; 4]>,
        depth: Option<(Picture, bool)>,
        draw: Option<Result<Draw>>,
    ) -> Result<()> {
        match draw.transpose() {
            Err(Error::Pending) => self.is_pending = true,
            draw => self.steps.push(Step {
                target: self.recorder.canvas(target)?,
                clear,
                depth,
                draw: draw?,
            }),
        }
        Ok(())
    }
}
