//! What the authors of the gallery's techniques said of their cost, each as a ratio of two ways to draw.

use std::f32::consts::TAU;

use anyhow::Result;
use fxport_gallery::explosion::particles::Pool;
use fxport_gallery::explosion::{Explosion, Textures};
use fxport_gallery::hair::strands::{Simulated, Strands};
use fxport_gallery::kit::{self, Random, Screen, Vertex, Viewpoint, landscape};
use fxport_gallery::prefiltered_lines::{self, Line};
use fxport_gallery::refraction::{Method, Refraction, Solid, courtyard};
use fxport_gallery::water::{Detail, Ocean};
use fxport_gallery::{SIZE, load, mip_level, soft_shadows};
use fxport_runtime::headless::{Canvas, Gpu};
use fxport_runtime::{Context, Image, Precision, TextureKind};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, vec2, vec3};
use wgpu::TextureFormat;

use crate::timing::{cpu_time, gpu_time, heading, race, report};

pub fn run(gpu: &Gpu, size: [u32; 2]) -> Result<()> {
    heading(
        &format!(
            "The gallery's claims: GPU time at {} × {}",
            size[0], size[1]
        ),
        ["first", "second"],
    );
    let canvas = Canvas::new(gpu, size, TextureFormat::Rgba8Unorm)?;
    let claims = [
        explosion,
        water,
        shadows,
        refraction,
        cubic_filter,
        lines,
        hair,
        color_lut,
        filtering,
        mip_levels,
    ];
    claims.iter().try_for_each(|claim| claim(gpu, &canvas))
}

/// Reports the GPU time of `frame` with one of two choices, over its time with the other.
fn compare<T>(
    gpu: &Gpu,
    label: &str,
    mut choices: [T; 2],
    mut frame: impl FnMut(&mut T) -> fxport_runtime::Result<()>,
) -> Result<()> {
    report(
        label,
        race(|side| gpu_time(gpu, || Ok(frame(&mut choices[side])?)))?,
    );
    Ok(())
}

fn explosion(gpu: &Gpu, canvas: &Canvas) -> Result<()> {
    let mut pool = Pool::new(4096);
    (0..8).for_each(|blast| pool.explode(0.6 * Vec2::from_angle(TAU * blast as f32 / 8.0)));
    (0..20).for_each(|_| pool.step(1.0 / 60.0));
    let backdrop = landscape(SIZE).upload(gpu, Precision::Unorm8)?;
    let new = |textures| Explosion::new(gpu, canvas.size(), &backdrop, textures);
    let mut sides = [new(Textures::Separate)?, new(Textures::Strip)?];
    let label = format!(
        "explosion: a texture each / a strip, {} particles",
        pool.alive().len()
    );
    compare(gpu, &label, sides.each_mut(), |side| {
        side.draw(canvas, pool.alive())
    })?;
    let times = race(|side| cpu_time(gpu, || Ok(sides[side].draw(canvas, pool.alive())?)))?;
    report("explosion: the same in CPU time", times);
    Ok(())
}

/// A sea with a blast and a wake, which fills most of the view.
pub fn ocean(gpu: &Gpu, size: [u32; 2]) -> Result<(Ocean, Viewpoint)> {
    let mut ocean = Ocean::new(gpu, Detail::FULL)?;
    ocean.effect.set("Time", 3.0)?;
    ocean.effect.set("BlastCenter", [-4.5, 17.0])?;
    ocean.effect.set("BlastAge", 1.0)?;
    ocean.effect.set("BlastWave", [0.6, 8.0, 5.0, 0.4])?;
    ocean.effect.set("WakeArea", [6.0, 20.0, 32.0])?;
    ocean.disturb(vec2(0.5, 0.4), 0.03, -0.2)?;
    (0..10).try_for_each(|_| ocean.evolve())?;
    Ok((
        ocean,
        Viewpoint::new(vec3(0.0, 4.2, 0.0), vec3(0.0, -1.0, 20.0), 44.0, size),
    ))
}

