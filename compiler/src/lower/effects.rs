//! Finds what expressions write, so that lowering knows what it may leave out or treat as constant.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::Unit;
use crate::ir::{Block, Direction, Expr, ExprKind, Function, Global, Id, Local, Math, Statement, with_stack};

impl Unit<'_> {
    /// Whether evaluating an expression can change a variable or discard the pixel.
    pub(super) fn has_effects(&self, expr: Id<Expr>) -> bool {
        self.any_within(expr, &|expr| self.acts(expr, &|_| true))
    }

    pub(super) fn calls(&self, expr: Id<Expr>) -> bool {
        self.any_within(expr, &|expr| matches!(expr.kind, ExprKind::Call(..)))
    }

    /// Whether any expression of the effect writes a static.
    pub(super) fn is_written(&self, global: Id<Global>) -> bool {
        let written = self.effect.written_statics.get_or_init(|| {
            let mut written = FxHashSet::default();
            for (_, expr) in self.effect.module.expressions.iter() {
                self.for_each_written(expr, |root| {
                    if let ExprKind::Global(global) = root {
                        written.insert(*global);
                    }
                });
            }
            written
        });
        written.contains(&global)
    }

    pub(super) fn block_writes(&self, block: &Block, local: Id<Local>) -> bool {
        self.any_in_block(block, &|expr| {
            let mut found = false;
            self.for_each_written(expr, |root| {
                found |= matches!(root, ExprKind::Local(other) if *other == local)
            });
            found
        })
    }

    /// Whether this one operation discards, calls a function with effects, or writes a variable that `counts`.
    fn acts(&self, expr: &Expr, counts: &impl Fn(&ExprKind) -> bool) -> bool {
        let mut writes = false;
        self.for_each_written(expr, |root| writes |= counts(root));
        match expr.kind {
            ExprKind::Math(Math::Clip, _) => true,
            ExprKind::Call(function, _) => writes || self.function_has_effects(function),
            _ => writes,
        }
    }

    fn function_has_effects(&self, id: Id<Function>) -> bool {
        if let Some(&known) = self.function_effects.borrow().get(&id) {
            return known;
        }
        // Only a static's initialiser or an argument of `compile` can lead to recursion, which fails when lowered.
        self.function_effects.borrow_mut().insert(id, true);
        let found = self.acts_beyond_locals(&self.effect.module.functions[id].body);
        self.function_effects.borrow_mut().insert(id, found);
        found
    }

    fn acts_beyond_locals(&self, block: &Block) -> bool {
        let is_global = |root: &ExprKind| matches!(root, ExprKind::Global(_));
        any_statement(block, &mut |statement| matches!(statement, Statement::Discard(_)))
            || self.any_in_block(block, &|expr| self.acts(expr, &is_global))
    }

    /// Whether a block neither returns nor has any effect outside its function's variables.
    pub(super) fn only_writes_locals(&self, block: &Block) -> bool {
        !any_statement(block, &mut |statement| matches!(statement, Statement::Return(_)))
            && !self.acts_beyond_locals(block)
    }

    /// The locals that a block writes and does not declare.
    pub(super) fn outer_locals_written(&self, block: &Block) -> Vec<Id<Local>> {
        let written = RefCell::new(FxHashSet::default());
        self.any_in_block(block, &|expr| {
            self.for_each_written(expr, |root| {
                if let ExprKind::Local(local) = *root {
                    written.borrow_mut().insert(local);
                }
            });
            false
        });
        let mut written = written.into_inner();
        any_statement(block, &mut |statement| {
            if let Statement::Declare(local, _) = statement {
                written.remove(local);
            }
            false
        });
        let mut written = Vec::from_iter(written);
        written.sort_by_key(|local| local.index());
        written
    }

    /// Visits the variables that this one operation writes.
    fn for_each_written(&self, expr: &Expr, mut visit: impl FnMut(&ExprKind)) {
        match expr.kind {
            ExprKind::Assign { place, .. } | ExprKind::PostStep(place, _) => visit(self.root(place)),
            ExprKind::Call(function, ref operands) => {
                for (argument, &operand) in
                    self.effect.module.functions[function].arguments.iter().zip(operands)
                {
                    if argument.direction != Direction::In {
                        visit(self.root(operand));
                    }
                }
            }
            _ => {}
        }
    }

    /// The variable that a place is part of.
    pub(super) fn root(&self, mut place: Id<Expr>) -> &ExprKind {
        loop {
            match &self.effect.module.expressions[place].kind {
                ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => {
                    place = *base
                }
                root => return root,
            }
        }
    }

    fn any_in_block(&self, block: &Block, test: &dyn Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        for statement in block {
            statement.for_each_expression(&mut |expr| found = found || self.any_within(expr, test));
        }
        found
    }

    pub(super) fn any_within(&self, id: Id<Expr>, test: &dyn Fn(&Expr) -> bool) -> bool {
        let expr = &self.effect.module.expressions[id];
        let mut found = !self.output.spend(expr.span) || test(expr);
        with_stack(|| expr.kind.for_each_operand(|operand| found = found || self.any_within(operand, test)));
        found
    }
}

/// Whether a block holds no loop and no jump.
pub(super) fn runs_straight(block: &Block) -> bool {
    block.iter().all(|statement| match statement {
        Statement::Declare(..) | Statement::Evaluate(_) | Statement::Discard(_) => true,
        Statement::If { accept, reject, .. } => with_stack(|| runs_straight(accept) && runs_straight(reject)),
        _ => false,
    })
}

fn any_statement(block: &Block, test: &mut dyn FnMut(&Statement) -> bool) -> bool {
    with_stack(|| {
        block.iter().any(|statement| match statement {
            Statement::If { accept, reject, .. } => {
                any_statement(accept, test) || any_statement(reject, test)
            }
            Statement::Loop(inner) => any_statement(&inner.body, test),
            Statement::Switch { cases, .. } => cases.iter().any(|case| any_statement(&case.body, test)),
            _ => test(statement),
        })
    })
}
