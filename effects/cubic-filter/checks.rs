//! Every filter and derivative against a direct B-spline convolution on the CPU.

use fxport_gallery::kit::{Bitmap, value_noise};
use fxport_runtime::{Effect, Image, Precision, TextureKind};
use fxport_tests::device;
use glam::{IVec3, UVec3, Vec3, Vec4, vec4};

use crate::compare::{assert_close, assert_same, effect, fill, filter, grey};

const OUTPUT: [u32; 2] = [37, 29];
const DEPTH: f32 = 0.43;

/// A test texture's texel: random, and different in each channel.
fn texel(place: IVec3) -> Vec4 {
    Vec4::from([0, 1, 2, 3].map(|channel| value_noise((place + 10 * channel).as_vec3(), 256)))
}

/// The cubic B-spline, or one of its derivatives, at a distance in texels.
fn spline(distance: f32, order: u8) -> f32 {
    let term = |reach: f32| match (order, (reach - distance.abs()).max(0.0)) {
        (0, left) => left.powi(3) / 6.0,
        (1, left) => -distance.signum() * left * left / 2.0,
        (_, left) => left,
    };
    term(2.0) - 4.0 * term(1.0)
}

/// Filters the test texture of this size, with one order of derivative for each axis.
fn convolve(size: [u32; 3], place: Vec3, orders: [u8; 3]) -> Vec4 {
    let size = UVec3::from(size).as_ivec3();
    let point = place * size.as_vec3() - 0.5;
    let tap = |index: i32| {
        let at = point.floor().as_ivec3() + IVec3::new(index % 4, index / 4 % 4, index / 16) - 1;
        let weight: f32 = (0..3)
            .map(|axis| spline(point[axis] - at[axis] as f32, orders[axis]))
            .product();
        weight * texel(at.clamp(IVec3::ZERO, size - 1))
    };
    (0..64).map(tap).sum()
}

/// Compares techniques with `expected`, which gets a function from orders to the CPU's result at each pixel.
#[track_caller]
fn check(size: [u32; 3], techniques: &[&str], expected: impl Fn(&dyn Fn([u8; 3]) -> Vec4) -> Vec4) {
    let mut effect = with_texture(size);
    let expected = Bitmap::paint(OUTPUT, |uv| {
        expected(&|orders| convolve(size, uv.extend(DEPTH), orders))
    });
    for technique in techniques {
        effect.set_technique(technique).unwrap();
        assert_same(&fill(&mut effect, OUTPUT), &expected, 2.0 / 255.0);
    }
}

fn with_texture(size: [u32; 3]) -> Effect {
    let (name, kind) = if size[2] > 1 {
        ("Volume", TextureKind::Volume)
    } else {
        ("Picture", TextureKind::Flat)
    };
    let image = Image::from_fn(kind, size, Precision::Float16, |place| {
        texel(UVec3::from(place).as_ivec3()).into()
    });
    let mut effect = effect("cubic-filter");
    effect
        .set_texture(name, &image.unwrap().upload(device()).unwrap())
        .unwrap();
    effect.set("Size", size.map(|side| side as f32)).unwrap();
    effect.set("Depth", DEPTH).unwrap();
    effect.fill_textures(device()).unwrap();
    effect
}

#[test]
fn linear_taps_and_point_taps_both_equal_the_cpu() {
    check([9, 1, 1], &["Cubic1D"], |cpu| cpu([0; 3]));
    check(
        [6, 5, 1],
        &["Cubic2D", "Cubic2DFromTable", "PointTaps2D"],
        |cpu| cpu([0; 3]),
    );
    check([6, 5, 4], &["Cubic3D", "PointTaps3D"], |cpu| cpu([0; 3]));
}

#[test]
fn derivatives_equal_the_cpu() {
    check([9, 1, 1], &["Derivatives1D"], |cpu| {
        vec4(cpu([1, 0, 0]).x, cpu([2, 0, 0]).x, 0.0, 1.0)
    });
    check([6, 5, 1], &["Derivatives2D"], |cpu| {
        [[1, 0, 0], [0, 1, 0], [2, 0, 0], [0, 2, 0]]
            .map(|orders| cpu(orders).x)
            .into()
    });
    check([6, 5, 4], &["Derivatives3D"], |cpu| {
        [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 2]]
            .map(|orders| cpu(orders).x)
            .into()
    });
}

#[test]
fn one_white_texel_spreads_by_the_spline() {
    let dot = Bitmap::from_fn([8, 8], |x, y| grey(f32::from((x, y) == (3, 3))));
    let spread = filter(&mut effect("cubic-filter"), "Picture", &dot);
    for (x, y, share) in [
        (3, 3, 4.0 / 9.0),
        (4, 3, 1.0 / 9.0),
        (3, 2, 1.0 / 9.0),
        (2, 4, 1.0 / 36.0),
        (5, 3, 0.0),
    ] {
        assert_close(spread.at(x, y).x, share, 1.0 / 255.0);
    }
}
