//! Arcs of electricity. Shows a volume texture with mip levels, and parameters filled in by semantic.

use std::f32::consts::FRAC_PI_2;

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::values::Blend;
use fxport_runtime::{Image, Precision, Result, Standard, State, Texture, TextureKind};
use glam::{Mat4, UVec3, Vec3, vec3};
use wgpu::TextureFormat;

use crate::kit::{Screen, Vertex, fractal_noise, surface};
use crate::{SIZE, load};

/// A blue arc and a fainter violet one, added together.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    let mut effect = load("electricity")?;
    effect.set_texture("NoiseVolume", &noise_volume(device)?)?;

    // The pass leaves blending to the host.
    let mut screen = Screen::new(device)?;
    screen.context.states().set(State::AlphaBlendEnable, true)?;
    screen.context.states().set(State::DestBlend, Blend::One)?;

    let (quad, world) = (
        quad(device)?,
        facing() * Mat4::from_scale(vec3(1.0, 1.0, 1.3)),
    );
    effect.set("Height", 0.8)?;
    for (time, color, haze) in [
        (0.4, [0.1, 0.45, 1.0, 1.0], 0.3),
        (1.3, [0.45, 0.12, 0.5, 1.0], 0.0),
    ] {
        effect.set_standard(&Standard::new().world(world).time(time, 0.0));
        effect.set("Color", color)?;
        effect.set("HazeStrength", haze)?;
        screen.draw(&canvas, &mut effect, &quad)?;
    }
    canvas.read(0)
}

/// The square from −1 to 1 in x and z.
pub fn quad(device: &wgpu::Device) -> Result<Mesh> {
    surface(device, [1, 1], |uv| Vertex {
        position: vec3(2.0 * uv.x - 1.0, 0.0, 1.0 - 2.0 * uv.y),
        normal: Vec3::Y,
        uv,
    })
}

/// Stands the quad up so that it fills clip space, with its z upwards.
pub fn facing() -> Mat4 {
    Mat4::from_translation(0.5 * Vec3::Z) * Mat4::from_rotation_x(-FRAC_PI_2)
}

/// 64³ texels of noise that tiles.
fn noise_volume(device: &wgpu::Device) -> Result<Texture> {
    let image = Image::from_fn(TextureKind::Volume, [64; 3], Precision::Unorm8, |texel| {
        [fractal_noise(UVec3::from(texel).as_vec3() / 16.0, 4, 4); 4]
    })?;
    image.with_mips().upload(device)
}
