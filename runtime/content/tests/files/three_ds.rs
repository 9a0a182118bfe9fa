//! 3D Studio's `.3ds` files.

use std::f32::consts::FRAC_1_SQRT_2;

use fxport_content::Result;
use glam::Vec4;

use crate::{assert_fault, assert_near, bytes, corners, decode, dwords, floats, named, words};

fn chunk(kind: u16, content: Vec<u8>) -> Vec<u8> {
    bytes![words(&[kind]), dwords(&[content.len() as u32 + 6]), content]
}

/// A floor that faces +z and a wall that faces -y. They meet along the x axis, but share no vertex.
pub fn sample(groups: [u32; 2], red_face: u16) -> Vec<u8> {
    let positions = floats(&[
        0., 0., 0., 0., -1., 0., 1., 0., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.,
    ]);
    let details = bytes![
        chunk(0x4130, bytes!["Red\0", words(&[1, red_face])]),
        chunk(0x4150, dwords(&groups))
    ];
    let mesh = bytes![
        chunk(0x4110, bytes![words(&[6]), positions]),
        chunk(0x4140, bytes![words(&[6]), floats(&[0.25; 12])]),
        chunk(0x4120, bytes![words(&[2, 0, 1, 2, 7, 3, 4, 5, 7]), details]),
    ];
    let material = bytes![
        chunk(0xA000, bytes!["Red\0"]),
        chunk(0xA050, chunk(0x30, words(&[25]))),
        chunk(0xA020, chunk(0x11, vec![255, 0, 0])),
        chunk(
            0xA200,
            bytes![
                chunk(0x30, words(&[100])),
                chunk(0xA300, bytes!["BRICK.TGA\0"])
            ]
        ),
    ];
    chunk(
        0x4D4D,
        chunk(
            0x3D3D,
            bytes![
                chunk(0x4000, bytes!["Step\0", chunk(0x4100, mesh)]),
                chunk(0xAFFF, material)
            ],
        ),
    )
}

#[test]
fn z_becomes_up_and_faces_stay_in_front() -> Result<()> {
    let model = decode("a.3DS", sample([1, 2], 1))?;
    assert_eq!(
        corners(&model)[..3],
        [[0., 0., 0.], [0., 1., 0.], [1., 0., 0.]]
    );
    assert_eq!(model.vertices[0].uv.to_array(), [0.25, 0.75]);
    Ok(())
}

#[test]
fn faces_are_smoothed_where_they_share_a_group() -> Result<()> {
    let (flat, smooth) = ([0., 0., -1.], [0., FRAC_1_SQRT_2, -FRAC_1_SQRT_2]);
    for (groups, expected) in [([1, 2], flat), ([0, 0], flat), ([3, 2], smooth)] {
        let model = decode("a.3ds", sample(groups, 1))?;
        assert_near(model.vertices[model.indices[0] as usize].normal, expected);
    }
    Ok(())
}

#[test]
fn faces_without_a_material_are_a_subset_of_their_own() -> Result<()> {
    let model = decode("a.3ds", sample([1, 1], 1))?;
    let red = &model.subsets[0].material;
    assert_eq!(
        (red.diffuse, &red.texture),
        (Vec4::new(1., 0., 0., 0.75), &named("BRICK.TGA"))
    );
    assert_eq!(
        (
            model.subsets[1].indices.clone(),
            model.subsets[1].material.diffuse
        ),
        (3..6, Vec4::ONE)
    );
    Ok(())
}

#[test]
fn a_fault_names_its_cause() {
    assert_fault(
        decode("a.3ds", sample([1, 1], 2)),
        "names face 2, but has only 2",
    );
    assert_fault(
        decode("a.3ds", &sample([1, 1], 1)[..90]),
        "the 3DS file ends early",
    );
}
