//! Translates legal IR to naga's IR, and has naga validate it.
//!
//! An HLSL matrix's rows are naga's columns, so the sides of a product change places.

mod expression;
mod function;
mod padding;
mod types;
mod writers;

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::Stage;
use fxport_ir::{self as ir, Global, Id, Storage, with_stack_for};
use fxport_opt::{Listing, ResourceSlot};
use naga::diagnostic_filter::{
    DiagnosticFilter, DiagnosticFilterNode, FilterableTriggeringRule, Severity,
    StandardFilterableTriggeringRule,
};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, GlobalVariable, Handle, TypeInner};
use rustc_hash::FxHashMap;

use self::types::Types;

/// Diagnostics point into HLSL, so naga's own spans stay empty.
const NO_SPAN: naga::Span = naga::Span::UNDEFINED;

/// A module that naga has validated.
pub struct Validated {
    pub module: naga::Module,
    pub info: ModuleInfo,
}

/// Translates all that a listing names, and has naga validate it.
pub fn lower(source: &ir::Module, listing: &Listing) -> Result<Validated, Report> {
    let module = translate(source, listing, true);
    with_stack_for(listing.nests_deeply(source), || validate(module))
}

/// The same for a caller that needs no module.
pub fn check(source: &ir::Module, listing: &Listing) -> Result<(), Report> {
    let module = translate(source, listing, false);
    with_stack_for(listing.nests_deeply(source), || validate(module)).map(drop)
}

/// Only translates. Validation needs no names for functions and variables.
pub fn translate(source: &ir::Module, listing: &Listing, keeps_names: bool) -> naga::Module {
    let (module, globals, functions) = Default::default();
    let mut lowering = Lowering {
        source,
        keeps_names,
        module,
        types: Types::new(source),
        globals,
        functions,
    };
    lowering.declare_globals(listing);
    // Direct3D 9 samples and takes derivatives under any control flow.
    let triggering_rule =
        FilterableTriggeringRule::Standard(StandardFilterableTriggeringRule::DerivativeUniformity);
    let inner = DiagnosticFilter {
        new_severity: Severity::Off,
        triggering_rule,
    };
    let filter = Some(lowering.module.diagnostic_filters.append(
        DiagnosticFilterNode {
            inner,
            parent: None,
        },
        NO_SPAN,
    ));
    lowering.module.diagnostic_filter_leaf = filter;
    for &(id, stage) in &listing.functions {
        let function = naga::Function {
            diagnostic_filter_leaf: filter,
            ..function::lower(&mut lowering, &source.functions[id])
        };
        match stage {
            Some(stage) => lowering.add_entry_point(&source.functions[id].name, function, stage),
            None => {
                _ = lowering
                    .functions
                    .insert(id, lowering.module.functions.append(function, NO_SPAN))
            }
        }
    }
    lowering.module
}

pub(crate) fn validate(module: naga::Module) -> Result<Validated, Report> {
    match Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module) {
        Ok(info) => Ok(Validated { module, info }),
        Err(error) => {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| {
                    cause.source()
                });
            let causes: Vec<_> = causes.map(ToString::to_string).collect();
            Err(invalid(&causes.join(": ")))
        }
    }
}

pub(crate) fn invalid(cause: &str) -> Report {
    let report = Report::error(format!("fxport made an invalid module: {cause}"));
    report.help("this is a bug in fxport, not in the effect; please report it")
}

struct Lowering<'a> {
    source: &'a ir::Module,
    keeps_names: bool,
    module: naga::Module,
    types: Types<'a>,
    globals: FxHashMap<Id<Global>, Lowered>,
    functions: FxHashMap<Id<ir::Function>, Handle<naga::Function>>,
}

/// What a global has become.
#[derive(Clone, Copy)]
enum Lowered {
    Constant(Handle<naga::Constant>),
    Variable(Handle<GlobalVariable>),
    /// A member of a uniform buffer.
    Member(Handle<GlobalVariable>, u32),
    /// A texture and its sampler.
    Texture([Handle<GlobalVariable>; 2]),
}

