//! Solids on a floor, in low sunlight. A depth pass from the light comes first, and then the lit pass.

use std::f32::consts::TAU;

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Effect, Image, Precision, Result, State, TextureKind};
use glam::{Mat4, Vec2, Vec3, vec3};
use wgpu::TextureFormat;

use crate::kit::{Random, Screen, Viewpoint, cube, placement, sphere, torus};
use crate::{SIZE, load};

/// The still life, with adaptive sampling.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::with_targets(device, SIZE, &[TextureFormat::Rgba8Unorm], 4)?;
    let (mut shadows, solids) = (Shadows::new(device)?, still_life(device)?);
    shadows.cast(&solids, vec3(-0.75, 0.72, 0.1), 5.5)?;
    shadows.draw(&canvas, &solids, viewpoint(SIZE), "Adaptive")?;
    canvas.read(0)
}

/// Where the still life is seen from.
pub fn viewpoint(size: [u32; 2]) -> Viewpoint {
    Viewpoint::new(vec3(1.6, 5.2, -7.0), vec3(0.5, 0.4, 0.0), 33.0, size)
}

/// A mesh, its place and its colour.
pub type Solid = (Mesh, Mat4, Vec3);

/// A floor, a ring, balls and a row of posts.
pub fn still_life(device: &wgpu::Device) -> Result<Vec<Solid>> {
    let (block, ball) = (cube(device)?, sphere(device)?);
    let upright = Mat4::from_rotation_y(-0.9) * Mat4::from_rotation_x(TAU / 4.0);
    let ring = placement(vec3(-0.2, 1.04, -0.2), Vec3::splat(0.85)) * upright;
    let mut solids = vec![
        (
            block.clone(),
            placement(vec3(0.0, -0.1, 0.0), vec3(30.0, 0.1, 30.0)),
            Vec3::splat(0.9),
        ),
        (torus(device, 0.22)?, ring, vec3(0.9, 0.16, 0.08)),
        (
            ball.clone(),
            placement(vec3(-1.5, 0.5, -1.5), Vec3::splat(0.5)),
            vec3(0.04, 0.42, 0.55),
        ),
        (
            ball,
            placement(vec3(1.7, 0.9, -1.3), Vec3::splat(0.32)),
            vec3(1.0, 0.62, 0.05),
        ),
    ];
    solids.extend((0..5).map(|post| {
        let (along, height) = (post as f32, 0.9 - 0.13 * post as f32);
        let center = vec3(-2.5 + 1.1 * along, height, 0.5 + 0.6 * along);
        (
            block.clone(),
            placement(center, vec3(0.17, height, 0.17)),
            vec3(0.75, 0.78, 0.85),
        )
    }));
    Ok(solids)
}

/// The effect, with its shadow map and its table of offsets.
pub struct Shadows {
    /// Set the softness and the colours of the light here.
    pub effect: Effect,
    screen: Screen,
    map: Canvas,
}

impl Shadows {
    /// Makes the shadow map and the offsets.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let (mut effect, map) = (
            load("soft-shadows")?,
            Canvas::new(device, [1024; 2], TextureFormat::R32Float)?,
        );
        effect.set("ShadowMapSize", map.size()[0])?;
        effect.set_texture("ShadowMap", map.texture(0))?;
        effect.set_texture("JitterMap", &jitter()?.upload(device)?)?;
        Ok(Self {
            effect,
            screen: Screen::new(device)?,
            map,
        })
    }

    /// Draws the shadow map for a distant light. It covers all within `radius` of the origin.
    pub fn cast(&mut self, solids: &[Solid], to_light: Vec3, radius: f32) -> Result<()> {
        let light = Viewpoint::parallel(Vec3::ZERO, radius, to_light);
        self.effect.set_from("ToLight", to_light)?;
        self.effect
            .set_from("LightViewProjection", light.view_projection)?;
        self.draw_solids(self.map.clone(), solids, "Depth")
    }

    /// Draws the lit solids with the technique `Adaptive` or `Fixed`.
    pub fn draw(
        &mut self,
        target: &Canvas,
        solids: &[Solid],
        viewpoint: Viewpoint,
        technique: &str,
    ) -> Result<()> {
        viewpoint.apply(&mut self.effect)?;
        // The canvas chooses its sRGB view before any pass is applied.
        self.screen
            .context
            .states()
            .set(State::SrgbWriteEnable, true)?;
        self.draw_solids(target.clone(), solids, technique)
    }

    fn draw_solids(&mut self, target: Canvas, solids: &[Solid], technique: &str) -> Result<()> {
        self.effect.set_technique(technique)?;
        target.clear([1.0; 4])?;
        target.draw(&mut self.screen.context, |recorder| {
            solids.iter().try_for_each(|(mesh, world, color)| {
                self.effect.set_from("World", *world)?;
                self.effect.set_from("SurfaceColor", *color)?;
                recorder.apply(&mut self.effect, 0)?;
                mesh.draw(recorder)
            })
        })
    }
}

/// One random point in each cell of an 8 × 8 grid, warped to the disc so that all cells keep equal areas.
fn jitter() -> Result<Image> {
    let mut random = Random::new(17);
    let mut point = |index: u32| {
        let u = ((index % 8) as f32 + random.unit()) / 8.0;
        let v = ((7 - index / 8) as f32 + random.unit()) / 8.0;
        v.sqrt() * Vec2::from_angle(TAU * u)
    };
    Image::from_fn(
        TextureKind::Volume,
        [32; 3],
        Precision::Snorm8,
        |[_, _, slice]| {
            let (first, second) = (point(2 * slice), point(2 * slice + 1));
            [first.x, first.y, second.x, second.y]
        },
    )
}
