//! Globals: the uniform buffer, device states, constants and statics. Each is added when first named.

use naga::{AddressSpace, Expression, GlobalVariable, StructMember, TypeInner};
use rustc_hash::FxHashMap;

use super::place::{Home, Place};
use super::term::{Objects, Term};
use super::types::{Layout, ROW_BYTES};
use super::{Body, NO_SPAN, TypeHandle};
use crate::effect::State;
use crate::ir::{Global, Id, Storage, Type, with_stack};
use crate::link::{Uniform, UniformSource};
use crate::source::Span;

const TRIAL_OPERATIONS: usize = 64;

pub(super) type GlobalHandle = naga::Handle<GlobalVariable>;

/// The one uniform struct, with members in order of first use.
#[derive(Default)]
pub(super) struct Uniforms {
    variable: Option<GlobalHandle>,
    members: Vec<StructMember>,
    runs: Vec<Uniform>,
    indices: FxHashMap<(UniformSource, TypeHandle), u32>,
    rows: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Static<'a> {
    /// Nothing writes it, and its initialiser folds.
    Constant(Term<'a>),
    Variable {
        variable: Option<GlobalHandle>,
        objects: Objects<'a>,
        /// The entry point has to run its initialiser.
        is_computed: bool,
    },
}

impl Uniforms {
    /// Gives the variable its type, now that every member is known.
    pub fn finish(self, module: &mut naga::Module) -> Vec<Uniform> {
        if let Some(variable) = self.variable {
            let inner = TypeInner::Struct { members: self.members, span: self.rows * ROW_BYTES };
            module.global_variables[variable].ty =
                module.types.insert(naga::Type { name: Some("Uniforms".into()), inner }, NO_SPAN);
        }
        self.runs
    }
}

impl<'a> Body<'a> {
    pub(super) fn global(&self, id: Id<Global>) -> Place<'a> {
        let global = &self.module.globals[id];
        match global.storage {
            Storage::Uniform { parameter, ref objects, .. } => {
                let source = UniformSource::Parameter(self.unit.owner, parameter);
                self.uniform(source, || global.name.clone(), global.ty, Objects::Fixed(objects))
            }
            Storage::State(state, index) => self.uniform(
                UniformSource::State(state, index),
                || global.name.clone(),
                global.ty,
                Objects::NONE,
            ),
            Storage::Constant(ref value) => self.fixed(self.constant(global.ty, value).called(&global.name)),
            Storage::Static(_) => match self.static_variable(id) {
                Static::Constant(term) => self.fixed(term),
                Static::Variable { variable, objects, is_computed } => {
                    if is_computed {
                        self.summary.borrow_mut().add_static(id);
                    }
                    let pointer = variable.map(|variable| self.emit(Expression::GlobalVariable(variable)));
                    Place::memory(global.ty, pointer, Layout::Natural, objects, Some(Home::Static(id)))
                }
            },
        }
    }

