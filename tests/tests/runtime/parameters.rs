//! Setting parameters and reading them back.

use fxport_runtime::{
    Context, Effect, Parameter, Pool, Result, Standard, States, Texture, VertexLayout,
};
use fxport_tests::{Bench, assert_near, effect, pixel_shader, texture};
use glam::{Mat4, Vec3, Vec4};

use crate::{GREEN, RED, TINT, message};

fn declare(parameters: &str) -> Effect {
    effect(&format!("{parameters} technique Empty {{ }}"))
}

#[test]
fn values_are_converted_to_the_parameters_type() -> Result<()> {
    let mut effect = declare("int Count; bool2 Flags; float Scale;");
    effect.set("Count", -2.75)?;
    effect.set("Flags", [5, 0])?;
    effect.set("Scale", true)?;
    assert_eq!(effect.numbers("Count")?, [-2.0]);
    assert_eq!(effect.numbers("Flags")?, [1.0, 0.0]);
    assert_eq!(effect.numbers("Scale")?, [1.0]);
    Ok(())
}

#[test]
fn larger_matrices_and_vectors_give_their_corner() -> Result<()> {
    let mut effect = declare("float4x3 Bones[2]; float3x4 Wide; float2 Pair;");
    let matrix: [[f32; 4]; 4] =
        std::array::from_fn(|row| std::array::from_fn(|column| (row * 4 + column) as f32));
    effect.set("Bones", &[matrix][..])?;
    effect.set("Wide", matrix)?;
    effect.set_from("Pair", Vec4::new(1.0, 2.0, 3.0, 4.0))?;
    assert_eq!(
        effect.numbers("Bones[0]")?,
        [0., 1., 2., 4., 5., 6., 8., 9., 10., 12., 13., 14.]
    );
    assert_eq!(effect.numbers("Bones[1]")?, [0.0; 12]);
    assert_eq!(effect.numbers("Wide")?, matrix.as_flattened()[..12]);
    assert_eq!(effect.numbers("Pair")?, [1.0, 2.0]);
    Ok(())
}

#[test]
fn glam_matrices_transform_as_they_do_in_glam() -> Result<()> {
    let mut bench = Bench::float(&pixel_shader(
        "float4x4 M; float4 main() : COLOR { return mul(float4(1, 2, 3, 1), M); }",
    ));
    let matrix = Mat4::from_translation(Vec3::new(10.0, 20.0, 30.0)) * Mat4::from_rotation_z(1.0);
    bench.effect.set_from("M", matrix)?;
    assert_near(
        bench.draw().center(),
        (matrix * Vec4::new(1.0, 2.0, 3.0, 1.0)).into(),
    );
    Ok(())
}

#[test]
fn elements_and_members_reach_the_shader() -> Result<()> {
    let mut bench = Bench::float(&pixel_shader(
        "struct Light { float3 Colour; float Power[2]; };
        Light Lights[3];
        float4 main() : COLOR { return float4(Lights[2].Colour, Lights[1].Power[1]); }",
    ));
    let power = bench.effect.parameter("Lights[1].Power[1]")?;
    bench.effect.set(&power, 7.0)?;
    bench.set("Lights[2].Colour", [1.0, 2.0, 3.0]);
    assert_near(bench.draw().center(), [1.0, 2.0, 3.0, 7.0]);
    assert_eq!(
        bench.effect.numbers("Lights[1]")?,
        [0.0, 0.0, 0.0, 0.0, 7.0]
    );
    Ok(())
}

#[test]
fn short_lists_set_the_leading_numbers() -> Result<()> {
    let mut effect = declare("float2 Taps[2] = { 1, 2, 3, 4 };");
    effect.set_numbers("Taps", &[9.0, 8.0, 7.0])?;
    assert_eq!(effect.numbers("Taps")?, [9.0, 8.0, 7.0, 4.0]);
    Ok(())
}

