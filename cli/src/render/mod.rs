//! `fxport render`: draws a technique on a scene, without a window, and writes the picture.

mod draw;
mod mesh;
mod picture;
mod scene;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use fxport_compiler::CompiledEffect;
use fxport_runtime::{Effect, Error, headless};
use image::RgbaImage;

use self::picture::PictureFile;
use self::scene::Scene;
use crate::files;
use crate::flags::CompileFlags;

#[derive(clap::Args)]
pub(crate) struct RenderArgs {
    /// The effect, or `-` for standard input
    file: PathBuf,
    /// The picture to write: an RGBA .png, or a .dds in the scene's format
    #[arg(short, long, value_name = "FILE", value_parser = PictureFile::parse)]
    output: PictureFile,
    /// The technique to draw, by name or index [default: the first]
    #[arg(short, long)]
    technique: Option<String>,
    /// A JSON file that gives the size, mesh, parameters and textures [default: a square that fills the picture]
    #[arg(short, long, value_name = "FILE")]
    scene: Option<PathBuf>,
    #[command(flatten)]
    flags: CompileFlags,
}

pub(crate) fn run(args: RenderArgs) -> Result<()> {
    // A driver takes longer to start than an effect takes to compile, so it starts first.
    let opening = std::thread::spawn(headless::device);
    let inputs = read_inputs(&args);
    let device = opening.join().map_err(|_| anyhow!("the GPU driver failed as it started"));
    let (mut effect, scene) = inputs?;
    let pixels = draw::draw(&device??.device, &mut effect, &scene).map_err(show_source)?;
    files::write_file(&args.output.path, &args.output.encode(&pixels, scene.format)?)
}

/// One technique on a scene file, or on the default scene.
pub(crate) fn technique_picture(
    device: &wgpu::Device,
    compiled: &Arc<CompiledEffect>,
    technique: usize,
    scene: Option<&Path>,
) -> Result<RgbaImage> {
    let mut effect = Effect::new(compiled.clone());
    effect.set_technique_index(technique)?;
    let scene = scene.map(Scene::read).transpose()?.unwrap_or_default();
    let pixels = draw::draw(device, &mut effect, &scene).map_err(show_source)?;
    let [width, height] = pixels.size();
    Ok(RgbaImage::from_raw(width, height, pixels.to_rgba8()).expect("there are four bytes a pixel"))
}

fn read_inputs(args: &RenderArgs) -> Result<(Effect, Scene)> {
    let mut effect = Effect::new(args.flags.compile(&args.file)?);
    let technique = args.technique.as_deref().unwrap_or("0");
    match technique.parse() {
        Ok(index) => effect.set_technique_index(index)?,
        Err(_) => effect.set_technique(technique)?,
    }
    let scene = args.scene.as_deref().map(Scene::read).transpose()?.unwrap_or_default();
    files::protect(
        &args.output.path,
        effect.compiled().dependencies().iter().chain(scene.textures.values()),
    )?;
    Ok((effect, scene))
}

/// A fault that linking found is printed like any other diagnostic.
fn show_source(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Error::Compile(diagnostics)) => diagnostics.clone().into(),
        _ => error,
    }
}
