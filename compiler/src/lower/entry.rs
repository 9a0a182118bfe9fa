//! Calls a shader's function from an entry point, which learns what the function reads before it supplies it.

use super::Body;
use super::call::{Actual, pointer_of};
use super::function::Instance;
use super::term::{Objects, Term};
use crate::diagnostic::Report;
use crate::effect::{Shader, Stage};
use crate::ir::{Direction, Id, Type};

/// A shader's function, ready to be called by an entry point.
pub(crate) struct Entry<'a> {
    shader: &'a Shader,
    actuals: Vec<Actual<'a>>,
    instance: Option<Instance<'a>>,
}

impl<'a> Body<'a> {
    /// Lowers a shader's function, evaluates its `uniform` arguments and initialises its statics.
    pub fn enter(&self, shader: &'a Shader) -> Entry<'a> {
        let function = &self.module.functions[shader.function];
        let mut given = shader.arguments.iter();
        let (arguments, actuals) = self.block(|| {
            let actuals = function.signature().map(|(argument, local)| {
                let operand = if argument.uniform { given.next() } else { None };
                match operand {
                    _ if argument.direction != Direction::In => {
                        Actual::Pointer(None, self.null_objects(local.ty))
                    }
                    Some(&operand) => self.input(local, operand, true),
                    None => Actual::Value(Term::VOID.holding(self.null_objects(local.ty))),
                }
            });
            actuals.collect::<Vec<_>>()
        });
        let is_decided =
            actuals.iter().all(|&(mut actual)| !matches!(actual.objects(), Some(Objects::Choice(..))));
        if !is_decided {
            self.output.fail(
                Report::error("a sampler given to `compile` must not depend on a parameter").at(shader.span),
            );
        }
        let instance = is_decided.then(|| self.instance(shader.function, &actuals, shader.span)).flatten();
        self.initialize_statics();
        self.splice(arguments);
        Entry { shader, actuals, instance }
    }

    /// Writes an entry point that only calls the shader. It is for analysis, and not valid.
    pub fn run_alone(&self, shader: &'a Shader) {
        self.run(&self.enter(shader), |_, ty| self.filled(ty, 0.0));
        self.finish_entry("", None);
    }

    /// Whether the shader may read one component of an argument.
    pub fn reads(&self, entry: &Entry, argument: usize, component: usize) -> bool {
        let function = &self.module.functions[entry.shader.function];
        let bits = entry.instance.map_or(0, |instance| instance.reads[argument]);
        match function.locals[Id::new(argument)].ty {
            _ if function.arguments[argument].direction != Direction::In => true,
            Type::Struct(id) => {
                let mut end = 0;
                let member = self.module.structs[id].members.iter().position(|member| {
                    end += self.module.components(member.ty);
                    component < end
                });
                bits >> member.unwrap_or(0).min(63) & 1 != 0
            }
            _ => bits != 0,
        }
    }

    /// Calls the shader with `input`'s value for each varying argument. Gives the value of each `out`
    /// argument, by position, and the result.
    pub fn run(
        &self,
        entry: &Entry<'a>,
        input: impl Fn(usize, Type) -> Term<'a>,
    ) -> (Vec<Term<'a>>, Term<'a>) {
        let function = &self.module.functions[entry.shader.function];
        let mut actuals = entry.actuals.clone();
        let holders =
            function.signature().zip(&mut actuals).enumerate().map(|(index, ((argument, local), actual))| {
                if argument.direction == Direction::In {
                    if !argument.uniform {
                        *actual = Actual::Value(input(index, local.ty));
                    }
                    return None;
                }
                let holder = self.temporary(&local.name, local.ty);
                if argument.direction == Direction::InOut {
                    self.store(holder, input(index, local.ty), local.span);
                }
                *actual = Actual::Pointer(pointer_of(holder), Objects::NONE);
                Some(holder)
            });
        let holders: Vec<_> = holders.collect();
        let result = self.invoke(entry.shader.function, entry.instance, &actuals);
        let is_used_once = self.stage == Stage::Pixel && matches!(result.ty, Type::Numeric(..));
        let result = if is_used_once { result } else { self.named("result", result) };
        (
            holders.into_iter().map(|holder| holder.map_or(Term::VOID, |holder| self.load(holder))).collect(),
            result,
        )
    }
}
