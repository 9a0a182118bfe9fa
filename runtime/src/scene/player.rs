//! Draws a scene frame by frame.

use std::path::{Path, PathBuf};

use fxport_compiler::{Diagnostics, State};
use fxport_runtime_core::painter::{Paint, Painter};
use fxport_runtime_core::surface::Attachment;
use fxport_runtime_core::{Context, Effect, Error, Result, Texture};

use super::assets::Assets;
use super::automatic::Staging;
use super::draw::{Binding, Draw, Slot};
use super::format::ParameterValue;
use super::missing::Missing;
use super::stage::{Stage, submit};
use super::{Camera, Scene, automatic, print};
use crate::headless::Pixels;

/// A scene with its effects, meshes, textures and targets on a device.
#[derive(Debug)]
pub struct Player {
    context: Context,
    painter: Painter,
    assets: Assets,
    stage: Stage,
    missing: Missing,
    /// Frames drawn so far, and how many of the first are not shown.
    frame: u32,
    warm_up: u32,
    /// Of the next frame that is shown.
    time: f64,
    frame_time: f64,
}

impl Player {
    /// Reads the files that the scene names, and makes its targets.
    ///
    /// `effect` is the main effect. Each of its draws starts from its current technique, values and textures.
    pub fn new(device: &wgpu::Device, scene: &Scene, effect: &Effect) -> Result<Self> {
        Self::with(Context::new(device), Assets::new(device), scene, effect)
    }

    /// A player for a changed scene or effect, which shares this one's pipelines and generated textures.
    pub fn renewed(&self, scene: &Scene, effect: &Effect) -> Result<Self> {
        Self::with(self.context.fork(), self.assets.renewed(), scene, effect)
    }

    fn with(
        mut context: Context,
        mut assets: Assets,
        scene: &Scene,
        effect: &Effect,
    ) -> Result<Self> {
        let mut painter = Painter::new(context.device())?;
        let effect = assets.adopt(scene, effect.clone())?;
        let staging = match scene.file.automatic {
            true => automatic::audition(scene, &effect, &mut assets, &mut context, &mut painter),
            false => Staging::default(),
        };
        let stage =
            Stage::new(scene, &effect, &mut assets, staging).map_err(|error| match error {
                Error::Scene { message, .. } => scene.error(message),
                _ => error,
            })?;
        let (time, frame_time) = (
            automatic::start_time(scene).into(),
            f64::from(scene.frame_rate()).recip(),
        );
        let mut missing = scene.missing.clone();
        stage
            .draws
            .iter()
            .for_each(|draw| missing.merge(&draw.missing));
        Ok(Self {
            context,
            painter,
            assets,
            stage,
            missing,
            frame: 0,
            warm_up: scene.file.warm_up,
            time,
            frame_time,
        })
    }

    /// Draws the next frame and moves the time on. The first call draws the scene's warm-up too.
    pub fn draw(&mut self) -> Result<()> {
        for number in self.frame..=self.frame.max(self.warm_up) {
            let time = self.time - f64::from(self.warm_up.saturating_sub(number)) * self.frame_time;
            self.stage.draw(
                &mut self.context,
                &mut self.painter,
                number,
                time as f32,
                self.frame_time as f32,
            )?;
            self.frame = number.saturating_add(1);
        }
        self.time += self.frame_time;
        Ok(())
    }

    /// One of the scene's targets as it is now. The picture is `"output"`.
    pub fn target(&self, name: &str) -> Result<&Texture> {
        Ok(&self.stage.targets[self.stage.targets.find(name)?].texture)
    }

    /// Waits for the GPU, and reads a colour target.
    pub fn read(&self, name: &str) -> Result<Pixels> {
        Pixels::read(self.context.device(), self.target(name)?.raw())
    }

    /// Stretches the picture over one of the host's textures, such as a window's.
    pub fn present(&mut self, to: &wgpu::Texture) -> Result<()> {
        let (picture, to) = (&self.stage.targets[0].texture, Attachment::of_host(to));
        let paint = Paint::copy(picture, to.size());
        submit(&self.assets.device, |encoder| {
            self.painter
                .fill(&mut self.context, encoder, paint, Some(picture), to)
        })
    }

    /// The time of the next frame, in seconds.
    pub fn time(&self) -> f32 {
        self.time as f32
    }

