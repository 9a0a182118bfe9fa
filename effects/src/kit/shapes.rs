//! Meshes made by bending a grid.

use std::f32::consts::{PI, TAU};

use fxport_runtime::Result;
use fxport_runtime::headless::Mesh;
use glam::{Vec2, Vec3, vec2, vec3};

/// One point of a [`surface`].
#[derive(Clone, Copy)]
pub struct Vertex {
    /// Becomes `POSITION`.
    pub position: Vec3,
    /// Becomes `NORMAL`.
    pub normal: Vec3,
    /// Becomes `TEXCOORD0`.
    pub uv: Vec2,
}

/// A grid of `cells` quads, whose vertices a function places from their (u, v) in the unit square.
///
/// Triangles are clockwise, Direct3D's front, when u runs to the right and v downwards.
pub fn surface(
    device: &wgpu::Device,
    cells: [u32; 2],
    vertex: impl Fn(Vec2) -> Vertex,
) -> Result<Mesh> {
    let ([across, down], stride) = (cells, cells[0] + 1);
    let place = |index| {
        vec2(
            (index % stride) as f32 / across as f32,
            (index / stride) as f32 / down as f32,
        )
    };
    let vertices: Vec<_> = (0..stride * (down + 1)).map(place).map(vertex).collect();
    let attribute = |value: fn(&Vertex) -> [f32; 4]| vertices.iter().map(value).collect::<Vec<_>>();
    let attributes: [(_, &[_]); _] = [
        (
            "POSITION",
            &attribute(|vertex| vertex.position.extend(1.0).into()),
        ),
        (
            "NORMAL",
            &attribute(|vertex| vertex.normal.extend(0.0).into()),
        ),
        (
            "TEXCOORD0",
            &attribute(|vertex| [vertex.uv.x, vertex.uv.y, 0.0, 1.0]),
        ),
    ];
    let corners = (0..across * down).map(|cell| cell / across * stride + cell % across);
    let quad = |first| [0, 1, stride, stride, 1, stride + 1].map(|offset| first + offset);
    Mesh::new(
        device,
        &attributes,
        &corners.flat_map(quad).collect::<Vec<_>>(),
    )
}

/// A sphere of radius 1 around the origin, for a left-handed camera.
pub fn sphere(device: &wgpu::Device) -> Result<Mesh> {
    surface(device, [96, 48], |uv| {
        let ((sin_u, cos_u), (sin_v, cos_v)) = ((uv.x * TAU).sin_cos(), (uv.y * PI).sin_cos());
        let position = vec3(cos_u * sin_v, cos_v, sin_u * sin_v);
        Vertex {
            position,
            normal: position,
            uv,
        }
    })
}
