use fxport_tests::{assert_color, assert_near, pixel_shader, succeed};

use crate::{fault, next, picture, player};

const NORMALS: &str = "
    float4x4 Transform : WorldViewProjection;
    void Place(inout float4 position : POSITION, float4 normal : NORMAL, out float4 value : TEXCOORD) {
        position = mul(position, Transform);
        value = normal;
    }
    float4 Show(float4 value : TEXCOORD) : COLOR { return value; }
    technique { pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Show(); } }";

fn adder() -> String {
    pixel_shader(
        "sampler Source; float4 Step; float Time : TIME;
        float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(Source, uv) + Step + float4(0, 0, Time, 0); }",
    )
}

#[test]
fn a_whole_number_keeps_the_bits_of_a_packed_colour() {
    let source = "DWORD Factor; technique { pass {
        TextureFactor = <Factor>; ColorOp[0] = SelectArg1; ColorArg1[0] = TFactor; AlphaArg1[0] = TFactor;
    } }";
    let scene = format!(
        r#"{{"size": [8, 8], "parameters": {{"Factor": {}}}}}"#,
        0x80FF_0040_u32
    );
    assert_color(picture(source, &scene).center(), [1.0, 0.0, 0.25, 0.5]);
}

#[test]
fn shapes_show_their_front_faces_to_the_camera() {
    let seen = |mesh: &str, camera: &str| {
        picture(
            NORMALS,
            &format!(
                r#"{{"size": [8, 8], "format": "rgba32f", "mesh": {mesh}, "camera": {camera}}}"#
            ),
        )
    };
    for shape in [r#""quad""#, r#""cube""#, r#""sphere""#] {
        assert_near(seen(shape, "{}").center(), [0.0, 0.0, -1.0, 0.0]);
    }
    assert_near(
        seen(r#""grid""#, r#"{"position": [0, 2, -2]}"#).center(),
        [0.0, 1.0, 0.0, 0.0],
    );
    let folder = succeed(tempfile::tempdir());
    let path = folder.path().join("square.obj");
    succeed(std::fs::write(
        &path,
        "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n",
    ));
    assert_near(
        seen(&serde_json::json!(path).to_string(), "{}").center(),
        [0.0, 0.0, -1.0, 0.0],
    );
}

#[test]
fn the_version_is_read_first_and_a_byte_order_mark_is_no_fault() {
    assert!(fault(NORMALS, r#"{"novelty": 1, "version": 2}"#).contains("reads version 1, not 2"));
    assert_eq!(
        picture(NORMALS, "\u{FEFF}{\"size\": [3, 2]}").size(),
        [3, 2]
    );
}

#[test]
fn values_without_a_meaning_are_refused() {
    for (scene, words) in [
        ("[]", "expected a map"),
        (r#"{"time": 1e40}"#, "`time`"),
        (r#"{"draws": [{"frames": [5, 1]}]}"#, "`frames`"),
        (r#"{"draws": [{"clear": {"depth": 7}}]}"#, "from 0 to 1"),
        (
            r#"{"states": {"ZFunc": "Less | Greater"}}"#,
            "not a value of `ZFunc`",
        ),
    ] {
        assert!(fault(NORMALS, scene).contains(words), "{scene}");
    }
}

#[test]
fn targets_feed_back_through_warm_up_and_repeats() {
    let scene = r#"{"size": [4, 4], "format": "rgba32f", "mesh": "screen", "warm_up": 2,
        "targets": {"sum": {"format": "rgba32f", "clear": [10, 0, 0, 0]}},
        "draws": [{"repeat": 2, "draws": [{"targets": ["sum"], "textures": {"Source": "sum"}, "parameters": {"Step": 1}}]},
                  {"copy": ["sum", "output"]}]}"#;
    let mut player = succeed(player(&adder(), scene));
    assert_near(next(&mut player).at(3, 3), [16.0, 0.0, 0.0, 0.0]);
    succeed(player.set_parameter("Step", &[5.0]));
    assert_near(next(&mut player).at(0, 0), [26.0, 0.0, 0.0, 0.0]);
}

#[test]
fn time_moves_semantics_and_rates() {
    let scene = r#"{"format": "rgba32f", "size": [2, 2], "time": 2, "frame_rate": 4,
        "parameters": {"Step": {"start": [1, 1], "rate": [2]}}}"#;
    let mut player = succeed(player(&adder(), scene));
    assert_near(next(&mut player).center(), [5.0, 1.0, 2.0, 1.0]);
    assert_near(next(&mut player).center(), [5.5, 1.0, 2.25, 1.0]);
}

#[test]
fn states_viewports_and_texels_apply() {
    let scene = r#"{"size": [4, 2], "clear": [0, 0, 0, 0], "draws": [{"mesh": "screen", "viewport": [2, 0, 2, 2],
        "states": {"ColorWriteEnable": "Red|Green", "MagFilter[0]": "Linear"},
        "textures": {"register(s0)": {"generate": "texels", "size": [2, 1], "colors": [[1, 0, 1, 1], [0, 1, 1, 1]]}}}]}"#;
    let pixels = picture(&adder(), scene);
    assert_color(pixels.at(1, 0), [0.0; 4]);
    assert_color(pixels.at(2, 0), [1.0, 0.0, 0.0, 0.0]);
    assert_color(pixels.at(3, 1), [0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn noise_tiles_and_follows_its_seed() {
    let noise = |seed: u32| {
        let texture =
            format!(r#"{{"generate": "noise", "size": [64, 64], "octaves": 1, "seed": {seed}}}"#);
        picture(
            &adder(),
            &format!(
                r#"{{"size": [64, 64], "mesh": "screen", "textures": {{"Source": {texture}}}}}"#
            ),
        )
    };
    let pixels = noise(1);
    let jump = |a, b| {
        (0..64)
            .map(|y| (pixels.at(a, y)[0] - pixels.at(b, y)[0]).abs())
            .fold(0.0, f32::max)
    };
    assert!(
        jump(63, 0) < 0.1 && jump(4, 28) > 0.1,
        "{} {}",
        jump(63, 0),
        jump(4, 28)
    );
    assert_eq!(pixels, noise(1));
    assert_ne!(pixels, noise(2));
}

#[test]
fn mistakes_say_where_they_are() {
    let cases = [
        (r#"{"mesh": {"shap": "cube"}}"#, "unknown field `shap`"),
        (r#"{"version": 2}"#, "reads version 1, not 2"),
        (r#"{"size": [0, 1]}"#, "in `size`"),
        (
            r#"{"draws": [{"targets": ["outpt"]}]}"#,
            "in `draws[0]`: in `targets`: `outpt` is not a target (did",
        ),
        (r#"{"states": {"CullMode": "Nane"}}"#, "its values are None"),
        (r#"{"parameters": {"Stop": 1}}"#, "no parameter `Stop`"),
        (
            r#"{"textures": {"Source": {"generate": "solid", "seed": 1}}}"#,
            "takes no `seed`",
        ),
        (
            r#"{"draws": [{"repeat": 4000000000, "draws": [{}]}]}"#,
            "limited to 65536 steps",
        ),
        (
            r#"{"camera": {"position": [0, 0, 0]}}"#,
            "a camera must look",
        ),
    ];
    for (json, expected) in cases {
        let text = fault(&adder(), json);
        assert!(
            text.starts_with("scene.json: ") && text.contains(expected),
            "{text}"
        );
    }
}
