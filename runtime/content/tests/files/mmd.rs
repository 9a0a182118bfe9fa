//! MikuMikuDance's PMD and PMX files.

use fxport_content::{Bone, Edge, Result, SphereMode};
use glam::Vec4;

use crate::{assert_fault, assert_near, bytes, corners, decode, dwords, floats, named, words};

const CORNERS: [[f32; 3]; 3] = [[0., 0., 2.], [0., 1., 2.], [1., 0., 2.]];

fn vertex(corner: usize) -> Vec<u8> {
    bytes![floats(&CORNERS[corner]), floats(&[0., 1., 0., 0.25, 0.75])]
}

/// A name in Shift-JIS, with rubbish after its end.
fn field(name: &str, size: usize) -> Vec<u8> {
    let mut field = bytes![encoding_rs::SHIFT_JIS.encode(name).0, [0]];
    field.resize(size, 0xFD);
    field
}

fn pmd_until_toons(indices: u32) -> Vec<u8> {
    let vertex = |corner| bytes![vertex(corner), words(&[0, 0]), [75, corner as u8]];
    let colors = floats(&[1., 0., 0., 0.98, 5., 0., 1., 0., 0., 0., 1.]);
    bytes![
        bytes![
            "Pmd",
            floats(&[1.0]),
            [0; 276],
            dwords(&[3]),
            vertex(0),
            vertex(1),
            vertex(2)
        ],
        bytes![dwords(&[3]), words(&[0, 1, 2])],
        bytes![
            dwords(&[1]),
            colors,
            [1, 1],
            dwords(&[indices]),
            field("肌.bmp*a.sph", 20)
        ],
        bytes![
            words(&[1]),
            field("センター", 20),
            [0; 7],
            floats(&[0., 8., 1.])
        ],
        bytes![words(&[1, 0, 0]), [2], [0; 6], words(&[0, 0])],
        bytes![
            words(&[2]),
            field("base", 20),
            dwords(&[1]),
            [0; 17],
            field("笑い", 20),
            dwords(&[0]),
            [1]
        ],
    ]
}

pub fn pmd_sample() -> Vec<u8> {
    let panels = bytes![[1], words(&[1]), [1], [0; 50], dwords(&[1]), [0; 3]];
    let english = bytes![[1], [b'e'; 276 + 20 + 20 + 50]];
    bytes![
        pmd_until_toons(3),
        panels,
        english,
        [0; 100],
        field("own.bmp", 100),
        [0; 800]
    ]
}

/// Each index has `size` bytes.
pub fn pmx_sample(size: u8, is_utf8: bool) -> Vec<u8> {
    let text = |text: &str| {
        let encoded = if is_utf8 {
            text.into()
        } else {
            words(&Vec::from_iter(text.encode_utf16()))
        };
        bytes![dwords(&[encoded.len() as u32]), encoded]
    };
    let name = |name| bytes![text(name), text("English")];
    let index = |index: i32| index.to_le_bytes()[..size.into()].to_vec();
    let vertex = |corner, blend: Vec<u8>| {
        bytes![
            vertex(corner),
            floats(&[1., 2., 3., 4.]),
            blend,
            floats(&[0.5])
        ]
    };
    let material = |maps: Vec<u8>, indices| {
        let (colors, edge) = (
            floats(&[1., 0., 0., 1., 0., 1., 0., 5., 0., 0., 1.]),
            floats(&[0., 1., 1., 1., 2.]),
        );
        bytes![
            name("髪"),
            colors,
            [0b10101],
            edge,
            maps,
            text("note"),
            dwords(&[indices])
        ]
    };
    let chain = bytes![
        index(0),
        [0; 8],
        dwords(&[2]),
        index(0),
        [1],
        [0; 24],
        index(0),
        [0]
    ];
    let every_field = bytes![
        words(&[0x2F21]),
        index(0),
        index(0),
        [0; 4 + 12 + 24 + 4],
        chain
    ];
    bytes![
        bytes![
            "PMX ",
            floats(&[2.0]),
            [8, is_utf8.into(), 1],
            [size; 6],
            name("model"),
            name("comment"),
            dwords(&[3])
        ],
        vertex(0, bytes![[0], index(1)]),
        vertex(1, bytes![[3], index(0), index(1), floats(&[0.25]), [0; 36]]),
        vertex(
            2,
            bytes![
                [2],
                index(1),
                index(0),
                index(-1),
                index(-1),
                floats(&[0.5, 0.5, 1., 0.])
            ]
        ),
        bytes![
            dwords(&[3]),
            index(0),
            index(1),
            index(2),
            dwords(&[2]),
            text(r"tex\髪.png"),
            text("b.png"),
            dwords(&[2])
        ],
        material(bytes![index(0), index(1), [3, 1, 9]], 3),
        material(bytes![index(-1), index(1), [0, 0], index(1)], 0),
        bytes![
            dwords(&[2]),
            name("根"),
            floats(&[0.; 3]),
            index(-1),
            [0; 4],
            every_field
        ],
        bytes![name("頭"), floats(&[0., 8., 1.]), index(0), [0; 4 + 2 + 12]],
        bytes![
            dwords(&[2]),
            name("R+"),
            [4, 8],
            dwords(&[1]),
            index(0),
            [0; 113],
            name("笑い"),
            [4, 1],
            dwords(&[0])
        ],
    ]
}

