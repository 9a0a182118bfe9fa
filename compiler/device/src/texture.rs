//! The host's textures, of which the model knows only what shapes a program.

use fxport_ir::Dimension;
use fxport_ir::effect::Channels;

/// A host's reference to one of its textures. Clones should be cheap, and equal each other.
pub trait Texture: Clone + PartialEq {
    /// A number that only equal references share.
    fn id(&self) -> u64;

    /// What kind of texture it is.
    fn description(&self) -> TextureDescription;
}

/// What a program or a pipeline depends on in a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureDescription {
    /// `D2`, `D3` or `Cube`.
    pub dimension: Dimension,
    /// The Direct3D 9 format that it stands for.
    pub channels: Channels,
    /// Whether `SRGBTexture` is the shader's job. Clear it if the host then binds an sRGB view, and for
    /// formats without sRGB, for which Direct3D 9 ignores that state.
    pub decodes_in_shader: bool,
    /// Anything else that the host's pipelines depend on. It becomes part of the states' fingerprint.
    pub host_bits: u8,
}

/// A [`Texture`] for a host that numbers its textures and keeps them alive by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureHandle {
    /// The host's number for it.
    pub id: u64,
    /// What kind of texture it is.
    pub description: TextureDescription,
}

impl TextureHandle {
    /// A texture of 8-bit RGBA texels that has no sRGB view.
    pub fn new(id: u64, dimension: Dimension) -> Self {
        let description = TextureDescription {
            dimension,
            channels: Channels::Rgba,
            decodes_in_shader: true,
            host_bits: 0,
        };
        Self { id, description }
    }
}

impl Texture for TextureHandle {
    fn id(&self) -> u64 {
        self.id
    }

    fn description(&self) -> TextureDescription {
        self.description
    }
}

impl TextureDescription {
    /// Equal only for equal descriptions, and never 0.
    #[inline]
    pub(super) fn bits(self) -> u32 {
        let flags = 2 | u8::from(self.decodes_in_shader);
        u32::from_le_bytes([
            self.dimension as u8,
            self.channels as u8,
            flags,
            self.host_bits,
        ])
    }
}

/// The kind of texture that a sampler reads. Direct3D 9 had only three.
pub(super) fn read_by(sampler: Dimension) -> Dimension {
    if matches!(sampler, Dimension::D1 | Dimension::Rect) {
        Dimension::D2
    } else {
        sampler
    }
}
