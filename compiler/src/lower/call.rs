//! Lowers functions and calls.
//!
//! A function is lowered once for each set of objects, uniform arrays and deciding constants that it is
//! called with. `out` and `inout` arguments are pointers that never alias anything the callee can see.

use naga::{AddressSpace, Statement, TypeInner};
use smallvec::SmallVec;

use super::place::{Memory, Place, Route, Slot};
use super::statement::Flow;
use super::term::{Objects, Term};
use super::{Body, FunctionHandle, Handle};
use crate::diagnostic::Report;
use crate::effect::{Shader, Stage};
use crate::ir::{Direction, Expr, ExprKind, Function, Global, Id, Local, Scalar, Storage, Type, with_stack};
use crate::source::Span;

/// The most functions that one effect may bring to a pass, counting each specialisation.
const MAX_INSTANCES: usize = 4096;

/// What tells one lowering of a function from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key<'a> {
    function: Id<Function>,
    /// Absent if it serves both stages.
    stage: Option<Stage>,
    /// For each specialised argument: its position, its kind and its contents.
    arguments: &'a [u64],
}

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    handle: FunctionHandle,
    depends_on_stage: bool,
    statics: &'a [Id<Global>],
    reads: &'a [u64],
    result_objects: &'a [f64],
    /// What each argument holds when the function ends.
    final_objects: &'a [Objects<'a>],
}

/// What lowering a function finds out about it.
#[derive(Default)]
pub(super) struct Summary<'a> {
    pub depends_on_stage: bool,
    /// The statics that it reaches whose initialisers have to run.
    pub statics: Vec<Id<Global>>,
    pub reads: Reads,
    pub result_objects: &'a [f64],
    /// Unwritten locals that are used beyond the block that declares them.
    pub escaped: Vec<Id<Local>>,
}

/// For each argument, a bit for each of its members that the function names. The last bit stands for the rest.
#[derive(Default)]
pub(super) struct Reads(SmallVec<[u64; 8]>);

/// How a caller hands over one argument.
#[derive(Clone, Copy)]
enum Actual<'a> {
    Value(Term<'a>),
    /// The callee is specialised on it.
    Constant(Term<'a>),
    /// The callee reads this uniform array itself, to spare a copy.
    Uniform(Id<Global>),
    Pointer(Option<Handle>, Objects<'a>),
}

/// A shader's function, ready to be called by an entry point.
pub(crate) struct Entry<'a> {
    shader: &'a Shader,
    actuals: Vec<Actual<'a>>,
    instance: Option<Instance<'a>>,
}

impl Summary<'_> {
    pub fn add_static(&mut self, id: Id<Global>) {
        if !self.statics.contains(&id) {
            self.statics.push(id);
        }
    }
}

impl Reads {
    pub(super) fn mark(&mut self, local: Id<Local>, member: Option<u32>) {
        if let Some(bits) = self.0.get_mut(local.index()) {
            *bits |= member.map_or(u64::MAX, |member| 1 << member.min(63));
        }
    }
}

impl<'a> Actual<'a> {
    fn objects(&mut self) -> Option<&mut Objects<'a>> {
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

