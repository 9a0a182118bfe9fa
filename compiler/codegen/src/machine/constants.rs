//! Lays out the constant registers: parameters, tables, and packed literals and preshader results.

use std::collections::BTreeMap;

use fxport_bytecode::program::{Register, RegisterKind};
use fxport_ir::Id;
use fxport_ir::effect::Parameter;

use super::rules::Request;
use super::{Code, Extra, Lanes, Operand, Place};
use crate::graph::{Bank, Class, Graph, Rounds, TestKind, Value};
use crate::limits::{Excess, Resource};
use crate::parameters::Parameters;

/// Past this many registers the count in a message is of no interest.
const MAX_COUNTED: usize = 1024;
/// Of the `i#` registers, and of the `b#` registers.
const FLOW_REGISTERS: usize = 16;

/// The registers of one kind that are given out.
pub(super) struct RegisterFile {
    kind: RegisterKind,
    taken: Vec<std::ops::Range<u32>>,
}

impl RegisterFile {
    /// The lowest free run that also keeps clear of `reserved`.
    fn lowest(&self, count: u32, reserved: &[std::ops::Range<u32>]) -> u32 {
        let busy = || self.taken.iter().chain(reserved);
        let mut start = 0;
        while let Some(run) = busy().find(|run| run.start < start + count && start < run.end) {
            start = run.end;
        }
        start
    }

    pub fn take(&mut self, first: Option<u32>, count: u32) -> Register {
        let first = first.unwrap_or_else(|| self.lowest(count, &[]));
        match self.taken.last_mut().filter(|run| run.end == first) {
            Some(run) => run.end += count,
            None => self.taken.push(first..first.saturating_add(count)),
        }
        self.kind.at(first)
    }

    fn end(&self) -> usize {
        self.taken
            .iter()
            .map(|run| run.end as usize)
            .max()
            .unwrap_or(0)
    }
}

/// A register of fixed values. It is the preshader's if any of them is not a literal.
pub(super) struct Packed {
    pub register: Register,
    pub values: Lanes<Value>,
    pub is_computed: bool,
}

pub(super) struct Constants {
    pub floats: RegisterFile,
    /// The first register and the count of each bank, in each kind of register that holds it.
    pub banks: BTreeMap<(Bank, RegisterKind), (Register, u32)>,
    pub packed: Vec<Packed>,
    /// The `i#` of each loop count that is a literal.
    pub counts: BTreeMap<u32, Register>,
}

impl Constants {
    /// Gives registers to all but the fixed values.
    pub fn new(code: &Code, graph: &Graph, parameters: &Parameters) -> Result<Self, Excess> {
        let (mut wanted, mut counts) = (BTreeMap::new(), BTreeMap::new());
        let mut want = |bank, kind, count: u32| {
            let most = wanted.entry((bank, kind)).or_insert(count);
            *most = count.max(*most);
        };
        for instruction in &code.instructions {
            for read in instruction.operands().filter_map(Operand::read) {
                let Place::Constant(bank, offset) = read.place else {
                    continue;
                };
                let count = match bank {
                    Bank::Table(table) => graph.tables[table].len() as u32,
                    Bank::Parameter(id) if read.address.is_some() => {
                        parameters.layout(id).registers(RegisterKind::Float)
                    }
                    Bank::Parameter(_) => offset + 1,
                };
                want(bank, RegisterKind::Float, count);
            }
            match instruction.extra {
                Extra::Test(TestKind::Cleared(id)) => {
                    want(Bank::Parameter(id), RegisterKind::Bool, 1)
                }
                Extra::Rounds(Rounds::Parameter(id)) => {
                    want(Bank::Parameter(id), RegisterKind::Integer, 1)
                }
                Extra::Rounds(Rounds::Fixed(count)) => {
                    counts.insert(count, RegisterKind::Integer.at(0));
                }
                _ => {}
            }
        }
        Excess::check(
            Resource::Constants,
            if wanted.len() > MAX_COUNTED {
                wanted.len()
            } else {
                0
            },
            code.model.constants,
        )?;

        let mut banks = BTreeMap::new();
        let limits = [
            (RegisterKind::Float, code.model.constants),
            (RegisterKind::Integer, FLOW_REGISTERS),
            (RegisterKind::Bool, FLOW_REGISTERS),
        ];
        let [floats, mut integers, bools] = limits.map(|(kind, limit)| {
            let pinned = |id: Id<Parameter>| parameters.pinned(id, code.model, kind);
            let first = |bank| {
                if let Bank::Parameter(id) = bank {
                    pinned(id)
                } else {
                    None
                }
            };
            let reserved = parameters.reserved(code.model, kind);
            // As with fxc, the largest go first.
            let mut own: Vec<_> = wanted
                .iter()
                .filter(|(key, _)| key.1 == kind)
                .map(|(key, &count)| (key.0, count))
                .collect();
            own.sort_by_key(|&(bank, count)| (first(bank).is_none(), !count));
            let mut file = RegisterFile {
                kind,
                taken: Vec::new(),
            };
            for (bank, count) in own {
                let free = || {
                    Some(file.lowest(count, &reserved))
                        .filter(|start| (start + count) as usize <= limit)
                };
                banks.insert(
                    (bank, kind),
                    (file.take(first(bank).or_else(free), count), count),
                );
            }
            file
        });
        counts
            .values_mut()
            .take(MAX_COUNTED)
            .for_each(|register| *register = integers.take(None, 1));
        Excess::check(Resource::Integers, integers.end(), FLOW_REGISTERS)?;
        Excess::check(Resource::Bools, bools.end(), FLOW_REGISTERS)?;
        Ok(Self {
            floats,
            banks,
            packed: Vec::new(),
            counts,
        })
    }

    /// Finds a register for some fixed values, adding as few lanes as it can. Gives its place in `packed`.
    pub fn pack(&mut self, graph: &Graph, request: &Request) -> Result<usize, Excess> {
        let wanted = || request.placed.iter().flatten().chain(&request.loose);
        let is_computed = wanted().any(|&value| graph[value].class != Class::Literal);
        let fitting = self
            .packed
            .iter()
            .enumerate()
            .filter_map(|(position, packed)| {
                let filled = filled(packed.values, request)?;
                let added = filled
                    .iter()
                    .zip(packed.values)
                    .filter(|(new, old)| **new != *old)
                    .count();
                (packed.is_computed == is_computed || added == 0)
                    .then_some((added, position, filled))
            });
        if let Some((_, position, filled)) = fitting.min_by_key(|fit| fit.0) {
            self.packed[position].values = filled;
            return Ok(position);
        }
        if self.packed.len() == MAX_COUNTED {
            self.check(graph)?;
        }
        let values = filled([None; 4], request).expect("a request fits one register");
        self.packed.push(Packed {
            register: self.floats.take(None, 1),
            values,
            is_computed,
        });
        Ok(self.packed.len() - 1)
    }

    pub fn check(&self, graph: &Graph) -> Result<(), Excess> {
        Excess::check(
            Resource::Constants,
            self.floats.end(),
            graph.model.constants,
        )
    }
}

fn filled(mut values: Lanes<Value>, request: &Request) -> Option<Lanes<Value>> {
    for (held, wanted) in values.iter_mut().zip(request.placed) {
        if wanted.is_some_and(|wanted| *held.get_or_insert(wanted) != wanted) {
            return None;
        }
    }
    for &wanted in &request.loose {
        if !values.contains(&Some(wanted)) {
            *values.iter_mut().rfind(|held| held.is_none())? = Some(wanted);
        }
    }
    Some(values)
}
