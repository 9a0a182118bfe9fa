//! glTF and `.glb` files.

use fxport_content::{Map, Model, Result};
use glam::Vec4;
use serde_json::{Value, json};

use crate::{
    assert_fault, assert_near, bytes, corners, decode, decode_with, dwords, floats, named,
};

/// A square at z = 1 that faces +z, as a strip.
fn buffer() -> Vec<u8> {
    let vertex = |x, y| floats(&[x, y, 1., 0., 0., 1., 1., 0., 0., 1.]);
    bytes![
        vertex(0., 0.),
        vertex(1., 0.),
        vertex(0., 1.),
        vertex(1., 1.),
        [0, 1, 2, 3],
        [255, 0, 0, 0].repeat(4)
    ]
}

/// The document, with the value at each JSON pointer set.
fn document(changes: &[(&str, Value)]) -> String {
    let interleaved = |offset, shape| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": shape});
    let mut document = json!({
        "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1], "scale": [2, 1, 1]}, {"mesh": 0, "translation": [1, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TANGENT": 2}, "indices": 3, "material": 0}]}],
        "accessors": [
            interleaved(0, "VEC3"), interleaved(12, "VEC3"), interleaved(24, "VEC4"),
            {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"},
            {"bufferView": 2, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"},
            {"componentType": 5121, "count": 4, "type": "VEC4"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 160, "byteStride": 40},
            {"buffer": 0, "byteOffset": 160, "byteLength": 4},
            {"buffer": 0, "byteOffset": 164, "byteLength": 16},
        ],
        "buffers": [{}],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5], "baseColorTexture": {"index": 0}, "roughnessFactor": 0.5},
            "normalTexture": {"index": 1}, "emissiveTexture": {"index": 2}, "doubleSided": true,
        }],
        "textures": [{"source": 0}, {"source": 1}, {"source": 2}],
        "images": [{"bufferView": 1}, {"uri": "my%20bumps.png"}, {"uri": "data:image/png;base64,AQI="}],
    });
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').expect("it is a pointer");
        document.pointer_mut(parent).expect("the parent is there")[key] = value.clone();
    }
    document.to_string()
}

fn packed(changes: &[(&str, Value)]) -> Vec<u8> {
    let (json, buffer) = (document(changes), buffer());
    bytes![
        "glTF",
        dwords(&[2, 0, json.len() as u32]),
        "JSON",
        json,
        dwords(&[buffer.len() as u32]),
        "BIN\0",
        buffer
    ]
}

fn changed(changes: &[(&str, Value)]) -> Result<Model> {
    decode("a.glb", packed(changes))
}

/// Its one joint is the outer node.
pub fn skinned_sample() -> Vec<u8> {
    packed(&[
        ("/skins", json!([{"joints": [0]}])),
        ("/nodes/0/name", json!("Hip")),
        ("/nodes/0/translation", json!([0, 5, 7])),
        ("/nodes/1/skin", json!(0)),
        (
            "/meshes/0/primitives/0/attributes",
            json!({"POSITION": 0, "WEIGHTS_0": 4, "JOINTS_0": 5}),
        ),
    ])
}

#[test]
fn nodes_place_a_mesh_and_it_is_mirrored_to_face_the_camera() -> Result<()> {
    let model = changed(&[])?;
    assert_eq!(
        corners(&model),
        [[2., 0., -1.], [2., 1., -1.], [4., 0., -1.]]
    );
    assert_near(model.vertices[0].normal, [0., 0., -1.]);
    assert_near(model.vertices[0].tangent, [1., 0., 0.]);
    assert_near(model.vertices[0].binormal, [0., -1., 0.]);
    Ok(())
}

