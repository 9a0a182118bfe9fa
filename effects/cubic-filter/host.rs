//! A tiny picture and a small volume, each magnified by a linear and by a cubic filter.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::{Image, Precision, Result, TextureKind};
use glam::{Vec2, vec2, vec3};
use wgpu::TextureFormat;

use crate::kit::{Bitmap, Random, Screen};
use crate::{SIZE, load};

/// Linear on the left and cubic on the right: 7 × 3 texels above, and a surface in 8³ texels below.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    canvas.clear([0.07, 0.08, 0.13, 1.0])?;
    let mut effect = load("cubic-filter")?;
    let mut screen = Screen::new(device)?;
    let mut random = Random::new(20);

    let palette = [
        vec3(0.1, 0.1, 0.3),
        vec3(1.0, 0.7, 0.2),
        vec3(0.9, 0.2, 0.4),
        vec3(0.1, 0.7, 0.8),
    ];
    let tiles = Bitmap::from_fn([7, 3], |_, _| {
        palette[random.within(0.0..4.0) as usize].extend(1.0)
    });
    effect.set_texture("Picture", &tiles.upload(device, Precision::Unorm8)?)?;
    effect.set("Size", [7.0, 3.0, 1.0])?;
    for (technique, left) in [("Linear2D", 0.0), ("Cubic2D", 194.0)] {
        effect.set_technique(technique)?;
        screen.place(&canvas, &mut effect, vec2(left, 0.0), vec2(190.0, 76.0))?;
    }

    // Slopes are small differences, which eight bits would turn into terraces.
    let volume = Image::from_fn(TextureKind::Volume, [8; 3], Precision::Float16, |_| {
        [random.unit(); 4]
    })?;
    effect.set_texture("Volume", &volume.upload(device)?)?;
    effect.set("Size", [8.0; 3])?;
    for (technique, left) in [("LinearSurface", 6.0), ("CubicSurface", 200.0)] {
        effect.set_technique(technique)?;
        screen.place(&canvas, &mut effect, vec2(left, 77.0), Vec2::splat(178.0))?;
    }
    canvas.read(0)
}
