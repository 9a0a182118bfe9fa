//! The evaluator and the GPU give the same answers.

use fxport_compiler::{CompiledEffect, Target, write_bytecode};
use fxport_runtime::Effect;
use fxport_tests::answers::{INPUTS, Outcome, agree, compile, draw, draw_wgsl, evaluate};
use fxport_tests::generate::program;

use crate::seeds;

#[test]
fn the_runtime_draws_what_the_evaluator_computes() {
    compare(40, |effect| draw(Effect::new(effect), INPUTS.len()));
}

#[test]
fn the_wgsl_text_draws_what_the_evaluator_computes() {
    compare(40, |effect| draw_wgsl(&effect, INPUTS.len(), &[]));
}

#[test]
fn written_bytecode_draws_what_the_evaluator_computes() {
    compare(40, |effect| {
        let binary = write_bytecode(&effect, Target::Fxb).map_err(|errors| errors.to_string())?;
        draw(Effect::new(compile(binary)?), INPUTS.len())
    });
}

#[test]
fn shrinking_keeps_the_failure_and_drops_the_rest() {
    let has_loop = |source: &str| source.contains("for (") && compile(source).is_ok();
    let whole = (0..)
        .map(program)
        .find(|program| has_loop(&program.source()))
        .expect("some program loops");
    let least = whole.shrink(has_loop).source();
    assert!(has_loop(&least) && !least.contains("sum."), "{least}");
}

fn compare(count: u64, way: impl Fn(CompiledEffect) -> Outcome) {
    let fault = |effect: CompiledEffect| match (evaluate(&effect), way(effect)) {
        (Ok(expected), Ok(actual)) if agree(&expected, &actual) => None,
        (expected, actual) => Some(format!("evaluator: {expected:?}\nGPU: {actual:?}")),
    };
    for seed in seeds(count) {
        let program = program(seed);
        let effect =
            compile(program.source()).unwrap_or_else(|errors| panic!("seed {seed}: {errors}"));
        if fault(effect).is_some() {
            let least = program
                .shrink(|source| compile(source).ok().and_then(fault).is_some())
                .source();
            panic!(
                "seed {seed}:\n{least}{}",
                compile(&least).ok().and_then(fault).unwrap_or_default()
            );
        }
    }
}
