//! Decides, in one backward pass over a function, which values are written where they are used and which get
//! a `let`, and where each variable is declared.
//!
//! Invariant: a value moves to its use only if nothing that it reads is written in between, and a sample or
//! derivative never moves under a condition.

use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, BinaryOperator, Expression, Function, Handle, LocalVariable, Module, SampleLevel,
    Statement, TypeInner,
};
use smallvec::SmallVec;

use super::outline::{Outline, Time};
use crate::lower::for_each_operand;

type Value = Handle<Expression>;

/// Deeper expressions are split. This bounds the printer's recursion, and stays far inside Tint's limits.
const MAX_DEPTH: u8 = 40;

/// What calling a function does beside giving a result.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    pub differentiates: bool,
    reads_globals: bool,
    writes_globals: bool,
    discards: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    values: Vec<Uses>,
    pub variables: Vec<Variable>,
    /// Sorted. Each variable is declared by, or just before, this step.
    pub declarations: Vec<(Time, Handle<LocalVariable>)>,
    /// Whether each step writes any text.
    pub visible: Vec<bool>,
    /// Sorted.
    writes: Vec<(Memory, Time)>,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    /// How many times its text or its name appears.
    count: u32,
    last: Time,
    depth: u8,
    /// On the right of `&&` or `||`.
    conditional: bool,
    named: bool,
    /// The step that gives it, if it is a call's result.
    call: Time,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Variable {
    first: Option<Time>,
    pub last: Time,
    writes: u32,
    /// Its declaration is its first store.
    pub initialized: bool,
}

/// What a pointer leads into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Memory {
    Local(Handle<LocalVariable>),
    Argument(u32),
    /// Any private variable.
    Globals,
    ReadOnly,
}

impl Variable {
    pub fn is_constant(self) -> bool {
        self.initialized && self.writes == 1
    }
}

impl Plan {
    /// `callees` has the effects of every function that this one calls; the result is its own.
    pub fn make(
        &mut self,
        module: &Module,
        function: &Function,
        info: &FunctionInfo,
        outline: &Outline,
        callees: &[Effects],
    ) -> Effects {
        reset(&mut self.values, function.expressions.len());
        reset(&mut self.variables, function.local_variables.len());
        reset(&mut self.visible, outline.steps.len());
        for value in function.named_expressions.keys() {
            self.values[value.index()].named = !function.expressions[*value].needs_pre_emit();
        }
        let mut planner =
            Planner { plan: self, module, function, info, outline, callees, effects: Effects::default() };
        planner.find_writes();
        planner.use_exit_conditions();
        (0..outline.steps.len()).rev().for_each(|time| planner.step(time));
        planner.place_declarations();
        planner.effects
    }

    /// Whether the value gets a `let`.
    pub fn is_named(&self, value: Value) -> bool {
        self.values[value.index()].named
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.values[value.index()].count > 0
    }

    pub fn call_of(&self, result: Value) -> Time {
        self.values[result.index()].call
    }

    pub fn declared_at(&self, time: Time) -> &[(Time, Handle<LocalVariable>)] {
        let rest = &self.declarations[self.declarations.partition_point(|&(at, _)| at < time)..];
        &rest[..rest.partition_point(|&(at, _)| at == time)]
    }
}

fn reset<T: Clone + Default>(items: &mut Vec<T>, length: usize) {
    items.clear();
    items.resize(length, T::default());
}

pub(super) fn is_pointer(module: &Module, info: &FunctionInfo, value: Value) -> bool {
    matches!(
        info[value].ty.inner_with(&module.types),
        TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. }
    )
}

struct Planner<'a> {
    plan: &'a mut Plan,
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    outline: &'a Outline<'a>,
    callees: &'a [Effects],
    effects: Effects,
}

