//! Reads tiny files that the tests build, whole and damaged.

mod damage;
mod gltf;
mod mmd;
mod obj;
mod three_ds;
mod x;
mod xnb;

use std::io::ErrorKind;

use fxport_content::{Map, Model, Result};
use glam::Vec3;

/// Decodes a file that has these neighbours.
fn decode_with(name: &str, file: impl AsRef<[u8]>, neighbours: &[(&str, &[u8])]) -> Result<Model> {
    Model::decoder(name.as_ref()).expect("the name is a model's")(file.as_ref(), &mut |name| {
        let found = neighbours.iter().find(|(own, _)| *own == name);
        found
            .map(|(_, content)| content.to_vec())
            .ok_or(ErrorKind::NotFound.into())
    })
}

fn decode(name: &str, file: impl AsRef<[u8]>) -> Result<Model> {
    decode_with(name, file, &[])
}

#[track_caller]
fn assert_fault(result: Result<Model>, expected: &str) {
    let text = result.expect_err("it should fail").to_string();
    assert!(text.contains(expected), "{text}");
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(
        found.abs_diff_eq(expected.into(), 1e-5),
        "{found} is not {expected:?}"
    );
}

/// The position of each corner of each triangle.
fn corners(model: &Model) -> Vec<[f32; 3]> {
    model
        .indices
        .iter()
        .map(|&index| model.vertices[index as usize].position.to_array())
        .collect()
}

fn named(name: &str) -> Option<Map> {
    Some(Map::File(name.into()))
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}

fn words(numbers: &[u16]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}

fn dwords(numbers: &[u32]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}

/// Joins any pieces that are bytes.
macro_rules! bytes {
    ($($piece:expr),* $(,)?) => { [$(AsRef::<[u8]>::as_ref(&$piece)),*].concat() };
}
use bytes;
