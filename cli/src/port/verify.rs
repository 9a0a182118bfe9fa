//! `fxport port --verify`: draws an effect and its port in one scene, and compares the pictures.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use fxport_compiler::port::OpenedPort;
use fxport_compiler::port::manifest::{Named, Technique};
use fxport_compiler::{CompiledEffect, Diagnostics, Severity};
use fxport_runtime::Effect;
use fxport_runtime::headless::{self, Gpu, Pixels};
use fxport_runtime::scene::{Host, Player, Scene};

use super::{Place, PortArgs};
use crate::batch::Task;
use crate::inputs::Input;
use crate::messages::counted;
use crate::render::{is_flat, show_source};

/// One pixel in this many may differ, as where a rounding error falls on an edge.
const PIXELS_PER_STRAY: usize = 2000;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Comparison {
    /// The scene to verify in [default: one guessed from the effect]
    #[arg(short, long, value_name = "FILE", requires = "verify")]
    scene: Option<PathBuf>,
    /// Verify only this technique, by name or index; may be repeated
    #[arg(short, long = "technique", value_name = "NAME", requires = "verify")]
    techniques: Vec<String>,
    /// By how much, of 255, a channel may differ before its pixel counts as changed
    #[arg(long, value_name = "LEVELS", default_value_t = 2, requires = "verify")]
    tolerance: u8,
}

pub(super) struct Verifier<'a> {
    args: &'a PortArgs,
    device: OnceLock<Result<Gpu, String>>,
}

/// What became of one technique's pictures.
#[derive(Default)]
struct Verdict {
    pictures: usize,
    shows_something: bool,
    differences: Vec<String>,
}

impl<'a> Verifier<'a> {
    pub fn new(args: &'a PortArgs) -> Self {
        Self {
            args,
            device: OnceLock::new(),
        }
    }

    fn scene(&self) -> Result<Scene> {
        let (flags, options) = (&self.args.batch.flags, self.args.batch.flags.options()?);
        let mut scene = match &self.args.comparison.scene {
            Some(path) if flags.avoids_confined_folders(path) => Scene::load(path)?,
            Some(path) => Scene::load_with(path, options.clone())?,
            None => Scene::automatic(),
        };
        scene.set_options(options);
        Ok(scene)
    }

    /// Compares the scene as it is, and then with the values that pick each alternative of a pass.
    fn compare(
        &self,
        scene: &Scene,
        [original, port]: &[Effect; 2],
        technique: &Technique,
    ) -> Result<Verdict> {
        let device = self
            .device
            .get_or_init(|| headless::device().map_err(|error| error.to_string()));
        let first = Player::new(
            device.as_ref().map_err(|error| anyhow!("{error}"))?,
            scene,
            original,
        )?;
        let mut players = [first.renewed(scene, original)?, first];
        for player in &mut players {
            player.keep_alpha();
            // A port has no preshader, and some effects magnify the CPU's other rounding.
            player.set_preshaders(false);
            self.args.host.apply(player)?;
            // The port has the states that these parameters' defaults give, so a guess must leave them alone.
            let inputs = technique
                .passes
                .iter()
                .flat_map(|pass| pass.depends_on.iter().flatten());
            for name in inputs.filter(|_| self.args.comparison.scene.is_none()) {
                player.set_parameter(name, &original.numbers(name)?)?;
            }
        }
        players[1].replace_effect(port)?;
        let alternatives = technique
            .passes
            .iter()
            .flat_map(|pass| pass.alternatives.iter().flatten());
        let (unchanged, mut verdict) = (Named::default(), Verdict::default());
        for setting in [&unchanged]
            .into_iter()
            .chain(alternatives.filter_map(|it| it.when.as_ref()?.first()))
        {
            let [expected, drawn] = players.each_mut().map(|player| {
                setting
                    .iter()
                    .try_for_each(|(name, &value)| player.set_parameter(name, &[value as f32]))?;
                player.draw().and_then(|()| player.read("output"))
            });
            let (expected, drawn) = (expected.map_err(show_source)?, drawn.map_err(show_source)?);
            verdict.pictures += 1;
            verdict.shows_something |= !is_flat(&expected);
            if let Some(difference) = self.difference(&expected, &drawn) {
                let values = setting
                    .iter()
                    .map(|(name, value)| format!(" with {name} = {value}"));
                verdict
                    .differences
                    .push(format!("{}{difference}", String::from_iter(values)));
            }
        }
        Ok(verdict)
    }

