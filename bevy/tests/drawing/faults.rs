//! A fault is logged once, and the app and the rest of the picture carry on.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{TextureDimension, TextureFormat};
use bevy_fxport::{ParameterValue, PostProcess, State};

use crate::stage::{BACKGROUND, on_stage};

#[test]
fn values_that_do_not_suit_the_effect_are_left_out() {
    on_stage(|stage| {
        stage.camera_3d();
        let texel = vec![0; 4];
        let integers = Image::new(
            default(),
            TextureDimension::D2,
            texel,
            TextureFormat::Rgba8Uint,
            RenderAssetUsages::all(),
        );
        let material = (stage.shaded(
            "float3 Tint = { 1, 0, 0 }; float Gain; sampler S;",
            "float4(Tint + tex2D(S, uv), 1)",
            "",
        ))
        .with("Tnit", Vec3::ONE)
        .with("Tint", Mat4::IDENTITY)
        .with("Gain", ParameterValue::semantic("Weather"))
        .with("S", stage.add::<Image>(integers))
        .with_state(State::CullMode, 99)
        .with_technique("Best");
        stage.square(0.0, material);
        stage.expect([255, 0, 0]);
        for fault in [
            "no parameter `Tnit`",
            "`Tint` is of type",
            "`Weather`",
            "Rgba8Uint",
            "`CullMode`",
            "no technique `Best`",
        ] {
            assert_eq!(stage.log().matches(fault).count(), 1, "{fault}");
        }
    });
}

#[test]
fn a_post_process_that_cannot_run_is_left_out_of_the_chain() {
    on_stage(|stage| {
        let camera = stage.camera_2d();
        let huge = stage.material(
            r#"texture Wide : RENDERCOLORTARGET < int2 Dimensions = { 1000000, 1 }; >;
            technique { pass < string Script = "RenderColorTarget0=Wide; Draw=Buffer;"; > {} }"#,
        );
        let red = stage.shaded("sampler S;", "tex2D(S, uv) * float4(2, 0, 0, 1)", "");
        stage.insert(camera, PostProcess(vec![huge, red]));
        stage.expect([128, 0, 0]);
        assert_eq!(stage.log().matches("exceeds the GPU's").count(), 1);
    });
}

#[test]
fn an_effect_without_a_technique_or_an_image_that_never_loads_draws_nothing() {
    on_stage(|stage| {
        stage.camera_3d();
        let missing: Handle<Image> = stage
            .app
            .world()
            .resource::<AssetServer>()
            .load("missing.png");
        let waiting = stage
            .shaded("sampler S;", "tex2D(S, uv)", "")
            .with("S", missing);
        stage.square(0.0, waiting);
        let empty = stage.material("technique {}");
        stage.square(0.0, empty);
        stage.expect(BACKGROUND);
    });
}

#[test]
fn what_a_material_cannot_have_is_warned_of() {
    on_stage(|stage| {
        stage.camera_3d();
        let material = stage.material(
            "float4 Place(float4 position : POSITION, float4 tangent : TANGENT) : POSITION { return position + tangent; }
            technique { pass { VertexShader = compile vs_2_0 Place(); StencilEnable = true; } }",
        );
        stage.square(0.0, material);
        stage.draw();
        assert!(stage.log().contains("the mesh has no `TANGENT0`"));
        assert!(stage.log().contains("no stencil buffer"));
    });
}
