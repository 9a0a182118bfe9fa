//! The typed IR that source, bytecode and fixed-function stages all become.
//!
//! Invariants:
//! - Every splat, truncation and change of scalar type is a node, so `eval` and `lower` need none of
//!   HLSL's conversion rules.
//! - Operands are evaluated left to right and all of them always are: nothing short-circuits.
//! - An expression is evaluated anew at each use, so only one without side effects may have two parents.
//! - Operations have Direct3D 9's meaning, given beside each; `lower` adds what WGSL needs for it.
//! - No function that a shader reaches is recursive.

mod arena;
mod build;
mod expression;
mod semantic;
mod types;
mod visit;

pub use arena::{Arena, Id};
pub use build::Builder;
pub use expression::{BinaryOp, Components, Expr, ExprKind, Level, Math, Operands, Sample, UnaryOp};
use rustc_hash::FxHashMap;
pub use semantic::{Semantic, Usage};
use smallvec::SmallVec;
pub use types::{Array, Binding, Dimension, Interpolation, Member, Object, Scalar, Shape, Struct, Type};

use crate::effect::{Parameter, State};
use crate::source::Span;

/// A value of any type as its components in order, matrices row by row. Booleans are 0 and 1, and
/// objects are [`Handle`](crate::effect::Handle)s.
pub type Value = SmallVec<[f64; 4]>;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub structs: Arena<Struct>,
    pub arrays: Arena<Array>,
    pub globals: Arena<Global>,
    pub functions: Arena<Function>,
    pub expressions: Arena<Expr>,
    array_ids: FxHashMap<Array, Id<Array>>,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// An effect parameter, read-only: its numbers lie in the parameter rows from `first_row` on, and
    /// `objects` holds its object components.
    Uniform { parameter: Id<Parameter>, first_row: u32, objects: Value },
    /// Read-only device state from this index on, a row an index: constant registers, fixed-function inputs.
    State(State, u32),
    /// A variable of one shader invocation, zero unless initialised. Initialisers run in order of
    /// declaration. Source that writes to a uniform writes to one of these, initialised from it.
    Static(Option<Id<Expr>>),
    /// A `static const` whose value is known. Expressions on constants alone are folded, so it is
    /// named only beside something that varies.
    Constant(Value),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// Argument `n` is local `n`.
    pub arguments: Vec<Argument>,
    pub result: Type,
    pub result_binding: Binding,
    pub locals: Arena<Local>,
    /// Control may run off the end; a result is then zero.
    pub body: Block,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub direction: Direction,
    pub binding: Binding,
    /// Given by `compile`, not by the pipeline.
    pub uniform: bool,
}

/// Arguments are copied in before a call and copied back after it, so they never alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// Visible in its whole function, whichever block declares it, and zero until it is first set.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub ty: Type,
    /// Whether anything but its `Declare` or its caller sets it.
    pub written: bool,
    /// Whether `pow` raises to it, so that a constant argument may decide a result's sign.
    pub is_exponent: bool,
    pub span: Span,
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub enum Statement {
    /// The place where a local gets its first value. One without an initialiser has no `Declare`.
    Declare(Id<Local>, Id<Expr>),
    Evaluate(Id<Expr>),
    /// The condition is a scalar `bool`.
    If {
        condition: Id<Expr>,
        accept: Block,
        reject: Block,
    },
    Loop(Box<Loop>),
    /// `Break` leaves the switch, and every case ends in a jump or runs off the switch's end.
    Switch {
        selector: Id<Expr>,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    Return(Option<Id<Expr>>),
    Discard(Span),
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// A scalar `bool`; absent means true.
    pub condition: Option<Id<Expr>>,
    /// False for `do … while`.
    pub test_first: bool,
    pub body: Block,
    /// Runs after each round, also after `Continue`.
    pub step: Option<Id<Expr>>,
    /// The loop ends after this many rounds, as Direct3D 9's counted loops did. Absent only when the
    /// loop is known to end by itself.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<i32>>,
    pub body: Block,
}

impl Function {
    pub fn new(name: impl Into<String>, result: Type, span: Span) -> Self {
        Self {
            name: name.into(),
            arguments: Vec::new(),
            result,
            result_binding: Binding::default(),
            locals: Arena::default(),
            body: Block::new(),
            span,
        }
    }

    /// Each argument with its local.
    pub fn signature(&self) -> impl Iterator<Item = (&Argument, &Local)> {
        self.arguments.iter().zip(self.locals.iter().map(|(_, local)| local))
    }
}

/// Runs one level of a recursion over user input, on a fresh piece of stack if this one is nearly spent.
#[inline]
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}

/// Runs what recurses over a whole function and cannot call [`with_stack`]: naga, a driver, a derived `Clone`.
///
/// The stack holds the deepest nesting that the limits allow, even without optimisation. Only the pages that are
/// touched take memory.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(48 << 20, 64 << 20, work)
}