    /// Sets the time of the next frame.
    pub fn set_time(&mut self, time: f32) {
        self.time = time.into();
    }

    /// The camera that the draws share, if they have one.
    pub fn camera(&self) -> Option<Camera> {
        self.stage
            .draws
            .iter()
            .filter(|draw| draw.follows_camera)
            .find_map(|draw| draw.camera)
    }

    /// Sets the camera of the draws that have none of their own.
    pub fn set_camera(&mut self, camera: Camera) {
        self.stage
            .draws
            .iter_mut()
            .filter(|draw| draw.follows_camera)
            .for_each(|draw| draw.camera = Some(camera));
    }

    /// The main effect as its first draw has it, with the technique and values that the scene chose.
    pub fn effect(&self) -> Option<&Effect> {
        self.stage
            .draws
            .iter()
            .find(|draw| draw.is_main)
            .map(|draw| &draw.effect)
    }

    /// Sets a parameter's leading numbers in every draw of the main effect, whatever the scene says.
    pub fn set_parameter(&mut self, path: &str, numbers: &[f32]) -> Result<()> {
        self.main_draws().try_for_each(|draw| {
            draw.effect.set_numbers(path, numbers)?;
            draw.release(path);
            draw.values.retain(|(own, _)| own.path() != path);
            draw.values.push((
                draw.effect.parameter(path)?,
                ParameterValue::constant(numbers),
            ));
            Ok(())
        })
    }

    /// Binds a texture in every draw of the main effect, by a key of a scene's `textures`.
    pub fn set_texture(&mut self, key: &str, texture: &Texture) -> Result<()> {
        self.main_draws().try_for_each(|draw| {
            let slot = Slot::find(&draw.effect, key)?;
            draw.release(key);
            draw.textures.retain(|(own, _)| *own != slot);
            draw.textures
                .push((slot, Binding::Texture(texture.clone())));
            Ok(())
        })
    }

    /// Has `other` take the main effect's place, with the values and textures that the scene has given that.
    ///
    /// A port is so drawn in the very scene that was guessed for its original.
    pub fn replace_effect(&mut self, other: &Effect) -> Result<()> {
        let device = self.assets.device.clone();
        self.main_draws()
            .try_for_each(|draw| draw.replace_effect(&device, other.clone()))
    }

    /// Sets a state that the draws of the main effect start from.
    pub fn set_state(&mut self, state: State, index: u32, value: &[f64]) -> Result<()> {
        self.main_draws()
            .try_for_each(|draw| draw.states.set_at(state, index, value))
    }

    /// Whether pixel centres lie on whole coordinates; see [`Context::set_half_pixel`].
    pub fn set_half_pixel(&mut self, half_pixel: bool) {
        self.context.set_half_pixel(half_pixel);
    }

    /// Leaves alpha as it was drawn. The automatic scene otherwise makes its picture opaque.
    pub fn keep_alpha(&mut self) {
        self.stage.is_opaque = false;
    }

    /// Warnings about the effects that the scene names, its meshes, and texture files that could not be loaded.
    pub fn warnings(&self) -> &[Diagnostics] {
        &self.assets.warnings
    }

    /// One warning that lists what a host would have supplied and the automatic scene made up, if it did.
    pub fn stand_ins(&self) -> Option<Diagnostics> {
        self.missing.warning()
    }

    /// What was guessed for [`Scene::automatic`], as a scene file that draws the same picture.
    ///
    /// `scene` is the one that this player was made for, and `effect` is the file to name as its main effect.
    pub fn guessed_scene(&self, scene: &Scene, effect: Option<&Path>) -> Result<String> {
        if !scene.file.automatic || !scene.path.as_os_str().is_empty() {
            return Err(scene.error("only a scene without a file can be written out"));
        }
        let draws = Vec::from_iter(self.stage.draws.iter().map(|draw| &draw.settled));
        let host = match &self.stage.draws[..] {
            [only] => only.host,
            _ => scene.file.host,
        };
        Ok(print::scene(
            &scene.file,
            effect,
            host,
            automatic::start_time(scene),
            &draws,
        ))
    }

    /// The effects and their includes, and the meshes and images that they or the scene name.
    pub fn dependencies(&self) -> &[PathBuf] {
        &self.assets.files
    }

    fn main_draws(&mut self) -> impl Iterator<Item = &mut Draw> {
        self.stage.draws.iter_mut().filter(|draw| draw.is_main)
    }
}
