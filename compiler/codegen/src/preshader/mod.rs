//! Writes the part of a graph that depends only on parameters as a preshader, which D3DX runs before a draw.
//!
//! A preshader has no swizzles: an operand is a run of lanes in one register.

mod registers;

use std::collections::BTreeMap;

use fxport_bytecode::preshader::{self, Cell, Operand, Operation, Preshader, Step};
use fxport_bytecode::program::RegisterKind;
use fxport_ir::{BinaryOp, Math};
use rustc_hash::FxHashMap;

use crate::graph::{Bank, Class, Graph, Op, Value, Values, packs};
use crate::limits::Excess;
use crate::parameters::Parameters;

/// `outputs` has each output register's number, and a fixed value for each lane that is in use.
pub(crate) fn generate(
    graph: &Graph,
    parameters: &Parameters,
    outputs: &[(u32, [Option<Value>; 4])],
) -> Result<Preshader, Excess> {
    let roots: Vec<_> = outputs
        .iter()
        .flat_map(|output| output.1)
        .flatten()
        .collect();
    let uses = graph.uses(&roots);
    let live = (0..graph.len())
        .filter(|&node| uses[node] > 0)
        .map(Value::of);
    let (leaves, nodes): (Vec<_>, _) = live
        .filter(|&node| graph[node].class == Class::Uniform)
        .partition(|&node| graph[node].operands.is_empty());

    let out = Preshader {
        constants: Vec::new(),
        literals: Vec::new(),
        steps: Vec::new(),
    };
    let mut writer = Writer {
        graph,
        out,
        cells: FxHashMap::default(),
        gathered: FxHashMap::default(),
        temporaries: 0,
    };
    writer.inputs(&leaves, parameters);
    // As with fxc, functions take one number at a time. D3DX crashes on the `log` of a vector.
    for pack in packs(graph, nodes, Op::is_lanewise) {
        writer.pack(&pack);
    }
    for &(register, values) in outputs {
        for run in
            [0, 1, 2, 3].chunk_by(|&one, &next| values[one].is_some() == values[next].is_some())
        {
            let cell = Cell {
                bank: preshader::Bank::Output(RegisterKind::Float),
                register,
                lane: run[0] as u8,
            };
            writer.copy(
                &run.iter()
                    .filter_map(|&lane| values[lane])
                    .collect::<Values>(),
                cell,
            );
        }
    }
    writer
        .out
        .literals
        .resize(writer.out.literals.len().next_multiple_of(4), 0.0);
    registers::allocate(&mut writer.out.steps, writer.temporaries as usize)?;
    Ok(writer.out)
}

struct Writer<'a> {
    graph: &'a Graph,
    out: Preshader,
    /// Where each node lies.
    cells: FxHashMap<Value, Cell>,
    /// The literals and the copies that have been made.
    gathered: FxHashMap<Values, Cell>,
    temporaries: u32,
}