#[test]
fn a_pmd_file_gives_its_vertices_bones_and_morphs() -> Result<()> {
    let model = decode("a.pmd", pmd_sample())?;
    assert_eq!(corners(&model), CORNERS);
    assert_eq!(model.vertices[0].uv.to_array(), [0.25, 0.75]);
    assert_eq!(model.edge_factors, [1., 0., 0.]);
    assert_eq!(
        model.extras["BLENDWEIGHT0"][0],
        Vec4::new(0.75, 0.25, 0., 0.)
    );
    assert_eq!(
        model.bones,
        [Bone {
            name: "センター".into(),
            position: [0., 8., 1.].into()
        }]
    );
    assert_eq!(model.morphs, ["笑い"]);
    Ok(())
}

#[test]
fn a_pmd_material_takes_its_flags_from_its_opacity() -> Result<()> {
    let material = &decode("a.pmd", pmd_sample())?.subsets[0].material;
    assert!(
        material.two_sided
            && material.edge.is_drawn
            && !material.casts_shadow
            && !material.receives_shadow
    );
    assert_near(material.ambient, [0., 0., 1.]);
    assert_eq!(
        (&material.texture, &material.toon_map),
        (&named("肌.bmp"), &named("own.bmp"))
    );
    assert_eq!(
        material.sphere_map,
        named("a.sph").zip(Some(SphereMode::Multiply))
    );
    Ok(())
}

#[test]
fn an_old_pmd_file_has_the_stock_toon_maps() -> Result<()> {
    assert_eq!(
        decode("a.pmd", pmd_until_toons(3))?.subsets[0]
            .material
            .toon_map,
        named("toon02.bmp")
    );
    Ok(())
}

#[test]
fn a_pmx_file_reads_alike_in_each_encoding_and_index_size() -> Result<()> {
    let model = decode("a.pmx", pmx_sample(1, false))?;
    assert_eq!(corners(&model), CORNERS);
    assert_eq!(model.edge_factors, [0.5; 3]);
    assert_eq!(model.extras["TEXCOORD1"], [Vec4::new(1., 2., 3., 4.); 3]);
    assert_eq!(model.extras["BLENDINDICES0"], [Vec4::X, Vec4::Y, Vec4::X]);
    assert_eq!(
        model.extras["BLENDWEIGHT0"],
        [[1., 0., 0., 0.], [0.25, 0.75, 0., 0.], [0.5, 0.5, 0., 0.]].map(Vec4::from)
    );
    assert_eq!(
        model.bones[1],
        Bone {
            name: "頭".into(),
            position: [0., 8., 1.].into()
        }
    );
    assert_eq!(model.morphs, ["R+", "笑い"]);
    assert_eq!(decode("a.pmx", pmx_sample(2, true))?, model);
    assert_eq!(decode("a.pmx", pmx_sample(4, false))?, model);
    Ok(())
}

#[test]
fn a_pmx_material_has_its_maps_and_flags() -> Result<()> {
    let model = decode("a.pmx", pmx_sample(1, false))?;
    let [first, second] = [0, 1].map(|subset| &model.subsets[subset].material);
    assert_eq!(
        (&*first.name, first.power, &first.texture),
        ("髪", 5.0, &named(r"tex\髪.png"))
    );
    assert_eq!(
        first.sphere_map,
        named("b.png").zip(Some(SphereMode::SubTexture))
    );
    assert_eq!(
        first.edge,
        Edge {
            is_drawn: true,
            color: Vec4::new(0., 1., 1., 1.),
            size: 2.0
        }
    );
    assert!(
        first.two_sided
            && !first.casts_ground_shadow
            && first.casts_shadow
            && !first.receives_shadow
    );
    assert_eq!(
        (&first.toon_map, &second.toon_map),
        (&named("toon10.bmp"), &named("b.png"))
    );
    assert_eq!((&second.texture, &second.sphere_map), (&None, &None));
    Ok(())
}

#[test]
fn a_fault_names_its_cause() {
    assert_fault(
        decode("a.pmd", pmd_until_toons(6)),
        "material 0 cannot take 6 of the 3 indices",
    );
    assert_fault(
        decode("a.pmd", bytes!["Pmd", [0; 280], [0xFF; 90]]),
        "the PMD file ends early",
    );
    assert_fault(
        decode("a.pmx", pmx_sample(3, true)),
        "an index cannot have 3 bytes",
    );
    assert_fault(decode("a.pmx", pmd_sample()), "does not start with `PMX`");
}
