//! What wgpu would reject becomes an error value, and leaves the render pass fit for other draws.

use fxport_runtime::values::{Blend, Fill};
use fxport_runtime::{Error, Image, Precision, Result, State, Targets, TextureKind, VertexLayout};
use fxport_tests::{Bench, SIZE, assert_color, assert_near, device, pixel_shader};
use wgpu::TextureFormat::{Depth16Unorm, Rgba8Unorm, Rgba32Float, Stencil8};
use wgpu::{Features, IndexFormat, PrimitiveTopology, VertexFormat};

use crate::{GREEN, TINT, WHITE, bench_on, buffer, message, plain_device, record, textured};

#[track_caller]
fn assert_needs(bench: &mut Bench, wanted: Features, cause: &str) {
    match bench.try_draw() {
        Err(Error::MissingFeature { what, feature, .. }) => {
            assert_eq!((feature, what.as_str()), (wanted, cause))
        }
        other => panic!("expected a missing feature, got {other:?}"),
    }
}

#[test]
fn float_textures_filter_only_with_the_feature() -> Result<()> {
    let device = plain_device();
    let texture = Image::from_fn(TextureKind::Flat, [1; 3], Precision::Float32, |_| GREEN)?
        .upload(&device)?;
    let mut point = bench_on(&device, &textured(""), Rgba32Float);
    assert_near(
        point.set_texture("Picture", &texture).draw().center(),
        GREEN,
    );
    let mut linear = bench_on(&device, &textured("MagFilter = Linear;"), Rgba32Float);
    let cause = "filtering a Rgba32Float texture in sampler `Reader`";
    assert_needs(
        linear.set_texture("Picture", &texture),
        Features::FLOAT32_FILTERABLE,
        cause,
    );
    Ok(())
}

#[test]
fn states_that_need_a_feature_say_which() -> Result<()> {
    let mut bench = bench_on(&plain_device(), TINT, Rgba32Float);
    bench.context.states().set(State::AlphaBlendEnable, true)?;
    bench.context.states().set(State::DestBlend, Blend::One)?;
    assert_needs(
        &mut bench,
        Features::FLOAT32_BLENDABLE,
        "`AlphaBlendEnable` on a Rgba32Float target",
    );
    bench
        .context
        .states()
        .set(State::FillMode, Fill::Wireframe)?;
    assert_needs(
        &mut bench,
        Features::POLYGON_MODE_LINE,
        "`FillMode = Wireframe`",
    );
    Ok(())
}

#[test]
fn a_texture_cannot_be_read_while_it_is_the_target() {
    let mut bench = Bench::new(&textured(""));
    let target = bench.canvas.texture(0).clone();
    let expected = "sampler `Reader` reads a texture that is also a target of the render pass";
    assert_eq!(
        message(bench.set_texture("Picture", &target).try_draw()),
        expected
    );
}

#[test]
fn depth_and_stencil_states_suit_any_depth_buffer_or_none() -> Result<()> {
    let source =
        pixel_shader("float4 main(out float depth : DEPTH) : COLOR { depth = 0; return 1; }");
    let mut bench = Bench::new(&source.replace(
        "pass {",
        "pass { StencilEnable = true; StencilPass = Incr; DepthBias = 0.1;",
    ));
    for depth in [None, Some(Depth16Unorm), Some(Stencil8)] {
        let targets = Targets::new([SIZE; 2], &[Rgba8Unorm], depth, 1);
        bench.context.warm_up(
            &mut bench.effect,
            targets,
            bench.mesh.layout(),
            PrimitiveTopology::TriangleList,
            None,
        )?;
    }
    assert_eq!(bench.context.cache_sizes().pipelines, 3);
    Ok(())
}

#[test]
fn refused_draws_leave_the_pass_usable() -> Result<()> {
    let pixels = record(&mut Bench::new(TINT), |recorder, effect, mesh| {
        recorder.apply(effect, 0)?;
        assert_eq!(
            message(recorder.draw(0..3, 0..1)),
            "a draw needs `set_vertex_layout`"
        );
        recorder.set_vertex_layout(&VertexLayout::packed([(
            "POSITION",
            VertexFormat::Float32x2,
        )])?);
        assert_eq!(
            message(recorder.draw(0..3, 0..1)),
            "the draw reads vertex stream 0, which needs `set_vertex_buffer`"
        );
        recorder.set_vertex_buffer(0, buffer(&[0.0f32; 4]).slice(..))?;
        assert_eq!(
            message(recorder.draw(0..3, 0..1)),
            "the draw reads 24 bytes of vertex buffer 0, which has 16"
        );
        assert_eq!(
            message(recorder.draw_indexed(0..3, 0, 0..1)),
            "an indexed draw needs `set_index_buffer`"
        );
        recorder.set_index_buffer(buffer(&[0u16; 2]).slice(..), IndexFormat::Uint16)?;
        assert_eq!(
            message(recorder.draw_indexed(0..3, 0, 0..1)),
            "the draw takes indices 0..3 of 2"
        );
        assert!(
            message(recorder.set_viewport([0.0; 2], [f32::NAN; 2], 0.0..1.0))
                .contains("out of range")
        );
        mesh.draw(recorder)
    })?;
    assert_color(pixels.center(), WHITE);
    Ok(())
}

#[test]
fn too_many_uniforms_name_the_shaders_and_the_limit() {
    let mut bench = Bench::new(&pixel_shader(
        "float4 Table[5000]; int At; float4 main() : COLOR { return Table[At]; }",
    ));
    let said = message(bench.try_draw());
    assert!(
        said.contains("`main`") && said.ends_with("over the limit of 65536"),
        "{said}"
    );
}

#[test]
fn textures_that_no_effect_can_read_are_refused() {
    let texture = device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R32Uint,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let expected = "an effect cannot read this R32Uint texture: its texels are not read as floats";
    assert_eq!(message(fxport_runtime::Texture::new(&texture)), expected);
}
