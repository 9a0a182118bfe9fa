//! Gives everything a legal WGSL name: the author's own, unless it is reserved or already in scope.
//!
//! Invariant: no name shadows another that the module uses, so a declaration can move without capturing one.

use std::hash::Hash;

use bumpalo::Bump;
use fxport_ir::{Direction, Function, Global, Id, Local, Module, Storage, Struct, Type};
use fxport_opt::{Buffer, Listing};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::built_ins;

pub(super) struct Names<'a> {
    arena: &'a Bump,
    in_scope: FxHashSet<&'a str>,
    /// `in_scope`, in the order of declaration.
    stack: Vec<&'a str>,
    /// The last number put after each name, so that many clashes take linear time.
    suffixes: FxHashMap<&'a str, u32>,
    structs: FxHashMap<Id<Struct>, &'a str>,
    members: FxHashMap<Id<Struct>, &'a [&'a str]>,
    /// The names of each buffer and of its type.
    buffers: FxHashMap<&'static str, [&'a str; 2]>,
    globals: FxHashMap<Id<Global>, GlobalNames<'a>>,
    functions: FxHashMap<Id<Function>, &'a str>,
    /// For the function being printed: each local's name, which is empty until it is declared, and whether it is a pointer.
    locals: Vec<(&'a str, bool)>,
    /// The name of the texture that comes with each of its sampler arguments.
    textures: FxHashMap<Id<Local>, &'a str>,
    tried: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct GlobalNames<'a> {
    pub name: &'a str,
    /// A uniform's buffer, or a sampler's texture. Otherwise it is empty.
    pub owner: &'a str,
}

