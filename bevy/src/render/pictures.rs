//! Bevy's textures as the device model's.
//!
//! Direct3D 9 read a texture's bytes as they were, unless `SRGBTexture` was set. Bevy's images are mostly sRGB
//! textures, which decode when they are read and allow no other view. So each gets a copy in the plain format.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::GpuImage;
use fxport_compiler::device::{self, Channels, Dimension, TextureDescription, identity};

use super::error::{Error, Result};

/// A texture that effects can read. Clones are cheap.
#[derive(Clone)]
pub(crate) struct Picture(Arc<Views>);

pub(crate) struct Views {
    id: u64,
    description: TextureDescription,
    pub(super) view: TextureView,
    /// What `SRGBTexture` reads, if that is another view.
    pub(super) srgb_view: Option<TextureView>,
    pub(super) is_filterable: bool,
}

impl Picture {
    /// `format` is the view's, and must read as floats.
    pub(super) fn new(
        device: &RenderDevice,
        view: TextureView,
        format: TextureFormat,
        dimension: Dimension,
        channels: Channels,
    ) -> Self {
        Self(Arc::new(Views::new(
            device, view, format, dimension, channels,
        )))
    }
}

impl Views {
    fn new(
        device: &RenderDevice,
        view: TextureView,
        format: TextureFormat,
        dimension: Dimension,
        channels: Channels,
    ) -> Self {
        let is_filterable = format.sample_type(None, Some(device.features()))
            == Some(TextureSampleType::Float { filterable: true });
        let decodes_in_shader = channels != Channels::Linear && format.add_srgb_suffix() != format;
        let description = TextureDescription {
            dimension,
            channels,
            decodes_in_shader,
            host_bits: is_filterable.into(),
        };
        Self {
            id: identity::unique(),
            description,
            view,
            srgb_view: None,
            is_filterable,
        }
    }
}

impl Deref for Picture {
    type Target = Views;

    fn deref(&self) -> &Views {
        &self.0
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl device::Texture for Picture {
    fn id(&self) -> u64 {
        self.id
    }

    fn description(&self) -> TextureDescription {
        self.description
    }
}

/// The picture of each image that an effect has read, with the view that it was made from.
#[derive(Default)]
pub(super) struct Pictures(HashMap<AssetId<Image>, (TextureViewId, Picture)>);

impl Pictures {
    pub fn drop_stale(&mut self, images: &RenderAssets<GpuImage>, modified: &[AssetId<Image>]) {
        for id in modified {
            self.0.remove(id);
        }
        self.0.retain(|&id, (view, _)| {
            images
                .get(id)
                .is_some_and(|image| image.texture_view.id() == *view)
        });
    }

    pub fn get(
        &mut self,
        id: AssetId<Image>,
        image: &GpuImage,
        device: &RenderDevice,
        queue: &RenderQueue,
    ) -> Result<Picture> {
        if let Some((_, picture)) = self.0.get(&id) {
            return Ok(picture.clone());
        }
        let picture = wrap(image, device, queue)?;
        self.0
            .insert(id, (image.texture_view.id(), picture.clone()));
        Ok(picture)
    }
}

fn wrap(image: &GpuImage, device: &RenderDevice, queue: &RenderQueue) -> Result<Picture> {
    let (texture, view) = (
        &image.texture_descriptor,
        image.texture_view_descriptor.clone().unwrap_or_default(),
    );
    let format = view.format.unwrap_or(texture.format);
    let refuse = |what: String| {
        Err(Error::Unsupported(format!(
            "an effect cannot read an image {what}"
        )))
    };
    let dimension = match (
        view.dimension,
        texture.dimension,
        texture.size.depth_or_array_layers,
    ) {
        (Some(TextureViewDimension::Cube), ..) => Dimension::Cube,
        (Some(TextureViewDimension::D2), ..) | (None, TextureDimension::D2, 1) => Dimension::D2,
        (_, TextureDimension::D3, _) => Dimension::D3,
        _ => return refuse("whose view is not 2D, 3D or a cube".into()),
    };
    if !matches!(
        format.sample_type(None, None),
        Some(TextureSampleType::Float { .. })
    ) {
        return refuse(format!("of the format {format:?}"));
    }
    if texture.sample_count > 1
        || !view
            .usage
            .unwrap_or(texture.usage)
            .contains(TextureUsages::TEXTURE_BINDING)
    {
        return refuse("that is multisampled or lacks `TEXTURE_BINDING`".into());
    }

    let drawn = TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING;
    if format.is_srgb()
        && texture.usage.contains(TextureUsages::COPY_SRC)
        && !texture.usage.intersects(drawn)
    {
        let plain = plain_copy(image, device, queue).create_view(&TextureViewDescriptor {
            format: None,
            usage: None,
            ..view
        });
        let mut views = Views::new(device, plain, format, dimension, Channels::Rgba);
        views.srgb_view = Some(image.texture_view.clone());
        return Ok(Picture(Arc::new(views)));
    }
    let channels = match (format, format.components()) {
        // A copy of what the GPU draws to would go stale, so the shader undoes the decoding.
        _ if format.is_srgb() => Channels::Linear,
        (TextureFormat::R8Unorm | TextureFormat::R16Unorm, _) => Channels::Luminance,
        (_, 1) => Channels::Red,
        (_, 2) => Channels::RedGreen,
        _ => Channels::Rgba,
    };
    Ok(Picture::new(
        device,
        image.texture_view.clone(),
        format,
        dimension,
        channels,
    ))
}

fn plain_copy(image: &GpuImage, device: &RenderDevice, queue: &RenderQueue) -> Texture {
    let descriptor = TextureDescriptor {
        label: Some("fxport plain copy"),
        format: image.texture_descriptor.format.remove_srgb_suffix(),
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[][..],
        ..image.texture_descriptor.clone()
    };
    let (copy, mut encoder) = (
        device.create_texture(&descriptor),
        device.create_command_encoder(&default()),
    );
    for (mip_level, size) in
        (0..).map_while(|level| Some((level, descriptor.mip_level_size(level)?)))
    {
        let [from, to] = [&image.texture, &copy].map(|texture| TexelCopyTextureInfo {
            mip_level,
            ..texture.as_image_copy()
        });
        encoder.copy_texture_to_texture(from, to, size.physical_size(descriptor.format));
    }
    queue.submit([encoder.finish()]);
    copy
}

/// Direct3D 9 reads (0, 0, 0, 1) from a sampler without a texture.
pub(super) fn blank(dimension: Dimension, device: &RenderDevice, queue: &RenderQueue) -> Picture {
    let (layers, format) = (
        if dimension == Dimension::Cube { 6 } else { 1 },
        TextureFormat::Rgba8Unorm,
    );
    let descriptor = TextureDescriptor {
        label: Some("fxport blank"),
        size: Extent3d {
            width: 1,
            height: 1,
            depth_or_array_layers: layers,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: view_dimension(dimension).compatible_texture_dimension(),
        format,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = device.create_texture_with_data(
        queue,
        &descriptor,
        default(),
        &[0, 0, 0, 255].repeat(layers as usize),
    );
    let view = texture.create_view(&TextureViewDescriptor {
        dimension: Some(view_dimension(dimension)),
        ..default()
    });
    Picture::new(device, view, format, dimension, Channels::Rgba)
}

pub(super) fn view_dimension(dimension: Dimension) -> TextureViewDimension {
    match dimension {
        Dimension::D3 => TextureViewDimension::D3,
        Dimension::Cube => TextureViewDimension::Cube,
        _ => TextureViewDimension::D2,
    }
}
