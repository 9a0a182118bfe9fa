//! What the assembler accepts, and how it points at mistakes.

use insta::assert_snapshot;

use crate::{open, refusal};

#[test]
fn file_of_assembly_is_an_effect_of_one_pass() {
    let effect = open(
        "; Direct3D 8 style\nVS.1.1\n#define POSITION v0\nm4x4 oPos, POSITION, c[4] ; it's last",
    );
    let shader = effect
        .shader(fxport_ir::effect::Handle::from_index(0))
        .unwrap();
    assert_eq!(shader.profile.to_string(), "vs_1_1");
    assert_eq!(shader.inputs[0].semantic.to_string(), "POSITION0");
}

#[test]
fn mistakes_are_shown_at_their_lines() {
    let mistakes = [
        "ps_2_0\nmvo r0, c0",
        "ps_2_0\nadd r0, c0",
        "ps_2_0\nmov r0.yx, c0",
        "ps_2_0\nmov r0, c0.xq",
        "ps_2_0\nmov oPos, c0",
        "ps_2_0\nmov c0, r0",
        "ps_2_0\nmov r0, c300",
        "ps_2_0\ntex t0",
        "ps_2_0\ntexld r0, t0, s0",
        "ps_2_0\ndef c0, 1, 2, 3",
        "ps_3_0\nmov oC0, v0",
        "ps_1_1\ntex t0\ntexm3x3tex t3, t0",
        "vs_2_0\nif b0\nmov oPos, v0",
        "vs_2_0\nendrep",
        "vs_3_0\nbreak",
        "vs_3_0\n(p0) ret",
        "vs_2_0\nmov r0, c[aL]",
        "vs_2_0\ncall l0\nret\nlabel l0\ncall l0\nret",
        "technique T { pass { PixelShader = asm {\nps_4_0 }; } }",
    ];
    assert_snapshot!(mistakes.map(refusal).join("\n"));
}

#[test]
fn subroutines_cannot_multiply_the_work() {
    let level = |label: u32| format!("label l{label}\ncall l{0}\ncall l{0}\nret\n", label + 1);
    let message = refusal(format!(
        "vs_2_0\ncall l0\nret\n{}label l40\nret",
        (0..40).map(level).collect::<String>()
    ));
    assert!(message.contains("times as long"), "{message}");
}

#[test]
fn nesting_is_limited() {
    assert!(
        refusal(format!("vs_2_0\n{}", "if b0\n".repeat(100_000))).contains("levels of nesting")
    );
}
