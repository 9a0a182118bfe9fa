//! Enlarging against the CPU's Lanczos filter, shrinking against true means, and what shocks do to an edge.

use std::f32::consts::PI;

use fxport_gallery::kit::{Bitmap, Random, Screen};
use fxport_gallery::quality_filtering::shock;
use fxport_tests::device;
use glam::{Vec4, vec2};

use crate::compare::{assert_close, assert_same, effect, fill, float_texture, grey, read};

fn resized(picture: &Bitmap, size: [u32; 2]) -> Bitmap {
    let mut effect = effect("quality-filtering");
    effect
        .set_texture("Picture", &float_texture(picture))
        .unwrap();
    effect
        .set("Size", picture.size().map(|side| side as f32))
        .unwrap();
    fill(&mut effect, size)
}

fn speckles(size: [u32; 2]) -> Bitmap {
    let mut random = Random::new(27);
    Bitmap::from_fn(size, |_, _| Vec4::from([(); 4].map(|()| random.unit())))
}

#[test]
fn lanczos_at_one_to_one_is_the_identity() {
    let picture = speckles([24, 16]);
    assert_same(&resized(&picture, picture.size()), &picture, 1e-3);
}

#[test]
fn enlarging_matches_lanczos_on_the_cpu() {
    let sinc = |x: f32| {
        if x == 0.0 {
            1.0
        } else {
            (PI * x).sin() / (PI * x)
        }
    };
    let kernel = |x: f32| {
        if x.abs() < 3.0 {
            sinc(x) * sinc(x / 3.0)
        } else {
            0.0
        }
    };
    let picture = speckles([8, 8]);
    let expected = Bitmap::paint([28, 20], |uv| {
        let (mut sum, mut total) = (Vec4::ZERO, 0.0);
        for (x, y) in (-4..12).flat_map(|y| (-4..12).map(move |x| (x, y))) {
            let weight = (uv * 8.0 - 0.5 - vec2(x as f32, y as f32))
                .map(kernel)
                .element_product();
            sum += weight * picture.at(x & 7, y & 7);
            total += weight;
        }
        sum / total
    });
    assert_same(&resized(&picture, expected.size()), &expected, 1.0 / 255.0);
}

#[test]
fn a_one_texel_checkerboard_shrinks_to_grey() {
    let checkerboard = Bitmap::from_fn([128, 128], |x, y| grey(((x + y) % 2) as f32));
    assert_same(
        &resized(&checkerboard, [16, 16]),
        &Bitmap::paint([16, 16], |_| grey(0.5)),
        0.02,
    );
}

#[test]
fn shrinking_averages_each_side_of_the_footprint_by_its_own_length() {
    let picture = speckles([64, 24]);
    let mean = |x: u32, y: u32| {
        (0..24)
            .map(|tap| picture.at(8 * x as i32 + tap % 8, 3 * y as i32 + tap / 8))
            .sum::<Vec4>()
            / 24.0
    };
    assert_same(
        &resized(&picture, [8, 8]),
        &Bitmap::from_fn([8, 8], mean),
        1.0 / 255.0,
    );
}

#[test]
fn shocks_turn_a_blurred_edge_into_a_step_in_the_same_place() {
    // An edge through a pixel's centre may take that pixel to either side.
    for (edge, slack) in [(31.5, 0.05), (32.0, 0.5)] {
        // The integral of a Gaussian with σ = 3, from far to the left.
        let density = |x: f32| (-x * x / 18.0).exp() / (3.0 * (2.0 * PI).sqrt());
        let level = |x: f32| {
            (0..3000)
                .map(|step| density(x - edge - 0.01 * (step as f32 + 0.5)) * 0.01)
                .sum()
        };
        let row: Vec<f32> = (0..64)
            .map(|x| if x > 46 { 1.0 } else { level(x as f32) })
            .collect();
        let blurred = float_texture(&Bitmap::from_fn([64, 4], |x, _| {
            grey(row[x as usize].min(1.0))
        }));
        let mut screen = Screen::new(device()).unwrap();
        let sharp =
            read(&shock(&mut screen, &mut effect("quality-filtering"), &blurred, 30).unwrap());
        for row in sharp.texels().chunks(64) {
            assert!(row.iter().all(|texel| (0.0..=1.0).contains(&texel.x)));
            assert!(
                row.iter()
                    .filter(|texel| (0.1..0.9).contains(&texel.x))
                    .count()
                    <= 1,
                "{row:?}"
            );
            // The light right of the edge says where it is.
            assert_close(
                63.5 - row.iter().map(|texel| texel.x).sum::<f32>(),
                edge,
                slack,
            );
        }
    }
}
