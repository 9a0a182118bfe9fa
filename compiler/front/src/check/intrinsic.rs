//! Calls of intrinsics: finds the type in which the operands meet, and builds the row's body for it.

use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;
use fxport_ir::{BinaryOp, Expr, ExprKind, Function, Id, Math, Operands, Scalar, Shape, Type};

use super::intrinsic_table::{Body, Domain, Intrinsic, Operand, Shapes};
use super::operator::common_shape;
use super::scope::Symbol;
use super::{Checked, Checker, Dialect, Reported, call, intrinsic_table, type_names};
use crate::syntax::tree::{Item, Name};

const EXACT_LERP: &str = "T lerp(T first, T last, T weight) { return first == last ? first : first + (last - first) * weight; }";

impl<'a> Checker<'a> {
    /// Absent if no intrinsic has this name.
    pub(super) fn intrinsic_call(
        &mut self,
        name: Name,
        operands: &Operands,
        span: Span,
    ) -> Option<Checked<Id<Expr>>> {
        let Some(intrinsic) = intrinsic_table::find(name.text, self.dialect) else {
            let first = *operands
                .first()
                .filter(|_| intrinsic_table::LATER.contains(&name.text))?;
            let shape = self
                .type_of(first)
                .numeric()
                .map_or(Shape::Scalar, |(_, shape)| shape);
            let takes_bits = name.text.starts_with("as");
            if takes_bits
                && !matches!(self.type_of(first), Type::Numeric(scalar, _) if scalar != Scalar::Bool)
            {
                return Some(self.error(span, format!("`{}` takes 32-bit numbers", name.text)));
            }
            return Some(self.unavailable(
                &format!("`{}`", name.text),
                Type::Numeric(Scalar::Uint, shape),
                span,
            ));
        };
        Some(if operands.len() == intrinsic.operands.len() {
            self.intrinsic(intrinsic, operands.clone(), span)
        } else {
            self.fail(call::wrong_count(
                name,
                intrinsic.operands.len(),
                operands.len(),
            ))
        })
    }

    fn intrinsic(
        &mut self,
        intrinsic: &'static Intrinsic,
        mut operands: Operands,
        span: Span,
    ) -> Checked<Id<Expr>> {
        if let Body::Mul = intrinsic.body {
            return self.mul(operands[0], operands[1], span);
        }
        let Some((scalar, shape)) = self.shared_type(intrinsic, &operands)? else {
            return self.error(
                span,
                format!(
                    "`{}` does not take ({})",
                    intrinsic.name,
                    self.type_list(&operands)
                ),
            );
        };
        if matches!(
            (intrinsic.body, self.numeric(operands[0])?.0),
            (Body::Identity, Scalar::Bool | Scalar::Double)
        ) {
            return self.error(span, format!("`{}` takes 32-bit numbers", intrinsic.name));
        }
        let is_whole = |&end: &Id<Expr>| {
            self.type_of(end)
                .numeric()
                .is_some_and(|(scalar, _)| scalar.is_integer())
                && self.constant(end).is_none()
        };
        let joins_integers = matches!(intrinsic.body, Body::Operation(Math::Lerp))
            && operands[..2].iter().all(is_whole);
        let ty = Type::Numeric(scalar, shape);
        for (operand, role) in operands.iter_mut().zip(intrinsic.operands) {
            let single = self.module().components(self.type_of(*operand)) == 1;
            *operand = match role {
                Operand::Out => *operand,
                Operand::Weight if single => self.convert(*operand, Type::scalar(scalar))?,
                Operand::Scalar => self.convert(*operand, Type::scalar(scalar))?,
                Operand::Shared | Operand::Weight => self.convert(*operand, ty)?,
            };
        }
        match intrinsic.body {
            Body::Operation(Math::Sign) if self.dialect == Dialect::Hlsl => {
                let sign = self.math(Math::Sign, operands, ty, span);
                Ok(self.with_scalar(sign, Scalar::Int))
            }
            // WGSL's `mix(n, n, t)` may fall just short of `n`, which truncates to a count one too small.
            Body::Operation(_) if joins_integers => {
                self.source_call("lerp", EXACT_LERP, ty, operands, span)
            }
            Body::Operation(math) => {
                Ok(self.math(math, operands, result_type(math, scalar, shape), span))
            }
            Body::Source(source) => self.source_call(intrinsic.name, source, ty, operands, span),
            Body::Pow => self.pow(operands, ty, span),
            Body::Inverse => self.cg_inverse(operands[0], ty, span),
            Body::Identity | Body::Mul => Ok(operands[0]),
        }
    }

    fn math(&mut self, math: Math, operands: Operands, ty: Type, span: Span) -> Id<Expr> {
        self.add(ExprKind::Math(math, operands), ty, span)
    }

