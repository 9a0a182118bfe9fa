//! No damage to a file makes a decoder panic, or give a model that a host could not trust.

use fxport_content::Picture;

use crate::{bytes, decode, dwords, floats, gltf, mmd, obj, three_ds, words, x, xnb};

/// The file cut short at each byte, and with each byte changed to values that often mean something.
fn damaged(file: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..file.len()).flat_map(move |at| {
        let changed = move |byte| bytes![file[..at], [byte], file[at + 1..]];
        [0, 0xFF, b'9', file[at] ^ 1, file[at] ^ 4]
            .map(changed)
            .into_iter()
            .chain([file[..at].to_vec()])
    })
}

#[test]
fn a_damaged_model_is_refused_or_sound() {
    for (name, file) in [
        ("text.x", x::sample().into()),
        ("binary.x", x::binary_sample()),
        ("compressed.x", x::compressed_sample()),
        ("a.glb", gltf::skinned_sample()),
        ("a.pmd", mmd::pmd_sample()),
        ("a.pmx", mmd::pmx_sample(1, false)),
        ("a.3ds", three_ds::sample([1, 3], 1)),
        ("a.obj", obj::SAMPLE.into()),
    ] {
        for model in damaged(&file).filter_map(|file| decode(name, file).ok()) {
            let count = model.vertices.len();
            assert!(
                model.indices.iter().all(|&index| (index as usize) < count),
                "{name}"
            );
            assert!(
                model.extras.values().all(|values| values.len() == count),
                "{name}"
            );
            assert!(
                model
                    .vertices
                    .iter()
                    .all(|vertex| vertex.normal.is_normalized()),
                "{name}"
            );
            assert!(
                model
                    .subsets
                    .iter()
                    .flat_map(|subset| subset.indices.clone())
                    .eq(0..model.indices.len() as u32)
            );
        }
    }
}

#[test]
fn a_damaged_picture_is_refused_or_decoded() {
    let dib = bytes![dwords(&[40, 1, 1]), words(&[1, 24]), [0; 24], [1, 2, 3, 0]];
    let dds = bytes![
        "DDS ",
        dwords(&[124, 0x1007, 4, 4]),
        [0; 56],
        dwords(&[32, 4]),
        "DXT1",
        [0; 40],
        [7; 8]
    ];
    for file in [
        bytes!["P3 2 1 255  255 0 0  0 0 255"],
        bytes!["Pf\n1 1\n-1\n", floats(&[0.5])],
        bytes![
            "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n",
            [9, 9, 9, 128]
        ],
        bytes![[0, 0, 10], [0; 9], words(&[2, 1]), [24, 0], [0x81, 1, 2, 3]],
        bytes!["BM", dwords(&[58, 0, 54]), dib],
        dds,
        xnb::file(5, "Texture2D", &[4, 2, 1, 2], &[&[7; 8], &[7; 8]]),
    ] {
        assert!(Picture::decode(&file).is_ok(), "{}", file.escape_ascii());
        assert!(
            damaged(&file)
                .filter(|file| Picture::decode(file).is_err())
                .count()
                > 0
        );
    }
}
