//! Prints legal IR as WGSL that reads like source code.

mod expression;
mod names;
mod statement;
mod types;

use std::fmt::{Display, Write};

use bumpalo::Bump;
use fxport_ir::effect::Stage;
use fxport_ir::{Direction, Function, Global, Id, Module, Storage, Struct, Type};
use fxport_opt::{Buffer, Listing, ResourceSlot};

use self::names::Names;
use super::layout::Layouts;

/// Prints all that a listing names.
pub fn print(module: &Module, listing: &Listing) -> String {
    let arena = Bump::new();
    let mut printer = Printer {
        module,
        function: &Function::new("", Type::Void, Default::default()),
        text: String::with_capacity(4096),
        names: Names::new(&arena, module, listing),
        layouts: Layouts::new(module),
        indent: 0,
    };
    if listing.takes_gradients {
        // Direct3D 9 samples textures and takes derivatives under any control flow.
        printer.put("diagnostic(off, derivative_uniformity);\n\n");
    }
    listing.structs.iter().for_each(|&id| printer.structure(id));
    listing.buffers.iter().for_each(|buffer| printer.buffer(buffer));
    listing.textures.iter().for_each(|&(id, slot)| printer.texture(id, slot));
    printer.end_paragraph();
    listing.globals.iter().for_each(|&id| printer.global(id));
    for &(id, stage) in &listing.functions {
        printer.end_paragraph();
        printer.function(id, stage);
    }
    printer.text
}

struct Printer<'a> {
    module: &'a Module,
    /// The function being printed.
    function: &'a Function,
    text: String,
    names: Names<'a>,
    layouts: Layouts<'a>,
    indent: usize,
}

/// A signature longer than this has an argument a line.
const LINE_LENGTH: usize = 100;

impl Printer<'_> {
    fn put(&mut self, text: &str) {
        self.text.push_str(text);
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
        self.display(format_args!("struct {} {{\n", self.names.structure(id)));
        for (index, (member, offset)) in members.iter().zip(self.layouts.members(id).0).enumerate() {
            self.put("    ");
            self.binding(&member.binding, true);
            let starts_rows = index == 0 && self.module.structs[id].in_rows;
            self.member(self.names.member(id, index), member.ty, offset, starts_rows, &mut end);
        }
        self.put(if members.is_empty() { "    unused: f32,\n}\n\n" } else { "}\n\n" });
    }

    /// `end` is where the member before ends. A member that WGSL would put before `offset` starts a row.
    fn member(&mut self, name: &str, ty: Type, offset: u32, aligns_struct: bool, end: &mut u32) {
        let layout = self.layouts.of(ty);
        // naga overlooks an alignment that a struct has only from an attribute on its member.
        let sure_alignment = if ty.numeric().is_some() { layout.alignment } else { 4 };
        if end.next_multiple_of(sure_alignment) < offset || aligns_struct && layout.alignment < 16 {
            self.put("@align(16) ");
        }
        *end = offset + layout.size;
        self.put(name);
        self.put(": ");
        self.ty(ty);
        self.put(",\n");
    }

    fn slot(&mut self, ResourceSlot { group, binding }: ResourceSlot) {
        self.display(format_args!("@group({group}) @binding({binding}) var"));
    }

    fn buffer(&mut self, buffer: &Buffer) {
        let ([name, type_name], mut end) = (self.names.buffer(buffer), 0);
        self.display(format_args!("struct {type_name} {{\n"));
        for &(id, offset) in &buffer.members {
            self.put("    ");
            self.member(self.names.global(id).name, self.module.globals[id].ty, offset, false, &mut end);
        }
        self.put("}\n\n");
        self.slot(buffer.slot);
        self.display(format_args!("<uniform> {name}: {type_name};\n"));
    }

    fn texture(&mut self, id: Id<Global>, slot: ResourceSlot) {
        let (names, [texture, sampler]) = (self.names.global(id), types::texture(self.module.globals[id].ty));
        self.slot(slot);
        self.display(format_args!(" {}: {texture};\n", names.owner));
        self.slot(ResourceSlot { binding: slot.binding + 1, ..slot });
        self.display(format_args!(" {}: {sampler};\n", names.name));
    }

    fn global(&mut self, id: Id<Global>) {
        let global = &self.module.globals[id];
        let (keyword, value) = match &global.storage {
            Storage::Constant(value) => ("const ", Some(&value[..])),
            Storage::Static(value) => ("var<private> ", value.and_then(|value| self.module.constant(value))),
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
            self.constant(global.ty, value);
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
        if self.text.len() - start > LINE_LENGTH || stage.is_some() && self.function.arguments.len() > 1 {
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
        for (index, (argument, local)) in function.signature().enumerate() {
            self.put(if is_tall {
                "    "
            } else if index > 0 {
                ", "
            } else {
                ""
            });
            self.binding(&argument.binding, false);
            self.put(self.names.local(argument.local));
            let is_pointer = argument.direction != Direction::In;
            self.put(if is_pointer { ": ptr<function, " } else { ": " });
            self.ty(local.ty);
            self.put(if is_pointer { ">" } else { "" });
            self.put(if is_tall { ",\n" } else { "" });
        }
        self.put(") ");
        if function.result != Type::Void {
            self.put("-> ");
            self.binding(&function.result_binding, true);
            self.ty(function.result);
            self.put(" ");
        }
    }
}
