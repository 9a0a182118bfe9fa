//! Records draws into the host's render pass.
//!
//! Invariant: `bound` is what the render pass really has. The recorder borrows the pass, so the host can
//! reach it only through calls that forget `bound`.

use std::ops::Range;

use fxport_compiler::device::identity::fingerprint;
use fxport_ir::effect::Row;
use wgpu::{BufferSlice, BufferUsages, IndexFormat, PrimitiveTopology};

use super::checks::{
    CheckedDraw, Extent, VertexBuffer, check_buffer, check_plain_points, check_streams,
};
use super::prepared::{PreparedDraw, Primitives, Request};
use super::{Context, Targets, lock};
use crate::effect::Effect;
use crate::error::{Error, Result};
use crate::states::{DeviceStates, States};
use crate::vertex::{MAX_STREAMS, VertexLayout};

/// Draws with effects in one render pass: set, [`apply`](Self::apply), [`draw`](Self::draw), and again.
///
/// Each draw sees the values and states that were current at its call. Set vertex buffers, the index buffer
/// and the viewport through the recorder, which checks draws against them.
pub struct Recorder<'a, 'encoder> {
    context: &'a mut Context,
    pass: &'a mut wgpu::RenderPass<'encoder>,
    targets: Targets,
    /// A hash of the target formats and the context's style, which stay the same for the whole render pass.
    fingerprint: u64,
    viewport: Row,
    layout: Option<VertexLayout>,
    topology: PrimitiveTopology,
    vertex_buffers: [Option<VertexBuffer>; MAX_STREAMS],
    /// The index buffer's format, and how many indices it has.
    indices: Option<(IndexFormat, u64)>,
    bound: Bound,
}

#[derive(Default)]
struct Bound {
    pipeline: u64,
    uniforms: bool,
    textures: Option<u64>,
    blend_constant: Option<Row>,
    stencil_reference: Option<u32>,
    /// Absent once the host has changed what it was checked against.
    latest: Option<CheckedDraw>,
}

impl<'a, 'encoder> Recorder<'a, 'encoder> {
    pub(super) fn new(
        context: &'a mut Context,
        pass: &'a mut wgpu::RenderPass<'encoder>,
        targets: Targets,
    ) -> Self {
        // An earlier recorder that was leaked never finished its pass, so finish it now.
        context.arena.finish_pass();
        Self {
            fingerprint: fingerprint(&(&targets.formats, context.style)),
            viewport: [0.0, 0.0, targets.size[0] as f32, targets.size[1] as f32],
            layout: None,
            topology: PrimitiveTopology::TriangleList,
            vertex_buffers: Default::default(),
            indices: None,
            bound: Bound::default(),
            context,
            pass,
            targets,
        }
    }

    /// Applies a pass of the effect's current technique; see [`States::apply`].
    #[inline]
    pub fn apply(&mut self, effect: &mut Effect, pass: usize) -> Result<()> {
        self.context.states.apply(effect, pass)
    }

    /// The device states. A change counts from the next draw, with no need to apply again.
    #[inline]
    pub fn states(&mut self) -> &mut States {
        // The host may assign other states, whose revisions are not these ones'.
        self.bound.latest = None;
        &mut self.context.states
    }

