//! Unary, binary, conditional and assignment operators.

use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;
use fxport_ir::{BinaryOp, Expr, ExprKind, Id, Scalar, Shape, Type, UnaryOp};

use super::{Checked, Checker, Dialect};
use crate::syntax::tree;

impl<'a> Checker<'a> {
    pub(super) fn unary(
        &mut self,
        op: UnaryOp,
        operand: Id<Expr>,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let (scalar, shape) = self.numeric(operand)?;
        let scalar = match op {
            UnaryOp::Not => Scalar::Bool,
            UnaryOp::Negate => scalar.max(Scalar::Int),
            UnaryOp::BitNot => self.for_bits(scalar, span)?,
        };
        let operand = self.with_scalar(operand, scalar);
        Ok(self.add(
            ExprKind::Unary(op, operand),
            Type::Numeric(scalar, shape),
            span,
        ))
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Id<Expr>,
        right: Id<Expr>,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let (first, second) = (self.numeric(left)?, self.numeric(right)?);
        let Some(shape) = common_shape(first.1, second.1) else {
            return self.cannot_combine(left, right, span);
        };
        let widest = first.0.max(second.0);
        let scalar = match op {
            BinaryOp::And | BinaryOp::Or => Scalar::Bool,
            BinaryOp::Equal | BinaryOp::NotEqual => widest,
            _ if op.is_arithmetic() || op.is_comparison() => widest.max(Scalar::Int),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => self
                .for_bits(widest, span)
                .map(|_| first.0.max(Scalar::Int))?,
            _ => self.for_bits(widest, span)?,
        };
        let mut fit = |side, own: Shape| {
            let stays_scalar =
                op.is_arithmetic() && own.components() == 1 && shape.components() > 1;
            self.convert(
                side,
                Type::Numeric(scalar, if stays_scalar { Shape::Scalar } else { shape }),
            )
        };
        let kind = ExprKind::Binary(op, fit(left, first.1)?, fit(right, second.1)?);
        Ok(self.add(
            kind,
            Type::Numeric(
                if op.is_comparison() {
                    Scalar::Bool
                } else {
                    scalar
                },
                shape,
            ),
            span,
        ))
    }

    fn for_bits(&mut self, scalar: Scalar, span: Span) -> Checked<Scalar> {
        if scalar.is_float() {
            self.error(span, "bit operators take integers")
        } else {
            Ok(scalar.max(Scalar::Int))
        }
    }

    fn cannot_combine<T>(&mut self, left: Id<Expr>, right: Id<Expr>, span: Span) -> Checked<T> {
        let [left, right] = [left, right].map(|side| self.type_name(self.type_of(side)));
        self.error(span, format!("cannot combine `{left}` with `{right}`"))
    }

