//! Takes a lookup's coordinates apart: Direct3D 9 packs the position, a level and a depth into one vector.

use std::ops::Range;

use fxport_ir::effect::{Channels, Stage};
use fxport_ir::{Builder, Expr, ExprKind, Id, Level, Module, Operands, Sample, Scalar, Shape};

use super::emulate::{Emulation, Read};

/// Whether taking some coordinates apart would compute something twice, or lose a side effect.
pub(super) fn need_name(module: &Module, sample: &Sample, emulation: Emulation) -> bool {
    let is_split = sample.projective
        || emulation.variant.channels == Channels::Shadow
        || matches!(sample.level, Level::BiasInW | Level::ExactInW);
    // `float4(position, 0, level)` comes apart by itself.
    let is_loose = parts(module, sample.coordinates).is_some_and(|parts| {
        let is_inert = |&part: &Id<Expr>| {
            !module.any(part, &mut |_, it| {
                matches!(
                    it.kind,
                    ExprKind::Call(..) | ExprKind::Assign { .. } | ExprKind::PostStep(..)
                )
            })
        };
        parts.last().is_some_and(|&w| {
            module.expressions[w].ty.shape() == Shape::Scalar || module.is_access(w)
        }) && parts[1..].iter().all(is_inert)
            && emulation.variant.channels != Channels::Shadow
    });
    is_split && !is_loose && !module.is_access(sample.coordinates)
}

/// The scalars and vectors that a vector is built from, if there are several and they just fill it.
fn parts(module: &Module, vector: Id<Expr>) -> Option<Operands> {
    let Expr {
        kind: ExprKind::Construct(parts),
        ty,
        ..
    } = &module.expressions[vector]
    else {
        return None;
    };
    let types = || parts.iter().map(|&part| module.expressions[part].ty);
    let is_filled =
        types().map(|ty| module.components(ty)).sum::<usize>() == module.components(*ty);
    (parts.len() > 1
        && is_filled
        && ty.holds(Scalar::is_float)
        && types().all(|ty| ty.is_scalar_or_vector()))
    .then(|| parts.clone())
}

/// A run of the coordinates, as floats.
fn lanes(code: &Builder, coordinates: Id<Expr>, wanted: Range<usize>, is_split: bool) -> Id<Expr> {
    let parts = parts(&code.read(), coordinates).filter(|_| is_split);
    let mut end = 0;
    let piece = |part| {
        let start = end;
        end = start + code.width(part);
        let (first, last) = (wanted.start.max(start), wanted.end.min(end));
        (first < last).then(|| {
            code.lanes(
                code.convert(part, Scalar::Float),
                first - start..last - start,
            )
        })
    };
    let parts = parts.unwrap_or_else(|| [coordinates][..].into());
    code.vector(&parts.into_iter().filter_map(piece).collect::<Operands>())
}

/// Projects the coordinates, fits them to the bound texture, and finds the level and the depth among them.
pub(super) fn operands(
    code: &Builder,
    stage: Stage,
    sample: &Sample,
    emulation: Emulation,
) -> Read {
    let floats = |value| code.convert(value, Scalar::Float);
    let width = code.width(sample.coordinates);
    let has_w = sample.projective || matches!(sample.level, Level::BiasInW | Level::ExactInW);
    let part = |wanted| lanes(code, sample.coordinates, wanted, has_w);
    let w = || part(3..4);
    let project = |value| {
        if sample.projective {
            code.divide(value, w())
        } else {
            value
        }
    };
    let size = usize::from(emulation.dimension().coordinates());
    // Direct3D 9 reads a 1D lookup from a 2D texture along its diagonal, and a volume at depth 0 if there is no z.
    let fit = |value| match code.width(value) {
        1 if size == 2 => code.spread(code.lanes(value, 0..1), Shape::Vector(2)),
        width if width < size => code.vector(&[
            code.pick(value, [0, width as u8 - 1][..].into()),
            code.float(0.0),
        ]),
        _ => code.lanes(value, 0..size),
    };
    let position = fit(project(part(0..width.min(size))));
    let level = match sample.level {
        Level::Auto | Level::Bias(_) | Level::BiasInW if stage == Stage::Vertex => {
            Level::Exact(code.float(0.0))
        }
        Level::BiasInW => Level::Bias(w()),
        Level::ExactInW => Level::Exact(w()),
        Level::Bias(bias) => Level::Bias(floats(bias)),
        Level::Exact(level) => Level::Exact(floats(level)),
        Level::Gradient(x, y) => Level::Gradient(fit(floats(x)), fit(floats(y))),
        level => level,
    };
    let depth = (emulation.variant.channels == Channels::Shadow).then(|| {
        if width > size {
            project(part(size..size + 1))
        } else {
            code.float(0.0)
        }
    });
    Read {
        position,
        level,
        depth,
        offset: sample.offset,
    }
}
