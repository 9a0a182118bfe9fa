//! What a port of an XNA game meets: presets, typed values, its own views, and instances that share data.

use fxport_runtime::values::{Blend, Compare, Filter};
use fxport_runtime::xna::{BlendState, DepthStencilState, RasterizerState, SamplerState};
use fxport_runtime::{
    Channels, Image, Result, State, States, Stream, Texture, TextureKind, Transposed, VertexLayout,
};
use fxport_tests::{Bench, assert_color, assert_near, device, effect, texture};
use wgpu::VertexFormat::{Float32, Float32x2};

use crate::{BLUE, CLEAR, RED, TINT, WHITE, buffer, message, record, textured};

#[test]
fn each_blend_preset_replaces_what_was_set() -> Result<()> {
    for (preset, expected) in [
        (BlendState::Opaque, [0.5, 0.0, 0.0, 0.5]),
        (BlendState::AlphaBlend, [0.5, 0.0, 0.5, 1.0]),
        (BlendState::NonPremultiplied, [0.25, 0.0, 0.5, 0.75]),
        (BlendState::Additive, [0.25, 0.0, 1.0, 1.0]),
    ] {
        let mut bench = Bench::new(TINT);
        bench.clear = BLUE;
        bench.context.states().set(State::ColorWriteEnable, 0)?;
        bench
            .context
            .states()
            .set(State::SeparateAlphaBlendEnable, true)?;
        bench.context.states().set_blend_state(preset);
        assert_color(
            bench.set("Tint", [0.5, 0.0, 0.0, 0.5]).draw().center(),
            expected,
        );
    }
    Ok(())
}

#[test]
fn a_rasterizer_preset_drops_the_winding_that_it_names() {
    let mut bench = Bench::new(TINT);
    for (preset, expected) in [
        (RasterizerState::CullClockwise, CLEAR),
        (RasterizerState::CullCounterClockwise, WHITE),
        (RasterizerState::CullNone, WHITE),
    ] {
        bench.context.states().set_rasterizer_state(preset);
        assert_color(bench.draw().center(), expected);
    }
}

#[test]
fn states_read_back_in_their_own_types() -> Result<()> {
    let mut states = States::sprite_batch();
    states.set(State::ZFunc, Compare::Never)?;
    states.set_depth_stencil_state(DepthStencilState::DepthRead);
    states.set_sampler_state(States::VERTEX_SAMPLER, SamplerState::AnisotropicClamp)?;
    states.set(State::FogColor, 0x00FF_0000)?;
    assert!(
        states.get_as::<bool>(State::ZEnable, 0)?
            && !states.get_as::<bool>(State::ZWriteEnable, 0)?
    );
    assert_eq!(
        states.get_as::<Compare>(State::ZFunc, 0)?,
        Compare::LessEqual
    );
    assert_eq!(
        states.get_as::<Blend>(State::DestBlend, 0)?,
        Blend::InvSrcAlpha
    );
    assert_eq!(
        states.get_as::<Filter>(State::MinFilter, 257)?,
        Filter::Anisotropic
    );
    assert_eq!(states.get_as::<u32>(State::MaxAnisotropy, 257)?, 4);
    assert_eq!(
        states.get_as::<[f32; 4]>(State::FogColor, 0)?,
        [1.0, 0.0, 0.0, 0.0]
    );
    assert_eq!(
        states.get_as::<[[f32; 4]; 4]>(State::ViewTransform, 0)?[2],
        [0.0, 0.0, 1.0, 0.0]
    );
    assert!(
        message(states.get_as::<bool>(State::FogColor, 0)).contains("cannot be read as `bool`")
    );
    assert!(
        states
            .set_sampler_state(16, SamplerState::PointWrap)
            .is_err()
    );
    Ok(())
}

