//! The text of a `Script` annotation, on the effect, a technique and a pass.

#![no_main]

use fxport_compiler::{Options, compile};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let text = input
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace(['\n', '\r'], " ");
    let script = format!("< string Script = \"{text}\"; >");
    let source = format!(
        "float Standards : STANDARDSGLOBAL {script};
        float4 Color; float Depth; int Count; string Text;
        texture Scene : RENDERCOLORTARGET; texture Z : RENDERDEPTHSTENCILTARGET; texture Plain;
        technique Main {script} {{ pass First {script} {{ }} pass Second {{ }} }}"
    );
    match compile("input.fx", source, &Options::new()) {
        Ok(effect) => fxport_fuzz::show(&effect.warnings()),
        Err(errors) => fxport_fuzz::show(&errors),
    }
});
