//! The IR as it is printed, what each pass of the middle end does to it, and what its validator refuses.

mod legalising;
mod printing;
mod specialising;
mod validating;

use fxport_compiler::{
    CompiledEffect, IR_PASSES, Options, TranslateOptions, compile, print_ir_after,
};
use similar::TextDiff;

/// Compiles one pass, whose pixel shader is the function `pixel`.
fn effect(source: &str) -> CompiledEffect {
    let source = format!(
        "{source}
        void vertex(inout float4 p : POSITION, inout float4 uv : TEXCOORD) {{}}
        technique T {{ pass P {{ VertexShader = compile vs_3_0 vertex(); PixelShader = compile ps_3_0 pixel(); }} }}"
    );
    compile("test.fx", source, &Options::new()).unwrap_or_else(|errors| panic!("{errors}"))
}

/// The IR after a pass, without the functions that are the same in every test.
fn after(pass: &str, source: &str) -> String {
    let options = TranslateOptions::new()
        .half_pixel(false)
        .unroll(pass == "unroll");
    let text =
        print_ir_after(&effect(source), pass, &options).unwrap_or_else(|errors| panic!("{errors}"));
    let mut is_hidden = false;
    let is_shown = |line: &&str| {
        if !line.starts_with([' ', '}']) {
            is_hidden = ["s_main(", " vertex(", "struct Varyings"]
                .iter()
                .any(|name| line.contains(name));
        }
        !is_hidden
    };
    text.split_inclusive('\n').filter(is_shown).collect()
}

/// The lines of printed IR that a pass removes and adds.
fn changes(pass: &str, source: &str) -> String {
    let position = IR_PASSES
        .iter()
        .position(|&name| name == pass)
        .expect("the pass exists");
    let [old, new] = [IR_PASSES[position - 1], pass].map(|pass| after(pass, source));
    assert_ne!(old, new, "the pass changes nothing");
    let difference = TextDiff::from_lines(&old, &new)
        .unified_diff()
        .context_radius(1)
        .to_string();
    difference
        .lines()
        .filter(|line| !line.starts_with("@@"))
        .map(|line| format!("{line}\n"))
        .collect()
}
