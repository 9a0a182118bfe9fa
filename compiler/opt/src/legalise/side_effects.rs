//! Moves stores, discards and calls with side effects out of expressions and into statements of their own.
//!
//! Each `out` operand becomes a whole local that no other operand of its call names, so it can be a pointer.

use fxport_ir::{
    BinaryOp, Builder, Direction, Expr, ExprKind, Function, Id, Math, Module, Operands, Rewrite,
    Scalar, Statement, Storage, Type, UnaryOp, with_stack,
};
use smallvec::SmallVec;

use super::Code;
use crate::contents::Kinds;
use crate::summary::Summaries;

pub(super) fn run(all: &mut Code) {
    let summaries = all.summaries;
    // A function cannot be summarised while it is being changed, nor afterwards by what it used to do.
    all.functions
        .iter()
        .for_each(|&id| _ = summaries.of(all.module, id));
    all.edit(|code| {
        Hoister {
            summaries,
            targets: Vec::new(),
        }
        .function(code)
    });
}

struct Hoister<'a> {
    summaries: &'a Summaries,
    /// The places of the assignments under way.
    targets: Vec<Id<Expr>>,
}

impl Rewrite for Hoister<'_> {
    /// Gives an expression without side effects.
    fn expression(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        let module = code.read();
        if self.is_left_alone(&module, id) {
            return id;
        }
        let expr = &module.expressions[id];
        let (acts, ty) = (self.summaries.acts(&module, expr), expr.ty);
        match expr.kind {
            ExprKind::Target => return *self.targets.last().expect("`Target` lies in an `Assign`"),
            ExprKind::Sequence(first, second) => {
                drop(module);
                self.perform(code, first);
                return with_stack(|| self.expression(code, second));
            }
            _ => drop(module),
        }
        if !acts {
            return self.in_order(code, id);
        }
        with_stack(|| match code.kind(id) {
            ExprKind::Assign { place, value } => self.assign(code, place, value, true),
            ExprKind::PostStep(place, step) => {
                let place = self.place(code, place, true);
                let old = code.define("old", place);
                self.step(code, place, step);
                old
            }
            ExprKind::Call(function, operands) if ty != Type::Void => {
                self.call(code, function, operands, |call| code.define("result", call))
            }
            _ => {
                self.perform(code, id);
                code.constant(Type::Void, &[])
            }
        })
    }

    fn statement(&mut self, code: &Builder, statement: Statement) {
        match statement {
            Statement::Evaluate(expr) if self.is_plain_store(&code.read(), expr) => {
                code.push(statement)
            }
            Statement::Evaluate(expr) => self.perform(code, expr),
            Statement::Declare(local, Some(value)) => {
                let value = self.last_value(code, value);
                code.push(Statement::Declare(local, Some(value)));
            }
            Statement::Return(Some(value)) => {
                let value = self.last_value(code, value);
                code.push(Statement::Return(Some(value)));
            }
            _ => self.statement_parts(code, statement),
        }
    }
}

