//! Binding textures, and making them from functions.

use fxport_runtime::{Channels, Image, Precision, Result, States, TextureKind};
use fxport_tests::{Bench, assert_color, assert_near, device, pixel_shader, texture};

use crate::{BLACK, BLUE, GREEN, RED, record, textured};

#[test]
fn a_register_wins_over_a_sampler_which_wins_over_its_texture() -> Result<()> {
    let mut bench = Bench::new(&textured(""));
    assert_color(
        bench
            .set_texture("Picture", &texture(1, &[RED]))
            .draw()
            .center(),
        RED,
    );
    assert_color(
        bench
            .set_texture("Reader", &texture(1, &[GREEN]))
            .draw()
            .center(),
        GREEN,
    );
    let pixels = record(&mut bench, |recorder, effect, mesh| {
        recorder.apply(effect, 0)?;
        recorder.states().set_texture(0, &texture(1, &[BLUE]))?;
        mesh.draw(recorder)
    })?;
    assert_color(pixels.center(), BLUE);
    Ok(())
}

#[test]
fn a_sampler_that_names_no_texture_keeps_the_registers() -> Result<()> {
    let mut bench = Bench::float(
        "sampler Pixel : register(s3); sampler Vertex : register(s1);
        void place(inout float4 position : POSITION, out float4 value : TEXCOORD) { value = tex2Dlod(Vertex, 0); }
        float4 shade(float4 value : TEXCOORD) : COLOR { return value + tex2D(Pixel, 0); }
        technique T { pass { VertexShader = compile vs_3_0 place(); PixelShader = compile ps_3_0 shade(); } }",
    );
    bench.context.states().set_texture(3, &texture(1, &[RED]))?;
    bench
        .context
        .states()
        .set_texture(States::VERTEX_SAMPLER + 1, &texture(1, &[GREEN]))?;
    assert_near(bench.draw().center(), [1.0, 1.0, 0.0, 2.0]);
    Ok(())
}

#[test]
fn a_texture_that_was_never_set_leaves_the_hosts_in_its_register() -> Result<()> {
    let mut bench = Bench::new(&textured(""));
    bench.effect.join(&fxport_runtime::Pool::new());
    bench
        .context
        .states()
        .set_texture(0, &texture(1, &[BLUE]))?;
    assert_color(bench.draw().center(), BLUE);
    bench.effect.set_texture("Picture", None)?;
    assert_color(bench.draw().center(), BLACK);
    Ok(())
}

#[test]
fn a_texture_that_was_never_set_clears_what_another_pass_bound() -> Result<()> {
    let mut bench = Bench::new(&textured(""));
    let mut other = bench.effect.clone();
    other.set_texture("Picture", &texture(1, &[RED]))?;
    bench
        .context
        .states()
        .set_texture(0, &texture(1, &[BLUE]))?;
    bench.context.states().apply(&mut other, 0)?;
    assert_color(bench.draw().center(), BLACK);
    Ok(())
}

#[test]
fn anisotropic_filtering_needs_no_mips() -> Result<()> {
    // Each pixel covers eight stripes, and its centre lies on a red one.
    let stripes = |[x, ..]: [u32; 3]| if x % 2 == 0 { RED } else { GREEN };
    let image = Image::from_fn(TextureKind::Flat, [64, 8, 1], Precision::Unorm8, stripes)?;
    let source = textured("MinFilter = Anisotropic; MagFilter = Linear; MaxAnisotropy = 16;");
    let mut bench = Bench::new(&source.replace("Reader, uv", "Reader, uv + float2(0.5 / 64, 0)"));
    let [red, green, ..] = bench
        .set_texture("Picture", &image.upload(device())?)
        .draw()
        .center();
    assert!((red - green).abs() < 0.3, "{red} and {green}");
    Ok(())
}

