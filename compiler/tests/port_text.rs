//! What the WGSL of a port keeps of its source, and what it adds.

use fxport_compiler::{Options, Port, PortOptions, compile, port};

const VERTEX: &str = "void VS(inout float4 p : POSITION, inout float4 uv : TEXCOORD) {}";

/// Ports a technique for each call of a pixel shader.
fn port_with(source: &str, calls: &[&str], options: &PortOptions) -> Port {
    let technique = |(index, call)| {
        format!(
            "technique T{index} {{ pass {{ VertexShader = compile vs_3_0 VS(); PixelShader = compile ps_3_0 {call}; }} }}\n"
        )
    };
    let techniques: String = calls.iter().enumerate().map(technique).collect();
    let effect = compile(
        "test.fx",
        format!("{source}\n{VERTEX}\n{techniques}"),
        &Options::new(),
    );
    port(&effect.unwrap_or_else(|errors| panic!("{errors}")), options)
        .unwrap_or_else(|errors| panic!("{errors}"))
}

fn wgsl(source: &str, calls: &[&str]) -> String {
    port_with(source, calls, &PortOptions::new()).wgsl().into()
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str], unwanted: &[&str]) {
    wanted
        .iter()
        .for_each(|piece| assert!(text.contains(piece), "`{piece}` is missing from\n{text}"));
    unwanted
        .iter()
        .for_each(|piece| assert!(!text.contains(piece), "`{piece}` is in\n{text}"));
}

#[test]
fn an_effect_keeps_its_order_comments_and_names() {
    let source = r#"// A lamp's glow.

#define TAPS 3 // keep it odd
static const float SPREAD = 1.0 / 256;

// Where the mesh is.
float4x4 Transform : WORLDVIEWPROJECTION;
float Weights[TAPS] = { 0.25, 0.5, 0.25 };
float3 Tint <string UIName = "Lamp colour"; float UIMax = 2;> = { 1, .5, 0 }; // linear
shared bool Night;

texture Lamp; // the picture
sampler LampSampler = sampler_state { Texture = <Lamp>; };

struct Vertex {
    float4 Position : POSITION; // in clip space, once it is placed
    float2 Uv : TEXCOORD0;
};

Vertex Place(Vertex input) {
    Vertex output;
    output.Position = mul(input.Position, Transform);
    output.Uv = input.Uv;
    return output;
}

/* Blurs along one row.
 * The weights add up to one. */
float4 Glow(Vertex input) : COLOR {
    float4 color = 0;

    // Taps lie a texel apart.
    for (int i = 0; i < TAPS; i++)
        color += tex2D(LampSampler, input.Uv + float2(i - 1, 0) * SPREAD) * Weights[i];

    if (Night) { // only then
        color.rgb *= Tint * 1.50f;
    }
#if 0
    // This is not compiled.
#endif // never
    return color;
}

technique Only { pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Glow(); } }
"#;
    let effect = compile("glow.fx", source, &Options::new()).unwrap();
    insta::assert_snapshot!(port(&effect, &PortOptions::new()).unwrap().wgsl());
}

#[test]
fn a_function_stands_once_for_all_its_constants_and_samplers() {
    let source = "sampler A, B; float4 Weights[4];
        float4 Read(sampler source, float2 uv) { return tex2D(source, uv); }
        float4 PS(float2 uv : TEXCOORD, uniform int count, uniform bool both) : COLOR {
            float4 sum = Read(A, uv);
            for (int i = 0; i < count; i++) sum += Weights[i];
            if (both) sum += Read(B, uv);
            return sum;
        }";
    let text = wgsl(source, &["PS(2, false)", "PS(4, true)"]);
    assert_eq!(
        [
            text.matches("fn Read").count(),
            text.matches("fn PS(").count()
        ],
        [1, 1],
        "{text}"
    );
    let wanted = [
        "Read(B_texture, B, uv)",
        "i < count; i++",
        "uniforms.Weights[i]",
        "fn PS_T1(",
        "4, true)",
    ];
    assert_has(&text, &wanted, &["MAX_LOOP_ROUNDS"]);
}

#[test]
fn a_loop_that_a_parameter_bounds_keeps_its_limit_and_its_guard() {
    let source = "int Count; float4 Weights[4];
        float4 PS() : COLOR { float4 sum = 0; for (int i = 0; i < Count; i++) sum += Weights[i]; return sum; }";
    assert_has(
        &wgsl(source, &["PS()"]),
        &["Count: i32", "&& i < MAX_LOOP_ROUNDS", "Weights_at(i)"],
        &[],
    );
}

