//! Writes out the rounds of short loops.
//!
//! wgpu and browsers add a counter to every loop, which keeps drivers from unrolling it themselves.

use fxport_ir::{
    Builder, Counter, Expr, ExprKind, Id, Local, Loop, Rewrite, Statement, any_statement,
};

use super::summary::Summaries;

/// The most expressions that a loop is unrolled to, counting those of the functions that it calls.
const MAX_UNROLLED_SIZE: usize = 2500;

/// Says whether it unrolled any loop. `budget` is the number of expressions that it may still write.
pub(super) fn unroll(code: &Builder, summaries: &Summaries, budget: &mut usize) -> bool {
    let before = *budget;
    Unroller { summaries, budget }.function(code);
    *budget < before
}

struct Unroller<'a> {
    summaries: &'a Summaries,
    budget: &'a mut usize,
}

impl Rewrite for Unroller<'_> {
    fn expression(&mut self, _: &Builder, id: Id<Expr>) -> Id<Expr> {
        id
    }

    fn statement(&mut self, code: &Builder, statement: Statement) {
        let Statement::Loop(mut inner) = statement else {
            return self.statement_parts(code, statement);
        };
        self.loop_parts(code, &mut inner);
        let copies = self.copies(code, &inner);
        if let Some(Counter {
            local,
            values: Some(values),
            ..
        }) = &inner.counter
            && copies == values.len() - 1
        {
            code.function().body.append(&mut inner.start);
            for &value in &values[..copies] {
                let round = Substitution {
                    local: *local,
                    value,
                }
                .block(code, inner.body.clone());
                code.push(Statement::Block(round));
                code.function().body.extend_from_slice(&inner.step);
            }
            return;
        }
        if copies > 1 {
            let round = Statement::Block(std::mem::take(&mut inner.body));
            for _ in 1..copies {
                inner.body.push(round.clone());
                inner.body.extend_from_slice(&inner.step);
            }
            inner.body.push(round);
        }
        code.push(Statement::Loop(inner));
    }
}

impl Unroller<'_> {
    /// How many times to write the body: a number that divides the rounds, or 0.
    fn copies(&mut self, code: &Builder, inner: &Loop) -> usize {
        let Some(Counter {
            values: Some(values),
            ..
        }) = &inner.counter
        else {
            return 0;
        };
        let runs_straight = |it: &Statement| {
            matches!(
                it,
                Statement::Declare(..)
                    | Statement::Evaluate(_)
                    | Statement::Block(_)
                    | Statement::If { .. }
                    | Statement::Discard(_)
            )
        };
        if any_statement(&inner.body, &mut |statement| !runs_straight(statement)) {
            return 0;
        }
        let size = self
            .summaries
            .of_block(&code.read(), &inner.body)
            .size
            .saturating_add(4);
        let rounds = values.len() - 1;
        let most = rounds.min(MAX_UNROLLED_SIZE.min(*self.budget) / size);
        let copies = (1..=most)
            .rfind(|&copies| rounds.is_multiple_of(copies))
            .unwrap_or(0);
        *self.budget -= copies * size;
        copies
    }
}

/// Puts the counter's value in one round in the counter's place.
struct Substitution {
    local: Id<Local>,
    value: f64,
}

impl Rewrite for Substitution {
    fn expression(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        let is_counter = matches!(code.read().expressions[id].kind, ExprKind::Local(local) if local == self.local);
        if is_counter {
            code.filled(code.type_of(id), self.value)
        } else {
            self.operands(code, id)
        }
    }
}
