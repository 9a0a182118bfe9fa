//! Effects compute with encoded colours, and Bevy with linear light.

use bevy::camera::{CompositingSpace, Hdr, RenderTarget};
use bevy::prelude::*;

use crate::stage::{BACKGROUND, color, on_stage};

const ALPHA_BLENDING: &str =
    "AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = InvSrcAlpha;";

#[test]
fn colors_reach_the_screen_as_the_effect_gave_them() {
    on_stage(|stage| {
        let camera = stage.camera_3d();
        let material = stage
            .shaded("float3 Tint;", "float4(Tint, 1)", "")
            .with("Tint", color([200, 128, 10]));
        stage.square(0.0, material);
        stage.expect([200, 128, 10]);
        stage.insert(camera, (Hdr, Msaa::Off));
        stage.expect([200, 128, 10]);
    });
}

#[test]
fn srgb_write_takes_linear_light() {
    on_stage(|stage| {
        stage.camera_3d();
        let material = stage.shaded("", "float4(0.5, 0.2, 0, 1)", "SRGBWriteEnable = true;");
        stage.square(0.0, material);
        stage.expect([188, 124, 0]);
    });
}

#[test]
fn images_are_filtered_as_their_bytes_unless_srgb_texture_is_set() {
    for (state, expected) in [("", 128), ("SRGBTexture = true;", 28)] {
        on_stage(move |stage| {
            stage.camera_3d();
            let image = stage.image(&[
                [0, 0, 0, 255],
                [if state.is_empty() { 255 } else { 128 }, 0, 0, 255],
            ]);
            let sampler = format!(
                "texture T; sampler S = sampler_state {{ Texture = <T>; MagFilter = Linear; {state} }};"
            );
            let material = stage.shaded(&sampler, "tex2D(S, 0.5)", "").with("T", image);
            stage.square(0.0, material);
            stage.expect([expected, 0, 0]);
        });
    }
}

#[test]
fn a_changed_image_is_read_anew() {
    on_stage(|stage| {
        stage.camera_3d();
        let image = stage.image(&[[100, 0, 0, 255]]);
        let material = stage
            .shaded("sampler S;", "tex2D(S, uv)", "")
            .with("S", image.clone());
        stage.square(0.0, material);
        stage.expect([100, 0, 0]);
        stage
            .app
            .world_mut()
            .resource_mut::<Assets<Image>>()
            .get_mut(&image)
            .unwrap()
            .data = Some(vec![0, 100, 0, 255]);
        stage.expect([0, 100, 0]);
    });
}

#[test]
fn another_cameras_picture_reads_as_it_looks() {
    on_stage(|stage| {
        let picture = stage.new_target();
        let camera = Camera {
            order: -1,
            clear_color: color([30, 128, 220]).into(),
            ..default()
        };
        stage.spawn((Camera2d, camera, RenderTarget::from(picture.clone())));
        stage.camera_3d();
        let material = stage
            .shaded("sampler S : register(s3);", "tex2D(S, uv)", "")
            .with("register(s3)", picture);
        stage.square(0.0, material);
        stage.expect([30, 128, 220]);
    });
}

#[test]
fn passes_blend_encoded_colors_as_direct3d_did() {
    on_stage(|stage| {
        let camera = stage.camera_3d();
        let mut material = stage.shaded("", "float4(1, 0, 0, 0.5)", ALPHA_BLENDING);
        let square = stage.square(0.0, material.clone());
        let picture = stage.draw();
        picture.expect(32, 32, [160, 32, 32]);
        picture.expect(1, 1, BACKGROUND);
        stage.insert(camera, (Hdr, Msaa::Off));
        stage.expect([160, 32, 32]);

        material.linear_blending = true;
        stage.insert(square, material);
        stage.expect([192, 44, 44]);
    });
}

#[test]
fn a_second_pass_adds_to_the_first_and_inherits_its_shader() {
    on_stage(|stage| {
        stage.camera_3d();
        let material = stage.material(
            "float4 Dim() : COLOR { return float4(0.2, 0.4, 0, 1); }
            technique {
                pass { PixelShader = compile ps_2_0 Dim(); }
                pass { AlphaBlendEnable = true; SrcBlend = One; DestBlend = One; }
            }",
        );
        stage.square(0.0, material);
        stage.expect([102, 204, 0]);
    });
}

#[test]
fn blending_keeps_the_highlights_of_an_hdr_camera() {
    on_stage(|stage| {
        let camera = stage.camera_3d();
        stage.insert(camera, Hdr);
        let bright = stage.shaded("", "float4(2, 0, 0, 1)", "");
        let dark_glass = stage.shaded("", "float4(0, 0, 0, 0.75)", ALPHA_BLENDING);
        stage.square(0.0, bright);
        stage.square(1.0, dark_glass);
        stage.expect([128, 0, 0]);
    });
}

#[test]
fn a_camera_that_composites_in_srgb_needs_no_conversion() {
    on_stage(|stage| {
        let camera = stage.camera_2d();
        stage.insert(camera, CompositingSpace::Srgb);
        let (mesh, material) = (
            stage.add::<Mesh>(Circle::new(10.0)),
            stage.shaded("", "float4(1, 0, 0, 0.5)", ""),
        );
        stage.spawn((Mesh2d(mesh), material));
        stage.expect([160, 32, 32]);
    });
}
