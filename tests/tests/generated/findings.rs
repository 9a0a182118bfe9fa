//! The shrunk forms of faults that generated programs and reviews found.

use fxport_runtime::Effect;
use fxport_tests::answers::{INPUTS, compile, draw, draw_wgsl, evaluate};
use fxport_tests::{assert_near, succeed};

#[test]
fn a_static_starts_from_globals_as_they_were_before_any_write() {
    check(
        "float Given = 1;
        static float first = 2, second = first + Given;
        float4 main() : COLOR { Given = 10; first = 20; return float4(Given, first, second, 0); }",
        [10.0, 20.0, 3.0, 0.0],
    );
}

#[test]
fn a_struct_of_scalars_starts_a_row_after_a_scalar() {
    check(
        "struct Pair { float first, second; };
        float Before = 1;
        Pair Between = { 2, 3 };
        float After = 4;
        float4 main() : COLOR { return float4(Before, Between.first, Between.second, After); }",
        [1.0, 2.0, 3.0, 4.0],
    );
}

#[test]
fn a_store_to_several_rows_of_a_matrix_reads_its_index_once() {
    check(
        "float Zero = 0;
        float4 main() : COLOR {
            float2x2 list[2] = { Zero, 0, 0, 0, 5, 5, 5, 5 };
            list[list[0]._m00]._m00_m11 = float2(1, 2);
            return float4(list[0]._m00_m11, list[1]._m00_m11);
        }",
        [1.0, 2.0, 5.0, 5.0],
    );
}

/// Runs the pixel shader `main` in every way.
#[track_caller]
fn check(source: &str, expected: [f32; 4]) {
    let effect = succeed(compile(format!(
        "{source}
        void vertex(inout float4 position : POSITION, inout float4 a : TEXCOORD0, inout float4 b : TEXCOORD1) {{}}
        technique {{ pass {{ VertexShader = compile vs_3_0 vertex(); PixelShader = compile ps_3_0 main(); }} }}"
    )));
    for answer in [
        evaluate(&effect),
        draw_wgsl(&effect, INPUTS.len(), &[]),
        draw(Effect::new(effect), INPUTS.len()),
    ] {
        assert_near(succeed(answer)[0], expected);
    }
}
