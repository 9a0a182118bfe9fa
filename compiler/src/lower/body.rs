//! Writes one naga function: expressions, statements, constants and calls of helpers.
//!
//! Methods take `&self`, so calls nest as the expressions do. An expression is evaluated where it is added.

use std::cell::{Cell, RefCell};

use naga::{Block, Expression, Literal, Statement};

use super::function::Summary;
use super::lockstep::Lockstep;
use super::place::{Place, Slot};
use super::sample::SamplerPlan;
use super::term::{Form, Known, Objects, Term, has_rows};
use super::types::vector_size;
use super::{FunctionHandle, Handle, NO_SPAN, Output, TypeHandle, Unit};
use crate::effect::Stage;
use crate::ir::{self, Id, Module, Scalar, Type, with_stack};
use crate::source::Span;

pub(crate) struct Body<'a> {
    pub(super) unit: &'a Unit<'a>,
    pub(super) output: &'a Output<'a>,
    pub(super) module: &'a Module,
    pub(super) stage: Stage,
    pub(super) samplers: SamplerPlan<'a>,
    /// Absent in entry points and helpers.
    pub(super) source: Option<&'a ir::Function>,
    /// Its body is the block being written.
    function: RefCell<naga::Function>,
    /// The first expression that no `Emit` covers yet.
    pending: Cell<usize>,
    pub(super) locals: RefCell<Vec<Slot<'a>>>,
    /// The unwritten locals that are in scope, innermost last.
    pub(super) scope: RefCell<Vec<Id<ir::Local>>>,
    /// The counters of the enclosing loops whose ranges are known, each with its highest value.
    pub(super) counters: RefCell<Vec<(Id<ir::Local>, usize)>>,
    /// Set if the innermost loop or switch is a loop that pixels must not leave early.
    pub(super) lockstep: Cell<Option<Lockstep<'a>>>,
    /// The place of the innermost assignment.
    pub(super) target: Cell<Option<Place<'a>>>,
    /// How many branches and loops enclose the code being written.
    pub(super) nesting: Cell<u32>,
    /// How many expressions enclose the one being written.
    pub(super) depth: Cell<u32>,
    /// Counts calls, samples and derivatives, which must not end up behind a short circuit.
    pub(super) unskippable: Cell<u32>,
    pub(super) summary: RefCell<Summary<'a>>,
}

/// A helper's name, its first argument's type, and a number that tells apart helpers of one name.
pub(super) type HelperKey<'a> = (&'a str, TypeHandle, u32);

impl<'a> Body<'a> {
    pub fn new(unit: &'a Unit<'a>, stage: Stage, samplers: SamplerPlan<'a>) -> Self {
        Self {
            unit,
            output: unit.output,
            module: &unit.effect.module,
            stage,
            samplers,
            source: None,
            function: RefCell::default(),
            pending: Cell::new(0),
            locals: RefCell::default(),
            scope: RefCell::default(),
            counters: RefCell::default(),
            lockstep: Cell::new(None),
            target: Cell::new(None),
            nesting: Cell::new(0),
            depth: Cell::new(0),
            unskippable: Cell::new(0),
            summary: RefCell::default(),
        }
    }

    /// Starts another function of the same stage.
    pub(super) fn sibling(&self) -> Self {
        Self::new(self.unit, self.stage, self.samplers)
    }

    pub fn output(&self) -> &'a Output<'a> {
        self.output
    }

    pub fn value_type(&self, ty: Type) -> TypeHandle {
        self.unit.value_type(ty)
    }

    fn take_function(&self, name: String, result: Option<naga::FunctionResult>) -> naga::Function {
        self.flush();
        naga::Function { name: Some(name), result, ..self.function.take() }
    }

    /// Adds the function to the module. The result's type may lack numbers.
    pub(super) fn finish(&self, name: String, result: Type) -> FunctionHandle {
        let result = (self.unit.has_numbers(result))
            .then(|| naga::FunctionResult { ty: self.unit.value_type(result), binding: None });
        let function = self.take_function(name, result);
        self.output.module.borrow_mut().functions.append(function, NO_SPAN)
    }

    pub fn finish_entry(&self, name: &str, result: Option<naga::FunctionResult>) {
        let entry = naga::EntryPoint {
            name: name.into(),
            stage: match self.stage {
                Stage::Vertex => naga::ShaderStage::Vertex,
                Stage::Pixel => naga::ShaderStage::Fragment,
            },
            early_depth_test: None,
            workgroup_size: [0; 3],
            workgroup_size_overrides: None,
            function: self.take_function(name.into(), result),
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        };
        // The pixel stage is lowered first, and listed last.
        self.output.module.borrow_mut().entry_points.insert(0, entry);
    }

    pub fn emit(&self, expression: Expression) -> Handle {
        let stands_alone = expression.needs_pre_emit() || matches!(expression, Expression::CallResult(_));
        if stands_alone {
            self.flush();
            self.pending.set(self.pending.get() + 1);
        }
        self.function.borrow_mut().expressions.append(expression, NO_SPAN)
    }

