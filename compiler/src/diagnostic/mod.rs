//! Errors and warnings: [`Report`] as the stages write them, [`Diagnostic`] as users read them.

mod report;

pub use report::Report;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The effect compiles, but may not do what its author meant.
    Warning,
    /// The effect is rejected.
    Error,
}

/// One error or warning.
pub type Diagnostic = Report;

/// The errors and warnings of one compilation.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0:#?}")]
pub struct Diagnostics(pub(crate) Vec<Report>);
