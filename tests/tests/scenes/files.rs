//! The meshes and pictures that a scene names, as people save them.

use fxport_runtime::Result;
use fxport_runtime::scene::{Player, Scene};
use fxport_tests::{Pixels, assert_color, assert_near, device, effect, pixel_shader, succeed};

use crate::{fault, next, picture, player};

/// Shows the texture coordinates, the normal's z and full alpha.
const SHOW: &str = "
    void Place(inout float4 position : POSITION, inout float4 uv : TEXCOORD, float4 normal : NORMAL) {
        uv.z = normal.z;
    }
    float4 Show(float4 value : TEXCOORD) : COLOR { return value; }
    technique { pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Show(); } }";

const CORNERS: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";

fn play_obj(text: &str) -> Result<Player> {
    let folder = succeed(tempfile::tempdir());
    succeed(std::fs::write(folder.path().join("mesh.OBJ"), text));
    let json =
        r#"{"size": [8, 8], "format": "rgba32f", "clear": [0, 0, 0, 0], "mesh": "mesh.OBJ"}"#;
    Player::new(
        device(),
        &Scene::from_json(folder.path().join("scene.json"), json)?,
        &effect(SHOW),
    )
}

#[track_caller]
fn draw_obj(text: &str) -> Pixels {
    next(&mut succeed(play_obj(text)))
}

#[test]
fn an_obj_file_reads_alike_however_it_was_saved() {
    let plain = format!("{CORNERS}vt 0.5 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 4/1/1\n");
    let expected = draw_obj(&plain);
    assert_near(expected.center(), [0.5, 1.0, -1.0, 1.0]);
    for text in [
        plain.replace('\n', "\r"),
        plain.replace('\n', " # a comment\r\n"),
        plain.replace('\n', "#C:\\models\\\n"),
        plain.replace(' ', " \\\r\n\t"),
        plain.replace("vt 0.5 0", "vt 0.5"),
        plain.replace("0.5", "0,5"),
        plain.replace("vt 0.5 0", "vt 0.5 0 1.#QNAN"),
        plain.replace("vn 0 0 1", "vn -1.#IND00 1.#INF -nan(ind)"),
        plain.replace("1/1/1 2/1/1", "-4/-1/-1 -3/-1/-1"),
        format!("\u{FEFF}usemtl\nmtllib\ng\no C:\\models\\\n{plain}l 1 2\nf 1 2\n"),
        format!("{plain}v 1.#INF 0 0\nf 1 2 5\n"),
        format!("{}\x1A", plain.trim_end()),
    ] {
        assert_eq!(draw_obj(&text), expected, "{text:?}");
    }
}

#[test]
fn each_face_of_an_obj_file_has_its_own_attributes() {
    let pixels = draw_obj(&format!(
        "{CORNERS}vt 0.25 0.25\nvn 0 0.6 0.8\nf 1 2 3\nf 1/1/1 3/1/1 4/1/1\n"
    ));
    assert_near(pixels.at(6, 6), [0.0, 0.0, -1.0, 1.0]);
    assert_near(pixels.at(1, 1), [0.25, 0.75, -0.8, 1.0]);
}

#[test]
fn a_model_brings_its_own_buffer_and_may_be_empty() -> Result<()> {
    let folder = succeed(tempfile::tempdir());
    let corners = [-1.0, -1.0, 0.0, 3.0, -1.0, 0.0, -1.0, 3.0, 0.0].map(f32::to_le_bytes);
    let gltf = r#"{"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "mesh.bin"}]}"#;
    succeed(std::fs::write(
        folder.path().join("mesh.bin"),
        corners.as_flattened(),
    ));
    for (name, content, expected) in [
        ("mesh.gltf", gltf, [0.0, 0.0, -1.0, 1.0]),
        ("mesh.x", "xof 0303txt 0032", [0.0; 4]),
    ] {
        succeed(std::fs::write(folder.path().join(name), content));
        let json = format!(
            r#"{{"size": [8, 8], "format": "rgba32f", "clear": [0, 0, 0, 0], "mesh": "{name}"}}"#
        );
        let scene = Scene::from_json(folder.path().join("scene.json"), &json)?;
        assert_near(
            next(&mut Player::new(device(), &scene, &effect(SHOW))?).center(),
            expected,
        );
    }
    Ok(())
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let pixels = draw_obj(&format!("{CORNERS}v 0 0 0\nf 3 5 4 1 2\n"));
    assert_eq!(
        [(4, 1), (1, 4), (7, 4), (4, 6)].map(|(x, y)| pixels.at(x, y)[3]),
        [0.0, 1.0, 1.0, 1.0]
    );
}

