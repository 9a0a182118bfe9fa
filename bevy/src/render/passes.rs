//! Plays a frame's draws back in render passes.

use std::ops::Range;

use bevy::prelude::*;
use bevy::render::render_phase::{
    SortedPhaseItem, SortedRenderPhase, TrackedRenderPass, ViewSortedRenderPhases,
};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};

use super::objects::SortedDraw;
use super::pictures::Picture;
use super::recorder::Buffers;
use super::view::{Frame, ViewDraws};

pub(super) fn draw_opaque(
    view: ViewQuery<(&ViewTarget, &ViewDepthTexture)>,
    frame: Res<Frame>,
    buffers: Res<Buffers>,
    mut context: RenderContext,
) {
    let Some(draws) = frame
        .0
        .get(&view.entity())
        .filter(|draws| !draws.objects.opaque.is_empty())
    else {
        return;
    };
    let (target, depth) = view.into_inner();
    let mut pass = begin_main(&mut context, target.get_color_attachment(), depth, draws);
    draws
        .objects
        .opaque
        .iter()
        .for_each(|draw| draw.play(&mut pass, &buffers));
}

/// A camera's transparent phase, while Bevy's own pass runs with an empty one.
///
/// That pass cannot stop for a copy to the blending canvas, so [`draw_sorted`] draws the whole phase in its place.
#[derive(Resource)]
pub(super) struct HeldPhase<I: SortedPhaseItem>(SortedRenderPhase<I>);

impl<I: SortedPhaseItem> Default for HeldPhase<I> {
    fn default() -> Self {
        Self(default())
    }
}

/// Takes the phase if effects are sorted in it. The second call gives it back.
pub(super) fn swap_phase<I: SortedPhaseItem>(
    view: ViewQuery<&ExtractedView>,
    frame: Res<Frame>,
    mut phases: ResMut<ViewSortedRenderPhases<I>>,
    mut held: ResMut<HeldPhase<I>>,
) {
    if frame
        .0
        .get(&view.entity())
        .is_some_and(|draws| !draws.objects.sorted.is_empty())
        && let Some(phase) = phases.get_mut(&view.into_inner().retained_view_entity)
    {
        std::mem::swap(phase, &mut held.0);
    }
}

enum Part<'a> {
    /// Positions in the phase.
    Bevy(Range<usize>),
    Effect(&'a SortedDraw),
}

impl Part<'_> {
    fn is_on_canvas(&self) -> bool {
        matches!(self, Self::Effect(sorted) if sorted.is_on_canvas)
    }
}

pub(super) fn draw_sorted<I: SortedPhaseItem>(
    world: &World,
    view: ViewQuery<(&ViewTarget, &ViewDepthTexture)>,
    frame: Res<Frame>,
    buffers: Res<Buffers>,
    held: Res<HeldPhase<I>>,
    mut context: RenderContext,
) {
    let (entity, (target, depth), phase) = (view.entity(), view.into_inner(), &held.0);
    let Some(draws) = frame.0.get(&entity).filter(|_| !phase.items.is_empty()) else {
        return;
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    for (index, item) in phase.items.values().enumerate() {
        if let Some(own) = draws.objects.sorted.get(&item.main_entity().id()) {
            parts.extend((start < index).then_some(Part::Bevy(start..index)));
            parts.extend(own.iter().map(Part::Effect));
            start = index + 1;
        }
    }
    // Even if this is empty, it gives the last run on the canvas a pass in which it is copied back.
    parts.push(Part::Bevy(start..phase.items.len()));

    for (index, run) in parts
        .chunk_by(|one, next| one.is_on_canvas() == next.is_on_canvas())
        .enumerate()
    {
        let (color, copy) = match &draws.objects.canvas {
            Some(canvas) if run[0].is_on_canvas() => {
                let mut color = attachment(
                    canvas.multisampled.as_ref().unwrap_or(&canvas.picture),
                    Some([0.0; 4]),
                );
                color.resolve_target = canvas
                    .multisampled
                    .is_some()
                    .then_some(&*canvas.picture.view);
                (color, Some(canvas.copy_in.current(target)))
            }
            canvas => (
                target.get_color_attachment(),
                canvas
                    .as_ref()
                    .filter(|_| index > 0)
                    .map(|canvas| &canvas.copy_out),
            ),
        };
        let mut pass = begin_main(&mut context, color, depth, draws);
        copy.into_iter()
            .for_each(|copy| copy.play(&mut pass, &buffers));
        for part in run {
            match part {
                Part::Effect(sorted) => sorted.draw.play(&mut pass, &buffers),
                Part::Bevy(items) => {
                    if let Err(error) = phase.render_range(&mut pass, world, entity, items.clone())
                    {
                        error!("cannot draw the transparent phase: {error}");
                    }
                }
            }
        }
    }
}

pub(super) fn draw_post_process(
    view: ViewQuery<&ViewTarget>,
    frame: Res<Frame>,
    buffers: Res<Buffers>,
    mut context: RenderContext,
) {
    let Some(post) = frame
        .0
        .get(&view.entity())
        .and_then(|draws| draws.post_process.as_ref())
    else {
        return;
    };
    let target = view.into_inner();
    post.copy_in.current(target).play(
        &mut begin(&mut context, attachment(&post.scene, Some([0.0; 4])), None),
        &buffers,
    );
    for step in &post.steps {
        let depth =
            step.depth
                .as_ref()
                .map(|(buffer, is_cleared)| RenderPassDepthStencilAttachment {
                    view: &buffer.view,
                    depth_ops: Some(operations(is_cleared.then_some(0.0))),
                    stencil_ops: Some(operations(is_cleared.then_some(0))),
                });
        let mut pass = begin(&mut context, attachment(&step.target, step.clear), depth);
        step.draw
            .iter()
            .for_each(|draw| draw.play(&mut pass, &buffers));
    }
    let mut pass = begin(&mut context, target.get_unsampled_color_attachment(), None);
    let area = post.viewport.as_rect();
    pass.set_viewport(
        area.min.x,
        area.min.y,
        area.width(),
        area.height(),
        0.0,
        1.0,
    );
    post.copy_out.play(&mut pass, &buffers);
}

fn operations<V>(clear: Option<V>) -> Operations<V> {
    Operations {
        load: clear.map_or(LoadOp::Load, LoadOp::Clear),
        store: StoreOp::Store,
    }
}

fn attachment(canvas: &Picture, clear: Option<[f32; 4]>) -> RenderPassColorAttachment<'_> {
    let ops = operations(clear.map(|color| LinearRgba::from_f32_array(color).into()));
    RenderPassColorAttachment {
        view: &canvas.view,
        depth_slice: None,
        resolve_target: None,
        ops,
    }
}

fn begin<'a>(
    context: &'a mut RenderContext,
    color: RenderPassColorAttachment,
    depth_stencil_attachment: Option<RenderPassDepthStencilAttachment>,
) -> TrackedRenderPass<'a> {
    let color_attachments = &[Some(color)];
    context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("fxport"),
        color_attachments,
        depth_stencil_attachment,
        ..default()
    })
}

fn begin_main<'a>(
    context: &'a mut RenderContext,
    color: RenderPassColorAttachment,
    depth: &ViewDepthTexture,
    draws: &ViewDraws,
) -> TrackedRenderPass<'a> {
    let mut pass = begin(context, color, Some(depth.get_attachment(StoreOp::Store)));
    draws
        .viewport
        .iter()
        .for_each(|viewport| pass.set_camera_viewport(viewport));
    pass
}
