//! The keys of a pass that describe its pipeline: culling, depth, stencil and blending.

use fxport_device::States;
use fxport_device::pipeline::BlendFactor;
use fxport_ir::state::State;
use fxport_ir::state::values::{Blend, Fill};

use super::draws::Assigned;
use super::manifest::{FillMode, Named, Pass};
use crate::output::{TrackedStates, state_name};

const BLEND_STATES: [State; 8] = [
    State::AlphaBlendEnable,
    State::SrcBlend,
    State::DestBlend,
    State::BlendOp,
    State::SeparateAlphaBlendEnable,
    State::SrcBlendAlpha,
    State::DestBlendAlpha,
    State::BlendOpAlpha,
];

pub(super) fn pipeline(device: &TrackedStates, defaults: &States, assigned: &Assigned) -> Pass {
    let states = &device.states;
    let (own, usual) = (states.pipeline_state(), defaults.pipeline_state());
    let sets = |state| assigned.contains_key(&(state, 0));
    let is_unbuffered = !states.block().is_set(State::ZEnable, 0);
    let components = own
        .blend
        .into_iter()
        .flat_map(|blend| [blend.color, blend.alpha]);
    let mut factors = components.flat_map(|component| [component.src_factor, component.dst_factor]);
    let reads_constant =
        factors.any(|it| matches!(it, BlendFactor::Constant | BlendFactor::OneMinusConstant));
    let srgb = states.block().is_set(State::SrgbWriteEnable, 0);
    let fill_mode = match own.fill {
        Fill::Point => FillMode::Point,
        Fill::Wireframe => FillMode::Wireframe,
        Fill::Solid => FillMode::Solid,
    };
    let partial_blend = partial_blend(device);
    let is_whole = partial_blend.is_none();
    Pass {
        cull_mode: (own.cull != usual.cull || sets(State::CullMode)).then_some(own.cull),
        fill_mode: (own.fill != usual.fill).then_some(fill_mode),
        depth_compare: (own.depth.compare != usual.depth.compare
            || sets(State::ZEnable)
            || sets(State::ZFunc))
        .then_some(own.depth.compare),
        depth_write_enabled: (is_unbuffered
            || !own.depth.write
            || sets(State::ZEnable)
            || sets(State::ZWriteEnable))
        .then_some(own.depth.write),
        depth_bias_slope_scale: Some(own.depth.slope_scale()).filter(|&scale| scale != 0.0),
        stencil_front: own.stencil.map(|stencil| stencil.front),
        stencil_back: own.stencil.map(|stencil| stencil.back),
        stencil_read_mask: own
            .stencil
            .map(|stencil| stencil.read_mask)
            .filter(|&mask| mask != u8::MAX),
        stencil_write_mask: own
            .stencil
            .map(|stencil| stencil.write_mask)
            .filter(|&mask| mask != u8::MAX),
        stencil_reference: own.stencil.map(|_| states.stencil_reference()),
        blend_enabled: (is_whole && own.blend.is_none() && sets(State::AlphaBlendEnable))
            .then_some(false),
        blend: own.blend.filter(|_| is_whole),
        partial_blend,
        blend_constant: (reads_constant || !is_whole && sets(State::BlendFactor))
            .then(|| states.blend_constant()),
        write_masks: (own.write_masks != usual.write_masks).then_some(own.write_masks),
        sample_mask: (own.sample_mask != usual.sample_mask).then_some(own.sample_mask),
        srgb: (srgb || sets(State::SrgbWriteEnable)).then_some(srgb),
        ..Pass::default()
    }
}

/// The blend states that the technique has set, unless they settle by themselves whether and how to blend.
fn partial_blend(device: &TrackedStates) -> Option<Named<String>> {
    let block = device.states.block();
    let (number, is_set) = (
        |state| block.number(state, 0),
        |state| device.is_given(state, 0),
    );
    let source_decides = matches!(
        block.get(State::SrcBlend, 0),
        Blend::BothSrcAlpha | Blend::BothInvSrcAlpha
    );
    let has_factors = is_set(State::SrcBlend) && (is_set(State::DestBlend) || source_decides);
    if is_set(State::AlphaBlendEnable) && (number(State::AlphaBlendEnable) == 0 || has_factors) {
        return None;
    }
    let named = BLEND_STATES
        .into_iter()
        .filter(|&it| is_set(it))
        .filter_map(|state| {
            Some((
                state_name(state, 0),
                state.value_name(number(state))?.to_owned(),
            ))
        });
    Named(named.collect()).if_any()
}
