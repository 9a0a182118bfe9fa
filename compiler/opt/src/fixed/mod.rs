//! Direct3D 9's fixed-function stages, for passes that lack a shader.
//!
//! [`FixedVertex`] and [`FixedPixel`] are keys: they hold every state that shapes a stage's code and no other.
//! Each builds a small effect, which links like any other and reads its numbers from device state.

mod cascade;
mod code;
mod lighting;
mod pixel;
mod transform;
mod vertex;

use fxport_ir::effect::{EffectData, Shader};
use fxport_ir::{Semantic, Usage};
pub use lighting::is_material_color;
pub use pixel::FixedPixel;
pub use vertex::FixedVertex;

use crate::{CLIP_POSITION, ShaderSource};

/// The number of texture stages and of texture coordinates.
pub const STAGES: usize = 8;

/// A generated shader with the effect that holds it.
#[derive(Debug)]
pub struct FixedShader {
    pub effect: EffectData,
    pub shader: Shader,
}

impl FixedShader {
    /// The shader as the linker takes it.
    pub fn source(&self) -> ShaderSource<'_> {
        ShaderSource {
            effect: &self.effect,
            shader: &self.shader,
        }
    }
}

/// What the fixed-function vertex stage must know of a mesh's attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mesh {
    /// It has `POSITIONT`: positions in pixels.
    pub transformed: bool,
    normal: bool,
    point_size: bool,
    /// A bit for each colour.
    colors: u8,
    /// Whether it may lack those colours after all. The host then gives them a negative alpha.
    is_unknown: bool,
    /// How many components each texture coordinate has.
    coordinates: [u8; STAGES],
}

impl Mesh {
    /// Stands for a mesh that is not known: it has normals, both colours and 2D coordinates.
    pub const UNKNOWN: Self = Self {
        transformed: false,
        normal: true,
        point_size: false,
        colors: 0b11,
        is_unknown: true,
        coordinates: [2; STAGES],
    };

    /// Takes each attribute with its number of components.
    pub fn new<'a>(attributes: impl IntoIterator<Item = (&'a Semantic, u8)>) -> Self {
        let mut mesh = Self::default();
        for (semantic, components) in attributes {
            match (&semantic.usage, semantic.index as usize) {
                (Usage::PositionT, 0) => mesh.transformed = true,
                (Usage::Normal, 0) => mesh.normal = true,
                (Usage::PointSize, 0) => mesh.point_size = true,
                (Usage::Color, index @ ..2) => mesh.colors |= 1 << index,
                (Usage::TexCoord, index @ ..STAGES) => mesh.coordinates[index] = components,
                _ => {}
            }
        }
        mesh
    }
}

/// What a pixel stage reads from the vertex stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PixelInputs {
    /// A bit for each colour.
    colors: u8,
    /// A bit for each texture coordinate.
    coordinates: u8,
    /// Fixed function cannot feed model 3, so hosts bound a vertex shader that hands attributes on unchanged.
    unchanged: bool,
}

impl PixelInputs {
    /// What a pixel shader reads.
    pub fn of(shader: &Shader) -> Self {
        let mut inputs = Self {
            unchanged: shader.profile.major >= 3,
            ..Self::default()
        };
        for input in &shader.inputs {
            match (&input.semantic.usage, input.semantic.index as usize) {
                (Usage::Color, index @ ..2) => inputs.colors |= 1 << index,
                (Usage::TexCoord, index @ ..STAGES) => inputs.coordinates |= 1 << index,
                _ => {}
            }
        }
        inputs
    }
}

fn has_bit(bits: u8, index: impl Into<u32>) -> bool {
    bits >> index.into() & 1 != 0
}
