//! HLSL's conversions: which exist, what they cost in choosing an overload, and their IR.

use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;
use fxport_ir::{Components, Dimension, Expr, ExprKind, Id, Object, Operands, Scalar, Shape, Type};

use super::overload::Cost;
use super::{Checked, Checker, Dialect};

impl Checker<'_> {
    /// Converts as an assignment does.
    #[inline]
    pub(super) fn convert(&mut self, value: Id<Expr>, wanted: Type) -> Checked<Id<Expr>> {
        match self.type_of(value) == wanted {
            true => Ok(value),
            false => self.change_type(value, wanted),
        }
    }

    #[inline(never)]
    fn change_type(&mut self, value: Id<Expr>, wanted: Type) -> Checked<Id<Expr>> {
        let Expr {
            ty: found, span, ..
        } = *self.expr(value);
        let Some(cost) = self.cost(found, wanted) else {
            return self.fail(self.mismatch(found, wanted, span));
        };
        if wanted.numeric().is_none() {
            self.spend_components(self.module().components(wanted), span)?;
        }
        if cost.truncations > 0 {
            let message = format!(
                "implicit truncation of `{}` to `{}`",
                self.type_name(found),
                self.type_name(wanted)
            );
            self.warn(span, message);
        }
        Ok(self.coerce(value, wanted, span))
    }

    /// `(wanted) value`.
    pub(super) fn cast(&mut self, value: Id<Expr>, wanted: Type, span: Span) -> Checked<Id<Expr>> {
        let found = self.type_of(value);
        let possible = self.cost(found, wanted).is_some()
            || (found.numeric().is_none() || wanted.numeric().is_none())
                && self.can_refill(found, wanted);
        if !possible {
            return self.fail(self.mismatch(found, wanted, span));
        }
        self.spend_components(self.module().components(wanted), span)?;
        Ok(self.coerce(value, wanted, span))
    }

    /// Whether the components of `found`, in order, are enough for `wanted`, or are one number.
    fn can_refill(&self, found: Type, wanted: Type) -> bool {
        let (sources, targets) = (self.component_types(found), self.component_types(wanted));
        let is_block = |ty: Type| matches!(ty, Type::Numeric(_, Shape::Matrix(2.., 2..)));
        match sources[..] {
            [] => targets.is_empty() && wanted != Type::Void,
            [Type::Numeric(..)] if found.numeric().is_some() => {
                let is_cg_struct = self.dialect == Dialect::Cg && matches!(wanted, Type::Struct(_));
                wanted != Type::Void && (self.module().objects(wanted) == 0 || is_cg_struct)
            }
            // A matrix of several rows and columns cannot be cut down to its leading components.
            _ if sources.len() != targets.len() && (is_block(found) || is_block(wanted)) => false,
            _ => {
                sources.len() >= targets.len()
                    && self.first_misfit(&sources, &targets).is_none()
                    && wanted != Type::Void
            }
        }
    }

    fn component_types(&self, ty: Type) -> Vec<Type> {
        let mut types = Vec::new();
        self.module()
            .for_each_leaf(ty, &mut |leaf| match leaf.numeric() {
                Some((scalar, shape)) => types.extend(std::iter::repeat_n(
                    Type::scalar(scalar),
                    shape.components(),
                )),
                None => types.push(leaf),
            });
        types
    }

    fn first_misfit(&self, sources: &[Type], targets: &[Type]) -> Option<(Type, Type)> {
        std::iter::zip(sources, targets)
            .map(|(&from, &to)| (from, to))
            .find(|&(from, to)| self.cost(from, to).is_none())
    }

    /// Absent if there is no implicit conversion.
    pub(super) fn cost(&self, found: Type, wanted: Type) -> Option<Cost> {
        let slight = Cost {
            distance: 1,
            ..Cost::default()
        };
        match (found, wanted) {
            _ if found == wanted => Some(Cost::default()),
            (Type::Numeric(from, source), Type::Numeric(to, target)) => {
                Some(shape_cost(source, target)? + Cost::between(from, to))
            }
            (Type::Object(from), Type::Object(to)) => objects_convert(from, to, self.dialect)
                .then_some(Cost {
                    promotions: 1,
                    ..slight
                }),
            (Type::Array(_) | Type::Struct(_), Type::Array(_) | Type::Struct(_))
                if self.module().components(found) == self.module().components(wanted) =>
            {
                let (sources, targets) =
                    (self.component_types(found), self.component_types(wanted));
                let alike = |(from, to): (&Type, &Type)| match (from, to) {
                    (Type::Numeric(from, _), Type::Numeric(to, _)) => {
                        from == to
                            || self.dialect == Dialect::Cg && from.is_float() && to.is_float()
                    }
                    _ => self.cost(*from, *to).is_some(),
                };
                std::iter::zip(&sources, &targets)
                    .all(alike)
                    .then_some(slight)
            }
            _ => None,
        }
    }

    /// Builds a conversion that is known to exist.
    pub(super) fn coerce(&mut self, value: Id<Expr>, wanted: Type, span: Span) -> Id<Expr> {
        match (self.type_of(value), wanted) {
            (found, _) if found == wanted => value,
            (Type::Numeric(_, source), Type::Numeric(scalar, target))
                if source.components() < target.components() =>
            {
                let converted = self.with_scalar(value, scalar);
                self.with_shape(converted, target)
            }
            (Type::Numeric(..), Type::Numeric(scalar, target)) => {
                let reshaped = self.with_shape(value, target);
                self.with_scalar(reshaped, scalar)
            }
            // Only the type changes: a sampler or texture keeps its handle whatever its declared dimension.
            (Type::Object(_), Type::Object(_)) => {
                let expr = Expr {
                    ty: wanted,
                    ..self.expr(value).clone()
                };
                self.effect.module.expressions.add(expr)
            }
            _ => self.add(
                ExprKind::Construct(Operands::from_elem(value, 1)),
                wanted,
                span,
            ),
        }
    }

    pub(super) fn with_scalar(&mut self, value: Id<Expr>, scalar: Scalar) -> Id<Expr> {
        match *self.expr(value) {
            Expr {
                ty: Type::Numeric(old, shape),
                span,
                ..
            } if old != scalar => {
                self.add(ExprKind::Convert(value), Type::Numeric(scalar, shape), span)
            }
            _ => value,
        }
    }

    /// Spreads one component, takes a matrix's top left corner, or takes the leading components.
    pub(super) fn with_shape(&mut self, value: Id<Expr>, target: Shape) -> Id<Expr> {
        let Expr {
            ty: Type::Numeric(_, source),
            span,
            ..
        } = *self.expr(value)
        else {
            return value;
        };
        if source == target {
            return value;
        }
        let pick = |index: usize| match (source, target) {
            _ if source.components() == 1 => 0,
            (Shape::Matrix(..), Shape::Matrix(..)) => {
                index / target.columns() * source.columns() + index % target.columns()
            }
            _ => index,
        };
        let picks: Components = (0..target.components())
            .map(|index| pick(index) as u8)
            .collect();
        self.swizzle(value, picks, target, span)
    }

    /// Fills `ty` with exactly the components of `parts`, for a constructor or an initialiser list.
    pub(super) fn construct(
        &mut self,
        ty: Type,
        mut parts: Operands,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let wanted = self.module().components(ty);
        let found: usize = parts
            .iter()
            .map(|&part| self.module().components(self.type_of(part)))
            .sum();
        if found != wanted {
            let name = self.type_name(ty);
            let report = Report::error(format!(
                "`{name}` needs {wanted} components, and this gives {found}"
            ))
            .at(span);
            return self.fail(if found == 1 {
                report.help(format!("to repeat one number, cast it: `({name})x`"))
            } else {
                report
            });
        }
        self.spend_components(wanted, span)?;
        let has_objects = |checker: &Self, ty| checker.module().objects(ty) > 0;
        if has_objects(self, ty)
            || parts
                .iter()
                .any(|&part| has_objects(self, self.type_of(part)))
        {
            let sources: Vec<_> = parts
                .iter()
                .flat_map(|&part| self.component_types(self.type_of(part)))
                .collect();
            if let Some((from, to)) = self.first_misfit(&sources, &self.component_types(ty)) {
                return self.fail(self.mismatch(from, to, span));
            }
        }
        if let Some((scalar, _)) = self.innermost(ty).numeric() {
            parts
                .iter_mut()
                .for_each(|part| *part = self.with_scalar(*part, scalar));
        }
        Ok(match parts[..] {
            [only] if self.type_of(only) == ty => only,
            _ => self.add(ExprKind::Construct(parts), ty, span),
        })
    }

    /// The test of an `if` or a loop.
    pub(super) fn condition(&mut self, value: Id<Expr>) -> Checked<Id<Expr>> {
        let (_, shape) = self.numeric(value)?;
        let span = self.expr(value).span;
        if shape.components() > 1 && self.dialect == Dialect::Hlsl {
            let found = self.type_name(self.type_of(value));
            let report = Report::error(format!(
                "a condition must be a scalar, and this is `{found}`"
            ))
            .at(span);
            return self.fail(report.help("use `any(…)` or `all(…)`"));
        }
        self.convert(value, Type::BOOL)
    }

    pub(super) fn mismatch(&self, found: Type, wanted: Type, span: Span) -> Report {
        let wanted_name = self.type_name(wanted);
        let report = Report::error(format!(
            "cannot convert `{}` to `{wanted_name}`",
            self.type_name(found)
        ));
        match (found, wanted) {
            (Type::Numeric(_, Shape::Vector(has)), Type::Numeric(_, Shape::Vector(needs))) => {
                let zeros = "0.0, ".repeat(needs.saturating_sub(has + 1).into());
                report
                    .label(span, format!("this has {has} components"))
                    .help(format!(
                        "supply the rest with a constructor: `{wanted_name}(value, {zeros}1.0)`"
                    ))
            }
            (Type::Object(Object::Texture(_)), Type::Object(Object::Sampler(_))) => report
                .at(span)
                .help("pass the sampler whose `sampler_state` names this texture"),
            _ => report.at(span),
        }
    }
}

