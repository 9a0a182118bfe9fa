//! What each expression holds, so that a pass can step over those that have nothing for it.
//!
//! Operands have lower ids than what they are part of, so one sweep over the new expressions keeps this up to date.

use std::cell::RefCell;

use fxport_ir::{BinaryOp, Expr, ExprKind, Id, Math, Module, Scalar};

bitflags::bitflags! {
    /// Kinds of operation. One may be named although it is not there, but never the other way round.
    #[derive(Clone, Copy)]
    pub(super) struct Kinds: u16 {
        const LOCAL = 1;
        const CALL = 1 << 1;
        /// A store, the old value in one, a `clip`, or a comma.
        const ACTION = 1 << 2;
        /// What only one stage can do, or does otherwise: a lookup, a derivative, `clip` and `noise`.
        const STAGE_BOUND = 1 << 3;
        /// Constants may decide it.
        const FOLDABLE = 1 << 4;
        /// An integer as it was first written, a conversion or an index.
        const INTEGER = 1 << 5;
        /// Its meaning in WGSL may not be Direct3D 9's.
        const GUARDABLE = 1 << 6;
        /// A store of samplers or textures.
        const OBJECT_STORE = 1 << 7;
        const GLOBAL = 1 << 8;
        /// `&&` or `||`.
        const LOGIC = 1 << 9;
    }
}

/// Of an expression and all that it is made of.
#[derive(Clone, Copy)]
pub(super) struct Content {
    pub kinds: Kinds,
    /// How many levels it has, or the largest that fits.
    pub height: u8,
    /// How many operations one evaluation takes, or the largest number that fits.
    pub size: u32,
}

#[derive(Default)]
pub(super) struct Contents(RefCell<Vec<Content>>);

impl Contents {
    #[inline]
    pub fn of(&self, module: &Module, id: Id<Expr>) -> Content {
        let known = self.0.borrow().get(id.index()).copied();
        known.unwrap_or_else(|| {
            self.catch_up(module);
            self.0.borrow()[id.index()]
        })
    }

    /// Whether an expression holds any of these kinds.
    #[inline]
    pub fn has(&self, module: &Module, id: Id<Expr>, kinds: Kinds) -> bool {
        self.of(module, id).kinds.intersects(kinds)
    }

    /// Looks at the expressions that have been added. A pass that changes their types must call this first.
    pub fn catch_up(&self, module: &Module) {
        let known = &mut *self.0.borrow_mut();
        known.reserve(module.expressions.len() - known.len());
        for id in (known.len()..module.expressions.len()).map(Id::new) {
            let expr = &module.expressions[id];
            let mut content = Content {
                kinds: own_kinds(module, expr),
                height: 0,
                size: 1,
            };
            expr.kind.for_each_operand(|operand| {
                let part = known[operand.index()];
                content.kinds |= part.kinds;
                content.height = content.height.max(part.height);
                content.size = content.size.saturating_add(part.size);
            });
            known.push(Content {
                height: content.height.saturating_add(1),
                ..content
            });
        }
    }
}

fn own_kinds(module: &Module, expr: &Expr) -> Kinds {
    let is_constant = |operand| module.constant(operand).is_some();
    let is_zero = |operand| {
        module
            .constant(operand)
            .is_some_and(|value| value.iter().all(|&number| number == 0.0))
    };
    let when = |holds: bool, kinds| if holds { kinds } else { Kinds::empty() };
    let integer = when(expr.ty.holds(Scalar::is_integer), Kinds::INTEGER);
    let kinds = match expr.kind {
        ExprKind::Constant(_) => return integer,
        ExprKind::Local(_) => return Kinds::LOCAL | integer,
        ExprKind::Global(_) => return Kinds::GLOBAL | integer,
        ExprKind::Call(..) => Kinds::CALL,
        ExprKind::Assign { .. } => {
            Kinds::ACTION | when(module.objects(expr.ty) > 0, Kinds::OBJECT_STORE)
        }
        ExprKind::PostStep(..) | ExprKind::Target | ExprKind::Sequence(..) => Kinds::ACTION,
        ExprKind::Sample(_) => Kinds::STAGE_BOUND,
        ExprKind::Convert(_) => Kinds::INTEGER,
        ExprKind::Index(..) => Kinds::INTEGER | Kinds::GUARDABLE,
        ExprKind::Select { condition, .. } => when(is_constant(condition), Kinds::FOLDABLE),
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
            Kinds::LOGIC | when(is_constant(left) || is_constant(right), Kinds::FOLDABLE)
        }
        ExprKind::Binary(BinaryOp::Multiply, left, right) => {
            Kinds::GUARDABLE | when(is_zero(left) || is_zero(right), Kinds::FOLDABLE)
        }
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => Kinds::GUARDABLE,
        ExprKind::Math(Math::Clip, _) => Kinds::ACTION | Kinds::STAGE_BOUND,
        ExprKind::Math(math, _) => {
            Kinds::GUARDABLE
                | when(
                    math.is_derivative() || math == Math::Noise,
                    Kinds::STAGE_BOUND,
                )
        }
        _ => Kinds::empty(),
    };
    kinds | when(expr.kind.has_only(is_constant), Kinds::FOLDABLE) | integer
}
