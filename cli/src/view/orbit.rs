//! Moves a camera around the point that it looks at.
//!
//! Invariant: the camera never reaches its target or looks along its `up`, where it would have no view matrix.

use std::f32::consts::PI;

use fxport_runtime::scene::Camera;
use glam::{Quat, Vec3};

/// The least angle between the line of sight and `up`, in radians.
const POLE: f32 = 0.02;

/// Turns by angles in radians, so that the scene follows a drag right and down, and moves `zoom` times closer.
pub(super) fn orbit(mut camera: Camera, [right, down]: [f32; 2], zoom: f32) -> Camera {
    let (target, up) = (Vec3::from(camera.target), Vec3::from(camera.up).normalize());
    let offset = Vec3::from(camera.position) - target;
    let from_up = (offset.angle_between(up) - down).clamp(POLE, PI - POLE);
    let level = Quat::from_axis_angle(up, right) * offset.reject_from_normalized(up).normalize();
    let mut distance = offset.length();
    match &mut camera.height {
        Some(height) => *height = (*height / zoom).clamp(1e-4, 1e6),
        None => {
            distance = (distance / zoom)
                .max(camera.near.min(distance))
                .min(camera.far.max(distance))
        }
    }
    camera.position = (target + distance * (up * from_up.cos() + level * from_up.sin())).into();
    camera
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_at(camera: Camera, position: [f32; 3]) {
        assert!(
            Vec3::from(camera.position).abs_diff_eq(position.into(), 1e-3),
            "{camera:?}"
        );
    }

    #[test]
    fn dragging_right_brings_the_left_side_round() {
        assert_at(
            orbit(Camera::default(), [PI / 2.0, 0.0], 2.0),
            [-1.5, 0.0, 0.0],
        );
    }

    #[test]
    fn the_camera_stops_short_of_the_pole_and_the_target() {
        assert_at(
            orbit(Camera::default(), [0.0, 9.0], 1.0),
            [0.0, 3.0, -3.0 * POLE],
        );
        assert_at(
            orbit(Camera::default(), [0.0; 2], f32::INFINITY),
            [0.0, 0.0, -0.1],
        );
    }
}
