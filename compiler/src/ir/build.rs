//! Writes IR directly, for the code that has no source: bytecode and fixed-function stages.
//!
//! Methods take `&self`, so calls nest as the expressions do. Scalars are spread to fit vectors; any
//! other mismatch of types is the caller's bug.

use std::cell::{RefCell, RefMut};

use super::{
    Argument, BinaryOp, Binding, Block, Components, Direction, Expr, ExprKind, Function, Global, Id, Local,
    Math, Module, Scalar, Semantic, Shape, Statement, Storage, Type, UnaryOp,
};
use crate::source::Span;

/// Builds one function.
pub struct Builder<'a> {
    module: RefCell<&'a mut Module>,
    function: RefCell<Function>,
    span: Span,
}

impl<'a> Builder<'a> {
    pub fn new(module: &'a mut Module, name: &str, result: Type, span: Span) -> Self {
        Self { module: RefCell::new(module), function: RefCell::new(Function::new(name, result, span)), span }
    }

    pub fn finish(self) -> Id<Function> {
        self.module.into_inner().functions.add(self.function.into_inner())
    }

    pub fn module(&self) -> RefMut<'_, &'a mut Module> {
        self.module.borrow_mut()
    }

    pub fn add_expression(&self, kind: ExprKind, ty: Type) -> Id<Expr> {
        self.module().expressions.add(Expr { kind, ty, span: self.span })
    }

    pub fn type_of(&self, expr: Id<Expr>) -> Type {
        self.module().expressions[expr].ty
    }

    fn numeric(&self, expr: Id<Expr>) -> (Scalar, Shape) {
        self.type_of(expr).numeric().expect("generated arithmetic is numeric")
    }

    /// Adds an argument. All arguments come before the first local.
    pub fn argument(
        &self,
        name: &str,
        ty: Type,
        direction: Direction,
        semantic: Option<Semantic>,
    ) -> Id<Expr> {
        let binding = Binding { semantic, ..Binding::default() };
        self.function.borrow_mut().arguments.push(Argument { direction, binding, uniform: false });
        self.add_expression(ExprKind::Local(self.add_local(name, ty, direction != Direction::In)), ty)
    }

    /// Adds a local that starts as zero.
    pub fn variable(&self, name: &str, ty: Type) -> Id<Expr> {
        self.add_expression(ExprKind::Local(self.add_local(name, ty, true)), ty)
    }

    /// Evaluates `value` once, here, and names the result.
    pub fn define(&self, name: &str, value: Id<Expr>) -> Id<Expr> {
        let ty = self.type_of(value);
        let local = self.add_local(name, ty, false);
        self.push(Statement::Declare(local, value));
        self.add_expression(ExprKind::Local(local), ty)
    }

    fn add_local(&self, name: &str, ty: Type, written: bool) -> Id<Local> {
        self.function.borrow_mut().locals.add(Local {
            name: name.into(),
            ty,
            written,
            is_exponent: false,
            span: self.span,
        })
    }

    pub fn add_global(&self, name: &str, ty: Type, storage: Storage) -> Id<Expr> {
        let global = self.module().globals.add(Global { name: name.into(), ty, storage, span: self.span });
        self.global(global)
    }

    pub fn global(&self, global: Id<Global>) -> Id<Expr> {
        let ty = self.module().globals[global].ty;
        self.add_expression(ExprKind::Global(global), ty)
    }

    pub fn push(&self, statement: Statement) {
        self.function.borrow_mut().body.push(statement);
    }

    /// Collects the statements that `write` pushes, for the body of an `If` or a `Loop`.
    pub fn block(&self, write: impl FnOnce()) -> Block {
        let outer = self.replace_block(Block::new());
        write();
        self.replace_block(outer)
    }

    /// Makes `block` the one that statements go to, and gives back the previous one.
    pub fn replace_block(&self, block: Block) -> Block {
        std::mem::replace(&mut self.function.borrow_mut().body, block)
    }

    /// Stores into a `variable`, an `out` argument or a static, or into a part of one.
    pub fn assign(&self, place: Id<Expr>, value: Id<Expr>) {
        let value = self.spread(value, self.numeric(place).1);
        self.push(Statement::Evaluate(
            self.add_expression(ExprKind::Assign { place, value }, self.type_of(place)),
        ));
    }

    pub fn float(&self, number: f64) -> Id<Expr> {
        self.floats(&[number])
    }

    pub fn floats(&self, numbers: &[f64]) -> Id<Expr> {
        self.add_expression(
            ExprKind::Constant(numbers.into()),
            Type::vector(Scalar::Float, numbers.len() as u8),
        )
    }

    pub fn int(&self, number: i32) -> Id<Expr> {
        self.add_expression(ExprKind::Constant([number.into()][..].into()), Type::INT)
    }

    /// An array's element, a matrix's row or a vector's component.
    pub fn index(&self, base: Id<Expr>, index: Id<Expr>) -> Id<Expr> {
        let ty = match self.type_of(base) {
            Type::Array(id) => self.module().arrays[id].element,
            Type::Numeric(scalar, Shape::Matrix(_, columns)) => Type::Numeric(scalar, Shape::Vector(columns)),
            _ => Type::scalar(self.numeric(base).0),
        };
        self.add_expression(ExprKind::Index(base, index), ty)
    }

    pub fn member(&self, base: Id<Expr>, member: usize) -> Id<Expr> {
        let Type::Struct(id) = self.type_of(base) else { unreachable!("only a struct has members") };
        let ty = self.module().structs[id].members[member].ty;
        self.add_expression(ExprKind::Member(base, member as u32), ty)
    }

