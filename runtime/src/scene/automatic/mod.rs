//! Guesses what an effect's host would have supplied.
//!
//! Names and semantics suggest values and textures. What they cannot tell, such as whether the effect is meant
//! for an object, a sky or the screen, is settled by drawing small trial pictures and keeping the liveliest.

mod textures;

use fxport_compiler::device::values::{Blend, Cull};
use fxport_compiler::device::{Assumptions, Parameter};
use fxport_compiler::{CompiledEffect, State};
use fxport_ir as ir;
use fxport_ir::effect::{Annotations, Handle, Pass, Shader, StateValue};
use fxport_ir::eval::Evaluator;
use fxport_ir::script::{Command, Scripts};
use fxport_opt::{ShaderSource, ShaderUsage};
use fxport_runtime_core::painter::Painter;
use fxport_runtime_core::{Context, Effect, Result, ScriptRunner, States, Texture};
use glam::{Mat4, Vec3};
use rustc_hash::FxHashSet;

use super::Scene;
use super::assets::Assets;
use super::camera::{Camera, World};
use super::format::{DrawFile, ParameterValue};
use super::shapes::Shape;
use super::stage::Stage;
use crate::headless::Pixels;

/// A trial picture's side.
const TRIAL_SIDE: u32 = 48;
/// A trial with this many colours ends the search.
const ENOUGH_COLORS: usize = 24;
/// A trial below this brightness may be lit from behind.
const DIM: f32 = 0.2;
const MAX_TRIED_TECHNIQUES: usize = 4;
/// Dark blue-grey, against which both black and white show.
pub(super) const BACKGROUND: [f32; 4] = [0.16, 0.18, 0.22, 1.0];

/// One way to fill the gaps that names leave.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Staging {
    pub technique: Option<usize>,
    setting: Setting,
    /// For a number that nothing is known about.
    number: f32,
    reverses_light: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Setting {
    /// A sphere, or the screen for a pass that reads no matrix.
    #[default]
    Object,
    /// The screen, with identity matrices.
    Screen,
    /// Inside a sphere, as for a sky.
    Inside,
    /// A sphere, for `mul(matrix, vector)`.
    Transposed,
    /// Like `Object`, with the alpha blending that sprite hosts turn on.
    Blended,
}

#[derive(Default)]
pub(super) struct Guesses {
    pub shape: Option<Shape>,
    pub flat_passes: Vec<bool>,
    pub camera: Option<Camera>,
    pub world: Option<World>,
    pub states: States,
    /// Those that change from frame to frame. The others are in the effect already.
    pub values: Vec<(Parameter, ParameterValue)>,
    /// The scene that a script asks for.
    pub backdrop: Option<Texture>,
}

/// Many animations show nothing at time 0.
pub(super) fn start_time(scene: &Scene) -> f32 {
    scene.file.time.unwrap_or(if scene.file.automatic { 1.0 } else { 0.0 })
}

/// If every trial fails, the first staging is chosen, and drawing it reports the fault.
pub(super) fn audition(
    scene: &Scene,
    effect: &Effect,
    assets: &mut Assets,
    context: &mut Context,
    painter: &mut Painter,
) -> Staging {
    let usual = Staging { number: 0.5, ..Staging::default() };
    if scene.file.draws != [DrawFile::default()] {
        return usual;
    }
    let mut small = scene.clone();
    small.set_size([TRIAL_SIDE; 2]);
    let techniques =
        if scene.file.technique.is_some() { vec![None] } else { likely_techniques(&assets.device, effect) };
    let mut trial = |staging| -> Result<Pixels> {
        let mut stage = Stage::new(&small, effect, assets, staging)?;
        stage.draw(context, painter, 0, start_time(scene), scene.frame_rate().recip())?;
        Pixels::read(context.device(), stage.targets[0].texture.raw())
    };
    let mut best = (0, Staging { technique: techniques.first().copied().flatten(), ..usual });
    for technique in techniques {
        for mut staging in stagings(effect, technique) {
            let Ok(mut picture) = trial(staging) else { break };
            let reversed = Staging { reverses_light: true, ..staging };
            let is_dim = staging.setting == Setting::Object && brightness(&picture) < DIM;
            if is_dim
                && let Ok(other) = trial(reversed)
                && brightness(&other) > brightness(&picture)
            {
                (staging, picture) = (reversed, other);
            }
            let count = count_colors(&picture);
            if count >= ENOUGH_COLORS {
                return staging;
            }
            best = if count > best.0 { (count, staging) } else { best };
        }
    }
    best.1
}

/// The likeliest first. Without a matrix, every way to place the mesh gives the same picture.
fn stagings(effect: &Effect, technique: Option<usize>) -> impl Iterator<Item = Staging> {
    let mut techniques = 0..effect.techniques().len();
    let placements: &[_] = match techniques.any(|index| flat_passes(effect, index).contains(&false)) {
        true => &[Setting::Inside, Setting::Transposed, Setting::Screen],
        false => &[],
    };
    let others = placements.iter().chain(&[Setting::Blended]).map(|&setting| (setting, 0.5));
    let all = [0.5, 1.0, 0.05, 16.0].map(|number| (Setting::Object, number)).into_iter().chain(others);
    all.map(move |(setting, number)| Staging { technique, setting, number, reverses_light: false })
}

/// The mean of red, green and blue.
fn brightness(picture: &Pixels) -> f32 {
    let channels = picture.values().iter().flat_map(|pixel| &pixel[..3]);
    channels.map(|channel| channel.clamp(0.0, 1.0)).sum::<f32>() / (3 * picture.values().len()) as f32
}

