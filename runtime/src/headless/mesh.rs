//! An indexed triangle list whose attributes are four floats each.

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, VertexFormat};

use crate::draw::Recorder;
use crate::error::{Error, Result, guarded};
use crate::vertex::VertexLayout;

/// Triangles on the GPU, ready to draw with any effect.
#[derive(Clone, Debug)]
pub struct Mesh {
    layout: VertexLayout,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
}

impl Mesh {
    /// Takes each semantic with its value at every vertex, and three indices a triangle.
    pub fn new(device: &wgpu::Device, attributes: &[(&str, &[[f32; 4]])], indices: &[u32]) -> Result<Self> {
        let count = attributes.first().map_or(0, |(_, values)| values.len());
        let fault = if let Some((name, values)) = attributes.iter().find(|(_, values)| values.len() != count)
        {
            Some(format!("`{name}` has {} vertices, but `{}` has {count}", values.len(), attributes[0].0))
        } else if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            Some(format!("index {index} is beyond the mesh's {count} vertices"))
        } else {
            (indices.is_empty() || !indices.len().is_multiple_of(3))
                .then(|| format!("{} indices are not a list of triangles", indices.len()))
        };
        if let Some(fault) = fault {
            return Err(Error::Geometry(fault));
        }
        let rows: Vec<_> =
            (0..count).flat_map(|vertex| attributes.iter().map(move |(_, values)| values[vertex])).collect();
        let buffer = |contents: &[u8], usage| {
            Error::check_limit(
                || "the mesh's size in bytes".into(),
                contents.len() as u64,
                device.limits().max_buffer_size,
            )?;
            guarded(device, || {
                device.create_buffer_init(&BufferInitDescriptor {
                    label: Some("fxport mesh"),
                    contents,
                    usage,
                })
            })
            .map_err(|reason| Error::Device(format!("the device refused a mesh: {reason}")))
        };
        Ok(Self {
            layout: VertexLayout::packed(
                attributes.iter().map(|&(name, _)| (name, VertexFormat::Float32x4)),
            )?,
            vertices: buffer(bytemuck::cast_slice(&rows), BufferUsages::VERTEX)?,
            indices: buffer(bytemuck::cast_slice(indices), BufferUsages::INDEX)?,
            index_count: indices.len() as u32,
        })
    }

    /// A square that covers clip space at depth 0.5, wound clockwise. It is white, its normal faces the
    /// viewer, and `TEXCOORD0` runs from (0, 0) at the top left to (1, 1).
    pub fn quad(device: &wgpu::Device) -> Result<Self> {
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
        let attributes: [(_, &[_]); _] = [
            ("POSITION", &corners.map(|[u, v]| [2.0 * u - 1.0, 1.0 - 2.0 * v, 0.5, 1.0])),
            ("NORMAL", &[[0.0, 0.0, -1.0, 0.0]; 4]),
            ("COLOR", &[[1.0; 4]; 4]),
            ("TEXCOORD", &corners.map(|[u, v]| [u, v, 0.0, 1.0])),
        ];
        Self::new(device, &attributes, &[0, 1, 2, 2, 1, 3])
    }

    /// What its vertices hold.
    pub fn layout(&self) -> &VertexLayout {
        &self.layout
    }

    /// Draws it with the current states.
    pub fn draw(&self, recorder: &mut Recorder) -> Result<()> {
        recorder.set_vertex_layout(&self.layout);
        recorder.set_topology(wgpu::PrimitiveTopology::TriangleList);
        recorder.set_vertex_buffer(0, self.vertices.slice(..))?;
        recorder.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32)?;
        recorder.draw_indexed(0..self.index_count, 0, 0..1)
    }
}