    fn input(&self, formal: &Local, operand: Id<Expr>, is_entry: bool) -> Actual<'a> {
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
        let decides = term.is_pinned() || matches!(term.ty, Type::Numeric(Scalar::Bool, _) | Type::Array(_));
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
        term.holding(Objects::Choice(selector, self.output.arena.alloc_slice_copy(&results)))
    }

    fn invoke(&self, id: Id<Function>, instance: Option<Instance<'a>>, actuals: &[Actual<'a>]) -> Term<'a> {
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

    fn instance(&self, id: Id<Function>, actuals: &[Actual<'a>], span: Span) -> Option<Instance<'a>> {
        let shared = Key { function: id, stage: None, arguments: self.signature(actuals) };
        let own = Key { stage: Some(self.stage), ..shared };
        let instances = &self.unit.instances;
        let known = [shared, own].iter().find_map(|key| instances.borrow().get(key).copied());
        if known.is_none() && instances.borrow().len() >= MAX_INSTANCES {
            let report = Report::error(format!("a pass is limited to {MAX_INSTANCES} functions"));
            self.output.fail(
                report.label(span, "each set of samplers and constant flags makes a function of its own"),
            );
            return None;
        }
        let instance = known.unwrap_or_else(|| {
            let instance = with_stack(|| self.lower_function(&self.module.functions[id], actuals, &[]));
            instances.borrow_mut().insert(if instance.depends_on_stage { own } else { shared }, instance);
            instance
        });
        let summary = &mut *self.summary.borrow_mut();
        summary.depends_on_stage |= instance.depends_on_stage;
        instance.statics.iter().for_each(|&id| summary.add_static(id));
        Some(instance)
    }

    fn signature(&self, actuals: &[Actual<'a>]) -> &'a [u64] {
        let mut words = bumpalo::collections::Vec::new_in(self.output.arena);
        for (position, mut actual) in actuals.iter().copied().enumerate() {
            let mut add = |kind: u64, contents: &[f64]| {
                words.extend([position as u64, kind, contents.len() as u64]);
                words.extend(contents.iter().map(|number| number.to_bits()));
            };
            match actual {
                Actual::Constant(term) => add(term.is_pinned().into(), term.known().unwrap_or_default()),
                Actual::Uniform(global) => add(2, &[global.index() as f64]),
                Actual::Value(_) | Actual::Pointer(..) => {}
            }
            if let Some(Objects::Fixed(handles @ [_, ..])) = actual.objects() {
                add(3, handles);
            }
        }
        words.into_bump_slice()
    }

    /// `escaped` holds the unwritten locals that need variables all the same.
    fn lower_function(
        &self,
        source: &'a Function,
        actuals: &[Actual<'a>],
        escaped: &[Id<Local>],
    ) -> Instance<'a> {
        let mut body = self.sibling();
        body.source = Some(source);
        body.locals.get_mut().resize(source.locals.len(), Slot::Unset);
        body.summary.get_mut().reads.0.resize(actuals.len(), 0);
        for ((id, local), &actual) in source.locals.iter().zip(actuals) {
            body.receive(id, local, actual);
        }
        escaped.iter().for_each(|&id| body.make_variable(id));
        if body.statements(&source.body) == Flow::Continues && self.unit.has_numbers(source.result) {
            body.push(body.return_statement(None));
        }
        let mut summary = body.summary.take();
        if !summary.escaped.is_empty() {
            summary.escaped.extend(escaped);
            summary.escaped.sort_by_key(|id| id.index());
            summary.escaped.dedup();
            return self.lower_function(source, actuals, &summary.escaped);
        }
        let (arena, locals) = (self.output.arena, body.locals.take());
        let final_objects = locals[..actuals.len()].iter().map(|slot| match *slot {
            Slot::Variable(_, objects @ Objects::Fixed(_)) => objects,
            _ => Objects::NONE,
        });
        Instance {
            handle: body.finish(source.name.clone(), source.result),
            depends_on_stage: summary.depends_on_stage,
            statics: arena.alloc_slice_copy(&summary.statics),
            reads: arena.alloc_slice_copy(&summary.reads.0),
            result_objects: summary.result_objects,
            final_objects: arena.alloc_slice_fill_iter(final_objects),
        }
    }

    /// Binds one argument inside the callee.
    fn receive(&self, id: Id<Local>, local: &'a Local, actual: Actual<'a>) {
        let ty = self.unit.has_numbers(local.ty).then(|| self.unit.value_type(local.ty));
        let slot = match actual {
            Actual::Constant(term) => Slot::Value(term.called(&local.name)),
            Actual::Uniform(global) => Slot::Alias(global),
            Actual::Pointer(_, objects) => {
                let pointer = ty.map(|base| {
                    self.output.add_type(None, TypeInner::Pointer { base, space: AddressSpace::Function })
                });
                Slot::Variable(pointer.map(|ty| self.argument(&local.name, ty, None)), objects)
            }
            Actual::Value(Term { objects, .. }) => {
                let name = if local.written { &format!("{}_in", local.name) } else { &local.name };
                let value = ty.map(|ty| Term::computed(local.ty, self.argument(name, ty, None)));
                let value = value.unwrap_or(Term::from_numbers(local.ty, &[])).holding(objects);
                if local.written {
                    return self.store(self.local(id), value, local.span);
                }
                Slot::Value(value)
            }
        };
        self.locals.borrow_mut()[id.index()] = slot;
    }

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
        let result = self.named("result", self.invoke(entry.shader.function, entry.instance, &actuals));
        (
            holders.into_iter().map(|holder| holder.map_or(Term::VOID, |holder| self.load(holder))).collect(),
            result,
        )
    }
}

fn pointer_of(place: Place) -> Option<Handle> {
    if let Route::Memory(Memory { pointer, .. }) = place.route { pointer } else { None }
}
