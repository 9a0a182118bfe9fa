//! Reads and writes of variables: members, elements, rows and swizzles.

use super::shrink::replaceable;
use super::types::{Kind, Numeric, Shape, Type};
use super::{Generator, Role, Variable};

/// How many variables are tried before giving up on one that fits.
const TRIES: usize = 6;
const DEEPEST_INDEX: usize = 4;

impl Generator {
    /// A value of this type, made of a variable's components if one fits.
    pub(super) fn read(&mut self, wanted: Numeric, only_inputs: bool) -> String {
        for attempt in 0..TRIES {
            let Some(variable) = self.variable(|role| !only_inputs || role == Role::Input) else {
                break;
            };
            let (path, found) = self.descend(variable.name, &variable.ty, false);
            if found.kind == wanted.kind || (attempt > 1 && found.kind.converts_to(wanted.kind)) {
                let value = self.reshape(&path, found, wanted.shape);
                let is_same_type = found.kind.min(Kind::Exact) == wanted.kind.min(Kind::Exact);
                return if is_same_type {
                    value
                } else {
                    format!("(({wanted}){value})")
                };
            }
        }
        self.literal(wanted)
    }

    /// Something to assign to.
    pub(super) fn place(&mut self) -> Option<(String, Numeric)> {
        let variable = self.writable()?;
        Some(self.place_within(variable))
    }

    pub(super) fn place_within(&mut self, variable: Variable) -> (String, Numeric) {
        let (path, ty) = self.descend(variable.name, &variable.ty, true);
        if ty.shape == Shape::Scalar || self.one_in(3) {
            return (path, ty);
        }
        let size = self.random.usize(1..=ty.shape.components().min(4));
        (
            self.select(&path, ty.shape, size, true),
            ty.kind.of(Shape::line(size)),
        )
    }

    /// A place of this shape, and of a kind that `fits`.
    pub(super) fn place_of(&mut self, shape: Shape, fits: impl Fn(Kind) -> bool) -> Option<String> {
        (0..TRIES).find_map(|_| {
            let variable = self.writable()?;
            let (path, ty) = self.descend(variable.name, &variable.ty, true);
            let size = shape.components();
            match () {
                () if !fits(ty.kind) => None,
                () if ty.shape == shape => Some(path),
                () if shape == Shape::line(size) && size <= ty.shape.components() => {
                    Some(self.select(&path, ty.shape, size, true))
                }
                () => None,
            }
        })
    }

    pub(super) fn writable(&mut self) -> Option<Variable> {
        let has_effects = self.has_effects;
        self.variable(|role| role == Role::Local || (role == Role::Global && has_effects))
    }

    pub(super) fn variable(&mut self, fits: impl Fn(Role) -> bool) -> Option<Variable> {
        let fitting: Vec<_> = (0..self.variables.len())
            .filter(|&at| fits(self.variables[at].role))
            .collect();
        self.pick_if_any(&fitting)
            .map(|at| self.variables[at].clone())
    }

    fn descend(&mut self, path: String, ty: &Type, writing: bool) -> (String, Numeric) {
        match ty {
            Type::Numeric(ty) => (path, *ty),
            Type::Array(element, length) => {
                let index = self.index(*length, writing);
                self.descend(format!("{path}[{index}]"), element, writing)
            }
            Type::Struct(index) => {
                let position = self.random.usize(..self.structs[*index].len());
                let member = self.structs[*index][position].clone();
                self.descend(format!("{path}.m{position}"), &member, writing)
            }
        }
    }

    /// Model 3 has no writes at a varying index, so those take only the counters of loops that unroll.
    fn index(&mut self, length: usize, writing: bool) -> String {
        let constant = self.random.usize(..length).to_string();
        let counters: Vec<_> = self
            .counters
            .iter()
            .filter(|(_, rounds)| *rounds <= length)
            .cloned()
            .collect();
        if let Some((counter, _)) = self.pick_if_any(&counters) {
            return replaceable(counter, constant);
        }
        if writing || length == 1 || !self.one_in(5) || self.open_indices == DEEPEST_INDEX {
            return constant;
        }
        let kind = self.pick(&[Kind::Int, Kind::Exact]);
        self.open_indices += 1;
        let value = self.read(Kind::Int.of(Shape::Scalar), false);
        self.open_indices -= 1;
        replaceable(
            format!(
                "({})clamp({value}, 0, {})",
                kind.of(Shape::Scalar),
                length - 1
            ),
            constant,
        )
    }

    fn reshape(&mut self, path: &str, found: Numeric, wanted: Shape) -> String {
        let name = found.kind.of(wanted);
        match (found.shape, wanted) {
            (found, wanted) if found == wanted && !self.one_in(4) => path.into(),
            (Shape::Matrix(height, width), Shape::Matrix(rows, columns))
                if rows <= height && columns <= width =>
            {
                format!("(({name}){path})")
            }
            (_, Shape::Matrix(rows, columns)) => {
                let rows: Vec<_> = (0..rows)
                    .map(|_| self.select(path, found.shape, columns, false))
                    .collect();
                format!("{name}({})", rows.join(", "))
            }
            (_, Shape::Vector(1)) => {
                format!("{name}({})", self.select(path, found.shape, 1, false))
            }
            _ => self.select(path, found.shape, wanted.components(), false),
        }
    }

    /// Picks `size` components, which are distinct for writing.
    fn select(&mut self, path: &str, shape: Shape, size: usize, writing: bool) -> String {
        match shape {
            Shape::Matrix(rows, columns) if size <= columns && self.one_in(2) => {
                let row = format!("{path}[{}]", self.index(rows, writing));
                let is_whole = size == columns && size > 1 && self.one_in(2);
                if is_whole {
                    row
                } else {
                    self.select(&row, Shape::Vector(columns), size, writing)
                }
            }
            Shape::Matrix(_, columns) => {
                let (prefix, base) = self.pick(&[("_m", 0), ("_", 1)]);
                let name = |pick: usize| {
                    format!("{prefix}{}{}", pick / columns + base, pick % columns + base)
                };
                format!(
                    "{path}.{}",
                    self.picks(shape, size, writing)
                        .into_iter()
                        .map(name)
                        .collect::<String>()
                )
            }
            Shape::Vector(length) if size == 1 && self.one_in(3) => {
                format!("{path}[{}]", self.index(length, writing))
            }
            _ => format!("{path}.{}", self.swizzle(shape, size, writing)),
        }
    }

    pub(super) fn swizzle(&mut self, shape: Shape, size: usize, distinct: bool) -> String {
        let letters = self.pick(&[b"xyzw", b"xyzw", b"rgba"]);
        self.picks(shape, size, distinct)
            .into_iter()
            .map(|pick| char::from(letters[pick]))
            .collect()
    }

    fn picks(&mut self, shape: Shape, size: usize, distinct: bool) -> Vec<usize> {
        if !distinct {
            return (0..size)
                .map(|_| self.random.usize(..shape.components()))
                .collect();
        }
        let mut picks: Vec<_> = (0..shape.components()).collect();
        self.random.shuffle(&mut picks);
        picks[..size].into()
    }
}
