//! Vertices that the host writes anew each frame, as it did into a `D3DUSAGE_DYNAMIC` buffer.

use std::ops::Range;

use fxport_runtime::{Recorder, Result, VertexLayout};
use glam::Vec4;
use wgpu::{BufferUsages, PrimitiveTopology, VertexFormat};

/// Unindexed points, lines or triangles, whose vertices have `N` attributes of four floats each.
pub struct DynamicMesh<const N: usize> {
    device: wgpu::Device,
    layout: VertexLayout,
    topology: PrimitiveTopology,
    buffer: wgpu::Buffer,
    count: u32,
}

impl<const N: usize> DynamicMesh<N> {
    /// A mesh with no vertices yet.
    pub fn new(
        device: &wgpu::Device,
        semantics: [&str; N],
        topology: PrimitiveTopology,
    ) -> Result<Self> {
        let layout = VertexLayout::packed(semantics.map(|name| (name, VertexFormat::Float32x4)))?;
        Ok(Self {
            device: device.clone(),
            layout,
            topology,
            buffer: allocate(device, 16),
            count: 0,
        })
    }

    /// Replaces the vertices. Submit the draws of the old ones first.
    pub fn fill(&mut self, vertices: impl IntoIterator<Item = [Vec4; N]>) {
        let rows: Vec<[f32; 4]> = vertices.into_iter().flatten().map(Into::into).collect();
        let bytes: &[u8] = bytemuck::cast_slice(&rows);
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = allocate(&self.device, bytes.len().next_power_of_two() as u64);
        }
        self.device.queue().write_buffer(&self.buffer, 0, bytes);
        self.count = (rows.len() / N) as u32;
    }

    /// Draws every vertex.
    pub fn draw(&self, recorder: &mut Recorder) -> Result<()> {
        self.draw_range(recorder, 0..self.count)
    }

    /// Draws some of the vertices.
    pub fn draw_range(&self, recorder: &mut Recorder, vertices: Range<u32>) -> Result<()> {
        recorder.set_vertex_layout(&self.layout);
        recorder.set_topology(self.topology);
        recorder.set_vertex_buffer(0, self.buffer.slice(..))?;
        recorder.draw(vertices, 0..1)
    }
}

fn allocate(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    let usage = BufferUsages::VERTEX | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}
