//! One white triangle on black: tiles against no tiles, and pixels against their exact covered areas.

use fxport_gallery::kit::{Bitmap, Viewpoint};
use fxport_gallery::tiled_supersampling::{Filter, Supersampler};
use fxport_runtime::headless::{Canvas, Mesh};
use fxport_tests::device;
use glam::{IVec2, Mat4, Vec2, Vec3, vec2};

use crate::compare::{assert_close, assert_same, read};

const SIDE: u32 = 28;

/// In pixels from the picture's top left corner. The corners lie on the grid of samples, and the slopes are such
/// that no sample lies on an edge, where rounding would decide.
const TRIANGLE: [Vec2; 3] = [vec2(1.25, 1.5), vec2(25.25, 7.5), vec2(13.25, 25.5)];

#[test]
fn sixteen_tiles_equal_one() {
    for filter in [Filter::Gaussian, Filter::Mitchell] {
        let tiled = draw(filter, 8);
        assert_same(&tiled, &draw(filter, 32), 1.0 / 255.0);
        // Alpha is 1 in every sample, so it shows that each pixel got all of its weights.
        tiled
            .texels()
            .iter()
            .for_each(|texel| assert_close(texel.w, 1.0, 1.0 / 255.0));
        assert_close(tiled.at(13, 11).x, 1.0, 1.0 / 255.0);
    }
}

#[test]
fn the_box_filter_measures_covered_area() {
    let picture = draw(Filter::Box, 8);
    for (index, texel) in (0..).zip(picture.texels()) {
        assert_close(
            texel.x,
            covered_area(vec2((index % SIDE) as f32, (index / SIDE) as f32)),
            1.0 / 8.0,
        );
    }
    assert_close(
        picture.texels().iter().map(|texel| texel.x).sum::<f32>() / area(&TRIANGLE),
        1.0,
        0.005,
    );
}

fn draw(filter: Filter, tile: u32) -> Bitmap {
    let half = SIDE as f32 / 2.0;
    let positions = TRIANGLE.map(|corner| {
        [
            (corner.x - 0.5) / half - 1.0,
            1.0 - (corner.y - 0.5) / half,
            0.5,
            1.0,
        ]
    });
    let mesh = Mesh::new(
        device(),
        &[("POSITION", &positions), ("COLOR0", &[[1.0; 4]; 3])],
        &[0, 1, 2],
    )
    .unwrap();
    let mut supersampler = Supersampler::new(device(), filter, 8, tile).unwrap();
    supersampler.effect.set("HazeColor", [0, 0, 0]).unwrap();
    supersampler.effect.set("HazeDensity", 0).unwrap();
    let canvas = Canvas::new(device(), [SIDE; 2], wgpu::TextureFormat::Rgba16Float).unwrap();
    let (viewpoint, whole) = (
        Viewpoint {
            eye: Vec3::ZERO,
            view_projection: Mat4::IDENTITY,
        },
        IVec2::splat(SIDE as i32),
    );
    supersampler
        .add(&canvas, viewpoint, [IVec2::ZERO, whole], |recorder| {
            mesh.draw(recorder)
        })
        .unwrap();
    read(&canvas)
}

/// Cuts a pixel's square down by each of the triangle's edges.
fn covered_area(pixel: Vec2) -> f32 {
    let square = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
        .map(|corner| pixel + corner)
        .to_vec();
    let cut = |polygon: Vec<Vec2>, (start, end): (Vec2, Vec2)| {
        let inside = |point: Vec2| (end - start).perp_dot(point - start);
        let kept = edges(&polygon).flat_map(|(from, to)| {
            let crossing = from.lerp(to, inside(from) / (inside(from) - inside(to)));
            [
                (inside(from) >= 0.0).then_some(from),
                (inside(from) * inside(to) < 0.0).then_some(crossing),
            ]
        });
        kept.flatten().collect()
    };
    area(&edges(&TRIANGLE).fold(square, cut))
}

fn area(polygon: &[Vec2]) -> f32 {
    edges(polygon)
        .map(|(from, to)| from.perp_dot(to))
        .sum::<f32>()
        / 2.0
}

fn edges(polygon: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    polygon
        .iter()
        .copied()
        .zip(polygon.iter().copied().cycle().skip(1))
}