#[test]
fn mistakes_name_the_parameter_and_change_nothing() -> Result<()> {
    let mut effect = declare("float4 Tint = 1; float Weights[2]; texture Map;");
    assert_eq!(
        message(effect.set("Tint", [0.0; 3])),
        "`Tint` is of type `float4` and cannot take 3 numbers"
    );
    assert_eq!(
        message(effect.set("Weights", [0.0; 3])),
        "`Weights` is of type `float[2]` and cannot take 3 numbers"
    );
    assert_eq!(
        message(effect.set("Map", 1.0)),
        "`Map` is of type `texture` and cannot take one number"
    );
    assert_eq!(
        message(effect.set_texture("Tint", None)),
        "`Tint` is of type `float4` and cannot take a texture"
    );
    assert_eq!(
        message(effect.set("Tnit", 1.0)),
        "the effect has no parameter `Tnit` (did you mean `Tint`?)"
    );
    assert_eq!(
        message(effect.parameter("Weights[2]")),
        "the effect has no parameter `Weights[2]` (`Weights` is of type `float[2]`)"
    );
    assert_eq!(effect.numbers("Tint")?, [1.0; 4]);
    Ok(())
}

#[test]
fn clones_have_values_of_their_own() -> Result<()> {
    let mut first = effect(TINT);
    let (mut second, tint) = (first.clone(), first.parameter("Tint")?);
    first.set(&tint, RED)?;
    second.set(&tint, GREEN)?;
    assert_eq!(
        [first.numbers(&tint)?, second.numbers(&tint)?],
        [RED, GREEN]
    );
    Ok(())
}

#[test]
fn a_handle_stands_for_its_path_on_another_effect() -> Result<()> {
    let tint = effect(TINT).parameter("Tint")?;
    let mut other = declare("float4 First; float4 Tint;");
    other.set(&tint, RED)?;
    assert_eq!(
        [other.numbers("First")?, other.numbers("Tint")?],
        [[0.0; 4], RED]
    );
    Ok(())
}

#[test]
fn pools_share_what_is_declared_shared() -> Result<()> {
    let source = pixel_shader(
        "shared float4 Tint; float4 Own; shared texture Map; sampler Reader = sampler_state { Texture = <Map>; };
        float4 main() : COLOR { return Tint + Own + tex2D(Reader, 0); }",
    );
    let (pool, mut bench) = (Pool::new(), Bench::float(&source));
    let mut other =
        declare("float Before; shared texture Map; shared float4 Tint = 5; float4 Own;");
    other.join(&pool);
    bench.effect.join(&pool);
    assert_eq!(bench.effect.numbers("Tint")?, [5.0; 4]);
    other.set("Tint", RED)?;
    other.set("Own", GREEN)?;
    other.set_texture("Map", &texture(1, &[[0.0, 0.0, 3.0, 0.0]]))?;
    assert_eq!(bench.effect.numbers("Tint")?, RED);
    assert_near(bench.draw().center(), [1.0, 0.0, 3.0, 1.0]);
    Ok(())
}

#[test]
fn standard_semantics_are_filled_from_one_call() -> Result<()> {
    let mut effect = declare(
        r#"float4x4 All : WORLDVIEWPROJECTION; float3x3 Normals : WorldInverseTranspose; float4x4 Back : ViewI;
        float4x4 Lamp : View < string Object = "Light"; >; float3 Eye : CameraPosition;
        float Now : Time; float2 Size : ViewportPixelSize;"#,
    );
    let world = Mat4::from_scale(Vec3::new(2.0, 4.0, 8.0));
    let view = Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0));
    let projection = Mat4::perspective_lh(1.0, 1.0, 1.0, 10.0);
    effect.set_standard(
        &Standard::new()
            .world(world)
            .view(view)
            .projection(projection)
            .time(3.0, 0.1)
            .viewport(640, 480),
    );
    assert_eq!(
        effect.numbers("All")?,
        (projection * view * world).to_cols_array()
    );
    assert_eq!(
        effect.numbers("Normals")?,
        [0.5, 0.0, 0.0, 0.0, 0.25, 0.0, 0.0, 0.0, 0.125]
    );
    assert_eq!(effect.numbers("Back")?, view.inverse().to_cols_array());
    assert_eq!(effect.numbers("Lamp")?, [0.0; 16]);
    assert_eq!(effect.numbers("Eye")?, [-1.0, -2.0, -3.0]);
    assert_eq!(
        [effect.numbers("Now")?, effect.numbers("Size")?].concat(),
        [3.0, 640.0, 480.0]
    );
    assert_eq!(
        effect
            .parameter_by_semantic("time")
            .as_ref()
            .map(Parameter::path),
        Some("Now")
    );
    Ok(())
}

/// Checked by the compiler.
const _: fn() = || {
    fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(
        Effect,
        Parameter,
        Pool,
        Context,
        States,
        Texture,
        VertexLayout,
        fxport_runtime::Error,
    )>();
};
