//! What an effect's clones share: the compiled effect, and the tables that make setting and applying quick.
//!
//! Passes and shaders are prepared when they are first applied, so loading costs nothing for unused techniques.

use std::sync::{Arc, OnceLock};

use fxport_compiler::effect::{self, Handle, Resource, StateValue};
use fxport_compiler::ir::{Expr, Id};
use fxport_compiler::{CompiledEffect, Report};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::parameter::RowFormat;
use super::pass::Steps;
use super::shader::LoadedShader;
use super::standard::StandardParameter;
use crate::error::{Error, Result};
use crate::identity;

pub(super) struct Definition {
    pub number: u64,
    pub compiled: Arc<CompiledEffect>,
    pub names: FxHashMap<String, Id<effect::Parameter>>,
    pub row_formats: Vec<RowFormat>,
    /// Numbers each state expression that reads parameters.
    pub formulas: FxHashMap<Id<Expr>, usize>,
    /// For each parameter, the formulas that read it.
    pub readers: Vec<SmallVec<[u32; 4]>>,
    pub standard: OnceLock<Vec<StandardParameter>>,
    /// By technique and pass.
    passes: Vec<Vec<OnceLock<Result<Steps>>>>,
    shaders: FxHashMap<Handle, OnceLock<Result<Arc<PreparedShader>>>>,
}

/// A shader, and the steps that set up its samplers.
pub(super) struct PreparedShader {
    pub shader: Arc<LoadedShader>,
    pub samplers: Steps,
}

impl Definition {
    pub fn new(compiled: Arc<CompiledEffect>) -> Self {
        let mut row_formats = Vec::with_capacity(compiled.rows.len());
        for (_, parameter) in compiled.parameters.iter() {
            compiled.module.for_each_leaf(parameter.ty, &mut |leaf| {
                if let Some((scalar, shape)) = leaf.numeric() {
                    row_formats.extend(std::iter::repeat_n((scalar, shape.columns() as u8), shape.rows()));
                }
            });
        }
        let objects = compiled.objects.iter().enumerate();
        let mut definition = Self {
            number: identity::unique(),
            names: compiled.parameters.iter().map(|(id, parameter)| (parameter.name.clone(), id)).collect(),
            row_formats,
            formulas: FxHashMap::default(),
            readers: vec![SmallVec::new(); compiled.parameters.len()],
            standard: OnceLock::new(),
            passes: (compiled.techniques.iter())
                .map(|technique| technique.passes.iter().map(|_| OnceLock::new()).collect())
                .collect(),
            shaders: objects
                .filter(|(_, object)| matches!(object, Resource::Shader(_)))
                .map(|(index, _)| (Handle::from_index(index), OnceLock::new()))
                .collect(),
            compiled,
        };
        definition.number_formulas();
        definition
    }

    fn number_formulas(&mut self) {
        let passes = self.compiled.techniques.iter().flat_map(|technique| &technique.passes);
        let samplers = self.compiled.objects.iter().flat_map(|object| match object {
            Resource::Sampler(sampler) => &sampler.states[..],
            _ => &[],
        });
        for assignment in passes.flat_map(|pass| &pass.states).chain(samplers) {
            if let StateValue::Formula { expr, inputs } = &assignment.value {
                let next = self.formulas.len();
                let formula = *self.formulas.entry(*expr).or_insert(next);
                inputs.iter().for_each(|input| self.readers[input.index()].push(formula as u32));
            }
        }
    }

    #[inline]
    pub fn pass(&self, technique: usize, pass: usize) -> Result<&Steps> {
        let Some(steps) = self.passes.get(technique).and_then(|passes| passes.get(pass)) else {
            return Err(self.unknown_pass(technique, pass));
        };
        let prepare = || Steps::for_pass(self, &self.compiled.techniques[technique].passes[pass]);
        steps.get_or_init(prepare).as_ref().map_err(Error::clone)
    }

    #[cold]
    fn unknown_pass(&self, technique: usize, index: usize) -> Error {
        match self.compiled.techniques.get(technique) {
            Some(found) => {
                Error::UnknownPass { technique: found.name.clone(), index, count: found.passes.len() }
            }
            None => Error::UnknownTechnique { name: technique.to_string(), known: Vec::new() },
        }
    }

    /// Gives `None` for `NULL`, and for a shader variable that was never given a shader.
    pub fn shader(&self, handle: Option<Handle>) -> Result<Option<&Arc<PreparedShader>>> {
        let Some((&handle, cell)) = handle.and_then(|handle| self.shaders.get_key_value(&handle)) else {
            return Ok(None);
        };
        let prepare = || {
            let shader =
                LoadedShader::new(self.compiled.clone(), handle).map_err(|report| self.error(report))?;
            let samplers = Steps::for_samplers(self, &shader.usage.samplers);
            Ok(Arc::new(PreparedShader { shader: Arc::new(shader), samplers }))
        };
        cell.get_or_init(prepare).as_ref().map(Some).map_err(Error::clone)
    }

    pub fn error(&self, report: Report) -> Error {
        self.compiled.sources.resolve(vec![report]).into()
    }
}
