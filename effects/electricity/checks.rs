//! The glow's value and the arc's path, in noise that is the same everywhere.

use fxport_gallery::electricity::{facing, quad};
use fxport_gallery::kit::{Bitmap, Screen};
use fxport_runtime::{Image, Precision, Standard, TextureKind};
use fxport_tests::device;
use glam::Mat4;

use crate::compare::{assert_close, effect, float_canvas, read};

/// Pixel centres are on whole coordinates, so pixel (100, 100) is the quad's centre, and a pixel is 0.01.
fn arc(noise: f32, world: Mat4) -> Bitmap {
    let volume = Image::from_fn(TextureKind::Volume, [4; 3], Precision::Float16, |_| {
        [noise; 4]
    })
    .unwrap();
    let mut effect = effect("electricity");
    effect
        .set_texture("NoiseVolume", &volume.with_mips().upload(device()).unwrap())
        .unwrap();
    effect.set_standard(&Standard::new().world(world).time(0.7, 0.0));
    let canvas = float_canvas([200, 200]);
    Screen::new(device())
        .unwrap()
        .draw(&canvas, &mut effect, &quad(device()).unwrap())
        .unwrap();
    read(&canvas)
}

#[test]
fn a_straight_arc_glows_by_the_formula_and_is_finite_on_its_axis() {
    let straight = arc(0.5, facing());
    assert_close(straight.at(100, 90).z, 0.7077, 1e-3);
    assert_close(straight.at(100, 90).y, 0.49 * 0.7077, 1e-3);
    assert!(straight.at(100, 100).z > 5.0, "the axis is the arc's core");
    assert!(straight.texels().iter().all(|texel| texel.is_finite()));
}

#[test]
fn full_noise_bends_the_arc_into_a_parabola_from_either_side() {
    for world in [
        facing(),
        facing() * Mat4::from_scale([-1.0, 1.0, 1.0].into()),
    ] {
        let bent = arc(1.0, world);
        for column in 1..200 {
            let brightest =
                (0..200).max_by(|&a, &b| bent.at(column, a).z.total_cmp(&bent.at(column, b).z));
            let x = column as f32 / 100.0 - 1.0;
            assert_close(brightest.unwrap() as f32, 100.0 - 44.0 * (1.0 - x * x), 1.0);
        }
    }
}
