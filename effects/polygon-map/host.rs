//! An island of polygons. The GPU finds the cells, and the host reads them back to shape the land.

pub mod island;

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Effect, Precision, Result};
use glam::{UVec2, Vec2, Vec4, vec2, vec4};
use wgpu::{PrimitiveTopology, TextureFormat};

use self::island::Island;
use crate::kit::{Bitmap, DynamicMesh, Random, Screen};
use crate::{SIZE, load};

/// 900 cells after two steps of relaxation.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let mut map = Map::new(device, SIZE)?;
    let mut cells = map.find_cells(random_sites(900, SIZE))?;
    for _ in 0..2 {
        cells = map.find_cells(cells.centroids())?;
    }
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    map.paint(&canvas, &Island::new(&cells))?;
    canvas.read(0)
}

/// Points spread at random over a target's pixels.
pub fn random_sites(count: usize, size: [u32; 2]) -> Vec<Vec2> {
    let mut random = Random::new(3);
    (0..count)
        .map(|_| vec2(random.unit(), random.unit()) * (UVec2::from(size).as_vec2() - 1.0))
        .collect()
}

/// A Voronoi diagram, as pixels.
pub struct Cells {
    /// The width and height.
    pub size: [u32; 2],
    /// Each cell's site.
    pub sites: Vec<Vec2>,
    /// The index of each pixel's nearest site, row by row.
    pub owners: Vec<usize>,
}

impl Cells {
    /// Each pixel's position and owner.
    pub fn pixels(&self) -> impl Iterator<Item = (Vec2, usize)> {
        let width = self.size[0];
        (0..).zip(&self.owners).map(move |(index, &owner)| {
            (vec2((index % width) as f32, (index / width) as f32), owner)
        })
    }

    /// The sites for the next step of Lloyd's relaxation: the middle of each cell.
    pub fn centroids(&self) -> Vec<Vec2> {
        let mut sums = vec![(Vec2::ZERO, 0.0); self.sites.len()];
        for (pixel, owner) in self.pixels() {
            sums[owner] = (sums[owner].0 + pixel, sums[owner].1 + 1.0);
        }
        sums.iter()
            .zip(&self.sites)
            .map(|(&(sum, count), &site)| if count > 0.0 { sum / count } else { site })
            .collect()
    }
}

/// The effect, with the two targets that hold the cells.
pub struct Map {
    effect: Effect,
    screen: Screen,
    /// Indices in the first target, and sites in the second.
    pub cells: Canvas,
}

impl Map {
    /// Prepares for a map of `size` pixels.
    pub fn new(device: &wgpu::Device, size: [u32; 2]) -> Result<Self> {
        let cells = Canvas::with_targets(device, size, &[TextureFormat::Rg32Float; 2], 1)?;
        let mut effect = load("polygon-map")?;
        effect.set("TargetSize", size)?;
        effect.set_texture("IndexMap", cells.texture(0))?;
        effect.set_texture("SiteMap", cells.texture(1))?;
        Ok(Self {
            effect,
            screen: Screen::new(device)?,
            cells,
        })
    }

    /// Finds each pixel's nearest site.
    ///
    /// # Panics
    ///
    /// If there are no sites.
    pub fn find_cells(&mut self, sites: Vec<Vec2>) -> Result<Cells> {
        assert!(!sites.is_empty(), "a map needs a site");
        let (device, size) = (self.screen.context.device(), self.cells.size());
        let mut squares = DynamicMesh::new(
            device,
            ["POSITION", "TEXCOORD0"],
            PrimitiveTopology::TriangleList,
        )?;
        let corners = [
            [-1.0, -1.0],
            [1.0, -1.0],
            [-1.0, 1.0],
            [-1.0, 1.0],
            [1.0, -1.0],
            [1.0, 1.0],
        ];
        squares.fill(sites.iter().enumerate().flat_map(|(index, site)| {
            corners.map(|[x, y]| {
                [
                    vec4(x, y, 0.0, 1.0),
                    vec4(site.x, site.y, index as f32, 1.0),
                ]
            })
        }));
        self.effect.set_technique("Cells")?;

        // Small squares are quick, and right if every pixel lies within reach of the site that it got.
        let mut reach = 2.0 * ((size[0] * size[1]) as f32 / sites.len() as f32).sqrt() + 1.0;
        let mut cells = Cells {
            size,
            sites,
            owners: Vec::new(),
        };
        loop {
            self.effect.set("Reach", reach)?;
            self.cells.clear([0.0; 4])?;
            self.cells
                .draw_technique(&mut self.screen.context, &mut self.effect, |recorder| {
                    squares.draw(recorder)
                })?;
            cells.owners = self
                .cells
                .read(0)?
                .values()
                .iter()
                .map(|texel| texel[0] as usize)
                .collect();
            if cells
                .pixels()
                .all(|(pixel, owner)| pixel.distance(cells.sites[owner]) < reach - 1.0)
            {
                return Ok(cells);
            }
            reach *= 2.0;
        }
    }

    /// Colours the cells that were found last, and draws the rivers over them.
    pub fn paint(&mut self, target: &Canvas, island: &Island) -> Result<()> {
        let device = &self.screen.context.device().clone();
        let palette = Bitmap::from_fn([island.terrain.len() as u32, 1], |cell, _| {
            island.color(cell as usize)
        });
        self.effect
            .set_texture("PaletteMap", &palette.upload(device, Precision::Unorm8)?)?;
        self.effect.set("PaletteSize", palette.size()[0])?;
        self.effect.set_technique("Paint")?;
        self.screen
            .draw(target, &mut self.effect, &Mesh::quad(device)?)?;

        let mut rivers = DynamicMesh::new(device, ["POSITION"], PrimitiveTopology::LineList)?;
        let ends = island
            .rivers
            .iter()
            .flat_map(|river| river.windows(2))
            .flatten();
        rivers.fill(ends.map(|end| [Vec4::W.with_x(end.x).with_y(end.y)]));
        self.effect.set_technique("Rivers")?;
        target.draw(&mut self.screen.context, |recorder| {
            [[-0.4, -0.4], [0.4, -0.4], [-0.4, 0.4], [0.4, 0.4]]
                .into_iter()
                .try_for_each(|offset| {
                    self.effect.set("PenOffset", offset)?;
                    recorder.apply(&mut self.effect, 0)?;
                    rivers.draw(recorder)
                })
        })
    }
}
