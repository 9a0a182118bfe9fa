//! Translates expressions.

use fxport_ir::{
    BinaryOp, Direction, Expr, ExprKind, Function, Id, Level, Math, Sample, Scalar, Shape, Type,
    UnaryOp, with_stack,
};
use naga::{
    BinaryOperator, DerivativeAxis, Expression, Handle, RelationalFunction, SampleLevel,
    SwizzleComponent, UnaryOperator,
};

use super::function::{Body, emit};
use super::{Lowered, types};
use crate::built_ins;

type Value = Handle<Expression>;

impl Body<'_, '_> {
    fn type_of(&self, id: Id<Expr>) -> Type {
        self.lowering.source.expressions[id].ty
    }

    /// Absent, with nothing written, unless the expression is a part of a variable in memory.
    pub fn pointer(&mut self, id: Id<Expr>) -> Option<Value> {
        let kind = &self.lowering.source.expressions[id].kind;
        let expression = match *kind {
            ExprKind::Local(local) => {
                return self.locals[local.index()].filter(|_| self.source.locals[local].written);
            }
            ExprKind::Global(global) => match self.lowering.globals[&global] {
                Lowered::Variable(variable) => return Some(self.variable(variable)),
                Lowered::Member(buffer, index) => Expression::AccessIndex {
                    base: self.variable(buffer),
                    index,
                },
                Lowered::Constant(_) | Lowered::Texture(_) => return None,
            },
            ExprKind::Swizzle(base, ref picks)
                if picks.len() > 1 || self.type_of(base).shape() == Shape::Scalar =>
            {
                return None;
            }
            _ => {
                let base = self.pointer(kind.base()?)?;
                self.access(base, kind)
            }
        };
        Some(self.emit(expression))
    }

    /// One member, element or component, of a value or through a pointer.
    fn access(&mut self, base: Value, kind: &ExprKind) -> Expression {
        match *kind {
            ExprKind::Member(_, index) => Expression::AccessIndex { base, index },
            ExprKind::Swizzle(_, ref picks) => Expression::AccessIndex {
                base,
                index: picks[0].into(),
            },
            ExprKind::Index(_, index) => match self.lowering.source.constant(index) {
                Some(known) => Expression::AccessIndex {
                    base,
                    index: known[0] as u32,
                },
                None => Expression::Access {
                    base,
                    index: self.value(index),
                },
            },
            _ => unreachable!("only these have a base"),
        }
    }

    pub fn value(&mut self, id: Id<Expr>) -> Value {
        if let Some(pointer) = self.pointer(id) {
            return self.emit(Expression::Load { pointer });
        }
        let expr = &self.lowering.source.expressions[id];
        match expr.kind {
            ExprKind::Local(local) => {
                self.locals[local.index()].expect("a local is declared before its uses")
            }
            ExprKind::Constant(ref value) => self.literal(expr.ty, value),
            ExprKind::Call(function, ref operands) => {
                with_stack(|| self.call(function, operands)).expect("it has a result")
            }
            _ => {
                let expression = with_stack(|| self.operation(expr));
                self.emit(expression)
            }
        }
    }

    fn literal(&mut self, ty: Type, value: &[f64]) -> Value {
        let (lowering, function, pending) =
            (&mut *self.lowering, &mut self.function, &mut self.pending);
        lowering
            .types
            .literal(&mut lowering.module.types, ty, value, &mut |part| {
                emit(function, pending, part)
            })
    }

    pub fn call(&mut self, id: Id<Function>, operands: &[Id<Expr>]) -> Option<Value> {
        let (callee, function) = (
            &self.lowering.source.functions[id],
            self.lowering.functions[&id],
        );
        let arguments = callee
            .arguments
            .iter()
            .zip(operands)
            .map(|(argument, &operand)| match argument.direction {
                Direction::In => self.value(operand),
                _ => self.pointer(operand).expect("an output is a variable"),
            });
        let arguments = arguments.collect();
        let result =
            (callee.result != Type::Void).then(|| self.emit(Expression::CallResult(function)));
        self.push(naga::Statement::Call {
            function,
            arguments,
            result,
        });
        result
    }

