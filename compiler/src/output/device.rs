//! Plays passes on a model of the device, to learn the states with which each one draws.
//!
//! Assignments take effect in source order. Setting a shader also sets up its samplers, as D3DX does.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::TranslateOptions;
use crate::diagnostic::Report;
use crate::effect::{
    Assignment, CompiledEffect, Handle, Parameter, Pass, Profile, Row, Shader, Stage, State, StateBlock,
    StateValue, ValueKind,
};
use crate::ir::{Expr, ExprKind, Function, Global, Id};
use crate::metered::Metered;
use crate::opt::{Linker, SamplerUse, ShaderSource, ShaderUsage};

const STAGES: [Stage; 2] = [Stage::Vertex, Stage::Pixel];

/// The states that hold each stage's shader.
pub(super) const SHADER_STATES: [State; 2] = [State::VertexShader, State::PixelShader];

/// A state and its index.
type Slot = (State, u32);

#[derive(Clone)]
pub(super) struct Device<'a> {
    pub states: StateBlock,
    /// Each slot that was last set by a formula, with the formula's inputs.
    formulas: Vec<(Slot, &'a [Id<Parameter>])>,
    /// The constant registers that a state has set since their stage's shader was set.
    registers: BTreeSet<Slot>,
}

/// A number of a parameter that a constant state has replaced.
pub(super) struct Overwritten {
    pub parameter: Id<Parameter>,
    /// Its position in the parameter's rows, each of which counts as four numbers.
    pub position: usize,
    pub number: f32,
}

impl<'a> Device<'a> {
    pub fn new(options: &TranslateOptions) -> Result<Self, Report> {
        let mut states = StateBlock::default();
        // With no lights, Direct3D 9's default draws black, so every host turned it off.
        states.store(State::Lighting, 0, &[0.0]);
        for (state, index, value) in &options.states {
            let info = state.info();
            let position =
                info.slots.position(*index).filter(|&position| state.admit(position, value).is_ok());
            let refusal = || Report::error(format!("`{}[{index}]` cannot start as {value:?}", info.name));
            states.store(*state, position.ok_or_else(refusal)?, value);
        }
        Ok(Self { states, formulas: Vec::new(), registers: BTreeSet::new() })
    }

    /// `rows` holds the parameters' numbers. A shader in `chosen` replaces the one that the pass would pick.
    pub fn apply(
        &mut self,
        pass: &'a Pass,
        shaders: &mut Shaders<'a>,
        rows: &[Row],
        chosen: [Option<Handle>; 2],
    ) -> Result<(), Report> {
        let effect = shaders.metered;
        for assignment in pass.assignments() {
            let stage = SHADER_STATES.iter().position(|&state| state == assignment.state);
            match stage.and_then(|stage| chosen[stage]) {
                Some(shader) => _ = self.states.store(assignment.state, 0, &[shader.component()]),
                None => self.assign(effect, assignment, assignment.index, rows)?,
            }
            if let Some(stage) = stage {
                self.registers.retain(|(state, _)| !STAGES[stage].constant_states().contains(state));
                let loaded = shaders.load(self.states.handle(assignment.state, 0))?;
                for used in loaded.iter().flat_map(|loaded| loaded.samplers.iter()) {
                    self.set_up_sampler(effect, used.sampler, used.slot, rows)?;
                    if let Some(texture) = used.texture {
                        self.states.store(State::Texture, used.slot, &[texture.component()]);
                    }
                }
            } else if assignment.state == State::Sampler
                && let Some(sampler) = self.states.handle(State::Sampler, assignment.index)
            {
                self.set_up_sampler(effect, sampler, assignment.index, rows)?;
            }
        }
        Ok(())
    }

    fn set_up_sampler(
        &mut self,
        effect: &'a Metered,
        sampler: Handle,
        slot: u32,
        rows: &[Row],
    ) -> Result<(), Report> {
        let mut states = effect.sampler(sampler).into_iter().flat_map(|sampler| &sampler.states);
        states.try_for_each(|assignment| self.assign(effect, assignment, slot, rows))
    }

