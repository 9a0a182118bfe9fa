//! A lowered value: numbers known now or an expression that computes them, and the objects beside them.

use bumpalo::Bump;

use super::Handle;
use crate::ir::{Scalar, Shape, Type};

#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub ty: Type,
    pub(super) form: Form<'a>,
    pub(super) objects: Objects<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Known(Known<'a>),
    Computed(Handle, Sign),
}

#[derive(Clone, Copy)]
pub(super) struct Known<'a> {
    /// Every component, those of objects too. A type without numbers may leave this empty.
    pub numbers: &'a [f64],
    /// Makes it a named constant, if it is ever emitted whole.
    pub name: Option<&'a str>,
    /// It stems from an argument of `compile`, so functions that receive it are specialised on it.
    pub pinned: bool,
}

/// What holds of every component. It decides which guards can be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    Any,
    NonNegative,
    Positive,
}

/// The object components of a value, as handles.
#[derive(Clone, Copy)]
pub(super) enum Objects<'a> {
    Fixed(&'a [f64]),
    /// A `u32` in range picks one at run time.
    Choice(Handle, &'a [Objects<'a>]),
}

impl<'a> Term<'a> {
    pub(super) const VOID: Self = Self::from_numbers(Type::Void, &[]);

    /// A constant without objects.
    pub const fn from_numbers(ty: Type, numbers: &'a [f64]) -> Self {
        Self { ty, form: Form::Known(Known { numbers, name: None, pinned: false }), objects: Objects::NONE }
    }

    pub fn computed(ty: Type, handle: Handle) -> Self {
        Self { ty, form: Form::Computed(handle, Sign::Any), objects: Objects::NONE }
    }

    pub(super) fn known(self) -> Option<&'a [f64]> {
        if let Form::Known(known) = self.form { Some(known.numbers) } else { None }
    }

    /// Whether it is a constant whose components all pass `test`.
    pub(super) fn is_all(self, test: impl Fn(f64) -> bool) -> bool {
        self.known().is_some_and(|numbers| numbers.iter().all(|&number| test(number)))
    }

    pub(super) fn is_pinned(self) -> bool {
        matches!(self.form, Form::Known(Known { pinned: true, .. }))
    }

    pub(super) fn pinned(mut self, pinned: bool) -> Self {
        if let Form::Known(known) = &mut self.form {
            known.pinned = pinned;
        }
        self
    }

    /// Names a constant that has no name yet.
    pub(super) fn called(mut self, name: &'a str) -> Self {
        if let Form::Known(known) = &mut self.form {
            known.name.get_or_insert(name);
        }
        self
    }

    pub(super) fn sign(self) -> Sign {
        match self.form {
            Form::Computed(_, sign) => sign,
            // A large table would be read through at each use.
            Form::Known(known) if known.numbers.len() > 1024 => Sign::Any,
            Form::Known(_) if self.is_all(|number| number as f32 >= f32::MIN_POSITIVE) => Sign::Positive,
            Form::Known(_) if self.is_all(|number| number >= 0.0) => Sign::NonNegative,
            Form::Known(_) => Sign::Any,
        }
    }

    pub(super) fn signed(mut self, sign: Sign) -> Self {
        if let Form::Computed(_, old) = &mut self.form {
            *old = sign;
        }
        self
    }

    /// The same value under a type that naga represents alike.
    pub(super) fn retyped(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub(super) fn holding(self, objects: Objects<'a>) -> Self {
        Self { objects, ..self }
    }

    pub fn scalar(self) -> Scalar {
        scalar_of(self.ty)
    }

    pub fn shape(self) -> Shape {
        shape_of(self.ty)
    }

    pub fn width(self) -> usize {
        self.shape().components()
    }
}

impl<'a> Objects<'a> {
    pub const NONE: Self = Self::Fixed(&[]);

    pub fn is_empty(self) -> bool {
        matches!(self, Self::Fixed([]))
    }

    pub fn alternatives(self) -> usize {
        match self {
            Self::Fixed(_) => 1,
            Self::Choice(_, options) => options.iter().map(|option| option.alternatives()).sum(),
        }
    }

    /// The handles of the first alternative.
    pub fn first(self) -> &'a [f64] {
        match self {
            Self::Fixed(handles) => handles,
            Self::Choice(_, options) => options.first().map_or(&[], |option| option.first()),
        }
    }

    /// Applies `change` to each alternative.
    pub fn map(self, arena: &'a Bump, change: &impl Fn(&'a [f64]) -> Self) -> Self {
        match self {
            Self::Fixed(handles) => change(handles),
            Self::Choice(selector, options) => Self::Choice(
                selector,
                arena.alloc_slice_fill_iter(options.iter().map(|option| option.map(arena, change))),
            ),
        }
    }

    pub fn slice(self, arena: &'a Bump, start: usize, count: usize) -> Self {
        if count == 0 {
            return Self::NONE;
        }
        self.map(arena, &|handles| Self::Fixed(handles.get(start..start + count).unwrap_or(&[])))
    }

    /// Appends `other`, to every alternative.
    pub fn join(self, arena: &'a Bump, other: Self) -> Self {
        self.map(arena, &|first| {
            other.map(arena, &|second| Self::Fixed(arena.alloc_slice_copy(&[first, second].concat())))
        })
    }
}

pub(super) fn scalar_of(ty: Type) -> Scalar {
    ty.numeric().map_or(Scalar::Float, |(scalar, _)| scalar)
}

pub(super) fn shape_of(ty: Type) -> Shape {
    ty.numeric().map_or(Shape::Scalar, |(_, shape)| shape)
}

/// Whether naga holds this shape as several vectors. A matrix with a size of 1 is one vector or a scalar.
pub(super) fn has_rows(shape: Shape) -> bool {
    shape.rows() > 1 && shape.columns() > 1
}

/// How many components lie in each of the vectors that hold this shape.
pub(super) fn lanes(shape: Shape) -> usize {
    if has_rows(shape) { shape.columns() } else { shape.components() }
}

pub(super) fn vector(scalar: Scalar, width: usize) -> Type {
    Type::vector(scalar, width as u8)
}
