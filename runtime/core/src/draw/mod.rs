//! Turns device states into wgpu commands.
//!
//! A draw looks up a [`PreparedDraw`] by the fingerprint of its states, copies its uniforms into the arena,
//! and looks up a bind group by its textures. Only a miss reads the states, and goes to the caches in [`Pipelines`].

mod arena;
mod bindings;
mod cache;
mod checks;
mod descriptors;
mod pipelines;
mod ported;
mod prepared;
mod program;
mod recorder;
mod targets;
mod views;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fxport_compiler::device::identity::Identity;
pub use recorder::Recorder;
pub use targets::Targets;

use self::arena::Arena;
use self::bindings::BindGroups;
use self::cache::Cache;
use self::pipelines::Pipelines;
use self::ported::PortCaches;
use self::prepared::{PreparedDraw, Primitives, Request, Style};
use self::views::ViewFormats;
use crate::effect::Effect;
use crate::error::Result;
use crate::states::States;
use crate::vertex::VertexLayout;

/// When a group changes, wgpu binds the later ones again too. Uniforms change most often, so they come last.
const TEXTURE_GROUP: u8 = 0;
const UNIFORM_GROUP: u8 = 1;

const MAX_PREPARED_DRAWS: usize = 8192;
/// For so many render passes, a dropped effect's modules wait for the effect that replaces it.
const GRACE_PASSES: u32 = 256;

/// The counterpart of a Direct3D 9 device: its states, and the pipelines, bind groups and uniform memory
/// that draws need.
///
/// Make one for each wgpu device, and [`fork`](Self::fork) it for each further thread that records. Its caches
/// are bounded, and let go of what belongs to dropped effects and textures.
pub struct Context {
    device: wgpu::Device,
    states: States,
    style: Style,
    arena: Arena,
    draws: Cache<u64, PreparedDraw>,
    bind_groups: BindGroups,
    ports: PortCaches,
    view_formats: ViewFormats,
    pipelines: Arc<Mutex<Pipelines>>,
    /// [`Identity::released`] when the caches were last swept.
    swept: u64,
    /// The render passes until unused modules are freed, or 0 if none waits.
    grace: u32,
    max_vertex_buffers: u32,
    max_viewport: f32,
}

/// How much a [`Context`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheSizes {
    /// Shader modules. The two stages of a program count as one.
    pub modules: usize,
    /// Render pipelines.
    pub pipelines: usize,
    /// Samplers.
    pub samplers: usize,
    /// Bind groups of textures.
    pub bind_groups: usize,
    /// GPU memory for uniforms, in bytes.
    pub uniform_bytes: u64,
}

impl Context {
    /// A context with the states of a new Direct3D 9 device.
    pub fn new(device: &wgpu::Device) -> Self {
        Self::with_pipelines(device, Arc::new(Mutex::new(Pipelines::new(device))))
    }

    /// A context for another thread. It starts with a copy of the states, and shares the pipelines.
    pub fn fork(&self) -> Self {
        let fork = Self::with_pipelines(&self.device, self.pipelines.clone());
        Self {
            states: self.states.clone(),
            style: self.style,
            ..fork
        }
    }

    fn with_pipelines(device: &wgpu::Device, pipelines: Arc<Mutex<Pipelines>>) -> Self {
        let (arena, limits) = (
            Arena::new(device, lock(&pipelines).uniform_layout.clone()),
            device.limits(),
        );
        Self {
            device: device.clone(),
            states: States::direct3d9(),
            style: Style {
                half_pixel: true,
                unrolls: true,
                preshades: true,
            },
            arena,
            draws: Cache::new(MAX_PREPARED_DRAWS),
            bind_groups: BindGroups::new(device),
            ports: PortCaches::new(pipelines.clone()),
            view_formats: ViewFormats::default(),
            pipelines,
            swept: Identity::released(),
            grace: 0,
            max_vertex_buffers: limits.max_vertex_buffers,
            max_viewport: limits.max_texture_dimension_2d as f32,
        }
    }

    /// The device that this draws with.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device states. They last from one render pass to the next.
    pub fn states(&mut self) -> &mut States {
        &mut self.states
    }

    /// Whether pixel centres lie on whole coordinates, as in Direct3D 9. This is on at first.
    ///
    /// Turn it off if the host no longer shifts its own geometry by half a pixel.
    pub fn set_half_pixel(&mut self, half_pixel: bool) {
        self.style.half_pixel = half_pixel;
    }

