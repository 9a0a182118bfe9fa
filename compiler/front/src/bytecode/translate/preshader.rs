//! Turns a preshader into statements, for the start of a shader or for a state's formula.

use std::collections::BTreeMap;

use fxport_bytecode::fault::{Place, Result};
use fxport_bytecode::preshader::{Bank, Cell, Operand, Operation, Preshader, Step};
use fxport_bytecode::program::{Register, RegisterKind};
use fxport_ir::effect::EffectData;
use fxport_ir::source::Span;
use fxport_ir::{Builder, ExprKind, Math, Scalar, Statement, Storage, Type, UnaryOp};
use smallvec::SmallVec;

use super::operands::{floats, widen};
use super::uniforms::{Names, Uniforms, shifted};
use super::{Node, finite};

/// Which components of the output registers make up a formula's value: 4 is the x of the second.
pub(crate) type Outputs = Vec<u32>;

/// A call of a function that runs `preshader` and gives `outputs`.
pub(crate) fn formula(
    effect: &mut EffectData,
    names: &Names,
    preshader: &Preshader,
    outputs: &Outputs,
) -> Result<Node> {
    let inputs = Uniforms::bind(effect, names, &preshader.constants)?;
    let (module, count) = (&mut effect.module, outputs.len() as u32);
    let ty = if count == 1 {
        Type::FLOAT
    } else {
        module.array_of(Type::FLOAT, count)
    };
    let code = Builder::new(module, "formula", ty, Span::NONE);
    let registers = run(&code, preshader, inputs)?;
    let component = |&output: &u32| match registers
        .iter()
        .find(|(register, _)| register.index == output / 4)
    {
        Some(&(_, register)) => floats(&code, register, &[(output % 4) as u8]),
        None => code.float(0.0),
    };
    let value = code.add_expression(
        ExprKind::Construct(outputs.iter().map(component).collect()),
        ty,
    );
    code.push(Statement::Return(Some(value)));
    let function = code.finish();
    Ok(Builder::new(module, "", Type::Void, Span::NONE).call(function, &[]))
}

/// Writes the steps, and gives the variable of each output register.
pub(super) fn run(
    code: &Builder,
    preshader: &Preshader,
    inputs: Uniforms,
) -> Result<Vec<(Register, Node)>> {
    let mut machine = Machine {
        code,
        preshader,
        inputs,
        variables: BTreeMap::new(),
        arrays: BTreeMap::new(),
    };
    machine.declare_arrays();
    for step in &preshader.steps {
        let value = machine.compute(step)?;
        let register = machine.register(step.output.cell, None, step.place)?;
        code.assign(
            code.pick(register, step.output.lanes()[..].into()),
            code.convert(value, Scalar::Float),
        );
    }
    let output = |((bank, index), variable)| match bank {
        Bank::Output(kind) => Some((kind.at(index), variable)),
        _ => None,
    };
    Ok(machine.variables.into_iter().filter_map(output).collect())
}

struct Machine<'a, 'm> {
    code: &'a Builder<'m>,
    preshader: &'a Preshader,
    inputs: Uniforms<'a>,
    variables: BTreeMap<(Bank, u32), Node>,
    /// For the banks that are indexed.
    arrays: BTreeMap<Bank, Node>,
}

impl Machine<'_, '_> {
    fn declare_arrays(&mut self) {
        let (
            code,
            Preshader {
                steps, literals, ..
            },
        ) = (self.code, self.preshader);
        let cells = || {
            steps
                .iter()
                .flat_map(|step| step.inputs.iter().chain([&step.output]))
                .flat_map(Operand::cells)
        };
        for (Cell { bank, .. }, _) in
            cells().filter(|&(cell, is_indexed)| is_indexed && cell.bank != Bank::Input)
        {
            self.arrays.entry(bank).or_insert_with(|| {
                let last = cells()
                    .filter(|(cell, _)| cell.bank == bank)
                    .map(|(cell, _)| cell.register)
                    .max();
                let length = if bank == Bank::Literal {
                    literals.len().div_ceil(4).max(1) as u32
                } else {
                    last.unwrap_or(0) + 1
                };
                let ty = code.module().array_of(Type::FLOAT4, length);
                if bank != Bank::Literal {
                    return code.variable("preshader_registers", ty);
                }
                let numbers = literals
                    .iter()
                    .copied()
                    .map(finite)
                    .chain([0.0; 4])
                    .take(length as usize * 4);
                code.add_global(
                    "preshader_literals",
                    ty,
                    Storage::Constant(numbers.collect()),
                )
            });
        }
    }

    fn compute(&mut self, step: &Step) -> Result<Node> {
        let code = self.code;
        let inputs = step.inputs.iter().map(|input| self.read(input, step.place));
        let inputs = inputs.collect::<Result<SmallVec<[_; 4]>>>()?;
        Ok(match step.operation {
            Operation::Move => inputs[0],
            Operation::Negate => code.unary(UnaryOp::Negate, inputs[0]),
            Operation::Reciprocal => code.divide(code.float(1.0), inputs[0]),
            Operation::Math(function) => code.math(function, &inputs),
            Operation::Binary(op) => code.binary(op, inputs[0], inputs[1]),
            Operation::Choose(op) => code.select(
                code.binary(op, inputs[0], code.float(0.0)),
                inputs[1],
                inputs[2],
            ),
            Operation::ScatteredDot => {
                let (left, right) = inputs.split_at(inputs.len() / 2);
                code.math(Math::Dot, &[code.vector(left), code.vector(right)])
            }
        })
    }

    fn read(&mut self, operand: &Operand, place: Place) -> Result<Node> {
        let (code, mut index) = (self.code, None);
        for &cell in &operand.indices {
            let number = floats(code, self.register(cell, index, place)?, &[cell.lane]);
            index = Some(code.convert(code.math(Math::Round, &[number]), Scalar::Int));
        }
        let value = floats(
            code,
            self.register(operand.cell, index, place)?,
            &operand.lanes(),
        );
        Ok(widen(code, value, operand.width.into()))
    }

    fn register(&mut self, cell: Cell, index: Option<Node>, place: Place) -> Result<Node> {
        let (code, array) = (self.code, self.arrays.get(&cell.bank).copied());
        if let Some((array, index)) = array.zip(index) {
            return Ok(code.index(array, shifted(code, index, cell.register, 0)));
        }
        let Some(name) = cell.name() else {
            let literal = |lane| {
                self.preshader
                    .literals
                    .get(cell.register as usize * 4 + lane)
                    .copied()
            };
            return Ok(code.floats(&[0, 1, 2, 3].map(|lane| literal(lane).map_or(0.0, finite))));
        };
        if cell.bank == Bank::Input {
            let value = self
                .inputs
                .read(code, RegisterKind::Float.at(cell.register), index);
            return value.ok_or_else(|| {
                place.fault(format!(
                    "a preshader reads `{name}`, which is not in its table"
                ))
            });
        }
        Ok(*self
            .variables
            .entry((cell.bank, cell.register))
            .or_insert_with(|| match array {
                Some(array) => code.index(array, code.int(cell.register.cast_signed())),
                None => code.variable(&format!("preshader_{name}"), Type::FLOAT4),
            }))
    }
}
