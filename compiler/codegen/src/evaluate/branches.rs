//! Runs both sides of a condition, and merges what they leave: by choices, or by a real `if`.

use fxport_ir::{BinaryOp, Hint, Type, with_stack};
use rustc_hash::FxHashMap;

use super::memory::Address;
use super::{Evaluator, Outcome};
use crate::graph::{Bank, Cell, Op, Tally, Test, TestKind, Value, Values};

/// Both arms together must take this many slots before skipping one is worth a test of a computed value,
/// or of a `bool` parameter.
const WORTH_A_DYNAMIC_BRANCH: usize = 24;
const WORTH_A_STATIC_BRANCH: usize = 8;
/// Shader model 3 nests `if` this deep.
const MAX_NESTING: usize = 24;
/// How far the parts of a compound condition are followed.
const MAX_INFERENCES: usize = 8;

/// What the conditions around the code under way say about signs.
#[derive(Default)]
pub(super) struct Facts {
    /// Whether each number is at least zero.
    signs: FxHashMap<Value, bool>,
    /// The keys of `signs`, in the order in which they were learnt.
    learnt: Vec<Value>,
    /// The number whose sign each `Branch` tests.
    tested: FxHashMap<Value, Value>,
}

impl Evaluator<'_> {
    /// `layout` is the author's hint, and the tally from which the arms' size is counted.
    pub(super) fn fork(
        &mut self,
        condition: Value,
        layout: (Option<Hint>, Tally),
        accept: impl FnOnce(&mut Self) -> Outcome<()>,
        reject: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        if let Some(settled) = self.graph.number(self.settled(condition)) {
            return with_stack(|| {
                if settled != 0.0 {
                    accept(self)
                } else {
                    reject(self)
                }
            });
        }
        let (accepted, rejected) = (
            self.arm(condition, true, accept)?,
            self.arm(condition, false, reject)?,
        );
        let (sign, holds) = self.graph.sign_test(condition);
        let sides = if holds {
            [accepted, rejected]
        } else {
            [rejected, accepted]
        };
        let mut addresses: Vec<_> = sides
            .iter()
            .flatten()
            .map(|&(address, _)| address)
            .collect();
        addresses.sort_unstable();
        addresses.dedup();
        self.spend(addresses.len())?;

        let (branch, slots) = (self.branch(sign, layout), self.graph.tally.slots);
        for vector in self.memory.vectors(&addresses) {
            let merged = self.graph.lanes(vector.len(), |graph, lane| {
                let [first, second] = sides.each_ref().map(|changes| {
                    let found =
                        changes.binary_search_by_key(&vector[lane], |&(address, _)| address);
                    found.map_or(self.memory.load(vector[lane]), |at| changes[at].1)
                });
                let is_plain = first == second
                    || [first, second].contains(&Value::ANY)
                    || graph.is_fixed(first) && graph.is_fixed(second);
                match branch {
                    Some(branch) if !is_plain => graph.node(Op::Merge, &[branch, first, second]),
                    _ => graph.choose(sign, first, second),
                }
            });
            vector
                .iter()
                .zip(merged)
                .for_each(|(&address, value)| self.memory.store(address, value));
        }
        // Most of the merged variables are never read again.
        self.graph.tally.slots = self.graph.tally.slots.min(slots + 2);
        Ok(())
    }

    /// Runs some code as if a condition had this outcome, and gives its stores without keeping them.
    fn arm(
        &mut self,
        condition: Value,
        holds: bool,
        run: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<Vec<(Address, Value)>> {
        let start = self.memory.now();
        self.nesting += 1;
        self.assuming(condition, holds, |this| with_stack(|| run(this)))?;
        self.nesting -= 1;
        Ok(self.memory.undo(start))
    }

    pub(super) fn assuming<T>(
        &mut self,
        condition: Value,
        holds: bool,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let known = self.facts.learnt.len();
        self.infer(condition, holds, MAX_INFERENCES);
        let outcome = run(self);
        for sign in self.facts.learnt.drain(known..) {
            self.facts.signs.remove(&sign);
        }
        outcome
    }

    /// If `a && b` holds, or `a || b` does not, that settles both.
    fn infer(&mut self, condition: Value, holds: bool, budget: usize) {
        self.learn(-condition, !holds);
        let Some([test, first, second]) = self.as_fork(condition).filter(|_| budget > 0) else {
            return;
        };
        let is_ruled_out = |side| {
            self.graph
                .number(side)
                .is_some_and(|number| (number != 0.0) != holds)
        };
        let (sign, side) = match [first, second].map(is_ruled_out) {
            [false, true] => (true, first),
            [true, false] => (false, second),
            _ => return,
        };
        self.learn(test, sign);
        if self.graph.range(-test).is_bool() {
            self.infer(-test, !sign, budget / 2);
        }
        self.infer(side, holds, budget - 1);
    }

    fn learn(&mut self, number: Value, is_at_least_zero: bool) {
        if self.graph.number(number).is_none() && !self.facts.signs.contains_key(&number) {
            self.facts.signs.insert(number, is_at_least_zero);
            self.facts.learnt.push(number);
        }
    }

    /// For a value that depends on a sign: the number tested, the value if it is at least zero, and the other.
    pub(super) fn as_fork(&self, value: Value) -> Option<[Value; 3]> {
        let Some([branch, first, second]) = self.graph.operands_of(Op::Merge, value) else {
            return self.graph.as_choice(value);
        };
        let [first, second] = [first, second].map(|side| side.negated_if(value.is_negated()));
        Some([self.facts.tested[&branch], first, second])
    }

    /// A cell's value, as far as the conditions around the code under way settle it.
    pub(super) fn known(&self, address: Address) -> Value {
        self.settled(self.memory.load(address))
    }

    pub(super) fn settled(&self, mut value: Value) -> Value {
        let signs = &self.facts.signs;
        if signs.is_empty() {
            return value;
        }
        while let Some((&sign, [_, first, second])) = self
            .as_fork(value)
            .and_then(|it| Some((signs.get(&it[0])?, it)))
        {
            value = if sign { first } else { second };
        }
        match signs.get(&-value) {
            Some(&is_false) if self.graph.range(value).is_bool() => {
                [Value::ONE, Value::ZERO][usize::from(is_false)]
            }
            _ => value,
        }
    }

    /// A real `if` on a sign, if the model has one and it pays.
    fn branch(&mut self, sign: Value, (hint, before): (Option<Hint>, Tally)) -> Option<Value> {
        let (model, now) = (self.graph.model, self.graph.tally);
        if model.loop_depth == 0
            || self.graph.tactics.flat
            || self.nesting >= MAX_NESTING
            || !self.is_shader
        {
            return None;
        }
        let flag = match self.graph[sign].op {
            Op::Constant(Cell {
                bank: Bank::Parameter(parameter),
                ..
            }) if sign.is_negated() => {
                Some(parameter).filter(|&it| self.effect.parameters[it].ty == Type::BOOL)
            }
            _ => None,
        };
        let (size, has_loop) = (
            now.slots - before.slots.min(now.slots),
            now.loops > before.loops,
        );
        let pays = match (hint, flag) {
            (Some(hint), _) => hint == Hint::Jump,
            // A host may set such a register by its number.
            (None, Some(parameter)) if self.parameters.is_pinned(parameter, model) => true,
            _ if self.graph.tactics.compact => false,
            (None, Some(_)) => size >= WORTH_A_STATIC_BRANCH,
            (None, None) => {
                (size >= WORTH_A_DYNAMIC_BRANCH || has_loop) && now.gradients == before.gradients
            }
        };
        let (test, operands) = match flag {
            _ if !pays => return None,
            Some(parameter) => (
                Test {
                    serial: self.graph.unique(),
                    kind: TestKind::Cleared(parameter),
                },
                Values::new(),
            ),
            None if model.dynamic_flow => self.comparison(sign, true),
            None => return None,
        };
        let branch = self.graph.node(Op::Branch(test, self.depth), &operands);
        self.facts.tested.insert(branch, sign);
        Some(branch)
    }

    /// A test for whether a number is at least zero, or for whether it is not, with its two operands.
    pub(super) fn comparison(&mut self, sign: Value, is_at_least_zero: bool) -> (Test, Values) {
        let (difference, outcomes) = match self.graph.operands_of(Op::Abs, sign) {
            Some([difference]) if sign.is_negated() => {
                (difference, [BinaryOp::NotEqual, BinaryOp::Equal])
            }
            _ => (sign, [BinaryOp::Less, BinaryOp::GreaterEqual]),
        };
        let kind = TestKind::Compare(outcomes[usize::from(is_at_least_zero)]);
        (
            Test {
                serial: self.graph.unique(),
                kind,
            },
            self.graph.sides(difference)[..].into(),
        )
    }
}