#[test]
fn front_faces_stay_clockwise_in_a_strip_and_under_a_mirror() -> Result<()> {
    for scale in [1, -1] {
        let primitives = json!([{"attributes": {"POSITION": 0}, "mode": 5}, {"attributes": {"POSITION": 0}, "mode": 1}]);
        let model = changed(&[
            ("/meshes/0/primitives", primitives),
            ("/nodes/0/scale", json!([scale, 1, 1])),
        ])?;
        // Without normals, the two triangles share no vertex.
        assert_eq!(
            (
                model.indices.len(),
                model.vertices.len(),
                model.subsets.len()
            ),
            (6, 6, 1)
        );
        model
            .vertices
            .iter()
            .for_each(|vertex| assert_near(vertex.normal, [0., 0., -1.]));
    }
    Ok(())
}

#[test]
fn a_buffer_may_be_a_file_of_its_own() -> Result<()> {
    let json = document(&[("/buffers/0/uri", json!("the%20data.bin"))]);
    assert_eq!(
        decode_with("a.gltf", &json, &[("the data.bin", &buffer())])?,
        changed(&[])?
    );
    assert_fault(
        decode("a.gltf", &json),
        "its buffer `the data.bin` cannot be read",
    );
    Ok(())
}

#[test]
fn a_sparse_morph_with_a_weight_moves_its_vertices() -> Result<()> {
    let indices = json!({"bufferView": 1, "byteOffset": 2, "componentType": 5121});
    let model = changed(&[
        ("/accessors/5/type", json!("VEC3")),
        (
            "/accessors/5/sparse",
            json!({"count": 1, "indices": indices, "values": {"bufferView": 1}}),
        ),
        ("/meshes/0/primitives/0/targets", json!([{"POSITION": 5}])),
        ("/meshes/0/weights", json!([0.5])),
    ])?;
    assert_eq!(
        corners(&model),
        [[2., 0., -1.], [2., 1.5, -2.], [4., 0., -1.]]
    );
    Ok(())
}

#[test]
fn joints_alone_place_a_skinned_mesh() -> Result<()> {
    let model = decode("a.glb", skinned_sample())?;
    assert_eq!(
        corners(&model),
        [[0., 5., -8.], [0., 6., -8.], [2., 5., -8.]]
    );
    assert_eq!(model.extras["BLENDWEIGHT0"][0], Vec4::X);
    assert_eq!(
        (&*model.bones[0].name, model.bones[0].position),
        ("Hip", [0., 5., -7.].into())
    );
    Ok(())
}

#[test]
fn a_material_keeps_its_pictures_wherever_they_lie() -> Result<()> {
    let material = &changed(&[])?.subsets[0].material;
    assert_eq!(
        (material.diffuse, material.power, material.two_sided),
        (Vec4::new(1., 0., 0., 1.), 30.0, true)
    );
    assert_eq!(material.texture, Some(Map::Embedded([0, 1, 2, 3].into())));
    assert_eq!(material.normal_map, named("my bumps.png"));
    assert_eq!(material.emissive_map, Some(Map::Embedded([1, 2].into())));
    assert_eq!(
        changed(&[("/materials/0/alphaMode", json!("BLEND"))])?.subsets[0]
            .material
            .diffuse
            .w,
        0.5
    );
    Ok(())
}

#[test]
fn a_fault_names_its_cause() {
    for (pointer, value, expected) in [
        (
            "/accessors/0/count",
            json!(5),
            "accessor 0 runs past the end",
        ),
        (
            "/accessors/1/count",
            json!(3),
            "3 of `NORMAL` for 4 positions",
        ),
        (
            "/accessors/3/bufferView",
            json!(2),
            "names vertex 255, but has only 4",
        ),
        ("/accessors/0/count", json!(u64::MAX), "each repeat counted"),
        (
            "/bufferViews/0/byteOffset",
            json!(99),
            "buffer view 0 runs past the end",
        ),
        ("/nodes/1/children", json!([0]), "node 0 has two parents"),
        ("/nodes/1/mesh", json!(3), "names mesh 3, but has only 1"),
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "needs `KHR_draco_mesh_compression`",
        ),
    ] {
        assert_fault(changed(&[(pointer, value)]), expected);
    }
}
