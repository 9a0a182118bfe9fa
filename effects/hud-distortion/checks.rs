//! The effect at rest, its colour fringes, and the whole formula against the CPU.

use fxport_gallery::kit::{Bitmap, Screen, landscape, luma};
use fxport_runtime::{Effect, State, States};
use fxport_tests::device;
use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

use crate::compare::{assert_same, effect, filter, float_canvas, float_texture, grey, read};

fn with(parameters: &[(&str, f32)]) -> Effect {
    let mut effect = effect("hud-distortion");
    parameters
        .iter()
        .for_each(|&(name, value)| effect.set(name, value).unwrap());
    effect
}

#[test]
fn at_rest_it_is_the_identity() {
    let picture = landscape([48, 32]);
    let mut resting = with(&[("Random1", 0.3), ("Random2", 0.7)]);
    assert_same(&filter(&mut resting, "Panel", &picture), &picture, 1e-5);
}

#[test]
fn full_desaturation_leaves_luma() {
    let picture = landscape([48, 32]);
    let greys = Bitmap::paint(picture.size(), |uv| {
        grey(luma(picture.sample(uv).truncate()))
    });
    assert_same(
        &filter(&mut with(&[("Desaturation", 1.0)]), "Panel", &picture),
        &greys,
        1e-4,
    );
}

#[test]
fn a_white_line_splits_into_red_and_cyan() {
    let line = Bitmap::from_fn([400, 8], |x, _| grey(f32::from(x == 200)));
    let mut hit = with(&[
        ("Force", 1.0),
        ("Timer", 20.0),
        ("Random1", 0.5),
        ("Random2", 0.5),
    ]);
    let expected = Bitmap::from_fn(line.size(), |x, _| match x {
        198 => vec4(1.0, 0.0, 0.0, 1.0),
        202 => vec4(0.0, 1.0, 1.0, 1.0),
        _ => grey(0.0),
    });
    assert_same(&filter(&mut hit, "Panel", &line), &expected, 1e-5);
}

/// The three timers take each branch both ways.
#[test]
fn every_phase_of_a_hit_matches_the_cpu() {
    let (force, first, second, skew, tint) = (0.8, 0.3, 0.7, 0.02, vec4(1.0, 0.8, 0.6, 0.4));
    let panel = Bitmap::paint([32, 32], |uv| vec4(uv.x, 1.0 - uv.x, uv.x * uv.y, uv.y));
    for timer in [10.0, 60.0, 150.0] {
        let expected = Bitmap::paint(panel.size(), |Vec2 { x: mut u, y: mut v }| {
            let mut tint = tint;
            v += 0.0002 * timer * force * u.cos();
            u += skew * v.cos();
            if first < v && v < second {
                u += (100.0 - timer).signum() * timer * force * second / 5000.0;
                tint *= 1.0 + second * force;
            }
            match timer {
                ..20.0 => (tint.y, tint.z) = (first, second),
                _ => tint *= 1.0 + first * (1.0 + force) / 3.0,
            }
            let at = |shift: f32| panel.sample(vec2(u + shift * force, v));
            let color = vec3(
                at(0.01 * first).x,
                at(-0.005 * (first + second)).y,
                at(-0.01 * force * second).z,
            );
            color.lerp(Vec3::splat(luma(color)), 0.25).extend(at(0.0).w) * tint
        });
        let mut hit = with(&[
            ("Force", force),
            ("Timer", timer),
            ("Random1", first),
            ("Random2", second),
            ("Skew", skew),
            ("Desaturation", 0.25),
        ]);
        assert_same(&draw_sprite(&mut hit, &panel, tint), &expected, 1.0 / 255.0);
    }
}

fn draw_sprite(effect: &mut Effect, panel: &Bitmap, tint: Vec4) -> Bitmap {
    let (canvas, mut screen) = (float_canvas(panel.size()), Screen::new(device()).unwrap());
    let states = screen.context.states();
    *states = States::sprite_batch();
    states.set(State::Lighting, false).unwrap();
    states.set(State::AlphaBlendEnable, false).unwrap();
    states.set_texture(0, &float_texture(panel)).unwrap();
    screen
        .draw(&canvas, effect, &screen.cover(&canvas, tint).unwrap())
        .unwrap();
    read(&canvas)
}
