//! What the window shows: the effect, the user's choices, and the player that is built from both.
//!
//! Invariant: a failure leaves the last good player in place, and the user's choices outlive every player.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fxport_compiler::{DiagnosticFormat, Diagnostics};
use fxport_runtime::scene::{self, Camera, Player, Scene};
use fxport_runtime::{Texture, WatchedEffect};
use fxport_watch::Watch;

use super::ViewArgs;
use super::controls::{self, Control};
use crate::messages::{Usage, print_message};
use crate::render::show_source;
use crate::watch::CANNOT_WATCH;

pub(super) struct Session {
    args: ViewArgs,
    effect: WatchedEffect,
    scene: Scene,
    /// Follows the scene's file, and the textures, meshes and effects that it names.
    scene_watch: Watch,
    player: Option<Player>,
    work: Work,
    last_frame: Instant,
    /// Whether the user chose the effect's current technique. Otherwise the scene does.
    has_technique: bool,
    mesh: Option<&'static str>,
    /// The pixels that the window has for the picture.
    room: Option<[u32; 2]>,
    /// From reading files, and from drawing. Each lasts until its step succeeds.
    errors: [Option<String>; 2],
    pub warnings: String,
    pub controls: Vec<Control>,
    /// Where the user moved the scene's camera.
    camera: Option<Camera>,
    /// Absent until a player says when the scene starts.
    time: Option<f32>,
    is_playing: bool,
}

/// What must happen before the picture is current, whatever the clock says.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Nothing,
    Draw,
    Rebuild,
}

const READING: usize = 0;
const DRAWING: usize = 1;

impl Session {
    pub fn new(args: ViewArgs) -> Result<Self> {
        ensure!(
            !args.flags.deny_warnings,
            Usage("the viewer shows warnings; to deny them, use `check`")
        );
        let scene_watch = Watch::new().context(CANNOT_WATCH)?;
        let (file, scene) = read_scene(&args, &scene_watch)?;
        let effect = WatchedEffect::load_with(file, args.flags.options()?, scene::open)
            .map_err(show_source)?;
        Ok(Self {
            controls: controls::find(&effect.compiled().reflect()?, &[]),
            is_playing: !args.paused,
            args,
            effect,
            scene,
            scene_watch,
            player: None,
            work: Work::Rebuild,
            last_frame: Instant::now(),
            has_technique: false,
            mesh: None,
            room: None,
            errors: [None, None],
            warnings: String::new(),
            camera: None,
            time: None,
        })
    }

    /// Takes up any edit to the effect, the scene or a file that they name.
    pub fn follow_files(&mut self) {
        if self.scene_watch.has_changed() {
            let outcome = self.reload_scene();
            self.report(DRAWING, outcome);
        }
        let outcome = match self.effect.refresh() {
            Ok(false) => return,
            Ok(true) => self.adopt_effect(),
            Err(error) => Err(show_source(error)),
        };
        self.report(READING, outcome);
        self.ask(Work::Draw);
    }

    /// Starts the scene afresh, with its own file and the textures, meshes and effects that it names.
    pub fn restart(&mut self) {
        let outcome = self.reload_scene().map(|()| self.time = None);
        self.report(DRAWING, outcome);
    }

    /// When the next picture should be drawn.
    pub fn next_frame(&self) -> Option<Instant> {
        match self.work {
            Work::Nothing => {
                let period = Duration::try_from_secs_f32(self.scene.frame_rate().recip()).ok()?;
                self.last_frame
                    .checked_add(period)
                    .filter(|_| self.is_running())
            }
            _ => Some(self.last_frame),
        }
    }

    /// Draws a picture if one is due.
    pub fn advance(&mut self, device: &wgpu::Device) {
        let now = Instant::now();
        let Some(room) = self
            .room
            .filter(|_| self.next_frame().is_some_and(|due| due <= now))
        else {
            return;
        };
        if self.is_running() {
            self.time = self
                .time
                .map(|time| time + (now - self.last_frame).as_secs_f32());
        }
        self.last_frame = now;
        if std::mem::replace(&mut self.work, Work::Nothing) == Work::Rebuild {
            let outcome = self.rebuild(device, room).and_then(|()| self.draw());
            self.report(DRAWING, outcome);
        } else if let Err(error) = self.draw() {
            self.report(DRAWING, Err(error));
        }
    }

    fn reload_scene(&mut self) -> Result<()> {
        self.scene_watch = Watch::new().context(CANNOT_WATCH)?;
        self.scene = read_scene(&self.args, &self.scene_watch)?.1;
        self.ask(Work::Rebuild);
        Ok(())
    }

    fn adopt_effect(&mut self) -> Result<()> {
        self.controls = controls::find(&self.effect.compiled().reflect()?, &self.controls);
        self.ask(Work::Rebuild);
        Ok(())
    }

