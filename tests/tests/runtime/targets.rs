//! Several targets, their formats, depth and multisampling.

use fxport_runtime::{Channels, Result, State};
use fxport_tests::{
    Bench, Canvas, Mesh, SIZE, assert_color, assert_near, device, effect, pixel_shader,
};
use wgpu::TextureFormat::{Bgra8Unorm, R32Float, Rg16Float, Rgba8Unorm, Rgba16Float};

use crate::{BLACK, CLEAR, RED, TINT, WHITE, textured};

#[test]
fn each_color_output_goes_to_its_target_under_its_mask() -> Result<()> {
    let mut bench = Bench::new(&pixel_shader(
        "void main(out float4 colors[3] : COLOR) {
            colors[0] = float4(1, 0, 0, 1); colors[1] = float4(2, 3, 4, 5); colors[2] = 6;
        }",
    ));
    bench.canvas = Canvas::with_targets(
        device(),
        [SIZE; 2],
        &[Bgra8Unorm, Rgba16Float, R32Float, Rgba8Unorm],
        1,
    )?;
    bench
        .context
        .states()
        .set(State::ColorWriteEnable1, 0b0101)?;
    assert_color(bench.draw().center(), RED);
    assert_near(bench.canvas.read(1)?.center(), [2.0, 0.0, 4.0, 0.0]);
    assert_near(bench.canvas.read(2)?.center(), [6.0, 1.0, 1.0, 1.0]);
    assert_eq!(bench.canvas.read(3)?.center(), CLEAR);
    // An output without a target is dropped.
    bench.canvas = Canvas::new(device(), [SIZE; 2], Rgba8Unorm)?;
    assert_color(bench.draw().center(), RED);
    Ok(())
}

#[test]
fn a_targets_missing_channels_read_as_one() {
    let mut source = Bench::with(effect(TINT), [SIZE; 2], Rg16Float);
    source.set("Tint", [2.0, 3.0, 4.0, 5.0]).draw();
    let mut bench = Bench::float(&textured(""));
    assert_near(
        bench
            .set_texture("Picture", source.canvas.texture(0))
            .draw()
            .center(),
        [2.0, 3.0, 1.0, 1.0],
    );
}

/// A canvas whose depth runs from 0 on the left toward 1 on the right.
fn depth_ramp() -> Canvas {
    let mut bench = Bench::new(&pixel_shader(
        "float4 main(float2 uv : TEXCOORD, out float depth : DEPTH) : COLOR { depth = uv.x; return 1; }",
    ));
    bench.draw();
    bench.canvas
}

#[test]
fn depth_output_reads_back_as_depths() -> Result<()> {
    let depths = depth_ramp().shadow_map()?.with_channels(Channels::Red)?;
    let pixels = Bench::float(&textured(""))
        .set_texture("Picture", &depths)
        .draw();
    assert_near(pixels.at(2, 4), [0.25, 1.0, 1.0, 1.0]);
    Ok(())
}

#[test]
fn a_depth_texture_is_a_hardware_shadow_map() -> Result<()> {
    let mut bench = Bench::float(&pixel_shader(
        "sampler Map = sampler_state { MinFilter = Linear; MagFilter = Linear; AddressU = Clamp; };
        float4 main(float2 uv : TEXCOORD) : COLOR { return float4(tex2Dproj(Map, 2 * float4(uv, 0.45, 1)).rrr, 1); }",
    ));
    let pixels = bench.set_texture("Map", &depth_ramp().shadow_map()?).draw();
    assert_eq!([pixels.at(2, 4), pixels.at(6, 4)], [BLACK, WHITE]);
    // Between the texels of depths 0.375 and 0.5, the two comparisons are averaged.
    assert_near(pixels.at(4, 4), [0.5, 0.5, 0.5, 1.0]);
    Ok(())
}

#[test]
fn multisampling_softens_edges_and_obeys_the_mask() -> Result<()> {
    let mut bench = Bench::new(TINT);
    bench.canvas = Canvas::with_targets(device(), [SIZE; 2], &[Rgba8Unorm], 4)?;
    let corners = [
        [0.0, 9.0, 0.0, 1.0],
        [9.0, 0.0, 0.0, 1.0],
        [0.0, -9.0, 0.0, 1.0],
    ];
    bench.mesh = Mesh::new(device(), &[("POSITION", &corners)], &[0, 1, 2])?;
    // The edge runs through the centre of column 4.
    assert_color(bench.draw().at(4, 4), [0.5; 4]);
    bench.context.states().set(State::MultiSampleMask, 1)?;
    assert_color(bench.draw().at(6, 4), [0.25; 4]);
    Ok(())
}

#[test]
fn without_the_half_pixel_shift_centres_are_webgpus() {
    let mut bench = Bench::float(&pixel_shader(
        "float4 main(float2 uv : TEXCOORD) : COLOR { return uv.xyxy; }",
    ));
    assert_near(bench.draw().at(0, 0), [0.0; 4]);
    bench.context.set_half_pixel(false);
    assert_near(bench.draw().at(0, 0), [0.5 / SIZE as f32; 4]);
}

#[test]
fn a_view_in_another_format_than_its_texture_is_drawn_to_as_that() -> Result<()> {
    let (mut bench, srgb) = (Bench::new(TINT), Rgba8Unorm.add_srgb_suffix());
    bench.set("Tint", [0.216; 4]);
    for (own, viewed, stored) in [
        (Rgba8Unorm, srgb, 0.502),
        (srgb, Rgba8Unorm, 0.216),
        (srgb, srgb, 0.502),
    ] {
        let texture = device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: SIZE,
                height: SIZE,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: own,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[viewed],
            texture_binding_view_dimension: None,
        });
        let view = &texture.create_view(&wgpu::TextureViewDescriptor {
            format: Some(viewed),
            ..Default::default()
        });
        let ops = Default::default();
        let colors = [Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })];
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &colors,
            ..Default::default()
        };
        let mut encoder = device().create_command_encoder(&Default::default());
        // The second pass finds the format remembered.
        for _ in 0..2 {
            let mut pass = encoder.begin_render_pass(&descriptor);
            let mut recorder = bench.context.record(&mut pass, &descriptor);
            recorder.apply(&mut bench.effect, 0)?;
            bench.mesh.draw(&mut recorder)?;
        }
        device().queue().submit([encoder.finish()]);
        assert_color(
            fxport_tests::Pixels::read(device(), &texture)?.center(),
            [stored, stored, stored, 0.216],
        );
    }
    Ok(())
}
