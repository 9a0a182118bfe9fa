//! The bytecode that fxport writes draws what its source draws, in every profile.

use fxport_compiler::{Target, write_bytecode};
use fxport_runtime::Effect;
use fxport_tests::answers::{INPUTS, agree, compile, draw};
use fxport_tests::succeed;

const PARAMETERS: &str = "float4 Tint = { 1, 2, 3, 4 }; float Gain = 0.75; int Count = 3; bool Flag = true;
    float4 Table[4] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 };
    float4x3 Columns = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 }; row_major float2x4 Rows = { 1, 2, 3, 4, 5, 6, 7, 8 };";

/// Runs a function of two vectors in the shader of each profile, from the source and from our binary.
#[track_caller]
fn check(body: &str) {
    for profile in [
        "vs_1_1", "vs_2_0", "vs_2_a", "vs_3_0", "ps_2_0", "ps_2_b", "ps_2_a", "ps_3_0",
    ] {
        let (model, is_vertex) = (
            if profile.contains('3') { "3_0" } else { "2_0" },
            profile.starts_with('v'),
        );
        let (vertex, pixel) = match is_vertex {
            true => (profile.into(), format!("ps_{model}")),
            false => (format!("vs_{model}"), profile.into()),
        };
        let (early, late) = if is_vertex {
            ("a = Work(a, b);", "a")
        } else {
            ("", "Work(a, b)")
        };
        let source = format!(
            "{PARAMETERS} float4 Work(float4 a, float4 b) {{ {body} }}
            void Place(inout float4 at : POSITION, inout float4 a : TEXCOORD0, inout float4 b : TEXCOORD1) {{ {early} }}
            float4 Paint(float4 a : TEXCOORD0, float4 b : TEXCOORD1) : COLOR {{ return {late}; }}
            technique {{ pass {{
                CullMode = None; VertexShader = compile {vertex} Place(); PixelShader = compile {pixel} Paint();
            }} }}"
        );
        let effect = succeed(compile(source));
        let binary = succeed(write_bytecode(&effect, Target::Fxb));
        let [expected, actual] = [effect, succeed(compile(&binary))]
            .map(|it| succeed(draw(Effect::new(it), INPUTS.len())));
        let listing = || succeed(fxport_compiler::disassemble("written.fxb", &binary));
        assert!(
            agree(&expected, &actual),
            "{profile}: {expected:?}, but {actual:?} from\n{}",
            listing()
        );
    }
}

#[test]
fn swizzles_and_products_keep_their_lanes() {
    check(
        "return a.wxxz * Tint.yzxx + float4(cross(a.xyz, b.zyw), 1) + mul(a, Columns).xyzz + mul(b.yw, Rows);",
    );
}

#[test]
fn preshader_computes_what_the_shader_would() {
    check(
        "return a * sin(Tint * Gain) + (Count > 2 ? normalize(Tint) : 0) + saturate(-Tint.wzyx + 2.5) + Table[Count];",
    );
}

#[test]
fn a_long_preshader_keeps_its_early_values() {
    check(
        "float4 first = Tint * Tint, sum = Tint; for (int i = 0; i < 60; i++) sum = sum * Gain + Tint; return a * sum + first;",
    );
}

#[test]
fn functions_are_approximated_closely() {
    check("return float4(sin(a.x), atan2(b.x, a.y), acos(b.z / 3), pow(abs(a.y), Gain));");
}

#[test]
fn integers_divide_and_truncate_toward_zero() {
    check("int4 n = a * 3; return float4(n.x / 3, n.y % 2, a.y % 0.75, sign(b.y) + round(b.x));");
}

#[test]
fn jumps_skip_what_follows_them() {
    check(
        "if (a.x < -1) return b;
        for (int i = 0; i < 3; i++) { if (b.x == i) continue; a.x += 1; if (a.x > 2.75) break; a.y += i; }
        return a;",
    );
}

#[test]
fn a_loop_may_swap_its_variables_and_count_by_a_parameter() {
    check(
        "for (int i = 0; i < Count; i++) { float4 old = a; a = b + Table[i]; b = old; } return a * 2 - b;",
    );
}

#[test]
fn real_branches_merge_their_results() {
    check(
        "[branch] if (Flag) a.xz += b.yw; else a = 0; [branch] if (a.x > b.x) b *= a; else b.y = a.w; return b;",
    );
}

#[test]
fn a_branch_may_test_an_indexed_constant() {
    check("int i = abs(a.x); [branch] if (Table[i].y > 4) a *= b; return a;");
}

#[test]
fn arrays_are_read_and_written_at_a_computed_index() {
    check(
        "static const float Steps[4] = { 2, 3, 5, 7 }; int i = abs(a.x); float3 v = b.xyz; v[i] = 9;
        return Table[i] * Steps[i] + v.xyzz;",
    );
}
