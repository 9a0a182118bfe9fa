//! Gives everything a legal WGSL name: the author's own, unless it is reserved or already in scope.
//!
//! Invariant: no name shadows another that the module uses, so a declaration can move without capturing one.

use bumpalo::Bump;
use naga::common::wgsl::TryToWgsl;
use naga::{Expression, Function, Module, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Names<'a> {
    arena: &'a Bump,
    in_scope: FxHashSet<&'a str>,
    /// `in_scope`, in the order of declaration.
    stack: Vec<&'a str>,
    /// The last number put after each name, so that many clashes take linear time.
    suffixes: FxHashMap<&'a str, u32>,
    /// Each struct's name, and where its members start in `members`.
    pub types: Vec<(&'a str, usize)>,
    pub members: Vec<&'a str>,
    pub constants: Vec<&'a str>,
    pub globals: Vec<&'a str>,
    pub functions: Vec<&'a str>,
    pub arguments: Vec<&'a str>,
    /// Empty until declared, like `values`.
    pub locals: Vec<&'a str>,
    pub values: Vec<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(arena: &'a Bump, module: &'a Module) -> Self {
        let mut names = Self {
            arena,
            in_scope: FxHashSet::with_capacity_and_hasher(64, Default::default()),
            stack: Vec::with_capacity(64),
            suffixes: FxHashMap::default(),
            types: Vec::with_capacity(module.types.len()),
            members: Vec::new(),
            constants: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            arguments: Vec::new(),
            locals: Vec::new(),
            values: Vec::new(),
        };
        names.name_members(module);
        names.reserve_built_ins(module);
        names.in_scope.extend(module.entry_points.iter().map(|entry| entry.name.as_str()));
        let mut declare =
            |name: &'a Option<String>, fallback| names.declare(name.as_deref().unwrap_or(fallback));
        let functions = module.functions.iter().map(|(_, it)| declare(&it.name, "helper")).collect();
        let globals = module.global_variables.iter().map(|(_, it)| declare(&it.name, "global")).collect();
        let constants = module.constants.iter().map(|(_, it)| declare(&it.name, "constant")).collect();
        for (handle, ty) in module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }))
        {
            names.types[handle.index()].0 = names.declare(ty.name.as_deref().unwrap_or("Struct"));
        }
        Self { functions, globals, constants, ..names }
    }

    /// Each struct is a scope of its own, in which only keywords are taken.
    fn name_members(&mut self, module: &'a Module) {
        for (_, ty) in module.types.iter() {
            self.types.push(("", self.members.len()));
            if let TypeInner::Struct { members, .. } = &ty.inner {
                for member in members {
                    let name = self.declare_unless(member.name.as_deref().unwrap_or("member"), |_| false);
                    self.members.push(name);
                }
                self.leave(0);
                self.suffixes.clear();
            }
        }
    }

    /// `distance` and `step` are common names, and are free unless the module calls those functions.
    fn reserve_built_ins(&mut self, module: &Module) {
        let entries = module.entry_points.iter().map(|entry| &entry.function);
        for function in module.functions.iter().map(|(_, function)| function).chain(entries) {
            self.in_scope.extend(function.expressions.iter().filter_map(
                |(_, expression)| match expression {
                    Expression::Math { fun, .. } => fun.try_to_wgsl(),
                    _ => None,
                },
            ));
        }
    }

    /// Names the arguments, and gives the mark to [`leave`](Self::leave) by.
    pub fn enter_function(&mut self, function: &'a Function) -> usize {
        let mark = self.mark();
        self.suffixes.clear();
        self.arguments.clear();
        for argument in &function.arguments {
            let name = self.declare(argument.name.as_deref().unwrap_or("argument"));
            self.arguments.push(name);
        }
        self.locals.clear();
        self.locals.resize(function.local_variables.len(), "");
        self.values.clear();
        self.values.resize(function.expressions.len(), "");
        mark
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

    pub fn declare(&mut self, wanted: &'a str) -> &'a str {
        self.declare_unless(wanted, is_predeclared)
    }

    fn declare_unless(&mut self, wanted: &'a str, is_taken: fn(&str) -> bool) -> &'a str {
        let base = self.legal(wanted);
        let mut name = base;
        if is_reserved(base) || is_taken(base) {
            name = bumpalo::format!(in self.arena, "{}_", base).into_bump_str();
        }
        while !self.in_scope.insert(name) {
            let suffix = self.suffixes.entry(base).or_insert(0);
            *suffix += 1;
            name = bumpalo::format!(in self.arena, "{}_{}", base, *suffix).into_bump_str();
        }
        self.stack.push(name);
        name
    }

    /// Names from a binary can hold anything. Each run of other characters becomes an underscore.
    fn legal(&self, name: &'a str) -> &'a str {
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let starts_well =
            |name: &str| !matches!(name.as_bytes(), [] | [b'_'] | [b'_', b'_', ..] | [b'0'..=b'9', ..]);
        if name.chars().all(is_word) && starts_well(name) {
            return name;
        }
        let words: Vec<_> = name.split(|letter| !is_word(letter)).filter(|word| !word.is_empty()).collect();
        let joined = words.join("_");
        self.arena.alloc_str(&if starts_well(&joined) { joined } else { format!("n{joined}") })
    }
}

/// The types, address spaces and functions, other than mathematical ones, that the printer may write.
fn is_predeclared(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4']
            | [b'v', b'e', b'c', b'2'..=b'4', b'f' | b'i' | b'u']
            | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', b'f']
    ) || matches!(name, "f32" | "i32" | "u32" | "bool" | "array" | "ptr" | "function" | "private" | "uniform")
        || matches!(name, "select" | "all" | "any" | "bitcast" | "dpdx" | "dpdy" | "fwidth")
        || matches!(name, "sampler" | "sampler_comparison")
        || name.strip_prefix("texture").is_some_and(|rest| {
            matches!(
                rest,
                "_2d" | "_3d" | "_cube" | "_depth_2d" | "_depth_cube" | "Load" | "Dimensions" | "NumLevels"
            ) || matches!(
                rest.strip_prefix("Sample"),
                Some("" | "Level" | "Bias" | "Grad" | "Compare" | "CompareLevel")
            )
        })
}

/// The keywords and reserved words of the WGSL specification.
#[rustfmt::skip]
pub(super) fn is_reserved(name: &str) -> bool {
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
