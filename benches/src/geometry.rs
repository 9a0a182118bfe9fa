//! Meshes whose buffers both the runtime and direct wgpu calls can draw.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use fxport_gallery::kit::Vertex;
use fxport_runtime::headless::Gpu;
use fxport_runtime::{Recorder, VertexLayout};
use glam::{Vec2, Vec3, vec2, vec3};
use wgpu::VertexFormat::{Float32x2, Float32x3};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, IndexFormat};

/// Position, normal and texture coordinates.
pub const VERTEX_BUFFER: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: 32,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2],
};

/// Triangles on their way to becoming a [`Geometry`].
#[derive(Default)]
pub struct Surfaces {
    vertices: Vec<[f32; 8]>,
    indices: Vec<u32>,
}

#[derive(Clone)]
pub struct Geometry {
    layout: VertexLayout,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    pub index_count: u32,
}

impl Surfaces {
    /// Adds a grid of quads, clockwise when u runs to the right and v downwards.
    pub fn grid(mut self, [across, down]: [u32; 2], vertex: impl Fn(Vec2) -> Vertex) -> Self {
        let (first, stride) = (self.vertices.len() as u32, across + 1);
        self.vertices.extend((0..stride * (down + 1)).map(|index| {
            let place = vec2(
                (index % stride) as f32 / across as f32,
                (index / stride) as f32 / down as f32,
            );
            let Vertex {
                position,
                normal,
                uv,
            } = vertex(place);
            [
                position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y,
            ]
        }));
        let corners = (0..across * down).map(|cell| first + cell / across * stride + cell % across);
        self.indices.extend(
            corners.flat_map(|at| [0, 1, stride, stride, 1, stride + 1].map(|step| at + step)),
        );
        self
    }

    /// Adds a square in the xz plane, facing up.
    pub fn floor(self, reach: f32) -> Self {
        let position = |uv: Vec2| reach * vec3(2.0 * uv.x - 1.0, 0.0, 1.0 - 2.0 * uv.y);
        self.grid([1, 1], |uv| Vertex {
            position: position(uv),
            normal: Vec3::Y,
            uv,
        })
    }

    /// Adds a square over clip space, moved so that its texels land on the pixels of a target of `size`.
    pub fn screen(self, size: [u32; 2]) -> Self {
        self.grid([1, 1], |uv| {
            let share = uv - 0.5 / vec2(size[0] as f32, size[1] as f32);
            Vertex {
                position: vec3(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0),
                normal: -Vec3::Z,
                uv,
            }
        })
    }

    pub fn ball(self, center: Vec3, radius: f32) -> Self {
        self.grid([96, 48], |uv| {
            let ((sin_u, cos_u), (sin_v, cos_v)) = ((uv.x * TAU).sin_cos(), (uv.y * PI).sin_cos());
            let normal = vec3(cos_u * sin_v, cos_v, sin_u * sin_v);
            Vertex {
                position: center + radius * normal,
                normal,
                uv,
            }
        })
    }

    pub fn upload(self, gpu: &Gpu) -> Result<Geometry> {
        let buffer = |contents, usage| {
            gpu.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let elements = [
            ("POSITION", Float32x3),
            ("NORMAL", Float32x3),
            ("TEXCOORD0", Float32x2),
        ];
        Ok(Geometry {
            layout: VertexLayout::packed(elements)?,
            vertices: buffer(bytemuck::cast_slice(&self.vertices), BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&self.indices), BufferUsages::INDEX),
            index_count: self.indices.len() as u32,
        })
    }
}

impl Geometry {
    pub fn bind(&self, recorder: &mut Recorder) -> Result<()> {
        recorder.set_vertex_layout(&self.layout);
        recorder.set_vertex_buffer(0, self.vertices.slice(..))?;
        Ok(recorder.set_index_buffer(self.indices.slice(..), IndexFormat::Uint32)?)
    }

    pub fn draw(&self, recorder: &mut Recorder) -> Result<()> {
        self.bind(recorder)?;
        Ok(recorder.draw_indexed(0..self.index_count, 0, 0..1)?)
    }

    pub fn bind_directly(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), IndexFormat::Uint32);
    }
}
