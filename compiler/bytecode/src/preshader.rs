//! Reads and writes the small programs that D3DX ran on the processor: a shader's uniform arithmetic, the
//! expressions of states, and the indices into shader arrays.
//!
//! Invariant: each step has as many inputs as its operation takes, and no operand crosses a register.

use fxport_ir::limits::{MAX_COMPONENTS, MAX_NESTING};
use fxport_ir::{BinaryOp, Math};
use smallvec::SmallVec;

use crate::decode::{END, comment};
use crate::encode;
use crate::fault::{Place, Result};
use crate::program::{Lanes, Register, RegisterKind};
use crate::reader::Reader;
use crate::table;
use crate::table::Constant;
use crate::writer::{Writer, halves};

#[derive(Debug)]
pub struct Preshader {
    pub constants: Vec<Constant>,
    pub literals: Vec<f64>,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub struct Step {
    pub name: &'static str,
    pub operation: Operation,
    pub inputs: Vec<Operand>,
    pub output: Operand,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Move,
    Negate,
    Reciprocal,
    Math(Math),
    Binary(BinaryOp),
    /// The second input if the first compares so with zero, or else the third.
    Choose(BinaryOp),
    /// The dot product of two vectors that are given as loose components.
    ScatteredDot,
}

#[derive(Debug)]
pub struct Operand {
    pub cell: Cell,
    pub width: u8,
    /// The innermost index first. Each one's value is added to the register number of the next.
    pub indices: SmallVec<[Cell; 1]>,
}

/// One component of a register.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub bank: Bank,
    pub register: u32,
    pub lane: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Bank {
    Literal,
    /// The registers of the preshader's own constant table.
    Input,
    Temporary,
    /// The shader's constant registers of this kind.
    Output(RegisterKind),
}

/// Each operation's number, name and count of inputs.
const OPERATIONS: &[(u32, &str, Operation, u32)] = &[
    (0x100, "mov", Operation::Move, 1),
    (0x101, "neg", Operation::Negate, 1),
    (0x103, "rcp", Operation::Reciprocal, 1),
    (0x104, "frc", Operation::Math(Math::Frac), 1),
    (0x105, "exp", Operation::Math(Math::Exp2), 1),
    (0x106, "log", Operation::Math(Math::Log2), 1),
    (0x107, "rsq", Operation::Math(Math::Rsqrt), 1),
    (0x108, "sin", Operation::Math(Math::Sin), 1),
    (0x109, "cos", Operation::Math(Math::Cos), 1),
    (0x10A, "asin", Operation::Math(Math::Asin), 1),
    (0x10B, "acos", Operation::Math(Math::Acos), 1),
    (0x10C, "atan", Operation::Math(Math::Atan), 1),
    (0x200, "min", Operation::Math(Math::Min), 2),
    (0x201, "max", Operation::Math(Math::Max), 2),
    (0x202, "lt", Operation::Binary(BinaryOp::Less), 2),
    (0x203, "ge", Operation::Binary(BinaryOp::GreaterEqual), 2),
    (0x204, "add", Operation::Binary(BinaryOp::Add), 2),
    (0x205, "mul", Operation::Binary(BinaryOp::Multiply), 2),
    (0x206, "atan2", Operation::Math(Math::Atan2), 2),
    (0x208, "div", Operation::Binary(BinaryOp::Divide), 2),
    (0x300, "cmp", Operation::Choose(BinaryOp::GreaterEqual), 3),
    (0x301, "movc", Operation::Choose(BinaryOp::NotEqual), 3),
    (0x500, "dot", Operation::Math(Math::Dot), 2),
    (0x502, "noise", Operation::Math(Math::Noise), 1),
    (0x70E, "dotswiz", Operation::ScatteredDot, 4),
    (0x70E, "dotswiz", Operation::ScatteredDot, 6),
    (0x70E, "dotswiz", Operation::ScatteredDot, 8),
];

const BANKS: [(u32, Bank); 6] = [
    (1, Bank::Literal),
    (2, Bank::Input),
    (4, Bank::Output(RegisterKind::Float)),
    (5, Bank::Output(RegisterKind::Bool)),
    (6, Bank::Output(RegisterKind::Integer)),
    (7, Bank::Temporary),
];

/// The high half of a preshader's first token: "FX".
const TAG: u32 = 0x4658;
const REGISTERS: u32 = MAX_COMPONENTS as u32 / 4;

pub fn read(mut tokens: Reader) -> Result<Preshader> {
    let place = tokens.place();
    if tokens.word()? >> 16 != TAG {
        return Err(place.fault("an expression should start here"));
    }
    let mut preshader = Preshader {
        constants: Vec::new(),
        literals: Vec::new(),
        steps: Vec::new(),
    };
    while let Some((tag, mut content)) = comment(&mut tokens)? {
        match &tag {
            b"CTAB" => preshader.constants = table::read(content)?,
            b"CLIT" => {
                let count = content.word()?;
                preshader.literals =
                    content.list(count, |item| item.array().map(f64::from_le_bytes))?;
            }
            b"FXLC" => {
                let count = content.word()?;
                preshader.steps = content.list(count, step)?;
            }
            _ => {}
        }
    }
    Ok(preshader)
}

fn step(code: &mut Reader) -> Result<Step> {
    let place = code.place();
    let (token, count) = (code.word()?, code.word()?);
    let (first_is_scalar, number, width) = (token >> 31 != 0, token >> 20 & 0x7FF, token & 0xFFFF);
    let &(_, name, operation, _) = OPERATIONS
        .iter()
        .find(|row| (row.0, row.3) == (number, count))
        .ok_or_else(|| {
            place.fault(format!(
                "there is no preshader operation {number:#x} of {count} inputs"
            ))
        })?;
    let is_scattered = operation == Operation::ScatteredDot;
    let input = |index| {
        operand(
            code,
            if is_scattered || (index == 0 && first_is_scalar) {
                1
            } else {
                width
            },
        )
    };
    let inputs = (0..count).map(input).collect::<Result<_>>()?;
    let gives_scalar =
        is_scattered || matches!(operation, Operation::Math(Math::Dot | Math::Noise));
    let output = operand(code, if gives_scalar { 1 } else { width })?;
    if matches!(output.cell.bank, Bank::Literal | Bank::Input) || !output.indices.is_empty() {
        return Err(place.fault("a preshader writes to something that is not a variable"));
    }
    Ok(Step {
        name,
        operation,
        inputs,
        output,
        place,
    })
}

fn operand(code: &mut Reader, width: u32) -> Result<Operand> {
    let place = code.place();
    let depth = code.word()?;
    if depth as usize > MAX_NESTING {
        return Err(place.fault(format!(
            "indices are limited to {MAX_NESTING} levels of nesting"
        )));
    }
    let indices = (0..depth).map(|_| cell(code)).collect::<Result<_>>()?;
    let cell = cell(code)?;
    if width == 0 || u32::from(cell.lane) + width > 4 {
        return Err(place.fault("a preshader's operand does not fit its register"));
    }
    Ok(Operand {
        cell,
        width: width as u8,
        indices,
    })
}

fn cell(code: &mut Reader) -> Result<Cell> {
    let place = code.place();
    let number = code.word()?;
    let &(_, bank) = BANKS
        .iter()
        .find(|row| row.0 == number)
        .ok_or_else(|| place.fault(format!("there is no preshader register type {number}")))?;
    let component = code.word()?;
    if component / 4 >= REGISTERS {
        return Err(place.fault(format!("there is no preshader register {}", component / 4)));
    }
    Ok(Cell {
        bank,
        register: component / 4,
        lane: (component % 4) as u8,
    })
}

/// The expression of a state, or the index into an array.
pub fn write_expression(preshader: &Preshader, place: Place) -> Result<Vec<u8>> {
    write(preshader, None, place)
}

pub(crate) fn write_for_shader(preshader: &Preshader, place: Place) -> Result<Vec<u8>> {
    write(preshader, Some(output_ranges(preshader)), place)
}

fn write(preshader: &Preshader, ranges: Option<Writer>, place: Place) -> Result<Vec<u8>> {
    let version = halves(0x200 + u32::from(ranges.is_some()), TAG);
    let (mut out, mut literals, mut code) = <(Writer, Writer, Writer)>::default();
    literals.word(preshader.literals.len() as u32);
    literals.0.extend(
        preshader
            .literals
            .iter()
            .flat_map(|literal| literal.to_le_bytes()),
    );
    code.word(preshader.steps.len() as u32);
    preshader
        .steps
        .iter()
        .for_each(|step| step.write(&mut code));
    code.words([0xF0F0_F0F0, 0x0F0F_0F0F]);

    out.word(version);
    encode::comment(
        &mut out,
        b"CTAB",
        &table::write(&preshader.constants, version, "tx"),
        place,
    )?;
    if let Some(ranges) = ranges {
        encode::comment(&mut out, b"PRSI", &ranges.0, place)?;
    }
    encode::comment(&mut out, b"CLIT", &literals.0, place)?;
    encode::comment(&mut out, b"FXLC", &code.0, place)?;
    out.word(END);
    Ok(out.0)
}

/// Which registers D3DX sends to the device: for each set the first, then the spans, then the runs within them.
fn output_ranges(preshader: &Preshader) -> Writer {
    let sets = [
        RegisterKind::Float,
        RegisterKind::Bool,
        RegisterKind::Integer,
    ]
    .map(|kind| {
        let cells = preshader.steps.iter().map(|step| step.output.cell);
        let mut written: Vec<_> = cells
            .filter(|it| it.bank == Bank::Output(kind))
            .map(|it| it.register)
            .collect();
        written.sort_unstable();
        written.dedup();
        written
    });
    let mut out = Writer::default();
    out.words(
        sets.iter()
            .map(|written| written.first().copied().unwrap_or(0)),
    );
    out.words(
        sets.iter()
            .map(|written| written.last().map_or(0, |last| last + 1 - written[0])),
    );
    for written in &sets {
        let runs = written.chunk_by(|one, next| one + 1 == *next);
        out.word(runs.clone().count() as u32);
        out.words(runs.flat_map(|run| [run[0], run.len() as u32]));
    }
    out
}

impl Step {
    pub fn new(operation: Operation, inputs: Vec<Operand>, output: Operand) -> Self {
        Self {
            name: row_of(operation, &inputs).1,
            operation,
            inputs,
            output,
            place: Place::NONE,
        }
    }

