//! The types of generated programs, with their spellings and literals.

use std::fmt;

use super::Generator;

/// A scalar type and what is known of its values. Each kind converts safely to those after it, and all but
/// `Rough` to those before it too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Bool,
    Int,
    /// A float that is a short binary fraction, the same in single and double precision.
    Exact,
    /// A float with rounding errors. Only continuous operations see it.
    Rough,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Scalar,
    Vector(usize),
    Matrix(usize, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Numeric {
    pub kind: Kind,
    pub shape: Shape,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Type {
    Numeric(Numeric),
    Array(Box<Type>, usize),
    Struct(usize),
}

impl Kind {
    pub fn converts_to(self, other: Self) -> bool {
        self != Self::Rough || other == Self::Rough
    }

    pub fn of(self, shape: Shape) -> Numeric {
        Numeric { kind: self, shape }
    }
}

impl Shape {
    /// A scalar for one component, and otherwise a vector.
    pub fn line(components: usize) -> Self {
        if components == 1 {
            Self::Scalar
        } else {
            Self::Vector(components)
        }
    }

    pub fn components(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vector(size) => size,
            Self::Matrix(rows, columns) => rows * columns,
        }
    }

    /// Whether it is `float1`, `float1x3` or the like, whose conversions follow rules of their own.
    pub fn is_thin(self) -> bool {
        matches!(
            self,
            Self::Vector(1) | Self::Matrix(1, _) | Self::Matrix(_, 1)
        )
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(["bool", "int", "float", "float"][self.kind as usize])?;
        match self.shape {
            Shape::Scalar => Ok(()),
            Shape::Vector(size) => write!(formatter, "{size}"),
            Shape::Matrix(rows, columns) => write!(formatter, "{rows}x{columns}"),
        }
    }
}

impl Generator {
    pub(super) fn any_kind(&mut self) -> Kind {
        self.pick(&[
            Kind::Bool,
            Kind::Int,
            Kind::Int,
            Kind::Exact,
            Kind::Exact,
            Kind::Exact,
            Kind::Rough,
            Kind::Rough,
        ])
    }

    /// A kind that converts to `kind` without harm.
    pub(super) fn kind_for(&mut self, kind: Kind) -> Kind {
        Some(self.any_kind())
            .filter(|other| other.converts_to(kind))
            .unwrap_or(kind)
    }

    pub(super) fn any_numeric(&mut self) -> Numeric {
        let sides = [1, 2, 2, 2, 2, 3, 3, 4];
        let shape = match self.random.usize(..20) {
            0..7 => Shape::Scalar,
            7 => Shape::Vector(1),
            8..17 => Shape::Vector(self.random.usize(2..=4)),
            _ => Shape::Matrix(self.pick(&sides), self.pick(&sides)),
        };
        self.any_kind().of(shape)
    }

    /// `depth` limits how far arrays and structs nest.
    pub(super) fn any_type(&mut self, depth: usize) -> Type {
        match self.random.usize(..8) {
            roll if roll >= 2 * depth => Type::Numeric(self.any_numeric()),
            roll if roll % 2 == 0 && !self.structs.is_empty() => {
                Type::Struct(self.random.usize(..self.structs.len()))
            }
            _ => Type::Array(self.any_type(depth - 1).into(), self.pick(&[1, 2, 2, 2, 3])),
        }
    }

    /// `float2 name[3]`, in any spelling.
    pub(super) fn declarator(&mut self, name: &str, ty: &Type) -> String {
        match ty {
            Type::Numeric(ty) => {
                // fxc does not pass an array of `half` as one of `float`.
                let float = if self.random.usize(..6) == 5 && !name.contains('[') {
                    "half"
                } else {
                    "float"
                };
                format!("{} {name}", ty.to_string().replace("float", float))
            }
            Type::Array(element, length) => self.declarator(&format!("{name}[{length}]"), element),
            Type::Struct(index) => format!("S{index} {name}"),
        }
    }

    pub(super) fn declarator_with_packing(&mut self, name: &str, ty: &Type) -> String {
        let mut element = ty;
        while let Type::Array(inner, _) = element {
            element = inner;
        }
        let is_matrix = matches!(
            element,
            Type::Numeric(Numeric {
                shape: Shape::Matrix(..),
                ..
            })
        );
        let packing = if is_matrix {
            self.pick(&["", "row_major ", "column_major "])
        } else {
            ""
        };
        format!("{packing}{}", self.declarator(name, ty))
    }

    /// The path to each scalar, vector and matrix within a value, in order.
    pub(super) fn leaves(&self, path: &str, ty: &Type) -> Vec<(String, Numeric)> {
        match ty {
            Type::Numeric(ty) => vec![(path.into(), *ty)],
            Type::Array(element, length) => (0..*length)
                .flat_map(|index| self.leaves(&format!("{path}[{index}]"), element))
                .collect(),
            Type::Struct(index) => {
                let members = self.structs[*index].iter().enumerate();
                members
                    .flat_map(|(position, ty)| self.leaves(&format!("{path}.m{position}"), ty))
                    .collect()
            }
        }
    }

    /// The same, with matrices taken apart into rows.
    pub(super) fn rows(&self, path: &str, ty: &Type) -> Vec<(String, Numeric)> {
        let split = |(path, ty): (String, Numeric)| match ty.shape {
            Shape::Matrix(rows, columns) => (0..rows)
                .map(|row| (format!("{path}[{row}]"), ty.kind.of(Shape::Vector(columns))))
                .collect(),
            _ => vec![(path, ty)],
        };
        self.leaves(path, ty).into_iter().flat_map(split).collect()
    }

    pub(super) fn literal(&mut self, ty: Numeric) -> String {
        let number = |_| match ty.kind {
            Kind::Bool => self.random.bool().to_string(),
            Kind::Int => self.random.i32(-3..=4).to_string(),
            Kind::Exact => format!("{:?}", self.random.i32(-5..=6) as f32 / 2.0),
            Kind::Rough => format!("{:?}", self.random.i32(-20..=25) as f32 / 10.0),
        };
        let numbers = (0..ty.shape.components())
            .map(number)
            .collect::<Vec<_>>()
            .join(", ");
        match ty.shape {
            Shape::Scalar if numbers.starts_with('-') => format!("({numbers})"),
            Shape::Scalar => numbers,
            _ => format!("{ty}({numbers})"),
        }
    }

    /// What follows `=` in a declaration: expressions of the given depth, or without one, literals.
    pub(super) fn initializer(&mut self, ty: &Type, depth: Option<usize>) -> String {
        match (ty, depth) {
            (Type::Numeric(ty), Some(depth)) if !self.one_in(6) => {
                return self.convertible(*ty, depth);
            }
            (Type::Numeric(ty), None) => return self.literal(*ty),
            _ => {}
        }
        let rows = self.rows("", ty);
        let part = |(_, ty): (String, Numeric)| match depth {
            Some(depth) if self.one_in(2) => {
                let kind = self.kind_for(ty.kind);
                self.expression(kind.of(ty.shape), depth.min(1))
            }
            _ => self.literal(ty),
        };
        format!(
            "{{ {} }}",
            rows.into_iter().map(part).collect::<Vec<_>>().join(", ")
        )
    }
}