#[test]
fn a_modern_port_drops_the_guards_and_says_what_may_differ() {
    let source = "int Count; float3 Normal; float Size;
        float4 PS() : COLOR { float3 sum = normalize(Normal) / Size; for (int i = 0; i < Count; i++) sum *= 2; return sum.xyzz; }";
    let helpers = [
        "safe_normalize3(",
        "nonzero(",
        "MAX_LOOP_ROUNDS",
        "half_pixel(",
    ];
    assert_has(&wgsl(source, &["PS()"]), &helpers, &[]);
    let modern = port_with(source, &["PS()"], &PortOptions::new().modern(true));
    assert_has(
        modern.wgsl(),
        &["normalize(uniforms.Normal) / uniforms.Size"],
        &helpers,
    );
    assert_has(
        &modern.warnings().to_string(),
        &[
            "half a pixel",
            "division by zero",
            "`normalize`",
            "255 rounds",
        ],
        &["`round`"],
    );
}

#[test]
fn macros_and_statics_keep_their_formulas() {
    let source = "#define SIZE 512\n#define STEP (1.0 / SIZE)\n#define MASK 0xF0
        float Gain; static float Doubled = Gain * 2; static float Unchanged = 3;
        float4 PS(float2 uv : TEXCOORD) : COLOR { int n = uv.x; return Doubled * STEP + Unchanged + n / MASK; }";
    let wanted = [
        "const SIZE: f32 = 512.0;",
        "const STEP: f32 = 1.0 / SIZE;",
        "const MASK: i32 = 0xF0;",
        "const Unchanged: f32 = 3.0;",
        "fn Doubled() -> f32 {\n    return uniforms.Gain * 2.0;",
        "f32(n / MASK)",
    ];
    assert_has(&wgsl(source, &["PS()"]), &wanted, &[]);
}

#[test]
fn integers_stay_floats_where_an_i32_would_wrap() {
    let source =
        "float4 PS(float2 uv : TEXCOORD) : COLOR { int n = uv.x * 1000; return n * n * 15731; }";
    assert_has(
        &wgsl(source, &["PS()"]),
        &["let n = trunc(uv.x * 1000.0);"],
        &["i32"],
    );
}

#[test]
fn overloads_end_in_their_types_and_unused_functions_stay() {
    let source = "float Half(float x) { return x * 0.5; } float2 Half(float2 x) { return x * 0.5; }
        float Spare(float x) { return x + 1; }
        float4 Fill(float2 uv : POSITION) : COLOR { return noise(uv); }
        float4 PS(float2 uv : TEXCOORD) : COLOR { return float4(Half(uv), Half(uv.x), 1); }";
    assert_has(
        &wgsl(source, &["PS()"]),
        &["fn Half_float(", "fn Half_float2(", "fn Spare("],
        &["fn Fill"],
    );
}

#[test]
fn uniformity_is_turned_off_only_for_a_lookup_that_not_all_pixels_reach() {
    let with_body = |body| {
        wgsl(
            &format!("sampler S; float4 PS(float2 uv : TEXCOORD) : COLOR {{ {body} }}"),
            &["PS()"],
        )
    };
    assert_has(
        &with_body("float4 c = tex2D(S, uv); if (uv.x > 0.5) c = 0; return c;"),
        &[],
        &["diagnostic("],
    );
    assert_has(
        &with_body("if (uv.x > 0.5) return 0; return tex2D(S, uv);"),
        &["diagnostic("],
        &[],
    );
}

#[test]
fn packed_coordinates_need_no_variable() {
    let source = "sampler S; float4 PS(float4 uv : TEXCOORD) : COLOR { return tex2Dlod(S, float4(uv.xy, 0, 2)) + tex2Dproj(S, uv * 2); }";
    assert_has(
        &wgsl(source, &["PS()"]),
        &[
            "textureSampleLevel(S_texture, S, uv.xy, 2.0)",
            "tex2Dproj(S_texture, S, uv * 2.0)",
        ],
        &[],
    );
}

#[test]
fn two_stores_become_one_unless_the_second_reads_the_first() {
    let with_alpha = |alpha| {
        wgsl(
            &format!(
                "float4 PS(float4 uv : TEXCOORD) : COLOR {{ float4 c; c.rgb = uv.xyz; c.a = {alpha}; return c; }}"
            ),
            &["PS()"],
        )
    };
    assert_has(&with_alpha("uv.x"), &["c = vec4f(uv.xyz, uv.x);"], &[]);
    assert_has(
        &with_alpha("c.r"),
        &["c = vec4f(uv.xyz, c.a);\n    c.a = c.r;"],
        &[],
    );
}

#[test]
fn code_that_no_shader_could_run_is_left_out() {
    let source = "float4 PS(float2 uv : TEXCOORD, uniform bool noisy) : COLOR { if (noisy) return noise(uv); return uv.x; }";
    assert_has(
        &wgsl(source, &["PS(false)"]),
        &["return uv.xxxx;"],
        &["noise"],
    );
}

#[test]
fn an_authors_text_stays_inside_its_comment() {
    let source =
        "/* one\u{2028}fn two() {} */\nfloat Gain <string Note = \"first\\nfn second() {}\";>;
        float4 PS() : COLOR { return Gain; }";
    assert_has(
        &wgsl(source, &["PS()"]),
        &[
            "// one fn two() {}\n",
            "/// Note = \"first fn second() {}\";\n",
        ],
        &[],
    );
}
