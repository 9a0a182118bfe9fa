//! The built-in meshes. Each is made of patches: grids over (u, v) whose normal is tangent × binormal.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Screen,
    Quad,
    Grid,
    Radial,
    Sphere,
    Cube,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
    pub binormal: Vec3,
    pub uv: Vec2,
    pub color: Vec4,
}

#[derive(Default)]
pub(super) struct Triangles {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl Shape {
    pub fn usual_cells(self) -> [u32; 2] {
        match self {
            Self::Screen | Self::Quad | Self::Cube => [1, 1],
            Self::Grid | Self::Radial => [64, 64],
            Self::Sphere => [48, 24],
        }
    }

    pub fn triangles(self, cells: [u32; 2], color: Vec4, viewport: [u32; 2]) -> Triangles {
        let mut mesh = Triangles::default();
        let mut patch = |place: &dyn Fn(Vec2) -> [Vec3; 3]| mesh.add_patch(cells, color, place);
        let half_pixel = Vec3::new(-1.0 / viewport[0] as f32, 1.0 / viewport[1] as f32, 0.0);
        match self {
            Self::Screen => patch(&plane(half_pixel, Vec3::X, -Vec3::Y)),
            Self::Quad => patch(&plane(Vec3::ZERO, Vec3::X, -Vec3::Y)),
            Self::Grid => patch(&plane(Vec3::ZERO, Vec3::X, -Vec3::Z)),
            Self::Radial => patch(&|uv| {
                let (sin, cos) = (uv.x.fract() * TAU).sin_cos();
                let ring = (uv.y * cells[1] as f32).round();
                [Vec3::new(cos, sin, ring), Vec3::new(-sin, 0.0, cos), Vec3::new(cos, 0.0, sin)]
            }),
            Self::Sphere => patch(&|uv| {
                // The seam is at the back.
                let ((sin, cos), (radius, height)) = ((uv.x.fract() * TAU).sin_cos(), (uv.y * PI).sin_cos());
                let outward = Vec3::new(-sin, 0.0, cos);
                [
                    outward * radius + Vec3::Y * height,
                    Vec3::new(-cos, 0.0, -sin),
                    outward * height - Vec3::Y * radius,
                ]
            }),
            Self::Cube => {
                let sides = [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z].map(|across| (across, -Vec3::Y));
                for (across, down) in sides.into_iter().chain([(Vec3::X, -Vec3::Z), (Vec3::X, Vec3::Z)]) {
                    patch(&plane(across.cross(down), across, down));
                }
            }
        }
        mesh
    }
}

fn plane(centre: Vec3, across: Vec3, down: Vec3) -> impl Fn(Vec2) -> [Vec3; 3] {
    move |uv| [centre + across * (2.0 * uv.x - 1.0) + down * (2.0 * uv.y - 1.0), across, down]
}

impl Triangles {
    /// `place` gives the position, tangent and binormal.
    fn add_patch(&mut self, [across, down]: [u32; 2], color: Vec4, place: &dyn Fn(Vec2) -> [Vec3; 3]) {
        let width = across + 1;
        for (row, column) in (0..=down).flat_map(|row| (0..=across).map(move |column| (row, column))) {
            if row < down && column < across {
                let corner = self.vertices.len() as u32;
                self.indices.extend([0, 1, width, width, 1, width + 1].map(|offset| corner + offset));
            }
            let uv = Vec2::new(column as f32 / across as f32, row as f32 / down as f32);
            let [position, tangent, binormal] = place(uv);
            self.vertices.push(Vertex {
                position,
                normal: tangent.cross(binormal),
                tangent,
                binormal,
                uv,
                color,
            });
        }
    }

    /// Gives each vertex the mean tangent and binormal of its triangles, and their normal if it has none.
    pub fn derive_frames(&mut self) {
        let mut sums = vec![[Vec3::ZERO; 3]; self.vertices.len()];
        for triangle in self.indices.as_chunks::<3>().0 {
            let [first, second, third] = triangle.map(|index| self.vertices[index as usize]);
            let [(a, a_uv), (b, b_uv)] =
                [second, third].map(|own| (own.position - first.position, own.uv - first.uv));
            let side = a_uv.perp_dot(b_uv).signum();
            let frame = [a.cross(b), (a * b_uv.y - b * a_uv.y) * side, (b * a_uv.x - a * b_uv.x) * side];
            for &index in triangle {
                let sum = &mut sums[index as usize];
                *sum = std::array::from_fn(|axis| sum[axis] + frame[axis]);
            }
        }
        for (vertex, [normal, tangent, binormal]) in self.vertices.iter_mut().zip(sums) {
            let normal = vertex.normal.normalize_or(normal.normalize_or(Vec3::Y));
            vertex.normal = normal;
            vertex.tangent = tangent.reject_from(normal).normalize_or(normal.any_orthonormal_vector());
            vertex.binormal = binormal.reject_from(normal).normalize_or(normal.cross(vertex.tangent));
        }
    }
}
