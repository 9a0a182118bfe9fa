//! A neon sunset that glows. Shows how to give each pass of a technique its own target.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::{Effect, Precision, Result, Texture};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use wgpu::TextureFormat;

use crate::kit::{Bitmap, Screen, smoothstep, value_noise};
use crate::{SIZE, load};

const EXTRACT: usize = 0;
const COMBINE: usize = 1;

/// The scene as it is on the left, and with its glow on the right.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let scene = neon_sunset().upload(device, Precision::Unorm8)?;
    let bright = Canvas::new(device, SIZE.map(|side| side / 2), TextureFormat::Rgba8Unorm)?;
    let output = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    let mut effect = load("bloom")?;
    let mut screen = Screen::new(device)?;

    effect.set("Radius", 0.014)?;
    for (column, intensity) in [(0, 0.0), (SIZE[0] / 2, 1.5)] {
        effect.set("GlowIntensity", intensity)?;
        draw(&mut screen, &mut effect, &scene, &bright, &output, column)?;
    }
    output.read(0)
}

/// Draws `scene` with its glow to `output`, from `column` rightwards, by way of the target `bright`.
pub fn draw(
    screen: &mut Screen,
    effect: &mut Effect,
    scene: &Texture,
    bright: &Canvas,
    output: &Canvas,
    column: u32,
) -> Result<()> {
    effect.set_texture("SceneMap", scene)?;
    effect.set_texture("BrightMap", bright.texture(0))?;
    for (pass, target, left) in [(EXTRACT, bright, 0), (COMBINE, output, column)] {
        // Half a pixel is a different distance in each target, so each has its own quad.
        let quad = screen.cover(target, Vec4::ONE)?;
        target.draw(&mut screen.context, |recorder| {
            recorder.set_scissor_rect([left, 0], target.size());
            recorder.apply(effect, pass)?;
            quad.draw(recorder)
        })?;
    }
    Ok(())
}

/// Thin bright lines on a ground that stays under the threshold.
fn neon_sunset() -> Bitmap {
    let horizon = vec2(SIZE[0] as f32 / 2.0, 158.0);
    Bitmap::from_fn(SIZE, |x, y| {
        let point = vec2(x as f32, y as f32) + 0.5 - horizon;
        if point.y < 0.0 {
            sky(point)
        } else {
            floor(point)
        }
        .extend(1.0)
    })
}

fn sky(point: Vec2) -> Vec3 {
    let night = vec3(0.1, 0.02, 0.1).lerp(vec3(0.01, 0.01, 0.05), -point.y / 158.0);
    let height = smoothstep(0.0, -130.0, point.y);
    let slits = ((point.y / 11.0).rem_euclid(1.0) - 0.5).abs() * 11.0 - 5.0 * (0.7 - height);
    let disc = (point.distance(vec2(0.0, -66.0)) - 64.0).max(-slits);
    let sun = vec3(0.75, 0.1, 0.4).lerp(vec3(0.8, 0.55, 0.12), height);
    let color = night.lerp(sun, smoothstep(0.7, -0.7, disc));

    // Mountains of straight slopes, which rise away from the sun.
    let peak = |index: f32| value_noise(vec3(index, 4.0, 0.0), 64) * (index.abs() * 11.0).min(70.0);
    let (index, share) = ((point.x / 22.0).floor(), (point.x / 22.0).rem_euclid(1.0));
    let above = -point.y - (peak(index) * (1.0 - share) + peak(index + 1.0) * share);
    let color = if above < 0.0 {
        vec3(0.02, 0.02, 0.07)
    } else {
        color
    };
    color.lerp(vec3(0.15, 0.85, 1.0), smoothstep(1.8, 0.4, above.abs()))
}

/// A grid in perspective, fading into the distance.
fn floor(point: Vec2) -> Vec3 {
    let below = point.y + 10.0;
    let place = vec2(point.x * 1.6, 330.0) / below;
    let per_pixel = vec2(1.6_f32.hypot(place.x), place.y) / below;
    let distance = ((place - place.round()).abs() / per_pixel).min_element();
    let line = smoothstep(1.5, 0.3, distance) * smoothstep(-8.0, 45.0, point.y);
    vec3(0.04, 0.01, 0.08).lerp(vec3(0.95, 0.25, 0.9), line)
}