#[test]
fn unbound_and_wrong_kind_textures_read_as_in_direct3d() -> Result<()> {
    let solid = |kind| Image::from_fn(kind, [2; 3], Precision::Unorm8, |_| GREEN)?.upload(device());
    let textures = [
        None,
        Some(solid(TextureKind::Flat)?),
        Some(solid(TextureKind::Volume)?),
        Some(solid(TextureKind::Cube)?),
    ];
    // Flat and volume textures stand in for each other.
    for (lookup, expected) in [
        ("tex2D", [BLACK, GREEN, GREEN, BLACK]),
        ("tex3D", [BLACK, GREEN, GREEN, BLACK]),
        ("texCUBE", [BLACK, BLACK, BLACK, GREEN]),
    ] {
        let mut bench = Bench::new(
            &textured("")
                .replace("tex2D", lookup)
                .replace("float2", "float3"),
        );
        for (texture, expected) in textures.iter().zip(expected) {
            bench.effect.set_texture("Picture", texture.as_ref())?;
            assert_eq!(bench.draw().center(), expected, "{lookup} of {texture:?}");
        }
    }
    Ok(())
}

#[test]
fn a_hosts_texture_reads_as_the_legacy_format_it_stands_for() -> Result<()> {
    let (mut bench, texture) = (
        Bench::float(&textured("")),
        texture(1, &[[0.25, 0.5, 0.75, 0.0]]),
    );
    for (channels, expected) in [
        (Channels::LuminanceAlpha, [0.25, 0.25, 0.25, 0.5]),
        (Channels::Alpha, [0.0, 0.0, 0.0, 0.25]),
        (Channels::Rgb, [0.25, 0.5, 0.75, 1.0]),
    ] {
        assert_near(
            bench
                .set_texture("Picture", &texture.with_channels(channels)?)
                .draw()
                .center(),
            expected,
        );
    }
    Ok(())
}

#[test]
fn srgb_reads_decode_with_or_without_an_srgb_view() -> Result<()> {
    let ours = Image::from_rgba8(1, 1, [128; 4])?.upload(device())?;
    let mut bench = Bench::float(&textured("SRGBTexture = true;"));
    for texture in [fxport_runtime::Texture::new(ours.raw())?, ours] {
        assert_color(
            bench.set_texture("Picture", &texture).draw().center(),
            [0.216, 0.216, 0.216, 0.502],
        );
    }
    Ok(())
}

#[test]
fn generated_mips_average_every_texel() -> Result<()> {
    let image = Image::from_fn(
        TextureKind::Flat,
        [6, 2, 1],
        Precision::Float32,
        |[x, y, _]| [(x + 6 * y) as f32; 4],
    )?
    .with_mips();
    assert_eq!(image.level_count(), 3);
    let mut bench = Bench::float(&textured("MipFilter = Point; MaxMipLevel = 2;"));
    assert_near(
        bench
            .set_texture("Picture", &image.upload(device())?)
            .draw()
            .center(),
        [5.5; 4],
    );
    Ok(())
}

#[test]
fn a_function_fills_each_level_from_texel_centres() -> Result<()> {
    let mut bench = Bench::float(&pixel_shader(
        r#"float Gain = 1; float Level;
        float4 Fill(float2 at : POSITION, float2 size : PSIZE) : COLOR { return Gain * float4(at, size); }
        texture Table < string function = "Fill"; float2 Dimensions = { 4, 2 }; string Format = "A32B32G32R32F"; >;
        sampler Reader = sampler_state { Texture = <Table>; MipFilter = Point; };
        float4 main() : COLOR { return tex2Dlod(Reader, float4(0.3, 0.9, 0, Level)); }"#,
    ));
    bench.set("Gain", 8.0).effect.fill_textures(device())?;
    assert_near(bench.draw().center(), [3.0, 6.0, 2.0, 4.0]);
    assert_near(
        bench.set("Level", 1.0).draw().center(),
        [2.0, 4.0, 4.0, 8.0],
    );
    Ok(())
}

#[test]
fn direct3d_10_spellings_set_the_filters() {
    for (states, expected) in [
        ("Filter = MIN_POINT_MAG_LINEAR_MIP_POINT;", 0.75),
        ("Filter = MIN_LINEAR_MAG_MIP_POINT;", 1.0),
        ("MagFilter = Point; Filter = Linear;", 0.75),
        ("MagFilter = MIN_POINT_MAG_MIP_LINEAR;", 0.75),
        ("Filter = 2; MagFilter = Point;", 1.0),
    ] {
        let mut bench = Bench::float(&textured(states));
        bench.set_texture("Picture", &fxport_tests::texture(2, &[[0.0; 4], [1.0; 4]]));
        assert_near(bench.draw().at(5, 4), [expected; 4]);
    }
}

