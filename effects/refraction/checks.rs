//! What shows through clear glass, with and without the mask.

use fxport_gallery::kit::{Bitmap, Viewpoint, cube, placement};
use fxport_gallery::refraction::{Method, Refraction, Refractor, Scene, Solid};
use fxport_runtime::Precision;
use fxport_runtime::headless::Canvas;
use fxport_tests::device;
use glam::{Vec3, Vec4, vec3};

use crate::compare::{assert_close, assert_same, read};

const SIZE: [u32; 2] = [96, 64];

#[test]
fn clear_flat_glass_changes_nothing() {
    let bare = draw(&[], 0.0, Method::Masked);
    for method in [
        Method::Masked,
        Method::Unmasked,
        Method::Blended,
        Method::Redrawn,
    ] {
        let glazed = draw(&[Vec3::ONE], 0.0, method);
        let colors = Bitmap::from_fn(SIZE, |x, y| glazed.at(x as i32, y as i32).with_w(1.0));
        assert_same(&colors, &bare, 1.01 / 255.0);
    }
}

#[test]
fn the_mask_keeps_the_post_out_of_the_glass() {
    let bare = draw(&[], 0.0, Method::Masked);
    let leaks = |picture: &Bitmap| {
        let pairs = bare.texels().iter().zip(picture.texels());
        pairs
            .filter(|(bare, glazed)| bare.x == 0.0 && glazed.x > 1.01 / 255.0)
            .count()
    };
    let masked = draw(&[Vec3::ONE], 0.1, Method::Masked);
    assert!(masked.texels() != bare.texels());
    assert_eq!(leaks(&masked), 0);
    assert!(leaks(&draw(&[Vec3::ONE], 0.1, Method::Unmasked)) > 20);
}

#[test]
fn overlapping_panes_multiply_their_tints() {
    let bare = draw(&[], 0.0, Method::Masked).at(40, 30);
    // The nearer pane comes first, so this needs the sort as well.
    let tinted = draw(
        &[vec3(1.0, 0.5, 1.0), vec3(1.0, 0.8, 0.25)],
        0.0,
        Method::Masked,
    )
    .at(40, 30);
    assert_close(tinted.y, 0.4 * bare.y, 1.5 / 255.0);
    assert_close(tinted.z, 0.25 * bare.z, 1.5 / 255.0);
}

/// A red post, then panes with these tints, then a chequered wall with no red in it.
fn draw(tints: &[Vec3], bend: f32, method: Method) -> Bitmap {
    let white = Bitmap::paint([1, 1], |_| Vec4::ONE)
        .upload(device(), Precision::Unorm8)
        .unwrap();
    let solid = |z, scale, tint| Solid {
        mesh: cube(device()).unwrap(),
        world: placement(Vec3::Z * z, scale),
        tint,
        tile_tint: Vec3::splat(0.6),
    };
    let pane = |(index, &tint)| Refractor {
        world: placement(Vec3::Z * 0.3 * index as f32, Vec3::ONE),
        tint,
        stain: Some(white.clone()),
    };
    let scene = Scene {
        viewpoint: Viewpoint::new(vec3(0.0, 0.0, -4.0), Vec3::ZERO, 40.0, SIZE),
        sky: Vec3::ZERO,
        solids: vec![
            solid(-1.0, vec3(0.08, 3.0, 0.08), Vec3::X),
            solid(2.0, vec3(9.0, 9.0, 0.1), vec3(0.0, 1.0, 1.0)),
        ],
        refractors: tints.iter().enumerate().map(pane).collect(),
    };
    let mut refraction = Refraction::new(device(), SIZE).unwrap();
    refraction.effect.set("Bend", bend).unwrap();
    refraction.effect.set("Reflectivity", 0).unwrap();
    let canvas = Canvas::new(device(), SIZE, wgpu::TextureFormat::Rgba8Unorm).unwrap();
    refraction.draw(&canvas, &scene, method).unwrap();
    read(&canvas)
}
