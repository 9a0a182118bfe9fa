//! The targets that Direct3D 9 itself loads.

use fxport_ir::diagnostic::{Diagnostics, Report};
use fxport_ir::effect::Resource;

use super::{OutputFile, Target};
use crate::compile::CompiledEffect;

/// Writes an effect as one of [`Target::BYTECODE`], as fxc would.
///
/// Each shader must fit the limits of its profile. [`Target::Cso`] takes an effect of one shader, which is what
/// [`Options::entry`](crate::Options::entry) gives.
///
/// ```
/// use fxport_compiler::{Options, Target, compile, write_bytecode};
///
/// let source = "float4 Red() : COLOR { return float4(1, 0, 0, 1); }
///               technique Fill { pass { PixelShader = compile ps_2_0 Red(); } }";
/// let binary = write_bytecode(&compile("fill.fx", source, &Options::new())?, Target::Fxb)?;
/// assert!(fxport_compiler::disassemble("fill.fxb", binary)?.contains("mov oC0, c0"));
/// # Ok::<(), fxport_compiler::Diagnostics>(())
/// ```
pub fn write_bytecode(effect: &CompiledEffect, target: Target) -> Result<Vec<u8>, Diagnostics> {
    write(effect, target).map_err(|report| effect.sources.resolve(vec![report]))
}

/// A file for each bytecode target among these.
pub(super) fn files(
    effect: &CompiledEffect,
    targets: &[Target],
) -> Result<Vec<OutputFile>, Report> {
    let file = |&target: &Target| {
        let name = format!("effect.{target}");
        Ok(OutputFile {
            name,
            target: Some(target),
            stage: None,
            content: write(effect, target)?,
        })
    };
    targets
        .iter()
        .filter(|target| target.is_bytecode())
        .map(file)
        .collect()
}

fn write(effect: &CompiledEffect, target: Target) -> Result<Vec<u8>, Report> {
    match target {
        Target::Fxb => Ok(fxport_codegen::write_effect(effect)?.bytes),
        Target::Xnb => Ok(fxport_codegen::write_effect(effect)?.to_xnb()),
        Target::Cso => {
            let shaders = effect.objects.iter().filter_map(|it| {
                if let Resource::Shader(it) = it {
                    Some(it)
                } else {
                    None
                }
            });
            match shaders.collect::<Vec<_>>()[..] {
                [shader] => fxport_codegen::write_shader(effect, shader),
                ref all => Err(Report::error(format!(
                    "a .cso file holds one shader, and the effect has {}",
                    all.len()
                ))
                .help("write the effect as `fxb`, or name one function: `--entry main --profile ps_2_0`")),
            }
        }
        _ => Err(
            Report::error(format!("{target} is not Direct3D 9 bytecode"))
                .help("choose fxb, xnb or cso"),
        ),
    }
}
