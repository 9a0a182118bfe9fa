//! Writes an instruction for each pack of nodes, region by region.

use fxport_bytecode::opcodes::Opcode;
use fxport_ir::{BinaryOp, with_stack};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::gather::{Emitter, Pieces};
use super::{
    Code, Extra, Instruction, Lanes, Operand, Place, Write, lanes_in, mask_of, only, straight,
};
use crate::evaluate::{Evaluated, MAX_REPEATS};
use crate::graph::{Graph, Op, Pack, Regions, Rounds, TestKind, Value, packs};

pub(super) fn select(graph: &Graph, regions: Regions, shader: &Evaluated) -> Code {
    let mut parts = FxHashMap::default();
    for (node, _) in graph
        .uses(&shader.roots)
        .into_iter()
        .enumerate()
        .filter(|&(_, uses)| uses > 0)
    {
        if let Op::Part(lane) = graph[Value::of(node)].op {
            *parts.entry(graph[Value::of(node)].operands[0]).or_default() |= 1 << lane;
        }
    }
    let mut selector = Selector {
        graph,
        regions,
        parts,
        out: Emitter::new(graph),
    };
    selector.region(0);
    let mut roots = &shader.roots[..];
    for output in &shader.outputs {
        let lanes = roots
            .split_off(..output.width)
            .expect("the roots start with the outputs");
        selector.out.output(
            Place::Real(output.register),
            std::array::from_fn(|lane| lanes.get(lane).copied()),
        );
    }
    selector.out.code
}

struct Selector<'a> {
    graph: &'a Graph,
    regions: Regions,
    /// The lanes that are used of each result that has several.
    parts: FxHashMap<Value, u8>,
    out: Emitter<'a>,
}

/// The register of some results of an `if` or a loop, and the `Merge` or `Final` in each lane.
type Variable = (Place, Lanes<Value>);

