//! Picks the overload that fits a call best, by fxc's ranking of conversions.

use fxport_ir::diagnostic::Report;
use fxport_ir::{Direction, Expr, Function, Id, Scalar, Type, UnaryOp, with_stack};
use smallvec::SmallVec;

use super::{Checked, Checker, Dialect};
use crate::preprocess::Kind;
use crate::syntax::tree;
use crate::syntax::tree::{ExprKind as Syntax, Name};

/// How many conversions of each kind a call needs, the worst kind first. A smaller cost is a better match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    pub truncations: u32,
    /// From `bool` to a number, or from an integer to a float.
    pub changes_of_kind: u32,
    /// To a type that cannot hold every value.
    pub narrowings: u32,
    /// To a type of the same kind that can hold every value.
    pub promotions: u32,
    pub splats: u32,
    /// Breaks a tie, by the components lost or made and the steps of precision. Most ties in HLSL stay errors.
    pub distance: u32,
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            truncations: self.truncations + other.truncations,
            changes_of_kind: self.changes_of_kind + other.changes_of_kind,
            narrowings: self.narrowings + other.narrowings,
            promotions: self.promotions + other.promotions,
            splats: self.splats + other.splats,
            distance: self.distance + other.distance,
        }
    }
}

impl Cost {
    /// fxc goes by way of a type that holds both: `int` becomes `half` through `float`, and pays for each step.
    pub fn between(from: Scalar, to: Scalar) -> Self {
        let is_same_kind =
            |other: Scalar| from.is_float() == other.is_float() && from != Scalar::Bool;
        let both = match from.max(to) {
            _ if from == to => return Self::default(),
            _ if from.is_integer() && to.is_integer() => to,
            Scalar::Half => Scalar::Float,
            wider => wider,
        };
        Self {
            changes_of_kind: (from != both && !is_same_kind(both)).into(),
            narrowings: (to != both).into(),
            promotions: (from != both && is_same_kind(both)).into(),
            distance: (from as u32).abs_diff(to as u32),
            ..Self::default()
        }
    }
}

impl Checker<'_> {
    /// Absent if none fits. `written` is the operands as the call spells them, or is empty.
    pub(super) fn choose_overload(
        &mut self,
        name: Name,
        overloads: &[Id<Function>],
        operands: &[Id<Expr>],
        written: &[&tree::Expr],
    ) -> Checked<Option<Id<Function>>> {
        let written = if overloads.len() > 1 { written } else { &[] };
        let fitting = overloads
            .iter()
            .filter_map(|&id| Some((self.call_cost(id, operands, written)?, id)))
            .collect();
        self.cheapest(name, fitting)
    }

    /// Fails if two functions fit equally well.
    pub(super) fn cheapest(
        &mut self,
        name: Name,
        mut fitting: SmallVec<[(Cost, Id<Function>); 4]>,
    ) -> Checked<Option<Id<Function>>> {
        fitting.sort_by_key(|&(cost, _)| cost);
        match fitting[..] {
            [(best, first), (next, second), ..] if best == next => {
                let report = Report::error(format!("this call of `{}` is ambiguous", name.text))
                    .at(name.span);
                let report = self.with_candidates(report, &[first, second]);
                self.fail(report.help("cast the arguments to the types of the one that you mean"))
            }
            _ => Ok(fitting.first().map(|&(_, id)| id)),
        }
    }

    fn call_cost(
        &self,
        id: Id<Function>,
        operands: &[Id<Expr>],
        written: &[&tree::Expr],
    ) -> Option<Cost> {
        let defaults = &self.functions[id.index()].defaults;
        if !defaults.get(operands.len()..)?.iter().all(Option::is_some) {
            return None;
        }
        let mut pairs = self.module().functions[id]
            .signature()
            .zip(operands)
            .enumerate();
        pairs.try_fold(
            Cost::default(),
            |total, (index, ((argument, local), &operand))| {
                let (found, written) = (self.type_of(operand), written.get(index).copied());
                let cost = match argument.direction {
                    Direction::In => self.passing_cost(found, local.ty, written)?,
                    _ if written
                        .is_some_and(|written| matches!(written.kind, Syntax::Binary(..))) =>
                    {
                        return None;
                    }
                    Direction::Out => self
                        .passing_cost(local.ty, found, None)
                        .or(self.passing_cost(found, local.ty, None))?,
                    Direction::InOut => {
                        self.passing_cost(found, local.ty, None)?
                            + self.passing_cost(local.ty, found, None).unwrap_or_default()
                    }
                };
                Some(total + cost)
            },
        )
    }

    /// The cost of one argument. fxc's literals have no precision of their own, so its spelling counts too.
    pub(super) fn passing_cost(
        &self,
        found: Type,
        wanted: Type,
        written: Option<&tree::Expr>,
    ) -> Option<Cost> {
        if self.dialect == Dialect::Cg {
            return self.cost(found, wanted);
        }
        // A change of sign is a little worse than a float's promotion, and worst toward `uint`.
        let distance = match (found, wanted) {
            (Type::Numeric(Scalar::Uint, _), Type::Numeric(Scalar::Int, _)) => 1,
            (Type::Numeric(Scalar::Int, _), Type::Numeric(Scalar::Uint, _)) => 2,
            _ => 0,
        };
        let cost = Cost {
            distance,
            ..self.cost(found, wanted)?
        };
        let (Type::Numeric(from, _), Type::Numeric(to, _), Some(written)) =
            (found, wanted, written)
        else {
            return Some(cost);
        };
        // A bare `1` is as much an `int` as a `uint`, and a bare `1.0` a `half` as a `float`.
        if is_bare_number(written) && to != Scalar::Bool && (to.is_float() || from.is_integer()) {
            return Some(Cost {
                narrowings: 0,
                promotions: 0,
                distance: 0,
                ..cost
            });
        }
        // fxc may see a result such as `2.0 * x` as a `half`, so it prefers a float parameter for it.
        let is_computed = matches!(
            written.without_parentheses().kind,
            Syntax::Binary(..) | Syntax::Conditional(..) | Syntax::Call(..) | Syntax::Unary(..)
        );
        Some(Cost {
            distance: distance + u32::from(is_computed && from.is_float() && !to.is_float()),
            ..cost
        })
    }

    pub(super) fn with_candidates(&self, report: Report, candidates: &[Id<Function>]) -> Report {
        candidates
            .iter()
            .take(4)
            .map(|&id| &self.module().functions[id])
            .fold(report, |report, function| {
                let types: Vec<_> = function
                    .signature()
                    .map(|(_, local)| self.type_name(local.ty))
                    .collect();
                report.label(function.span, format!("this takes ({})", types.join(", ")))
            })
    }
}

/// Whether this is made of decimal numbers without a suffix, which have no precision of their own.
fn is_bare_number(expr: &tree::Expr) -> bool {
    match expr.kind {
        Syntax::Literal(token) => match (token.kind, token.text.as_bytes()) {
            (Kind::Integer, [b'0', _, ..]) => false,
            (Kind::Integer | Kind::Float, [.., last]) => !last.is_ascii_alphabetic(),
            _ => false,
        },
        Syntax::Parenthesized(inner)
        | Syntax::Plus(inner)
        | Syntax::Unary(UnaryOp::Negate, inner) => with_stack(|| is_bare_number(inner)),
        Syntax::Binary(op, left, right) => {
            op.is_arithmetic() && with_stack(|| is_bare_number(left) && is_bare_number(right))
        }
        _ => false,
    }
}
