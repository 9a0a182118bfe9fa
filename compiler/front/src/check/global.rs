//! Global variables: the effect's parameters, and statics.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Handle, Parameter, Register, Resource, Sampler, Stage, Texture};
use fxport_ir::eval::Evaluator;
use fxport_ir::source::Span;
use fxport_ir::{Expr, ExprKind, Global, Id, Object, Storage, Type, Value};

use super::modifiers::Declares;
use super::scope::Symbol;
use super::specifier::Resolved;
use super::{Checked, Checker, Dialect, Reported, type_names};
use crate::RECORD_COMPONENTS;
use crate::syntax::tree;
use crate::syntax::tree::{
    Declaration, Declarator, ExprKind as Syntax, Name, Specifier, Suffix, TypeName,
};

impl<'a> Checker<'a> {
    pub(super) fn global_variables(
        &mut self,
        declaration: &'a Declaration<'a>,
        in_buffer: bool,
    ) -> Checked<()> {
        let specifier = declaration.specifier;
        let resolved = self
            .check_modifiers(specifier, Declares::Global)
            .and(self.specifier(specifier));
        if declaration.declarators.is_empty() {
            return resolved.and_then(|_| self.bare_definition(specifier));
        }
        for declarator in declaration.declarators {
            match resolved.and_then(|resolved| {
                self.global_variable(specifier, resolved, declarator, in_buffer)
            }) {
                Ok(symbol) => self.declare(declarator.name, symbol)?,
                Err(Reported) => drop(self.redeclare(declarator.name, Symbol::Broken)),
            }
        }
        Ok(())
    }

    /// Checks a declaration without a variable.
    pub(super) fn bare_definition(&mut self, specifier: &Specifier) -> Checked<()> {
        match specifier.ty {
            TypeName::Struct { name: Some(_), .. } | TypeName::Interface(_)
                if self.dialect == Dialect::Cg =>
            {
                Ok(())
            }
            TypeName::Struct { name: Some(_), .. } | TypeName::Interface(_) => self
                .refuse_modifiers(
                    specifier,
                    &["const", "extern", "static", "uniform"],
                    "a struct's definition",
                ),
            _ => self.error(specifier.span, "this declares nothing"),
        }
    }

