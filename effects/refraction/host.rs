//! Stained glass and a pool. The opaque scene is drawn once, and each refractor reads a copy of the target.

pub mod courtyard;

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Effect, Precision, Result, Texture};
use glam::{Mat4, Vec3, Vec4};
use wgpu::TextureFormat;

use crate::kit::{Screen, Viewpoint, cube_map, halve};
use crate::{SIZE, load};

/// The courtyard, with the mask.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE.map(|side| 2 * side), TextureFormat::Rgba8Unorm)?;
    Refraction::new(device, canvas.size())?.draw(
        &canvas,
        &courtyard::scene(device, SIZE)?,
        Method::Masked,
    )?;
    halve(device, &canvas)?.read(0)
}

/// Everything in view.
pub struct Scene {
    /// The camera.
    pub viewpoint: Viewpoint,
    /// The colour where nothing is drawn.
    pub sky: Vec3,
    /// What does not refract.
    pub solids: Vec<Solid>,
    /// What does, in any order.
    pub refractors: Vec<Refractor>,
}

/// An opaque mesh, chequered in two colours.
#[derive(Clone)]
pub struct Solid {
    /// Its shape.
    pub mesh: Mesh,
    /// Its place.
    pub world: Mat4,
    /// Its colour.
    pub tint: Vec3,
    /// Multiplies every other tile.
    pub tile_tint: Vec3,
}

/// A rectangle of glass or water.
pub struct Refractor {
    /// Places the square from −1 to 1 in x and y.
    pub world: Mat4,
    /// Multiplies what is seen through it.
    pub tint: Vec3,
    /// The pattern of a pane. Water has none.
    pub stain: Option<Texture>,
}

/// How a refractor learns what lies behind it.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// From a fresh copy of the target, masked so that nothing in front leaks in.
    Masked,
    /// The same without the mask.
    Unmasked,
    /// From one copy for all, with panes alpha-blended: cheaper, and inexact where they overlap.
    Blended,
    /// By drawing the solids behind it again. This is what the others avoid.
    Redrawn,
}

/// The effect, with the target that refractors read.
pub struct Refraction {
    /// Set the time, the bend and the reflectivity here.
    pub effect: Effect,
    screen: Screen,
    square: Mesh,
    behind: Canvas,
}

impl Refraction {
    /// Prepares for targets of `size` pixels.
    pub fn new(device: &wgpu::Device, size: [u32; 2]) -> Result<Self> {
        let mut effect = load("refraction")?;
        effect.set("TargetSize", size)?;
        effect.set_texture(
            "NormalMap",
            &courtyard::bumps()
                .image(Precision::Unorm8)?
                .with_mips()
                .upload(device)?,
        )?;
        effect.set_texture(
            "EnvironmentMap",
            &cube_map(device, 32, courtyard::surroundings)?,
        )?;
        let behind = Canvas::new(device, size, TextureFormat::Rgba8Unorm)?;
        Ok(Self {
            effect,
            screen: Screen::new(device)?,
            square: Mesh::quad(device)?,
            behind,
        })
    }

    /// Draws one frame. The target's depth buffer lasts through all of its render passes.
    pub fn draw(&mut self, target: &Canvas, scene: &Scene, method: Method) -> Result<()> {
        scene.viewpoint.apply(&mut self.effect)?;
        self.effect.set(
            "UseMask",
            matches!(method, Method::Masked | Method::Blended),
        )?;
        self.draw_solids(target, scene, "Solid")?;

        let distance = |refractor: &Refractor| {
            refractor
                .world
                .w_axis
                .truncate()
                .distance(scene.viewpoint.eye)
        };
        let mut sorted: Vec<_> = scene.refractors.iter().collect();
        sorted.sort_by(|near, far| distance(far).total_cmp(&distance(near)));
        for group in sorted.chunk_by(|_, _| method == Method::Blended) {
            match method {
                Method::Redrawn => self.redraw_behind(scene, group[0])?,
                _ => self.mask_and_copy(target, group)?,
            }
            self.effect
                .set_texture("BehindMap", self.behind.texture(0))?;
            let glass = if method == Method::Blended {
                "BlendedGlass"
            } else {
                "Glass"
            };
            for refractor in group {
                self.draw_refractor(
                    target,
                    refractor,
                    if refractor.stain.is_some() {
                        glass
                    } else {
                        "Water"
                    },
                )?;
            }
        }
        Ok(())
    }

    fn mask_and_copy(&mut self, target: &Canvas, refractors: &[&Refractor]) -> Result<()> {
        refractors
            .iter()
            .try_for_each(|refractor| self.draw_refractor(target, refractor, "Mask"))?;
        self.effect.set_technique("Copy")?;
        self.effect.set_texture("BehindMap", target.texture(0))?;
        self.screen
            .draw(&self.behind, &mut self.effect, &self.square)
    }

    fn redraw_behind(&mut self, scene: &Scene, refractor: &Refractor) -> Result<()> {
        self.effect
            .set_from("KeptSide", refractor.world.inverse().transpose() * Vec4::Z)?;
        self.draw_solids(&self.behind.clone(), scene, "SolidClipped")
    }

    fn draw_refractor(
        &mut self,
        target: &Canvas,
        refractor: &Refractor,
        technique: &str,
    ) -> Result<()> {
        self.effect.set_technique(technique)?;
        self.effect.set_from("World", refractor.world)?;
        self.effect.set_from("Tint", refractor.tint)?;
        self.effect
            .set_texture("StainMap", refractor.stain.as_ref())?;
        self.screen.draw(target, &mut self.effect, &self.square)
    }

    fn draw_solids(&mut self, target: &Canvas, scene: &Scene, technique: &str) -> Result<()> {
        target.clear(scene.sky.extend(1.0).into())?;
        self.effect.set_technique(technique)?;
        target.draw(&mut self.screen.context, |recorder| {
            for Solid {
                mesh,
                world,
                tint,
                tile_tint,
            } in &scene.solids
            {
                self.effect.set_from("World", *world)?;
                self.effect.set_from("Tint", *tint)?;
                self.effect.set_from("TileTint", *tile_tint)?;
                recorder.apply(&mut self.effect, 0)?;
                mesh.draw(recorder)?;
            }
            Ok(())
        })
    }
}
