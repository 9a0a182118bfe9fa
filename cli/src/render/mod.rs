//! `fxport render`: draws a scene without a window, and writes its picture or animation.

mod picture;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use fxport_compiler::CompiledEffect;
use fxport_runtime::scene::{Player, Scene};
use fxport_runtime::{Effect, Error, headless};
use image::RgbaImage;

use self::picture::PictureFile;
use crate::flags::CompileFlags;
use crate::messages::{Usage, print_message};

const MAX_FRAMES: i64 = 10_000;

#[derive(clap::Args)]
pub(crate) struct RenderArgs {
    /// The effect, `-` for standard input, or a .json scene that names its effect
    file: PathBuf,
    /// The picture to write: an RGBA .png, a .gif, or a .dds in the scene's format
    #[arg(short, long, value_name = "FILE", value_parser = PictureFile::parse)]
    output: PictureFile,
    /// The technique to draw, by name or index [default: the scene's]
    #[arg(short, long)]
    technique: Option<String>,
    /// A JSON file that says what to draw [default: a scene guessed from the effect]
    #[arg(short, long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// The picture's size in pixels [default: the scene's]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    size: Option<[u32; 2]>,
    /// screen, quad, grid, radial, sphere, cube, or a .obj or .json file [default: the scene's]
    #[arg(long)]
    mesh: Option<String>,
    /// The time of the first picture [default: the scene's]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    time: Option<f32>,
    /// Write an animation of this many frames: one .gif, or numbered pictures
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: Option<u32>,
    #[command(flatten)]
    flags: CompileFlags,
}

pub(crate) fn run(args: RenderArgs) -> Result<()> {
    // A driver takes longer to start than an effect takes to compile, so it starts first.
    let opening = std::thread::spawn(headless::device);
    let inputs = read_inputs(&args);
    let gpu = opening.join().map_err(|_| anyhow!("the GPU driver failed as it started"));
    let ((effect, scene), gpu) = (inputs?, gpu??);
    let mut player = Player::new(&gpu, &scene, &effect).map_err(show_source)?;
    for warnings in player.warnings() {
        print_message(&args.flags.warnings(|| warnings.clone()));
    }
    args.output.write(&mut player, args.frames, scene.frame_rate())
}

/// One technique on a scene file, or on the automatic scene.
pub(crate) fn technique_picture(
    device: &wgpu::Device,
    compiled: &Arc<CompiledEffect>,
    technique: usize,
    scene: Option<&Path>,
) -> Result<RgbaImage> {
    let mut scene = scene.map_or_else(|| Ok(Scene::automatic()), Scene::load)?;
    scene.set_technique(&technique.to_string());
    let mut player = Player::new(device, &scene, &Effect::new(compiled.clone())).map_err(show_source)?;
    Ok(picture::rgba(&picture::next_frame(&mut player)?))
}

fn read_inputs(args: &RenderArgs) -> Result<(Effect, Scene)> {
    let is_scene = args.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let mut scene = match (&args.scene, is_scene) {
        (Some(_), true) => return Err(Usage("give the scene as FILE or with --scene, not both").into()),
        (Some(path), false) => Scene::load(path)?,
        (None, true) => Scene::load(&args.file)?,
        (None, false) => Scene::automatic(),
    };
    let file = if is_scene { scene.effect() } else { Some(args.file.clone()) };
    let file = file.with_context(|| format!("{} names no `effect`", args.file.display()))?;
    scene.set_options(args.flags.options()?);
    args.technique.iter().for_each(|technique| scene.set_technique(technique));
    args.size.into_iter().for_each(|size| scene.set_size(size));
    args.time.into_iter().for_each(|time| scene.set_time(time));
    args.mesh.iter().try_for_each(|mesh| scene.set_mesh(mesh))?;
    Ok((Effect::new(args.flags.compile(&file)?), scene))
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides =
        text.split_once('x').and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    sides.ok_or("write it like 640x360")
}

/// A fault that has a place in an effect is printed like any other diagnostic.
fn show_source(error: Error) -> anyhow::Error {
    match error {
        Error::Compile(diagnostics) => diagnostics.into(),
        _ => error.into(),
    }
}
