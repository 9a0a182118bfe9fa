//! A picture on the CPU: what hosts paint textures in, and what checks compute their answers from.

use fxport_runtime::headless::Pixels;
use fxport_runtime::{Image, Precision, Result, Texture, TextureKind};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};

/// Float RGBA texels, row by row from the top.
#[derive(Clone)]
pub struct Bitmap {
    size: [u32; 2],
    texels: Vec<Vec4>,
}

impl Bitmap {
    /// Asks a function for the texel at each column and row.
    pub fn from_fn(size: [u32; 2], mut texel: impl FnMut(u32, u32) -> Vec4) -> Self {
        let texels = (0..size[0] * size[1]).map(|index| texel(index % size[0], index / size[0]));
        Self {
            size,
            texels: texels.collect(),
        }
    }

    /// Asks a function for the colour at the texture coordinates of each texel's centre.
    pub fn paint(size: [u32; 2], mut color: impl FnMut(Vec2) -> Vec4) -> Self {
        let extent = vec2(size[0] as f32, size[1] as f32);
        Self::from_fn(size, |x, y| {
            color((vec2(x as f32, y as f32) + 0.5) / extent)
        })
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Every texel.
    pub fn texels(&self) -> &[Vec4] {
        &self.texels
    }

    /// One texel. Beyond an edge it is the nearest one, as with clamp addressing.
    pub fn at(&self, x: i32, y: i32) -> Vec4 {
        let [width, height] = self.size.map(|side| side as i32);
        self.texels[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]
    }

    /// What a linear, clamped sampler reads at these texture coordinates.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        let position = uv * vec2(self.size[0] as f32, self.size[1] as f32) - 0.5;
        let (first, weight) = (position.floor().as_ivec2(), position.fract_gl());
        let row = |y| self.at(first.x, y).lerp(self.at(first.x + 1, y), weight.x);
        row(first.y).lerp(row(first.y + 1), weight.y)
    }

    /// The same texels as an image, to add mip levels to.
    pub fn image(&self, precision: Precision) -> Result<Image> {
        let size = [self.size[0], self.size[1], 1];
        Image::from_fn(TextureKind::Flat, size, precision, |[x, y, _]| {
            self.at(x as i32, y as i32).into()
        })
    }

    /// The same texels as a texture of one level.
    pub fn upload(&self, device: &wgpu::Device, precision: Precision) -> Result<Texture> {
        self.image(precision)?.upload(device)
    }
}

impl From<&Pixels> for Bitmap {
    fn from(pixels: &Pixels) -> Self {
        Self::from_fn(pixels.size(), |x, y| pixels.at(x, y).into())
    }
}

/// The brightness of a colour, with the weights that the effects use.
pub fn luma(color: Vec3) -> f32 {
    color.dot(vec3(0.3, 0.59, 0.11))
}

/// HLSL's `smoothstep`: 0 at `from`, 1 at `to`, and level at both.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
