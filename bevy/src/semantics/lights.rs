//! Bevy's physical lights as the positions, directions and colours from 0 to 1 that effects expect.

use std::f32::consts::PI;

use bevy::camera::Exposure;
use bevy::prelude::*;
use bevy::render::Extract;

/// How far away a directional light lies, for an effect that wants its position.
const DISTANT: f32 = 1e4;

/// The world's visible lights.
#[derive(Resource, Default)]
pub(crate) struct Lights(Vec<Light>);

struct Light {
    kind: Kind,
    position: Vec3,
    forward: Vec3,
    color: Srgba,
    /// In lux; for a lamp, at one metre.
    illuminance: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Directional,
    Point,
    Spot,
}

/// Which light a parameter asks for.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    kind: Option<Kind>,
    index: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Position,
    /// The way that the light travels.
    Direction,
    Color,
}

impl Choice {
    /// Reads words such as `pointlight1`, in lower case.
    pub fn parse(text: &str) -> Self {
        let kinds = [
            ("point", Kind::Point),
            ("spot", Kind::Spot),
            ("directional", Kind::Directional),
            ("dirlight", Kind::Directional),
        ];
        let number = text
            .split(|letter: char| !letter.is_ascii_digit())
            .find(|digits| !digits.is_empty());
        Self {
            kind: kinds
                .into_iter()
                .find(|(word, _)| text.contains(word))
                .map(|(_, kind)| kind),
            index: number.and_then(|digits| digits.parse().ok()).unwrap_or(0),
        }
    }
}

impl Lights {
    /// Lights are numbered from the one that is brightest at `place`.
    pub(super) fn property(&self, choice: Choice, property: Property, place: Vec3) -> Option<Vec4> {
        let suits = |light: &&Light| choice.kind.is_none_or(|kind| kind == light.kind);
        let mut lights: Vec<_> = self.0.iter().filter(suits).collect();
        let brighter = |one: &&Light, other: &&Light| {
            other
                .illuminance_at(place)
                .total_cmp(&one.illuminance_at(place))
        };
        let light = (choice.index < lights.len())
            .then(|| *lights.select_nth_unstable_by(choice.index, brighter).1)?;
        Some(match (property, light.kind) {
            (Property::Position, Kind::Directional) => {
                (place - light.forward * DISTANT).extend(1.0)
            }
            (Property::Position, _) => light.position.extend(1.0),
            (Property::Direction, Kind::Point) => (place - light.position).extend(0.0),
            (Property::Direction, _) => light.forward.extend(0.0),
            (Property::Color, _) => light.color.to_vec4(),
        })
    }

    /// The colour that Bevy's default camera gives white under this luminance, but no brighter than `color`.
    pub fn dimmed(color: Color, luminance: f32) -> Srgba {
        Srgba::from(color.to_linear() * (luminance * Exposure::default().exposure()).min(1.0))
            .with_alpha(1.0)
    }
}

impl Light {
    fn illuminance_at(&self, place: Vec3) -> f32 {
        match self.kind {
            Kind::Directional => self.illuminance,
            _ => self.illuminance / self.position.distance_squared(place).max(f32::EPSILON),
        }
    }
}

pub(crate) fn extract_lights(
    mut lights: ResMut<Lights>,
    world: Extract<
        Query<(
            AnyOf<(&DirectionalLight, &PointLight, &SpotLight)>,
            &GlobalTransform,
            &InheritedVisibility,
        )>,
    >,
) {
    lights.0.clear();
    for (light, transform, _) in world.iter().filter(|(.., visibility)| visibility.get()) {
        let (kind, color, illuminance) = match light {
            (Some(light), ..) => (Kind::Directional, light.color, light.illuminance),
            (_, Some(light), _) => (Kind::Point, light.color, light.intensity / (4.0 * PI)),
            (.., Some(light)) => (Kind::Spot, light.color, light.intensity / (4.0 * PI)),
            _ => continue,
        };
        let (position, forward) = (
            transform.translation(),
            transform
                .affine()
                .transform_vector3(Vec3::NEG_Z)
                .normalize_or_zero(),
        );
        lights.0.push(Light {
            kind,
            position,
            forward,
            color: Lights::dimmed(color, illuminance / PI),
            illuminance,
        });
    }
}