#[test]
fn a_1d_lookup_keeps_the_y_that_its_register_has() {
    let mut bench = Bench::float(&pixel_shader(
        "sampler Reader; float4 At = { 0.75, 0.25, 0, 0 };
        float4 main(float2 uv : TEXCOORD) : COLOR {
            return float4(tex1D(Reader, At.x).x, tex1D(Reader, At.x + At.w).x, tex1Dlod(Reader, At).x, tex1D(Reader, uv.x).x);
        }",
    ));
    bench.set_texture(
        "Reader",
        &fxport_tests::texture(2, &[[1.0; 4], [2.0; 4], [3.0; 4], [4.0; 4]]),
    );
    assert_near(bench.draw().at(1, 6), [2.0, 4.0, 2.0, 3.0]);
}

#[test]
fn a_filled_texture_keeps_the_channels_of_its_format() -> Result<()> {
    for (format, expected) in [
        ("R32F", [0.2, 1.0, 1.0, 1.0]),
        ("D3DFMT_X8R8G8B8", [0.2, 0.4, 0.6, 1.0]),
        ("a8l8", [0.2, 0.2, 0.2, 0.8]),
        ("A8", [0.0, 0.0, 0.0, 0.8]),
    ] {
        let mut bench = Bench::float(&pixel_shader(&format!(
            r#"float4 Fill() : COLOR {{ return float4(0.2, 0.4, 0.6, 0.8); }}
            texture Table < string function = "Fill"; int width = 1, height = 1; string Format = "{format}"; >;
            sampler Reader = sampler_state {{ Texture = <Table>; }};
            float4 main() : COLOR {{ return tex2D(Reader, 0); }}"#
        )));
        bench.effect.fill_textures(device())?;
        assert_near(bench.draw().center(), expected);
    }
    Ok(())
}

#[test]
fn filled_textures_share_one_limit() {
    let mut effect = fxport_tests::effect(
        r#"float4 Fill() : COLOR { return 1; }
        texture Small < string function = "Fill"; float2 Dimensions = 1; >;
        texture Large < string function = "Fill"; float2 Dimensions = 2048; >;
        technique {}"#,
    );
    assert!(crate::message(effect.fill_textures(device())).contains("4194305, over the limit"));
}

#[test]
fn a_filled_cube_map_holds_the_direction_that_reads_it() -> Result<()> {
    let mut bench = Bench::float(&pixel_shader(
        "float3 Direction; sampler Reader;
        float4 Fill(float3 at : POSITION) : COLOR { return float4(at, 0); }
        float4 main() : COLOR { return texCUBE(Reader, Direction); }",
    ));
    let image =
        bench
            .effect
            .fill_image("Fill", TextureKind::Cube, [4, 4, 1], Precision::Float16)?;
    bench.set_texture("Reader", &image.upload(device())?);
    for face in 0..6 {
        let mut direction = [if face % 2 == 0 { 1.0 } else { -1.0 }, 0.25, -0.75];
        direction.rotate_right(face / 2);
        let [x, y, z] = direction;
        assert_near(
            bench.set("Direction", direction).draw().center(),
            [x, y, z, 0.0],
        );
    }
    Ok(())
}

#[test]
fn a_blur_that_steps_by_fractions_takes_every_tap() {
    let mut bench = Bench::float(&pixel_shader(
        "sampler Reader;
        float4 main(float2 uv : TEXCOORD) : COLOR {
            float4 sum = 0;
            for (float along = 0; along < 1; along += 1.0 / 12) sum += tex2D(Reader, uv + along);
            return sum;
        }",
    ));
    // In single precision, twelve twelfths fall just short of 1.
    assert_near(
        bench
            .set_texture("Reader", &texture(1, &[RED]))
            .draw()
            .center(),
        [13.0, 0.0, 0.0, 13.0],
    );
}