#[test]
fn parameters_read_back_in_every_shape() -> Result<()> {
    let mut effect = effect(
        "bool Lit = true; int Mask; float3 Ray = { 1, 2, 3 }; float2 Taps[2] = { 1, 2, 3, 4 }; float3x2 Bones[2];
        struct Lamp { float Range; int2 Cell; }; Lamp Lamps[2]; string Title = \"Hi\"; technique T { pass {} }",
    );
    effect.set("Mask", 0x80C0_4061_u32)?;
    effect.set("Lamps[1].Cell", [-7, 8])?;
    effect.set("Bones[1]", Transposed([[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]))?;
    assert!(effect.get::<bool>("Lit")?);
    assert_eq!(effect.get::<u32>("Mask")?, 0x80C0_4061);
    assert_eq!(effect.get::<[f32; 4]>("Ray")?, [1.0, 2.0, 3.0, 0.0]);
    assert_eq!(
        effect.get_into::<glam::Vec3>("Ray")?,
        glam::vec3(1.0, 2.0, 3.0)
    );
    assert_eq!(
        effect.get::<Vec<[f32; 3]>>("Taps")?,
        [[1.0, 2.0, 0.0], [3.0, 4.0, 0.0]]
    );
    assert_eq!(effect.get::<[i32; 2]>("Lamps[1].Cell")?, [-7, 8]);
    assert_eq!(effect.get::<Vec<i32>>("Lamps")?, [0, 0, 0, 0, -7, 8]);
    assert_eq!(
        effect.get::<[[i32; 2]; 3]>("Bones[1]")?,
        [[1, 2], [3, 4], [5, 6]]
    );
    assert_eq!(
        effect.get::<Vec<[[i32; 4]; 4]>>("Bones")?[1],
        [[1, 2, 0, 0], [3, 4, 0, 0], [5, 6, 0, 0], [0; 4]]
    );
    assert_eq!(
        effect.get::<Transposed<[[i32; 3]; 2]>>("Bones[1]")?.0,
        [[1, 3, 5], [2, 4, 6]]
    );
    assert_eq!(effect.string("Title")?, "Hi");
    assert_eq!(
        message(effect.get::<f32>("Ray")),
        "`Ray` is of type `float3` and cannot be read as `f32`"
    );
    assert!(
        effect.get::<[[f32; 2]; 2]>("Bones[0]").is_err()
            && effect.get::<Vec<f32>>("Title").is_err()
    );
    assert!(effect.string("Ray").is_err());
    Ok(())
}

#[test]
fn a_texture_reads_through_the_hosts_view() -> Result<()> {
    let levels = Image::decode(b"P3 2 1 255  255 0 0  0 0 255")?
        .with_mips()
        .upload(device())?;
    let smallest = wgpu::TextureViewDescriptor {
        base_mip_level: 1,
        ..Default::default()
    };
    let (view, format) = (levels.raw().create_view(&smallest), levels.raw().format());
    let wrapped = Texture::from_view(&view, TextureKind::Flat, format)?;
    let mut bench = Bench::new(&textured(""));
    assert_color(
        bench.set_texture("Picture", &wrapped).draw().center(),
        [0.5, 0.0, 0.5, 1.0],
    );
    let grey = wrapped.with_channels(Channels::Luminance)?;
    assert_color(
        bench.set_texture("Picture", &grey).draw().center(),
        [0.5, 0.5, 0.5, 1.0],
    );

    let mistaken = Texture::from_view(&view, TextureKind::Volume, format);
    assert!(message(mistaken).contains("cannot be a Volume"));
    assert!(Texture::from_view(&view, TextureKind::Flat, wgpu::TextureFormat::R8Unorm).is_err());
    assert_color(
        bench
            .set_texture("Picture", &texture(1, &[RED]))
            .draw()
            .center(),
        RED,
    );
    Ok(())
}

#[test]
fn an_xnb_texture_gets_no_more_levels_than_it_was_built_with() -> Result<()> {
    let words = [0_u32, 2, 1, 1, 8, 0xFF00_00FF, 0xFF00_00FF].map(u32::to_le_bytes);
    let file = [
        &b"XNBw\x05\0\x3D\0\0\0\x01\x0FTexture2DReader\0\0\0\0\0\x01"[..],
        words.as_flattened(),
    ];
    let path = tempfile::NamedTempFile::with_suffix(".xnb").unwrap();
    std::fs::write(&path, file.concat()).unwrap();
    let loaded = Texture::load(device(), &path)?;
    assert_eq!(loaded.raw().mip_level_count(), 1);
    assert_color(
        Bench::new(&textured(""))
            .set_texture("Picture", &loaded)
            .draw()
            .center(),
        RED,
    );
    Ok(())
}

#[test]
fn streams_step_at_their_own_rates() -> Result<()> {
    let mut bench = Bench::with(
        effect(
            "float4 place(float4 position : POSITION, float a : TEXCOORD0, float b : TEXCOORD1,
                          float c : TEXCOORD2, out float4 value : TEXCOORD) : POSITION {
                value = float4(a, b, c, 1);
                return position;
            }
            float4 shade(float4 value : TEXCOORD) : COLOR { return value; }
            technique T { pass {
                VertexShader = compile vs_3_0 place(); PixelShader = compile ps_3_0 shade();
                AlphaBlendEnable = true; SrcBlend = One; DestBlend = One;
            } }",
        ),
        [4; 2],
        wgpu::TextureFormat::Rgba16Float,
    );
    let stream = |semantic, rate| Stream::packed([(semantic, Float32)]).per_instances(rate);
    let corners = Stream::packed([("POSITION", Float32x2)]);
    let layout = VertexLayout::new([
        corners,
        stream("TEXCOORD0", 1),
        stream("TEXCOORD1", 2),
        stream("TEXCOORD2", 3),
    ])?;
    let plain = VertexLayout::new([
        Stream::packed([("POSITION", Float32x2)]),
        stream("TEXCOORD0", 1),
        stream("TEXCOORD1", 1),
    ])?;
    let mut draw = |instances: std::ops::Range<u32>| {
        record(&mut bench, |recorder, effect, _| {
            recorder.set_vertex_buffer(
                0,
                buffer(&[[-3.0_f32, 2.0], [9.0, 2.0], [-3.0, -9.0]]).slice(..),
            )?;
            recorder.set_vertex_buffer(
                1,
                buffer(&[1.0_f32, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0]).slice(..),
            )?;
            recorder.set_vertex_buffer(2, buffer(&[999.0_f32, 1.0, 10.0, 100.0]).slice(4..))?;
            recorder.set_vertex_buffer(3, buffer(&[1.0_f32, 10.0, 100.0]).slice(..))?;
            recorder.set_vertex_layout(&layout);
            recorder.apply(effect, 0)?;
            recorder.draw(0..3, instances)?;
            // The buffers are back where the host put them.
            recorder.set_vertex_layout(&plain);
            recorder.draw(0..3, 0..1)
        })
    };
    assert_near(
        draw(1..5)?.center(),
        [30.0 + 1.0, 121.0 + 1.0, 22.0, 4.0 + 1.0],
    );
    assert!(message(draw(0..7)).contains("reads 16 bytes of vertex buffer 2"));
    assert!(message(VertexLayout::new([stream("COLOR", 0)])).contains("step rate"));
    Ok(())
}
