//! Joins vertex and pixel shaders into programs: pairs of entry points that also do what the device did around
//! the shaders.

mod bindings;
mod interface;
mod listing;
mod pixel;
mod registers;
mod varyings;
mod vertex;

use std::rc::Rc;

pub use bindings::{Bindings, UnknownBindings};
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Parameter, Shader, Stage, Varying};
use fxport_ir::limits::MAX_PARTS;
use fxport_ir::state::State;
use fxport_ir::{Builder, Expr, Function, Global, Id, Module, Semantic, Storage, Type};
pub(crate) use listing::check_constructors;
pub use listing::{Buffer, Linked, Listing, ResourceSlot};
pub use registers::sampler_slots;
use rustc_hash::FxHashMap;
pub(crate) use varyings::MAX_LOCATIONS;
pub(crate) use vertex::MAX_ATTRIBUTES;

use super::import::{Import, Imported};
use super::legalise::{Code, legalise};
use super::liveness;
use super::lookups::{LiveSamplers, SamplerUse, Setting};
use super::observer::Observer;
use super::port::spelling::Spelling;
use super::preshade::{Preshader, Preshading};
use super::specialise::Specialiser;
use super::style::Style;
use super::variant::Variant;
use super::work::Work;

/// The name of every program's vertex entry point.
pub const VERTEX_ENTRY: &str = "vs_main";
/// The name of every program's fragment entry point.
pub const FRAGMENT_ENTRY: &str = "fs_main";

/// A shader with the effect that holds it. A fixed-function stage is a small effect of its own.
#[derive(Clone, Copy)]
pub struct ShaderSource<'a> {
    /// The effect whose functions and parameters the shader names.
    pub effect: &'a EffectData,
    /// The function, with its profile and `uniform` arguments.
    pub shader: &'a Shader,
}

/// What a shader uses once dead code is left out. No variant changes it.
#[derive(Clone, Debug, Default)]
pub struct ShaderUsage {
    /// In order of declaration.
    pub samplers: Vec<SamplerUse>,
    /// Those that its code names once constants have settled their branches, in source order.
    pub parameters: Vec<Id<Parameter>>,
    /// The positions of the inputs that it reads.
    inputs: Vec<usize>,
    /// Whether it can do without a static that its code names.
    drops_statics: bool,
}

/// What a host must know to draw with two linked shaders.
#[derive(Clone, Debug)]
pub struct Program {
    /// The vertex inputs; each one's position here is its location.
    pub attributes: Vec<Semantic>,
    /// The one uniform buffer, at group 0, binding 0. Empty if nothing reads one.
    pub uniforms: Vec<Uniform>,
    /// Entry `n` is a texture at group 1, binding `2n`, and its sampler at binding `2n + 1`.
    pub textures: Vec<(Stage, SamplerUse)>,
    /// A bit for each colour target that the fragment stage writes.
    pub targets: u8,
}

/// A run of rows to copy into the uniform buffer. Runs follow each other without gaps.
#[derive(Clone, Debug)]
pub struct Uniform {
    /// Where the rows come from.
    pub source: UniformSource,
    /// How many rows of 16 bytes the run has.
    pub rows: u32,
}

/// Where a uniform's numbers come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UniformSource {
    /// A parameter of the effect that holds this stage's shader. If one effect holds both, the stage is `Vertex`.
    Parameter(Stage, Id<Parameter>),
    /// The rows of a `StateBlock` from this slot on.
    State(State, u32),
}

