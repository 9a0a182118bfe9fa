//! Three spheres of marble. Shows a camera, and parameters that change between draws in one render pass.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::{Context, Result, Standard};
use glam::{Mat4, Quat, Vec3, vec3};
use wgpu::TextureFormat;

use crate::kit::sphere;
use crate::{SIZE, load};

struct Ball {
    center: Vec3,
    radius: f32,
    stone: [f32; 3],
    vein: [f32; 3],
    bumpiness: f32,
}

const BALLS: [Ball; 3] = [
    Ball {
        center: vec3(-0.55, 0.0, 0.0),
        radius: 1.0,
        stone: [0.95, 0.92, 0.86],
        vein: [0.08, 0.2, 0.33],
        bumpiness: 0.04,
    },
    Ball {
        center: vec3(1.08, 0.52, 0.0),
        radius: 0.5,
        stone: [0.15, 0.65, 0.45],
        vein: [0.0, 0.1, 0.08],
        bumpiness: 0.02,
    },
    Ball {
        center: vec3(1.05, -0.56, 0.0),
        radius: 0.44,
        stone: [0.75, 0.22, 0.12],
        vein: [1.0, 0.85, 0.45],
        bumpiness: 0.22,
    },
];

/// White marble, polished malachite and rough jasper.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    canvas.clear([0.07, 0.08, 0.11, 1.0])?;
    let mut effect = load("perlin-noise")?;
    effect.fill_textures(device)?;

    let camera = Standard::new()
        .view(Mat4::look_at_lh(vec3(0.0, 0.0, -8.0), Vec3::ZERO, Vec3::Y))
        .projection(Mat4::perspective_lh(0.3, 1.5, 1.0, 20.0));
    let sphere = sphere(device)?;
    canvas.draw(&mut Context::new(device), |recorder| {
        for Ball {
            center,
            radius,
            stone,
            vein,
            bumpiness,
        } in BALLS
        {
            let turn = Quat::from_rotation_y(9.0 * radius);
            let world = Mat4::from_scale_rotation_translation(Vec3::splat(radius), turn, center);
            effect.set_standard(&camera.world(world));
            effect.set("Frequency", 1.3 * radius.sqrt())?;
            effect.set("StoneColor", stone)?;
            effect.set("VeinColor", vein)?;
            effect.set("Bumpiness", bumpiness)?;
            // As with `CommitChanges`, a draw sees the values of the last `apply`.
            recorder.apply(&mut effect, 0)?;
            sphere.draw(recorder)?;
        }
        Ok(())
    })?;
    canvas.read(0)
}
