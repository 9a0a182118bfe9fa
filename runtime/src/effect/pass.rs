//! Applies a pass: its assignments, prepared once as a list of steps, change the device's states.
//!
//! Steps take effect in source order. Setting a shader also copies its constants and sets up its samplers,
//! as D3DX does, so a later `AddressU[0] = …` overrides a `sampler_state` and an earlier one does not.

use std::sync::Arc;

use fxport_compiler::effect::{Handle, Pass, Row, StateBlock, StateValue, ValueKind};
use fxport_compiler::eval::Evaluator;
use fxport_compiler::ir::{Expr, Id, Value};
use fxport_compiler::link::SamplerUse;
use fxport_compiler::{Stage, State};

use super::Bound;
use super::definition::Definition;
use super::shader::LoadedShader;
use crate::error::Result;
use crate::identity;
use crate::states::{States, Write};

pub(super) struct Steps {
    /// Names `writes`, so that a device which holds them already can skip them.
    number: u64,
    /// Constant states that no step could be overridden by; they go first.
    writes: Vec<Write>,
    steps: Vec<Step>,
}

enum Step {
    Write(Write),
    Store(State, u32, Value),
    Shader(Stage, Option<Arc<LoadedShader>>),
    Texture(Binding),
    Formula { state: State, index: u32, formula: usize, expr: Id<Expr> },
}

struct Binding {
    slot: u32,
    /// A texture bound to this sampler by name wins.
    sampler: Option<Handle>,
    /// What `Texture = …` names. Without that state, the slot keeps its texture.
    texture: Option<Option<Handle>>,
}

impl Steps {
    pub fn for_pass(definition: &Definition, pass: &Pass) -> Result<Self> {
        let mut builder = Builder::new(definition);
        for assignment in pass.assignments() {
            match (&assignment.value, stage_of(assignment.state)) {
                (StateValue::Constant(value), Some(stage)) => builder.shader(stage, handle(value))?,
                (value, _) => builder.assign(assignment.state, assignment.index, value),
            }
        }
        Ok(builder.steps)
    }

    pub fn for_samplers(definition: &Definition, samplers: &[SamplerUse]) -> Self {
        let mut builder = Builder::new(definition);
        samplers.iter().for_each(|used| builder.sampler(used.slot, used.sampler, used.texture));
        builder.steps
    }
}

struct Builder<'a> {
    definition: &'a Definition,
    steps: Steps,
    /// Converts values to rows.
    scratch: StateBlock,
    after_formula: bool,
}

impl<'a> Builder<'a> {
    fn new(definition: &'a Definition) -> Self {
        let steps = Steps { number: identity::unique(), writes: Vec::new(), steps: Vec::new() };
        Self { definition, steps, scratch: StateBlock::default(), after_formula: false }
    }

    fn shader(&mut self, stage: Stage, handle: Option<Handle>) -> Result<()> {
        let shader = self.definition.shader(handle)?.map(|prepared| &prepared.shader);
        self.steps.steps.push(Step::Shader(stage, shader.cloned()));
        for used in shader.iter().flat_map(|shader| &shader.usage.samplers) {
            self.sampler(used.slot, used.sampler, used.texture);
        }
        Ok(())
    }

    fn sampler(&mut self, slot: u32, sampler: Handle, texture: Option<Handle>) {
        let mut binding = Binding { slot, sampler: Some(sampler), texture: None };
        let states = self.definition.compiled.sampler(sampler).map_or(&[][..], |sampler| &sampler.states);
        for assignment in states {
            match (assignment.state, &assignment.value) {
                (State::Sampler, _) => {}
                (State::Texture, StateValue::Constant(value)) => binding.texture = Some(handle(value)),
                (state, value) => self.assign(state, slot, value),
            }
        }
        binding.texture = texture.map(Some).or(binding.texture);
        self.steps.steps.push(Step::Texture(binding));
    }

    fn assign(&mut self, state: State, index: u32, value: &StateValue) {
        let step = match (value, state) {
            (&StateValue::Formula { expr, .. }, _) => {
                self.after_formula = true;
                Step::Formula { state, index, formula: self.definition.formulas[&expr], expr }
            }
            (StateValue::Constant(value), State::Texture) => {
                Step::Texture(Binding { slot: index, sampler: None, texture: Some(handle(value)) })
            }
            (StateValue::Constant(value), State::Sampler) => {
                return handle(value).into_iter().for_each(|sampler| self.sampler(index, sampler, None));
            }
            (StateValue::Constant(value), _) => match state.info().kind {
                ValueKind::Matrix | ValueKind::Registers => Step::Store(state, index, value.clone()),
                _ if !StateBlock::has_row(state, index) => Step::Store(state, index, value.clone()),
                _ => Step::Write(Write::new(&mut self.scratch, state, index, value)),
            },
        };
        match step {
            Step::Write(write) if !self.after_formula => self.steps.writes.push(write),
            step => self.steps.steps.push(step),
        }
    }
}

/// One effect's values, on their way into a device's states.
pub(super) struct Application<'a> {
    pub definition: &'a Definition,
    pub rows: &'a [Row],
    pub textures: &'a [Bound],
    /// Each formula's value, until one of its inputs changes.
    pub formulas: &'a mut [Option<Value>],
    pub states: &'a mut States,
}

impl Application<'_> {
    pub fn run(&mut self, steps: &Steps) -> Result<()> {
        self.states.write_all(steps.number, &steps.writes);
        for step in &steps.steps {
            match step {
                Step::Write(write) => self.states.write(write),
                Step::Store(state, index, value) => self.states.store(*state, *index, value),
                Step::Shader(stage, shader) => self.states.set_shader(*stage, shader.as_ref(), self.rows),
                Step::Texture(binding) => self.bind(binding),
                &Step::Formula { state, index, formula, expr } => {
                    self.formula(state, index, formula, expr)?
                }
            }
        }
        Ok(())
    }

    fn bind(&mut self, binding: &Binding) {
        let bound = |handle: Handle| &self.textures[handle.index()];
        match (binding.sampler.map(bound), binding.texture.map(|handle| handle.map(bound))) {
            (Some(Bound::Texture(texture)), _) | (_, Some(Some(Bound::Texture(texture)))) => {
                self.states.bind(binding.slot, Some(texture))
            }
            (_, Some(None | Some(Bound::Nothing))) => self.states.bind(binding.slot, None),
            (_, Some(Some(Bound::NeverSet))) => self.states.bind_unset(binding.slot),
            (_, None) => {}
        }
    }

    fn formula(&mut self, state: State, index: u32, formula: usize, expr: Id<Expr>) -> Result<()> {
        let definition = self.definition;
        let value = match &mut self.formulas[formula] {
            Some(value) => value,
            stale => {
                let value = Evaluator::new(&definition.compiled.module, self.rows).evaluate(expr);
                stale.insert(value.map_err(|report| definition.error(report))?)
            }
        };
        let object = handle(value);
        match (state, stage_of(state)) {
            (_, Some(stage)) => {
                let prepared = definition.shader(object)?;
                self.states.set_shader(stage, prepared.map(|prepared| &prepared.shader), self.rows);
                return prepared.map_or(Ok(()), |prepared| self.run(&prepared.samplers));
            }
            (State::Texture, _) => self.bind(&Binding { slot: index, sampler: None, texture: Some(object) }),
            (State::Sampler, _) => {
                let mut builder = Builder::new(definition);
                object.into_iter().for_each(|sampler| builder.sampler(index, sampler, None));
                return self.run(&builder.steps);
            }
            _ => self.states.store(state, index, value),
        }
        Ok(())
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
