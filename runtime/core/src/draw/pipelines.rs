//! The GPU objects that are costly to make, cached by what they are made of and shared between threads.

use std::sync::{Arc, Weak};

use fxport_compiler::device::pipeline::{PipelineState, SamplerState};
use fxport_compiler::device::{DrawOptions, FRAGMENT_ENTRY, ProgramKey, VERTEX_ENTRY, identity};
use fxport_ir::with_stack_for;
use rustc_hash::FxHashSet;

use super::arena::Arena;
use super::cache::Cache;
use super::prepared::Primitives;
use super::program::{Module, Modules, Program};
use super::targets::Formats;
use super::{TEXTURE_GROUP, UNIFORM_GROUP, descriptors};
use crate::error::{Error, Result, guarded};
use crate::states::DeviceStates;
use crate::vertex::VertexLayout;

const MAX_PROGRAMS: usize = 4096;
/// So many may outlive their programs, for an effect that comes back after an edit.
const MAX_KEPT_MODULES: usize = 256;
const MAX_PIPELINES: usize = 8192;
/// Direct3D 12 has room for 2048 samplers in all.
const MAX_SAMPLERS: usize = 512;
const MAX_LAYOUTS: usize = 512;

pub(super) struct Pipelines {
    pub device: wgpu::Device,
    pub uniform_layout: wgpu::BindGroupLayout,
    pub cache: Option<wgpu::PipelineCache>,
    programs: Cache<ProgramKey, Arc<Program>>,
    modules: Modules,
    pipelines: Cache<PipelineKey, (Weak<Module>, Result<Pipeline>)>,
    samplers: Cache<(SamplerState, bool), wgpu::Sampler>,
    /// Pipelines share layout objects, because wgpu switches faster between pipelines with the same one.
    layouts: Cache<Vec<wgpu::BindGroupLayoutEntry>, Layout>,
}

struct Layout {
    textures: wgpu::BindGroupLayout,
    whole: wgpu::PipelineLayout,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub program: u64,
    pub state: PipelineState,
    pub layout: VertexLayout,
    pub formats: Formats,
    pub primitives: Primitives,
    pub textures: Vec<wgpu::BindGroupLayoutEntry>,
}

#[derive(Clone)]
pub(super) struct Pipeline {
    pub number: u64,
    pub raw: wgpu::RenderPipeline,
    pub texture_layout: wgpu::BindGroupLayout,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            uniform_layout: Arena::layout(device),
            cache: None,
            programs: Cache::new(MAX_PROGRAMS),
            modules: Cache::new(MAX_KEPT_MODULES),
            pipelines: Cache::new(MAX_PIPELINES),
            samplers: Cache::new(MAX_SAMPLERS),
            layouts: Cache::new(MAX_LAYOUTS),
        }
    }

    pub fn program(
        &mut self,
        states: &DeviceStates,
        options: &DrawOptions,
    ) -> Result<Arc<Program>> {
        self.programs
            .get_or_try_insert(states.program_key(options), |_| {
                Program::new(&self.device, &mut self.modules, states, options).map(Arc::new)
            })
            .cloned()
    }

    /// A failure is kept too, so that a host which ignores it does not pay for it at every draw.
    pub fn pipeline(&mut self, key: PipelineKey, program: &Program) -> Result<Pipeline> {
        let Self {
            device,
            uniform_layout,
            cache,
            pipelines,
            layouts,
            ..
        } = self;
        let mut build = |key: &PipelineKey| {
            check_limits(&device.limits(), key, program)?;
            let layout = layouts
                .get_or_try_insert(key.textures.clone(), |entries| {
                    Layout::new(device, uniform_layout, entries)
                })
                .map_err(|reason| refusal(program, &reason))?;
            with_stack_for(program.module.is_deep, || {
                Pipeline::new(device, cache.as_ref(), layout, key, program)
            })
        };
        pipelines
            .get_or_try_insert(key, |key| {
                Ok::<_, Error>((Arc::downgrade(&program.module), build(key)))
            })?
            .1
            .clone()
    }

    pub fn sampler(&mut self, state: SamplerState, compares: bool) -> Result<wgpu::Sampler> {
        let create = |_: &_| {
            guarded(&self.device, || {
                self.device
                    .create_sampler(&descriptors::sampler(state, compares))
            })
            .map_err(|reason| Error::device(format!("the device refused a sampler: {reason}")))
        };
        self.samplers
            .get_or_try_insert((state, compares), create)
            .cloned()
    }

    /// Drops the programs of effects that are gone, and says whether there were any. It keeps the latest modules with
    /// their pipelines.
    pub fn sweep(&mut self) -> bool {
        let before = self.programs.len();
        self.programs.retain(|program| program.is_alive());
        self.drop_pipelines_without_modules();
        self.programs.len() < before
    }

    pub fn release_unused(&mut self) {
        self.programs.retain(|program| program.is_alive());
        self.modules.retain(|module| Arc::strong_count(module) > 1);
        self.drop_pipelines_without_modules();
    }

    fn drop_pipelines_without_modules(&mut self) {
        self.pipelines
            .retain(|(module, _)| module.strong_count() > 0);
    }

    pub fn sizes(&self) -> [usize; 3] {
        let of_programs = self.programs.values().map(|program| &program.module);
        let modules = of_programs.chain(self.modules.values());
        [
            FxHashSet::from_iter(modules.map(|module| module.number)).len(),
            self.pipelines.len(),
            self.samplers.len(),
        ]
    }
}

