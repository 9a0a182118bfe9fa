//! What a device demands of each instruction: swizzles, read ports, modifiers and kinds of register.

use fxport_bytecode::opcodes::Opcode::{self, *};
use fxport_bytecode::program::{RegisterKind, XYZW};
use smallvec::SmallVec;

use super::{Instruction, Lanes, Operand, Place, Read, Write, mask_of, sole, straight};
use crate::graph::Value;
use crate::model::Model;

/// The swizzles that every model has.
pub(super) const SWIZZLES: [[u8; 4]; 8] = [
    XYZW,
    [0; 4],
    [1; 4],
    [2; 4],
    [3; 4],
    [1, 2, 0, 3],
    [2, 0, 1, 3],
    [3, 2, 1, 0],
];

pub(super) fn is_lanewise(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Mov | Add | Mul | Mad | Lrp | Min | Max | Cmp | Slt | Sge | Frc | Abs | Dsx | Dsy
    )
}

pub(super) fn is_texture(opcode: Opcode) -> bool {
    matches!(opcode, TexLd | TexLdP | TexLdB | TexLdL | TexLdD | TexKill)
}

/// Whether any lane can get any part of the result.
pub(super) fn can_move_lanes(opcode: Opcode) -> bool {
    !is_texture(opcode) && !matches!(opcode, Nrm | SinCos)
}

/// The lanes that a swizzle picks as wanted.
pub(super) fn served(swizzle: [u8; 4], picks: Lanes<u8>) -> u8 {
    (0..4)
        .filter(|&lane| picks[lane] == Some(swizzle[lane]))
        .fold(0, |mask, lane| mask | 1 << lane)
}

pub(super) fn common_swizzle(picks: Lanes<u8>) -> Option<[u8; 4]> {
    SWIZZLES
        .into_iter()
        .find(|&swizzle| served(swizzle, picks) == mask_of(&picks))
}

pub(super) fn admit(model: &Model, instruction: &Instruction) -> bool {
    offender(model, instruction).is_none()
        && instruction
            .write
            .is_none_or(|it| admit_write(model, instruction, it))
}

fn admit_write(model: &Model, instruction: &Instruction, write: Write) -> bool {
    let opcode = instruction.opcode;
    // These instructions are macros, which write their result before they have read all their sources.
    let read_late: &[usize] = match opcode {
        Lrp => &[0, 2],
        Pow => &[1],
        Nrm | SinCos => &[0],
        _ => &[],
    };
    let overwrites = |&at: &usize| {
        instruction.sources[at]
            .read()
            .is_some_and(|read| read.place == write.place)
    };
    let suits_output = match write.place {
        Place::Real(register)
            if register.kind.is_output() && model.is_pixel() && !model.is_model_3() =>
        {
            opcode == Mov
        }
        Place::Real(register) if register.kind.is_output() => {
            read_late.is_empty() || model.is_pixel() && opcode != SinCos
        }
        _ => true,
    };
    let suits_mask = match opcode {
        Frc if model.is_model_1() => matches!(write.mask, 0b10 | 0b11),
        Nrm => write.mask == 0b111,
        _ => !is_texture(opcode) || model.is_model_3() || write.mask == 0xF,
    };
    let can_saturate = !is_texture(opcode)
        && !matches!(opcode, Frc | SinCos)
        && !writes_strictly(model, instruction);
    suits_output
        && suits_mask
        && (can_saturate || !write.saturate)
        && !read_late.iter().any(overwrites)
}

/// Below model 3, a pixel shader's output takes one plain `mov`.
fn writes_strictly(model: &Model, instruction: &Instruction) -> bool {
    let is_output =
        |write: Write| matches!(write.place, Place::Real(register) if register.kind.is_output());
    model.is_pixel() && !model.is_model_3() && instruction.write.is_some_and(is_output)
}

/// Whether an instruction's sources take no swizzle.
pub(super) fn reads_straight(model: &Model, instruction: &Instruction) -> bool {
    let is_depth = |write: Write| write.place == Place::Real(RegisterKind::Depth.at(0));
    instruction.opcode == TexKill
        || !model.is_model_3() && is_texture(instruction.opcode)
        || writes_strictly(model, instruction) && !instruction.write.is_some_and(is_depth)
}

/// Whether an instruction's sources take no modifier.
pub(super) fn reads_plainly(model: &Model, instruction: &Instruction) -> bool {
    is_texture(instruction.opcode) || writes_strictly(model, instruction)
}

