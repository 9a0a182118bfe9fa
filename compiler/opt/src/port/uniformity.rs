//! Tells whether WGSL's uniformity analysis could object to a port, which then has to turn it off.

use fxport_ir::{Function, Module, Statement, any_statement};

use crate::summary::Summaries;

/// Whether a function takes gradients in a branch or a loop, or after one that may return.
pub(super) fn may_diverge(module: &Module, summaries: &Summaries, function: &Function) -> bool {
    let mut may_have_returned = false;
    function.body.chunks(1).any(|statement| {
        let mut is_conditional = may_have_returned;
        statement[0].for_each_block(|_| is_conditional = true);
        may_have_returned |= is_conditional
            && any_statement(statement, &mut |it| matches!(it, Statement::Return(_)));
        is_conditional && summaries.of_block(module, statement).takes_gradients
    })
}
