//! Draws a scene: every pass of the technique, from Direct3D 9's default states with `Lighting` off.

use anyhow::{Context as _, Result};
use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Context, Effect, State, States, Texture};

use super::mesh;
use super::scene::{self, Scene};

pub(super) fn draw(device: &wgpu::Device, effect: &mut Effect, scene: &Scene) -> Result<Pixels> {
    for (path, numbers) in &scene.parameters {
        effect.set_numbers(path, &numbers.to_vec()).with_context(|| scene.place("parameters"))?;
    }
    let registers = bind_textures(device, effect, scene).with_context(|| scene.place("textures"))?;
    let mesh = match &scene.mesh {
        Some(path) => mesh::load(device, path).with_context(|| scene.place("mesh"))?,
        None => Mesh::quad(device)?,
    };
    let canvas = Canvas::new(device, scene.size, scene.format.texture_format())?;
    canvas.clear(scene.clear)?;
    let mut context = Context::new(device);
    context.states().set(State::Lighting, false)?;
    canvas.draw_technique(&mut context, effect, |recorder| {
        for (register, texture) in &registers {
            recorder.states().set_texture(*register, texture)?;
        }
        mesh.draw(recorder)
    })?;
    Ok(canvas.read(0)?)
}

/// Gives back the textures that are bound by register, which must be set anew after each pass is applied.
fn bind_textures(device: &wgpu::Device, effect: &mut Effect, scene: &Scene) -> Result<Vec<(u32, Texture)>> {
    let mut registers = Vec::new();
    for (key, path) in &scene.textures {
        let texture = Texture::load(device, path)?;
        match scene::register(key) {
            Some(register) => {
                // A register out of range is the scene's fault, and is reported before any pass is.
                States::direct3d9().set_texture(register, &texture)?;
                registers.push((register, texture));
            }
            None => effect.set_texture(key, &texture)?,
        }
    }
    Ok(registers)
}
