//! Where the camera and the lamps stand around a mesh. The mesh keeps its own units, since effects count in them.

use fxport_content::Model;
use glam::Vec3;

use super::camera::Camera;

/// In radii from the centre. The first is in front, above and to the left.
const LAMPS: [Vec3; 3] = [
    Vec3::new(-2.2, 3.2, -3.2),
    Vec3::new(3.8, 1.2, -3.0),
    Vec3::new(0.5, 4.0, 3.0),
];
/// A little to the right and above, so that three faces of a box show.
const FRONT: Vec3 = Vec3::new(0.4, 0.35, -1.0);
/// A model is flat along an axis if it measures less there than this share of its other sides.
const FLAT: f32 = 0.4;

/// A sphere around a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Framing {
    pub centre: Vec3,
    pub radius: f32,
    /// The way to the camera.
    viewer: Vec3,
}

impl Default for Framing {
    fn default() -> Self {
        Self::around_origin(1.0)
    }
}

impl Framing {
    pub fn around_origin(radius: f32) -> Self {
        Self {
            centre: Vec3::ZERO,
            radius,
            viewer: FRONT,
        }
    }

    pub fn of(model: &Model) -> Option<Self> {
        let [least, greatest] = model.bounds()?;
        let (centre, sides) = (least.midpoint(greatest), greatest - least);
        let positions = model
            .indices
            .iter()
            .map(|&index| model.vertices[index as usize].position);
        let radius = positions
            .filter(|own| own.is_finite())
            .map(|own| own.distance(centre))
            .fold(0.0, f32::max);
        let viewer = match sides {
            Vec3 { x, y, z } if y < FLAT * x.min(z) => FRONT.with_y(1.3),
            Vec3 { x, y, z } if x < FLAT * y.min(z) => FRONT.with_x(1.5),
            _ => FRONT,
        };
        radius.is_normal().then_some(Self {
            centre,
            radius,
            viewer,
        })
    }

    /// It takes in the whole mesh, and turns towards the broad side of a flat one.
    pub fn camera(&self, [width, height]: [u32; 2]) -> Camera {
        let narrowness = (height as f32 / width as f32).max(1.0);
        self.looking_from(
            self.viewer.normalize() * 2.75 * narrowness,
            45.0,
            0.1,
            100.0 * narrowness,
        )
    }

    /// A spot light that takes in the whole mesh.
    pub fn lamp(&self, number: u32) -> Camera {
        self.looking_from(LAMPS[number as usize % LAMPS.len()], 30.0, 2.0, 10.0)
    }

    fn looking_from(&self, offset: Vec3, fov: f32, near: f32, far: f32) -> Camera {
        let (position, target) = (
            (self.centre + offset * self.radius).into(),
            self.centre.into(),
        );
        Camera {
            position,
            target,
            fov,
            near: near * self.radius,
            far: far * self.radius,
            ..Camera::default()
        }
    }
}
