//! Makes each constructor take exactly the parts of its type, with no conversion left to it.
//!
//! HLSL pours any components into any type. Swizzles of matrices and `?:` on whole values become constructors and
//! statements here too.

use fxport_ir::{Builder, Expr, ExprKind, Id, Module, Operands, Scalar, Shape, Type, with_stack};

use super::Code;
use crate::helpers::Helpers;

pub(super) fn run(all: &mut Code) {
    let (helpers, is_port) = (Helpers::default(), all.style.is_port);
    let square = |size| Type::Numeric(Scalar::Float, Shape::Matrix(size, size));
    all.replace(is_loose, |code, _, id| {
        let ty = code.type_of(id);
        match code.kind(id) {
            ExprKind::Swizzle(base, picks)
                if is_port
                    && (code.type_of(base), ty) == (square(4), square(3))
                    && picks[..] == [0, 1, 2, 4, 5, 6, 8, 9, 10] =>
            {
                helpers.call_one(code, "to_mat3x3", [("m", base)], |[m]| {
                    pour(code, ty, pieces(code, m, &picks))
                })
            }
            ExprKind::Select {
                condition,
                accept,
                reject,
            } => code.choose(condition, accept, reject),
            ExprKind::Swizzle(base, picks) => pour(code, ty, pieces(code, base, &picks)),
            ExprKind::Construct(parts) => pour(code, ty, parts.into_vec()),
            _ => id,
        }
    });
}

fn is_loose(module: &Module, id: Id<Expr>) -> bool {
    let Expr { ref kind, ty, .. } = module.expressions[id];
    let type_of = |operand: Id<Expr>| module.expressions[operand].ty;
    match *kind {
        ExprKind::Select { .. } => !ty.is_scalar_or_vector(),
        ExprKind::Swizzle(base, _) => ty.is_matrix() || type_of(base).is_matrix(),
        ExprKind::Construct(ref parts) => match ty {
            Type::Numeric(scalar, Shape::Vector(size)) => {
                let fits = |&part: &Id<Expr>| {
                    type_of(part).is_scalar_or_vector() && type_of(part).holds(|own| own == scalar)
                };
                let width: usize = parts
                    .iter()
                    .map(|&part| type_of(part).shape().components())
                    .sum();
                parts.len() == 1 || width != usize::from(size) || !parts.iter().all(fits)
            }
            Type::Numeric(_, Shape::Scalar) | Type::Object(_) => true,
            _ => {
                parts.len() != module.parts(ty)
                    || parts
                        .iter()
                        .enumerate()
                        .any(|(at, &part)| type_of(part) != module.part(ty, at))
            }
        },
        _ => false,
    }
}

/// Scalars and vectors that hold the picked components in order.
fn pieces(code: &Builder, base: Id<Expr>, picks: &[u8]) -> Vec<Id<Expr>> {
    let shape = code.type_of(base).shape();
    if shape == Shape::Scalar {
        return vec![base];
    }
    let columns = shape.columns() as u8;
    let runs: Vec<_> = picks
        .chunk_by(|a, b| a / columns == b / columns)
        .flat_map(|run| run.chunks(4))
        .collect();
    let base = if runs.len() > 1 {
        code.reuse("value", base)
    } else {
        base
    };
    let piece = |run: &&[u8]| {
        let row = if shape.rows() > 1 {
            code.part(base, usize::from(run[0] / columns))
        } else {
            base
        };
        code.pick(row, run.iter().map(|pick| pick % columns).collect())
    };
    runs.iter().map(piece).collect()
}

/// Fills a type with the components of some parts. A lone one fills everything.
fn pour(code: &Builder, ty: Type, mut parts: Vec<Id<Expr>>) -> Id<Expr> {
    parts.retain(|&part| code.read().components(code.type_of(part)) > 0);
    parts.reverse();
    let mut stream = Stream {
        code,
        rest: parts,
        lone: None,
    };
    if matches!(stream.rest[..], [only] if code.read().components(code.type_of(only)) == 1) {
        let lone = stream.next_leaf();
        stream.lone = Some(if ty.is_scalar_or_vector() {
            lone
        } else {
            code.reuse("value", lone)
        });
    }
    stream.take(ty)
}

struct Stream<'a, 'm> {
    code: &'a Builder<'m>,
    /// The parts that are left, the next one last.
    rest: Vec<Id<Expr>>,
    lone: Option<Id<Expr>>,
}

impl Stream<'_, '_> {
    fn take(&mut self, ty: Type) -> Id<Expr> {
        let code = self.code;
        if let Some(whole) = self.rest.pop_if(|next| code.type_of(*next) == ty) {
            return whole;
        }
        match (ty, self.lone) {
            _ if code.read().components(ty) == 0 => code.constant(ty, &[]),
            (Type::Object(_), Some(lone)) if code.type_of(lone).numeric().is_some() => {
                code.filled(ty, 0.0)
            }
            (Type::Object(_), lone) => lone.unwrap_or_else(|| self.next_leaf()),
            (Type::Numeric(scalar, shape), Some(lone)) if !ty.is_matrix() => {
                code.spread(code.convert(lone, scalar), shape)
            }
            (Type::Numeric(scalar, shape), None) if !ty.is_matrix() => {
                let (mut parts, mut missing) = (Operands::new(), shape.components());
                while missing > 0 {
                    let part = self.next_lanes(missing);
                    missing -= code.width(part);
                    parts.push(code.convert(part, scalar));
                }
                code.construct(ty, &parts)
            }
            _ => {
                let count = code.read().parts(ty);
                let take_part = |index| {
                    let part = code.read().part(ty, index);
                    self.take(part)
                };
                let parts: Operands = with_stack(|| (0..count).map(take_part).collect());
                code.construct(ty, &parts)
            }
        }
    }

    /// The next scalar, vector or object.
    fn next_leaf(&mut self) -> Id<Expr> {
        let code = self.code;
        loop {
            let next = self
                .rest
                .pop()
                .expect("the checker has counted the components");
            let ty = code.type_of(next);
            if ty.is_scalar_or_vector() || matches!(ty, Type::Object(_)) {
                return next;
            }
            let count = code.read().parts(ty);
            let whole = if count > 1 {
                code.reuse("value", next)
            } else {
                next
            };
            self.rest
                .extend((0..count).rev().map(|index| code.part(whole, index)));
        }
    }

    /// The next scalar or vector, cut to at most so many components.
    fn next_lanes(&mut self, most: usize) -> Id<Expr> {
        let (code, next) = (self.code, self.next_leaf());
        let width = code.width(next);
        if width <= most {
            return next;
        }
        let whole = code.reuse("value", next);
        self.rest.push(code.lanes(whole, most..width));
        code.lanes(whole, 0..most)
    }
}
