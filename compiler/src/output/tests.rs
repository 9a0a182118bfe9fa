//! Whole effects through `translate`: files, manifests, and the validators of the other languages.

use std::process::Command;

use serde_json::{Value, json};

use super::{Target, TranslateOptions, Translation, translate};
use crate::{Options, State, compile};

const SHADERS: &str = "
    texture Picture;
    sampler Smooth = sampler_state { Texture = <Picture>; MinFilter = Linear; AddressV = Border; };
    float4x4 Transform;
    float4 Place(float4 position : POSITION, inout float2 uv : TEXCOORD0) : POSITION { return mul(position, Transform); }
    float4 Shade(float2 uv : TEXCOORD0, uniform float gain) : COLOR { return tex2D(Smooth, uv) * gain; }";

fn translate_with(source: &str, options: &TranslateOptions) -> Translation {
    translate(
        &compile("test.fx", format!("{SHADERS}\n{source}"), &Options::new()).unwrap(),
        options,
    )
    .unwrap()
}

fn manifest(source: &str) -> Value {
    serde_json::from_str(translate_with(source, &TranslateOptions::new()).manifest()).unwrap()
}

/// The draw of a pass with these states after its shader.
fn draw(states: &str) -> Value {
    let source =
        format!("technique T {{ pass {{ PixelShader = compile ps_2_0 Shade(1); {states} }} }}");
    manifest(&source)["techniques"][0]["passes"][0]["draw"].take()
}

#[test]
fn equal_passes_share_a_file() {
    let source = "technique A {
        pass First { PixelShader = compile ps_2_0 Shade(1); }
        pass Culled { PixelShader = compile ps_2_0 Shade(1); CullMode = None; }
        pass Bright { PixelShader = compile ps_2_0 Shade(2); }
        pass Tested { AlphaTestEnable = true; AlphaFunc = Less; }
    }";
    let translation = translate_with(source, &TranslateOptions::new());
    let names = [0, 1, 2, 3].map(|pass| translation.pass(0, pass).unwrap()[0].name.as_str());
    assert_eq!(
        names,
        [
            "A-First.wgsl",
            "A-First.wgsl",
            "A-Bright.wgsl",
            "A-Tested.wgsl"
        ]
    );
    assert_eq!(translation.files().len(), 4);
}

#[test]
fn states_carry_over_passes_but_not_techniques() {
    let manifest = manifest(
        "bool Solid; technique A { pass { CullMode = Cw; ZWriteEnable = (Solid); } pass {} } technique B { pass {} }",
    );
    let (carried, fresh) = (
        &manifest["techniques"][0]["passes"][1],
        &manifest["techniques"][1]["passes"][0],
    );
    assert_eq!(carried["draw"]["primitive"]["cullMode"], "front");
    assert_eq!(carried["dependsOn"], json!(["Solid"]));
    assert_eq!(fresh["draw"]["primitive"]["cullMode"], "back");
    assert_eq!(fresh["dependsOn"], json!([]));
}

