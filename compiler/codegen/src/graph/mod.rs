//! A shader as a graph of operations on single numbers.
//!
//! Equal operations are one node, and nothing has a side effect: even an `if` and a loop only give values.
//!
//! Invariants:
//! - A node's operands come before it.
//! - Sorted by their [`Origin`], nodes still come after their operands. That order is the source's.

mod algebra;
mod combine;
mod functions;
mod packs;
mod range;
mod regions;

use std::collections::hash_map::Entry;
use std::ops::{Index, Neg};

pub(crate) use combine::combine;
use fxport_bytecode::opcodes::Opcode;
use fxport_bytecode::program::Register;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Handle, Parameter};
use fxport_ir::{BinaryOp, Dimension, Id};
pub(crate) use packs::{Pack, packs};
pub(crate) use range::Range;
pub(crate) use regions::Regions;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::model::{Model, Tactics};

/// A node's result or its negation, which every instruction can read for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(u32);

pub(crate) type Values = SmallVec<[Value; 4]>;

impl Value {
    pub const ZERO: Self = Self::of(0);
    pub const ONE: Self = Self::of(1);
    /// The zero in a variable that was never set.
    pub const UNSET: Self = Self::of(2);
    /// A number that cannot matter.
    pub const ANY: Self = Self::of(3);

    pub const fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    pub fn node(self) -> usize {
        self.0 as usize >> 1
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn negated_if(self, negate: bool) -> Self {
        if negate { -self } else { self }
    }

    pub fn unsigned(self) -> Self {
        Self::of(self.node())
    }
}

impl Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        if matches!(self, Self::ZERO | Self::UNSET | Self::ANY) {
            Self::ZERO
        } else {
            Self(self.0 ^ 1)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// The bits of a float that is not negative.
    Literal(u32),
    Input(Register, u8),
    /// A number in a constant register. An operand, if there is one, is added to the register's index.
    Constant(Cell),
    /// Something that bytecode cannot do. It is an error only if its value is used.
    Invalid(u32),

    Abs,
    Saturate,
    Frac,
    Add,
    Mul,
    Min,
    Max,
    /// The second operand if the first is at least zero, or else the third.
    Choose,
    /// 1 or 0, like `Below`.
    AtLeast,
    Below,
    Mad,
    /// The weight, the value at 1, and the value at 0.
    Lerp,
    Ddx,
    Ddy,

    Rcp,
    Rsq,
    Exp2,
    Log2,
    Pow,
    /// Only a preshader has this and `Cos`.
    Sin,
    Cos,
    /// Two vectors of one length, one after the other.
    Dot,
    /// Two vectors of two numbers, and a number to add.
    DotAdd,

    /// One lane of one of the three operations below.
    Part(u8),
    SinCos,
    Normalize,
    /// Four coordinates, and then four numbers for each gradient.
    Sample(Lookup),
    /// Discards the pixel if one of four numbers is negative.
    Kill,

    /// An `if` that compares its two operands.
    Branch(Test, Depth),
    /// Its branch, its value if the test holds, and its value if not.
    Merge,
    /// A variable of a loop, as a round starts. The first number makes it unlike any other.
    Carried(u32, Depth),
    /// Leaves its loop if the test holds.
    Exit(Test, Depth),
    /// Its operand is its `Exit`, if it has one. Its depth is that of the code around it.
    Loop(u32, Depth, Rounds),
    /// A variable after its loop: the loop, the `Carried`, its first value and its next value.
    Final,
}

/// How many loops lie around a point.
pub(crate) type Depth = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub bank: Bank,
    pub register: u32,
    pub lane: u8,
}

