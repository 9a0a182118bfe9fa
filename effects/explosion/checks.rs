//! The distortion map: how sprites add into it, and how it moves the picture.

use fxport_gallery::explosion::particles::{Particle, Pool};
use fxport_gallery::explosion::{Explosion, Textures, art};
use fxport_gallery::kit::Bitmap;
use fxport_runtime::Precision;
use fxport_runtime::headless::Canvas;
use fxport_tests::device;
use glam::{Vec2, Vec4, vec2};

use crate::compare::{assert_close, assert_same, read};

const SIZE: [u32; 2] = [64, 32];

#[test]
fn no_particles_give_the_backdrop() {
    let (_, picture) = frame(&[], Textures::Strip);
    assert_same(&read(&picture), &backdrop(), 1e-6);
}

#[test]
fn a_constant_offset_moves_the_picture() {
    let ((mut explosion, picture), backdrop) = (frame(&[], Textures::Strip), backdrop());
    explosion.effect.set("Strength", 1).unwrap();
    explosion
        .distortion
        .clear([3.0 / SIZE[0] as f32, 0.0, 0.0, 0.0])
        .unwrap();
    explosion.composite(&picture).unwrap();
    assert_same(
        &read(&picture),
        &Bitmap::from_fn(SIZE, |x, y| backdrop.at(x as i32 + 3, y as i32)),
        1e-6,
    );
}

#[test]
fn overlapping_sprites_add_their_maps() {
    let map = |particles: &[Particle]| read(&frame(particles, Textures::Strip).0.distortion);
    let puff = |origin, life| Particle {
        origin,
        axis: vec2(0.8, 0.1),
        life,
        tint: Vec4::ONE,
        ..Particle::default()
    };
    let puffs = [puff(vec2(-1.0, 0.0), 0.5), puff(vec2(0.0, -1.0), 0.25)];
    let (first, second) = (map(&puffs[..1]), map(&puffs[1..]));
    let sum = Bitmap::from_fn(SIZE, |x, y| {
        first.at(x as i32, y as i32) + second.at(x as i32, y as i32)
    });
    assert_same(&map(&puffs), &sum, 1e-3);

    // In the middle, one pushes to the right and the other upwards, by coverage times life.
    let coverage = art::cell(puffs[0].cell).sample(Vec2::splat(0.5)).w;
    assert_close(sum.at(32, 16).x, 0.5 * coverage, 0.01);
    assert_close(sum.at(32, 16).y, -0.25 * coverage, 0.01);
}

#[test]
fn the_strip_draws_what_separate_textures_draw() {
    let mut pool = Pool::new(128);
    pool.explode(Vec2::ZERO);
    pool.step(0.25);
    let [strip, separate] = [Textures::Strip, Textures::Separate]
        .map(|textures| read(&frame(pool.alive(), textures).1));
    assert!(strip.at(32, 16).x > backdrop().at(32, 16).x + 0.2);
    assert_same(&strip, &separate, 2.0 / 255.0);
}

#[test]
fn a_pool_neither_grows_nor_keeps_the_dead() {
    let mut pool = Pool::new(100);
    (0..3).for_each(|_| pool.explode(Vec2::ZERO));
    assert_eq!(pool.alive().len(), 100);
    pool.step(2.0);
    assert!(pool.alive().is_empty());
}

/// The city in whole 8-bit steps.
fn backdrop() -> Bitmap {
    let city = art::city(SIZE);
    Bitmap::paint(SIZE, |uv| (city.sample(uv) * 255.0).round() / 255.0)
}

fn frame(particles: &[Particle], textures: Textures) -> (Explosion, Canvas) {
    let backdrop = backdrop().upload(device(), Precision::Unorm8).unwrap();
    let picture = Canvas::new(device(), SIZE, wgpu::TextureFormat::Rgba8Unorm).unwrap();
    let mut explosion = Explosion::new(device(), SIZE, &backdrop, textures).unwrap();
    explosion.draw(&picture, particles).unwrap();
    (explosion, picture)
}