impl Hoister<'_> {
    /// Whether an expression only stores what has no side effects, as most statements do.
    fn is_plain_store(&self, module: &Module, root: Id<Expr>) -> bool {
        let ExprKind::Assign { place, value } = module.expressions[root].kind else {
            return false;
        };
        self.is_left_alone(module, place) && self.is_left_alone(module, value)
    }

    fn is_left_alone(&self, module: &Module, id: Id<Expr>) -> bool {
        let kinds = self.summaries.contents.of(module, id).kinds;
        !kinds.intersects(Kinds::ACTION | Kinds::CALL)
            && !kinds.contains(Kinds::STAGE_BOUND | Kinds::LOGIC)
    }

    /// Writes the side effects of an expression whose value nothing needs.
    fn perform(&mut self, code: &Builder, id: Id<Expr>) {
        with_stack(|| match code.kind(id) {
            ExprKind::Assign { place, value } => _ = self.assign(code, place, value, false),
            ExprKind::PostStep(place, step) => {
                let place = self.place(code, place, false);
                self.step(code, place, step);
            }
            ExprKind::Call(function, operands) => {
                self.call(code, function, operands, |call| {
                    code.push(Statement::Evaluate(call))
                });
            }
            ExprKind::Math(Math::Clip, operands) => {
                let value = self.expression(code, operands[0]);
                let negative = choice_of_sign(code, value).unwrap_or_else(|| {
                    code.binary(BinaryOp::Less, value, code.filled(code.type_of(value), 0.0))
                });
                let any = if code.type_of(negative) == Type::BOOL {
                    negative
                } else {
                    code.math(Math::Any, &[negative])
                };
                let span = code.read().expressions[id].span;
                code.when(any, || code.push(Statement::Discard(span)));
            }
            ExprKind::Sequence(first, second) => [first, second]
                .into_iter()
                .for_each(|it| self.perform(code, it)),
            _ => _ = self.expression(code, id),
        });
    }

    /// The last thing that a statement evaluates may stay a call, if nothing has to be copied back after it.
    fn last_value(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        let ExprKind::Call(function, operands) = code.kind(id) else {
            return self.expression(code, id);
        };
        let copies_back = (0..operands.len())
            .any(|position| self.needs_copy(code, function, &operands, position));
        if copies_back {
            self.expression(code, id)
        } else {
            self.call(code, function, operands, |call| call)
        }
    }

    fn in_order(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        let before = code.read().expressions[id].kind.operands();
        let mut operands = before.clone();
        self.each_in_order(code, &mut operands, |hoister, _, operand| {
            (hoister.expression(code, operand), true)
        });
        // WGSL may skip the right side of `&&` and `||`, which would spoil the gradients of neighbouring pixels.
        let is_logical = matches!(
            code.read().expressions[id].kind,
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..)
        );
        if is_logical
            && self
                .summaries
                .of_block(&code.read(), &[Statement::Evaluate(operands[1])])
                .takes_gradients
        {
            operands[1] = code.define("test", operands[1]);
        }
        if operands == before {
            id
        } else {
            code.with_operands(id, &operands)
        }
    }

    /// Evaluates operands in turn, and saves each value that a later operand's statements could change.
    /// `evaluate` also says whether its result is a value, and not a place.
    fn each_in_order(
        &mut self,
        code: &Builder,
        operands: &mut [Id<Expr>],
        mut evaluate: impl FnMut(&mut Self, usize, Id<Expr>) -> (Id<Expr>, bool),
    ) {
        let mut ends = SmallVec::<[Option<usize>; 4]>::new();
        for (position, operand) in operands.iter_mut().enumerate() {
            let (result, is_value) = with_stack(|| evaluate(self, position, *operand));
            *operand = result;
            ends.push(is_value.then(|| code.function().body.len()));
        }
        let last = code.function().body.len();
        for (operand, end) in operands.iter_mut().zip(ends).rev() {
            if let Some(end) = end.filter(|&end| end < last && may_change(code, *operand)) {
                let local = code.add_local("before", code.type_of(*operand), false);
                code.function()
                    .body
                    .insert(end, Statement::Declare(local, Some(*operand)));
                *operand = code.local(local);
            }
        }
    }

    /// Evaluates a place's indices. With `is_kept`, the place stays the same whatever is stored afterwards.
    fn place(&mut self, code: &Builder, id: Id<Expr>, is_kept: bool) -> Id<Expr> {
        let kind = code.kind(id);
        let Some(base) = kind.base() else { return id };
        let mut operands = kind.operands();
        if let ExprKind::Index(_, index) = kind {
            let is_kept = is_kept || self.summaries.has_effects(&code.read(), base);
            let index = self.expression(code, index);
            operands[0] = if is_kept && may_change(code, index) {
                code.define("index", index)
            } else {
                index
            };
        }
        *operands.last_mut().expect("a part has a base") =
            with_stack(|| self.place(code, base, is_kept));
        if operands == kind.operands() {
            id
        } else {
            code.with_operands(id, &operands)
        }
    }

    fn assign(
        &mut self,
        code: &Builder,
        place: Id<Expr>,
        value: Id<Expr>,
        is_needed: bool,
    ) -> Id<Expr> {
        let is_index = |_, expr: &Expr| matches!(expr.kind, ExprKind::Index(..));
        let is_indexed = code.read().any(place, &mut { is_index });
        let is_kept = is_indexed && self.summaries.has_effects(&code.read(), value);
        let place = self.place(code, place, is_kept);
        let is_whole = code.read().expressions[place].kind.base().is_none();
        self.targets.push(place);
        let mut value = if is_whole {
            self.last_value(code, value)
        } else {
            self.expression(code, value)
        };
        self.targets.pop();
        // An indexed place may not read back what was stored.
        if is_needed && is_indexed {
            value = code.define("value", value);
        }
        code.assign(place, value);
        if is_indexed { value } else { place }
    }

    fn step(&self, code: &Builder, place: Id<Expr>, step: i8) {
        let one = code.filled(Type::scalar(code.numeric(place).0), 1.0);
        code.assign(
            place,
            code.binary(
                if step > 0 {
                    BinaryOp::Add
                } else {
                    BinaryOp::Subtract
                },
                place,
                one,
            ),
        );
    }

    /// Whether an operand is an output that cannot be handed over as it is.
    fn needs_copy(
        &self,
        code: &Builder,
        function: Id<Function>,
        operands: &[Id<Expr>],
        position: usize,
    ) -> bool {
        let module = code.read();
        let callee = &module.functions[function];
        let is_input = |position: usize| callee.arguments[position].direction == Direction::In;
        let operand = &module.expressions[operands[position]];
        let ExprKind::Local(local) = operand.kind else {
            return !is_input(position);
        };
        let is_rival = |other: usize| {
            let is_shared = !is_input(other)
                && matches!(*module.root(operands[other]), ExprKind::Local(root) if root == local);
            other != position && is_shared
                || other > position && self.summaries.has_effects(&module, operands[other])
        };
        !is_input(position)
            && (operand.ty != callee.locals[callee.arguments[position].local].ty
                || (0..operands.len()).any(is_rival))
    }

    /// `finish` gets the call, and puts it in a statement if anything is copied back.
    fn call<T>(
        &mut self,
        code: &Builder,
        function: Id<Function>,
        given: Operands,
        finish: impl FnOnce(Id<Expr>) -> T,
    ) -> T {
        let (mut operands, mut copies) = (given.clone(), Vec::new());
        self.each_in_order(code, &mut operands, |hoister, position, operand| {
            let argument = code.read().functions[function].arguments[position].clone();
            if argument.direction == Direction::In {
                return (hoister.expression(code, operand), true);
            }
            if !hoister.needs_copy(code, function, &given, position) {
                return (operand, false);
            }
            let formal = code.read().functions[function].locals[argument.local].clone();
            let place = hoister.place(code, operand, true);
            let copy = match argument.direction {
                Direction::InOut => code.declare(
                    &formal.name,
                    formal.ty,
                    Some(code.construct(formal.ty, &[place])),
                ),
                _ => code.variable(&formal.name, formal.ty),
            };
            copies.push((place, copy));
            (copy, false)
        });
        let outcome = finish(code.call(function, &operands));
        copies.into_iter().for_each(|(place, copy)| {
            code.assign(place, code.construct(code.type_of(place), &[copy]))
        });
        outcome
    }
}

/// The condition under which the `test ? -1 : 1` of a `clip` is negative.
fn choice_of_sign(code: &Builder, value: Id<Expr>) -> Option<Id<Expr>> {
    match code.kind(value) {
        ExprKind::Convert(inner) if code.type_of(value).holds(Scalar::is_float) => {
            choice_of_sign(code, inner)
        }
        ExprKind::Select {
            condition,
            accept,
            reject,
        } => match [code.number(accept)? < 0.0, code.number(reject)? < 0.0] {
            [true, false] => Some(condition),
            [false, true] => Some(code.unary(UnaryOp::Not, condition)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a store could change an expression's value.
fn may_change(code: &Builder, id: Id<Expr>) -> bool {
    let (module, function) = (code.read(), code.function());
    module.any(id, &mut |_, expr| match expr.kind {
        ExprKind::Local(local) => function.locals[local].written,
        ExprKind::Global(global) => matches!(module.globals[global].storage, Storage::Static(_)),
        ExprKind::Call(..) => true,
        _ => false,
    })
}
