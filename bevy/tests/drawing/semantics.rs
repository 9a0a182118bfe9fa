//! What effects are given from the world and from their meshes.

use bevy::mesh::{PrimitiveTopology, VertexFormat};
use bevy::prelude::*;
use bevy_fxport::{EffectMaterial, ParameterValue, add_binormals, vertex_attribute};

use crate::stage::{BACKGROUND, Stage, color, on_stage};

/// Draws a square at z = 2 in the colour `value`.
fn show(stage: &mut Stage, declarations: &str, value: &str) -> (Entity, EffectMaterial) {
    stage.camera_3d();
    let material = stage.shaded(declarations, &format!("float4({value}, 1)"), "");
    (stage.square(2.0, material.clone()), material)
}

#[test]
fn transforms_and_the_camera_are_filled_by_semantic_or_by_name() {
    on_stage(|stage| {
        let declarations =
            "float4x4 M : WORLD; float3 Eye : CAMERAPOSITION; float4x4 g_mWorldView;";
        show(
            stage,
            declarations,
            "M._43 / 10, Eye.z / 25, -g_mWorldView._43 / 10",
        );
        stage.expect([51, 102, 204]);
    });
}

#[test]
fn a_value_that_is_set_wins_and_any_parameter_can_take_a_semantic() {
    on_stage(|stage| {
        let (square, material) = show(
            stage,
            "float4x4 World; float2 Size;",
            "World._43 / 10, Size / 320",
        );
        let material = material.with("World", Mat4::from_translation(Vec3::Z * 8.0));
        stage.insert(
            square,
            material.with("Size", ParameterValue::semantic("ViewportPixelSize")),
        );
        stage.expect([204, 51, 51]);
    });
}

#[test]
fn time_runs() {
    on_stage(|stage| {
        let (square, material) = show(
            stage,
            "float Now : TIME; float Earlier;",
            "Now > Earlier, Now > Earlier + 3000, 0",
        );
        let earlier = stage.app.world().resource::<Time>().elapsed_secs_wrapped();
        stage.insert(square, material.with("Earlier", earlier));
        stage.expect([255, 0, 0]);
    });
}

#[test]
fn lights_are_numbered_by_their_brightness_and_defaults_stand_without_them() {
    on_stage(|stage| {
        let declarations = r#"
            float3 Sun : DIRECTION < string Object = "DirectionalLight"; > = { 0.2, 0, 0 };
            float3 Lamp : POSITION < string Object = "PointLight1"; string Space = "View"; >;
            float3 Tint : DIFFUSE < string Object = "PointLight0"; >;"#;
        show(stage, declarations, "Sun.x, -Lamp.z / 50, Tint.b");
        stage.expect([51, 0, 0]);
        stage.spawn((
            DirectionalLight::default(),
            Transform::default().looking_to(Vec3::X, Vec3::Y),
        ));
        stage.spawn((PointLight::default(), Transform::from_xyz(0.0, 0.0, -10.0)));
        stage.spawn((
            PointLight {
                color: color([0, 0, 200]),
                ..default()
            },
            Transform::from_xyz(0.0, 0.0, 3.0),
        ));
        stage.expect([255, 102, 200]);
    });
}

#[test]
fn vertices_feed_their_semantics_and_a_missing_color_is_white() {
    on_stage(|stage| {
        stage.camera_3d();
        let material = stage.material(
            "float4x4 Transform : WORLDVIEWPROJECTION;
            void Place(inout float4 position : POSITION, inout float4 color : COLOR, float own : TEXCOORD5, float3 down : BINORMAL) {
                position = mul(position, Transform);
                color *= float4(0.2, own, -0.8 * down.y, 1);
            }
            technique { pass { VertexShader = compile vs_2_0 Place(); } }",
        );
        let mut mesh = Mesh::from(Rectangle::new(4.0, 4.0))
            .with_generated_tangents()
            .unwrap();
        mesh.insert_attribute(
            vertex_attribute("TEXCOORD5", VertexFormat::Float32).unwrap(),
            vec![0.4_f32; 4],
        );
        assert!(add_binormals(&mut mesh));
        let mesh = stage.add::<Mesh>(mesh);
        stage.spawn((Mesh3d(mesh), material));
        stage.expect([51, 102, 204]);
    });
}

#[test]
fn points_have_the_size_that_the_effect_gives_them() {
    on_stage(|stage| {
        stage.camera_3d();
        let material = stage.material(
            "float4x4 Transform : WORLDVIEWPROJECTION;
            void Place(inout float4 position : POSITION, inout float4 color : COLOR, out float size : PSIZE) {
                position = mul(position, Transform);
                size = 10;
            }
            technique { pass { VertexShader = compile vs_2_0 Place(); } }",
        );
        let points = Mesh::new(PrimitiveTopology::PointList, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::X * 3.0, Vec3::ZERO]);
        let mesh = stage.add::<Mesh>(points);
        stage.spawn((Mesh3d(mesh), material));
        let picture = stage.draw();
        picture.expect(36, 36, [255; 3]);
        picture.expect(38, 36, BACKGROUND);
    });
}
