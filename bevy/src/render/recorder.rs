//! Turns the device model's states into draws, which a render pass plays back later in the frame.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use bevy::ecs::system::SystemParam;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::prelude::*;
use bevy::render::mesh::allocator::MeshAllocator;
use bevy::render::mesh::{RenderMesh, RenderMeshBufferInfo};
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use fxport_compiler::device::identity::scatter;
use fxport_compiler::device::{self, Dimension, ProgramSampler, States, Texture as _};
use fxport_compiler::{Options, State, compile};

use super::canvas::Canvas;
use super::error::{Error, Log, Result};
use super::pictures::{Picture, Pictures, blank};
use super::pipelines::{Pipeline, PipelineKey, Pipelines, Primitives, Surface, uniform_layout};
use super::quads::{self, Quad, Vertex};

/// Copies a picture. The device model adds whatever conversion its two ends need.
const COPY: &str = "
    sampler Source = sampler_state { MinFilter = Linear; MagFilter = Linear; AddressU = Clamp; AddressV = Clamp; };
    float4 Copy(float2 uv : TEXCOORD) : COLOR { return tex2D(Source, uv); }
    technique { pass { PixelShader = compile ps_2_0 Copy(); ZEnable = false; Lighting = false; CullMode = None; } }";

#[derive(SystemParam)]
pub(super) struct Recorder<'w> {
    pub log: ResMut<'w, Log>,
    pub device: Res<'w, RenderDevice>,
    pub images: Res<'w, RenderAssets<GpuImage>>,
    caches: ResMut<'w, Caches>,
    buffers: ResMut<'w, Buffers>,
    pipeline_cache: ResMut<'w, PipelineCache>,
    queue: Res<'w, RenderQueue>,
    meshes: Res<'w, RenderAssets<RenderMesh>>,
    allocator: Res<'w, MeshAllocator>,
}

#[derive(Resource)]
pub(super) struct Caches {
    pipelines: Pipelines,
    pictures: Pictures,
    blanks: HashMap<Dimension, Picture>,
    canvases: Recent<Canvas, Picture>,
    bind_groups: Recent<u64, BindGroup>,
    quad_layout: MeshVertexBufferLayoutRef,
    /// With [`COPY`] applied.
    copying: States<Picture>,
}

/// What all of a frame's draws read.
#[derive(Resource)]
pub(super) struct Buffers {
    uniforms: RawBufferVec<u8>,
    /// The most bytes that one draw reads.
    window: usize,
    uniform_group: Option<BindGroup>,
    /// The first vertex is white, for meshes without colours.
    quads: RawBufferVec<Vertex>,
}

/// Vertices, ready to be drawn with any pass.
#[derive(Clone)]
pub(super) struct Geometry {
    layout: MeshVertexBufferLayoutRef,
    primitives: Primitives,
    /// Absent for the frame's quads.
    buffer: Option<Buffer>,
    vertices: Range<u32>,
    indices: Option<(Buffer, Range<u32>)>,
    pub center: Vec3,
}

/// Where a draw goes.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub surface: Surface,
    pub viewport: URect,
}

pub(super) struct Draw {
    pipeline: RenderPipeline,
    uniform_offset: u32,
    textures: BindGroup,
    geometry: Geometry,
    needs_white: bool,
    blend_constant: [f32; 4],
    stencil_reference: u8,
}

impl Default for Caches {
    fn default() -> Self {
        let mut copy = device::Effect::new(
            &compile("copy.fx", COPY, &Options::new()).expect("the copy compiles"),
        );
        let mut copying = States::direct3d9();
        copying.apply(&mut copy, 0).expect("the copy has a pass");
        let (pipelines, pictures, blanks, canvases, bind_groups) = default();
        Self {
            pipelines,
            pictures,
            blanks,
            canvases,
            bind_groups,
            quad_layout: quads::layout(),
            copying,
        }
    }
}

impl Default for Buffers {
    fn default() -> Self {
        let (uniforms, quads) = (
            RawBufferVec::new(BufferUsages::UNIFORM),
            RawBufferVec::new(BufferUsages::VERTEX),
        );
        Self {
            uniforms,
            window: 0,
            uniform_group: None,
            quads,
        }
    }
}

/// Undoes the half pixel by which Direct3D 9 shifted everything, as XNA's `SpriteBatch` did in its projection.
pub(super) fn half_pixel_offset(size: UVec2) -> Mat4 {
    Mat4::from_translation(vec3(-1.0 / size.x as f32, 1.0 / size.y as f32, 0.0))
}

