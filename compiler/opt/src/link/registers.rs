//! Gives a shader's live samplers the registers that fxc gives them, since hosts bind textures by register.
//!
//! Registers that the source fixes stay reserved even if their samplers go unused. The other samplers take
//! the lowest free ones in order of declaration; an array takes a run that ends at its last live element.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Handle, Stage};
use fxport_ir::state::Slots;
use fxport_ir::{Dimension, Storage, Type};

use super::ShaderSource;
use crate::lookups::{Lookup, SamplerUse};

/// The slots of a shader's samplers, for a back end that knows which are live and how each is read.
pub fn sampler_slots(
    source: ShaderSource,
    live: impl IntoIterator<Item = (Handle, Dimension)>,
) -> Result<Vec<SamplerUse>, Report> {
    let used = |(sampler, dimension)| SamplerUse {
        sampler,
        texture: None,
        dimension,
        slot: 0,
    };
    assign(
        source,
        live.into_iter()
            .map(|it| Lookup::plain(used(it), source.shader.span))
            .collect(),
    )
}

/// Gives each live lookup its slot.
pub(super) fn assign(
    source: ShaderSource,
    mut live: Vec<Lookup>,
) -> Result<Vec<SamplerUse>, Report> {
    let stage = source.shader.profile.stage;
    let (first, count) = match stage {
        Stage::Pixel => (0, Slots::FIRST_VERTEX_SAMPLER),
        Stage::Vertex => (
            Slots::FIRST_VERTEX_SAMPLER,
            Slots::Samplers.count() - Slots::FIRST_VERTEX_SAMPLER,
        ),
    };
    if live.is_empty() {
        return Ok(Vec::new());
    }
    live.sort_by_key(|lookup| (lookup.used.sampler, lookup.used.texture));
    let mut registers = Registers {
        source,
        count,
        reserved: source.effect.reserved_samplers[stage as usize],
        taken: 0,
        given: Vec::new(),
    };
    let fixed = live
        .iter()
        .filter_map(|lookup| fixed(source, lookup.used.sampler));
    registers.taken = fixed.fold(0, |bits, register| bits | bit(register));
    let mut uses: Vec<SamplerUse> = Vec::with_capacity(live.len());
    for lookup in &live {
        let slot = match uses
            .last()
            .filter(|last| last.sampler == lookup.used.sampler)
        {
            Some(last) if last.texture == lookup.used.texture => Some(last.slot),
            // A slot holds one texture, so each further texture of one `SamplerState` needs another.
            Some(_) => registers.free_run(1).map(|register| first + register),
            None => registers
                .of(lookup.used.sampler, &live)
                .map(|register| first + register),
        };
        let Some(slot) = slot.filter(|&slot| slot < first + count) else {
            let name = source
                .effect
                .sampler(lookup.used.sampler)
                .map_or("", |sampler| &sampler.name);
            return Err(Report::error(format!(
                "{} has only {count} sampler registers",
                source.shader.profile
            ))
            .label(lookup.span, format!("`{name}` does not fit in them")));
        };
        uses.push(SamplerUse {
            slot,
            ..lookup.used
        });
    }
    Ok(uses)
}

struct Registers<'a> {
    source: ShaderSource<'a>,
    count: u32,
    /// A bit for each register that a declaration names.
    reserved: u32,
    /// A bit for each register that a live sampler has.
    taken: u32,
    /// The elements of the array that was placed last.
    given: Vec<(Handle, u32)>,
}

impl Registers<'_> {
    fn of(&mut self, sampler: Handle, live: &[Lookup]) -> Option<u32> {
        let placed = |given: &[(Handle, u32)]| {
            given
                .iter()
                .find(|(other, _)| *other == sampler)
                .map(|&(_, register)| register)
        };
        if let Some(register) = fixed(self.source, sampler).or_else(|| placed(&self.given)) {
            return Some(register);
        }
        let elements = array_around(self.source, sampler);
        let is_live = |element: &Handle| live.iter().any(|lookup| lookup.used.sampler == *element);
        let Some(last) = elements.iter().rposition(is_live) else {
            return self.free_run(1);
        };
        let Some(start) = self.free_run(last as u32 + 1) else {
            return self.free_run(1);
        };
        self.given = elements[..=last].iter().copied().zip(start..).collect();
        placed(&self.given)
    }

    /// Takes the lowest run of free registers. If none is left, the reservations of dead samplers give way.
    fn free_run(&mut self, length: u32) -> Option<u32> {
        let last = self.count.checked_sub(length)?;
        let run = (1 << length) - 1;
        let find = |busy: u32| (0..=last).find(|start| busy >> start & run == 0);
        let start = find(self.taken | self.reserved).or_else(|| find(self.taken))?;
        self.taken |= run << start;
        Some(start)
    }
}

fn bit(register: u32) -> u32 {
    1_u32.checked_shl(register).unwrap_or(0)
}

/// The register that bytecode or a declaration gives a sampler.
fn fixed(source: ShaderSource, sampler: Handle) -> Option<u32> {
    let compiled = source
        .shader
        .sampler_registers
        .iter()
        .find(|(other, _)| *other == sampler);
    let declared =
        || source.effect.sampler(sampler)?.registers[source.shader.profile.stage as usize];
    compiled.map(|&(_, register)| register).or_else(declared)
}

/// The elements of the sampler array that a sampler is part of, if any.
fn array_around(source: ShaderSource, sampler: Handle) -> Vec<Handle> {
    let effect = source.effect;
    let Some(parameter) = effect
        .sampler(sampler)
        .and_then(|sampler| sampler.parameter)
    else {
        return Vec::new();
    };
    let global = &effect.module.globals[effect.parameters[parameter].global];
    match (global.ty, &global.storage) {
        (Type::Array(_), Storage::Uniform { objects, .. }) => {
            let handles = objects
                .iter()
                .filter_map(|&component| Handle::from_component(component));
            handles
                .filter(|&handle| effect.sampler(handle).is_some())
                .collect()
        }
        _ => Vec::new(),
    }
}
