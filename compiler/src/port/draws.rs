//! Describes an effect's passes in the manifest.
//!
//! Invariant: a pass has a key if the technique has set that state by then, or the state differs from
//! Direct3D 9's default. So a host that starts from other states keeps those that the effect left to it.

use std::collections::BTreeSet;

use fxport_back::wgsl::PortProgram;
use fxport_device::States;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Assignment, EffectData, Handle, Parameter, Stage, StateValue};
use fxport_ir::state::{Slots, State, ValueKind};
use fxport_ir::{ExprKind, Id, Semantic, Storage, Usage};
use fxport_opt::fixed::is_material_color;
use fxport_opt::{SamplerUse, UniformSource};
use rustc_hash::{FxHashMap, FxHashSet};

use super::manifest::{Manifest, Named, Pass, Sampler, Technique, Texture, Value};
use super::parameters::annotations;
use super::pipeline::pipeline;
use super::samplers::sets_any_key;
use crate::budget::BudgetedEffect;
use crate::output::{Choice, Program, TrackedStates, finite, state_name};

/// The last assignment to each slot by the passes of a technique so far.
pub(super) type Assigned<'a> = FxHashMap<(State, u32), &'a Assignment>;

type Alternatives = Vec<(Choice, Draft)>;

/// A draw, less the names that the module is yet to give.
pub(super) struct Draft {
    pass: Pass,
    program: usize,
    has_vertex_shader: bool,
    /// For each texture of the program. The sampler is absent if the effect leaves it to the host.
    textures: Vec<(Texture, Option<Sampler>)>,
}

impl Draft {
    pub fn new(
        effect: &BudgetedEffect,
        device: &TrackedStates,
        assigned: &Assigned,
        index: usize,
        program: &Program,
    ) -> Result<Self, Report> {
        let (states, defaults) = (&device.states, &States::direct3d9());
        let (values, followed) = state_values(effect, [states, defaults], assigned, program);
        let inputs = device.formulas().filter(|(slot, _)| {
            !followed.contains(slot) && !matches!(slot.0, State::VertexShader | State::PixelShader)
        });
        let inputs = BTreeSet::from_iter(inputs.flat_map(|(_, inputs)| inputs));
        let depends_on = Vec::from_iter(
            inputs
                .into_iter()
                .map(|&id| effect.parameters[id].name.clone()),
        );
        let pass = Pass {
            points: program.points.then_some(true),
            states: values.if_any(),
            overrides: overrides(effect, device)?.if_any(),
            depends_on: Some(depends_on).filter(|names| !names.is_empty()),
            ..pipeline(device, defaults, assigned)
        };
        let texture =
            |&(stage, used): &(Stage, SamplerUse)| texture(effect, device, defaults, stage, used);
        let has_vertex_shader = states.shader(Stage::Vertex).is_some();
        Ok(Self {
            pass,
            program: index,
            has_vertex_shader,
            textures: program.textures.iter().map(texture).collect(),
        })
    }
}

/// The values of the states that the program reads, and the slots whose value is a parameter's name.
fn state_values(
    effect: &BudgetedEffect,
    [states, defaults]: [&States; 2],
    assigned: &Assigned,
    program: &Program,
) -> (Named<Value>, FxHashSet<(State, u32)>) {
    let (mut values, mut followed, mut covered) =
        (Named::default(), FxHashSet::default(), FxHashSet::default());
    for uniform in &program.uniforms {
        let UniformSource::State(state, first) = uniform.source else {
            continue;
        };
        let kind = state.info().kind;
        let width = match kind {
            ValueKind::Enum(_) | ValueKind::Flags(_) | ValueKind::Float | ValueKind::Object => 1,
            _ => 4 * kind.rows() as usize,
        };
        for slot in first..first + uniform.rows.div_ceil(kind.rows()) {
            if state == State::Viewport || !covered.insert((state, slot)) {
                continue;
            }
            let [own, usual] = [states, defaults]
                .map(|it| &it.block().rows_from(state, slot).as_flattened()[..width]);
            let assignment = assigned.get(&(state, slot));
            let value = match assignment.and_then(|it| sole_parameter(effect, it)) {
                Some(id) => {
                    followed.insert((state, slot));
                    let rows = effect.module.rows(effect.parameters[id].ty) as u32;
                    covered.extend(
                        (slot..slot + rows.div_ceil(kind.rows())).map(|slot| (state, slot)),
                    );
                    Value::Text(effect.parameters[id].name.clone())
                }
                None if own == usual && assignment.is_none() => continue,
                None => Value::Numbers(own.iter().map(|&number| finite(number).into()).collect()),
            };
            values.0.push((state_name(state, slot), value));
        }
    }
    (values, followed)
}

