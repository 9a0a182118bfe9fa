//! A picture in any format.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = fxport_content::Picture::decode(input);
});