#[test]
fn starting_states_apply_and_are_checked() {
    let effect = compile("test.fx", "technique T { pass {} }", &Options::new()).unwrap();
    let unculled = translate(
        &effect,
        &TranslateOptions::new().state(State::CullMode, 0, &[1.0]),
    )
    .unwrap();
    assert!(unculled.manifest().contains(r#""cullMode": "none""#));
    let error = translate(
        &effect,
        &TranslateOptions::new().state(State::ColorOp, 8, &[1.0]),
    )
    .unwrap_err();
    assert!(error.to_string().contains("`ColorOp[8]` cannot start as"));
}

#[test]
fn fields_place_every_number_of_a_struct() {
    let manifest = manifest(
        "struct Lamp { float Power; float2x3 Frame; };
         Lamp Lamps[2] = { 1, 0, 0, 0, 0, 0, 0, 2, 3, 4, 5, 6, 7, 8 };
         float4 Lit() : COLOR { return Lamps[1].Frame[1].xyzz * Lamps[0].Power; }
         technique T { pass { PixelShader = compile ps_2_0 Lit(); } }",
    );
    let expected = json!([
        { "name": "Lamps[0].Power", "offset": 0, "rows": 1, "columns": 1, "default": [1.0] },
        { "name": "Lamps[0].Frame", "offset": 16, "rows": 2, "columns": 3 },
        { "name": "Lamps[1].Power", "offset": 48, "rows": 1, "columns": 1, "default": [2.0] },
        { "name": "Lamps[1].Frame", "offset": 64, "rows": 2, "columns": 3, "default": [3.0, 4.0, 5.0, 6.0, 7.0, 8.0] },
    ]);
    assert_eq!(manifest["parameters"][0]["fields"], expected);
}

#[test]
fn every_shader_of_an_array_is_converted() {
    let manifest = manifest(
        "int Quality; int Choice[3] = { 0, 1, 1 };
         PixelShader All[3] = { compile ps_2_0 Shade(1), compile ps_2_0 Shade(2), compile ps_2_0 Shade(3) };
         technique T { pass { PixelShader = (All[Choice[Quality]]); } }",
    );
    let alternatives = manifest["techniques"][0]["passes"][0]["alternatives"]
        .as_array()
        .unwrap();
    let found: Vec<_> = alternatives
        .iter()
        .map(|it| json!([it["when"], it["draw"]["program"]]))
        .collect();
    assert_eq!(
        found,
        [
            json!([[{ "Quality": 1 }, { "Quality": 2 }], 1]),
            json!([[], 2])
        ]
    );
}

#[test]
fn blending_follows_webgpus_rules() {
    let blend =
        |states| draw(&format!("AlphaBlendEnable = true; {states}"))["targets"][0]["blend"].take();
    let component = |source, target, operation| json!({ "srcFactor": source, "dstFactor": target, "operation": operation });
    assert_eq!(blend(""), Value::Null);
    assert_eq!(
        blend("SrcBlend = BothInvSrcAlpha;")["alpha"],
        component("one-minus-src-alpha", "src-alpha", "add")
    );
    let separate = blend(
        "BlendOp = Min; SrcBlend = Zero; SeparateAlphaBlendEnable = true; DestBlendAlpha = DestAlpha;",
    );
    assert_eq!(separate["color"], component("one", "one", "min"));
    assert_eq!(separate["alpha"], component("one", "dst-alpha", "add"));
}

#[test]
fn counter_clockwise_stencil_is_the_back_face() {
    let depth = draw(
        "StencilEnable = true; TwoSidedStencilMode = true; StencilPass = Incr; CCW_StencilPass = DecrSat;",
    )["depthStencil"]
        .take();
    assert_eq!(depth["stencilFront"]["passOp"], "increment-wrap");
    assert_eq!(depth["stencilBack"]["passOp"], "decrement-clamp");
}

#[test]
fn depth_bias_is_a_uniform_and_not_the_pipelines() {
    let draw = draw("DepthBias = 0.5;");
    assert_eq!(draw["states"]["DepthBias"][0], 0.5);
    assert_eq!(draw["depthStencil"]["depthBias"], 0);
}

#[test]
fn a_light_keeps_its_index_and_is_dark_without_a_colour() {
    let manifest = manifest(
        "technique T { pass { Lighting = true; LightEnable[40] = true; LightType[40] = Point; } }",
    );
    let states = &manifest["techniques"][0]["passes"][0]["draw"]["states"];
    assert_eq!(states["LightDiffuse[40]"], json!([0.0, 0.0, 0.0, 0.0]));
}

#[test]
fn projection_follows_the_states_of_each_pass() {
    let source = "technique T {
        pass { VertexShader = compile vs_1_1 Place(); PixelShader = asm { ps_1_1 tex t0 mov r0, t0 }; }
        pass { TextureTransformFlags[0] = Projected; }
    }";
    let translation = translate_with(source, &TranslateOptions::new());
    let projects = |pass| {
        translation.pass(0, pass).unwrap()[0]
            .text()
            .unwrap()
            .contains("projected")
    };
    assert_eq!([projects(0), projects(1)], [false, true]);
}

#[test]
fn a_draw_that_converts_srgb_has_a_twin_that_leaves_it_to_views() {
    assert_eq!(draw("")["withSrgbViews"], Value::Null);
    let source = "technique T {
        pass { PixelShader = compile ps_2_0 Shade(1); SrgbWriteEnable = true; }
        pass { SrgbWriteEnable = false; SrgbTexture[0] = true; }
    }";
    let (manifest, translation) = (
        manifest(source),
        translate_with(source, &TranslateOptions::new()),
    );
    let converts = |draw: &Value| {
        let code = translation.files()[draw["program"].as_u64().unwrap() as usize]
            .text()
            .unwrap();
        [code.contains("encode_srgb"), code.contains("decode_srgb")]
    };
    let views = |draw: &Value| {
        [
            draw["targets"][0]["srgb"] == true,
            draw["textures"][0]["srgb"] == true,
        ]
    };
    for (pass, expected) in [(0, [true, false]), (1, [false, true])] {
        let draw = &manifest["techniques"][0]["passes"][pass]["draw"];
        assert_eq!([converts(draw), views(draw)], [expected, [false; 2]]);
        assert_eq!(
            [
                converts(&draw["withSrgbViews"]),
                views(&draw["withSrgbViews"])
            ],
            [[false; 2], expected]
        );
    }
}

