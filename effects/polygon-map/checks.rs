//! The GPU's cells against brute force, and the island that grows from them.

use fxport_gallery::kit::Bitmap;
use fxport_gallery::polygon_map::island::{Island, Terrain};
use fxport_gallery::polygon_map::{Cells, Map, random_sites};
use fxport_tests::device;
use glam::{Vec2, Vec4Swizzles, vec2};

use crate::compare::assert_close;

const SIZE: [u32; 2] = [96, 64];

#[test]
fn each_pixel_gets_its_nearest_site() {
    let mut map = Map::new(device(), SIZE).unwrap();
    // Sites crowded into one corner are out of most pixels' first reach.
    for sites in [random_sites(64, SIZE), random_sites(30, [20, 20])] {
        let cells = map.find_cells(sites).unwrap();
        let positions = Bitmap::from(&map.cells.read(1).unwrap());
        for ((pixel, owner), position) in cells.pixels().zip(positions.texels()) {
            let nearest = cells
                .sites
                .iter()
                .map(|site| site.distance(pixel))
                .fold(f32::MAX, f32::min);
            assert_close(cells.sites[owner].distance(pixel), nearest, 1e-3);
            assert_close(cells.sites[owner].distance(position.xy()), 0.0, 1e-3);
        }
    }
}

#[test]
fn relaxation_never_raises_the_mean_squared_distance() {
    let energy = |cells: &Cells| {
        cells
            .pixels()
            .map(|(pixel, owner)| pixel.distance_squared(cells.sites[owner]))
            .sum::<f32>()
    };
    let mut map = Map::new(device(), SIZE).unwrap();
    let mut cells = map.find_cells(random_sites(64, SIZE)).unwrap();
    for _ in 0..6 {
        let relaxed = map.find_cells(cells.centroids()).unwrap();
        assert!(energy(&relaxed) < energy(&cells));
        cells = relaxed;
    }
}

#[test]
fn lakes_are_cut_off_from_the_sea_and_rivers_end_in_water() {
    let cells = Map::new(device(), [192, 128])
        .unwrap()
        .find_cells(random_sites(600, [192, 128]))
        .unwrap();
    let island = Island::new(&cells);
    let terrain =
        |pixel: Vec2| island.terrain[cells.owners[pixel.y as usize * 192 + pixel.x as usize]];
    assert_eq!(terrain(Vec2::ZERO), Terrain::Sea);
    assert!(island.terrain.contains(&Terrain::Lake));
    for (pixel, _) in cells
        .pixels()
        .filter(|&(pixel, _)| terrain(pixel) == Terrain::Lake)
    {
        assert!(
            [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
                .iter()
                .all(|step| terrain(pixel + step) != Terrain::Sea)
        );
    }
    assert!(!island.rivers.is_empty());
    let is_wet = |corner: &Vec2| {
        [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]]
            .iter()
            .any(|&[x, y]| terrain(corner + vec2(x, y)) != Terrain::Land)
    };
    for river in &island.rivers {
        assert!(is_wet(&river[0]) && !river[1..].iter().any(is_wet));
    }
}
