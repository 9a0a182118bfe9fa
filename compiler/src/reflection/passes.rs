//! Describes techniques, passes, states and shaders, with the parameters at their defaults.

use std::collections::BTreeSet;

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Handle, Resource, StateValue};
use fxport_ir::state::values::{Names, TEXTURE_ARGUMENT};
use fxport_ir::state::{Slots, State, ValueKind};
use fxport_ir::{self as ir, Id, effect};
use fxport_opt::ShaderSource;

use super::value::shortest;
use super::{Annotation, Annotations, Assignment, Pass, SamplerUse, Shader, Technique, Value};
use crate::budget::BudgetedEffect;

/// What describing even the smallest shader costs.
const SHADER_OPERATIONS: usize = 64;

/// The indices of parameters, which is their source order.
pub(super) type Uses = BTreeSet<usize>;

pub(super) fn describe(
    effect: &BudgetedEffect,
    technique: &effect::Technique,
) -> Result<Technique, Report> {
    Ok(Technique {
        name: technique.name.clone(),
        annotations: Annotations::new(effect, &technique.annotations),
        passes: technique
            .passes
            .iter()
            .map(|each| pass(effect, each))
            .collect::<Result<_, _>>()?,
    })
}

fn pass(effect: &BudgetedEffect, pass: &effect::Pass) -> Result<Pass, Report> {
    let mut uses = Uses::new();
    add_state_uses(effect, &pass.states, &mut uses)?;
    let mut stage = |state| shader(effect, last_handle(effect, &pass.states, state)?, &mut uses);
    let states = pass
        .states
        .iter()
        .map(|state| assignment(effect, state, source_index(state)));
    Ok(Pass {
        name: pass.name.clone(),
        annotations: Annotations::new(effect, &pass.annotations),
        states: states.collect::<Result<_, _>>()?,
        vertex_shader: stage(State::VertexShader)?,
        pixel_shader: stage(State::PixelShader)?,
        parameters: names(effect, uses),
    })
}

/// Also adds what the shader uses to `pass_uses`.
pub(super) fn shader(
    effect: &BudgetedEffect,
    handle: Option<Handle>,
    pass_uses: &mut Uses,
) -> Result<Option<Shader>, Report> {
    let Some(shader) = handle.and_then(|handle| effect.shader(handle)) else {
        return Ok(None);
    };
    let mut linker = fxport_opt::Linker::default();
    let usage = linker.usage(ShaderSource { effect, shader })?;
    effect.spend(SHADER_OPERATIONS + linker.take_operations())?;
    let mut uses: Uses = usage
        .parameters
        .iter()
        .map(|parameter| parameter.index())
        .collect();
    let samplers = usage
        .samplers
        .iter()
        .map(|used| sampler_use(effect, used, &mut uses));
    let samplers = samplers.collect::<Result<_, _>>()?;
    pass_uses.extend(&uses);

    let function = &effect.module.functions[shader.function];
    let uniforms = function
        .signature()
        .filter(|(argument, _)| argument.uniform)
        .zip(&shader.arguments);
    let arguments = uniforms.map(|((_, local), &expr)| {
        let value = effect.evaluate(expr, &effect.rows)?;
        Ok(Annotation::new(effect, &local.name, local.ty, &value))
    });
    let semantics =
        |list: &[effect::Varying]| list.iter().map(|each| each.semantic.to_string()).collect();
    Ok(Some(Shader {
        entry: function.name.to_string(),
        profile: shader.profile.to_string(),
        arguments: Annotations(arguments.collect::<Result<_, Report>>()?),
        inputs: semantics(&shader.inputs),
        outputs: semantics(&shader.outputs),
        parameters: names(effect, uses),
        samplers,
    }))
}

fn sampler_use(
    effect: &BudgetedEffect,
    used: &fxport_opt::SamplerUse,
    uses: &mut Uses,
) -> Result<SamplerUse, Report> {
    let sampler = effect
        .sampler(used.sampler)
        .expect("a shader samples through samplers");
    let texture = used
        .texture
        .or(last_handle(effect, &sampler.states, State::Texture)?);
    for handle in texture.into_iter().chain([used.sampler]) {
        add_object_uses(effect, handle, uses)?;
    }
    Ok(SamplerUse {
        name: sampler.name.clone(),
        register: used.slot % Slots::FIRST_VERTEX_SAMPLER,
        dimension: used.dimension.suffix().into(),
        texture: texture
            .and_then(|handle| effect.texture(handle))
            .map(|texture| texture.name.clone()),
    })
}

