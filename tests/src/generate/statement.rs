//! Statements: declarations, assignments, steps and control flow. `level` is the depth of the block.

use super::shrink::optional;
use super::types::{Kind, Numeric, Shape, Type};
use super::{Generator, Role, Variable};

const CONDITION: Numeric = Numeric {
    kind: Kind::Bool,
    shape: Shape::Scalar,
};
const COUNT: Numeric = Numeric {
    kind: Kind::Int,
    shape: Shape::Scalar,
};
const DEEPEST_BLOCK: usize = 3;

impl Generator {
    pub(super) fn statements(&mut self, count: usize, level: usize, in_loop: bool) -> String {
        (0..count)
            .map(|_| {
                self.statement(level, in_loop)
                    .unwrap_or_else(|| self.declaration(level))
            })
            .collect()
    }

    fn statement(&mut self, level: usize, in_loop: bool) -> Option<String> {
        let may_nest = level < DEEPEST_BLOCK;
        let text = match self.random.usize(..24) {
            0..3 => return None,
            3 => return self.any_call_statement(level),
            4..7 if may_nest => self.branch(level, in_loop),
            7..10 if may_nest => self.repetition(level),
            10..14 if in_loop => {
                self.conditional(|generator| generator.pick(&["break;", "continue;"]).into())
            }
            14 => self.conditional(Self::leave),
            15 | 16 => self.step()?,
            17 => self.whole_assignment()?,
            18 => self.intrinsic_with_outputs()?,
            _ => self.assignment()?,
        };
        Some(Self::line(level, &text))
    }

    pub(super) fn line(level: usize, text: &str) -> String {
        optional(format!("{}{text}\n", "    ".repeat(level)))
    }

    pub(super) fn declaration(&mut self, level: usize) -> String {
        let ty = self.any_type(1);
        let value = self.initializer(&ty, Some(2));
        let role = if self.one_in(8) {
            Role::Constant
        } else {
            Role::Local
        };
        self.declare(&ty, &value, role, level)
    }

    pub(super) fn declare(&mut self, ty: &Type, value: &str, role: Role, level: usize) -> String {
        let name = self.name("local");
        let prefix = if role == Role::Constant { "const " } else { "" };
        let text = format!("{prefix}{} = {value};", self.declarator(&name, ty));
        self.variables.push(Variable {
            name,
            ty: ty.clone(),
            role,
        });
        Self::line(level, &text)
    }

    /// Adds every component of a variable to the output.
    pub(super) fn fold(&mut self, variable: &Variable, level: usize) -> String {
        let rows = self
            .rows(&variable.name, &variable.ty)
            .into_iter()
            .enumerate();
        let fold = |(index, (row, ty)): (usize, (String, Numeric))| {
            let lanes = self.swizzle(Shape::Vector(4), ty.shape.components(), true);
            let weight = ["", " * 2", " * 0.5", " * -1.5", " * 0.75"][index % 5];
            Self::line(level, &format!("sum.{lanes} += {row}{weight};"))
        };
        rows.map(fold).collect()
    }

    pub(super) fn fold_from(&mut self, first: usize, level: usize) -> String {
        let computed: Vec<_> = self.variables[first..]
            .iter()
            .filter(|it| it.role != Role::Input)
            .cloned()
            .collect();
        computed
            .iter()
            .map(|variable| self.fold(variable, level))
            .collect()
    }

    /// A `return` statement.
    pub(super) fn leave(&mut self) -> String {
        match self.result.clone() {
            Some(ty) => format!(
                "return {};",
                self.value(&ty, 2).expect("no function returns an array")
            ),
            None => "return;".into(),
        }
    }

    fn assignment(&mut self) -> Option<String> {
        let (place, ty) = self.place()?;
        let compound = match ty.kind {
            Kind::Bool => &[][..],
            Kind::Int | Kind::Exact => &[
                "+= $W", "-= $W", "*= $F", "*= $f", "/= $P", "%= $P", "+= $E",
            ],
            Kind::Rough => &["+= $W", "-= $W", "*= $F", "/= 3"],
        };
        Some(
            match self.pick_if_any(compound).filter(|_| self.one_in(2)) {
                Some(template) => format!("{place} {};", self.fill(template, ty, 2)),
                None => format!("{place} = {};", self.convertible(ty, 2)),
            },
        )
    }

    fn whole_assignment(&mut self) -> Option<String> {
        let variable = self.writable()?;
        Some(format!(
            "{} = {};",
            variable.name,
            self.value(&variable.ty, 1)?
        ))
    }

