//! Finds the loops that count from one constant to another.
//!
//! Direct3D 9 ended every other loop after 255 rounds. These need no such limit, and may run longer,
//! since fxc unrolled them.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::diagnostic::Report;
use crate::eval::operate;
use crate::ir::{
    Direction, Expr, ExprKind, Function, Id, Local, Loop, Module, Statement, Storage, Value, with_stack,
};
use crate::limits::{MAX_COUNTED_ROUNDS, MAX_DYNAMIC_ROUNDS, MAX_EVALUATION_STEPS};

/// The most that fxc unrolls.
pub(super) const MAX_UNROLLED_ROUNDS: u32 = 1024;

pub(super) fn lift_needless_limits(
    module: &mut Module,
    functions: impl Iterator<Item = Id<Function>>,
    large_arguments: &FxHashMap<(Id<Function>, usize), f64>,
) -> Result<(), Report> {
    let steps = &Cell::new(0);
    for id in functions {
        let mut body = std::mem::take(&mut module.functions[id].body);
        let function = &module.functions[id];
        Counter { module, function, known: FxHashMap::default(), certain: true, steps }.block(&mut body);
        // fxc inlines, so `Blur(300)` has a long loop too. Other calls may pass anything, so a limit stays.
        let large = |index| Some((Id::new(index), Value::from_elem(*large_arguments.get(&(id, index))?, 1)));
        let known: FxHashMap<_, _> = (0..function.arguments.len()).filter_map(large).collect();
        if !known.is_empty() {
            Counter { module, function, known, certain: false, steps }.block(&mut body);
        }
        module.functions[id].body = body;
        if steps.get() > MAX_EVALUATION_STEPS {
            let message = format!("counting the rounds of loops is limited to {MAX_EVALUATION_STEPS} steps");
            return Err(Report::error(message).at(module.functions[id].span));
        }
    }
    Ok(())
}

struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
    /// The locals that never change, and the counter while a loop is tried out.
    known: FxHashMap<Id<Local>, Value>,
    /// Whether those values hold in every call.
    certain: bool,
    /// Expressions looked at, in the whole effect.
    steps: &'a Cell<usize>,
}

#[derive(Clone, Copy)]
struct Trial {
    rounds: u32,
    /// Whether the counter took only whole values.
    is_whole: bool,
}