    /// Reads a device state.
    pub fn state(&self, state: State, index: u32, ty: Type) -> Term<'a> {
        let name = || match state.info().slots.count() {
            1 => state.info().name.into(),
            _ => format!("{}{index}", state.info().name),
        };
        self.load(self.uniform(UniformSource::State(state, index), name, ty, Objects::NONE))
    }

    fn uniform(
        &self,
        source: UniformSource,
        name: impl Fn() -> String,
        ty: Type,
        objects: Objects<'a>,
    ) -> Place<'a> {
        let layout = self.unit.member_layout(Layout::Rows);
        let pointer = self.unit.has_numbers(ty).then(|| {
            let stored = self.unit.stored_type(ty, layout);
            let uniforms = &mut *self.output.uniforms.borrow_mut();
            let binding = naga::ResourceBinding { group: 0, binding: 0 };
            let variable = *uniforms.variable.get_or_insert_with(|| {
                self.add_global("uniforms".into(), AddressSpace::Uniform, Some(binding), stored, None)
            });
            let index = *uniforms.indices.entry((source, stored)).or_insert_with(|| {
                let (rows, offset) = (self.module.rows(ty) as u32, uniforms.rows * ROW_BYTES);
                uniforms.members.push(StructMember { name: Some(name()), ty: stored, binding: None, offset });
                uniforms.runs.push(Uniform { source, rows });
                uniforms.rows += rows;
                self.limit_parts(uniforms.members.len(), "the parameters that a pass reads are");
                uniforms.members.len() as u32 - 1
            });
            self.emit(Expression::AccessIndex {
                base: self.emit(Expression::GlobalVariable(variable)),
                index,
            })
        });
        Place::memory(ty, pointer, layout, objects, None)
    }

    pub(super) fn add_global(
        &self,
        name: String,
        space: AddressSpace,
        binding: Option<naga::ResourceBinding>,
        ty: TypeHandle,
        init: Option<super::Handle>,
    ) -> GlobalHandle {
        let memory_decorations = naga::MemoryDecorations::empty();
        let variable = GlobalVariable { name: Some(name), space, binding, ty, init, memory_decorations };
        self.output.module.borrow_mut().global_variables.append(variable, NO_SPAN)
    }

    fn static_variable(&self, id: Id<Global>) -> Static<'a> {
        if let Some(&known) = self.unit.statics.borrow().get(&id) {
            return known;
        }
        let global = &self.module.globals[id];
        let zero = self.filled(global.ty, 0.0);
        // An initialiser may name its own variable, which is zero then.
        self.unit.statics.borrow_mut().insert(id, Static::Constant(zero));
        // A trial takes much stack, and each static in a chain starts the next one's.
        let is_affordable =
            self.output.spend_many(TRIAL_OPERATIONS, global.span) && self.spend_on(global.ty, global.span);
        let first = match global.storage {
            _ if !is_affordable => Some(zero),
            Storage::Static(Some(initializer)) if self.unit.has_effects(initializer) => None,
            // The trial is written to a function that is thrown away.
            Storage::Static(Some(initializer)) => Some(with_stack(|| self.sibling().expression(initializer))),
            _ => Some(zero),
        };
        let objects = first.map(|term| term.objects).filter(|objects| matches!(objects, Objects::Fixed(_)));
        let objects = objects.unwrap_or(zero.objects);
        let constant = first.filter(|term| term.known().is_some());
        let lowered = match constant {
            Some(term) if !self.unit.is_written(id) => {
                Static::Constant(term.holding(objects).called(&global.name))
            }
            _ => {
                let variable = self.unit.has_numbers(global.ty).then(|| {
                    let numbers =
                        constant.filter(|term| !term.is_all(|number| number == 0.0)).and_then(Term::known);
                    let init = numbers.map(|numbers| self.global_literal(global.ty, numbers));
                    let ty = self.unit.value_type(global.ty);
                    self.add_global(global.name.clone(), AddressSpace::Private, None, ty, init)
                });
                Static::Variable { variable, objects, is_computed: constant.is_none() }
            }
        };
        self.unit.statics.borrow_mut().insert(id, lowered);
        lowered
    }

    pub(super) fn change_static_objects(
        &self,
        id: Id<Global>,
        change: impl FnOnce(Objects<'a>) -> Objects<'a>,
    ) {
        if let Some(Static::Variable { objects, .. }) = self.unit.statics.borrow_mut().get_mut(&id) {
            *objects = change(*objects);
        }
    }

    /// Runs the initialisers of the statics that this function has reached, in order of declaration.
    pub(super) fn initialize_statics(&self) {
        let mut blocks = Vec::new();
        let next = |done: usize| self.summary.borrow().statics.get(done).copied();
        while let Some(id) = next(blocks.len()) {
            let (block, ()) = self.block(|| {
                if let Storage::Static(Some(initializer)) = self.module.globals[id].storage {
                    let value = self.expression(initializer);
                    self.store(self.global(id), value, Span::NONE);
                }
            });
            blocks.push((id.index(), block));
        }
        blocks.sort_by_key(|&(position, _)| position);
        blocks.into_iter().for_each(|(_, block)| self.splice(block));
    }
}
