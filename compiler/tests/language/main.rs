//! What source text means, seen through the compiler's results. Nothing here needs a GPU.

mod cg;
mod diagnostics;
mod effects;
mod files;
mod linking;
mod messages;
mod rules;
mod scripts;
mod values;

use fxport_compiler::{CompiledEffect, Options, TranslateOptions, translate};
use serde_json::Value;

fn compile_as(name: &str, source: &str) -> CompiledEffect {
    fxport_compiler::compile(name, source, &Options::new())
        .unwrap_or_else(|diagnostics| panic!("{diagnostics}"))
}

fn reflection_of(name: &str, source: &str) -> Value {
    serde_json::to_value(compile_as(name, source).reflect().unwrap()).unwrap()
}

fn reflection(source: &str) -> Value {
    reflection_of("test.fx", source)
}

/// The default of the last parameter that `declarations` declares.
fn last_default(name: &str, declarations: &str) -> Vec<f64> {
    let reflection = reflection_of(name, &format!("{declarations} technique {{}}"));
    let default = &reflection["parameters"].as_array().unwrap().last().unwrap()["default"];
    default
        .as_array()
        .unwrap()
        .iter()
        .map(|number| number.as_f64().unwrap())
        .collect()
}

fn wgsl(effect: &CompiledEffect) -> String {
    let translation = translate(effect, &TranslateOptions::new())
        .unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
    translation
        .pass(0, 0)
        .unwrap()
        .iter()
        .filter_map(|file| file.text())
        .collect()
}
