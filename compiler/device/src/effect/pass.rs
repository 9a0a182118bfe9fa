//! Applies a pass: its assignments, prepared once as a list of steps, change the device's states.
//!
//! Steps take effect in source order. Setting a shader also copies its constants and sets up its samplers,
//! as D3DX does, so a later `AddressU[0] = …` overrides a `sampler_state` and an earlier one does not.

use std::sync::Arc;

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Handle, Parameter, Pass, Row, Stage, StateValue};
use fxport_ir::eval::Evaluator;
use fxport_ir::state::{State, StateBlock, ValueKind};
use fxport_ir::{Expr, Id, Value};
use fxport_opt::SamplerUse;

use super::definition::Definition;
use super::{Bound, Effect};
use crate::error::{Error, Result};
use crate::identity::scatter;
use crate::observer::Observer;
use crate::shader::LoadedShader;
use crate::states::{States, Write};
use crate::texture::Texture;

impl<T: Texture> States<T> {
    /// Applies a pass of the effect's current technique, with the values that its parameters have now.
    ///
    /// This is `BeginPass` and `CommitChanges` in one: apply again after setting a parameter.
    #[inline]
    pub fn apply(&mut self, effect: &mut Effect<T>, pass: usize) -> Result<()> {
        effect.pull_shared();
        let Effect {
            definition,
            rows,
            textures,
            technique,
            ..
        } = &*effect;
        let Some(
            steps @ Steps {
                plain: Some(Plain { shaders, bindings }),
                ..
            },
        ) = definition.prepared_pass(*technique, pass)
        else {
            return self.apply_in_full(effect, pass);
        };
        self.write_all(steps.fingerprint, &steps.writes);
        for stage in [Stage::Vertex, Stage::Pixel] {
            if let Some(shader) = &shaders[stage as usize] {
                self.set_shader(stage, shader.as_ref(), rows);
            }
        }
        bindings
            .iter()
            .for_each(|binding| binding.apply(self, textures));
        Ok(())
    }

    #[inline(never)]
    fn apply_in_full(&mut self, effect: &mut Effect<T>, pass: usize) -> Result<()> {
        if !effect.definition.has_pass(effect.technique, pass) {
            return Err(unknown_pass(effect, pass));
        }
        let applied = self.apply_observed(effect, pass, &mut ());
        applied.map_err(|report| effect.compiled().sources.resolve(vec![report]).into())
    }

    /// Applies a pass, which must exist, and tells an observer what it does.
    #[inline(always)]
    pub fn apply_observed(
        &mut self,
        effect: &mut Effect<T>,
        pass: usize,
        observer: &mut impl Observer,
    ) -> Result<(), Report> {
        effect.pull_shared();
        let Effect {
            definition,
            rows,
            textures,
            formulas,
            technique,
            ..
        } = effect;
        let steps = definition.pass(*technique, pass, observer)?;
        Application {
            definition,
            rows,
            textures,
            formulas,
            states: self,
            observer,
        }
        .run(steps)
    }
}

#[cold]
fn unknown_pass<T: Texture>(effect: &Effect<T>, index: usize) -> Error {
    match effect.techniques().nth(effect.technique) {
        Some(name) => Error::UnknownPass {
            technique: name.into(),
            index,
            count: effect.passes().len(),
        },
        None => effect.unknown_technique(effect.technique),
    }
}

pub(super) struct Steps {
    /// Stands for `writes`, so that a device which holds them already, from whichever pass, can skip them.
    fingerprint: u64,
    /// Constant states that no step could be overridden by; they go first.
    writes: Vec<Write>,
    steps: Vec<Step>,
    plain: Option<Plain>,
}

/// The steps of a pass that only sets shaders and textures, as most do. They are quicker to apply in this form.
#[derive(Default)]
struct Plain {
    /// By [`Stage`]; absent for one that is left as it is.
    shaders: [Option<Option<Arc<LoadedShader>>>; 2],
    bindings: Vec<Binding>,
}

impl Plain {
    fn new(steps: &[Step]) -> Option<Self> {
        let mut plain = Self::default();
        for step in steps {
            match step {
                // A shader that is replaced leaves its parameters' registers behind, so it cannot be left out.
                Step::Shader(stage, shader) if plain.shaders[*stage as usize].is_none() => {
                    plain.shaders[*stage as usize] = Some(shader.clone())
                }
                Step::Texture(binding) => plain.bindings.push(*binding),
                _ => return None,
            }
        }
        Some(plain)
    }
}

enum Step {
    Write(Write),
    Store(State, u32, Value),
    Shader(Stage, Option<Arc<LoadedShader>>),
    Texture(Binding),
    Formula(Formula),
}

