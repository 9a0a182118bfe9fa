//! One draw of a scene: made ready once, then recorded in each frame.
//!
//! Values are set in rising order of authority: guesses, standard semantics, the scene's, and the host's.

use fxport_compiler::State;
use fxport_compiler::device::{Parameter, Standard};
use fxport_ir::effect::Resource;
use fxport_ir::state::unknown;
use fxport_runtime_core::painter::{Paint, Painter};
use fxport_runtime_core::surface::{Clear, Surface};
use fxport_runtime_core::{Effect, Error, Recorder, Result, ScriptHost, ScriptRunner, States, Texture};
use glam::Mat4;
use wgpu::CommandEncoder;

use super::assets::Assets;
use super::automatic::{Guesses, Staging};
use super::camera::{Camera, World};
use super::format::{Choice, DrawFile, OUTPUT, ParameterValue};
use super::shapes::Shape;
use super::stage::{Frame, NamedTargets};
use super::texture::TextureSource;
use super::{Scene, states, within};
use crate::headless::Mesh;

#[derive(Debug)]
pub(super) struct Draw {
    pub effect: Effect,
    pub is_main: bool,
    pub camera: Option<Camera>,
    /// Whether its camera is the scene's, which the host may replace.
    pub follows_camera: bool,
    pub values: Vec<(Parameter, ParameterValue)>,
    pub textures: Vec<(Slot, Binding)>,
    guessed: Vec<(Parameter, ParameterValue)>,
    world: Option<World>,
    fills_semantics: bool,
    colors: Vec<usize>,
    depth: Option<usize>,
    clear: Option<Clear>,
    frames: [u32; 2],
    pub states: States,
    passes: std::ops::Range<usize>,
    runner: Option<ScriptRunner>,
    /// What `ScriptExternal` draws, if not the target as it was.
    backdrop: Option<Texture>,

    geometry: Geometry,
}

