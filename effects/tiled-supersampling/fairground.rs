//! A scene that aliases badly: a big wheel with spokes thinner than a pixel, on a checkerboard.

use std::f32::consts::TAU;

use fxport_runtime::Result;
use fxport_runtime::headless::Mesh;
use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

use crate::kit::Viewpoint;

/// The camera, for a target of this shape.
pub fn viewpoint(size: [u32; 2]) -> Viewpoint {
    Viewpoint::new(vec3(0.0, 2.2, -12.0), vec3(0.0, 3.1, 0.0), 40.0, size)
}

/// The whole scene as one mesh of coloured quads.
pub fn mesh(device: &wgpu::Device) -> Result<Mesh> {
    let (hub, steel) = (vec2(0.0, 3.9), vec4(0.1, 0.1, 0.2, 1.0));
    let ground = [
        vec2(-1.0, -0.02),
        vec2(1.0, -0.02),
        vec2(-1.0, 1.0),
        Vec2::ONE,
    ];
    let mut quads = vec![(
        ground.map(|corner| 1500.0 * vec3(corner.x, 0.0, corner.y)),
        vec4(0.95, 0.93, 0.88, 0.12),
    )];
    let rim =
        |step: u32, radius: f32| hub + radius * Vec2::from_angle(TAU * (step as f32 + 0.3) / 96.0);
    for step in 0..96 {
        quads.push((bar(hub, rim(step, 3.2), 0.007, 0.0), steel));
        for (radius, width) in [(3.2, 0.035), (2.9, 0.012), (0.12, 0.12)] {
            quads.push((
                bar(rim(step, radius), rim(step + 1, radius), width, -0.02),
                steel,
            ));
        }
    }
    let paints = [
        vec4(0.85, 0.15, 0.12, 1.0),
        vec4(0.05, 0.5, 0.6, 1.0),
        vec4(0.95, 0.55, 0.05, 1.0),
    ];
    for (step, paint) in (0..96).step_by(8).zip(paints.into_iter().cycle()) {
        quads.push((
            bar(
                rim(step, 3.2) - 0.06 * Vec2::Y,
                rim(step, 3.2) - 0.42 * Vec2::Y,
                0.22,
                -0.1,
            ),
            paint,
        ));
    }
    quads.extend([-1.7, 1.7].map(|foot| (bar(hub, vec2(foot, 0.0), 0.06, -0.2), steel)));

    let positions: Vec<_> = quads
        .iter()
        .flat_map(|(corners, _)| corners.map(|corner| corner.extend(1.0).into()))
        .collect();
    let colors: Vec<_> = quads
        .iter()
        .flat_map(|(_, color): &(_, Vec4)| [color.to_array(); 4])
        .collect();
    let indices: Vec<_> = (0..quads.len() as u32)
        .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner))
        .collect();
    Mesh::new(
        device,
        &[("POSITION", &positions), ("COLOR0", &colors)],
        &indices,
    )
}

/// An upright strip between two points.
fn bar(from: Vec2, to: Vec2, half_width: f32, depth: f32) -> [Vec3; 4] {
    let side = half_width * (to - from).normalize().perp();
    [from - side, from + side, to - side, to + side].map(|corner| corner.extend(depth))
}
