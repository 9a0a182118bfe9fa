//! Scene files, parsed and checked but not drawn.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Err(error) = fxport_runtime::scene::Scene::from_json("scene.json", input) {
        assert!(error.to_string().starts_with("scene.json: "));
    }
});