/// Constant registers that lie in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Bank {
    Parameter(Id<Parameter>),
    /// One of [`Graph::tables`].
    Table(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lookup {
    pub sampler: Handle,
    pub dimension: Dimension,
    pub opcode: Opcode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Test {
    /// Makes it unlike any other.
    pub serial: u32,
    pub kind: TestKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TestKind {
    Compare(BinaryOp),
    /// Whether a `bool` parameter is false, which needs no operand.
    Cleared(Id<Parameter>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounds {
    Fixed(u32),
    Parameter(Id<Parameter>),
}

/// When a value is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Literal,
    /// Before a draw, so that the preshader can compute it.
    Uniform,
    Varying,
}

/// The operation of the source that first made a node. Its lanes are candidates for one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Origin {
    pub serial: u32,
    /// The longest chain of operands that come from the same operation.
    pub step: u32,
    pub lane: u8,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub operands: Values,
    pub class: Class,
    pub range: Range,
    pub origin: Origin,
    /// The innermost loop in which it changes.
    pub depth: Depth,
}

/// Running counts of what was asked of a graph, by which the layout of loops and branches is chosen.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    /// An estimate, which counts dead code too.
    pub slots: usize,
    pub gradients: usize,
    pub loops: usize,
    /// Loops that were unrolled although their count is unknown.
    pub open_loops: usize,
}

pub(crate) struct Graph {
    pub model: &'static Model,
    pub tactics: Tactics,
    nodes: Vec<Node>,
    known: FxHashMap<(Op, Values), Value>,
    /// Arrays of literals that a vertex shader indexes.
    pub tables: Vec<Vec<[f32; 4]>>,
    pub faults: Vec<Report>,
    /// The `Final` of each `Carried`.
    finals: FxHashMap<Value, Value>,
    serial: u32,
    /// The lane under way, inside [`Self::lanes`].
    lane: Option<u8>,
    /// Whether `x + 0` and `x * 1` stay, to fill the lanes of an instruction that is needed anyway.
    pub pads: bool,
    pub tally: Tally,
    /// Nodes asked for, including those that were taken back.
    pub work: usize,
}

impl Graph {
    pub fn new(model: &'static Model, tactics: Tactics) -> Self {
        let (nodes, known, tables, faults, finals, tally) = Default::default();
        let (serial, lane, pads, work) = (0, None, false, 0);
        let mut graph = Self {
            model,
            tactics,
            nodes,
            known,
            tables,
            faults,
            finals,
            serial,
            lane,
            pads,
            tally,
            work,
        };
        graph.literal(0.0);
        graph.literal(1.0);
        for _ in [Value::UNSET, Value::ANY] {
            graph.nodes.push(Node {
                operands: Values::new(),
                ..graph.nodes[0]
            });
        }
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Forgets the nodes from this one on.
    pub fn truncate(&mut self, length: usize) {
        for node in self.nodes.drain(length..) {
            self.known.remove(&(node.op, node.operands));
        }
    }

    /// A number that no other call gives.
    pub fn unique(&mut self) -> u32 {
        self.work += 1;
        self.work as u32
    }

    /// Builds up to four values as the lanes of one operation.
    pub fn lanes(
        &mut self,
        count: usize,
        mut lane: impl FnMut(&mut Self, usize) -> Value,
    ) -> Values {
        self.serial += 1;
        let build = |index| {
            self.lane = Some(index as u8);
            lane(self, index)
        };
        let values = (0..count).map(build).collect();
        self.lane = None;
        values
    }

    /// Adds an operation as it stands, unless the graph has it.
    pub fn node(&mut self, op: Op, operands: &[Value]) -> Value {
        let class = match op {
            Op::Literal(_) => Class::Literal,
            _ if op.suits_preshader() && operands.iter().all(|&it| self.is_fixed(it)) => {
                Class::Uniform
            }
            _ => Class::Varying,
        };
        self.classed(op, operands, class)
    }

    /// A number of a parameter, which the preshader may be forbidden to read.
    pub fn parameter(&mut self, cell: Cell, range: Range, can_preshade: bool) -> Value {
        let class = if can_preshade && !self.tactics.no_preshader {
            Class::Uniform
        } else {
            Class::Varying
        };
        let value = self.classed(Op::Constant(cell), &[], class);
        self.narrowed(value, range)
    }

    pub fn invalid(&mut self, report: Report) -> Value {
        self.faults.push(report);
        self.node(Op::Invalid(self.faults.len() as u32 - 1), &[])
    }

    fn classed(&mut self, op: Op, operands: &[Value], class: Class) -> Value {
        self.work += 1;
        if class == Class::Varying {
            self.tally.slots += op.estimate(self.lane.unwrap_or(0));
            self.tally.gradients += usize::from(op.takes_gradients());
        }
        let value = Value::of(self.nodes.len());
        match self.known.entry((op, operands.into())) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(new) => new.insert(value),
        };
        self.serial += u32::from(self.lane.is_none());
        let siblings = operands
            .iter()
            .map(|&it| self[it].origin)
            .filter(|it| it.serial == self.serial);
        let step = siblings.map(|origin| origin.step + 1).max().unwrap_or(0);
        let depth = match op {
            Op::Branch(_, depth)
            | Op::Carried(_, depth)
            | Op::Exit(_, depth)
            | Op::Loop(_, depth, _) => depth,
            Op::Final => {
                self.finals.insert(operands[1], value);
                self[operands[0]].depth
            }
            _ => operands.iter().map(|&it| self[it].depth).max().unwrap_or(0),
        };
        let origin = Origin {
            serial: self.serial,
            step,
            lane: self.lane.unwrap_or(0),
        };
        let range = self.range_of(op, operands);
        self.nodes.push(Node {
            op,
            operands: operands.into(),
            class,
            range,
            origin,
            depth,
        });
        value
    }

    /// Whether a value can lie in a constant register that is filled to order.
    pub fn is_fixed(&self, value: Value) -> bool {
        self[value].class != Class::Varying
    }

    pub fn number(&self, value: Value) -> Option<f32> {
        let Op::Literal(bits) = self[value].op else {
            return None;
        };
        Some(if value.is_negated() {
            -f32::from_bits(bits)
        } else {
            f32::from_bits(bits)
        })
    }

    /// The operands of a value, if it comes from this operation. The value's own sign is the caller's business.
    pub fn operands_of<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        (self[value].op == op).then(|| self[value].operands[..].try_into().ok())?
    }

    /// For each node, how many live nodes and roots use it.
    pub fn uses(&self, roots: &[Value]) -> Vec<u32> {
        let (mut uses, mut pending) = (vec![0; self.len()], roots.to_vec());
        while let Some(value) = pending.pop() {
            uses[value.node()] += 1;
            if uses[value.node()] == 1 {
                pending.extend(&self[value].operands);
                if let Op::Carried(..) = self[value].op {
                    pending.push(self.finals[&value.unsigned()]);
                }
            }
        }
        uses
    }
}

impl Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.node()]
    }
}