impl Writer<'_> {
    fn inputs(&mut self, leaves: &[Value], parameters: &Parameters) {
        let mut owners = BTreeMap::<_, Vec<_>>::new();
        for &leaf in leaves {
            if let Op::Constant(
                cell @ crate::graph::Cell {
                    bank: Bank::Parameter(owner),
                    ..
                },
            ) = self.graph[leaf].op
            {
                owners.entry(owner).or_default().push((leaf, cell));
            }
        }
        let mut first = 0;
        for (parameter, leaves) in owners {
            let count = leaves
                .iter()
                .map(|(_, cell)| cell.register + 1)
                .max()
                .unwrap_or(0);
            for (leaf, cell) in leaves {
                self.cells.insert(
                    leaf,
                    Cell {
                        bank: preshader::Bank::Input,
                        register: first + cell.register,
                        lane: cell.lane,
                    },
                );
            }
            self.out.constants.push(parameters.constant(
                parameter,
                RegisterKind::Float.at(first),
                count,
            ));
            first += count;
        }
    }

    fn pack(&mut self, nodes: &[Value]) {
        let (graph, width) = (self.graph, nodes.len());
        let (op, operands) = (graph[nodes[0]].op, &graph[nodes[0]].operands);
        let mut vectors: Vec<Values> = match op {
            Op::Dot => operands
                .chunks(operands.len() / 2)
                .map(Values::from)
                .collect(),
            _ => (0..operands.len())
                .map(|at| nodes.iter().map(|&node| graph[node].operands[at]).collect())
                .collect(),
        };
        // The first of two operands may be one number for all lanes.
        if matches!(op, Op::Add | Op::Mul | Op::Min | Op::Max)
            && let Some(at) = vectors
                .iter()
                .position(|vector| vector.iter().all(|&it| it == vector[0]))
        {
            vectors.swap(0, at);
            vectors[0].truncate(1);
        }
        let mut inputs: Vec<_> = vectors.iter().map(|vector| self.operand(vector)).collect();
        let operation = match op {
            Op::Abs => {
                inputs.push(self.operand(&vectors[0].iter().map(|&it| -it).collect::<Values>()));
                Operation::Math(Math::Max)
            }
            Op::Saturate => {
                inputs.insert(0, self.operand(&[Value::ZERO]));
                let raised = self.step(Operation::Math(Math::Max), inputs, width);
                inputs = vec![self.operand(&[Value::ONE]), run(raised, width)];
                Operation::Math(Math::Min)
            }
            _ => operation(op),
        };
        let result = self.step(operation, inputs, width);
        self.cells.extend(
            (0..)
                .zip(nodes)
                .map(|(lane, &node)| (node, Cell { lane, ..result })),
        );
    }

    fn temporary(&mut self) -> Cell {
        self.temporaries += 1;
        Cell {
            bank: preshader::Bank::Temporary,
            register: self.temporaries - 1,
            lane: 0,
        }
    }

    fn step(&mut self, operation: Operation, inputs: Vec<Operand>, width: usize) -> Cell {
        let result = self.temporary();
        self.out
            .steps
            .push(Step::new(operation, inputs, run(result, width)));
        result
    }

    /// Whether one operand can read two values as neighbours, apart from their sign.
    fn follows(&self, one: Value, next: Value) -> bool {
        match [one, next].map(|value| self.cells.get(&value.unsigned())) {
            [Some(first), Some(second)] => {
                (first.bank, first.register, first.lane + 1, one.is_negated())
                    == (second.bank, second.register, second.lane, next.is_negated())
            }
            [first, second] => first.is_none() && second.is_none(),
        }
    }

    fn operand(&mut self, values: &[Value]) -> Operand {
        let is_run = values.windows(2).all(|pair| self.follows(pair[0], pair[1]));
        let cell = match (
            self.cells.get(&values[0].unsigned()),
            self.gathered.get(values),
        ) {
            (Some(&cell), _) if is_run && !values[0].is_negated() => {
                return run(cell, values.len());
            }
            (_, Some(&cell)) => return run(cell, values.len()),
            (None, None) if is_run => self.literals(values),
            (_, None) => {
                let cell = self.temporary();
                self.copy(values, cell);
                cell
            }
        };
        self.gathered.insert(values.into(), cell);
        run(cell, values.len())
    }

    fn literals(&mut self, values: &[Value]) -> Cell {
        let literals = &mut self.out.literals;
        if literals.len() % 4 + values.len() > 4 {
            literals.resize(literals.len().next_multiple_of(4), 0.0);
        }
        let start = literals.len();
        literals.extend(
            values
                .iter()
                .map(|&value| f64::from(self.graph.number(value).unwrap_or(0.0))),
        );
        Cell {
            bank: preshader::Bank::Literal,
            register: start as u32 / 4,
            lane: start as u8 % 4,
        }
    }

    fn copy(&mut self, values: &[Value], mut target: Cell) {
        let runs: Vec<_> = values
            .chunk_by(|&one, &next| self.follows(one, next))
            .collect();
        for values in runs {
            let (operation, source) = match self.cells.get(&values[0].unsigned()) {
                Some(&cell) if values[0].is_negated() => {
                    (Operation::Negate, run(cell, values.len()))
                }
                _ => (Operation::Move, self.operand(values)),
            };
            self.out.steps.push(Step::new(
                operation,
                vec![source],
                run(target, values.len()),
            ));
            target.lane += values.len() as u8;
        }
    }
}

fn run(cell: Cell, width: usize) -> Operand {
    Operand {
        cell,
        width: width as u8,
        indices: Default::default(),
    }
}

fn operation(op: Op) -> Operation {
    match op {
        Op::Add => Operation::Binary(BinaryOp::Add),
        Op::Mul => Operation::Binary(BinaryOp::Multiply),
        Op::Choose => Operation::Choose(BinaryOp::GreaterEqual),
        Op::Rcp => Operation::Reciprocal,
        Op::Frac => Operation::Math(Math::Frac),
        Op::Min => Operation::Math(Math::Min),
        Op::Max => Operation::Math(Math::Max),
        Op::Rsq => Operation::Math(Math::Rsqrt),
        Op::Exp2 => Operation::Math(Math::Exp2),
        Op::Log2 => Operation::Math(Math::Log2),
        Op::Sin => Operation::Math(Math::Sin),
        Op::Cos => Operation::Math(Math::Cos),
        Op::Dot => Operation::Math(Math::Dot),
        _ => unreachable!("a preshader has no {op:?}"),
    }
}
