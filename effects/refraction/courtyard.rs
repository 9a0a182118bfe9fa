//! The scene and its textures: two panes that stand in a tiled pool, with a red post before them.

use std::f32::consts::FRAC_PI_2;

use fxport_runtime::headless::Mesh;
use fxport_runtime::{Precision, Result};
use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};

use super::{Refractor, Scene, Solid};
use crate::kit::{
    Bitmap, Random, Viewpoint, cube, placement, smoothstep, sphere, torus, value_noise,
};

/// The courtyard, as seen in a target of this shape.
pub fn scene(device: &wgpu::Device, size: [u32; 2]) -> Result<Scene> {
    let (block, ball, ring) = (cube(device)?, sphere(device)?, torus(device, 0.25)?);
    let solid = |mesh: &Mesh, center, scale, tint, tile_tint| Solid {
        mesh: mesh.clone(),
        world: placement(center, scale),
        tint,
        tile_tint,
    };
    let (white, stone) = (Vec3::ONE, vec3(1.0, 0.95, 0.85));
    let solids = vec![
        solid(
            &block,
            vec3(0.0, -0.8, 0.0),
            vec3(8.0, 0.1, 8.0),
            white,
            vec3(0.3, 0.55, 0.75),
        ),
        solid(
            &block,
            vec3(0.0, 1.0, 3.5),
            vec3(8.0, 4.0, 0.5),
            1.15 * stone,
            vec3(0.72, 0.68, 0.64),
        ),
        solid(
            &block,
            vec3(0.0, -0.3, 2.4),
            vec3(8.0, 0.5, 0.7),
            stone,
            Vec3::splat(0.9),
        ),
        solid(
            &ball,
            vec3(-1.9, 0.85, 2.2),
            Vec3::splat(0.65),
            vec3(0.15, 0.35, 0.8),
            white,
        ),
        solid(
            &ball,
            vec3(1.6, 0.9, 2.2),
            Vec3::splat(0.7),
            vec3(0.1, 0.5, 0.3),
            white,
        ),
        solid(
            &ring,
            vec3(1.6, 0.0, -1.3),
            Vec3::splat(0.45),
            vec3(1.0, 0.6, 0.1),
            white,
        ),
        solid(
            &block,
            vec3(-1.15, 0.45, -1.4),
            vec3(0.09, 1.15, 0.09),
            vec3(1.0, 0.1, 0.08),
            white,
        ),
    ];
    let stain = |pattern: Bitmap| {
        pattern
            .image(Precision::Unorm8)?
            .with_mips()
            .upload(device)
            .map(Some)
    };
    let lying = Mat4::from_rotation_x(FRAC_PI_2) * Mat4::from_scale(vec3(6.0, 4.0, 1.0));
    let refractors = vec![
        Refractor {
            world: Mat4::from_translation(vec3(0.0, 0.0, 0.9)) * lying,
            tint: vec3(0.5, 0.88, 0.92),
            stain: None,
        },
        Refractor {
            world: placement(vec3(-0.65, 1.1, -0.4), vec3(1.1, 1.1, 1.0)),
            tint: white,
            stain: stain(leaded(22))?,
        },
        Refractor {
            world: placement(vec3(0.9, 1.0, 0.3), vec3(1.0, 1.0, 1.0)),
            tint: vec3(1.0, 0.85, 0.45),
            stain: stain(leaded(1))?,
        },
    ];
    let viewpoint = Viewpoint::new(vec3(0.6, 2.3, -6.0), vec3(0.0, 0.62, 0.0), 36.0, size);
    Ok(Scene {
        viewpoint,
        sky: vec3(0.6, 0.75, 0.95),
        solids,
        refractors,
    })
}

/// Pieces of coloured glass in a dark frame. A single piece is clear.
fn leaded(pieces: usize) -> Bitmap {
    let colors = [
        vec3(1.0, 0.45, 0.45),
        vec3(0.45, 0.7, 1.0),
        vec3(1.0, 0.9, 0.4),
        vec3(0.5, 0.95, 0.65),
        Vec3::ONE,
    ];
    let mut random = Random::new(8);
    let sites: Vec<_> = (0..pieces)
        .map(|_| vec2(random.unit(), random.unit()))
        .collect();
    Bitmap::paint([192; 2], |uv| {
        let (mut nearest, mut second, mut color) = (9.0, 9.0, Vec3::ONE);
        for (site, tint) in sites.iter().zip(colors.iter().rev().cycle()) {
            let distance = site.distance(uv);
            second = distance.clamp(nearest, second);
            if distance < nearest {
                (nearest, color) = (distance, *tint);
            }
        }
        let to_lead = (second - nearest).min(0.49 - (uv - 0.5).abs().max_element());
        Vec3::splat(0.08)
            .lerp(color, smoothstep(0.006, 0.016, to_lead))
            .extend(1.0)
    })
}

/// A tiling normal map of hammered dents, which also serves for ripples.
pub fn bumps() -> Bitmap {
    let height = |point: Vec2| value_noise(point.extend(3.0), 10);
    Bitmap::paint([64; 2], |uv| {
        let slope = |step: Vec2| height(10.0 * uv - 0.3 * step) - height(10.0 * uv + 0.3 * step);
        (vec3(slope(Vec2::X), slope(Vec2::Y), 0.8).normalize() * 0.5 + 0.5)
            .extend(1.0)
            .min(Vec4::ONE)
    })
}

/// What glass and water reflect: a pale sky with a bright band low behind the camera.
pub fn surroundings(direction: Vec3) -> Vec3 {
    let band = smoothstep(0.93, 0.99, direction.dot(vec3(-0.5, 0.35, -0.79)));
    vec3(0.85, 0.88, 0.9).lerp(vec3(0.4, 0.6, 0.95), direction.y.abs()) + 5.0 * band
}