/// Builds programs in one module, so that the work on a function that several of them call is done once.
///
/// After an error it can only be dropped.
#[derive(Default)]
pub struct Linker<'a> {
    pub(crate) style: Style,
    pub(crate) spelling: Option<Spelling<'a>>,
    pub(crate) unrolls: bool,
    pub(crate) module: Module,
    pub(crate) units: Vec<(&'a EffectData, Imported)>,
    pub(crate) specialiser: Specialiser,
    pub(crate) shaders: FxHashMap<*const Shader, Rc<Examined<'a>>>,
    pub(crate) requests: Vec<Request<'a>>,
    pub(crate) programs: Vec<listing::Resources>,
    pub(crate) operations: usize,
    /// A third of an effect's programs repeat an earlier one's vertex stage.
    pub(crate) vertex_entries: FxHashMap<vertex::Task, (Id<Function>, Vec<Semantic>)>,
}

/// A program's entry points, its attributes, and a bit for each colour target that it writes.
type WrittenEntries = ([Id<Function>; 2], Vec<Semantic>, u8);

/// A program as it was asked for, with the textures that it turned out to read.
pub(crate) struct Request<'a> {
    pub stages: [Rc<Examined<'a>>; 2],
    pub variant: Variant,
    pub textures: Vec<(Stage, SamplerUse)>,
}

/// A shader that has been copied into the module, with what it turned out to use.
pub(crate) struct Examined<'a> {
    pub source: ShaderSource<'a>,
    unit: usize,
    function: Id<Function>,
    /// The values of its `uniform` arguments.
    arguments: Vec<Id<Expr>>,
    /// The statics to compute before it runs, in order of declaration.
    pub statics: Vec<Id<Global>>,
    /// The inputs that it reads.
    pub inputs: Vec<&'a Varying>,
    pub usage: ShaderUsage,
}

impl<'a> Linker<'a> {
    /// Shows each function to `observer` after each pass from now on.
    pub fn observe(&mut self, observer: Observer) {
        self.specialiser.observer = observer;
    }

    /// The work done since the last call, for the limit on a whole effect.
    pub fn take_operations(&mut self) -> usize {
        std::mem::take(&mut self.operations)
    }

    /// Finds out what a shader uses.
    pub fn usage(&mut self, source: ShaderSource<'a>) -> Result<ShaderUsage, Report> {
        Ok(self.examined(source)?.usage.clone())
    }

    /// Takes what another linker has found out about a shader, and so spares examining it again.
    pub fn recall(&mut self, source: ShaderSource<'a>, usage: &ShaderUsage) -> Result<(), Report> {
        // Only this linker could tell which of its statics those are.
        if usage.drops_statics {
            return Ok(());
        }
        let work = Work::default();
        let mut shader = self.import(source, &work);
        shader.statics = self.statics_reached(&shader, &work);
        self.operations += work.finish()?;
        shader.set_usage(usage.clone());
        self.shaders.insert(source.shader, Rc::new(shader));
        Ok(())
    }

    /// Adds a program. Its position among those added names it in [`Linked`].
    pub fn add(
        &mut self,
        vertex: ShaderSource<'a>,
        pixel: ShaderSource<'a>,
        variant: &Variant,
    ) -> Result<Program, Report> {
        let stages = [self.examined(vertex)?, self.examined(pixel)?];
        self.unrolls |= variant.unrolls;
        let samplers = stages
            .each_ref()
            .map(|stage| (&stage.usage.samplers[..], &variant.samplers[..]));
        let (entries, attributes, targets) = self.write_entries(&stages, samplers, variant)?;
        let (functions, globals) = self.specialiser.summaries.reach(&self.module, &entries);
        self.operations += functions
            .iter()
            .map(|&id| self.specialiser.summaries.of(&self.module, id).own_size)
            .sum::<usize>();
        let (uniform_globals, uniforms): (Vec<_>, Vec<_>) =
            self.uniforms(&globals, &stages).into_iter().unzip();
        if uniforms.len() > MAX_PARTS {
            return Err(Report::error(format!(
                "the parameters that a pass reads are limited to {MAX_PARTS}"
            ))
            .at(pixel.shader.span));
        }
        let (texture_globals, textures): (_, Vec<_>) = globals
            .iter()
            .filter_map(|&global| Some((global, self.texture(global, &stages, variant)?)))
            .unzip();
        let rows = uniforms.iter().map(|uniform| uniform.rows);
        self.programs.push(listing::Resources {
            entries,
            uniforms: uniform_globals.into_iter().zip(rows).collect(),
            textures: texture_globals,
            readers: textures.iter().map(|&(stage, _)| stage).collect(),
        });
        self.requests.push(Request {
            stages,
            variant: variant.clone(),
            textures: textures.clone(),
        });
        Ok(Program {
            attributes,
            uniforms,
            textures,
            targets,
        })
    }

