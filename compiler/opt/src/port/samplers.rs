//! How a port reads each sampler. A register differs from pass to pass, so a port numbers samplers for the whole effect.

use fxport_ir::effect::{EffectData, Stage};

use super::Keeps;
use crate::link::Request;
use crate::lookups::SamplerUse;
use crate::variant::SamplerVariant;

/// Each way in which some program reads a sampler, with the variant of the first that does. Its slot is its position.
pub(super) struct Samplers<'a>(Vec<(&'a EffectData, SamplerUse, SamplerVariant)>);

/// The live samplers of a shader, and the variant of each slot.
pub(super) type Seen = (Vec<SamplerUse>, Vec<SamplerVariant>);

impl<'a> Samplers<'a> {
    pub fn new(requests: &[Request<'a>]) -> Self {
        let mut all = Self(Vec::new());
        for (request, stage) in requests
            .iter()
            .flat_map(|it| it.stages.iter().map(move |stage| (it, stage)))
        {
            for &used in &stage.usage.samplers {
                if all.position(stage.source.effect, used).is_none() {
                    let variant = request.variant.samplers[used.slot as usize];
                    all.0.push((
                        stage.source.effect,
                        SamplerUse {
                            slot: all.0.len() as u32,
                            ..used
                        },
                        variant,
                    ));
                }
            }
        }
        all
    }

    fn position(&self, effect: &EffectData, used: SamplerUse) -> Option<usize> {
        self.0
            .iter()
            .position(|&(owner, other, _)| std::ptr::eq(owner, effect) && other.reads_like(used))
    }

    /// All the samplers of an effect. A lookup that a pass never reaches then reads as it does in other passes.
    pub fn of(&self, effect: &EffectData) -> Seen {
        let own = self
            .0
            .iter()
            .filter(|(owner, ..)| std::ptr::eq(*owner, effect));
        (
            own.map(|&(_, used, _)| used).collect(),
            self.0.iter().map(|&(.., variant)| variant).collect(),
        )
    }

    pub fn seen_from(&self, request: &Request, stage: Stage, keeps: Keeps) -> Seen {
        let shader = &request.stages[stage as usize];
        let (mut uses, mut variants) = self.of(shader.source.effect);
        for &used in &shader.usage.samplers {
            let position = self
                .position(shader.source.effect, used)
                .expect("every use has been numbered");
            variants[position] = request.variant.samplers[used.slot as usize];
        }
        uses.retain(|used| {
            keeps != Keeps::LiveCode || shader.usage.samplers.iter().any(|it| it.reads_like(*used))
        });
        (uses, variants)
    }

    /// The name of the sampler with a number.
    pub fn name(&self, number: u32) -> &str {
        let (effect, used, _) = self.0[number as usize];
        effect
            .sampler(used.sampler)
            .map_or("", |sampler| &sampler.name)
    }

    /// The register that the sampler with a number has in a program, if it is live there.
    pub fn register(&self, request: &Request, number: u32) -> Option<u32> {
        let (effect, used, _) = self.0[number as usize];
        let stages = request
            .stages
            .iter()
            .rev()
            .filter(|stage| std::ptr::eq(stage.source.effect, effect));
        stages
            .flat_map(|stage| &stage.usage.samplers)
            .find(|it| it.reads_like(used))
            .map(|it| it.slot)
    }
}
