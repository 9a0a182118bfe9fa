//! Draws with a port's pass: its own module, and its manifest's states over those of the device.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use fxport_compiler::device::Texture as _;
use fxport_compiler::device::pipeline::{
    CompareFunction, PipelineState, StencilFace, StencilOperation, StencilState,
};
use fxport_compiler::port::manifest::{FillMode, Pass, Sampler};
use fxport_compiler::port::{Binding, PortDraw, Resource};
use fxport_ir::effect::{Channels, Row};
use fxport_ir::state::values::Fill;
use fxport_ir::with_deep_stack;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, BufferUsages};

use super::bindings::blank;
use super::cache::Cache;
use super::descriptors;
use super::lock;
use super::pipelines::{PipelineKey, Pipelines};
use super::prepared::{Primitives, Request};
use crate::effect::AppliedPass;
use crate::error::{Error, Result, guarded};
use crate::states::DeviceStates;
use crate::texture::kind_read_by;

const MAX_MODULES: usize = 16;
const MAX_PIPELINES: usize = 256;

/// What a context has built for ports.
pub(super) struct PortCaches {
    shared: Arc<Mutex<Pipelines>>,
    modules: Cache<u64, wgpu::ShaderModule>,
    pipelines: Cache<PipelineKey, wgpu::RenderPipeline>,
}

enum Bound {
    Buffer(wgpu::Buffer),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl PortCaches {
    pub fn new(shared: Arc<Mutex<Pipelines>>) -> Self {
        Self {
            shared,
            modules: Cache::new(MAX_MODULES),
            pipelines: Cache::new(MAX_PIPELINES),
        }
    }

    /// Binds all that a draw needs. The vertex-buffer slot after the layout's own is taken too.
    pub fn bind(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass,
        applied: &AppliedPass,
        request: &Request,
        viewport: Row,
    ) -> Result<Primitives> {
        let (draw, mut states) = (applied.draw(), request.states.clone());
        let squares = draw.pass.points == Some(true);
        if squares && !request.primitives.squares {
            return Err(Error::geometry(format!(
                "`{}` draws point sprites, so it needs a list of points",
                draw.entries[0]
            )));
        }
        for (state, index, numbers) in &applied.states {
            states.set_at(*state, *index, numbers)?;
        }
        let key = PipelineKey {
            program: applied.program(),
            state: pipeline_state(&draw.pass, states.pipeline_state()),
            layout: request.layout.clone(),
            formats: request.targets.formats.clone(),
            primitives: Primitives {
                squares,
                ..request.primitives
            },
            textures: Vec::new(),
        };
        let primitives = key.primitives;
        let made = guarded(device, || {
            let pipeline = self.pipeline(device, applied, key)?;
            let bound = draw.bindings.iter().enumerate().map(|(index, binding)| {
                Bound::new(
                    device,
                    applied,
                    (index, binding),
                    &states,
                    request,
                    viewport,
                )
            });
            let groups = bind_groups(device, &pipeline, draw, &bound.collect::<Result<Vec<_>>>()?);
            let defaults = Vec::from_iter(
                draw.attributes
                    .iter()
                    .map(|attribute| attribute.2)
                    .chain([[0.0; 4]]),
            );
            Ok::<_, Error>((
                pipeline,
                groups,
                buffer(
                    device,
                    bytemuck::cast_slice(&defaults),
                    BufferUsages::VERTEX,
                ),
            ))
        });
        let (pipeline, groups, defaults) = made.map_err(|reason| refusal(draw, &reason))??;
        pass.set_pipeline(&pipeline);
        groups
            .iter()
            .for_each(|(index, group)| pass.set_bind_group(*index, group, &[]));
        pass.set_vertex_buffer(request.layout.streams.len() as u32, defaults.slice(..));
        let [r, g, b, a] = draw
            .pass
            .blend_constant
            .unwrap_or(states.blend_constant())
            .map(f64::from);
        pass.set_blend_constant(wgpu::Color { r, g, b, a });
        pass.set_stencil_reference(
            draw.pass
                .stencil_reference
                .unwrap_or(states.stencil_reference())
                .into(),
        );
        Ok(primitives)
    }

    fn pipeline(
        &mut self,
        device: &wgpu::Device,
        applied: &AppliedPass,
        key: PipelineKey,
    ) -> Result<wgpu::RenderPipeline> {
        let draw = applied.draw();
        let module = self
            .modules
            .get_or_try_insert(applied.port.identity.number(), |_| {
                let source =
                    wgpu::ShaderSource::Naga(Cow::Owned(applied.port.opened.module.clone()));
                let descriptor = wgpu::ShaderModuleDescriptor {
                    label: Some("fxport port"),
                    source,
                };
                guarded(device, || {
                    with_deep_stack(|| device.create_shader_module(descriptor))
                })
            });
        let module = module.map_err(|reason| refusal(draw, &reason))?;
        let create = |key: &PipelineKey| {
            let attributes = attributes(key, draw);
            let mut buffers = descriptors::buffers(key, &attributes);
            let (step_mode, attributes) =
                (wgpu::VertexStepMode::Instance, &attributes[buffers.len()]);
            buffers.push(Some(wgpu::VertexBufferLayout {
                array_stride: 0,
                step_mode,
                attributes,
            }));
            let targets = descriptors::color_targets(key, draw.targets, device.features())?;
            let cache = lock(&self.shared).cache.clone();
            let descriptor = wgpu::RenderPipelineDescriptor {
                label: Some("fxport port"),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(&draw.entries[0]),
                    compilation_options: Default::default(),
                    buffers: &buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(&draw.entries[1]),
                    compilation_options: Default::default(),
                    targets: &targets,
                }),
                primitive: descriptors::primitive(key, device.features())?,
                depth_stencil: descriptors::depth_stencil(key),
                multisample: descriptors::multisample(key),
                multiview_mask: key.formats.multiview_mask,
                cache: cache.as_ref(),
            };
            guarded(device, || {
                with_deep_stack(|| device.create_render_pipeline(&descriptor))
            })
            .map_err(|reason| refusal(draw, &reason))
        };
        self.pipelines.get_or_try_insert(key, create).cloned()
    }
}