impl<'a> Names<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let (suffixes, structs, members, buffers, locals, textures) = Default::default();
        Self {
            arena,
            in_scope: FxHashSet::with_capacity_and_hasher(64, Default::default()),
            stack: Vec::with_capacity(64),
            suffixes,
            structs,
            members,
            buffers,
            globals: FxHashMap::with_capacity_and_hasher(24, Default::default()),
            functions: FxHashMap::with_capacity_and_hasher(12, Default::default()),
            locals,
            textures,
            tried: Vec::with_capacity(64),
        }
    }

    /// Names all that a listing declares. Says whether that has renamed anything of an earlier listing.
    pub fn enter_listing(&mut self, module: &'a Module, listing: &Listing) -> bool {
        self.in_scope.clear();
        self.stack.clear();
        self.suffixes.clear();
        for &id in &listing.structs {
            if !self.members.contains_key(&id) {
                let wanted = module.structs[id].members.iter();
                let members = self.name_members(wanted.map(|member| &*member.name));
                self.members.insert(id, members);
            }
        }
        let of_buffer = |buffer: &Buffer| {
            let members = buffer.members.iter();
            self.name_members(members.map(|&(id, _)| &*module.globals[id].name))
        };
        let uniforms: Vec<_> = listing.buffers.iter().map(of_buffer).collect();
        // `distance` and `step` are common names, and are free unless the module calls those functions.
        self.in_scope
            .extend(listing.built_ins.iter().map(|&math| built_ins::of(math).0));
        // Entry points come last, and must keep their names.
        let first_entry = listing
            .functions
            .partition_point(|(_, stage)| stage.is_none());
        let (others, entries) = listing.functions.split_at(first_entry);
        let mut has_renamed = false;
        for &(id, _) in entries.iter().chain(others) {
            let name = self.declare(&module.functions[id].name);
            has_renamed |= rename(&mut self.functions, id, name);
        }
        for (buffer, members) in listing.buffers.iter().zip(uniforms) {
            let own @ [owner, _] = [buffer.name, buffer.type_name].map(|name| self.declare(name));
            self.buffers.insert(buffer.name, own);
            for (&(id, _), name) in buffer.members.iter().zip(members) {
                has_renamed |= rename(&mut self.globals, id, GlobalNames { name, owner });
            }
        }
        let textures = listing.textures.iter().map(|(id, _)| id);
        for &id in textures.chain(&listing.globals) {
            let global = &module.globals[id];
            let owner = match &global.storage {
                Storage::Texture(texture) => self.declare(texture),
                _ => "",
            };
            let name = self.declare(&global.name);
            has_renamed |= rename(&mut self.globals, id, GlobalNames { name, owner });
        }
        for &id in &listing.structs {
            let name = self.declare(match &*module.structs[id].name {
                "" => "Anonymous",
                name => name,
            });
            has_renamed |= rename(&mut self.structs, id, name);
        }
        has_renamed
    }

    /// The names that were tried for the last function's locals. Which of them are [taken](Self::is_taken) outside it
    /// is all that its locals' names depend on.
    pub fn tried(&self) -> &[&'a str] {
        &self.tried
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.in_scope.contains(name)
    }

    /// Each struct is a scope of its own, in which only keywords are taken.
    fn name_members(&mut self, wanted: impl ExactSizeIterator<Item = &'a str>) -> &'a [&'a str] {
        let names = self
            .arena
            .alloc_slice_fill_iter(wanted.map(|name| self.declare_unless(name, |_| false)));
        self.leave(0);
        self.suffixes.clear();
        names
    }

    pub fn structure(&self, id: Id<Struct>) -> &'a str {
        self.structs[&id]
    }

    pub fn member(&self, owner: Id<Struct>, index: usize) -> &'a str {
        self.members[&owner][index]
    }

    pub fn buffer(&self, buffer: &Buffer) -> [&'a str; 2] {
        self.buffers[buffer.name]
    }

    pub fn global(&self, id: Id<Global>) -> GlobalNames<'a> {
        self.globals[&id]
    }

    pub fn function(&self, id: Id<Function>) -> &'a str {
        self.functions[&id]
    }

    pub fn local(&self, id: Id<Local>) -> &'a str {
        self.locals[id.index()].0
    }

    pub fn texture_of(&self, sampler: Id<Local>) -> &'a str {
        self.textures[&sampler]
    }

    pub fn is_pointer(&self, id: Id<Local>) -> bool {
        self.locals[id.index()].1
    }

    /// Names the arguments, and gives the mark to [`leave`](Self::leave) by.
    pub fn enter_function(&mut self, function: &'a Function) -> usize {
        let mark = self.mark();
        self.suffixes.clear();
        self.tried.clear();
        self.locals.clear();
        self.locals.resize(function.locals.len(), ("", false));
        for (argument, local) in function.signature() {
            self.locals[argument.local.index()] = (
                self.declare(&local.name),
                argument.direction != Direction::In,
            );
            if let Type::Object(_) = local.ty {
                let name = self.declare(
                    bumpalo::format!(in self.arena, "{}_texture", local.name).into_bump_str(),
                );
                self.textures.insert(argument.local, name);
            }
        }
        mark
    }

    pub fn declare_local(&mut self, id: Id<Local>, wanted: &'a str) -> &'a str {
        self.locals[id.index()].0 = self.declare(wanted);
        self.local(id)
    }

    pub fn mark(&self) -> usize {
        self.stack.len()
    }

    /// Frees the names declared since `mark`.
    pub fn leave(&mut self, mark: usize) {
        for name in self.stack.drain(mark..) {
            self.in_scope.remove(name);
        }
    }

    fn declare(&mut self, wanted: &'a str) -> &'a str {
        self.declare_unless(wanted, is_predeclared)
    }

    fn declare_unless(&mut self, wanted: &'a str, is_taken: fn(&str) -> bool) -> &'a str {
        let base = self.legal(wanted);
        let mut name = base;
        if is_reserved(base) || is_taken(base) {
            name = bumpalo::format!(in self.arena, "{}_", base).into_bump_str();
        }
        while !self.in_scope.insert(name) {
            self.tried.push(name);
            let suffix = self.suffixes.entry(base).or_insert(0);
            *suffix += 1;
            name = bumpalo::format!(in self.arena, "{}_{}", base, *suffix).into_bump_str();
        }
        self.tried.push(name);
        self.stack.push(name);
        name
    }

    /// Names from a binary can hold anything. Each run of other characters becomes an underscore.
    fn legal(&self, name: &'a str) -> &'a str {
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let starts_well = |name: &str| {
            !matches!(
                name.as_bytes(),
                [] | [b'_'] | [b'_', b'_', ..] | [b'0'..=b'9', ..]
            )
        };
        if name.bytes().all(|byte| is_word(byte.into())) && starts_well(name) {
            return name;
        }
        let words: Vec<_> = name
            .split(|letter| !is_word(letter))
            .filter(|word| !word.is_empty())
            .collect();
        let joined = words.join("_");
        self.arena.alloc_str(&if starts_well(&joined) {
            joined
        } else {
            format!("n{joined}")
        })
    }
}

/// Gives something a name, and says whether it had another.
fn rename<K: Hash + Eq, N: Copy + PartialEq>(names: &mut FxHashMap<K, N>, id: K, name: N) -> bool {
    names.insert(id, name).is_some_and(|old| old != name)
}

/// The types, address spaces and functions, other than mathematical ones, that the printer may write.
fn is_predeclared(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4']
            | [b'v', b'e', b'c', b'2'..=b'4', b'f' | b'i' | b'u']
            | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', b'f']
    ) || matches!(
        name,
        "f32" | "i32" | "u32" | "bool" | "array" | "ptr" | "function" | "private" | "uniform"
    ) || matches!(
        name,
        "select" | "all" | "any" | "bitcast" | "dpdx" | "dpdy" | "fwidth"
    ) || matches!(name, "sampler" | "sampler_comparison")
        || name.strip_prefix("texture").is_some_and(|rest| {
            matches!(
                rest,
                "_2d"
                    | "_3d"
                    | "_cube"
                    | "_depth_2d"
                    | "_depth_cube"
                    | "Load"
                    | "Dimensions"
                    | "NumLevels"
            ) || matches!(
                rest.strip_prefix("Sample"),
                Some("" | "Level" | "Bias" | "Grad" | "Compare" | "CompareLevel")
            )
        })
}

/// The keywords and reserved words of the WGSL specification.
#[rustfmt::skip]
fn is_reserved(name: &str) -> bool {
    matches!(
        name,
        "NULL" | "Self" | "abstract" | "active" | "alias" | "alignas" | "alignof" | "as" | "asm"
        | "asm_fragment" | "async" | "attribute" | "auto" | "await" | "become" | "break" | "case"
        | "cast" | "catch" | "class" | "co_await" | "co_return" | "co_yield" | "coherent"
        | "column_major" | "common" | "compile" | "compile_fragment" | "concept" | "const"
        | "const_assert" | "const_cast" | "consteval" | "constexpr" | "constinit" | "continue"
        | "continuing" | "crate" | "debugger" | "decltype" | "default" | "delete" | "demote"
        | "demote_to_helper" | "diagnostic" | "discard" | "do" | "dynamic_cast" | "else" | "enable"
        | "enum" | "explicit" | "export" | "extends" | "extern" | "external" | "fallthrough"
        | "false" | "filter" | "final" | "finally" | "fn" | "for" | "friend" | "from" | "fxgroup"
        | "get" | "goto" | "groupshared" | "highp" | "if" | "impl" | "implements" | "import"
        | "inline" | "instanceof" | "interface" | "layout" | "let" | "loop" | "lowp" | "macro"
        | "macro_rules" | "match" | "mediump" | "meta" | "mod" | "module" | "move" | "mut"
        | "mutable" | "namespace" | "new" | "nil" | "noexcept" | "noinline" | "nointerpolation"
        | "non_coherent" | "noncoherent" | "noperspective" | "null" | "nullptr" | "of" | "operator"
        | "override" | "package" | "packoffset" | "partition" | "pass" | "patch" | "pixelfragment"
        | "precise" | "precision" | "premerge" | "priv" | "protected" | "pub" | "public"
        | "readonly" | "ref" | "regardless" | "register" | "reinterpret_cast" | "require"
        | "requires" | "resource" | "restrict" | "return" | "self" | "set" | "shared" | "sizeof"
        | "smooth" | "snorm" | "static" | "static_assert" | "static_cast" | "std" | "struct"
        | "subroutine" | "super" | "switch" | "target" | "template" | "this" | "thread_local"
        | "throw" | "trait" | "true" | "try" | "type" | "typedef" | "typeid" | "typename" | "typeof"
        | "union" | "unless" | "unorm" | "unsafe" | "unsized" | "use" | "using" | "var" | "varying"
        | "virtual" | "volatile" | "wgsl" | "where" | "while" | "with" | "writeonly" | "yield"
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_word_that_naga_reserves_is_avoided() {
        assert!(
            naga::keywords::wgsl::RESERVED
                .iter()
                .all(|word| super::is_reserved(word))
        );
    }
}
