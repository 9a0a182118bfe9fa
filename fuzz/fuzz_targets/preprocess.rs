//! Macros, conditionals and includes, as far as the preprocessed text.

#![no_main]

use fxport_fuzz::{name, options, show};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Err(errors) = fxport_compiler::preprocess(name(input), input, &options(input)) {
        show(&errors);
    }
});
