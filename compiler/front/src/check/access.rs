//! Members, swizzles and indices, and which expressions can be assigned to.

use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;
use fxport_ir::{Components, Expr, ExprKind, Id, Object, Scalar, Shape, Type};

use super::{Checked, Checker, Dialect, advice};
use crate::syntax::tree::Name;

impl Checker<'_> {
    pub(super) fn member(&mut self, base: Id<Expr>, name: Name, span: Span) -> Checked<Id<Expr>> {
        match self.type_of(base) {
            Type::Struct(id) => {
                let members = &self.module().structs[id].members;
                match members.iter().position(|member| member.name == name.text) {
                    Some(member) => Ok(self.member_at(base, member as u32, span)),
                    None => self.fail(advice::unknown(
                        "member",
                        name,
                        members.iter().map(|member| &*member.name),
                    )),
                }
            }
            ty @ Type::Numeric(scalar, shape) => {
                match swizzle_components(name.text, shape, self.dialect) {
                    Ok(picks) => {
                        let shape = Type::vector(scalar, picks.len() as u8)
                            .numeric()
                            .map_or(shape, |(_, shape)| shape);
                        Ok(self.swizzle(base, picks, shape, span))
                    }
                    Err(why) => {
                        let report = Report::error(format!(
                            "`{}` has no swizzle `{}`",
                            self.type_name(ty),
                            name.text
                        ));
                        self.fail(report.label(name.span, why))
                    }
                }
            }
            Type::Array(id)
                if name.text
                    == if self.dialect == Dialect::Cg {
                        "length"
                    } else {
                        "Length"
                    } =>
            {
                Ok(self.number(self.module().arrays[id].length.into(), Type::INT, span))
            }
            ty => self.error(
                name.span,
                format!("`{}` has no member `{}`", self.type_name(ty), name.text),
            ),
        }
    }

    pub(super) fn member_at(&mut self, base: Id<Expr>, member: u32, span: Span) -> Id<Expr> {
        let Type::Struct(id) = self.type_of(base) else {
            return base;
        };
        self.add(
            ExprKind::Member(base, member),
            self.module().structs[id].members[member as usize].ty,
            span,
        )
    }

    pub(super) fn swizzle(
        &mut self,
        mut base: Id<Expr>,
        mut picks: Components,
        shape: Shape,
        span: Span,
    ) -> Id<Expr> {
        if let ExprKind::Swizzle(inner, first) = &self.expr(base).kind {
            picks
                .iter_mut()
                .for_each(|pick| *pick = first[usize::from(*pick)]);
            base = *inner;
        }
        match self.type_of(base) {
            Type::Numeric(_, same)
                if same == shape && picks.iter().copied().eq(0..picks.len() as u8) =>
            {
                base
            }
            Type::Numeric(scalar, _) => self.add(
                ExprKind::Swizzle(base, picks),
                Type::Numeric(scalar, shape),
                span,
            ),
            _ => base,
        }
    }

    pub(super) fn index(
        &mut self,
        base: Id<Expr>,
        index: Id<Expr>,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let (element, length) = match self.type_of(base) {
            Type::Array(id) => (
                self.module().arrays[id].element,
                self.module().arrays[id].length,
            ),
            Type::Numeric(scalar, Shape::Vector(size)) => (Type::scalar(scalar), size.into()),
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => {
                (Type::Numeric(scalar, Shape::Vector(columns)), rows.into())
            }
            ty @ Type::Object(Object::Texture(_) | Object::Foreign(_)) => {
                return self.unavailable(
                    &format!("indexing `{}`", self.type_name(ty)),
                    Type::FLOAT4,
                    span,
                );
            }
            ty => {
                return self.error(
                    self.expr(base).span,
                    format!("`{}` cannot be indexed", self.type_name(ty)),
                );
            }
        };
        let index_span = self.expr(index).span;
        let mut index = match self.numeric(index)? {
            (Scalar::Uint, Shape::Scalar) => index,
            _ if self.is_scalar(index) || self.dialect == Dialect::Cg => {
                self.convert(index, Type::INT)?
            }
            _ => return self.error(index_span, "an index must be a scalar"),
        };
        if let Some(&[position]) = self.constant(index) {
            let within = position.clamp(0.0, (length - 1).into());
            if within != position {
                let message = format!(
                    "index {position} is out of range for `{}`",
                    self.type_name(self.type_of(base))
                );
                self.fail_if_reached(
                    Report::error(message)
                        .label(index_span, format!("the last index is {}", length - 1)),
                );
            }
            if let Type::Numeric(_, Shape::Vector(_)) = self.type_of(base) {
                return Ok(self.swizzle(
                    base,
                    Components::from_elem(within as u8, 1),
                    Shape::Scalar,
                    span,
                ));
            }
            index = self.number(within, Type::INT, index_span);
        }
        Ok(self.add(ExprKind::Index(base, index), element, span))
    }

    /// Fails unless `place` can be assigned to, and notes that its variable is written.
    pub(super) fn write_to(&mut self, place: Id<Expr>) -> Checked<()> {
        let span = self.expr(place).span;
        let mut part = place;
        let (name, constant, declared) = loop {
            match &self.expr(part).kind {
                ExprKind::Swizzle(_, picks)
                    if (1..picks.len()).any(|at| picks[..at].contains(&picks[at])) =>
                {
                    return self.error(
                        span,
                        "a swizzle that names a component twice cannot be assigned to",
                    );
                }
                &(ExprKind::Swizzle(base, _)
                | ExprKind::Member(base, _)
                | ExprKind::Index(base, _)) => part = base,
                &ExprKind::Local(id) => {
                    let local = &mut self.body.function.locals[id];
                    local.written = true;
                    break (&local.name, local.constant, local.span);
                }
                &ExprKind::Global(id) => {
                    self.written_globals.insert(id);
                    self.body.facts.assigns = true;
                    let global = &self.effect.module.globals[id];
                    break (
                        &global.name,
                        self.constant_globals.contains(&id),
                        global.span,
                    );
                }
                ExprKind::Constant(_) => {
                    return self.error(span, "a constant cannot be assigned to");
                }
                _ => {
                    return self.error(span, "this is not a variable, so it cannot be assigned to");
                }
            }
        };
        if constant {
            let report =
                Report::error(format!("`{name}` is `const`, so it cannot be assigned to")).at(span);
            return self.fail(report.label(declared, "declared here"));
        }
        self.body.side_effects += 1;
        Ok(())
    }
}

