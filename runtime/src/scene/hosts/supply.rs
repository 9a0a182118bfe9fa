//! What a host's module works with: the ways to fill an effect's numbers.
//!
//! Invariant: a number that the caller has changed in the effect is never replaced.

use std::sync::Arc;

use fxport_compiler::State;
use fxport_compiler::device::values::{Address, Filter};
use fxport_compiler::device::{Leaf, Meaning};
use fxport_content::Material;
use fxport_runtime_core::{Effect, Result};

use crate::scene::Scene;
use crate::scene::assets::Assets;
use crate::scene::automatic::{Guesses, Staging};
use crate::scene::camera::Camera;
use crate::scene::format::ParameterValue;
use crate::scene::materials::Property;

const PIXEL_SAMPLERS: u32 = 16;

/// A number that follows the time in seconds.
pub(in crate::scene) type Clock = fn(f32) -> f32;

pub(in crate::scene) struct Supply<'a> {
    pub effect: &'a mut Effect,
    pub scene: &'a Scene,
    pub assets: &'a mut Assets,
    pub guesses: &'a mut Guesses,
    pub staging: Staging,
    /// Of the picture.
    pub size: [u32; 2],
    pub leaves: Arc<[Leaf]>,
}

impl Supply<'_> {
    /// The leaves that still have their first values.
    pub fn untouched(effect: &Effect) -> Arc<[Leaf]> {
        let first = Effect::new(effect.compiled().clone());
        let leaves = effect.model().numeric_leaves().into_iter();
        leaves
            .filter(|leaf| effect.numbers(&leaf.handle).ok() == first.numbers(leaf.path()).ok())
            .collect()
    }

    /// Sets as many of the numbers as the leaf has room for.
    pub fn give(&mut self, leaf: &Leaf, numbers: &[f32]) -> Result<()> {
        let numbers = &numbers[..numbers.len().min(leaf.shape.components())];
        self.guesses
            .settled
            .insert(leaf.path().into(), ParameterValue::constant(numbers));
        self.effect.set_numbers(&leaf.handle, numbers)
    }

    /// Gives a value that changes from frame to frame. It wins over the parameter's semantic.
    pub fn animate(&mut self, leaf: &Leaf, value: ParameterValue) {
        self.guesses
            .settled
            .insert(leaf.path().into(), value.clone());
        self.guesses.supplied.push((leaf.handle.clone(), value));
    }

    /// Gives what a standard semantic would get, as seen by the scene's camera or by another.
    pub fn follow(&mut self, leaf: &Leaf, semantic: &str, camera: Option<Camera>) {
        if let Some(meaning) = Meaning::parse(semantic).filter(|&meaning| leaf.suits(meaning)) {
            self.animate(leaf, ParameterValue::Standard(meaning, camera));
        }
    }

    pub fn follow_clock(&mut self, leaf: &Leaf, clock: Clock) {
        self.guesses.clocks.push((leaf.handle.clone(), clock));
    }

    /// Gives each subset of a model its own value. A shape's material is white.
    pub fn follow_material(&mut self, leaf: &Leaf, property: Property) -> Result<()> {
        let count = leaf.shape.components().min(4);
        self.guesses
            .materials
            .numbers
            .push((leaf.handle.clone(), count, property));
        self.effect.set_numbers(
            &leaf.handle,
            &property(&Material::default()).to_array()[..count],
        )
    }

    /// The direction in which the lamp shines, unless a trial found that the effect takes it the other way round.
    pub fn light_direction(&self, direction: [f32; 4]) -> [f32; 4] {
        direction.map(|own| {
            if self.staging.reverses_light {
                -own
            } else {
                own
            }
        })
    }

    /// Makes every sampler read as a filter's host had it: bilinear, clamped and without mip levels.
    pub fn clamp_samplers(&mut self) -> Result<()> {
        let states = &mut self.guesses.states;
        for slot in 0..PIXEL_SAMPLERS {
            states.set_at(State::AddressU, slot, Address::Clamp)?;
            states.set_at(State::AddressV, slot, Address::Clamp)?;
            states.set_at(State::MinFilter, slot, Filter::Linear)?;
            states.set_at(State::MagFilter, slot, Filter::Linear)?;
            states.set_at(State::MipFilter, slot, Filter::None)?;
        }
        Ok(())
    }
}