    /// A write whose value is used, by a statement that names its variable nowhere else.
    fn step(&mut self) -> Option<String> {
        let variable = self.variable(|role| role == Role::Local)?;
        let position = self
            .variables
            .iter()
            .position(|other| other.name == variable.name)?;
        self.variables.remove(position);
        let (place, ty) = self.place_within(variable.clone());
        let forms = [
            "(@ = $S)",
            "@++",
            "@--",
            "(++@)",
            "(--@)",
            "(@ += $W)",
            "(@ = $S, @)",
        ];
        let form = if ty.kind == Kind::Bool {
            forms[0]
        } else {
            self.pick(&forms)
        };
        let write = self.fill(form, ty, 1).replace('@', &place);
        let text = match self.place_of(ty.shape, |kind| ty.kind.converts_to(kind)) {
            Some(other) => {
                let template = self.pick(&["@", "@ + $S", "$S - @", "$b ? @ : $S"]);
                format!(
                    "{other} = {};",
                    self.fill(template, ty, 0).replace('@', &write)
                )
            }
            None => format!("{write};"),
        };
        self.variables.insert(position, variable);
        Some(text)
    }

    fn intrinsic_with_outputs(&mut self) -> Option<String> {
        let (first, ty) = self.place()?;
        let second = self.place_of(ty.shape, |kind| kind == ty.kind)?;
        match ty.kind {
            Kind::Exact => Some(format!(
                "{first} = modf({}, {second});",
                self.expression(ty, 1)
            )),
            Kind::Rough => Some(format!(
                "sincos({}, {first}, {second});",
                self.expression(ty, 1)
            )),
            Kind::Bool | Kind::Int => None,
        }
    }

    fn conditional(&mut self, jump: impl FnOnce(&mut Self) -> String) -> String {
        format!("if ({}) {}", self.fill("$e < $e", CONDITION, 1), jump(self))
    }

    fn block(&mut self, level: usize, in_loop: bool) -> String {
        let (outer, count) = (self.variables.len(), self.random.usize(1..=2));
        let body = self.statements(count, level + 1, in_loop) + &self.fold_from(outer, level + 1);
        self.variables.truncate(outer);
        format!("{{\n{body}{}}}", "    ".repeat(level))
    }

    fn branch(&mut self, level: usize, in_loop: bool) -> String {
        let attribute = optional(self.pick(&["", "", "", "[branch] ", "[flatten] "]));
        let condition = self.pick(&["$b", "$b", "$a"]);
        let text = format!(
            "{attribute}if ({}) {}",
            self.fill(condition, CONDITION, 1),
            self.block(level, in_loop)
        );
        let otherwise = match self.random.usize(..6) {
            0 => format!(
                " else if ({}) {}",
                self.expression(CONDITION, 1),
                self.block(level, in_loop)
            ),
            1 | 2 => format!(" else {}", self.block(level, in_loop)),
            _ => return text,
        };
        text + &optional(otherwise)
    }

    fn repetition(&mut self, level: usize) -> String {
        let (counter, rounds) = (self.name("counter"), self.random.usize(2..=3));
        let bound = self.fill("min($i, 3)", COUNT, 0);
        let (outer, unrolled) = (self.variables.len(), self.counters.len());
        self.variables.push(Variable {
            name: counter.clone(),
            ty: Type::Numeric(COUNT),
            role: Role::Input,
        });
        let form = self.random.usize(..8);
        if form < 3 {
            self.counters.push((counter.clone(), rounds));
        }
        let body = self.block(level, true);
        self.variables.truncate(outer);
        self.counters.truncate(unrolled);
        match form {
            0 => format!("for (int {counter} = 0; {counter} < {rounds}; {counter}++) {body}"),
            1 => format!(
                "[unroll] for (int {counter} = 0; {counter} != {rounds}; ++{counter}) {body}"
            ),
            2 => {
                format!("for (int {counter} = {rounds} - 1; {counter} >= 0; {counter} -= 1) {body}")
            }
            3 => {
                format!("[loop] for (int {counter} = 1; {counter} <= {rounds}; {counter}++) {body}")
            }
            4 | 5 => format!("for (int {counter} = 0; {counter} < {bound}; {counter}++) {body}"),
            6 => format!("{{ int {counter} = 0; while ({counter}++ < {bound}) {body} }}"),
            _ => format!("{{ int {counter} = 0; do {body} while (++{counter} < {bound}); }}"),
        }
    }
}
