//! Ports as effects. Applying a port's pass notes what its draws are to read, and sets no shader.

use std::sync::Arc;

use fxport_compiler::State;
use fxport_compiler::device::identity::{Identity, fingerprint};
use fxport_compiler::port::manifest::{Named, Value};
use fxport_compiler::port::{OpenedPort, PortDraw, Resource};
use fxport_ir::effect::Row;

use super::Effect;
use crate::error::Result;
use crate::states::DeviceStates;
use crate::texture::Texture;

pub(crate) struct Port {
    pub identity: Identity,
    pub opened: OpenedPort,
}

/// A port's pass with the values that its parameters had when it was applied.
pub(crate) struct AppliedPass {
    pub port: Arc<Port>,
    /// The technique, the pass and the alternative.
    place: [usize; 3],
    pub rows: Vec<Row>,
    pub states: Vec<(State, u32, Vec<f64>)>,
    /// For each binding: its parameter's texture, and what the pass left in its register.
    textures: Vec<[Option<Texture>; 2]>,
}

impl Effect {
    /// Wraps a port, which is then set and drawn as its effect was.
    ///
    /// This is for checking a port. Its draws make buffers and bind groups anew, so they are slower.
    pub fn from_port(opened: OpenedPort) -> Self {
        let effect = Self::new(opened.effect.clone());
        Self {
            port: Some(Arc::new(Port {
                identity: Identity::default(),
                opened,
            })),
            ..effect
        }
    }

    /// The port that it draws with, if it is one.
    pub fn port(&self) -> Option<&OpenedPort> {
        self.port.as_ref().map(|port| &port.opened)
    }

    /// The draw that a technique's pass makes with the current values, if this is a port.
    pub fn port_draw(&self, technique: usize, pass: usize) -> Option<&PortDraw> {
        let draws = self.port()?.draws.get(technique)?.get(pass)?;
        Some(&draws[chosen(draws, &self.model.rows())])
    }
}

/// An index into an array of shaders was truncated.
fn chosen(draws: &[PortDraw], rows: &[Row]) -> usize {
    let holds = |setting: &Vec<_>| {
        setting
            .iter()
            .all(|&(row, value): &(usize, f64)| f64::from(rows[row][0].trunc()) == value)
    };
    draws
        .iter()
        .position(|draw| draw.when.iter().any(holds))
        .unwrap_or(0)
}

impl AppliedPass {
    /// The pass exists. Its textures go to their registers, where scripts and later passes look for them.
    #[cold]
    pub fn new(
        port: &Arc<Port>,
        effect: &Effect,
        pass: usize,
        device: &mut DeviceStates,
    ) -> Result<Self> {
        let draws = &port.opened.draws[effect.technique()][pass];
        let place = [
            effect.technique(),
            pass,
            chosen(draws, &effect.model.rows()),
        ];
        let (draw, mut values) = (&draws[place[2]], effect.model.clone());
        let numbers =
            |name: &str| Ok::<_, crate::Error>(effect.numbers(name)?.into_iter().map(f64::from));
        for (name, given) in draw.pass.overrides.iter().flat_map(Named::iter) {
            values.set_numbers(
                name,
                Vec::from_iter(
                    numbers(name)?
                        .zip(given)
                        .map(|(own, given)| given.unwrap_or(own)),
                ),
            )?;
        }
        let states = draw.states.iter().map(|(state, index, value)| match value {
            Value::Numbers(numbers) => Ok((*state, *index, numbers.clone())),
            Value::Text(name) => Ok((*state, *index, numbers(name)?.collect())),
        });
        let states = states.collect::<Result<_>>()?;
        draw.pass
            .srgb
            .map_or(Ok(()), |srgb| device.set(State::SrgbWriteEnable, srgb))?;

        let mut textures = vec![[None, None]; draw.bindings.len()];
        for (binding, [own, _]) in draw.bindings.iter().zip(&mut textures) {
            let Resource::Texture { source, slot, .. } = &binding.resource else {
                continue;
            };
            for name in source.parameter.iter().chain(&source.sampler) {
                *own = effect.texture(name)?.or(own.take());
            }
            match (*slot, own.as_ref()) {
                (Some(slot), Some(texture)) => device.bind(slot, Some(texture)),
                (Some(slot), None) if source.parameter.is_some() => device.bind_unset(slot),
                _ => {}
            }
        }
        for (binding, [_, left]) in draw.bindings.iter().zip(&mut textures) {
            if let Resource::Texture {
                slot: Some(slot), ..
            } = binding.resource
            {
                left.clone_from(&device.textures()[slot as usize]);
            }
        }
        Ok(Self {
            port: port.clone(),
            place,
            rows: values.rows(),
            states,
            textures,
        })
    }

    pub fn draw(&self) -> &PortDraw {
        &self.port.opened.draws[self.place[0]][self.place[1]][self.place[2]]
    }

    /// Equal for passes with the same entry points.
    pub fn program(&self) -> u64 {
        fingerprint(&(self.port.identity.number(), &self.draw().entries))
    }

    /// The texture of a binding. One that the host has put in its register since the pass was applied wins.
    pub fn texture<'a>(
        &'a self,
        binding: usize,
        slot: Option<u32>,
        device: &'a DeviceStates,
    ) -> Option<&'a Texture> {
        let [own, left] = &self.textures[binding];
        let current = slot.and_then(|slot| device.textures()[slot as usize].as_ref());
        if current == left.as_ref() {
            own.as_ref().or(current)
        } else {
            current
        }
    }
}
