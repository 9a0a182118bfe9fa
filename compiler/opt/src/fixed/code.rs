//! The shorthand in which both fixed-function stages are written.

use std::cell::RefCell;
use std::ops::Deref;

use fxport_ir::effect::{EffectData, Profile, Shader};
use fxport_ir::source::Span;
use fxport_ir::state::{Slots, State, ValueKind};
use fxport_ir::{
    Builder, Direction, Expr, Function, Id, Math, Module, Scalar, Semantic, Shape, Storage, Type,
    Usage,
};

use super::FixedShader;

/// An expression of the function being written.
pub(super) type Term = Id<Expr>;

pub(super) const MATRIX: Type = Type::Numeric(Scalar::Float, Shape::Matrix(4, 4));

/// A [`Builder`] that can also read device state.
pub(super) struct Code<'a> {
    builder: Builder<'a>,
    states: RefCell<Vec<(State, u32, Term)>>,
}

impl<'a> Deref for Code<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl<'a> Code<'a> {
    pub fn new(module: &'a mut Module, name: &str, result: Type) -> Self {
        Self {
            builder: Builder::new(module, name, result, Span::NONE),
            states: RefCell::default(),
        }
    }

    pub fn finish(self) -> Id<Function> {
        self.builder.finish()
    }

    pub fn input(&self, name: &str, ty: Type, usage: Usage, index: u32) -> Term {
        self.argument(name, ty, Direction::In, Some(Semantic::new(usage, index)))
    }

    pub fn output(&self, name: &str, ty: Type, usage: Usage, index: u32) -> Term {
        self.argument(name, ty, Direction::Out, Some(Semantic::new(usage, index)))
    }

    /// A state that has no index.
    pub fn state(&self, state: State) -> Term {
        self.state_at(state, 0)
    }

    pub fn state_at(&self, state: State, index: u32) -> Term {
        if let Some(&(.., term)) = self
            .states
            .borrow()
            .iter()
            .find(|known| (known.0, known.1) == (state, index))
        {
            return term;
        }
        let info = state.info();
        let ty = match info.kind {
            ValueKind::Matrix => MATRIX,
            ValueKind::Color | ValueKind::PackedColor | ValueKind::Vector => Type::FLOAT4,
            _ => Type::FLOAT,
        };
        let storage = Storage::State(state, index);
        let term = match info.slots {
            Slots::One => self.add_global(info.name, ty, storage),
            _ => self.add_global(&format!("{}{index}", info.name), ty, storage),
        };
        self.states.borrow_mut().push((state, index, term));
        term
    }

    pub fn xyz(&self, vector: Term) -> Term {
        self.swizzle(vector, "xyz")
    }

    pub fn with_w(&self, xyz: Term, w: f64) -> Term {
        self.vector(&[xyz, self.float(w)])
    }

    pub fn transform(&self, vector: Term, matrix: Term) -> Term {
        self.math(Math::Mul, &[vector, matrix])
    }

    pub fn dot(&self, left: Term, right: Term) -> Term {
        self.math(Math::Dot, &[left, right])
    }

    pub fn normalize(&self, vector: Term) -> Term {
        self.math(Math::Normalize, &[vector])
    }

    pub fn saturate(&self, value: Term) -> Term {
        self.math(Math::Saturate, &[value])
    }

    pub fn complement(&self, value: Term) -> Term {
        self.subtract(self.float(1.0), value)
    }

    pub fn accumulate(&self, sum: Term, value: Term) {
        self.assign(sum, self.add(sum, value));
    }

    /// `a + b × x + c × x²`, the law by which lights fade and points shrink.
    pub fn quadratic(&self, [a, b, c]: [Term; 3], x: Term) -> Term {
        self.add(a, self.multiply(self.add(b, self.multiply(c, x)), x))
    }
}

impl FixedShader {
    pub(super) fn new(effect: EffectData, profile: Profile, function: Id<Function>) -> Self {
        let shader = Shader::new(&effect.module, profile, function, Vec::new(), Span::NONE)
            .expect("every generated argument has a semantic");
        Self { effect, shader }
    }
}