/// The parameter of `State = <Parameter>;`, if the state takes its numbers as they are.
fn sole_parameter(effect: &BudgetedEffect, assignment: &Assignment) -> Option<Id<Parameter>> {
    let (module, StateValue::Formula { expr, inputs }) = (&effect.module, &assignment.value) else {
        return None;
    };
    let &[id] = &inputs[..] else { return None };
    let parameter = &effect.parameters[id];
    let Storage::Uniform { first_row, .. } = module.globals[parameter.global].storage else {
        return None;
    };
    let mut only_moves = true;
    module.for_each_reachable(vec![*expr], |expr| {
        only_moves &= match expr.kind {
            ExprKind::Index(_, index) => module.constant(index).is_some(),
            ExprKind::Global(_) | ExprKind::Constant(_) | ExprKind::Member(..) => true,
            ExprKind::Convert(_) | ExprKind::Construct(_) | ExprKind::Swizzle(..) => true,
            _ => false,
        };
    });
    // Giving the parameter the numbers 1, 2, 3 and so on shows where the formula moves each of them.
    let (mut rows, mut numbers, mut row) = (effect.rows.clone(), Vec::new(), first_row as usize);
    module.for_each_leaf(parameter.ty, &mut |leaf| {
        for own in &mut rows[row..][..module.rows(leaf)] {
            for number in &mut own[..leaf.shape().columns()] {
                *number = numbers.len() as f32 + 1.0;
                numbers.push(f64::from(*number));
            }
        }
        row += module.rows(leaf);
    });
    let value = effect
        .spend(rows.len() / 16)
        .and_then(|()| effect.evaluate(*expr, &rows))
        .ok()?;
    let is_padding = |rest: &[f64]| rest.len() < 4 && rest.iter().all(|&number| number == 0.0);
    let is_copy = only_moves && value.strip_prefix(&numbers[..]).is_some_and(is_padding);
    (is_copy && assignment.state.admit(assignment.index, &numbers).is_ok()).then_some(id)
}

fn overrides(
    effect: &BudgetedEffect,
    device: &TrackedStates,
) -> Result<Named<Vec<Option<f64>>>, Report> {
    let mut overwritten = device.overwritten(effect)?;
    overwritten.sort_by_key(|it| it.parameter);
    let runs = overwritten.chunk_by(|left, right| left.parameter == right.parameter);
    let describe = runs.map(|run| {
        let (parameter, mut numbers, mut row) =
            (&effect.parameters[run[0].parameter], Vec::new(), 0);
        let given = FxHashMap::from_iter(
            run.iter()
                .map(|it| (it.position, f64::from(finite(it.number)))),
        );
        effect.module.for_each_leaf(parameter.ty, &mut |leaf| {
            for _ in 0..effect.module.rows(leaf) {
                numbers.extend(
                    (0..leaf.shape().columns())
                        .map(|column| given.get(&(4 * row + column)).copied()),
                );
                row += 1;
            }
        });
        numbers.truncate(
            numbers
                .iter()
                .rposition(Option::is_some)
                .map_or(0, |last| last + 1),
        );
        (&parameter.name, numbers)
    });
    Ok(describe.collect())
}

