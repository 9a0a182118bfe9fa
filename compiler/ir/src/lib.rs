//! The typed IR that source, bytecode and fixed-function stages all become.
//!
//! As it leaves the front end it holds what the author wrote: comments, scopes, named constants, declared
//! types and the forms of loops. The middle end's passes then narrow it to what WGSL can say.
//!
//! Invariants:
//! - Every splat, truncation and change of scalar type is a node, so no later stage needs HLSL's conversion rules.
//! - Every operand is evaluated, in the order of [`ExprKind::operands`]. Nothing short-circuits.
//! - An expression is evaluated anew at each use, so only one without side effects may have two parents.
//! - An expression's operands have lower ids than it has. A pass adds new expressions and changes none.
//! - Operations have Direct3D 9's meaning, which is written beside each.
//! - No function that a shader reaches is recursive.

#![allow(missing_docs, reason = "plain fields and variants explain themselves")]

pub mod diagnostic;
pub mod effect;
pub mod eval;
mod ir;
pub mod limits;
pub mod print;
pub mod script;
pub mod source;
pub mod state;

pub use ir::*;
