//! The linker's result, and the lists of what one shader module declares, which back ends translate.

use std::ops::Range;

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::Stage;
use fxport_ir::limits::MAX_PARTS;
use fxport_ir::{ExprKind, Function, Global, Id, Math, Module, Storage, Struct, Type};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::summary::Summaries;

const ROW_BYTES: u32 = 16;

/// Programs in IR that says only what WGSL can.
pub struct Linked {
    pub module: Module,
    programs: Vec<Resources>,
    summaries: Summaries,
}

/// One program's entry points and bindings.
pub(crate) struct Resources {
    pub entries: [Id<Function>; 2],
    /// Each with its number of rows.
    pub uniforms: Vec<(Id<Global>, u32)>,
    pub textures: Vec<Id<Global>>,
    pub readers: Vec<Stage>,
}

/// All that one shader module declares.
#[derive(Default)]
pub struct Listing {
    /// Each comes after those that it contains.
    pub structs: Vec<Id<Struct>>,
    /// Constants and private variables.
    pub globals: Vec<Id<Global>>,
    pub buffers: Vec<Buffer>,
    /// Each texture's sampler has the next binding.
    pub textures: Vec<(Id<Global>, ResourceSlot)>,
    /// Each comes after those that it calls. Entry points have a stage.
    pub functions: Vec<(Id<Function>, Option<Stage>)>,
    /// The built-in functions that they call. They may repeat.
    pub built_ins: Vec<Math>,
    pub takes_gradients: bool,
}

/// A uniform buffer, whose members are the globals that it holds.
#[derive(Clone)]
pub struct Buffer {
    pub name: &'static str,
    pub type_name: &'static str,
    pub slot: ResourceSlot,
    /// Each with its offset in bytes.
    pub members: Vec<(Id<Global>, u32)>,
    pub size: u32,
}

/// A binding in a bind group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResourceSlot {
    pub group: u32,
    pub binding: u32,
}

impl Linked {
    pub(super) fn new(module: Module, programs: Vec<Resources>) -> Result<Self, Report> {
        check_constructors(&module)?;
        Ok(Self {
            module,
            programs,
            summaries: Summaries::default(),
        })
    }

    /// How many programs were added.
    pub fn program_count(&self) -> usize {
        self.programs.len()
    }

    /// The stage that reads each of a program's textures.
    pub fn readers(&self, program: usize) -> &[Stage] {
        &self.programs[program].readers
    }

    /// Lists a module of some programs. One program alone has the bindings that its [`Program`](super::Program) states.
    pub fn listing(&self, programs: Range<usize>) -> Listing {
        let (module, programs) = (&self.module, &self.programs[programs]);
        let mut seen = FxHashSet::default();
        let mut is_new = |global: Id<Global>| programs.len() == 1 || seen.insert(global);
        let mut buffer = Buffer {
            name: "uniforms",
            type_name: "Uniforms",
            slot: ResourceSlot {
                group: 0,
                binding: 0,
            },
            members: Vec::with_capacity(programs.iter().map(|it| it.uniforms.len()).sum()),
            size: 0,
        };
        for &(global, rows) in programs
            .iter()
            .flat_map(|it| &it.uniforms)
            .filter(|(global, _)| is_new(*global))
        {
            buffer.members.push((global, buffer.size));
            buffer.size += rows * ROW_BYTES;
        }
        let textures = programs
            .iter()
            .flat_map(|it| &it.textures)
            .filter(|global| is_new(**global));
        let textures = textures
            .zip(0..)
            .map(|(&global, index)| {
                (
                    global,
                    ResourceSlot {
                        group: 1,
                        binding: 2 * index,
                    },
                )
            })
            .collect();

        let mut seen = FxHashSet::default();
        let entries: SmallVec<[_; 2]> = (programs.iter())
            .flat_map(|program| {
                program
                    .entries
                    .into_iter()
                    .zip([Stage::Vertex, Stage::Pixel])
            })
            .filter(|&(entry, _)| programs.len() == 1 || seen.insert(entry))
            .collect();
        let roots: SmallVec<[_; 2]> = entries.iter().map(|&(entry, _)| entry).collect();
        let reached = self.summaries.reach(module, &roots);
        let buffers = if buffer.members.is_empty() {
            Vec::new()
        } else {
            vec![buffer]
        };
        let mut listing = Listing {
            buffers,
            textures,
            ..Listing::default()
        };
        listing.complete((module, &self.summaries), &entries, reached, &[]);
        listing
    }

