//! A shader as the device holds it: its code, and which parameter rows are its constants.

use std::ops::Range;
use std::sync::Arc;

use fxport_compiler::effect::{Handle, Parameter, Register, StateBlock};
use fxport_compiler::ir::{Id, Shape, Storage};
use fxport_compiler::link::{self, ShaderSource, ShaderUsage};
use fxport_compiler::{CompiledEffect, Report, Stage, State};

use crate::identity::Identity;

pub(crate) struct LoadedShader {
    pub identity: Identity,
    effect: Arc<CompiledEffect>,
    handle: Handle,
    pub usage: ShaderUsage,
    /// The parameter rows that, joined in this order, are the shader's constants.
    pub runs: Vec<Range<usize>>,
    /// Where each of `usage.parameters` starts among the constants.
    starts: Vec<usize>,
    pub pins: Vec<Pin>,
}

/// One number of a parameter that `register(c4)` fixes, and so shares with the constant-register states.
#[derive(Clone, Copy)]
pub(crate) struct Pin {
    /// Its position among the numbers of the shader's constants.
    pub constant: usize,
    /// Its position among the numbers of a state block.
    pub register: usize,
}

impl LoadedShader {
    /// `handle` names a shader of `effect`.
    pub fn new(effect: Arc<CompiledEffect>, handle: Handle) -> Result<Self, Report> {
        let shader = effect.shader(handle).expect("the caller found a shader");
        let usage = link::usage(ShaderSource { effect: &effect, shader })?;
        let (mut runs, mut starts, mut pins) = (Vec::<Range<usize>>::new(), Vec::new(), Vec::new());
        let mut length = 0;
        for &id in &usage.parameters {
            let rows = parameter_rows(&effect, id);
            starts.push(length);
            pin(&effect, &effect.parameters[id], shader.profile.stage, length, &mut pins);
            length += rows.len();
            match runs.last_mut() {
                _ if rows.is_empty() => {}
                Some(last) if last.end == rows.start => last.end = rows.end,
                _ => runs.push(rows),
            }
        }
        Ok(Self { identity: Identity::new(), effect, handle, usage, runs, starts, pins })
    }

    pub fn source(&self) -> ShaderSource<'_> {
        let shader = self.effect.shader(self.handle).expect("`new` found a shader");
        ShaderSource { effect: &self.effect, shader }
    }

    /// Where a parameter starts among the shader's constants, if the shader reads it.
    pub fn start_of(&self, parameter: Id<Parameter>) -> Option<usize> {
        self.usage.parameters.iter().position(|&used| used == parameter).map(|index| self.starts[index])
    }
}

pub(super) fn parameter_rows(effect: &CompiledEffect, id: Id<Parameter>) -> Range<usize> {
    let parameter = &effect.parameters[id];
    match effect.module.globals[parameter.global].storage {
        Storage::Uniform { first_row, .. } => {
            first_row as usize..first_row as usize + effect.module.rows(parameter.ty)
        }
        _ => 0..0,
    }
}

/// Pairs the numbers of a parameter, which starts at constant row `row`, with the registers that it names.
fn pin(effect: &CompiledEffect, parameter: &Parameter, stage: Stage, mut row: usize, pins: &mut Vec<Pin>) {
    let named = parameter.registers.iter().filter(|register| register.stage.is_none_or(|own| own == stage));
    let Some((state, first)) = named.filter_map(|register| register_state(register, stage)).next_back()
    else {
        return;
    };
    let (mut register, count) = (first as usize, state.info().slots.count() as usize);
    effect.module.for_each_leaf(parameter.ty, &mut |leaf| {
        let Some((_, shape)) = leaf.numeric() else { return };
        let by_column = matches!(shape, Shape::Matrix(..)) && !parameter.row_major;
        for (down, across) in (0..shape.components()).map(|at| (at / shape.columns(), at % shape.columns())) {
            let (offset, lane) = if by_column { (across, down) } else { (down, across) };
            if register + offset < count {
                let register = (StateBlock::row_of(state, 0) + register + offset) * 4 + lane;
                pins.push(Pin { constant: (row + down) * 4 + across, register });
            }
        }
        row += shape.rows();
        register += if by_column { shape.columns() } else { shape.rows() };
    });
}

fn register_state(register: &Register, stage: Stage) -> Option<(State, u32)> {
    let state = match (stage, register.set) {
        (Stage::Vertex, 'c') => State::VertexShaderConstantF,
        (Stage::Vertex, 'i') => State::VertexShaderConstantI,
        (Stage::Vertex, 'b') => State::VertexShaderConstantB,
        (Stage::Pixel, 'c') => State::PixelShaderConstantF,
        (Stage::Pixel, 'i') => State::PixelShaderConstantI,
        (Stage::Pixel, 'b') => State::PixelShaderConstantB,
        _ => return None,
    };
    Some((state, register.index))
}
