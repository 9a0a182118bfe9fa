//! Writes a port's tests of numbers as people do: `flag != 0`, not `bool(flag)`.

use fxport_ir::{BinaryOp, Expr, ExprKind, Id, Module, Type, UnaryOp};

use super::Code;

pub(super) fn compare_with_zero(all: &mut Code) {
    let wanted = |module: &Module, id: Id<Expr>| {
        matches!(
            module.expressions[id],
            Expr {
                kind: ExprKind::Convert(_) | ExprKind::Unary(..),
                ty: Type::BOOL,
                ..
            }
        )
    };
    all.replace(wanted, |code, _, id| match code.kind(id) {
        ExprKind::Convert(number) if code.type_of(number) != Type::BOOL => code.binary(
            BinaryOp::NotEqual,
            number,
            code.filled(code.type_of(number), 0.0),
        ),
        ExprKind::Unary(UnaryOp::Not, test) => match code.kind(test) {
            ExprKind::Binary(BinaryOp::NotEqual, left, right) => {
                code.binary(BinaryOp::Equal, left, right)
            }
            _ => id,
        },
        _ => id,
    });
}