    fn write(&self, out: &mut Writer) {
        let width = self
            .inputs
            .iter()
            .map(|input| input.width)
            .max()
            .unwrap_or(1);
        let first_is_scalar = u32::from(self.inputs[0].width < width);
        let number = row_of(self.operation, &self.inputs).0;
        out.words([
            first_is_scalar << 31 | number << 20 | u32::from(width),
            self.inputs.len() as u32,
        ]);
        for operand in self.inputs.iter().chain([&self.output]) {
            out.word(operand.indices.len() as u32);
            for (cell, _) in operand.cells() {
                let bank = BANKS
                    .iter()
                    .find(|row| row.1 == cell.bank)
                    .expect("outputs are constant registers");
                out.words([bank.0, cell.register * 4 + u32::from(cell.lane)]);
            }
        }
    }
}

fn row_of(
    operation: Operation,
    inputs: &[Operand],
) -> &'static (u32, &'static str, Operation, u32) {
    let row = OPERATIONS
        .iter()
        .find(|row| (row.2, row.3) == (operation, inputs.len() as u32));
    row.expect("a step has as many inputs as its operation takes")
}

impl Operand {
    /// Each cell that the operand reads, and whether it is indexed.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, bool)> {
        self.indices
            .iter()
            .chain([&self.cell])
            .enumerate()
            .map(|(depth, &cell)| (cell, depth > 0))
    }

    pub fn lanes(&self) -> Lanes {
        (self.cell.lane..self.cell.lane + self.width).collect()
    }
}

impl Cell {
    /// The register by the name that a listing gives it. Literals have none.
    pub fn name(self) -> Option<Register> {
        match self.bank {
            Bank::Literal => None,
            Bank::Input => Some(RegisterKind::Float.at(self.register)),
            Bank::Temporary => Some(RegisterKind::Temporary.at(self.register)),
            Bank::Output(kind) => Some(kind.at(self.register)),
        }
    }
}