    fn global_variable(
        &mut self,
        specifier: &Specifier,
        resolved: Resolved,
        declarator: &'a Declarator<'a>,
        in_buffer: bool,
    ) -> Checked<Symbol<'a>> {
        if let (Type::Object(Object::StateBlock), Some(Syntax::StateBlock(lines))) = (
            resolved.ty,
            declarator.initializer.map(|initializer| initializer.kind),
        ) {
            return Ok(Symbol::StateBlock(lines));
        }
        let name = Name {
            text: self.qualify(declarator.name.text),
            ..declarator.name
        };
        if type_names::is_keyword(name.text, self.dialect, true) {
            return self.error(
                name.span,
                format!("`{}` is a type, and cannot name a global", name.text),
            );
        }
        self.is_in_global = true;
        let declared = self.declared_value(resolved.ty, declarator);
        self.is_in_global = false;
        let (ty, value) = declared?;
        // D3DX lists no Direct3D 10 object among the parameters.
        if matches!(self.innermost(ty), Type::Object(Object::Foreign(_))) {
            return self
                .add_static(name, ty, None, resolved.constant)
                .map(Symbol::Global);
        }
        if specifier.has("static")
            || specifier.has("groupshared")
            || self.is_cg_constant(specifier, value)
        {
            if resolved.constant && self.module().objects(ty) > 0 {
                self.require_initializer(declarator)?;
            }
            for suffix in declarator.suffixes {
                if let Suffix::Annotations(list) = *suffix {
                    self.annotations(list)?;
                }
            }
            let global = self.add_static(name, ty, value, resolved.constant)?;
            self.pin_static_sampler(value, declarator.suffixes)?;
            return Ok(Symbol::Global(global));
        }
        if self.dialect == Dialect::Hlsl
            && matches!(self.innermost(ty), Type::Struct(_))
            && self.module().objects(ty) > 0
        {
            return self.error(
                name.span,
                "a parameter that is a struct can hold only numbers",
            );
        }
        let default = value.map(|value| self.default_value(value)).transpose()?;
        let parameter = self.add_parameter(name, ty, default, declarator.suffixes, in_buffer)?;
        let record = &mut self.effect.parameters[parameter];
        record.shared = specifier.has("shared");
        record.row_major = resolved.row_major.unwrap_or(self.options.row_major);
        if resolved.constant {
            self.constant_globals.insert(record.global);
        }
        Ok(Symbol::Global(record.global))
    }

    pub(super) fn add_static(
        &mut self,
        name: Name,
        ty: Type,
        value: Option<Id<Expr>>,
        constant: bool,
    ) -> Checked<Id<Global>> {
        let components = self.module().components(ty);
        self.spend_components(components, name.span)?;
        let known = value
            .and_then(|value| self.constant(value))
            .map(Value::from);
        let storage = match (known, value) {
            (Some(known), _) if constant => Storage::Constant(known),
            (None, None) if constant => Storage::Constant(Value::from_elem(0.0, components)),
            (Some(known), _) => Storage::Static(Some(self.add_unfolded(
                ExprKind::Constant(known),
                ty,
                name.span,
            ))),
            (None, _) => Storage::Static(value),
        };
        let global = self.effect.module.globals.add(Global {
            name: name.text.into(),
            ty,
            storage,
            span: name.span,
        });
        if constant {
            self.constant_globals.insert(global);
        }
        self.effect
            .module
            .initializers
            .extend(value.map(|value| (global, value)));
        Ok(global)
    }

    /// The value of a parameter's or an annotation's initialiser.
    pub(super) fn default_value(&mut self, value: Id<Expr>) -> Checked<Value> {
        let Expr { ty, span, .. } = *self.expr(value);
        // The stored value has 32 bits, so `int Colour = 0xFFFF0000` is negative.
        let is_int = matches!(self.innermost(ty), Type::Numeric(fxport_ir::Scalar::Int, _));
        let stored = |&number: &f64| {
            if is_int {
                (number as i64 as i32).into()
            } else {
                number
            }
        };
        let known: Option<Value> = self
            .constant(value)
            .map(|known| known.iter().map(stored).collect());
        let is_constant = known.is_some();
        let evaluated = known.map_or_else(|| self.evaluate(value), Ok)?;
        let mut size = evaluated.len();
        if self.innermost(ty) == Type::Object(Object::String) {
            // Strings count toward the limit too, since reflection copies one for each value that holds it.
            let texts = evaluated
                .iter()
                .filter_map(|&handle| self.effect.string(Handle::from_component(handle)?));
            size += texts.map(|text| text.len() / 4).sum::<usize>();
        }
        self.spend_components(size, span)?;
        if !is_constant && self.module().rows(ty) > 0 && self.dialect == Dialect::Hlsl {
            self.warn(span, "this initial value is not a constant, so it is computed once, from other variables' initial values");
        }
        Ok(evaluated)
    }

    /// Runs an expression now. The work counts toward the limit on the effect's data.
    pub(super) fn evaluate(&mut self, value: Id<Expr>) -> Checked<Value> {
        if self.has_errors() {
            // After an error it is unsafe to evaluate: the value may call a function that failed to check.
            return Err(Reported);
        }
        let mut evaluator = Evaluator::new(&self.effect.module, &self.effect.rows);
        let (result, steps) = (evaluator.evaluate(value), evaluator.steps());
        let evaluated = result.map_err(|report| self.report(report))?;
        self.spend_components(steps, self.expr(value).span)?;
        Ok(evaluated)
    }

    pub(super) fn add_parameter(
        &mut self,
        name: Name,
        ty: Type,
        default: Option<Value>,
        suffixes: &'a [Suffix<'a>],
        in_buffer: bool,
    ) -> Checked<Id<Parameter>> {
        let components = self.module().components(ty);
        self.spend_components(
            components + self.module().objects(ty) * RECORD_COMPONENTS,
            name.span,
        )?;
        let (mut semantic, mut registers, mut annotations) = (None, Vec::new(), Vec::new());
        let mut slots = rustc_hash::FxHashMap::default();
        for suffix in suffixes {
            match *suffix {
                Suffix::Annotations(list) => annotations.extend(self.annotations(list)?),
                Suffix::Colon(expr) => match (expr.kind, called(expr)) {
                    (Syntax::Name(text), _) => semantic = Some(text.to_string()),
                    (_, Some(("register", arguments))) => {
                        let Some(register) = self.register(arguments, expr.span)? else {
                            continue;
                        };
                        let profile = arguments[0]
                            .name()
                            .filter(|_| arguments.len() == 2)
                            .map(|name| name.text);
                        if *slots
                            .entry((profile, register.set))
                            .or_insert(register.index)
                            != register.index
                        {
                            return self.error(
                                expr.span,
                                format!("`{}` has another register of this kind", name.text),
                            );
                        }
                        registers.push(register);
                    }
                    (_, Some(("packoffset", _))) if in_buffer => {}
                    (_, Some(("packoffset", _))) => {
                        return self
                            .error(expr.span, "`packoffset` is allowed only in a `cbuffer`");
                    }
                    _ if self.dialect == Dialect::Cg => {
                        semantic = Some(super::cg::state_semantic(expr))
                    }
                    _ => return self.error(expr.span, "expected a semantic or `register(…)`"),
                },
            }
        }
        registers.extend(
            semantic
                .as_deref()
                .filter(|_| self.dialect == Dialect::Cg)
                .and_then(super::cg::texture_unit),
        );
        let mut value = default
            .clone()
            .unwrap_or_else(|| Value::from_elem(0.0, components));
        if self.module().objects(ty) > 0 {
            let mut owner = Owner {
                parameter: Id::new(self.effect.parameters.len()),
                registers: sampler_registers(&registers),
                span: name.span,
            };
            self.give_resources(&mut owner, name.text, ty, &mut value);
        }
        let parameter = self.effect.add_parameter(name.text, ty, &value, name.span);
        let record = &mut self.effect.parameters[parameter];
        (record.semantic, record.registers, record.annotations) =
            (semantic, registers, annotations);
        record.default = default.map(|_| value);
        Ok(parameter)
    }

    /// Gives each texture and sampler in a parameter a resource of its own.
    fn give_resources(&mut self, owner: &mut Owner, path: &str, ty: Type, value: &mut [f64]) {
        let parts: Vec<(String, Type)> = match ty {
            _ if self.module().objects(ty) == 0 => return,
            Type::Array(id) => {
                let array = self.module().arrays[id];
                (0..array.length)
                    .map(|index| (format!("{path}[{index}]"), array.element))
                    .collect()
            }
            Type::Struct(id) => self.module().structs[id]
                .members
                .iter()
                .map(|member| (format!("{path}.{}", member.name), member.ty))
                .collect(),
            Type::Object(Object::Texture(dimension)) => {
                let texture = Texture {
                    name: path.into(),
                    parameter: owner.parameter,
                    dimension,
                };
                return value[0] = self
                    .effect
                    .add_object(Resource::Texture(texture))
                    .component();
            }
            Type::Object(Object::Sampler(_)) => {
                return value[0] = self
                    .own_sampler(owner, path, Handle::from_component(value[0]))
                    .component();
            }
            _ => return,
        };
        let mut rest = value;
        for (path, ty) in parts {
            let (own, others) = rest.split_at_mut(self.module().components(ty));
            self.give_resources(owner, &path, ty, own);
            rest = others;
        }
    }

    /// Adopts the sampler that a `sampler_state` has just made, or copies another parameter's.
    fn own_sampler(&mut self, owner: &mut Owner, path: &str, initial: Option<Handle>) -> Handle {
        let source = initial.and_then(|handle| self.effect.sampler(handle));
        let sampler = Sampler {
            name: path.into(),
            parameter: Some(owner.parameter),
            registers: owner.registers,
            states: source
                .map(|source| source.states.clone())
                .unwrap_or_default(),
            span: owner.span,
        };
        self.components += sampler.states.len() * 8;
        owner.registers = owner
            .registers
            .map(|register| register.map(|index| index + 1));
        match initial.filter(|_| source.is_some_and(|source| source.name.is_empty())) {
            Some(fresh) => {
                self.effect.objects[fresh.index()] = Resource::Sampler(sampler);
                fresh
            }
            None => self.effect.add_object(Resource::Sampler(sampler)),
        }
    }

    fn pin_static_sampler(
        &mut self,
        value: Option<Id<Expr>>,
        suffixes: &'a [Suffix<'a>],
    ) -> Checked<()> {
        let registers = self.registers_among(suffixes)?;
        if let Some(&[handle]) = value
            .filter(|&value| matches!(self.type_of(value), Type::Object(Object::Sampler(_))))
            .and_then(|value| self.constant(value))
            && let Some(Resource::Sampler(sampler)) = Handle::from_component(handle)
                .map(|handle| &mut self.effect.objects[handle.index()])
        {
            sampler.registers = registers;
        }
        Ok(())
    }

    /// The sampler register that a declaration fixes for each stage.
    pub(super) fn registers_among(
        &mut self,
        suffixes: &'a [Suffix<'a>],
    ) -> Checked<[Option<u32>; 2]> {
        let mut registers = Vec::new();
        for suffix in suffixes {
            if let Suffix::Colon(expr) = suffix
                && let Some(("register", arguments)) = called(expr)
            {
                registers.extend(self.register(arguments, expr.span)?);
            }
        }
        Ok(sampler_registers(&registers))
    }

    /// `register(c4)`, `register(ps, s0)` or `register(vs_2_0, c0[2])`. One for a later model gives nothing.
    fn register(
        &mut self,
        arguments: &[&'a tree::Expr<'a>],
        span: Span,
    ) -> Checked<Option<Register>> {
        let (profile, slot) = match *arguments {
            [slot] => (None, slot),
            [profile, slot] => (profile.name(), slot),
            _ => {
                return self.error(
                    span,
                    "expected a register, as in `register(c4)` or `register(ps, s0)`",
                );
            }
        };
        let stage = match profile
            .map(|profile| profile.text.split('_').collect::<Vec<_>>())
            .as_deref()
        {
            None => None,
            Some([_, "4" | "5", ..] | ["gs" | "hs" | "ds" | "cs", ..]) => return Ok(None),
            Some(["vs", ..]) => Some(Stage::Vertex),
            Some(["ps", ..]) => Some(Stage::Pixel),
            Some(_) => {
                return self.error(
                    span,
                    "a register's profile is `vs`, `ps` or one like `ps_2_0`",
                );
            }
        };
        let (name, offset) = match slot.kind {
            Syntax::Index(base, offset) => (base.name(), self.constant_integer(offset)?),
            _ => (slot.name(), 0),
        };
        let parsed = name.and_then(|name| {
            let (set, digits) = name.text.split_at(1);
            let first = if digits.is_empty() {
                0
            } else {
                digits.parse::<u16>().ok()?
            };
            let index = u32::from(first) + u32::from(u16::try_from(offset).ok()?);
            Some(Register {
                stage,
                set: set.chars().next()?.to_ascii_lowercase(),
                index,
            })
        });
        match parsed {
            Some(register) => Ok(Some(register)),
            None => self.fail(
                Report::error("expected a register")
                    .label(slot.span, "registers are named like `c4` and `s0`"),
            ),
        }
    }

    /// Gives each written parameter a private copy, and makes a constant of each static that is never written.
    pub(super) fn settle_globals(&mut self) {
        for id in (0..self.module().globals.len()).map(Id::new) {
            let written = self.written_globals.contains(&id);
            let Global {
                ty,
                span,
                ref storage,
                ..
            } = self.module().globals[id];
            let storage = match *storage {
                Storage::Uniform { parameter, .. } if written => {
                    let uniform = self.module().globals[id].clone();
                    let uniform = self.effect.module.globals.add(uniform);
                    self.effect.parameters[parameter].global = uniform;
                    Storage::Static(Some(self.add_unfolded(ExprKind::Global(uniform), ty, span)))
                }
                Storage::Static(Some(initializer)) if !written => {
                    match self.settled_value(initializer) {
                        Some(value) => Storage::Constant(value),
                        None => continue,
                    }
                }
                _ => continue,
            };
            self.effect.module.globals[id].storage = storage;
        }
    }

    /// The value of an initialiser that reads nothing but constants.
    fn settled_value(&mut self, initializer: Id<Expr>) -> Option<Value> {
        if self.components >= fxport_ir::limits::MAX_TOTAL_COMPONENTS {
            return None;
        }
        let mut varies = false;
        self.effect.module.for_each_reachable(vec![initializer], |expr| {
self.components += 1;
            varies |= matches!(expr.kind, ExprKind::Global(global) if !matches!(self.effect.module.globals[global].storage, Storage::Constant(_)));
        });

        let mut evaluator = Evaluator::new(&self.effect.module, &[]);
        let value = (!varies)
            .then(|| evaluator.evaluate(initializer).ok())
            .flatten();
        self.components += evaluator.steps();
        value
    }
}

/// The parameter whose resources are being made, with the registers of its next sampler.
struct Owner {
    parameter: Id<Parameter>,
    registers: [Option<u32>; 2],
    span: Span,
}

fn called<'a>(expr: &tree::Expr<'a>) -> Option<(&'a str, &'a [&'a tree::Expr<'a>])> {
    if let Syntax::Call(callee, arguments) = expr.kind {
        Some((callee.name()?.text, arguments))
    } else {
        None
    }
}

fn sampler_registers(registers: &[Register]) -> [Option<u32>; 2] {
    [Stage::Vertex, Stage::Pixel].map(|stage| {
        let for_stage = |stage| {
            registers
                .iter()
                .find(|register| register.set == 's' && register.stage == stage)
        };
        for_stage(Some(stage))
            .or_else(|| for_stage(None))
            .map(|register| register.index)
    })
}
