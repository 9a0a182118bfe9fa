//! A lit, skinned arm: two vertex streams, packed bone indices, a palette of glam matrices and standard
//! semantics. Writes `skinned_mesh.png`.

use std::f32::consts::TAU;

use fxport_runtime::headless::{self, Canvas, Pixels};
use fxport_runtime::{Context, Effect, Result, Standard, Stream, VertexLayout};
use glam::{Mat4, Vec3};
use wgpu::BufferUsages;
use wgpu::VertexFormat::{Float32, Float32x3, Uint8x4};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

const SIDE: u32 = 256;
const RINGS: u16 = 33;
const SEGMENTS: u16 = 32;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let picture = render(1.0)?.to_rgba8();
    Ok(image::save_buffer(
        "skinned_mesh.png",
        &picture,
        SIDE,
        SIDE,
        image::ColorType::Rgba8,
    )?)
}

/// Draws the arm with its elbow bent by this many radians.
fn render(bend: f32) -> Result<Pixels> {
    let gpu = headless::device()?;
    let canvas = Canvas::with_targets(&gpu, [SIDE; 2], &[wgpu::TextureFormat::Rgba8Unorm], 4)?;
    let buffer = |contents, usage| {
        gpu.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let ((vertices, indices), bones) = (arm(), [0, 1, 0, 0].repeat((RINGS * SEGMENTS).into()));
    let streams = [bytemuck::cast_slice(&vertices), &bones[..]]
        .map(|bytes| buffer(bytes, BufferUsages::VERTEX));
    let index_buffer = buffer(bytemuck::cast_slice(&indices), BufferUsages::INDEX);
    let layout = VertexLayout::new([
        Stream::packed([
            ("POSITION", Float32x3),
            ("NORMAL", Float32x3),
            ("BLENDWEIGHT", Float32),
        ]),
        Stream::packed([("BLENDINDICES", Uint8x4)]),
    ])?;

    let mut effect = Effect::from_source(include_str!("skin.fx"))?;
    let view = Mat4::look_at_lh(Vec3::new(0.0, 0.0, -3.0), Vec3::ZERO, Vec3::Y);
    effect.set_standard(
        &Standard::new()
            .view(view)
            .projection(Mat4::perspective_lh(0.8, 1.0, 0.1, 10.0)),
    );
    effect.set_from("Bones[0]", Mat4::IDENTITY)?;
    effect.set_from("Bones[1]", Mat4::from_rotation_z(bend))?;

    canvas.clear([0.0, 0.0, 0.0, 1.0])?;
    canvas.draw(&mut Context::new(&gpu), |recorder| {
        recorder.set_vertex_layout(&layout);
        recorder.set_vertex_buffer(0, streams[0].slice(..))?;
        recorder.set_vertex_buffer(1, streams[1].slice(..))?;
        recorder.set_index_buffer(index_buffer.slice(..), wgpu::IndexFormat::Uint16)?;
        for pass in effect.passes() {
            recorder.apply(&mut effect, pass)?;
            recorder.draw_indexed(0..indices.len() as u32, 0, 0..1)?;
        }
        Ok(())
    })?;
    canvas.read(0)
}

/// A tube along x with its elbow at the origin: positions, normals and the upper arm's weight.
fn arm() -> (Vec<[f32; 7]>, Vec<u16>) {
    let grid =
        |rings| (0..rings).flat_map(|ring| (0..SEGMENTS).map(move |segment| (ring, segment)));
    let vertices = grid(RINGS).map(|(ring, segment)| {
        let x = 2.0 * f32::from(ring) / f32::from(RINGS - 1) - 1.0;
        let (z, y) = (TAU * f32::from(segment) / f32::from(SEGMENTS)).sin_cos();
        [
            x,
            0.2 * y,
            0.2 * z,
            0.0,
            y,
            z,
            (0.5 - 2.0 * x).clamp(0.0, 1.0),
        ]
    });
    let indices = grid(RINGS - 1).flat_map(|(ring, segment)| {
        [(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(along, around)| (ring + along) * SEGMENTS + (segment + around) % SEGMENTS)
    });
    (vertices.collect(), indices.collect())
}

#[test]
fn the_forearm_follows_its_bone_and_faces_the_light() -> Result<()> {
    let (straight, raised) = (render(0.0)?, render(TAU / 4.0)?);
    let (right, above) = ([SIDE * 3 / 4, SIDE / 2], [SIDE / 2, SIDE / 4]);
    let is_lit = |pixels: &Pixels, [x, y]: [u32; 2]| {
        glam::vec4(1.0, 0.7, 0.4, 1.0).abs_diff_eq(pixels.at(x, y).into(), 0.02)
    };
    assert_eq!(
        [is_lit(&straight, right), is_lit(&straight, above)],
        [true, false]
    );
    assert_eq!(
        [is_lit(&raised, right), is_lit(&raised, above)],
        [false, true]
    );
    Ok(())
}
