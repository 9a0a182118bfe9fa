//! Lowers loops, and ends each after Direct3D 9's number of rounds as cheaply as its form allows.

use naga::Block;

use super::Body;
use super::effects::runs_straight;
use super::place::Place;
use super::term::Term;
use crate::ir::{BinaryOp, Expr, ExprKind, Id, Local, Loop, Shape, Statement, Type};
use crate::source::Span;

/// From a start up to this size, and by steps up to it, a float counter never stalls before its limit.
const MAX_COUNTER_START: f64 = 65536.0;

/// The most expressions that a loop is unrolled to, counting those of the functions that it calls.
const MAX_UNROLLED_SIZE: u32 = 2500;

/// `for (counter = start; counter < bound; counter += step)`, or the like, whose body leaves the counter alone.
struct Counted {
    local: Id<Local>,
    start: f64,
    step: f64,
    comparison: BinaryOp,
    counter: Id<Expr>,
    bound: Id<Expr>,
}

#[derive(Clone, Copy)]
struct Unrolling {
    rounds: u32,
    /// How many times the body is written. It divides `rounds`.
    copies: u32,
}

impl<'a> Body<'a> {
    pub(super) fn repeat(&self, source: &'a Loop, previous: Option<&Statement>) {
        let counted = previous.and_then(|previous| self.counted(source, previous));
        let unrolling = counted.as_ref().and_then(|counted| self.unrolling(source, counted));
        let copies = unrolling.map_or(1, |unrolling| unrolling.copies);
        if unrolling.is_some_and(|unrolling| unrolling.rounds == copies) {
            return self.write_rounds(source, copies);
        }
        let rounds = source.limit.filter(|_| counted.is_none()).map(|limit| {
            let rounds = self.temporary("rounds", Type::FLOAT);
            self.store(rounds, self.float(0.0), Span::NONE);
            (rounds, limit)
        });
        let lockstep = counted.as_ref().and_then(|counted| {
            self.whole_constant(counted.bound)?;
            self.lockstep(&source.body, counted.local)
        });
        let test = || match (&counted, source.limit) {
            (Some(counted), Some(limit)) => self.counted_test(counted, limit),
            _ => self.test(source.condition, rounds),
        };
        let (body, runs) = self.nested(|| {
            if source.test_first {
                let goes_on = test();
                if goes_on.is_all(|flag| flag == 0.0) {
                    return false;
                }
                if goes_on.known().is_none() {
                    let reject = Block::from_vec(vec![naga::Statement::Break]);
                    self.push(naga::Statement::If {
                        condition: self.handle(goes_on),
                        accept: Block::new(),
                        reject,
                    });
                }
            }
            let outer = self.counters.borrow().len();
            let highest = counted.as_ref().and_then(|counted| Some((counted.local, self.highest(counted)?)));
            self.counters.borrow_mut().extend(highest);
            self.write_rounds(source, copies - 1);
            self.breakable(&source.body, lockstep);
            self.counters.borrow_mut().truncate(outer);
            true
        });
        if !runs {
            return self.splice(body);
        }
        let (continuing, break_if) = self.nested(|| {
            if let Some(step) = source.step {
                self.expression(step);
            }
            if let Some((rounds, _)) = rounds {
                self.store(rounds, self.add(self.load(rounds), self.float(1.0)), Span::NONE);
            }
            (!source.test_first).then(|| self.handle(self.not(test())))
        });
        self.push(naga::Statement::Loop { body, continuing, break_if });
        if let Some(lockstep) = lockstep {
            self.restore(lockstep);
        }
    }

    /// How far to unroll a loop whose rounds are known and all run to their end.
    fn unrolling(&self, source: &Loop, counted: &Counted) -> Option<Unrolling> {
        if !self.output.unrolls || !runs_straight(&source.body) {
            return None;
        }
        let steps = (self.whole_constant(counted.bound)? - counted.start) / counted.step;
        let is_inclusive = matches!(counted.comparison, BinaryOp::LessEqual | BinaryOp::GreaterEqual);
        let rounds = (if is_inclusive { steps.floor() + 1.0 } else { steps.ceil() }) as u32;
        let rounds = rounds.min(source.limit.unwrap_or(u32::MAX));
        let (mut roots, mut size) = (Vec::new(), 1);
        source.body.iter().for_each(|statement| statement.for_each_expression(&mut |expr| roots.push(expr)));
        self.module.for_each_reachable(roots, |_| size += 1);
        self.output.spend_many(size as usize / 8, Span::NONE);
        let copies =
            (1..=rounds.min(MAX_UNROLLED_SIZE / size)).rfind(|&copies| rounds.is_multiple_of(copies))?;
        Some(Unrolling { rounds, copies })
    }

    /// Writes rounds one after another, each with its step. The driver folds the counter.
    fn write_rounds(&self, source: &'a Loop, count: u32) {
        for _ in 0..count {
            let (round, _) = self.nested(|| {
                self.statements(&source.body);
                source.step.map(|step| self.expression(step))
            });
            self.splice(round);
        }
    }

