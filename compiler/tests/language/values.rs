//! Expressions and functions, evaluated as a parameter's default.

fn value(declarations: &str) -> Vec<f64> {
    crate::last_default("test.fx", declarations)
}

#[test]
fn operators_bind_as_in_c() {
    assert_eq!(
        value("float4 v = { 2 + 3 * 4 - 1, 1 << 2 + 1, 1 | 2 == 2, 8 - 4 - 2 };"),
        [13., 8., 1., 2.]
    );
    assert_eq!(
        value("float2 v = { 0 ? 1 : 0 ? 2 : 3, 1 || 0 && 0 };"),
        [3., 1.]
    );
}

#[test]
fn parentheses_are_a_cast_only_around_a_type() {
    assert_eq!(
        value(
            "typedef int Whole; static const float a = 5; float2 v = { (Whole) -2.5, (a) - 2.5 };"
        ),
        [-2., 2.5]
    );
}

#[test]
fn literals_take_every_spelling() {
    assert_eq!(
        value("float4 v = { 0x1f, 017, 'a', 25e-2h };"),
        [31., 15., 97., 0.25]
    );
    assert_eq!(value("float4 v = { 2.xx, 1..x, (3).x };"), [2., 2., 1., 3.]);
}

#[test]
fn integers_truncate_toward_zero() {
    assert_eq!(
        value("float4 v = { -7 / 2, -7 % 2, (int)-1.9, (int)(0.29 * 100) };"),
        [-3., -1., -1., 29.]
    );
}

#[test]
fn intrinsics_on_integers_keep_or_change_their_type() {
    assert_eq!(
        value("float4 v = { abs(7) / 2, floor(7) / 2, sign(7.0) / 2, clamp(7, 0, 9) / 2 };"),
        [3., 3.5, 0., 3.]
    );
}

#[test]
fn legacy_arithmetic_takes_magnitudes() {
    assert_eq!(
        value("float4 v = { sqrt(-4), log2(-8), pow(-4, 0.5), pow(-2, 3) };"),
        [2., 3., 2., -8.]
    );
    assert_eq!(
        value("float3 v = { round(2.5), round(-2.5), 0 * (1 / 0.0) };"),
        [3., -2., 0.]
    );
}

#[test]
fn intrinsics_written_in_hlsl_ignore_the_effects_own_names() {
    let source = "typedef int T; float trunc(float x) { return 99; }
        float2 split() { float whole; float part = modf(-2.25, whole); return float2(whole, part); }
        float2 v = split();";
    assert_eq!(value(source), [-2., -0.25]);
}

#[test]
fn matrices_multiply_by_rows_and_are_cut_down_to_fit() {
    assert_eq!(
        value("float3 v = mul(float2(1, 10), float2x3(1, 2, 3, 4, 5, 6));"),
        [41., 52., 63.]
    );
    assert_eq!(
        value("float2 v = mul(float2x3(1, 2, 3, 4, 5, 6), float2(1, 10));"),
        [21., 54.]
    );
    assert_eq!(
        value("float2x2 v = (float2x2)float3x3(1, 2, 3, 4, 5, 6, 7, 8, 9);"),
        [1., 2., 4., 5.]
    );
    assert_eq!(
        value("float2x2 v = max(float2x3(1, 2, 3, 4, 5, 6), (float3x2)3);"),
        [3., 3., 4., 5.]
    );
}

#[test]
fn initialisers_flatten_and_convert() {
    assert_eq!(
        value("struct S { int a; float2 b; }; S v[] = { 1.5, { 2.5 }, float3(3, 4.5, 5), 6 };"),
        [1., 2.5, 3., 4., 5., 6.]
    );
}

#[test]
fn overloads_prefer_a_splat_to_a_change_of_kind_and_that_to_a_truncation() {
    let overloads = "float f(int a) { return 1; } float f(float3 a) { return 2; }
        float g(int3 a) { return 3; } float g(float2 a) { return 4; }";
    assert_eq!(
        value(&format!(
            "{overloads} float2 v = {{ f(0.5), g(float3(1, 2, 3)) }};"
        )),
        [2., 3.]
    );
}

#[test]
fn compound_assignment_reads_its_target_last() {
    let source = "float five(inout float a) { a = 5; return 1; }
        float2 f() { float a = 1, b = 1; b += five(b); return float2(a + five(a), b); }
        float2 v = f();";
    assert_eq!(value(source), [2., 6.]);
}

