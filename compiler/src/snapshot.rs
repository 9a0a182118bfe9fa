//! An effect as one text, for snapshot tests.
//!
//! Invariant: the text holds no path and no time, so it is the same on every machine.

use fxport_ir::diagnostic::Diagnostics;

use crate::compile::CompiledEffect;
use crate::output::{Target, TranslateOptions, translate};

const HEADER: &str = "fxport snapshot, version 1\n";

/// The effect's reflection and the WGSL of every pass, as `fxport snapshot` records them.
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
pub fn snapshot_with(effect: &CompiledEffect, options: &TranslateOptions) -> Result<String, Diagnostics> {
    let mut text = format!("{HEADER}\n==== reflection ====\n{}", effect.reflect()?.to_json());
    let translation = translate(effect, &options.clone().targets([Target::Wgsl]))?;
    for file in translation.files().iter().filter(|file| file.target.is_some()) {
        text.extend(["\n==== ", &file.name, " ====\n", file.text().unwrap_or_default()]);
    }
    Ok(text)
}