#[test]
fn a_constant_state_after_the_shader_overrides_the_parameter_in_its_register() {
    let manifest = manifest(
        "float2x2 Pinned : register(c3);
         float4 Show() : COLOR { return float4(Pinned); }
         technique T {
             pass { PixelShaderConstant[4] = { 8, 9, 0, 0 }; PixelShader = compile ps_2_0 Show(); VertexShaderConstant[4] = 1.0; }
             pass { PixelShaderConstant[4] = { 8, 9, 0, 0 }; }
             pass { PixelShader = compile ps_2_0 Show(); }
         }",
    );
    let overrides = |pass: usize| &manifest["techniques"][0]["passes"][pass]["draw"]["overrides"];
    let start = manifest["programs"][0]["uniforms"]["parameters"]["Pinned"]
        .as_u64()
        .unwrap();
    // The register holds the second column.
    let expected = json!([{ "offset": start + 4, "numbers": [8.0] }, { "offset": start + 20, "numbers": [9.0] }]);
    assert_eq!(
        [overrides(0), overrides(1), overrides(2)],
        [&Value::Null, &expected, &Value::Null]
    );
}

#[test]
fn sampler_states_become_a_valid_descriptor() {
    let descriptor = |states| draw(states)["textures"][0]["descriptor"].take();
    let plain = descriptor("MaxMipLevel[0] = 2;");
    assert_eq!(
        [&plain["addressModeV"], &plain["minFilter"]],
        ["clamp-to-edge", "linear"]
    );
    assert_eq!([&plain["lodMinClamp"], &plain["lodMaxClamp"]], [0.0, 0.25]);
    let blocky = "MinFilter[0] = Anisotropic; MaxAnisotropy[0] = 64; MipFilter[0] = Point; MaxMipLevel[0] = 2;";
    assert_eq!(descriptor(blocky)["maxAnisotropy"], 1);
    let one_level =
        descriptor("MinFilter[0] = Anisotropic; MaxAnisotropy[0] = 4; MagFilter[0] = Linear;");
    assert_eq!(
        json!([one_level["maxAnisotropy"], one_level["lodMaxClamp"]]),
        json!([4, 0.0])
    );
    let smooth = descriptor(&format!("{blocky} MagFilter[0] = Linear;"));
    assert_eq!(
        json!([
            smooth["maxAnisotropy"],
            smooth["mipmapFilter"],
            smooth["lodMinClamp"]
        ]),
        json!([16, "linear", 2.0])
    );
}

#[test]
fn pixel_only_pass_reads_like_a_port() {
    let source = "sampler Sprite; float4 Tint(float4 tint : COLOR, float2 uv : TEXCOORD) : COLOR { return tex2D(Sprite, uv) * tint; }
        technique T { pass { PixelShader = compile ps_2_0 Tint(); } }";
    insta::assert_snapshot!(
        translate_with(source, &TranslateOptions::new()).files()[0]
            .text()
            .unwrap()
    );
}