fn water(gpu: &Gpu, canvas: &Canvas) -> Result<()> {
    let (mut ocean, viewpoint) = ocean(gpu, canvas.size())?;
    let pairs = [
        ["FourFetches", "Packed"],
        ["PackedUnculled", "Packed"],
        ["Packed", "RenderToTexture"],
        ["Packed", "Flat"],
    ];
    pairs.into_iter().try_for_each(|pair| {
        let label = format!("water: {}", pair.join(" / "));
        compare(gpu, &label, pair, |technique| {
            ocean.draw(canvas, viewpoint, technique)
        })
    })
}

fn shadows(gpu: &Gpu, canvas: &Canvas) -> Result<()> {
    let (mut shadows, solids) = (
        soft_shadows::Shadows::new(gpu)?,
        soft_shadows::still_life(gpu)?,
    );
    shadows.cast(&solids, vec3(-0.75, 0.72, 0.1), 5.5)?;
    compare(
        gpu,
        "soft-shadows: Fixed / Adaptive",
        ["Fixed", "Adaptive"],
        |technique| {
            shadows.draw(
                canvas,
                &solids,
                soft_shadows::viewpoint(canvas.size()),
                technique,
            )
        },
    )
}

fn refraction(gpu: &Gpu, canvas: &Canvas) -> Result<()> {
    let (mut scene, mut refraction) = (
        courtyard::scene(gpu, canvas.size())?,
        Refraction::new(gpu, canvas.size())?,
    );
    let mut time = |label, scene: &_| {
        compare(gpu, label, [Method::Redrawn, Method::Masked], |method| {
            refraction.draw(canvas, scene, *method)
        })
    };
    time("refraction: drawn again / copied", &scene)?;
    let (mesh, mut random) = (kit::sphere(gpu)?, Random::new(19));
    scene.solids.extend((0..500).map(|_| {
        let center = vec3(
            random.within(-4.0..4.0),
            random.within(0.0..3.0),
            random.within(1.0..5.0),
        );
        let world = kit::placement(center, Vec3::splat(0.15));
        Solid {
            mesh: mesh.clone(),
            world,
            tint: Vec3::ONE,
            tile_tint: Vec3::ONE,
        }
    }));
    time(
        "refraction: the same with 4.6 million more triangles",
        &scene,
    )
}

fn cubic_filter(gpu: &Gpu, canvas: &Canvas) -> Result<()> {
    let (mut effect, mut screen, mut random) =
        (load("cubic-filter")?, Screen::new(gpu)?, Random::new(20));
    for (name, kind, depth) in [
        ("Picture", TextureKind::Flat, 1),
        ("Volume", TextureKind::Volume, 64),
    ] {
        let image = Image::from_fn(kind, [64, 64, depth], Precision::Unorm8, |_| {
            [random.unit(); 4]
        })?;
        effect.set_texture(name, &image.upload(gpu)?)?;
    }
    effect.set("Size", [64.0; 3])?;
    let quad = screen.cover(canvas, Vec4::ONE)?;
    [["PointTaps2D", "Cubic2D"], ["PointTaps3D", "Cubic3D"]]
        .into_iter()
        .try_for_each(|pair| {
            compare(
                gpu,
                &format!("cubic-filter: {}", pair.join(" / ")),
                pair,
                |technique| {
                    effect.set_technique(technique)?;
                    screen.draw(canvas, &mut effect, &quad)
                },
            )
        })
}

