//! An effect as one text, for snapshot tests.
//!
//! Invariant: the text holds no path and no time, so it is the same on every machine.

use fxport_ir::diagnostic::Diagnostics;

use crate::compile::CompiledEffect;
use crate::output::TranslateOptions;
use crate::port::{PortOptions, port};

const HEADER: &str = "fxport snapshot, version 2\n";

/// The effect's reflection and the one WGSL module of its [port](crate::port()), as `fxport snapshot` records them.
///
/// ```
/// # let path = "tint.fx";
/// # let source = "float4 Tint() : COLOR { return 1; } technique Main { pass { PixelShader = compile ps_2_0 Tint(); } }";
/// let effect = fxport_compiler::compile(path, source, &fxport_compiler::Options::new())?;
/// let text = fxport_compiler::snapshot(&effect)?; // For `insta::assert_snapshot!(text)`.
/// assert!(text.contains("@fragment"));
/// # Ok::<(), fxport_compiler::Diagnostics>(())
/// ```
pub fn snapshot(effect: &CompiledEffect) -> Result<String, Diagnostics> {
    snapshot_with(effect, &TranslateOptions::new())
}

/// A [`snapshot`] of the WGSL that these options give. Their targets do not count.
pub fn snapshot_with(
    effect: &CompiledEffect,
    options: &TranslateOptions,
) -> Result<String, Diagnostics> {
    let (reflection, port) = (
        effect.reflect()?.to_json(),
        port(effect, &PortOptions::new().host(options.clone()))?,
    );
    Ok(format!(
        "{HEADER}\n==== reflection ====\n{reflection}\n==== module ====\n{}",
        port.wgsl()
    ))
}