    pub fn call(&self, function: Id<Function>, operands: &[Id<Expr>]) -> Id<Expr> {
        let ty = self.module().functions[function].result;
        self.add_expression(ExprKind::Call(function, operands.into()), ty)
    }

    /// Joins floats and float vectors into one vector.
    pub fn vector(&self, parts: &[Id<Expr>]) -> Id<Expr> {
        let size: usize = parts.iter().map(|&part| self.numeric(part).1.components()).sum();
        self.add_expression(ExprKind::Construct(parts.into()), Type::vector(Scalar::Float, size as u8))
    }

    /// A swizzle in the letters `xyzw`.
    pub fn swizzle(&self, base: Id<Expr>, letters: &str) -> Id<Expr> {
        let index = |letter| "xyzw".find(letter).expect("a swizzle letter") as u8;
        self.pick(base, letters.chars().map(index).collect())
    }

    pub fn pick(&self, base: Id<Expr>, components: Components) -> Id<Expr> {
        let ty = Type::vector(self.numeric(base).0, components.len() as u8);
        if ty == self.type_of(base) && components.iter().copied().eq(0..components.len() as u8) {
            return base;
        }
        self.add_expression(ExprKind::Swizzle(base, components), ty)
    }

    /// Repeats a scalar to fill `shape`, and leaves anything else as it is.
    pub fn spread(&self, value: Id<Expr>, shape: Shape) -> Id<Expr> {
        match self.numeric(value) {
            (scalar, Shape::Scalar) if shape != Shape::Scalar => {
                let components = Components::from_elem(0, shape.components());
                self.add_expression(ExprKind::Swizzle(value, components), Type::Numeric(scalar, shape))
            }
            _ => value,
        }
    }

    pub fn convert(&self, value: Id<Expr>, scalar: Scalar) -> Id<Expr> {
        match self.numeric(value) {
            (same, _) if same == scalar => value,
            (_, shape) => self.add_expression(ExprKind::Convert(value), Type::Numeric(scalar, shape)),
        }
    }

    fn widest(&self, operands: &[Id<Expr>]) -> Shape {
        let mut shapes = operands.iter().map(|&operand| self.numeric(operand).1);
        shapes.find(|&shape| shape != Shape::Scalar).unwrap_or(Shape::Scalar)
    }

    pub fn unary(&self, op: UnaryOp, operand: Id<Expr>) -> Id<Expr> {
        self.add_expression(ExprKind::Unary(op, operand), self.type_of(operand))
    }

    pub fn binary(&self, op: BinaryOp, left: Id<Expr>, right: Id<Expr>) -> Id<Expr> {
        let shape = self.widest(&[left, right]);
        let scalar = if op.is_comparison() { Scalar::Bool } else { self.numeric(left).0 };
        let fit = |side| if op.is_arithmetic() { side } else { self.spread(side, shape) };
        self.add_expression(ExprKind::Binary(op, fit(left), fit(right)), Type::Numeric(scalar, shape))
    }

    pub fn add(&self, left: Id<Expr>, right: Id<Expr>) -> Id<Expr> {
        self.binary(BinaryOp::Add, left, right)
    }

    pub fn subtract(&self, left: Id<Expr>, right: Id<Expr>) -> Id<Expr> {
        self.binary(BinaryOp::Subtract, left, right)
    }

    pub fn multiply(&self, left: Id<Expr>, right: Id<Expr>) -> Id<Expr> {
        self.binary(BinaryOp::Multiply, left, right)
    }

    pub fn divide(&self, left: Id<Expr>, right: Id<Expr>) -> Id<Expr> {
        self.binary(BinaryOp::Divide, left, right)
    }

    pub fn select(&self, condition: Id<Expr>, accept: Id<Expr>, reject: Id<Expr>) -> Id<Expr> {
        let shape = self.widest(&[condition, accept, reject]);
        let (accept, reject) = (self.spread(accept, shape), self.spread(reject, shape));
        self.add_expression(ExprKind::Select { condition, accept, reject }, self.type_of(accept))
    }

    pub fn math(&self, function: Math, operands: &[Id<Expr>]) -> Id<Expr> {
        let (scalar, shape) = (self.numeric(operands[0]).0, self.widest(operands));
        let ty = match function {
            Math::Dot
            | Math::Distance
            | Math::Length
            | Math::Determinant
            | Math::Any
            | Math::All
            | Math::Noise => Type::scalar(scalar),
            Math::Clip => Type::Void,
            Math::Transpose => {
                Type::Numeric(scalar, Shape::Matrix(shape.columns() as u8, shape.rows() as u8))
            }
            Math::Mul => match (shape, self.numeric(operands[1]).1) {
                (Shape::Matrix(rows, _), Shape::Matrix(_, columns)) => {
                    Type::Numeric(scalar, Shape::Matrix(rows, columns))
                }
                (Shape::Matrix(size, _), _) | (_, Shape::Matrix(_, size)) => Type::vector(scalar, size),
                _ => unreachable!("`Mul` takes a matrix"),
            },
            _ => Type::Numeric(scalar, shape),
        };
        let fit = |(index, &operand)| match (function, index) {
            (Math::Lerp | Math::Refract, 2) => operand,
            _ => self.spread(operand, shape),
        };
        self.add_expression(ExprKind::Math(function, operands.iter().enumerate().map(fit).collect()), ty)
    }
}
