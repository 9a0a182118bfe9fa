//! A sprite batch in XNA's manner: a pixel-only effect behind the batch's vertex shader, with a new parameter
//! value for each sprite, all in one render pass that the host owns. Writes `sprite_batch.png`.

use fxport_runtime::headless::{self, Canvas, Pixels};
use fxport_runtime::{
    Context, Effect, Image, Precision, Result, States, Texture, TextureKind, VertexLayout,
};
use wgpu::VertexFormat::{Float32x2, Float32x4};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

const SPRITES: u32 = 5;
const SIDE: u32 = 96;
const SIZE: [u32; 2] = [SPRITES * SIDE, SIDE];
const TINT: [f32; 4] = [1.0, 0.4, 0.0, 1.0];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let picture = render()?.to_rgba8();
    Ok(image::save_buffer(
        "sprite_batch.png",
        &picture,
        SIZE[0],
        SIZE[1],
        image::ColorType::Rgba8,
    )?)
}

fn render() -> Result<Pixels> {
    let gpu = headless::device()?;
    let canvas = Canvas::new(&gpu, SIZE, wgpu::TextureFormat::Rgba8Unorm)?;
    let (texture, vertices) = (disc(&gpu)?, sprite_strips(&gpu));
    let layout = VertexLayout::packed([
        ("POSITION", Float32x2),
        ("TEXCOORD", Float32x2),
        ("COLOR", Float32x4),
    ])?;

    let mut context = Context::new(&gpu);
    let mut batch = Effect::from_source(include_str!("batch.fx"))?;
    let mut desaturate = Effect::from_source(include_str!("desaturate.fx"))?;
    let amount = desaturate.parameter("Amount")?;
    batch.set("ViewportSize", SIZE)?;

    let view = canvas.texture(0).raw().create_view(&Default::default());
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
        store: wgpu::StoreOp::Store,
    };
    let target = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops,
    };
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target)],
        ..Default::default()
    };
    let mut encoder = gpu.create_command_encoder(&Default::default());
    {
        let mut pass = encoder.begin_render_pass(&descriptor);
        let mut recorder = context.record(&mut pass, &descriptor);
        *recorder.states() = States::sprite_batch();
        recorder.set_vertex_layout(&layout);
        recorder.set_topology(wgpu::PrimitiveTopology::TriangleStrip);
        recorder.set_vertex_buffer(0, vertices.slice(..))?;
        recorder.apply(&mut batch, 0)?;
        for sprite in 0..SPRITES {
            desaturate.set(&amount, sprite as f32 / (SPRITES - 1) as f32)?;
            recorder.apply(&mut desaturate, 0)?;
            recorder.states().set_texture(0, &texture)?;
            recorder.draw(4 * sprite..4 * sprite + 4, 0..1)?;
        }
    }
    gpu.queue.submit([encoder.finish()]);
    canvas.read(0)
}

/// A white disc with a soft edge and premultiplied alpha.
fn disc(device: &wgpu::Device) -> Result<Texture> {
    let texel = |[x, y, _]: [u32; 3]| {
        [(30.0 - (x as f32 - 31.5).hypot(y as f32 - 31.5)).clamp(0.0, 1.0); 4]
    };
    Image::from_fn(TextureKind::Flat, [64, 64, 1], Precision::Unorm8, texel)?
        .with_mips()
        .upload(device)
}

/// Four vertices for each sprite in a row.
fn sprite_strips(device: &wgpu::Device) -> wgpu::Buffer {
    let corners = (0..SPRITES)
        .flat_map(|sprite| [[0, 0], [1, 0], [0, 1], [1, 1]].map(|corner| (sprite, corner)));
    let vertex = |(sprite, [u, v]): (u32, [u32; 2])| {
        [
            [(sprite + u) * SIDE, v * SIDE, u, v].map(|number| number as f32),
            TINT,
        ]
    };
    let vertices: Vec<_> = corners.map(vertex).collect();
    let contents = bytemuck::cast_slice(&vertices);
    device.create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents,
        usage: wgpu::BufferUsages::VERTEX,
    })
}

#[test]
fn sprites_fade_from_their_tint_to_its_grey() -> Result<()> {
    let pixels = render()?;
    let grey = 0.3 * TINT[0] + 0.59 * TINT[1];
    for sprite in 0..SPRITES {
        let expected =
            glam::Vec4::from(TINT).lerp([grey, grey, grey, 1.0].into(), sprite as f32 / 4.0);
        assert!(expected.abs_diff_eq(pixels.at(sprite * SIDE + SIDE / 2, SIDE / 2).into(), 0.01));
        assert_eq!(pixels.at(sprite * SIDE, 0), [0.0, 0.0, 0.0, 1.0]);
    }
    Ok(())
}