    pub(crate) fn write_entries(
        &mut self,
        [vertex, pixel]: &[Rc<Examined>; 2],
        samplers: [LiveSamplers; 2],
        variant: &Variant,
    ) -> Result<WrittenEntries, Report> {
        let work = Work::default();
        // What the pixel shader reads decides what the vertex stage hands on.
        let (fragment, (varyings, targets)) =
            self.entry_point(FRAGMENT_ENTRY, pixel, samplers[1], &work, |entry| {
                pixel::write(entry, vertex.source.shader, variant)
            });
        let task = vertex::Task::new(vertex, variant, varyings);
        // A port changes each program's entry points in a way of its own.
        let is_shared = !self.style.is_port && samplers[0].0.is_empty();
        let known = self.vertex_entries.get(&task).filter(|_| is_shared);
        let (vertex, attributes) = known.cloned().unwrap_or_else(|| {
            let written = self.entry_point(VERTEX_ENTRY, vertex, samplers[0], &work, |entry| {
                vertex::write(entry, &task)
            });
            self.vertex_entries.insert(task, written.clone());
            written
        });
        self.operations += work.finish()?;
        Ok(([vertex, fragment], attributes, targets))
    }

    /// Runs the remaining passes over all the programs.
    pub fn finish(mut self) -> Result<Linked, Report> {
        self.legalise(None);
        Linked::new(self.module, self.programs)
    }

    /// The same for one program whose host runs a preshader. Its rows follow the program's other uniforms.
    pub fn finish_with_preshader(mut self) -> Result<(Linked, Preshader), Report> {
        let mut preshading = Preshading::new(std::mem::take(&mut self.programs[0].uniforms));
        self.legalise(Some(&mut preshading));
        self.programs[0].uniforms = preshading.uniforms;
        Ok((
            Linked::new(self.module, self.programs)?,
            preshading.preshader,
        ))
    }

    fn legalise(&mut self, preshading: Option<&mut Preshading>) {
        let entries: Vec<_> = self
            .programs
            .iter()
            .flat_map(|program| program.entries)
            .collect();
        let summaries = &self.specialiser.summaries;
        let functions = summaries.reach(&self.module, &entries).0;
        legalise(
            Code {
                module: &mut self.module,
                summaries,
                style: &self.style,
                entries: &entries,
                roots: &entries,
                functions,
                unrolls: self.unrolls,
                preshading,
            },
            &self.specialiser.observer,
        );
    }

