//! Small functions that passes add, each written once for a module.

use std::cell::RefCell;

use fxport_ir::{Builder, Expr, Function, Id};
use rustc_hash::FxHashMap;

/// A helper's name, and the width that it ends in.
type Name = (&'static str, Option<usize>);

#[derive(Default)]
pub(super) struct Helpers(RefCell<FxHashMap<Name, Id<Function>>>);

impl Helpers {
    /// Calls a helper for scalars and vectors, which `write` defines at its first use. WGSL has no overloading,
    /// so the name of one that takes vectors ends in their width.
    pub fn call<const N: usize>(
        &self,
        code: &Builder,
        name: &'static str,
        arguments: [(&str, Id<Expr>); N],
        write: impl FnOnce([Id<Expr>; N]) -> Id<Expr>,
    ) -> Id<Expr> {
        let width = code.width(arguments[0].1);
        self.call_as(code, (name, (width > 1).then_some(width)), arguments, write)
    }

    /// Calls a helper that always takes the same types.
    pub fn call_one<const N: usize>(
        &self,
        code: &Builder,
        name: &'static str,
        arguments: [(&str, Id<Expr>); N],
        write: impl FnOnce([Id<Expr>; N]) -> Id<Expr>,
    ) -> Id<Expr> {
        self.call_as(code, (name, None), arguments, write)
    }

    fn call_as<const N: usize>(
        &self,
        code: &Builder,
        key: Name,
        arguments: [(&str, Id<Expr>); N],
        write: impl FnOnce([Id<Expr>; N]) -> Id<Expr>,
    ) -> Id<Expr> {
        let known = self.0.borrow().get(&key).copied();
        let function = known.unwrap_or_else(|| {
            let name = key
                .1
                .map_or(key.0.into(), |width| format!("{}{width}", key.0));
            let formals = arguments.map(|(name, value)| (name, code.type_of(value)));
            let function = code.add_function(&name, &formals, |own| {
                write(std::array::from_fn(|index| own[index]))
            });
            self.0.borrow_mut().insert(key, function);
            function
        });
        code.call(function, &arguments.map(|(_, value)| value))
    }
}
