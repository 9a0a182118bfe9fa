//! The sea's textures: waves, foam and sky. All but the sky tile.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

use crate::kit::{Bitmap, Random, fractal_noise, smoothstep};

const WAVE_COUNT: u32 = 24;

/// One layer's heights around ½ in red, and their slopes along u and v in green and blue.
///
/// It is a sum of waves that run roughly downwind, with sharp crests and broad troughs.
pub fn waves(layer: u32, side: u32) -> Bitmap {
    let mut random = Random::new(20 + layer);
    let wave = |index: u32| {
        let heading = Vec2::from_angle(1.3 + random.within(-1.3..1.3));
        // A whole number of cycles each way makes the map tile.
        let cycles = (heading * 2.2 * 6.0_f32.powf(index as f32 / WAVE_COUNT as f32)).round();
        (
            TAU * cycles,
            random.within(0.0..TAU),
            0.36 / cycles.length().powf(1.15),
        )
    };
    let waves: Vec<_> = (0..WAVE_COUNT).map(wave).collect();
    Bitmap::paint([side; 2], |uv| {
        let (mut height, mut slopes) = (0.5, Vec2::ZERO);
        for &(number, phase, amplitude) in &waves {
            let (sin, cos) = (number.dot(uv) + phase).sin_cos();
            let crest = (sin - 1.0).exp();
            height += amplitude * (crest - 0.466);
            slopes += amplitude * crest * cos * number;
        }
        // Steps that a 16-bit float holds exactly keep the filtered and the packed maps equal.
        vec4(
            (height.clamp(0.0, 1.0) * 2048.0).round() / 2048.0,
            slopes.x,
            slopes.y,
            1.0,
        )
    })
}

/// The four heights that a bilinear lookup needs, together in each texel.
pub fn packed(waves: &Bitmap) -> Bitmap {
    let side = waves.size()[0];
    let height = |x: u32, y: u32| waves.at((x % side) as i32, (y % side) as i32).x;
    Bitmap::from_fn([side; 2], |x, y| {
        vec4(
            height(x, y),
            height(x + 1, y),
            height(x, y + 1),
            height(x + 1, y + 1),
        )
    })
}

/// A lace of bubbles: the ridges of a noise.
pub fn foam(side: u32) -> Bitmap {
    Bitmap::paint([side; 2], |uv| {
        let ridge = (fractal_noise((uv * 12.0).extend(1.0), 12, 3) - 0.5).abs();
        Vec4::splat(0.1 + 0.9 * smoothstep(0.1, 0.0, ridge))
    })
}

/// The light from one direction: an evening sky with a layer of clouds. The shader adds the sun itself.
pub fn sky(direction: Vec3, sun: Vec3) -> Vec3 {
    let (height, nearness) = (direction.y.max(0.0), direction.dot(sun).max(0.0));
    let horizon = vec3(0.42, 0.36, 0.42).lerp(vec3(1.5, 0.66, 0.24), nearness.powi(6));
    let clear = vec3(0.035, 0.13, 0.36).lerp(horizon, (-8.0 * height).exp())
        + vec3(1.2, 0.7, 0.28) * nearness.powi(160);
    if height == 0.0 {
        return clear;
    }
    let overhead = vec2(direction.x * 0.8, direction.z * 1.5) / (height + 0.09);
    let density = fractal_noise(overhead.extend(5.0), 256, 4);
    let lit = vec3(0.55, 0.42, 0.44) + vec3(1.7, 0.8, 0.25) * nearness.powi(14);
    let cloud = lit.lerp(vec3(0.16, 0.15, 0.22), smoothstep(0.55, 0.78, density));
    clear.lerp(
        cloud,
        smoothstep(0.48, 0.66, density) * smoothstep(0.0, 0.08, height),
    )
}
