//! Shows the compiler's IR, before the middle end or in the midst of it.

use std::cell::RefCell;
use std::rc::Rc;

use fxport_ir::diagnostic::{Diagnostics, Report};
use fxport_ir::print::{IrText, print_effect};
use fxport_opt::{Observer, PASS_NAMES};

use crate::compile::CompiledEffect;
use crate::output::{TranslateOptions, translate_observed};

/// The compiler's passes that [`print_ir_after`] takes, in the order in which they run.
pub const IR_PASSES: &[&str] = &PASS_NAMES;

/// Prints an effect as the compiler understood it: like HLSL, with every conversion written out.
///
/// The text is for people to read, and its layout may change.
///
/// ```
/// use fxport_compiler::{Options, compile, print_ir};
///
/// let source = "float3 Grey(int level) { return level; } technique T { pass P {} }";
/// assert!(print_ir(&compile("grey.fx", source, &Options::new())?).contains("return float(level).xxx;"));
/// # Ok::<(), fxport_compiler::Diagnostics>(())
/// ```
pub fn print_ir(effect: &CompiledEffect) -> String {
    print_effect(effect)
}

/// Prints the functions that the effect's shaders reach, as one of [`IR_PASSES`] leaves them.
///
/// A function appears once for each distinct copy that the compiler makes of it.
pub fn print_ir_after(
    effect: &CompiledEffect,
    pass: &str,
    options: &TranslateOptions,
) -> Result<String, Diagnostics> {
    let Some(&wanted) = IR_PASSES.iter().find(|&&name| name == pass) else {
        let report = Report::error(format!("the compiler has no pass `{pass}`"));
        return Err(effect.sources.resolve(vec![
            report.help(format!("it has {}", IR_PASSES.join(", "))),
        ]));
    };
    let text = Rc::new(RefCell::new(IrText::default()));
    let gathered = text.clone();
    let observer = Observer::new(move |pass, module, function| {
        // The linker's nameless functions only find out what a shader uses.
        if pass == wanted && !function.name.is_empty() {
            gathered.borrow_mut().add(module, function);
        }
    });
    translate_observed(effect, options, observer)?;
    Ok(text.take().finish(&effect.sources))
}