impl Recorder<'_> {
    pub fn begin_frame(&mut self, modified_images: &[AssetId<Image>]) {
        let (caches, buffers) = (&mut *self.caches, &mut *self.buffers);
        caches.pipelines.drop_unused();
        caches.pictures.drop_stale(&self.images, modified_images);
        caches.canvases.age();
        caches.bind_groups.age();
        buffers.uniforms.clear();
        buffers.window = 0;
        buffers.quads.clear();
        buffers.quads.push([1.0; 9]);
    }

    pub fn end_frame(&mut self) {
        let Buffers {
            uniforms,
            window,
            uniform_group,
            quads,
        } = &mut *self.buffers;
        let Some(size) = BufferSize::new(*window as u64) else {
            return;
        };
        // The last draw's window must lie within the buffer too.
        let length = uniforms.len() + *window;
        uniforms.values_mut().resize(length, 0);
        uniforms.write_buffer(&self.device, &self.queue);
        quads.write_buffer(&self.device, &self.queue);
        let layout = self.pipeline_cache.get_bind_group_layout(&uniform_layout());
        *uniform_group = uniforms.buffer().map(|buffer| {
            let entries = BindGroupEntries::single(BufferBinding {
                buffer,
                offset: 0,
                size: Some(size),
            });
            self.device
                .create_bind_group("fxport uniforms", &layout, &entries)
        });
    }

    pub fn picture(&mut self, id: AssetId<Image>) -> Result<Picture> {
        let image = self.images.get(id).ok_or(Error::Pending)?;
        self.caches
            .pictures
            .get(id, image, &self.device, &self.queue)
    }

    pub fn canvas(&mut self, canvas: Canvas) -> Result<Picture> {
        self.caches
            .canvases
            .get(canvas, || canvas.create(&self.device))
    }

    pub fn mesh(&self, id: AssetId<Mesh>) -> Result<Geometry> {
        let (mesh, vertices) = self
            .meshes
            .get(id)
            .zip(self.allocator.mesh_vertex_slice(&id))
            .ok_or(Error::Pending)?;
        let indices = match mesh.buffer_info {
            RenderMeshBufferInfo::Indexed { count, .. } => {
                let indices = self.allocator.mesh_index_slice(&id).ok_or(Error::Pending)?;
                Some((
                    indices.buffer.clone(),
                    indices.range.start..indices.range.start + count,
                ))
            }
            RenderMeshBufferInfo::NonIndexed => None,
        };
        Ok(Geometry {
            layout: mesh.layout.clone(),
            primitives: Primitives {
                topology: mesh.primitive_topology(),
                index_format: mesh.index_format(),
            },
            buffer: Some(vertices.buffer.clone()),
            vertices: vertices.range.start..vertices.range.start + mesh.vertex_count,
            indices,
            center: mesh.aabb_center,
        })
    }

    pub fn quads(&mut self, quads: impl IntoIterator<Item = Quad>) -> Geometry {
        let vertices = self.buffers.quads.values_mut();
        let first = vertices.len() as u32;
        vertices.extend(quads.into_iter().flat_map(Quad::vertices));
        Geometry {
            layout: self.caches.quad_layout.clone(),
            primitives: Primitives {
                topology: PrimitiveTopology::TriangleList,
                index_format: None,
            },
            buffer: None,
            vertices: first..vertices.len() as u32,
            indices: None,
            center: Vec3::ZERO,
        }
    }

    /// Stretches a part of a picture, given in texture coordinates, over a viewport.
    pub fn copy(&mut self, source: &Picture, part: Rect, destination: Destination) -> Result<Draw> {
        let (mut states, geometry) = (
            self.caches.copying.clone(),
            self.quads([Quad::screen(part)]),
        );
        states.set(
            State::ProjectionTransform,
            half_pixel_offset(destination.viewport.size()).to_cols_array_2d(),
        )?;
        states.bind(0, Some(source));
        self.draw("copy", &states, &geometry, destination)
    }

    /// Records a draw under the states as they are now. `effect` is a name for messages.
    pub fn draw(
        &mut self,
        effect: &str,
        states: &States<Picture>,
        geometry: &Geometry,
        destination: Destination,
    ) -> Result<Draw> {
        let Destination { surface, viewport } = destination;
        let key = PipelineKey {
            fingerprint: states.fingerprint(),
            surface,
            layout: geometry.layout.clone(),
            primitives: geometry.primitives,
        };
        let warn = |warning| self.log.warn(effect, warning);
        let pipeline =
            self.caches
                .pipelines
                .get(key, states, &self.device, &mut self.pipeline_cache, warn)?;
        let ready = self
            .pipeline_cache
            .get_render_pipeline(pipeline.id)
            .ok_or(Error::Pending)?
            .clone();

        let Buffers {
            uniforms, window, ..
        } = &mut *self.buffers;
        let start = uniforms
            .len()
            .next_multiple_of(self.device.limits().min_uniform_buffer_offset_alignment as usize);
        // A binding cannot be empty.
        let size = pipeline.program.uniform_size.max(16);
        *window = size.max(*window);
        uniforms.values_mut().resize(start + size, 0);
        let viewport = [
            viewport.min.x,
            viewport.min.y,
            viewport.width(),
            viewport.height(),
        ]
        .map(|pixels| pixels as f32);
        pipeline
            .program
            .write_uniforms(states, &viewport, &mut uniforms.values_mut()[start..]);
        Ok(Draw {
            pipeline: ready,
            uniform_offset: start as u32,
            textures: self.textures(&pipeline, states)?,
            geometry: geometry.clone(),
            needs_white: pipeline.needs_white,
            blend_constant: states.blend_constant(),
            stencil_reference: states.stencil_reference(),
        })
    }

    fn textures(&mut self, pipeline: &Pipeline, states: &States<Picture>) -> Result<BindGroup> {
        let Caches {
            bind_groups,
            blanks,
            ..
        } = &mut *self.caches;
        let bound =
            |sampler: &ProgramSampler| states.readable_texture(sampler.slot, sampler.dimension);
        let ids = pipeline
            .program
            .samplers
            .iter()
            .map(|sampler| bound(sampler).map_or(0, Picture::id));
        bind_groups.get(
            ids.fold(scatter(pipeline.id.id() as u64), |key, id| {
                scatter(key ^ id)
            }),
            || {
                let picture = |sampler: &ProgramSampler| match bound(sampler) {
                    Some(picture) => picture.clone(),
                    None => {
                        let create = || blank(sampler.dimension, &self.device, &self.queue);
                        blanks
                            .entry(sampler.dimension)
                            .or_insert_with(create)
                            .clone()
                    }
                };
                let pictures = Vec::from_iter(pipeline.program.samplers.iter().map(picture));
                let resources = pictures.iter().zip(&pipeline.samplers).flat_map(
                    |(picture, (sampler, is_srgb))| {
                        let view = picture
                            .srgb_view
                            .as_ref()
                            .filter(|_| *is_srgb)
                            .unwrap_or(&picture.view);
                        [
                            BindingResource::TextureView(view),
                            BindingResource::Sampler(sampler),
                        ]
                    },
                );
                let entries = Vec::from_iter(
                    (0..)
                        .zip(resources)
                        .map(|(binding, resource)| BindGroupEntry { binding, resource }),
                );
                Ok(self.device.create_bind_group(
                    "fxport textures",
                    &pipeline.texture_layout,
                    &entries,
                ))
            },
        )
    }
}

