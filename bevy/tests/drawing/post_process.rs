//! Effects over a camera's picture.

use bevy::camera::{Hdr, Viewport};
use bevy::prelude::*;
use bevy_fxport::PostProcess;

use crate::stage::{BACKGROUND, color, on_stage};

#[test]
fn effects_run_in_order_on_encoded_colors() {
    on_stage(|stage| {
        let camera = stage.camera_3d();
        let invert = stage.shaded("sampler S;", "float4(1 - tex2D(S, uv).rgb, 1)", "");
        let dim = stage.shaded("sampler S;", "tex2D(S, uv) * float4(1, 0.5, 0, 1)", "");
        stage.insert(camera, PostProcess(vec![invert, dim]));
        stage.expect([191, 96, 0]);
        stage.insert(camera, Hdr);
        stage.expect([191, 96, 0]);
    });
}

#[test]
fn texels_land_on_their_own_pixels_within_the_viewport() {
    on_stage(|stage| {
        let (camera, swap) = (
            stage.camera_2d(),
            stage.shaded("sampler S;", "tex2D(S, uv).bgra", ""),
        );
        let viewport = Viewport {
            physical_position: uvec2(32, 16),
            physical_size: uvec2(32, 32),
            ..default()
        };
        stage.insert(
            camera,
            (
                PostProcess::from(swap),
                Camera {
                    viewport: Some(viewport),
                    ..default()
                },
            ),
        );
        stage.spawn((
            Sprite::from_color(color([200, 0, 0]), Vec2::ONE),
            Transform::from_xyz(4.5, 4.5, 0.0),
        ));
        let picture = stage.draw();
        picture.expect(52, 27, [0, 0, 200]);
        for (x, y) in [(51, 27), (53, 27), (52, 26), (52, 28)] {
            picture.expect(x, y, BACKGROUND);
        }
    });
}

#[test]
fn a_pass_reads_the_one_before_and_a_blending_pass_draws_over_it() {
    on_stage(|stage| {
        let camera = stage.camera_2d();
        let effect = stage.material(
            "sampler Last : register(s0); sampler Scene : register(s1);
            float4 Double(float2 uv : TEXCOORD) : COLOR { return tex2D(Last, uv) * 2; }
            float4 Both(float2 uv : TEXCOORD) : COLOR { return float4(tex2D(Last, uv).r, tex2D(Scene, uv).g, 0, 1); }
            float4 Blue(float2 uv : TEXCOORD) : COLOR { return float4(0, 0, tex2D(Last, uv).b, 1); }
            technique {
                pass { PixelShader = compile ps_2_0 Double(); }
                pass { PixelShader = compile ps_2_0 Both(); }
                pass { PixelShader = compile ps_2_0 Blue(); AlphaBlendEnable = true; SrcBlend = One; DestBlend = One; }
            }",
        );
        stage.insert(camera, PostProcess::from(effect));
        stage.expect([128, 64, 128]);
    });
}

#[test]
fn passes_share_a_stencil_buffer() {
    on_stage(|stage| {
        let camera = stage.camera_2d();
        let effect = stage.material(
            "float4 Left(float2 uv : TEXCOORD) : COLOR { clip(0.5 - uv.x); return 0; }
            float4 Red() : COLOR { return float4(1, 0, 0, 1); }
            technique {
                pass { PixelShader = compile ps_2_0 Left(); StencilEnable = true; StencilRef = 1; StencilPass = Replace; }
                pass { PixelShader = compile ps_2_0 Red(); StencilFunc = Equal; }
            }",
        );
        stage.insert(camera, PostProcess::from(effect));
        let picture = stage.draw();
        picture.expect(31, 32, [255, 0, 0]);
        picture.expect(32, 32, BACKGROUND);
    });
}

#[test]
fn a_script_draws_to_the_effects_own_targets() {
    on_stage(|stage| {
        let camera = stage.camera_2d();
        let effect = stage.material(
            r#"texture Scene : RENDERCOLORTARGET;
            texture Small : RENDERCOLORTARGET < float2 ViewportRatio = { 0.25, 0.25 }; string Format = "A16B16G16R16F"; >;
            sampler SceneSampler = sampler_state { Texture = <Scene>; };
            sampler SmallSampler = sampler_state { Texture = <Small>; };
            float4 Start = { 1, 0, 0, 1 }; float Rounds = 3;
            float4 Grow(float2 uv : TEXCOORD) : COLOR { return tex2D(SmallSampler, uv) * 2; }
            float4 Join(float2 uv : TEXCOORD) : COLOR { return float4(tex2D(SmallSampler, uv).r / 10, tex2D(SceneSampler, uv).gba); }
            technique T < string Script = "RenderColorTarget0=Scene; ScriptExternal=Color;"
                "RenderColorTarget0=Small; ClearSetColor=Start; Clear=Color; LoopByCount=Rounds; Pass=Grow; LoopEnd;"
                "RenderColorTarget0=; Pass=Join;"; > {
                pass Grow < string Script = "Draw=Buffer;"; > { PixelShader = compile ps_2_0 Grow(); }
                pass Join < string Script = "Draw=Buffer;"; > { PixelShader = compile ps_2_0 Join(); }
            }"#,
        );
        stage.insert(camera, PostProcess::from(effect));
        stage.expect([204, 64, 64]);
    });
}
