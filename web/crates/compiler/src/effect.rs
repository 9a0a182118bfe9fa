//! An effect's parameter values.

use fxport_compiler::device::{self, Assumptions, Meaning, Parameter, Standard};
use wasm_bindgen::prelude::*;

use crate::compile::Compiled;
use crate::states::{Texture, TextureObject};
use crate::{Result, failed, refused};

/// The values, the textures and the current technique of one effect.
#[wasm_bindgen]
#[derive(Clone)]
pub struct Effect {
    pub(crate) model: device::Effect<Texture>,
    /// The parameters that are fed as if they had a standard semantic.
    guessed: Vec<(Parameter, Meaning)>,
}

#[wasm_bindgen]
impl Effect {
    #[wasm_bindgen(constructor)]
    pub fn new(compiled: &Compiled) -> Self {
        Self {
            model: device::Effect::new(&compiled.0),
            guessed: Vec::new(),
        }
    }

    pub fn copy(&self) -> Self {
        self.clone()
    }

    pub fn get(&self, path: &str) -> Result<Vec<f32>> {
        self.model.numbers(path).map_err(refused)
    }

    pub fn set(&mut self, path: &str, numbers: &[f64]) -> Result<()> {
        self.model.set(path, numbers).map_err(refused)
    }

    #[wasm_bindgen(js_name = setMatrix)]
    pub fn set_matrix(&mut self, path: &str, numbers: &[f32]) -> Result<()> {
        self.model.set(path, matrices(numbers)?).map_err(refused)
    }

    #[wasm_bindgen(js_name = setTexture)]
    pub fn set_texture(&mut self, path: &str, texture: Option<TextureObject>) -> Result<()> {
        self.model
            .set_texture(path, texture.map(Texture::new).as_ref())
            .map_err(refused)
    }

    pub fn texture(&self, path: &str) -> Result<Option<TextureObject>> {
        Ok(self
            .model
            .texture(path)
            .map_err(refused)?
            .map(|texture| texture.object()))
    }

    /// `transforms` holds world, view and projection.
    #[wasm_bindgen(js_name = setStandard)]
    pub fn set_standard(
        &mut self,
        transforms: &[f32],
        time: f32,
        elapsed: f32,
        width: u32,
        height: u32,
    ) -> Result<()> {
        let &[world, view, projection] = matrices(transforms)? else {
            return Err(failed(
                "`world`, `view` and `projection` must be one matrix each",
            ));
        };
        let standard = Standard::new()
            .world(world)
            .view(view)
            .projection(projection);
        let standard = standard.time(time, elapsed).viewport(width, height);
        for (parameter, meaning) in &self.guessed {
            self.model
                .set_meaning(parameter, *meaning, &standard)
                .map_err(refused)?;
        }
        self.model.set_standard(&standard);
        Ok(())
    }

    /// Gives the paths that `set_standard` feeds from now on, besides those with a standard semantic.
    pub fn guess(&mut self, width: u32, height: u32) -> Result<Vec<String>> {
        let size = [width, height];
        let assumptions = Assumptions {
            size,
            number: 0.5,
            reverses_light: false,
            transposed: false,
        };
        self.guessed
            .extend(self.model.guess_numbers(assumptions).map_err(refused)?);
        Ok(self
            .guessed
            .iter()
            .map(|(parameter, _)| parameter.path().into())
            .collect())
    }

    pub fn technique(&self) -> usize {
        self.model.technique()
    }

    #[wasm_bindgen(js_name = setTechnique)]
    pub fn set_technique(&mut self, name: &str) -> Result<()> {
        self.model.set_technique(name).map_err(refused)
    }

    #[wasm_bindgen(js_name = setTechniqueIndex)]
    pub fn set_technique_index(&mut self, index: usize) -> Result<()> {
        self.model.set_technique_index(index).map_err(refused)
    }

    #[wasm_bindgen(js_name = passCount)]
    pub fn pass_count(&self) -> usize {
        self.model.passes().len()
    }

    #[wasm_bindgen(js_name = passIndex)]
    pub fn pass_index(&self, name: &str) -> Option<usize> {
        self.model.pass_index(name)
    }
}

/// Whether `set_standard` knows a semantic.
#[wasm_bindgen(js_name = isStandardSemantic)]
pub fn is_standard_semantic(semantic: &str) -> bool {
    Meaning::parse(semantic).is_some()
}

fn matrices(numbers: &[f32]) -> Result<&[[[f32; 4]; 4]]> {
    if numbers.is_empty() || !numbers.len().is_multiple_of(16) {
        return Err(failed(format!(
            "a matrix is 16 numbers, and there are {}",
            numbers.len()
        )));
    }
    Ok(numbers.as_chunks::<4>().0.as_chunks::<4>().0)
}
