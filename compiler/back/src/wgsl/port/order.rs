//! Puts a port's declarations in the order of the source, and finds the stretch of source whose comments each gets.

use fxport_ir::effect::{EffectData, Parameter, Stage};
use fxport_ir::source::{SourceMap, Span};
use fxport_ir::{Function, Global, Id, Module, Storage, Struct, Type};
use fxport_opt::{Listing, ResourceSlot};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub(super) enum Item {
    Struct(Id<Struct>),
    /// By its position in the listing.
    Buffer(usize),
    Texture(Id<Global>, ResourceSlot, Option<Id<Parameter>>),
    Sampler(Id<Global>, ResourceSlot),
    Global(Id<Global>),
    Function(Id<Function>, Option<Stage>),
    /// A declaration that WGSL has no place for, such as a technique. Its comments stay.
    Dropped,
    /// The comments that open an included file, which may hold its licence.
    IncludeHeader(Span),
    HelpersHeading,
}

/// Addresses in one file. They are all 0 for generated code.
#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    /// The end of the line of the declaration before.
    pub start: u32,
    /// Comments from here on lie inside the declaration, or after it.
    pub head: u32,
    /// The end of its last line.
    pub end: u32,
}

pub(super) struct Entry {
    pub item: Item,
    pub stretch: Stretch,
}

/// An item, or a member of a uniform buffer, with the address of its name.
#[derive(Clone, Copy)]
struct Named {
    item: Item,
    member: Option<Id<Global>>,
    address: u32,
    /// It takes the whole of its declaration, as a function does.
    has_braces: bool,
}

/// Gives the entries to print, and the stretch of each parameter.
pub(super) fn arrange(
    effect: &EffectData,
    module: &Module,
    listing: &Listing,
) -> (Vec<Entry>, FxHashMap<Id<Global>, Stretch>) {
    let sources = &effect.sources;
    let (mut named, mut generated): (Vec<_>, Vec<_>) = items(effect, module, listing)
        .into_iter()
        .partition(|it| it.address != 0);
    named.sort_by_key(|it| it.address);
    let mut placed = stretches(effect, &named);
    placed.sort_by_cached_key(|(_, stretch)| {
        sources.reading_order(Span::new(stretch.end, stretch.end))
    });

    let (mut entries, mut parameters, mut buffers) =
        (Vec::new(), FxHashMap::default(), FxHashSet::default());
    let (mut files, mut structs) = (
        FxHashSet::from_iter(sources.main_file()),
        FxHashSet::default(),
    );
    let mut add = |item, stretch| {
        // A generated struct stands before the first function that returns it.
        if let Item::Function(id, _) = item
            && let Type::Struct(result) = module.functions[id].result
            && is_generated(&module.structs[result])
            && structs.insert(result)
        {
            entries.push(Entry {
                item: Item::Struct(result),
                stretch: Stretch::default(),
            });
        }
        let is_new = match item {
            Item::Buffer(position) => buffers.insert(position),
            Item::Struct(id) => structs.insert(id),
            _ => true,
        };
        entries.extend(is_new.then_some(Entry { item, stretch }));
    };
    for (it, stretch) in placed {
        let file = sources.file_around(Span::new(stretch.end, stretch.end));
        if matches!(it.item, Item::Dropped) && file != sources.main_file() {
            continue;
        }
        file.filter(|&file| files.insert(file))
            .into_iter()
            .for_each(|file| add(Item::IncludeHeader(file), stretch));
        parameters.extend(it.member.map(|member| (member, stretch)));
        // A function that stands for an expression has no place for comments inside it.
        let is_expression = matches!(it.item, Item::Function(..)) && !it.has_braces;
        add(
            it.item,
            Stretch {
                head: if is_expression {
                    stretch.end
                } else {
                    stretch.head
                },
                ..stretch
            },
        );
    }
    let is_helper = |it: &&Named| !matches!(it.item, Item::Buffer(_) | Item::Struct(_));
    if !named.is_empty() && generated.iter().any(|it| is_helper(&it)) {
        add(Item::HelpersHeading, Stretch::default());
    }
    // A buffer of nothing but states is there for the helpers.
    let is_buffer = |it: &Named| matches!(it.item, Item::Buffer(_));
    generated.sort_by_key(|it| (!is_buffer(it), !is_helper(&it)));
    generated
        .iter()
        .for_each(|it| add(it.item, Stretch::default()));
    (entries, parameters)
}

fn is_generated(structure: &Struct) -> bool {
    structure
        .members
        .iter()
        .all(|member| member.span == Span::NONE)
}

