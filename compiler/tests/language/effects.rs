//! Parameters, samplers, techniques and states.

use fxport_compiler::State;
use fxport_ir::effect::StateValue;
use fxport_ir::eval::Evaluator;
use serde_json::json;

use crate::{compile_as, reflection, wgsl};

const PIXEL_SHADER: &str = "float4 main(float2 uv : TEXCOORD) : COLOR";

/// The states of the only pass, as they start.
pub fn states_of(name: &str, declarations: &str, pass: &str) -> Vec<(State, u32, Vec<f64>)> {
    let effect = compile_as(
        name,
        &format!("{declarations} technique {{ pass {{ {pass} }} }}"),
    );
    let value = |value: &StateValue| match *value {
        StateValue::Constant(ref value) => value.to_vec(),
        StateValue::Formula { expr, .. } => Evaluator::new(&effect.module, &effect.rows)
            .evaluate(expr)
            .unwrap()
            .to_vec(),
    };
    effect.techniques[0].passes[0]
        .states
        .iter()
        .map(|line| (line.state, line.index, value(&line.value)))
        .collect()
}

fn pixel_wgsl(declarations: &str, body: &str) -> String {
    let source = format!(
        "{declarations} {PIXEL_SHADER} {{ {body} }} technique {{ pass {{ PixelShader = compile ps_3_0 main(); }} }}"
    );
    wgsl(&compile_as("test.fx", &source))
}

#[test]
fn keywords_of_effects_also_serve_as_names() {
    let found = reflection(
        "float Pass, Compile, linear, sample : TEXTURE; TECHNIQUE T { PASS { } Pass compile { } }",
    );
    assert_eq!(found["parameters"].as_array().unwrap().len(), 4);
    assert_eq!(found["techniques"][0]["passes"][1]["name"], "compile");
}

#[test]
fn direct3d_10_objects_are_no_parameters() {
    let found = reflection(
        "BlendState Add { BlendEnable[0] = true; }; Texture2DMS<float4, 4> Many; Texture2D One; technique {}",
    );
    assert_eq!(found["parameters"].as_array().unwrap().len(), 1);
}