    fn operation(&mut self, expr: &Expr) -> Expression {
        let width = expr.ty.shape().components();
        match expr.kind {
            ExprKind::Global(global) => match self.lowering.globals[&global] {
                Lowered::Constant(constant) => Expression::Constant(constant),
                _ => unreachable!("a variable has a pointer, and a texture is no value"),
            },
            ExprKind::Swizzle(base, _) if self.type_of(base).shape() == Shape::Scalar => {
                Expression::Splat {
                    size: types::vector_size(width),
                    value: self.value(base),
                }
            }
            ExprKind::Swizzle(base, ref picks) if width > 1 => {
                let pattern = std::array::from_fn(|lane| {
                    SwizzleComponent::XYZW[usize::from(picks[lane.min(width - 1)])]
                });
                Expression::Swizzle {
                    size: types::vector_size(width),
                    vector: self.value(base),
                    pattern,
                }
            }
            ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => {
                let base = self.value(base);
                self.access(base, &expr.kind)
            }
            ExprKind::Convert(operand) => cast(self.value(operand), expr.ty),
            ExprKind::Construct(ref parts) => Expression::Compose {
                ty: self.lowering.ty(expr.ty),
                components: parts.iter().map(|&part| self.value(part)).collect(),
            },
            ExprKind::Unary(op, operand) => {
                let op = match op {
                    UnaryOp::Negate => UnaryOperator::Negate,
                    UnaryOp::Not => UnaryOperator::LogicalNot,
                    UnaryOp::BitNot => UnaryOperator::BitwiseNot,
                };
                Expression::Unary {
                    op,
                    expr: self.value(operand),
                }
            }
            ExprKind::Binary(op, left, right) => {
                // Of naga's operators, only the product takes a vector and a scalar.
                let [left, right] = [left, right].map(|side| {
                    let (value, is_narrow) = (
                        self.value(side),
                        self.type_of(side).shape().components() < width,
                    );
                    let splat = Expression::Splat {
                        size: types::vector_size(width),
                        value,
                    };
                    if is_narrow && op != BinaryOp::Multiply {
                        self.emit(splat)
                    } else {
                        value
                    }
                });
                Expression::Binary {
                    op: operator(op, width),
                    left,
                    right,
                }
            }
            ExprKind::Select {
                condition,
                accept,
                reject,
            } => {
                let [condition, accept, reject] =
                    [condition, accept, reject].map(|operand| self.value(operand));
                Expression::Select {
                    condition,
                    accept,
                    reject,
                }
            }
            ExprKind::Math(Math::TextureSize, ref operands) => {
                let [image, _] = self.texture(operands[0]);
                cast(
                    self.emit(Expression::ImageQuery {
                        image,
                        query: naga::ImageQuery::Size { level: None },
                    }),
                    expr.ty,
                )
            }
            ExprKind::Math(math, ref operands) => self.math(math, operands),
            ExprKind::Sample(ref sample) => self.sample(sample),
            _ => unreachable!("the IR is legal"),
        }
    }

    fn math(&mut self, math: Math, operands: &[Id<Expr>]) -> Expression {
        let [first, arg1, arg2] =
            [0, 1, 2].map(|index| operands.get(index).map(|&operand| self.value(operand)));
        let arg = first.expect("every function takes an operand");
        let derivative = |axis| Expression::Derivative {
            axis,
            ctrl: naga::DerivativeControl::None,
            expr: arg,
        };
        match (math, arg1) {
            (Math::Mul, Some(left)) => Expression::Binary {
                op: BinaryOperator::Multiply,
                left,
                right: arg,
            },
            (Math::Any, _) => Expression::Relational {
                fun: RelationalFunction::Any,
                argument: arg,
            },
            (Math::All, _) => Expression::Relational {
                fun: RelationalFunction::All,
                argument: arg,
            },
            (Math::Ddx, _) => derivative(DerivativeAxis::X),
            (Math::Ddy, _) => derivative(DerivativeAxis::Y),
            (Math::Fwidth, _) => derivative(DerivativeAxis::Width),
            _ => Expression::Math {
                fun: built_ins::of(math).1.expect("the IR is legal"),
                arg,
                arg1,
                arg2,
                arg3: None,
            },
        }
    }

