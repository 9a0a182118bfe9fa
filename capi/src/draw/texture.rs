//! The host's textures, which the library knows by a pointer that it never follows.

use std::ffi::c_void;
use std::ptr;

use fxport_compiler::device::{Channels, Dimension, TextureHandle};

use crate::boundary::{Failure, invalid};

/// Direct3D 9's three kinds of texture.
#[repr(i32)]
#[derive(Clone, Copy)]
pub enum TextureKind {
    /// A 2D texture. `tex1D` reads one too.
    Flat = 0,
    /// A cube map.
    Cube = 1,
    /// A 3D texture.
    Volume = 2,
}

/// How a texture's channels are to read, so that it stands for a Direct3D 9 format.
#[repr(i32)]
pub enum TextureFormat {
    /// Four 8-bit channels, or DXT. Under `SrgbTexture` the shader decodes them.
    Color = 0,
    /// Four channels of any other type.
    Rgba = 1,
    /// (r, 1, 1, 1), as in `D3DFMT_R32F`.
    Red = 2,
    /// (r, g, 1, 1), as in `D3DFMT_G16R16`.
    RedGreen = 3,
    /// (r, g, b, 1), as in `D3DFMT_X8R8G8B8`.
    Rgb = 4,
    /// (r, r, r, 1), as in `D3DFMT_L8`.
    Luminance = 5,
    /// (r, r, r, g), as in `D3DFMT_A8L8`.
    LuminanceAlpha = 6,
    /// (0, 0, 0, r), as in `D3DFMT_A8`.
    Alpha = 7,
    /// A depth texture, read as a hardware shadow map.
    Shadow = 8,
}

/// By the numbers of [`TextureFormat`]: the channels, and whether `SrgbTexture` applies.
const FORMATS: [(Channels, bool); 9] = [
    (Channels::Rgba, true),
    (Channels::Rgba, false),
    (Channels::Red, false),
    (Channels::RedGreen, false),
    (Channels::Rgb, true),
    (Channels::Luminance, true),
    (Channels::LuminanceAlpha, true),
    (Channels::Alpha, false),
    (Channels::Shadow, false),
];

/// Absent for null. The enums arrive as integers, since C may pass any number for one.
pub(super) fn handle(
    texture: *mut c_void,
    kind: i32,
    format: i32,
) -> Result<Option<TextureHandle>, Failure> {
    let dimension = [Dimension::D2, Dimension::Cube, Dimension::D3].get(kind as usize);
    let &dimension =
        dimension.ok_or_else(|| invalid(format_args!("{kind} is no `FxportTextureKind`")))?;
    let known = FORMATS.get(format as usize);
    let &format =
        known.ok_or_else(|| invalid(format_args!("{format} is no `FxportTextureFormat`")))?;
    let mut handle = TextureHandle::new(texture.expose_provenance() as u64, dimension);
    (
        handle.description.channels,
        handle.description.decodes_in_shader,
    ) = format;
    Ok((!texture.is_null()).then_some(handle))
}

/// The pointer that the host gave.
pub(super) fn pointer(handle: Option<&TextureHandle>) -> *mut c_void {
    ptr::with_exposed_provenance_mut(handle.map_or(0, |handle| handle.id as usize))
}

impl From<Dimension> for TextureKind {
    fn from(dimension: Dimension) -> Self {
        match dimension {
            Dimension::D1 | Dimension::D2 | Dimension::Rect => Self::Flat,
            Dimension::Cube => Self::Cube,
            Dimension::D3 => Self::Volume,
        }
    }
}
