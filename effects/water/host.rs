//! Open sea at sunset, with a blast's ring wave and the wake of something that swims.
//!
//! An [`Ocean`] owns the grid, the maps and the targets. Step its wake once a frame, and then draw it.

pub mod maps;

use std::f32::consts::TAU;

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Effect, Precision, Result};
use glam::{Vec2, Vec3, vec2, vec3};
use wgpu::TextureFormat;

use crate::kit::{Screen, Vertex, Viewpoint, cube_map, halve, surface};
use crate::{SIZE, load};

/// The techniques that draw the sea. All but the last displace it alike.
pub const TECHNIQUES: [&str; 5] = [
    "Packed",
    "PackedUnculled",
    "FourFetches",
    "RenderToTexture",
    "Flat",
];

/// The sea from a low deck, looking towards the sun.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let mut ocean = Ocean::new(device, Detail::FULL)?;
    ocean.effect.set("Time", 3.0)?;
    ocean.effect.set("BlastCenter", [-4.5, 17.0])?;
    ocean.effect.set("BlastAge", 1.0)?;
    ocean.effect.set("BlastWave", [0.4, 8.0, 5.0, 0.4])?;
    ocean.effect.set("WakeArea", [6.0, 20.0, 32.0])?;
    for step in 0..40 {
        ocean.disturb(
            vec2(0.68, 0.55) - step as f32 * vec2(0.005, 0.005),
            0.014,
            -0.06,
        )?;
        ocean.evolve()?;
    }
    let canvas = Canvas::new(device, SIZE.map(|side| 2 * side), TextureFormat::Rgba8Unorm)?;
    let viewpoint = Viewpoint::new(vec3(0.0, 4.2, 0.0), vec3(0.0, 1.3, 20.0), 44.0, SIZE);
    ocean.draw(&canvas, viewpoint, "Packed")?;
    halve(device, &canvas)?.read(0)
}

/// How finely the sea is made.
#[derive(Clone, Copy)]
pub struct Detail {
    /// The grid's spokes and rings.
    pub grid: [u32; 2],
    /// The side of every map, in texels.
    pub map: u32,
}

impl Detail {
    /// The sizes that the effect's defaults assume.
    pub const FULL: Self = Self {
        grid: [256, 256],
        map: 128,
    };
}

/// The effect, with everything that it reads and draws.
pub struct Ocean {
    /// Set the time, the blast and the look of the sea here.
    pub effect: Effect,
    screen: Screen,
    quad: Mesh,
    grid: Mesh,
    baked: Canvas,
    /// The wake's current state, and the target for the next.
    wake: [Canvas; 2],
    wake_slopes: Canvas,
    packed_wake: Canvas,
}

impl Ocean {
    /// A sea without a blast or a wake.
    pub fn new(device: &wgpu::Device, detail: Detail) -> Result<Self> {
        Self::with_effect(device, detail, load("water")?)
    }

    /// The same sea, drawn by a version of the effect with techniques of your own.
    pub fn with_effect(device: &wgpu::Device, detail: Detail, effect: Effect) -> Result<Self> {
        let map = |format| Canvas::new(device, [detail.map; 2], format);
        let mut ocean = Self {
            effect,
            screen: Screen::new(device)?,
            quad: Mesh::quad(device)?,
            grid: radial_grid(device, detail.grid)?,
            baked: Canvas::new(device, detail.grid, TextureFormat::R32Float)?,
            wake: [
                map(TextureFormat::Rg32Float)?,
                map(TextureFormat::Rg32Float)?,
            ],
            wake_slopes: map(TextureFormat::Rgba16Float)?,
            packed_wake: map(TextureFormat::Rgba32Float)?,
        };
        ocean.bind_maps(device, detail)?;
        Ok(ocean)
    }

