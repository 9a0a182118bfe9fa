//! What the host computes ahead of a pixel shader. The tests of lowering check each operation with it too.

use fxport_runtime::Result;
use fxport_runtime::compiler::device::{self, DrawOptions, TextureHandle};
use fxport_tests::{Bench, SIZE, answers, assert_near, pixel_shader, succeed};

use crate::{draw_column, record};

fn preshaded(source: &str) -> Bench {
    let mut bench = Bench::float(&pixel_shader(source));
    bench.context.set_preshaders(true);
    bench
}

/// `varying` is 1, but only the GPU knows that.
#[track_caller]
fn check(globals: &str, body: &str, expected: [f32; 4]) {
    let source = format!(
        "float A = 2, B = 3; {globals}
        float4 main(float2 uv : TEXCOORD) : COLOR {{ float varying = uv.x > -1; {body} }}"
    );
    assert_near(preshaded(&source).draw().center(), expected);
}

#[test]
fn the_work_leaves_the_shader() {
    let source = pixel_shader(
        "float Angle; float wave(float x) { return sin(x); }
        float4 main(float2 uv : TEXCOORD) : COLOR { return wave(Angle * 2) * cos(uv.x); }",
    );
    let mut effect = device::Effect::<TextureHandle>::new(&succeed(answers::compile(source)));
    let mut states = device::States::direct3d9();
    succeed(states.apply(&mut effect, 0));
    for preshader in [false, true] {
        let mut options = DrawOptions::default();
        options.preshader = preshader;
        let code =
            device::Unvalidated::new(&succeed(states.link(&options)).1, Default::default()).wgsl();
        assert_eq!(code.contains("sin("), !preshader, "{code}");
        assert!(code.contains("cos("), "{code}");
    }
}

#[test]
fn each_draw_follows_the_parameters_that_changed() -> Result<()> {
    let mut bench = preshaded(
        "float A, B; float4 main() : COLOR { return float4(A * A, sqrt(B), A * A + sqrt(B), 1); }",
    );
    let values = |column: u32| ((column / 2) as f32, (column / 3) as f32);
    let pixels = record(&mut bench, |recorder, effect, mesh| {
        (0..SIZE).try_for_each(|column| {
            let (a, b) = values(column);
            effect.set("A", a)?;
            effect.set("B", b * b)?;
            recorder.apply(effect, 0)?;
            draw_column(recorder, mesh, column)
        })
    })?;
    for column in 0..SIZE {
        let (a, b) = values(column);
        assert_near(pixels.at(column, 4), [a * a, b, a * a + b, 1.0]);
    }
    Ok(())
}

#[test]
fn a_variable_is_not_taken_for_known_after_a_branch_or_in_a_loop() {
    check(
        "",
        "float x = A * B, y = A * B, z = A + B, w = 0;
        if (varying > 0) x = A + B;
        if (varying < 0) y = A + B;
        for (int i = 0; i < 3 * varying; i++) { w += z * A; z = z * B; }
        return float4(x * A, y * A, z * A, w);",
        [10.0, 12.0, 270.0, 130.0],
    );
}

#[test]
fn parts_statics_and_out_arguments_that_change_are_left_to_the_gpu() {
    check(
        "static float Fixed = A * B, Counted = A * B;
        void count(float by) { Counted += by; }
        void twice(inout float x) { x *= 2; }",
        "float2 pair = A * B; pair.y = varying;
        float doubled = A + B; twice(doubled);
        count(varying);
        return float4(dot(pair, A), doubled * B, Fixed * A, Counted * A);",
        [14.0, 30.0, 12.0, 14.0],
    );
}

#[test]
fn a_function_is_right_for_each_of_its_calls() {
    check(
        "float square(float x) { return x * x; }
        float pick(float x, float y) { if (y > 0) return x * A; return x * B; }",
        "return float4(square(A) + square(B), square(varying * A), pick(A, varying), pick(A, -varying));",
        [13.0, 4.0, 4.0, 6.0],
    );
}

#[test]
fn a_division_by_a_parameter_of_zero_is_as_in_direct3d_9() {
    check(
        "float Zero = 0;",
        "return float4((varying - 1) / Zero, saturate(varying / Zero), saturate(-varying / Zero), varying / A);",
        [0.0, 1.0, 0.0, 0.5],
    );
}

#[test]
fn a_large_angle_is_exact_as_in_d3dx() {
    check(
        "",
        "return float4(cos(A * 5e8), sin(A * 5e8), 0, 0) * varying;",
        [0.8379, 0.5458, 0.0, 0.0],
    );
}

#[test]
fn a_function_that_saved_nothing_with_constants_is_right_with_others_and_with_parameters() {
    check(
        "float scaled(float x, float by) { return x * A + by * by; }",
        "return float4(scaled(varying, 1), scaled(varying, 2), scaled(varying, B), scaled(B, varying));",
        [3.0, 6.0, 11.0, 7.0],
    );
}

#[test]
fn a_static_that_no_output_needs_leaves_the_others_computed() {
    check(
        "static float Unused = A + B, Used = A * B;",
        "float2 pair = float2(Unused, Used) * varying; return pair.y;",
        [6.0; 4],
    );
}
