//! Records the passes of meshes and sprites, and gives them their places among Bevy's own.
//!
//! A 3D mesh's passes are opaque up to the first that blends. The others, and all in 2D, are sorted in Bevy's
//! transparent phase, where a stand-in that draws nothing holds their place.

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d};
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::image::ImageFilterMode;
use bevy::math::FloatOrd;
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctionId, PhaseItemExtraIndex, ViewSortedRenderPhases};
use bevy::render::render_resource::CachedRenderPipelineId;
use bevy::sprite_render::ExtractedSlices;
use fxport_compiler::State;
use fxport_compiler::device::States;
use fxport_compiler::device::values::{Blend, Cull, Filter};

use super::canvas::{Canvas, Purpose};
use super::error::{Error, Result};
use super::extract::{Object, Shape};
use super::pictures::Picture;
use super::pipelines::Surface;
use super::quads::Quad;
use super::recorder::{Destination, Draw, Geometry, Recorder};
use super::view::{MainCopy, View};
use crate::semantics::Surroundings;

#[derive(Default)]
pub(super) struct ObjectDraws {
    pub opaque: Vec<Draw>,
    /// By their stand-ins.
    pub sorted: EntityHashMap<Vec<SortedDraw>>,
    /// Present if any sorted draw goes to it.
    pub canvas: Option<BlendingCanvas>,
}

pub(super) struct SortedDraw {
    pub draw: Draw,
    pub is_on_canvas: bool,
}

/// Direct3D 9 blended encoded colours, and Bevy's targets blend linear light. So passes that blend draw on an
/// encoded copy of the picture, with Bevy's depth buffer, and that is copied back.
pub(super) struct BlendingCanvas {
    pub picture: Picture,
    pub multisampled: Option<Picture>,
    pub copy_in: MainCopy,
    pub copy_out: Draw,
}

#[derive(SystemParam)]
pub(super) struct Objects<'w, 's> {
    solid_phases: ResMut<'w, ViewSortedRenderPhases<Transparent3d>>,
    flat_phases: ResMut<'w, ViewSortedRenderPhases<Transparent2d>>,
    slices: Option<Res<'w, ExtractedSlices>>,
    first_states: Local<'s, FirstStates>,
}

/// The states before an object's first pass.
struct FirstStates {
    solid: States<Picture>,
    flat: States<Picture>,
}

impl Default for FirstStates {
    fn default() -> Self {
        let with = |mut states: States<Picture>, changes: &[(State, u32)]| {
            changes
                .iter()
                .try_for_each(|&(state, value)| states.set(state, value))
                .expect("the values suit their states");
            states
        };
        // Bevy's images are not premultiplied, and its opaque 2D meshes hide what is behind them by depth.
        let like_bevy = [
            (State::SrcBlend, Blend::SrcAlpha as u32),
            (State::SeparateAlphaBlendEnable, 1),
            (State::DestBlendAlpha, Blend::InvSrcAlpha as u32),
            (State::ZEnable, 1),
            (State::CullMode, Cull::None as u32),
        ];
        Self {
            solid: with(States::direct3d9(), &[(State::Lighting, 0)]),
            flat: with(States::sprite_batch(), &like_bevy),
        }
    }
}

impl Objects<'_, '_> {
    pub fn record(
        &mut self,
        view: &View,
        visible: &[Entity],
        objects: &mut EntityHashMap<Object>,
        recorder: &mut Recorder,
    ) -> ObjectDraws {
        let (mut draws, is_3d) = (
            ObjectDraws::default(),
            self.solid_phases.contains_key(&view.retained),
        );
        for &entity in visible {
            let object = objects
                .get_mut(&entity)
                .filter(|own| matches!(own.shape, Shape::Mesh3d(_)) == is_3d);
            let Some(object) = object else { continue };
            let outcome = self.record_object(view, entity, object, &mut draws, recorder);
            recorder
                .log
                .check(&object.instance.definition.name, outcome);
        }
        draws
    }