    pub(super) fn compute(&self, ty: Type, expression: Expression) -> Term<'a> {
        Term::computed(ty, self.emit(expression))
    }

    fn flush(&self) {
        let function = &mut *self.function.borrow_mut();
        let first = self.pending.replace(function.expressions.len());
        if first < function.expressions.len() {
            function.body.push(Statement::Emit(function.expressions.range_from(first)), NO_SPAN);
        }
    }

    pub fn push(&self, statement: Statement) {
        self.flush();
        self.function.borrow_mut().body.push(statement, NO_SPAN);
    }

    /// Collects what `write` writes in a block of its own.
    pub(super) fn block<T>(&self, write: impl FnOnce() -> T) -> (Block, T) {
        self.flush();
        let outer = std::mem::take(&mut self.function.borrow_mut().body);
        let result = write();
        self.flush();
        (std::mem::replace(&mut self.function.borrow_mut().body, outer), result)
    }

    /// Writes a collected block's statements here.
    pub(super) fn splice(&self, block: Block) {
        self.flush();
        self.function.borrow_mut().body.extend_block(block);
    }

    /// Runs one statement if a scalar condition holds.
    pub fn push_if(&self, condition: Term<'a>, statement: Statement) {
        match condition.known() {
            Some([0.0]) => {}
            Some(_) => self.push(statement),
            None => {
                let (condition, accept) = (self.handle(condition), Block::from_vec(vec![statement]));
                self.push(Statement::If { condition, accept, reject: Block::new() });
            }
        }
    }

    pub fn argument(&self, name: &str, ty: TypeHandle, binding: Option<naga::Binding>) -> Handle {
        let index = self.function.borrow().arguments.len() as u32;
        self.function.borrow_mut().arguments.push(naga::FunctionArgument {
            name: Some(name.into()),
            ty,
            binding,
        });
        self.emit(Expression::FunctionArgument(index))
    }

    /// Adds a variable that starts as zero, and gives its pointer.
    pub(super) fn variable(&self, name: &str, ty: Type) -> Handle {
        let variable =
            naga::LocalVariable { name: Some(name.into()), ty: self.unit.value_type(ty), init: None };
        let variable = self.function.borrow_mut().local_variables.append(variable, NO_SPAN);
        self.emit(Expression::LocalVariable(variable))
    }

    /// Makes the value a `let` of this name, unless it has a name already.
    pub fn named(&self, name: &str, term: Term<'a>) -> Term<'a> {
        let function = &mut *self.function.borrow_mut();
        if let Form::Computed(handle, _) = term.form
            && !function.expressions[handle].needs_pre_emit()
        {
            function.named_expressions.entry(handle).or_insert_with(|| name.into());
        }
        term
    }

    /// The expression for a term that has numbers.
    pub fn handle(&self, term: Term<'a>) -> Handle {
        match term.form {
            Form::Computed(handle, _) => handle,
            Form::Known(Known { numbers, name: None, .. }) => {
                self.literal(term.ty, numbers, &|expression| self.emit(expression))
            }
            Form::Known(Known { numbers, name: Some(name), .. }) => {
                let key = (name.as_ptr().addr(), numbers.as_ptr().addr());
                let constant = *self.output.constants.borrow_mut().entry(key).or_insert_with(|| {
                    let (ty, init) = (self.unit.value_type(term.ty), self.global_literal(term.ty, numbers));
                    let constant = naga::Constant { name: Some(name.into()), ty, init };
                    self.output.module.borrow_mut().constants.append(constant, NO_SPAN)
                });
                self.emit(Expression::Constant(constant))
            }
        }
    }

    pub(super) fn global_literal(&self, ty: Type, numbers: &[f64]) -> Handle {
        let add = |expression| self.output.module.borrow_mut().global_expressions.append(expression, NO_SPAN);
        self.literal(ty, numbers, &add)
    }

    fn literal(&self, ty: Type, numbers: &[f64], add: &dyn Fn(Expression) -> Handle) -> Handle {
        if self.output.has_failed() {
            return add(Expression::ZeroValue(self.unit.value_type(ty)));
        }
        let is_uniform = numbers.iter().all(|&number| number == numbers[0]);
        match ty {
            Type::Numeric(Scalar::Bool, _) if numbers.len() == 1 => {
                add(Expression::Literal(Literal::Bool(numbers[0] != 0.0)))
            }
            Type::Numeric(..) if numbers.len() == 1 => {
                add(Expression::Literal(Literal::F32(finite(numbers[0]))))
            }
            Type::Numeric(scalar, shape) if !has_rows(shape) => {
                let component = |number: &f64| self.literal(Type::scalar(scalar), &[*number], add);
                add(if is_uniform {
                    Expression::Splat { size: vector_size(numbers.len()), value: component(&numbers[0]) }
                } else {
                    let components = numbers.iter().map(component).collect();
                    Expression::Compose { ty: self.unit.value_type(ty), components }
                })
            }
            _ if is_uniform && numbers[0] == 0.0 => add(Expression::ZeroValue(self.unit.value_type(ty))),
            _ => {
                self.limit_parts(self.unit.parts(ty), "the elements of an array that a shader builds are");
                let mut rest = numbers;
                let components = (0..self.unit.parts(ty)).filter_map(|index| {
                    let part = self.unit.part(ty, index).ty;
                    let numbers = rest.split_off(..self.module.components(part))?;
                    self.unit.has_numbers(part).then(|| with_stack(|| self.literal(part, numbers, add)))
                });
                add(Expression::Compose { components: components.collect(), ty: self.unit.value_type(ty) })
            }
        }
    }

    /// A constant of any type, objects included.
    pub(super) fn constant(&self, ty: Type, components: &'a [f64]) -> Term<'a> {
        let term = Term::from_numbers(ty, components);
        if matches!(ty, Type::Numeric(..)) || self.module.objects(ty) == 0 {
            return term;
        }
        if self.module.objects(ty) == components.len() {
            return term.holding(Objects::Fixed(components));
        }
        self.output.spend_many(components.len(), Span::NONE);
        let (mut objects, mut position) = (Vec::new(), 0);
        self.module.for_each_leaf(ty, &mut |leaf| {
            if leaf.numeric().is_none() {
                objects.push(components[position]);
            }
            position += self.module.components(leaf);
        });
        term.holding(Objects::Fixed(self.output.arena.alloc_slice_copy(&objects)))
    }

    /// A constant with `number` in every component.
    pub fn filled(&self, ty: Type, number: f64) -> Term<'a> {
        let length = self.module.components(ty);
        if number == 0.0 && length > 16 {
            // Shared, since this is what each expression past the limit on operations becomes.
            if self.output.zeros.get().len() < length {
                self.output
                    .zeros
                    .set(self.output.arena.alloc_slice_fill_copy(length.next_power_of_two(), 0.0));
            }
            return self.constant(ty, &self.output.zeros.get()[..length]);
        }
        self.constant(ty, self.output.arena.alloc_slice_fill_copy(length, number))
    }

    pub fn float(&self, number: f64) -> Term<'a> {
        self.floats(&[number])
    }

    pub fn floats(&self, numbers: &[f64]) -> Term<'a> {
        let ty = Type::vector(Scalar::Float, numbers.len() as u8);
        Term::from_numbers(ty, self.output.arena.alloc_slice_copy(numbers))
    }

    pub fn unsigned(&self, number: u32) -> Handle {
        self.emit(Expression::Literal(Literal::U32(number)))
    }

    pub(super) fn call_function(
        &self,
        function: FunctionHandle,
        arguments: Vec<Handle>,
        result: Type,
    ) -> Term<'a> {
        self.unskippable.set(self.unskippable.get() + 1);
        let handle = self.unit.has_numbers(result).then(|| self.emit(Expression::CallResult(function)));
        self.push(Statement::Call { function, arguments, result: handle });
        handle.map_or(Term::from_numbers(result, &[]), |handle| Term::computed(result, handle))
    }

    /// Calls a function of scalars and vectors, which `write` defines on first use. Its name ends in
    /// the first argument's width, since WGSL has no overloading.
    pub fn helper<const N: usize>(
        &self,
        name: &'a str,
        arguments: [(&str, Term<'a>); N],
        result: Type,
        write: impl FnOnce(&Self, [Term<'a>; N]) -> Term<'a>,
    ) -> Term<'a> {
        let width = arguments[0].1.width();
        let spell = || if width == 1 { name.into() } else { format!("{name}{width}") };
        self.keyed_helper((name, 0), spell, &arguments, result, |body, terms| {
            write(body, std::array::from_fn(|index| terms[index]))
        })
    }

    pub(super) fn keyed_helper(
        &self,
        (name, number): (&'a str, u32),
        spell: impl FnOnce() -> String,
        arguments: &[(&str, Term<'a>)],
        result: Type,
        write: impl FnOnce(&Self, &[Term<'a>]) -> Term<'a>,
    ) -> Term<'a> {
        let key = (name, self.unit.value_type(arguments[0].1.ty), number);
        let known = self.output.helpers.borrow().get(&key).copied();
        let function = known.unwrap_or_else(|| {
            let body = self.sibling();
            let declare = |&(name, term): &(&str, Term)| {
                Term::computed(term.ty, body.argument(name, self.unit.value_type(term.ty), None))
            };
            let value = write(&body, &arguments.iter().map(declare).collect::<Vec<_>>());
            body.push(Statement::Return { value: Some(body.handle(value)) });
            let function = body.finish(spell(), result);
            self.output.helpers.borrow_mut().insert(key, function);
            function
        });
        self.call_function(function, arguments.iter().map(|&(_, term)| self.handle(term)).collect(), result)
    }
}

/// WGSL has no literal for an infinity or for NaN.
fn finite(number: f64) -> f32 {
    if number.is_nan() { 0.0 } else { (number as f32).clamp(f32::MIN, f32::MAX) }
}
