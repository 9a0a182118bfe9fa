//! Expressions of a given type. None writes to anything but the output's sum, so their order is free.

use super::Generator;
use super::operations::templates;
use super::shrink::replaceable;
use super::types::{Kind, Numeric, Shape, Type};

impl Generator {
    /// An expression of exactly this type, which needs no brackets around it.
    pub(super) fn expression(&mut self, ty: Numeric, depth: usize) -> String {
        if depth == 0 && self.one_in(5) {
            return self.literal(ty);
        }
        let text = match self.random.usize(..16) {
            _ if depth == 0 => self.read(ty, false),
            0 => self.read(ty, false),
            1 | 2 => format!("(({ty}){})", self.convertible(ty, depth - 1)),
            3 => self.constructor(ty, depth - 1),
            4 | 5 => self.reshaped(ty, depth - 1),
            6..9 if let Some(call) = self.pure_call(ty, depth - 1) => call,
            _ => self.operation(ty, depth - 1),
        };
        replaceable(text, self.literal(ty))
    }

    /// An expression that converts to this type implicitly.
    pub(super) fn convertible(&mut self, ty: Numeric, depth: usize) -> String {
        let kind = if self.one_in(3) {
            self.kind_for(ty.kind)
        } else {
            ty.kind
        };
        let shape = match ty.shape {
            Shape::Scalar if self.one_in(8) => self.any_numeric().shape,
            Shape::Vector(4) if self.one_in(10) => Shape::Matrix(2, 2),
            Shape::Matrix(2, 2) if self.one_in(5) => Shape::Vector(4),
            shape => self.meeting(shape),
        };
        self.expression(kind.of(shape), depth)
    }

    /// A value of any type; an aggregate is a variable or a cast.
    pub(super) fn value(&mut self, ty: &Type, depth: usize) -> Option<String> {
        if let Type::Numeric(ty) = ty {
            return Some(self.convertible(*ty, depth));
        }
        let alike = self.variables.iter().filter(|variable| variable.ty == *ty);
        let mut values: Vec<_> = alike.map(|variable| variable.name.clone()).collect();
        if let Type::Struct(index) = ty {
            values.push(format!(
                "(S{index}){}",
                self.expression(Kind::Exact.of(Shape::Scalar), 0)
            ));
        }
        self.pick_if_any(&values)
    }

    /// A shape that an operator takes to `shape`: itself, a scalar or a larger one.
    fn meeting(&mut self, shape: Shape) -> Shape {
        match (self.random.usize(..6), shape) {
            (0, _) => Shape::Scalar,
            (1, Shape::Vector(size @ 2..)) => Shape::Vector(self.random.usize(size..=4)),
            (1, Shape::Matrix(rows @ 2..4, columns @ 2..)) => Shape::Matrix(rows + 1, columns),
            _ => shape,
        }
    }

    fn constructor(&mut self, ty: Numeric, depth: usize) -> String {
        let (mut parts, mut left) = (Vec::new(), ty.shape.components());
        while left > 0 {
            let size = self.random.usize(1..=left.min(4));
            let shape = if size == 4 && self.one_in(4) {
                Shape::Matrix(2, 2)
            } else {
                Shape::line(size)
            };
            let kind = self.kind_for(ty.kind);
            parts.push(self.expression(kind.of(shape), if parts.is_empty() { depth } else { 0 }));
            left -= size;
        }
        format!("{ty}({})", parts.join(", "))
    }

    /// The operations whose operands differ from their result in shape.
    fn reshaped(&mut self, ty: Numeric, depth: usize) -> String {
        let inner = self.random.usize(2..=3);
        let (left, right) = match ty.shape {
            Shape::Matrix(rows, columns)
                if ty.kind == Kind::Bool || ty.shape.is_thin() || self.one_in(2) =>
            {
                return format!(
                    "transpose({})",
                    self.expression(ty.kind.of(Shape::Matrix(columns, rows)), depth)
                );
            }
            Shape::Matrix(rows, columns) => {
                (Shape::Matrix(rows, inner), Shape::Matrix(inner, columns))
            }
            Shape::Vector(1) => return self.constructor(ty, depth),
            Shape::Vector(size) if ty.kind != Kind::Bool && !self.one_in(3) => self.pick(&[
                (Shape::Vector(inner), Shape::Matrix(inner, size)),
                (Shape::Matrix(size, inner), Shape::Vector(inner)),
            ]),
            shape => {
                let whole = self.expression(ty.kind.of(Shape::Vector(inner)), depth);
                return format!(
                    "{whole}.{}",
                    self.swizzle(Shape::Vector(inner), shape.components(), false)
                );
            }
        };
        format!(
            "mul({}, {})",
            self.expression(ty.kind.of(left), depth),
            self.factor(ty.kind.of(right))
        )
    }

    fn operation(&mut self, ty: Numeric, depth: usize) -> String {
        let template = self.pick(&templates(ty.kind, ty.shape));
        self.fill(template, ty, depth)
    }

    /// Replaces the letters of a template, as `operations` describes them.
    pub(super) fn fill(&mut self, template: &str, ty: Numeric, depth: usize) -> String {
        let vector = ty.kind.of(Shape::Vector(self.random.usize(2..=4)));
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            let shape = if letter == letter.to_uppercase() {
                ty.shape
            } else {
                Shape::Scalar
            };
            let depth = if self.one_in(3) { 0 } else { depth };
            text += &self.operand(&letter.to_uppercase(), ty.kind.of(shape), vector, depth);
            text += rest;
        }
        text
    }

    fn operand(&mut self, letter: &str, ty: Numeric, vector: Numeric, depth: usize) -> String {
        let operand = match letter {
            "S" => ty,
            "B" => Kind::Bool.of(ty.shape),
            "I" => Kind::Int.of(ty.shape),
            "E" => Kind::Exact.of(ty.shape),
            "R" => Kind::Rough.of(ty.shape),
            "A" => self.kind_for(Kind::Exact).of(ty.shape),
            "W" => self.any_kind().min(ty.kind).of(self.meeting(ty.shape)),
            "V" => vector,
            "C" => Kind::Bool.of(self.any_numeric().shape),
            "F" => return self.factor(ty),
            "U" => return self.factor(vector),
            "M" => {
                let side = self.pick(&[2, 2, 3, 3, 4]);
                return self.factor(ty.kind.of(Shape::Matrix(side, side)));
            }
            "P" if self.one_in(3) => return self.fill("($b ? 2 : -4)", ty, 0),
            "P" => return self.pick(&["2", "4", "(-2)"]).into(),
            _ => unreachable!("no template has the letter {letter}"),
        };
        self.expression(operand, depth)
    }

    fn factor(&mut self, ty: Numeric) -> String {
        let literal = self.literal(ty);
        if self.one_in(3) {
            literal
        } else {
            replaceable(self.read(ty, true), literal)
        }
    }
}
