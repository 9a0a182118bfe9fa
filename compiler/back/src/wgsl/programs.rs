//! Prints an effect's programs, a module each. Half of their text repeats, so what has been printed is copied.
//!
//! Invariant: a module's text does not depend on those that were printed before it.

use bumpalo::Bump;
use fxport_ir::effect::Stage;
use fxport_ir::{Function, Id, Module, Struct, Type};
use fxport_opt::Listing;
use rustc_hash::FxHashMap;

use super::Printer;

/// Past this much kept text and names, each further program is printed by itself.
const MAX_KEPT_BYTES: usize = 4 << 20;

/// Prints all that a listing names.
pub fn print(module: &Module, listing: &Listing) -> String {
    with_printer(module, 1, |print| print(listing))
}

/// Gives `work` a function that does what [`print()`] does, for `count` listings.
pub fn with_printer<T>(
    module: &Module,
    count: usize,
    work: impl FnOnce(&mut dyn FnMut(&Listing) -> String) -> T,
) -> T {
    let (arena, no_function) = (
        Bump::new(),
        Function::new("", Type::Void, Default::default()),
    );
    let mut programs = Programs {
        arena: &arena,
        printer: Printer::new(&arena, module, &no_function),
        printed: (count > 1).then(FxHashMap::default),
    };
    work(
        &mut |listing| match arena.allocated_bytes() < MAX_KEPT_BYTES {
            true => programs.print(listing),
            false => print(module, listing),
        },
    )
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Struct(Id<Struct>),
    Function(Id<Function>, Option<Stage>),
}

struct Printed<'a> {
    text: &'a str,
    /// The names that were tried for its locals, each with whether the module had taken it.
    tried: &'a [(&'a str, bool)],
}

struct Programs<'a> {
    arena: &'a Bump,
    printer: Printer<'a>,
    /// Absent if there is only one program.
    printed: Option<FxHashMap<Item, Printed<'a>>>,
}

impl Programs<'_> {
    fn print(&mut self, listing: &Listing) -> String {
        let printer = &mut self.printer;
        if printer.names.enter_listing(printer.module, listing) {
            self.printed.iter_mut().for_each(FxHashMap::clear);
        }
        printer.text.reserve(8192);
        printer.directives(listing);
        for &id in &listing.structs {
            self.item(Item::Struct(id));
            self.printer.end_paragraph();
        }
        let printer = &mut self.printer;
        for buffer in &listing.buffers {
            printer.buffer(buffer);
        }
        for &(id, slot) in &listing.textures {
            printer.texture(id, slot);
            printer.sampler(id, slot);
        }
        printer.end_paragraph();
        listing.globals.iter().for_each(|&id| printer.global(id));
        for &(id, stage) in &listing.functions {
            self.printer.end_paragraph();
            self.item(Item::Function(id, stage));
        }
        // A copy has no spare room, which thousands of programs would add up.
        let text = self.printer.text.clone();
        self.printer.text.clear();
        text
    }

    fn item(&mut self, item: Item) {
        let printer = &mut self.printer;
        let is_current = |known: &&Printed| {
            let mut tried = known.tried.iter();
            tried.all(|&(name, was_taken)| printer.names.is_taken(name) == was_taken)
        };
        let known = self.printed.as_ref().and_then(|all| all.get(&item));
        if let Some(known) = known.filter(is_current) {
            return printer.put(known.text);
        }
        let start = printer.text.len();
        let tried = match item {
            Item::Struct(id) => {
                printer.structure(id);
                &[]
            }
            Item::Function(id, stage) => {
                printer.function(id, stage);
                printer.names.tried()
            }
        };
        if let Some(all) = &mut self.printed {
            let with_answer = |&name| (name, printer.names.is_taken(name));
            let printed = Printed {
                text: self.arena.alloc_str(&printer.text[start..]),
                tried: self
                    .arena
                    .alloc_slice_fill_iter(tried.iter().map(with_answer)),
            };
            all.insert(item, printed);
        }
    }
}
