//! Draws to float targets and compares the results. Every failure is a panic that says where and by how much.

use fxport_gallery::kit::{Bitmap, Screen};
use fxport_runtime::headless::Canvas;
use fxport_runtime::{Effect, Precision, Texture};
use fxport_tests::{device, succeed};
use glam::{Vec3, Vec4};

/// Compiles one of the gallery's effects.
#[track_caller]
pub fn effect(name: &str) -> Effect {
    succeed(fxport_gallery::load(name))
}

/// A 32-bit float target.
#[track_caller]
pub fn float_canvas(size: [u32; 2]) -> Canvas {
    succeed(Canvas::new(
        device(),
        size,
        wgpu::TextureFormat::Rgba32Float,
    ))
}

/// A 32-bit float texture.
#[track_caller]
pub fn float_texture(bitmap: &Bitmap) -> Texture {
    succeed(bitmap.upload(device(), Precision::Float32))
}

/// Reads a canvas's first target.
#[track_caller]
pub fn read(canvas: &Canvas) -> Bitmap {
    Bitmap::from(&succeed(canvas.read(0)))
}

/// Draws the current technique over a whole float target.
#[track_caller]
pub fn fill(effect: &mut Effect, size: [u32; 2]) -> Bitmap {
    let canvas = float_canvas(size);
    succeed(succeed(Screen::new(device())).fill(&canvas, effect));
    read(&canvas)
}

/// Binds a picture to a texture or sampler, and draws the current technique at the picture's size.
#[track_caller]
pub fn filter(effect: &mut Effect, input: &str, picture: &Bitmap) -> Bitmap {
    succeed(effect.set_texture(input, &float_texture(picture)));
    fill(effect, picture.size())
}

/// An opaque grey.
pub fn grey(level: f32) -> Vec4 {
    Vec3::splat(level).extend(1.0)
}

/// Checks a number. NaN is close to nothing.
#[track_caller]
pub fn assert_close(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "got {actual}, expected {expected} within {tolerance}"
    );
}

/// Checks all four channels of every pixel.
#[track_caller]
pub fn assert_same(actual: &Bitmap, expected: &Bitmap, tolerance: f32) {
    assert_eq!(actual.size(), expected.size());
    let width = actual.size()[0];
    for (index, (actual, &expected)) in (0..).zip(actual.texels().iter().zip(expected.texels())) {
        let (x, y) = (index % width, index / width);
        assert!(
            actual.abs_diff_eq(expected, tolerance),
            "at ({x}, {y}): got {actual}, expected {expected} within {tolerance}"
        );
    }
}