#[derive(Debug)]
struct Geometry {
    viewport: Option<[u32; 4]>,
    /// Of the viewport, or else the target.
    size: [u32; 2],
    mesh: Mesh,
    is_screen: bool,
    /// For the passes whose vertices the automatic scene finds to be in clip space already.
    screen: Option<(Mesh, Vec<bool>)>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Slot {
    Parameter(String),
    Register(u32),
}

#[derive(Debug)]
pub(super) enum Binding {
    Texture(Texture),
    Target(usize),
}

impl Slot {
    /// `key` is a texture parameter, a sampler, or of the form `register(s3)`.
    pub fn find(effect: &Effect, key: &str) -> Result<Self> {
        match key.strip_prefix("register(s").and_then(|rest| rest.strip_suffix(')')?.parse().ok()) {
            Some(register) => {
                States::direct3d9().set_texture(register, None).map(|()| Self::Register(register))
            }
            None => effect.texture(key).map(|_| Self::Parameter(key.into())),
        }
    }
}

impl Draw {
    pub fn new(
        scene: &Scene,
        own: &DrawFile,
        main: &Effect,
        targets: &NamedTargets,
        assets: &mut Assets,
        staging: Staging,
    ) -> Result<Self> {
        let (shared, is_main) = (&scene.file, own.effect.is_none());
        let mut effect = match &own.effect {
            Some(file) => assets.effect(scene, file, &own.defines)?,
            None => main.clone(),
        };
        let runner = shared.runs_scripts().then(|| ScriptRunner::new(&assets.device, &effect)).transpose()?;
        match own.technique.as_ref().or(shared.technique.as_ref().filter(|_| is_main)) {
            Some(Choice::Name(name)) => effect.set_technique(name)?,
            Some(&Choice::Index(index)) => effect.set_technique_index(index)?,
            None => {
                let scripted = runner.as_ref().and_then(|runner| runner.technique(&effect));
                effect.set_technique_index(staging.technique.or(scripted).unwrap_or(effect.technique()))?;
            }
        }
        let names = own.targets.clone().unwrap_or_else(|| vec![OUTPUT.into()]);
        let colors = names
            .iter()
            .map(|name| targets.color(name))
            .collect::<Result<Vec<_>>>()
            .map_err(within("targets"))?;
        let size = own.viewport.map_or(targets[colors[0]].shape.size, |[_, _, size @ ..]| size);

        let guesses = match runner.as_ref().filter(|_| shared.automatic) {
            Some(runner) => Guesses::make(&mut effect, runner.scripts(), assets, staging, size)?,
            None => Guesses::default(),
        };
        let given = own.mesh.as_ref().or(shared.mesh.as_ref());
        let source = given.cloned().unwrap_or(guesses.shape.unwrap_or(Shape::Quad).into());
        let mesh = assets.mesh(scene, &source, size).map_err(within("mesh"))?;
        let screen =
            (guesses.flat_passes.contains(&true)).then(|| assets.mesh(scene, &Shape::Screen.into(), size));
        let screen = screen.transpose()?.filter(|_| given.is_none()).map(|mesh| (mesh, guesses.flat_passes));

        let mut states = guesses.states;
        states.set(State::Lighting, false)?;
        states.set(State::ZEnable, !source.is_screen())?;
        for values in [&shared.states, &own.states] {
            states::apply(values, &mut states).map_err(within("states"))?;
        }
        let (camera, world) =
            (own.camera.or(shared.camera).or(guesses.camera), own.world.or(shared.world).or(guesses.world));
        camera.as_ref().map_or(Ok(()), Camera::check).map_err(Error::scene)?;
        let mut draw = Self {
            is_main,
            camera,
            follows_camera: own.camera.is_none(),
            values: Vec::new(),
            textures: Vec::new(),
            guessed: guesses.values,
            world,
            fills_semantics: shared.time.is_some() || shared.runs_scripts() || world.is_some(),
            colors,
            depth: own.depth.as_ref().map(|name| targets.depth(name)).transpose().map_err(within("depth"))?,
            clear: own.clear.map(|clear| clear.0),
            frames: own.frames.unwrap_or([0, u32::MAX]),
            states,
            passes: passes(&effect, own.pass.as_ref())?,
            runner: runner.filter(|_| own.pass.is_none()),
            backdrop: guesses.backdrop.filter(|_| shared.draws.len() == 1),

            geometry: Geometry { viewport: own.viewport, size, mesh, is_screen: source.is_screen(), screen },
            effect,
        };
        draw.read_parameters(scene, own).map_err(within("parameters"))?;
        draw.read_textures(scene, own, targets, assets).map_err(within("textures"))?;
        Ok(draw)
    }

    fn read_parameters(&mut self, scene: &Scene, own: &DrawFile) -> Result<()> {
        for (path, value) in scene.file.parameters.iter().filter(|_| self.is_main).chain(&own.parameters) {
            if let ParameterValue::Standard(_, Some(camera)) = value {
                camera.check().map_err(Error::scene)?;
            }
            self.values.push((self.effect.parameter(path)?, value.clone()));
        }
        self.set_values(0.0, 0.0)
    }

    fn read_textures(
        &mut self,
        scene: &Scene,
        own: &DrawFile,
        targets: &NamedTargets,
        assets: &mut Assets,
    ) -> Result<()> {
        for (key, source) in scene.file.textures.iter().filter(|_| self.is_main).chain(&own.textures) {
            let slot = Slot::find(&self.effect, key)?;
            let binding = match source {
                TextureSource::Generated(recipe) => Binding::Texture(assets.generated(recipe.clone())?),
                TextureSource::Named(name) => match targets.find(name) {
                    Ok(index) => Binding::Target(index),
                    Err(error) if !name.contains('.') && !scene.resolve(name).exists() => return Err(error),
                    Err(_) => Binding::Texture(assets.image(scene, name)?),
                },
            };
            self.textures.push((slot, binding));
        }
        Ok(())
    }

