//! Where Cg differs from HLSL. Nothing here runs for a `.fx` file with Direct3D profiles.

mod interface;
mod states;

use fxport_ir::effect::{Profile, Register};
use fxport_ir::{Expr, ExprKind, Id, Math, Scalar, Shape, Type};
pub(super) use interface::{shader, uniform_member};

use super::{Checked, Checker, Dialect};
use crate::preprocess::Token;
use crate::syntax::tree;
use crate::syntax::tree::Specifier;

pub(super) fn profile(name: &str) -> Option<Profile> {
    Some(Profile::new(crate::dialect::cg_stage(name)?, 3, 0))
}

/// The text of a semantic that names OpenGL state, such as `state.matrix.modelview[0]`.
pub(super) fn state_semantic(mut expr: &tree::Expr) -> String {
    let mut parts = Vec::new();
    loop {
        match expr.kind {
            tree::ExprKind::Member(base, name) => {
                parts.push(format!(".{}", name.text));
                expr = base;
            }
            tree::ExprKind::Index(
                base,
                &tree::Expr {
                    kind: tree::ExprKind::Literal(index),
                    ..
                },
            ) => {
                parts.push(format!("[{}]", index.text));
                expr = base;
            }
            _ => break parts.push(expr.name().map_or("", |name| name.text).into()),
        }
    }
    parts.into_iter().rev().collect()
}

/// The semantic `TEXUNIT2` is `register(s2)`.
pub(super) fn texture_unit(semantic: &str) -> Option<Register> {
    let index = semantic
        .to_ascii_uppercase()
        .strip_prefix("TEXUNIT")?
        .parse::<u8>()
        .ok()?;
    Some(Register {
        stage: None,
        set: 's',
        index: index.into(),
    })
}

/// Splits `f3tex2D` or `h4texRECT` into the type that it gives and the rest of its name.
pub(super) fn sized_lookup(name: &str) -> Option<(Type, &str)> {
    let [b'f' | b'h' | b'x', size @ b'1'..=b'4', ..] = *name.as_bytes() else {
        return None;
    };
    Some((
        Type::vector(Scalar::Float, size - b'0'),
        name[2..].strip_prefix("tex")?,
    ))
}

/// OpenGL's matrices, which a program may use without declaring them. The host sets them as a parameter.
const GLSTATE: &str = "
    struct GlMatrices { float4x4 modelview[1], projection, mvp, texture[8]; };
    struct GlMatrixForms : GlMatrices { GlMatrices inverse, transpose, invtrans; };
    struct GlState { GlMatrixForms matrix; } glstate;";

impl Checker<'_> {
    /// Declares `glstate` if the program mentions it.
    pub(super) fn cg_built_ins(&mut self, tokens: &[Token]) {
        if tokens.iter().any(|token| token.text == "glstate") {
            let tokens = crate::preprocess::built_in_tokens(self.arena, GLSTATE);
            self.items(
                crate::syntax::parse(
                    self.arena,
                    tokens,
                    super::type_names::is_built_in(Dialect::Cg),
                )
                .unwrap_or_default()
                .0,
            );
        }
    }

    /// In Cg a `const` global with a value is a constant, where HLSL makes it a parameter.
    pub(super) fn is_cg_constant(&self, specifier: &Specifier, value: Option<Id<Expr>>) -> bool {
        self.dialect == Dialect::Cg
            && specifier.has("const")
            && !specifier.has("uniform")
            && value.is_some_and(|value| self.module().objects(self.type_of(value)) == 0)
    }

    /// Cg divides by the last coordinate, however many there are; the IR divides by w.
    pub(super) fn cg_projective_coordinates(&mut self, coordinates: Id<Expr>) -> Checked<Id<Expr>> {
        let picks: &[u8] = match self.numeric(coordinates)?.1 {
            Shape::Vector(2) => &[0, 0, 0, 1],
            Shape::Vector(3) => &[0, 1, 1, 2],
            _ => return self.convert(coordinates, Type::FLOAT4),
        };
        let spread = self.swizzle(
            coordinates,
            picks.into(),
            Shape::Vector(4),
            self.expr(coordinates).span,
        );
        Ok(self.with_scalar(spread, Scalar::Float))
    }

    /// The inverse of a square matrix, as its adjugate over its determinant.
    pub(super) fn cg_inverse(
        &mut self,
        matrix: Id<Expr>,
        ty: Type,
        span: fxport_ir::source::Span,
    ) -> Checked<Id<Expr>> {
        let size = ty.numeric().map_or(1, |(_, shape)| shape.rows());
        let cofactor = |row: usize, column: usize| {
            let kept =
                (0..size * size).filter(|index| index / size != row && index % size != column);
            let minor: Vec<_> = kept
                .map(|index| format!("m._m{}{}", index / size, index % size))
                .collect();
            let sign = if (row + column).is_multiple_of(2) {
                ""
            } else {
                "-"
            };
            format!(
                "{sign}determinant(float{0}x{0}({1}))",
                size - 1,
                minor.join(", ")
            )
        };
        if size == 1 {
            let determinant = self.add(
                ExprKind::Math(Math::Determinant, [matrix][..].into()),
                Type::FLOAT,
                span,
            );
            let one = self.number(1.0, ty, span);
            return self.binary(fxport_ir::BinaryOp::Divide, one, determinant, span);
        }
        let adjugate: Vec<_> = (0..size * size)
            .map(|index| cofactor(index % size, index / size))
            .collect();
        let source = format!(
            "T inverse(T m) {{ return T({}) / determinant(m); }}",
            adjugate.join(", ")
        );
        self.source_call("inverse", &source, ty, [matrix][..].into(), span)
    }
}
