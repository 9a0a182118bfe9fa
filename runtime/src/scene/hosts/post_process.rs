//! The DirectX SDK's PostProcess sample: `ConvertPixelsToTexels` names a kernel in pixels, to divide by the picture's size.

use fxport_compiler::CompiledEffect;
use fxport_ir::effect::Annotations;
use fxport_runtime_core::Result;

use super::Supply;

const KERNEL: &[&str] = &["ConvertPixelsToTexels"];

pub(super) fn recognizes(effect: &CompiledEffect) -> bool {
    effect
        .parameters
        .iter()
        .any(|(_, own)| Annotations(effect, &own.annotations).text(KERNEL).is_some())
}

pub(super) fn supply(supply: &mut Supply) -> Result<()> {
    for leaf in supply.leaves.clone().iter() {
        let Some(kernel) = leaf.annotations().text(KERNEL) else {
            continue;
        };
        let element = &leaf.path()[leaf.parameter().name.len()..];
        if let Ok(&[x, y, ..]) = supply
            .effect
            .numbers(&format!("{kernel}{element}"))
            .as_deref()
        {
            supply.give(
                leaf,
                &[x / supply.size[0] as f32, y / supply.size[1] as f32],
            )?;
        }
    }
    Ok(())
}
