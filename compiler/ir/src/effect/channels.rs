//! The layouts of Direct3D 9's texture formats.

/// How a texture's WebGPU channels become those of its Direct3D 9 format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Channels {
    /// (r, g, b, a).
    #[default]
    Rgba,
    /// (r, 1, 1, 1).
    Red,
    /// (r, g, 1, 1).
    RedGreen,
    /// (r, g, b, 1).
    Rgb,
    /// (r, r, r, 1).
    Luminance,
    /// (r, r, r, g).
    LuminanceAlpha,
    /// (0, 0, 0, r).
    Alpha,
    /// A depth texture behind a comparison sampler; every channel is the result.
    Shadow,
    /// Linear light, as an sRGB view gives it. The shader encodes it again, unless `SRGBTexture` is set.
    Linear,
}
