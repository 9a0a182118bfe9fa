//! What fxc refuses, each beside the nearest thing that it accepts.

use fxport_compiler::{Options, compile};

/// Each row is a source with a gap `@`, what may fill it, what may not, and a part of the error.
#[track_caller]
fn assert_rules(rows: &[[&str; 4]]) {
    for [source, right, wrong, message] in rows {
        let outcome = |filling| {
            let source = format!("{} technique {{}}", source.replace('@', filling));
            compile("test.fx", source, &Options::new())
                .err()
                .map(|errors| errors.to_string())
        };
        assert_eq!(outcome(right), None);
        let errors =
            outcome(wrong).unwrap_or_else(|| panic!("`{wrong}` is accepted in `{source}`"));
        assert!(errors.contains(message), "{errors}");
    }
}

#[test]
fn default_arguments_are_constant_numbers_and_come_last() {
    assert_rules(&[
        [
            "float f(float a = 1, float b @);",
            "= 2",
            "",
            "follows a parameter with a default",
        ],
        [
            "float f(@ float a = 1);",
            "in",
            "inout",
            "an output cannot have a default",
        ],
        [
            "@ float g = 1; float f(float a = g);",
            "static const",
            "const",
            "must be a constant",
        ],
        [
            "sampler g; float f(sampler s @);",
            "",
            "= g",
            "only numbers",
        ],
        [
            "float f(float a = 1); float f(float a @) { return a; }",
            "",
            "= 1",
            "first declaration",
        ],
        ["float f(float a[@] = { 1, 2 });", "2", "", "needs a length"],
    ]);
}

#[test]
fn modifiers_fit_what_they_declare() {
    assert_rules(&[
        ["static @ float a = 1;", "const", "static", "given twice"],
        [
            "static @ float a;",
            "shared",
            "uniform",
            "both `static` and `uniform`",
        ],
        ["@ float a;", "extern", "volatile", "cannot be `volatile`"],
        [
            "void f() { @ float a; }",
            "volatile",
            "out",
            "cannot be `out`",
        ],
        [
            "void f() { for (@ int i = 0; i < 2; i++); }",
            "",
            "static",
            "cannot be `static`",
        ],
        [
            "struct S { @ float a; };",
            "centroid",
            "const",
            "cannot be `const`",
        ],
        ["@ float f();", "inline", "uniform", "cannot be `uniform`"],
        [
            "void f(in @ float a);",
            "out",
            "inout",
            "both `in` and `inout`",
        ],
        ["@ a = 1;", "const float", "float const", "before the type"],
        [
            "void f() { const float a @; }",
            "= 1",
            "",
            "needs an initial value",
        ],
        ["@ f() : COLOR;", "float", "void", "cannot have a semantic"],
        [
            "static float f(); @ float f() { return 1; }",
            "static",
            "",
            "earlier declaration",
        ],
        ["typedef float T @;", "[2]", ": COLOR", "a typedef cannot"],
        [
            "struct S { float a : @; };",
            "COLOR",
            "register(c0)",
            "no register",
        ],
        [
            "float a : register(c0) : register(@);",
            "vs, c1",
            "c1",
            "another register",
        ],
        [
            "@ float g = 1; float a < float b = g; >;",
            "static const",
            "",
            "must be a constant",
        ],
    ]);
}

#[test]
fn a_name_means_one_thing_in_its_block() {
    assert_rules(&[
        [
            "struct Light { float a; }; @",
            "void f() { Light Light; }",
            "Light Light;",
            "declared twice",
        ],
        [
            "float fog(float a); void f() { float @ = fog(dot(1, 1)); }",
            "dot",
            "fog",
            "a variable here, not a function",
        ],
        [
            "void f() { float @ = 0.5; half b; }",
            "middle",
            "half",
            "a variable here, not a type",
        ],
        ["void f(sampler @);", "Texture", "texture", "reserved word"],
        [
            "void f(bool b) { if (b) @ float a; }",
            "{ float a; }",
            "float a;",
            "declared twice",
        ],
    ]);
}

