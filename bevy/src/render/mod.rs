//! Draws effects in the render world.
//!
//! Each frame, `extract` copies what the cameras see. `objects` and `post` then apply each pass to the device
//! model, and the `recorder` turns the resulting states into draws. `passes` plays those back.
//!
//! Invariant: nothing is handed to the GPU that it would refuse, since Bevy quits on such an error.

mod canvas;
mod descriptors;
mod error;
mod extract;
mod instance;
mod objects;
mod passes;
mod pictures;
mod pipelines;
mod post;
mod quads;
mod recorder;
mod view;

use bevy::core_pipeline::core_2d::{Transparent2d, main_transparent_pass_2d};
use bevy::core_pipeline::core_3d::{Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::oit::resolve::node::oit_resolve;
use bevy::core_pipeline::tonemapping::tonemapping;
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::image::ImageFilterMode;
use bevy::prelude::*;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};

use self::passes::{HeldPhase, draw_opaque, draw_post_process, draw_sorted, swap_phase};
pub(crate) use self::pictures::Picture;
use crate::semantics::{Lights, extract_lights};

/// An app without a renderer can still load effects.
pub(crate) fn install(app: &mut App) {
    let images = app.get_added_plugins::<ImagePlugin>();
    let filter = images.first().map_or(ImageFilterMode::Linear, |plugin| {
        plugin.default_sampler.mag_filter
    });
    let Some(render) = app.get_sub_app_mut(RenderApp) else {
        return;
    };
    render
        .insert_resource(extract::DefaultFilter(filter))
        .init_resource::<Lights>()
        .init_resource::<error::Log>()
        .init_resource::<extract::Extracted>()
        .init_resource::<view::Frame>()
        .init_resource::<HeldPhase<Transparent3d>>()
        .init_resource::<HeldPhase<Transparent2d>>()
        .init_gpu_resource::<recorder::Caches>()
        .init_gpu_resource::<recorder::Buffers>()
        .add_systems(ExtractSchedule, (extract::extract, extract_lights))
        .add_systems(
            Render,
            (
                extract::take_sprites.in_set(RenderSystems::PrepareMeshes),
                view::record_views.in_set(RenderSystems::QueueMeshes),
            ),
        )
        .add_systems(
            Core3d,
            (
                (draw_opaque, swap_phase::<Transparent3d>)
                    .chain()
                    .after(main_opaque_pass_3d)
                    .before(main_transparent_pass_3d),
                (draw_sorted::<Transparent3d>, swap_phase::<Transparent3d>)
                    .chain()
                    .after(main_transparent_pass_3d)
                    .before(oit_resolve),
            )
                .in_set(Core3dSystems::MainPass),
        )
        .add_systems(
            Core2d,
            (
                swap_phase::<Transparent2d>.before(main_transparent_pass_2d),
                (draw_sorted::<Transparent2d>, swap_phase::<Transparent2d>)
                    .chain()
                    .after(main_transparent_pass_2d),
            )
                .in_set(Core2dSystems::MainPass),
        )
        .add_systems(
            Core3d,
            draw_post_process
                .after(tonemapping)
                .in_set(Core3dSystems::PostProcess),
        )
        .add_systems(
            Core2d,
            draw_post_process
                .after(tonemapping)
                .in_set(Core2dSystems::PostProcess),
        );
}