    /// Absent if the operands' shapes do not fit the intrinsic or each other.
    fn shared_type(
        &mut self,
        intrinsic: &Intrinsic,
        operands: &[Id<Expr>],
    ) -> Checked<Option<(Scalar, Shape)>> {
        let (mut widest, mut shape) = (Scalar::Bool, Some(Shape::Scalar));
        for (&operand, role) in operands.iter().zip(intrinsic.operands) {
            let (own_scalar, own) = self.numeric(operand)?;
            let mixes_kinds = |so_far: Shape| {
                matches!(
                    (so_far, own),
                    (Shape::Vector(_), Shape::Matrix(..)) | (Shape::Matrix(..), Shape::Vector(_))
                )
            };
            match role {
                Operand::Shared | Operand::Weight | Operand::Out => {
                    shape = shape
                        .filter(|&so_far| !mixes_kinds(so_far))
                        .and_then(|so_far| meet(so_far, own, self.dialect))
                }
                Operand::Scalar if matches!(own, Shape::Matrix(..)) => shape = None,
                Operand::Scalar => {}
            }
            widest = widest.max(own_scalar);
        }
        let scalar = match intrinsic.domain {
            Domain::Float if !widest.is_float() => Scalar::Float,
            Domain::Number => widest.max(Scalar::Int),
            Domain::Bool => Scalar::Bool,
            Domain::Float | Domain::Unchanged => widest,
        };
        let shape = shape.and_then(|shape| match (intrinsic.shapes, shape) {
            (Shapes::Any, _)
            | (Shapes::Vector, Shape::Scalar | Shape::Vector(_))
            | (Shapes::Matrix, Shape::Matrix(..)) => Some(shape),
            // The compilers of Direct3D 9's time cut a vector down here, and games rely on it.
            (Shapes::Exactly(1), Shape::Scalar | Shape::Vector(_)) => Some(Shape::Scalar),
            (Shapes::Exactly(size), Shape::Scalar) => Some(Shape::Vector(size)),
            (Shapes::Exactly(size), Shape::Vector(own)) if own >= size => Some(Shape::Vector(size)),
            (Shapes::Matrix | Shapes::Square, Shape::Scalar) => Some(Shape::Matrix(1, 1)),
            (Shapes::Square, Shape::Matrix(rows, columns)) => {
                Some(Shape::Matrix(rows.min(columns), rows.min(columns)))
            }
            _ => None,
        });
        Ok(shape.map(|shape| (scalar, shape)))
    }

    /// Where the inner sizes differ, the larger side is cut down.
    fn mul(&mut self, left: Id<Expr>, right: Id<Expr>, span: Span) -> Checked<Id<Expr>> {
        use Shape::{Matrix, Vector};
        let (first, second) = (self.numeric(left)?, self.numeric(right)?);
        let (math, left_shape, right_shape, shape) = match (first.1, second.1) {
            (Shape::Scalar, _) | (_, Shape::Scalar) => {
                return self.binary(BinaryOp::Multiply, left, right, span);
            }
            (Vector(a), Vector(b)) => {
                (Math::Dot, Vector(a.min(b)), Vector(a.min(b)), Shape::Scalar)
            }
            (Vector(a), Matrix(b, columns)) => (
                Math::Mul,
                Vector(a.min(b)),
                Matrix(a.min(b), columns),
                Vector(columns),
            ),
            (Matrix(rows, a), Vector(b)) => (
                Math::Mul,
                Matrix(rows, a.min(b)),
                Vector(a.min(b)),
                Vector(rows),
            ),
            (Matrix(rows, a), Matrix(b, columns)) => (
                Math::Mul,
                Matrix(rows, a.min(b)),
                Matrix(a.min(b), columns),
                Matrix(rows, columns),
            ),
        };
        let scalar = first.0.max(second.0).max(Scalar::Int);
        let operands = [
            self.convert(left, Type::Numeric(scalar, left_shape))?,
            self.convert(right, Type::Numeric(scalar, right_shape))?,
        ];
        Ok(self.math(
            math,
            operands[..].into(),
            Type::Numeric(scalar, shape),
            span,
        ))
    }

    /// fxc multiplies out a small whole exponent, which keeps the sign that `pow` would drop.
    fn pow(&mut self, operands: Operands, ty: Type, span: Span) -> Checked<Id<Expr>> {
        let exponent = self.constant(operands[1]).and_then(|lanes| {
            lanes
                .iter()
                .all(|lane| *lane == lanes[0])
                .then_some(lanes[0])
        });
        let folds = self.constant(operands[0]).is_some();
        let lanes = if folds {
            usize::from(u8::MAX)
        } else {
            self.module().components(ty)
        };
        let Some(exponent) = exponent.filter(|&exponent| Math::multiplies_out(exponent, lanes))
        else {
            return Ok(self.math(Math::Pow, operands, ty, span));
        };
        let power = exponent.abs() as u32;
        let product = match power {
            1 => operands[0],
            _ => {
                let (name, source) = power_source(power);
                self.source_call(
                    self.arena.alloc_str(&name),
                    &source,
                    ty,
                    operands[..1].into(),
                    span,
                )?
            }
        };
        let one = self.number(1.0, Type::FLOAT, span);
        if exponent < 0.0 {
            self.binary(BinaryOp::Divide, one, product, span)
        } else {
            Ok(product)
        }
    }