impl Op {
    /// Whether one instruction can do it for four lanes.
    pub fn is_lanewise(self) -> bool {
        use Op::*;
        matches!(
            self,
            Abs | Saturate
                | Frac
                | Add
                | Mul
                | Min
                | Max
                | Choose
                | AtLeast
                | Below
                | Mad
                | Lerp
                | Ddx
                | Ddy
        )
    }

    fn suits_preshader(self) -> bool {
        use Op::*;
        matches!(
            self,
            Abs | Saturate
                | Frac
                | Add
                | Mul
                | Min
                | Max
                | Choose
                | Rcp
                | Rsq
                | Exp2
                | Log2
                | Sin
                | Cos
                | Dot
        )
    }

    /// Whether it looks at neighbouring pixels, which must then all run it.
    pub fn takes_gradients(self) -> bool {
        match self {
            Self::Sample(lookup) => !matches!(lookup.opcode, Opcode::TexLdL | Opcode::TexLdD),
            _ => matches!(self, Self::Ddx | Self::Ddy),
        }
    }

    /// The slots that one lane adds.
    fn estimate(self, lane: u8) -> usize {
        match self {
            Self::Abs | Self::Saturate => 0,
            _ if self.is_lanewise() => usize::from(lane == 0),
            Self::Rcp | Self::Rsq | Self::Exp2 | Self::Log2 | Self::Dot => 1,
            Self::DotAdd | Self::Sample(_) => 2,
            Self::Pow | Self::Normalize => 3,
            Self::Branch(..) | Self::Loop(..) => 6,
            Self::SinCos => 8,
            _ => 0,
        }
    }
}