fn add_state_uses(
    effect: &BudgetedEffect,
    states: &[effect::Assignment],
    uses: &mut Uses,
) -> Result<(), Report> {
    for state in states {
        uses.extend(inputs(state));
        if state.state.info().kind == ValueKind::Object
            && let Some(handle) = handle(effect, state)?
        {
            add_object_uses(effect, handle, uses)?;
        }
    }
    Ok(())
}

fn add_object_uses(effect: &BudgetedEffect, handle: Handle, uses: &mut Uses) -> Result<(), Report> {
    match &effect.objects[handle.index()] {
        Resource::Texture(texture) => uses.extend([texture.parameter.index()]),
        Resource::Sampler(sampler) => {
            uses.extend(sampler.parameter.map(Id::index));
            // Samplers that name samplers could go round for ever.
            if sampler
                .states
                .iter()
                .all(|state| state.state != State::Sampler)
            {
                add_state_uses(effect, &sampler.states, uses)?;
            }
        }
        Resource::String(_) | Resource::Shader(_) => {}
    }
    Ok(())
}

pub(super) fn assignment(
    effect: &BudgetedEffect,
    state: &effect::Assignment,
    index: Option<u32>,
) -> Result<Assignment, Report> {
    let (info, numbers) = (state.state.info(), evaluate(effect, state)?);
    let first = numbers.first().copied().unwrap_or(0.0);
    let whole = || Value::Numbers(vec![first]);
    let value = match info.kind {
        ValueKind::Object => Value::object(effect, first),
        ValueKind::Enum(_) => state
            .state
            .value_name(first as u32)
            .map_or_else(whole, |name| Value::Text(name.into())),
        ValueKind::Flags(names) => flag_names(names, first as u32).map_or_else(whole, Value::Text),
        ValueKind::Color | ValueKind::PackedColor if numbers.len() == 1 => Value::Numbers(
            [16, 8, 0, 24]
                .map(|shift| shortest((first as i64 >> shift & 0xFF) as f64 / 255.0))
                .into(),
        ),
        _ => Value::Numbers(numbers.into_iter().map(shortest).collect()),
    };
    Ok(Assignment {
        name: info.name.into(),
        index,
        value,
        depends_on: names(effect, inputs(state)),
    })
}

/// `Texture|Complement`, if names account for every bit.
fn flag_names(names: Names, number: u32) -> Option<String> {
    let (mut parts, mut rest) = (Vec::new(), number);
    while rest != 0 {
        let contained = names
            .iter()
            .rev()
            .filter(|(_, bits)| *bits != 0 && rest & bits == *bits);
        let (name, bits) = contained.max_by_key(|(_, bits)| bits)?;
        parts.push(*name);
        rest &= !bits;
    }
    // A texture argument's source is 0 for the diffuse colour, and its modifiers lie above the low four bits.
    if parts.is_empty() || (names == TEXTURE_ARGUMENT && number & 0xF == 0) {
        parts.push(names.iter().find(|(_, bits)| *bits == 0)?.0);
    }
    parts.reverse();
    Some(parts.join("|"))
}

fn source_index(state: &effect::Assignment) -> Option<u32> {
    match (
        state.state.info().slots,
        state.index.checked_sub(Slots::FIRST_VERTEX_SAMPLER),
    ) {
        (Slots::One, _) => None,
        (Slots::Samplers, Some(vertex_sampler)) => Some(257 + vertex_sampler),
        _ => Some(state.index),
    }
}

fn last_handle(
    effect: &BudgetedEffect,
    states: &[effect::Assignment],
    state: State,
) -> Result<Option<Handle>, Report> {
    states
        .iter()
        .rfind(|each| each.state == state)
        .map_or(Ok(None), |last| handle(effect, last))
}

fn handle(effect: &BudgetedEffect, state: &effect::Assignment) -> Result<Option<Handle>, Report> {
    Ok(evaluate(effect, state)?
        .first()
        .copied()
        .and_then(Handle::from_component))
}

fn evaluate(effect: &BudgetedEffect, state: &effect::Assignment) -> Result<ir::Value, Report> {
    effect.value_of(&state.value, &effect.rows)
}

fn inputs(state: &effect::Assignment) -> impl Iterator<Item = usize> {
    let inputs = if let StateValue::Formula { inputs, .. } = &state.value {
        &inputs[..]
    } else {
        &[]
    };
    inputs.iter().map(|parameter| parameter.index())
}

fn names(effect: &BudgetedEffect, uses: impl IntoIterator<Item = usize>) -> Vec<String> {
    uses.into_iter()
        .map(|index| effect.parameters[Id::new(index)].name.clone())
        .collect()
}
