//! Each test has naga parse WGSL, prints the module, and has naga parse and validate the result.

use insta::assert_snapshot;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Expression, Module};

fn validate(module: &Module) -> ModuleInfo {
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).unwrap()
}

fn parse(text: &str) -> Module {
    naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)))
}

fn print(module: &Module) -> String {
    let text = super::print(module, &validate(module)).unwrap();
    validate(&parse(&text));
    text
}

/// Values whose names start with `t_` lose them, as if `lower` had made them.
fn reprint(text: &str) -> String {
    let mut module = parse(text);
    for (_, function) in module.functions.iter_mut() {
        let expressions = &function.expressions;
        function.named_expressions.retain(|&value, name| {
            !name.starts_with("t_") && !matches!(expressions[value], Expression::FunctionArgument(_))
        });
    }
    print(&module)
}

#[track_caller]
fn assert_unchanged(text: &str) {
    assert_eq!(reprint(text), text);
}

#[test]
fn control_flow_keeps_its_form() {
    assert_unchanged(
        "\
fn f(n: i32, x: f32) -> f32 {
    var sum = x;
    for (var i = n; i < 8; i += 1) {
        sum *= 2.0;
    }
    for (var i = n; i < 4; i += 1) {
        var part = x;
        part -= 1.0;
        sum += part;
    }
    while sum > 9.0 {
        sum /= 3.0;
    }
    if x < 0.0 {
        return 1.0;
    } else if x > 5.0 {
        discard;
    } else {
        sum = -sum;
    }
    switch n {
        case 1, 2 {
            sum = 0.5;
        }
        default {
        }
    }
    loop {
        sum += 1.0;
        if sum < 0.0 {
            continue;
        }
        continuing {
            break if sum > 3.0;
        }
    }
    return sum;
}
",
    );
}

#[test]
fn parentheses_are_those_that_the_grammar_needs() {
    assert_unchanged(
        "\
fn f(a: f32, b: f32, i: i32, p: ptr<function, vec2f>) -> bool {
    (*p).x = a - (b - a) * -(-b) / (a * b) - -1.5e-7;
    *p *= 3.4028234e38;
    let bits = (i & 3 & i) | ((i + 1) << 2u);
    return select((a < b), b > a, bits + 1 == 2);
}
",
    );
}

#[test]
fn load_stays_before_a_store_that_would_change_it() {
    let swap = "fn f(p: ptr<function, f32>, q: ptr<function, f32>) { let t_p = *p; *p = *q; *q = t_p; }";
    assert_snapshot!(reprint(swap), @r"
    fn f(p: ptr<function, f32>, q: ptr<function, f32>) {
        let old = *p;
        *p = *q;
        *q = old;
    }
    ");
}

#[test]
fn load_stays_outside_a_loop_that_changes_it_later() {
    let text = "fn f(p: ptr<function, f32>) { let t_p = *p; while *p < 9.0 { *p = t_p + 1.0; } }";
    assert!(reprint(text).contains("let old = *p;"));
}

#[test]
fn calls_with_effects_keep_their_order() {
    let text = "var<private> g: f32;
        fn bump() -> f32 { g += 1.0; return g; }
        fn peek() -> f32 { return g; }
        fn f() -> f32 { let t_a = peek(); let t_b = bump(); let t_c = peek(); return t_c + t_b + t_a; }";
    assert!(reprint(text).ends_with(
        "    let result = peek();\n    let result_1 = bump();\n    return peek() + result_1 + result;\n}\n"
    ));
}

#[test]
fn derivative_does_not_move_under_a_condition() {
    let text = "fn f(x: f32) -> f32 { let t_d = dpdx(x); if x > 0.0 { return t_d; } return 0.0; }";
    let printed = reprint(text);
    assert!(printed.starts_with("diagnostic(off, derivative_uniformity);"));
    assert!(printed.contains("let value = dpdx(x);\n    if"));
}

#[test]
fn variable_that_carries_over_rounds_is_declared_outside_the_loop() {
    assert_unchanged(
        "\
fn f() {
    var count: f32;
    loop {
        count += 1.0;
        if count > 3.0 {
            break;
        }
    }
}
",
    );
}

#[test]
fn uniform_offsets_survive() {
    assert_unchanged(
        "\
struct Light {
    power: f32,
    @align(16) reach: vec2f,
}

struct Uniforms {
    @size(32) time: f32,
    lights: array<Light, 2>,
    last: f32,
    after: vec4f,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
",
    );
}

#[test]
fn names_change_only_when_they_must() {
    let mut module =
        parse("fn f(a: f32, b: f32, c: f32, d: f32, e: f32, g: f32) -> f32 { return min(a, b); }");
    let (_, function) = module.functions.iter_mut().next().unwrap();
    function.named_expressions.clear();
    for (argument, name) in
        function.arguments.iter_mut().zip(["min", "distance", "filter", "__x", "a */ b\n", "vec3f"])
    {
        argument.name = Some(name.into());
    }
    assert_snapshot!(print(&module), @r"
    fn f(min_1: f32, distance: f32, filter_: f32, n__x: f32, a_b: f32, vec3f_: f32) -> f32 {
        return min(min_1, distance);
    }
    ");
}

#[test]
fn long_chain_is_split() {
    let chain: String = (1..2000).map(|index| format!("let t_{index} = sin(t_{});", index - 1)).collect();
    let printed = reprint(&format!("fn f(t_0: f32) -> f32 {{ {chain} return t_1999; }}"));
    assert!(printed.lines().all(|line| line.matches("sin(").count() <= 41));
    assert_eq!(printed.matches("sin(").count(), 1999);
}

#[test]
fn every_word_that_naga_reserves_is_avoided() {
    assert!(naga::keywords::wgsl::RESERVED.iter().all(|word| super::names::is_reserved(word)));
}

#[test]
fn long_else_if_chain_is_cut_into_pieces() {
    let arms: String = (0..100).map(|index| format!("if x == {index} {{ *p = {index}; }} else ")).collect();
    let printed = reprint(&format!("fn f(x: i32, p: ptr<function, i32>) {{ {arms} {{ *p = -1; }} }}"));
    assert_eq!(printed.matches("if pending {\n        pending = false;").count(), 3);
    assert_eq!(printed.matches("else { pending = true; }").count(), 2);
    assert_eq!(printed.matches("*p = ").count(), 101);
}

#[test]
fn loop_without_continue_needs_no_continuing_block() {
    let text = "fn f(p: ptr<function, f32>) { loop { continuing { *p += 1.0; break if *p > 3.0; } } }";
    assert!(
        reprint(text).contains("    loop {\n        *p += 1.0;\n        if *p > 3.0 { break; }\n    }\n")
    );
}