    /// Techniques and parameters are matched by name. A value that is still its default is left to `other`'s.
    pub fn replace_effect(&mut self, device: &wgpu::Device, mut other: Effect) -> Result<()> {
        let (own, defaults) = (&self.effect, Effect::new(self.effect.compiled().clone()));
        let name = own.techniques().nth(own.technique()).unwrap_or_default();
        let is_in_place = other.techniques().nth(own.technique()) == Some(name);
        match is_in_place {
            true => other.set_technique_index(own.technique())?,
            false => other.set_technique(name)?,
        }
        let compiled = other.compiled().clone();
        for name in compiled.parameters.iter().map(|(_, parameter)| &parameter.name) {
            if let (Ok(mut numbers), Ok(default)) = (own.numbers(name), defaults.numbers(name))
                && numbers != default
            {
                numbers.truncate(other.numbers(name)?.len());
                other.set_numbers(name, &numbers)?;
            }
        }
        for object in &compiled.objects {
            let name = match object {
                Resource::Texture(texture) => &texture.name,
                Resource::Sampler(sampler) => &sampler.name,
                _ => continue,
            };
            if let Ok(Some(texture)) = own.texture(name) {
                other.set_texture(name, &texture)?;
            }
        }
        for values in [&mut self.guessed, &mut self.values] {
            values.retain(|(parameter, _)| other.parameter(parameter.path()).is_ok());
        }
        self.textures
            .retain(|(slot, _)| !matches!(slot, Slot::Parameter(name) if other.texture(name).is_err()));
        if self.passes == own.passes() {
            self.passes = other.passes();
        }
        self.runner = self.runner.as_ref().map(|_| ScriptRunner::new(device, &other)).transpose()?;
        self.effect = other;
        Ok(())
    }

    pub fn record(&mut self, frame: &mut Frame) -> Result<()> {
        if !(self.frames[0]..=self.frames[1]).contains(&frame.number) {
            return Ok(());
        }
        self.set_values(frame.time, frame.elapsed)?;
        *frame.context.states() = self.states.clone();
        let surface = frame.surface(&self.colors, self.depth)?;
        self.clear.into_iter().for_each(|clear| surface.clear(frame.encoder, clear));
        if self.runner.is_some() {
            self.run_scripts(frame, &surface)?;
        } else {
            for pass in self.passes.clone() {
                let registers = self.bind_textures(frame, &surface)?;
                frame.context.states().apply(&mut self.effect, pass)?;
                surface.draw(frame.context, frame.encoder, |recorder| {
                    self.geometry.draw(recorder, pass, &registers)
                })?;
            }
        }
        self.colors.iter().try_for_each(|&index| frame.finish_target(index))
    }

    fn run_scripts(&mut self, frame: &mut Frame, surface: &Surface) -> Result<()> {
        let registers = self.bind_textures(frame, surface)?;
        let (context, encoder): (_, &mut CommandEncoder) = (&mut *frame.context, frame.encoder);
        let target = &mut frame.targets[self.colors[0]];
        let backdrop = self.backdrop.clone().map_or_else(|| target.copy(context.device(), encoder), Ok)?;

        let mut host =
            Host { geometry: &self.geometry, registers: &registers, painter: frame.painter, backdrop };
        let runner = self.runner.as_mut().expect("the caller found a runner");
        runner.run_on(context, encoder, &mut self.effect, surface, &mut host)
    }

    /// Gives back the textures that are bound by register, which must be set anew after a pass is applied.
    fn bind_textures(&mut self, frame: &mut Frame, surface: &Surface) -> Result<Vec<(u32, Texture)>> {
        let mut registers = Vec::new();
        for (slot, binding) in &self.textures {
            let texture = match *binding {
                Binding::Texture(ref texture) => texture.clone(),
                Binding::Target(index) => frame.readable(index, surface)?,
            };
            match *slot {
                Slot::Parameter(ref parameter) => self.effect.set_texture(parameter, &texture)?,
                Slot::Register(register) => {
                    frame.context.states().set_texture(register, &texture)?;
                    registers.push((register, texture));
                }
            }
        }
        Ok(registers)
    }

