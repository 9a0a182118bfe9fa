//! Picks a generated texture for each sampler that has none, by its kind and its name.

use fxport_compiler::{State, port};
use fxport_ir::effect::{Handle, Resource, StateValue};
use fxport_ir::script::Scripts;
use fxport_opt::SamplerUse;
use fxport_runtime_core::{Effect, Result, States, TextureKind, kind_read_by};

use super::{shader, usage};
use crate::scene::assets::Assets;
use crate::scene::texture::{Along, Pattern, Recipe};

pub(super) fn picture() -> Recipe {
    Recipe::new(Pattern::Picture, &[256, 256])
}

pub(super) fn guess(
    effect: &mut Effect,
    scripts: &Scripts,
    assets: &mut Assets,
    states: &mut States,
) -> Result<()> {
    let compiled = effect.compiled().clone();
    let assignments = || compiled.techniques[effect.technique()].passes.iter().flat_map(|pass| &pass.states);
    let shaders = assignments().filter(|own| matches!(own.state, State::VertexShader | State::PixelShader));
    let used =
        shaders.filter_map(|own| usage(&compiled, shader(effect, &own.value)?)).flat_map(|own| own.samplers);
    let mut wanted = Vec::new();
    for SamplerUse { sampler, texture, dimension, slot } in used {
        let (kind, record) = (kind_read_by(dimension), compiled.sampler(sampler));
        let named = record.and_then(|own| own.states.iter().rfind(|own| own.state == State::Texture));
        let texture = texture.or(named.and_then(|own| constant_handle(&own.value)));
        let name = record.map_or("", |own| &own.name);
        match texture.or(record.and_then(|own| own.parameter).map(|_| sampler)) {
            Some(handle) => wanted.push((handle, kind, name)),
            None => states.model_mut().bind(slot, Some(&assets.generated(recipe(kind, ""))?)),
        }
    }
    // Fixed function reads what the pass binds.
    let bound = assignments().filter(|own| matches!(own.state, State::Texture | State::Sampler));
    wanted.extend(bound.filter_map(|own| Some((constant_handle(&own.value)?, TextureKind::Flat, ""))));
    // A port names the textures and samplers that it reads.
    let original = effect.clone();
    let draws = original.passes().filter_map(|pass| original.port_draw(original.technique(), pass));
    for binding in draws.flat_map(|draw| &draw.bindings) {
        let port::Resource::Texture { source, slot, dimension, .. } = &binding.resource else { continue };
        let (kind, name) = (kind_read_by(*dimension), source.parameter.as_ref().or(source.sampler.as_ref()));
        let is_named = |object: &Resource| match object {
            Resource::Texture(texture) => Some(&texture.name) == name,
            Resource::Sampler(sampler) => Some(&sampler.name) == name,
            _ => false,
        };
        match (compiled.objects.iter().position(is_named), slot) {
            (Some(index), _) => {
                wanted.push((Handle::from_index(index), kind, source.sampler.as_deref().unwrap_or("")))
            }
            (None, Some(slot)) => states.model_mut().bind(*slot, Some(&assets.generated(recipe(kind, ""))?)),
            (None, None) => {}
        }
    }

    for (handle, kind, sampler) in wanted {
        let (name, id) = match &compiled.objects[handle.index()] {
            Resource::Texture(texture) => (&texture.name, Some(texture.parameter)),
            Resource::Sampler(sampler) => (&sampler.name, sampler.parameter),
            _ => continue,
        };
        let is_drawn = scripts.targets.iter().any(|target| target.is_drawn && Some(target.parameter) == id);
        if let (false, Some(id), Ok(None)) = (is_drawn, id, effect.texture(name)) {
            let semantic = compiled.parameters[id].semantic.as_deref().unwrap_or("");
            let words = format!("{name} {sampler} {semantic}").to_ascii_lowercase();
            effect.set_texture(name, &assets.generated(recipe(kind, &words))?)?;
        }
    }
    Ok(())
}

fn constant_handle(value: &StateValue) -> Option<Handle> {
    let StateValue::Constant(value) = value else { return None };
    Handle::from_component(*value.first()?)
}

fn recipe(kind: TextureKind, words: &str) -> Recipe {
    let gradient = |along, colors: [f32; 2]| Recipe {
        along: Some(along),
        colors: Some(colors.map(|grey| [grey, grey, grey, 1.0]).into()),
        ..Recipe::new(Pattern::Gradient, &[64, 64])
    };
    let mentions = |choices: &str| choices.split('|').any(|word| words.contains(word));
    match kind {
        TextureKind::Cube => Recipe::new(Pattern::Sky, &[64, 64]),
        TextureKind::Volume => Recipe { octaves: Some(2), ..Recipe::new(Pattern::Noise, &[24; 3]) },
        _ if mentions("normal|bump|nrm") => {
            Recipe { octaves: Some(2), cells: Some(12), ..Recipe::new(Pattern::Normals, &[96; 2]) }
        }
        _ if mentions("noise|rand|perlin|cloud|distort|displace|height|dissolve|jitter") => {
            Recipe::new(Pattern::Noise, &[96; 2])
        }
        _ if mentions("shadow|occlusion|lightmap") => Recipe::new(Pattern::Solid, &[1; 2]),
        _ if mentions("depth") => gradient(Along::Radius, [0.3, 0.95]),
        _ if mentions("mask|spot|falloff|atten") => gradient(Along::Radius, [1.0, 0.1]),
        _ if mentions("ramp|toon|gradient") => gradient(Along::U, [0.3, 1.0]),
        _ => picture(),
    }
}
