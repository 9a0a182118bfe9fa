//! A landscape seen from a camera that swings past it. Shows sampler states that the host sets.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::values::{Address, Filter};
use fxport_runtime::{Effect, Precision, Result, State};
use glam::{Vec2, vec2};
use wgpu::TextureFormat;

use crate::kit::{Screen, landscape};
use crate::{SIZE, load};

/// The camera at rest on the left, and moving on the right.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    let mut effect = load("motion-blur")?;
    let mut screen = Screen::new(device)?;

    let states = screen.context.states();
    states.set_texture(0, &landscape(SIZE).upload(device, Precision::Unorm8)?)?;
    states.set_at(State::MinFilter, 0, Filter::Linear)?;
    states.set_at(State::MagFilter, 0, Filter::Linear)?;
    states.set_at(State::AddressU, 0, Address::Clamp)?;
    states.set_at(State::AddressV, 0, Address::Clamp)?;

    screen.fill(&canvas, &mut effect)?;
    set_trail(&mut effect, vec2(0.07, -0.03))?;
    screen.fill_from(&canvas, &mut effect, SIZE[0] / 2)?;
    canvas.read(0)
}

/// Sets the parameters from how far the picture moved during the frame, in texture coordinates.
pub fn set_trail(effect: &mut Effect, moved: Vec2) -> Result<()> {
    effect.set("Angle", moved.to_angle())?;
    effect.set("Speed", moved.length() / 0.015)
}
