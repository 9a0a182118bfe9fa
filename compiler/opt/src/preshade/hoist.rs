//! Follows a pixel shader in the order in which it runs, and puts uniforms in the place of formulas.
//!
//! Invariant: it changes only copies of functions, since the vertex stage may call the same ones.

use fxport_ir::{
    BinaryOp, Builder, Direction, Expr, ExprKind, Function, Global, Id, Local, Module, Operands,
    Rewrite, Statement, with_stack,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::formulas::{Formulas, Known};
use crate::dead_code;
use crate::specialise::clone_function;
use crate::summary::Summaries;

/// The most expressions that are copied for one program. Calls past that stay as they are.
const BUDGET: usize = 50_000;

/// A copy of the second of a program's entry points, unless nothing could be taken out of it.
///
/// `summaries` are the linker's, and only `current` knows the functions that later passes have added.
pub(super) fn from_entry(
    module: &mut Module,
    [summaries, current]: [&Summaries; 2],
    formulas: &mut Formulas,
    [vertex, entry]: [Id<Function>; 2],
) -> Option<Id<Function>> {
    let mut hoister = Hoister {
        summaries,
        formulas,
        changing: changing_statics(module, current, entry),
        of_vertex_stage: FxHashSet::from_iter(current.reach(module, &[vertex]).0),
        statics: FxHashMap::default(),
        copies: FxHashMap::default(),
        in_vain: FxHashSet::default(),
        budget: BUDGET,
    };
    // Copies are written within another function, which is never added.
    let code = Builder::new(module, "", fxport_ir::Type::Void, Default::default());
    Some(hoister.copy(&code, entry, Vec::new()).function).filter(|&copy| copy != entry)
}

/// The statics that are written apart from their initialisers, which are the entry point's first stores to them.
fn changing_statics(
    module: &Module,
    summaries: &Summaries,
    entry: Id<Function>,
) -> FxHashSet<Id<Global>> {
    let (mut changing, mut initialised) = (FxHashSet::default(), FxHashSet::default());
    for function in summaries.reach(module, &[entry]).0 {
        if summaries.of(module, function).has_effects {
            module.walk_block(&module.functions[function].body, &mut |_, expr| {
                module.for_each_written(expr, |root| {
                    if let ExprKind::Global(global) = *root
                        && (function != entry || !initialised.insert(global))
                    {
                        changing.insert(global);
                    }
                });
            });
        }
    }
    changing
}

struct Hoister<'a> {
    summaries: &'a Summaries,
    formulas: &'a mut Formulas,
    changing: FxHashSet<Id<Global>>,
    of_vertex_stage: FxHashSet<Id<Function>>,
    statics: FxHashMap<Id<Global>, Known>,
    /// By a function and what is known of its arguments.
    copies: FxHashMap<(Id<Function>, Vec<Option<Known>>), Copied>,
    /// Copies that saved nothing. None is tried again with other constants, which in an unrolled loop is mostly waste.
    in_vain: FxHashSet<Attempt>,
    budget: usize,
}

/// A function, and what is known of its arguments. Of a constant, that is only that it is one.
type Attempt = (Id<Function>, Vec<Option<Option<Known>>>);

#[derive(Clone, Copy)]
struct Copied {
    /// The function itself, if a copy would save nothing.
    function: Id<Function>,
    /// How many operations it no longer does, with those of its callees.
    saved: usize,
    reads_parameters: bool,
    result: Option<Known>,
}