fn items(effect: &EffectData, module: &Module, listing: &Listing) -> Vec<Named> {
    let named = |item, span: Span, has_braces| {
        let address = effect.sources.in_file(span).map_or(0, |span| span.start);
        Named {
            item,
            member: None,
            address,
            has_braces,
        }
    };
    let parameters: FxHashMap<_, _> = effect
        .parameters
        .iter()
        .map(|(id, it)| (&it.name, id))
        .collect();
    let written: FxHashSet<_> = effect
        .module
        .functions
        .iter()
        .map(|(_, function)| function.span)
        .collect();
    let mut all = Vec::new();
    for &id in &listing.structs {
        all.push(named(
            Item::Struct(id),
            module.structs[id]
                .members
                .first()
                .map_or(Span::NONE, |it| it.span),
            true,
        ));
    }
    for (position, buffer) in listing.buffers.iter().enumerate() {
        let member = |&(id, _): &(Id<Global>, u32)| Named {
            member: Some(id),
            ..named(Item::Buffer(position), module.globals[id].span, false)
        };
        all.extend(buffer.members.iter().map(member));
    }
    for &(id, slot) in &listing.textures {
        let Global {
            storage: Storage::Texture(name),
            span,
            ..
        } = &module.globals[id]
        else {
            continue;
        };
        let parameter = parameters.get(name).copied();
        all.push(named(
            Item::Texture(id, slot, parameter),
            parameter.map_or(*span, |it| effect.parameters[it].span),
            false,
        ));
        // One macro may declare both.
        let (texture, sampler) = (
            all[all.len() - 1].address,
            named(Item::Sampler(id, slot), *span, false),
        );
        let is_beside = effect.sources.rest_of_line(sampler.address).end >= texture;
        all.push(Named {
            address: sampler.address.max(if is_beside { texture } else { 0 }),
            ..sampler
        });
    }
    all.extend(
        listing
            .globals
            .iter()
            .map(|&id| named(Item::Global(id), module.globals[id].span, false)),
    );
    for &(id, stage) in &listing.functions {
        let span = module.functions[id].span;
        all.push(named(
            Item::Function(id, stage),
            span,
            written.contains(&span),
        ));
    }
    all
}

/// Shares each file out among its items. `named` is sorted by address.
fn stretches(effect: &EffectData, mut named: &[Named]) -> Vec<(Named, Stretch)> {
    let sources = &effect.sources;
    let mut declarations: Vec<_> = effect
        .declarations
        .iter()
        .filter_map(|&span| sources.in_file(span))
        .collect();
    declarations.extend(
        sources
            .main_file()
            .map(|file| Span::new(file.end, file.end)),
    );
    declarations.sort_by_key(|span| span.start);
    let mut cursor = Cursor {
        sources,
        end: 0,
        placed: Vec::new(),
    };
    let line_end = |address| sources.rest_of_line(address).end;
    for declaration in declarations {
        // Only a `#define` lies outside every declaration.
        let [defines, inside] = [declaration.start, declaration.end].map(|end| {
            named
                .split_off(..named.partition_point(|it| it.address < end))
                .unwrap_or_default()
        });
        defines
            .iter()
            .for_each(|&it| cursor.add(it, it.address, line_end(it.address)));
        let end = line_end(declaration.end);
        let dropped = Named {
            item: Item::Dropped,
            member: None,
            address: declaration.start,
            has_braces: false,
        };
        if inside.iter().any(|it| it.has_braces) {
            // A constant inside a function goes before it, with the comment on its own line.
            for &it in inside.iter().filter(|it| !it.has_braces) {
                cursor.placed.push((
                    it,
                    Stretch {
                        start: it.address,
                        head: it.address,
                        end: line_end(it.address),
                    },
                ));
            }
            inside
                .iter()
                .filter(|it| it.has_braces)
                .for_each(|&it| cursor.add(it, declaration.start, end));
            continue;
        }
        let (&last, others) = inside.split_last().unwrap_or((&dropped, &[]));
        others
            .iter()
            .for_each(|&it| cursor.add(it, it.address, line_end(it.address)));
        cursor.add(last, last.address, end);
    }
    named
        .iter()
        .for_each(|&it| cursor.add(it, it.address, line_end(it.address)));
    cursor.placed
}

struct Cursor<'a> {
    sources: &'a SourceMap,
    /// Where the last stretch ended.
    end: u32,
    placed: Vec<(Named, Stretch)>,
}

impl Cursor<'_> {
    fn add(&mut self, named: Named, head: u32, end: u32) {
        let file = self
            .sources
            .file_around(Span::new(head, head))
            .unwrap_or_default();
        let (start, end) = (
            self.end.clamp(file.start, head.max(file.start)),
            end.clamp(head, file.end.max(head)),
        );
        self.placed.push((named, Stretch { start, head, end }));
        self.end = end;
    }
}
