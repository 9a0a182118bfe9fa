//! An interface in the instant after a hit, drawn over the game as XNA's `SpriteBatch` would draw it.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::{Precision, Result, State, States};
use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};
use wgpu::TextureFormat;

use crate::kit::{Bitmap, Screen, landscape, smoothstep};
use crate::{SIZE, load};

/// The panel, torn across its middle, over a darkened landscape.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    let mut effect = load("hud-distortion")?;
    let mut screen = Screen::new(device)?;
    // The effect sets no states, and counts on a sprite batch's: premultiplied alpha and a clamped sampler.
    *screen.context.states() = States::sprite_batch();
    screen.context.states().set(State::Lighting, false)?;

    // With its parameters at 0 the effect draws a plain tinted sprite.
    effect.set_texture("Panel", &landscape(SIZE).upload(device, Precision::Unorm8)?)?;
    screen.draw(
        &canvas,
        &mut effect,
        &screen.cover(&canvas, vec4(0.35, 0.35, 0.45, 1.0))?,
    )?;

    effect.set_texture("Panel", &panel().upload(device, Precision::Unorm8)?)?;
    for (name, value) in [
        ("Force", 1.0),
        ("Timer", 180.0),
        ("Random1", 0.46),
        ("Random2", 0.62),
    ] {
        effect.set(name, value)?;
    }
    screen.draw(
        &canvas,
        &mut effect,
        &screen.cover(&canvas, Vec4::splat(0.8))?,
    )?;
    canvas.read(0)
}

/// A frame, a sight, two gauges and a radar, each given by its distance in pixels. Alpha is premultiplied.
fn panel() -> Bitmap {
    let (white, green, amber) = (
        vec3(0.85, 0.95, 1.0),
        vec3(0.4, 1.0, 0.7),
        vec3(1.0, 0.7, 0.25),
    );
    Bitmap::from_fn(SIZE, |x, y| {
        let point = vec2(x as f32, y as f32);
        let layers: [(f32, Vec3); _] = [
            (frame(point - vec2(192.0, 134.0)), white),
            (sight(point - vec2(192.0, 134.0)), white),
            (gauge(point - vec2(36.0, 42.0), 12.0), green),
            (gauge(point - vec2(36.0, 60.0), 5.0), amber),
            (
                gauge((point - vec2(340.0, 60.0)).perp() * vec2(-1.0, 1.0), 15.0),
                white,
            ),
            (radar(point - vec2(72.0, 188.0)), green),
        ];
        let over = |below: Vec4, (distance, color): (f32, Vec3)| {
            below.lerp(color.extend(1.0), smoothstep(0.7, -0.7, distance))
        };
        layers.into_iter().fold(Vec4::ZERO, over)
    })
}

fn frame(point: Vec2) -> f32 {
    let beyond = point.abs() - vec2(172.0, 110.0);
    let bevel = (beyond.element_sum() + 16.0) * 0.7;
    beyond.max_element().max(bevel).abs() - 1.0
}

fn sight(point: Vec2) -> f32 {
    let (near, far) = (point.abs().min_element(), point.abs().max_element());
    let arcs = ((point.length() - 42.0).abs() - 1.5).max(10.0 - near);
    let hairs = (near - 1.0).max((far - 38.0).abs() - 24.0);
    arcs.min(hairs).min(point.length() - 3.0)
}

/// A row of slanted bars.
fn gauge(point: Vec2, bars: f32) -> f32 {
    let along = point.x + 0.4 * point.y;
    let nearest = (along / 10.0).round().clamp(0.0, bars - 1.0) * 10.0;
    ((along - nearest).abs() - 3.5).max(point.y.abs() - 5.5)
}

fn radar(point: Vec2) -> f32 {
    let rings = [12.0, 24.0, 36.0].map(|radius| (point.length() - radius).abs() - 0.6);
    let contacts =
        [vec2(14.0, -12.0), vec2(-27.0, 9.0), vec2(5.0, 29.0)].map(|at| point.distance(at) - 3.0);
    rings.into_iter().chain(contacts).fold(f32::MAX, f32::min)
}
