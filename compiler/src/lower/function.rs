//! Lowers a function, once for each set of objects, uniform arrays and deciding constants that it is given.

use naga::{AddressSpace, TypeInner};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::call::Actual;
use super::place::Slot;
use super::statement::Flow;
use super::term::{Objects, Term};
use super::{Body, FunctionHandle};
use crate::diagnostic::Report;
use crate::effect::Stage;
use crate::ir::{Function, Global, Id, Local, with_stack};
use crate::limits::{MAX_CALL_DEPTH, MAX_PASS_FUNCTIONS};
use crate::source::Span;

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
    pub handle: FunctionHandle,
    pub depends_on_stage: bool,
    pub statics: &'a [Id<Global>],
    pub reads: &'a [u64],
    pub result_objects: &'a [f64],
    /// What each argument holds when the function ends.
    pub final_objects: &'a [Objects<'a>],
}

/// What lowering a function finds out about it.
#[derive(Default)]
pub(super) struct Summary<'a> {
    pub depends_on_stage: bool,
    /// The statics that it reaches whose initialisers have to run.
    pub statics: Vec<Id<Global>>,
    known_statics: FxHashSet<Id<Global>>,
    pub reads: Reads,
    pub result_objects: &'a [f64],
    /// Unwritten locals that are used beyond the block that declares them.
    pub escaped: Vec<Id<Local>>,
}

/// For each argument, a bit for each of its members that the function names. The last bit stands for the rest.
#[derive(Default)]
pub(super) struct Reads(SmallVec<[u64; 8]>);

impl Summary<'_> {
    pub fn add_static(&mut self, id: Id<Global>) {
        if self.known_statics.insert(id) {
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

impl<'a> Body<'a> {
    pub(super) fn instance(
        &self,
        id: Id<Function>,
        actuals: &[Actual<'a>],
        span: Span,
    ) -> Option<Instance<'a>> {
        if self.output.has_failed() {
            return None;
        }
        let shared = Key { function: id, stage: None, arguments: self.signature(actuals) };
        let own = Key { stage: Some(self.stage), ..shared };
        let instances = &self.unit.instances;
        let known = [shared, own].iter().find_map(|key| instances.borrow().get(key).copied());
        if known.is_none() && instances.borrow().len() >= MAX_PASS_FUNCTIONS {
            let report = Report::error(format!("a pass is limited to {MAX_PASS_FUNCTIONS} functions"));
            self.output.fail(
                report.label(span, "each set of samplers and constant flags makes a function of its own"),
            );
            return None;
        }
        // The checker follows the calls of shaders, but not those of statics' initialisers or of `compile`'s arguments.
        let calls = self.output.calls.get();
        if known.is_none() && calls == MAX_CALL_DEPTH {
            self.output
                .fail(Report::error(format!("calls are limited to a depth of {MAX_CALL_DEPTH}")).at(span));
            return None;
        }
        let instance = known.unwrap_or_else(|| {
            self.output.calls.set(calls + 1);
            let instance = with_stack(|| self.lower_function(&self.module.functions[id], actuals, &[]));
            self.output.calls.set(calls);
            instances.borrow_mut().insert(if instance.depends_on_stage { own } else { shared }, instance);
            instance
        });
        let summary = &mut *self.summary.borrow_mut();
        summary.depends_on_stage |= instance.depends_on_stage;
        self.output.spend_many(instance.statics.len(), span);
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
        self.output.spend_many(source.locals.len(), source.span);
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
}
