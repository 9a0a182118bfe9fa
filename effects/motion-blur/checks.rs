//! The length, direction and weight of the trail.

use fxport_gallery::kit::{Bitmap, landscape};
use fxport_gallery::motion_blur::set_trail;
use glam::vec2;

use crate::compare::{assert_same, effect, filter, grey};

#[test]
fn no_speed_is_the_identity() {
    let (picture, mut blur) = (landscape([48, 32]), effect("motion-blur"));
    blur.set("Angle", 1.0).unwrap();
    assert_same(&filter(&mut blur, "Frame", &picture), &picture, 1e-5);
}

#[test]
fn a_white_column_becomes_the_fifteen_to_its_right() {
    let column = Bitmap::from_fn([1000, 2], |x, _| grey(f32::from(x == 500)));
    let trail = Bitmap::from_fn([1000, 2], |x, _| {
        grey(f32::from((501..=515).contains(&x)) / 15.0)
    });
    let mut blur = effect("motion-blur");
    blur.set("Speed", 1.0).unwrap();
    assert_same(&filter(&mut blur, "Frame", &column), &trail, 1e-5);
}

#[test]
fn the_trail_follows_the_angle() {
    let dot = Bitmap::from_fn([50, 50], |x, y| grey(f32::from((x, y) == (30, 10))));
    let trail = Bitmap::from_fn([50, 50], |x, y| {
        grey(f32::from(x + y == 40 && (11..=25).contains(&y)) / 15.0)
    });
    let mut blur = effect("motion-blur");
    set_trail(&mut blur, vec2(-0.3, 0.3)).unwrap();
    assert_same(&filter(&mut blur, "Frame", &dot), &trail, 1e-5);
}
