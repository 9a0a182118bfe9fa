//! Splits component-wise operations on matrices into operations on their rows.
//!
//! WGSL can only add and subtract matrices, scale them, and do linear algebra with them.

use fxport_ir::{
    BinaryOp, Builder, Expr, ExprKind, Id, Math, Module, Operands, Scalar, Shape, Type, UnaryOp,
};

use super::Code;

pub(super) fn run(all: &mut Code) {
    all.replace(needs_rows, |code, _, id| {
        let (kind, ty) = (code.kind(id), code.type_of(id));
        let reuse = |operand| code.reuse("matrix", operand);
        match kind {
            ExprKind::Math(Math::Transpose, operands) => {
                let (rows, columns) = (ty.shape().rows() as u8, ty.shape().columns() as u8);
                code.pick_as(
                    ty,
                    operands[0],
                    (0..rows * columns)
                        .map(|at| at % columns * rows + at / columns)
                        .collect(),
                )
            }
            ExprKind::Math(math @ (Math::Any | Math::All), operands) => {
                let flags = reuse(operands[0]);
                let rows = (0..code.type_of(flags).shape().rows())
                    .map(|row| code.math(math, &[code.part(flags, row)]));
                let op = if math == Math::Any {
                    BinaryOp::Or
                } else {
                    BinaryOp::And
                };
                rows.reduce(|all, row| code.binary(op, all, row))
                    .unwrap_or(id)
            }
            ExprKind::Unary(UnaryOp::Negate, matrix) if ty.holds(Scalar::is_float) => code
                .multiply(
                    code.filled(Type::scalar(code.numeric(matrix).0), -1.0),
                    matrix,
                ),
            _ => by_rows(code, &kind, ty),
        }
    });
}

fn needs_rows(module: &Module, id: Id<Expr>) -> bool {
    let Expr { ref kind, ty, .. } = module.expressions[id];
    let type_of = |operand: Id<Expr>| module.expressions[operand].ty;
    let is_bool = |ty: Type| ty.holds(|scalar| scalar == Scalar::Bool);
    match *kind {
        ExprKind::Math(Math::Any | Math::All, ref operands) => type_of(operands[0]).is_matrix(),
        _ if !ty.is_matrix() => false,
        ExprKind::Math(math, _) => {
            math.is_component_wise() || math == Math::Transpose && is_bool(ty)
        }
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right) => {
            type_of(left) != type_of(right)
        }
        ExprKind::Binary(BinaryOp::Multiply, left, right) => type_of(left) == type_of(right),
        // Every matrix of numbers ends up as floats, so a conversion to those changes nothing.
        ExprKind::Convert(operand) => !ty.holds(Scalar::is_float) || is_bool(type_of(operand)),
        ExprKind::Select { condition, .. } => type_of(condition).is_matrix(),
        ExprKind::Unary(..) | ExprKind::Binary(..) => true,
        _ => false,
    }
}

fn by_rows(code: &Builder, kind: &ExprKind, ty: Type) -> Id<Expr> {
    let row_type = code.read().part(ty, 0);
    // A scalar that was spread over a matrix can be spread over a row as well.
    let prepare = |operand| match code.kind(operand) {
        ExprKind::Swizzle(base, _) if code.type_of(base).shape() == Shape::Scalar => (
            code.spread(code.reuse("value", base), row_type.shape()),
            false,
        ),
        _ => (
            code.reuse("value", operand),
            code.type_of(operand).is_matrix(),
        ),
    };
    let operands: Vec<_> = kind.operands().into_iter().map(prepare).collect();
    let row = |row| {
        let own: Operands = operands
            .iter()
            .map(|&(value, has_rows)| {
                if has_rows {
                    code.part(value, row)
                } else {
                    value
                }
            })
            .collect();
        code.add_expression(kind.with_operands(&own), row_type)
    };
    code.construct(ty, &(0..ty.shape().rows()).map(row).collect::<Operands>())
}
