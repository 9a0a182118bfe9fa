//! What the IR keeps of the author's text.

use fxport_compiler::{Options, TranslateOptions, compile, compile_file, print_ir, print_ir_after};
use insta::assert_snapshot;

fn printed(source: &str) -> String {
    print_ir(
        &compile("test.fx", source, &Options::new()).unwrap_or_else(|errors| panic!("{errors}")),
    )
}

#[test]
fn declarations_keep_their_order_names_and_types() {
    let source = "static const float Pi = 3.14159, Turn = 2 * Pi;
        // Linear.
        half3 Tint;
        float wave(float x) { return sin(x * (2 * Pi)) * Pi; }
        struct Input { float2 at : TEXCOORD; };
        static float3 dim = Tint / 2;
        float4 pixel(Input input, uniform int count) : COLOR { return float4(Tint * count, wave(input.at)); }
        technique Main { pass First { ZEnable = Tint.r > 0; PixelShader = compile ps_2_0 pixel(1 + 2); } }";
    assert_snapshot!(printed(source), @"
    static const float Pi = 3.14159;
    static const float Turn = 6.28318 /* float(2) * Pi */;
    // Linear.
    uniform half3 Tint;
    float wave(float x) {
        return sin(x * 6.28318 /* float(2) * Pi */) * Pi;
    }
    struct Input { float2 at : TEXCOORD0; };
    static float3 dim = float3(Tint / half(2.0));
    float4 pixel(Input input, uniform int count) : COLOR0 {
        return float4(float3(Tint * half(count)), wave(input.at.x));
    }
    technique Main {
        pass First {
            ZEnable = float(Tint.x > half(0.0));
            PixelShader = compile ps_2_0 pixel(3 /* 1 + 2 */);
        }
    }
    ");
}

#[test]
fn bodies_keep_their_comments_scopes_and_loops() {
    let source = "float sum(inout float2 v, int mode) {
            // Starts again.
            const int count = 2 + 2;
            for (int i = 0; i < count; i++) v.x += i;
            while (v.y > 1) { float v = 1; /* Shadows the argument. */ break; }
            do v *= 0.5; while (v.x > 1);
            { switch (mode) { case 0: case 1: return -v.x; default: break; } }
            return mode ? v.x : v.y;
        }
        technique T {}";
    assert_snapshot!(printed(source), @"
    float sum(inout float2 v, int mode) {
        // Starts again.
        const int count = 4 /* 2 + 2 */;
        [limit 255] for (int i = 0; i < count; i++) {
            v.x += float(i);
        }
        [limit 255] while (v.y > 1.0) {
            float v#2 = 1.0;
            // Shadows the argument.
            break;
        }
        [limit 255] do {
            v *= 0.5;
        } while (v.x > 1.0);
        {
            switch (mode) {
            case 0: case 1:
                return -v.x;
            default:
                break;
            }
        }
        return bool(mode) ? v.x : v.y;
    }
    technique T {
    }
    ");
}

#[test]
fn an_include_is_printed_where_it_stands() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("middle.fxh"), "float Second;").unwrap();
    let path = folder.path().join("main.fx");
    std::fs::write(
        &path,
        "float First;\n#include \"middle.fxh\"\nfloat Third; technique T {}",
    )
    .unwrap();
    assert_snapshot!(print_ir(&compile_file(path, &Options::new()).unwrap()), @"
    uniform float First;
    uniform float Second;
    uniform float Third;
    technique T {
    }
    ");
}

#[test]
fn a_compiled_effect_is_printed_too() {
    let effect = compile(
        "features.fxb",
        include_bytes!("../binaries/features.fxb"),
        &Options::new(),
    )
    .unwrap();
    assert!(print_ir(&effect).contains("PixelShader = compile ps_"));
}

#[test]
fn an_unknown_pass_is_refused_with_the_known_ones() {
    let effect = crate::effect("float4 pixel() : COLOR { return 1; }");
    let error = print_ir_after(&effect, "inline", &TranslateOptions::new())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("no pass `inline`") && error.contains("count_loops"),
        "{error}"
    );
}
