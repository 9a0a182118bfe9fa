//! The Cg dialect.

use fxport_compiler::{Options, State};
use fxport_ir::effect::Resource;

use crate::effects::states_of;
use crate::{compile_as, last_default, wgsl};

#[test]
fn the_dialect_does_not_loosen_effect_files() {
    for source in [
        "fixed3 v = 1;",
        "float3 v = float3(1);",
        "float v = mix(0, 2, 0.5);",
        "float2 v = float2(1, 1).ts;",
    ] {
        assert!(
            last_default("test.cgfx", source)
                .iter()
                .all(|&number| number == 1.0)
        );
        assert!(
            fxport_compiler::compile(
                "test.fx",
                format!("{source} technique {{}}"),
                &Options::new()
            )
            .is_err()
        );
    }
}

#[test]
fn inverse_undoes_a_matrix() {
    assert_eq!(
        last_default("test.cgfx", "float2x2 v = inverse(float2x2(1, 2, 3, 4));"),
        [-2., 1., 1.5, -0.5]
    );
    assert_eq!(
        last_default(
            "test.cgfx",
            "float3x3 v = inverse(float3x3(2, 0, 0, 0, 4, 0, 2, 0, 1));"
        ),
        [0.5, 0., 0., 0., 0.25, 0., -1., 0., 1.]
    );
}

#[test]
fn interfaces_and_unsized_arrays_take_what_they_are_given() {
    let source = "interface Light { float power(); };
        struct Lamp : Light { float watts; float power() { return watts; } };
        struct Sun : Light { float size; float power() { return size * 100; } };
        float total(Light lights[]) { float sum = 0; for (int i = 0; i < lights.length; i++) sum += lights[i].power(); return sum; }
        const Lamp lamps[3] = { 1, 2, 3 }; const Sun suns[1] = { 4 };
        float2 v = { total(lamps), total(suns) };";
    assert_eq!(last_default("test.cgfx", source), [6., 400.]);
}

#[test]
fn varyings_get_direct3d_semantics() {
    let source = "struct Previous { float2 uv; uniform float2 size; uniform sampler2D picture; };
        float4 main(float4 a : TEX0, Previous previous, float4 at : WPOS, uniform samplerRECT map : TEXUNIT2) {
            return a + tex2D(previous.picture, previous.uv / previous.size) + texRECTproj(map, at.xyw);
        }";
    let effect =
        fxport_compiler::compile("test.cg", source, &Options::new().entry("main", "fp40")).unwrap();
    let Some(Resource::Shader(shader)) = effect.objects.last() else {
        panic!("no shader")
    };
    let names: Vec<_> = shader
        .inputs
        .iter()
        .chain(&shader.outputs)
        .map(|varying| varying.semantic.to_string())
        .collect();
    assert_eq!(names, ["TEXCOORD0", "TEXCOORD1", "VPOS0", "COLOR0"]);
    assert!(wgsl(&effect).contains("previous.size"));
}

#[test]
fn opengl_states_become_direct3d_states() {
    let pass = "DepthFunc = LEqual; BlendFunc = int2(SrcAlpha, OneMinusSrcAlpha); ColorMask = { 1, 0, 1, 0 };
        StencilOpSeparate = { Front, Keep, IncrWrap, Incr }; CullFaceEnable = true; AlphaFunc = float2(Greater, 0.2);";
    let expected = [
        (State::ZFunc, 4.),
        (State::SrcBlend, 5.),
        (State::DestBlend, 6.),
        (State::ColorWriteEnable, 5.),
        (State::CcwStencilFail, 1.),
        (State::CcwStencilZFail, 7.),
        (State::CcwStencilPass, 4.),
        (State::TwoSidedStencilMode, 1.),
        (State::CullMode, 2.),
        (State::AlphaFunc, 5.),
        (State::AlphaRef, 51.),
    ];
    assert_eq!(
        states_of("test.cgfx", "", pass),
        expected.map(|(state, value)| (state, 0, vec![value]))
    );
}

#[test]
fn unknown_states_are_warned_of() {
    let effect = compile_as(
        "test.cgfx",
        "technique { pass { LogicOp = Xor; GeometryProgram = NULL; } }",
    );
    assert_eq!(
        effect
            .warnings()
            .iter()
            .map(|warning| warning.message())
            .collect::<Vec<_>>(),
        ["the state `LogicOp` has no counterpart here, and is ignored"]
    );
}

#[test]
fn whatever_selects_cg_selects_its_preprocessor() {
    // Unlike fxc, Cg finds a macro's arguments on the next line.
    let is_cg = |name: &str, options: Options| {
        let text = fxport_compiler::preprocess(name, "#define F(x) found\nF\n(1)", &options)
            .unwrap()
            .text;
        text.contains("found")
    };
    assert!(is_cg("test.CgFX", Options::new()));
    assert!(is_cg("test.hlsl", Options::new().entry("main", "fp40")));
    assert!(!is_cg("test.hlsl", Options::new().entry("main", "ps_2_0")));
}