fn shape_cost(source: Shape, target: Shape) -> Option<Cost> {
    let (has, needs) = (source.components(), target.components());
    let is_line = |shape: Shape| shape.rows() == 1 || shape.columns() == 1;
    let possible = match (source, target) {
        _ if has == 1 || needs == 1 => true,
        (Shape::Matrix(..), Shape::Matrix(..)) => {
            target.rows() <= source.rows() && target.columns() <= source.columns()
        }
        _ => has == needs || has > needs && is_line(source) && is_line(target),
    };
    possible.then_some(Cost {
        truncations: (has > needs).into(),
        splats: (has < needs).into(),
        distance: has.abs_diff(needs) as u32 * 8 + u32::from(source != target),
        ..Cost::default()
    })
}

fn objects_convert(from: Object, to: Object, dialect: Dialect) -> bool {
    let flat = |dimension| {
        dialect == Dialect::Cg
            && matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Rect)
    };
    match (from, to) {
        (Object::Null, _) => true,
        (Object::Sampler(Some(from)), Object::Sampler(Some(to)))
        | (Object::Texture(Some(from)), Object::Texture(Some(to))) => {
            from == to || flat(from) && flat(to)
        }
        (Object::Sampler(_), Object::Sampler(_)) | (Object::Texture(_), Object::Texture(_)) => true,
        _ => false,
    }
}
