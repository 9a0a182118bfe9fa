//! Draws a scene frame by frame.

mod inspect;
mod save;

use std::path::{Path, PathBuf};

use fxport_compiler::{Diagnostics, State};
use fxport_runtime_core::painter::{Paint, Painter};
use fxport_runtime_core::surface::Attachment;
use fxport_runtime_core::{Context, Effect, Error, Result, Texture, TextureKind};

use super::assets::Assets;
use super::automatic::Staging;
use super::draw::{Draw, Slot};
use super::format::{OUTPUT, ParameterValue};
use super::libretro::Chain;
use super::missing::{Missing, Need};
use super::mme::Theatre;
use super::sequence::Sequence;
use super::stage::{Stage, submit};
use super::{Camera, Scene, automatic, followers, libretro, mme, print};
use crate::headless::Pixels;

/// A scene with its effects, meshes, textures and targets on a device.
#[derive(Debug)]
pub struct Player {
    context: Context,
    painter: Painter,
    assets: Assets,
    stage: Stage,
    missing: Missing,
    /// The scene's input, if that has several frames and the caller has given no other.
    sequence: Option<Sequence>,
    /// The filters that work on its picture, in order.
    followers: Vec<Player>,
    /// Whether pixel centres are Direct3D 9's where the effect's host has no others.
    half_pixel: bool,
    is_for_opengl: bool,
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
        Self::with_followers(
            &Context::new(device),
            Assets::new(device),
            scene,
            effect,
            true,
        )
    }

    /// A player for a changed scene or effect, which reads every file anew but builds only the shaders that changed.
    pub fn renewed(&self, scene: &Scene, effect: &Effect) -> Result<Self> {
        Self::with_followers(
            &self.context,
            self.assets.renewed(),
            scene,
            effect,
            self.half_pixel,
        )
    }

    fn with_followers(
        context: &Context,
        assets: Assets,
        scene: &Scene,
        effect: &Effect,
        half_pixel: bool,
    ) -> Result<Self> {
        if scene.file.then.is_empty() {
            return Self::alone(context.fork(), assets, scene, effect, half_pixel);
        }
        let (first, followers) = followers::split(scene, effect)?;
        let mut player = Self::alone(context.fork(), assets, &first, effect, half_pixel)?;
        for (mut own, effect) in followers {
            let before = player.picture().clone();
            own.file.size = Attachment::of(&before).size();
            if scene.has_size && player.followers.len() + 1 == scene.file.then.len() {
                own.set_size(scene.size());
            }
            let mut follower = Self::alone(
                context.fork(),
                player.assets.renewed(),
                &own,
                &effect,
                half_pixel,
            )?;
            follower.set_input(&before)?;
            player
                .assets
                .files
                .extend_from_slice(follower.dependencies());
            player.assets.warn(effect.compiled().warnings());
            player
                .assets
                .warnings
                .extend_from_slice(follower.warnings());
            player.missing.merge(&follower.missing);
            player.followers.push(follower);
        }
        Ok(player)
    }

    fn alone(
        mut context: Context,
        mut assets: Assets,
        scene: &Scene,
        effect: &Effect,
        half_pixel: bool,
    ) -> Result<Self> {
        assets.carry_over_shaders(effect);
        let is_for_opengl = libretro::suits(scene, effect);
        context.set_half_pixel(half_pixel && !is_for_opengl);
        let mut painter = Painter::new(context.device())?;
        let stage = set_stage(scene, effect, &mut assets, &mut context, &mut painter);
        let stage = stage.map_err(|error| match error {
            Error::Scene { message, .. } => scene.error(message),
            _ => error,
        })?;
        let time = match is_for_opengl {
            // libretro counts frames from 0.
            true => scene.file.time.unwrap_or(0.0),
            false => automatic::start_time(scene),
        };
        let mut missing = scene.missing.clone();
        let of_draws = stage.draws.iter().map(|draw| &draw.missing);
        of_draws
            .chain(stage.director.as_ref().map(|own| own.missing()))
            .for_each(|own| missing.merge(own));
        assets.files.extend(
            scene
                .file
                .input_files()
                .iter()
                .map(|file| scene.resolve(file)),
        );
        Ok(Self {
            context,
            painter,
            assets,
            stage,
            missing,
            sequence: Sequence::open(scene, time)?,
            followers: Vec::new(),
            half_pixel,
            is_for_opengl,
            frame: 0,
            warm_up: scene.file.warm_up,
            time: time.into(),
            frame_time: f64::from(scene.frame_rate()).recip(),
        })
    }

    /// Draws the next frame and moves the time on. The first call draws the scene's warm-up too.
    pub fn draw(&mut self) -> Result<()> {
        if let Some(sequence) = &mut self.sequence
            && let Some(image) = sequence.seek(self.time)?
        {
            self.stage.load_input(&self.assets.device, image)?;
        }
        for number in self.frame..=self.frame.max(self.warm_up) {
            let time = self.time - f64::from(self.warm_up.saturating_sub(number)) * self.frame_time;
            self.stage.draw(
                &mut self.context,
                &mut self.painter,
                number,
                time as f32,
                self.frame_time as f32,
            )?;
            // A scene may swap its picture with another target, so a follower's input is bound anew.
            let mut before = self.stage.targets[0].texture.clone();
            for follower in &mut self.followers {
                follower.time = time;
                follower.stage.set_input(&before);
                follower.draw()?;
                before = follower.picture().clone();
            }
            self.frame = number.saturating_add(1);
        }
        self.time += self.frame_time;
        Ok(())
    }

    /// How many frames the scene's input has, if it has more than one. They follow the time, and start again after the last.
    pub fn input_frames(&self) -> Option<u32> {
        self.sequence.as_ref().map(|own| own.len() as u32)
    }

    /// Gives a filter the picture to work on from the next frame on, in place of the scene's input.
    ///
    /// The texture is read when a frame is drawn, so one that the caller draws to need be set only once. It may be of
    /// any size, and is not premultiplied for the hosts that expect that.
    pub fn set_input(&mut self, texture: &Texture) -> Result<()> {
        let guesses = self.stage.draws.iter().any(|draw| draw.host.is_some());
        if !guesses && self.stage.director.is_none() {
            return Err(Error::scene(
                "only an `automatic` scene has an input; use `set_texture`",
            ));
        }
        if texture.kind() != TextureKind::Flat {
            return Err(Error::scene("an input must be a flat texture"));
        }
        self.sequence = None;
        self.missing.remove_all(Need::Input);
        self.stage.set_input(texture);
        Ok(())
    }

    /// One of the scene's targets as it is now. The picture is `"output"`.
    ///
    /// The targets that MikuMikuEffect's effects declare go by their parameters' names. Once a libretro preset has
    /// drawn a frame, its framebuffers go by their aliases, or else as `PASS1` and so on.
    pub fn target(&self, name: &str) -> Result<&Texture> {
        if name == OUTPUT {
            return Ok(self.picture());
        }
        let own = self.stage.targets.find(name);
        own.map(|index| &self.stage.targets[index].texture)
            .or_else(|error| {
                let mut declared = self.stage.director.iter().flat_map(|own| own.targets());
                declared
                    .find(|own| own.0 == name)
                    .map(|own| own.1)
                    .ok_or(error)
            })
    }

    fn picture(&self) -> &Texture {
        &self.followers.last().unwrap_or(self).stage.targets[0].texture
    }

    /// Waits for the GPU, and reads a colour target.
    pub fn read(&self, name: &str) -> Result<Pixels> {
        Pixels::read(self.context.device(), self.target(name)?.raw())
    }

    /// Stretches the picture over one of the host's textures, such as a window's.
    pub fn present(&mut self, to: &wgpu::Texture) -> Result<()> {
        let (picture, to) = (&self.picture().clone(), Attachment::of_host(to));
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
        if let Some(director) = &self.stage.director {
            return director.camera();
        }
        self.stage
            .draws
            .iter()
            .filter(|draw| draw.follows_camera)
            .find_map(|draw| draw.camera)
    }

    /// Sets the camera of the draws that have none of their own.
    pub fn set_camera(&mut self, camera: Camera) {
        if let Some(director) = &mut self.stage.director {
            director.set_camera(camera);
        }
        self.stage
            .draws
            .iter_mut()
            .filter(|draw| draw.follows_camera)
            .for_each(|draw| draw.camera = Some(camera));
    }

    /// The main effect as its first draw has it, with the technique and values that the scene chose.
    pub fn effect(&self) -> Option<&Effect> {
        if let Some(director) = &self.stage.director {
            return director.main_effect();
        }
        self.stage
            .draws
            .iter()
            .find(|draw| draw.is_main)
            .map(|draw| &draw.effect)
    }

    /// Sets a parameter's leading numbers in every draw of the main effect, whatever the scene says.
    pub fn set_parameter(&mut self, path: &str, numbers: &[f32]) -> Result<()> {
        if let Some(director) = &mut self.stage.director {
            return director.set_parameter(path, numbers);
        }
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
        if let Some(director) = &mut self.stage.director {
            return director.set_texture(key, texture);
        }
        self.main_draws().try_for_each(|draw| {
            let slot = Slot::find(&draw.effect, key)?;
            draw.bind(slot, texture);
            Ok(())
        })
    }

    /// Has `other` take the main effect's place, with the values and textures that the scene has given that.
    ///
    /// A port is so drawn in the very scene that was guessed for its original.
    pub fn replace_effect(&mut self, other: &Effect) -> Result<()> {
        if let Some(director) = &mut self.stage.director {
            return director.replace_effect(other);
        }
        let device = self.assets.device.clone();
        self.main_draws()
            .try_for_each(|draw| draw.replace_effect(&device, other.clone()))
    }

    /// Sets a state that the draws of the main effect start from.
    pub fn set_state(&mut self, state: State, index: u32, value: &[f64]) -> Result<()> {
        if let Some(director) = &mut self.stage.director {
            return director.states().set_at(state, index, value);
        }
        self.main_draws()
            .try_for_each(|draw| draw.states.set_at(state, index, value))
    }

    /// Whether pixel centres lie on whole coordinates; see [`Context::set_half_pixel`]. For libretro they never do.
    pub fn set_half_pixel(&mut self, half_pixel: bool) {
        self.half_pixel = half_pixel;
        self.context
            .set_half_pixel(half_pixel && !self.is_for_opengl);
        self.followers
            .iter_mut()
            .for_each(|own| own.set_half_pixel(half_pixel));
    }

    /// Whether arithmetic of parameters alone is done on the CPU; see [`Context::set_preshaders`].
    pub fn set_preshaders(&mut self, preshaders: bool) {
        self.context.set_preshaders(preshaders);
        self.followers
            .iter_mut()
            .for_each(|own| own.set_preshaders(preshaders));
    }

    /// Leaves alpha as it was drawn. The automatic scene otherwise makes its picture opaque.
    pub fn keep_alpha(&mut self) {
        self.stage.is_opaque = false;
        self.followers.iter_mut().for_each(Self::keep_alpha);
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
            return Err(scene.error(
                "this is a scene file already; only a scene that was guessed can be printed",
            ));
        }
        let scene = &mut scene.clone();
        scene.set_size(Attachment::of(self.picture()).size());
        if let Some(director) = &self.stage.director {
            return Ok(director.print(scene, effect));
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

/// The stage of whichever host draws the scene.
fn set_stage(
    scene: &Scene,
    effect: &Effect,
    assets: &mut Assets,
    context: &mut Context,
    painter: &mut Painter,
) -> Result<Stage> {
    scene.file.check().map_err(Error::scene)?;
    if libretro::suits(scene, effect) {
        let (chain, mut sized) = (Chain::new(scene, effect, assets)?, scene.clone());
        if !scene.has_size {
            sized.set_size(chain.own_size(scene.size()));
        }
        return Stage::directed(&sized, context.device(), chain);
    }
    if mme::suits(scene, effect) {
        let theatre = Theatre::new(scene, effect, assets)?;
        return Stage::directed(scene, context.device(), theatre);
    }
    let effect = assets.adopt(scene, effect.clone())?;
    let staging = match scene.file.automatic {
        true => automatic::audition(scene, &effect, assets, context, painter),
        false => Staging::default(),
    };
    Stage::new(scene, &effect, assets, staging)
}
