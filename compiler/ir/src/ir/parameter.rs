//! The globals that a host can set, as they were declared.

use super::{Global, Id, Type, Value};
use crate::source::Span;
use crate::state::Stage;

/// A global that is not `static`.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    /// Has `Storage::Uniform`, which says where the value lies.
    pub global: Id<Global>,
    /// As written.
    pub semantic: Option<String>,
    /// The initialiser, if there is one.
    pub default: Option<Value>,
    pub annotations: Vec<Annotation>,
    pub registers: Vec<Register>,
    pub shared: bool,
    /// How Direct3D 9 packed its matrices into constant registers. Our rows always hold matrix rows.
    pub row_major: bool,
    pub span: Span,
}

/// `register(ps, c4)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// Absent for both stages.
    pub stage: Option<Stage>,
    /// In lower case: `c`, `i`, `b`, `s` or `t`.
    pub set: char,
    pub index: u32,
}

/// A named value in angle brackets.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub name: String,
    pub ty: Type,
    /// Numbers, or handles of strings.
    pub value: Value,
    pub span: Span,
}