    pub(super) fn source_call(
        &mut self,
        name: &'a str,
        source: &str,
        ty: Type,
        operands: Operands,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let key = (name, Span::NONE, vec![ty]);
        let function = match self.instances.get(&key) {
            Some(&function) => function,
            None => {
                let function = self.source_function(source, ty)?;
                *self.instances.entry(key).or_insert(function)
            }
        };
        let is_constant = operands
            .iter()
            .all(|&operand| self.constant(operand).is_some());
        let operands = operands
            .iter()
            .map(|&operand| self.as_literal(operand))
            .collect();
        let call = self.call_function(function, operands, span)?;
        if !is_constant {
            return Ok(call);
        }
        let value = fxport_ir::eval::Evaluator::new(self.module(), &[])
            .evaluate(call)
            .map_err(|report| self.report(report))?;
        Ok(self.effect.module.add_folded(call, value))
    }

    /// Replaces a constant local by its value, for an expression that will be evaluated outside its function.
    pub(super) fn as_literal(&mut self, operand: Id<Expr>) -> Id<Expr> {
        match (
            &self.expr(operand).kind,
            self.constant(operand).map(fxport_ir::Value::from),
        ) {
            (ExprKind::Local(_), Some(value)) => self.effect.module.add_folded(operand, value),
            _ => operand,
        }
    }

    /// Checks a row's HLSL in a scope of its own, where the effect's names hide nothing.
    fn source_function(&mut self, source: &str, ty: Type) -> Checked<Id<Function>> {
        let tokens = crate::preprocess::built_in_tokens(self.arena, source);
        let parsed =
            crate::syntax::parse(self.arena, tokens, type_names::is_built_in(Dialect::Hlsl));
        let Ok(([Item::Function(syntax)], _)) = parsed else {
            return self.fail(Report::error(
                "fxport has a bug: an intrinsic does not parse",
            ));
        };
        let outer = (
            std::mem::take(&mut self.scope),
            std::mem::replace(&mut self.dialect, Dialect::Hlsl),
        );
        let (scalar, shape) = ty.numeric().ok_or(Reported)?;
        for (text, scalar) in [("T", scalar), ("B", Scalar::Bool), ("I", Scalar::Int)] {
            self.redeclare(
                Name {
                    text,
                    span: Span::NONE,
                },
                Symbol::Type(Type::Numeric(scalar, shape).into()),
            );
        }
        let function = self.instantiate(syntax, &[]);
        (self.scope, self.dialect) = outer;
        function
    }
}

fn result_type(math: Math, scalar: Scalar, shape: Shape) -> Type {
    match math {
        Math::Dot
        | Math::Distance
        | Math::Length
        | Math::Determinant
        | Math::Any
        | Math::All
        | Math::Noise => Type::scalar(scalar),
        Math::Transpose => Type::Numeric(
            scalar,
            Shape::Matrix(shape.columns() as u8, shape.rows() as u8),
        ),
        Math::Clip => Type::Void,
        _ => Type::Numeric(scalar, shape),
    }
}

/// A function that raises to `power` by repeated squaring, and its name.
fn power_source(power: u32) -> (String, String) {
    let square = |bit: u32| {
        if bit == 0 {
            "x".to_string()
        } else {
            format!("x{}", 1 << bit)
        }
    };
    let last = power.ilog2();
    let squares: String = (1..last)
        .map(|bit| format!("T {} = {1} * {1}; ", square(bit), square(bit - 1)))
        .collect();
    let rest: String = (0..last)
        .rev()
        .filter(|bit| power >> bit & 1 == 1)
        .map(|bit| format!(" * {}", square(bit)))
        .collect();
    let name = format!("pow{power}");
    let source = format!(
        "T {name}(T x) {{ {squares}return {0} * {0}{rest}; }}",
        square(last - 1)
    );
    (name, source)
}

/// Unlike an operator, an intrinsic cuts two matrices down to their overlap even if neither holds the other,
/// and a vector down to a `float1`.
fn meet(first: Shape, second: Shape, dialect: Dialect) -> Option<Shape> {
    if let (Shape::Vector(first), Shape::Vector(second), Dialect::Hlsl) = (first, second, dialect) {
        return Some(Shape::Vector(first.min(second)));
    }
    let overlap = Shape::Matrix(
        first.rows().min(second.rows()) as u8,
        first.columns().min(second.columns()) as u8,
    );
    common_shape(first, second).or(Some(overlap))
}
