//! Records a frame's draws, camera by camera.

use bevy::camera::{CompositingSpace, MainPassResolutionOverride, Viewport};
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::render_resource::{TextureFormat, TextureView, TextureViewId};
use bevy::render::view::{ExtractedView, RetainedViewEntity, ViewTarget};
use fxport_compiler::device::{Channels, Dimension};

use super::canvas::{Canvas, Purpose};
use super::error::{Error, Result};
use super::extract::Extracted;
use super::objects::{ObjectDraws, Objects};
use super::pictures::Picture;
use super::pipelines::Surface;
use super::post::{self, PostDraws};
use super::recorder::{Destination, Draw, Recorder, half_pixel_offset};
use crate::semantics::{Lights, Surroundings};

/// Turns Bevy's clip space, whose near plane is at 1, into Direct3D's. The linked programs turn it back.
const UNREVERSE_DEPTH: Mat4 =
    Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::NEG_Z, Vec4::new(0.0, 0.0, 1.0, 1.0));

/// The frame's draws, by each camera's entity in the render world.
#[derive(Resource, Default)]
pub(super) struct Frame(pub EntityHashMap<ViewDraws>);

pub(super) struct ViewDraws {
    pub objects: ObjectDraws,
    pub post_process: Option<PostDraws>,
    /// That of the main pass, if it is not the whole target.
    pub viewport: Option<Viewport>,
}

/// A camera, as its draws need it.
pub(super) struct View<'a> {
    pub entity: Entity,
    pub retained: RetainedViewEntity,
    pub target: &'a ViewTarget,
    pub target_size: UVec2,
    /// The camera's main texture with its depth buffer and all its samples.
    pub main: Destination,
    /// The part of the main texture that holds the finished picture.
    pub viewport: URect,
    /// Of something at the world's origin.
    pub surroundings: Surroundings<'a>,
}

/// A copy from the camera's main texture. Bevy swaps two of those, so there is a draw for each.
pub(super) struct MainCopy([(TextureViewId, Draw); 2]);

pub(super) fn record_views(
    cameras: Query<(
        Entity,
        &ExtractedCamera,
        &ExtractedView,
        &ViewTarget,
        &Msaa,
        Option<&TemporalJitter>,
        Option<&MainPassResolutionOverride>,
    )>,
    lights: Res<Lights>,
    mut extracted: ResMut<Extracted>,
    mut frame: ResMut<Frame>,
    mut recorder: Recorder,
    mut objects: Objects,
) {
    let extracted = &mut *extracted;
    frame.0.clear();
    recorder.begin_frame(&extracted.modified_images);
    for (entity, camera, extracted_view, target, msaa, jitter, resolution) in &cameras {
        let retained = extracted_view.retained_view_entity;
        let effects = extracted.cameras.get_mut(&retained.main_entity.id());
        let effects = effects.filter(|own| !own.visible.is_empty() || !own.post_process.is_empty());
        let Some((effects, target_size)) = effects.zip(camera.physical_target_size) else {
            continue;
        };
        let (origin, size) = (extracted_view.viewport.xy(), extracted_view.viewport.zw());
        let drawn_size = resolution.map_or(size, |resolution| resolution.0);
        let Some(is_linear) = recorder
            .log
            .check("effects", is_linear(camera))
            .filter(|_| size.min_element() > 0)
        else {
            continue;
        };

        let mut projection = extracted_view.clip_from_view;
        if let Some(jitter) = jitter {
            jitter.jitter_projection(&mut projection, drawn_size.as_vec2());
        }
        let surface = Surface {
            format: extracted_view.target_format,
            depth: Some(CORE_3D_DEPTH_FORMAT),
            samples: msaa.samples(),
            is_linear,
            is_mirrored: extracted_view.invert_culling,
        };
        let view = View {
            entity,
            retained,
            target,
            target_size,
            main: Destination {
                surface,
                viewport: URect::from_corners(origin, origin + drawn_size),
            },
            viewport: URect::from_corners(origin, origin + size),
            surroundings: Surroundings {
                world: Mat4::IDENTITY,
                view: extracted_view.world_from_view.to_matrix().inverse(),
                projection: half_pixel_offset(drawn_size) * UNREVERSE_DEPTH * projection,
                screen: None,
                size: drawn_size,
                time: &extracted.time,
                lights: &lights,
                ambient: effects.ambient,
            },
        };
        let draws = ViewDraws {
            objects: objects.record(
                &view,
                &effects.visible,
                &mut extracted.objects,
                &mut recorder,
            ),
            post_process: post::record(&view, &mut effects.post_process, &mut recorder),
            viewport: Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution),
        };
        frame.0.insert(entity, draws);
    }
    recorder.end_frame();
}

fn is_linear(camera: &ExtractedCamera) -> Result<bool> {
    match camera.compositing_space {
        None | Some(CompositingSpace::Linear) => Ok(true),
        Some(CompositingSpace::Srgb) => Ok(false),
        Some(CompositingSpace::Oklab) => Err(Error::Unsupported(
            "a camera that composites in Oklab draws none".into(),
        )),
    }
}

impl View<'_> {
    /// A canvas that can hold the main texture's colours, encoded, without loss.
    pub fn canvas(&self, purpose: Purpose, size: UVec2) -> Canvas {
        let Surface {
            format, is_linear, ..
        } = self.main.surface;
        let format = if format.is_srgb() || !is_linear {
            format.remove_srgb_suffix()
        } else {
            TextureFormat::Rgba16Float
        };
        Canvas {
            camera: self.entity,
            purpose,
            size,
            format,
            channels: Channels::Rgba,
            samples: 1,
        }
    }

    /// A part of the target in texture coordinates.
    pub fn coordinates(&self, part: URect) -> Rect {
        let size = self.target_size.as_vec2();
        Rect {
            min: part.min.as_vec2() / size,
            max: part.max.as_vec2() / size,
        }
    }

    pub fn copy_main(
        &self,
        part: URect,
        destination: Destination,
        recorder: &mut Recorder,
    ) -> Result<MainCopy> {
        let Surface {
            format, is_linear, ..
        } = self.main.surface;
        let channels = if is_linear {
            Channels::Linear
        } else {
            Channels::Rgba
        };
        let mut copy = |view: &TextureView| {
            let picture = Picture::new(
                &recorder.device,
                view.clone(),
                format,
                Dimension::D2,
                channels,
            );
            recorder
                .copy(&picture, self.coordinates(part), destination)
                .map(|draw| (view.id(), draw))
        };
        Ok(MainCopy([
            copy(self.target.main_texture_view())?,
            copy(self.target.main_texture_other_view())?,
        ]))
    }
}

impl MainCopy {
    pub fn current(&self, target: &ViewTarget) -> &Draw {
        let [(first_view, first), (_, second)] = &self.0;
        if *first_view == target.main_texture_view().id() {
            first
        } else {
            second
        }
    }
}