fn refusal(draw: &PortDraw, reason: &str) -> Error {
    Error::device(format!(
        "the device refused `{}` and `{}`: {reason}",
        draw.entries[0], draw.entries[1]
    ))
}

/// The attributes of each stream, and then those that the layout lacks, which read a buffer of defaults.
fn attributes(key: &PipelineKey, draw: &PortDraw) -> Vec<Vec<wgpu::VertexAttribute>> {
    let streams = &key.layout.streams;
    let mut lists = vec![Vec::new(); streams.len() + 1];
    for (index, &(ref semantic, shader_location, _)) in (0..).zip(&draw.attributes) {
        let given = streams.iter().enumerate().find_map(|(slot, stream)| {
            let element = stream
                .elements
                .iter()
                .find(|element| element.semantic == *semantic)?;
            Some((slot, element.format, element.offset))
        });
        let format = wgpu::VertexFormat::Float32x4;
        let (slot, format, offset) =
            given.unwrap_or((streams.len(), format, index * format.size()));
        lists[slot].push(wgpu::VertexAttribute {
            format,
            offset,
            shader_location,
        });
    }
    lists
}

fn pipeline_state(pass: &Pass, mut state: PipelineState) -> PipelineState {
    state.cull = pass.cull_mode.unwrap_or(state.cull);
    state.fill = pass.fill_mode.map_or(state.fill, |mode| match mode {
        FillMode::Point => Fill::Point,
        FillMode::Wireframe => Fill::Wireframe,
        FillMode::Solid => Fill::Solid,
    });
    state.depth = state.depth.with_slope_scale(
        pass.depth_bias_slope_scale
            .unwrap_or(state.depth.slope_scale()),
    );
    state.depth.compare = pass.depth_compare.unwrap_or(state.depth.compare);
    state.depth.write = pass.depth_write_enabled.unwrap_or(state.depth.write);
    if pass.stencil_front.or(pass.stencil_back).is_some() {
        let keep = StencilOperation::Keep;
        let ignored = StencilFace {
            compare: CompareFunction::Always,
            fail_op: keep,
            depth_fail_op: keep,
            pass_op: keep,
        };
        state.stencil = Some(StencilState {
            front: pass.stencil_front.unwrap_or(ignored),
            back: pass.stencil_back.unwrap_or(ignored),
            read_mask: pass.stencil_read_mask.unwrap_or(u8::MAX),
            write_mask: pass.stencil_write_mask.unwrap_or(u8::MAX),
        });
    }
    state.blend = pass
        .blend
        .or(state.blend)
        .filter(|_| pass.blend_enabled != Some(false));
    state.write_masks = pass.write_masks.unwrap_or(state.write_masks);
    state.sample_mask = pass.sample_mask.unwrap_or(state.sample_mask);
    state
}

