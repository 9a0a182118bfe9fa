//! Operators, with the guards that give them Direct3D 9's meaning.
//!
//! A division is guarded on its divisor alone: zero becomes a tiny number, so 0/0 is 0 and x/0 is huge but
//! finite. That costs two instructions, and none for each pixel if the divisor is uniform.

use naga::{BinaryOperator, Expression, Literal, MathFunction, Statement, UnaryOperator};

use super::term::{Form, Sign, Term, has_rows, vector};
use super::types::vector_size;
use super::{Body, Handle};
use crate::ir::{BinaryOp, Scalar, Type, UnaryOp};

/// Stands in for a divisor of zero: 2⁻¹⁰⁰, which leaves room for dividends up to 2²⁸.
static TINY: [f64; 1] = [1.0 / (1_u128 << 100) as f64];
static HUGE: [f64; 1] = [f32::MAX as f64];

impl<'a> Body<'a> {
    pub(super) fn tiny(&self) -> Term<'a> {
        static NAME: &str = "TINY";
        Term::from_numbers(Type::FLOAT, &TINY).called(NAME)
    }

    pub(super) fn huge(&self) -> Term<'a> {
        static NAME: &str = "HUGE";
        Term::from_numbers(Type::FLOAT, &HUGE).called(NAME)
    }

    pub(super) fn unary(&self, op: UnaryOp, operand: Term<'a>) -> Term<'a> {
        self.by_rows(operand.ty, [operand], |[row]| {
            let op = match op {
                UnaryOp::Negate => UnaryOperator::Negate,
                UnaryOp::Not => UnaryOperator::LogicalNot,
                UnaryOp::BitNot => {
                    let expr = self.bits(row);
                    let flipped = self.emit(Expression::Unary { op: UnaryOperator::BitwiseNot, expr });
                    return Term::computed(row.ty, self.cast(flipped, naga::Scalar::F32));
                }
            };
            self.compute(row.ty, Expression::Unary { op, expr: self.handle(row) })
        })
    }

    pub fn negate(&self, operand: Term<'a>) -> Term<'a> {
        self.unary(UnaryOp::Negate, operand)
    }

    pub fn not(&self, condition: Term<'a>) -> Term<'a> {
        match condition.known() {
            Some(&[number]) => self.filled(condition.ty, 1.0 - number),
            _ => self.unary(UnaryOp::Not, condition),
        }
    }

    pub(super) fn binary(&self, op: BinaryOp, ty: Type, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        if let Some(simpler) =
            self.simplify(op, ty, left, right).or_else(|| self.simplify(op, ty, right, left))
        {
            return simpler;
        }
        let matrices = [left, right].map(|side| has_rows(side.shape()));
        let native = match (op, matrices) {
            (BinaryOp::Add, [true, true]) => Some(BinaryOperator::Add),
            (BinaryOp::Subtract, [true, true]) => Some(BinaryOperator::Subtract),
            (BinaryOp::Multiply, [true, false] | [false, true]) => Some(BinaryOperator::Multiply),
            _ => None,
        };
        if let Some(op) = native {
            return self
                .compute(ty, Expression::Binary { op, left: self.handle(left), right: self.handle(right) });
        }
        self.by_rows(ty, [left, right], |[left, right]| match op {
            BinaryOp::Divide if left.scalar().is_integer() => self.divide_integers(left, right),
            BinaryOp::Divide => self.divide(left, right),
            BinaryOp::Remainder => self.remainder(left, right),
            BinaryOp::BitAnd => self.bitwise(BinaryOperator::And, left, right),
            BinaryOp::BitOr => self.bitwise(BinaryOperator::InclusiveOr, left, right),
            BinaryOp::BitXor => self.bitwise(BinaryOperator::ExclusiveOr, left, right),
            BinaryOp::ShiftLeft => self.bitwise(BinaryOperator::ShiftLeft, left, right),
            BinaryOp::ShiftRight => self.bitwise(BinaryOperator::ShiftRight, left, right),
            _ => self.operator(op, left, right),
        })
    }

    /// The result of a commutative operation that one constant side decides. As in fxc, whatever feeds
    /// the other side is then dead, and its samplers take no registers.
    fn simplify(&self, op: BinaryOp, ty: Type, constant: Term<'a>, other: Term<'a>) -> Option<Term<'a>> {
        constant.known()?;
        let (zero, one) = (constant.is_all(|number| number == 0.0), constant.is_all(|number| number == 1.0));
        match op {
            BinaryOp::Multiply | BinaryOp::And if zero => {
                Some(self.filled(ty, 0.0).pinned(constant.is_pinned()))
            }
            BinaryOp::Or if one => Some(constant),
            BinaryOp::And if one => Some(other),
            BinaryOp::Or if zero => Some(other),
            _ => None,
        }
    }

    /// An operator of scalars and vectors, without a guard.
    pub fn operator(&self, op: BinaryOp, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        let width = left.width().max(right.width());
        let ty = vector(if op.is_comparison() { Scalar::Bool } else { left.scalar() }, width);
        if let Some(folded) = self.fold_operator(op, ty, left, right) {
            return folded;
        }
        let is_square =
            matches!((left.form, right.form), (Form::Computed(a, _), Form::Computed(b, _)) if a == b);
        let (low, high) = (left.sign().min(right.sign()), left.sign().max(right.sign()));
        let (operator, sign) = match op {
            BinaryOp::Add => (BinaryOperator::Add, if low == Sign::Any { low } else { high }),
            BinaryOp::Subtract => (BinaryOperator::Subtract, Sign::Any),
            BinaryOp::Multiply if is_square => (BinaryOperator::Multiply, low.max(Sign::NonNegative)),
            BinaryOp::Multiply => (BinaryOperator::Multiply, low),
            BinaryOp::Divide => (BinaryOperator::Divide, low),
            BinaryOp::Remainder => (BinaryOperator::Modulo, left.sign().min(Sign::NonNegative)),
            BinaryOp::Less => (BinaryOperator::Less, Sign::Any),
            BinaryOp::LessEqual => (BinaryOperator::LessEqual, Sign::Any),
            BinaryOp::Greater => (BinaryOperator::Greater, Sign::Any),
            BinaryOp::GreaterEqual => (BinaryOperator::GreaterEqual, Sign::Any),
            BinaryOp::Equal => (BinaryOperator::Equal, Sign::Any),
            BinaryOp::NotEqual => (BinaryOperator::NotEqual, Sign::Any),
            BinaryOp::And => (BinaryOperator::And, Sign::Any),
            BinaryOp::Or => (BinaryOperator::InclusiveOr, Sign::Any),
            _ => unreachable!("bit operations go through `bitwise`"),
        };
        // Of naga's operators, only the product takes a vector and a scalar.
        let side = |term| self.handle(if op == BinaryOp::Multiply { term } else { self.spread(term, width) });
        self.compute(ty, Expression::Binary { op: operator, left: side(left), right: side(right) })
            .signed(sign)
    }

    /// Folds arithmetic on the constants that generated code meets, or that rows of matrices turn out to be.
    fn fold_operator(&self, op: BinaryOp, ty: Type, left: Term<'a>, right: Term<'a>) -> Option<Term<'a>> {
        let (first, second) = (left.known()?, right.known()?);
        let operate: fn(f64, f64) -> f64 = match op {
            BinaryOp::Add => |a, b| a + b,
            BinaryOp::Subtract => |a, b| a - b,
            BinaryOp::Multiply => |a, b| a * b,
            BinaryOp::Divide => |a, b| a / b,
            _ => return None,
        };
        let lane = |index: usize| operate(first[index % first.len()], second[index % second.len()]);
        Some(Term::from_numbers(
            ty,
            self.output.arena.alloc_slice_fill_with(first.len().max(second.len()), lane),
        ))
    }

    /// `&&` or `||` of scalars. WGSL may skip the right side, so it must be harmless to skip.
    pub(super) fn short_circuit(&self, op: BinaryOp, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        if left.known().or(right.known()).is_some() {
            return self.binary(op, Type::BOOL, left, right);
        }
        let op = if op == BinaryOp::And { BinaryOperator::LogicalAnd } else { BinaryOperator::LogicalOr };
        self.compute(
            Type::BOOL,
            Expression::Binary { op, left: self.handle(left), right: self.handle(right) },
        )
    }

    pub fn add(&self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        self.operator(BinaryOp::Add, left, right)
    }

    pub fn subtract(&self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        self.operator(BinaryOp::Subtract, left, right)
    }

    pub fn multiply(&self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        self.operator(BinaryOp::Multiply, left, right)
    }

    /// Guarded.
    pub fn divide(&self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        self.operator(BinaryOp::Divide, left, self.nonzero(right))
    }

    /// Replaces zeros with a tiny number.
    pub(super) fn nonzero(&self, value: Term<'a>) -> Term<'a> {
        let is_zero = |number: f64| (number as f32).abs() < f32::MIN_POSITIVE;
        match (value.known(), value.sign()) {
            (_, Sign::Positive) => value,
            (Some(_), _) if value.is_all(|number| !is_zero(number)) => value,
            (Some(numbers), _) => {
                let guarded = numbers.iter().map(|&number| if is_zero(number) { TINY[0] } else { number });
                Term::from_numbers(value.ty, self.output.arena.alloc_slice_fill_iter(guarded))
            }
            (None, Sign::NonNegative) => self.max(value, self.tiny()),
            (None, Sign::Any) => self.helper("nonzero", [("x", value)], value.ty, |body, [x]| {
                body.select(body.operator(BinaryOp::Equal, x, body.float(0.0)), body.tiny(), x)
            }),
        }
    }

    fn divide_integers(&self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        let width = left.width().max(right.width());
        let ty = vector(left.scalar(), width);
        let sign = left.sign().min(right.sign()).min(Sign::NonNegative);
        if right.is_all(|number| number.abs().log2().fract() == 0.0) {
            return self.builtin(MathFunction::Trunc, ty, &[self.divide(left, right)]).signed(sign);
        }
        let arguments = [("a", self.spread(left, width)), ("b", self.spread(self.nonzero(right), width))];
        let quotient = self.helper("divide_whole", arguments, ty, |body, [a, b]| {
            // A GPU's 6 / 3 may be 1.9999999, so round to nearest and step back if that overshoots.
            let nearest = body.builtin(MathFunction::Round, ty, &[body.operator(BinaryOp::Divide, a, b)]);
            let nearest = body.named("nearest", nearest);
            let overshoots =
                body.operator(BinaryOp::Greater, body.abs(body.multiply(nearest, b)), body.abs(a));
            let back = body.subtract(nearest, body.builtin(MathFunction::Sign, ty, &[nearest]));
            body.select(overshoots, back, nearest)
        });
        quotient.signed(sign)
    }

    fn remainder(&self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        let divisor = self.nonzero(right);
        if !left.scalar().is_integer() {
            return self.operator(BinaryOp::Remainder, left, divisor);
        }
        let whole = self.divide_integers(left, divisor.signed(Sign::Positive));
        self.subtract(left, self.multiply(divisor, whole)).signed(left.sign().min(Sign::NonNegative))
    }

    fn bitwise(&self, op: BinaryOperator, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        let first = self.bits(left);
        let second = if matches!(op, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight) {
            // WGSL rejects a constant count of 32 or more.
            let count = self.bits(right.retyped(vector(Scalar::Int, right.width())));
            let (left, right) =
                (self.cast(count, naga::Scalar::U32), self.splat(self.unsigned(31), right.width()));
            self.emit(Expression::Binary { op: BinaryOperator::And, left, right })
        } else {
            self.bits(right)
        };
        let result = self.emit(Expression::Binary { op, left: first, right: second });
        Term::computed(left.ty, self.cast(result, naga::Scalar::F32))
    }

    /// Whole floats as 32-bit integers.
    pub(super) fn bits(&self, value: Term<'a>) -> Handle {
        let is_unsigned = value.scalar() == Scalar::Uint;
        let target = if is_unsigned { naga::Scalar::U32 } else { naga::Scalar::I32 };
        let Some(numbers) = value.known() else { return self.cast(self.handle(value), target) };
        let literal = |&number: &f64| {
            let bits = number as i64;
            self.emit(Expression::Literal(if is_unsigned {
                Literal::U32(bits as u32)
            } else {
                Literal::I32(bits as i32)
            }))
        };
        if let [only] = numbers {
            return literal(only);
        }
        let components = numbers.iter().map(literal).collect();
        self.emit(Expression::Compose { ty: self.output.vector_type(target, numbers.len()), components })
    }

    fn splat(&self, value: Handle, width: usize) -> Handle {
        if width == 1 { value } else { self.emit(Expression::Splat { size: vector_size(width), value }) }
    }

    /// `?:` on values of any type. Scalar sides are spread to fit.
    pub fn select(&self, condition: Term<'a>, accept: Term<'a>, reject: Term<'a>) -> Term<'a> {
        if let Type::Numeric(..) = accept.ty {
            let ty = if accept.width() < reject.width() { reject.ty } else { accept.ty };
            return self.by_rows(ty, [condition, accept, reject], |[condition, accept, reject]| {
                let width = accept.width().max(reject.width());
                let side = |term| self.handle(self.spread(term, width));
                let select = Expression::Select {
                    reject: side(reject),
                    accept: side(accept),
                    condition: self.handle(condition),
                };
                self.compute(vector(accept.scalar(), width), select).signed(accept.sign().min(reject.sign()))
            });
        }
        let condition = self.handle(condition);
        let mut chosen = Term::from_numbers(accept.ty, &[]);
        if self.unit.has_numbers(accept.ty) {
            let pointer = self.variable("chosen", accept.ty);
            let store =
                |term| self.block(|| self.push(Statement::Store { pointer, value: self.handle(term) })).0;
            self.push(Statement::If { condition, accept: store(accept), reject: store(reject) });
            chosen = self.compute(accept.ty, Expression::Load { pointer });
        }
        if accept.objects.is_empty() {
            return chosen;
        }
        let options = self.output.arena.alloc([reject.objects, accept.objects]);
        chosen.holding(self.choice(self.cast(condition, naga::Scalar::U32), options))
    }
}
