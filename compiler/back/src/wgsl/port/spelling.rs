//! Spells numbers and swizzles as the author did.

use fxport_ir::source::{SourceMap, Span};
use fxport_ir::{Expr, ExprKind, Id, Module, Scalar, Shape, Type};
use fxport_opt::Listing;
use rustc_hash::FxHashSet;

use crate::wgsl::Printer;

/// The names of the variables and members whose components the author calls `r`, `g`, `b` and `a`.
pub(super) struct Colors(FxHashSet<String>);

impl Colors {
    pub fn find(sources: &SourceMap, module: &Module, listing: &Listing) -> Self {
        let mut names = FxHashSet::default();
        for function in listing
            .functions
            .iter()
            .map(|&(id, _)| &module.functions[id])
        {
            module.walk_block(&function.body, &mut |_, expr| {
                if let Some((name, letters)) = written_swizzle(sources, expr)
                    && is_color(letters)
                {
                    names.insert(name.into());
                }
            });
        }
        Self(names)
    }
}

/// The name before a swizzle's dot, and the letters after it.
fn written_swizzle<'a>(sources: &'a SourceMap, expr: &Expr) -> Option<(&'a str, &'a str)> {
    let ExprKind::Swizzle(_, picks) = &expr.kind else {
        return None;
    };
    let (base, letters) = sources.text(expr.span)?.rsplit_once('.')?;
    let name = base
        .rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .next()?;
    let is_swizzle = is_color(letters) || letters.chars().all(|letter| "xyzw".contains(letter));
    (is_swizzle && letters.len() >= picks.len().min(2)).then_some((name, letters))
}

fn is_color(letters: &str) -> bool {
    !letters.is_empty() && letters.chars().all(|letter| "rgba".contains(letter))
}

impl Printer<'_> {
    /// A swizzle that a pass has added follows the author's other swizzles of the same name.
    pub(in crate::wgsl) fn letters(&self, swizzle: &Expr, base: Id<Expr>) -> &'static [u8; 4] {
        let is_rgba = self.author.as_ref().is_some_and(|author| {
            let name = match self.module.expressions[base].kind {
                ExprKind::Local(local) => &self.function.locals[local].name,
                ExprKind::Global(global) => &self.module.globals[global].name,
                ExprKind::Member(owner, member) => match self.module.expressions[owner].ty {
                    Type::Struct(id) => &self.module.structs[id].members[member as usize].name,
                    _ => "",
                },
                _ => "",
            };
            let written = written_swizzle(&author.effect.sources, swizzle);
            written.map_or_else(
                || !name.is_empty() && author.colors.0.contains(name),
                |(_, letters)| is_color(letters),
            )
        });
        if is_rgba { b"rgba" } else { b"xyzw" }
    }

    /// Prints the type of a declaration. An array whose length the author gave by a constant keeps that name.
    pub(in crate::wgsl) fn declared_type(&mut self, ty: Type, name: Span) {
        let constant = self
            .author
            .as_ref()
            .filter(|_| matches!(ty, Type::Array(_)))
            .and_then(|author| {
                let sources = &author.effect.sources;
                let rest = sources.text(sources.rest_of_line(sources.in_file(name)?.end))?;
                let &(id, length) = author.lengths.get(
                    rest.trim_start()
                        .strip_prefix('[')?
                        .split_once(']')?
                        .0
                        .trim(),
                )?;
                (length == self.module.parts(ty) as f64).then_some(id)
            });
        let Some(constant) = constant else {
            return self.ty(ty);
        };
        self.put("array<");
        self.ty(self.module.part(ty, 0));
        self.text
            .extend([", ", self.names.global(constant).name, ">"]);
    }

    /// A literal with the author's digits, less what WGSL spells otherwise.
    pub(in crate::wgsl) fn literal(&self, expr: &Expr, value: &[f64]) -> Option<String> {
        let (Type::Numeric(scalar, Shape::Scalar), &[number]) = (expr.ty, value) else {
            return None;
        };
        let text = self.author.as_ref()?.effect.sources.text(expr.span)?;
        let (sign, digits) = text
            .strip_prefix('-')
            .map_or(("", text), |digits| ("-", digits));
        if scalar == Scalar::Int {
            let whole = i32::from_str_radix(digits.strip_prefix("0x")?, 16).ok()?;
            return (sign.is_empty() && f64::from(whole) == number).then(|| digits.into());
        }
        let digits = digits.trim_end_matches(['f', 'F', 'h', 'H', 'l', 'L']);
        let is_float = digits.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.')
            && digits.contains(['.', 'e', 'E']);
        let (before, after) = (
            if digits.starts_with('.') { "0" } else { "" },
            if digits.ends_with('.') { "0" } else { "" },
        );
        let spelt = [sign, before, digits, after].concat();
        let is_same = |own: f32| {
            own.is_normal() && own.abs() < f32::MAX && own == number as f32
                || own == 0.0 && number == 0.0
        };
        (scalar.is_float() && is_float && spelt.parse().is_ok_and(is_same)).then_some(spelt)
    }
}
