//! A model in each format. Every file that it names holds what follows the input's last form feed.

#![no_main]

use fxport_content::Model;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let neighbour = input
        .rsplit(|&byte| byte == b'\x0C')
        .next()
        .unwrap_or_default();
    for name in [
        "input.x",
        "input.gltf",
        "input.3ds",
        "input.pmx",
        "input.pmd",
        "input.obj",
    ] {
        let decode = Model::decoder(name.as_ref()).expect("the name is a model's");
        let Ok(model) = decode(input, &mut |_| Ok(neighbour.into())) else {
            continue;
        };
        assert!(
            model
                .attributes()
                .values()
                .all(|values| values.len() == model.vertices.len())
        );
        assert!(
            model
                .indices
                .iter()
                .all(|&index| (index as usize) < model.vertices.len())
        );
        let drawn = model
            .subsets
            .iter()
            .flat_map(|subset| subset.indices.clone());
        assert!(drawn.eq(0..model.indices.len() as u32));
    }
});
