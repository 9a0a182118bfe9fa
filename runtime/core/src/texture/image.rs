//! Texels on their way from memory to a texture, in the best format that the device has for them.

use fxport_content::{Blocks, Encoding, Picture, Precision, TextureKind};
use wgpu::util::DeviceExt;
use wgpu::{Features, TextureFormat};

use super::{Texture, descriptor, usual_channels};
use crate::error::{Error, Result, guarded};

/// A texture's texels in memory, with four channels each or in compressed blocks.
#[derive(Clone)]
pub struct Image(pub(crate) Picture);

impl Image {
    /// A flat image of RGBA bytes, row by row from the top.
    pub fn from_rgba8(width: u32, height: u32, texels: impl Into<Vec<u8>>) -> Result<Self> {
        Ok(Self(Picture::flat(
            [width, height, 1],
            Precision::Unorm8,
            texels.into(),
        )?))
    }

    /// An image of one level, whose texel at `[x, y, z]` a function gives. For a cube map, `z` is the face.
    ///
    /// `size` is the width, height and depth; only a volume's depth counts.
    pub fn from_fn(
        kind: TextureKind,
        size: [u32; 3],
        precision: Precision,
        texel: impl FnMut([u32; 3]) -> [f32; 4],
    ) -> Result<Self> {
        Ok(Self(Picture::from_fn(kind, size, precision, texel)?))
    }

    /// Whether it is flat, a cube map or a volume.
    pub fn kind(&self) -> TextureKind {
        self.0.kind
    }

    /// The width, height and depth of the top level.
    pub fn size(&self) -> [u32; 3] {
        self.0.size
    }

    /// How many mip levels it has.
    pub fn level_count(&self) -> u32 {
        self.0.level_count()
    }

    /// Adds the mip levels that are missing, each the box-filtered half of the last, as D3DX does.
    #[must_use]
    pub fn with_mips(self) -> Self {
        Self(self.0.with_mips())
    }

    /// Multiplies each colour by its alpha, as WPF and XNA's content pipeline did.
    #[must_use]
    pub fn premultiplied(self) -> Self {
        Self(self.0.premultiplied())
    }

    /// Makes a texture of it. Compressed blocks are decoded first if the device cannot read them.
    pub fn upload(self, device: &wgpu::Device) -> Result<Texture> {
        let limits = device.limits();
        let limit = match self.kind() {
            TextureKind::Volume => limits.max_texture_dimension_3d,
            _ => limits.max_texture_dimension_2d,
        };
        let side = self.size().into_iter().max().unwrap_or(0);
        Error::check_limit(
            || "the texture's longest side".into(),
            side.into(),
            limit.into(),
        )?;

        let (picture, format) = fitted(self.0, device.features());
        let srgb = [format.add_srgb_suffix()];
        // OpenGL cannot view a texture in another format.
        let has_srgb_view = srgb != [format] && device.adapter_info().backend != wgpu::Backend::Gl;
        let descriptor = wgpu::TextureDescriptor {
            view_formats: if has_srgb_view { &srgb[..] } else { &[] },
            ..descriptor(picture.kind, picture.size, picture.level_count(), format)
        };
        let bytes = picture
            .levels
            .iter()
            .flatten()
            .map(Vec::as_slice)
            .collect::<Vec<_>>()
            .concat();
        let order = wgpu::util::TextureDataOrder::LayerMajor;
        let raw = guarded(device, || {
            device.create_texture_with_data(&device.queue(), &descriptor, order, &bytes)
        })
        .map_err(|reason| Error::device(format!("the device refused a texture: {reason}")))?;
        Ok(Texture::wrap(raw, usual_channels(format), has_srgb_view))
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Image")
            .field("kind", &self.0.kind)
            .field("size", &self.0.size)
            .finish_non_exhaustive()
    }
}

fn fitted(picture: Picture, features: Features) -> (Picture, TextureFormat) {
    let has = |format: TextureFormat| features.contains(format.required_features());
    let whole_blocks =
        picture.kind != TextureKind::Volume && picture.size[..2].iter().all(|side| side % 4 == 0);
    if let Encoding::Blocks(blocks) = picture.encoding
        && whole_blocks
        && has(block_format(blocks))
    {
        return (picture, block_format(blocks));
    }
    let (mut picture, precision) = picture.into_plain();
    let is_too_wide = picture.may_narrow && !features.contains(Features::FLOAT32_FILTERABLE);
    if has(plain_format(precision)) && !is_too_wide {
        return (picture, plain_format(precision));
    }
    let largest = half::f16::MAX.to_f32();
    for level in picture.levels.iter_mut().flatten() {
        let texels = level
            .chunks_exact(precision.texel_bytes())
            .map(|texel| precision.decode(texel));
        *level =
            Precision::Float16.encode(texels.map(|texel| texel.map(|value| value.min(largest))));
    }
    picture.encoding = Encoding::Plain(Precision::Float16);
    (picture, TextureFormat::Rgba16Float)
}

fn block_format(blocks: Blocks) -> TextureFormat {
    match blocks {
        Blocks::Bc1 => TextureFormat::Bc1RgbaUnorm,
        Blocks::Bc2 => TextureFormat::Bc2RgbaUnorm,
        Blocks::Bc3 => TextureFormat::Bc3RgbaUnorm,
        Blocks::Bc4 => TextureFormat::Bc4RUnorm,
        Blocks::Bc5 => TextureFormat::Bc5RgUnorm,
        Blocks::Bc7 => TextureFormat::Bc7RgbaUnorm,
    }
}

fn plain_format(precision: Precision) -> TextureFormat {
    match precision {
        Precision::Unorm8 => TextureFormat::Rgba8Unorm,
        Precision::Snorm8 => TextureFormat::Rgba8Snorm,
        Precision::Unorm16 => TextureFormat::Rgba16Unorm,
        Precision::Snorm16 => TextureFormat::Rgba16Snorm,
        Precision::Float16 => TextureFormat::Rgba16Float,
        Precision::Float32 => TextureFormat::Rgba32Float,
        _ => unreachable!("every precision of the pinned `fxport-content` is listed"),
    }
}
