//! Where errors and warnings point, for mistakes that show only far from their cause.

use fxport_compiler::{Options, compile};

/// The line and the message of each diagnostic.
fn said_with(source: impl AsRef<[u8]>, options: &Options) -> Vec<String> {
    let diagnostics = compile("test.fx", source, options)
        .map_or_else(|errors| errors, |effect| effect.warnings());
    diagnostics
        .iter()
        .map(|said| format!("{}: {}", said.location().unwrap().line(), said.message()))
        .collect()
}

fn said(source: impl AsRef<[u8]>) -> Vec<String> {
    said_with(source, &Options::new())
}

#[test]
fn annotations_without_an_end_are_blamed_where_they_start() {
    let open = "float Gain\n< string UIName = \"Gain\";\nfloat Bias < float UIMax = 2; > = 1;\n";
    for rest in ["", "bool f(float a) { return a > 1; }", "technique {}"] {
        assert_eq!(
            said(format!("{open}{rest}")),
            ["2: these annotations are never closed"]
        );
    }
    assert_eq!(
        said("float Gain < int a = 1;\nint b = ;\n>;"),
        ["2: expected an expression, found `;`"]
    );
}

#[test]
fn a_missing_brace_is_named_at_the_next_function() {
    assert_eq!(
        said("float f() { return 1;\nfloat g() { return 2; }"),
        ["2: expected `}` before a function"]
    );
}

#[test]
fn a_cast_to_an_unknown_type_blames_the_type() {
    for operand in ["v", "0", "(v + 1)"] {
        assert_eq!(
            said(format!("void f(float v) {{ (flaot3)\n{operand}; }}")),
            ["1: unknown type `flaot3`"]
        );
    }
    assert_eq!(
        said("void f(float v) { v = (v)\nv = 1; }"),
        ["2: expected `;`, found `v`"]
    );
}

#[test]
fn a_comment_that_ends_in_a_shift_jis_backslash_is_warned_of() {
    let source = |next: &str| {
        [
            b"float a;\n// \x95\x5C\r\n",
            next.as_bytes(),
            b"\ntechnique {}",
        ]
        .concat()
    };
    for options in [
        Options::new(),
        Options::new().encoding("shift_jis".parse().unwrap()),
    ] {
        let warning = "2: this comment swallows the next line, as it does for fxc";
        assert_eq!(said_with(source("float a;"), &options), [warning]);
        assert!(said_with(source("  // More."), &options).is_empty());
    }
}

#[test]
fn other_shading_languages_are_named() {
    for (source, language) in [
        (
            "// Water.\nShader \"Custom/Water\" { Properties {} }",
            "a Unity shader (ShaderLab)",
        ),
        ("\n#include \"ReShade.fxh\"", "a ReShade effect"),
        (
            "uniform float Gain\n< ui_type = \"slider\"; > = 1;",
            "a ReShade effect",
        ),
        ("\n#version 330\nvoid main() {}", "GLSL"),
        ("void main() {\ngl_FragColor = vec4(1); }", "GLSL"),
    ] {
        assert_eq!(
            said(source),
            [format!("2: this is {language}, not a Direct3D 9 effect")]
        );
    }
    assert_eq!(
        said("// gl_FragColor = 1;\nfloat a = b;"),
        ["2: unknown name `b`"]
    );
}

/// A pass whose vertex shader sets `output` in `vertex_body`. The members are on lines 2 and 3.
fn said_of_pass(vertex_body: &str, colour: &str) -> Vec<String> {
    said(format!(
        "struct Varyings {{
            float4 position : POSITION;
            float2 uv : TEXCOORD1;
        }};
        Varyings place(float4 v : POSITION) {{ {vertex_body} return output; }}
        float4 paint(Varyings input) : COLOR {{ return {colour}; }}
        technique {{ pass {{ VertexShader = compile vs_2_0 place(); PixelShader = compile ps_2_0 paint(); }} }}"
    ))
}

#[test]
fn a_position_that_is_never_set_is_warned_of() {
    for start in ["Varyings output;", "Varyings output = (Varyings)0;"] {
        assert_eq!(
            said_of_pass(&format!("{start} output.uv = v.xy;"), "1"),
            ["2: the output `POSITION0` is never set"]
        );
        assert!(
            said_of_pass(
                &format!("{start} sincos(v.x, output.position.x, output.position.y);"),
                "1"
            )
            .is_empty()
        );
    }
}

#[test]
fn a_pixel_input_that_is_read_and_not_fed_is_warned_of() {
    let body = "Varyings output; output.position = v;";
    assert_eq!(
        said_of_pass(body, "input.uv.y"),
        ["3: nothing feeds the pixel shader's input `TEXCOORD1`"]
    );
    assert!(said_of_pass(body, "1").is_empty());
    let switched_off = "float4 place(float4 v : POSITION) : POSITION { return v; }
        float4 paint(float4 v : TEXCOORD, uniform bool on) : COLOR { if (on) return v; return 1; }
        technique { pass { VertexShader = compile vs_2_0 place(); PixelShader = compile ps_2_0 paint(false); } }";
    assert!(said(switched_off).is_empty());
    assert!(said_of_pass(&format!("{body} output.uv = v.xy;"), "input.uv.y").is_empty());
}
