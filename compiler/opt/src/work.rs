//! Counts the middle end's work against the limits, and keeps its first error.
//!
//! A pass that meets an error goes on with a stand-in, so only the linker has to look for failure.

use std::cell::{Cell, OnceCell};

use fxport_ir::diagnostic::Report;
use fxport_ir::limits::{MAX_PASS_FUNCTIONS, MAX_PASS_OPERATIONS};
use fxport_ir::source::Span;

#[derive(Default)]
pub(super) struct Work {
    operations: Cell<usize>,
    functions: Cell<usize>,
    error: OnceCell<Report>,
}

impl Work {
    /// Counts operations, and says whether to go on.
    #[inline]
    pub fn spend(&self, operations: usize, span: Span) -> bool {
        self.operations
            .set(self.operations.get().saturating_add(operations));
        if self.operations.get() > MAX_PASS_OPERATIONS && !self.has_failed() {
            self.fail(
                Report::error(format!(
                    "a pass is limited to {MAX_PASS_OPERATIONS} operations"
                ))
                .at(span),
            );
        }
        !self.has_failed()
    }

    /// Counts one more specialised function, and says whether to go on.
    pub fn spend_function(&self, span: Span) -> bool {
        if self.functions.replace(self.functions.get() + 1) == MAX_PASS_FUNCTIONS {
            let report = Report::error(format!(
                "a pass is limited to {MAX_PASS_FUNCTIONS} functions"
            ));
            self.fail(report.label(
                span,
                "each set of samplers and constant flags makes a function of its own",
            ));
        }
        !self.has_failed()
    }

    pub fn fail(&self, report: Report) {
        self.error.get_or_init(|| report);
    }

    pub fn has_failed(&self) -> bool {
        self.error.get().is_some()
    }

    /// Gives the operations that were counted, or the first error.
    pub fn finish(self) -> Result<usize, Report> {
        self.error
            .into_inner()
            .map_or(Ok(self.operations.get()), Err)
    }
}
