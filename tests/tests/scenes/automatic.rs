use fxport_tests::{assert_color, assert_near, pixel_shader};

use crate::picture;

const AUTOMATIC: &str = r#"{"automatic": true, "size": [32, 32], "format": "rgba16f"}"#;

#[test]
fn matrices_are_known_by_their_names() {
    for (names, product) in [
        ("g_mWVP", "g_mWVP"),
        ("matWorld, viewProj", "mul(matWorld, viewProj)"),
    ] {
        let source = format!(
            "float4x4 {names};
            void Place(inout float4 position : POSITION, inout float4 color : COLOR, float4 normal : NORMAL) {{
                position = mul(position, {product});
                color = abs(normal);
            }}
            technique {{ pass {{ VertexShader = compile vs_2_0 Place(); }} }}"
        );
        let pixels = picture(&source, AUTOMATIC);
        // The camera looks down on the sphere from (0, 1, −3).
        assert!(
            (pixels.center()[1] - 0.316).abs() < 0.02,
            "{:?}",
            pixels.center()
        );
        assert_near(pixels.at(0, 0), [0.0, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn a_pixel_shader_gets_a_picture() {
    let inverted = pixel_shader(
        "sampler Input; float4 main(float2 uv : TEXCOORD) : COLOR { return 1 - tex2D(Input, uv); }",
    );
    // The sun is white.
    assert_color(
        picture(&inverted, AUTOMATIC).at(22, 7),
        [0.0, 0.0, 0.0, 1.0],
    );
    assert!(picture(&inverted, AUTOMATIC).at(0, 0)[0] > 0.8);
}

#[test]
fn an_accessory_starts_opaque_and_at_its_usual_scale() {
    let source = pixel_shader(
        r#"float A : CONTROLOBJECT < string name = "(self)"; string item = "Tr"; >;
        float B : CONTROLOBJECT < string name = "(self)"; >;
        float C : CONTROLOBJECT < string name = "(self)"; string item = "X"; >;
        float4 main() : COLOR { return float4(A, B / 20, C, 1); }"#,
    );
    assert_color(picture(&source, AUTOMATIC).center(), [1.0, 0.5, 0.0, 1.0]);
}

#[test]
fn defaults_and_the_scenes_own_values_win_over_guesses() {
    let source = pixel_shader(
        "float Opacity, Alpha = 0.25, Scale; float4 main() : COLOR { return float4(Opacity, Alpha, Scale, 0); }",
    );
    let scene = r#"{"automatic": true, "size": [4, 4], "parameters": {"Scale": 0.5}}"#;
    assert_color(picture(&source, scene).center(), [1.0, 0.25, 0.5, 1.0]);
}
