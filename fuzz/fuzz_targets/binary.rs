//! Compiled effects, bare shaders and XNA content, listed and translated.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Err(errors) = fxport_compiler::disassemble("input", input) {
        fxport_fuzz::show(&errors);
    }
    fxport_fuzz::convert(input);
});
