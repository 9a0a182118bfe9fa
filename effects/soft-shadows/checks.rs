//! The light across a straight shadow edge, against the share of a disc that lies beyond a line.

use std::f32::consts::PI;

use fxport_gallery::kit::{Bitmap, Viewpoint, cube, placement};
use fxport_gallery::soft_shadows::Shadows;
use fxport_tests::device;
use glam::{Vec3, vec3};

use crate::compare::{assert_close, float_canvas, read};

const SIDE: i32 = 64;

#[test]
fn mean_light_is_the_lit_share_of_the_disc() {
    for picture in edge() {
        for x in 0..SIDE {
            let s = radii_from_the_edge(x).clamp(-1.0, 1.0);
            let mean = (0..SIDE).map(|y| picture.at(x, y).x).sum::<f32>() / SIDE as f32;
            assert_close(mean, 0.5 + (s.asin() + s * (1.0 - s * s).sqrt()) / PI, 0.02);
        }
    }
}

#[test]
fn skipping_samples_loses_only_slivers() {
    let [adaptive, fixed] = edge();
    let mut penumbra = Vec::new();
    for (x, y) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
        let difference = (adaptive.at(x, y).x - fixed.at(x, y).x).abs();
        if radii_from_the_edge(x).abs() > 1.02 {
            assert_eq!(difference, 0.0, "at ({x}, {y})");
        } else {
            assert_close(difference, 0.0, 8.0 / 64.0);
            penumbra.push(difference);
        }
    }
    let mean = penumbra.iter().sum::<f32>() / penumbra.len() as f32;
    assert!(mean > 0.0 && mean < 1.0 / 255.0, "{mean}");
}

/// The picture is four radii wide, with the edge in the middle.
fn radii_from_the_edge(column: i32) -> f32 {
    (column - SIDE / 2) as f32 / (SIDE / 4) as f32
}

/// A floor under a roof that ends at x = 0, lit and seen from straight above, by both techniques.
fn edge() -> [Bitmap; 2] {
    let slab = |x, y| {
        (
            cube(device()).unwrap(),
            placement(vec3(x, y, 0.0), vec3(2.0, 0.01, 2.0)),
            Vec3::ONE,
        )
    };
    let solids = [slab(0.0, -0.01), slab(-2.0, 0.5)];
    let mut shadows = Shadows::new(device()).unwrap();
    shadows.effect.set("LightColor", [1, 1, 1]).unwrap();
    shadows.effect.set("AmbientColor", [0, 0, 0]).unwrap();
    shadows.effect.set("Gloss", 0).unwrap();
    // The map is two units wide, so the disc's radius is 0.2.
    shadows.effect.set("Softness", 0.1).unwrap();
    shadows.cast(&solids, Vec3::Y, 1.0).unwrap();
    ["Adaptive", "Fixed"].map(|technique| {
        let canvas = float_canvas([SIDE as u32; 2]);
        shadows
            .draw(
                &canvas,
                &solids[..1],
                Viewpoint::parallel(Vec3::ZERO, 0.4, Vec3::Y),
                technique,
            )
            .unwrap();
        read(&canvas)
    })
}