    fn texture(&mut self, sampler: Id<Expr>) -> [Value; 2] {
        let ExprKind::Global(global) = self.lowering.source.expressions[sampler].kind else {
            unreachable!("a texture is a global")
        };
        let Lowered::Texture(pair) = self.lowering.globals[&global] else {
            unreachable!("a lookup reads a texture")
        };
        pair.map(|variable| self.variable(variable))
    }

    fn sample(&mut self, sample: &Sample) -> Expression {
        let ([image, sampler], coordinate) =
            (self.texture(sample.sampler), self.value(sample.coordinates));
        let (level, depth_ref) = match sample.level {
            Level::Bias(bias) => (SampleLevel::Bias(self.value(bias)), None),
            Level::Exact(level) => (SampleLevel::Exact(self.value(level)), None),
            Level::Gradient(x, y) => (
                SampleLevel::Gradient {
                    x: self.value(x),
                    y: self.value(y),
                },
                None,
            ),
            Level::Compare(depth) => (SampleLevel::Auto, Some(self.value(depth))),
            Level::CompareAtZero(depth) => (SampleLevel::Zero, Some(self.value(depth))),
            _ => (SampleLevel::Auto, None),
        };
        let size = sample.dimension.coordinates();
        let offset = (sample.offset != [0; 3]).then(|| {
            self.literal(
                Type::vector(Scalar::Int, size),
                &sample.offset.map(f64::from)[..size.into()],
            )
        });
        Expression::ImageSample {
            image,
            sampler,
            gather: None,
            coordinate,
            array_index: None,
            offset,
            level,
            depth_ref,
            clamp_to_edge: false,
        }
    }
}

fn cast(expr: Value, ty: Type) -> Expression {
    Expression::As {
        expr,
        target: types::scalar(ty.numeric().map_or(Scalar::Float, |(scalar, _)| scalar)),
    }
}

fn operator(op: BinaryOp, width: usize) -> BinaryOperator {
    match op {
        BinaryOp::Add => BinaryOperator::Add,
        BinaryOp::Subtract => BinaryOperator::Subtract,
        BinaryOp::Multiply => BinaryOperator::Multiply,
        BinaryOp::Divide => BinaryOperator::Divide,
        BinaryOp::Remainder => BinaryOperator::Modulo,
        BinaryOp::Less => BinaryOperator::Less,
        BinaryOp::LessEqual => BinaryOperator::LessEqual,
        BinaryOp::Greater => BinaryOperator::Greater,
        BinaryOp::GreaterEqual => BinaryOperator::GreaterEqual,
        BinaryOp::Equal => BinaryOperator::Equal,
        BinaryOp::NotEqual => BinaryOperator::NotEqual,
        BinaryOp::And if width == 1 => BinaryOperator::LogicalAnd,
        BinaryOp::Or if width == 1 => BinaryOperator::LogicalOr,
        BinaryOp::And | BinaryOp::BitAnd => BinaryOperator::And,
        BinaryOp::Or | BinaryOp::BitOr => BinaryOperator::InclusiveOr,
        BinaryOp::BitXor => BinaryOperator::ExclusiveOr,
        BinaryOp::ShiftLeft => BinaryOperator::ShiftLeft,
        BinaryOp::ShiftRight => BinaryOperator::ShiftRight,
    }
}
