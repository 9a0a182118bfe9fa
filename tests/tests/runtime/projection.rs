//! `TextureTransformFlags = Projected` under pixel shaders.

use fxport_tests::{Bench, texture};

/// Both vertex stages give the coordinates (0.1, 0, 0.2, 0.4), which are (0.5, 0) over z and (0.25, 0) over w.
const DECLARATIONS: &str = "
    texture Ramp; sampler Reader = sampler_state { Texture = <Ramp>; };
    int Flags;
    float4x4 Constant = { 0, 0, 0, 0,  0, 0, 0, 0,  0, 0, 0, 0,  0.101, 0, 0.2, 0.4 };
    void place(inout float4 position : POSITION, out float4 first : TEXCOORD0, out float4 second : TEXCOORD1) {
        first = second = Constant[3];
    }
    float4 plain(float2 uv : TEXCOORD0) : COLOR { return tex2D(Reader, uv); }
    float4 dividing(float4 uv : TEXCOORD0) : COLOR { return tex2Dproj(Reader, uv); }";

const FIXED: &str = "TexCoordIndex[0] = CameraSpacePosition; TextureTransform[0] = <Constant>;";
const SHADED: &str = "VertexShader = compile vs_1_1 place();";
const LOOKUP: &str = "asm { ps_1_1 tex t0 mov r0, t0 }";

/// A pass whose red is the u at which it reads its texture, in twentieths.
fn bench(states: &str, shader: &str) -> Bench {
    let mut bench = Bench::float(&format!(
        "{DECLARATIONS} technique T {{ pass {{ Texture[0] = <Ramp>; {states} PixelShader = {shader}; }} }}"
    ));
    bench.set_texture(
        "Ramp",
        &texture(20, &Vec::from_iter((0..20).map(|x| [x as f32 / 20.0; 4]))),
    );
    bench
}

#[track_caller]
fn check(vertex: &str, flags: &str, shader: &str, expected: f32) {
    let found = bench(
        &format!("{vertex} TextureTransformFlags[0] = {flags};"),
        shader,
    )
    .draw()
    .center()[0];
    assert!(
        (found - expected).abs() < 0.01,
        "`{flags}` and `{shader}` read at {found}"
    );
}

#[test]
fn fixed_function_divides_by_the_last_of_its_count() {
    check(FIXED, "Count4", LOOKUP, 0.1);
    check(FIXED, "Count2 | Projected", LOOKUP, 0.1);
    check(FIXED, "Count3 | Projected", LOOKUP, 0.5);
    check(FIXED, "Count4 | Projected", LOOKUP, 0.25);
}

#[test]
fn behind_a_vertex_shader_the_divisor_is_w() {
    check(SHADED, "Projected", LOOKUP, 0.25);
    check(SHADED, "Count3 | Projected", LOOKUP, 0.25);
}

#[test]
fn only_lookups_up_to_ps_1_3_are_projected() {
    check(
        SHADED,
        "Projected",
        "asm { ps_1_1 texcoord t0 mov r0, t0 }",
        0.1,
    );
    check(SHADED, "Projected", "asm { ps_1_4 texld r0, t0 }", 0.1);
    check(SHADED, "Projected", "compile ps_1_1 plain()", 0.25);
    check(SHADED, "Projected", "compile ps_1_3 dividing()", 0.25);
    check(SHADED, "Projected", "compile ps_1_4 plain()", 0.1);
    check(SHADED, "Projected", "compile ps_2_0 plain()", 0.1);
}

#[test]
fn texbem_divides_before_it_adds_its_offset() {
    let states = format!(
        "{SHADED} Texture[1] = <Ramp>; BumpEnvMat00[1] = 2.0; TextureTransformFlags[1] = Projected;"
    );
    assert_eq!(
        bench(&states, "asm { ps_1_1 tex t0 texbem t1, t0 mov r0, t1 }")
            .draw()
            .center()[0],
        0.45
    );
}

#[test]
fn one_shader_follows_flags_that_change() {
    let mut bench = bench(
        &format!("{SHADED} TextureTransformFlags[0] = <Flags>;"),
        LOOKUP,
    );
    assert_eq!(bench.draw().center()[0], 0.1);
    assert_eq!(bench.set("Flags", 256).draw().center()[0], 0.25);
}
