//! The pictures: the strip's three cells, and a city whose straight lines show the distortion.

use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use super::particles::Cell;
use crate::kit::{Bitmap, fractal_noise, smoothstep, value_noise};

const HEIGHT: u32 = 128;

/// The cells side by side, as the effect's `Cells` expects them.
pub fn strip() -> Bitmap {
    let cells = Cell::ALL.map(cell);
    Bitmap::from_fn([2 * HEIGHT, HEIGHT], |x, y| {
        let index = (2 * x / HEIGHT).min(2);
        cells[index as usize].at((x - index * HEIGHT / 2) as i32, y as i32)
    })
}

/// One cell: white, with its shape in alpha. Its border is clear, so that no cell bleeds into the next.
pub fn cell(cell: Cell) -> Bitmap {
    let (width, shape): (_, fn(Vec2) -> f32) = match cell {
        Cell::Smoke => (HEIGHT / 2, smoke),
        Cell::Lightning => (HEIGHT / 2, lightning),
        Cell::Debris => (HEIGHT, debris),
    };
    Bitmap::paint([width, HEIGHT], |uv| {
        let point = 2.0 * uv - 1.0;
        Vec4::ONE.with_w(shape(point).min(1.0) * smoothstep(0.98, 0.85, point.abs().max_element()))
    })
}

fn smoke(point: Vec2) -> f32 {
    smoothstep(1.0, 0.1, point.length())
        * (0.2 + 1.2 * fractal_noise((3.0 * point).extend(0.0), 64, 3))
}

fn lightning(point: Vec2) -> f32 {
    let path = 0.4 * (point.x + 1.0) * (fractal_noise(vec3(4.0 * point.x, 9.0, 0.0), 64, 3) - 0.5);
    let distance = (point.y - path).abs();
    (-(distance / 0.025).powi(2)).exp() + 0.35 * (-12.0 * distance).exp()
}

/// A streak along each of 90 rays.
fn debris(point: Vec2) -> f32 {
    let around = point.to_angle() / std::f32::consts::TAU * 90.0;
    let behind = 0.3 + 0.65 * value_noise(vec3(around.round(), 2.0, 0.0), 90) - point.length();
    smoothstep(0.25, 0.0, (around - around.round()).abs())
        * smoothstep(-0.02, 0.0, behind)
        * smoothstep(0.14, 0.0, behind)
}

/// Three rows of towers with lit windows, before an evening sky.
pub fn city(size: [u32; 2]) -> Bitmap {
    Bitmap::paint(size, |uv| {
        let sky = vec3(0.03, 0.05, 0.17).lerp(vec3(0.25, 0.3, 0.55), uv.y);
        let rows = [(24.0, 0.22, 0.16), (16.0, 0.42, 0.1), (12.0, 0.66, 0.05)];
        rows.into_iter()
            .fold(sky, |behind, row| tower(uv, row).unwrap_or(behind))
            .extend(1.0)
    })
}

fn tower(uv: Vec2, (count, roof, shade): (f32, f32, f32)) -> Option<Vec3> {
    let top = roof + 0.45 * (value_noise(vec3((uv.x * count).floor(), count, 0.0), 256) - 0.4);
    (uv.y > top && (uv.x * count).fract() < 0.94).then(|| {
        let window = vec2(uv.x * count * 4.0, (uv.y - top) * count * 2.67);
        let inside = window.fract().min_element() > 0.45 && window.y > 1.0;
        let lit = inside && value_noise(window.floor().extend(count), 256) > 0.45;
        vec3(0.8, 0.9, 1.7) * shade
            + if lit {
                vec3(0.7, 0.6, 0.3) * (1.0 - 4.0 * shade)
            } else {
                Vec3::ZERO
            }
    })
}
