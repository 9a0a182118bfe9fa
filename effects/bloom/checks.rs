//! How much light the glow adds, and where.

use fxport_gallery::bloom;
use fxport_gallery::kit::{Bitmap, Screen, landscape};
use fxport_tests::device;
use glam::Vec2;

use crate::compare::{assert_close, assert_same, effect, float_canvas, float_texture, grey, read};

/// Alpha glows like any channel, and nothing shows it, so it is set back to 1.
fn bloomed(scene: &Bitmap) -> Bitmap {
    let (bright, output) = (float_canvas(scene.size()), float_canvas(scene.size()));
    let mut screen = Screen::new(device()).unwrap();
    bloom::draw(
        &mut screen,
        &mut effect("bloom"),
        &float_texture(scene),
        &bright,
        &output,
        0,
    )
    .unwrap();
    let result = read(&output);
    Bitmap::from_fn(scene.size(), |x, y| {
        result.at(x as i32, y as i32).with_w(1.0)
    })
}

#[test]
fn a_picture_under_the_threshold_is_unchanged() {
    let day = landscape([48, 32]);
    let night = Bitmap::paint(day.size(), |uv| (day.sample(uv) * 0.099).with_w(1.0));
    assert_same(&bloomed(&night), &night, 1e-5);
}

#[test]
fn flat_grey_gains_its_share() {
    let flat = |level| Bitmap::paint([16, 16], |_| grey(level));
    assert_same(&bloomed(&flat(0.5)), &flat(0.6778), 1e-4);
}

#[test]
fn one_white_pixel_spreads_the_glow_intensity_over_the_radius() {
    let glowing = bloomed(&Bitmap::from_fn([400, 400], |x, y| {
        grey(f32::from((x, y) == (200, 200)))
    }));
    let within = |reach: i32| {
        let offsets = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y)));
        offsets
            .map(|(x, y)| glowing.at(200 + x, 200 + y).x)
            .sum::<f32>()
            - 1.0
    };
    assert_close(within(199), 0.4, 0.008);
    assert_close(within(4), 0.4, 0.008);
    assert!(within(1) < 0.2, "the glow stays by its pixel");
}

#[test]
fn the_taps_are_a_poisson_disc() {
    let numbers = effect("bloom").numbers("Taps").unwrap();
    let taps: Vec<_> = numbers
        .chunks(2)
        .map(Vec2::from_slice)
        .chain([Vec2::ZERO])
        .collect();
    assert_eq!(taps.len(), 13);
    for (index, tap) in taps.iter().enumerate() {
        assert!(
            tap.length() <= 1.0
                && taps[..index]
                    .iter()
                    .all(|other| other.distance(*tap) > 0.479),
            "{tap}"
        );
    }
}