    fn assign(
        &mut self,
        effect: &Metered,
        assignment: &'a Assignment,
        index: u32,
        rows: &[Row],
    ) -> Result<(), Report> {
        let slot = (assignment.state, index);
        effect.spend(self.formulas.len() / 16)?;
        self.formulas.retain(|&(other, _)| other != slot);
        if let StateValue::Formula { inputs, .. } = &assignment.value {
            self.formulas.push((slot, inputs));
        }
        let value = effect.value_of(&assignment.value, rows)?;
        self.states.store(assignment.state, index, &value);
        if assignment.state.info().kind == ValueKind::Registers {
            let registers = (index..assignment.state.info().slots.count()).take(value.len().div_ceil(4));
            self.registers.extend(registers.map(|register| (assignment.state, register)));
        }
        Ok(())
    }

    /// What the shaders read in place of parameters with a `register`, since a later state set that register.
    pub fn overwritten(&self, shaders: &mut Shaders<'a>) -> Result<Vec<Overwritten>, Report> {
        let (effect, mut found) = (shaders.metered, Vec::new());
        for (stage, state) in STAGES.into_iter().zip(SHADER_STATES) {
            let is_written = self.registers.iter().any(|(state, _)| stage.constant_states().contains(state));
            let shader = self.states.handle(state, 0).and_then(|handle| effect.shader(handle));
            let Some(shader) = shader.filter(|_| is_written) else { continue };
            for parameter in shaders.usage(shader)?.parameters {
                let pinned = effect.pinned_numbers(shader, parameter);
                effect.spend(pinned.len() / 4)?;
                let written = pinned.iter().filter(|it| self.registers.contains(&(it.state, it.register)));
                found.extend(written.map(|it| Overwritten {
                    parameter,
                    position: it.position,
                    number: self.states.rows_from(it.state, it.register)[0][it.lane],
                }));
            }
        }
        Ok(found)
    }

    /// The names of the parameters that the states depend on, in source order.
    pub fn inputs(&self, effect: &'a CompiledEffect) -> Vec<&'a str> {
        let mut inputs: Vec<_> = self.formulas.iter().flat_map(|&(_, inputs)| inputs).copied().collect();
        inputs.sort_unstable_by_key(|input| input.index());
        inputs.dedup();
        inputs.into_iter().map(|input| effect.parameters[input].name.as_str()).collect()
    }
}

/// An effect's shaders, each examined once however many `compile`s spell it.
pub(super) struct Shaders<'a> {
    pub metered: &'a Metered<'a>,
    known: FxHashMap<Key, Loaded<'a>>,
    pub linker: Linker<'a>,
}

type Key = (Id<Function>, Profile, Vec<Operand>);

#[derive(Clone)]
pub(super) struct Loaded<'a> {
    /// The same for equal shaders.
    pub identity: Handle,
    pub shader: &'a Shader,
    pub samplers: Rc<[SamplerUse]>,
}

/// A uniform argument, in a form that is equal if the text is.
#[derive(PartialEq, Eq, Hash)]
enum Operand {
    Constant(Vec<u64>),
    Global(Id<Global>),
    Other(Id<Expr>),
}

impl<'a> Shaders<'a> {
    pub fn new(metered: &'a Metered<'a>) -> Self {
        Self { metered, known: FxHashMap::default(), linker: Linker::default() }
    }

    pub fn usage(&mut self, shader: &'a Shader) -> Result<ShaderUsage, Report> {
        let usage = self.linker.usage(ShaderSource { effect: self.metered, shader })?;
        self.metered.spend(self.linker.take_operations()).map(|()| usage)
    }

    /// Absent for `NULL`.
    pub fn load(&mut self, handle: Option<Handle>) -> Result<Option<Loaded<'a>>, Report> {
        let effect = self.metered;
        let Some((identity, shader)) = handle.and_then(|handle| Some((handle, effect.shader(handle)?)))
        else {
            return Ok(None);
        };
        let operand = |&argument: &Id<Expr>| match &effect.module.expressions[argument].kind {
            ExprKind::Constant(value) => {
                Operand::Constant(value.iter().map(|number| number.to_bits()).collect())
            }
            ExprKind::Global(global) => Operand::Global(*global),
            _ => Operand::Other(argument),
        };
        let key = (shader.function, shader.profile, shader.arguments.iter().map(operand).collect());
        if let Some(known) = self.known.get(&key) {
            return Ok(Some(known.clone()));
        }
        let samplers = self.usage(shader)?.samplers.into();
        Ok(Some(self.known.entry(key).or_insert(Loaded { identity, shader, samplers }).clone()))
    }
}
