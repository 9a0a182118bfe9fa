//! What an effect's clones share: the compiled effect, and the tables that make setting and applying quick.
//!
//! Passes and shaders are prepared when they are first applied, so loading costs nothing for unused techniques.

use std::sync::{Arc, OnceLock};

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Handle, Resource, StateValue, Versions};
use fxport_ir::{Expr, ExprKind, Global, Id, Identifier, effect};
use fxport_opt::ShaderUsage;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::parameter::RowFormat;
use super::pass::Steps;
use super::standard::StandardParameter;
use crate::identity::{self, Identity};
use crate::observer::Observer;
use crate::shader::LoadedShader;

pub(super) struct Definition {
    pub number: u64,
    pub compiled: Arc<EffectData>,
    pub names: FxHashMap<Identifier, Id<effect::Parameter>>,
    pub row_formats: Vec<RowFormat>,
    /// Numbers each state expression that reads parameters.
    pub formulas: FxHashMap<Id<Expr>, usize>,
    /// For each parameter, the formulas that read it.
    pub readers: Vec<SmallVec<[u32; 4]>>,
    pub standard: OnceLock<Vec<StandardParameter>>,
    /// By technique and pass.
    passes: Vec<Vec<OnceLock<Result<Steps, Report>>>>,
    /// For each shader, its place in `distinct_shaders`.
    shaders: FxHashMap<Handle, usize>,
    /// Each shader once, however many `compile`s spell it.
    distinct_shaders: Vec<(Handle, OnceLock<Result<PreparedShader, Report>>)>,
}

/// A shader, and the steps that set up its samplers.
pub(super) struct PreparedShader {
    pub shader: Arc<LoadedShader>,
    pub samplers: Steps,
}

/// A uniform argument, in a form that is equal if the text is.
#[derive(PartialEq, Eq, Hash)]
enum Argument {
    Constant(Vec<u64>),
    Global(Id<Global>),
    Other(Id<Expr>),
}

impl Definition {
    pub fn new(compiled: Arc<EffectData>) -> Self {
        let mut row_formats = Vec::with_capacity(compiled.rows.len());
        for (_, parameter) in compiled.parameters.iter() {
            compiled.module.for_each_leaf(parameter.ty, &mut |leaf| {
                if let Some((scalar, shape)) = leaf.numeric() {
                    row_formats.extend(std::iter::repeat_n(
                        (scalar, shape.columns() as u8),
                        shape.rows(),
                    ));
                }
            });
        }
        let mut definition = Self {
            number: identity::unique(),
            names: compiled
                .parameters
                .iter()
                .map(|(id, parameter)| (parameter.name.as_str().into(), id))
                .collect(),
            row_formats,
            formulas: FxHashMap::default(),
            readers: vec![SmallVec::new(); compiled.parameters.len()],
            standard: OnceLock::new(),
            passes: (compiled.techniques.iter())
                .map(|technique| technique.passes.iter().map(|_| OnceLock::new()).collect())
                .collect(),
            shaders: FxHashMap::default(),
            distinct_shaders: Vec::new(),
            compiled,
        };
        definition.number_formulas();
        definition.number_shaders();
        definition
    }

    fn number_formulas(&mut self) {
        let passes = self
            .compiled
            .techniques
            .iter()
            .flat_map(|technique| &technique.passes);
        let samplers = self
            .compiled
            .objects
            .iter()
            .flat_map(|object| match object {
                Resource::Sampler(sampler) => &sampler.states[..],
                _ => &[],
            });
        for assignment in passes.flat_map(|pass| &pass.states).chain(samplers) {
            if let StateValue::Formula { expr, inputs } = &assignment.value {
                let next = self.formulas.len();
                let formula = *self.formulas.entry(*expr).or_insert(next);
                inputs
                    .iter()
                    .for_each(|input| self.readers[input.index()].push(formula as u32));
            }
        }
    }

    fn number_shaders(&mut self) {
        let argument = |&argument: &Id<Expr>| match &self.compiled.module.expressions[argument].kind
        {
            ExprKind::Constant(value) => {
                Argument::Constant(value.iter().map(|it| it.to_bits()).collect())
            }
            ExprKind::Global(global) => Argument::Global(*global),
            _ => Argument::Other(argument),
        };
        let mut known = FxHashMap::default();
        for (index, object) in self.compiled.objects.iter().enumerate() {
            let (Resource::Shader(shader), handle) = (object, Handle::from_index(index)) else {
                continue;
            };
            let key = (
                shader.function,
                shader.profile,
                Vec::from_iter(shader.arguments.iter().map(argument)),
            );
            let place = known.entry(key).or_insert_with(|| {
                self.distinct_shaders.push((handle, OnceLock::new()));
                self.distinct_shaders.len() - 1
            });
            self.shaders.insert(handle, *place);
        }
    }

    #[inline]
    pub fn has_pass(&self, technique: usize, pass: usize) -> bool {
        self.passes
            .get(technique)
            .is_some_and(|passes| pass < passes.len())
    }

    /// Absent unless the pass has been applied before.
    #[inline]
    pub fn prepared_pass(&self, technique: usize, pass: usize) -> Option<&Steps> {
        self.passes.get(technique)?.get(pass)?.get()?.as_ref().ok()
    }

    /// The pass must exist.
    #[inline(always)]
    pub fn pass(
        &self,
        technique: usize,
        pass: usize,
        observer: &mut impl Observer,
    ) -> Result<&Steps, Report> {
        let prepare = || {
            Steps::for_pass(
                self,
                &self.compiled.techniques[technique].passes[pass],
                observer,
            )
        };
        self.passes[technique][pass]
            .get_or_init(prepare)
            .as_ref()
            .map_err(Report::clone)
    }

    /// Gives `None` for `NULL`, and for a shader variable that was never given a shader.
    pub fn shader(
        &self,
        handle: Option<Handle>,
        observer: &mut impl Observer,
    ) -> Result<Option<&PreparedShader>, Report> {
        let Some(&place) = handle.and_then(|handle| self.shaders.get(&handle)) else {
            return Ok(None);
        };
        let (handle, cell) = &self.distinct_shaders[place];
        let prepare = || {
            let usage = observer.usage(&self.compiled, *handle)?;
            Ok(self.prepared(*handle, usage, Arc::default()))
        };
        cell.get_or_init(prepare)
            .as_ref()
            .map(Some)
            .map_err(Report::clone)
    }

    /// Gives the shaders that an edit has left alone the identities that they have in `older`, so that their programs
    /// serve on. Their code stays this effect's, for whatever is linked from now on.
    pub fn inherit_shaders(&self, older: &Self) {
        let Some(versions) = Versions::new(&older.compiled, &self.compiled) else {
            return;
        };
        for (handle, before) in &older.distinct_shaders {
            if let Some(Ok(before)) = before.get()
                && versions.share_shader(*handle)
                && let (own, cell) = &self.distinct_shaders[self.shaders[handle]]
                && own == handle
            {
                let LoadedShader {
                    usage, identity, ..
                } = &*before.shader;
                cell.get_or_init(|| Ok(self.prepared(*handle, usage.clone(), identity.clone())));
            }
        }
    }

    fn prepared(
        &self,
        handle: Handle,
        usage: ShaderUsage,
        identity: Arc<Identity>,
    ) -> PreparedShader {
        let samplers = Steps::for_samplers(self, &usage.samplers);
        let shader = Arc::new(LoadedShader::new(
            self.compiled.clone(),
            handle,
            usage,
            identity,
        ));
        PreparedShader { shader, samplers }
    }
}
