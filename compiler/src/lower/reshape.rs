//! Takes values apart and puts them together: members, rows, swizzles, constructors and conversions.

use naga::{Expression, MathFunction, SwizzleComponent};
use smallvec::SmallVec;

use super::term::{Form, Objects, Sign, Term, has_rows, lanes, shape_of, vector};
use super::types::vector_size;
use super::{Body, Handle};
use crate::ir::{BinaryOp, Scalar, Shape, Type, with_stack};
use crate::source::Span;

/// One component of a numeric value.
pub(crate) type Lane<'a> = (Term<'a>, usize);

impl<'a> Body<'a> {
    /// A struct's member, an array's element, a matrix's row or a vector's component.
    pub(super) fn part(&self, whole: Term<'a>, index: usize) -> Term<'a> {
        let part = self.unit.part(whole.ty, index);
        let term = match whole.form {
            Form::Known(known) => {
                let (start, count) = self.unit.extent(whole.ty, index, |ty| self.module.components(ty));
                let numbers = known.numbers.get(start..start + count).unwrap_or(&[]);
                Term::from_numbers(part.ty, numbers).pinned(known.pinned)
            }
            Form::Computed(..) if is_own_part(whole.ty) => whole.retyped(part.ty),
            Form::Computed(base, sign) if self.unit.has_numbers(part.ty) => {
                self.compute(part.ty, Expression::AccessIndex { base, index: part.field }).signed(sign)
            }
            Form::Computed(..) => Term::from_numbers(part.ty, &[]),
        };
        term.holding(self.part_objects(whole.ty, whole.objects, index))
    }

    pub(super) fn part_objects(&self, ty: Type, objects: Objects<'a>, index: usize) -> Objects<'a> {
        if objects.is_empty() {
            return objects;
        }
        let (start, count) = self.unit.extent(ty, index, |ty| self.module.objects(ty));
        objects.slice(self.output.arena, start, count)
    }

    /// The element, row or component at an index that varies, and is below `count`.
    pub(super) fn element(&self, whole: Term<'a>, index: Handle, count: usize) -> Term<'a> {
        let ty = self.unit.part(whole.ty, 0).ty;
        let term = if self.unit.has_numbers(ty) {
            self.compute(ty, Expression::Access { base: self.handle(whole), index }).signed(whole.sign())
        } else {
            Term::from_numbers(ty, &[])
        };
        term.holding(self.element_objects(whole.ty, whole.objects, index, count))
    }

    pub(super) fn element_objects(
        &self,
        ty: Type,
        objects: Objects<'a>,
        index: Handle,
        count: usize,
    ) -> Objects<'a> {
        if objects.is_empty() {
            return objects;
        }
        if !self.output.spend_many(count * objects.alternatives(), Span::NONE) {
            return self.part_objects(ty, objects, 0);
        }
        let options = (0..count).map(|element| self.part_objects(ty, objects, element));
        self.choice(index, self.output.arena.alloc_slice_fill_iter(options))
    }

    /// Makes a struct, an array or a matrix of its parts, or a vector of scalars and vectors.
    pub(super) fn compose(&self, ty: Type, parts: &[Term<'a>]) -> Term<'a> {
        let arena = self.output.arena;
        let objects = parts.iter().fold(Objects::NONE, |objects, part| {
            if self.output.has_failed() { objects } else { self.join(objects, part.objects) }
        });
        let term = if parts.iter().all(|part| part.known().is_some()) {
            let mut numbers = bumpalo::collections::Vec::new_in(arena);
            for part in parts {
                let end = numbers.len() + self.module.components(part.ty);
                numbers.extend_from_slice(part.known().unwrap_or_default());
                numbers.resize(end, 0.0);
            }
            Term::from_numbers(ty, numbers.into_bump_slice())
        } else if let ([only], Type::Numeric(..)) = (parts, ty) {
            only.retyped(ty)
        } else {
            self.limit_parts(parts.len(), "the elements of an array that a shader builds are");
            let numeric = parts.iter().filter(|part| self.unit.has_numbers(part.ty));
            let components = numeric.map(|&part| self.handle(part)).collect();
            let sign = parts.iter().map(|part| part.sign()).min().unwrap_or(Sign::Any);
            self.compute(ty, Expression::Compose { ty: self.unit.value_type(ty), components }).signed(sign)
        };
        term.holding(objects)
    }

    /// Joins floats and float vectors into one vector.
    pub fn vector(&self, parts: &[Term<'a>]) -> Term<'a> {
        self.compose(vector(Scalar::Float, parts.iter().map(|part| part.width()).sum()), parts)
    }

    /// Picks components of a numeric value into a vector.
    pub fn pick(&self, base: Term<'a>, picks: impl IntoIterator<Item = usize>) -> Term<'a> {
        let lanes: SmallVec<[Lane; 4]> = picks.into_iter().map(|pick| (base, pick)).collect();
        self.assemble(vector(base.scalar(), lanes.len()), &lanes)
    }

    /// Makes a numeric value of components that have its scalar type.
    pub fn assemble(&self, ty: Type, picks: &[Lane<'a>]) -> Term<'a> {
        let scalar = picks[0].0.scalar();
        let shape = shape_of(ty);
        if has_rows(shape) {
            let row = |picks| self.assemble(vector(scalar, shape.columns()), picks);
            return self.compose(ty, &picks.chunks(shape.columns()).map(row).collect::<SmallVec<[_; 4]>>());
        }
        let share_vector = |(first, left): &Lane, (second, right): &Lane| match (first.form, second.form) {
            (Form::Computed(one, _), Form::Computed(other, _)) => {
                one == other && left / lanes(first.shape()) == right / lanes(first.shape())
            }
            _ => false,
        };
        let runs: SmallVec<[_; 4]> = picks.chunk_by(share_vector).map(|run| self.swizzle_run(run)).collect();
        self.compose(ty, &runs)
    }

    /// Picks components that all lie in one naga vector, or one component of a constant.
    fn swizzle_run(&self, run: &[Lane<'a>]) -> Term<'a> {
        let (base, first) = run[0];
        let ty = vector(base.scalar(), run.len());
        if let Some(numbers) = base.known() {
            return Term::from_numbers(ty, &numbers[first..=first]);
        }
        let width = lanes(base.shape());
        let source = if has_rows(base.shape()) { self.part(base, first / width) } else { base };
        let picks = run.iter().map(|(_, pick)| pick % width);
        if picks.clone().eq(0..width) {
            return source.retyped(ty);
        }
        let (vector, size) = (self.handle(source), vector_size(run.len()));
        let expression = if width == 1 {
            Expression::Splat { size, value: vector }
        } else if run.len() == 1 {
            Expression::AccessIndex { base: vector, index: (first % width) as u32 }
        } else {
            let mut pattern = [SwizzleComponent::X; 4];
            pattern.iter_mut().zip(picks).for_each(|(letter, pick)| *letter = SwizzleComponent::XYZW[pick]);
            Expression::Swizzle { size, vector, pattern }
        };
        self.compute(ty, expression).signed(base.sign())
    }

    /// Repeats a scalar to fill a vector, and leaves anything else as it is.
    pub(super) fn spread(&self, value: Term<'a>, width: usize) -> Term<'a> {
        if value.width() > 1 || width == 1 {
            return value;
        }
        let ty = vector(value.scalar(), width);
        match value.form {
            Form::Known(known) if known.name.is_none() => self.filled(ty, known.numbers[0]),
            _ => {
                let splat = Expression::Splat { size: vector_size(width), value: self.handle(value) };
                self.compute(ty, splat).signed(value.sign())
            }
        }
    }

    /// Applies a component-wise operation to vectors, or to each row of matrices. A scalar goes to every row.
    pub(super) fn by_rows<const N: usize>(
        &self,
        ty: Type,
        operands: [Term<'a>; N],
        operate: impl Fn([Term<'a>; N]) -> Term<'a>,
    ) -> Term<'a> {
        if !has_rows(shape_of(ty)) {
            return operate(operands).retyped(ty);
        }
        let row = |index| {
            operate(operands.map(|term| if has_rows(term.shape()) { self.part(term, index) } else { term }))
        };
        self.compose(ty, &(0..shape_of(ty).rows()).map(row).collect::<SmallVec<[_; 4]>>())
    }

    /// Changes a numeric value's scalar type.
    pub fn convert(&self, value: Term<'a>, scalar: Scalar) -> Term<'a> {
        let (from, ty) = (value.scalar(), Type::Numeric(scalar, value.shape()));
        let truncates = scalar.is_integer() && from.is_float();
        if (from == Scalar::Bool) == (scalar == Scalar::Bool) && !truncates {
            return value.retyped(ty);
        }
        if let Some(numbers) = value.known() {
            let converted = numbers.iter().map(|&number| scalar.convert(number));
            return Term::from_numbers(ty, self.output.arena.alloc_slice_fill_iter(converted))
                .pinned(value.is_pinned());
        }
        self.by_rows(ty, [value], |[row]| {
            let ty = vector(scalar, row.width());
            if scalar == Scalar::Bool {
                self.operator(BinaryOp::NotEqual, row, self.float(0.0))
            } else if from == Scalar::Bool {
                Term::computed(ty, self.cast(self.handle(row), naga::Scalar::F32)).signed(Sign::NonNegative)
            } else {
                self.builtin(MathFunction::Trunc, ty, &[row]).signed(row.sign().min(Sign::NonNegative))
            }
        })
    }

    pub fn cast(&self, expr: Handle, target: naga::Scalar) -> Handle {
        self.emit(Expression::As { expr, target })
    }

    /// Fills a type with the components of `parts`, as `ExprKind::Construct` says.
    pub fn construct(&self, ty: Type, parts: &[Term<'a>]) -> Term<'a> {
        match parts {
            [only] if only.ty == ty => *only,
            [only] if self.module.components(only.ty) == 1 => self.fill(ty, self.leaf(*only, 0).0),
            _ => self.take(ty, &mut parts.iter().rev().copied().collect()),
        }
    }

    fn fill(&self, ty: Type, value: Term<'a>) -> Term<'a> {
        match ty {
            Type::Numeric(scalar, shape) => {
                let row = self.spread(self.convert(value, scalar), lanes(shape));
                self.by_rows(ty, [row], |[row]| row)
            }
            Type::Array(_) => {
                let element = with_stack(|| self.fill(self.unit.part(ty, 0).ty, value));
                self.compose(ty, &vec![element; self.unit.parts(ty)])
            }
            Type::Struct(id) => {
                let members = self.module.structs[id].members.iter();
                self.compose(
                    ty,
                    &with_stack(|| members.map(|member| self.fill(member.ty, value)).collect::<Vec<_>>()),
                )
            }
            _ if value.objects.is_empty() => self.filled(ty, 0.0),
            _ => value.retyped(ty),
        }
    }

    /// Makes a value of the components on top of a stack of values.
    fn take(&self, ty: Type, stack: &mut SmallVec<[Term<'a>; 4]>) -> Term<'a> {
        if stack.last().is_some_and(|top| top.ty == ty) {
            return stack.pop().unwrap_or(Term::VOID);
        }
        match ty {
            Type::Numeric(scalar, shape) if !has_rows(shape) => {
                let (mut pieces, mut wanted) = (SmallVec::<[_; 4]>::new(), shape.components());
                while wanted > 0 {
                    let mut piece = self.take_vector(stack);
                    if piece.width() > wanted {
                        stack.push(self.pick(piece, wanted..piece.width()));
                        piece = self.pick(piece, 0..wanted);
                    }
                    wanted -= piece.width();
                    pieces.push(self.convert(piece, scalar));
                }
                self.compose(ty, &pieces)
            }
            Type::Numeric(..) | Type::Array(_) | Type::Struct(_) => {
                let parts =
                    (0..self.unit.parts(ty)).map(|index| self.take(self.unit.part(ty, index).ty, stack));
                self.compose(ty, &with_stack(|| parts.collect::<SmallVec<[_; 4]>>()))
            }
            _ => self.fill(ty, self.take_vector(stack)),
        }
    }

    /// Pops a scalar, a vector or an object, opening up anything larger.
    fn take_vector(&self, stack: &mut SmallVec<[Term<'a>; 4]>) -> Term<'a> {
        while let Some(top) = stack.pop() {
            if !matches!(top.ty, Type::Array(_) | Type::Struct(_)) && !has_rows(top.shape()) {
                return top;
            }
            let first = stack.len();
            stack.extend((0..self.unit.parts(top.ty)).map(|index| self.part(top, index)));
            stack[first..].reverse();
        }
        self.float(0.0)
    }

    /// The numeric value or object that holds one of a value's components, and the component's index in it.
    pub fn leaf(&self, mut whole: Term<'a>, mut component: usize) -> Lane<'a> {
        while matches!(whole.ty, Type::Array(_) | Type::Struct(_)) {
            let size = |index| self.module.components(self.unit.part(whole.ty, index).ty);
            let mut index = 0;
            while component >= size(index) {
                component -= size(index);
                index += 1;
            }
            whole = self.part(whole, index);
        }
        (whole, component)
    }

    /// Makes a value of any type. `make` gives each numeric value in it, from its type and its first component.
    pub fn build(&self, ty: Type, start: usize, make: &impl Fn(Type, usize) -> Term<'a>) -> Term<'a> {
        match ty {
            Type::Numeric(..) => make(ty, start),
            Type::Array(_) | Type::Struct(_) => {
                let mut next = start;
                let parts = (0..self.unit.parts(ty)).map(|index| {
                    let part = self.unit.part(ty, index).ty;
                    let term = with_stack(|| self.build(part, next, make));
                    next += self.module.components(part);
                    term
                });
                self.compose(ty, &parts.collect::<Vec<_>>())
            }
            _ => self.filled(ty, 0.0),
        }
    }
}

/// Whether indexing a value of this type leaves the naga value as it is.
pub(super) fn is_own_part(ty: Type) -> bool {
    matches!(ty, Type::Numeric(_, Shape::Scalar | Shape::Vector(1) | Shape::Matrix(1, _)))
}
