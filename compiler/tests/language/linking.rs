//! What linking decides, apart from drawn values: registers, layout, interfaces, guards and errors.

use fxport_back::naga::{Validated, lower};
use fxport_compiler::{CompiledEffect, Options, Stage, State, compile};
use fxport_ir::Semantic;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Channels, Resource};
use fxport_opt::*;
use naga::TypeInner;

const PLAIN_VERTEX: &str = "void vertex(inout float4 p : POSITION, inout float4 uv : TEXCOORD) {}";

/// Compiles one pass of the functions `vertex` and `pixel`. A source without the first gets a plain one.
fn effect(source: &str, arguments: &str) -> CompiledEffect {
    let vertex = if source.contains(" vertex(") {
        ""
    } else {
        PLAIN_VERTEX
    };
    let pass = format!(
        "VertexShader = compile vs_3_0 vertex(); PixelShader = compile ps_3_0 pixel({arguments});"
    );
    let source = format!("{source} {vertex} technique {{ pass {{ {pass} }} }}");
    compile("test.fx", source, &Options::new()).unwrap_or_else(|error| panic!("{error}"))
}

fn source(effect: &CompiledEffect, stage: Stage) -> ShaderSource<'_> {
    let shader = effect.objects.iter().find_map(|resource| match resource {
        Resource::Shader(shader) if shader.profile.stage == stage => Some(shader),
        _ => None,
    });
    ShaderSource {
        effect,
        shader: shader.unwrap(),
    }
}

fn link(
    vertex: ShaderSource,
    pixel: ShaderSource,
    variant: &Variant,
) -> Result<(Program, Validated), Report> {
    let mut linker = Linker::default();
    let program = linker.add(vertex, pixel, variant)?;
    let linked = linker.finish()?;
    Ok((program, lower(&linked.module, &linked.listing(0..1))?))
}

fn try_link(effect: &CompiledEffect, variant: &Variant) -> Result<(Program, Validated), Report> {
    link(
        source(effect, Stage::Vertex),
        source(effect, Stage::Pixel),
        variant,
    )
}

fn linked(source: &str) -> (Program, Validated) {
    try_link(&effect(source, ""), &Variant::default()).unwrap()
}

fn function_names(pass: &Validated) -> Vec<&str> {
    pass.module
        .functions
        .iter()
        .filter_map(|(_, function)| function.name.as_deref())
        .collect()
}

