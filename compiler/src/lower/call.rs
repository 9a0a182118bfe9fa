//! Lowers calls. `out` and `inout` arguments are pointers that never alias anything the callee can see.

use naga::Statement;
use smallvec::SmallVec;

use super::function::Instance;
use super::place::{Memory, Place, Route, Slot};
use super::term::{Objects, Term};
use super::{Body, Handle};
use crate::ir::{Direction, Expr, ExprKind, Function, Global, Id, Local, Scalar, Storage, Type, with_stack};
use crate::source::Span;

/// How a caller hands over one argument.
#[derive(Clone, Copy)]
pub(super) enum Actual<'a> {
    Value(Term<'a>),
    /// The callee is specialised on it.
    Constant(Term<'a>),
    /// The callee reads this uniform array itself, to spare a copy.
    Uniform(Id<Global>),
    Pointer(Option<Handle>, Objects<'a>),
}

impl<'a> Actual<'a> {
    pub fn objects(&mut self) -> Option<&mut Objects<'a>> {
        match self {
            Self::Value(Term { objects, .. })
            | Self::Constant(Term { objects, .. })
            | Self::Pointer(_, objects) => Some(objects),
            Self::Uniform(_) => None,
        }
    }
}

impl<'a> Body<'a> {
    pub(super) fn call(&self, id: Id<Function>, operands: &[Id<Expr>], span: Span) -> Term<'a> {
        let function = &self.module.functions[id];
        let mut actuals = SmallVec::<[Actual; 6]>::new();
        let mut outputs = Vec::new();
        for (index, ((argument, local), &operand)) in function.signature().zip(operands).enumerate() {
            if argument.direction == Direction::In {
                actuals.push(self.input(local, operand, false));
                continue;
            }
            if !self.spend_on(local.ty, span) {
                return self.filled(function.result, 0.0);
            }
            let place = self.place(operand);
            let is_direct = self.can_point_at(function, operands, index);
            let holder = if is_direct { place } else { self.temporary(&local.name, local.ty) };
            let mut objects = self.null_objects(local.ty);
            if argument.direction == Direction::InOut && !(is_direct && objects.is_empty()) {
                let value = self.construct(local.ty, &[self.load(place)]);
                objects = value.objects;
                self.store(holder, value, span);
            }
            actuals.push(Actual::Pointer(pointer_of(holder), objects));
            if !is_direct {
                outputs.push((index, place, holder));
            }
        }
        let (result, instance) = self.dispatch(id, &mut actuals, span);
        for (index, place, holder) in outputs {
            let objects = instance.map_or(Objects::NONE, |instance| instance.final_objects[index]);
            self.store(place, self.construct(place.ty, &[self.load(holder).holding(objects)]), span);
        }
        result
    }

    /// Whether an `out` operand is a whole local of the right type, which no other `out` operand touches.
    fn can_point_at(&self, function: &Function, operands: &[Id<Expr>], index: usize) -> bool {
        let operand = &self.module.expressions[operands[index]];
        let ExprKind::Local(local) = operand.kind else { return false };
        let is_rival = |other: usize| match function.arguments[other].direction {
            Direction::In => other > index && self.unit.has_effects(operands[other]),
            _ => {
                other != index
                    && matches!(self.unit.root(operands[other]), ExprKind::Local(root) if *root == local)
            }
        };
        operand.ty == function.locals[Id::new(index)].ty
            && self.module.objects(operand.ty) == 0
            && !(0..operands.len()).any(is_rival)
    }

    pub(super) fn input(&self, formal: &Local, operand: Id<Expr>, is_entry: bool) -> Actual<'a> {
        if let (Type::Array(_), false) = (formal.ty, formal.written) {
            let global = match self.module.expressions[operand].kind {
                ExprKind::Global(global) => Some(global),
                ExprKind::Local(local) => match self.locals.borrow()[local.index()] {
                    Slot::Alias(global) => Some(global),
                    _ => None,
                },
                _ => None,
            };
            if let Some(global) =
                global.filter(|&id| matches!(self.module.globals[id].storage, Storage::Uniform { .. }))
            {
                return Actual::Uniform(global);
            }
        }
        let term = self.expression(operand);
        let term = term.pinned(is_entry || term.is_pinned());
        let keeps_signs = formal.is_exponent && term.is_all(|number| number.abs() % 2.0 == 1.0);
        let decides = keeps_signs
            || term.is_pinned()
            || matches!(term.ty, Type::Numeric(Scalar::Bool, _) | Type::Array(_));
        if term.known().is_some() && decides && !formal.written {
            Actual::Constant(term)
        } else {
            Actual::Value(term)
        }
    }

    /// Calls the function, or one lowering of it for each object that an argument may turn out to hold.
    fn dispatch(
        &self,
        id: Id<Function>,
        actuals: &mut [Actual<'a>],
        span: Span,
    ) -> (Term<'a>, Option<Instance<'a>>) {
        let result = self.module.functions[id].result;
        if !self.output.spend_many(actuals.len(), span) {
            return (self.filled(result, 0.0), None);
        }
        let undecided = actuals.iter_mut().enumerate().find_map(|(index, actual)| match actual.objects() {
            Some(&mut objects @ Objects::Choice(..)) => Some((index, objects)),
            _ => None,
        });
        let Some((index, objects)) = undecided else {
            let instance = self.instance(id, actuals, span);
            return (self.invoke(id, instance, actuals), instance);
        };
        let mut last = None;
        let term = self.choose(objects, result, &mut |handles| {
            let mut actuals = actuals.to_vec();
            if let Some(objects) = actuals[index].objects() {
                *objects = Objects::Fixed(handles);
            }
            let (term, instance) = with_stack(|| self.dispatch(id, &mut actuals, span));
            last = instance;
            term
        });
        (term, last)
    }

    /// Writes the code for each alternative of `objects` into a case of its own, and gives the one result.
    pub(super) fn choose(
        &self,
        objects: Objects<'a>,
        ty: Type,
        write: &mut dyn FnMut(&'a [f64]) -> Term<'a>,
    ) -> Term<'a> {
        let (selector, options) = match objects {
            Objects::Fixed(handles) => return write(handles),
            Objects::Choice(selector, options) => (selector, options),
        };
        let (result, mut results) = (self.temporary("chosen", ty), Vec::new());
        let cases = options.iter().enumerate().take_while(|_| self.output.spend(Span::NONE)).map(
            |(index, &option)| {
                let (body, ()) = self.nested(|| {
                    let term = self.choose(option, ty, write);
                    results.push(term.objects);
                    self.store(result, term, Span::NONE);
                });
                let is_last = index + 1 == options.len();
                let value =
                    if is_last { naga::SwitchValue::Default } else { naga::SwitchValue::U32(index as u32) };
                naga::SwitchCase { value, body, fall_through: false }
            },
        );
        self.push(Statement::Switch { selector, cases: cases.collect() });
        let term = self.load(result);
        if results.iter().all(|objects| objects.is_empty()) {
            return term;
        }
        term.holding(self.choice(selector, self.output.arena.alloc_slice_copy(&results)))
    }

    pub(super) fn invoke(
        &self,
        id: Id<Function>,
        instance: Option<Instance<'a>>,
        actuals: &[Actual<'a>],
    ) -> Term<'a> {
        let result = self.module.functions[id].result;
        let Some(instance) = instance else { return self.filled(result, 0.0) };
        let arguments = actuals.iter().filter_map(|actual| match *actual {
            Actual::Value(term) => self.unit.has_numbers(term.ty).then(|| self.handle(term)),
            Actual::Pointer(pointer, _) => pointer,
            Actual::Constant(_) | Actual::Uniform(_) => None,
        });
        self.call_function(instance.handle, arguments.collect(), result)
            .holding(Objects::Fixed(instance.result_objects))
    }
}

pub(super) fn pointer_of(place: Place) -> Option<Handle> {
    if let Route::Memory(Memory { pointer, .. }) = place.route { pointer } else { None }
}
