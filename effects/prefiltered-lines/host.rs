//! A fan of wires and a figure of threads. Shows a table made on the CPU, and a mesh of custom attributes.

use std::f32::consts::{FRAC_PI_2, TAU};

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Context, Effect, Precision, Result, Standard, Texture};
use glam::{Vec2, Vec4, vec2, vec4};
use wgpu::TextureFormat;

use crate::kit::Bitmap;
use crate::{SIZE, load};

/// How far a filter reaches, in pixels: the effect's `FilterRadius`.
pub const RADIUS: f32 = 1.5;
const TABLE_SIZE: u32 = 32;

/// A straight line with square ends.
pub struct Line {
    /// Both ends, in pixels from the centre of the top left pixel.
    pub ends: [Vec2; 2],
    /// In pixels.
    pub width: f32,
    /// Not premultiplied.
    pub color: Vec4,
}

/// Wires from a quarter of a pixel to four pixels wide, and hair-thin chords that outline a heart.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let wires = (0..16).map(|index| {
        let share = index as f32 / 15.0;
        let direction = Vec2::from_angle(-FRAC_PI_2 * (0.98 - 0.96 * share));
        Line {
            ends: [0.2, 1.0]
                .map(|reach| vec2(12.0, 244.0) + direction * vec2(180.0, 232.0) * reach),
            width: 0.25 * 16_f32.powf(share),
            color: vec4(1.0, 0.95, 0.7, 1.0).lerp(vec4(1.0, 0.4, 0.25, 1.0), share),
        }
    });
    let pin = |index: u32| {
        vec2(276.0, 110.0) + 98.0 * Vec2::from_angle(index as f32 * TAU / 48.0 + FRAC_PI_2)
    };
    let threads = (1..48).map(|index| Line {
        ends: [pin(index), pin(2 * index)],
        width: 0.6,
        color: vec4(0.4, 0.85, 1.0, 1.0),
    });

    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    canvas.clear([0.05, 0.06, 0.11, 1.0])?;
    let mut effect = load("prefiltered-lines")?;
    effect.set_texture("EdgeTable", &edge_table(device, gaussian)?)?;
    draw(
        &mut Context::new(device),
        &mut effect,
        &canvas,
        &wires.chain(threads).collect::<Vec<_>>(),
    )?;
    canvas.read(0)
}

/// A Gaussian filter with σ = ½, by distance in pixels.
pub fn gaussian(distance: f32) -> f32 {
    (-2.0 * distance * distance).exp()
}

/// Convolves a round filter, cut off at [`RADIUS`], with a straight edge.
pub fn edge_table(device: &wgpu::Device, filter: impl Fn(f32) -> f32) -> Result<Texture> {
    // Cut the filter into strips along the edge, several to each step of the table.
    const STRIPS_A_STEP: usize = 8;
    let count = (TABLE_SIZE as usize - 1) * STRIPS_A_STEP;
    let places = || (0..count).map(|index| RADIUS * ((2 * index + 1) as f32 / count as f32 - 1.0));
    let strip = |x: f32| {
        places()
            .map(|y| x.hypot(y))
            .filter(|&distance| distance < RADIUS)
            .map(&filter)
            .sum()
    };
    let strips: Vec<f32> = places().map(strip).collect();

    let inside = |step: u32| strips[..step as usize * STRIPS_A_STEP].iter().sum::<f32>();
    let table = Bitmap::from_fn([TABLE_SIZE, 1], |step, _| {
        Vec4::splat(inside(step) / inside(TABLE_SIZE - 1))
    });
    table.upload(device, Precision::Float16)
}

/// Draws all the lines at once, as a quad each.
pub fn draw(
    context: &mut Context,
    effect: &mut Effect,
    canvas: &Canvas,
    lines: &[Line],
) -> Result<()> {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    let attribute = |value: fn(&Line, [f32; 2]) -> [f32; 4]| -> Vec<_> {
        lines
            .iter()
            .flat_map(|line| corners.map(|corner| value(line, corner)))
            .collect()
    };
    let attributes: [(_, &[_]); _] = [
        (
            "POSITION",
            &attribute(|line, [along, across]| [along, across, line.width, 1.0]),
        ),
        (
            "TEXCOORD0",
            &attribute(
                |Line {
                     ends: [from, to], ..
                 },
                 _| [from.x, from.y, to.x, to.y],
            ),
        ),
        ("COLOR0", &attribute(|line, _| line.color.into())),
    ];
    let quads =
        (0..lines.len() as u32).flat_map(|line| [0, 1, 2, 2, 1, 3].map(|corner| 4 * line + corner));
    let mesh = Mesh::new(context.device(), &attributes, &quads.collect::<Vec<_>>())?;

    let [width, height] = canvas.size();
    effect.set_standard(&Standard::new().viewport(width, height));
    canvas.draw_technique(context, effect, |recorder| mesh.draw(recorder))
}
