//! The rules for the default values of a function's parameters.

use fxport_ir::diagnostic::Report;
use fxport_ir::{Direction, Expr, Function, Id};

use super::{Checked, Checker, Dialect};
use crate::syntax::tree::Name;

impl Checker<'_> {
    /// Checks the parameter that is about to join the function in `self.body`.
    pub(super) fn check_default(
        &mut self,
        name: Name,
        direction: Direction,
        default: Option<Id<Expr>>,
    ) -> Checked<()> {
        let follows_default = self.body.facts.defaults.last().is_some_and(Option::is_some);
        match default.map(|default| (default, self.expr(default).span)) {
            _ if self.dialect == Dialect::Cg => Ok(()),
            None if follows_default => self.fail(
                Report::error(format!(
                    "`{}` follows a parameter with a default value, and has none",
                    name.text
                ))
                .at(name.span)
                .help("move the parameters that have default values to the end"),
            ),
            Some((_, span)) if direction != Direction::In => {
                self.error(span, "an output cannot have a default value")
            }
            Some((default, span)) if self.module().objects(self.type_of(default)) > 0 => {
                self.error(span, "only numbers can be a parameter's default value")
            }
            Some((default, span)) if self.constant(default).is_none() => self.fail(
                Report::error("a parameter's default value must be a constant")
                    .at(span)
                    .help("it can use literals, intrinsics and `static const` variables"),
            ),
            _ => Ok(()),
        }
    }

    /// Fails if the function in `self.body` has default values although `prototype` has declared it.
    pub(super) fn refuse_repeated_defaults(&mut self, prototype: Id<Function>) -> Checked<()> {
        let is_open = self.dialect == Dialect::Hlsl && !self.functions[prototype.index()].defined;
        let Some(&default) = self
            .body
            .facts
            .defaults
            .iter()
            .flatten()
            .next()
            .filter(|_| is_open)
        else {
            return Ok(());
        };
        let report = Report::error("only a function's first declaration can give default values")
            .at(self.expr(default).span)
            .label(
                self.module().functions[prototype].span,
                "first declared here",
            );
        self.fail(report)
    }
}
