use fxport_runtime::{Context, Effect, Recorder, Result, ScriptHost, ScriptRunner};
use fxport_tests::{Canvas, Mesh, assert_near, device, effect, succeed};

use crate::{fault, picture};

const FLOAT: &str = r#"{"size": [8, 8], "format": "rgba32f", "scripts": true}"#;

const BLUR: &str = r#"
    float2 Size : VIEWPORTPIXELSIZE;
    texture Scene : RENDERCOLORTARGET < string Format = "A32B32G32R32F"; >;
    texture Across : RENDERCOLORTARGET < string Format = "A32B32G32R32F"; float2 ViewportRatio = {1, 1}; >;
    texture Depth : RENDERDEPTHSTENCILTARGET;
    sampler SceneSampler = sampler_state { Texture = <Scene>; AddressU = Clamp; };
    sampler AcrossSampler = sampler_state { Texture = <Across>; AddressV = Clamp; };
    float4 Blur(float2 uv : TEXCOORD, uniform sampler source, uniform float2 axis) : COLOR {
        uv += 0.5 / Size;
        return (tex2D(source, uv - axis / Size) + 2 * tex2D(source, uv) + tex2D(source, uv + axis / Size)) / 4;
    }
    technique Main < string Script = "RenderColorTarget0=Scene; RenderDepthStencilTarget=Depth; Clear=Depth;"
        "ScriptExternal=Color; RenderColorTarget0=Across; Pass=X; RenderColorTarget0=; Pass=Y;"; > {
        pass Y < string Script = "Draw=Buffer;"; > { PixelShader = compile ps_2_0 Blur(AcrossSampler, float2(0, 1)); }
        pass X < string Script = "Draw=Buffer;"; > { PixelShader = compile ps_2_0 Blur(SceneSampler, float2(1, 0)); }
    }
    sampler Picture;
    float4 Show(float2 uv : TEXCOORD) : COLOR { return tex2D(Picture, uv); }
    technique Plain { pass { PixelShader = compile ps_2_0 Show(); } }"#;