/// A source that has to be copied to a temporary first.
pub(super) fn offender(model: &Model, instruction: &Instruction) -> Option<usize> {
    let sources = &instruction.sources;
    let input = |operand: &Operand| match operand.read()?.place {
        Place::Real(it) if matches!(it.kind, RegisterKind::Input | RegisterKind::Texture) => {
            Some(it)
        }
        _ => None,
    };
    let first_input = sources.iter().find_map(input);
    let unreadable = sources.iter().position(|source| {
        !admit_source(model, instruction, source)
            || input(source).is_some_and(|it| Some(it) != first_input)
    });
    unreadable.or_else(|| {
        (!share_a_register(model, instruction)).then(|| sources.iter().rposition(is_constant))?
    })
}

fn admit_source(model: &Model, instruction: &Instruction, source: &Operand) -> bool {
    let opcode = instruction.opcode;
    let kind = match source {
        Operand::Read(Read {
            place: Place::Virtual(_),
            ..
        }) => RegisterKind::Temporary,
        Operand::Read(Read {
            place: Place::Real(register),
            ..
        }) => register.kind,
        _ => RegisterKind::Float,
    };
    let suits_kind = match kind {
        RegisterKind::Temporary | RegisterKind::Texture => true,
        RegisterKind::Input | RegisterKind::Float if opcode != TexKill && model.is_model_3() => {
            true
        }
        _ => !is_texture(opcode),
    };
    suits_kind
        && source.read().is_none_or(|read| {
            let suits_swizzle = match reads_straight(model, instruction) {
                true => read.picks == straight(mask_of(&read.picks)),
                false => model.any_swizzle || common_swizzle(read.picks).is_some(),
            };
            suits_swizzle && (read.is_plain() || !reads_plainly(model, instruction))
        })
}

pub(super) fn is_constant(operand: &Operand) -> bool {
    matches!(
        operand,
        Operand::Fixed(_)
            | Operand::Read(Read {
                place: Place::Constant(..),
                ..
            })
    )
}

/// An instruction reads one constant register, and in model 2 at most twice.
pub(super) fn share_a_register(model: &Model, instruction: &Instruction) -> bool {
    let constants: SmallVec<[_; 3]> = instruction
        .sources
        .iter()
        .filter(|it| is_constant(it))
        .collect();
    let register = |operand: &Operand| operand.read().map(|read| (read.place, read.address));
    match constants[..] {
        [] | [_] => true,
        [_, _, _] if model.profile.major == 2 => false,
        [first, ..] => {
            constants.iter().all(|it| register(it) == register(first))
                && Request::of(model, instruction).is_some()
        }
    }
}

/// The fixed values that an instruction needs in one constant register.
#[derive(Default)]
pub(super) struct Request {
    /// Those that need a certain lane, for want of a swizzle.
    pub placed: Lanes<Value>,
    pub loose: SmallVec<[Value; 4]>,
}

impl Request {
    /// Absent if they do not fit.
    pub fn of(model: &Model, instruction: &Instruction) -> Option<Self> {
        let mut request = Self::default();
        for source in &instruction.sources {
            let Operand::Fixed(values) = *source else {
                continue;
            };
            let (values, _) = without_sign(model, instruction, values);
            if !reads_straight(model, instruction) && (model.any_swizzle || sole(&values).is_some())
            {
                request.loose.extend(values.into_iter().flatten());
                continue;
            }
            for (placed, value) in request.placed.iter_mut().zip(values) {
                if placed.is_some() && value.is_some() && *placed != value {
                    return None;
                }
                *placed = placed.or(value);
            }
        }
        request.loose.sort_unstable();
        request.loose.dedup();
        request
            .loose
            .retain(|value| !request.placed.contains(&Some(*value)));
        (request.len() <= 4).then_some(request)
    }

    pub fn len(&self) -> usize {
        self.placed.iter().flatten().count() + self.loose.len()
    }
}

/// Values as a register holds them, and whether the instruction negates that.
pub(super) fn without_sign(
    model: &Model,
    instruction: &Instruction,
    values: Lanes<Value>,
) -> (Lanes<Value>, bool) {
    let first = values.iter().flatten().find(|&&value| value != Value::ZERO);
    let negate =
        first.is_some_and(|value| value.is_negated()) && !reads_plainly(model, instruction);
    (values.map(|value| Some(value?.negated_if(negate))), negate)
}