fn texture(
    effect: &EffectData,
    device: &TrackedStates,
    defaults: &States,
    stage: Stage,
    used: SamplerUse,
) -> (Texture, Option<Sampler>) {
    let states = &device.states;
    // A fixed-function stage has samplers of its own; there, the effect's is the one in `Sampler[n]`.
    let sampler = states
        .shader(stage)
        .map(|_| used.sampler)
        .or(states.block().handle(State::Sampler, used.slot));
    let sampler = sampler
        .and_then(|sampler| effect.sampler(sampler))
        .filter(|it| it.parameter.is_some());
    let bound = states.textures()[used.slot as usize]
        .map(|texture| Handle::from_index(texture.id as usize));
    let texture = Texture {
        sampler: sampler.map(|sampler| sampler.name.clone()),
        parameter: used
            .texture
            .or(bound)
            .and_then(|it| Some(effect.texture(it)?.name.clone())),
        register: Some(match used.slot.checked_sub(Slots::FIRST_VERTEX_SAMPLER) {
            Some(index) => <States>::VERTEX_SAMPLER + index,
            None => used.slot,
        }),
        srgb: states
            .block()
            .is_set(State::SrgbTexture, used.slot)
            .then_some(true),
    };
    let state = states.sampler_state(used.slot);
    let is_set = |state| device.is_given(state, used.slot);
    let is_own = state != defaults.sampler_state(used.slot) || sets_any_key(is_set);
    (
        texture,
        is_own.then(|| Sampler::partial(state, used.dimension, is_set)),
    )
}

/// What fixed function reads for a colour that the mesh lacks, if not zero. A negative alpha stands for the material's.
fn lacking_color(program: &PortProgram, semantic: &Semantic) -> Option<[f32; 4]> {
    let is_lit = (program.states.iter()).any(|&(_, state, _)| is_material_color(state));
    match (&semantic.usage, semantic.index) {
        (Usage::Color, _) if is_lit => Some([0.0, 0.0, 0.0, -1.0]),
        (Usage::Color, 0) => Some([1.0; 4]),
        _ => None,
    }
}

/// Gives drafts the module's names, and lists once what they share.
pub(super) struct Draws<'a> {
    effect: &'a EffectData,
    programs: &'a [PortProgram],
    manifest: &'a mut Manifest,
    /// By variable: what the first draw that reads it binds.
    textures: FxHashMap<&'a str, Texture>,
    samplers: FxHashMap<&'a str, Option<Sampler>>,
    states: FxHashMap<&'a str, u32>,
    vertex_entries: FxHashSet<&'a str>,
}

impl<'a> Draws<'a> {
    pub fn new(
        effect: &'a EffectData,
        programs: &'a [PortProgram],
        manifest: &'a mut Manifest,
    ) -> Self {
        let (textures, samplers, states, vertex_entries) = Default::default();
        Self {
            effect,
            programs,
            manifest,
            textures,
            samplers,
            states,
            vertex_entries,
        }
    }

    /// `drafts` has each technique's passes. Gives a warning for each whose states no longer follow a parameter.
    pub fn describe(mut self, drafts: Vec<Vec<(Draft, Alternatives)>>) -> Vec<Report> {
        let (effect, mut warnings) = (self.effect, Vec::new());
        for (technique, drafts) in effect.techniques.iter().zip(drafts) {
            let mut passes = Vec::new();
            for (pass, (usual, others)) in technique.passes.iter().zip(drafts) {
                let mut described = self.pass(usual, others);
                described.name = Some(pass.name.clone()).filter(|name| !name.is_empty());
                described.annotations = annotations(effect, &pass.annotations);
                if let Some(names) = &described.depends_on {
                    let message = format!(
                        "in the port, this pass's states do not follow `{}`",
                        names.join("`, `")
                    );
                    let help = "the manifest has the states that the defaults give; have the host set any others";
                    warnings.push(Report::warning(message).at(pass.span).help(help));
                }
                passes.push(described);
            }
            let (name, annotations) = (
                technique.name.clone(),
                annotations(effect, &technique.annotations),
            );
            self.manifest.techniques.push(Technique {
                name,
                annotations,
                passes,
            });
        }
        self.list_unread_textures();
        warnings
    }