#[test]
fn operands_have_the_shapes_that_fxc_takes() {
    assert_rules(&[
        [
            "sampler s; void f(@ v) { tex2D(s, v); }",
            "float4",
            "float1x2",
            "takes `float2`",
        ],
        [
            "sampler s; void f(@ v) { tex1D(s, v); }",
            "int",
            "float2",
            "takes `float`",
        ],
        [
            "@ s; void f() { tex2D(s, 0); }",
            "sampler",
            "sampler1D",
            "cannot convert",
        ],
        [
            "void f(float a[2], float1 i) { a[@]; }",
            "i * 1",
            "i",
            "must be a scalar",
        ],
        [
            "void f(@ v) { lit(v, 1, 1); }",
            "float",
            "float2x2",
            "does not take",
        ],
        [
            "void f(@ a[2]) { float b[2] = a; }",
            "float",
            "half",
            "cannot convert",
        ],
        [
            "void f(float a[@]) { (float2x2)a; }",
            "4",
            "9",
            "cannot convert",
        ],
        [
            "struct S { float a; @ b; }; void f() { (S)0; }",
            "int",
            "sampler",
            "cannot convert",
        ],
        ["float a[] = @;", "{ 1 }", "1", "cannot convert"],
        [
            "struct S { float a; }; void f(@ a) { true ? a : a; }",
            "float2",
            "S",
            "cannot choose",
        ],
        [
            "void f(@ a) { a += 1; }",
            "int",
            "bool",
            "compound assignment",
        ],
        [
            "void g(); void f() { @ g(); }",
            "",
            "return",
            "cannot return a value",
        ],
        [
            "void f(float a[4], int i) { ((float2[2])a)[@] = 1; }",
            "1",
            "i",
            "must be a constant",
        ],
        [
            "void f(@ float a[2]) { (float2)a = 1; }",
            "",
            "const",
            "is `const`",
        ],
    ]);
}

#[test]
fn overloads_that_need_the_same_kinds_of_conversion_are_ambiguous() {
    assert_rules(&[
        ["void f(float2 a); void f(@ a); void g(float v) { f(v); }", "int", "float3", "ambiguous"],
        ["void f(float2 a); void f(@ a); void g(float4 v) { f(v); }", "int4", "float3", "ambiguous"],
        ["void f(int a); void f(@ a); void g(float v) { f(v); }", "double", "half", "ambiguous"],
        ["void f(float a); void f(half a); void g() { f(@); }", "-1.0f", "-1.0", "ambiguous"],
        ["void f(float a); void f(out float a); void g(float v) { @; }", "", "f(v)", "ambiguous"],
        [
            "float4 f(float a : TEXCOORD) : COLOR { return a; } float4 f(@ float2 a : TEXCOORD) : COLOR { return 1; }
            pixelshader p = compile ps_2_0 f();",
            "uniform",
            "",
            "ambiguous",
        ],
    ]);
}

#[test]
fn samplers_and_shaders_are_defined_outside_functions() {
    assert_rules(&[
        [
            "sampler g; void f() { sampler s = @; }",
            "g",
            "sampler_state {}",
            "inside a function",
        ],
        [
            "float4 m() : COLOR { return 1; } void f() { @ m(); }",
            "",
            "compile ps_2_0",
            "inside a function",
        ],
    ]);
}

#[test]
fn attributes_conflict_only_on_the_statements_that_they_are_for() {
    let source = "float4 m(float v : TEXCOORD) : COLOR { @ while (v > 1) v--; return v; } pixelshader p = compile ps_3_0 m();";
    assert_rules(&[
        [
            source,
            "[branch] [flatten]",
            "[loop] [unroll]",
            "contradicts",
        ],
        [source, "[unroll(2)]", "[loop] [loop]", "given twice"],
    ]);
}

#[test]
fn outputs_have_the_widths_of_their_registers() {
    let with_second =
        "void m(out float4 a : COLOR, out @) { a = 1; b = 1; } pixelshader p = compile ps_2_0 m();";
    assert_rules(&[
        [
            "@ m() : COLOR { return 1; } pixelshader p = compile ps_2_0 m();",
            "half4",
            "float3",
            "four components",
        ],
        [
            "@ m() : POSITION { return 1; } vertexshader p = compile vs_1_1 m();",
            "float4",
            "float3",
            "four components",
        ],
        [
            "float4 m() : @ { return 1; } pixelshader p = compile ps_2_0 m();",
            "COLOR",
            "COLOR1",
            "no `COLOR` output",
        ],
        [
            with_second,
            "float4 b : COLOR1",
            "float4 b : COLOR2",
            "`COLOR1` is not",
        ],
        [
            with_second,
            "float b : DEPTH",
            "float4 b : DEPTH",
            "one component",
        ],
        [
            &with_second
                .replace("out @", "out float2 b : COLOR1")
                .replace("b = 1;", "@"),
            "",
            "b = 1;",
            "four components",
        ],
    ]);
}