fn count_colors(picture: &Pixels) -> usize {
    let coarse =
        picture.values().iter().map(|pixel| pixel.map(|channel| (channel.clamp(0.0, 1.0) * 40.0) as u8));
    coarse.collect::<FxHashSet<_>>().len()
}

/// The script's choice comes first, and those that draw only depth or outlines last.
fn likely_techniques(device: &wgpu::Device, effect: &Effect) -> Vec<Option<usize>> {
    let compiled = effect.compiled();
    let scripted = ScriptRunner::new(device, effect).ok().and_then(|runner| runner.technique(effect));
    let rank = |&index: &usize| {
        let technique = &compiled.techniques[index];
        let purpose = Annotations(compiled, &technique.annotations).text(&["MMDPass"]).unwrap_or("object");
        let name = technique.name.to_ascii_lowercase();
        let is_helper = !purpose.starts_with("object")
            || ["depth", "shadowmap", "zpass"].iter().any(|own| name.contains(own));
        (technique.passes.is_empty(), Some(index) != scripted, is_helper, index != effect.technique())
    };
    let mut order = Vec::from_iter(0..compiled.techniques.len());
    order.sort_by_key(rank);
    order.into_iter().take(MAX_TRIED_TECHNIQUES).map(Some).collect()
}

impl Guesses {
    pub fn make(
        effect: &mut Effect,
        scripts: &Scripts,
        assets: &mut Assets,
        staging: Staging,
        size: [u32; 2],
    ) -> Result<Self> {
        let Staging { number, reverses_light, setting, .. } = staging;
        let assumptions =
            Assumptions { size, number, reverses_light, transposed: setting == Setting::Transposed };
        let changing = effect.model_mut().guess_numbers(assumptions)?.into_iter();
        let values =
            changing.map(|(parameter, meaning)| (parameter, ParameterValue::Standard(meaning, None)));
        let mut guesses = Self { values: values.collect(), ..Self::default() };
        textures::guess(effect, scripts, assets, &mut guesses.states)?;
        let own = &scripts.techniques[effect.technique()];
        let asks_for_scene = [&scripts.effect, &own.script]
            .into_iter()
            .chain(&own.passes)
            .any(|script| script.contains(|command| *command == Command::External));
        if staging.setting == Setting::Blended {
            guesses.states.set(State::AlphaBlendEnable, true)?;
            guesses.states.set(State::SrcBlend, Blend::SrcAlpha)?;
            guesses.states.set(State::DestBlend, Blend::InvSrcAlpha)?;
        }
        if asks_for_scene || !scripts.targets.is_empty() {
            guesses.backdrop = Some(assets.generated(textures::picture())?);
        }
        if staging.setting == Setting::Screen {
            guesses.shape = Some(Shape::Screen);
            return Ok(guesses);
        }
        guesses.shape = Some(Shape::Sphere);
        guesses.camera = Some(Camera { position: [0.0, 1.0, -3.0], ..Camera::default() });
        guesses.world = Some(World::fixed(Mat4::IDENTITY).spinning(Vec3::Y * 15.0));
        guesses.flat_passes = flat_passes(effect, effect.technique());
        if staging.setting == Setting::Inside {
            guesses.camera = Some(Camera {
                position: [0.0, 0.0, -0.4],
                target: [0.0, 0.3, 1.0],
                fov: 80.0,
                ..Camera::default()
            });
            guesses.states.set(State::CullMode, Cull::None)?;
        }
        Ok(guesses)
    }
}

/// For each pass of a technique, whether its vertices are in clip space already.
fn flat_passes(effect: &Effect, technique: usize) -> Vec<bool> {
    let transforms = |(index, pass)| match effect.port_draw(technique, index) {
        Some(draw) => draw.transforms,
        None => reads_matrix(effect, pass),
    };
    effect.compiled().techniques[technique].passes.iter().enumerate().map(|pass| !transforms(pass)).collect()
}

/// Whether the pass transforms its vertices, in a shader or by fixed function.
fn reads_matrix(effect: &Effect, pass: &Pass) -> bool {
    let compiled = &**effect.compiled();
    let has_matrix = |&id: &ir::Id<_>| {
        let parameter: &fxport_ir::effect::Parameter = &compiled.parameters[id];
        let mut found = false;
        compiled.module.for_each_leaf(parameter.ty, &mut |leaf| {
            found |= leaf.numeric().is_some_and(|(_, shape)| shape.rows() > 2);
        });
        found
    };
    pass.states.iter().any(|assignment| match (assignment.state, &assignment.value) {
        (State::VertexShader, value) => shader(effect, value).is_some_and(|shader| {
            usage(compiled, shader).is_some_and(|own| own.parameters.iter().any(has_matrix))
        }),
        (State::TextureTransform, _) | (_, StateValue::Constant(_)) => false,
        (_, StateValue::Formula { inputs, .. }) => inputs.iter().any(has_matrix),
    })
}

/// The shader that a state selects with the effect's current values.
fn shader<'a>(effect: &'a Effect, value: &StateValue) -> Option<&'a Shader> {
    let compiled = effect.compiled();
    let component = match value {
        StateValue::Constant(value) => *value.first()?,
        StateValue::Formula { expr, .. } => {
            *Evaluator::new(&compiled.module, &effect.model().rows()).evaluate(*expr).ok()?.first()?
        }
    };
    compiled.shader(Handle::from_component(component)?)
}

/// A shader that cannot be linked fails when it is drawn.
fn usage(effect: &CompiledEffect, shader: &Shader) -> Option<ShaderUsage> {
    fxport_opt::usage(ShaderSource { effect, shader }).ok()
}
