//! Compiled effects, bare shaders and assembly text, as far as the compiler alone can show.

mod assembly;
mod containers;
mod damage;
mod written;

use fxport_compiler::{CompiledEffect, DiagnosticFormat, Options, compile, disassemble};
use insta::assert_snapshot;

/// Compiled from `features.fx`, which gives the command.
const FEATURES: &[u8] = include_bytes!("features.fxb");

/// A shader binary with a constant table: the last ps_3_0 shader in the effect, and what follows it.
fn bare_shader() -> &'static [u8] {
    let start = FEATURES
        .windows(6)
        .rposition(|bytes| bytes == [0, 3, 0xFF, 0xFF, 0xFE, 0xFF]);
    &FEATURES[start.expect("the effect has a ps_3_0 shader")..]
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[track_caller]
fn open(content: impl AsRef<[u8]>) -> CompiledEffect {
    compile("input", content, &Options::new()).unwrap_or_else(|errors| panic!("{errors}"))
}

#[track_caller]
fn refusal(content: impl AsRef<[u8]>) -> String {
    let errors = compile("input", content, &Options::new()).expect_err("the input is refused");
    errors
        .render(DiagnosticFormat::Short)
        .trim_start_matches("input: error: ")
        .trim_end()
        .into()
}

/// Each parameter with its type and its numbers.
fn parameters(effect: &CompiledEffect) -> Vec<String> {
    let describe = |(_, parameter): (_, &fxport_ir::effect::Parameter)| {
        let ty = effect
            .module
            .type_name(parameter.ty)
            .replace("Lamp", "struct");
        let numbers = parameter
            .default
            .as_ref()
            .filter(|_| effect.module.objects(parameter.ty) == 0);
        format!(
            "{ty} {} {:?} {:?} {}",
            parameter.name, parameter.semantic, numbers, parameter.shared
        )
    };
    effect.parameters.iter().map(describe).collect()
}

#[test]
fn binary_has_the_parameters_of_its_source() {
    assert_eq!(
        parameters(&open(FEATURES)),
        parameters(&open(include_bytes!("features.fx")))
    );
}

#[test]
fn bare_shader_takes_parameters_and_defaults_from_its_table() {
    assert_eq!(
        parameters(&open(bare_shader())),
        [
            "float3x2 Columns None Some([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]) false",
            "float3x2 Rows None Some([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]) false",
        ]
    );
}

#[test]
fn parameter_names_survive_in_wgsl() {
    let translation = fxport_compiler::translate(&open(FEATURES), &Default::default()).unwrap();
    let indexed = translation
        .pass(3, 0)
        .and_then(|files| files[0].text())
        .unwrap();
    assert!(
        indexed.contains("uniforms.Lamps[") && indexed.contains(".Frame["),
        "{indexed}"
    );
}

#[test]
fn listing_shows_techniques_and_assembly() {
    assert_snapshot!(disassemble("input", FEATURES).unwrap());
}

#[test]
fn listing_of_a_shader_assembles() {
    let listing = disassemble("input", bare_shader()).unwrap();
    assert_eq!(open(listing).techniques[0].passes.len(), 1);
}
