//! A material with its names looked up in its effect.

use std::sync::Arc;

use bevy::prelude::*;
use fxport_compiler::State;
use fxport_compiler::device::{self, Parameter, States};

use super::error::{Error, Log, Result};
use super::pictures::Picture;
use super::recorder::Recorder;
use crate::asset::Definition;
use crate::semantics::{Automatic, Surroundings};
use crate::{EffectMaterial, ParameterValue};

pub(super) struct Instance {
    pub definition: Arc<Definition>,
    pub effect: device::Effect<Picture>,
    pub linear_blending: bool,
    automatic: Vec<Automatic>,
    images: Vec<BoundImage>,
    states: Vec<(State, u32, Vec<f64>)>,
}

struct BoundImage {
    place: Place,
    image: AssetId<Image>,
    /// Whether nothing is drawn until it has loaded. One that only the effect asks for may never load.
    is_awaited: bool,
}

enum Place {
    Parameter(Parameter),
    Register(u32),
}

impl Instance {
    /// What does not suit the effect is logged and left out.
    pub fn new(material: &EffectMaterial, definition: &Arc<Definition>, log: &mut Log) -> Self {
        let mut instance = Self {
            definition: definition.clone(),
            effect: definition.prototype.clone(),
            linear_blending: material.linear_blending,
            automatic: definition.automatic.clone(),
            images: Vec::new(),
            states: material.states.clone(),
        };
        if let Some(technique) = &material.technique {
            log.check(
                &definition.name,
                instance
                    .effect
                    .set_technique(technique)
                    .map_err(Error::from),
            );
        }
        for (name, image) in definition
            .images
            .iter()
            .filter(|(name, _)| material.get(name).is_none())
        {
            log.check(&definition.name, instance.add_image(name, image, false));
        }
        for (name, value) in &material.parameters {
            log.check(&definition.name, instance.set(name, value));
        }
        instance
    }

    fn set(&mut self, name: &str, value: &ParameterValue) -> Result<()> {
        let automatic = match value {
            ParameterValue::Image(image) => return self.add_image(name, image, true),
            ParameterValue::Numbers(numbers) => self.effect.set(name, numbers).map(|()| None)?,
            ParameterValue::Matrices(matrices) => self
                .effect
                .set(
                    name,
                    Vec::from_iter(matrices.iter().map(Mat4::to_cols_array_2d)),
                )
                .map(|()| None)?,
            ParameterValue::Semantic(semantic) => {
                let automatic = Automatic::new(
                    self.effect.parameter(name)?,
                    self.effect.numbers(name)?.len(),
                    semantic,
                );
                let unknown = || {
                    Error::Unsupported(format!(
                        "nothing fills the semantic `{semantic}` of `{name}`"
                    ))
                };
                Some(automatic.ok_or_else(unknown)?)
            }
        };
        self.automatic.retain(|own| own.parameter.path() != name);
        self.automatic.extend(automatic);
        Ok(())
    }

    fn add_image(&mut self, name: &str, image: &Handle<Image>, is_awaited: bool) -> Result<()> {
        let register = name
            .strip_prefix("register(s")
            .and_then(|rest| rest.strip_suffix(')')?.parse().ok());
        let place = match register {
            Some(register @ 0..16) => Place::Register(register),
            _ => {
                self.effect.texture(name)?;
                Place::Parameter(self.effect.parameter(name)?)
            }
        };
        self.images.push(BoundImage {
            place,
            image: image.id(),
            is_awaited,
        });
        Ok(())
    }

    /// Binds the images and sets the material's states, once before the first pass.
    pub fn begin(&mut self, states: &mut States<Picture>, recorder: &mut Recorder) -> Result<()> {
        for (state, index, numbers) in &self.states {
            recorder.log.check(
                &self.definition.name,
                states.set_at(*state, *index, numbers).map_err(Error::from),
            );
        }
        for bound in &self.images {
            let picture = match recorder.picture(bound.image) {
                Err(Error::Pending) if bound.is_awaited => return Err(Error::Pending),
                outcome => recorder.log.check(&self.definition.name, outcome),
            };
            match &bound.place {
                Place::Parameter(parameter) => {
                    self.effect.set_texture(parameter, picture.as_ref())?
                }
                Place::Register(register) => states.set_texture(*register, picture.as_ref())?,
            }
        }
        Ok(())
    }

    /// Sets the parameters that come from the world, and the transforms of passes without a vertex shader.
    pub fn place(
        &mut self,
        states: &mut States<Picture>,
        surroundings: &Surroundings,
    ) -> Result<()> {
        let transforms = [
            State::WorldTransform,
            State::ViewTransform,
            State::ProjectionTransform,
        ];
        for (state, matrix) in transforms.into_iter().zip(surroundings.transforms()) {
            states.set(state, matrix.to_cols_array_2d())?;
        }
        for automatic in &self.automatic {
            automatic.fill(&mut self.effect, &self.definition.prototype, surroundings)?;
        }
        Ok(())
    }
}
