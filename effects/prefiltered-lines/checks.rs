//! A line's total ink, and each of its pixels against a convolution on the CPU.

use fxport_gallery::kit::Bitmap;
use fxport_gallery::prefiltered_lines::{Line, RADIUS, draw, edge_table, gaussian};
use fxport_runtime::Context;
use fxport_runtime::headless::Canvas;
use fxport_tests::device;
use glam::{Vec2, Vec4, vec2};

use crate::compare::{assert_close, effect, read};

const CENTER: Vec2 = vec2(48.3, 47.8);
const LENGTH: f32 = 80.0;

/// Gives a function from a direction and a width to the picture of a white line on black.
fn painter(filter: fn(f32) -> f32) -> impl FnMut(Vec2, f32) -> Bitmap {
    let (mut effect, mut context) = (effect("prefiltered-lines"), Context::new(device()));
    effect
        .set_texture("EdgeTable", &edge_table(device(), filter).unwrap())
        .unwrap();
    let canvas = Canvas::new(device(), [96, 96], wgpu::TextureFormat::Rgba16Float).unwrap();
    move |along, width| {
        let ends = [-0.5, 0.5].map(|end| CENTER + along * end * LENGTH);
        canvas.clear([0.0; 4]).unwrap();
        draw(
            &mut context,
            &mut effect,
            &canvas,
            &[Line {
                ends,
                width,
                color: Vec4::ONE,
            }],
        )
        .unwrap();
        read(&canvas)
    }
}

#[test]
fn ink_equals_area_at_every_angle_and_width() {
    let mut paint = painter(gaussian);
    for degrees in (0..360_u16).step_by(15).chain([1, 89]) {
        for width in [0.25, 0.5, 1.0, 2.5, 4.0] {
            let line = paint(Vec2::from_angle(f32::from(degrees).to_radians()), width);
            let ink: f32 = line.texels().iter().map(|texel| texel.x).sum();
            assert_close(ink / (LENGTH * width), 1.0, 0.03);
        }
    }
}

/// The share of a filter at `offset` from the line's centre, in the line's frame, that the line covers.
fn convolve(filter: fn(f32) -> f32, offset: Vec2, width: f32) -> f32 {
    let integrate = |from: Vec2, to: Vec2| {
        let cell = (to - from).max(Vec2::ZERO) / 40.0;
        let points = (0..1600)
            .map(|index| from + cell * (vec2((index % 40) as f32, (index / 40) as f32) + 0.5));
        points
            .map(Vec2::length)
            .filter(|&distance| distance < RADIUS)
            .map(filter)
            .sum::<f32>()
            * cell.x
            * cell.y
    };
    let (extent, reach) = (vec2(LENGTH, width) / 2.0, Vec2::splat(RADIUS));
    if offset.abs().cmpgt(extent + reach).any() {
        return 0.0;
    }
    integrate((-extent - offset).max(-reach), (extent - offset).min(reach))
        / integrate(-reach, reach)
}

#[test]
fn pixels_match_a_convolution_under_any_filter() {
    let cone: fn(f32) -> f32 = |distance| RADIUS - distance;
    // Only a Gaussian is a product of two axes, so under another filter the ends are approximate.
    for (filter, reach) in [
        (gaussian as fn(f32) -> f32, f32::MAX),
        (cone, LENGTH / 2.0 - RADIUS),
    ] {
        let mut paint = painter(filter);
        for (angle, width) in [(0.0, 1.0), (0.4, 0.25), (2.0, 4.0)] {
            let along = Vec2::from_angle(angle);
            let line = paint(along, width);
            for (x, y) in (0..96).flat_map(|y| (0..96).map(move |x| (x, y))) {
                let offset = vec2(x as f32, y as f32) - CENTER;
                let offset = vec2(along.dot(offset), along.perp_dot(offset));
                if offset.x.abs() < reach {
                    assert_close(
                        line.at(x, y).x,
                        convolve(filter, offset, width),
                        3.0 / 255.0,
                    );
                }
            }
        }
    }
}
