//! CPU time a draw: set a matrix and a colour, apply and draw, from the first command through `submit`.

mod baseline;

use anyhow::Result;
use fxport_runtime::headless::Gpu;
use fxport_runtime::{Context, Effect, Image, Parameter, Texture};
use glam::{Mat4, Vec3, vec3};
use stats_alloc::Region;

use self::baseline::{Baseline, Groups, Upload};
use crate::geometry::{Geometry, Surfaces};
use crate::target::Target;
use crate::timing::{cpu_time, heading, race, report};
use crate::{ALLOCATOR, direct};

const DRAWS: u32 = 10_000;
const EFFECTS: usize = 4;
const TEXTURES: usize = 8;

/// What both sides draw.
struct Scene {
    target: Target,
    quad: Geometry,
    textures: Vec<Texture>,
    sprites: Vec<Sprite>,
    /// Whether each sprite has its own effect and texture. Otherwise all have the first.
    switches: bool,
}

struct Sprite {
    transform: [[f32; 4]; 4],
    color: [f32; 4],
    effect: usize,
    texture: usize,
}

pub fn run(gpu: &Gpu) -> Result<()> {
    heading(&format!("CPU time for {DRAWS} draws"), ["fxport", "direct"]);
    for (label, switches) in [
        ("a matrix and a colour", false),
        ("also 8 textures and 4 effects", true),
    ] {
        let scene = Scene::new(gpu, switches)?;
        let mut host = Host::new(gpu, &scene)?;
        let mut last = Baseline::new(gpu, &scene, Groups::UNIFORMS_LAST)?;
        let mut first = Baseline::new(gpu, &scene, Groups::UNIFORMS_FIRST)?;
        let mut frame = |side| match side {
            0 => host.frame(gpu, &scene),
            1 => last.frame(gpu, &scene, Upload::Copied),
            2 => last.frame(gpu, &scene, Upload::InPlace),
            3 => first.frame(gpu, &scene, Upload::Copied),
            4 => first.frame(gpu, &scene, Upload::InPlace),
            _ => host.apply_only(&scene),
        };
        scene.target.check_same_picture(gpu, &mut frame)?;
        let [ours, direct @ .., applying] = race::<6>(|side| cpu_time(gpu, || frame(side)))?;
        let [last, first] = [0, 2].map(|at| direct[at].min(direct[at + 1]));
        report(label, [ours, first]);
        report("  against uniforms in the last group", [ours, last]);
        report("  `set` and `apply` alone, without wgpu", [applying, first]);
        let (ours, theirs) = (allocations(|| frame(0))?, allocations(|| frame(1))?);
        println!(
            "    {:<54} {ours:>10} {theirs:>10}",
            "allocations, wgpu's included"
        );
        let alone = allocations(|| frame(5))?;
        println!("    {:<54} {alone:>10}", "allocations in `set` and `apply`");
    }
    Ok(())
}

fn allocations(work: impl FnOnce() -> Result<()>) -> Result<usize> {
    let region = Region::new(ALLOCATOR);
    work()?;
    let change = region.change();
    Ok(change.allocations + change.reallocations)
}

impl Scene {
    fn new(gpu: &Gpu, switches: bool) -> Result<Self> {
        let sprite = |index: usize| {
            let place = vec3((index % 100) as f32, (index / 100) as f32, 50.0) / 50.0 - 0.99;
            let transform = Mat4::from_translation(place) * Mat4::from_scale(Vec3::splat(0.01));
            Sprite {
                transform: transform.to_cols_array_2d(),
                color: (0.5 + 0.5 * place).extend(1.0).into(),
                // Every draw changes both, and every effect meets every texture.
                effect: index % EFFECTS,
                texture: (index + index / EFFECTS) % TEXTURES,
            }
        };
        let texture =
            |index| Image::from_rgba8(1, 1, [255, 200, 30 * index as u8, 255])?.upload(gpu);
        let size = [200; 2];
        Ok(Self {
            target: Target::new(gpu, size, wgpu::TextureFormat::Rgba8Unorm)?,
            quad: Surfaces::default().screen(size).upload(gpu)?,
            textures: (0..TEXTURES).map(texture).collect::<Result<_, _>>()?,
            sprites: (0..DRAWS as usize).map(sprite).collect(),
            switches,
        })
    }
}

/// The side that draws through the runtime.
struct Host {
    context: Context,
    materials: Vec<Material>,
}

struct Material {
    effect: Effect,
    transform: Parameter,
    color: Parameter,
    picture: Parameter,
}

impl Host {
    fn new(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let source = direct::source("sprite.fx")?;
        let material = |index| {
            let mut effect = Effect::from_source(format!("#define SHADE {index}\n{source}"))?;
            effect.set_texture("Picture", &scene.textures[0])?;
            let [transform, color, picture] =
                ["Transform", "Color", "Picture"].map(|name| effect.parameter(name));
            Ok(Material {
                transform: transform?,
                color: color?,
                picture: picture?,
                effect,
            })
        };
        Ok(Self {
            context: Context::new(gpu),
            materials: (0..EFFECTS).map(material).collect::<Result<_>>()?,
        })
    }

    #[inline(never)]
    fn frame(&mut self, gpu: &Gpu, scene: &Scene) -> Result<()> {
        scene.target.submit(gpu, |pass, descriptor| {
            let mut recorder = self.context.record(pass, descriptor);
            scene.quad.bind(&mut recorder)?;
            for sprite in &scene.sprites {
                recorder.apply(prepare(&mut self.materials, scene, sprite)?, 0)?;
                recorder.draw_indexed(0..6, 0, 0..1)?;
            }
            Ok(())
        })
    }

    /// A frame without the draws, and so without wgpu.
    fn apply_only(&mut self, scene: &Scene) -> Result<()> {
        for sprite in &scene.sprites {
            self.context
                .states()
                .apply(prepare(&mut self.materials, scene, sprite)?, 0)?;
        }
        Ok(())
    }
}

#[inline]
fn prepare<'a>(
    materials: &'a mut [Material],
    scene: &Scene,
    sprite: &Sprite,
) -> Result<&'a mut Effect> {
    let Material {
        effect,
        transform,
        color,
        picture,
    } = &mut materials[if scene.switches { sprite.effect } else { 0 }];
    effect.set(transform, sprite.transform)?;
    effect.set(color, sprite.color)?;
    if scene.switches {
        effect.set_texture(picture, &scene.textures[sprite.texture])?;
    }
    Ok(effect)
}