#[test]
fn a_fault_in_an_obj_file_names_its_line() {
    for (rest, expected) in [
        ("v 1 two 3", "on line 5, `two` is not a number"),
        (
            "\r\nf 1 2 9",
            "on line 6, a face names a `v` that is absent",
        ),
        (
            "vt 0 0\nf 1/1 2/1 3/-2",
            "on line 6, a face names a `vt` that is absent",
        ),
        ("", "has no faces"),
    ] {
        let text = play_obj(&format!("{CORNERS}{rest}"))
            .expect_err("it should fail")
            .to_string();
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_scenes_paths_may_have_backslashes() -> Result<()> {
    let folder = succeed(tempfile::tempdir());
    succeed(std::fs::create_dir(folder.path().join("art")));
    let source = pixel_shader("sampler Map; float4 main() : COLOR { return tex2D(Map, 0); }");
    let mesh = format!("{CORNERS}f 1 2 3 4");
    for (name, content) in [
        ("art/1.0.ppm", "P3 1 1 5 1 2 3"),
        ("art/m.obj", &mesh),
        ("art/e.fx", &source),
    ] {
        succeed(std::fs::write(folder.path().join(name), content));
    }
    let json = r#"{"draws": [{"effect": "art\\e.fx", "mesh": ".\\art\\m.obj", "textures": {"Map": "art\\1.0.ppm"}}]}"#;
    let scene = Scene::from_json(folder.path().join("scene.json"), json)?;
    assert_color(
        next(&mut Player::new(device(), &scene, &effect(SHOW))?).center(),
        [0.2, 0.4, 0.6, 1.0],
    );
    Ok(())
}

#[test]
fn a_whole_number_may_have_a_point_or_an_exponent() {
    let json = r#"{"version": 1.0, "size": [16.0, 1e1], "technique": 0.0, "targets": {"\"\\": {}, "2.0": {}},
        "mesh": {"attributes": {"POSITION": [[0, 0]]}, "indices": [0.0, 0.00, 0]},
        "draws": [{"repeat": 2.0, "draws": [{"targets": ["2.0"]}]}]}"#;
    assert_eq!(picture(SHOW, json).size(), [16, 10]);
    let text = fault(SHOW, r#"{"size": [16.000, 1.5]}"#);
    assert!(
        text.contains("`1.5`") && text.ends_with("column 21"),
        "{text}"
    );
}

#[test]
fn a_mesh_without_positions_gets_a_warning() {
    let warnings = |semantic: &str| {
        let json = format!(
            r#"{{"mesh": {{"attributes": {{"{semantic}": [[0], [0], [0]]}}}}, "draws": [{{}}, {{}}]}}"#
        );
        Vec::from_iter(
            succeed(player(SHOW, &json))
                .warnings()
                .iter()
                .map(ToString::to_string),
        )
    };
    assert!(
        matches!(&warnings("POSTION")[..], [only] if only.contains("a mesh has no `POSITION`"))
    );
    assert!(warnings("position0").is_empty() && warnings("POSITIONT").is_empty());
}

#[test]
fn limits_count_every_face_and_every_texture_before_any_is_made() {
    let refusal = |json: &str| {
        Scene::from_json("scene.json", json)
            .err()
            .map(|error| error.to_string())
    };
    let noise = |seed| {
        format!(
            r#"{{"textures": {{"T": {{"generate": "noise", "size": [4096, 4096], "seed": {seed}}}}}}}"#
        )
    };
    let draws = |seeds: [u32; 5]| format!(r#"{{"draws": [{}]}}"#, seeds.map(noise).join(","));
    for (json, expected) in [
        (
            r#"{"mesh": {"shape": "cube", "cells": [1024, 1024]}}"#,
            "1048576 cells",
        ),
        (
            r#"{"textures": {"T": {"generate": "sky", "size": [4096, 4096]}}}"#,
            "16777216 texels",
        ),
        (&draws([1, 2, 3, 4, 5]), "together are limited"),
    ] {
        assert!(
            refusal(json).is_some_and(|text| text.contains(expected)),
            "{json}"
        );
    }
    assert_eq!(
        refusal(r#"{"mesh": {"shape": "grid", "cells": [1024, 1024]}}"#),
        None
    );
    assert_eq!(refusal(&draws([1; 5])), None);
}
