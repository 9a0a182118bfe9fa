//! Keeps neighbouring pixels in a loop together where it samples with implicit gradients.
//!
//! A pixel that left early would spoil its neighbours' derivatives, so fxc unrolls such a loop and runs every
//! round for every pixel. Likewise here: `break` only records the variables, and they are put back afterwards.

use naga::Block;

use super::Body;
use super::place::{Place, Slot};
use super::term::Term;
use crate::effect::Stage;
use crate::ir::{self, Expr, ExprKind, Id, Level, Local, Math, Statement, Storage, Type, with_stack};
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) struct Lockstep<'a> {
    stopped: Place<'a>,
    /// Each variable that outlives a round, with its copy.
    saved: &'a [(Place<'a>, Place<'a>)],
}

impl<'a> Body<'a> {
    /// Prepares a counted loop to run in lockstep, if it needs to and if spare rounds can do no harm.
    pub(super) fn lockstep(&self, body: &ir::Block, counter: Id<Local>) -> Option<Lockstep<'a>> {
        if !self.breaks_apart(body, counter, false) || !self.takes_gradients(body) {
            return None;
        }
        self.summary.borrow_mut().depends_on_stage = true;
        if self.stage == Stage::Vertex || !self.unit.only_writes_locals(body) {
            return None;
        }
        let locals = &self.source?.locals;
        let mut written = self.unit.outer_locals_written(body);
        written.push(counter);
        if written.iter().any(|&id| self.module.objects(locals[id].ty) > 0) {
            return None;
        }
        let stopped = self.temporary("stopped", Type::BOOL);
        self.store(stopped, self.filled(Type::BOOL, 0.0), Span::NONE);
        let copy = |id| (self.local(id), self.temporary(&format!("last_{}", locals[id].name), locals[id].ty));
        Some(Lockstep {
            stopped,
            saved: self.output.arena.alloc_slice_fill_iter(written.into_iter().map(copy)),
        })
    }

    /// Stands in for `break`.
    pub(super) fn stop(&self, lockstep: Lockstep<'a>) {
        self.when(self.not(self.load(lockstep.stopped)), || {
            self.store(lockstep.stopped, self.filled(Type::BOOL, 1.0), Span::NONE);
            lockstep
                .saved
                .iter()
                .for_each(|&(variable, copy)| self.store(copy, self.load(variable), Span::NONE));
        });
    }

    /// Follows the loop.
    pub(super) fn restore(&self, lockstep: Lockstep<'a>) {
        self.when(self.load(lockstep.stopped), || {
            lockstep
                .saved
                .iter()
                .for_each(|&(variable, copy)| self.store(variable, self.load(copy), Span::NONE));
        });
    }

    fn when(&self, condition: Term<'a>, write: impl FnOnce()) {
        let (condition, (accept, ())) = (self.handle(condition), self.block(write));
        self.push(naga::Statement::If { condition, accept, reject: Block::new() });
    }

    /// Whether a `break` of this loop may be taken by some pixels and not by others.
    fn breaks_apart(&self, block: &ir::Block, counter: Id<Local>, varies: bool) -> bool {
        block.iter().any(|statement| match statement {
            Statement::Break => varies,
            Statement::If { condition, accept, reject } => {
                let varies = varies || self.may_vary(*condition, counter);
                with_stack(|| {
                    self.breaks_apart(accept, counter, varies) || self.breaks_apart(reject, counter, varies)
                })
            }
            _ => false,
        })
    }

    fn may_vary(&self, expr: Id<Expr>, counter: Id<Local>) -> bool {
        self.unit.any_within(expr, &|expr| match expr.kind {
            ExprKind::Local(local) => match self.locals.borrow()[local.index()] {
                Slot::Value(term) => term.known().is_none(),
                Slot::Alias(_) => false,
                _ => local != counter,
            },
            ExprKind::Global(global) => matches!(self.module.globals[global].storage, Storage::Static(_)),
            ExprKind::Call(..) | ExprKind::Sample(_) => true,
            _ => false,
        })
    }

    fn takes_gradients(&self, body: &ir::Block) -> bool {
        let (mut roots, mut found) = (Vec::new(), false);
        body.iter().for_each(|statement| statement.for_each_expression(&mut |expr| roots.push(expr)));
        self.module.for_each_reachable(roots, |expr| {
            self.output.spend(expr.span);
            found |= match &expr.kind {
                ExprKind::Sample(sample) => {
                    matches!(sample.level, Level::Auto | Level::Bias(_) | Level::BiasInW)
                }
                kind => matches!(kind, ExprKind::Math(Math::Ddx | Math::Ddy | Math::Fwidth, _)),
            };
        });
        found
    }
}