impl Hoister<'_> {
    /// The copy that knows its arguments if that saves more, and else the one that all calls share.
    fn best_copy(
        &mut self,
        code: &Builder,
        function: Id<Function>,
        arguments: Vec<Option<Known>>,
    ) -> Copied {
        let shared = self.copy(code, function, Vec::new());
        let helps = |known: &Known| shared.reads_parameters || !self.is_constant(*known);
        if !arguments.iter().flatten().any(helps) {
            return shared;
        }
        let pattern = |known: &Option<Known>| {
            known.map(|known| Some(known).filter(|_| !self.is_constant(known)))
        };
        let attempt = (function, arguments.iter().map(pattern).collect());
        if self.in_vain.contains(&attempt) {
            return shared;
        }
        let own = self.copy(code, function, arguments);
        if own.saved > shared.saved {
            return own;
        }
        self.in_vain.extend(own.result.is_none().then_some(attempt));
        Copied {
            result: own.result,
            ..shared
        }
    }

    fn copy(
        &mut self,
        code: &Builder,
        function: Id<Function>,
        arguments: Vec<Option<Known>>,
    ) -> Copied {
        let key = (function, arguments);
        if let Some(&known) = self.copies.get(&key) {
            return known;
        }
        let mut outcome = Copied {
            function,
            saved: 0,
            reads_parameters: false,
            result: None,
        };
        let size = self.summaries.of(&code.read(), function).own_size;
        let Some(budget) = self.budget.checked_sub(size + 1) else {
            return outcome;
        };
        self.budget = budget;
        let source = clone_function(&code.read().functions[function]);
        let given = source.arguments.iter().zip(&key.1);
        let locals = given
            .filter_map(|(argument, known)| Some((argument.local, (*known)?)))
            .collect();
        let (copy, ()) = code.within(source, || {
            let (values, stored) = Default::default();
            let mut walk = Walk {
                hoister: self,
                outcome: &mut outcome,
                locals,
                values,
                stored,
                branches: 0,
                has_returned: false,
            };
            with_stack(|| walk.function(code));
            dead_code::remove_unread(code, self.summaries);
        });
        outcome.function = if outcome.saved > 0 { copy } else { function };
        *self.copies.entry(key).or_insert(outcome)
    }

    fn is_constant(&self, known: Known) -> bool {
        matches!(known, Known::Formula(formula) if self.formulas.is_constant(formula))
    }
}

struct Walk<'a, 'h> {
    hoister: &'a mut Hoister<'h>,
    outcome: &'a mut Copied,
    locals: FxHashMap<Id<Local>, Known>,
    /// What is known of the expressions that have been rewritten and not yet used, the latest last.
    values: Vec<Option<Known>>,
    /// The locals that the enclosing branches have set.
    stored: Vec<Id<Local>>,
    /// How many branches and loops enclose this point.
    branches: u32,
    has_returned: bool,
}

impl Rewrite for Walk<'_, '_> {
    fn expression(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        let (rebuilt, known) = self.value(code, id);
        self.values.push(known);
        rebuilt
    }

    fn statement(&mut self, code: &Builder, statement: Statement) {
        match statement {
            Statement::Declare(local, value) => {
                let (value, known) = value.map(|value| self.value(code, value)).unzip();
                self.set(local, known.flatten());
                code.push(Statement::Declare(local, value));
            }
            Statement::Evaluate(root)
                if let ExprKind::Assign { place, value } = code.kind(root) =>
            {
                let (value, known) = self.value(code, value);
                self.store(&code.read(), place, known);
                code.assign(place, value);
            }
            Statement::Return(Some(value)) => {
                let (value, known) = self.value(code, value);
                let is_only =
                    !std::mem::replace(&mut self.has_returned, true) && self.branches == 0;
                self.outcome.result = known.filter(|_| is_only);
                code.push(Statement::Return(Some(value)));
            }
            Statement::Loop(ref inner) => {
                // A round may see what an earlier one has stored.
                for block in [&inner.start, &inner.body, &inner.step] {
                    code.read()
                        .locals_written(block)
                        .into_iter()
                        .for_each(|local| self.set(local, None));
                }
                self.in_branches(code, statement);
            }
            Statement::If { .. } | Statement::Switch { .. } => self.in_branches(code, statement),
            _ => self.statement_parts(code, statement),
        }
        self.values.clear();
    }

    /// What a block sets is not known after it, unless it is sure to run.
    fn block(&mut self, code: &Builder, block: Vec<Statement>) -> Vec<Statement> {
        let first = self.stored.len();
        let block = code.block(|| {
            with_stack(|| {
                block
                    .into_iter()
                    .for_each(|statement| self.statement(code, statement))
            })
        });
        if self.branches > 0 {
            self.stored
                .drain(first..)
                .for_each(|local| _ = self.locals.remove(&local));
        }
        block
    }
}

impl Walk<'_, '_> {
    fn in_branches(&mut self, code: &Builder, statement: Statement) {
        self.branches += 1;
        self.statement_parts(code, statement);
        self.branches -= 1;
    }

