//! One octave against the algorithm in integers, which shares nothing with the effect but its permutation.

use fxport_gallery::kit::Bitmap;
use fxport_runtime::Effect;
use fxport_runtime::headless::Pixels;
use fxport_tests::device;
use glam::{IVec3, Vec3, vec3};

use crate::compare::{assert_same, effect, fill, grey};

const SIDE: u32 = 64;

fn noise_effect() -> Effect {
    let mut effect = effect("perlin-noise");
    effect.fill_textures(device()).unwrap();
    effect.set_technique("Slice").unwrap();
    effect
}

fn permutation(effect: &Effect) -> Vec<u8> {
    let texture = effect.texture("Permutation").unwrap().unwrap();
    Pixels::read(device(), texture.raw())
        .unwrap()
        .to_rgba8()
        .into_iter()
        .step_by(4)
        .collect()
}

fn slice(effect: &mut Effect, [origin, across, down]: [Vec3; 3]) -> Bitmap {
    for (name, value) in [
        ("SliceOrigin", origin),
        ("SliceAcross", across),
        ("SliceDown", down),
    ] {
        effect.set_from(name, value).unwrap();
    }
    fill(effect, [SIDE; 2])
}

fn cpu_noise(permutation: &[u8], point: Vec3) -> f32 {
    let t = point.fract_gl();
    let fade = 6.0 * t.powf(5.0) - 15.0 * t.powf(4.0) + 10.0 * t.powf(3.0);
    let corner = |index: i32| {
        let step = IVec3::new(index & 1, index >> 1 & 1, index >> 2);
        let lattice = (point.floor().as_ivec3() + step).to_array();
        let hash = lattice.into_iter().fold(0, |hash, axis| {
            permutation[(i32::from(hash) + axis) as u8 as usize]
        });
        gradient(hash).dot(t - step.as_vec3())
            * (1.0 - (step.as_vec3() - fade).abs()).element_product()
    };
    (0..8).map(corner).sum()
}

/// The low four bits pick two axes and a sign for each.
fn gradient(hash: u8) -> Vec3 {
    let (first, second) = match hash & 15 {
        0..4 => (Vec3::X, Vec3::Y),
        4..8 => (Vec3::X, Vec3::Z),
        12 | 14 => (Vec3::Y, Vec3::X),
        _ => (Vec3::Y, Vec3::Z),
    };
    let sign = |bit: u8| if hash & bit == 0 { 1.0 } else { -1.0 };
    first * sign(1) + second * sign(2)
}

#[test]
fn the_table_is_a_shuffled_permutation() {
    let mut table = permutation(&noise_effect());
    assert!(
        table
            .windows(2)
            .filter(|pair| pair[0].abs_diff(pair[1]) == 1)
            .count()
            < 10
    );
    table.sort_unstable();
    assert!(table.into_iter().eq(0..=255));
}

#[test]
fn one_octave_matches_the_cpu_far_to_both_sides_of_the_origin() {
    let mut effect = noise_effect();
    let table = permutation(&effect);
    for plane @ [origin, across, down] in [
        [
            Vec3::splat(-300.0),
            vec3(600.0, 0.0, 271.3),
            vec3(0.0, 600.0, 328.7),
        ],
        [
            vec3(300.0, -300.0, 300.0),
            vec3(-283.1, 600.0, 0.0),
            vec3(-316.9, 0.0, -600.0),
        ],
        [
            vec3(-2.0, -2.0, -1.0),
            vec3(4.0, 0.0, 1.0),
            vec3(0.0, 4.0, 1.0),
        ],
    ] {
        let cpu = Bitmap::paint([SIDE; 2], |uv| {
            grey(cpu_noise(&table, origin + uv.x * across + uv.y * down))
        });
        assert_same(&slice(&mut effect, plane), &cpu, 1e-3);
    }
}

#[test]
fn it_is_zero_at_lattice_points() {
    // Pixel centres fall on the whole points from −32 to 31.
    let plane = [vec3(-32.5, -32.5, 3.0), 64.0 * Vec3::X, 64.0 * Vec3::Y];
    assert_same(
        &slice(&mut noise_effect(), plane),
        &Bitmap::paint([SIDE; 2], |_| grey(0.0)),
        1e-4,
    );
}

#[test]
fn it_repeats_every_256() {
    let mut effect = noise_effect();
    let mut from = |origin| slice(&mut effect, [origin, vec3(8.0, 0.0, 2.0), 8.0 * Vec3::Y]);
    let first = from(Vec3::ZERO);
    assert!(first.texels().iter().any(|texel| texel.x > 0.5));
    for period in [256.0 * Vec3::X, -256.0 * Vec3::Y, 256.0 * Vec3::Z] {
        assert_same(&from(period), &first, 1e-3);
    }
}
