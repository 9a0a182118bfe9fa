//! Functions and calls: directions, default arguments, overloads and aliased outputs.

use super::shrink::optional;
use super::types::{Kind, Numeric, Shape, Type};
use super::{Generator, Role, Variable};

#[derive(Clone)]
pub(super) struct Function {
    name: String,
    arguments: Vec<Argument>,
    result: Option<Type>,
    /// Whether it has outputs or writes to globals.
    has_effects: bool,
}

#[derive(Clone)]
struct Argument {
    direction: Direction,
    name: String,
    ty: Type,
    declaration: String,
    has_default: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
    InOut,
}

impl Generator {
    pub(super) fn function(&mut self) -> String {
        let function = self.overload().unwrap_or_else(|| self.signature());
        let outer = self.variables.len();
        (self.result, self.has_effects) = (function.result.clone(), function.has_effects);
        let mut body = String::new();
        // An `out` argument is set before anything can read it, so those come last.
        let (outputs, inputs): (Vec<_>, Vec<_>) = function
            .arguments
            .iter()
            .partition(|argument| argument.direction == Direction::Out);
        for Argument {
            direction,
            name,
            ty,
            ..
        } in inputs.into_iter().chain(outputs)
        {
            if *direction == Direction::Out {
                for (path, leaf) in self.leaves(name, ty) {
                    body += &format!("    {path} = {};\n", self.convertible(leaf, 1));
                }
            }
            self.variables.push(Variable {
                name: name.clone(),
                ty: ty.clone(),
                role: Role::Local,
            });
        }
        let count = self.random.usize(0..=2);
        body += &self.statements(count, 1, false);
        body += &self.fold_from(outer, 1);
        if function.result.is_some() {
            body += &format!("    {}\n", self.leave());
        }
        self.variables.truncate(outer);
        let head = match &function.result {
            Some(result) => self.declarator(&function.name, result),
            None => format!("void {}", function.name),
        };
        let arguments: Vec<_> = function
            .arguments
            .iter()
            .map(|argument| &*argument.declaration)
            .collect();
        let text = optional(format!("{head}({}) {{\n{body}}}\n", arguments.join(", ")));
        self.functions.push(function);
        text
    }

    /// The function that a shader calls with these inputs. It calls every other function.
    pub(super) fn work(&mut self, inputs: &[(String, Type)]) -> String {
        let outer = self.variables.len();
        (self.result, self.has_effects) = (None, true);
        let mut arguments = Vec::new();
        for (_, ty) in inputs {
            let name = self.name("given");
            arguments.push(self.declarator(&name, ty));
            self.variables.push(Variable {
                name,
                ty: ty.clone(),
                role: Role::Input,
            });
        }
        let mut body = self.declaration(1);
        for function in self.functions.clone() {
            body += &self.call_statement(&function, 1);
        }
        let count = self.random.usize(2..=4);
        body += &self.statements(count, 1, false);
        body += &self.fold_from(outer, 1);
        self.variables.truncate(outer);
        format!("void work({}) {{\n{body}}}\n", arguments.join(", "))
    }

    fn signature(&mut self) -> Function {
        let has_effects = !self.one_in(3);
        let mut arguments = Vec::<Argument>::new();
        for _ in 0..self.random.usize(1..=3) {
            let directions = [Direction::In, Direction::Out, Direction::InOut];
            let direction = if has_effects {
                self.pick(&directions)
            } else {
                Direction::In
            };
            // Arguments of one type can be given the same variable.
            let repeated = arguments
                .last()
                .filter(|_| self.one_in(2))
                .map(|last| last.ty.clone());
            let ty = repeated.unwrap_or_else(|| self.any_type(1));
            arguments.push(self.argument(direction, ty));
        }
        if self.one_in(3) {
            let ty = self.any_numeric();
            let argument = self.argument(Direction::In, Type::Numeric(ty));
            let declaration = format!("{} = {}", argument.declaration, self.literal(ty));
            arguments.push(Argument {
                declaration,
                has_default: true,
                ..argument
            });
        }
        let result = match self.any_type(1) {
            Type::Array(..) if has_effects => None,
            Type::Array(element, _) => Some(*element),
            ty => Some(ty),
        };
        Function {
            name: self.name("function"),
            arguments,
            result,
            has_effects,
        }
    }

