//! Bounds the work of a whole translation or reflection.
//!
//! Each pass and each evaluation has a limit of its own, but a short file can ask for very many of them.

use std::cell::Cell;
use std::ops::Deref;

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Row, StateValue};
use fxport_ir::eval::Evaluator;
use fxport_ir::limits::MAX_EFFECT_OPERATIONS;
use fxport_ir::{Expr, Id, Value};

/// An effect, with a count of the work done on it.
pub(crate) struct BudgetedEffect<'a> {
    effect: &'a EffectData,
    spent: Cell<usize>,
}

impl<'a> BudgetedEffect<'a> {
    pub fn new(effect: &'a EffectData) -> Self {
        Self {
            effect,
            spent: Cell::new(0),
        }
    }

    /// Counts work, in the time that it takes to lower one expression.
    pub fn spend(&self, operations: usize) -> Result<(), Report> {
        self.spent.set(self.spent.get().saturating_add(operations));
        if self.spent.get() > MAX_EFFECT_OPERATIONS {
            let message = format!(
                "an effect's passes together are limited to {MAX_EFFECT_OPERATIONS} operations"
            );
            return Err(Report::error(message));
        }
        Ok(())
    }

    /// `rows` holds the parameters' numbers.
    pub fn evaluate(&self, expr: Id<Expr>, rows: &[Row]) -> Result<Value, Report> {
        let mut evaluator = Evaluator::new(&self.module, rows);
        let value = evaluator.evaluate(expr);
        self.spend(evaluator.steps()).and(value)
    }

    pub fn value_of(&self, state: &StateValue, rows: &[Row]) -> Result<Value, Report> {
        match state {
            StateValue::Constant(value) => self.spend(value.len()).map(|()| value.clone()),
            StateValue::Formula { expr, .. } => self.evaluate(*expr, rows),
        }
    }
}

impl Deref for BudgetedEffect<'_> {
    type Target = EffectData;

    fn deref(&self) -> &EffectData {
        self.effect
    }
}