struct Formula {
    state: State,
    index: u32,
    /// Its place among the effect's cached values.
    number: usize,
    expr: Id<Expr>,
    inputs: Box<[Id<Parameter>]>,
}

#[derive(Clone, Copy)]
struct Binding {
    slot: u32,
    /// A texture bound to this sampler by name wins.
    sampler: Option<Handle>,
    /// What `Texture = …` names. Without that state, the slot keeps its texture.
    texture: Option<Option<Handle>>,
}

impl Binding {
    #[inline(always)]
    fn apply<T: Texture>(&self, states: &mut States<T>, textures: &[Bound<T>]) {
        let bound = |handle: Handle| &textures[handle.index()];
        match (
            self.sampler.map(bound),
            self.texture.map(|handle| handle.map(bound)),
        ) {
            (Some(Bound::Texture(texture)), _) | (_, Some(Some(Bound::Texture(texture)))) => {
                states.bind(self.slot, Some(texture))
            }
            (_, Some(None | Some(Bound::Nothing))) => states.bind(self.slot, None),
            (_, Some(Some(Bound::NeverSet))) => states.bind_unset(self.slot),
            (_, None) => {}
        }
    }
}

impl Steps {
    pub fn for_pass(
        definition: &Definition,
        pass: &Pass,
        observer: &mut impl Observer,
    ) -> Result<Self, Report> {
        let mut builder = Builder::new(definition);
        for assignment in pass.assignments() {
            let before = builder.steps.len();
            match (&assignment.value, stage_of(assignment.state)) {
                (StateValue::Constant(value), Some(stage)) => builder.shader(
                    stage,
                    definition
                        .shader(handle(value), observer)?
                        .map(|it| &it.shader),
                ),
                (value, _) => builder.assign(assignment.state, assignment.index, value),
            }
            observer.spend(builder.steps.len() - before)?;
        }
        Ok(builder.finish())
    }

    pub fn for_samplers(definition: &Definition, samplers: &[SamplerUse]) -> Self {
        let mut builder = Builder::new(definition);
        samplers
            .iter()
            .for_each(|used| builder.sampler(used.slot, used.sampler, used.texture));
        builder.finish()
    }

    fn len(&self) -> usize {
        self.writes.len() + self.steps.len()
    }
}

struct Builder<'a> {
    definition: &'a Definition,
    steps: Steps,
    after_formula: bool,
}

impl<'a> Builder<'a> {
    fn new(definition: &'a Definition) -> Self {
        let steps = Steps {
            fingerprint: 0,
            writes: Vec::new(),
            steps: Vec::new(),
            plain: None,
        };
        Self {
            definition,
            steps,
            after_formula: false,
        }
    }

    fn finish(self) -> Steps {
        let terms = self.steps.writes.iter().flat_map(Write::terms);
        Steps {
            // Zero stands for no list.
            fingerprint: terms.fold(u64::MAX, |all, term| scatter(all ^ term)).max(1),
            plain: Plain::new(&self.steps.steps),
            ..self.steps
        }
    }

    fn shader(&mut self, stage: Stage, shader: Option<&Arc<LoadedShader>>) {
        self.steps.steps.push(Step::Shader(stage, shader.cloned()));
        for used in shader.iter().flat_map(|shader| &shader.usage.samplers) {
            self.sampler(used.slot, used.sampler, used.texture);
        }
    }

    fn sampler(&mut self, slot: u32, sampler: Handle, texture: Option<Handle>) {
        let mut binding = Binding {
            slot,
            sampler: Some(sampler),
            texture: None,
        };
        let states = self
            .definition
            .compiled
            .sampler(sampler)
            .map_or(&[][..], |sampler| &sampler.states);
        for assignment in states {
            match (assignment.state, &assignment.value) {
                (State::Sampler, _) => {}
                (State::Texture, StateValue::Constant(value)) => {
                    binding.texture = Some(handle(value))
                }
                (state, value) => self.assign(state, slot, value),
            }
        }
        binding.texture = texture.map(Some).or(binding.texture);
        self.steps.steps.push(Step::Texture(binding));
    }

