//! What a function does, for the passes that look at its callers.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use fxport_ir::{
    Expr, ExprKind, Function, Global, Id, Math, Module, Statement, Type, for_each_statement,
    with_stack,
};
use smallvec::SmallVec;

use super::contents::{Contents, Kinds};

/// The flags and the size take in the functions that it calls.
#[derive(Default)]
pub(super) struct Summary {
    /// It may discard the pixel or write a static.
    pub has_effects: bool,
    pub samples: bool,
    /// It compares values with those of neighbouring pixels.
    pub takes_gradients: bool,
    /// How many expressions one run may evaluate if no loop repeats.
    pub size: usize,
    /// The same without its callees.
    pub own_size: usize,
    /// The functions and globals that it names itself. They may repeat.
    pub callees: SmallVec<[Id<Function>; 8]>,
    pub globals: SmallVec<[Id<Global>; 16]>,
    /// The arrays and structs among the types of its expressions. They may repeat.
    pub aggregates: SmallVec<[Type; 4]>,
    pub built_ins: SmallVec<[Math; 16]>,
    /// The last search that came to it.
    search: Cell<u64>,
}

/// Each function is summarised when it is first asked about.
#[derive(Default)]
pub(super) struct Summaries {
    /// By the function's index.
    known: RefCell<Vec<Option<Rc<Summary>>>>,
    pub contents: Contents,
    searches: Cell<u64>,
}

impl Summaries {
    pub fn of(&self, module: &Module, function: Id<Function>) -> Rc<Summary> {
        let known = self.known.borrow().get(function.index()).cloned();
        known
            .flatten()
            .unwrap_or_else(|| self.summarise(module, function))
    }

    #[inline(never)]
    fn summarise(&self, module: &Module, function: Id<Function>) -> Rc<Summary> {
        let summary = Rc::new(with_stack(|| {
            self.of_block(module, &module.functions[function].body)
        }));
        let mut known = self.known.borrow_mut();
        known.resize(module.functions.len(), None);
        known[function.index()].insert(summary).clone()
    }

    pub fn of_block(&self, module: &Module, block: &[Statement]) -> Summary {
        let mut summary = Summary::default();
        for_each_statement(block, &mut |statement| {
            summary.has_effects |= matches!(statement, Statement::Discard(_));
            if let Some(root) = statement.expression() {
                module.walk(root, &mut |_, expr| self.add(module, expr, &mut summary));
            }
        });
        summary.size = summary.size.saturating_add(summary.own_size);
        summary
    }

    fn add(&self, module: &Module, expr: &Expr, summary: &mut Summary) {
        summary.own_size += 1;
        if matches!(expr.ty, Type::Array(_) | Type::Struct(_))
            && summary.aggregates.last() != Some(&expr.ty)
        {
            summary.aggregates.push(expr.ty);
        }
        let mut note_stores = || {
            module.for_each_written(expr, |root| {
                summary.has_effects |= matches!(root, ExprKind::Global(_))
            })
        };
        match expr.kind {
            ExprKind::Assign { .. } | ExprKind::PostStep(..) => note_stores(),
            ExprKind::Global(global) => summary.globals.push(global),
            ExprKind::Math(math, _) => {
                if !summary.built_ins.contains(&math) {
                    summary.built_ins.push(math);
                }
                summary.has_effects |= math == Math::Clip;
                summary.takes_gradients |= math.is_derivative();
            }
            ExprKind::Sample(ref sample) => {
                summary.samples = true;
                summary.takes_gradients |= sample.level.takes_gradients();
            }
            ExprKind::Call(function, _) => {
                note_stores();
                let callee = self.of(module, function);
                summary.has_effects |= callee.has_effects;
                summary.samples |= callee.samples;
                summary.takes_gradients |= callee.takes_gradients;
                summary.size = summary.size.saturating_add(callee.size);
                summary.callees.push(function);
            }
            _ => {}
        }
    }

    /// Whether this one operation changes a variable or may discard the pixel.
    pub fn acts(&self, module: &Module, expr: &Expr) -> bool {
        let mut writes = false;
        module.for_each_written(expr, |_| writes = true);
        match expr.kind {
            ExprKind::Math(Math::Clip, _) => true,
            ExprKind::Call(function, _) => writes || self.of(module, function).has_effects,
            _ => writes,
        }
    }

    /// Whether evaluating an expression does more than give its value.
    pub fn has_effects(&self, module: &Module, id: Id<Expr>) -> bool {
        self.contents.has(module, id, Kinds::ACTION | Kinds::CALL)
            && module.any(id, &mut |_, expr| self.acts(module, expr))
    }

    /// All that `roots` reach: the functions, each after those that it calls, and the globals.
    pub fn reach(
        &self,
        module: &Module,
        roots: &[Id<Function>],
    ) -> (Vec<Id<Function>>, Vec<Id<Global>>) {
        let (mut functions, mut globals) = (Vec::with_capacity(16), Vec::with_capacity(64));
        self.searches.update(|count| count + 1);
        let search = self.searches.get();
        let mut pending = SmallVec::<[_; 32]>::new();
        pending.extend(roots.iter().rev().map(|&root| (root, false)));
        while let Some((function, is_done)) = pending.pop() {
            let summary = self.of(module, function);
            if is_done {
                functions.push(function);
            } else if summary.search.replace(search) != search {
                globals.extend_from_slice(&summary.globals);
                pending.push((function, true));
                pending.extend(summary.callees.iter().rev().map(|&callee| (callee, false)));
            }
        }
        globals.sort_unstable();
        globals.dedup();
        (functions, globals)
    }
}
