//! Gives each draw its own uniforms: rows are appended to a chunk, and bound by dynamic offset.
//!
//! Invariant: no part of a chunk is written again while a command buffer that reads it may still run. Each
//! render pass holds a lease on the chunks that it uses, which wgpu drops when the pass has run or is
//! abandoned, so the host may record and submit in any order and never has to mark the end of a frame.

use std::collections::VecDeque;
use std::sync::Arc;

use fxport_compiler::effect::Row;

const ROW_BYTES: usize = size_of::<Row>();
/// Small enough to stay in the processor's cache between filling and uploading.
const CHUNK_BYTES: usize = 256 << 10;
/// The most that one draw's uniforms may take, and the size of every binding.
const WINDOW_BYTES: u64 = 64 << 10;
/// Idle chunks beyond this many are freed: enough for two frames of 10,000 draws.
const MAX_IDLE_CHUNKS: usize = 24;

pub(super) struct Arena {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    /// In rows.
    alignment: usize,
    current: Chunk,
    /// Oldest first.
    full: VecDeque<Chunk>,
    /// The current chunk's contents, with room for a last draw that starts at its very end.
    rows: Box<[Row]>,
    /// The rows up to here are on their way to the GPU.
    uploaded: usize,
    /// Where the latest draw's rows start and end.
    latest: (usize, usize),
    /// Whether the render pass being recorded holds a lease on the current chunk.
    leased: bool,
}

struct Chunk {
    buffer: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    lease: Arc<()>,
}

impl Arena {
    pub fn new(device: &wgpu::Device, layout: wgpu::BindGroupLayout) -> Self {
        let alignment = device.limits().min_uniform_buffer_offset_alignment as usize;
        Self {
            current: Chunk::new(device, &layout),
            device: device.clone(),
            queue: device.queue(),
            layout,
            alignment: alignment.div_ceil(ROW_BYTES),
            full: VecDeque::new(),
            rows: vec![Row::default(); (CHUNK_BYTES + window(device) as usize) / ROW_BYTES].into(),
            uploaded: 0,
            latest: (0, 0),
            leased: false,
        }
    }

    /// The layout of group 0, the same for every pipeline so that changing pipelines keeps it bound.
    pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("fxport uniforms"),
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: true,
                    min_binding_size: wgpu::BufferSize::new(window(device)),
                },
                count: None,
            }],
        })
    }

    /// Has `fill` write `count` rows, and binds them. If `still_bound` says that the render pass has the
    /// latest draw's rows, and the new ones are the same, nothing is recorded.
    #[inline]
    pub fn bind(
        &mut self,
        pass: &mut wgpu::RenderPass,
        count: usize,
        still_bound: bool,
        fill: impl FnOnce(&mut [Row]),
    ) {
        // The alignment is a power of two.
        let mut start = (self.latest.1 + self.alignment - 1) & !(self.alignment - 1);
        if start > CHUNK_BYTES / ROW_BYTES {
            self.next_chunk();
            start = 0;
        }
        let (earlier, free) = self.rows.split_at_mut(start);
        fill(&mut free[..count]);
        let bytes = bytemuck::cast_slice::<Row, u8>;
        if still_bound
            && self.leased
            && bytes(&earlier[self.latest.0..self.latest.1]) == bytes(&free[..count])
        {
            return;
        }
        if !std::mem::replace(&mut self.leased, true) {
            let lease = self.current.lease.clone();
            pass.on_submitted_work_done(move || drop(lease));
        }
        self.latest = (start, start + count);
        pass.set_bind_group(0, &self.current.bind_group, &[(start * ROW_BYTES) as u32]);
    }

    /// Uploads what the render pass appended.
    pub fn finish_pass(&mut self) {
        let pending = &self.rows[self.uploaded..self.latest.1];
        if !pending.is_empty() {
            let offset = (self.uploaded * ROW_BYTES) as u64;
            self.queue.write_buffer(&self.current.buffer, offset, bytemuck::cast_slice(pending));
        }
        (self.uploaded, self.leased) = (self.latest.1, false);
    }

    #[cold]
    fn next_chunk(&mut self) {
        self.finish_pass();
        let is_idle = |chunk: &Chunk| Arc::strong_count(&chunk.lease) == 1;
        let reused = self.full.iter().position(is_idle).and_then(|index| self.full.remove(index));
        let next = reused.unwrap_or_else(|| Chunk::new(&self.device, &self.layout));
        let mut idle = 0;
        self.full.retain(|chunk| {
            idle += usize::from(is_idle(chunk));
            idle <= MAX_IDLE_CHUNKS || !is_idle(chunk)
        });
        self.full.push_back(std::mem::replace(&mut self.current, next));
        (self.uploaded, self.latest) = (0, (0, 0));
    }

    /// The GPU memory that the chunks take.
    pub fn bytes(&self) -> u64 {
        (self.full.len() as u64 + 1) * self.current.buffer.size()
    }
}

/// The most bytes of uniforms that one draw may have.
pub(super) fn window(device: &wgpu::Device) -> u64 {
    WINDOW_BYTES.min(device.limits().max_uniform_buffer_binding_size)
}

impl Chunk {
    fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> Self {
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("fxport uniforms"),
            size: CHUNK_BYTES as u64 + window(device),
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let binding =
            wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(window(device)) };
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("fxport uniforms"),
            layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(binding) }],
        });
        Self { buffer, bind_group, lease: Arc::new(()) }
    }
}
