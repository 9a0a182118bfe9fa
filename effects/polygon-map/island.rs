//! Turns cells into geography: heights from noise, the sea by a flood fill, and rivers by A*.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3, Vec4, vec2, vec3};

use super::Cells;
use crate::kit::{Random, smoothstep, value_noise};

const RIVER_COUNT: usize = 9;

/// What a cell is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Terrain {
    /// Water that connects to the map's edge.
    Sea,
    /// Any other water.
    Lake,
    /// Above the water.
    Land,
}

/// The geography of a set of cells.
pub struct Island {
    /// Each cell's height above the water, from about −1 to 1.
    pub heights: Vec<f32>,
    /// What each cell is.
    pub terrain: Vec<Terrain>,
    /// The corners that each river passes, from its mouth up to its spring.
    pub rivers: Vec<Vec<Vec2>>,
}

/// A point where three or four cells meet.
struct Corner {
    position: Vec2,
    cells: [usize; 4],
    neighbors: Vec<usize>,
}

impl Island {
    /// Raises an island in the middle of the cells.
    pub fn new(cells: &Cells) -> Self {
        let size = UVec2::from(cells.size).as_vec2();
        let heights: Vec<_> = cells
            .sites
            .iter()
            .map(|&site| height(2.0 * site / size - 1.0))
            .collect();
        let terrain = heights.iter().map(|&height| {
            if height > 0.0 {
                Terrain::Land
            } else {
                Terrain::Lake
            }
        });
        let mut island = Self {
            terrain: terrain.collect(),
            heights,
            rivers: Vec::new(),
        };
        let corners = corners(cells);
        island.flood(cells, &corners);

        let mut random = Random::new(5);
        let springs: Vec<_> = (0..corners.len())
            .filter(|&index| island.height_at(&corners[index]) > 0.3)
            .collect();
        let chosen = (0..RIVER_COUNT)
            .filter_map(|_| springs.get((random.unit() * springs.len() as f32) as usize));
        island.rivers = chosen
            .filter_map(|&spring| island.route(&corners, spring))
            .collect();
        island
    }

    /// A cell's colour, with an alpha of 1 for land.
    pub fn color(&self, cell: usize) -> Vec4 {
        let height = self.heights[cell];
        let land = [
            (0.06, [0.87, 0.8, 0.58]),
            (0.18, [0.56, 0.72, 0.36]),
            (0.3, [0.36, 0.6, 0.3]),
            (0.42, [0.25, 0.47, 0.28]),
            (0.53, [0.55, 0.52, 0.42]),
            (0.62, [0.7, 0.68, 0.65]),
        ];
        let band = land
            .into_iter()
            .find(|&(top, _)| height < top)
            .map_or(Vec3::splat(0.97), |(_, color)| color.into());
        match self.terrain[cell] {
            Terrain::Sea => vec3(0.27, 0.56, 0.7)
                .lerp(vec3(0.1, 0.2, 0.4), smoothstep(0.05, -0.45, height))
                .extend(0.0),
            Terrain::Lake => vec3(0.4, 0.72, 0.82).extend(0.0),
            Terrain::Land => band.extend(1.0),
        }
    }

    /// Water is a lake until the sea reaches it from the edge of the map.
    fn flood(&mut self, cells: &Cells, corners: &[Corner]) {
        let mut touching = vec![Vec::new(); cells.sites.len()];
        for corner in corners {
            corner
                .cells
                .iter()
                .for_each(|&cell| touching[cell].extend(corner.cells));
        }
        let last = UVec2::from(cells.size).as_vec2() - 1.0;
        let on_edge = cells
            .pixels()
            .filter(|&(pixel, _)| pixel.min(last - pixel).min_element() == 0.0);
        let mut reached: Vec<_> = on_edge.map(|(_, cell)| cell).collect();
        while let Some(cell) = reached.pop() {
            if self.terrain[cell] == Terrain::Lake {
                self.terrain[cell] = Terrain::Sea;
                reached.extend(&touching[cell]);
            }
        }
    }

