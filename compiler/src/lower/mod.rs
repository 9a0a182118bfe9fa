//! Turns the IR that a pass reaches into naga's IR, folding constants as it goes.
//!
//! Invariants:
//! - Every number is an `f32`. An HLSL matrix's rows are naga's columns.
//! - Samplers and textures exist only at compile time; a function is lowered once for each set of them.
//! - No emitted operation has only constants for operands if WGSL could reject their values.
//! - The first error is kept and lowering goes on with zeros, so only [`Output::finish`] can fail.

mod arithmetic;
mod body;
mod call;
mod effects;
mod emulate;
mod entry;
mod expression;
mod function;
mod global;
mod liveness;
mod lockstep;
mod loops;
mod math;
mod operands;
mod place;
mod reshape;
mod sample;
mod statement;
mod term;
mod types;
mod work;

use std::cell::{Cell, OnceCell, RefCell};

pub(crate) use body::Body;
use bumpalo::Bump;
pub(crate) use entry::Entry;
use naga::diagnostic_filter::{
    DiagnosticFilter, DiagnosticFilterNode, FilterableTriggeringRule, Severity,
    StandardFilterableTriggeringRule,
};
pub(crate) use operands::{for_each_operand, level_operands};
pub(crate) use reshape::Lane;
use rustc_hash::FxHashMap;
pub(crate) use sample::{Lookup, SamplerPlan};
pub(crate) use term::Term;

use crate::diagnostic::Report;
use crate::effect::{CompiledEffect, Stage};
use crate::ir::{Function, Global, Id, Type};
use crate::link::Uniform;

type Handle = naga::Handle<naga::Expression>;
type TypeHandle = naga::Handle<naga::Type>;
type FunctionHandle = naga::Handle<naga::Function>;

/// Diagnostics point into HLSL, so naga's own spans stay empty.
const NO_SPAN: naga::Span = naga::Span::UNDEFINED;

/// The module being built, and what its stages share.
pub(crate) struct Output<'a> {
    arena: &'a Bump,
    /// See [`Variant::unrolls`](crate::link::Variant::unrolls).
    unrolls: bool,
    module: RefCell<naga::Module>,
    numeric_types: types::NumericTypes,
    /// By the addresses of a name and of its numbers.
    constants: RefCell<FxHashMap<(usize, usize), naga::Handle<naga::Constant>>>,
    helpers: RefCell<FxHashMap<body::HelperKey<'a>, FunctionHandle>>,
    uniforms: RefCell<global::Uniforms>,
    textures: RefCell<Vec<sample::Texture<'a>>>,
    /// How many expressions have been lowered.
    work: Cell<usize>,
    /// How many functions are being lowered inside one another.
    calls: Cell<usize>,
    zeros: Cell<&'a [f64]>,
    error: OnceCell<Report>,
}

/// What has been lowered of one effect.
pub(crate) struct Unit<'a> {
    output: &'a Output<'a>,
    effect: &'a CompiledEffect,
    /// The stage under which the effect's parameters are listed.
    owner: Stage,
    types: RefCell<FxHashMap<(Type, types::Layout), TypeHandle>>,
    statics: RefCell<FxHashMap<Id<Global>, global::Static<'a>>>,

    instances: RefCell<FxHashMap<function::Key<'a>, function::Instance<'a>>>,
    function_effects: RefCell<FxHashMap<Id<Function>, bool>>,
}

pub(crate) struct Lowered {
    pub module: naga::Module,
    pub uniforms: Vec<Uniform>,
    /// In order of binding.
    pub lookups: Vec<Lookup>,
    /// The operations that it took.
    pub work: usize,
}

impl<'a> Output<'a> {
    pub fn new(arena: &'a Bump, unrolls: bool) -> Self {
        Self {
            arena,
            unrolls,
            module: RefCell::default(),
            numeric_types: Default::default(),
            constants: RefCell::default(),
            helpers: RefCell::default(),
            uniforms: RefCell::default(),
            textures: RefCell::default(),
            work: Cell::new(0),
            calls: Cell::new(0),
            zeros: Cell::new(&[]),
            error: OnceCell::new(),
        }
    }

    pub fn fail(&self, report: Report) {
        self.error.get_or_init(|| report);
    }

    pub fn finish(&self) -> Result<Lowered, Report> {
        if let Some(error) = self.error.get() {
            return Err(error.clone());
        }
        let mut module = self.module.take();
        let uniforms = self.uniforms.take().finish(&mut module);
        // Direct3D 9 samples and takes derivatives under any control flow.
        let rule = StandardFilterableTriggeringRule::DerivativeUniformity;
        let inner = DiagnosticFilter {
            new_severity: Severity::Off,
            triggering_rule: FilterableTriggeringRule::Standard(rule),
        };
        let filter =
            Some(module.diagnostic_filters.append(DiagnosticFilterNode { inner, parent: None }, NO_SPAN));
        module.diagnostic_filter_leaf = filter;
        let functions = module.functions.iter_mut().map(|(_, function)| function);
        for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
            function.diagnostic_filter_leaf = filter;
        }
        let lookups = self.lookups(&module);
        Ok(Lowered { module, uniforms, lookups, work: self.work.get() })
    }
}

impl<'a> Unit<'a> {
    pub fn new(output: &'a Output<'a>, effect: &'a CompiledEffect, owner: Stage) -> Self {
        Self {
            output,
            effect,
            owner,
            types: RefCell::default(),
            statics: RefCell::default(),

            instances: RefCell::default(),
            function_effects: RefCell::default(),
        }
    }
}