    /// The render pass, for the host's own commands. The next draw binds its pipeline and groups afresh.
    ///
    /// If those commands replace a vertex or index buffer or the viewport, set ours again afterwards.
    pub fn render_pass(&mut self) -> &mut wgpu::RenderPass<'encoder> {
        self.bound = Bound::default();
        self.pass
    }

    /// The width and height of the render pass's targets.
    pub fn target_size(&self) -> [u32; 2] {
        self.targets.size
    }

    /// Says what the vertex buffers hold.
    #[inline]
    pub fn set_vertex_layout(&mut self, layout: &VertexLayout) {
        if self
            .layout
            .as_ref()
            .is_none_or(|own| own.fingerprint != layout.fingerprint)
        {
            self.layout = Some(layout.clone());
            self.bound.latest = None;
        }
    }

    /// Says how vertices become primitives. At first they are a triangle list.
    pub fn set_topology(&mut self, topology: PrimitiveTopology) {
        if std::mem::replace(&mut self.topology, topology) != topology {
            self.bound.latest = None;
        }
    }

    /// Sets the buffer of one of the layout's streams.
    pub fn set_vertex_buffer(&mut self, slot: u32, buffer: BufferSlice<'_>) -> Result<()> {
        let limit = self.context.max_vertex_buffers.min(MAX_STREAMS as u32);
        Error::check_limit(
            || "the vertex buffer slot".into(),
            slot.into(),
            u64::from(limit) - 1,
        )?;
        check_buffer(&buffer, BufferUsages::VERTEX, wgpu::VERTEX_ALIGNMENT)?;
        let (offset, size) = (buffer.offset(), buffer.size());
        let before = &mut self.vertex_buffers[slot as usize];
        if before.as_ref().is_some_and(|before| before.size > size) {
            self.bound.latest = None;
        }
        match before {
            Some(known) if known.buffer == *buffer.buffer() => {
                (known.offset, known.size) = (offset, size)
            }
            other => {
                *other = Some(VertexBuffer {
                    buffer: buffer.buffer().clone(),
                    offset,
                    size,
                })
            }
        }
        self.pass.set_vertex_buffer(slot, buffer);
        Ok(())
    }

    /// Sets the index buffer.
    pub fn set_index_buffer(&mut self, buffer: BufferSlice<'_>, format: IndexFormat) -> Result<()> {
        let width = format.byte_size() as u64;
        check_buffer(&buffer, BufferUsages::INDEX, width)?;
        self.indices = Some((format, buffer.size() / width));
        self.pass.set_index_buffer(buffer, format);
        Ok(())
    }

    /// Sets the viewport, in pixels, and its range of depths. At first it is the whole target.
    pub fn set_viewport(
        &mut self,
        origin: [f32; 2],
        size: [f32; 2],
        depths: Range<f32>,
    ) -> Result<()> {
        let limit = self.context.max_viewport;
        let fits = |axis: usize| {
            size[axis] > 0.0 && size[axis] <= limit && origin[axis].abs() < limit - 1.0
        };
        if !(fits(0)
            && fits(1)
            && 0.0 <= depths.start
            && depths.start <= depths.end
            && depths.end <= 1.0)
        {
            return Err(Error::target(format!(
                "a viewport of {size:?} at {origin:?}, with depths {depths:?}, is out of range"
            )));
        }
        self.viewport = [origin[0], origin[1], size[0], size[1]];
        self.pass.set_viewport(
            origin[0],
            origin[1],
            size[0],
            size[1],
            depths.start,
            depths.end,
        );
        Ok(())
    }

    /// Limits drawing to the part of this rectangle that lies in the target.
    pub fn set_scissor_rect(&mut self, origin: [u32; 2], size: [u32; 2]) {
        let [x, y] = [0, 1].map(|axis| origin[axis].min(self.targets.size[axis]));
        self.pass.set_scissor_rect(
            x,
            y,
            size[0].min(self.targets.size[0] - x),
            size[1].min(self.targets.size[1] - y),
        );
    }

    /// Draws vertices in order, like `DrawPrimitive`.
    #[inline]
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        if vertices.is_empty() || instances.is_empty() {
            return Ok(());
        }
        match self.prepare(None, vertices.end, &instances)?.squares {
            true => self.pass.draw(0..4, vertices),
            false => self.draw_instances(instances, |pass, run| pass.draw(vertices.clone(), run)),
        }
        Ok(())
    }

    /// Draws vertices by index, like `DrawIndexedPrimitive`.
    #[inline]
    pub fn draw_indexed(
        &mut self,
        indices: Range<u32>,
        base_vertex: i32,
        instances: Range<u32>,
    ) -> Result<()> {
        if indices.is_empty() || instances.is_empty() {
            return Ok(());
        }
        let Some((format, count)) = self.indices else {
            return Err(Error::geometry("an indexed draw needs `set_index_buffer`"));
        };
        if u64::from(indices.end) > count {
            return Err(Error::geometry(format!(
                "the draw takes indices {indices:?} of {count}"
            )));
        }
        self.prepare(Some(format), 0, &instances)?;
        self.draw_instances(instances, |pass, run| {
            pass.draw_indexed(indices.clone(), base_vertex, run)
        });
        Ok(())
    }

    /// Binds all that a draw needs and hands over the render pass, for an indirect draw.
    pub fn commit(&mut self) -> Result<&mut wgpu::RenderPass<'encoder>> {
        if self
            .layout
            .as_ref()
            .is_some_and(|layout| layout.has_slow_streams)
        {
            return Err(Error::geometry(
                "an indirect draw cannot have a step rate above 1",
            ));
        }
        self.prepare(self.indices.map(|(format, _)| format), 0, &(0..0))?;
        Ok(self.render_pass())
    }

    /// Calls `draw` for each run of instances in which no stream with a step rate above 1 advances.
    #[inline]
    fn draw_instances(
        &mut self,
        instances: Range<u32>,
        draw: impl Fn(&mut wgpu::RenderPass, Range<u32>),
    ) {
        let Some(layout) = self
            .layout
            .as_ref()
            .filter(|layout| layout.has_slow_streams)
        else {
            return draw(self.pass, instances);
        };
        let streams = (0..).zip(layout.streams.iter().zip(&self.vertex_buffers));
        let slow = streams.filter_map(|(slot, (stream, bound))| {
            Some((
                slot,
                stream,
                bound.as_ref().filter(|_| stream.step_rate > 1)?,
            ))
        });
        let move_to = |pass: &mut wgpu::RenderPass, instance: u32| {
            for (
                slot,
                stream,
                VertexBuffer {
                    buffer,
                    offset,
                    size,
                },
            ) in slow.clone()
            {
                let skipped = u64::from(instance / stream.step_rate).saturating_mul(stream.stride);
                // Only a stream that the shader does not read can run out.
                if skipped < *size {
                    pass.set_vertex_buffer(slot, buffer.slice(offset + skipped..offset + size));
                }
            }
        };
        let mut first = instances.start;
        while first < instances.end {
            let steps = slow
                .clone()
                .map(|(_, stream, _)| stream.step_rate - first % stream.step_rate);
            let end = first + steps.fold(instances.end - first, u32::min);
            move_to(self.pass, first);
            draw(self.pass, first..end);
            first = end;
        }
        move_to(self.pass, 0);
    }

    /// Checks a draw of the vertices below `vertex_end`, and binds what it needs.
    #[inline]
    fn prepare(
        &mut self,
        index_format: Option<IndexFormat>,
        vertex_end: u32,
        instances: &Range<u32>,
    ) -> Result<Primitives> {
        let extent = Extent {
            index_format,
            vertex_end,
            instances: instances.clone(),
        };
        let Context {
            states: States(states, ported),
            draws,
            arena,
            ..
        } = &mut *self.context;
        if let (Some(latest), None) = (&self.bound.latest, ported)
            && latest.revision == states.revision()
            && latest.extent.covers(&extent)
            && let Some(draw) = draws.recent(&latest.key)
        {
            draw.bind_uniforms(arena, self.pass, states, &self.viewport, true);
            return Ok(latest.primitives);
        }
        self.prepare_anew(extent)
    }

    #[inline(never)]
    fn prepare_anew(&mut self, extent: Extent) -> Result<Primitives> {
        let Self {
            context,
            pass,
            targets,
            bound,
            ..
        } = self;
        let Context {
            states: States(states, ported),
            draws,
            pipelines,
            bind_groups,
            arena,
            style,
            ports,
            device,
            ..
        } = &mut **context;
        bound.latest = None;
        let Some(layout) = &self.layout else {
            return Err(Error::geometry("a draw needs `set_vertex_layout`"));
        };
        let primitives = Primitives::new(
            self.topology,
            extent.index_format,
            &extent.instances,
            layout,
        );
        if let Some(applied) = ported {
            *bound = Bound::default();
            let request = Request {
                states,
                targets,
                layout,
                primitives,
                style: *style,
            };
            return ports.bind(device, pass, applied, &request, self.viewport);
        }
        let key = states.fingerprint()
            ^ layout.fingerprint
            ^ self.fingerprint.wrapping_mul(2 * primitives.bits() + 1);
        let draw = match draws.recent(&key) {
            Some(draw) => draw,
            None => {
                let request = Request {
                    states,
                    targets,
                    layout,
                    primitives,
                    style: *style,
                };
                draws
                    .get_or_try_insert(key, |_| PreparedDraw::new(&request, &mut lock(pipelines)))?
            }
        };
        check_streams(draw, &self.vertex_buffers, &extent)?;
        if primitives.topology == PrimitiveTopology::PointList && !primitives.squares {
            check_plain_points(draw, states.block())?;
        }
        if let Some(key) = draw
            .bindings
            .key(states)
            .filter(|&key| bound.textures != Some(key))
        {
            bind_groups.bind(pass, key, draw, states, targets)?;
            bound.textures = Some(key);
        }
        bound.set_pipeline(pass, draw, states);
        let still_bound = std::mem::replace(&mut bound.uniforms, true);
        draw.bind_uniforms(arena, pass, states, &self.viewport, still_bound);
        bound.latest = Some(CheckedDraw {
            revision: states.revision(),
            extent,
            key,
            primitives,
        });
        Ok(primitives)
    }
}

impl Drop for Recorder<'_, '_> {
    fn drop(&mut self) {
        self.context.arena.finish_pass();
    }
}

impl Bound {
    #[inline]
    fn set_pipeline(
        &mut self,
        pass: &mut wgpu::RenderPass,
        draw: &PreparedDraw,
        states: &DeviceStates,
    ) {
        if std::mem::replace(&mut self.pipeline, draw.pipeline.number) != draw.pipeline.number {
            pass.set_pipeline(&draw.pipeline.raw);
        }
        if draw.uses_blend_constant {
            let constant = states.blend_constant();
            if self.blend_constant.replace(constant) != Some(constant) {
                let [r, g, b, a] = constant.map(f64::from);
                pass.set_blend_constant(wgpu::Color { r, g, b, a });
            }
        }
        if draw.uses_stencil {
            let reference = states.stencil_reference().into();
            if self.stencil_reference.replace(reference) != Some(reference) {
                pass.set_stencil_reference(reference);
            }
        }
    }
}