/// The pixel shader's samplers as `name=slot`, having checked that `usage` and `link` agree on them.
fn registers(text: &str, arguments: &str) -> String {
    let effect = effect(text, arguments);
    let samplers = usage(source(&effect, Stage::Pixel)).unwrap().samplers;
    let textures = try_link(&effect, &Variant::default()).unwrap().0.textures;
    assert_eq!(textures.len(), samplers.len(), "{text}");
    assert!(
        samplers
            .iter()
            .all(|&used| textures.contains(&(Stage::Pixel, used)))
    );
    let describe = |used: &SamplerUse| {
        format!(
            "{}={}",
            effect.sampler(used.sampler).unwrap().name,
            used.slot
        )
    };
    samplers.iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn registers_skip_reserved_ones_and_keep_arrays_together() {
    let source =
        "sampler A, B, List[4], C; sampler Unused : register(s1); sampler Fixed[3] : register(s5);
        float4 pixel(float2 p : TEXCOORD) : COLOR {
            return tex2D(C, p) + tex2D(List[1], p) + tex2D(A, p) + tex2D(Fixed[1], p);
        }";
    assert_eq!(registers(source, ""), "A=0 List[1]=3 C=4 Fixed[1]=6");
}

#[test]
fn a_sample_that_nothing_uses_takes_no_register() {
    let source = "sampler A, B, C, D;
        float4 second(float4 ignored, float4 kept) { return kept; }
        float4 pixel(float2 p : TEXCOORD) : COLOR {
            float4 unused = tex2D(A, p);
            return tex2D(B, p) * 0 + second(tex2D(C, p), tex2D(D, p));
        }";
    assert_eq!(registers(source, ""), "D=0");
}

#[test]
fn samples_stay_live_through_statics_outputs_and_conditions() {
    let source = "sampler A, B, C; static float4 Kept;
        void keep(float2 p, out float4 other) { Kept = tex2D(A, p); other = tex2D(B, p); }
        void pixel(float2 p : TEXCOORD, out float4 color : COLOR) {
            clip(tex2D(C, p).a);
            keep(p, color);
            color += Kept;
        }";
    assert_eq!(registers(source, ""), "A=0 B=1 C=2");
}

#[test]
fn constant_entry_arguments_drop_samplers_in_callees() {
    let source = "sampler A, B;
        float4 pick(float2 p, int mode) { if (mode == 1) return tex2D(A, p); return tex2D(B, p); }
        float4 pixel(float2 p : TEXCOORD, uniform int mode) : COLOR { return pick(p, mode - 1); }";
    assert_eq!(registers(source, "2"), "A=0");
    assert_eq!(registers(source, "3"), "B=0");
}

#[test]
fn a_counted_loop_uses_only_the_elements_that_it_reaches() {
    let source = "sampler Many[20], After;
        float4 pixel(float2 p : TEXCOORD, uniform int count) : COLOR {
            float4 sum = tex2D(After, p);
            for (int i = 0; i < count; i++) sum += tex2D(Many[i], p);
            return sum;
        }";
    assert_eq!(registers(source, "2"), "Many[0]=0 Many[1]=1 After=2");
    assert_eq!(registers(source, "0"), "After=0");
}

#[test]
fn a_seventeenth_sampler_is_an_error() {
    let source = "sampler Many[17];
        float4 pixel(float2 p : TEXCOORD) : COLOR {
            float4 sum = 0;
            for (int i = 0; i < 17; i++) sum += tex2D(Many[i], p);
            return sum;
        }";
    let error = try_link(&effect(source, ""), &Variant::default())
        .err()
        .unwrap();
    assert_eq!(error.message, "ps_3_0 has only 16 sampler registers");
}

#[test]
fn both_stages_share_a_function_unless_it_samples() {
    let (program, pass) = linked(
        "sampler S;
        float4 twice(float4 x) { return x * 2; }
        float4 fetch(float4 p) { return tex2D(S, p.xy); }
        float4 vertex(float4 p : POSITION) : POSITION { return twice(fetch(p)); }
        float4 pixel(float4 p : TEXCOORD) : COLOR { return twice(fetch(p)); }",
    );
    assert_eq!(
        function_names(&pass),
        ["twice", "fetch", "vertex", "fetch", "pixel"]
    );
    assert_eq!(
        program
            .textures
            .iter()
            .map(|(_, used)| used.slot)
            .collect::<Vec<_>>(),
        [16, 0]
    );
}

#[test]
fn only_what_is_read_is_passed() {
    let (program, pass) = linked(
        "struct In { float4 p : POSITION; float3 unread : NORMAL; float2 uv : TEXCOORD; };
        struct Out { float4 p : POSITION; float2 read : TEXCOORD0; float2 unread : TEXCOORD1; };
        Out vertex(In v) { Out o = { v.p, v.uv, v.uv }; return o; }
        float4 pixel(Out o) : COLOR { return o.read.xyxy; }",
    );
    assert_eq!(
        program
            .attributes
            .iter()
            .map(Semantic::to_string)
            .collect::<Vec<_>>(),
        ["POSITION0", "TEXCOORD0"]
    );
    assert_eq!(pass.module.entry_points[1].function.arguments.len(), 1);
}

#[test]
fn guards_are_left_out_where_ranges_allow() {
    let guarded = |expression: &str| {
        let (_, pass) = linked(&format!(
            "float4 pixel(float4 v : TEXCOORD) : COLOR {{ return {expression}; }}"
        ));
        pass.module.functions.len() > 2 || !pass.module.constants.is_empty()
    };
    for safe in [
        "v / 3",
        "1 / (dot(v, v) + 0.1)",
        "v / max(v.x, 0.01)",
        "pow(v, 1.5)",
        "log(saturate(v) + 1)",
        "sin(frac(v) * 3)",
        "v[saturate(v.x) * 3]",
        "v * exp(-v.x * v.x)",
    ] {
        assert!(!guarded(safe), "{safe}");
    }
    for unsafe_ in [
        "1 / v",
        "1 / dot(v, v)",
        "pow(v, v.x)",
        "log(saturate(v))",
        "sin(v)",
        "v * exp(v)",
    ] {
        assert!(guarded(unsafe_), "{unsafe_}");
    }
}

#[test]
fn every_uniform_starts_a_row_with_or_without_padding() {
    let (program, pass) = linked(
        "float Unread, Gain; float2 Shift; float3 Tint; bool Flag; float3x2 Affine; float Weights[2];
        float4 pixel() : COLOR { return Gain + Shift.x + Tint.x + Flag + Affine._32 + Weights[1]; }",
    );
    assert_eq!(
        program
            .uniforms
            .iter()
            .map(|uniform| uniform.rows)
            .collect::<Vec<_>>(),
        [1, 1, 1, 1, 3, 2]
    );
    let offsets = |module: &naga::Module| {
        let (_, uniforms) = module.global_variables.iter().next().unwrap();
        let TypeInner::Struct { members, .. } = &module.types[uniforms.ty].inner else {
            panic!("not a struct")
        };
        members
            .iter()
            .map(|member| member.offset)
            .collect::<Vec<_>>()
    };
    assert_eq!(offsets(&pass.module), [0, 16, 32, 48, 64, 112]);
    assert_eq!(
        offsets(&pass.padded().unwrap().module),
        [0, 8, 16, 32, 44, 48, 64, 112]
    );
}

#[test]
fn every_sampler_variant_validates_in_every_lookup() {
    let effect = effect(
        "sampler Line, Flat, Solid, Cube;
        float4 pixel(float4 p : TEXCOORD) : COLOR {
            return tex1D(Line, p.x) + tex2Dproj(Flat, p) + tex2Dlod(Flat, p) + tex2Dbias(Flat, p)
                + tex2Dgrad(Flat, p.xy, p.zw, p.wz) + tex3D(Solid, p.xyz) + texCUBE(Cube, p.xyz);
        }",
        "",
    );
    for (channels, smooth_border) in [
        (Channels::Shadow, true),
        (Channels::LuminanceAlpha, false),
        (Channels::Linear, false),
    ] {
        let decode_srgb = channels != Channels::Shadow;
        let sampler = SamplerVariant {
            border: 5,
            smooth_border,
            mirror_once: 2,
            bias: true,
            decode_srgb,
            channels,
            dimension: None,
        };
        let (program, _) = try_link(
            &effect,
            &Variant {
                samplers: [sampler; 20],
                ..Variant::default()
            },
        )
        .unwrap();
        assert!(
            program
                .uniforms
                .iter()
                .any(|run| run.source == UniformSource::State(State::BorderColor, 2))
        );
    }
}

#[test]
fn a_loop_cannot_change_a_sampler() {
    let source = "sampler A, B;
        float4 pixel(float2 p : TEXCOORD) : COLOR {
            sampler s = A; float4 sum = 0;
            for (int i = 0; i < 2; i++) { sum += tex2D(s, p); s = B; }
            return sum;
        }";
    let error = try_link(&effect(source, ""), &Variant::default())
        .err()
        .unwrap();
    assert!(
        error.message.contains("a loop cannot change which sampler"),
        "{error:?}"
    );
}

#[test]
fn a_sample_that_is_overwritten_takes_no_register() {
    let of = |body: &str| {
        let helpers = "sampler A, B; struct Pair { float4 one, other; }; void set(out float4 c, float2 p) { c = tex2D(B, p); }";
        registers(
            &format!("{helpers} float4 pixel(float2 p : TEXCOORD) : COLOR {{ {body} }}"),
            "",
        )
    };
    for dead in [
        "float4 c = tex2D(A, p); c = tex2D(B, p); return c;",
        "float4 c = tex2D(A, p); c.rgb = tex2D(B, p); return float4(c.rgb, 1);",
        "float4 c = tex2D(A, p); if (p.x > 0) c = 1; else c = tex2D(B, p); return c;",
        "float4 c = tex2D(A, p); set(c, p); return c;",
        "Pair both = { tex2D(A, p), tex2D(B, p) }; return both.other;",
        "float4 c = 0; if (tex2D(A, p).a > 0) c = 1; return tex2D(B, p);",
    ] {
        assert_eq!(of(dead), "B=0", "{dead}");
    }
    for live in [
        "float4 c = tex2D(A, p); c.rgb = tex2D(B, p); return c;",
        "float4 c = tex2D(A, p); if (p.x > 0) c = tex2D(B, p); return c;",
        "float4 c = 0, d = 0; while (c.a < p.x) { c = d; d = tex2D(A, p); } return c + tex2D(B, p);",
    ] {
        assert_eq!(of(live), "A=0 B=1", "{live}");
    }
}

#[test]
fn an_input_that_nothing_reads_needs_no_attribute() {
    let (program, _) = linked(
        "struct In { float4 p : POSITION; float3 targets[12] : POSITION1; float2 uv[8] : TEXCOORD; };
        float4 place(In v) { float4 unused = v.targets[0].xyzz; return v.p + v.uv[5].x; }
        float4 vertex(In v) : POSITION { return place(v); }
        float4 pixel() : COLOR { return 1; }",
    );
    assert_eq!(
        program
            .attributes
            .iter()
            .map(Semantic::to_string)
            .collect::<Vec<_>>(),
        ["POSITION0", "TEXCOORD5"]
    );
}

#[test]
fn a_table_is_folded_into_unrolled_rounds_and_is_otherwise_copied_once() {
    let source = "static const float2 Taps[3] = { 1, 2, 3, 4, 5, 6 };
        float4 pixel(float4 v : TEXCOORD) : COLOR {
            for (int i = 0; i < 3; i++) v *= Taps[i].x + Taps[i].y;
            return v;
        }";
    for (unrolls, variables) in [(true, 0), (false, 1)] {
        let (_, pass) = try_link(
            &effect(source, ""),
            &Variant {
                unrolls,
                ..Variant::default()
            },
        )
        .unwrap();
        assert_eq!(
            (
                pass.module.global_variables.len(),
                pass.module.constants.len()
            ),
            (variables, 0)
        );
    }
}

#[test]
fn runaway_specialisation_ends_in_an_error() {
    let flags = |each: &dyn Fn(usize) -> String| (0..14).map(each).collect::<Vec<_>>().join(", ");
    let formals = flags(&|flag| format!("bool b{flag}"));
    let mut source = format!(
        "float f14(float x, {formals}) {{ return dot(x, ({})); }}",
        flags(&|flag| format!("b{flag} ? 1 : 2"))
    );
    for level in (0..14).rev() {
        let call = |value: bool| {
            let actuals = flags(&|flag| {
                if flag == level {
                    value.to_string()
                } else {
                    format!("b{flag}")
                }
            });
            format!("f{}(x, {actuals})", level + 1)
        };
        source += &format!(
            "float f{level}(float x, {formals}) {{ return {} + {}; }}",
            call(true),
            call(false)
        );
    }
    source += &format!(
        "float4 pixel(float x : TEXCOORD) : COLOR {{ return f0(x, {}); }}",
        flags(&|_| "true".into())
    );
    let error = try_link(&effect(&source, ""), &Variant::default())
        .err()
        .unwrap();
    assert_eq!(error.message, "a pass is limited to 4096 functions");
}
