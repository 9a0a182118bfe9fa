//! Initialisers, and local variables.

use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;
use fxport_ir::{Expr, ExprKind, Id, Local, Object, Operands, Statement, Type};

use super::modifiers::Declares;
use super::scope::{Space, Symbol};
use super::specifier::Resolved;
use super::{Checked, Checker, Dialect, Reported};
use crate::syntax::tree;
use crate::syntax::tree::{Declaration, Declarator, ExprKind as Syntax, Suffix};

impl<'a> Checker<'a> {
    /// A declarator's type and initial value. `name[]` takes its length from the value.
    pub(super) fn declared_value(
        &mut self,
        element: Type,
        declarator: &'a Declarator<'a>,
    ) -> Checked<(Type, Option<Id<Expr>>)> {
        if let ([None, inner @ ..], Some(initializer)) =
            (declarator.lengths, declarator.initializer)
        {
            self.variable_name(element, declarator.name)?;
            let element = self.array_type(element, inner, declarator.name.span)?;
            let parts = self.flatten(initializer)?;
            let found: usize = parts
                .iter()
                .map(|&part| self.module().components(self.type_of(part)))
                .sum();
            let length = found.div_ceil(self.module().components(element).max(1));
            let ty = self.array_of(element, length as i64, initializer.span)?;
            let is_list = matches!(initializer.kind, Syntax::List(_) | Syntax::BareStates(_));
            let value = match parts[..] {
                [only] if !is_list && self.dialect == Dialect::Hlsl => self.convert(only, ty)?,
                _ => self.construct(ty, parts, initializer.span)?,
            };
            return Ok((ty, Some(value)));
        }
        let ty = self.variable_type(element, declarator)?;
        Ok((ty, self.initializer(ty, declarator)?))
    }

    fn initializer(
        &mut self,
        ty: Type,
        declarator: &'a Declarator<'a>,
    ) -> Checked<Option<Id<Expr>>> {
        let Some(initializer) = declarator.initializer else {
            return Ok(None);
        };
        match initializer.kind {
            // Only a sampler's states mean anything to Direct3D 9.
            _ if is_bare_states(initializer)
                && !matches!(self.innermost(ty), Type::Object(Object::Sampler(_))) =>
            {
                Ok(None)
            }
            _ => self.initial_value(ty, initializer).map(Some),
        }
    }

    pub(super) fn initial_value(
        &mut self,
        ty: Type,
        initializer: &'a tree::Expr<'a>,
    ) -> Checked<Id<Expr>> {
        let parts = self.flatten(initializer)?;
        match (initializer.kind, &parts[..]) {
            (Syntax::List(_), &[only]) if self.dialect == Dialect::Cg => {
                self.cast(only, ty, initializer.span)
            }
            (Syntax::List(_) | Syntax::BareStates(_), _) => {
                self.construct(ty, parts, initializer.span)
            }
            _ => self.convert(parts[0], ty),
        }
    }