    pub(crate) fn examined(
        &mut self,
        source: ShaderSource<'a>,
    ) -> Result<Rc<Examined<'a>>, Report> {
        if let Some(known) = self.shaders.get(&std::ptr::from_ref(source.shader)) {
            return Ok(known.clone());
        }
        let work = Work::default();
        let examined = self.examine(source, &work);
        self.operations += work.finish()?;
        let examined = Rc::new(examined?);
        self.shaders.insert(source.shader, examined.clone());
        Ok(examined)
    }

    /// What copies code out of an effect, and the number that tells that effect from the linker's others.
    pub(crate) fn importer<'s>(
        &'s mut self,
        effect: &'a EffectData,
        work: &'s Work,
    ) -> (usize, Import<'s, 'a>) {
        let known = self
            .units
            .iter()
            .position(|(other, _)| std::ptr::eq(*other, effect));
        let unit = known.unwrap_or_else(|| {
            // Passes add about as many expressions again.
            self.module
                .expressions
                .reserve(256 + 2 * effect.module.expressions.len().min(1 << 13));
            self.units.push((effect, Imported::default()));
            self.units.len() - 1
        });
        let (imported, states) = (
            &mut self.units[unit].1,
            &mut self.specialiser.lookups.states,
        );
        let spelling = self
            .spelling
            .as_mut()
            .filter(|spelling| std::ptr::eq(spelling.effect, effect));
        (
            unit,
            Import {
                source: &effect.module,
                target: &mut self.module,
                imported,
                states,
                work,
                spelling,
                depth: 0,
            },
        )
    }

    pub(crate) fn import(&mut self, source: ShaderSource<'a>, work: &Work) -> Examined<'a> {
        let (unit, mut import) = self.importer(source.effect, work);
        let function = import.function(source.shader.function);
        let arguments = source
            .shader
            .arguments
            .iter()
            .map(|&argument| import.expression(argument))
            .collect();
        let (statics, inputs, usage) = Default::default();
        Examined {
            source,
            unit,
            function,
            arguments,
            statics,
            inputs,
            usage,
        }
    }

    /// Specialises a function that only calls the shader, and sees what is live in it.
    fn examine(&mut self, source: ShaderSource<'a>, work: &Work) -> Result<Examined<'a>, Report> {
        let mut shader = self.import(source, work);
        if work.has_failed() {
            return Ok(shader);
        }
        shader.statics = self.statics_reached(&shader, work);
        let code = Builder::new(&mut self.module, "", Type::Void, source.shader.span);
        let positions = interface::write_probe(&code, &shader);
        let needs = self
            .specialiser
            .run(&code, &shader.setting(None, &self.style, work));
        let probe = code.finish();
        if work.has_failed() {
            return Ok(shader);
        }
        let (module, summaries) = (&self.module, &self.specialiser.summaries);
        let live = liveness::live(module, summaries, work, probe);
        let named_statics = shader.statics.len();
        shader
            .statics
            .retain(|global| match module.globals[*global].storage {
                Storage::Static(Some(initializer)) => {
                    live.globals.contains_key(global) || summaries.has_effects(module, initializer)
                }
                _ => false,
            });
        let is_read = |&position: &usize| {
            let input = &source.shader.inputs[position];
            let needed = input
                .argument
                .and_then(|argument| positions[argument])
                .map(|position| live.arguments[position]);
            needed.is_some_and(|needed| {
                input
                    .components
                    .iter()
                    .any(|&component| needed.has(component as usize))
            })
        };
        let inputs = (0..source.shader.inputs.len()).filter(is_read).collect();

        let uses: Vec<_> = live
            .globals
            .keys()
            .filter_map(|global| self.specialiser.lookups.uses.get(global))
            .collect();
        let lookups = needs
            .lookups
            .into_iter()
            .filter(|lookup| uses.iter().any(|(_, used)| *used == lookup.used));
        let samplers = registers::assign(source, lookups.collect())?;
        let named = summaries.reach(module, &[probe]).1;
        let numbers = named
            .iter()
            .filter_map(|global| self.units[shader.unit].1.parameters.get(global).copied());
        let objects = samplers.iter().flat_map(|used| {
            let texture = used
                .texture
                .and_then(|texture| Some(source.effect.texture(texture)?.parameter));
            source
                .effect
                .sampler(used.sampler)
                .and_then(|sampler| sampler.parameter)
                .into_iter()
                .chain(texture)
        });
        let mut parameters: Vec<_> = numbers.chain(objects).collect();
        parameters.sort();
        parameters.dedup();
        shader.set_usage(ShaderUsage {
            samplers,
            parameters,
            inputs,
            drops_statics: shader.statics.len() < named_statics,
        });
        Ok(shader)
    }

    /// The computed statics that a shader may read, in order of declaration.
    pub(crate) fn statics_reached(&self, shader: &Examined, work: &Work) -> Vec<Id<Global>> {
        let computed = &self.units[shader.unit].1.computed_statics;
        let (mut statics, mut roots) = (Vec::new(), shader.arguments.clone());
        if !computed.is_empty() {
            self.module.add_roots(shader.function, &mut roots);
            self.module.for_each_reachable(roots, |expr| {
                if let fxport_ir::ExprKind::Global(global) = expr.kind {
                    statics.extend(computed.get(&global).map(|&position| (position, global)));
                }
            });
        }
        work.spend(statics.len(), shader.source.shader.span);
        statics.sort();
        statics.dedup();
        statics.into_iter().map(|(_, global)| global).collect()
    }

    fn entry_point<T>(
        &mut self,
        name: &str,
        shader: &Examined,
        samplers: LiveSamplers,
        work: &Work,
        write: impl FnOnce(&mut interface::Entry) -> T,
    ) -> (Id<Function>, T) {
        let code = Builder::new(
            &mut self.module,
            name,
            Type::Void,
            shader.source.shader.span,
        );
        let outcome = write(&mut interface::Entry {
            code: &code,
            shader,
            lookups: &mut self.specialiser.lookups,
            work,
        });
        self.specialiser
            .run(&code, &shader.setting(Some(samplers), &self.style, work));
        (code.finish(), outcome)
    }

    /// The uniforms among some globals: parameters in source order, and then states.
    fn uniforms(
        &self,
        globals: &[Id<Global>],
        stages: &[Rc<Examined>; 2],
    ) -> Vec<(Id<Global>, Uniform)> {
        let uniform = |&id: &Id<Global>| {
            let global = &self.module.globals[id];
            let source = match global.storage {
                Storage::State(state, index) => UniformSource::State(state, index),
                Storage::Uniform { parameter, .. } => {
                    let is_vertex = self.units[stages[0].unit].1.parameters.contains_key(&id);
                    UniformSource::Parameter(
                        if is_vertex {
                            Stage::Vertex
                        } else {
                            Stage::Pixel
                        },
                        parameter,
                    )
                }
                _ => return None,
            };
            Some((
                id,
                Uniform {
                    source,
                    rows: self.module.rows(global.ty) as u32,
                },
            ))
        };
        let mut uniforms: Vec<_> = globals.iter().filter_map(uniform).collect();
        uniforms.sort_by_key(|(_, uniform)| match uniform.source {
            UniformSource::Parameter(stage, parameter) => (stage as usize, parameter.index()),
            UniformSource::State(..) => (2, 0),
        });
        uniforms
    }

    fn texture(
        &self,
        global: Id<Global>,
        stages: &[Rc<Examined>; 2],
        variant: &Variant,
    ) -> Option<(Stage, SamplerUse)> {
        let &(stage, used) = self.specialiser.lookups.uses.get(&global)?;
        let used = *stages[stage as usize]
            .usage
            .samplers
            .iter()
            .find(|live| live.reads_like(used))?;
        let dimension = variant.samplers[used.slot as usize]
            .dimension
            .unwrap_or(used.dimension);
        Some((stage, SamplerUse { dimension, ..used }))
    }
}

impl Examined<'_> {
    fn set_usage(&mut self, usage: ShaderUsage) {
        let declared = &self.source.shader.inputs;
        self.inputs = usage.inputs.iter().map(|&at| &declared[at]).collect();
        self.usage = usage;
    }

    fn setting<'s>(
        &'s self,
        samplers: Option<LiveSamplers<'s>>,
        style: &'s Style,
        work: &'s Work,
    ) -> Setting<'s> {
        Setting {
            effect: self.source.effect,
            unit: self.unit,
            stage: self.source.shader.profile.stage,
            samplers,
            style,
            work,
        }
    }
}