    fn test(&self, condition: Option<Id<Expr>>, rounds: Option<(Place<'a>, u32)>) -> Term<'a> {
        let holds =
            condition.map_or_else(|| self.filled(Type::BOOL, 1.0), |condition| self.expression(condition));
        let Some((rounds, limit)) = rounds else { return holds };
        let within = self.operator(BinaryOp::Less, self.load(rounds), self.float(limit.into()));
        self.short_circuit(BinaryOp::And, holds, within)
    }

    /// The counter itself tells how many rounds have run.
    fn counted_test(&self, counted: &Counted, limit: u32) -> Term<'a> {
        let (counter, bound) = (self.expression(counted.counter), self.expression(counted.bound));
        let holds = self.operator(counted.comparison, counter, bound);
        if let Some(&[end]) = bound.known() {
            let rounds = (end - counted.start) / counted.step;
            let is_inclusive = matches!(counted.comparison, BinaryOp::LessEqual | BinaryOp::GreaterEqual);
            if rounds < 0.0 || rounds == 0.0 && !is_inclusive {
                return self.filled(Type::BOOL, 0.0);
            }
            if rounds < limit.into() {
                return holds;
            }
        }
        let comparison = if counted.step > 0.0 { BinaryOp::Less } else { BinaryOp::Greater };
        let end = self.float(counted.start + counted.step * f64::from(limit));
        self.short_circuit(
            BinaryOp::And,
            holds,
            self.operator(comparison, self.expression(counted.counter), end),
        )
    }

    /// The counter's highest value in the body, if it is known and the counter is never negative there.
    fn highest(&self, counted: &Counted) -> Option<usize> {
        let end = self.whole_constant(counted.bound)?;
        let (low, high) = match counted.comparison {
            BinaryOp::Less => (counted.start, end - 1.0),
            BinaryOp::LessEqual => (counted.start, end),
            BinaryOp::Greater => (end + 1.0, counted.start),
            _ => (end, counted.start),
        };
        (low >= 0.0).then_some(high as usize)
    }

    /// The highest value of an index that is the counter of an enclosing loop.
    pub(super) fn highest_index(&self, index: Id<Expr>) -> Option<usize> {
        let local = match self.module.expressions[index].kind {
            ExprKind::Convert(inner) => self.local_of(inner),
            _ => self.local_of(index),
        }?;
        self.counters.borrow().iter().find(|(counter, _)| *counter == local).map(|&(_, highest)| highest)
    }

    fn counted(&self, source: &Loop, previous: &Statement) -> Option<Counted> {
        let kind = |expr: Id<Expr>| &self.module.expressions[expr].kind;
        let ExprKind::Binary(comparison, counter, bound) = *kind(source.condition?) else { return None };
        let local = match *kind(counter) {
            ExprKind::Convert(inner) if self.module.expressions[counter].ty == Type::FLOAT => {
                self.local_of(inner)
            }
            _ => self.local_of(counter),
        }?;
        let is_counter = |expr| self.local_of(expr) == Some(local);
        let start = match *previous {
            Statement::Declare(declared, value) if declared == local => value,
            Statement::Evaluate(expr) => match *kind(expr) {
                ExprKind::Assign { place, value } if is_counter(place) => value,
                _ => return None,
            },
            _ => return None,
        };
        let step = match *kind(source.step?) {
            ExprKind::PostStep(place, step) if is_counter(place) => step.into(),
            ExprKind::Assign { place, value } if is_counter(place) => match *kind(value) {
                ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), old, step)
                    if matches!(kind(old), ExprKind::Target) || is_counter(old) =>
                {
                    self.whole_constant(step)? * if op == BinaryOp::Add { 1.0 } else { -1.0 }
                }
                _ => return None,
            },
            _ => return None,
        };
        let nears_bound = match comparison {
            BinaryOp::Less | BinaryOp::LessEqual => step > 0.0,
            BinaryOp::Greater | BinaryOp::GreaterEqual => step < 0.0,
            _ => false,
        };
        let start = self.whole_constant(start)?;
        let is_regular = source.test_first && nears_bound && !self.unit.has_effects(bound);
        (is_regular && !self.unit.block_writes(&source.body, local)).then_some(Counted {
            local,
            start,
            step,
            comparison,
            counter,
            bound,
        })
    }

    fn has_known_leaves(&self, root: Id<Expr>) -> bool {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let expr = &self.module.expressions[id];
            let is_known = match expr.kind {
                ExprKind::Sample(_) | ExprKind::Target => false,
                ExprKind::Local(_) | ExprKind::Global(_) => {
                    matches!(expr.ty, Type::Numeric(_, Shape::Scalar | Shape::Vector(_)))
                        && self.block(|| self.expression(id)).1.known().is_some()
                }
                _ => true,
            };
            if !is_known {
                return false;
            }
            expr.kind.for_each_operand(|operand| pending.push(operand));
        }
        true
    }

    fn local_of(&self, expr: Id<Expr>) -> Option<Id<Local>> {
        if let ExprKind::Local(local) = self.module.expressions[expr].kind { Some(local) } else { None }
    }

    /// The value of an expression that folds to a whole number small enough for floats to count from exactly.
    fn whole_constant(&self, expr: Id<Expr>) -> Option<f64> {
        // The trial's block is thrown away, which naga allows unless it holds a call. Guards are calls too,
        // so only an expression that is sure to fold is tried.
        if self.unit.has_effects(expr) || self.unit.calls(expr) || !self.has_known_leaves(expr) {
            return None;
        }
        let &[number] = self.block(|| self.expression(expr)).1.known()? else { return None };
        (number.fract() == 0.0 && number.abs() <= MAX_COUNTER_START).then_some(number)
    }
}