impl Planner<'_> {
    fn memory(&self, mut pointer: Value) -> Memory {
        loop {
            match self.function.expressions[pointer] {
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointer = base,
                Expression::LocalVariable(local) => return Memory::Local(local),
                Expression::FunctionArgument(index) => return Memory::Argument(index),
                Expression::GlobalVariable(global)
                    if self.module.global_variables[global].space == AddressSpace::Private =>
                {
                    return Memory::Globals;
                }
                _ => return Memory::ReadOnly,
            }
        }
    }

    fn is_pointer(&self, value: Value) -> bool {
        is_pointer(self.module, self.info, value)
    }

    fn find_writes(&mut self) {
        self.plan.writes.clear();
        for (time, step) in self.outline.steps.iter().enumerate() {
            match step.statement {
                Statement::Store { pointer, .. } => self.write(self.memory(*pointer), time),
                Statement::Call { function, arguments, .. } => {
                    if self.callees[function.index()].writes_globals {
                        self.write(Memory::Globals, time);
                    }
                    for &argument in arguments {
                        if self.is_pointer(argument) {
                            self.write(self.memory(argument), time);
                        }
                    }
                }
                _ => {}
            }
        }
        self.plan.writes.sort_unstable();
    }

    fn write(&mut self, memory: Memory, time: Time) {
        self.plan.writes.push((memory, time));
        self.effects.writes_globals |= memory == Memory::Globals;
        if let Some(variable) = self.touch(memory, time) {
            variable.writes += 1;
        }
    }

    fn touch(&mut self, memory: Memory, time: Time) -> Option<&mut Variable> {
        let Memory::Local(local) = memory else { return None };
        let variable = &mut self.plan.variables[local.index()];
        variable.first = Some(variable.first.map_or(time, |first| first.min(time)));
        variable.last = variable.last.max(time);
        Some(variable)
    }

    fn is_unchanged(&self, memory: Memory, born: Time, used: Time) -> bool {
        let next = self.plan.writes.get(self.plan.writes.partition_point(|&write| write <= (memory, born)));
        next.is_none_or(|&(written, time)| written != memory || time >= self.outline.reach(born, used))
    }

    /// `break if` stands after the last step of its loop, and has no step of its own.
    fn use_exit_conditions(&mut self) {
        for step in &self.outline.steps {
            if let Statement::Loop { break_if: Some(condition), .. } = *step.statement {
                let last = step.end - 1;
                let ends_with_it = self.outline.steps[last].scope == step.inner + 1
                    && matches!(self.outline.steps[last].statement, Statement::Emit(_));
                self.plan.values[condition.index()].named |=
                    !ends_with_it && !self.function.expressions[condition].needs_pre_emit();
                self.add(condition, Uses { count: 1, last, ..Uses::default() });
            }
        }
    }

    fn step(&mut self, time: Time) {
        let here = Uses { count: 1, last: time, ..Uses::default() };
        self.plan.visible[time] = true;
        match *self.outline.steps[time].statement {
            Statement::Emit(ref range) => {
                self.plan.visible[time] = false;
                let values: SmallVec<[Value; 32]> = range.clone().collect();
                values.into_iter().rev().for_each(|value| self.emit(value, time));
            }
            Statement::Call { function, ref arguments, result } => {
                self.call(function, arguments, result, time)
            }
            Statement::Store { pointer, value } => {
                [pointer, value].into_iter().for_each(|it| self.add(it, here))
            }
            Statement::If { condition: value, .. }
            | Statement::Switch { selector: value, .. }
            | Statement::Return { value: Some(value) } => self.add(value, here),
            Statement::Kill => self.effects.discards = true,
            _ => {}
        }
    }

    fn add(&mut self, value: Value, more: Uses) {
        let uses = &mut self.plan.values[value.index()];
        uses.count = uses.count.saturating_add(more.count);
        uses.last = uses.last.max(more.last);
        uses.depth = uses.depth.max(more.depth + 1);
        uses.conditional |= more.conditional;
    }

    /// Whether the value has one use, in the scope of its birth, that it may move to.
    fn has_one_near_use(&self, uses: Uses, born: Time, differentiates: bool) -> bool {
        uses.count == 1
            && self.outline.steps[uses.last].scope == self.outline.steps[born].scope
            && !(differentiates && uses.conditional)
    }

    /// Records the decision, and gives the uses that the value makes of its operands.
    fn decide(&mut self, value: Value, movable: bool, time: Time) -> Uses {
        let uses = &mut self.plan.values[value.index()];
        uses.named |= !movable || uses.depth > MAX_DEPTH;
        self.plan.visible[time] |= uses.named;
        if uses.named { Uses { count: 1, last: time, ..Uses::default() } } else { *uses }
    }

    fn emit(&mut self, value: Value, time: Time) {
        let (uses, expression) = (self.plan.values[value.index()], &self.function.expressions[value]);
        if uses.count == 0 && !uses.named {
            return;
        }
        let is_literal = |part: &Value| matches!(self.function.expressions[*part], Expression::Literal(_));
        let movable = match *expression {
            Expression::Load { pointer } => {
                let memory = self.memory(pointer);
                self.effects.reads_globals |= memory == Memory::Globals;
                self.touch(memory, time);
                self.is_unchanged(memory, time, uses.last)
            }
            // These are as short as a name would be.
            Expression::Access { .. } | Expression::AccessIndex { .. } | Expression::Swizzle { .. } => true,
            Expression::Splat { ref value, .. } if is_literal(value) => true,
            Expression::Compose { ref components, .. }
                if components.len() <= 4 && components.iter().all(is_literal) =>
            {
                true
            }
            Expression::Derivative { .. }
            | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. } => {
                self.effects.differentiates = true;
                self.has_one_near_use(uses, time, true)
            }
            _ => self.has_one_near_use(uses, time, false),
        };
        let passed = if self.is_pointer(value) {
            self.plan.values[value.index()].named = false;
            Uses { depth: uses.depth.min(MAX_DEPTH), ..uses }
        } else {
            self.decide(value, movable, time)
        };
        match *expression {
            Expression::Binary {
                op: BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr,
                left,
                right,
            } => {
                self.add(left, passed);
                self.add(right, Uses { conditional: true, ..passed });
            }
            _ => for_each_operand(expression, |operand| self.add(operand, passed)),
        }
    }

    fn call(&mut self, callee: Handle<Function>, arguments: &[Value], result: Option<Value>, time: Time) {
        let effects = self.callees[callee.index()];
        self.effects.differentiates |= effects.differentiates;
        self.effects.reads_globals |= effects.reads_globals;
        self.effects.discards |= effects.discards;
        let mut passed = Uses { count: 1, last: time, ..Uses::default() };
        if let Some(result) = result.filter(|&result| self.plan.is_used(result)) {
            self.plan.values[result.index()].call = time;
            let uses = self.plan.values[result.index()];
            let acts =
                effects.writes_globals || effects.discards || arguments.iter().any(|&it| self.is_pointer(it));
            let movable = self.has_one_near_use(uses, time, effects.differentiates)
                && match acts {
                    true => uses.last == time + 1 && self.takes_whole(uses.last, result),
                    false => !effects.reads_globals || self.is_unchanged(Memory::Globals, time, uses.last),
                };
            self.plan.visible[time] = false;
            passed = self.decide(result, movable, time);
            if acts {
                // What the call itself writes comes after its arguments are read.
                passed.last = time;
            }
        }
        arguments.iter().for_each(|&argument| self.add(argument, passed));
    }

    /// Whether a step evaluates nothing but `result`.
    fn takes_whole(&self, time: Time, result: Value) -> bool {
        match *self.outline.steps[time].statement {
            Statement::Store { pointer, value } => {
                value == result && self.function.expressions[pointer].needs_pre_emit()
            }
            Statement::Return { value: Some(value) } | Statement::If { condition: value, .. } => {
                value == result
            }
            _ => false,
        }
    }

    /// A variable goes in the innermost scope that holds its uses. In a loop that would reset it each round, so
    /// there it must begin with a store.
    fn place_declarations(&mut self) {
        self.plan.declarations.clear();
        for (local, declared) in self.function.local_variables.iter() {
            let variable = &mut self.plan.variables[local.index()];
            let Some(first) = variable.first else { continue };
            let mut time = self.outline.holder(first, variable.last);
            variable.initialized = matches!(*self.outline.steps[time].statement, Statement::Store { pointer, .. }
                if self.function.expressions[pointer] == Expression::LocalVariable(local));
            if !variable.initialized {
                time = self.outline.scope_of(time).outer_loop.unwrap_or(time);
                // Its own initial value is a constant, whose parts may come later in the function.
                let mut parts = Vec::from_iter(declared.init);
                while let Some(part) = parts.pop() {
                    self.plan.values[part.index()].named = false;
                    for_each_operand(&self.function.expressions[part], |operand| parts.push(operand));
                }
            }
            self.plan.declarations.push((time, local));
        }
        self.plan.declarations.sort_unstable();
    }
}
