//! Textures as effects see them: a wgpu texture, its kind, and how its channels read in Direct3D 9.

#[cfg(feature = "images")]
mod file;
mod image;

use std::sync::{Arc, OnceLock, Weak};

use fxport_compiler::device;
use fxport_compiler::device::identity::Identity;
use fxport_compiler::device::{Channels, Dimension, TextureDescription};
pub use fxport_content::{Precision, TextureKind};
use wgpu::{
    TextureAspect, TextureDimension, TextureFormat, TextureSampleType, TextureUsages,
    TextureViewDimension,
};

pub use self::image::Image;
use crate::error::{Error, Result};

/// A texture that effects can read. Clones are cheap, and equal each other.
///
/// Wrap each wgpu texture once and keep the result: bind groups are cached for as long as it lives.
#[derive(Clone, Debug)]
pub struct Texture(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    identity: Identity,
    raw: wgpu::Texture,
    kind: TextureKind,
    description: TextureDescription,
    has_srgb_view: bool,
    /// The host's own view and its format, to be read in place of the whole texture.
    given_view: Option<(wgpu::TextureView, TextureFormat)>,
    /// The plain view and the sRGB one.
    views: [OnceLock<wgpu::TextureView>; 2],
}

impl Texture {
    /// Wraps one of the host's textures. Six square layers are a cube map; of other arrays, effects read
    /// the first layer.
    ///
    /// Missing channels read as 1, as in `D3DFMT_R32F` and `D3DFMT_G16R16`. A depth texture is a hardware
    /// shadow map. See [`with_channels`](Self::with_channels) for the alternatives.
    pub fn new(texture: &wgpu::Texture) -> Result<Self> {
        let format = texture.format();
        let fault = match format.sample_type(Some(aspect(format)), None) {
            _ if !texture.usage().contains(TextureUsages::TEXTURE_BINDING) => {
                "it lacks `TEXTURE_BINDING`"
            }
            _ if texture.sample_count() > 1 => "it is multisampled; resolve it first",
            _ if texture.dimension() == TextureDimension::D1 => {
                "it is 1D; use a 2D texture one texel high"
            }
            Some(TextureSampleType::Float { .. } | TextureSampleType::Depth) => {
                return Ok(Self::wrap(texture.clone(), usual_channels(format), false));
            }
            _ => "its texels are not read as floats",
        };
        Err(Error::texture(format!(
            "an effect cannot read this {format:?} texture: {fault}"
        )))
    }

    /// Wraps one of the host's views: some layers or mip levels of a texture, say, or its sRGB form.
    ///
    /// wgpu does not tell a view's kind and format, so give those that it was made with.
    pub fn from_view(
        view: &wgpu::TextureView,
        kind: TextureKind,
        format: TextureFormat,
    ) -> Result<Self> {
        let (whole, raw) = (Self::new(view.texture())?, view.texture());
        let own = raw.format();
        let has_format = format.remove_srgb_suffix() == own.remove_srgb_suffix()
            || Some(format) == own.aspect_specific_format(TextureAspect::DepthOnly);
        let has_kind = (kind == TextureKind::Volume) == (whole.kind() == TextureKind::Volume)
            && raw.depth_or_array_layers() as usize >= kind.faces();
        if !(has_format && has_kind) {
            return Err(Error::texture(format!(
                "a view of this {own:?} texture cannot be a {kind:?} one of {format:?}"
            )));
        }
        Ok(Self::build(
            raw.clone(),
            kind,
            usual_channels(own),
            false,
            Some((view.clone(), format)),
        ))
    }

    /// The same texture, read as another Direct3D 9 format: [`Channels::Luminance`] for `D3DFMT_L8`, say, or
    /// [`Channels::Red`] for the depths in a depth texture.
    pub fn with_channels(&self, channels: Channels) -> Result<Self> {
        if channels == Channels::Shadow && !self.raw().format().has_depth_aspect() {
            return Err(Error::texture(format!(
                "a {:?} texture cannot be a shadow map",
                self.raw().format()
            )));
        }
        let Shared {
            raw,
            kind,
            has_srgb_view,
            given_view,
            ..
        } = &*self.0;
        Ok(Self::build(
            raw.clone(),
            *kind,
            channels,
            *has_srgb_view,
            given_view.clone(),
        ))
    }

    /// The wgpu texture.
    pub fn raw(&self) -> &wgpu::Texture {
        &self.0.raw
    }

    /// Whether it is flat, a cube map or a volume.
    pub fn kind(&self) -> TextureKind {
        self.0.kind
    }

    /// Wraps a texture that is known to be readable, without the checks of [`new`](Self::new).
    ///
    /// `has_srgb_view` says that the texture was made with its sRGB format among its view formats.
    pub fn wrap(raw: wgpu::Texture, channels: Channels, has_srgb_view: bool) -> Self {
        let kind = match raw.dimension() {
            TextureDimension::D3 => TextureKind::Volume,
            _ if raw.depth_or_array_layers() == 6 && raw.width() == raw.height() => {
                TextureKind::Cube
            }
            _ => TextureKind::Flat,
        };
        Self::build(raw, kind, channels, has_srgb_view, None)
    }

