//! A blast over a city at dusk. Each frame refills one vertex buffer, and draws it as colour and as distortion.

pub mod art;
pub mod particles;

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Effect, Precision, Recorder, Result, Texture};
use wgpu::{PrimitiveTopology, TextureFormat};

use self::particles::{Cell, Particle, Pool};
use crate::kit::{DynamicMesh, Screen};
use crate::{SIZE, load};

/// A third of a second after the rocket strikes.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let mut pool = Pool::new(256);
    pool.trail(glam::vec2(-1.6, 0.95), glam::vec2(0.0, 0.05));
    pool.explode(glam::vec2(0.1, 0.0));
    (0..20).for_each(|_| pool.step(1.0 / 60.0));
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    let city = art::city(SIZE).upload(device, Precision::Unorm8)?;
    Explosion::new(device, SIZE, &city, Textures::Strip)?.draw(&canvas, pool.alive())?;
    canvas.read(0)
}

/// How particles get their pictures.
#[derive(Clone, Copy)]
pub enum Textures {
    /// From one strip, so that a pass is one draw.
    Strip,
    /// From a texture for each cell, set before each particle's own draw. This is for comparison.
    Separate,
}

/// The effect, with its targets and its vertex buffer.
pub struct Explosion {
    /// Set the strength of the distortion here.
    pub effect: Effect,
    /// The offsets that the last frame's sprites added up to.
    pub distortion: Canvas,
    scene: Canvas,
    screen: Screen,
    quad: Mesh,
    sprites: DynamicMesh<4>,
    separate: Option<Vec<Texture>>,
}

impl Explosion {
    /// Prepares for targets of `size` pixels.
    pub fn new(
        device: &wgpu::Device,
        size: [u32; 2],
        backdrop: &Texture,
        textures: Textures,
    ) -> Result<Self> {
        let scene = Canvas::new(device, size, TextureFormat::Rgba8Unorm)?;
        let distortion = Canvas::new(device, size, TextureFormat::Rgba16Float)?;
        let mut effect = load("explosion")?;
        effect.set("TargetSize", size)?;
        effect.set_texture("BackdropMap", backdrop)?;
        effect.set_texture("SceneMap", scene.texture(0))?;
        effect.set_texture("DistortionMap", distortion.texture(0))?;
        let separate = match textures {
            Textures::Strip => {
                effect.set_texture("StripMap", &art::strip().upload(device, Precision::Unorm8)?)?;
                None
            }
            Textures::Separate => {
                effect.set("Cells", [[0, 1]; 3])?;
                let cells = Cell::ALL
                    .iter()
                    .map(|&cell| art::cell(cell).upload(device, Precision::Unorm8));
                Some(cells.collect::<Result<_>>()?)
            }
        };
        let semantics = ["POSITION", "TEXCOORD0", "TEXCOORD1", "COLOR0"];
        let sprites = DynamicMesh::new(device, semantics, PrimitiveTopology::TriangleList)?;
        let (screen, quad) = (Screen::new(device)?, Mesh::quad(device)?);
        Ok(Self {
            effect,
            distortion,
            scene,
            screen,
            quad,
            sprites,
            separate,
        })
    }

    /// Draws one frame.
    pub fn draw(&mut self, target: &Canvas, particles: &[Particle]) -> Result<()> {
        let (smoke, glow): (Vec<&Particle>, Vec<_>) =
            particles.iter().partition(|particle| !particle.glows);
        let sorted = [&smoke[..], &glow[..]].concat();
        self.sprites
            .fill(sorted.iter().flat_map(|particle| particle.corners()));

        self.effect.set_technique("Backdrop")?;
        self.screen
            .draw(&self.scene, &mut self.effect, &self.quad)?;
        let Self {
            effect,
            sprites,
            separate,
            ..
        } = self;
        let mut batch = Batch {
            effect,
            sprites,
            separate: separate.as_deref(),
        };
        self.scene.draw(&mut self.screen.context, |recorder| {
            batch.draw(recorder, ("Sprites", 0), 0, &smoke)?;
            batch.draw(recorder, ("Sprites", 1), smoke.len() as u32, &glow)
        })?;
        self.distortion.clear([0.0; 4])?;
        self.distortion.draw(&mut self.screen.context, |recorder| {
            batch.draw(recorder, ("Distortion", 0), 0, &sorted)
        })?;
        self.composite(target)
    }

    /// Draws the last frame's scene as seen through [`distortion`](Self::distortion).
    pub fn composite(&mut self, target: &Canvas) -> Result<()> {
        self.effect.set_technique("Composite")?;
        self.screen.draw(target, &mut self.effect, &self.quad)
    }
}

struct Batch<'a> {
    effect: &'a mut Effect,
    sprites: &'a DynamicMesh<4>,
    separate: Option<&'a [Texture]>,
}

impl Batch<'_> {
    /// Draws the particles that stand in the buffer from the sprite `first` on.
    fn draw(
        &mut self,
        recorder: &mut Recorder,
        (technique, pass): (&str, usize),
        first: u32,
        particles: &[&Particle],
    ) -> Result<()> {
        self.effect.set_technique(technique)?;
        let Some(textures) = self.separate else {
            recorder.apply(self.effect, pass)?;
            return self
                .sprites
                .draw_range(recorder, 6 * first..6 * (first + particles.len() as u32));
        };
        let strip = self.effect.parameter("StripMap")?;
        (first..).zip(particles).try_for_each(|(index, particle)| {
            self.effect
                .set_texture(&strip, &textures[particle.cell as usize])?;
            recorder.apply(self.effect, pass)?;
            self.sprites
                .draw_range(recorder, 6 * index..6 * (index + 1))
        })
    }
}
