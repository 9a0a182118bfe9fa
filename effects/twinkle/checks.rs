//! The gain that each brightness gets.

use fxport_gallery::kit::{Bitmap, landscape};

use crate::compare::{assert_close, assert_same, effect, filter, grey};

#[test]
fn no_flicker_is_the_identity() {
    let picture = landscape([48, 32]);
    assert_same(
        &filter(&mut effect("twinkle"), "Stars", &picture),
        &picture,
        1e-5,
    );
}

#[test]
fn brighter_stars_dim_more() {
    let greys = Bitmap::from_fn([3, 1], |x, _| grey([0.1, 0.5, 0.9][x as usize]));
    let mut twinkle = effect("twinkle");
    twinkle.set("Flicker", -0.2).unwrap();
    let dimmed = filter(&mut twinkle, "Stars", &greys);
    for (texel, expected) in dimmed.texels().iter().zip([0.1, 0.4667, 0.4752]) {
        assert_close(texel.x, expected, 1e-4);
    }
}
