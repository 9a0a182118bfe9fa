//! Where texels land, with and without the half-pixel move.

use fxport_gallery::kit::{Bitmap, Screen};
use fxport_gallery::pixel_art::potion;
use fxport_tests::device;
use glam::{Vec2, Vec4};

use crate::compare::{assert_same, effect, float_canvas, float_texture, grey, read};

const BACKGROUND: f32 = 0.25;

/// A `shift` of ½ undoes the customary move.
fn enlarged(technique: &str, scale: u32, shift: f32) -> Bitmap {
    let mut effect = effect("pixel-art");
    effect.set_technique(technique).unwrap();
    effect
        .set_texture("Sprite", &float_texture(&potion()))
        .unwrap();
    let canvas = float_canvas([16 * scale; 2]);
    canvas.clear(grey(BACKGROUND).into()).unwrap();
    let (origin, size) = (Vec2::splat(shift), Vec2::splat(16.0 * scale as f32));
    Screen::new(device())
        .unwrap()
        .place(&canvas, &mut effect, origin, size)
        .unwrap();
    read(&canvas)
}

fn cut_out(texel: Vec4) -> Vec4 {
    if texel.w > 0.49 {
        texel
    } else {
        grey(BACKGROUND)
    }
}

#[test]
fn point_sampling_makes_each_texel_a_block() {
    let sprite = potion();
    for scale in [1, 2, 3, 7] {
        let block = |x, y| cut_out(sprite.at((x / scale) as i32, (y / scale) as i32));
        assert_same(
            &enlarged("Crisp", scale, 0.0),
            &Bitmap::from_fn([16 * scale; 2], block),
            0.0001,
        );
    }
}

#[test]
fn bilinear_at_scale_one_is_the_identity() {
    let sprite = potion();
    assert_same(
        &enlarged("Smooth", 1, 0.0),
        &Bitmap::paint([16; 2], |uv| cut_out(sprite.sample(uv))),
        1e-4,
    );
}

#[test]
fn without_the_move_bilinear_averages_four_texels() {
    let (sprite, blurred) = (potion(), enlarged("Smooth", 1, 0.5));
    let expected = Bitmap::from_fn([16; 2], |x, y| {
        let (x, y) = (x as i32, y as i32);
        let mean =
            (sprite.at(x - 1, y - 1) + sprite.at(x, y - 1) + sprite.at(x - 1, y) + sprite.at(x, y))
                / 4.0;
        // An alpha of exactly ½ lies between two 8-bit steps, and may fall on either side of the test.
        if mean.w == 0.5 && blurred.at(x, y) == grey(BACKGROUND) {
            grey(BACKGROUND)
        } else {
            cut_out(mean)
        }
    });
    assert_same(&blurred, &expected, 1e-4);
}