impl Draw {
    pub fn play<'a>(&'a self, pass: &mut TrackedRenderPass<'a>, buffers: &'a Buffers) {
        let (Some(uniforms), Some(quads)) = (&buffers.uniform_group, buffers.quads.buffer()) else {
            return;
        };
        let Geometry {
            primitives,
            buffer,
            vertices,
            indices,
            ..
        } = &self.geometry;
        pass.set_render_pipeline(&self.pipeline);
        pass.set_bind_group(0, uniforms, &[self.uniform_offset]);
        pass.set_bind_group(1, &self.textures, &[]);
        pass.set_blend_constant(LinearRgba::from_f32_array(self.blend_constant));
        pass.set_stencil_reference(self.stencil_reference.into());
        pass.set_vertex_buffer(0, buffer.as_ref().unwrap_or(quads).slice(..));
        if self.needs_white {
            pass.set_vertex_buffer(1, quads.slice(..));
        }
        match indices.as_ref().zip(primitives.index_format) {
            Some(((buffer, indices), format)) => {
                pass.set_index_buffer(buffer.slice(..), format);
                pass.draw_indexed(indices.clone(), vertices.start as i32, 0..1);
            }
            None if primitives.are_squares() => pass.draw(0..4, vertices.clone()),
            None => pass.draw(vertices.clone(), 0..1),
        }
    }
}

/// A cache of what was asked for in this frame or the last.
struct Recent<K, V> {
    current: HashMap<K, V>,
    last: HashMap<K, V>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self {
            current: default(),
            last: default(),
        }
    }
}

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    fn age(&mut self) {
        self.last = std::mem::take(&mut self.current);
    }

    fn get(&mut self, key: K, create: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.current.get(&key) {
            return Ok(value.clone());
        }
        let value = self.last.remove(&key).map_or_else(create, Ok)?;
        self.current.insert(key, value.clone());
        Ok(value)
    }
}