impl Layout {
    fn new(
        device: &wgpu::Device,
        uniforms: &wgpu::BindGroupLayout,
        entries: &[wgpu::BindGroupLayoutEntry],
    ) -> Result<Self, String> {
        guarded(device, || {
            let label = Some("fxport");
            let textures = device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
            let mut groups = [None; 2];
            groups[usize::from(UNIFORM_GROUP)] = Some(uniforms);
            groups[usize::from(TEXTURE_GROUP)] = (!entries.is_empty()).then_some(&textures);
            let descriptor = wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &groups,
                immediate_size: 0,
            };
            Self {
                whole: device.create_pipeline_layout(&descriptor),
                textures,
            }
        })
    }
}

impl Pipeline {
    fn new(
        device: &wgpu::Device,
        cache: Option<&wgpu::PipelineCache>,
        layout: &Layout,
        key: &PipelineKey,
        program: &Program,
    ) -> Result<Self> {
        let primitive = descriptors::primitive(key, device.features())?;
        let targets = descriptors::color_targets(key, program.targets, device.features())?;
        let attributes = descriptors::attributes(&key.layout, &program.attributes);
        let buffers = descriptors::buffers(key, &attributes);
        let (label, [vertex, fragment]) = (Some(program.label.as_str()), &program.module.stages);
        let created = guarded(device, || {
            let raw = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label,
                layout: Some(&layout.whole),
                vertex: wgpu::VertexState {
                    module: vertex,
                    entry_point: Some(VERTEX_ENTRY),
                    compilation_options: Default::default(),
                    buffers: &buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module: fragment,
                    entry_point: Some(FRAGMENT_ENTRY),
                    compilation_options: Default::default(),
                    targets: &targets,
                }),
                primitive,
                depth_stencil: descriptors::depth_stencil(key),
                multisample: descriptors::multisample(key),
                multiview_mask: key.formats.multiview_mask,
                cache,
            });
            Self {
                number: identity::unique(),
                raw,
                texture_layout: layout.textures.clone(),
            }
        });
        created.map_err(|reason| refusal(program, &reason))
    }
}

fn refusal(program: &Program, reason: &str) -> Error {
    Error::device(format!(
        "the device refused a pipeline for {}: {reason}",
        program.label
    ))
}

/// Checks the device limits that a valid Direct3D 9 effect can exceed. wgpu's own errors cover the others.
fn check_limits(limits: &wgpu::Limits, key: &PipelineKey, program: &Program) -> Result<()> {
    let check = |what: &str, needed: usize, limit: u32| {
        Error::check_limit(
            || format!("{what} for {}", program.label),
            needed as u64,
            limit.into(),
        )
    };
    let samplers = |stage| {
        program
            .samplers
            .iter()
            .filter(|sampler| sampler.stage == stage)
            .count()
    };
    let samplers =
        samplers(fxport_compiler::Stage::Vertex).max(samplers(fxport_compiler::Stage::Pixel));
    let stride = key
        .layout
        .streams
        .iter()
        .map(|stream| stream.stride)
        .max()
        .unwrap_or(0);
    check(
        "the number of vertex inputs",
        program.attributes.len(),
        limits.max_vertex_attributes,
    )?;
    check(
        "the number of vertex streams",
        key.layout.streams.len(),
        limits.max_vertex_buffers,
    )?;
    check(
        "the vertex stride",
        stride as usize,
        limits.max_vertex_buffer_array_stride,
    )?;
    let sampler_limit = limits
        .max_samplers_per_shader_stage
        .min(limits.max_sampled_textures_per_shader_stage);
    check(
        "the number of samplers in one stage",
        samplers,
        sampler_limit,
    )
}
