//! The bytecode that fxport writes: its instructions, its records and its limits.

use fxport_compiler::{
    Options, Target, TranslateOptions, compile, disassemble, translate, write_bytecode,
};

use crate::open;

fn effect(profile: &str, code: &str) -> String {
    let state = if profile.starts_with("vs") {
        "VertexShader"
    } else {
        "PixelShader"
    };
    format!("{code}\ntechnique T {{ pass P {{ {state} = compile {profile} Main(); }} }}")
}

#[track_caller]
fn binary(source: impl AsRef<[u8]>) -> Vec<u8> {
    write_bytecode(&open(source), Target::Fxb).unwrap_or_else(|errors| panic!("{errors}"))
}

#[track_caller]
fn listing(source: &str) -> String {
    disassemble("written.fxb", binary(source)).unwrap()
}

/// The names of a shader's instructions, without its declarations and its preshader.
#[track_caller]
fn instructions(profile: &str, code: &str) -> String {
    let listing = listing(&effect(profile, code));
    let lines = listing
        .lines()
        .map(str::trim)
        .skip_while(|line| !line.starts_with(&profile[..4]))
        .skip(1);
    let names = lines
        .take_while(|line| *line != "};")
        .filter_map(|line| line.split(' ').next());
    names
        .filter(|name| !name.starts_with("dcl") && !name.starts_with("def"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[track_caller]
fn refusal(source: &str) -> String {
    write_bytecode(&open(source), Target::Fxb)
        .expect_err("it does not fit")
        .to_string()
}

#[test]
fn what_depends_only_on_parameters_goes_to_the_preshader() {
    let code = "float4x4 World, View; float4 Main(float4 at : POSITION) : POSITION { return mul(at, mul(World, View)); }";
    assert_eq!(instructions("vs_2_0", code), "dp4 dp4 dp4 dp4");
}

/// D3DX crashes on the logarithm of a vector, and mixes up temporaries with high numbers.
#[test]
fn a_preshader_keeps_to_what_d3dx_can_run() {
    let code = "float4 A; float4 Main() : COLOR { float4 s = log2(A); for (int i = 0; i < 60; i++) s = s * A + A; return s; }";
    let listing = listing(&effect("ps_2_0", code));
    assert!(
        listing.matches("//   log").count() == 4 && !listing.contains("r32"),
        "{listing}"
    );
}

#[test]
fn a_bare_shader_has_no_preshader() {
    let source = "float Angle; float4 main(float4 c : COLOR) : COLOR { return c * sqrt(Angle); }";
    let effect = compile("bare.hlsl", source, &Options::new().entry("main", "ps_2_0")).unwrap();
    let listing = disassemble("bare.cso", write_bytecode(&effect, Target::Cso).unwrap()).unwrap();
    assert!(
        listing.contains("rsq") && !listing.contains("Preshader"),
        "{listing}"
    );
}

#[test]
fn products_sums_and_clamps_share_an_instruction() {
    let code = "float4 Main(float4 c : COLOR) : COLOR { return saturate(c * 2 + 1) * (2 * c + 1 > -100 || true); }";
    assert_eq!(instructions("ps_3_0", code), "mad_sat");
}

#[test]
fn lanes_written_one_by_one_become_one_instruction() {
    let code = "float4 Main(float4 c : COLOR) : COLOR { return float4(c.x * 2, c.y * 3, c.w * 4, c.z * 5); }";
    assert_eq!(instructions("ps_3_0", code), "mul");
}

#[test]
fn attributes_decide_the_layout() {
    let shader = |statement: &str| {
        instructions(
            "ps_3_0",
            &format!("float4 Main(float4 c : COLOR) : COLOR {{ {statement} c *= c; return c; }}"),
        )
    };
    assert_eq!(
        shader("[unroll] for (int i = 0; i < 30; i++)"),
        ["mul"; 30].join(" ")
    );
    assert!(shader("[loop] for (int i = 0; i < 2; i++)").contains("rep mul endrep"));
    assert!(shader("[branch] if (c.x > 0)").contains("if_lt mul endif"));
    assert_eq!(shader("[flatten] if (c.x > 0)"), "mul cmp");
}

#[test]
fn an_inner_loop_may_count_by_the_outer_one() {
    let code = "float4 Main(float4 c : COLOR) : COLOR {
        for (int i = 0; i < 3; i++) [unroll] for (int j = 0; j < i; j++) c *= c; return c; }";
    assert_eq!(instructions("ps_3_0", code), "mul mul mul");
}

#[test]
fn a_lookup_with_gradients_stays_out_of_a_dynamic_branch() {
    let code = "sampler S; float4 Main(float4 c : COLOR) : COLOR {
        [branch] if (c.x > 0) c = c * tex2D(S, c.xy * 2) + 1; return c; }";
    let names = instructions("ps_3_0", code);
    assert!(
        names.find("texld").unwrap() < names.find("if_").unwrap(),
        "{names}"
    );
}

#[test]
fn registers_are_those_of_the_source_or_of_fxc() {
    let code = "float4 Tint : register(c7); sampler Dead, Fixed : register(s0), Free;
        float4 Main(float2 uv : TEXCOORD) : COLOR { return tex2D(Free, uv) * Tint + tex2D(Fixed, uv); }";
    let listing = listing(&effect("ps_2_0", code));
    for entry in [
        "c7         float4 Tint",
        "s0         sampler2D Fixed",
        "s1         sampler2D Free",
    ] {
        assert!(listing.contains(entry), "{listing}");
    }
}

#[test]
fn model_1_source_becomes_ps_2_0_and_assembly_stays() {
    assert!(listing(&effect("ps_1_1", "float4 Main() : COLOR { return 1; }")).contains("ps_2_0"));
    let listing = listing(
        "technique { pass { PixelShader = asm { ps_1_1\n tex t0\n mul_x2 r0, t0_bx2, 1-v0 }; } }",
    );
    assert!(
        listing.contains("ps_1_1") && listing.contains("mul_x2 r0, t0_bx2, 1-v0"),
        "{listing}"
    );
}

#[test]
fn a_shader_that_is_too_long_gets_its_count_its_limit_and_a_profile() {
    let code =
        "float4 Main(float4 c : COLOR) : COLOR { for (int i = 0; i < 70; i++) c *= c; return c; }";
    let message = refusal(&effect("ps_2_0", code));
    assert!(
        message.contains("`Main` needs 71 arithmetic instruction slots, and ps_2_0 has 64"),
        "{message}"
    );
    assert!(message.contains("it fits `ps_2_b`"), "{message}");
}

#[test]
fn ps_2_a_and_ps_2_b_are_told_apart() {
    let chain = "sampler S; float4 Main(float4 c : TEXCOORD) : COLOR { for (int i = 0; i < 5; i++) c = tex2D(S, c.xy); return c; }";
    assert!(refusal(&effect("ps_2_b", chain)).contains("4 levels of dependent texture reads"));
    assert_eq!(
        instructions("ps_2_a", chain),
        "texld texld texld texld texld mov"
    );
    let gradient = "float4 Main(float4 c : TEXCOORD) : COLOR { return ddx(c); }";
    assert!(refusal(&effect("ps_2_b", gradient)).contains("ps_2_b has no gradient instructions"));
}

#[test]
fn what_a_model_lacks_matters_only_if_it_is_used() {
    let code = "float4 Main(float4 c : TEXCOORD) : COLOR { float4 unused = ddx(c); return c; }";
    assert_eq!(instructions("ps_2_0", code), "mov");
}

#[test]
fn unrolling_is_limited() {
    let code = "float4 Main(float4 c : COLOR) : COLOR {
        [unroll] for (int i = 0; i < 1000; i++) { float large[60000]; c *= c; } return c; }";
    let message = refusal(&effect("ps_3_0", code));
    assert!(message.contains(&format!(
        "limited to {} steps",
        fxport_compiler::limits::MAX_GENERATOR_STEPS
    )));
}