    /// Whether short loops of constants are unrolled, as fxc did. This is on at first.
    ///
    /// Shaders then draw faster, and take longer to compile the first time that a driver sees them.
    pub fn set_unroll(&mut self, unroll: bool) {
        self.style.unrolls = unroll;
    }

    /// Whether what a pixel shader computes from parameters alone is computed on the CPU, as D3DX's preshaders did.
    /// This is on at first.
    ///
    /// It is computed again only when one of those parameters has changed.
    pub fn set_preshaders(&mut self, preshaders: bool) {
        self.style.preshades = preshaders;
    }

    /// Has this context and its forks build their later pipelines through one of the host's caches.
    ///
    /// A host that saves [its data](wgpu::PipelineCache::get_data) starts faster the next time, on drivers that keep no
    /// cache of their own. It must belong to this device.
    pub fn set_pipeline_cache<'a>(&mut self, cache: impl Into<Option<&'a wgpu::PipelineCache>>) {
        lock(&self.pipelines).cache = cache.into().cloned();
    }

    /// Starts drawing in a render pass. `targets` is the pass's descriptor, or [`Targets`] that describe it.
    ///
    /// Dropping the recorder uploads its draws' uniforms through the device's queue.
    pub fn record<'a, 'encoder>(
        &'a mut self,
        pass: &'a mut wgpu::RenderPass<'encoder>,
        targets: impl Into<Targets>,
    ) -> Recorder<'a, 'encoder> {
        if self.grace == 1 {
            self.release_unused();
        }
        self.grace = self.grace.saturating_sub(1);
        self.sweep();
        let targets = self.view_formats.settle(&self.device, targets.into());
        Recorder::new(self, pass, targets)
    }

    /// Builds the pipelines for every pass of the effect's current technique, ahead of its first draw.
    ///
    /// They are those that the current states and textures call for. The states are left as they were.
    pub fn warm_up(
        &mut self,
        effect: &mut Effect,
        targets: impl Into<Targets>,
        layout: &VertexLayout,
        topology: wgpu::PrimitiveTopology,
        index_format: Option<wgpu::IndexFormat>,
    ) -> Result<()> {
        let (mut states, targets) = (
            self.states.clone(),
            self.view_formats.settle(&self.device, targets.into()),
        );
        let primitives = Primitives::new(topology, index_format, &(0..1), layout);
        effect.passes().try_for_each(|pass| {
            states.apply(effect, pass)?;
            let request = Request {
                states: &states.0,
                targets: &targets,
                layout,
                primitives,
                style: self.style,
            };
            PreparedDraw::new(&request, &mut lock(&self.pipelines)).map(drop)
        })
    }

    /// Frees what was built for effects and textures that are gone.
    ///
    /// [`record`](Self::record) does this too, but keeps shaders and pipelines for up to 256 more render passes, so
    /// that a reloaded effect builds only the passes that changed. As in Direct3D 9, the states keep the shaders and
    /// textures that were last set.
    pub fn release_unused(&mut self) {
        self.sweep();
        lock(&self.pipelines).release_unused();
        self.grace = 0;
    }

    fn sweep(&mut self) {
        self.states.0.release_unused();
        let released = Identity::released();
        if std::mem::replace(&mut self.swept, released) != released {
            self.draws.retain(|draw| draw.program.is_alive());
            self.bind_groups.release_unused();
            if lock(&self.pipelines).sweep() && self.grace == 0 {
                self.grace = GRACE_PASSES;
            }
        }
    }

    /// How much the caches hold.
    pub fn cache_sizes(&self) -> CacheSizes {
        let [modules, pipelines, samplers] = lock(&self.pipelines).sizes();
        CacheSizes {
            modules,
            pipelines,
            samplers,
            bind_groups: self.bind_groups.len(),
            uniform_bytes: self.arena.bytes(),
        }
    }
}

fn lock(pipelines: &Mutex<Pipelines>) -> MutexGuard<'_, Pipelines> {
    pipelines.lock().unwrap_or_else(PoisonError::into_inner)
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Context");
        fields
            .field("states", &self.states)
            .field("caches", &self.cache_sizes())
            .finish_non_exhaustive()
    }
}