#[test]
fn validators_accept_the_other_languages() {
    let source = "technique T {
        pass { VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Shade(2); }
        pass { VertexShader = NULL; PixelShader = NULL; Lighting = true; LightEnable[0] = true; LightType[0] = Spot;
               FogEnable = true; FogTableMode = Exp; AlphaTestEnable = true; AlphaFunc = Less; } }";
    let translation = translate_with(
        source,
        &TranslateOptions::new().targets(Target::ALL.iter().copied()),
    );
    let folder = tempfile::tempdir().unwrap();
    let run = |tool, arguments: &[&str]| {
        let output = Command::new(tool)
            .args(arguments)
            .current_dir(&folder)
            .output();
        let output = output.expect("install spirv-tools and glslang-tools");
        assert!(output.status.success(), "{tool} {arguments:?}: {output:?}");
    };
    for file in translation.files() {
        std::fs::write(folder.path().join(&file.name), &file.content).unwrap();
        match file.target {
            Some(Target::Spirv) => run("spirv-val", &["--target-env", "vulkan1.0", &file.name]),
            Some(Target::Glsl | Target::GlslEs) => run("glslangValidator", &[&file.name]),
            Some(Target::Hlsl) => {
                for (stage, entry) in [("vert", "vs_main"), ("frag", "fs_main")] {
                    run(
                        "glslangValidator",
                        &["-D", "-V", "-S", stage, "-e", entry, &file.name],
                    );
                }
            }
            Some(Target::Msl) => assert!(file.text().unwrap().contains("[[texture(0)]]")),
            _ => {}
        }
    }
    assert_eq!(translation.files().len(), 2 * 8 + 1);
}

/// Programs share entry points and printed text, so each here differs from the one before in what those depend on.
#[test]
fn a_program_is_the_same_whatever_came_before_it() {
    let functions = "
        float Helper(float x) { float step = x * 2, Other = x * 3; return step + Other; }
        float Other(float x) { return x + 1; }
        float Pick(float x, uniform bool doubles) { if (doubles) return 2 * x; return x; }
        float Plain(float x) { return Pick(x, false); }
        float4 Alone(float2 uv : TEXCOORD0) : COLOR { return Helper(uv.x) + Plain(uv.y); }
        float4 Stepped(float2 uv : TEXCOORD0) : COLOR { return Helper(step(uv.x, uv.y)); }
        float4 Both(float2 uv : TEXCOORD0) : COLOR { return Helper(Other(uv.x)); }
        float4 Twice(float2 uv : TEXCOORD0) : COLOR { return Pick(uv.x, true) + Plain(uv.y); }
        float4 Flat() : COLOR { return 1; }";
    let techniques = [
        ("Alone", ""),
        ("Stepped", ""),
        ("Both", ""),
        ("Twice", ""),
        ("Flat", ""),
        ("Alone", "DepthBias = 0.5;"),
        ("Alone", "PointSpriteEnable = true;"),
    ]
    .map(|(shader, states)| {
        format!("technique {{ pass {{ VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 {shader}(); {states} }} }}")
    });
    let translated = |techniques: &str| {
        translate_with(
            &format!("{functions}{techniques}"),
            &TranslateOptions::new(),
        )
    };
    let together = translated(&techniques.concat());
    // States stand among the uniforms in the order in which the effect first reads them.
    let lines = |translation: &Translation, technique| {
        let text = translation.pass(technique, 0).unwrap()[0].text().unwrap();
        let mut lines: Vec<_> = text.lines().map(String::from).collect();
        lines.sort();
        lines
    };
    for (index, technique) in techniques.iter().enumerate() {
        assert_eq!(
            lines(&together, index),
            lines(&translated(technique), 0),
            "{technique}"
        );
    }
}

#[test]
fn a_constant_lane_spares_a_normal_its_guard() {
    let is_guarded = |vector: &str| {
        let source = format!(
            "float4 Lit(float2 uv : TEXCOORD0) : COLOR {{ return normalize({vector}).xyzz; }}
            technique {{ pass {{ PixelShader = compile ps_2_0 Lit(); }} }}"
        );
        let translation = translate_with(&source, &TranslateOptions::new());
        translation.files()[0]
            .text()
            .unwrap()
            .contains("safe_normalize")
    };
    assert_eq!(
        ["float3(uv, 1)", "float3(uv, 0)", "float3(uv, 1e-25)"].map(is_guarded),
        [false, true, true]
    );
}
