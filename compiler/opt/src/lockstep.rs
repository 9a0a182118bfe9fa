//! Keeps neighbouring pixels in a loop together where it samples with implicit gradients.
//!
//! A pixel that left early would spoil its neighbours' derivatives, so fxc unrolls such a loop and runs every
//! round for every pixel. Likewise here: `break` only records the variables, and they are put back afterwards.

use fxport_ir::{
    Block, Builder, Expr, ExprKind, Id, Local, Loop, Module, Rewrite, Statement, Storage, Type,
    UnaryOp, any_statement, for_each_statement, with_stack,
};

use super::style::{Oddity, Style};
use super::summary::Summaries;

pub(super) fn lockstep(code: &Builder, style: &Style, summaries: &Summaries) {
    Lockstep { style, summaries }.function(code);
}

struct Lockstep<'a> {
    style: &'a Style,
    summaries: &'a Summaries,
}

impl Rewrite for Lockstep<'_> {
    fn expression(&mut self, _: &Builder, id: Id<Expr>) -> Id<Expr> {
        id
    }

    fn statement(&mut self, code: &Builder, statement: Statement) {
        let Statement::Loop(mut inner) = statement else {
            return self.statement_parts(code, statement);
        };
        self.loop_parts(code, &mut inner);
        let Some(written) = self.variables_to_save(&code.read(), &inner) else {
            return code.push(Statement::Loop(inner));
        };
        let stopped = code.declare("stopped", Type::BOOL, Some(code.filled(Type::BOOL, 0.0)));
        let with_copy = |local: Id<Local>| {
            let (name, variable) = (
                format!("last_{}", code.function().locals[local].name),
                code.local(local),
            );
            (variable, code.declare(&name, code.type_of(variable), None))
        };
        let saved: Vec<_> = written.into_iter().map(with_copy).collect();
        let stop = code.block(|| {
            code.when(code.unary(UnaryOp::Not, stopped), || {
                code.assign(stopped, code.filled(Type::BOOL, 1.0));
                saved
                    .iter()
                    .for_each(|&(variable, copy)| code.assign(copy, variable));
            });
        });
        replace_breaks(&mut inner.body, &stop[0]);
        code.push(Statement::Loop(inner));
        code.when(stopped, || {
            saved
                .iter()
                .for_each(|&(variable, copy)| code.assign(variable, copy))
        });
    }
}

impl Lockstep<'_> {
    /// The variables that outlive a round. Absent unless the loop needs lockstep, and spare rounds can do no harm.
    fn variables_to_save(&self, module: &Module, inner: &Loop) -> Option<Vec<Id<Local>>> {
        let counter = inner
            .counter
            .as_ref()
            .filter(|counter| counter.is_fixed)?
            .local;
        if !breaks_apart(module, &inner.body, counter, false) {
            return None;
        }
        let summary = self.summaries.of_block(module, &inner.body);
        let returns = any_statement(&inner.body, &mut |statement| {
            matches!(statement, Statement::Return(_))
        });
        if !summary.takes_gradients || summary.has_effects || returns {
            return None;
        }
        let span = inner
            .condition
            .map(|condition| module.expressions[condition].span)
            .unwrap_or_default();
        if self.style.omits(Oddity::GradientsInLoop, span) {
            return None;
        }
        let mut written = module.locals_written(&inner.body);
        written.extend(module.locals_written(&inner.step));
        for_each_statement(&inner.body, &mut |statement| {
            if let Statement::Declare(local, _) = statement {
                written.remove(local);
            }
        });
        let mut written = Vec::from_iter(written);
        written.sort();
        Some(written)
    }
}

/// Whether a `break` of this loop may be taken by some pixels and not by others.
fn breaks_apart(module: &Module, block: &[Statement], counter: Id<Local>, varies: bool) -> bool {
    let may_vary = |condition| {
        module.any(condition, &mut |_, expr| match expr.kind {
            ExprKind::Local(local) => local != counter,
            ExprKind::Global(global) => {
                matches!(module.globals[global].storage, Storage::Static(_))
            }
            ExprKind::Call(..) | ExprKind::Sample(_) => true,
            _ => false,
        })
    };
    block.iter().any(|statement| match statement {
        Statement::Break => varies,
        Statement::Block(inner) => with_stack(|| breaks_apart(module, inner, counter, varies)),
        Statement::If {
            condition,
            accept,
            reject,
        } => {
            let varies = varies || may_vary(*condition);
            with_stack(|| {
                [accept, reject]
                    .iter()
                    .any(|arm| breaks_apart(module, arm, counter, varies))
            })
        }
        _ => false,
    })
}

fn replace_breaks(block: &mut Block, stop: &Statement) {
    for statement in block {
        match statement {
            Statement::Break => *statement = stop.clone(),
            Statement::Loop(_) | Statement::Switch { .. } => {}
            _ => statement.for_each_block_mut(|inner| replace_breaks(inner, stop)),
        }
    }
}
