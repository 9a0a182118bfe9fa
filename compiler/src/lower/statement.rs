//! Lowers blocks and statements, leaving out what constants make unreachable.

use naga::{Block, SwitchCase, SwitchValue};

use super::Body;
use super::lockstep::Lockstep;
use super::place::Slot;
use super::term::Objects;
use crate::diagnostic::Report;
use crate::ir::{self, Case, Expr, ExprKind, Id, Local, Statement, Type, with_stack};
use crate::source::Span;

/// Whether control can reach the end of some code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Continues,
    Leaves,
}

impl<'a> Body<'a> {
    /// Lowers statements into the current block.
    pub(super) fn statements(&self, statements: &'a [Statement]) -> Flow {
        for (index, statement) in statements.iter().enumerate() {
            if self.output.has_failed()
                || self.statement(statement, statements[..index].last()) == Flow::Leaves
            {
                return Flow::Leaves;
            }
        }
        Flow::Continues
    }

    /// Lowers the body of a loop or of a case.
    pub(super) fn breakable(&self, statements: &'a [Statement], lockstep: Option<Lockstep<'a>>) {
        let outer = self.lockstep.replace(lockstep);
        self.statements(statements);
        self.lockstep.set(outer);
    }

    /// Collects code that runs under a condition. The `let`s in it end with it.
    pub(super) fn nested<T>(&self, write: impl FnOnce() -> T) -> (Block, T) {
        let outer = self.scope.borrow().len();
        self.nesting.set(self.nesting.get() + 1);
        let written = with_stack(|| self.block(write));
        self.nesting.set(self.nesting.get() - 1);
        for local in self.scope.borrow_mut().drain(outer..) {
            self.locals.borrow_mut()[local.index()] = Slot::OutOfScope;
        }
        written
    }

    fn statement(&self, statement: &'a Statement, previous: Option<&Statement>) -> Flow {
        self.output.spend(Span::NONE);
        let jump = match *statement {
            Statement::Break => match self.lockstep.get() {
                Some(lockstep) => {
                    self.stop(lockstep);
                    return Flow::Leaves;
                }
                None => naga::Statement::Break,
            },
            Statement::Continue => naga::Statement::Continue,
            Statement::Return(value) => self.return_statement(value),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(condition, accept, reject);
            }
            _ => {
                match *statement {
                    Statement::Declare(local, value) => self.declare(local, value),
                    Statement::Evaluate(expr) => self.evaluate(expr),
                    Statement::Loop(ref source) => self.repeat(source, previous),
                    Statement::Switch { selector, ref cases } => self.switch(selector, cases),
                    // In WGSL, control goes on after `discard`.
                    Statement::Discard(span) => self.discard_if(self.filled(Type::BOOL, 1.0), span),
                    _ => {}
                }
                return Flow::Continues;
            }
        };
        self.push(jump);
        Flow::Leaves
    }

    fn evaluate(&self, expr: Id<Expr>) {
        match self.module.expressions[expr].kind {
            ExprKind::Assign { .. } | ExprKind::PostStep(..) | ExprKind::Math(ir::Math::Clip, _) => {
                self.expression(expr);
            }
            _ => self.run_for_effects(expr),
        }
    }

    fn declare(&self, id: Id<Local>, value: Id<Expr>) {
        let local = &self.source.expect("locals lie in functions").locals[id];
        let value = self.expression(value);
        let slot = self.locals.borrow()[id.index()];
        if !local.written && !matches!(slot, Slot::Variable(..)) {
            let value = self.named(&local.name, value.called(&local.name));
            self.locals.borrow_mut()[id.index()] = Slot::Value(value);
            self.scope.borrow_mut().push(id);
        } else {
            self.store(self.local(id), value, local.span);
        }
    }

    pub(super) fn return_statement(&self, value: Option<Id<Expr>>) -> naga::Statement {
        let source = self.source.expect("`return` lies in a function");
        let value = value.map_or_else(|| self.filled(source.result, 0.0), |value| self.expression(value));
        if !value.objects.is_empty() {
            let returned = &mut self.summary.borrow_mut().result_objects;
            match value.objects {
                Objects::Fixed(handles) if handles.iter().all(|&handle| handle == 0.0) => {}
                Objects::Fixed(handles) if returned.is_empty() || *returned == handles => *returned = handles,
                _ => self.output.fail(
                    Report::error(format!(
                        "`{}` must always return the same sampler or texture",
                        source.name
                    ))
                    .at(source.span),
                ),
            }
        }
        naga::Statement::Return { value: self.unit.has_numbers(source.result).then(|| self.handle(value)) }
    }

    fn branch(&self, condition: Id<Expr>, accept: &'a ir::Block, reject: &'a ir::Block) -> Flow {
        let condition = self.expression(condition);
        if let Some(&[flag]) = condition.known() {
            return with_stack(|| self.statements(if flag != 0.0 { accept } else { reject }));
        }
        let condition = self.handle(condition);
        let (accept, first) = self.nested(|| self.statements(accept));
        let (reject, second) = self.nested(|| self.statements(reject));
        self.push(naga::Statement::If { condition, accept, reject });
        if first == Flow::Leaves { second } else { Flow::Continues }
    }

    fn switch(&self, selector: Id<Expr>, cases: &'a [Case]) {
        let selector = self.expression(selector);
        self.output.spend_many(cases.iter().map(|case| case.labels.len()).sum(), Span::NONE);
        let body = |case: &'a Case| {
            let statements = match case.body.split_last() {
                Some((Statement::Break, rest)) => rest,
                _ => &case.body,
            };
            self.nested(|| self.breakable(statements, None)).0
        };
        let mut lowered = Vec::new();
        if let Some(&[number]) = selector.known() {
            let find = |label| cases.iter().find(|case| case.labels.contains(&label));
            let Some(case) = find(Some(number as i32)).or_else(|| find(None)) else { return };
            // The switch stays, for any `break` in the case.
            lowered.push(SwitchCase { value: SwitchValue::Default, body: body(case), fall_through: false });
        } else {
            for case in cases {
                for (index, label) in case.labels.iter().enumerate() {
                    let fall_through = index + 1 < case.labels.len();
                    let body = if fall_through { Block::new() } else { body(case) };
                    lowered.push(SwitchCase {
                        value: label.map_or(SwitchValue::Default, SwitchValue::I32),
                        body,
                        fall_through,
                    });
                }
            }
            if !cases.iter().any(|case| case.labels.contains(&None)) {
                lowered.push(SwitchCase {
                    value: SwitchValue::Default,
                    body: Block::new(),
                    fall_through: false,
                });
            }
        }
        self.push(naga::Statement::Switch {
            selector: self.bits(selector.retyped(Type::INT)),
            cases: lowered,
        });
    }
}
