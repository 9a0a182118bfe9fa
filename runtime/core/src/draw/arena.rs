//! Gives each draw its own uniforms: rows are appended to a chunk, and bound by dynamic offset.
//!
//! Invariant: no part of a chunk is written again while a command buffer that reads it may still run. Each
//! render pass holds a lease on the chunks that it uses, which wgpu drops when the pass has run or is
//! abandoned, so the host may record and submit in any order and never has to mark the end of a frame.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use fxport_ir::effect::Row;

use super::UNIFORM_GROUP;

const ROW_BYTES: usize = size_of::<Row>();
/// The rows in a cache line. Staging memory is often uncached, and is then fastest to write in whole lines.
const LINE_ROWS: usize = 64 / ROW_BYTES;
/// A chunk is small, so that its rows stay in the processor's cache until they are uploaded.
const CHUNK_BYTES: usize = 512 << 10;
/// The most that one draw's uniforms may take, and the size of every binding.
const WINDOW_BYTES: u64 = 64 << 10;
/// Idle chunks beyond this many are freed: enough for two frames of 10,000 draws.
const MAX_IDLE_CHUNKS: usize = 12;

pub(super) struct Arena {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    /// In rows.
    alignment: usize,
    current: Chunk,
    /// Oldest first.
    full: VecDeque<Chunk>,
    /// The rows that await their upload, without the gaps that align them in the chunk.
    packed: Box<[Row]>,
    /// Where those rows go. If there are any, the render pass holds a lease on the current chunk.
    runs: Vec<Run>,
    /// The latest draw's part of `packed`.
    latest: Range<usize>,
    /// The first row of the current chunk that a draw may start at.
    free: usize,
}

/// The rows of draws with no gap between them in the chunk.
struct Run {
    /// The first row in the chunk.
    start: usize,
    packed: Range<usize>,
}

impl Run {
    fn end(&self) -> usize {
        self.start + self.packed.len()
    }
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
            alignment: alignment.div_ceil(ROW_BYTES).max(LINE_ROWS),
            full: VecDeque::new(),
            // The last draw may start at the chunk's very end, so leave room for one more binding.
            packed: vec![Row::default(); (CHUNK_BYTES + window(device) as usize) / ROW_BYTES]
                .into(),
            runs: Vec::new(),
            latest: 0..0,
            free: 0,
        }
    }

    /// The layout of the uniforms' group, the same for every pipeline so that changing pipelines keeps it bound.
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
    #[inline(always)]
    pub fn bind(
        &mut self,
        pass: &mut wgpu::RenderPass,
        count: usize,
        still_bound: bool,
        fill: impl FnOnce(&mut [Row]),
    ) {
        if self.free > CHUNK_BYTES / ROW_BYTES {
            self.next_chunk();
        }
        let first = self.latest.end.next_multiple_of(LINE_ROWS);
        let (earlier, rest) = self.packed.split_at_mut(first);
        let rows = &mut rest[..count];
        fill(rows);
        if still_bound && !self.runs.is_empty() && are_same(&earlier[self.latest.clone()], rows) {
            return;
        }
        self.latest = first..first + count;
        let packed = first..self.latest.end.next_multiple_of(LINE_ROWS);
        match self.runs.last_mut() {
            Some(run) if run.end() == self.free => run.packed.end = packed.end,
            last => {
                if last.is_none() {
                    let lease = self.current.lease.clone();
                    pass.on_submitted_work_done(move || drop(lease));
                }
                let start = self.free;
                self.runs.push(Run { start, packed });
            }
        }
        pass.set_bind_group(
            UNIFORM_GROUP.into(),
            &self.current.bind_group,
            &[(self.free * ROW_BYTES) as u32],
        );
        // The alignment is a power of two.
        self.free += (count + self.alignment - 1) & !(self.alignment - 1);
    }

    /// Uploads what the render pass appended. The gaps between draws stay unwritten, since no shader reads them.
    pub fn finish_pass(&mut self) {
        let (Some(first), Some(last)) = (self.runs.first(), self.runs.last()) else {
            return;
        };
        let offset = (first.start * ROW_BYTES) as u64;
        let size = wgpu::BufferSize::new(((last.end() - first.start) * ROW_BYTES) as u64);
        // wgpu reports a failure to the host itself.
        let staging = size.and_then(|size| {
            self.queue
                .write_buffer_with(&self.current.buffer, offset, size)
        });
        if let Some(mut staging) = staging {
            for run in &self.runs {
                let bytes: &[u8] = bytemuck::cast_slice(&self.packed[run.packed.clone()]);
                let start = (run.start - first.start) * ROW_BYTES;
                staging
                    .slice(start..start + bytes.len())
                    .copy_from_slice(bytes);
            }
        }
        self.runs.clear();
        self.latest = 0..0;
    }

    #[cold]
    fn next_chunk(&mut self) {
        self.finish_pass();
        let is_idle = |chunk: &Chunk| Arc::strong_count(&chunk.lease) == 1;
        let reused = self
            .full
            .iter()
            .position(is_idle)
            .and_then(|index| self.full.remove(index));
        let next = reused.unwrap_or_else(|| Chunk::new(&self.device, &self.layout));
        let mut idle = 0;
        self.full.retain(|chunk| {
            idle += usize::from(is_idle(chunk));
            idle <= MAX_IDLE_CHUNKS || !is_idle(chunk)
        });
        self.full
            .push_back(std::mem::replace(&mut self.current, next));
        self.free = 0;
    }

    /// The GPU memory that the chunks take.
    pub fn bytes(&self) -> u64 {
        (self.full.len() as u64 + 1) * self.current.buffer.size()
    }
}

/// Draws mostly differ in their first row, so this loop is quicker than a call that compares bytes.
#[inline]
fn are_same(first: &[Row], second: &[Row]) -> bool {
    let bits = |row: &Row| bytemuck::cast::<Row, u128>(*row);
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| bits(a) == bits(b))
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
        let binding = wgpu::BufferBinding {
            buffer: &buffer,
            offset: 0,
            size: wgpu::BufferSize::new(window(device)),
        };
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("fxport uniforms"),
            layout,
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::Buffer(binding),
            }],
        });
        Self {
            buffer,
            bind_group,
            lease: Arc::new(()),
        }
    }
}