fn bind_groups(
    device: &wgpu::Device,
    pipeline: &wgpu::RenderPipeline,
    draw: &PortDraw,
    bound: &[Bound],
) -> Vec<(u32, wgpu::BindGroup)> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (Binding { slot, .. }, bound) in draw.bindings.iter().zip(bound) {
        let resource = match bound {
            Bound::Buffer(buffer) => buffer.as_entire_binding(),
            Bound::View(view) => BindingResource::TextureView(view),
            Bound::Sampler(sampler) => BindingResource::Sampler(sampler),
        };
        groups
            .entry(slot.group)
            .or_default()
            .push(wgpu::BindGroupEntry {
                binding: slot.binding,
                resource,
            });
    }
    let create = |(&index, entries): (&u32, &Vec<_>)| {
        let layout = &pipeline.get_bind_group_layout(index);
        (
            index,
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("fxport port"),
                layout,
                entries,
            }),
        )
    };
    groups.iter().map(create).collect()
}

impl Bound {
    fn new(
        device: &wgpu::Device,
        applied: &AppliedPass,
        (index, Binding { name, resource, .. }): (usize, &Binding),
        states: &DeviceStates,
        request: &Request,
        viewport: Row,
    ) -> Result<Self> {
        Ok(match *resource {
            Resource::Buffer(index) => {
                let mut bytes = applied.port.opened.buffers[index].bytes(
                    Some(applied.draw()),
                    &applied.rows,
                    states.block(),
                    viewport,
                );
                bytes.resize(bytes.len().next_multiple_of(size_of::<Row>()), 0);
                Self::Buffer(buffer(device, &bytes, BufferUsages::UNIFORM))
            }
            Resource::Texture {
                ref source,
                slot,
                dimension,
                is_shadow_map,
            } => {
                let kind = kind_read_by(dimension);
                let texture = applied
                    .texture(index, slot, states)
                    .filter(|texture| texture.kind() == kind);
                if texture.is_some_and(|it| it.description().channels == Channels::Shadow)
                    != is_shadow_map
                {
                    let reason = "a shadow map and a `texture_depth_2d` go only with each other";
                    return Err(Error::texture(format!(
                        "`{name}` cannot read its texture: {reason}"
                    )));
                }
                if texture.is_some_and(|texture| request.targets.written.contains(texture.raw())) {
                    return Err(Error::TextureIsTarget {
                        sampler: name.clone(),
                    });
                }
                Self::View(match texture {
                    Some(texture) => texture
                        .view(source.srgb == Some(true) && texture.has_srgb_view())
                        .clone(),
                    None => blank(device, kind),
                })
            }
            Resource::Sampler {
                ref descriptor,
                slot,
                compares,
            } => {
                let host = states.sampler_state(slot);
                let own = descriptor
                    .as_ref()
                    .map_or_else(|| Sampler::new(host, true), |own| own.over(host));
                Self::Sampler(device.create_sampler(&descriptors::listed_sampler(&own, compares)))
            }
        })
    }
}

fn buffer(device: &wgpu::Device, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&BufferInitDescriptor {
        label: Some("fxport port"),
        contents,
        usage,
    })
}
