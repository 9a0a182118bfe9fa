//! Finds where values lie, and brings them together into operands that an instruction may read.

use fxport_bytecode::opcodes::Opcode;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::rules::{self, SWIZZLES};
use super::{
    Code, Instruction, Lanes, Operand, Place, Read, Write, lanes_in, mask_of, only, sole, straight,
};
use crate::graph::{Cell, Class, Graph, Op, Value};

/// The operands that together hold some lanes.
pub(super) type Pieces = SmallVec<[Operand; 4]>;

/// Temporaries that can be used again, by the pieces that were moved into them.
pub(super) type Copies = FxHashMap<Pieces, Place>;

pub(super) struct Emitter<'a> {
    graph: &'a Graph,
    pub code: Code,
    /// The register and the lane of each node that has been computed.
    homes: Vec<Option<(Place, u8)>>,
    copies: Copies,
    /// The node of each number of a parameter that the preshader may read.
    cells: FxHashMap<Cell, Value>,
}

impl<'a> Emitter<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let code = Code {
            model: graph.model,
            instructions: Vec::with_capacity(graph.len() / 2),
            is_variable: Vec::new(),
        };
        let cell = |node: Value| match graph[node].op {
            Op::Constant(cell) if graph[node].class == Class::Uniform => Some((cell, node)),
            _ => None,
        };
        let cells = (0..graph.len()).map(Value::of).filter_map(cell).collect();
        Self {
            graph,
            code,
            homes: vec![None; graph.len()],
            copies: Copies::default(),
            cells,
        }
    }

    pub fn temporary(&mut self) -> Place {
        self.code.is_variable.push(false);
        Place::Virtual(self.code.is_variable.len() - 1)
    }

    pub fn variable(&mut self) -> Place {
        self.code.is_variable.push(true);
        Place::Virtual(self.code.is_variable.len() - 1)
    }

    pub fn define(&mut self, place: Place, nodes: Lanes<Value>) {
        for (lane, node) in (0..)
            .zip(nodes)
            .filter_map(|(lane, node)| Some((lane, node?)))
        {
            self.homes[node.node()] = Some((place, lane));
        }
    }

    /// Starts an arm or a loop's body, whose copies are of no use after it.
    pub fn enter(&mut self) -> Copies {
        std::mem::take(&mut self.copies)
    }

    pub fn leave(&mut self, outer: Copies, end: Opcode) {
        self.copies = outer;
        self.emit(Instruction::new(end, None, &[]));
    }

    /// The register that holds a value, and its lane there. A literal or a preshader's result has none yet.
    fn find(&self, value: Value) -> Option<(Read, u8)> {
        let node = &self.graph[value];
        let at = |(place, lane)| {
            (
                Read {
                    negate: value.is_negated(),
                    ..Read::plain(place, [None; 4])
                },
                lane,
            )
        };
        Some(match node.op {
            Op::Constant(Cell {
                bank,
                register,
                lane,
            }) => {
                let (read, lane) = at((Place::Constant(bank, register), lane));
                (
                    Read {
                        address: node.operands.first().copied(),
                        ..read
                    },
                    lane,
                )
            }
            _ if self.graph.is_fixed(value) => return None,
            Op::Input(register, lane) => at((Place::Real(register), lane)),
            Op::Part(lane) => at((self.find(node.operands[0])?.0.place, lane)),
            Op::Abs if self.graph.model.is_model_3() => {
                let (read, lane) = self.find(node.operands[0])?;
                (
                    Read {
                        abs: true,
                        negate: value.is_negated(),
                        ..read
                    },
                    lane,
                )
            }
            _ => at(self.homes[value.node()].expect("a node is computed before it is read")),
        })
    }

    pub fn lane_of(&self, value: Value) -> Option<u8> {
        self.find(value).map(|(_, lane)| lane)
    }

    /// Splits lanes by the operands that can give them. Fixed values from several registers become one.
    pub fn pieces(&self, values: Lanes<Value>) -> Pieces {
        let mut reads: SmallVec<[Read; 4]> = SmallVec::new();
        let mut fixed = [None; 4];
        for (at, value) in values
            .into_iter()
            .enumerate()
            .filter_map(|(at, value)| Some((at, value?)))
        {
            let Some((read, lane)) = self.find(value) else {
                fixed[at] = Some(if self.graph.number(value) == Some(0.0) {
                    Value::ZERO
                } else {
                    value
                });
                continue;
            };
            let position = reads
                .iter()
                .position(|other| other.bare() == read)
                .unwrap_or_else(|| {
                    reads.push(read);
                    reads.len() - 1
                });
            reads[position].picks[at] = Some(lane);
        }
        let mut pieces: Pieces = reads
            .into_iter()
            .flat_map(|read| self.swizzles(read))
            .map(Operand::Read)
            .collect();
        pieces.extend((mask_of(&fixed) != 0).then_some(Operand::Fixed(fixed)));
        let as_fixed: SmallVec<[_; 4]> = pieces
            .iter()
            .filter_map(|piece| self.as_fixed(piece))
            .collect();
        if as_fixed.len() > 1 {
            pieces.retain(|piece| self.as_fixed(piece).is_none());
            pieces.push(Operand::Fixed(std::array::from_fn(|lane| {
                as_fixed.iter().find_map(|it| it[lane])
            })));
        }
        pieces
    }

    /// Splits a read into those whose swizzles the model has.
    fn swizzles(&self, mut read: Read) -> impl Iterator<Item = Read> {
        std::iter::from_fn(move || {
            let served = SWIZZLES
                .into_iter()
                .map(|swizzle| rules::served(swizzle, read.picks));
            let mask = match self.graph.model.any_swizzle {
                true => mask_of(&read.picks),
                false => served.rev().max_by_key(|mask| mask.count_ones())?,
            };
            let part = Read {
                picks: only(read.picks, mask),
                ..read
            };
            read.picks = only(read.picks, !mask);
            (mask != 0).then_some(part)
        })
    }

    /// An operand's values, if the preshader may copy them into any register.
    fn as_fixed(&self, operand: &Operand) -> Option<Lanes<Value>> {
        match *operand {
            Operand::Fixed(values) => Some(values),
            Operand::Read(Read {
                place: Place::Constant(bank, register),
                address: None,
                picks,
                negate,
                abs: false,
            }) if !self.graph.tactics.few_constants => {
                let value = |lane| {
                    Some(
                        self.cells
                            .get(&Cell {
                                bank,
                                register,
                                lane,
                            })?
                            .negated_if(negate),
                    )
                };
                Some(picks.map(|pick| value(pick?)))
                    .filter(|values| mask_of(values) == mask_of(&picks))
            }
            Operand::Read(_) => None,
        }
    }

    /// The moves that gathering is likely to leave. Those from different temporaries can mostly be spared.
    pub fn moves(pieces: &Pieces) -> usize {
        let temporary = |piece: &Operand| match piece.read() {
            Some(
                read @ Read {
                    place: Place::Virtual(register),
                    ..
                },
            ) if read.is_plain() => Some(*register),
            _ => None,
        };
        let is_spared = |at: usize| {
            temporary(&pieces[at])
                .is_some_and(|own| pieces[..at].iter().all(|it| temporary(it) != Some(own)))
        };
        if pieces.len() == 1 {
            0
        } else {
            (0..pieces.len()).filter(|&at| !is_spared(at)).count()
        }
    }

    pub fn operand(&mut self, values: Lanes<Value>) -> Operand {
        match self.pieces(values) {
            pieces if pieces.len() == 1 => pieces[0],
            pieces => Operand::Read(Read::plain(
                self.gathered(pieces),
                straight(mask_of(&values)),
            )),
        }
    }

    fn gathered(&mut self, pieces: Pieces) -> Place {
        if let Some(&place) = self.copies.get(&pieces) {
            return place;
        }
        let place = self.temporary();
        self.fill(place, &pieces);
        if !self.graph.tactics.short_lives {
            self.copies.insert(pieces, place);
        }
        place
    }

    pub fn copy(&mut self, place: Place, values: Lanes<Value>) {
        self.fill(place, &self.pieces(values));
    }

    pub fn output(&mut self, place: Place, values: Lanes<Value>) {
        if self.graph.model.is_pixel() && !self.graph.model.is_model_3() {
            let whole = self.operand(values);
            return self.mov(place, whole);
        }
        self.copy(place, values);
    }

    fn fill(&mut self, place: Place, pieces: &[Operand]) {
        match self.widened(place, pieces) {
            Some(instruction) => self.emit(instruction),
            None => pieces.iter().for_each(|&piece| self.mov(place, piece)),
        }
    }

    /// `float4(input.xyz, 1)` is one `mad`: the input times ones and zeros, plus zeros and the literals.
    fn widened(&self, place: Place, pieces: &[Operand]) -> Option<Instruction> {
        let &[
            Operand::Read(
                read @ Read {
                    place: Place::Real(_),
                    ..
                },
            ),
            Operand::Fixed(fixed),
        ] = pieces
        else {
            return None;
        };
        let (mask, spare) = (
            mask_of(&read.picks) | mask_of(&fixed),
            read.picks.into_iter().flatten().next(),
        );
        let picks = only(read.picks.map(|pick| pick.or(spare)), mask);
        let factors = only(
            read.picks
                .map(|pick| Some(pick.map_or(Value::ZERO, |_| Value::ONE))),
            mask,
        );
        let terms = only(fixed.map(|value| value.or(Some(Value::ZERO))), mask);
        let sources = [
            Operand::Read(Read { picks, ..read }),
            Operand::Fixed(factors),
            Operand::Fixed(terms),
        ];
        let instruction = Instruction::new(
            Opcode::Mad,
            Some(Write {
                place,
                mask,
                saturate: false,
            }),
            &sources,
        );
        rules::admit(self.graph.model, &instruction).then_some(instruction)
    }

    pub fn mov(&mut self, place: Place, source: Operand) {
        self.emit(Instruction::new(
            Opcode::Mov,
            Some(Write {
                place,
                mask: source.mask(),
                saturate: false,
            }),
            &[source],
        ));
    }

    /// Adds an instruction, after copying each source that it may not read where it lies.
    pub fn emit(&mut self, mut instruction: Instruction) {
        let model = self.graph.model;
        while let Some(mut at) = rules::offender(model, &instruction) {
            let sources = &instruction.sources;
            if rules::is_constant(&sources[at]) && !rules::share_a_register(model, &instruction) {
                let as_fixed =
                    |source: &Operand| self.as_fixed(source).map_or(*source, Operand::Fixed);
                let shared = Instruction {
                    sources: sources.iter().map(as_fixed).collect(),
                    ..instruction.clone()
                };
                if rules::share_a_register(model, &shared) {
                    instruction = shared;
                    continue;
                }
                let is_copied = |source: &Operand| {
                    rules::is_constant(source)
                        && self
                            .copies
                            .contains_key(&[self.narrowed(&instruction, *source).0][..])
                };
                at = sources.iter().position(is_copied).unwrap_or(at);
            }
            let (piece, picks) = self.narrowed(&instruction, sources[at]);
            instruction.sources[at] =
                Operand::Read(Read::plain(self.gathered([piece][..].into()), picks));
        }
        let address = instruction
            .sources
            .iter()
            .find_map(|source| source.read()?.address);
        instruction.index =
            address.map(
                |address| match self.operand([Some(address), None, None, None]) {
                    indexed @ Operand::Read(Read {
                        address: Some(_), ..
                    }) => Operand::Read(Read::plain(
                        self.gathered([indexed][..].into()),
                        straight(1),
                    )),
                    direct => direct,
                },
            );
        self.code.instructions.push(instruction);
    }

    /// What to copy of a source, and the lanes by which the copy is read. One number needs only one lane.
    fn narrowed(&self, instruction: &Instruction, source: Operand) -> (Operand, Lanes<u8>) {
        let is_one_number = match &source {
            Operand::Read(read) => sole(&read.picks).is_some(),
            Operand::Fixed(values) => sole(values).is_some(),
        };
        if !is_one_number || rules::reads_straight(self.graph.model, instruction) {
            return (source, straight(source.mask()));
        }
        let first = lanes_in(source.mask()).next().map(|lane| lane as u8);
        (
            source.shuffled([first, None, None, None]),
            only([Some(0); 4], source.mask()),
        )
    }
}