    fn set(&mut self, local: Id<Local>, known: Option<Known>) {
        self.stored.push(local);
        match known {
            Some(known) => self.locals.insert(local, known),
            None => self.locals.remove(&local),
        };
    }

    fn store(&mut self, module: &Module, place: Id<Expr>, known: Option<Known>) {
        let known = known.filter(|_| module.expressions[place].kind.base().is_none());
        match (module.root(place), known) {
            (&ExprKind::Local(local), _) => self.set(local, known),
            (&ExprKind::Global(global), Some(known))
                if self.branches == 0 && !self.hoister.changing.contains(&global) =>
            {
                self.hoister.statics.insert(global, known);
            }
            _ => {}
        }
    }

    /// The expression that replaces `id`, and what is known of it.
    fn value(&mut self, code: &Builder, id: Id<Expr>) -> (Id<Expr>, Option<Known>) {
        let (rebuilt, known, is_operation) = match code.kind(id) {
            // An expression's range covers all its uses, so a copy must not share its reads with the vertex stage.
            ExprKind::Local(local)
                if self
                    .hoister
                    .of_vertex_stage
                    .contains(&self.outcome.function) =>
            {
                let read = code.read().expressions[id].clone();
                let read = code.module().expressions.add(read);
                (read, self.locals.get(&local).copied(), false)
            }
            ExprKind::Local(local) => (id, self.locals.get(&local).copied(), false),
            ExprKind::Global(global) if let Some(&known) = self.hoister.statics.get(&global) => {
                (id, Some(known), true)
            }
            ExprKind::Call(function, operands) => {
                let (call, known) = self.call(code, function, operands);
                (call, known, true)
            }
            _ => {
                let (rebuilt, known) = self.operation(code, id);
                (rebuilt, known, true)
            }
        };
        self.outcome.reads_parameters |=
            known.is_some_and(|known| !self.hoister.is_constant(known));
        let uniform = match known {
            Some(Known::Formula(formula)) => self.hoister.formulas.uniform(code, formula),
            _ => None,
        };
        self.outcome.saved += usize::from(uniform.is_some() && is_operation);
        (uniform.unwrap_or(rebuilt), known)
    }

    fn operation(&mut self, code: &Builder, id: Id<Expr>) -> (Id<Expr>, Option<Known>) {
        let first = self.values.len();
        let rebuilt = self.operands(code, id);
        let operands: SmallVec<[_; 4]> = self.values.drain(first..).collect();
        let formulas = &mut *self.hoister.formulas;
        if let Some(all) = operands
            .iter()
            .copied()
            .collect::<Option<SmallVec<[_; 4]>>>()
        {
            return (rebuilt, formulas.of(&code.read(), id, &all));
        }
        // As in fxc, a division by a parameter is a product with its reciprocal.
        if let [_, Some(Known::Formula(divisor))] = operands[..]
            && let ExprKind::Binary(BinaryOp::Divide, dividend, _) = code.kind(rebuilt)
            && let Some(reciprocal) = formulas.reciprocal(divisor)
            && let Some(factor) = formulas.uniform(code, reciprocal)
        {
            self.outcome.saved += 1;
            return (code.multiply(dividend, factor), None);
        }
        (rebuilt, None)
    }

    fn call(
        &mut self,
        code: &Builder,
        function: Id<Function>,
        mut operands: Operands,
    ) -> (Id<Expr>, Option<Known>) {
        let is_input = |position: usize| {
            code.read().functions[function].arguments[position].direction == Direction::In
        };
        let mut arguments = vec![None; operands.len()];
        for position in (0..operands.len()).filter(|&position| is_input(position)) {
            (operands[position], arguments[position]) =
                with_stack(|| self.value(code, operands[position]));
        }
        let copy = self.hoister.best_copy(code, function, arguments);
        let mut acts = self
            .hoister
            .summaries
            .of(&code.read(), function)
            .has_effects;
        for position in (0..operands.len()).filter(|&position| !is_input(position)) {
            self.store(&code.read(), operands[position], None);
            acts = true;
        }
        // Calls that nest may multiply this, so it is kept from overflowing.
        self.outcome.saved = (self.outcome.saved + copy.saved).min(usize::MAX / 4);
        self.outcome.reads_parameters |= copy.reads_parameters;
        (
            code.call(copy.function, &operands),
            copy.result.filter(|_| !acts),
        )
    }
}