    fn build(
        raw: wgpu::Texture,
        kind: TextureKind,
        channels: Channels,
        has_srgb_view: bool,
        given_view: Option<(wgpu::TextureView, TextureFormat)>,
    ) -> Self {
        let format = given_view
            .as_ref()
            .map_or(raw.format(), |&(_, format)| format);
        let always_filters =
            format.sample_type(None, None) == Some(TextureSampleType::Float { filterable: true });
        let description = TextureDescription {
            dimension: match kind {
                TextureKind::Flat => Dimension::D2,
                TextureKind::Cube => Dimension::Cube,
                TextureKind::Volume => Dimension::D3,
            },
            channels,
            decodes_in_shader: !has_srgb_view && format.add_srgb_suffix() != format,
            host_bits: u8::from(has_srgb_view) << 2
                | u8::from(format.has_depth_aspect()) << 1
                | u8::from(always_filters),
        };
        let (identity, views) = Default::default();
        Self(Arc::new(Shared {
            identity,
            raw,
            kind,
            description,
            has_srgb_view,
            given_view,
            views,
        }))
    }

    pub(crate) fn has_srgb_view(&self) -> bool {
        self.0.has_srgb_view
    }

    pub(crate) fn sample_type(&self, features: wgpu::Features) -> TextureSampleType {
        match self.raw().format().sample_type(None, Some(features)) {
            _ if self.0.description.channels == Channels::Shadow => TextureSampleType::Depth,
            Some(float @ TextureSampleType::Float { .. }) => float,
            _ => TextureSampleType::Float { filterable: false },
        }
    }

    pub(crate) fn view(&self, srgb: bool) -> &wgpu::TextureView {
        let Shared {
            raw,
            kind,
            given_view,
            views,
            ..
        } = &*self.0;
        if let Some((view, _)) = given_view {
            return view;
        }
        views[usize::from(srgb)].get_or_init(|| {
            raw.create_view(&wgpu::TextureViewDescriptor {
                format: srgb.then(|| raw.format().add_srgb_suffix()),
                dimension: Some(view_dimension(*kind)),
                usage: Some(TextureUsages::TEXTURE_BINDING),
                aspect: aspect(raw.format()),
                array_layer_count: Some(kind.faces() as u32),
                ..Default::default()
            })
        })
    }

    pub(crate) fn downgrade(&self) -> WeakTexture {
        WeakTexture(Arc::downgrade(&self.0))
    }
}

impl device::Texture for Texture {
    #[inline]
    fn id(&self) -> u64 {
        self.0.identity.number()
    }

    #[inline]
    fn description(&self) -> TextureDescription {
        self.0.description
    }
}

impl PartialEq for Texture {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Texture {}

pub(crate) struct WeakTexture(Weak<Shared>);

impl WeakTexture {
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

/// The kind of texture that a sampler reads.
pub fn kind_read_by(dimension: Dimension) -> TextureKind {
    match dimension {
        Dimension::D1 | Dimension::D2 | Dimension::Rect => TextureKind::Flat,
        Dimension::Cube => TextureKind::Cube,
        Dimension::D3 => TextureKind::Volume,
    }
}

pub(crate) fn view_dimension(kind: TextureKind) -> TextureViewDimension {
    match kind {
        TextureKind::Flat => TextureViewDimension::D2,
        TextureKind::Cube => TextureViewDimension::Cube,
        TextureKind::Volume => TextureViewDimension::D3,
    }
}

/// A texture to fill from memory and to sample. `size` is that of one face.
pub(crate) fn descriptor(
    kind: TextureKind,
    size: [u32; 3],
    levels: u32,
    format: TextureFormat,
) -> wgpu::TextureDescriptor<'static> {
    let [width, height, depth] = size;
    wgpu::TextureDescriptor {
        label: Some("fxport texture"),
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: depth * kind.faces() as u32,
        },
        mip_level_count: levels,
        sample_count: 1,
        dimension: if kind == TextureKind::Volume {
            TextureDimension::D3
        } else {
            TextureDimension::D2
        },
        format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: Some(view_dimension(kind)),
    }
}

fn aspect(format: TextureFormat) -> TextureAspect {
    if format.has_depth_aspect() {
        TextureAspect::DepthOnly
    } else {
        TextureAspect::All
    }
}

fn usual_channels(format: TextureFormat) -> Channels {
    match format.components() {
        _ if format.has_depth_aspect() => Channels::Shadow,
        1 => Channels::Red,
        2 => Channels::RedGreen,
        _ => Channels::Rgba,
    }
}

/// The point of the cube at `s` across and `t` down a face, each from −1 to 1.
pub fn cube_direction(face: usize, s: f64, t: f64) -> [f64; 3] {
    [
        [1.0, -t, -s],
        [-1.0, -t, s],
        [s, 1.0, t],
        [s, -1.0, -t],
        [s, -t, 1.0],
        [-s, -t, -1.0],
    ][face]
}