    /// Adds all of an object's passes, or none.
    fn record_object(
        &mut self,
        view: &View,
        entity: Entity,
        object: &mut Object,
        draws: &mut ObjectDraws,
        recorder: &mut Recorder,
    ) -> Result<()> {
        let (geometry, mut states) = self.begin(&object.shape, recorder)?;
        let instance = &mut object.instance;
        instance.place(
            &mut states,
            &Surroundings {
                world: object.transform.to_matrix(),
                ..view.surroundings
            },
        )?;
        instance.begin(&mut states, recorder)?;

        // Every pass is tried before any failure counts, so that all their pipelines are made side by side.
        let (mut opaque, mut sorted, mut needs_canvas) = (Vec::new(), Vec::new(), false);
        for pass in instance.effect.passes() {
            states.apply(&mut instance.effect, pass)?;
            let blends = states.block().is_set(State::AlphaBlendEnable, 0)
                && states.pipeline_state().blend.is_some();
            let is_linear =
                instance.linear_blending || states.block().is_set(State::SrgbWriteEnable, 0);
            let is_on_canvas = blends && view.main.surface.is_linear && !is_linear;
            let destination = if is_on_canvas {
                BlendingCanvas::destination(view)
            } else {
                view.main
            };
            let draw = recorder.draw(&instance.definition.name, &states, &geometry, destination);
            needs_canvas |= is_on_canvas;
            if matches!(object.shape, Shape::Mesh3d(_)) && !blends && sorted.is_empty() {
                opaque.push(draw);
            } else {
                sorted.push(draw.map(|draw| SortedDraw { draw, is_on_canvas }));
            }
        }
        if needs_canvas && draws.canvas.is_none() {
            draws.canvas = Some(BlendingCanvas::new(view, recorder)?);
        }
        let (opaque, sorted): (Vec<_>, Vec<_>) =
            (Result::from_iter(opaque)?, Result::from_iter(sorted)?);
        draws.opaque.extend(opaque);
        if !sorted.is_empty() {
            draws.sorted.insert(
                self.add_stand_in(view, entity, &object.transform, geometry.center),
                sorted,
            );
        }
        Ok(())
    }

    fn begin(&self, shape: &Shape, recorder: &mut Recorder) -> Result<(Geometry, States<Picture>)> {
        let (sprite, filter) = match shape {
            Shape::Mesh3d(mesh) => {
                return Ok((recorder.mesh(*mesh)?, self.first_states.solid.clone()));
            }
            Shape::Mesh2d(mesh) => {
                return Ok((recorder.mesh(*mesh)?, self.first_states.flat.clone()));
            }
            Shape::Sprite(sprite, filter) => (sprite.as_ref().ok_or(Error::Pending)?, *filter),
        };
        let mut states = self.first_states.flat.clone();
        states.set_texture(0, Some(&recorder.picture(sprite.image_handle_id)?))?;
        if filter == ImageFilterMode::Nearest {
            states.set(State::MagFilter, Filter::Point)?;
            states.set(State::MinFilter, Filter::Point)?;
        }
        let size = recorder
            .images
            .get(sprite.image_handle_id)
            .ok_or(Error::Pending)?
            .size_2d()
            .as_vec2();
        let slices = self.slices.as_ref().map_or(&[][..], |own| &own.slices);
        Ok((
            recorder.quads(Quad::of_sprite(sprite, slices, size)),
            states,
        ))
    }

    fn add_stand_in(
        &mut self,
        view: &View,
        entity: Entity,
        transform: &GlobalTransform,
        center: Vec3,
    ) -> Entity {
        // Bevy would batch the item with its own if it knew the entity, so the stand-in is of a far generation.
        let stand_in = Entity::from_index_and_generation(
            entity.index(),
            entity.generation().after_versions(1 << 31),
        );
        let (entity, pipeline) = (
            (Entity::PLACEHOLDER, stand_in.into()),
            CachedRenderPipelineId::INVALID,
        );
        let (draw_function, batch_range, extra_index) =
            (DrawFunctionId(0), 0..0, PhaseItemExtraIndex::None);
        if let Some(phase) = self.solid_phases.get_mut(&view.retained) {
            let sorting_info = TransparentSortingInfo3d::Sorted {
                mesh_center: transform.transform_point(center),
                depth_bias: 0.0,
            };
            phase.add_transient(Transparent3d {
                sorting_info,
                distance: 0.0,
                pipeline,
                entity,
                draw_function,
                batch_range,
                extra_index,
                indexed: false,
            });
        } else if let Some(phase) = self.flat_phases.get_mut(&view.retained) {
            let (sort_key, extracted_index) = (FloatOrd(transform.translation().z), usize::MAX);
            phase.add_transient(Transparent2d {
                sort_key,
                extracted_index,
                pipeline,
                entity,
                draw_function,
                batch_range,
                extra_index,
                indexed: false,
            });
        }
        stand_in
    }
}

impl BlendingCanvas {
    fn new(view: &View, recorder: &mut Recorder) -> Result<Self> {
        let (canvas, samples) = (
            view.canvas(Purpose::Blending, view.target_size),
            view.main.surface.samples,
        );
        let picture = recorder.canvas(canvas)?;
        let multisampled = (samples > 1)
            .then(|| recorder.canvas(Canvas { samples, ..canvas }))
            .transpose()?;
        let copy_in = view.copy_main(view.main.viewport, Self::destination(view), recorder);
        let copy_out = recorder.copy(&picture, view.coordinates(view.main.viewport), view.main)?;
        Ok(Self {
            picture,
            multisampled,
            copy_in: copy_in?,
            copy_out,
        })
    }

    fn destination(view: &View) -> Destination {
        let format = view.canvas(Purpose::Blending, view.target_size).format;
        Destination {
            surface: Surface {
                format,
                is_linear: false,
                ..view.main.surface
            },
            ..view.main
        }
    }
}
