//! DirectX's `.x` files.

use fxport_content::{EffectDefault, Model, Result, SphereMode};
use glam::{Vec2, Vec4};

use crate::{assert_fault, assert_near, bytes, corners, decode, dwords, floats, named, words};

const TRIANGLE: &str = "3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;;";
const SQUARE: &str = "4; 0;0;0;, 0;1;0;, 1;1;0;, 1;0;0;; 2; 3;0,1,2;, 3;0,2,3;;";
const RED: &str = "1;0;0;0.5;; 8; 0;1;0;; 0;0;1;;";

fn file(objects: &str) -> String {
    format!("xof 0303txt 0032\n{objects}")
}

fn text(objects: &str) -> Result<Model> {
    decode("a.X", file(objects))
}

fn moved(x: f32, scale: f32) -> String {
    format!("FrameTransformMatrix {{ {scale},0,0,0, 0,1,0,0, 0,0,1,0, {x},0,0,1;; }}")
}

pub fn sample() -> String {
    file(&format!(
        r#"template Own {{ <01234567-89AB-CDEF-0123-456789ABCDEF> DWORD n; array FLOAT v[n]; [...] }}
        Material Red {{ {RED} TextureFileName {{ "C:\\art\\a.bmp*b.SPA"; }}
            EffectInstance {{ "glass.fx"; EffectParamFloats {{ "Tint"; 2; 0.5, 2; }}
                EffectParamDWord {{ "Count"; 4294967295; }} EffectParamString {{ "Map"; "sky\a.dds"; }} }} }}
        Frame 3 legs {{ // A comment {{
            {} Mesh {{ {SQUARE} # Another }}
                MeshNormals {{ 2; 0;0;-1;, 0;2;0;; 2; 3;0,0,0;, 3;1,1,1;; }}
                MeshTextureCoords {{ 4; 0;1;, 0;0;, 1;0;, 1;1;; }}
                MeshVertexColors {{ 1; 2; 0;1;0;1;; }}
                FVFData {{ 258; 8; 0,0, 0,0, 1065353216,1073741824, 0,0; }}
                DeclData {{ 2; 14;0;6;0;, 4;0;10;1;; 8; 513,4294901760, 0,0, 0,0, 0,0; }}
                SkinWeights {{ "Hip"; 1; 2; 0.25; 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,-3,0,1;; }}
                SkinWeights {{ "Knee"; 1; 2; 0.75; 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;; }}
                MeshMaterialList {{ 3; 2; 2,0; {{ Red }} Material {{ {RED} }} Material Last {{ {RED} }} }}
            }} }}"#,
        moved(10.0, 1.0)
    ))
}

fn binary_body(float_list: impl Fn(&[f32]) -> Vec<u8>) -> Vec<u8> {
    let counted = |token, text: &str| bytes![words(&[token]), dwords(&[text.len() as u32]), text];
    let open = |template| bytes![counted(1, template), words(&[10])];
    let integers = |list: &[u32]| bytes![words(&[6]), dwords(&[list.len() as u32]), dwords(list)];
    let reals = |list: &[f32]| bytes![words(&[7]), dwords(&[list.len() as u32]), float_list(list)];
    bytes![
        bytes![
            words(&[31]),
            open("Own"),
            words(&[5]),
            [11; 16],
            words(&[41]),
            counted(1, "n"),
            words(&[20, 11])
        ],
        bytes![
            open("Mesh"),
            integers(&[3]),
            reals(&[0., 0., 0., 0., 1., 0., 1., 0., 0.]),
            integers(&[1, 3, 0, 1, 2])
        ],
        bytes![
            open("MeshMaterialList"),
            integers(&[1, 1, 0]),
            open("Material")
        ],
        reals(&[1., 0., 0., 0.5, 8., 0., 1., 0., 0., 0., 1.]),
        bytes![
            open("TextureFilename"),
            counted(2, "a.dds"),
            words(&[20, 11, 11, 11, 11])
        ],
    ]
}

pub fn binary_sample() -> Vec<u8> {
    bytes!["xof 0303bin 0032", binary_body(floats)]
}

/// Each block comes with its unpacked size.
fn compressed(form: &str, blocks: &[(usize, Vec<u8>)]) -> Vec<u8> {
    let block = |(size, data): &(usize, Vec<u8>)| {
        bytes![words(&[*size as u16, data.len() as u16 + 2]), "CK", data]
    };
    let size = 16 + blocks.iter().map(|&(size, _)| size as u32).sum::<u32>();
    bytes![
        "xof 0303",
        form,
        "0032",
        dwords(&[size]),
        Vec::from_iter(blocks.iter().flat_map(block))
    ]
}

fn deflated(data: &[u8]) -> (usize, Vec<u8>) {
    (data.len(), miniz_oxide::deflate::compress_to_vec(data, 6))
}

pub fn compressed_sample() -> Vec<u8> {
    compressed(
        "bzip",
        &Vec::from_iter(binary_body(floats).chunks(100).map(deflated)),
    )
}