impl Selector<'_> {
    fn region(&mut self, region: usize) {
        let (graph, model) = (self.graph, self.graph.model);
        // The lanes of `rcp(v)` or of `mul(v, m)` take an instruction each, and can share a register.
        let is_scalar = |op| {
            matches!(
                op,
                Op::Rcp | Op::Rsq | Op::Exp2 | Op::Log2 | Op::Pow | Op::Dot | Op::DotAdd
            )
        };
        for pack in packs(graph, self.regions.take(region), |op| {
            op.is_lanewise() || is_scalar(op)
        }) {
            let node = pack[0];
            match graph[node].op {
                // These are read where they lie.
                Op::Input(..) | Op::Constant(_) | Op::Carried(..) | Op::Part(_) => {}
                Op::Abs if model.is_model_3() => {}
                Op::Frac if model.is_model_1() => {
                    pack.chunks(2).for_each(|pair| self.narrow_frac(pair))
                }
                op if op.is_lanewise() => self.lanewise(&pack),
                Op::Branch(test, _) => with_stack(|| self.branch(node, test.kind)),
                Op::Loop(_, _, rounds) => self.repeat(node, rounds),
                Op::Exit(test, _) => self.test(Opcode::Break, node, test.kind),
                _ => {
                    let place = self.out.temporary();
                    pack.iter().for_each(|&node| self.single(node, place));
                }
            }
        }
    }

    fn operands(&self, nodes: Lanes<Value>) -> SmallVec<[Lanes<Value>; 3]> {
        let count = nodes
            .iter()
            .flatten()
            .map(|&node| self.graph[node].operands.len())
            .max()
            .unwrap_or(0);
        (0..count)
            .map(|at| nodes.map(|node| Some(self.graph[node?].operands[at])))
            .collect()
    }

    fn lanewise(&mut self, pack: &Pack) {
        let arranged = |lanes: &mut dyn Iterator<Item = Option<u8>>| {
            let mut nodes = [None; 4];
            lanes
                .zip(pack)
                .for_each(|(lane, &node)| nodes[usize::from(lane.unwrap_or(0))] = Some(node));
            Some(nodes).filter(|nodes| nodes.iter().flatten().count() == pack.len())
        };
        let natural = arranged(&mut pack.iter().map(|&node| Some(self.graph[node].origin.lane)));
        let mut nodes = natural.expect("a pack's nodes come from different lanes");
        if !self.graph.model.any_swizzle && pack.len() > 1 {
            // With few swizzles, the result is best left in the lanes where an operand lies.
            let like = |at: usize| {
                arranged(
                    &mut pack
                        .iter()
                        .map(|&node| self.out.lane_of(self.graph[node].operands[at])),
                )
            };
            let cost = |nodes: &Lanes<Value>| {
                self.operands(*nodes)
                    .iter()
                    .map(|&it| self.out.pieces(it).len())
                    .sum::<usize>()
            };
            let candidates = (0..self.graph[pack[0]].operands.len()).filter_map(like);
            nodes = candidates.chain(natural).min_by_key(cost).unwrap_or(nodes);
        }
        let (op, operands, place) = (
            self.graph[pack[0]].op,
            self.operands(nodes),
            self.out.temporary(),
        );
        for mask in self.splits(&operands) {
            let sources: SmallVec<[_; 3]> = operands
                .iter()
                .map(|&it| self.out.operand(only(it, mask)))
                .collect();
            let write = Write {
                place,
                mask,
                saturate: op == Op::Saturate,
            };
            self.out
                .emit(Instruction::new(opcode(op), Some(write), &sources));
        }
        self.out.define(place, nodes);
    }

    /// The masks of the instructions for one pack. There are several if that is shorter than gathering operands.
    fn splits(&self, operands: &[Lanes<Value>]) -> SmallVec<[u8; 4]> {
        let mut masks = SmallVec::from_slice(&[mask_of(&operands[0])]);
        let scattered: SmallVec<[Pieces; 3]> =
            operands.iter().map(|&it| self.out.pieces(it)).collect();
        let moves: usize = scattered.iter().map(Emitter::moves).sum();
        let whole = masks.clone();
        for pieces in scattered.iter().filter(|pieces| pieces.len() > 1) {
            let parts = masks
                .iter()
                .flat_map(|mask| pieces.iter().map(move |piece| mask & piece.mask()));
            masks = parts.filter(|&mask| mask != 0).collect();
        }
        if masks.len() <= moves { masks } else { whole }
    }

    /// In vs_1_1, `frc` writes only y, or x and y.
    fn narrow_frac(&mut self, pair: &[Value]) {
        let nodes = [
            pair.get(1).map(|_| pair[0]),
            pair.last().copied(),
            None,
            None,
        ];
        let (source, place) = (
            self.out.operand(self.operands(nodes)[0]),
            self.out.temporary(),
        );
        self.out.emit(Instruction::new(
            Opcode::Frc,
            Some(Write {
                place,
                mask: mask_of(&nodes),
                saturate: false,
            }),
            &[source],
        ));
        self.out.define(place, nodes);
    }

    /// An operation that does not work lane by lane.
    fn single(&mut self, node: Value, place: Place) {
        let (op, operands) = (self.graph[node].op, &self.graph[node].operands);
        let (opcode, width) = match op {
            Op::Dot if operands.len() == 6 => (Opcode::Dp3, 3),
            Op::Dot => (Opcode::Dp4, 4),
            Op::DotAdd => (Opcode::Dp2Add, 2),
            Op::Normalize => (Opcode::Nrm, 3),
            Op::Sample(lookup) => (lookup.opcode, 4),
            Op::Kill => (Opcode::TexKill, 4),
            _ => (opcode(op), 1),
        };
        let sources = self.vectors(operands, width);
        if op == Op::Kill {
            return self.out.emit(Instruction::new(opcode, None, &sources));
        }
        let lane = self.graph[node].origin.lane;
        let mask = match (op, self.parts.get(&node)) {
            (Op::Normalize | Op::SinCos, _) => 0b111,
            (Op::Sample(_), _) if !self.graph.model.is_model_3() => 0xF,
            (_, Some(&used)) => used,
            (_, None) => 1 << lane,
        };
        let extra = match op {
            Op::Sample(lookup) => Extra::Lookup(lookup),
            Op::SinCos => Extra::Mask(self.parts[&node]),
            _ => Extra::None,
        };
        let write = Write {
            place,
            mask,
            saturate: false,
        };
        self.out.emit(Instruction {
            extra,
            ..Instruction::new(opcode, Some(write), &sources)
        });
        self.out.define(place, only([Some(node); 4], 1 << lane));
    }

    fn vectors(&mut self, values: &[Value], width: usize) -> SmallVec<[Operand; 3]> {
        let lanes = |vector: &[Value]| {
            std::array::from_fn(|lane| vector.get(lane).copied().filter(|&it| it != Value::ANY))
        };
        values
            .chunks(width)
            .map(|vector| self.out.operand(lanes(vector)))
            .collect()
    }

    fn test(&mut self, opcode: Opcode, node: Value, kind: TestKind) {
        let sources = self.vectors(&self.graph[node].operands, 1);
        self.out.emit(Instruction {
            extra: Extra::Test(kind),
            ..Instruction::new(opcode, None, &sources)
        });
    }

    /// Gives an `if`'s or a loop's results their registers. `named` is the node whose origin groups a result.
    fn variables(
        &mut self,
        structure: Value,
        named: impl Fn(Value) -> Value,
    ) -> (usize, Vec<Variable>) {
        let (graph, structure) = (
            self.graph,
            self.regions
                .structures
                .remove(&structure)
                .unwrap_or_default(),
        );
        let mut results = structure.results;
        results.sort_unstable_by_key(|&result| named(result));
        let serial = |result| graph[named(result)].origin.serial;
        let variable = |vector: &[Value]| {
            let mut lanes = [None; 4];
            vector.iter().for_each(|&result| {
                lanes[usize::from(graph[named(result)].origin.lane)] = Some(result)
            });
            (self.out.variable(), lanes)
        };
        (
            structure.region,
            results
                .chunk_by(|&one, &next| serial(one) == serial(next))
                .map(variable)
                .collect(),
        )
    }

    fn side(&self, variable: &Variable, operand: usize) -> Lanes<Value> {
        variable
            .1
            .map(|result| Some(self.graph[result?].operands[operand]))
    }

    fn assign(&mut self, variables: &[Variable], operand: usize) {
        variables
            .iter()
            .for_each(|variable| self.out.copy(variable.0, self.side(variable, operand)));
    }

    fn branch(&mut self, node: Value, kind: TestKind) {
        let (first, variables) = self.variables(node, |result| result);
        let is_empty = |arm| self.regions.is_empty(self.graph, first + arm);
        // `if b#` runs its first arm when the flag is set, and an empty arm is best put second.
        let (kind, arms) = match kind {
            TestKind::Cleared(_) => (kind, [1, 0]),
            TestKind::Compare(op) if is_empty(0) => (TestKind::Compare(opposite(op)), [1, 0]),
            TestKind::Compare(_) => (kind, [0, 1]),
        };
        let has_else = !is_empty(arms[1]);
        if !has_else {
            self.assign(&variables, 1 + arms[1]);
        }
        self.test(Opcode::If, node, kind);
        for (arm, end) in arms.into_iter().zip(
            [Opcode::Else, Opcode::EndIf]
                .into_iter()
                .skip(usize::from(!has_else)),
        ) {
            let outer = self.out.enter();
            self.region(first + arm);
            self.assign(&variables, 1 + arm);
            self.out.leave(outer, end);
        }
        variables
            .into_iter()
            .for_each(|(place, results)| self.out.define(place, results));
    }

    fn repeat(&mut self, node: Value, rounds: Rounds) {
        let graph = self.graph;
        let (body, variables) = self.variables(node, |result| graph[result].operands[1]);
        self.assign(&variables, 2);
        for variable in &variables {
            self.out.define(variable.0, self.side(variable, 1));
        }
        // The test at the top of the body also ends the surplus rounds of a double loop.
        let counts = match rounds {
            Rounds::Fixed(count) if count > MAX_REPEATS => {
                vec![count.div_ceil(MAX_REPEATS), MAX_REPEATS]
                    .into_iter()
                    .map(Rounds::Fixed)
                    .collect()
            }
            _ => vec![rounds],
        };
        for &count in &counts {
            self.out.emit(Instruction {
                extra: Extra::Rounds(count),
                ..Instruction::new(Opcode::Rep, None, &[])
            });
        }
        let outer = self.out.enter();
        self.region(body);
        // One variable's next value may be another's old one, so all are read before any is written.
        let gather = |variable: &Variable| {
            let (values, place) = (self.side(variable, 3), self.out.temporary());
            let changing = lanes_in(mask_of(&values))
                .filter(|&lane| values[lane] != self.side(variable, 1)[lane]);
            let mask = changing.fold(0, |mask, lane| mask | 1 << lane);
            self.out.copy(place, only(values, mask));
            (place, mask)
        };
        let gathered: Vec<_> = variables.iter().map(gather).collect();
        for (variable, (place, mask)) in variables
            .iter()
            .zip(gathered)
            .filter(|(_, (_, mask))| *mask != 0)
        {
            self.out.mov(
                variable.0,
                Operand::Read(super::Read::plain(place, straight(mask))),
            );
        }
        self.out.leave(outer, Opcode::EndRep);
        counts[1..]
            .iter()
            .for_each(|_| self.out.emit(Instruction::new(Opcode::EndRep, None, &[])));
        variables
            .into_iter()
            .for_each(|(place, results)| self.out.define(place, results));
    }
}

fn opposite(comparison: BinaryOp) -> BinaryOp {
    if comparison == BinaryOp::Equal {
        BinaryOp::NotEqual
    } else {
        BinaryOp::Less
    }
}

fn opcode(op: Op) -> Opcode {
    match op {
        Op::Abs => Opcode::Abs,
        Op::Saturate => Opcode::Mov,
        Op::Frac => Opcode::Frc,
        Op::Add => Opcode::Add,
        Op::Mul => Opcode::Mul,
        Op::Min => Opcode::Min,
        Op::Max => Opcode::Max,
        Op::Choose => Opcode::Cmp,
        Op::AtLeast => Opcode::Sge,
        Op::Below => Opcode::Slt,
        Op::Mad => Opcode::Mad,
        Op::Lerp => Opcode::Lrp,
        Op::Ddx => Opcode::Dsx,
        Op::Ddy => Opcode::Dsy,
        Op::Rcp => Opcode::Rcp,
        Op::Rsq => Opcode::Rsq,
        Op::Exp2 => Opcode::Exp,
        Op::Log2 => Opcode::Log,
        Op::Pow => Opcode::Pow,
        Op::SinCos => Opcode::SinCos,
        _ => unreachable!("{op:?} is not one instruction"),
    }
}
