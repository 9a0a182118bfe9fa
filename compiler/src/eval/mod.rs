//! The one interpreter of the IR: constants, defaults, annotations, state expressions, texture functions.

use crate::diagnostic::Report;
use crate::effect::Row;
use crate::ir::{Expr, Function, Id, Module, Value};

pub struct Evaluator<'a> {
    module: &'a Module,
    rows: &'a [Row],
}

impl<'a> Evaluator<'a> {
    /// `rows` holds the parameters' numbers.
    pub fn new(module: &'a Module, rows: &'a [Row]) -> Self {
        Self { module, rows }
    }

    /// Evaluates an expression that stands outside any function.
    pub fn evaluate(&mut self, _expr: Id<Expr>) -> Result<Value, Report> {
        Err(Report::error("the evaluator is not built yet"))
    }

    /// Runs a function on one value for each argument; `out` arguments are left in `arguments`.
    pub fn call(&mut self, _function: Id<Function>, _arguments: &mut [Value]) -> Result<Value, Report> {
        Err(Report::error("the evaluator is not built yet"))
    }
}

/// Computes an expression of one operation from the values of its operands, in order.
/// Gives `None` for what needs more than values: variables, calls, assignments, samples and `Clip`.
pub fn operate(_module: &Module, _expr: &Expr, _operands: &[&[f64]]) -> Option<Value> {
    None
}