    fn height_at(&self, corner: &Corner) -> f32 {
        corner
            .cells
            .iter()
            .map(|&cell| self.heights[cell])
            .sum::<f32>()
            / 4.0
    }

    /// The cheapest way along cell borders to any water, where high ground is dear and climbing dearer.
    fn route(&self, corners: &[Corner], spring: usize) -> Option<Vec<Vec2>> {
        let is_shore = |corner: &Corner| {
            corner
                .cells
                .iter()
                .any(|&cell| self.terrain[cell] != Terrain::Land)
        };
        let shore: Vec<_> = corners
            .iter()
            .filter(|corner| is_shore(corner))
            .map(|corner| corner.position)
            .collect();
        let estimate = |from: Vec2| {
            shore
                .iter()
                .map(|to| to.distance(from))
                .fold(f32::INFINITY, f32::min)
        };
        // For each corner, the least cost so far and the corner before it.
        let mut best = vec![(f32::INFINITY, None); corners.len()];
        best[spring].0 = 0.0;
        // The bits of floats that are not negative sort as the floats do.
        let mut open = BinaryHeap::from([(Reverse(0), spring)]);
        while let Some((_, index)) = open.pop() {
            let corner = &corners[index];
            if is_shore(corner) {
                let path = std::iter::successors(Some(index), |&index| best[index].1);
                return Some(path.map(|index| corners[index].position).collect());
            }
            for &next in &corner.neighbors {
                let (position, height) = (corners[next].position, self.height_at(&corners[next]));
                let climb = (height - self.height_at(corner)).max(0.0);
                let cost = best[index].0
                    + corner.position.distance(position) * (1.0 + height.max(0.0) + 200.0 * climb);
                if cost < best[next].0 {
                    best[next] = (cost, Some(index));
                    open.push((Reverse((cost + estimate(position)).to_bits()), next));
                }
            }
        }
        None
    }
}

/// Finds the corners in blocks of 2 × 2 pixels, and links those that lie on the same border.
fn corners(cells: &Cells) -> Vec<Corner> {
    let ([width, height], mut corners) =
        (cells.size.map(|side| side as usize), Vec::<Corner>::new());
    let mut borders = BTreeMap::<_, Vec<usize>>::new();
    for (x, y) in (0..height - 1).flat_map(|y| (0..width - 1).map(move |x| (x, y))) {
        let around = [0, 1, width + 1, width].map(|offset| cells.owners[y * width + x + offset]);
        let sides = (0..4)
            .map(|side| (around[side], around[(side + 1) % 4]))
            .filter(|(one, other)| one != other);
        if sides.clone().count() < 3 {
            continue;
        }
        let (index, mut neighbors) = (corners.len(), Vec::new());
        for (one, other) in sides {
            let border = borders.entry((one.min(other), one.max(other))).or_default();
            neighbors.extend(border.iter().filter(|&&earlier| earlier != index));
            border.push(index);
        }
        neighbors
            .iter()
            .for_each(|&earlier: &usize| corners[earlier].neighbors.push(index));
        corners.push(Corner {
            position: vec2(x as f32, y as f32) + 0.5,
            cells: around,
            neighbors,
        });
    }
    corners
}

/// Three octaves of noise on a dome, at a point from −1 to 1.
fn height(point: Vec2) -> f32 {
    let hills: f32 = [1.0, 2.0, 4.0]
        .map(|scale| perlin(scale * point * vec2(3.0, 2.0)) / scale)
        .iter()
        .sum();
    0.4 - 0.8 * point.length().powi(3) + 0.62 * hills
}

/// Perlin's gradient noise in two dimensions.
fn perlin(point: Vec2) -> f32 {
    let (cell, t) = (point.floor(), point.fract_gl());
    let slope = |corner: Vec2| {
        Vec2::from_angle(TAU * value_noise((cell + corner).extend(7.0), 256)).dot(t - corner)
    };
    let fade = t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    let rows = vec2(slope(Vec2::ZERO), slope(Vec2::Y))
        .lerp(vec2(slope(Vec2::X), slope(Vec2::ONE)), fade.x);
    rows.x + (rows.y - rows.x) * fade.y
}
