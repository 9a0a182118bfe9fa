//! The picture that post-processing effects work on: a sunset behind mountains, over a lake.

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Bitmap, fractal_noise, smoothstep, value_noise};

const SHORE: f32 = 0.72;
const SUN: Vec2 = vec2(0.98, 0.36);

/// Paints the landscape, opaque and with colours from 0 to 1. It is composed for a shape of 3 : 2.
pub fn landscape(size: [u32; 2]) -> Bitmap {
    let pixel = 1.0 / size[1] as f32;
    Bitmap::paint(size, |uv| {
        let point = vec2(uv.x * 1.5, uv.y);
        let color = if point.y < SHORE {
            land(point, pixel)
        } else {
            lake(point, pixel)
        };
        color.clamp(Vec3::ZERO, Vec3::ONE).extend(1.0)
    })
}

fn sky(point: Vec2, pixel: f32) -> Vec3 {
    let high = vec3(0.10, 0.16, 0.42).lerp(vec3(0.72, 0.36, 0.50), smoothstep(-0.1, 0.32, point.y));
    let color = high.lerp(vec3(1.0, 0.70, 0.36), smoothstep(0.2, 0.52, point.y));
    color.lerp(
        vec3(1.0, 0.97, 0.82),
        smoothstep(pixel, -pixel, point.distance(SUN) - 0.075),
    )
}

/// Ridges from the farthest to the nearest, each darker than the last, and firs along the shore.
fn land(point: Vec2, pixel: f32) -> Vec3 {
    let ridges = [
        (0.45, 0.34, vec3(0.62, 0.36, 0.50)),
        (0.55, 0.26, vec3(0.36, 0.24, 0.44)),
        (0.64, 0.16, vec3(0.17, 0.16, 0.33)),
    ];
    let mut color = sky(point, pixel);
    for (level, height, tint) in ridges {
        let crest =
            level + height * (fractal_noise(vec3(point.x * 3.5, level * 100.0, 0.0), 64, 5) - 0.5);
        color = color.lerp(tint, smoothstep(-pixel, pixel, point.y - crest));
    }
    let (tree, across) = ((point.x * 36.0).floor(), (point.x * 36.0).fract() - 0.5);
    let tip = SHORE - 0.11 * value_noise(vec3(tree, 7.0, 0.0), 64);
    color.lerp(
        vec3(0.04, 0.09, 0.15),
        smoothstep(
            -2.0 * pixel,
            2.0 * pixel,
            point.y - tip - 0.12 * across.abs(),
        ),
    )
}

fn lake(point: Vec2, pixel: f32) -> Vec3 {
    let depth = point.y - SHORE;
    let ripple = value_noise(vec3(0.0, point.y * 110.0, 3.0), 256) - 0.5;
    let mirrored = vec2(point.x + ripple * depth * 0.3, SHORE - depth * 1.7);
    land(mirrored, pixel) * vec3(0.72, 0.80, 0.90)
}
