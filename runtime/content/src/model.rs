//! Triangles in memory, in Direct3D's space: left-handed, with clockwise front faces.

use glam::{Vec2, Vec3, Vec4};

/// A list of triangles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// The corners that the triangles share.
    pub vertices: Vec<Vertex>,
    /// Three places in `vertices` for each triangle.
    pub indices: Vec<u32>,
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// Of length 1, like the tangent and the binormal.
    pub normal: Vec3,
    /// Along u.
    pub tangent: Vec3,
    /// Along v.
    pub binormal: Vec3,
    /// Texture coordinates, from the top left.
    pub uv: Vec2,
    /// Red, green, blue and alpha.
    pub color: Vec4,
}

impl Model {
    /// Gives each vertex the mean tangent and binormal of its triangles, and their normal if it has none.
    pub(crate) fn derive_frames(&mut self) {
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