#[test]
fn annotations_may_touch_the_initialiser() {
    let found = reflection(r#"float a<string s = "x\101" "\q"; int2 n = {1, 2};>=3; technique {}"#);
    assert_eq!(
        found["parameters"][0]["annotations"],
        json!({"s": "xAq", "n": [1, 2]})
    );
    assert_eq!(found["parameters"][0]["default"][0].as_f64(), Some(3.0));
}

#[test]
fn states_take_every_spelling() {
    let pass =
        "ccw_stencilfunc = LESSEQUAL; Wrap3 = 0; ColorArg1[1] = Texture | Complement; VertexBlend = 2Weights;
        MinFilter[257] = (2); AlphaRef = <Level>;";
    let expected = [
        (State::CcwStencilFunc, 0, 4.),
        (State::Wrap, 3, 0.),
        (State::ColorArg1, 1, 18.),
        (State::VertexBlend, 0, 2.),
        (State::MinFilter, 16, 2.),
        (State::AlphaRef, 0, 7.),
    ];
    assert_eq!(
        states_of("test.fx", "int Level = 7;", pass),
        expected.map(|(state, index, value)| (state, index, vec![value]))
    );
}

#[test]
fn a_state_block_is_spliced_into_its_pass() {
    let found = states_of(
        "test.fx",
        "stateblock Flat = stateblock_state { ZEnable = false; };",
        "StateBlock = (Flat); ZEnable = true;",
    );
    assert_eq!(
        found,
        [(State::ZEnable, 0, vec![0.]), (State::ZEnable, 0, vec![1.])]
    );
}

#[test]
fn matrices_reach_constant_registers_by_column() {
    let set = |declaration| {
        states_of("test.fx", declaration, "VertexShaderConstant[2] = <M>;")
            .remove(0)
            .2
    };
    assert_eq!(
        set("float2x2 M = { 1, 2, 3, 4 };"),
        [1., 3., 0., 0., 2., 4., 0., 0.]
    );
    assert_eq!(
        set("row_major float2x2 M = { 1, 2, 3, 4 };"),
        [1., 3., 0., 0., 2., 4., 0., 0.]
    );
    assert_eq!(
        set("float3 M[2] = { 1, 2, 3, 4, 5, 6 };"),
        [1., 2., 3., 0., 4., 5., 6., 0.]
    );
}

#[test]
fn braces_in_an_assembly_comment_do_not_end_the_block() {
    let found = states_of(
        "test.fx",
        "",
        "PixelShader = asm { ps_1_1 ; c0 is { 1, 2 }\n mov r0, c0\n };",
    );
    assert_eq!(found[0].0, State::PixelShader);
}

#[test]
fn only_loops_of_unknown_length_are_limited() {
    let looping = |bound| {
        pixel_wgsl(
            "int Count;",
            &format!("int n = 300; for (int i = 0; i < {bound}; i++) uv *= uv; return uv.xyxy;"),
        )
    };
    assert!(looping("Count").contains("255"));
    assert!(!looping("n").contains("255"));
    let early = "for (int i = 0; i < 300; i++) { uv *= uv; if (uv.x > 9) break; } return uv.xyxy;";
    assert!(pixel_wgsl("", early).contains("255"));
    let repeat = "float Repeat(int n, float x) { for (int i = 0; i < n; i++) x *= x; return x; }";
    assert!(!pixel_wgsl(repeat, "return Repeat(300, uv.x);").contains("255"));
}

#[test]
fn a_static_that_is_never_written_becomes_a_constant() {
    let body = "return Table[uv.x];";
    assert!(
        pixel_wgsl("static float Table[2] = { 1, 2 };", "return Table[1];")
            .contains("return vec4f(2.0);")
    );
    assert!(
        pixel_wgsl(
            "static float Table[2] = { 1, 2 };",
            &format!("Table[0] = uv.y; {body}")
        )
        .contains("var<private> Table")
    );
}

#[test]
fn faults_in_unused_functions_are_passed_over() {
    let unused =
        "float a[2]; Texture2D t; float f() { return f() + a[2] + t.Load(0).x; } float g() {}";
    assert!(pixel_wgsl(unused, "if (0) return f() + t[uv]; return 1;").contains("fs_main"));
}

#[test]
fn states_and_fills_that_cannot_be_honoured_are_warned_of() {
    let effect = crate::compile_as(
        "test.fx",
        r#"texture Noise < string function = "Missing"; string Format = "YUY2"; >;
        technique { pass { ZFunc = 99; VertexShaderConstant[255] = { 1, 2, 3, 4, 5 }; } }"#,
    );
    assert_eq!(
        effect
            .warnings()
            .iter()
            .map(|warning| warning.message())
            .collect::<Vec<_>>(),
        [
            "99 is not a value of `ZFunc`",
            "the numbers past the last register are ignored",
            "there is no function `Missing` to fill this texture",
            "a function cannot fill the format `YUY2`",
        ]
    );
}

#[test]
fn an_entry_is_no_use_to_assembly() {
    let options = fxport_compiler::Options::new().entry("main", "vs_3_0");
    let effect = fxport_compiler::compile("a.psh", "ps.1.1\nmov r0, v0", &options).unwrap();
    assert!(
        effect
            .warnings()
            .to_string()
            .contains("the entry and the profile are ignored")
    );
}

#[test]
fn a_pass_sets_all_three_filters_at_once() {
    let source = "float unused() { return asint(1.0); } technique { pass { Filter[2] = { Linear }; MipLodBias[2] = 1; } }";
    let effect = compile_as("test.fx", source);
    let set = Vec::from_iter(
        effect.techniques[0].passes[0]
            .states
            .iter()
            .map(|line| (line.state, line.index)),
    );
    assert_eq!(
        set,
        [
            State::MinFilter,
            State::MagFilter,
            State::MipFilter,
            State::MipMapLodBias
        ]
        .map(|state| (state, 2))
    );
}

#[test]
fn what_only_later_models_have_is_left_out() {
    let effect = compile_as(
        "test.fx",
        "SamplerComparisonState Shadows { Filter = COMPARISON_MIN_MAG_MIP_POINT; ComparisonFunc = Less; };
        float4 place() : SV_Position { return 1; } VertexShader Later = compile vs_4_0 place(); technique {}",
    );
    assert_eq!(
        Vec::from_iter(effect.parameters.iter().map(|(_, own)| own.name.as_str())),
        ["Later"]
    );
    assert!(
        effect
            .warnings()
            .to_string()
            .contains("`vs_4_0` is for a later Direct3D")
    );
}
