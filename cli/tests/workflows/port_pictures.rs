//! Drawing ports, also after edits by hand, and verifying them against their effects.

use crate::Project;

const LIT: &str = "
    struct Lamp { float3 Color; float Gain; };
    float4x4 WorldViewProjection; Lamp Lamps[2]; float Fade = 0.75; int Index; float Cutoff;
    texture Map; sampler MapSampler = sampler_state { Texture = <Map>; MagFilter = Linear; SRGBTexture = true; };
    void Place(inout float4 position : POSITION, inout float2 uv : TEXCOORD0) {
        position = mul(position, WorldViewProjection);
    }
    float4 Shade(float2 uv : TEXCOORD0, uniform float level) : COLOR {
        return float4(tex2D(MapSampler, uv).rgb * Lamps[1].Color * level, Fade * uv.x * 0.875);
    }
    PixelShader Shaders[2] = { compile ps_2_0 Shade(0.625), compile ps_2_0 Shade(0.375) };
    technique Lit { pass { VertexShader = compile vs_2_0 Place(); PixelShader = (Shaders[Index]); } }
    technique Glass { pass {
        AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = One; SRGBWriteEnable = true;
        AlphaTestEnable = true; AlphaFunc = Greater; AlphaRef = 64;
        PixelShader = compile ps_2_0 Shade(1);
    } }";

const BY_HAND: &str = "
struct Lamp { gain: f32, Color: vec3f }
struct Tuning { lamps: array<Lamp, 2>, added: f32, steps: i32 }
@group(3) @binding(7) var<uniform> tuning: Tuning;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(0) var nearest: sampler;
@vertex fn place(@location(5) position: vec4f, @location(1) absent: vec4f) -> @builtin(position) vec4f {
    return position + absent;
}
@fragment fn shade() -> @location(0) vec4f {
    let lamp = tuning.lamps[1];
    return vec4f(lamp.Color.y, tuning.added, f32(tuning.steps) / 255, textureSample(picture, nearest, vec2f()).r);
}";

const BY_HAND_MANIFEST: &str = r#"{
  "port": 1, "module": "a.wgsl",
  "structs": {"Lamp": {"Color": "float3", "Gain": "float"}},
  "parameters": {
    "Lamps": {"type": "Lamp[2]", "member": "lamps"},
    "Steps": {"type": "int", "member": "steps", "default": [7]},
    "Removed": {"type": "float"}
  },
  "attributes": {"place": {"POSITION0": 5, "FOG0": 1}},
  "techniques": [{"passes": [{"vertex": "place", "fragment": "shade"}]}]
}"#;

fn ported(source: &str) -> Project {
    let project = Project::new();
    project.write("a.fx", source);
    project.succeed("port a.fx -o .");
    project
}

fn by_hand() -> Project {
    let project = Project::new();
    project.write("a.wgsl", BY_HAND);
    project.write("a.json", BY_HAND_MANIFEST);
    project
}

#[track_caller]
fn edit(project: &Project, name: &str, old: &str, new: &str) {
    let text = project.read(name);
    assert!(text.contains(old), "no {old:?} in:\n{text}");
    project.write(name, text.replace(old, new));
}

#[track_caller]
fn picture(project: &Project, arguments: &str) -> image::RgbaImage {
    project.succeed(&format!("render {arguments} -o out.png"));
    image::open(project.path("out.png")).unwrap().into_rgba8()
}

#[track_caller]
fn assert_draws_as_its_effect(project: &Project, arguments: &str) {
    let expected = picture(project, &format!("a.fx {arguments}"));
    assert!(
        expected.pixels().any(|pixel| *pixel != expected[(0, 0)]),
        "the picture is blank"
    );
    let drawn = picture(project, &format!("a.json {arguments}"));
    assert!(
        drawn
            .iter()
            .zip(&*expected)
            .all(|(drawn, expected)| drawn.abs_diff(*expected) <= 1),
        "{arguments}"
    );
}

#[test]
fn a_port_draws_as_its_effect_in_a_given_and_in_a_guessed_scene() {
    let project = ported(LIT);
    project.write(
        "scene.json",
        r#"{"size": [16, 16], "camera": {"position": [1, 1, -3]}, "states": {"CullMode": "None"}, "mesh": "cube",
            "parameters": {"WorldViewProjection": {"semantic": "WorldViewProjection"}, "Lamps[1].Color": [1, 0.5, 1], "Index": 1},
            "textures": {"MapSampler": {"generate": "picture"}}}"#,
    );
    for arguments in [
        "-t Lit -s scene.json",
        "-t 1 -s scene.json",
        "-t Lit --size 16x16",
        "-t Glass --size 16x16",
    ] {
        assert_draws_as_its_effect(&project, arguments);
    }
}

