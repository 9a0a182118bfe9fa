//! A mesh whose attributes are four floats each.

use fxport_runtime_core::{Error, Recorder, Result, VertexLayout, guarded};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, PrimitiveTopology, VertexFormat};

/// Primitives on the GPU, ready to draw with any effect.
#[derive(Clone, Debug)]
pub struct Mesh {
    layout: VertexLayout,
    vertices: wgpu::Buffer,
    indices: Option<wgpu::Buffer>,
    /// Of indices, or without them of vertices.
    count: u32,
    topology: PrimitiveTopology,
}

impl Mesh {
    /// Takes each semantic with its value at every vertex, and three indices a triangle.
    pub fn new(
        device: &wgpu::Device,
        attributes: &[(&str, &[[f32; 4]])],
        indices: &[u32],
    ) -> Result<Self> {
        Self::with_topology(
            device,
            attributes,
            Some(indices),
            PrimitiveTopology::TriangleList,
        )
    }

    /// The same for any kind of primitive. Without indices, the vertices are drawn in order.
    pub fn with_topology(
        device: &wgpu::Device,
        attributes: &[(&str, &[[f32; 4]])],
        indices: Option<&[u32]>,
        topology: PrimitiveTopology,
    ) -> Result<Self> {
        let count = attributes.first().map_or(0, |(_, values)| values.len());
        let (drawn, unit) =
            indices.map_or((count, "vertices"), |indices| (indices.len(), "indices"));
        let (corners, kind) = match topology {
            PrimitiveTopology::TriangleList => (3, "a list of triangles"),
            PrimitiveTopology::LineList => (2, "a list of lines"),
            _ => (1, "a mesh"),
        };
        let fault = if let Some((name, values)) =
            attributes.iter().find(|(_, values)| values.len() != count)
        {
            Some(format!(
                "`{name}` has {} vertices, but `{}` has {count}",
                values.len(),
                attributes[0].0
            ))
        } else if let Some(index) = indices
            .into_iter()
            .flatten()
            .find(|&&index| index as usize >= count)
        {
            Some(format!(
                "index {index} is beyond the mesh's {count} vertices"
            ))
        } else {
            (drawn == 0 || !drawn.is_multiple_of(corners))
                .then(|| format!("{drawn} {unit} are not {kind}"))
        };
        if let Some(fault) = fault {
            return Err(Error::geometry(fault));
        }
        let rows: Vec<_> = (0..count)
            .flat_map(|vertex| attributes.iter().map(move |(_, values)| values[vertex]))
            .collect();
        let semantics = Vec::from_iter(attributes.iter().map(|&(name, _)| name));
        Self::interleaved(device, &semantics, &rows, indices, topology)
    }

    /// `rows` has each vertex's values in turn. The caller has checked the indices.
    pub(crate) fn interleaved(
        device: &wgpu::Device,
        semantics: &[&str],
        rows: &[[f32; 4]],
        indices: Option<&[u32]>,
        topology: PrimitiveTopology,
    ) -> Result<Self> {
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
            .map_err(|reason| Error::device(format!("the device refused a mesh: {reason}")))
        };
        Ok(Self {
            layout: VertexLayout::packed(
                semantics
                    .iter()
                    .map(|&name| (name, VertexFormat::Float32x4)),
            )?,
            vertices: buffer(bytemuck::cast_slice(rows), BufferUsages::VERTEX)?,
            indices: indices
                .map(|indices| buffer(bytemuck::cast_slice(indices), BufferUsages::INDEX))
                .transpose()?,
            count: indices.map_or_else(|| rows.len() / semantics.len(), <[_]>::len) as u32,
            topology,
        })
    }

    /// A square that covers clip space at depth 0.5, wound clockwise. It is white, its normal faces the
    /// viewer, and `TEXCOORD0` runs from (0, 0) at the top left to (1, 1).
    pub fn quad(device: &wgpu::Device) -> Result<Self> {
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
        let attributes: [(_, &[_]); _] = [
            (
                "POSITION",
                &corners.map(|[u, v]| [2.0 * u - 1.0, 1.0 - 2.0 * v, 0.5, 1.0]),
            ),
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

    /// The size of its buffers.
    #[cfg(feature = "scenes")]
    pub(crate) fn bytes(&self) -> u64 {
        self.vertices.size() + self.indices.as_ref().map_or(0, wgpu::Buffer::size)
    }

    /// Draws it with the current states.
    pub fn draw(&self, recorder: &mut Recorder) -> Result<()> {
        self.draw_part(recorder, 0..self.count)
    }

    /// Draws some of its indices, or without those some of its vertices.
    pub(crate) fn draw_part(
        &self,
        recorder: &mut Recorder,
        part: std::ops::Range<u32>,
    ) -> Result<()> {
        recorder.set_vertex_layout(&self.layout);
        recorder.set_topology(self.topology);
        recorder.set_vertex_buffer(0, self.vertices.slice(..))?;
        let Some(indices) = &self.indices else {
            return recorder.draw(part, 0..1);
        };
        recorder.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32)?;
        recorder.draw_indexed(part, 0, 0..1)
    }
}