    fn pass(&mut self, usual: Draft, others: Alternatives) -> Pass {
        let (usual, parameters) = (self.finish(usual), &self.effect.parameters);
        let alternatives = Vec::from_iter(others.into_iter().map(|(choice, draft)| {
            let named =
                |&(id, value): &(Id<Parameter>, u32)| (&parameters[id].name, f64::from(value));
            let when = choice
                .settings
                .iter()
                .map(|setting| setting.iter().map(named).collect())
                .collect();
            Pass {
                when: Some(when),
                ..usual.difference(&self.finish(draft))
            }
        }));
        Pass {
            alternatives: Some(alternatives).filter(|list| !list.is_empty()),
            ..usual
        }
    }

    fn finish(&mut self, draft: Draft) -> Pass {
        let (program, mut textures, mut samplers) =
            (&self.programs[draft.program], Vec::new(), Vec::new());
        for variables in &program.textures {
            let Some((texture, sampler)) = variables.live.map(|index| &draft.textures[index])
            else {
                continue;
            };
            let usual = self.textures.entry(&variables.texture).or_insert_with(|| {
                self.manifest
                    .textures
                    .0
                    .push((variables.texture.clone(), texture.clone()));
                texture.clone()
            });
            textures
                .extend((usual != texture).then(|| (variables.texture.clone(), texture.clone())));
            let usual = self.samplers.entry(&variables.sampler).or_insert_with(|| {
                self.manifest
                    .samplers
                    .0
                    .extend(sampler.clone().map(|it| (variables.sampler.clone(), it)));
                sampler.clone()
            });
            let differs = usual != sampler;
            samplers.extend(differs.then(|| {
                (
                    variables.sampler.clone(),
                    sampler.clone().unwrap_or_else(Sampler::of_host),
                )
            }));
        }
        let mut state_members = Vec::new();
        for (member, state, slot) in &program.states {
            let entry = || (member.clone(), state_name(*state, *slot));
            let usual = self.states.entry(member).or_insert_with(|| {
                self.manifest.state_members.0.push(entry());
                *slot
            });
            state_members.extend((usual != slot).then(entry));
        }
        let [vertex, fragment] = &program.entries;
        if self.vertex_entries.insert(vertex) {
            let locations = program
                .attributes
                .iter()
                .map(|(semantic, at)| (semantic.to_string(), *at));
            self.manifest
                .attributes
                .0
                .push((vertex.clone(), locations.collect()));
            let defaults = (program.attributes.iter())
                .filter(|_| !draft.has_vertex_shader)
                .filter_map(|(it, _)| Some((it.to_string(), lacking_color(program, it)?)));
            if let Some(defaults) = Named(defaults.collect()).if_any() {
                let all = &mut self.manifest.attribute_defaults;
                all.0.push((vertex.clone(), defaults));
            }
        }
        Pass {
            vertex: Some(vertex.clone()),
            fragment: Some(fragment.clone()),
            state_members: Named(state_members).if_any(),
            textures: Named(textures).if_any(),
            samplers: Named(samplers).if_any(),
            ..draft.pass
        }
    }

    fn list_unread_textures(&mut self) {
        for variables in self.programs.iter().flat_map(|program| &program.textures) {
            if self
                .textures
                .insert(&variables.texture, Texture::default())
                .is_none()
            {
                self.manifest
                    .textures
                    .0
                    .push((variables.texture.clone(), Texture::default()));
            }
        }
    }
}