impl Lowering<'_> {
    fn name(&self, name: &str) -> Option<String> {
        self.keeps_names.then(|| name.into())
    }

    fn ty(&mut self, ty: ir::Type) -> Handle<naga::Type> {
        self.types.of(&mut self.module.types, ty)
    }

    fn variable(
        &mut self,
        name: &str,
        space: AddressSpace,
        slot: Option<ResourceSlot>,
        ty: Handle<naga::Type>,
    ) -> Handle<GlobalVariable> {
        let binding =
            slot.map(|ResourceSlot { group, binding }| naga::ResourceBinding { group, binding });
        let memory_decorations = naga::MemoryDecorations::empty();
        let variable = GlobalVariable {
            name: self.name(name),
            space,
            binding,
            ty,
            init: None,
            memory_decorations,
        };
        self.module.global_variables.append(variable, NO_SPAN)
    }

    fn declare_globals(&mut self, listing: &Listing) {
        let source = self.source;
        for buffer in &listing.buffers {
            let member = |&(id, offset): &(Id<Global>, u32)| {
                let global = &source.globals[id];
                naga::StructMember {
                    name: self.name(&global.name),
                    ty: self.ty(global.ty),
                    binding: None,
                    offset,
                }
            };
            let inner = TypeInner::Struct {
                members: buffer.members.iter().map(member).collect(),
                span: buffer.size,
            };
            let ty = self.module.types.insert(
                naga::Type {
                    name: Some(buffer.type_name.into()),
                    inner,
                },
                NO_SPAN,
            );
            let variable = self.variable(buffer.name, AddressSpace::Uniform, Some(buffer.slot), ty);
            self.globals.extend(
                buffer
                    .members
                    .iter()
                    .zip(0..)
                    .map(|(&(id, _), index)| (id, Lowered::Member(variable, index))),
            );
        }
        for &(id, slot) in &listing.textures {
            let Global {
                name,
                ty,
                storage: Storage::Texture(texture),
                ..
            } = &source.globals[id]
            else {
                continue;
            };
            let [image, sampler] = types::texture(*ty).map(|inner| {
                self.module
                    .types
                    .insert(naga::Type { name: None, inner }, NO_SPAN)
            });
            let image = self.variable(texture, AddressSpace::Handle, Some(slot), image);
            let sampler = self.variable(
                name,
                AddressSpace::Handle,
                Some(ResourceSlot {
                    binding: slot.binding + 1,
                    ..slot
                }),
                sampler,
            );
            self.globals.insert(id, Lowered::Texture([image, sampler]));
        }
        for &id in &listing.globals {
            let (global, ty) = (&source.globals[id], self.ty(source.globals[id].ty));
            let lowered = if let Storage::Constant(value) = &global.storage {
                let constant = naga::Constant {
                    name: self.name(&global.name),
                    ty,
                    init: self.global_literal(global.ty, value),
                };
                Lowered::Constant(self.module.constants.append(constant, NO_SPAN))
            } else {
                let variable = self.variable(&global.name, AddressSpace::Private, None, ty);
                let value = if let Storage::Static(Some(value)) = global.storage {
                    source.constant(value)
                } else {
                    None
                };
                self.module.global_variables[variable].init =
                    value.map(|value| self.global_literal(global.ty, value));
                Lowered::Variable(variable)
            };
            self.globals.insert(id, lowered);
        }
    }

    fn global_literal(&mut self, ty: ir::Type, value: &[f64]) -> Handle<naga::Expression> {
        let naga::Module {
            types,
            global_expressions,
            ..
        } = &mut self.module;
        self.types.literal(types, ty, value, &mut |expression| {
            global_expressions.append(expression, NO_SPAN)
        })
    }

    fn add_entry_point(&mut self, name: &str, function: naga::Function, stage: Stage) {
        let mut name = String::from(name);
        // A module of several programs is only validated, and naga wants their names to differ.
        if self.module.entry_points.len() >= 2 {
            name += itoa::Buffer::new().format(self.module.entry_points.len());
        }
        self.module.entry_points.push(naga::EntryPoint {
            name,
            stage: if stage == Stage::Vertex {
                naga::ShaderStage::Vertex
            } else {
                naga::ShaderStage::Fragment
            },
            early_depth_test: None,
            workgroup_size: [0; 3],
            workgroup_size_overrides: None,
            function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
    }
}