impl Counter<'_> {
    fn block(&mut self, block: &mut [Statement]) {
        for index in 0..block.len() {
            let (before, rest) = block.split_at_mut(index);
            with_stack(|| match &mut rest[0] {
                Statement::Declare(local, value) if !self.function.locals[*local].written => {
                    self.known.extend(self.value(*value).map(|value| (*local, value)));
                }
                Statement::If { accept, reject, .. } => {
                    [accept, reject].into_iter().for_each(|branch| self.block(branch))
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| self.block(&mut case.body))
                }
                Statement::Loop(inner) => {
                    self.block(&mut inner.body);
                    if let (Some(limit), Some(trial)) = (inner.limit, self.rounds(before, inner)) {
                        inner.limit = self.limit(limit, trial.rounds, &inner.body);
                        // Mesa unrolls `for (x = 0; x < 1; x += 1.0 / 12)` wrongly, so we count its rounds.
                        if inner.limit.is_none() && !trial.is_whole {
                            (inner.condition, inner.limit) = (None, Some(trial.rounds));
                        }
                    }
                }
                _ => {}
            });
        }
    }

    fn limit(&self, limit: u32, rounds: u32, body: &[Statement]) -> Option<u32> {
        // `[unroll(n)]` means its count, and fxc does not unroll a long loop that can end early unless told to.
        let runs_on = limit == MAX_UNROLLED_ROUNDS
            || limit == MAX_DYNAMIC_ROUNDS && !has_jump(body, |jump| !matches!(jump, Statement::Continue));
        match rounds {
            ..=MAX_UNROLLED_ROUNDS if self.certain && (rounds <= limit || runs_on) => None,
            _ if rounds > limit && runs_on => Some(MAX_COUNTED_ROUNDS),
            _ => Some(limit),
        }
    }

    /// How often a loop runs, found by trying its condition and step, but no further than fxc would unroll.
    fn rounds(&mut self, before: &[Statement], inner: &Loop) -> Option<Trial> {
        let condition = inner.condition.filter(|_| inner.test_first)?;
        let (step, body) = match (inner.step, &inner.body[..]) {
            (Some(step), body) => (step, body),
            (None, [body @ .., Statement::Evaluate(step)])
                if !has_jump(body, |jump| matches!(jump, Statement::Continue)) =>
            {
                (*step, body)
            }
            _ => return None,
        };
        let step = self.counting_part(step);
        let counter = self.assigned(step)?;
        if body.iter().any(|statement| self.writes(statement, counter)) {
            return None;
        }
        let start = self.start(before, counter)?;
        self.known.insert(counter, start);
        let rounds = self.try_out(condition, step, counter);
        self.known.remove(&counter);
        rounds
    }

    fn try_out(&mut self, condition: Id<Expr>, step: Id<Expr>, counter: Id<Local>) -> Option<Trial> {
        let mut is_whole = true;
        for round in 0..=MAX_UNROLLED_ROUNDS {
            if self.value(condition)?[0] == 0.0 {
                return Some(Trial { rounds: round, is_whole });
            }
            let next: Value = match self.module.expressions[step].kind {
                ExprKind::PostStep(_, step) => {
                    self.known[&counter].iter().map(|old| old + f64::from(step)).collect()
                }
                ExprKind::Assign { value, .. } => self.value_within(value, Some(counter), 0)?,
                _ => return None,
            };
            is_whole &= next.iter().all(|number| number.fract() == 0.0);
            self.known.insert(counter, next.iter().map(|&number| f64::from(number as f32)).collect());
        }
        Some(Trial { rounds: MAX_UNROLLED_ROUNDS + 1, is_whole })
    }

    /// The first of `i++, x += dx`, if the rest leaves its variable alone.
    fn counting_part(&self, step: Id<Expr>) -> Id<Expr> {
        match self.module.expressions[step].kind {
            ExprKind::Sequence(first, rest)
                if self
                    .assigned(first)
                    .is_some_and(|counter| !self.writes(&Statement::Evaluate(rest), counter)) =>
            {
                first
            }
            _ => step,
        }
    }

    fn assigned(&self, expr: Id<Expr>) -> Option<Id<Local>> {
        let (ExprKind::Assign { place, .. } | ExprKind::PostStep(place, _)) =
            self.module.expressions[expr].kind
        else {
            return None;
        };
        if let ExprKind::Local(local) = self.module.expressions[place].kind { Some(local) } else { None }
    }

    fn start(&self, before: &[Statement], counter: Id<Local>) -> Option<Value> {
        const NEARBY: usize = 16;
        let sets = |statement: &&Statement| {
            matches!(statement, Statement::Declare(local, _) if *local == counter)
                || self.writes(statement, counter)
        };
        match *before.iter().rev().take(NEARBY).find(sets)? {
            Statement::Declare(local, value) if local == counter => self.value(value),
            Statement::Evaluate(expr) if self.assigned(expr) == Some(counter) => {
                match self.module.expressions[expr].kind {
                    ExprKind::Assign { value, .. } => self.value(value),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn writes(&self, statement: &Statement, local: Id<Local>) -> bool {
        let is_part_of_local = |mut place: Id<Expr>| loop {
            match self.module.expressions[place].kind {
                ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => {
                    place = base
                }
                ref root => return matches!(*root, ExprKind::Local(root) if root == local),
            }
        };
        let mut pending = Vec::new();
        statement.for_each_expression(&mut |expr| pending.push(expr));
        while let Some(id) = pending.pop() {
            let kind = &self.module.expressions[id].kind;
            let writes = match kind {
                ExprKind::Assign { place, .. } | ExprKind::PostStep(place, _) => is_part_of_local(*place),
                ExprKind::Call(function, operands) => std::iter::zip(
                    &self.module.functions[*function].arguments,
                    operands,
                )
                .any(|(argument, &operand)| argument.direction != Direction::In && is_part_of_local(operand)),
                _ => false,
            };
            if writes || !self.spend() {
                return true;
            }
            kind.for_each_operand(|operand| pending.push(operand));
        }
        false
    }

    fn spend(&self) -> bool {
        self.steps.replace(self.steps.get() + 1) < MAX_EVALUATION_STEPS
    }

    fn value(&self, expr: Id<Expr>) -> Option<Value> {
        self.value_within(expr, None, 0)
    }

    /// fxc counts in single precision, literals included, which decides whether `x < 0.05` has one more round.
    fn value_within(&self, id: Id<Expr>, target: Option<Id<Local>>, depth: usize) -> Option<Value> {
        Some(self.exact_value(id, target, depth)?.iter().map(|&number| f64::from(number as f32)).collect())
    }

    /// Only small expressions of a few numbers are followed: this runs once a round.
    fn exact_value(&self, id: Id<Expr>, target: Option<Id<Local>>, depth: usize) -> Option<Value> {
        const DEEPEST: usize = 6;
        let expr = &self.module.expressions[id];
        match &expr.kind {
            _ if !self.spend() || depth > DEEPEST || expr.ty.numeric().is_none() => None,
            ExprKind::Local(local) => self.known.get(local).cloned(),
            ExprKind::Target => self.known.get(&target?).cloned(),
            ExprKind::Global(global) => match &self.module.globals[*global].storage {
                Storage::Constant(value) => Some(value.clone()),
                _ => None,
            },
            kind => {
                let mut values = Some(SmallVec::<[Value; 3]>::new());
                kind.for_each_operand(|operand| {
                    values = values.take().and_then(|mut values| {
                        values.push(self.value_within(operand, target, depth + 1)?);
                        Some(values)
                    });
                });
                operate(self.module, expr, &values?.iter().map(Value::as_slice).collect::<SmallVec<[_; 3]>>())
            }
        }
    }
}

/// Whether a loop's body has a `break`, `continue` or `return` of the kind wanted, outside inner loops.
fn has_jump(block: &[Statement], wanted: fn(&Statement) -> bool) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Break | Statement::Continue | Statement::Return(_) => wanted(statement),
        Statement::If { accept, reject, .. } => {
            with_stack(|| has_jump(accept, wanted) || has_jump(reject, wanted))
        }
        Statement::Switch { cases, .. } => {
            with_stack(|| cases.iter().any(|case| has_jump(&case.body, wanted)))
        }
        _ => false,
    })
}
