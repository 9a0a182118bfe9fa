//! Lookups against the CPU's trilinear ones, and the chain against the CPU's chain.

use fxport_gallery::color_lut::{TABLE_SIZE, table};
use fxport_gallery::kit::{Bitmap, Random, luma};
use fxport_tests::device;
use glam::{Mat3, Vec3, Vec3Swizzles, vec3};

use crate::compare::{assert_same, effect, filter};

/// The corners of the colour cube, and then random colours, all passed through `scale`.
fn colors(scale: impl Fn(f32) -> f32) -> Bitmap {
    let mut random = Random::new(24);
    Bitmap::from_fn([32, 32], |x, y| {
        let channel = |bit: u32| {
            scale(if y == 0 {
                (x >> bit & 1) as f32
            } else {
                random.unit()
            })
        };
        Vec3::from([0, 1, 2].map(channel)).extend(0.75)
    })
}

fn mapped(picture: &Bitmap, grade: impl Fn(Vec3) -> Vec3) -> Bitmap {
    Bitmap::paint(picture.size(), |uv| {
        grade(picture.sample(uv).truncate()).extend(0.75)
    })
}

/// One round of the chain, with the effect's defaults.
fn chain(color: Vec3) -> Vec3 {
    let matrix = Mat3::from_cols(
        vec3(1.0, 0.06, -0.12),
        vec3(0.1, 0.9, 0.05),
        vec3(-0.3, 0.2, 0.85),
    );
    let mixed = matrix * color * 0.6_f32.exp2();
    let raised = Vec3::splat(luma(mixed))
        .lerp(mixed, 1.2)
        .max(Vec3::ZERO)
        .powf(2.2);
    raised / (raised + 0.5_f32.powf(2.2))
}

/// Interpolates `entry`, taken at the table's lattice points.
fn trilinear(place: Vec3, entry: impl Fn(Vec3) -> Vec3) -> Vec3 {
    let steps = (TABLE_SIZE - 1) as f32;
    let (first, share) = ((place * steps).floor(), (place * steps).fract());
    let corner = |index: u32| {
        let corner = Vec3::from([0, 1, 2].map(|bit| (index >> bit & 1) as f32));
        entry((first + corner) / steps) * (1.0 - (corner - share).abs()).element_product()
    };
    (0..8).map(corner).sum()
}

#[test]
fn identity_and_rotating_tables_are_exact_to_eight_bits() {
    let (picture, mut effect) = (colors(|unit| unit), effect("color-lut"));
    for grade in [|color| color, Vec3::yzx] {
        effect
            .set_texture("Table", &table(device(), grade).unwrap())
            .unwrap();
        assert_same(
            &filter(&mut effect, "Picture", &picture),
            &mapped(&picture, grade),
            0.5 / 255.0,
        );
    }
}

#[test]
fn baked_tables_match_trilinear_lookups_on_the_cpu() {
    let mut effect = effect("color-lut");
    effect.fill_textures(device()).unwrap();
    let picture = colors(|unit| unit);
    let expected = mapped(&picture, |color| trilinear(color, chain));
    assert_same(
        &filter(&mut effect, "Picture", &picture),
        &expected,
        1.0 / 255.0,
    );

    effect.set_technique("HdrLookup").unwrap();
    let expand = |unit: f32| 17_f32.powf(unit) - 1.0;
    let expected = mapped(&picture, |place| {
        trilinear(place, |point| chain(point.map(expand)))
    });
    // The curve is up to five times as steep on this scale, and GPUs keep only 8 bits of a texel's share.
    assert_same(
        &filter(&mut effect, "Picture", &colors(expand)),
        &expected,
        2.0 / 255.0,
    );
}

#[test]
fn the_direct_technique_runs_the_chain_each_round() {
    let (picture, mut effect) = (colors(|unit| unit), effect("color-lut"));
    effect.set_technique("Direct").unwrap();
    assert_same(
        &filter(&mut effect, "Picture", &picture),
        &mapped(&picture, chain),
        1e-3,
    );
    effect.set("Rounds", 2).unwrap();
    let twice = mapped(&picture, |color| chain(chain(color)));
    assert_same(&filter(&mut effect, "Picture", &picture), &twice, 1e-3);
}