#[test]
fn states_follow_their_parameters_and_constants_replace_them() {
    let project = ported(
        "float4x4 World; float4 Tint : register(c0) = 1; float4 Added; sampler Map : register(s2);
         float4 Shade(float2 uv : TEXCOORD0) : COLOR { return Tint * tex2D(Map, uv); }
         technique {
             pass { WorldTransform[0] = <World>; PixelShader = compile ps_2_0 Shade(); PixelShaderConstant[0] = { 0.5, 0, 1, 1 }; }
             pass {
                 AlphaBlendEnable = true; DestBlend = One; PixelShaderConstant[3] = <Added>;
                 PixelShader = asm { ps_2_0  mov oC0, c3 };
             }
         }",
    );
    project.write(
        "scene.json",
        r#"{"size": [8, 8], "textures": {"register(s2)": {"generate": "picture"}},
            "parameters": {"World": [0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "Added": [0, 0.5, 0, 0]}}"#,
    );
    assert_draws_as_its_effect(&project, "-s scene.json");
}

#[test]
fn a_sampler_keeps_the_hosts_states_that_the_effect_does_not_set() {
    let project = ported(
        "texture Map; sampler Near = sampler_state { Texture = <Map>; AddressU = Mirror; MinFilter = Point; };
         float4 Shade(float2 uv : TEXCOORD0) : COLOR { return tex2D(Near, uv * 2); }
         technique { pass { PixelShader = compile ps_2_0 Shade(); } }",
    );
    assert!(
        project
            .read("a.json")
            .contains(r#""leftToHost": ["addressModeV", "magFilter", "mipmapFilter"]"#)
    );
    project.write(
        "scene.json",
        r#"{"size": [64, 64], "textures": {"Map": {"generate": "picture", "size": [8, 8]}},
            "states": {"MagFilter[0]": "Linear", "AddressU[0]": "Clamp", "AddressV[0]": "Clamp"}}"#,
    );
    assert_draws_as_its_effect(&project, "-s scene.json");

    // An edit counts, though its key is still listed.
    let before = picture(&project, "a.json -s scene.json");
    edit(
        &project,
        "a.json",
        r#""addressModeV": "repeat""#,
        r#""addressModeV": "mirror-repeat""#,
    );
    assert_ne!(picture(&project, "a.json -s scene.json"), before);
}

#[test]
fn fixed_lighting_takes_the_material_for_colours_that_the_mesh_lacks() {
    let project = ported(
        "float4 Paint = { 1, 0.25, 0, 1 };
         technique { pass {
             Lighting = true; SpecularEnable = true;
             MaterialDiffuse = <Paint>; MaterialSpecular = { 0, 0, 1, 1 }; MaterialPower = 2;
             LightEnable[0] = true; LightType[0] = Directional; LightDirection[0] = { 0, 0, 1 };
             LightDiffuse[0] = { 1, 1, 1, 1 }; LightSpecular[0] = { 1, 1, 1, 1 };
         } }",
    );
    project.write(
        "scene.json",
        r#"{"size": [16, 16], "parameters": {"Paint": [0, 1, 0, 1]}, "mesh": {"attributes": {
            "POSITION": [[-1, -1, 0.9], [0, 1, 0.9], [1, -1, 0.9]], "NORMAL": [[0, 0, -1], [0, 0, -1], [0, 0, -1]]}}}"#,
    );
    assert_draws_as_its_effect(&project, "-s scene.json");
    let [red, green, blue, _] = picture(&project, "a.json -s scene.json")[(8, 8)].0;
    assert!(
        red == 0 && green == 255 && blue > 200,
        "{red} {green} {blue}"
    );
}

