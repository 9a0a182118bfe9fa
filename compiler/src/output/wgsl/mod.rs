//! Prints a validated naga module as WGSL that reads like source code.
//!
//! It covers what `lower` emits: graphics stages on `f32`, `i32`, `u32` and `bool`. For each function,
//! [`outline`] numbers the statements, [`plan`] decides which values get a name and where variables are
//! declared, and [`statement`] and [`expression`] write the text.

mod expression;
mod names;
mod outline;
mod plan;
mod statement;
#[cfg(test)]
mod tests;
mod types;

use std::fmt::{Debug, Display, Write};

use bumpalo::Bump;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Expression, Function, Handle, Module, ShaderStage, TypeInner};

use self::names::Names;
use self::outline::Outline;
use self::plan::{Effects, Plan};

/// Fails with a description of the first thing that lies outside the subset.
pub(super) fn print(module: &Module, info: &ModuleInfo) -> Result<String, String> {
    let arena = Bump::new();
    let mut printer = Printer {
        module,
        text: String::with_capacity(4096),
        names: Names::new(&arena, module),
        function: None,
        outline: Outline::default(),
        plan: Plan::default(),
        effects: Vec::with_capacity(module.functions.len()),
        indent: 0,
        unsupported: None,
    };
    printer.structs();
    printer.globals();
    for (handle, function) in module.functions.iter() {
        printer.function(printer.names.functions[handle.index()], function, &info[handle]);
    }
    for (index, entry) in module.entry_points.iter().enumerate() {
        match entry.stage {
            ShaderStage::Vertex => printer.put("@vertex\n"),
            ShaderStage::Fragment => printer.put("@fragment\n"),
            other => printer.refuse(other),
        }
        printer.function(&entry.name, &entry.function, info.get_entry_point(index));
    }
    printer.text.pop();
    if printer.effects.iter().any(|effects| effects.differentiates) {
        // Direct3D 9 samples textures and takes derivatives under any control flow.
        printer.text.insert_str(0, "diagnostic(off, derivative_uniformity);\n\n");
    }
    printer.unsupported.map_or(Ok(printer.text), Err)
}

struct Printer<'a> {
    module: &'a Module,
    text: String,
    names: Names<'a>,
    /// The function being written, which `outline` and `plan` describe.
    function: Option<(&'a Function, &'a FunctionInfo)>,
    outline: Outline<'a>,
    plan: Plan,
    /// Of each function written so far. Callees come before their callers.
    effects: Vec<Effects>,
    indent: usize,
    unsupported: Option<String>,
}

impl<'a> Printer<'a> {
    fn globals(&mut self) {
        let module = self.module;
        for (handle, constant) in module.constants.iter() {
            self.put_all(["const ", self.names.constants[handle.index()]]);
            // A bare literal would stay abstract, and be computed with more precision than an `f32` has.
            if matches!(module.types[constant.ty].inner, TypeInner::Scalar(_)) {
                self.annotation(constant.ty);
            }
            self.initializer(Some(constant.init));
        }
        if !module.constants.is_empty() {
            self.put("\n");
        }
        for (handle, global) in module.global_variables.iter() {
            if let Some(naga::ResourceBinding { group, binding }) = global.binding {
                self.display(format_args!("@group({group}) @binding({binding}) "));
            }
            match global.space {
                AddressSpace::Uniform => self.put("var<uniform> "),
                AddressSpace::Private => self.put("var<private> "),
                AddressSpace::Handle => self.put("var "),
                other => self.refuse(other),
            }
            self.put(self.names.globals[handle.index()]);
            self.annotation(global.ty);
            self.initializer(global.init);
        }
        if !module.global_variables.is_empty() {
            self.put("\n");
        }
    }

    /// Ends a declaration.
    fn initializer(&mut self, value: Option<Handle<Expression>>) {
        if let Some(value) = value {
            self.put(" = ");
            self.value(value);
        }
        self.put(";\n");
    }

    fn function(&mut self, name: &str, function: &'a Function, info: &'a FunctionInfo) {
        self.function = Some((function, info));
        self.outline.read(function);
        let effects = self.plan.make(self.module, function, info, &self.outline, &self.effects);
        self.effects.push(effects);
        let outer = self.names.enter_function(function);
        self.put_all(["fn ", name, "("]);
        let stacked = function.arguments.len() > 1 && function.arguments[0].binding.is_some();
        for (index, argument) in function.arguments.iter().enumerate() {
            self.put(if stacked {
                "\n    "
            } else if index > 0 {
                ", "
            } else {
                ""
            });
            self.binding(argument.binding.as_ref());
            self.put(self.names.arguments[index]);
            self.annotation(argument.ty);
            self.put(if stacked { "," } else { "" });
        }
        self.put(if stacked { "\n)" } else { ")" });
        if let Some(result) = &function.result {
            self.put(" -> ");
            self.binding(result.binding.as_ref());
            self.type_name(result.ty);
        }
        self.braces(self.outline.body());
        self.put("\n\n");
        self.names.leave(outer);
    }

    fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn put_all<const N: usize>(&mut self, texts: [&str; N]) {
        self.text.extend(texts);
    }

    fn display(&mut self, value: impl Display) {
        write!(self.text, "{value}").expect("a string takes any text");
    }

    fn refuse(&mut self, what: impl Debug) {
        self.unsupported.get_or_insert_with(|| format!("cannot print {what:?}"));
    }
}
