//! Prints legal IR as WGSL that reads like source code.

mod expression;
mod names;
mod port;
mod programs;
mod statement;
mod types;

use std::fmt::{Display, Write};

use bumpalo::Bump;
use fxport_ir::effect::Stage;
use fxport_ir::source::Span;
use fxport_ir::{Argument, Direction, Function, Global, Id, Module, Object, Storage, Struct, Type};
use fxport_opt::{Buffer, Listing, ResourceSlot};

use self::names::Names;
pub use self::port::{Port, PortBuffer, PortProgram, PortTexture, port};
pub use self::programs::{print, with_printer};
use super::layout::Layouts;

struct Printer<'a> {
    module: &'a Module,
    /// The function being printed.
    function: &'a Function,
    text: String,
    names: Names<'a>,
    layouts: Layouts<'a>,
    indent: usize,
    /// Present for a port.
    author: Option<port::Author<'a>>,
}

/// A signature longer than this has an argument a line, and a port breaks any such line.
const LINE_LENGTH: usize = 100;

impl<'a> Printer<'a> {
    fn new(arena: &'a Bump, module: &'a Module, function: &'a Function) -> Self {
        Self {
            module,
            function,
            text: String::new(),
            names: Names::new(arena),
            layouts: Layouts::new(module),
            indent: 0,
            author: None,
        }
    }

    fn directives(&mut self, listing: &Listing) {
        if listing.takes_gradients {
            // Direct3D 9 samples textures and takes derivatives under any control flow.
            self.put("diagnostic(off, derivative_uniformity);\n\n");
        }
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    #[inline(always)]
    fn put_all<const N: usize>(&mut self, parts: [&str; N]) {
        for part in parts {
            self.put(part);
        }
    }

    fn display(&mut self, value: impl Display) {
        write!(self.text, "{value}").expect("a string takes any text");
    }

    fn start_line(&mut self) {
        (0..self.indent).for_each(|_| self.put("    "));
    }

    fn end_paragraph(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.put("\n");
        }
    }

