//! Blond hair in a current. Each frame refills a buffer of lines, and draws it from the light and from the eye.

pub mod scattering;
pub mod strands;

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Effect, Precision, Result};
use glam::{Vec3, Vec4, vec3};
use wgpu::{PrimitiveTopology, TextureFormat};

use self::strands::{Simulated, Strands};
use crate::kit::{DynamicMesh, Screen, Viewpoint, halve, sphere};
use crate::{SIZE, load};

/// The hair after drifting for a few seconds, seen from behind.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let mut strands = Strands::new(Simulated::ControlHairs);
    (0..70).for_each(|_| strands.step());
    let mut hair = Hair::new(device)?;
    hair.lines.fill(strands.lines());
    let center = vec3(2.6, -0.5, 0.0);
    hair.cast_shadows(
        Viewpoint::parallel(center, 5.0, vec3(-0.15, 0.8, -0.6)),
        true,
    )?;
    let canvas = Canvas::with_targets(
        device,
        SIZE.map(|side| 2 * side),
        &[TextureFormat::Rgba8Unorm],
        4,
    )?;
    hair.draw(
        &canvas,
        Viewpoint::new(center + vec3(0.0, 1.0, -11.5), center, 30.0, SIZE),
    )?;
    halve(device, &canvas)?.read(0)
}

/// The effect, with its tables, its opacity maps and its meshes.
pub struct Hair {
    /// Set the colours and the opacity of a strand here.
    pub effect: Effect,
    /// A line list: each vertex's position, and its tangent with a brightness.
    pub lines: DynamicMesh<2>,
    /// Sixteen slices, in four targets.
    pub opacity: Canvas,
    head: Mesh,
    screen: Screen,
}

impl Hair {
    /// Computes the tables. There are no lines yet.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let mut effect = load("hair")?;
        effect.set("TableSize", scattering::TABLE_SIZE)?;
        for (name, table) in ["LengthwiseMap", "ThroughMap", "ReturnedMap"]
            .into_iter()
            .zip(scattering::tables())
        {
            effect.set_texture(name, &table.upload(device, Precision::Float16)?)?;
        }
        let opacity = Canvas::with_targets(device, [256; 2], &[TextureFormat::Rgba16Float; 4], 1)?;
        effect.set("OpacityMapSize", opacity.size()[0])?;
        for map in 0..4 {
            effect.set_texture(&format!("OpacityMap{map}"), opacity.texture(map))?;
        }
        // The head is the unit sphere.
        effect.set_from("World", glam::Mat4::IDENTITY)?;
        let lines = DynamicMesh::new(device, ["POSITION", "TANGENT"], PrimitiveTopology::LineList)?;
        Ok(Self {
            effect,
            lines,
            opacity,
            head: sphere(device)?,
            screen: Screen::new(device)?,
        })
    }

    /// Adds up the opacity of the lines, and of the head if asked, as a [parallel](Viewpoint::parallel) light sees it.
    pub fn cast_shadows(&mut self, light: Viewpoint, with_head: bool) -> Result<()> {
        let into_scene = light.view_projection.row(2).truncate();
        self.effect
            .set_from("ToLight", -into_scene.normalize_or(Vec3::Y))?;
        self.effect
            .set_from("LightViewProjection", light.view_projection)?;
        self.effect.set_technique("Opacity")?;
        self.opacity.clear([0.0; 4])?;
        self.opacity.draw(&mut self.screen.context, |recorder| {
            recorder.apply(&mut self.effect, 0)?;
            self.lines.draw(recorder)?;
            recorder.apply(&mut self.effect, 1)?;
            if with_head {
                self.head.draw(recorder)
            } else {
                Ok(())
            }
        })
    }

    /// Draws the water, the head and the hair.
    pub fn draw(&mut self, target: &Canvas, viewpoint: Viewpoint) -> Result<()> {
        viewpoint.apply(&mut self.effect)?;
        target.clear([0.0; 4])?;
        let backdrop = self.screen.cover(target, Vec4::ONE)?;
        for (technique, mesh) in [("Sea", &backdrop), ("Skin", &self.head)] {
            self.effect.set_technique(technique)?;
            self.screen.draw(target, &mut self.effect, mesh)?;
        }
        self.draw_lines(target)
    }

    /// Draws the hair alone, with the camera that the effect has.
    pub fn draw_lines(&mut self, target: &Canvas) -> Result<()> {
        self.effect.set_technique("Hair")?;
        target.draw_technique(&mut self.screen.context, &mut self.effect, |recorder| {
            self.lines.draw(recorder)
        })
    }
}