    /// Lists one stage of the first program, with the bindings that the listing of the whole has.
    pub fn stage_listing(&self, whole: &Listing, stage: Stage) -> Listing {
        let entry = self.programs[0].entries[stage as usize];
        let (functions, globals) = self.summaries.reach(&self.module, &[entry]);
        let is_read = |(global, _): &&(Id<Global>, _)| globals.binary_search(global).is_ok();
        let mut listing = Listing {
            buffers: whole.buffers.clone(),
            textures: whole.textures.iter().filter(is_read).copied().collect(),
            ..Listing::default()
        };
        listing.complete(
            (&self.module, &self.summaries),
            &[(entry, stage)],
            (functions, globals),
            &[],
        );
        listing
    }
}

/// A constructor has to fit in one SPIR-V instruction.
pub(crate) fn check_constructors(module: &Module) -> Result<(), Report> {
    for (_, expr) in module.expressions.iter() {
        let is_built = match expr.kind {
            _ if module.parts(expr.ty) <= MAX_PARTS => false,
            ExprKind::Construct(_) => true,
            ExprKind::Constant(ref value) => value.iter().any(|&number| number != 0.0),
            _ => false,
        };
        if is_built {
            let message =
                format!("the elements of an array that a shader builds are limited to {MAX_PARTS}");
            return Err(Report::error(message).at(expr.span));
        }
    }
    Ok(())
}

impl Listing {
    /// Whether naga and drivers, which recurse over blocks, need a deep stack for it.
    pub fn nests_deeply(&self, module: &Module) -> bool {
        let mut functions = self.functions.iter();
        functions.any(|&(id, _)| fxport_ir::nests_deeply(&module.functions[id].body))
    }

    /// Adds entry points, the functions and globals that were reached, and the structs that they or `types` need.
    pub(crate) fn complete(
        &mut self,
        (module, summaries): (&Module, &Summaries),
        entries: &[(Id<Function>, Stage)],
        (functions, mut globals): (Vec<Id<Function>>, Vec<Id<Global>>),
        types: &[Type],
    ) {
        globals.retain(|&it| {
            matches!(
                module.globals[it].storage,
                Storage::Constant(_) | Storage::Static(_)
            )
        });
        let is_entry: FxHashSet<_> = entries.iter().map(|(entry, _)| entry).collect();
        let others = functions
            .into_iter()
            .filter(|it| !is_entry.contains(it))
            .map(|function| (function, None));
        self.functions = others
            .chain(entries.iter().map(|&(entry, stage)| (entry, Some(stage))))
            .collect();

        let mut structs = Structs {
            module,
            seen: FxHashSet::default(),
            list: Vec::new(),
        };
        let uniforms = self
            .buffers
            .iter()
            .flat_map(|buffer| &buffer.members)
            .map(|(global, _)| global);
        uniforms
            .chain(&globals)
            .for_each(|&it| structs.add(module.globals[it].ty));
        for &(id, _) in &self.functions {
            let (function, summary) = (&module.functions[id], summaries.of(module, id));
            self.built_ins.extend(&summary.built_ins);
            self.takes_gradients |= summary.takes_gradients;
            let locals = function.locals.iter().map(|(_, local)| local.ty);
            locals
                .chain([function.result])
                .chain(summary.aggregates.iter().copied())
                .for_each(|ty| structs.add(ty));
        }
        types.iter().for_each(|&ty| structs.add(ty));
        (self.structs, self.globals) = (structs.list, globals);
    }
}

struct Structs<'a> {
    module: &'a Module,
    seen: FxHashSet<Id<Struct>>,
    list: Vec<Id<Struct>>,
}

impl Structs<'_> {
    fn add(&mut self, ty: Type) {
        match ty {
            Type::Array(id) => self.add(self.module.arrays[id].element),
            Type::Struct(id) if self.seen.insert(id) => {
                self.module.structs[id]
                    .members
                    .iter()
                    .for_each(|member| self.add(member.ty));
                self.list.push(id);
            }
            _ => {}
        }
    }
}
