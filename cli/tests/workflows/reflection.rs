//! What `fxport reflect` prints.

use serde_json::{Value, json};

use crate::Project;

fn reflect(source: &str) -> Value {
    let project = Project::new();
    project.write("a.fx", source);
    serde_json::from_str(&project.succeed("reflect a.fx").stdout).unwrap()
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

#[test]
fn defaults_are_flat_exact_and_short() {
    let reflection = reflect(
        r#"float a = 0.1; static float hidden; float2x2 b = { 1, 2, 3, 4 }; bool c = 5; int d = 16777217; float e;
           string g = "say \"hi\""; string h[2] = { "x", "y" }; texture i; technique {}"#,
    );
    let wanted = json!([
        [0.1],
        [1, 2, 3, 4],
        [1],
        [16777217],
        null,
        "say \"hi\"",
        ["x", "y"],
        null
    ]);
    assert_eq!(column(&reflection["parameters"], "default"), wanted);
}

#[test]
fn a_parameter_is_described_whole() {
    let reflection = reflect(
        r#"struct Light { half3 colour : color1; int kind[2]; };
           shared Light Lights[3] : Lamps : register(vs, c4) < string UIName = "Lamps"; float2 Range = { 0, 1 }; >;
           technique {}"#,
    );
    let wanted = json!({
        "name": "Lights",
        "type": {"name": "Light[3]", "class": "struct", "rows": 0, "columns": 0, "array": [3], "members": [
            {"name": "colour", "semantic": "COLOR1",
             "type": {"name": "half3", "class": "vector", "scalar": "half", "rows": 1, "columns": 3}},
            {"name": "kind", "semantic": null,
             "type": {"name": "int[2]", "class": "scalar", "scalar": "int", "rows": 1, "columns": 1, "array": [2]}},
        ]},
        "semantic": "Lamps", "registers": [{"stage": "vs", "set": "c", "index": 4}],
        "shared": true, "row_major": false, "default": null,
        "annotations": {"UIName": "Lamps", "Range": [0, 1]},
    });
    assert_eq!(reflection["parameters"][0], wanted);
}

#[test]
fn states_have_names() {
    let reflection = reflect(
        "float Fade = 0.5;
         technique { pass { cullmode = CW; ColorWriteEnable = RED | BLUE; ColorArg1[2] = DIFFUSE | COMPLEMENT;
                            AlphaRef = Fade * 100; TextureFactor = 0xFF0000FF; VertexShader = NULL; } }",
    );
    let wanted = json!([
        {"name": "CullMode", "value": "Cw"},
        {"name": "ColorWriteEnable", "value": "Red|Blue"},
        {"name": "ColorArg1", "index": 2, "value": "Diffuse|Complement"},
        {"name": "AlphaRef", "value": [50], "depends_on": ["Fade"]},
        {"name": "TextureFactor", "value": [0, 0, 1, 1]},
        {"name": "VertexShader", "value": null},
    ]);
    assert_eq!(reflection["techniques"][0]["passes"][0]["states"], wanted);
}

#[test]
fn a_pass_lists_what_it_uses() {
    let reflection = reflect(
        "float Unused; float Gain; texture Map; int Choice = 1;
         sampler Reader : register(s2) = sampler_state { Texture = <Map>; MinFilter = linear; };
         float4 Shade(float2 uv : TEXCOORD1, uniform float scale) : COLOR { return tex2D(Reader, uv) * Gain * scale; }
         PixelShader Shaders[2] = { compile ps_2_0 Shade(1), compile ps_3_0 Shade(2) };
         technique T < int Level = 3; > { pass P < string Script = \"Draw=Buffer;\"; > { PixelShader = (Shaders[Choice]); } }",
    );
    let (technique, sampler) = (
        &reflection["techniques"][0],
        &reflection["parameters"][4]["samplers"][0],
    );
    let pass = &technique["passes"][0];
    assert_eq!(
        column(&sampler["states"], "value"),
        json!(["Map", "Linear"])
    );
    assert_eq!(
        column(&reflection["parameters"][5]["shaders"], "profile"),
        json!(["ps_2_0", "ps_3_0"])
    );
    assert_eq!(
        (
            &technique["annotations"]["Level"],
            &pass["annotations"]["Script"]
        ),
        (&json!([3]), &json!("Draw=Buffer;"))
    );
    assert_eq!(
        pass["parameters"],
        json!(["Gain", "Map", "Choice", "Reader"])
    );
    let wanted = json!({
        "entry": "Shade", "profile": "ps_3_0", "arguments": {"scale": [2]}, "inputs": ["TEXCOORD1"], "outputs": ["COLOR0"],
        "parameters": ["Gain", "Map", "Reader"],
        "samplers": [{"name": "Reader", "register": 2, "dimension": "2D", "texture": "Map"}],
    });
    assert_eq!(pass["pixel_shader"], wanted);
}
