//! A still star field whose stars flicker. The smallest host: one texture, one parameter, one sprite.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::{Precision, Result};
use glam::{Vec2, Vec3, vec2, vec3};
use wgpu::TextureFormat;

use crate::kit::{Bitmap, Random, Screen, fractal_noise, smoothstep};
use crate::{SIZE, load};

/// The same stars at their dimmest, on the left, and at their brightest.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let half = [SIZE[0] / 2, SIZE[1]];
    let stars = star_field(half).upload(device, Precision::Unorm8)?;
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    let mut effect = load("twinkle")?;
    let mut screen = Screen::new(device)?;
    // The sampler has no `sampler_state`, so it reads whatever the host binds to its register.
    screen.context.states().set_texture(0, &stars)?;

    let size = vec2(half[0] as f32, half[1] as f32);
    for (left, flicker) in [(0.0, -0.12), (size.x, 0.5)] {
        effect.set("Flicker", flicker)?;
        screen.place(&canvas, &mut effect, vec2(left, 0.0), size)?;
    }
    canvas.read(0)
}

struct Star {
    position: Vec2,
    radius: f32,
    color: Vec3,
}

/// Many faint stars and a few bright ones, before a nebula too dark to flicker.
fn star_field(size: [u32; 2]) -> Bitmap {
    let mut random = Random::new(11);
    let star = |_| Star {
        position: vec2(
            random.unit() * size[0] as f32,
            random.unit() * size[1] as f32,
        ),
        radius: 0.45 + 1.9 * random.unit().powi(12),
        color: vec3(1.0, 0.75, 0.5).lerp(vec3(0.6, 0.8, 1.0), random.unit()),
    };
    let stars: Vec<_> = (0..220).map(star).collect();
    Bitmap::from_fn(size, |x, y| {
        let point = vec2(x as f32, y as f32);
        let cloud = smoothstep(0.35, 0.8, fractal_noise((point / 70.0).extend(2.0), 64, 4));
        let sky = vec3(0.01, 0.015, 0.05).lerp(vec3(0.17, 0.07, 0.27), cloud);
        stars
            .iter()
            .fold(sky, |color, star| color + star.light(point))
            .min(Vec3::ONE)
            .extend(1.0)
    })
}

impl Star {
    /// A round core, with the cross of spikes that a telescope adds.
    fn light(&self, point: Vec2) -> Vec3 {
        let offset = (point - self.position).abs() / self.radius;
        if offset.max_element() > 9.0 {
            return Vec3::ZERO;
        }
        let core = (-0.6 * offset.length_squared()).exp();
        let spikes = (-0.45 * offset.max_element() - 4.0 * offset.min_element()).exp();
        self.color * (core + 0.6 * spikes) * self.radius.min(1.2)
    }
}
