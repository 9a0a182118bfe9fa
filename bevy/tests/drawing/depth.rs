//! Effects keep Direct3D's depths, and sort among Bevy's meshes, whose depths are reversed.

use bevy::prelude::*;
use bevy_fxport::State;
use bevy_fxport::values::{Compare, Cull};

use crate::stage::{BACKGROUND, SIDE, color, on_stage};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

#[test]
fn the_depth_test_keeps_its_meaning() {
    on_stage(|stage| {
        stage.camera_3d();
        stage.bevy_square(0.0, color(BLUE));
        let red = stage.shaded("", "float4(1, 0, 0, 1)", "");
        let square = stage.square(0.0, ());
        let cases = [
            (Compare::LessEqual, 0.01, RED),
            (Compare::LessEqual, -0.01, BLUE),
            (Compare::Greater, 1.0, BLUE),
            (Compare::Greater, -1.0, RED),
        ];
        for (compare, depth, expected) in cases {
            stage.insert(
                square,
                (
                    red.clone().with_state(State::ZFunc, compare),
                    Transform::from_xyz(0.0, 0.0, depth),
                ),
            );
            stage.expect(expected);
        }
    });
}

#[test]
fn a_pixel_shaders_depth_is_nearest_at_zero() {
    on_stage(|stage| {
        stage.camera_3d();
        stage.bevy_square(0.0, color(BLUE));
        let material = stage.material(
            "float Depth;
            float4 Red(out float depth : DEPTH) : COLOR { depth = Depth; return float4(1, 0, 0, 1); }
            technique { pass { PixelShader = compile ps_2_0 Red(); } }",
        );
        // Bevy's square lies at 1 - near / distance, which is 0.99.
        let square = stage.square(-1.0, material.clone().with("Depth", 0.98));
        stage.expect(RED);
        stage.insert(
            square,
            (
                material.with("Depth", 0.995),
                Transform::from_xyz(0.0, 0.0, 1.0),
            ),
        );
        stage.expect(BLUE);
    });
}

#[test]
fn depth_bias_pushes_away_from_the_camera() {
    on_stage(|stage| {
        stage.camera_3d();
        stage.bevy_square(0.0, color(BLUE));
        let red = stage.shaded("", "float4(1, 0, 0, 1)", "");
        let square = stage.square(0.0, red.clone().with_state(State::DepthBias, -0.001));
        stage.expect(RED);
        stage.insert(square, red.with_state(State::DepthBias, 0.001));
        stage.expect(BLUE);
    });
}

#[test]
fn fog_by_depth_thickens_with_distance() {
    on_stage(|stage| {
        let camera = stage.camera_3d();
        stage.insert(
            camera,
            Projection::from(OrthographicProjection {
                far: 40.0,
                ..OrthographicProjection::default_3d()
            }),
        );
        let fog = "FogEnable = true; FogTableMode = Linear; FogStart = 0.0; FogEnd = 1.0; FogColor = 0xFF0000FF;";
        let material = stage.shaded("", "float4(1, 0, 0, 1)", fog);
        stage.square(0.0, material);
        stage.expect([191, 0, 64]);
    });
}

#[test]
fn a_sky_at_the_far_plane_lies_behind_everything() {
    on_stage(|stage| {
        stage.camera_3d();
        stage.bevy_square(-20.0, color(BLUE));
        let sky = stage.material(
            "float4x4 Transform : WORLDVIEWPROJECTION;
            float4 Far(float4 position : POSITION) : POSITION { return mul(position, Transform).xyww; }
            float4 Red() : COLOR { return float4(1, 0, 0, 1); }
            technique { pass { VertexShader = compile vs_2_0 Far(); PixelShader = compile ps_2_0 Red(); } }",
        );
        stage.square(8.0, sky);
        let picture = stage.draw();
        picture.expect(32, 32, BLUE);
        picture.expect(2, 2, RED);
    });
}

#[test]
fn blended_passes_sort_among_bevys_transparent_meshes() {
    on_stage(|stage| {
        stage.camera_3d();
        let states = "AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = InvSrcAlpha; ZWriteEnable = false;";
        let red = stage.shaded("", "float4(1, 0, 0, 1)", states);
        let square = stage.square(0.0, red);
        stage.bevy_square(-1.0, Color::srgba(0.0, 1.0, 0.0, 0.999));
        stage.bevy_square(1.0, Color::srgba(0.0, 0.0, 1.0, 0.5));
        for (depth, expected) in [(0.0, [188, 0, 188]), (2.0, RED), (-2.0, [1, 188, 188])] {
            stage.insert(square, Transform::from_xyz(0.0, 0.0, depth));
            stage.expect(expected);
        }
    });
}

#[test]
fn the_default_cull_mode_keeps_the_front_of_bevys_meshes() {
    on_stage(|stage| {
        stage.camera_3d();
        let red = stage.shaded("", "float4(1, 0, 0, 1)", "");
        let square = stage.square(0.0, red.clone());
        stage.expect(RED);
        stage.insert(square, red.with_state(State::CullMode, Cull::Cw));
        stage.expect(BACKGROUND);
    });
}

#[test]
fn multisampled_edges_lie_where_bevys_do() {
    on_stage(|stage| {
        stage.camera_3d();
        let turned = Transform::from_rotation(Quat::from_rotation_z(0.3));
        let own = stage.bevy_square(0.0, color(RED));
        stage.insert(own, turned);
        let expected = stage.draw();
        stage.insert(own, Visibility::Hidden);
        let red = stage.shaded("", "float4(1, 0, 0, 1)", "");
        let square = stage.square(0.0, red);
        stage.insert(square, turned);
        let picture = stage.draw();
        let pixels = || (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE));
        assert!(pixels().any(|(x, y)| ![RED, BACKGROUND].contains(&expected.at(x, y))));
        assert!(
            pixels()
                .filter(|&(x, y)| picture.at(x, y) != expected.at(x, y))
                .count()
                < 4
        );
    });
}