#[test]
fn a_scripted_blur_equals_the_cpus() {
    let scene = |more| {
        format!(
            r#"{{"size": [16, 12], "format": "rgba32f", "scripts": true, "mesh": "screen", "draws": [
            {{"technique": "Plain", "textures": {{"Picture": {{"generate": "noise", "size": [16, 12]}}}}}} {more}]}}"#
        )
    };
    let (sharp, blurred) = (
        picture(BLUR, &scene("")),
        picture(BLUR, &scene(r#", {"technique": "Main"}"#)),
    );
    assert_ne!(sharp, blurred);
    let taps = [(-1, 0.25), (0, 0.5), (1, 0.25)];
    for (x, y) in (0..16).flat_map(|x| (0..12).map(move |y| (x, y))) {
        let mut sum = glam::Vec4::ZERO;
        for ((across, a), (down, b)) in taps
            .into_iter()
            .flat_map(|first| taps.map(|second| (first, second)))
        {
            let texel = sharp.at(
                i32::clamp(x + across, 0, 15) as u32,
                i32::clamp(y + down, 0, 11) as u32,
            );
            sum += glam::Vec4::from(texel) * a * b;
        }
        assert_near(blurred.at(x as u32, y as u32), sum.into());
    }
}

/// Pass `Draw` returns `body`, and can read `Target` through `Reader`.
fn scripted(annotations: &str, script: &str, body: &str) -> String {
    format!(
        r#"texture Target : RENDERCOLORTARGET < string Format = "A16B16G16R16F"; {annotations} >;
        sampler Reader = sampler_state {{ Texture = <Target>; MipFilter = Point; }};
        int Count = 4, Index; float4 Paint = {{0.5, 0.25, 2, 1}};
        float4 Draw(float2 pixel : VPOS) : COLOR {{ return {body}; }}
        float4 Show() : COLOR {{ return tex2Dlod(Reader, float4(0.5, 0.5, 0, 9)); }}
        technique < string Script = "RenderColorTarget=Target; {script} RenderColorTarget=; Pass=Show;"; > {{
            pass Draw < string Script = "Draw=Buffer;"; > {{ PixelShader = compile ps_3_0 Draw(); }}
            pass Show {{ PixelShader = compile ps_3_0 Show(); }}
        }}"#
    )
}

#[test]
fn a_clear_takes_its_colour_from_a_parameter() {
    let source = scripted("", "ClearSetColor=Paint; Clear=Color;", "0");
    assert_near(picture(&source, FLOAT).center(), [0.5, 0.25, 2.0, 1.0]);
}

#[test]
fn a_loop_counts_its_rounds_and_a_pass_reads_its_own_target() {
    let script = "LoopByCount=Count; LoopGetIndex=Index; Pass=Draw; LoopEnd=;";
    let source = scripted("", script, "tex2D(Reader, 0.5) + float4(Index, 1, 0, 0)");
    assert_near(picture(&source, FLOAT).center(), [6.0, 4.0, 0.0, 0.0]);
}

#[test]
fn the_last_mip_level_is_the_mean() {
    let source = scripted(
        "int2 Dimensions = {16, 4}; int MipLevels = 0;",
        "Pass=Draw;",
        "float4(pixel, 0, 1)",
    );
    assert_near(picture(&source, FLOAT).center(), [7.5, 1.5, 0.0, 1.0]);
}

#[test]
fn a_scene_runs_no_script_unless_it_asks() {
    let source = scripted("", "ClearSetColor=Paint; Clear=Color;", "0");
    assert_near(picture(&source, "{}").center(), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn endless_loops_and_huge_targets_are_errors() {
    let endless = fault(&scripted("", "LoopByCount=1e9; LoopEnd=;", "0"), FLOAT);
    assert!(
        endless.contains("script commands in one frame") && endless.contains("effect.fx:6:"),
        "{endless}"
    );
    let huge = fault(&scripted("int2 Dimensions = {9000, 1};", "", "0"), FLOAT);
    assert!(
        huge.contains("is 9000, over the limit of 8192") && huge.contains("effect.fx:1:"),
        "{huge}"
    );
}

impl ScriptHost for Quad {
    fn draw_geometry(&mut self, recorder: &mut Recorder, _: &mut Effect, _: usize) -> Result<()> {
        self.0.draw(recorder)
    }
}

struct Quad(Mesh);

#[test]
fn targets_follow_the_hosts_size() {
    let mut effect = effect(&scripted(
        "float2 ViewportRatio = {0.5, 0.25};",
        "Pass=Draw;",
        "Paint",
    ));
    let mut runner = succeed(ScriptRunner::new(device(), &effect));
    let (mut context, mut host) = (Context::new(device()), Quad(succeed(Mesh::quad(device()))));
    for side in [8, 32] {
        let canvas = succeed(Canvas::new(
            device(),
            [side; 2],
            wgpu::TextureFormat::Rgba16Float,
        ));
        let mut encoder = device().create_command_encoder(&Default::default());
        succeed(runner.run(
            &mut context,
            &mut encoder,
            &mut effect,
            &[canvas.texture(0).raw()],
            &mut host,
        ));
        device().queue().submit([encoder.finish()]);
        let target = succeed(effect.texture("Target")).expect("the runner binds it");
        assert_eq!(
            [target.raw().width(), target.raw().height()],
            [side / 2, side / 4]
        );
        assert_near(succeed(canvas.read(0)).center(), [0.5, 0.25, 2.0, 1.0]);
    }
}

#[test]
fn named_textures_are_found_beside_the_effect() {
    let folder = succeed(tempfile::tempdir());
    // A TGA header, and one blue pixel.
    let blue = [
        0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 255, 0, 0,
    ];
    succeed(std::fs::write(folder.path().join("blue.tga"), blue));
    let source = r#"texture Found < string ResourceName = "Blue.tga"; >;
        texture Lost < string ResourceName = "lost.png"; >; technique { pass {} }"#;
    succeed(std::fs::write(folder.path().join("named.fx"), source));
    let mut effect = succeed(Effect::load(folder.path().join("named.fx")));
    let warnings = succeed(effect.load_textures(device())).to_string();
    assert!(
        warnings.contains("cannot load `lost.png`") && warnings.contains("named.fx:2:"),
        "{warnings}"
    );
    let found = succeed(effect.texture("Found")).expect("it is loaded");
    assert_near(
        succeed(fxport_tests::Pixels::read(device(), found.raw())).center(),
        [0.0, 0.0, 1.0, 1.0],
    );
}