    /// Prints items with commas between them.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.put(if index == 0 { "" } else { ", " });
            print(self, item);
        }
    }

    fn structure(&mut self, id: Id<Struct>) {
        let (members, mut end) = (&self.module.structs[id].members, 0);
        self.put_all(["struct ", self.names.structure(id), " {\n"]);
        self.indent = 1;
        for (index, (member, offset)) in members.iter().zip(self.layouts.members(id).0).enumerate()
        {
            self.listed(member.span, |printer| {
                printer.start_line();
                printer.binding(&member.binding, true);
                let starts_rows = index == 0 && printer.module.structs[id].in_rows;
                printer.member(
                    printer.names.member(id, index),
                    (member.ty, member.span),
                    offset,
                    starts_rows,
                    &mut end,
                );
            });
        }
        self.indent = 0;
        self.put(if members.is_empty() {
            "    unused: f32,\n}\n"
        } else {
            "}\n"
        });
    }

    /// `end` is where the member before ends. A member that WGSL would put before `offset` starts a row.
    fn member(
        &mut self,
        name: &str,
        (ty, span): (Type, Span),
        offset: u32,
        aligns_struct: bool,
        end: &mut u32,
    ) {
        let layout = self.layouts.of(ty);
        // naga overlooks an alignment that a struct has only from an attribute on its member.
        let element = if let Type::Array(_) = ty {
            self.module.part(ty, 0)
        } else {
            ty
        };
        let sure_alignment = if element.numeric().is_some() {
            layout.alignment
        } else {
            4
        };
        if end.next_multiple_of(sure_alignment) < offset || aligns_struct && layout.alignment < 16 {
            self.put("@align(16) ");
        }
        *end = offset + layout.size;
        self.put(name);
        self.put(": ");
        self.declared_type(ty, span);
        self.put(",\n");
    }

    fn slot(&mut self, ResourceSlot { group, binding }: ResourceSlot) {
        self.put("@group(");
        self.whole_number(group.into());
        self.put(") @binding(");
        self.whole_number(binding.into());
        self.put(") var");
    }

    fn buffer(&mut self, buffer: &Buffer) {
        let ([name, type_name], mut end) = (self.names.buffer(buffer), 0);
        self.put_all(["struct ", type_name, " {\n"]);
        self.indent = 1;
        for &(id, offset) in &buffer.members {
            self.uniform(id, |printer| {
                printer.start_line();
                printer.member(
                    printer.names.global(id).name,
                    (
                        printer.module.globals[id].ty,
                        printer.module.globals[id].span,
                    ),
                    offset,
                    false,
                    &mut end,
                );
            });
        }
        self.indent = 0;
        self.put("}\n\n");
        self.slot(buffer.slot);
        self.put_all(["<uniform> ", name, ": ", type_name, ";\n"]);
    }

    fn texture(&mut self, id: Id<Global>, slot: ResourceSlot) {
        self.slot(slot);
        self.put_all([
            " ",
            self.names.global(id).owner,
            ": ",
            types::texture(self.module.globals[id].ty)[0],
            ";\n",
        ]);
    }

    /// `slot` is that of its texture.
    fn sampler(&mut self, id: Id<Global>, slot: ResourceSlot) {
        self.slot(ResourceSlot {
            binding: slot.binding + 1,
            ..slot
        });
        self.put_all([
            " ",
            self.names.global(id).name,
            ": ",
            types::texture(self.module.globals[id].ty)[1],
            ";\n",
        ]);
    }

    fn global(&mut self, id: Id<Global>) {
        let global = &self.module.globals[id];
        let (keyword, value) = match &global.storage {
            Storage::Constant(value) => ("const ", Some(&value[..])),
            Storage::Static(value) => (
                "var<private> ",
                value.and_then(|value| self.module.constant(value)),
            ),
            _ => return,
        };
        self.put(keyword);
        self.put(self.names.global(id).name);
        // A bare number has no type of its own in WGSL.
        if value.is_none() || global.ty.shape().components() == 1 && global.ty.numeric().is_some() {
            self.put(": ");
            self.ty(global.ty);
        }
        if let Some(value) = value {
            self.put(" = ");
            match self.initializer(id) {
                Some(written) => self.expression(written),
                None => self.constant(global.ty, value),
            }
        }
        self.put(";\n");
    }

    fn function(&mut self, id: Id<Function>, stage: Option<Stage>) {
        self.function = &self.module.functions[id];
        let outer = self.names.enter_function(self.function);
        self.put(match stage {
            Some(Stage::Vertex) => "@vertex\n",
            Some(Stage::Pixel) => "@fragment\n",
            None => "",
        });
        let start = self.text.len();
        self.signature(id, false);
        let is_crowded = stage.is_some() && self.function.arguments.len() > 1;
        if self.text.len() - start > LINE_LENGTH
            || is_crowded
            || self.has_commented_arguments(self.function)
        {
            self.text.truncate(start);
            self.signature(id, true);
        }
        self.braces(&self.function.body);
        self.put("\n");
        self.names.leave(outer);
    }

    fn signature(&mut self, id: Id<Function>, is_tall: bool) {
        let function = self.function;
        self.put("fn ");
        self.put(self.names.function(id));
        self.put(if is_tall { "(\n" } else { "(" });
        let has_comments = is_tall && self.has_commented_arguments(function);
        self.indent = usize::from(is_tall);
        for (index, argument) in function.arguments.iter().enumerate() {
            let span = if has_comments {
                function.locals[argument.local].span
            } else {
                Span::NONE
            };
            self.listed(span, |printer| {
                printer.put(if is_tall {
                    "    "
                } else if index > 0 {
                    ", "
                } else {
                    ""
                });
                printer.argument_declaration(argument);
                printer.put(if is_tall { ",\n" } else { "" });
            });
        }
        self.indent = 0;
        self.put(") ");
        if function.result != Type::Void {
            self.put("-> ");
            self.binding(&function.result_binding, true);
            self.ty(function.result);
            self.put(" ");
        }
    }

    fn argument_declaration(&mut self, argument: &Argument) {
        let (name, ty) = (
            self.names.local(argument.local),
            self.function.locals[argument.local].ty,
        );
        if let Type::Object(Object::Bound { .. }) = ty {
            let [texture, sampler] = types::texture(ty);
            return self.put_all([
                self.names.texture_of(argument.local),
                ": ",
                texture,
                ", ",
                name,
                ": ",
                sampler,
            ]);
        }
        let is_pointer = argument.direction != Direction::In;
        self.binding(&argument.binding, false);
        self.put_all([name, if is_pointer { ": ptr<function, " } else { ": " }]);
        self.ty(ty);
        self.put(if is_pointer { ">" } else { "" });
    }
}
