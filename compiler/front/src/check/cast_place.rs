//! Assignment through a cast or a constructor: `(float4)weights = v` and `float4(normal, depth) = texel`.
//!
//! The IR has no such places, so the value goes to a temporary and from there to each component that the place covers.

use fxport_ir::source::Span;
use fxport_ir::{BinaryOp, Expr, ExprKind, Id, Module, Operands, Shape, Type, with_stack};

use super::{Checked, Checker};

impl Checker<'_> {
    /// Whether `place` is a cast or a constructor, or a part of one.
    pub(super) fn is_cast_place(&self, mut place: Id<Expr>) -> bool {
        loop {
            match self.expr(place).kind {
                ExprKind::Swizzle(base, _)
                | ExprKind::Member(base, _)
                | ExprKind::Index(base, _) => place = base,
                ExprKind::Convert(_) | ExprKind::Construct(_) => return true,
                _ => return false,
            }
        }
    }

    pub(super) fn assign_through_cast(
        &mut self,
        op: Option<BinaryOp>,
        place: Id<Expr>,
        mut value: Id<Expr>,
        span: Span,
    ) -> Checked<Id<Expr>> {
        // The place is evaluated anew for each component.
        let (mut size, mut has_effects) = (0, false);
        self.module().for_each_reachable(vec![place], |expr| {
            size += 1;
            has_effects |= matches!(expr.kind, ExprKind::Assign { .. } | ExprKind::PostStep(..));
        });
        if has_effects {
            return self.error(
                span,
                "a cast that is assigned to cannot hold another assignment",
            );
        }
        let count = self.module().components(self.type_of(place));
        self.spend_components(count * size * 16, span)?;
        if let Some(op) = op {
            value = self.binary(op, place, value, span)?;
        }
        let (whole, first) = self.temporary(self.type_of(place), value, span)?;
        let mut steps = vec![first];
        for offset in 0..count {
            let (target, share) = (
                self.component(place, offset)?,
                self.component(whole, offset)?,
            );
            if self.is_cast_place(target) {
                return self.error(
                    span,
                    "an index into a cast that is assigned to must be a constant",
                );
            }
            steps.push(self.assign(None, target, share, span)?);
        }
        steps.push(whole);
        Ok(self.sequence(&steps, span))
    }

    /// `place++` or `place--`.
    pub(super) fn step_through_cast(
        &mut self,
        op: BinaryOp,
        place: Id<Expr>,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let (old, save) = self.temporary(self.type_of(place), place, span)?;
        let one = self.number(1.0, Type::INT, span);
        let step = self.assign_through_cast(Some(op), place, one, span)?;
        Ok(self.sequence(&[save, step, old], span))
    }

    /// Gives a variable to pass for an output, and adds the steps to take before and after the call.
    pub(super) fn output_through_cast(
        &mut self,
        place: Id<Expr>,
        [before, after]: &mut [Operands; 2],
    ) -> Checked<Id<Expr>> {
        let Expr { ty, span, .. } = *self.expr(place);
        let (output, load) = self.temporary(ty, place, span)?;
        before.push(load);
        after.push(self.assign_through_cast(None, place, output, span)?);
        Ok(output)
    }

    pub(super) fn call_between(
        &mut self,
        call: Id<Expr>,
        [mut steps, after]: [Operands; 2],
    ) -> Checked<Id<Expr>> {
        let Expr { ty, span, .. } = *self.expr(call);
        if after.is_empty() {
            return Ok(call);
        }
        let kept = (ty != Type::Void)
            .then(|| self.temporary(ty, call, span))
            .transpose()?;
        steps.push(kept.map_or(call, |(_, store)| store));
        steps.extend(after.into_iter().chain(kept.map(|(result, _)| result)));
        Ok(self.sequence(&steps, span))
    }

    /// A new variable, and the assignment of `value` to it.
    fn temporary(
        &mut self,
        ty: Type,
        value: Id<Expr>,
        span: Span,
    ) -> Checked<(Id<Expr>, Id<Expr>)> {
        let local = self.add_local("parts", ty, span);
        let variable = self.local(local, span);
        Ok((variable, self.assign(None, variable, value, span)?))
    }

    /// The comma operator over one or more steps, as a tree that stays shallow.
    fn sequence(&mut self, steps: &[Id<Expr>], span: Span) -> Id<Expr> {
        if let [only] = *steps {
            return only;
        }
        let (early, late) = steps.split_at(steps.len() / 2);
        let (first, second) = (self.sequence(early, span), self.sequence(late, span));
        self.add_unfolded(
            ExprKind::Sequence(first, second),
            self.type_of(second),
            span,
        )
    }

    /// The scalar or object that supplies one component of `value`, seen through any casts.
    fn component(&mut self, value: Id<Expr>, offset: usize) -> Checked<Id<Expr>> {
        let Expr { ty, span, .. } = *self.expr(value);
        let (whole, offset) = match (self.source_of(value, offset), ty) {
            (Some(source), _) => source,
            (None, Type::Array(id)) => {
                let size = self.module().components(self.module().arrays[id].element);
                let index = self.number((offset / size) as f64, Type::INT, span);
                let element = self.index(value, index, span)?;
                if self.is_cast_place(element) {
                    return Ok(element);
                }
                (element, offset % size)
            }
            (None, Type::Struct(id)) => {
                let sizes = self.module().structs[id]
                    .members
                    .iter()
                    .map(|member| self.module().components(member.ty));
                let (member, offset) = locate(sizes, offset);
                let member = self.member_at(value, member as u32, span);
                if self.is_cast_place(member) {
                    return Ok(member);
                }
                (member, offset)
            }
            (None, _) => {
                return Ok(self.swizzle(value, [offset as u8][..].into(), Shape::Scalar, span));
            }
        };
        with_stack(|| self.component(whole, offset))
    }

    /// For a cast or a part of one, the operand that a component comes from and its offset there.
    fn source_of(&self, value: Id<Expr>, offset: usize) -> Option<(Id<Expr>, usize)> {
        let size = |expr: Id<Expr>| self.module().components(self.type_of(expr));
        match self.expr(value).kind {
            ExprKind::Convert(operand) => Some((operand, offset)),
            ExprKind::Construct(ref parts) if parts.len() == 1 && size(parts[0]) == 1 => {
                Some((parts[0], 0))
            }
            ExprKind::Construct(ref parts) => {
                let (part, offset) = locate(parts.iter().map(|&part| size(part)), offset);
                Some((parts[part], offset))
            }
            _ if !self.is_cast_place(value) => None,
            ExprKind::Swizzle(base, ref picks) => Some((base, picks[offset].into())),
            ExprKind::Index(base, index) => Some((
                base,
                self.constant(index)?[0] as usize * size(value) + offset,
            )),
            ExprKind::Member(base, member) => Some((
                base,
                self.module()
                    .part_offset(self.type_of(base), member as usize, Module::components)
                    + offset,
            )),
            _ => None,
        }
    }
}

/// Which of several parts holds a component, and its offset in that part.
fn locate(sizes: impl Iterator<Item = usize>, mut offset: usize) -> (usize, usize) {
    let mut part = 0;
    for size in sizes {
        if offset < size {
            break;
        }
        (part, offset) = (part + 1, offset - size);
    }
    (part, offset)
}
