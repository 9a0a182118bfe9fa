//! Media Player Classic and its kin: a bare pixel shader, with the frame in `s0` and two constants by register.

use fxport_compiler::{CompiledEffect, State};
use fxport_ir::Id;
use fxport_ir::effect::Parameter;
use fxport_runtime_core::Result;

use super::{Supply, bare_pixel_shader, wpf};
use crate::scene::format::ParameterValue;

/// WPF's shaders look alike, but they have comments, scalars or further registers.
pub(super) fn recognizes(effect: &CompiledEffect) -> bool {
    let is_hlsl = |path: &std::path::PathBuf| {
        path.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case("hlsl"))
    };
    let unset = effect
        .parameters
        .iter()
        .filter(|(_, own)| own.default.is_none() && own.ty.numeric().is_some());
    let unset = Vec::from_iter(unset);
    let fits = |&(id, own): &(Id<Parameter>, &Parameter)| {
        matches!(
            (register(effect, id), effect.module.components(own.ty)),
            (Some(0), 4) | (Some(1), 2 | 4)
        )
    };
    let is_likely = match effect.dependencies().first().is_some_and(is_hlsl) {
        true => unset.is_empty() || unset.iter().any(fits),
        false => !unset.is_empty() && unset.iter().all(fits),
    };
    is_likely && bare_pixel_shader(effect).is_some() && !wpf::has_tags(effect)
}

pub(super) fn supply(supply: &mut Supply) -> Result<()> {
    let (compiled, [width, height]) = (
        supply.effect.compiled().clone(),
        supply.size.map(|side| side as f32),
    );
    for leaf in supply
        .leaves
        .clone()
        .iter()
        .filter(|leaf| leaf.path() == leaf.parameter().name)
    {
        match register(&compiled, leaf.id) {
            // The last two are the number of the frame, and the seconds.
            Some(0) => {
                let rate = [0.0, 0.0, supply.scene.frame_rate(), 1.0];
                let [start, rate] = [[width, height, 0.0, 0.0], rate].map(|own| {
                    own.into_iter()
                        .take(leaf.shape.components())
                        .map(f64::from)
                        .collect()
                });
                supply.animate(leaf, ParameterValue::Numbers { start, rate });
            }
            Some(1) => supply.give(leaf, &[width.recip(), height.recip(), 0.0, 0.0])?,
            _ => {}
        }
    }
    supply.guesses.input_is_first = true;
    supply.clamp_samplers()
}

/// The float register that the source, or a binary's constant table, gives a parameter.
fn register(effect: &CompiledEffect, id: Id<Parameter>) -> Option<u32> {
    let declared = effect.parameters[id]
        .registers
        .iter()
        .find(|own| own.set == 'c');
    declared.map(|own| own.index).or_else(|| {
        let placed = bare_pixel_shader(effect)?
            .placements
            .iter()
            .find(|own| own.parameter == id)?;
        (placed.state == State::PixelShaderConstantF).then_some(placed.registers.start)
    })
}
