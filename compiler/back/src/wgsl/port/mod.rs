//! Prints a port: one module for a whole effect, in the order of its source and with its comments.

mod comments;
mod notes;
mod order;
mod spelling;
mod wrap;

use bumpalo::Bump;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Parameter};
use fxport_ir::source::Span;
use fxport_ir::state::State;
use fxport_ir::{Expr, Function, Global, Id, Semantic, Storage, Type, with_deep_stack};
use fxport_opt::{Buffer, Oddity, Ported, PortedProgram};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::comments::lone_if;
use self::order::{Entry, Item, Stretch};
use self::spelling::Colors;
use super::Printer;
use crate::layout::Layouts;

/// A port's module, and the names in it that a host needs.
pub struct Port {
    pub text: String,
    /// In the order in which they were added to the linker.
    pub programs: Vec<PortProgram>,
    pub buffers: Vec<PortBuffer>,
    /// A warning for each way in which a modern port may draw another picture.
    pub differences: Vec<Report>,
}

/// One pair of entry points.
pub struct PortProgram {
    pub entries: [String; 2],
    /// Each with its location.
    pub attributes: Vec<(Semantic, u32)>,
    /// All that its code names.
    pub textures: Vec<PortTexture>,
    /// The members of the first buffer that hold device states, each with its slot in this program.
    pub states: Vec<(String, State, u32)>,
}

/// The variables of a texture and of its sampler.
pub struct PortTexture {
    pub texture: String,
    pub sampler: String,
    /// Its position among the textures of the linker's `Program`. Absent if the program never reaches its lookups.
    pub live: Option<usize>,
}

/// A uniform buffer.
pub struct PortBuffer {
    pub name: String,
    pub type_name: String,
    /// A member without a parameter holds a device state.
    pub members: Vec<(String, Option<Id<Parameter>>)>,
}

/// What the printer knows of the source.
pub(super) struct Author<'a> {
    effect: &'a EffectData,
    initializers: &'a FxHashMap<Id<Global>, Id<Expr>>,
    colors: Colors,
    /// The value of each whole constant, by its name in the source.
    lengths: FxHashMap<&'a str, (Id<Global>, f64)>,
    /// The addresses of the comments that have been printed.
    printed: FxHashSet<u32>,
    /// Where the comments of each parameter lie.
    parameters: FxHashMap<Id<Global>, Stretch>,
    /// Where the comments of the next member of a struct start.
    next_member: u32,
}

/// Prints a port, and has naga read and validate the text.
pub fn port(effect: &EffectData, mut ported: Ported) -> Result<Port, Report> {
    let Ported {
        ref module,
        ref mut listing,
        ref programs,
        ref initializers,
        ref omitted,
    } = ported;
    listing
        .buffers
        .iter_mut()
        .for_each(|buffer| Layouts::new(module).pack(buffer));
    let (arena, no_function) = (Bump::new(), Function::new("", Type::Void, Span::NONE));
    let (entries, parameters) = order::arrange(effect, module, listing);
    let length = |&id: &Id<Global>| match &module.globals[id] {
        Global {
            name,
            ty: Type::INT,
            storage: Storage::Constant(value),
            ..
        } => Some((&**name, (id, value[0]))),
        _ => None,
    };
    let lengths = listing.globals.iter().filter_map(length).collect();
    let colors = Colors::find(&effect.sources, module, listing);
    let author = Author {
        effect,
        initializers,
        colors,
        lengths,
        printed: FxHashSet::default(),
        parameters,
        next_member: 0,
    };
    let mut printer = Printer {
        author: Some(author),
        ..Printer::new(&arena, module, &no_function)
    };
    printer.names.enter_listing(module, listing);
    printer.header(effect.sources.main_file());
    printer.directives(listing);
    entries
        .iter()
        .for_each(|entry| printer.entry(entry, &listing.buffers));
    let text = wrap::lines(printer.text.trim_end());
    with_deep_stack(|| check(&text))?;
    Ok(Port {
        text,
        programs: programs
            .iter()
            .map(|program| printer.describe(program))
            .collect(),
        buffers: listing
            .buffers
            .iter()
            .map(|buffer| printer.describe_buffer(buffer))
            .collect(),
        differences: omitted
            .chunk_by(|first, second| first.0 == second.0)
            .map(difference)
            .collect(),
    })
}