#[test]
fn a_pass_that_sets_part_of_the_blend_takes_the_rest_from_the_host() {
    for (own, hosts, listed, red) in [
        (
            "DestBlend = One;",
            r#""AlphaBlendEnable": 1"#,
            r#"{"DestBlend": "One"}"#,
            153,
        ),
        (
            "AlphaBlendEnable = true;",
            r#""SrcBlend": "Zero", "DestBlend": "One""#,
            r#"{"AlphaBlendEnable": "True"}"#,
            51,
        ),
    ] {
        let project = ported(&format!(
            "float4 Shade() : COLOR {{ return 0.4; }} technique {{ pass {{ {own} PixelShader = compile ps_2_0 Shade(); }} }}"
        ));
        assert!(
            project
                .read("a.json")
                .contains(&format!(r#""partialBlend": {listed}"#))
        );
        project.write(
            "scene.json",
            format!(r#"{{"size": [4, 4], "clear": [0.2, 0, 0, 1], "states": {{{hosts}}}}}"#),
        );
        for file in ["a.fx", "a.json"] {
            assert_eq!(
                picture(&project, &format!("{file} -s scene.json"))[(2, 2)][0],
                red,
                "{file}: {own}"
            );
        }
    }
}

#[test]
fn a_ports_scripts_draw_to_its_targets() {
    let project = ported(
        r#"texture Half : RENDERCOLORTARGET < float2 ViewportRatio = { 0.5, 0.5 }; >;
           sampler HalfSampler = sampler_state { Texture = <Half>; };
           float4 Ramp(float2 uv : TEXCOORD0) : COLOR { return float4(uv, 0, 1); }
           float4 Show(float2 uv : TEXCOORD0) : COLOR { return tex2D(HalfSampler, uv).gbra; }
           technique {
               pass < string Script = "RenderColorTarget0=Half; Draw=Buffer;"; > { PixelShader = compile ps_2_0 Ramp(); }
               pass < string Script = "RenderColorTarget0=; Draw=Buffer;"; > { PixelShader = compile ps_2_0 Show(); }
           }"#,
    );
    assert_draws_as_its_effect(&project, "--size 8x8");
    project.succeed("port a.fx -o . --verify");
}

#[test]
fn offsets_and_bindings_come_from_the_wgsl() {
    let project = by_hand();
    project.write(
        "scene.json",
        r#"{"size": [2, 2], "parameters": {"Lamps[1].Color": [0, 1, 0], "added": 0.2, "Removed": 1},
            "textures": {"picture": {"generate": "solid", "colors": [[0.4, 0, 0, 1]]}}}"#,
    );
    assert_eq!(
        picture(&project, "a.json -s scene.json")[(1, 1)].0,
        [255, 51, 7, 102]
    );
    project
        .succeed("render a.json -s scene.json -o out.png")
        .says("no parameter for `added`");
}

#[test]
fn a_fault_in_an_edited_port_is_shown_at_its_line() {
    let faults = [
        ("a.wgsl", "tuning.added", "tuning.adder", "a.wgsl:12:"),
        ("a.wgsl", "position + absent", "position.xyz", "a.wgsl:"),
        (
            "a.wgsl",
            "var<uniform>",
            "var<storage>",
            "cannot bind `tuning`",
        ),
        ("a.wgsl", "fn shade", "fn shades", "did you mean `shades`"),
        (
            "a.wgsl",
            "@location(5)",
            "@location(4)",
            "no semantic for `@location(4)`",
        ),
        (
            "a.wgsl",
            "fn shade()",
            "fn shade(@location(0) uv: vec2f)",
            "refused `place` and `shade`",
        ),
        ("a.json", "\"int\"", "\"integer\"", "a.json:6:"),
        ("a.json", "Lamp[2]", "Lamp[65536][65536]", "too large"),
        ("a.json", "[7]", "[7, 8]", "its default has 2"),
        (
            "a.json",
            "\"shade\"",
            "\"shade\", \"cullMode\": \"both\"",
            "a.json:10:",
        ),
        ("a.json", "\"shade\"", "\"shade\",", "a.json:10:"),
        (
            "a.json",
            "\"shade\"",
            "\"shade\", \"states\": {\"FogColor\": \"Fog\"}",
            "no numeric parameter `Fog`",
        ),
        ("a.json", "\"port\": 1", "\"port\": 2", "version 1, not 2"),
        ("a.json", "a.wgsl", "b.wgsl", "cannot read"),
    ];
    for (name, old, new, message) in faults {
        let project = by_hand();
        edit(&project, name, old, new);
        project
            .fxport("render a.json --size 2x2 -o out.png")
            .expect(1)
            .says(message);
    }
}

#[test]
fn verifying_accepts_a_refactoring() {
    let project = ported(LIT);
    edit(&project, "a.wgsl", "@group(0)", "@group(2)");
    edit(
        &project,
        "a.wgsl",
        "struct Uniforms {",
        "struct Uniforms {\n    first: vec3f,",
    );
    edit(&project, "a.wgsl", "Fade", "fade");
    edit(
        &project,
        "a.json",
        "\"Fade\": {",
        "\"Fade\": {\"member\": \"fade\", ",
    );
    for name in ["a.wgsl", "a.json"] {
        edit(&project, name, "Shade", "light");
    }
    let before = project.contents("");
    project
        .succeed("port a.fx -o . --verify")
        .says("matches its effect in 3 pictures");
    assert_eq!(project.contents(""), before);
}

#[test]
fn verifying_names_the_technique_that_an_edit_changed() {
    let edits = [
        ("a.wgsl", "0.375", "0.5", "`Lit` with Index = 1 differs"),
        ("a.wgsl", "0.875", "0.5", "`Lit` differs"),
        ("a.json", "[0.75]", "[0.5]", "`Lit` differs"),
        ("a.json", "\"src-alpha\"", "\"one\"", "`Glass` differs"),
        (
            "a.json",
            "\"name\": \"Glass\"",
            "\"name\": \"Ice\"",
            "cannot verify technique `Glass`",
        ),
    ];
    for (name, old, new, message) in edits {
        let project = ported(LIT);
        edit(&project, name, old, new);
        project
            .fxport("port a.fx -o . --verify")
            .expect(1)
            .says(message);
    }
}

#[test]
fn verifying_takes_the_hosts_flags_and_warns_of_an_empty_picture() {
    let (project, flags) = (
        Project::new(),
        "--no-half-pixel --state AlphaTestEnable=True --state AlphaFunc=Less --state AlphaRef=99",
    );
    project.write("a.fx", LIT);
    project.succeed(&format!("port a.fx -o . {flags}"));
    project.succeed(&format!("port a.fx -o . --verify -t Lit {flags}"));
    project.fxport("port a.fx -o . --verify -t Lit").expect(1);
    project.write("scene.json", r#"{"size": [4, 4]}"#);
    project
        .succeed(&format!(
            "port a.fx -o . --verify -t Lit -s scene.json {flags}"
        ))
        .says("one flat colour");
}
