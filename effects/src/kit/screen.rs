//! Draws flat rectangles whose texels land exactly on pixels.
//!
//! Direct3D 9 puts pixel centres on whole coordinates and texel centres between them, so hosts moved their
//! rectangles up and left by half a pixel. The runtime keeps that rule, and [`sprite`] makes that move.

use fxport_runtime::headless::{Canvas, Mesh};
use fxport_runtime::{Context, Effect, Result, State};
use glam::{Vec2, Vec4, vec2};

/// A context for drawing effects over a whole target.
pub struct Screen {
    /// Starts with Direct3D 9's default states, except that `Lighting` is off, so vertex colours are kept.
    pub context: Context,
}

impl Screen {
    /// A screen with fresh states.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let mut context = Context::new(device);
        context.states().set(State::Lighting, false)?;
        Ok(Self { context })
    }

    /// Draws a mesh with each pass of the effect's current technique.
    pub fn draw(&mut self, target: &Canvas, effect: &mut Effect, mesh: &Mesh) -> Result<()> {
        target.draw_technique(&mut self.context, effect, |recorder| mesh.draw(recorder))
    }

    /// Draws a white [`sprite`] over the whole target with each pass of the effect's current technique.
    pub fn fill(&mut self, target: &Canvas, effect: &mut Effect) -> Result<()> {
        let quad = self.cover(target, Vec4::ONE)?;
        self.draw(target, effect, &quad)
    }

    /// Like [`fill`](Self::fill), but only from this column rightwards, to show a before and an after.
    pub fn fill_from(&mut self, target: &Canvas, effect: &mut Effect, column: u32) -> Result<()> {
        let quad = self.cover(target, Vec4::ONE)?;
        target.draw_technique(&mut self.context, effect, |recorder| {
            recorder.set_scissor_rect([column, 0], target.size());
            quad.draw(recorder)
        })
    }

    /// Draws a white [`sprite`] of `size` pixels at `origin`.
    pub fn place(
        &mut self,
        target: &Canvas,
        effect: &mut Effect,
        origin: Vec2,
        size: Vec2,
    ) -> Result<()> {
        let quad = sprite(
            self.context.device(),
            target.size(),
            origin,
            size,
            Vec4::ONE,
        )?;
        self.draw(target, effect, &quad)
    }

    /// A [`sprite`] that covers the whole target.
    pub fn cover(&self, target: &Canvas, tint: Vec4) -> Result<Mesh> {
        let [width, height] = target.size();
        sprite(
            self.context.device(),
            target.size(),
            Vec2::ZERO,
            vec2(width as f32, height as f32),
            tint,
        )
    }
}

/// A rectangle of `size` pixels with its top left corner at `origin`, in a target of `target` pixels.
///
/// `POSITION` is in clip space, `COLOR0` is the tint, and `TEXCOORD0` runs from (0, 0) to (1, 1).
pub fn sprite(
    device: &wgpu::Device,
    target: [u32; 2],
    origin: Vec2,
    size: Vec2,
    tint: Vec4,
) -> Result<Mesh> {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
    let position = |corner: Vec2| {
        let share = (origin + corner * size - 0.5) / vec2(target[0] as f32, target[1] as f32);
        [2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0]
    };
    let attributes: [(_, &[_]); _] = [
        ("POSITION", &corners.map(position)),
        ("COLOR0", &[tint.into(); 4]),
        ("TEXCOORD0", &corners.map(|uv| [uv.x, uv.y, 0.0, 1.0])),
    ];
    Mesh::new(device, &attributes, &[0, 1, 2, 2, 1, 3])
}
