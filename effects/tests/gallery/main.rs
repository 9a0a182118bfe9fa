//! The gallery's tests: what holds for every folder, and then each effect's own `checks.rs`.
//!
//! A check compares with a property or with a value computed on the CPU, never with a picture that fxport drew.

mod compare;
mod folders;

#[path = "../../twinkle/checks.rs"]
mod twinkle;
