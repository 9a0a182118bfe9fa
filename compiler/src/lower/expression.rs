//! Lowers expressions, folding those whose operands are all known.

use smallvec::SmallVec;

use super::Body;
use super::term::{Term, scalar_of};
use crate::ir::{BinaryOp, Expr, ExprKind, Id, Math, Scalar, Type, with_stack};

/// Every so many levels, a value gets a name. naga's writers recurse over an unnamed one and put each level in
/// parentheses, of which Metal's compiler takes 256.
const LEVELS_BETWEEN_NAMES: u32 = 48;

impl<'a> Body<'a> {
    pub(super) fn expression(&self, id: Id<Expr>) -> Term<'a> {
        let depth = self.depth.get() + 1;
        self.depth.set(depth);
        let term = self.value(id);
        self.depth.set(depth - 1);
        if depth.is_multiple_of(LEVELS_BETWEEN_NAMES) { self.named("value", term) } else { term }
    }

    #[inline]
    fn value(&self, id: Id<Expr>) -> Term<'a> {
        let expr = &self.module.expressions[id];
        match expr.kind {
            _ if !self.spend_on(expr.ty, expr.span) => self.filled(expr.ty, 0.0),
            ExprKind::Constant(ref value) => self.constant(expr.ty, value),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Member(..)
            | ExprKind::Index(..)
            | ExprKind::Swizzle(..) => self.load(self.place(id)),
            _ => with_stack(|| self.operation(expr)),
        }
    }

    fn operation(&self, expr: &'a Expr) -> Term<'a> {
        match expr.kind {
            // `(int)floor(x)` has nothing left to truncate.
            ExprKind::Convert(operand)
                if scalar_of(expr.ty) != Scalar::Bool
                    && matches!(
                        self.module.expressions[operand].kind,
                        ExprKind::Math(Math::Sign | Math::Floor | Math::Ceil | Math::Round | Math::Trunc, _)
                    ) =>
            {
                self.expression(operand).retyped(expr.ty)
            }
            ExprKind::Convert(operand) => {
                self.convert(self.expression(operand), scalar_of(expr.ty)).retyped(expr.ty)
            }
            ExprKind::Construct(ref parts) => self.construct(expr.ty, &self.operands(parts)),
            ExprKind::Unary(op, operand) => {
                let operand = self.expression(operand);
                self.fold(expr, &[operand]).unwrap_or_else(|| self.unary(op, operand))
            }
            ExprKind::Binary(op, left, right) => self.binary_expression(expr, op, left, right),
            ExprKind::Select { condition, accept, reject } => {
                self.conditional(expr, condition, accept, reject)
            }
            ExprKind::Math(function, ref operands) => {
                let operands = self.operands(operands);
                let folded = if function == Math::Noise { None } else { self.fold(expr, &operands) };
                folded.unwrap_or_else(|| self.math(function, expr.ty, &operands, expr.span))
            }
            ExprKind::Sample(ref sample) => self.sample(sample, expr.span),
            ExprKind::Call(function, ref operands) => self.call(function, operands, expr.span),
            ExprKind::Assign { place, value } => {
                let place = self.place(place);
                let outer = self.target.replace(Some(place));
                let value = self.expression(value);
                self.target.set(outer);
                self.store(place, value, expr.span);
                value
            }
            ExprKind::Target => self.load(self.target.get().expect("`Target` lies in an `Assign`")),
            ExprKind::PostStep(place, step) => {
                let place = self.place(place);
                let old = self.load(place);
                let number = self.convert(old, old.scalar().max(Scalar::Int));
                let op = if step > 0 { BinaryOp::Add } else { BinaryOp::Subtract };
                let new = self.binary(op, number.ty, number, self.float(1.0));
                self.store(place, self.convert(new, old.scalar()), expr.span);
                old
            }
            ExprKind::Sequence(first, second) => {
                self.expression(first);
                self.expression(second)
            }
            _ => unreachable!("`expression` handles constants and places"),
        }
    }

    fn operands(&self, operands: &[Id<Expr>]) -> SmallVec<[Term<'a>; 4]> {
        operands.iter().map(|&operand| self.expression(operand)).collect()
    }

    /// The value of an operation on constants.
    pub(super) fn fold(&self, expr: &Expr, operands: &[Term<'a>]) -> Option<Term<'a>> {
        let values: SmallVec<[&[f64]; 3]> =
            operands.iter().map(|term| term.known()).collect::<Option<_>>()?;
        let value = crate::eval::operate(self.module, expr, &values)?;
        let folded = self.constant(expr.ty, self.output.arena.alloc_slice_copy(&value));
        Some(folded.pinned(operands.iter().any(|term| term.is_pinned())))
    }

    fn binary_expression(&self, expr: &Expr, op: BinaryOp, left: Id<Expr>, right: Id<Expr>) -> Term<'a> {
        let left = self.expression(left);
        let is_logical = matches!(op, BinaryOp::And | BinaryOp::Or);
        if is_logical && left.is_all(|flag| (flag != 0.0) == (op == BinaryOp::Or)) {
            self.run_for_effects(right);
            return left;
        }
        let before = self.unskippable.get();
        let right = self.expression(right);
        match self.fold(expr, &[left, right]) {
            Some(folded) => folded,
            None if is_logical && expr.ty == Type::BOOL && before == self.unskippable.get() => {
                self.short_circuit(op, left, right)
            }
            None => self.binary(op, expr.ty, left, right),
        }
    }

    fn conditional(&self, expr: &Expr, condition: Id<Expr>, accept: Id<Expr>, reject: Id<Expr>) -> Term<'a> {
        let condition = self.expression(condition);
        let chosen = if condition.is_all(|flag| flag != 0.0) {
            let chosen = self.expression(accept);
            self.run_for_effects(reject);
            chosen
        } else if condition.is_all(|flag| flag == 0.0) {
            self.run_for_effects(accept);
            self.expression(reject)
        } else {
            let (accept, reject) = (self.expression(accept), self.expression(reject));
            let folded = self.fold(expr, &[condition, accept, reject]);
            return folded.unwrap_or_else(|| self.select(condition, accept, reject));
        };
        chosen.pinned(chosen.is_pinned() || condition.is_pinned())
    }

    /// Lowers an expression whose value nothing needs, if it does anything else.
    pub(super) fn run_for_effects(&self, expr: Id<Expr>) {
        if self.unit.has_effects(expr) {
            self.expression(expr);
        }
    }
}