#[test]
fn all_four_forms_read_alike() -> Result<()> {
    let material = format!(r#"Material {{ {RED} TextureFilename {{ "a.dds"; }} }}"#);
    let objects = format!("Mesh {{ {TRIANGLE} MeshMaterialList {{ 1; 1; 0; {material} }} }}");
    let expected = text(&objects)?;
    assert_eq!(
        corners(&expected),
        [[0., 0., 0.], [0., 1., 0.], [1., 0., 0.]]
    );
    let doubles = binary_body(|list| {
        list.iter()
            .flat_map(|&own| f64::from(own).to_le_bytes())
            .collect()
    });
    let packed_text = compressed("tzip", &[deflated(objects.as_bytes())]);
    for file in [
        binary_sample(),
        bytes!["xof 0302bin 0064", doubles],
        compressed_sample(),
        packed_text,
    ] {
        assert_eq!(decode("a.x", file)?, expected);
    }
    Ok(())
}

#[test]
fn a_compressed_block_copies_from_the_one_before() -> Result<()> {
    // A final block with fixed codes, which copies 3 bytes from 3 back.
    let copy = (3, vec![0x03, 0x22, 0x00]);
    let blocks = [
        deflated(b"Mesh { 1; 5;7;"),
        deflated(b"9; 1; 3; 0, 0,"),
        copy,
        deflated(b"}"),
    ];
    assert_eq!(
        corners(&decode("a.x", compressed("tzip", &blocks))?),
        [[5., 7., 9.]; 3]
    );
    Ok(())
}

#[test]
fn a_file_without_meshes_is_an_empty_model() -> Result<()> {
    assert_eq!(text("")?, Model::default());
    assert_eq!(
        text("Header { 1; 0; 1; } Mesh { 0; ; 0; ; }")?.bounds(),
        None
    );
    Ok(())
}

#[test]
fn frames_place_meshes_from_the_inside_out() -> Result<()> {
    let (outer, inner) = (moved(10.0, 2.0), moved(1.0, 1.0));
    let model = text(&format!(
        "Mesh Sail {{ {TRIANGLE} }} Frame {{ {outer} {{Sail}} Frame {{ {{Sail}} {inner} }} }}"
    ))?;
    assert_eq!(
        Vec::from_iter(corners(&model).iter().map(|[x, ..]| *x)),
        [10., 10., 12., 12., 12., 14.]
    );
    assert_eq!(
        model.bounds(),
        Some([[10., 0., 0.].into(), [14., 1., 0.].into()])
    );
    assert_eq!(model.subsets[1].indices, 3..6);
    Ok(())
}

#[test]
fn a_frame_that_mirrors_keeps_the_order_of_corners() -> Result<()> {
    let normals = "MeshNormals { 1; 1;1;0;; 1; 3;0,0,0;; }";
    let model = text(&format!(
        "Frame {{ {} Mesh {{ {TRIANGLE} {normals} }} }}",
        moved(0.0, -0.75)
    ))?;
    assert_eq!(model.indices, [0, 1, 2]);
    assert_near(model.vertices[0].normal, [-0.8, 0.6, 0.0]);
    Ok(())
}

#[test]
fn a_vertex_is_copied_whole_for_a_second_normal() -> Result<()> {
    let model = decode("a.x", sample())?;
    assert_eq!(model.indices, [4, 5, 3, 0, 1, 2]);
    assert_near(model.vertices[2].normal, [0., 0., -1.]);
    assert_near(model.vertices[5].normal, [0., 1., 0.]);
    for index in [2, 5] {
        assert_eq!(
            (model.vertices[index].uv, model.vertices[index].color),
            (Vec2::X, Vec4::new(0., 1., 0., 1.))
        );
        assert_eq!(model.extras["TEXCOORD1"][index], Vec4::new(1., 2., 0., 1.));
    }
    Ok(())
}

#[test]
fn declared_tangents_are_kept_and_others_derived() -> Result<()> {
    let model = decode("a.x", sample())?;
    assert_near(model.vertices[0].tangent, [-1., 0., 0.]);
    assert_near(model.vertices[1].tangent, [1., 0., 0.]);
    assert_near(model.vertices[1].binormal, [0., -1., 0.]);
    assert_eq!(model.attributes()["COLOR1"][0], Vec4::new(1., 0., 0., 1.));
    Ok(())
}

#[test]
fn a_skinned_mesh_keeps_its_weights_with_the_heaviest_first() -> Result<()> {
    let model = decode("a.x", sample())?;
    assert_eq!(
        model.extras["BLENDWEIGHT0"][2],
        Vec4::new(0.75, 0.25, 0., 0.)
    );
    assert_eq!(model.extras["BLENDINDICES0"][2], Vec4::X);
    assert_eq!(
        (&*model.bones[0].name, model.bones[0].position),
        ("Hip", [10., 3., 0.].into())
    );
    Ok(())
}

#[test]
fn bones_place_a_skinned_mesh_unless_they_were_saved_in_motion() -> Result<()> {
    let weights = |bone, x| {
        format!(r#"SkinWeights {{ "{bone}"; 0; 1,0,0,0, 0,1,0,0, 0,0,1,0, {x},0,0,1;; }}"#)
    };
    let mesh = format!(
        "Frame {{ {} Mesh {{ {TRIANGLE} {} {} }} }}",
        moved(50.0, 1.0),
        weights("A", -1),
        weights("B", -3)
    );
    for (bend, expected) in [(2.0, 10.0), (4.0, 50.0)] {
        let model = text(&format!(
            "{mesh} Frame A {{ {} Frame B {{ {} }} }}",
            moved(11.0, 1.0),
            moved(bend, 1.0)
        ))?;
        assert_eq!(
            (model.vertices[0].position.x, model.bones[1].position.x),
            (expected, expected + 3.0)
        );
    }
    Ok(())
}

#[test]
fn each_material_has_a_subset_with_its_textures_and_effect() -> Result<()> {
    let model = decode("a.x", sample())?;
    assert_eq!(
        Vec::from_iter(model.subsets.iter().map(|subset| subset.indices.clone())),
        [0..3, 3..3, 3..6]
    );
    let red = &model.subsets[0].material;
    assert_eq!((red.diffuse, red.power), (Vec4::new(1., 0., 0., 0.5), 8.0));
    assert_eq!(
        [red.specular, red.emissive].map(|color| color.to_array()),
        [[0., 1., 0.], [0., 0., 1.]]
    );
    assert_eq!(red.texture, named(r"C:\art\a.bmp"));
    assert_eq!(red.sphere_map, named("b.SPA").zip(Some(SphereMode::Add)));
    let effect = red.effect.as_ref().expect("it names an effect");
    let defaults = [
        ("Tint".into(), EffectDefault::Floats(vec![0.5, 2.0])),
        ("Count".into(), EffectDefault::Dword(u32::MAX)),
        ("Map".into(), EffectDefault::String(r"sky\a.dds".into())),
    ];
    assert_eq!(
        (&*effect.file, &effect.defaults[..]),
        ("glass.fx", &defaults[..])
    );
    Ok(())
}

#[test]
fn the_last_entry_of_a_short_material_list_repeats() -> Result<()> {
    let list = format!("MeshMaterialList {{ 2; 1; 1; Material {{ {RED} }} Material {{ {RED} }} }}");
    assert_eq!(
        text(&format!("Mesh {{ {SQUARE} {list} }}"))?.subsets[1].indices,
        0..6
    );
    Ok(())
}

#[test]
fn names_may_be_shift_jis_or_western() -> Result<()> {
    // The second bytes of the Japanese letters are a backslash and a brace.
    for (name, expected) in [
        (&b"\x95\x5C\x96\x7B"[..], "表本"),
        (b"caf\xE9", "café"),
        ("空".as_bytes(), "空"),
    ] {
        let start = file(&format!(
            "Mesh {{ {TRIANGLE} MeshMaterialList {{ 1; 1; 0; Material "
        ));
        let model = decode(
            "a.x",
            bytes![
                start,
                name,
                " {",
                RED,
                "TextureFilename { \"",
                name,
                "\"; } } } }"
            ],
        )?;
        let material = &model.subsets[0].material;
        assert_eq!(
            (&*material.name, &material.texture),
            (expected, &named(expected))
        );
    }
    Ok(())
}

#[test]
fn a_fault_names_its_cause() {
    assert_fault(decode("a.x", "v 0 0 0"), "does not start with `xof `");
    assert_fault(
        text("Mesh { 1;\n0;two;0;; }"),
        "on line 3, `two` is no number",
    );
    assert_fault(
        text("Mesh { 4000000000; 0;0;0;; }"),
        "a `Mesh` has too few numbers",
    );
    assert_fault(
        text("Mesh { 1; 0;0;0;; 1; 3;0,0,7;; }"),
        "names vertex 7, but has only 1",
    );
    assert_fault(text("Frame { Mesh { 1;"), "ends inside a `Mesh`");
    assert_fault(
        text("Frame Loop { {Loop} } Frame { {Loop} }"),
        "depth of the model's frames",
    );
    assert_fault(
        decode("a.x", compressed("tzip", &[(9, vec![0xFF; 4])])),
        "block is damaged",
    );
    assert_fault(
        decode("a.x", bytes!["xof 0303bzip0032", [0xFF; 4]]),
        "unpacked size",
    );
}

#[test]
fn references_cannot_make_a_small_file_endless() {
    let doubled = |level| format!("Frame F{} {{ {{F{level}}} {{F{level}}} }}", level + 1);
    assert_fault(
        text(&format!(
            "Frame F0 {{ }} {}",
            String::from_iter((0..60).map(doubled))
        )),
        "each repeat counted",
    );
}