    fn difference(&self, expected: &Pixels, drawn: &Pixels) -> Option<String> {
        let tolerance = (f32::from(self.args.comparison.tolerance) + 0.5) / 255.0;
        // A float target has values above 1, which are compared in proportion.
        let is_close = |old: f32, new: f32| {
            old == new
                || (old - new).abs() <= tolerance * old.abs().max(1.0)
                || old.is_nan() && new.is_nan()
        };
        let pairs = expected.values().iter().zip(drawn.values()).enumerate();
        let mut changed = pairs
            .filter(|(_, (old, new))| !old.iter().zip(*new).all(|(&old, &new)| is_close(old, new)));
        let (count, (index, (old, new))) = (changed.clone().count(), changed.next()?);
        let width = expected.size()[0] as usize;
        (count > expected.values().len() / PIXELS_PER_STRAY).then(|| {
            let (pixels, x, y) = (counted(count, "pixel"), index % width, index / width);
            format!(" differs in {pixels}: at ({x}, {y}) it draws {new:.3?} for {old:.3?}")
        })
    }
}

impl Task<()> for Verifier<'_> {
    fn run(
        &self,
        input: &Input,
        effect: &Arc<CompiledEffect>,
        messages: &mut String,
    ) -> Result<()> {
        let (flags, wanted) = (&self.args.batch.flags, &self.args.comparison.techniques);
        let manifest = Place::new(
            self.args
                .output
                .as_ref()
                .context("--verify needs a folder")?,
            input,
        )?
        .manifest();
        let port = OpenedPort::open(&manifest, &flags.options()?)?;
        flags.judge(|| port.effect.warnings(), messages)?;
        let effects = [Effect::new(effect.clone()), Effect::from_port(port)];
        // The effect says which alternatives there must be, since an edit may have lost one.
        let (fresh, mut scene) = (
            fxport_compiler::port(effect, &self.args.options())?,
            self.scene()?,
        );
        // MikuMikuEffect picks the techniques and states itself, but each technique is to be compared as it was ported.
        if self.args.comparison.scene.is_none() && Host::of(effect) == Host::Mme {
            scene.set_host(Host::Dxsas);
        }
        let techniques = &fresh.manifest().techniques;
        let find = |name: &String| {
            let found = techniques
                .iter()
                .position(|technique| technique.name == *name);
            found
                .or(name.parse().ok().filter(|&index| index < techniques.len()))
                .with_context(|| format!("the effect has no technique `{name}`"))
        };
        let chosen: BTreeSet<_> = wanted.iter().map(find).collect::<Result<_>>()?;
        let (mut differences, mut pictures) = (String::new(), 0);
        for (index, technique) in techniques
            .iter()
            .enumerate()
            .filter(|(index, _)| chosen.is_empty() || chosen.contains(index))
        {
            let name = match technique.name.as_str() {
                _ if !scene.takes_technique() => "the scene".into(),
                "" => format!("technique {index}"),
                name => format!("technique `{name}`"),
            };
            scene.set_technique(&index.to_string());
            let verdict = self
                .compare(&scene, &effects, technique)
                .with_context(|| format!("cannot verify {name}"))?;
            if !verdict.shows_something && !technique.passes.is_empty() {
                let text = format!(
                    "{name} draws one flat colour, which proves little; give a scene that suits it with --scene"
                );
                flags.judge(
                    || Diagnostics::from_message(Severity::Warning, text, Some(&input.path)),
                    messages,
                )?;
            }
            pictures += verdict.pictures;
            differences.extend(
                verdict
                    .differences
                    .iter()
                    .map(|difference| format!("\n  {name}{difference}")),
            );
            if !scene.takes_technique() {
                break;
            }
        }
        ensure!(
            differences.is_empty(),
            "{} draws otherwise than its effect:{differences}",
            manifest.display()
        );
        if self.args.batch.is_talkative() {
            *messages += &format!(
                "{} matches its effect in {}\n",
                manifest.display(),
                counted(pictures, "picture")
            );
        }
        Ok(())
    }
}