    /// The last function's signature, with another type for its first argument.
    fn overload(&mut self) -> Option<Function> {
        let mut function = self.functions.last()?.clone();
        let (old, new) = (function.selector()?, self.any_numeric());
        if old.to_string() == new.to_string() || new.shape.is_thin() {
            return None;
        }
        let name = self.name("argument");
        function.arguments[0] = Argument {
            declaration: format!("{new} {name}"),
            name,
            ty: Type::Numeric(new),
            ..function.arguments[0].clone()
        };
        self.overloaded.push(function.name.clone());
        Some(function)
    }

    fn argument(&mut self, direction: Direction, ty: Type) -> Argument {
        let name = self.name("argument");
        let keyword = ["", "out ", "inout "][direction as usize];
        // A `half` would not be the exact match that picks an overload.
        let declaration = format!(
            "{keyword}{}",
            self.declarator(&name, &ty).replace("half", "float")
        );
        Argument {
            direction,
            name,
            ty,
            declaration,
            has_default: false,
        }
    }

    /// A call without effects, converted to this type.
    pub(super) fn pure_call(&mut self, wanted: Numeric, depth: usize) -> Option<String> {
        let function = self
            .pick_if_any(&self.functions.clone())
            .filter(|function| !function.has_effects)?;
        let call = self.call(&function, depth, None)?;
        let (path, found) = self.pick(&self.leaves(&call, function.result.as_ref()?));
        let value = if found.shape == wanted.shape {
            path
        } else {
            format!("({}){path}", found.kind.of(Shape::Scalar))
        };
        found
            .kind
            .converts_to(wanted.kind)
            .then(|| format!("(({wanted}){value})"))
    }

    pub(super) fn any_call_statement(&mut self, level: usize) -> Option<String> {
        let function = self.pick_if_any(&self.functions.clone())?;
        (self.has_effects || !function.has_effects).then(|| self.call_statement(&function, level))
    }

    fn call_statement(&mut self, function: &Function, level: usize) -> String {
        let mut before = String::new();
        let call = self
            .call(function, 1, Some((&mut before, level)))
            .expect("missing arguments are declared");
        before
            + &match &function.result {
                Some(ty) => self.declare(ty, &call, Role::Local, level),
                None => Self::line(level, &format!("{call};")),
            }
    }

    /// Arguments that no variable fits are declared in `before`, if there is one.
    fn call(
        &mut self,
        function: &Function,
        depth: usize,
        mut before: Option<(&mut String, usize)>,
    ) -> Option<String> {
        let mut values = Vec::<String>::new();
        for (index, argument) in function.arguments.iter().enumerate() {
            let previous = index.checked_sub(1).map(|index| &function.arguments[index]);
            let may_alias = previous
                .is_some_and(|other| other.direction != Direction::In && other.ty == argument.ty);
            let found = match (&argument.ty, argument.direction) {
                _ if argument.has_default && self.one_in(2) => break,
                _ if may_alias && self.one_in(2) => values.last().cloned(),
                (Type::Numeric(ty), Direction::In)
                    if index == 0 && self.overloaded.contains(&function.name) =>
                {
                    Some(format!("({ty}){}", self.expression(*ty, depth)))
                }
                (ty, Direction::In) => self.value(ty, depth),
                (Type::Numeric(ty), direction) => {
                    let copies_in =
                        |kind: Kind| direction == Direction::Out || kind.converts_to(ty.kind);
                    self.place_of(ty.shape, |kind| {
                        ty.kind.converts_to(kind) && copies_in(kind)
                    })
                }
                (ty, _) => self
                    .writable()
                    .filter(|variable| variable.ty == *ty)
                    .map(|variable| variable.name),
            };
            values.push(match found {
                Some(value) => value,
                None => {
                    let (before, level) = before.as_mut()?;
                    let value = self.initializer(&argument.ty, Some(0));
                    **before += &self.declare(&argument.ty, &value, Role::Local, *level);
                    self.variables.last()?.name.clone()
                }
            });
        }
        Some(format!("{}({})", function.name, values.join(", ")))
    }
}

impl Function {
    /// The type of its first argument, if overloads can differ in that.
    fn selector(&self) -> Option<Numeric> {
        match self.arguments[0] {
            Argument {
                direction: Direction::In,
                ty: Type::Numeric(ty),
                ..
            } if !ty.shape.is_thin() => Some(ty),
            _ => None,
        }
    }
}
