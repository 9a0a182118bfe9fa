//! Built-in functions. Each is WGSL's own wherever the operands rule out a difference from Direct3D 9.

use std::f64::consts::{FRAC_PI_2, PI};

use naga::{BinaryOperator, DerivativeAxis, Expression, MathFunction, RelationalFunction, Statement};
use smallvec::SmallVec;

use super::Body;
use super::term::{Sign, Term, has_rows, shape_of, vector};
use crate::diagnostic::Report;
use crate::effect::Stage;
use crate::ir::{BinaryOp, Math, Scalar, Shape, Type};
use crate::source::Span;

impl<'a> Body<'a> {
    pub(super) fn math(&self, function: Math, ty: Type, operands: &[Term<'a>], span: Span) -> Term<'a> {
        let operand = |index: usize| operands[index.min(operands.len() - 1)];
        let (x, y, z) = (operand(0), operand(1), operand(2));
        let term = match function {
            Math::Dot => self.dot(x, y),
            Math::Length | Math::Distance if x.width() > 1 => {
                let function =
                    if function == Math::Length { MathFunction::Length } else { MathFunction::Distance };
                self.builtin(function, ty, operands).signed(Sign::NonNegative)
            }
            Math::Length => self.abs(x),
            Math::Distance => self.abs(self.subtract(x, y)),
            Math::Normalize => self.normalize(x),
            Math::Cross => self.builtin(MathFunction::Cross, ty, operands),
            Math::Reflect => self.on_vectors(MathFunction::Reflect, operands),
            Math::Refract => self.on_vectors(MathFunction::Refract, operands),
            Math::Mul => self.product(ty, x, y),
            Math::Transpose => self.transpose(ty, x),
            Math::Determinant if has_rows(x.shape()) => self.builtin(MathFunction::Determinant, ty, operands),
            Math::Determinant => x,
            Math::Any => self.reduce(RelationalFunction::Any, x),
            Math::All => self.reduce(RelationalFunction::All, x),
            Math::Clip => {
                let negative = match x.known() {
                    Some(_) => self.filled(Type::BOOL, f64::from(!x.is_all(|number| number >= 0.0))),
                    None => {
                        let flags = Type::Numeric(Scalar::Bool, x.shape());
                        self.reduce(
                            RelationalFunction::Any,
                            self.binary(BinaryOp::Less, flags, x, self.float(0.0)),
                        )
                    }
                };
                self.discard_if(negative, span);
                Term::VOID
            }
            Math::Noise => {
                let report =
                    Report::error("`noise` cannot run in a shader").label(span, "reached from a pass");
                self.output.fail(
                    report.help("only a function that fills a texture may call it; sample that texture"),
                );
                self.float(0.0)
            }
            _ => self.by_rows(ty, [x, y, z], |rows| self.component_wise(function, &rows[..operands.len()])),
        };
        term.retyped(ty)
    }

    pub(super) fn discard_if(&self, condition: Term<'a>, span: Span) {
        self.summary.borrow_mut().depends_on_stage = true;
        if self.stage == Stage::Vertex {
            self.output.fail(
                Report::error("only a pixel shader can discard").label(span, "reached from a vertex shader"),
            );
        }
        self.push_if(condition, Statement::Kill);
    }

    fn component_wise(&self, function: Math, operands: &[Term<'a>]) -> Term<'a> {
        let x = operands[0];
        let plain = |function| self.builtin(function, x.ty, operands);
        let of = |function, operand| self.builtin(function, x.ty, &[operand]);
        let at_most_non_negative = x.sign().min(Sign::NonNegative);
        match function {
            Math::Abs => self.abs(x),
            Math::Sign => plain(MathFunction::Sign).signed(x.sign()),
            Math::Floor => plain(MathFunction::Floor).signed(at_most_non_negative),
            Math::Ceil => plain(MathFunction::Ceil).signed(x.sign()),
            Math::Trunc => plain(MathFunction::Trunc).signed(at_most_non_negative),
            Math::Nearest => plain(MathFunction::Round).signed(at_most_non_negative),
            Math::Round => of(MathFunction::Floor, self.add(x, self.float(0.5))).signed(at_most_non_negative),
            Math::Frac => plain(MathFunction::Fract).signed(Sign::NonNegative),
            Math::Saturate => self.saturate(x),
            Math::Min => self.min(x, operands[1]),
            Math::Max => self.max(x, operands[1]),
            Math::Clamp => self.clamp(x, operands[1], operands[2]),
            Math::Lerp => plain(MathFunction::Mix),
            Math::Step => plain(MathFunction::Step).signed(Sign::NonNegative),
            Math::SmoothStep => self.smooth_step(x, operands[1], operands[2]).signed(Sign::NonNegative),
            Math::Sin => plain(MathFunction::Sin),
            Math::Cos => plain(MathFunction::Cos),
            Math::Tan => plain(MathFunction::Tan),
            Math::Asin => self.subtract(self.float(FRAC_PI_2), self.arc_cosine(x)),
            Math::Acos => self.arc_cosine(x),
            Math::Atan => plain(MathFunction::Atan),
            Math::Atan2 => self.builtin(MathFunction::Atan2, x.ty, &[x, self.nonzero(operands[1])]),
            Math::Sinh => plain(MathFunction::Sinh),
            Math::Cosh => plain(MathFunction::Cosh).signed(Sign::Positive),
            Math::Tanh => plain(MathFunction::Tanh),
            Math::Radians => plain(MathFunction::Radians).signed(x.sign()),
            Math::Degrees => plain(MathFunction::Degrees).signed(x.sign()),
            Math::Exp => plain(MathFunction::Exp).signed(Sign::NonNegative),
            Math::Exp2 => plain(MathFunction::Exp2).signed(Sign::NonNegative),
            Math::Log => self.logarithm(MathFunction::Log, x),
            Math::Log2 => self.logarithm(MathFunction::Log2, x),
            Math::Sqrt => of(MathFunction::Sqrt, self.abs(x)).signed(x.sign().max(Sign::NonNegative)),
            Math::Rsqrt => {
                let root = of(MathFunction::InverseSqrt, self.abs(x)).signed(Sign::Positive);
                if x.sign() == Sign::Positive { root } else { self.min(root, self.huge()) }
            }
            Math::Pow => self.power(x, operands[1]),
            Math::Ddx => self.derivative(DerivativeAxis::X, x),
            Math::Ddy => self.derivative(DerivativeAxis::Y, x),
            Math::Fwidth => self.derivative(DerivativeAxis::Width, x).signed(Sign::NonNegative),
            _ => unreachable!("`math` handles the functions that are not component-wise"),
        }
    }

    /// Calls one of WGSL's functions as it is.
    pub fn builtin(&self, fun: MathFunction, ty: Type, operands: &[Term<'a>]) -> Term<'a> {
        let operand = |index: usize| operands.get(index).map(|&term| self.handle(term));
        let arg = self.handle(operands[0]);
        self.compute(ty, Expression::Math { fun, arg, arg1: operand(1), arg2: operand(2), arg3: None })
    }

    pub fn abs(&self, x: Term<'a>) -> Term<'a> {
        match x.known() {
            _ if x.sign() != Sign::Any => x,
            Some(numbers) => Term::from_numbers(
                x.ty,
                self.output.arena.alloc_slice_fill_iter(numbers.iter().map(|n| n.abs())),
            ),
            None => self.builtin(MathFunction::Abs, x.ty, &[x]).signed(Sign::NonNegative),
        }
    }

    pub fn saturate(&self, x: Term<'a>) -> Term<'a> {
        self.builtin(MathFunction::Saturate, x.ty, &[x]).signed(x.sign().max(Sign::NonNegative))
    }

    pub fn min(&self, x: Term<'a>, limit: Term<'a>) -> Term<'a> {
        let sign = x.sign().min(limit.sign());
        self.builtin(MathFunction::Min, x.ty, &[x, self.spread(limit, x.width())]).signed(sign)
    }

    pub fn max(&self, x: Term<'a>, limit: Term<'a>) -> Term<'a> {
        let sign = x.sign().max(limit.sign());
        self.builtin(MathFunction::Max, x.ty, &[x, self.spread(limit, x.width())]).signed(sign)
    }

    pub fn clamp(&self, x: Term<'a>, low: Term<'a>, high: Term<'a>) -> Term<'a> {
        if !is_rising(low, high) {
            return self.min(self.max(x, low), high);
        }
        let operands = [x, self.spread(low, x.width()), self.spread(high, x.width())];
        self.builtin(MathFunction::Clamp, x.ty, &operands).signed(x.sign().max(low.sign()).min(high.sign()))
    }

    pub fn mix(&self, from: Term<'a>, to: Term<'a>, weight: Term<'a>) -> Term<'a> {
        self.builtin(MathFunction::Mix, from.ty, &[from, to, weight])
    }

    pub fn dot(&self, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        if left.width() == 1 {
            return self.multiply(left, right);
        }
        let (arg, other) = (self.handle(left), self.handle(right));
        let least = if arg == other { Sign::NonNegative } else { Sign::Any };
        let dot = Expression::Math { fun: MathFunction::Dot, arg, arg1: Some(other), arg2: None, arg3: None };
        self.compute(Type::scalar(left.scalar()), dot).signed(left.sign().min(right.sign()).max(least))
    }

    fn smooth_step(&self, low: Term<'a>, high: Term<'a>, x: Term<'a>) -> Term<'a> {
        if is_rising(low, high) {
            return self.builtin(MathFunction::SmoothStep, x.ty, &[low, high, x]);
        }
        self.helper("smooth_step", [("low", low), ("high", high), ("x", x)], x.ty, |body, [low, high, x]| {
            let t =
                body.named("t", body.saturate(body.divide(body.subtract(x, low), body.subtract(high, low))));
            body.multiply(
                body.multiply(t, t),
                body.subtract(body.float(3.0), body.multiply(body.float(2.0), t)),
            )
        })
    }

    fn logarithm(&self, function: MathFunction, x: Term<'a>) -> Term<'a> {
        let logarithm = self.builtin(function, x.ty, &[self.abs(x)]);
        if x.sign() == Sign::Positive { logarithm } else { self.max(logarithm, self.negate(self.huge())) }
    }

    fn power(&self, base: Term<'a>, exponent: Term<'a>) -> Term<'a> {
        // fxc multiplies out a small exponent, which keeps the base's sign. The checker does so for
        // literals; this is for those that specialisation reveals.
        if exponent.is_all(|number| number == 1.0) {
            return base;
        }
        if exponent.is_all(|number| number == 2.0) {
            return self.multiply(base, base);
        }
        if exponent.is_all(|number| number == 3.0) {
            return self.multiply(self.multiply(base, base), base);
        }
        let has_no_zeros = base.sign() == Sign::Positive || base.is_all(|number| number != 0.0);
        let power = if has_no_zeros || exponent.sign() == Sign::Positive {
            self.builtin(MathFunction::Pow, base.ty, &[self.abs(base), exponent])
        } else {
            self.helper(
                "power",
                [("base", base), ("exponent", exponent)],
                base.ty,
                |body, [base, exponent]| {
                    let scaled = body.multiply(exponent, body.logarithm(MathFunction::Log2, base));
                    body.min(body.builtin(MathFunction::Exp2, base.ty, &[scaled]), body.huge())
                },
            )
        };
        let is_odd_product =
            |number: f64| number.abs() % 2.0 == 1.0 && Math::multiplies_out(number, base.width());
        if exponent.is_all(is_odd_product) && base.sign() == Sign::Any {
            return self.multiply(self.builtin(MathFunction::Sign, base.ty, &[base]), power);
        }
        power.signed(Sign::NonNegative)
    }

    /// The polynomial 4.4.45 of Abramowitz and Stegun, as in Direct3D 9. Unlike WGSL's `acos` it goes on past ±1,
    /// where the dot product of two unit vectors often lies.
    fn arc_cosine(&self, x: Term<'a>) -> Term<'a> {
        self.helper("arc_cos", [("x", x)], x.ty, |body, [x]| {
            let size = body.named("size", body.abs(x));
            let step = |sum, coefficient| body.add(body.multiply(sum, size), body.float(coefficient));
            let sum = [0.074_261, -0.212_114_4, 1.570_728_8].into_iter().fold(body.float(-0.018_729_3), step);
            let root = body.component_wise(Math::Sqrt, &[body.subtract(body.float(1.0), size)]);
            let angle = body.named("angle", body.multiply(sum, root));
            let is_negative = body.operator(BinaryOp::Less, x, body.float(0.0));
            body.select(is_negative, body.subtract(body.float(PI), angle), angle)
        })
    }

    fn normalize(&self, v: Term<'a>) -> Term<'a> {
        match (v.width(), v.sign()) {
            (1, _) => self.builtin(MathFunction::Sign, v.ty, &[v]),
            (_, Sign::Positive) => self.builtin(MathFunction::Normalize, v.ty, &[v]),
            _ => self.helper("unit", [("v", v)], v.ty, |body, [v]| {
                let scale =
                    body.builtin(MathFunction::InverseSqrt, Type::FLOAT, &[body.nonzero(body.dot(v, v))]);
                body.multiply(v, scale)
            }),
        }
    }

    /// Calls a function whose first two operands WGSL takes only as vectors.
    fn on_vectors(&self, function: MathFunction, operands: &[Term<'a>]) -> Term<'a> {
        if operands[0].width() > 1 {
            return self.builtin(function, operands[0].ty, operands);
        }
        let mut widened = SmallVec::<[_; 3]>::from_slice(operands);
        widened[..2].iter_mut().for_each(|term| *term = self.vector(&[*term, self.float(0.0)]));
        self.part(self.builtin(function, Type::FLOAT2, &widened), 0)
    }

    fn derivative(&self, axis: DerivativeAxis, x: Term<'a>) -> Term<'a> {
        self.summary.borrow_mut().depends_on_stage = true;
        if self.stage == Stage::Vertex {
            return self.filled(x.ty, 0.0);
        }
        self.unskippable.set(self.unskippable.get() + 1);
        self.compute(
            x.ty,
            Expression::Derivative { axis, ctrl: naga::DerivativeControl::None, expr: self.handle(x) },
        )
    }

    /// `mul`. Rows are naga's columns, so the sides change places.
    fn product(&self, ty: Type, left: Term<'a>, right: Term<'a>) -> Term<'a> {
        let inner = left.shape().columns();
        if inner == 1 && has_rows(shape_of(ty)) {
            let row = |index| self.multiply(self.pick(left, [index]), right);
            return self.compose(ty, &(0..left.width()).map(row).collect::<SmallVec<[_; 4]>>());
        }
        match (inner, has_rows(left.shape()) || has_rows(right.shape())) {
            (1, _) => self.multiply(left, right),
            (_, false) => self.dot(left, right),
            (_, true) => {
                let (left, right) = (self.handle(right), self.handle(left));
                self.compute(ty, Expression::Binary { op: BinaryOperator::Multiply, left, right })
            }
        }
    }

    fn transpose(&self, ty: Type, matrix: Term<'a>) -> Term<'a> {
        match matrix.ty {
            _ if !has_rows(matrix.shape()) => matrix,
            Type::Numeric(Scalar::Bool, Shape::Matrix(rows, columns)) => {
                let (rows, columns) = (usize::from(rows), usize::from(columns));
                let picks = (0..rows * columns).map(|index| (matrix, index % rows * columns + index / rows));
                self.assemble(ty, &picks.collect::<Vec<_>>())
            }
            _ => self.builtin(MathFunction::Transpose, ty, &[matrix]),
        }
    }

    /// `any` or `all` of bools in any shape.
    pub fn reduce(&self, fun: RelationalFunction, flags: Term<'a>) -> Term<'a> {
        if has_rows(flags.shape()) {
            let rows = (0..flags.shape().rows()).map(|row| self.reduce(fun, self.part(flags, row)));
            let rows: SmallVec<[_; 4]> = rows.collect();
            return self.reduce(fun, self.compose(vector(Scalar::Bool, rows.len()), &rows));
        }
        if flags.width() == 1 {
            return flags;
        }
        self.compute(Type::BOOL, Expression::Relational { fun, argument: self.handle(flags) })
    }
}

/// Whether both are constants, and each component of `low` is below that of `high`.
fn is_rising(low: Term, high: Term) -> bool {
    (low.known().zip(high.known()))
        .is_some_and(|(low, high)| low.iter().zip(high).all(|(&low, &high)| (low as f32) < high as f32))
}
