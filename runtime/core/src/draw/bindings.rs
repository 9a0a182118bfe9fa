//! Which view and sampler each of a program's samplers gets, and the bind groups that hold them.

use fxport_compiler::device::identity::{fingerprint, scatter};
use fxport_compiler::device::pipeline::SamplerState;
use fxport_compiler::device::{ProgramSampler, Texture as _};
use fxport_compiler::{Stage, State};
use wgpu::util::DeviceExt;
use wgpu::{BindGroupLayoutEntry, SamplerBindingType, ShaderStages, TextureSampleType};

use super::TEXTURE_GROUP;
use super::cache::Cache;
use super::pipelines::Pipelines;
use super::prepared::PreparedDraw;
use super::program::Program;
use super::targets::Targets;
use crate::error::{Error, Result, guarded};
use crate::states::DeviceStates;
use crate::texture::{Texture, TextureKind, WeakTexture, descriptor, kind_read_by, view_dimension};

const MAX_BIND_GROUPS: usize = 32_768;

/// A program's samplers under one set of states and kinds of texture.
pub(super) struct Bindings {
    /// Two sets of bindings with the same fingerprint can share a bind group, given the same textures.
    fingerprint: u64,
    bindings: Vec<(Binding, wgpu::Sampler)>,
}

#[derive(Clone, Copy, Hash)]
struct Binding {
    /// Absent if the slot has no texture that the sampler can read.
    slot: Option<u32>,
    stage: Stage,
    kind: TextureKind,
    sample_type: TextureSampleType,
    srgb_view: bool,
    state: SamplerState,
}

impl Bindings {
    pub fn new(
        program: &Program,
        states: &DeviceStates,
        pipelines: &mut Pipelines,
    ) -> Result<Self> {
        let features = pipelines.device.features();
        let bindings = program
            .samplers
            .iter()
            .map(|sampler| Binding::new(sampler, states, features));
        let bindings = bindings.collect::<Result<Vec<_>>>()?;
        let with_sampler = |&binding: &Binding| {
            Ok((
                binding,
                pipelines.sampler(
                    binding.state,
                    binding.sample_type == TextureSampleType::Depth,
                )?,
            ))
        };
        Ok(Self {
            fingerprint: fingerprint(&bindings),
            bindings: bindings.iter().map(with_sampler).collect::<Result<_>>()?,
        })
    }

    pub fn layout_entries(&self) -> Vec<BindGroupLayoutEntry> {
        (0..)
            .zip(&self.bindings)
            .flat_map(|(index, (binding, _))| binding.layout_entries(index))
            .collect()
    }

    /// The cache key of the bind group for the textures now bound, or `None` if there are no samplers.
    #[inline]
    pub fn key(&self, states: &DeviceStates) -> Option<u64> {
        let key = || {
            self.textures(states)
                .flatten()
                .fold(self.fingerprint, |key, texture| scatter(key ^ texture.id()))
        };
        (!self.bindings.is_empty()).then(key)
    }

    #[inline]
    fn textures<'a>(&self, states: &'a DeviceStates) -> impl Iterator<Item = Option<&'a Texture>> {
        self.bindings
            .iter()
            .map(|(binding, _)| states.textures()[binding.slot? as usize].as_ref())
    }
}

impl Binding {
    fn new(
        sampler: &ProgramSampler,
        states: &DeviceStates,
        features: wgpu::Features,
    ) -> Result<Self> {
        let (slot, dimension) = (sampler.slot, sampler.dimension);
        let texture = states.readable_texture(slot, dimension);
        let state = states.sampler_state(slot);
        let sample_type = match texture {
            Some(texture) => texture.sample_type(features),
            None => TextureSampleType::Float { filterable: true },
        };
        let unfilterable =
            texture.filter(|_| sample_type == TextureSampleType::Float { filterable: false });
        if let Some(texture) = unfilterable.filter(|_| state != state.unfiltered()) {
            let what = format!(
                "filtering a {:?} texture in sampler `{}`",
                texture.raw().format(),
                sampler.name
            );
            return Err(match texture.raw().format().has_depth_aspect() {
                true => Error::texture(format!("{what} is possible only as a shadow map")),
                false => Error::MissingFeature {
                    what,
                    feature: wgpu::Features::FLOAT32_FILTERABLE,
                },
            });
        }
        let srgb = states.block().is_set(State::SrgbTexture, slot);
        Ok(Self {
            slot: texture.map(|_| slot),
            stage: sampler.stage,
            kind: kind_read_by(dimension),
            sample_type,
            srgb_view: srgb && texture.is_some_and(Texture::has_srgb_view),
            state,
        })
    }

