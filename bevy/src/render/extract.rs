//! Copies into the render world what each camera draws with effects.

use std::any::TypeId;
use std::sync::Arc;

use bevy::camera::visibility::VisibleEntities;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::system::SystemParam;
use bevy::image::{ImageFilterMode, ImageSampler};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::sprite_render::{ExtractedSprite, ExtractedSprites};

use super::error::Log;
use super::instance::Instance;
use crate::semantics::Lights;
use crate::{Effect, EffectMaterial, PostProcess};

/// Everything is listed by its entity in the main world.
#[derive(Resource, Default)]
pub(super) struct Extracted {
    pub cameras: EntityHashMap<CameraEffects>,
    pub objects: EntityHashMap<Object>,
    pub modified_images: Vec<AssetId<Image>>,
    pub time: Time,
}

pub(super) struct CameraEffects {
    pub visible: Vec<Entity>,
    pub post_process: Vec<Instance>,
    pub ambient: Option<Srgba>,
}

pub(super) struct Object {
    pub instance: Instance,
    pub transform: GlobalTransform,
    pub shape: Shape,
}

pub(super) enum Shape {
    Mesh3d(AssetId<Mesh>),
    Mesh2d(AssetId<Mesh>),
    /// The sprite is absent until [`take_sprites`] has run.
    Sprite(Option<ExtractedSprite>, ImageFilterMode),
}

/// How Bevy filters an image that has no sampler of its own.
#[derive(Resource)]
pub(super) struct DefaultFilter(pub ImageFilterMode);

#[derive(SystemParam)]
pub(super) struct MainWorld<'w, 's> {
    cameras: Query<
        'w,
        's,
        (
            Entity,
            &'static Camera,
            &'static VisibleEntities,
            Option<&'static PostProcess>,
            Option<&'static AmbientLight>,
        ),
    >,
    objects: Query<
        'w,
        's,
        (
            Ref<'static, EffectMaterial>,
            &'static GlobalTransform,
            AnyOf<(&'static Mesh3d, &'static Mesh2d, &'static Sprite)>,
        ),
    >,
    effects: Res<'w, Assets<Effect>>,
    images: Res<'w, Assets<Image>>,
    ambient: Option<Res<'w, GlobalAmbientLight>>,
    time: Res<'w, Time>,
}

pub(super) fn extract(
    mut extracted: ResMut<Extracted>,
    mut log: ResMut<Log>,
    default_filter: Res<DefaultFilter>,
    main: Extract<MainWorld>,
    mut effect_events: Extract<MessageReader<AssetEvent<Effect>>>,
    mut image_events: Extract<MessageReader<AssetEvent<Image>>>,
) {
    if effect_events
        .read()
        .filter(|event| matches!(event, AssetEvent::Modified { .. }))
        .count()
        > 0
    {
        log.forget();
    }
    let modified = |event: &AssetEvent<Image>| {
        if let AssetEvent::Modified { id } = event {
            Some(*id)
        } else {
            None
        }
    };
    extracted.modified_images = image_events.read().filter_map(modified).collect();
    extracted.time = *main.time;

    extracted.cameras.clear();
    for (entity, _, visible, post_process, ambient) in main
        .cameras
        .iter()
        .filter(|(_, camera, ..)| camera.is_active)
    {
        let visible = visible.get(TypeId::of::<EffectMaterial>()).to_vec();
        let instance = |material: &EffectMaterial| {
            Some(Instance::new(
                material,
                &main.effects.get(&material.effect)?.0,
                &mut log,
            ))
        };
        let post_process = post_process
            .into_iter()
            .flat_map(|chain| &chain.0)
            .filter_map(instance)
            .collect();
        let global = main
            .ambient
            .as_ref()
            .map(|light| Lights::dimmed(light.color, light.brightness));
        let ambient = ambient
            .map(|light| Lights::dimmed(light.color, light.brightness))
            .or(global);
        extracted.cameras.insert(
            entity,
            CameraEffects {
                visible,
                post_process,
                ambient,
            },
        );
    }

    let Extracted {
        cameras, objects, ..
    } = &mut *extracted;
    let seen: EntityHashSet = cameras
        .values()
        .flat_map(|camera| &camera.visible)
        .copied()
        .collect();
    let mut earlier = std::mem::take(objects);
    for entity in seen {
        let Ok((material, &transform, shapes)) = main.objects.get(entity) else {
            continue;
        };
        let (Some(effect), Some(shape)) = (
            main.effects.get(&material.effect),
            main.shape(shapes, &default_filter),
        ) else {
            continue;
        };
        let instance = match earlier.remove(&entity).map(|object| object.instance) {
            Some(kept) if !material.is_changed() && Arc::ptr_eq(&kept.definition, &effect.0) => {
                kept
            }
            _ => Instance::new(&material, &effect.0, &mut log),
        };
        objects.insert(
            entity,
            Object {
                instance,
                transform,
                shape,
            },
        );
    }
}

impl MainWorld<'_, '_> {
    fn shape(
        &self,
        (solid, flat, sprite): (Option<&Mesh3d>, Option<&Mesh2d>, Option<&Sprite>),
        default_filter: &DefaultFilter,
    ) -> Option<Shape> {
        let sprite =
            sprite.map(
                |sprite| match self.images.get(&sprite.image).map(|image| &image.sampler) {
                    Some(ImageSampler::Descriptor(sampler)) => {
                        Shape::Sprite(None, sampler.mag_filter)
                    }
                    _ => Shape::Sprite(None, default_filter.0),
                },
            );
        solid
            .map(|mesh| Shape::Mesh3d(mesh.id()))
            .or(sprite)
            .or(flat.map(|mesh| Shape::Mesh2d(mesh.id())))
    }
}

/// Takes the sprites that have an effect away from Bevy's own sprite renderer.
pub(super) fn take_sprites(
    mut extracted: ResMut<Extracted>,
    sprites: Option<ResMut<ExtractedSprites>>,
) {
    let Some(mut sprites) = sprites else { return };
    let has_effect =
        |sprite: &mut ExtractedSprite| extracted.objects.contains_key(&sprite.main_entity);
    for sprite in Vec::from_iter(sprites.sprites.extract_if(.., has_effect)) {
        if let Some(Object {
            shape: Shape::Sprite(place, _),
            ..
        }) = extracted.objects.get_mut(&sprite.main_entity)
        {
            *place = Some(sprite);
        }
    }
}
