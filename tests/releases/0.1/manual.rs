//! The Rust examples in the manual of release 0.1, word for word. They pass by compiling.
//!
//! Only the imports and the functions around the fragments are added.
#![allow(
    dead_code,
    unused,
    reason = "the examples are fragments, and never run"
)]

use fxport_compiler::Options;
use fxport_runtime::scene::{Player, Scene};
use fxport_runtime::{
    Context, Effect, ScriptHost, ScriptRunner, Standard, Texture, VertexLayout, WatchedEffect,
};
use wgpu::VertexFormat::{Float32x2, Float32x3};
use wgpu::{Buffer, CommandEncoder, Device, Queue, RenderPass, RenderPassDescriptor};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// From README.md.
mod readme {
    use fxport_runtime::{Context, Effect, Result, VertexLayout};

    pub fn draw(
        context: &mut Context,
        effect: &mut Effect, // from Effect::load("tint.fx")
        layout: &VertexLayout,
        vertices: &wgpu::Buffer,
        encoder: &mut wgpu::CommandEncoder,
        descriptor: &wgpu::RenderPassDescriptor,
    ) -> Result<()> {
        let mut pass = encoder.begin_render_pass(descriptor);
        let mut recorder = context.record(&mut pass, descriptor);
        recorder.set_vertex_layout(layout);
        recorder.set_vertex_buffer(0, vertices.slice(..))?;
        effect.set("Tint", [1.0, 0.5, 0.0])?;
        recorder.apply(effect, 0)?;
        recorder.draw(0..3, 0..1)
    }
}

/// From docs/builds.md.
mod build_script {
    use std::{env, error::Error, fs, path::Path};

    use fxport_compiler::{Options, TranslateOptions, compile_file, translate};

    fn main() -> Result<(), Box<dyn Error>> {
        let effect = compile_file("effects/tint.fx", &Options::new())?;
        for path in effect.dependencies() {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        for file in translate(&effect, &TranslateOptions::new())?.files() {
            fs::write(
                Path::new(&env::var("OUT_DIR")?).join(&file.name),
                &file.content,
            )?;
        }
        Ok(())
    }
}

/// From compiler/README.md.
fn compiler_readme() -> Outcome {
    use fxport_compiler::{Options, TranslateOptions, compile_file, translate};

    let effect = compile_file("bloom.fx", &Options::new())?;
    for file in translate(&effect, &TranslateOptions::new())?.files() {
        std::fs::write(&file.name, &file.content)?;
    }
    Ok(())
}

/// From runtime/README.md.
fn runtime_readme(
    mut context: Context,
    mut pass: RenderPass,
    descriptor: RenderPassDescriptor,
    layout: VertexLayout,
    vertices: Buffer,
) -> Outcome {
    let mut effect = Effect::load("tint.fx")?;

    let mut recorder = context.record(&mut pass, &descriptor);
    recorder.set_vertex_layout(&layout);
    recorder.set_vertex_buffer(0, vertices.slice(..))?;
    effect.set("Tint", [1.0, 0.5, 0.0])?;
    recorder.apply(&mut effect, 0)?;
    recorder.draw(0..3, 0..1)?;
    Ok(())
}

/// From docs/runtime.md.
fn frame(
    device: Device,
    queue: Queue,
    mut encoder: CommandEncoder,
    descriptor: RenderPassDescriptor,
    vertices: Buffer,
    tints: Vec<[f32; 3]>,
) -> Outcome {
    let mut context = Context::new(&device);
    let layout = VertexLayout::packed([("POSITION", Float32x3), ("TEXCOORD0", Float32x2)])?;
    let mut effect = Effect::load("tint.fx")?;
    effect.set_texture("Picture", &Texture::load(&device, "picture.dds")?)?;

    {
        let mut pass = encoder.begin_render_pass(&descriptor);
        let mut recorder = context.record(&mut pass, &descriptor);
        recorder.set_vertex_layout(&layout);
        recorder.set_vertex_buffer(0, vertices.slice(..))?;
        for (index, tint) in (0..).zip(tints) {
            effect.set("Tint", tint)?;
            recorder.apply(&mut effect, 0)?;
            recorder.draw(3 * index..3 * index + 3, 0..1)?;
        }
    }
    queue.submit([encoder.finish()]);
    Ok(())
}

/// From docs/runtime.md.
fn hot_reload() -> Outcome {
    let mut effect = WatchedEffect::load("water.fx", Options::new())?;
    // Once a frame:
    if let Err(error) = effect.refresh() {
        eprintln!("{error}"); // The last good effect stays in place.
    }
    Ok(())
}

/// From docs/scenes.md.
fn scene(device: Device, effect: Effect) -> Outcome {
    let mut player = Player::new(&device, &Scene::load("scene.json")?, &effect)?; // or Scene::automatic()
    player.set_parameter("Tint", &[1.0, 0.5, 0.0])?; // also set_camera, set_time, set_texture
    player.draw()?;
    let pixels = player.read("output")?; // or player.present(&window_texture)?
    Ok(())
}

/// From docs/scripts.md.
fn script(
    device: Device,
    mut context: Context,
    mut encoder: CommandEncoder,
    mut effect: Effect,
    standard: Standard,
    [color, depth]: [wgpu::Texture; 2],
    mut host: impl ScriptHost,
) -> Outcome {
    effect.load_textures(&device)?; // ResourceName; returns warnings about files that cannot be loaded
    effect.fill_textures(&device)?; // function
    let mut runner = ScriptRunner::new(&device, &effect)?;

    effect.set_standard(&standard);
    runner.run(
        &mut context,
        &mut encoder,
        &mut effect,
        &[&color, &depth],
        &mut host,
    )?;
    Ok(())
}

/// From docs/snapshots.md, without its `#[test]`.
fn effects_are_unchanged() {
    insta::glob!("../effects", "*.fx", |path| {
        let effect = fxport_compiler::compile_file(path, &fxport_compiler::Options::new()).unwrap();
        insta::assert_snapshot!(fxport_compiler::snapshot(&effect).unwrap());
    });
}
