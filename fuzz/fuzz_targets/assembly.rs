//! The inside of an `asm` block.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let state: &[u8] = if input.starts_with(b"v") {
        b"VertexShader"
    } else {
        b"PixelShader"
    };
    fxport_fuzz::convert(
        &[
            b"technique T { pass { ",
            state,
            b" = asm {\n",
            input,
            b"\n}; } }",
        ]
        .concat(),
    );
});
