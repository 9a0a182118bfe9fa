//! Takes values apart and puts them together.

use std::ops::Range;

use super::{Builder, Components, Expr, ExprKind, Id, Operands, Shape, Type};

impl Builder<'_> {
    /// One member, element, row or component.
    pub fn part(&self, whole: Id<Expr>, index: usize) -> Id<Expr> {
        let ty = self.type_of(whole);
        if let ExprKind::Construct(parts) = &self.read().expressions[whole].kind
            && parts.len() == self.read().parts(ty)
            && (0..parts.len()).all(|at| self.type_of(parts[at]) == self.read().part(ty, at))
        {
            return parts[index];
        }
        match ty {
            Type::Struct(_) => self.member(whole, index),
            Type::Array(_) | Type::Numeric(_, Shape::Matrix(..)) => {
                self.index(whole, self.int(index as i32))
            }
            _ => self.lanes(whole, index..index + 1),
        }
    }

    /// A run of a numeric value's components.
    pub fn lanes(&self, value: Id<Expr>, lanes: Range<usize>) -> Id<Expr> {
        self.pick(value, lanes.map(|lane| lane as u8).collect())
    }

    /// Fills a type with the components of some parts.
    pub fn construct(&self, ty: Type, parts: &[Id<Expr>]) -> Id<Expr> {
        match *parts {
            [only] if self.type_of(only) == ty => only,
            _ => self.add_expression(ExprKind::Construct(parts.into()), ty),
        }
    }

    /// Fills a numeric type with single components, each given as a numeric value and a position in it.
    pub fn assemble(&self, ty: Type, lanes: &[(Id<Expr>, usize)]) -> Id<Expr> {
        let pick = |run: &[(Id<Expr>, usize)]| {
            self.pick(
                run[0].0,
                run.iter()
                    .map(|&(_, lane)| lane as u8)
                    .collect::<Components>(),
            )
        };
        let runs = lanes
            .chunk_by(|first, second| first.0 == second.0)
            .flat_map(|run| run.chunks(4));
        self.construct(ty, &runs.map(pick).collect::<Operands>())
    }

    /// Chooses between two values of any type by a scalar condition, in a form that WGSL has for the type.
    pub fn choose(&self, condition: Id<Expr>, accept: Id<Expr>, reject: Id<Expr>) -> Id<Expr> {
        let ty = self.type_of(accept);
        if ty.is_scalar_or_vector() {
            return self.select(condition, accept, reject);
        }
        let chosen = self.declare("chosen", ty, Some(reject));
        self.when(condition, || self.assign(chosen, accept));
        chosen
    }
}