    pub(super) fn conditional(
        &mut self,
        condition: Id<Expr>,
        accept: Id<Expr>,
        reject: Id<Expr>,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let (_, test_shape) = self.numeric(condition)?;
        let single = test_shape.components() == 1;
        let ty = match (self.type_of(accept), self.type_of(reject)) {
            (Type::Numeric(first, first_shape), Type::Numeric(second, second_shape)) => {
                let shape = match common_shape(first_shape, second_shape) {
                    None => return self.cannot_combine(accept, reject, span),
                    Some(shape) if single => shape,
                    Some(shape) if shape.components() == 1 => test_shape,
                    Some(shape)
                        if (shape.rows(), shape.columns())
                            == (test_shape.rows(), test_shape.columns()) =>
                    {
                        shape
                    }
                    Some(_) => return self.cannot_combine(condition, accept, span),
                };
                Type::Numeric(first.max(second), shape)
            }
            (first @ (Type::Array(_) | Type::Struct(_)), _) if self.dialect == Dialect::Hlsl => {
                let report = Report::error(format!(
                    "`?:` cannot choose between values of `{}`",
                    self.type_name(first)
                ));
                return self.fail(report.at(span).help("use `if`"));
            }
            (first, second)
                if single && first != Type::Void && self.cost(second, first).is_some() =>
            {
                first
            }
            _ => return self.cannot_combine(accept, reject, span),
        };
        let test_shape = ty
            .numeric()
            .filter(|_| !single)
            .map_or(Shape::Scalar, |(_, shape)| shape);
        let condition = self.convert(condition, Type::Numeric(Scalar::Bool, test_shape))?;
        let (accept, reject) = (self.convert(accept, ty)?, self.convert(reject, ty)?);
        Ok(self.add(
            ExprKind::Select {
                condition,
                accept,
                reject,
            },
            ty,
            span,
        ))
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        place: &'a tree::Expr<'a>,
        value: &'a tree::Expr<'a>,
        span: Span,
    ) -> Checked<Id<Expr>> {
        if matches!(place.without_parentheses().kind, tree::ExprKind::Plus(_)) {
            return self.error(
                place.span,
                "this is not a variable, so it cannot be assigned to",
            );
        }
        let place = self.expression(place);
        let before = self.body.side_effects;
        let (value, place) = (self.expression(value)?, place?);
        if op.is_none() || self.body.side_effects == before {
            return self.assign(op, place, value, span);
        }
        // In `a += f(a)`, fxc reads `a` after `f` has changed it.
        let temporary = self.add_local("operand", self.type_of(value), span);
        let temporary = self.local(temporary, span);
        let kind = ExprKind::Sequence(
            self.assign(None, temporary, value, span)?,
            self.assign(op, place, temporary, span)?,
        );
        Ok(self.add_unfolded(kind, self.type_of(place), span))
    }

    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        place: Id<Expr>,
        mut value: Id<Expr>,
        span: Span,
    ) -> Checked<Id<Expr>> {
        // An assignment is itself a place, as in `(a = b) *= 2`.
        if let ExprKind::Assign { place: inner, .. } = self.expr(place).kind {
            self.spend_on_reach(inner)?;
            let kind = ExprKind::Sequence(place, self.assign(op, inner, value, span)?);
            return Ok(self.add_unfolded(kind, self.type_of(place), span));
        }
        let Expr {
            ty,
            span: place_span,
            ..
        } = *self.expr(place);
        if op.is_some()
            && matches!(ty, Type::Numeric(Scalar::Bool, _))
            && self.dialect == Dialect::Hlsl
        {
            let report = Report::error("a `bool` cannot take a compound assignment").at(span);
            return self.fail(report.help("write it out, as in `a = a || b`"));
        }
        if self.is_cast_place(place) {
            return self.assign_through_cast(op, place, value, span);
        }
        self.write_to(place)?;
        if let Some(op) = op {
            let target = self.add_unfolded(ExprKind::Target, ty, place_span);
            value = self.binary(op, target, value, span)?;
        }
        let value = self.convert(value, ty)?;
        Ok(self.add_unfolded(ExprKind::Assign { place, value }, ty, span))
    }

    pub(super) fn step(
        &mut self,
        place: &'a tree::Expr<'a>,
        step: i8,
        postfix: bool,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let place = self.expression(place)?;
        if self.numeric(place)?.0 == Scalar::Bool {
            return self.error(span, "`++` and `--` do not apply to `bool`");
        }
        let op = if step > 0 {
            BinaryOp::Add
        } else {
            BinaryOp::Subtract
        };
        if postfix && self.is_cast_place(place) {
            return self.step_through_cast(op, place, span);
        }
        if postfix {
            self.write_to(place)?;
            return Ok(self.add_unfolded(
                ExprKind::PostStep(place, step),
                self.type_of(place),
                span,
            ));
        }
        let one = self.number(1.0, Type::INT, span);
        self.assign(Some(op), place, one, span)
    }
}

/// The shape in which two operands meet: one component spreads, and otherwise the larger is cut down.
pub(super) fn common_shape(first: Shape, second: Shape) -> Option<Shape> {
    let fits_in = |small: Shape, large: Shape| {
        small.rows() <= large.rows() && small.columns() <= large.columns()
    };
    let is_line = |shape: Shape| shape.rows() == 1 || shape.columns() == 1;
    match (first, second) {
        (Shape::Scalar, _) => Some(second),
        _ if second.components() == 1 => Some(first),
        _ if first.components() == 1 => Some(second),
        (Shape::Matrix(..), Shape::Matrix(..)) if fits_in(first, second) => Some(first),
        (Shape::Matrix(..), Shape::Matrix(..)) => fits_in(second, first).then_some(second),
        _ if first.components() == second.components() => Some(first),
        _ if is_line(first) && is_line(second) => {
            Some(if first.components() < second.components() {
                first
            } else {
                second
            })
        }
        _ => None,
    }
}