    fn assign(&mut self, state: State, index: u32, value: &StateValue) {
        let step = match (value, state) {
            (&StateValue::Formula { expr, ref inputs }, _) => {
                self.after_formula = true;
                Step::Formula(Formula {
                    state,
                    index,
                    number: self.definition.formulas[&expr],
                    expr,
                    inputs: inputs[..].into(),
                })
            }
            (StateValue::Constant(value), State::Texture) => Step::Texture(Binding {
                slot: index,
                sampler: None,
                texture: Some(handle(value)),
            }),
            (StateValue::Constant(value), State::Sampler) => {
                handle(value)
                    .into_iter()
                    .for_each(|sampler| self.sampler(index, sampler, None));
                Step::Write(Write::new(state, index, value))
            }
            (StateValue::Constant(value), _) => match state.info().kind {
                ValueKind::Matrix | ValueKind::Registers => {
                    Step::Store(state, index, value.clone())
                }
                _ if !StateBlock::has_row(state, index) => Step::Store(state, index, value.clone()),
                _ => Step::Write(Write::new(state, index, value)),
            },
        };
        match step {
            Step::Write(write) if !self.after_formula => self.steps.writes.push(write),
            step => self.steps.steps.push(step),
        }
    }
}

/// One effect's values, on their way into a device's states.
struct Application<'a, T, O> {
    definition: &'a Definition,
    rows: &'a [Row],
    textures: &'a [Bound<T>],
    /// Each formula's value, until one of its inputs changes.
    formulas: &'a mut [Option<Value>],
    states: &'a mut States<T>,
    observer: &'a mut O,
}

impl<T: Texture, O: Observer> Application<'_, T, O> {
    #[inline(always)]
    fn run(&mut self, steps: &Steps) -> Result<(), Report> {
        self.observer.spend(steps.len())?;
        self.states.write_all(steps.fingerprint, &steps.writes);
        steps.writes.iter().for_each(|write| {
            self.observer
                .assigned(write.state, write.index.into(), 1, &[])
        });
        for step in &steps.steps {
            match step {
                Step::Write(write) => {
                    self.states.write(write);
                    self.observer
                        .assigned(write.state, write.index.into(), 1, &[]);
                }
                Step::Store(state, index, value) => {
                    self.observer.spend(value.len())?;
                    self.states.store(*state, *index, value);
                    self.observer
                        .assigned(*state, *index, slots(*state, value), &[]);
                }
                Step::Shader(stage, shader) => {
                    self.states.set_shader(*stage, shader.as_ref(), self.rows);
                    self.observer.assigned(stage.shader_state(), 0, 1, &[]);
                }
                Step::Texture(binding) => {
                    binding.apply(self.states, self.textures);
                    if binding.texture.is_some() {
                        self.observer.assigned(State::Texture, binding.slot, 1, &[]);
                    }
                }
                Step::Formula(formula) => self.formula(formula)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn formula(
        &mut self,
        &Formula {
            state,
            index,
            number,
            expr,
            ref inputs,
        }: &Formula,
    ) -> Result<(), Report> {
        let stage = stage_of(state);
        if let Some((stage, chosen)) =
            stage.and_then(|stage| Some((stage, self.observer.chosen_shader(stage)?)))
        {
            self.observer.assigned(state, index, 1, inputs);
            return self.set_shader(stage, Some(chosen));
        }
        let value = match &mut self.formulas[number] {
            Some(value) => value,
            stale => {
                let mut evaluator = Evaluator::new(&self.definition.compiled.module, self.rows);
                let value = evaluator.evaluate(expr);
                self.observer.spend(evaluator.steps())?;
                stale.insert(value?)
            }
        };
        self.observer
            .assigned(state, index, slots(state, value), inputs);
        let object = handle(value);
        match (state, stage) {
            (_, Some(stage)) => return self.set_shader(stage, object),
            (State::Texture, _) => Binding {
                slot: index,
                sampler: None,
                texture: Some(object),
            }
            .apply(self.states, self.textures),
            (State::Sampler, _) => {
                self.states.store(state, index, value);
                let mut builder = Builder::new(self.definition);
                object
                    .into_iter()
                    .for_each(|sampler| builder.sampler(index, sampler, None));
                return self.run(&builder.finish());
            }
            _ => self.states.store(state, index, value),
        }
        Ok(())
    }

    fn set_shader(&mut self, stage: Stage, shader: Option<Handle>) -> Result<(), Report> {
        let prepared = self.definition.shader(shader, self.observer)?;
        self.states
            .set_shader(stage, prepared.map(|prepared| &prepared.shader), self.rows);
        prepared.map_or(Ok(()), |prepared| self.run(&prepared.samplers))
    }
}

/// How many slots of a state a value fills.
fn slots(state: State, value: &Value) -> usize {
    if state.info().kind == ValueKind::Registers {
        value.len().div_ceil(4)
    } else {
        1
    }
}

fn handle(value: &Value) -> Option<Handle> {
    Handle::from_component(*value.first()?)
}

fn stage_of(state: State) -> Option<Stage> {
    match state {
        State::VertexShader => Some(Stage::Vertex),
        State::PixelShader => Some(Stage::Pixel),
        _ => None,
    }
}
