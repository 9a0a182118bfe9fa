//! Opacity maps against the exponential law, and a strand's shading against the model on the CPU.

use std::f32::consts::TAU;

use fxport_gallery::hair::Hair;
use fxport_gallery::hair::scattering::{BLOND, Fibre, lengthwise};
use fxport_gallery::hair::strands::{LENGTH, STRANDS, Simulated, Strands, VERTICES};
use fxport_gallery::kit::{Bitmap, Viewpoint};
use fxport_tests::device;
use glam::{Mat4, Vec3, Vec4, vec3, vec4};

use crate::compare::{assert_close, float_canvas, read};

#[test]
fn light_falls_exponentially_behind_layers() {
    let mut hair = plain_hair(1.0, 0.0);
    hair.effect.set("StrandOpacity", 0.25).unwrap();
    hair.effect.set("Extinction", 1.5).unwrap();
    // Each layer has a line through every row of the map. The light looks along z, from −1 to 1.
    let layer = |z| (0..256).flat_map(move |row| strand(1.0 - row as f32 / 128.0, z, |_| Vec3::X));
    hair.lines
        .fill([-0.7, -0.1, 0.5].into_iter().flat_map(layer));
    hair.cast_shadows(Viewpoint::parallel(Vec3::ZERO, 1.0, -Vec3::Z), false)
        .unwrap();

    let slices: Vec<_> = (0..4)
        .flat_map(|map| hair.opacity.read(map).unwrap().center())
        .collect();
    assert!(
        slices.is_sorted() && slices[0] == 0.0 && slices[15] == 0.75,
        "{slices:?}"
    );
    for (layers, z) in [(0.0, -0.95), (1.0, -0.4), (2.0, 0.2), (3.0, 0.8)] {
        hair.lines.fill(strand(0.0, z, |_| Vec3::X));
        let expected = (-1.5_f32 * 0.25 * layers).exp();
        assert_close(draw(&mut hair).at(32, 1).x, expected, 0.01 * expected);
    }
}

#[test]
fn a_strand_shades_as_the_model_says() {
    let mut hair = plain_hair(0.0, 1.0);
    let ends = [vec3(1.0, 0.0, -0.6), vec3(1.0, 0.0, 0.6)];
    hair.lines.fill(strand(0.0, 0.0, |end| ends[end]));
    for to_light in [
        vec3(0.1, 0.3, -1.0),
        vec3(-0.3, 1.0, -0.2),
        vec3(0.2, 0.3, 1.0),
    ]
    .map(Vec3::normalize)
    {
        hair.effect.set_from("ToLight", to_light).unwrap();
        let drawn = draw(&mut hair);
        let model = |x: i32| {
            scattered(
                ends[0].lerp(ends[1], x as f32 / 64.0).normalize(),
                to_light,
                -Vec3::Z,
            )
        };
        let expected: Vec<_> = (1..63).map(model).collect();
        let peak = expected
            .iter()
            .map(|color| color.max_element())
            .fold(0.0, f32::max);
        for (x, expected) in (1..).zip(expected) {
            assert_close(
                (drawn.at(x, 1).truncate() - expected).abs().max_element() / peak,
                0.0,
                0.03,
            );
        }
    }
}

#[test]
fn a_clear_fibre_shares_light_among_the_paths() {
    let fibre = Fibre::new(1.0);
    let shares = (0..360)
        .map(|step| fibre.around(TAU * step as f32 / 360.0))
        .sum::<Vec3>()
        * TAU
        / 360.0;
    assert!(
        shares.abs_diff_eq(vec3(0.075, 0.862, 0.056), 1e-3),
        "{shares}"
    );
}

#[test]
fn simulated_hair_keeps_its_length_and_stays_out_of_the_head() {
    let mut strands = Strands::new(Simulated::ControlHairs);
    (0..20).for_each(|_| strands.step());
    assert!(strands.chains().count() * 10 < STRANDS);
    for joints in strands.chains() {
        assert_close(
            joints
                .windows(2)
                .map(|link| link[0].distance(link[1]))
                .sum(),
            LENGTH,
            1e-3,
        );
        assert!(joints.iter().all(|joint| joint.length() > 1.0));
    }
    assert_eq!(strands.lines().len(), STRANDS * 2 * (VERTICES - 1));
}

/// S times the cosine of the light's inclination, from angles rather than tables.
fn scattered(tangent: Vec3, to_light: Vec3, to_eye: Vec3) -> Vec3 {
    let [light, eye] = [to_light, to_eye].map(|direction| direction.dot(tangent).asin());
    let around = to_light
        .reject_from(tangent)
        .angle_between(to_eye.reject_from(tangent));
    let cos_difference = ((eye - light) / 2.0).cos();
    let paths = lengthwise((light + eye) / 2.0) * Fibre::new(cos_difference).around(around);
    (paths.x + paths.y * BLOND + paths.z * BLOND * BLOND) / cos_difference.powi(2) * light.cos()
}

/// White light and no ambient, seen from far along −z.
fn plain_hair(diffuse: f32, specular: f32) -> Hair {
    let mut hair = Hair::new(device()).unwrap();
    for (name, level) in [("LightColor", 1), ("HairColor", 1), ("AmbientColor", 0)] {
        hair.effect.set(name, [level; 3]).unwrap();
    }
    hair.effect.set("Diffuse", diffuse).unwrap();
    hair.effect.set("Specular", specular).unwrap();
    let flat = Mat4::from_scale(vec3(1.0, 1.0, 0.0));
    Viewpoint {
        eye: -1e5 * Vec3::Z,
        view_projection: flat,
    }
    .apply(&mut hair.effect)
    .unwrap();
    hair
}

/// A line from x = −1 to 1, with a tangent for each end.
fn strand(y: f32, z: f32, tangent: impl Fn(usize) -> Vec3) -> [[Vec4; 2]; 2] {
    [0, 1].map(|end| {
        [
            vec4(2.0 * end as f32 - 1.0, y, z, 1.0),
            tangent(end).extend(1.0),
        ]
    })
}

/// The line at y = 0 falls on the second row.
fn draw(hair: &mut Hair) -> Bitmap {
    let canvas = float_canvas([64, 2]);
    hair.draw_lines(&canvas).unwrap();
    read(&canvas)
}
