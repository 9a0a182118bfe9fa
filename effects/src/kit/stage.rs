//! What a three-dimensional scene needs: a camera, solids to look at, and a cube map around them.

use std::f32::consts::TAU;

use fxport_runtime::headless::{Canvas, Mesh};
use fxport_runtime::values::Filter;
use fxport_runtime::{Effect, Image, Precision, Result, State, Texture, TextureKind};
use glam::{Mat4, Quat, Vec3, Vec4, vec2, vec3};

use super::{Screen, Vertex, surface};

/// A left-handed camera, with y up.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    /// Where it stands.
    pub eye: Vec3,
    /// From the world to clip space.
    pub view_projection: Mat4,
}

impl Viewpoint {
    /// Sees `degrees` from the bottom to the top of a target of `size` pixels, out to any distance.
    pub fn new(eye: Vec3, target: Vec3, degrees: f32, size: [u32; 2]) -> Self {
        let projection = Mat4::perspective_infinite_lh(
            degrees.to_radians(),
            size[0] as f32 / size[1] as f32,
            0.5,
        );
        Self {
            eye,
            view_projection: projection * Mat4::look_at_lh(eye, target, Vec3::Y),
        }
    }

    /// Looks without perspective, as the sun does, at a ball around `center` from the side `direction`.
    pub fn parallel(center: Vec3, radius: f32, direction: Vec3) -> Self {
        let eye = center + radius * direction.normalize();
        let up = if direction.x == 0.0 && direction.z == 0.0 {
            Vec3::Z
        } else {
            Vec3::Y
        };
        let projection = Mat4::orthographic_lh(-radius, radius, -radius, radius, 0.0, 2.0 * radius);
        Self {
            eye,
            view_projection: projection * Mat4::look_at_lh(eye, center, up),
        }
    }

    /// Sets the parameters `Eye` and `ViewProjection`.
    pub fn apply(&self, effect: &mut Effect) -> Result<()> {
        effect.set_from("Eye", self.eye)?;
        effect.set_from("ViewProjection", self.view_projection)
    }
}

/// Scales a shape, and then moves it.
pub fn placement(center: Vec3, scale: Vec3) -> Mat4 {
    Mat4::from_scale_rotation_translation(scale, Quat::IDENTITY, center)
}

/// A cube from −1 to 1, with `POSITION` and `NORMAL`.
pub fn cube(device: &wgpu::Device) -> Result<Mesh> {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    let faces = || (0..6).flat_map(|face| corners.map(|[u, v]| (face, u, v)));
    let positions: Vec<_> = faces()
        .map(|(face, u, v)| on_cube(face, u, v).extend(1.0).into())
        .collect();
    let normals: Vec<_> = faces()
        .map(|(face, ..)| on_cube(face, 0.0, 0.0).extend(0.0).into())
        .collect();
    // Seen from outside, a cube map's faces are mirrored.
    let indices: Vec<_> = (0..6)
        .flat_map(|face| [0, 2, 1, 1, 2, 3].map(|corner| 4 * face + corner))
        .collect();
    Mesh::new(
        device,
        &[("POSITION", &positions), ("NORMAL", &normals)],
        &indices,
    )
}

/// A ring of radius 1 that lies around the y axis.
pub fn torus(device: &wgpu::Device, thickness: f32) -> Result<Mesh> {
    surface(device, [64, 24], |uv| {
        let ((sin_u, cos_u), (sin_v, cos_v)) = ((uv.x * TAU).sin_cos(), (uv.y * TAU).sin_cos());
        let normal = vec3(cos_u * sin_v, cos_v, sin_u * sin_v);
        Vertex {
            position: vec3(cos_u, 0.0, sin_u) + thickness * normal,
            normal,
            uv,
        }
    })
}

/// A cube map of 16-bit floats, whose colour in each direction a function gives.
pub fn cube_map(device: &wgpu::Device, side: u32, color: impl Fn(Vec3) -> Vec3) -> Result<Texture> {
    let texel = |[x, y, face]: [u32; 3]| {
        let at = (vec2(x as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0;
        color(on_cube(face, at.x, at.y).normalize())
            .extend(1.0)
            .into()
    };
    Image::from_fn(
        TextureKind::Cube,
        [side, side, 1],
        Precision::Float16,
        texel,
    )?
    .upload(device)
}

/// Averages each 2 × 2 pixels into one, with a linear sampler and no shaders.
pub fn halve(device: &wgpu::Device, large: &Canvas) -> Result<Canvas> {
    let small = Canvas::new(
        device,
        large.size().map(|side| side / 2),
        wgpu::TextureFormat::Rgba8Unorm,
    )?;
    let mut screen = Screen::new(device)?;
    screen.context.states().set_texture(0, large.texture(0))?;
    screen
        .context
        .states()
        .set(State::MinFilter, Filter::Linear)?;
    let quad = screen.cover(&small, Vec4::ONE)?;
    small.draw(&mut screen.context, |recorder| quad.draw(recorder))?;
    Ok(small)
}

/// The point of a cube map's face that lies `u` to the right of its centre and `v` below.
fn on_cube(face: u32, u: f32, v: f32) -> Vec3 {
    let faces = [
        [1.0, -v, -u],
        [-1.0, -v, u],
        [u, 1.0, v],
        [u, -1.0, -v],
        [u, -v, 1.0],
        [-u, -v, -1.0],
    ];
    faces[face as usize].into()
}
