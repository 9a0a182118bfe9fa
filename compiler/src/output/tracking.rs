//! Applies passes to the device model, and notes what a host with other parameter values would have to redo.

use std::collections::BTreeSet;

use fxport_device::{Effect, Observer, States};
use fxport_ir::Id;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Handle, Parameter, Stage};
use fxport_ir::state::{State, ValueKind};
use fxport_opt::{Linker, ShaderSource, ShaderUsage};
use rustc_hash::FxHashMap;

use super::TranslateOptions;
use crate::budget::BudgetedEffect;

const STAGES: [Stage; 2] = [Stage::Vertex, Stage::Pixel];

/// A state and its index.
type Slot = (State, u32);

/// The device's states, and where they came from.
#[derive(Clone)]
pub(crate) struct TrackedStates {
    pub states: States,
    /// Each slot that was last set by a formula, with the formula's inputs.
    formulas: FxHashMap<Slot, Vec<Id<Parameter>>>,
    /// The constant registers that a state has set since their stage's shader was set.
    registers: BTreeSet<Slot>,
    given: Given,
}

/// For each state, a bit for each of its first 32 slots that the host or a pass has set.
#[derive(Clone)]
struct Given(Box<[u32]>);

impl Given {
    fn add(&mut self, state: State, position: u32) {
        self.0[state as usize] |= 1_u32.unbounded_shl(position);
    }
}

/// A number of a parameter that a constant state has replaced.
pub(crate) struct Overwritten {
    pub parameter: Id<Parameter>,
    /// Its position in the parameter's rows, each of which counts as four numbers.
    pub position: usize,
    pub number: f32,
}

impl TrackedStates {
    pub fn new(options: &TranslateOptions) -> Result<Self, Report> {
        let mut states = States::direct3d9();
        let mut given = Given(State::all().map(|_| 0).collect());
        // With no lights, Direct3D 9's default draws black, so every host turned it off.
        for (state, index, value) in [(State::Lighting, 0, vec![0.0])]
            .iter()
            .chain(&options.states)
        {
            let refusal =
                |_| Report::error(format!("`{state:?}[{index}]` cannot start as {value:?}"));
            states.set_at(*state, *index, value).map_err(refusal)?;
            if let Some(position) = state.info().slots.position(*index) {
                given.add(*state, position);
            }
        }
        Ok(Self {
            states,
            formulas: FxHashMap::default(),
            registers: BTreeSet::new(),
            given,
        })
    }

    /// Whether the host or a pass has set a slot, if only to its default. This holds for positions below 32.
    pub fn is_given(&self, state: State, position: u32) -> bool {
        self.given.0[state as usize].unbounded_shr(position) & 1 != 0
    }

    /// A shader in `chosen` replaces the one that the pass would pick.
    pub fn apply<'a>(
        &mut self,
        (effect, linker): (&'a BudgetedEffect<'a>, &mut Linker<'a>),
        values: &mut Effect,
        pass: usize,
        chosen: [Option<Handle>; 2],
    ) -> Result<(), Report> {
        let Self {
            states,
            formulas,
            registers,
            given,
        } = self;
        states.apply_observed(
            values,
            pass,
            &mut Tracker {
                effect,
                linker,
                chosen,
                formulas,
                registers,
                given,
            },
        )?;
        effect.spend(formulas.values().map(Vec::len).sum::<usize>() / 16)
    }

    /// What the shaders read in place of parameters with a `register`, since a later state set that register.
    pub fn overwritten(&self, effect: &BudgetedEffect) -> Result<Vec<Overwritten>, Report> {
        let mut found = Vec::new();
        for stage in STAGES {
            let is_written = self
                .registers
                .iter()
                .any(|(state, _)| stage.constant_states().contains(state));
            let Some(shader) = self.states.shader(stage).filter(|_| is_written) else {
                continue;
            };
            for &parameter in &shader.usage.parameters {
                let pinned = effect.pinned_numbers(shader.source().shader, parameter);
                effect.spend(1 + pinned.len() / 4)?;
                let written = pinned
                    .iter()
                    .filter(|it| self.registers.contains(&(it.state, it.register)));
                found.extend(written.map(|it| Overwritten {
                    parameter,
                    position: it.position,
                    number: self.states.block().rows_from(it.state, it.register)[0][it.lane],
                }));
            }
        }
        Ok(found)
    }

    /// Each slot that was last set by a formula, with the parameters that it reads.
    pub fn formulas(&self) -> impl Iterator<Item = (Slot, &[Id<Parameter>])> {
        self.formulas
            .iter()
            .map(|(&slot, inputs)| (slot, &inputs[..]))
    }

    /// The names of the parameters that the states depend on, in source order.
    pub fn inputs<'a>(&self, effect: &'a EffectData) -> Vec<&'a str> {
        let inputs = BTreeSet::from_iter(self.formulas.values().flatten().copied());
        inputs
            .into_iter()
            .map(|input| effect.parameters[input].name.as_str())
            .collect()
    }
}

struct Tracker<'a, 'b> {
    effect: &'a BudgetedEffect<'a>,
    /// The translation's own linker, which then examines no shader twice.
    linker: &'b mut Linker<'a>,
    chosen: [Option<Handle>; 2],
    formulas: &'b mut FxHashMap<Slot, Vec<Id<Parameter>>>,
    registers: &'b mut BTreeSet<Slot>,
    given: &'b mut Given,
}

impl Observer for Tracker<'_, '_> {
    fn usage(&mut self, _: &EffectData, shader: Handle) -> Result<ShaderUsage, Report> {
        let (effect, shader) = (
            self.effect,
            self.effect
                .shader(shader)
                .expect("only shaders are examined"),
        );
        let usage = self.linker.usage(ShaderSource { effect, shader })?;
        effect.spend(self.linker.take_operations()).map(|()| usage)
    }

    fn chosen_shader(&self, stage: Stage) -> Option<Handle> {
        self.chosen[stage as usize]
    }

    fn assigned(&mut self, state: State, first: u32, slots: usize, inputs: &[Id<Parameter>]) {
        self.given.add(state, first);
        match inputs {
            [] => self.formulas.remove(&(state, first)),
            _ => self.formulas.insert((state, first), inputs.into()),
        };
        if state.info().kind == ValueKind::Registers {
            self.registers.extend(
                (first..state.info().slots.count())
                    .take(slots)
                    .map(|index| (state, index)),
            );
        } else if let Some(stage) = STAGES
            .into_iter()
            .find(|stage| stage.shader_state() == state)
        {
            self.registers
                .retain(|(state, _)| !stage.constant_states().contains(state));
        }
    }

    fn spend(&mut self, operations: usize) -> Result<(), Report> {
        self.effect.spend(operations)
    }
}