fn check(text: &str) -> Result<(), Report> {
    let parsed = naga::front::wgsl::parse_str(text).map_err(|error| {
        let line = error
            .location(text)
            .and_then(|at| text.lines().nth(at.line_number as usize - 1));
        crate::naga::invalid(&format!(
            "{error}, in `{}`",
            line.unwrap_or_default().trim()
        ))
    });
    crate::naga::validate(parsed?).map(drop)
}

fn difference(places: &[(Oddity, Span)]) -> Report {
    let report = Report::warning(format!("in a modern port, {}", places[0].0.consequence()));
    places
        .iter()
        .filter(|(_, span)| *span != Span::NONE)
        .fold(report, |report, &(_, span)| report.at(span))
}

impl Printer<'_> {
    fn entry(&mut self, &Entry { item, stretch }: &Entry, buffers: &[Buffer]) {
        let Stretch {
            start, head, end, ..
        } = stretch;
        match item {
            Item::Dropped => self.orphans(stretch),
            Item::IncludeHeader(file) => self.header(Some(file)),
            Item::HelpersHeading => {
                self.end_paragraph();
                self.put("// What follows does what Direct3D 9 did and WebGPU does not.\n\n");
            }
            Item::Buffer(position) => {
                self.end_paragraph();
                self.buffer(&buffers[position]);
                self.end_paragraph();
            }
            Item::Global(id) => self.commented(stretch, |printer| {
                printer.note(id);
                printer.global(id);
            }),
            Item::Texture(id, slot, parameter) => self.commented(stretch, |printer| {
                parameter
                    .into_iter()
                    .for_each(|parameter| printer.document(parameter));
                printer.texture(id, slot);
            }),
            Item::Sampler(id, slot) => self.commented(stretch, |printer| printer.sampler(id, slot)),
            Item::Struct(_) | Item::Function(..) => {
                if !self
                    .text
                    .trim_end_matches('\n')
                    .rsplit('\n')
                    .next()
                    .is_some_and(|it| it.starts_with("//"))
                {
                    self.end_paragraph();
                }
                self.comments(Span::new(start, head));
                self.author
                    .iter_mut()
                    .for_each(|author| author.next_member = head);
                match item {
                    Item::Function(id, stage) => {
                        self.function_note(id);
                        self.function(id, stage);
                    }
                    Item::Struct(id) => self.structure(id),
                    _ => {}
                }
                self.remaining_comments(Span::new(head, end));
                self.end_paragraph();
            }
        }
    }

    /// Prints a member of a uniform buffer, in a port with its comments and its documentation.
    pub(super) fn uniform(&mut self, id: Id<Global>, print: impl FnOnce(&mut Self)) {
        let Some(author) = &self.author else {
            return print(self);
        };
        self.commented(
            author.parameters.get(&id).copied().unwrap_or_default(),
            |printer| {
                match printer.module.globals[id].storage {
                    Storage::Uniform { parameter, .. } => printer.document(parameter),
                    _ => printer.note(id),
                }
                print(printer);
            },
        );
    }

    /// The initialiser of a constant as its author wrote it.
    pub(super) fn initializer(&self, id: Id<Global>) -> Option<Id<Expr>> {
        self.author.as_ref()?.initializers.get(&id).copied()
    }

    fn describe(&self, program: &PortedProgram) -> PortProgram {
        let texture = |&(id, live): &(Id<Global>, _)| {
            let names = self.names.global(id);
            PortTexture {
                texture: names.owner.into(),
                sampler: names.name.into(),
                live,
            }
        };
        PortProgram {
            entries: program
                .entries
                .map(|entry| self.names.function(entry).into()),
            attributes: program.attributes.clone(),
            textures: program.textures.iter().map(texture).collect(),
            states: program
                .states
                .iter()
                .map(|&(id, state, slot)| (self.names.global(id).name.into(), state, slot))
                .collect(),
        }
    }

    fn describe_buffer(&self, buffer: &Buffer) -> PortBuffer {
        let member = |&(id, _): &(Id<Global>, u32)| {
            let parameter = match self.module.globals[id].storage {
                Storage::Uniform { parameter, .. } => Some(parameter),
                _ => None,
            };
            (self.names.global(id).name.into(), parameter)
        };
        let [name, type_name] = self.names.buffer(buffer).map(String::from);
        PortBuffer {
            name,
            type_name,
            members: buffer.members.iter().map(member).collect(),
        }
    }
}