#[test]
fn a_constructor_can_be_assigned_to() {
    let source = "float4 f() { float3 n; int a; float4(n.zyx, a) = float4(1, 2, 3, 4.5); return float4(n, a); } float4 v = f();";
    assert_eq!(value(source), [3., 2., 1., 4.]);
}

#[test]
fn loop_variables_outlive_their_loops() {
    let source = "float f() { for (int i = 0; i < 2; i++); for (int i = 0; i < 3; i++); return i; } float v = f();";
    assert_eq!(value(source), [3.]);
}

#[test]
fn methods_and_namespaces_resolve_names() {
    let source = "namespace Outer { static const float k = 3; namespace Inner { float f() { return k; } } }
        struct Counter { float n; void add(float x) { n += x; } float twice() { add(n); return n; } };
        float g() { Counter c = { 2 }; c.twice(); return c.n; }
        float2 v = { Outer::Inner::f(), g() };";
    assert_eq!(value(source), [3., 4.]);
}

#[test]
fn switch_picks_its_case() {
    let source =
        "float f(int x) { switch (x) { case 1: case 2: return 10; default: break; } return 20; }
        float2 v = { f(2), f(3) };";
    assert_eq!(value(source), [10., 20.]);
}

#[test]
fn noise_is_zero_on_the_lattice_and_small_between() {
    let [on, between] =
        value("float2 v = { noise(float3(3, -4, 5)), noise(float2(0.3, 7.6)) };")[..]
    else {
        panic!()
    };
    assert_eq!(on, 0.0);
    assert!(between != 0.0 && between.abs() < 1.0);
}

#[test]
fn hexadecimal_is_unsigned_and_wraps_into_int() {
    assert_eq!(
        value("int v[2] = { 0xFFFF0000, 4294967295 };"),
        [-65536., -1.]
    );
    assert_eq!(value("bool2 v = { -0x10 > 0, -16 > 0 };"), [1., 0.]);
}

#[test]
fn literals_that_overflow_give_the_smallest_int() {
    assert_eq!(
        value("bool2 v = { -2147483648 < 0, 2000000000 + 2000000000 == -2147483648 };"),
        [1., 1.]
    );
}

#[test]
fn a_variable_may_hide_a_type() {
    assert_eq!(
        value("static const float Vector = 2; float v = (Vector) + 1;"),
        [3.]
    );
}

#[test]
fn an_assignment_can_be_assigned_to() {
    assert_eq!(
        value("float f() { float a; (a = 2) *= 3; return a; } float v = f();"),
        [6.]
    );
}

#[test]
fn assignment_through_a_cast_sets_the_components_that_it_covers() {
    let after = |statement: &str| {
        value(&format!(
            "struct Pair {{ float2 first, second; }}; float twice(inout int2 v) {{ v *= 2; return 9; }}
            float4 f() {{ float a[4] = {{ 1.5, 2.5, 3.5, 4.5 }}; {statement}; return (float4)a; }} float4 v = f();"
        ))
    };
    assert_eq!(after("(float2)a = float2(8, 9)"), [8., 9., 3.5, 4.5]);
    assert_eq!(after("((float2[2])a)[1].y = 9"), [1.5, 2.5, 3.5, 9.]);
    assert_eq!(after("((Pair)a).second += 1"), [1.5, 2.5, 4.5, 5.5]);
    assert_eq!(after("((int4)a).y = 7.5"), [1.5, 7., 3.5, 4.5]);
    assert_eq!(after("a[3] = (((int2)a)++).y"), [2., 3., 3.5, 2.]);
    assert_eq!(after("a[3] = twice((int2)a)"), [2., 4., 3.5, 9.]);
}

#[test]
fn overloads_prefer_narrowing_to_turning_an_integer_into_a_float() {
    let overloads = "float f(bool a) { return 1; } float f(float a) { return 2; }
        float g(half a) { return 3; } float g(double a) { return 4; }";
    assert_eq!(
        value(&format!(
            "{overloads} float3 v = {{ f((int)1), g((int)1), g(1.0f) }};"
        )),
        [1., 4., 4.]
    );
}

#[test]
fn overloads_prefer_making_a_uint_signed_to_the_reverse() {
    let overloads = "float f(uint a, uint b) { return 1; } float f(int a, int b) { return 2; }";
    assert_eq!(
        value(&format!("{overloads} float v = f((uint)1, (int)1);")),
        [2.]
    );
}
