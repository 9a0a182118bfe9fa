//! What can keep a shader from being written, and the limits that only a whole program shows.

use fxport_bytecode::opcodes::Opcode;
use fxport_bytecode::program::{Detail, Program};
use fxport_ir::diagnostic::Report;

use crate::model::Model;

pub(crate) enum Failure {
    /// The shader does something that the model cannot.
    Invalid(Box<Report>),
    Excess(Excess),
}

/// The shader needs more of something than the model has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Excess {
    pub resource: Resource,
    pub count: usize,
    pub limit: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Slots,
    ArithmeticSlots,
    TextureSlots,
    Temporaries,
    Constants,
    Integers,
    Bools,
    Inputs,
    Outputs,
    DependentReads,
    Nesting,
    StaticFlow,
    PreshaderSteps,
    PreshaderTemporaries,
}

impl Resource {
    pub fn name(self) -> &'static str {
        match self {
            Self::Slots => "instruction slots",
            Self::ArithmeticSlots => "arithmetic instruction slots",
            Self::TextureSlots => "texture instruction slots",
            Self::Temporaries => "temporary registers",
            Self::Constants => "constant registers",
            Self::Integers => "integer registers",
            Self::Bools => "boolean registers",
            Self::Inputs => "input registers",
            Self::Outputs => "output registers",
            Self::DependentReads => "levels of dependent texture reads",
            Self::Nesting => "levels of `if`",
            Self::StaticFlow => "static flow instructions",
            Self::PreshaderSteps => "preshader instructions",
            Self::PreshaderTemporaries => "temporary registers in its preshader",
        }
    }
}

impl Excess {
    pub fn check(resource: Resource, count: usize, limit: usize) -> Result<(), Self> {
        if count <= limit {
            Ok(())
        } else {
            Err(Self {
                resource,
                count,
                limit,
            })
        }
    }
}

impl From<Excess> for Failure {
    fn from(excess: Excess) -> Self {
        Self::Excess(excess)
    }
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::Invalid(report.into())
    }
}

const MAX_NESTING: usize = 24;
/// Below model 3, of `if b#`, its `else`, and `rep`.
const MAX_STATIC_FLOW: usize = 16;
/// So many steps of the longest kind fit into the comment that holds a preshader.
const MAX_PRESHADER_STEPS: usize = 2000;

pub(crate) fn check(model: &Model, program: &Program) -> Result<(), Excess> {
    let (mut slots, mut texture_slots, mut static_flow, mut deepest) = (0, 0, 0, 0);
    let mut open = Vec::new();
    for instruction in &program.instructions {
        slots += model.slots_of(instruction);
        match instruction.info.opcode {
            Opcode::TexLd | Opcode::TexLdP | Opcode::TexLdB | Opcode::TexKill => texture_slots += 1,
            Opcode::If => open.push(instruction.detail == Detail::None),
            Opcode::EndIf => drop(open.pop()),
            _ => {}
        }
        static_flow += usize::from(match instruction.info.opcode {
            Opcode::If | Opcode::Else => open.last() == Some(&true),
            opcode => matches!(opcode, Opcode::Rep | Opcode::Loop),
        });
        deepest = deepest.max(open.len());
    }
    match model.texture_slots {
        Some(limit) => {
            Excess::check(
                Resource::ArithmeticSlots,
                slots - texture_slots,
                model.slots,
            )?;
            Excess::check(Resource::TextureSlots, texture_slots, limit)?;
        }
        None => Excess::check(Resource::Slots, slots, model.slots)?,
    }
    Excess::check(
        Resource::StaticFlow,
        if model.is_model_3() { 0 } else { static_flow },
        MAX_STATIC_FLOW,
    )?;
    Excess::check(Resource::Nesting, deepest, MAX_NESTING)?;
    Excess::check(
        Resource::PreshaderSteps,
        program.preshader.as_ref().map_or(0, |it| it.steps.len()),
        MAX_PRESHADER_STEPS,
    )
}