    fn rebuild(&mut self, device: &wgpu::Device, room: [u32; 2]) -> Result<()> {
        let mut scene = self.scene.clone();
        scene.set_size(self.fixed_size().unwrap_or(room));
        self.mesh.map_or(Ok(()), |mesh| scene.set_mesh(mesh))?;
        if self.has_technique {
            scene.set_technique(&self.effect.technique().to_string());
        }
        let player = match &self.player {
            Some(older) => older.renewed(&scene, &self.effect),
            None => Player::new(device, &scene, &self.effect),
        };
        let mut player = player.map_err(show_source)?;
        self.time.get_or_insert(player.time());
        for control in &self.controls {
            control
                .chosen
                .iter()
                .try_for_each(|numbers| player.set_parameter(&control.name, numbers))?;
        }
        self.warn(
            [
                &[self.effect.compiled().warnings()],
                player.warnings(),
                player.stand_ins().as_slice(),
            ]
            .concat(),
        );
        self.player = Some(player);
        self.scene_watch.check().context(CANNOT_WATCH)
    }

    fn draw(&mut self) -> Result<()> {
        let Some(player) = &mut self.player else {
            return Ok(());
        };
        // A technique that draws to the screen has no camera to replace.
        player
            .camera()
            .and(self.camera)
            .into_iter()
            .for_each(|camera| player.set_camera(camera));
        self.time.into_iter().for_each(|time| player.set_time(time));
        player.draw().map_err(show_source)
    }

    fn ask(&mut self, work: Work) {
        self.work = self.work.max(work);
    }

    fn is_running(&self) -> bool {
        self.is_playing && self.player.is_some()
    }

    /// Errors go to the terminal too, where editors can follow them, but only once.
    fn report(&mut self, step: usize, outcome: Result<()>) {
        let Err(error) = outcome else {
            return self.errors[step] = None;
        };
        let errors = error.downcast_ref().map(Diagnostics::errors);
        let text = errors.map_or_else(|| format!("{error:#}"), |errors| errors.to_string());
        if self.errors[step].as_ref() != Some(&text) {
            print_message(&self.args.flags.message_format.error(&error, None));
            self.errors[step] = Some(text);
        }
    }

    fn warn(&mut self, warnings: Vec<Diagnostics>) {
        let text: String = warnings
            .iter()
            .map(|each| each.render(DiagnosticFormat::Plain))
            .collect();
        if text != self.warnings {
            warnings
                .into_iter()
                .for_each(|each| print_message(&self.args.flags.warnings(|| each)));
            self.warnings = text;
        }
    }
}

fn read_scene(args: &ViewArgs, watch: &Watch) -> Result<(PathBuf, Scene)> {
    args.scene.read(
        &args.flags,
        args.flags.options()?.observe_paths(watch.adder()),
    )
}

/// What the panel reads and changes.
impl Session {
    pub fn picture(&self) -> Option<&Texture> {
        self.player.as_ref()?.target("output").ok()
    }

    pub fn error(&self) -> Option<&str> {
        self.errors.iter().flatten().next().map(String::as_str)
    }

    /// The picture's size, unless it follows the window's.
    pub fn fixed_size(&self) -> Option<[u32; 2]> {
        self.args.scene.sets_size().then(|| self.scene.size())
    }

    pub fn set_room(&mut self, room: [u32; 2]) {
        if self.room.replace(room) != Some(room) && self.fixed_size().is_none() {
            self.ask(Work::Rebuild);
        }
    }

    pub fn techniques(&self) -> impl Iterator<Item = &str> {
        self.effect.techniques()
    }

    pub fn technique(&self) -> usize {
        let drawn = self
            .player
            .as_ref()
            .and_then(Player::effect)
            .filter(|_| !self.has_technique);
        drawn.unwrap_or(&self.effect).technique()
    }

    pub fn set_technique(&mut self, index: usize) {
        self.has_technique = self.effect.set_technique_index(index).is_ok();
        self.ask(Work::Rebuild);
    }

    pub fn mesh(&self) -> Option<&'static str> {
        self.mesh
    }

    pub fn set_mesh(&mut self, mesh: Option<&'static str>) {
        self.mesh = mesh;
        self.ask(Work::Rebuild);
    }

    pub fn camera(&self) -> Option<Camera> {
        self.player
            .as_ref()?
            .camera()
            .map(|drawn| self.camera.unwrap_or(drawn))
    }

    /// `None` goes back to the scene's camera.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
        self.ask(if camera.is_some() {
            Work::Draw
        } else {
            Work::Rebuild
        });
    }

    pub fn time(&self) -> f32 {
        self.time.unwrap_or_default()
    }

    pub fn set_time(&mut self, time: f32) {
        self.time = Some(time);
        self.ask(Work::Draw);
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        (self.is_playing, self.last_frame) = (is_playing, Instant::now());
    }

    /// What a control shows: the user's numbers, or else those that were last drawn with.
    pub fn numbers(&self, control: usize) -> Option<Vec<f32>> {
        let Control { chosen, name, .. } = &self.controls[control];
        let drawn = || self.player.as_ref()?.effect()?.numbers(name).ok();
        chosen
            .clone()
            .or_else(drawn)
            .or_else(|| self.effect.numbers(name).ok())
    }

    /// `None` leaves the parameter to the scene again.
    pub fn set_numbers(&mut self, control: usize, numbers: Option<Vec<f32>>) {
        let control = &mut self.controls[control];
        control.chosen = numbers;
        // A player that is older than the effect may not have the parameter.
        let live = self.player.as_mut().zip(control.chosen.as_ref());
        let is_set = live
            .is_some_and(|(player, numbers)| player.set_parameter(&control.name, numbers).is_ok());
        self.ask(if is_set && self.errors[DRAWING].is_none() {
            Work::Draw
        } else {
            Work::Rebuild
        });
    }
}