fn lines(gpu: &Gpu, canvas: &Canvas) -> Result<()> {
    let (size, mut random) = (UVec2::from(canvas.size()).as_vec2(), Random::new(22));
    let mut end = || size * vec2(random.unit(), random.unit());
    let lines: Vec<_> = (0..2000)
        .map(|_| Line {
            ends: [end(), end()],
            width: 2.0,
            color: Vec4::ONE,
        })
        .collect();
    let (mut effect, mut context) = (load("prefiltered-lines")?, Context::new(gpu));
    let table = |filter: fn(f32) -> f32| prefiltered_lines::edge_table(gpu, filter);
    let tables = [table(prefiltered_lines::gaussian)?, table(|_| 1.0)?];
    compare(gpu, "prefiltered-lines: Gaussian / box", tables, |table| {
        effect.set_texture("EdgeTable", &*table)?;
        prefiltered_lines::draw(&mut context, &mut effect, canvas, &lines)
    })
}

fn hair(gpu: &Gpu, _: &Canvas) -> Result<()> {
    let mut sides = [Simulated::EveryVertex, Simulated::ControlHairs].map(Strands::new);
    let times = race(|side| {
        cpu_time(gpu, || {
            sides[side].step();
            Ok(())
        })
    })?;
    report("hair: every vertex / control hairs, CPU time a step", times);
    Ok(())
}

fn color_lut(gpu: &Gpu, canvas: &Canvas) -> Result<()> {
    let (mut short, mut screen) = (load("color-lut")?, Screen::new(gpu)?);
    short.set_texture("Picture", &landscape(SIZE).upload(gpu, Precision::Unorm8)?)?;
    let mut long = short.clone();
    long.set("Rounds", 16)?;
    let mut effects = [long, short];
    effects
        .iter_mut()
        .try_for_each(|effect| effect.fill_textures(gpu))?;
    let quad = screen.cover(canvas, Vec4::ONE)?;
    ["Lookup", "Direct"].into_iter().try_for_each(|technique| {
        compare(
            gpu,
            &format!("color-lut: {technique}, 64 operations / 4"),
            effects.each_mut(),
            |effect| {
                effect.set_technique(technique)?;
                screen.draw(canvas, effect, &quad)
            },
        )
    })
}

fn filtering(gpu: &Gpu, canvas: &Canvas) -> Result<()> {
    let position = |uv: Vec2| vec3(80.0 * uv.x - 40.0, 0.0, 40.0 - 80.0 * uv.y);
    let floor = kit::surface(gpu, [1, 1], |uv| Vertex {
        position: position(uv),
        normal: Vec3::Y,
        uv,
    })?;
    let view = Mat4::look_at_lh(vec3(0.3, 0.7, 0.0), vec3(0.55, 0.0, 1.25), Vec3::Y);
    let (mut effect, mut screen) = (load("quality-filtering")?, Screen::new(gpu)?);
    effect.set_from(
        "WorldViewProjection",
        Mat4::perspective_lh(0.9, 16.0 / 9.0, 0.1, 100.0) * view,
    )?;
    effect.set_texture(
        "Picture",
        &landscape([256; 2])
            .image(Precision::Unorm8)?
            .with_mips()
            .upload(gpu)?,
    )?;
    effect.set("Size", [256.0; 2])?;
    effect.set("Repeats", [80.0; 2])?;
    compare(
        gpu,
        "quality-filtering: Quality / Hardware",
        ["Quality", "Hardware"],
        |technique| {
            effect.set_technique(technique)?;
            canvas.clear([0.0; 4])?;
            screen.draw(canvas, &mut effect, &floor)
        },
    )
}

/// The terrain's textures are made for the gallery's small picture, so it is measured at that size.
fn mip_levels(gpu: &Gpu, _: &Canvas) -> Result<()> {
    let mut terrain = mip_level::Terrain::new(gpu)?;
    let all = terrain.texture_bytes();
    terrain.drop_unseen_levels(&Canvas::new(gpu, SIZE, TextureFormat::Rgba8Unorm)?)?;
    let (kept, label) = (
        terrain.texture_bytes(),
        format!("mip-level: bytes kept / all, at {} × {}", SIZE[0], SIZE[1]),
    );
    println!(
        "  {label:<56} {kept:>10} {all:>10} {:>7.3}",
        f64::from(kept) / f64::from(all)
    );
    Ok(())
}
