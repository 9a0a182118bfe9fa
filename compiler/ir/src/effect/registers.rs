//! Which constant registers a shader's parameters lie in, and so share with the constant states, and which sampler
//! registers the source has given away.

use super::{EffectData, Parameter, Resource, Shader, Stage, State};
use crate::ir::{Id, Shape};

/// The registers of one parameter in one shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub parameter: Id<Parameter>,
    /// One of [`Stage::constant_states`].
    pub state: State,
    pub registers: std::ops::Range<u32>,
    pub row_major: bool,
}

/// One number of a parameter, and its place in the constant registers.
#[derive(Clone, Copy, Debug)]
pub struct PinnedNumber {
    /// Its position in the parameter's rows, each of which counts as four numbers.
    pub position: usize,
    pub state: State,
    pub register: u32,
    pub lane: usize,
}

impl EffectData {
    /// Fills [`reserved_samplers`](Self::reserved_samplers), once all samplers are known.
    pub fn reserve_sampler_registers(&mut self) {
        for resource in &self.objects {
            // Assembly's samplers belong to their own shader alone.
            if let Resource::Sampler(sampler) = resource
                && sampler.parameter.is_some()
            {
                for (bits, register) in self.reserved_samplers.iter_mut().zip(sampler.registers) {
                    *bits |= register.map_or(0, |it| 1_u32.unbounded_shl(it));
                }
            }
        }
    }

    /// Empty unless the shader's constant table or a `register(c4)` fixes the parameter's registers.
    pub fn pinned_numbers(&self, shader: &Shader, parameter: Id<Parameter>) -> Vec<PinnedNumber> {
        let compiled = shader
            .placements
            .iter()
            .find(|it| it.parameter == parameter)
            .cloned();
        let placement =
            compiled.or_else(|| self.declared_placement(parameter, shader.profile.stage));
        let Some(Placement {
            state,
            registers,
            row_major,
            ..
        }) = placement
        else {
            return Vec::new();
        };
        let end = registers.end.min(state.info().slots.count());
        let (mut numbers, mut first, mut row) = (Vec::new(), registers.start, 0);
        self.module
            .for_each_leaf(self.parameters[parameter].ty, &mut |leaf| {
                let Some((_, shape)) = leaf.numeric() else {
                    return;
                };
                let by_column = matches!(shape, Shape::Matrix(..)) && !row_major;
                for (down, across) in
                    (0..shape.components()).map(|at| (at / shape.columns(), at % shape.columns()))
                {
                    let (offset, lane) = if by_column {
                        (across, down)
                    } else {
                        (down, across)
                    };
                    let register = first + offset as u32;
                    if register < end {
                        numbers.push(PinnedNumber {
                            position: (row + down) * 4 + across,
                            state,
                            register,
                            lane,
                        });
                    }
                }
                row += shape.rows();
                first += if by_column {
                    shape.columns()
                } else {
                    shape.rows()
                } as u32;
            });
        numbers
    }

    fn declared_placement(&self, parameter: Id<Parameter>, stage: Stage) -> Option<Placement> {
        let Parameter {
            ref registers,
            row_major,
            ..
        } = self.parameters[parameter];
        registers
            .iter()
            .rev()
            .filter(|it| it.stage.is_none_or(|own| own == stage))
            .find_map(|register| {
                let state = stage.constant_states()["cib".find(register.set)?];
                Some(Placement {
                    parameter,
                    state,
                    registers: register.index..u32::MAX,
                    row_major,
                })
            })
    }
}
