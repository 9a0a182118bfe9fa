//! Calls: what the callee names, which overload fits, and how arguments are passed.

use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;
use fxport_ir::{Direction, Expr, ExprKind, Function, Id, Object, Operands, Type};
use smallvec::SmallVec;

use super::scope::{Space, Symbol};
use super::{Checked, Checker, Reported, advice, intrinsic_table, type_names};
use crate::syntax::tree;
use crate::syntax::tree::{ExprKind as Syntax, Name};

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a tree::Expr<'a>,
        arguments: &'a [&'a tree::Expr<'a>],
        span: Span,
    ) -> Checked<Id<Expr>> {
        if let Syntax::Member(receiver, name) = callee.kind {
            return self.method_call(receiver, name, arguments, span);
        }
        if let (Syntax::Unsized(element) | Syntax::Index(element, _), super::Dialect::Cg) =
            (callee.kind, self.dialect)
            && let Some(element) = element.name().and_then(|name| self.find_type(name.text))
        {
            let ty = self.array_of(element.ty, arguments.len() as i64, span)?;
            let parts = self.expressions(arguments)?;
            return self.construct(ty, parts, span);
        }
        let Some(name) = callee.name() else {
            return self.error(callee.span, "this cannot be called");
        };
        // A variable does not hide an intrinsic, as in the compilers of Direct3D 9's time: `float dot = dot(a, b);`
        let symbol = self
            .scope
            .find_global(
                Space::Values,
                name.text.strip_prefix("::").unwrap_or(name.text),
            )
            .map(|declared| declared.symbol.clone());
        if let Some(call) = self.sibling_method_call(name, arguments, span) {
            return call;
        }
        match symbol {
            Some(Symbol::Functions(overloads)) => {
                self.refuse_hidden(name, "function")?;
                let operands = self.expressions(arguments)?;
                match self.choose_overload(name, &overloads, &operands, arguments)? {
                    Some(function) => self.call_function(function, operands, span),
                    None => self
                        .built_in_call(name, &operands, span)
                        .unwrap_or_else(|| self.no_overload(name, &overloads, &operands)),
                }
            }
            Some(Symbol::Generic(syntax, namespace)) => {
                let operands = self.expressions(arguments)?;
                let function = self.generic_instance(
                    syntax,
                    namespace,
                    operands
                        .iter()
                        .map(|&operand| self.type_of(operand))
                        .collect(),
                )?;
                self.call_one_of(name, &[function], operands, span)
            }
            Some(Symbol::Broken) => Err(Reported),
            _ => self.call_by_other_name(name, arguments, span),
        }
    }

    fn call_by_other_name(
        &mut self,
        name: Name<'a>,
        arguments: &'a [&'a tree::Expr<'a>],
        span: Span,
    ) -> Checked<Id<Expr>> {
        match self.find_type(name.text).map(|resolved| resolved.ty) {
            Some(Type::Error) => return Err(Reported),
            Some(Type::Object(_)) | None => {}
            Some(ty) => return self.constructor(ty, arguments, span),
        }
        if let Some(shader) = self.shader_call(name, arguments, span) {
            return shader;
        }
        let operands = self.expressions(arguments)?;
        self.built_in_call(name, &operands, span)
            .unwrap_or_else(|| {
                let known = self
                    .scope
                    .names(Space::Values)
                    .chain(intrinsic_table::names())
                    .chain(type_names::common());
                let report = advice::unknown("function", name, known);
                self.fail(if report.help.is_some() {
                    report
                } else {
                    report.help("a function must be declared above its first call")
                })
            })
    }

    fn built_in_call(
        &mut self,
        name: Name,
        operands: &Operands,
        span: Span,
    ) -> Option<Checked<Id<Expr>>> {
        self.texture_call(name, operands, span)
            .or_else(|| self.intrinsic_call(name, operands, span))
    }

    fn method_call(
        &mut self,
        receiver: &'a tree::Expr<'a>,
        name: Name<'a>,
        arguments: &[&'a tree::Expr<'a>],
        span: Span,
    ) -> Checked<Id<Expr>> {
        let (receiver, operands) = (self.expression(receiver), self.expressions(arguments));
        let (receiver, mut operands) = (receiver?, operands?);
        match self.type_of(receiver) {
            Type::Object(Object::Texture(dimension)) => {
                self.texture_method(receiver, dimension, name, &operands, span)
            }
            ty @ Type::Object(Object::Foreign(_)) => self.unavailable(
                &format!("`{}.{}`", self.type_name(ty), name.text),
                Type::FLOAT4,
                span,
            ),
            ty => match self.methods(ty, name.text) {
                Some(overloads) => {
                    operands.insert(0, receiver);
                    self.call_one_of(name, &overloads, operands, span)
                }
                None => self.error(
                    name.span,
                    format!("`{}` has no method `{}`", self.type_name(ty), name.text),
                ),
            },
        }
    }

    /// Stands in for what only later shader models have. An effect may hold it in functions that no pass uses.
    pub(super) fn unavailable(&mut self, what: &str, ty: Type, span: Span) -> Checked<Id<Expr>> {
        self.body.facts.faults.push(
            Report::error(format!("{what} is not available in shader models 1 to 3")).at(span),
        );
        let result = self.add_local("unavailable", ty, span);
        if self.body.function.name.is_empty() {
            return self.error(
                span,
                format!("{what} is not available in shader models 1 to 3"),
            );
        }
        Ok(self.local(result, span))
    }

    fn methods(&self, owner: Type, name: &str) -> Option<SmallVec<[Id<Function>; 2]>> {
        let Type::Struct(owner) = owner else {
            return None;
        };
        match &self
            .scope
            .exactly(Space::Values, self.method_name(owner, name))?
            .symbol
        {
            Symbol::Functions(overloads) => Some(overloads.clone()),
            _ => None,
        }
    }

    fn sibling_method_call(
        &mut self,
        name: Name<'a>,
        arguments: &[&'a tree::Expr<'a>],
        span: Span,
    ) -> Option<Checked<Id<Expr>>> {
        let this = self.body.facts.is_method.then(|| Id::new(0))?;
        let overloads = self.methods(self.body.function.locals[this].ty, name.text)?;
        Some(self.expressions(arguments).and_then(|mut operands| {
            operands.insert(0, self.local(this, name.span));
            self.call_one_of(name, &overloads, operands, span)
        }))
    }

    pub(super) fn generic_instance(
        &mut self,
        syntax: &'a tree::Function<'a>,
        namespace: &'a str,
        actual: Vec<Type>,
    ) -> Checked<Id<Function>> {
        let key = (syntax.name.text, syntax.name.span, actual);
        if let Some(&function) = self.instances.get(&key) {
            return Ok(function);
        }
        let outer = std::mem::replace(&mut self.scope.namespace, namespace);
        let function = self.instantiate(syntax, &key.2);
        self.scope.namespace = outer;
        match function {
            Ok(function) => drop(self.instances.insert(key, function)),
            // Mark it broken, or a function that calls itself twice would be checked again without end.
            Err(Reported) => {
                self.scope
                    .set_global(syntax.name.text, Symbol::Broken, syntax.name.span)
            }
        }
        function
    }

    fn call_one_of(
        &mut self,
        name: Name,
        overloads: &[Id<Function>],
        operands: Operands,
        span: Span,
    ) -> Checked<Id<Expr>> {
        match self.choose_overload(name, overloads, &operands, &[])? {
            Some(function) => self.call_function(function, operands, span),
            None => self.no_overload(name, overloads, &operands),
        }
    }

    fn no_overload<T>(
        &mut self,
        name: Name,
        overloads: &[Id<Function>],
        operands: &[Id<Expr>],
    ) -> Checked<T> {
        let report = match *overloads {
            [only] if self.module().functions[only].arguments.len() != operands.len() => {
                let wanted = self.module().functions[only].arguments.len();
                wrong_count(name, wanted, operands.len())
            }
            _ => Report::error(format!(
                "`{}` does not take ({})",
                name.text,
                self.type_list(operands)
            ))
            .at(name.span),
        };
        self.fail(self.with_candidates(report, overloads))
    }

    pub(super) fn type_list(&self, operands: &[Id<Expr>]) -> String {
        operands
            .iter()
            .map(|&operand| self.type_name(self.type_of(operand)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub(super) fn call_function(
        &mut self,
        id: Id<Function>,
        mut operands: Operands,
        span: Span,
    ) -> Checked<Id<Expr>> {
        let (facts, given) = (&mut self.functions[id.index()], operands.len());
        facts.is_called = true;
        operands.extend(facts.defaults[given..].iter().flatten().copied());
        if facts.assigns {
            self.body.side_effects += 1;
            self.body.facts.assigns = true;
        }
        operands[given..]
            .iter()
            .try_for_each(|&default| self.spend_on_reach(default))?;
        self.functions[id.index()].gets_constants |= operands
            .iter()
            .any(|&operand| self.may_be_constant(operand));
        let mut copies = Default::default();
        for (index, operand) in operands.iter_mut().enumerate() {
            let function = &self.module().functions[id];
            let ty = function.locals[Id::new(index)].ty;
            *operand = match function.arguments[index].direction {
                Direction::In => self.convert(*operand, ty)?,
                _ if self.is_cast_place(*operand) => {
                    let output = self.output_through_cast(*operand, &mut copies)?;
                    self.output_place(output, ty)?
                }
                Direction::Out | Direction::InOut => self.output_place(*operand, ty)?,
            };
        }
        self.body.facts.calls.push((id, span));
        let call = self.add_unfolded(
            ExprKind::Call(id, operands),
            self.module().functions[id].result,
            span,
        );
        self.call_between(call, copies)
    }

    fn output_place(&mut self, place: Id<Expr>, ty: Type) -> Checked<Id<Expr>> {
        self.write_to(place)?;
        let Expr { ty: own, span, .. } = *self.expr(place);
        if self.module().components(own) == self.module().components(ty) {
            return Ok(place);
        }
        self.error(
            span,
            format!(
                "`{}` cannot receive an output of type `{}`",
                self.type_name(own),
                self.type_name(ty)
            ),
        )
    }

    fn may_be_constant(&self, operand: Id<Expr>) -> bool {
        let expr = self.expr(operand);
        let is_float = expr
            .ty
            .numeric()
            .is_some_and(|(scalar, _)| scalar.is_float());
        !is_float
            || match expr.kind {
                ExprKind::Local(local) => self
                    .body
                    .function
                    .arguments
                    .get(local.index())
                    .is_none_or(|argument| argument.binding.semantic.is_none()),
                ExprKind::Global(global) => !matches!(
                    self.module().globals[global].storage,
                    fxport_ir::Storage::Uniform { .. }
                ),
                ExprKind::Sample(_) => false,
                ExprKind::Swizzle(base, _) => self.may_be_constant(base),
                _ => true,
            }
    }
}

pub(super) fn wrong_count(name: Name, wanted: usize, found: usize) -> Report {
    let noun = if wanted == 1 { "argument" } else { "arguments" };
    Report::error(format!(
        "`{}` takes {wanted} {noun}, and this call has {found}",
        name.text
    ))
    .at(name.span)
}
