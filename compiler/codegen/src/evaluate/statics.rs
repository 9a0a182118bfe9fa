//! Runs the initialisers of the statics that can matter to a shader or to a state's expression.

use fxport_ir::{Expr, ExprKind, Global, Id, Module, Storage};

use super::{Evaluator, Outcome};

/// The statics whose initialisers may change others, and so run for every shader.
pub(crate) fn acting_statics(module: &Module) -> Vec<Id<Global>> {
    let mut acts = |_, expr: &Expr| {
        let mut writes = matches!(expr.kind, ExprKind::Call(..));
        module.for_each_written(expr, |_| writes = true);
        writes
    };
    (module.globals.iter().map(|(id, _)| id))
        .filter(|&id| initializer(module, id).is_some_and(|value| module.any(value, &mut acts)))
        .collect()
}

fn initializer(module: &Module, global: Id<Global>) -> Option<Id<Expr>> {
    match module.globals[global].storage {
        Storage::Static(initializer) => initializer,
        _ => None,
    }
}

impl Evaluator<'_> {
    /// Statics get their cells before anything branches, so that stores to them are merged like any others.
    pub(super) fn initialize_statics(&mut self, mut roots: Vec<Id<Expr>>) -> Outcome<()> {
        let (module, mut statics) = (self.module, self.parameters.acting_statics.clone());
        roots.extend(statics.iter().filter_map(|&id| initializer(module, id)));
        let mut visited = 0;
        module.for_each_reachable(roots, |expr| {
            visited += 1;
            if let ExprKind::Global(id) = expr.kind
                && let Storage::Static(_) = module.globals[id].storage
            {
                statics.push(id);
            }
        });
        self.spend(visited / 16)?;
        statics.sort();
        statics.dedup();
        for &id in &statics {
            let address = self.variable(module.globals[id].ty)?;
            self.globals.insert(id, address);
        }
        for id in statics {
            if let Some(initializer) = initializer(module, id) {
                let value = self.value(initializer)?;
                self.memory.store_all(self.globals[&id], &value);
            }
        }
        Ok(())
    }
}