    pub(super) fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(id) = ty {
            ty = self.module().arrays[id].element;
        }
        ty
    }

    /// The expressions of an initialiser in order; its braces mean nothing.
    pub(super) fn flatten(&mut self, initializer: &'a tree::Expr<'a>) -> Checked<Operands> {
        let mut parts = Operands::new();
        self.flatten_into(initializer, &mut parts).map(|()| parts)
    }

    fn flatten_into(
        &mut self,
        initializer: &'a tree::Expr<'a>,
        parts: &mut Operands,
    ) -> Checked<()> {
        let part = match initializer.kind {
            Syntax::List([]) if self.dialect == Dialect::Hlsl => {
                return self.error(initializer.span, "a list needs at least one value");
            }
            Syntax::List(items) => {
                return self.nested(initializer.span, |checker| {
                    items
                        .iter()
                        .try_for_each(|item| checker.flatten_into(item, parts))
                });
            }
            Syntax::BareStates(lines) => self.sampler_state(lines, initializer.span)?,
            _ => self.expression(initializer)?,
        };
        parts.push(part);
        Ok(())
    }

    /// With `in_loop`, these are a `for` loop's variables, which may repeat a name of the block around the loop.
    pub(super) fn local_variables(
        &mut self,
        declaration: &'a Declaration<'a>,
        in_loop: bool,
    ) -> Checked<()> {
        let specifier = declaration.specifier;
        let declares = if in_loop {
            Declares::LoopVariable
        } else {
            Declares::Local
        };
        let resolved = self
            .check_modifiers(specifier, declares)
            .and_then(|()| self.specifier(specifier));
        if declaration.declarators.is_empty() {
            return resolved.and_then(|_| self.bare_definition(specifier));
        }
        let mut outcome = Ok(());
        for declarator in declaration.declarators {
            let declared = resolved.and_then(|resolved| {
                self.local_variable(resolved, specifier.has("static"), declarator, in_loop)
            });
            if declared.is_err() {
                self.redeclare(declarator.name, Symbol::Broken);
                outcome = Err(Reported);
            }
        }
        outcome
    }

    fn local_variable(
        &mut self,
        resolved: Resolved,
        is_static: bool,
        declarator: &'a Declarator<'a>,
        in_loop: bool,
    ) -> Checked<()> {
        let name = declarator.name;
        match declarator.suffixes.first() {
            Some(_) if self.dialect == Dialect::Cg => {}
            Some(Suffix::Colon(expr)) => {
                return self.error(
                    expr.span,
                    "a local variable cannot have a semantic or a register",
                );
            }
            Some(Suffix::Annotations(_)) => {
                return self.error(name.span, "a local variable cannot have annotations");
            }
            None => {}
        }
        if resolved.constant && !is_static {
            self.require_initializer(declarator)?;
        }
        // As in C, a variable is in scope in its own initialiser, unless it is static or gets its length there.
        let early = !is_static
            && declarator.lengths.first().is_none_or(Option::is_some)
            && self.dialect == Dialect::Hlsl;
        let (ty, mut value) = if early {
            (self.variable_type(resolved.ty, declarator)?, None)
        } else {
            self.declared_value(resolved.ty, declarator)?
        };
        if is_static && value.is_none_or(|value| !self.reads_locals(value)) {
            let global = self.add_static(name, ty, value, resolved.constant)?;
            return self.declare(name, Symbol::Global(global));
        }
        if is_static && !resolved.constant {
            let report = Report::error(
                "a `static` variable's initial value cannot depend on local variables",
            );
            self.body.facts.faults.push(report.at(name.span));
        }
        self.spend_components(self.module().components(ty), name.span)?;
        let local = self.add_local(name.text, ty, name.span);
        let first = self
            .redeclare(name, Symbol::Local(local))
            .filter(|_| !in_loop);
        if let Some(first) = first.or_else(|| self.rival(Space::Types, name.text)) {
            return self.fail(super::scope::redefinition(name, first));
        }
        if early {
            let first = self.module().expressions.len();
            value = self.initializer(ty, declarator)?;
            let reads_itself = |index| matches!(self.expr(Id::new(index)).kind, ExprKind::Local(read) if read == local);
            self.body.function.locals[local].written |=
                (first..self.module().expressions.len()).any(reads_itself);
        }
        let known = value.filter(|&value| resolved.constant && self.constant(value).is_some());
        // A constant that names another takes over its value, so that looking one up never follows a chain.
        let known = known.and_then(|value| match self.expr(value).kind {
            ExprKind::Local(other) => self.body.values[other.index()],
            _ => Some(value),
        });
        self.body.values[local.index()] = known;
        self.body.function.locals[local].constant = resolved.constant;
        self.body
            .function
            .body
            .push(Statement::Declare(local, value));
        Ok(())
    }

    pub(super) fn require_initializer(&mut self, declarator: &Declarator) -> Checked<()> {
        let name = declarator.name;
        if declarator.initializer.is_none() && self.dialect == Dialect::Hlsl {
            return self.error(
                name.span,
                format!("`{}` is `const`, so it needs an initial value", name.text),
            );
        }
        Ok(())
    }

    fn reads_locals(&self, value: Id<Expr>) -> bool {
        let mut pending = vec![value];
        while let Some(id) = pending.pop() {
            match &self.expr(id).kind {
                ExprKind::Local(_) => return self.constant(value).is_none(),
                kind => kind.for_each_operand(|operand| pending.push(operand)),
            }
        }
        false
    }

    pub(super) fn add_local(&mut self, name: &str, ty: Type, span: Span) -> Id<Local> {
        self.body.values.push(None);
        self.body.function.add_local(name, ty, span)
    }
}

pub(super) fn is_bare_states(mut initializer: &tree::Expr) -> bool {
    while let Syntax::List([first, ..]) = initializer.kind {
        initializer = first;
    }
    matches!(initializer.kind, Syntax::BareStates(_))
}