    fn bind_maps(
        &mut self,
        device: &wgpu::Device,
        Detail { grid, map: side }: Detail,
    ) -> Result<()> {
        let effect = &mut self.effect;
        effect.set("GridSize", grid)?;
        effect.set("MapSize", side)?;
        effect.set("WakeSize", side)?;
        for layer in 0..4 {
            let waves = maps::waves(layer, side);
            let filtered = waves
                .image(Precision::Float16)?
                .with_mips()
                .upload(device)?;
            effect.set_texture(&format!("WaveMap{layer}"), &filtered)?;
            if layer < 2 {
                let packed = maps::packed(&waves).upload(device, Precision::Float32)?;
                effect.set_texture(&format!("PackedMap{layer}"), &packed)?;
            }
        }
        effect.set_texture(
            "FoamMap",
            &maps::foam(side)
                .image(Precision::Unorm8)?
                .with_mips()
                .upload(device)?,
        )?;
        let sun = Vec3::from_slice(&effect.numbers("SunDirection")?).normalize();
        effect.set_texture(
            "SkyMap",
            &cube_map(device, side * 3 / 2, |direction| maps::sky(direction, sun))?,
        )?;
        effect.set_texture("BakedMap", self.baked.texture(0))?;
        effect.set_texture("WakeMap", self.wake_slopes.texture(0))?;
        effect.set_texture("PackedWakeMap", self.packed_wake.texture(0))?;
        effect.set_texture("WakeStateMap", self.wake[0].texture(0))
    }

    /// Draws a bump or a dent into the wake. Its centre and radius are in the wake's texture coordinates.
    pub fn disturb(&mut self, center: Vec2, radius: f32, height: f32) -> Result<()> {
        self.effect
            .set("Splash", [center.x, center.y, radius, height])?;
        self.step_wake("Disturb")
    }

    /// Lets the wake spread for one frame, and prepares it for the sea's shaders.
    pub fn evolve(&mut self) -> Result<()> {
        self.step_wake("Evolve")?;
        self.cover("WakeSlopes", self.wake_slopes.clone())?;
        self.cover("WakePack", self.packed_wake.clone())
    }

    /// The wake's heights, in red.
    pub fn wake(&self) -> &Canvas {
        &self.wake[0]
    }

    /// Draws the sky, and the sea with one of [`TECHNIQUES`].
    pub fn draw(&mut self, target: &Canvas, viewpoint: Viewpoint, technique: &str) -> Result<()> {
        viewpoint.apply(&mut self.effect)?;
        self.effect
            .set_from("InverseViewProjection", viewpoint.view_projection.inverse())?;
        if technique == "RenderToTexture" {
            self.bake()?;
        }
        target.clear([0.0; 4])?;
        self.cover("Sky", target.clone())?;
        self.effect.set_technique(technique)?;
        self.screen.draw(target, &mut self.effect, &self.grid)
    }

    /// Sums the maps into one height for each vertex. The result holds until the time or the eye changes.
    pub fn bake(&mut self) -> Result<()> {
        self.cover("Bake", self.baked.clone())
    }

    /// A pass cannot read the target that it draws to, so the two take turns.
    fn step_wake(&mut self, technique: &str) -> Result<()> {
        self.cover(technique, self.wake[1].clone())?;
        self.wake.swap(0, 1);
        self.effect
            .set_texture("WakeStateMap", self.wake[0].texture(0))
    }

    fn cover(&mut self, technique: &str, target: Canvas) -> Result<()> {
        self.effect.set_technique(technique)?;
        self.effect.set("TargetSize", target.size())?;
        self.screen.draw(&target, &mut self.effect, &self.quad)
    }
}

/// The vertex on one spoke and ring, before the vertex shader spreads the rings.
pub fn grid_vertex(spoke: u32, ring: u32, spokes: u32) -> Vec3 {
    Vec2::from_angle(TAU * (spoke % spokes) as f32 / spokes as f32).extend(ring as f32)
}

fn radial_grid(device: &wgpu::Device, [spokes, rings]: [u32; 2]) -> Result<Mesh> {
    surface(device, [spokes, rings - 1], |uv| {
        let cell = (uv * vec2(spokes as f32, (rings - 1) as f32))
            .round()
            .as_uvec2();
        Vertex {
            position: grid_vertex(cell.x, cell.y, spokes),
            normal: Vec3::Y,
            uv,
        }
    })
}
