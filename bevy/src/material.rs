//! The components that put an effect on a mesh, a sprite or a camera.

use bevy::camera::visibility::{VisibilityClass, add_visibility_class};
use bevy::prelude::*;
use fxport_compiler::State;
use fxport_compiler::device::Value;

use crate::asset::Effect;
use crate::value::ParameterValue;

/// Draws an entity's `Mesh3d`, `Mesh2d` or `Sprite` with an effect.
///
/// It holds only what you set, by name, so it can be made before the effect has loaded and outlasts a reload.
/// A name or a value that does not suit the effect is logged and left out.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility, VisibilityClass)]
#[component(on_add = add_visibility_class::<EffectMaterial>)]
pub struct EffectMaterial {
    /// What to draw with.
    pub effect: Handle<Effect>,
    /// The technique's name. Without one, the first technique draws.
    pub technique: Option<String>,
    /// Blends in linear light, as Bevy's materials do. That is quicker, but not what Direct3D 9 drew.
    pub linear_blending: bool,
    /// In the order in which they were last set, since a path such as `Lights[0]` overlaps `Lights`.
    pub(crate) parameters: Vec<(String, ParameterValue)>,
    pub(crate) states: Vec<(State, u32, Vec<f64>)>,
}

impl EffectMaterial {
    /// The effect's first technique, with its default values.
    pub fn new(effect: Handle<Effect>) -> Self {
        Self {
            effect,
            ..default()
        }
    }

    /// Sets a parameter, or a part of one such as `Lights[2].Colour`.
    ///
    /// An image goes to a texture, to a sampler, or to a pixel shader's register such as `register(s1)`.
    pub fn set(&mut self, parameter: impl Into<String>, value: impl Into<ParameterValue>) {
        let parameter = parameter.into();
        self.parameters.retain(|(name, _)| *name != parameter);
        self.parameters.push((parameter, value.into()));
    }

    /// The value that a parameter was [set](Self::set) to.
    pub fn get(&self, parameter: &str) -> Option<&ParameterValue> {
        self.parameters
            .iter()
            .find(|(name, _)| name == parameter)
            .map(|(_, value)| value)
    }

    /// Sets a state before the first pass, as the effect's host did. `index` names a sampler, a stage or a light.
    pub fn set_state(&mut self, state: State, index: u32, value: impl Value) {
        self.states
            .retain(|&(own, own_index, _)| (own, own_index) != (state, index));
        self.states.push((
            state,
            index,
            (0..value.count())
                .map(|index| value.number(index))
                .collect(),
        ));
    }

    /// The same material with a parameter [set](Self::set).
    #[must_use]
    pub fn with(mut self, parameter: impl Into<String>, value: impl Into<ParameterValue>) -> Self {
        self.set(parameter, value);
        self
    }

    /// The same material with a [state set](Self::set_state) at index 0.
    #[must_use]
    pub fn with_state(mut self, state: State, value: impl Value) -> Self {
        self.set_state(state, 0, value);
        self
    }

    /// The same material with another technique.
    #[must_use]
    pub fn with_technique(self, name: impl Into<String>) -> Self {
        Self {
            technique: Some(name.into()),
            ..self
        }
    }
}

/// Runs effects over a camera's finished picture, one after the other.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut)]
pub struct PostProcess(pub Vec<EffectMaterial>);

impl From<EffectMaterial> for PostProcess {
    fn from(effect: EffectMaterial) -> Self {
        Self(vec![effect])
    }
}
