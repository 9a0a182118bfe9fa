//! Statements and jumps.
//!
//! Each function, loop, round and `switch` has a flag that says whether it is being left. A jump sets the flags
//! from its target inward, and what follows it in a block runs only if the innermost flag is clear.

use fxport_ir::{BinaryOp, Case, Statement, Type, with_stack};

use super::memory::Address;
use super::{Evaluator, Outcome};
use crate::graph::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Construct {
    Function,
    /// A loop or a `switch`.
    Breakable,
    /// One run of a loop's body.
    Round,
}

impl Evaluator<'_> {
    pub(super) fn within<T>(
        &mut self,
        construct: Construct,
        run: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        self.constructs.push((
            construct,
            self.memory
                .allocate(self.module, Type::BOOL, &[Value::ZERO]),
        ));
        let outcome = run(self);
        self.constructs.pop();
        outcome
    }

    /// The cell that says whether the innermost construct is being left.
    pub(super) fn flag(&self) -> Address {
        self.constructs
            .last()
            .expect("statements stand in a function")
            .1
    }

    pub(super) fn leave(&mut self, target: Construct) {
        for &(construct, flag) in self.constructs.iter().rev() {
            self.memory.store(flag, Value::ONE);
            if construct == target {
                break;
            }
        }
    }

    pub(super) fn block(&mut self, mut block: &[Statement]) -> Outcome<()> {
        while let [statement, rest @ ..] = block {
            let before = self.graph.tally;
            with_stack(|| self.statement(statement))?;
            let has_jumped = self.known(self.flag());
            if has_jumped != Value::ZERO {
                // The code that led to the jump sinks into this branch, so it counts toward its size.
                return self.fork(
                    has_jumped,
                    (None, before),
                    |_| Ok(()),
                    |this| this.block(rest),
                );
            }
            block = rest;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Outcome<()> {
        self.spend(1)?;
        match statement {
            Statement::Comments(_) => {}
            Statement::Declare(local, value) => {
                let cells = self.frame[local.index()]..self.frame[local.index() + 1];
                match value.map(|value| self.value(value)).transpose()? {
                    Some(value) => self.memory.store_all(cells.start, &value),
                    None => {
                        self.spend(cells.len() / 4)?;
                        cells.for_each(|address| self.memory.store(address, Value::UNSET));
                    }
                }
            }
            Statement::Evaluate(expr) => drop(self.value(*expr)?),
            Statement::Block(block) => self.block(block)?,
            Statement::If {
                condition,
                accept,
                reject,
            } => {
                let (holds, hint) = (
                    self.value(*condition)?[0],
                    self.module.branch_hints.get(condition).copied(),
                );
                self.fork(
                    holds,
                    (hint, self.graph.tally),
                    |this| this.block(accept),
                    |this| this.block(reject),
                )?;
            }
            Statement::Loop(inner) => self.repeat(inner)?,
            Statement::Switch { selector, cases } => {
                let selector = self.value(*selector)?[0];
                let default = cases.iter().find(|case| case.labels.contains(&None));
                self.within(Construct::Breakable, |this| {
                    this.switch(selector, cases, default)
                })?;
            }
            Statement::Break => self.leave(Construct::Breakable),
            Statement::Continue => self.leave(Construct::Round),
            Statement::Return(value) => {
                let value = value
                    .map(|value| self.value(value))
                    .transpose()?
                    .unwrap_or_default();
                self.memory.store_all(
                    *self.frame.last().expect("a frame ends with the result"),
                    &value,
                );
                self.leave(Construct::Function);
            }
            Statement::Discard(span) => self.clip(&[-Value::ONE], *span),
        }
        Ok(())
    }

    fn switch(&mut self, selector: Value, cases: &[Case], default: Option<&Case>) -> Outcome<()> {
        let [case, rest @ ..] = cases else {
            return default.map_or(Ok(()), |case| self.block(&case.body));
        };
        let mut matches = Value::ZERO;
        for &label in case.labels.iter().flatten() {
            let label = self.graph.literal(label as f32);
            let equals = self
                .graph
                .binary(BinaryOp::Equal, selector, label, true)
                .unwrap_or(Value::ZERO);
            matches = self.graph.select(equals, Value::ONE, matches);
        }
        let others = |this: &mut Self| with_stack(|| this.switch(selector, rest, default));
        self.fork(
            matches,
            (None, self.graph.tally),
            |this| this.block(&case.body),
            others,
        )
    }
}