#[test]
fn strings_keep_the_bytes_of_their_file() {
    // Two words in Shift-JIS, which both decode to the same replacement characters.
    let source =
        b"float A < string N = \"\x8d\xb6\"; >; float B < string N = \"\x8d\xb7\"; >; technique { pass {} }";
    for written in [binary(source), binary(binary(source))] {
        assert!(
            [b"\x8d\xb6\0", b"\x8d\xb7\0"]
                .iter()
                .all(|word| written.windows(3).any(|it| it == *word))
        );
    }
}

#[test]
fn records_read_back_as_fxc_s_do() {
    let parameters = |binary: &[u8]| {
        let listing = disassemble("features.fxb", binary).unwrap();
        let declarations = listing.lines().filter(|line| !line.starts_with(' '));
        declarations.map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(
        parameters(&binary(include_bytes!("features.fx"))),
        parameters(crate::FEATURES)
    );
}

#[test]
fn a_translation_holds_the_bytecode_before_its_manifest() {
    let effect = open(effect("ps_2_0", "float4 Main() : COLOR { return 1; }"));
    let translation = translate(
        &effect,
        &TranslateOptions::new().targets([Target::Xnb, Target::Wgsl]),
    )
    .unwrap();
    let names: Vec<_> = translation
        .files()
        .iter()
        .map(|file| file.name.as_str())
        .collect();
    assert_eq!(names, ["T-P.wgsl", "effect.xnb", "manifest.json"]);
    assert_eq!(
        open(&translation.files()[1].content)
            .technique_names()
            .collect::<Vec<_>>(),
        ["T"]
    );
}

#[test]
fn a_static_s_initialiser_may_change_another_without_being_read() {
    let code = "static float Count = 1, Twice = Count * 2;
        float Raise() { Count += 2; return 0; }
        static float ByCall = Raise(), InPlace = Count *= 5;
        float4 Main() : COLOR { return float4(Count, Twice, 0, 1); }";
    let listing = listing(&effect("ps_2_0", code));
    assert!(listing.contains("15, 2, 0, 1"), "{listing}");
}

#[test]
fn a_shader_does_not_pay_for_the_statics_of_others() {
    let source = String::from_iter((0..3000).map(|index| {
        format!(
            "float U{index}; static float K{index} = U{index} * 2; float4 P{index}() : COLOR {{ return K{index}; }}
            technique T{index} {{ pass {{ PixelShader = compile ps_2_0 P{index}(); }} }}\n"
        )
    }));
    assert!(listing(&source).contains("technique T2999"));
}