fn swizzle_components(text: &str, shape: Shape, dialect: Dialect) -> Result<Components, String> {
    let picks = if matches!(shape, Shape::Matrix(..)) {
        matrix_swizzle(text, shape)?
    } else {
        vector_swizzle(text, shape, dialect)?
    };
    if picks.len() > 4 {
        Err("a swizzle picks at most 4 components".into())
    } else {
        Ok(picks)
    }
}

fn vector_swizzle(text: &str, shape: Shape, dialect: Dialect) -> Result<Components, String> {
    let in_set = |set: &[u8]| -> Option<Components> {
        text.bytes()
            .map(|letter| {
                set.iter()
                    .position(|&known| known == letter)
                    .map(|index| index as u8)
            })
            .collect()
    };
    match in_set(b"xyzw")
        .or_else(|| in_set(b"rgba"))
        .or_else(|| in_set(b"stpq").filter(|_| dialect == Dialect::Cg))
    {
        Some(picks)
            if picks
                .iter()
                .all(|&pick| usize::from(pick) < shape.columns()) =>
        {
            Ok(picks)
        }
        Some(_) => Err(format!("it has only `{}`", &"xyzw"[..shape.columns()])),
        None => Err("use the letters `xyzw` or the letters `rgba`, without mixing them".into()),
    }
}

/// `_m00_m11` counts from zero, and `_11_22` from one.
fn matrix_swizzle(text: &str, shape: Shape) -> Result<Components, String> {
    let (prefix, first) = if text.starts_with("_m") {
        ("_m", b'0')
    } else {
        ("_", b'1')
    };
    let malformed = || "a matrix's components are named like `_12` or `_m01`".to_string();
    let component = |part: &str| match *part.as_bytes() {
        [row @ b'0'..=b'9', column @ b'0'..=b'9'] => {
            match (row.wrapping_sub(first), column.wrapping_sub(first)) {
                (row, column)
                    if usize::from(row) < shape.rows() && usize::from(column) < shape.columns() =>
                {
                    Ok(row * shape.columns() as u8 + column)
                }
                _ => Err(format!("`{prefix}{part}` lies outside it")),
            }
        }
        _ => Err(malformed()),
    };
    text.strip_prefix(prefix)
        .ok_or_else(malformed)?
        .split(prefix)
        .map(component)
        .collect()
}