    fn layout_entries(&self, index: u32) -> [BindGroupLayoutEntry; 2] {
        let visibility = if self.stage == Stage::Vertex {
            ShaderStages::VERTEX
        } else {
            ShaderStages::FRAGMENT
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: self.sample_type,
            view_dimension: view_dimension(self.kind),
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(match self.sample_type {
            TextureSampleType::Depth => SamplerBindingType::Comparison,
            TextureSampleType::Float { filterable: true } => SamplerBindingType::Filtering,
            _ => SamplerBindingType::NonFiltering,
        });
        [(0, texture), (1, sampler)].map(|(offset, ty)| BindGroupLayoutEntry {
            binding: 2 * index + offset,
            visibility,
            ty,
            count: None,
        })
    }
}

pub(super) struct BindGroups {
    device: wgpu::Device,
    groups: Cache<u64, BindGroup>,
    /// What a sampler without a texture reads, for each [`TextureKind`].
    blanks: [Option<wgpu::TextureView>; 3],
}

struct BindGroup {
    group: wgpu::BindGroup,
    textures: Vec<WeakTexture>,
    /// The group's textures that a render pass could draw to, each with the index of its binding.
    renderable: Vec<(usize, wgpu::Texture)>,
}

impl BindGroups {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            groups: Cache::new(MAX_BIND_GROUPS),
            blanks: Default::default(),
        }
    }

    /// Binds the group that [`Bindings::key`] gave `key` for.
    #[inline]
    pub fn bind(
        &mut self,
        pass: &mut wgpu::RenderPass,
        key: u64,
        draw: &PreparedDraw,
        states: &DeviceStates,
        targets: &Targets,
    ) -> Result<()> {
        let Self {
            device,
            groups,
            blanks,
        } = self;
        let found = match groups.recent(&key) {
            Some(found) => found,
            None => {
                groups.get_or_try_insert(key, |_| BindGroup::new(device, blanks, draw, states))?
            }
        };
        if let Some(&(index, _)) = found
            .renderable
            .iter()
            .find(|(_, texture)| targets.written.contains(texture))
        {
            return Err(Error::TextureIsTarget {
                sampler: draw.program.samplers[index].name.clone(),
            });
        }
        pass.set_bind_group(TEXTURE_GROUP.into(), &found.group, &[]);
        Ok(())
    }

    pub fn release_unused(&mut self) {
        self.groups
            .retain(|group| group.textures.iter().all(WeakTexture::is_alive));
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }
}

impl BindGroup {
    #[cold]
    fn new(
        device: &wgpu::Device,
        blanks: &mut [Option<wgpu::TextureView>; 3],
        draw: &PreparedDraw,
        states: &DeviceStates,
    ) -> Result<Self> {
        let (bindings, textures) = (&draw.bindings.bindings, || draw.bindings.textures(states));
        let view = |((binding, _), texture): (&(Binding, _), Option<&Texture>)| match texture {
            Some(texture) => texture.view(binding.srgb_view).clone(),
            None => blanks[binding.kind as usize]
                .get_or_insert_with(|| blank(device, binding.kind))
                .clone(),
        };
        let group = guarded(device, || {
            let views: Vec<_> = bindings.iter().zip(textures()).map(view).collect();
            let resources = views.iter().zip(bindings).flat_map(|(view, (_, sampler))| {
                [
                    wgpu::BindingResource::TextureView(view),
                    wgpu::BindingResource::Sampler(sampler),
                ]
            });
            let entries: Vec<_> = (0..)
                .zip(resources)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            let layout = &draw.pipeline.texture_layout;
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("fxport textures"),
                layout,
                entries: &entries,
            })
        });
        let refused = |reason| {
            Error::texture(format!(
                "cannot bind the textures of {}: {reason}",
                draw.program.label
            ))
        };
        let raw = textures()
            .enumerate()
            .filter_map(|(index, texture)| Some((index, texture?.raw().clone())));
        Ok(Self {
            group: group.map_err(refused)?,
            textures: textures().flatten().map(Texture::downgrade).collect(),
            renderable: raw
                .filter(|(_, raw)| raw.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT))
                .collect(),
        })
    }
}

/// Direct3D 9 reads (0, 0, 0, 1) from a sampler without a texture.
pub(super) fn blank(device: &wgpu::Device, kind: TextureKind) -> wgpu::TextureView {
    let descriptor = descriptor(kind, [1; 3], 1, wgpu::TextureFormat::Rgba8Unorm);
    let texels = [0, 0, 0, 255].repeat(kind.faces());
    let texture =
        device.create_texture_with_data(&device.queue(), &descriptor, Default::default(), &texels);
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(view_dimension(kind)),
        ..Default::default()
    })
}