    fn set_values(&mut self, time: f32, elapsed: f32) -> Result<()> {
        let [width, height] = self.geometry.size;
        let world = self.world.map_or(Mat4::IDENTITY, |world| world.matrix(time));
        let aspect = width as f32 / height as f32;
        let [view, projection] =
            self.camera.map_or([Mat4::IDENTITY; 2], |camera| camera.matrices(time, aspect));
        let standard = Standard::new().time(time, elapsed).viewport(width, height);
        let standard = standard.world(world).view(view).projection(projection);
        set_all(&mut self.effect, &self.guessed, standard, time)?;
        if self.fills_semantics || self.camera.is_some() {
            self.effect.set_standard(&standard);
        }
        if !self.geometry.is_screen && (self.camera.is_some() || self.world.is_some()) {
            let transforms = [State::WorldTransform, State::ViewTransform, State::ProjectionTransform];
            for (state, matrix) in transforms.into_iter().zip([world, view, projection]) {
                self.states.set(state, matrix.to_cols_array())?;
            }
        }
        set_all(&mut self.effect, &self.values, standard, time)
    }
}

fn set_all(
    effect: &mut Effect,
    values: &[(Parameter, ParameterValue)],
    standard: Standard,
    time: f32,
) -> Result<()> {
    let set = values.iter().try_for_each(|(parameter, value)| match value {
        ParameterValue::Numbers { start, rate } if rate.is_empty() => {
            effect.model_mut().set_numbers(parameter, start)
        }
        ParameterValue::Numbers { start, rate } => {
            let moved = start.iter().zip(rate.iter().chain(std::iter::repeat(&0.0)));
            effect.model_mut().set_numbers(
                parameter,
                Vec::from_iter(moved.map(|(start, rate)| start + rate * f64::from(time))),
            )
        }
        ParameterValue::Standard(meaning, None) => {
            effect.model_mut().set_meaning(parameter, *meaning, &standard)
        }
        ParameterValue::Standard(meaning, Some(camera)) => {
            let [view, projection] = camera.matrices(time, 1.0);
            effect.model_mut().set_meaning(parameter, *meaning, &standard.view(view).projection(projection))
        }
    });
    Ok(set?)
}

fn passes(effect: &Effect, choice: Option<&Choice>) -> Result<std::ops::Range<usize>> {
    let known = effect.compiled().techniques[effect.technique()].passes.iter().map(|pass| pass.name.as_str());
    let (found, name) = match choice {
        None => return Ok(effect.passes()),
        Some(&Choice::Index(index)) => (effect.passes().nth(index), index.to_string()),
        Some(Choice::Name(name)) => (effect.pass_index(name), name.clone()),
    };
    found
        .map(|index| index..index + 1)
        .ok_or_else(|| Error::scene(unknown("pass of the technique", &name, known)))
}

impl Geometry {
    fn draw(&self, recorder: &mut Recorder, pass: usize, registers: &[(u32, Texture)]) -> Result<()> {
        for (register, texture) in registers {
            recorder.states().set_texture(*register, texture)?;
        }
        if let Some([x, y, width, height]) = self.viewport.map(|own| own.map(|number| number as f32)) {
            recorder.set_viewport([x, y], [width, height], 0.0..1.0)?;
        }
        let Some((screen, _)) = self.screen.as_ref().filter(|(_, flat)| flat.get(pass) == Some(&true)) else {
            return self.mesh.draw(recorder);
        };
        let states = recorder.states().clone();
        for state in [State::WorldTransform, State::ViewTransform, State::ProjectionTransform] {
            recorder.states().set(state, Mat4::IDENTITY.to_cols_array())?;
        }
        screen.draw(recorder)?;
        *recorder.states() = states;
        Ok(())
    }
}

struct Host<'a> {
    geometry: &'a Geometry,
    registers: &'a [(u32, Texture)],
    painter: &'a mut Painter,
    backdrop: Texture,
}

impl ScriptHost for Host<'_> {
    fn draw_geometry(&mut self, recorder: &mut Recorder, _: &mut Effect, pass: usize) -> Result<()> {
        self.geometry.draw(recorder, pass, self.registers)
    }

    fn draw_scene(&mut self, recorder: &mut Recorder) -> Result<()> {
        self.painter.paint(
            recorder,
            Paint::copy(&self.backdrop, recorder.target_size()),
            Some(&self.backdrop),
        )
    }

    fn draw_offscreen(&mut self, recorder: &mut Recorder, _: &str) -> Result<()> {
        self.draw_scene(recorder)
    }
}
