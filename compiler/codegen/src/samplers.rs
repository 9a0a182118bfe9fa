//! A shader's sampler registers, which are the linker's and so fxc's.

use std::collections::BTreeMap;

use fxport_bytecode::declared::Form;
use fxport_bytecode::program::{Register, RegisterKind};
use fxport_bytecode::table::Constant;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Handle, Shader};
use fxport_ir::state::Slots;
use fxport_ir::{Dimension, Object, Storage};
use fxport_opt::{ShaderSource, sampler_slots};

use crate::graph::Lookup;
use crate::parameters::Parameters;

pub(crate) struct Samplers<'a> {
    source: ShaderSource<'a>,
    /// Each live sampler's slot, as a position among `Slots::Samplers`.
    pub slots: BTreeMap<Handle, (u32, Dimension)>,
}

impl<'a> Samplers<'a> {
    pub fn new(effect: &'a EffectData, shader: &'a Shader) -> Self {
        Self {
            source: ShaderSource { effect, shader },
            slots: BTreeMap::new(),
        }
    }

    pub fn assign(&mut self, lookups: impl Iterator<Item = Lookup>) -> Result<(), Report> {
        let ShaderSource { effect, shader } = self.source;
        let mut kinds = BTreeMap::new();
        for Lookup {
            sampler, dimension, ..
        } in lookups
        {
            let Some(record) = effect.sampler(sampler) else {
                continue;
            };
            let fault = if *kinds.entry(sampler).or_insert(dimension) != dimension {
                "is read as two kinds of texture, but a sampler register has one"
            } else if record.parameter.is_none() && !record.states.is_empty() {
                "has states, but only a sampler that is a parameter can have them in a compiled effect"
            } else {
                continue;
            };
            let name = if record.name.is_empty() {
                "this sampler".into()
            } else {
                format!("`{}`", record.name)
            };
            return Err(Report::error(format!("{name} {fault}"))
                .at(record.span)
                .label(shader.span, "compiled here"));
        }
        let uses = sampler_slots(self.source, kinds)?;
        self.slots = uses
            .into_iter()
            .map(|used| (used.sampler, (used.slot, used.dimension)))
            .collect();
        Ok(())
    }

    pub fn register(&self, sampler: Handle) -> Register {
        RegisterKind::Sampler.at(self
            .slots
            .get(&sampler)
            .map_or(0, |it| it.0 % Slots::FIRST_VERTEX_SAMPLER))
    }

    pub fn declarations(&self) -> impl Iterator<Item = (Register, Dimension)> {
        let kinds: BTreeMap<_, _> = self
            .slots
            .iter()
            .map(|(&sampler, it)| (self.register(sampler), it.1))
            .collect();
        kinds.into_iter()
    }

    /// The samplers' entries in the constant table. An array's entry ends at its last live element.
    pub fn table(&self, parameters: &Parameters) -> Vec<Constant> {
        let (effect, mut entries) = (self.source.effect, BTreeMap::new());
        for (&sampler, &(_, dimension)) in &self.slots {
            let Some(id) = effect.sampler(sampler).and_then(|record| record.parameter) else {
                continue;
            };
            let Storage::Uniform { objects, .. } =
                &effect.module.globals[effect.parameters[id].global].storage
            else {
                continue;
            };
            let element = objects
                .iter()
                .position(|&it| it == sampler.component())
                .unwrap_or(0) as u32;
            let first =
                RegisterKind::Sampler.at(self.register(sampler).index.saturating_sub(element));
            let entry = entries
                .entry(id)
                .or_insert_with(|| parameters.constant(id, first, 0));
            entry.count = entry.count.max(element + 1);
            if let Form::Object(object) = &mut entry.ty.form {
                *object = Object::Sampler(Some(dimension));
            }
        }
        entries.into_values().collect()
    }
}
