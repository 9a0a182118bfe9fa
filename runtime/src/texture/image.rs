//! Texels in memory, on their way to a texture: mip generation and upload.
//!
//! Invariant: `levels` holds every level of every face, each of exactly the size that its place implies.

use half::f16;
use wgpu::util::DeviceExt;
use wgpu::{Features, TextureFormat};

use super::{Texture, TextureKind, usual_channels};
use crate::error::{Error, Result, guarded};

/// The most texels in one image's top level: those of a 16384 × 8192 texture.
const MAX_TEXELS: u64 = 1 << 27;
/// Direct3D 9 cards had at most 8192.
const MAX_SIDE: u32 = 16_384;

/// A texture's texels in memory, with four channels each or in compressed blocks.
#[derive(Clone)]
pub struct Image {
    pub(super) kind: TextureKind,
    /// Width, height and depth of one face's top level.
    pub(super) size: [u32; 3],
    pub(super) encoding: Encoding,
    /// By face, then by level.
    pub(super) levels: Vec<Vec<Vec<u8>>>,
}

/// How an [`Image`] stores each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// 8 bits, from 0 to 1.
    Unorm8,
    /// 8 bits, from −1 to 1.
    Snorm8,
    /// A 16-bit float.
    Float16,
    /// A 32-bit float. Filtering it needs the feature `FLOAT32_FILTERABLE`.
    Float32,
    /// 16 bits, from 0 to 1. A device without `TEXTURE_FORMAT_16BIT_NORM` gets 16-bit floats.
    Unorm16,
    /// 16 bits, from −1 to 1, with the same fallback.
    Snorm16,
}

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Plain(Precision),
    #[cfg_attr(not(feature = "images"), expect(dead_code, reason = "only files are compressed"))]
    Blocks(Blocks),
}

/// A format of 4 × 4 blocks, with the function that turns one block into its texels.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub format: TextureFormat,
    pub decode: fn(&[u8], &mut [u8; 64]),
}

impl Image {
    /// A flat image of RGBA bytes, row by row from the top.
    pub fn from_rgba8(width: u32, height: u32, texels: impl Into<Vec<u8>>) -> Result<Self> {
        Self::flat([width, height], Precision::Unorm8, texels.into())
    }

    /// An image of one level, whose texel at `[x, y, z]` a function gives. For a cube map, `z` is the face.
    ///
    /// `size` is the width, height and depth; only a volume's depth counts.
    pub fn from_fn(
        kind: TextureKind,
        size: [u32; 3],
        precision: Precision,
        mut texel: impl FnMut([u32; 3]) -> [f32; 4],
    ) -> Result<Self> {
        let size = checked_size(kind, size)?;
        let face = |face| vec![precision.encode(positions(size).map(|[x, y, z]| texel([x, y, z + face])))];
        Ok(Self {
            kind,
            size,
            encoding: Encoding::Plain(precision),
            levels: (0..kind.faces() as u32).map(face).collect(),
        })
    }

    pub(super) fn flat([width, height]: [u32; 2], precision: Precision, bytes: Vec<u8>) -> Result<Self> {
        let (kind, encoding) = (TextureKind::Flat, Encoding::Plain(precision));
        let size = checked_size(kind, [width, height, 1])?;
        if bytes.len() != texel_count(size) * precision.texel_bytes() {
            return Err(Error::texture(format!(
                "{} bytes are not {width} × {height} RGBA texels",
                bytes.len()
            )));
        }
        Ok(Self { kind, size, encoding, levels: vec![vec![bytes]] })
    }

    /// Whether it is flat, a cube map or a volume.
    pub fn kind(&self) -> TextureKind {
        self.kind
    }

    /// The width, height and depth of the top level.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// How many mip levels it has.
    pub fn level_count(&self) -> u32 {
        self.levels[0].len() as u32
    }

    /// Adds the mip levels that are missing, each the box-filtered half of the last, as D3DX does.
    #[must_use]
    pub fn with_mips(self) -> Self {
        if self.level_count() == full_level_count(self.size) {
            return self;
        }
        let (mut image, precision) = self.into_plain();
        for levels in &mut image.levels {
            for level in levels.len() as u32..full_level_count(image.size) {
                levels.push(halve(&levels[level as usize - 1], level_size(image.size, level - 1), precision));
            }
        }
        image
    }

    /// Makes a texture of it. Compressed blocks are decoded first if the device cannot read them.
    pub fn upload(self, device: &wgpu::Device) -> Result<Texture> {
        let limits = device.limits();
        let limit = match self.kind {
            TextureKind::Volume => limits.max_texture_dimension_3d,
            _ => limits.max_texture_dimension_2d,
        };
        let side = self.size.into_iter().max().unwrap_or(0);
        Error::check_limit(|| "the texture's longest side".into(), side.into(), limit.into())?;

        let (image, format) = self.fitted_to(device.features());
        let srgb = [format.add_srgb_suffix()];
        // OpenGL cannot view a texture in another format.
        let has_srgb_view = srgb != [format] && device.adapter_info().backend != wgpu::Backend::Gl;
        let descriptor = wgpu::TextureDescriptor {
            view_formats: if has_srgb_view { &srgb[..] } else { &[] },
            ..image.kind.descriptor(image.size, image.level_count(), format)
        };
        let bytes = image.levels.iter().flatten().map(Vec::as_slice).collect::<Vec<_>>().concat();
        let order = wgpu::util::TextureDataOrder::LayerMajor;
        let raw =
            guarded(device, || device.create_texture_with_data(&device.queue(), &descriptor, order, &bytes))
                .map_err(|reason| Error::device(format!("the device refused a texture: {reason}")))?;
        Ok(Texture::wrap(raw, usual_channels(format), has_srgb_view))
    }

    fn fitted_to(self, features: Features) -> (Self, TextureFormat) {
        let whole_blocks =
            self.kind != TextureKind::Volume && self.size[..2].iter().all(|side| side % 4 == 0);
        if let Encoding::Blocks(Blocks { format, .. }) = self.encoding
            && whole_blocks
            && features.contains(format.required_features())
        {
            return (self, format);
        }
        let (mut image, precision) = self.into_plain();
        if features.contains(precision.format().required_features()) {
            return (image, precision.format());
        }
        for level in image.levels.iter_mut().flatten() {
            let texels = level.chunks_exact(precision.texel_bytes()).map(|texel| precision.decode(texel));
            *level = Precision::Float16.encode(texels);
        }
        image.encoding = Encoding::Plain(Precision::Float16);
        (image, Precision::Float16.format())
    }

    fn into_plain(mut self) -> (Self, Precision) {
        let blocks = match self.encoding {
            Encoding::Plain(precision) => return (self, precision),
            Encoding::Blocks(blocks) => blocks,
        };
        for (level, bytes) in self.levels.iter_mut().flat_map(|levels| (0..).zip(levels)) {
            *bytes = blocks.decode_level(bytes, level_size(self.size, level));
        }
        (Self { encoding: Encoding::Plain(Precision::Unorm8), ..self }, Precision::Unorm8)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Image")
            .field("kind", &self.kind)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

impl Blocks {
    pub fn block_bytes(self) -> usize {
        self.format.block_copy_size(None).unwrap_or(16) as usize
    }

    pub fn counts([width, height, depth]: [u32; 3]) -> [u32; 3] {
        [width.div_ceil(4), height.div_ceil(4), depth]
    }

    fn decode_level(self, bytes: &[u8], size: [u32; 3]) -> Vec<u8> {
        let (mut texels, mut decoded) = (vec![0; texel_count(size) * 4], [0; 64]);
        for ([across, down, z], block) in
            positions(Self::counts(size)).zip(bytes.chunks_exact(self.block_bytes()))
        {
            (self.decode)(block, &mut decoded);
            let row_bytes = (size[0] - across * 4).min(4) as usize * 4;
            for (y, row) in (down * 4..size[1]).zip(decoded.chunks_exact(16)) {
                texels[texel_index(size, [across * 4, y, z]) * 4..][..row_bytes]
                    .copy_from_slice(&row[..row_bytes]);
            }
        }
        texels
    }
}

impl Precision {
    pub(crate) fn format(self) -> TextureFormat {
        match self {
            Self::Unorm8 => TextureFormat::Rgba8Unorm,
            Self::Snorm8 => TextureFormat::Rgba8Snorm,
            Self::Unorm16 => TextureFormat::Rgba16Unorm,
            Self::Snorm16 => TextureFormat::Rgba16Snorm,
            Self::Float16 => TextureFormat::Rgba16Float,
            Self::Float32 => TextureFormat::Rgba32Float,
        }
    }

    pub(crate) fn texel_bytes(self) -> usize {
        match self {
            Self::Unorm8 | Self::Snorm8 => 4,
            Self::Unorm16 | Self::Snorm16 | Self::Float16 => 8,
            Self::Float32 => 16,
        }
    }

    pub(crate) fn encode(self, texels: impl Iterator<Item = [f32; 4]>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(texels.size_hint().0 * self.texel_bytes());
        texels.flatten().for_each(|channel| match self {
            Self::Unorm8 => bytes.push((channel * 255.0 + 0.5) as u8),
            Self::Snorm8 => bytes.extend(((channel * 127.0).round() as i8).to_le_bytes()),
            Self::Unorm16 => bytes.extend(((channel * 65535.0 + 0.5) as u16).to_le_bytes()),
            Self::Snorm16 => bytes.extend(((channel * 32767.0).round() as i16).to_le_bytes()),
            Self::Float16 => bytes.extend(f16::from_f32(channel).to_le_bytes()),
            Self::Float32 => bytes.extend(channel.to_le_bytes()),
        });
        bytes
    }

    /// Reads the texel at the start of `bytes`.
    pub(super) fn decode(self, bytes: &[u8]) -> [f32; 4] {
        std::array::from_fn(|channel| self.decode_channel(bytes, channel))
    }

    pub(crate) fn decode_channel(self, bytes: &[u8], channel: usize) -> f32 {
        let pair = || bytes.as_chunks().0[channel];
        match self {
            Self::Unorm8 => f32::from(bytes[channel]) / 255.0,
            Self::Snorm8 => (f32::from(bytes[channel] as i8) / 127.0).max(-1.0),
            Self::Unorm16 => f32::from(u16::from_le_bytes(pair())) / 65535.0,
            Self::Snorm16 => (f32::from(i16::from_le_bytes(pair())) / 32767.0).max(-1.0),
            Self::Float16 => f16::from_le_bytes(pair()).to_f32(),
            Self::Float32 => f32::from_le_bytes(bytes.as_chunks().0[channel]),
        }
    }
}

/// The next mip level. Each texel is the mean of those that it covers, so an odd side loses no column.
fn halve(bytes: &[u8], size: [u32; 3], precision: Precision) -> Vec<u8> {
    let half = level_size(size, 1);
    precision.encode(positions(half).map(|position| {
        let edge = |step| [0, 1, 2].map(|axis| (position[axis] + step) * size[axis] / half[axis]);
        let (first, end) = (edge(0), edge(1));
        let covered = [0, 1, 2].map(|axis| end[axis] - first[axis]);
        let sum = positions(covered).fold(glam::Vec4::ZERO, |sum, offset| {
            let index = texel_index(size, [0, 1, 2].map(|axis| first[axis] + offset[axis]));
            sum + glam::Vec4::from(precision.decode(&bytes[index * precision.texel_bytes()..]))
        });
        (sum / texel_count(covered) as f32).into()
    }))
}

/// The size of one face, once it is known to be safe to allocate.
pub(super) fn checked_size(kind: TextureKind, [width, height, depth]: [u32; 3]) -> Result<[u32; 3]> {
    let size = [width, height, if kind == TextureKind::Volume { depth } else { 1 }];
    if size.contains(&0) || (kind == TextureKind::Cube && width != height) {
        return Err(Error::texture(format!("a {kind:?} texture cannot be {width} × {height} × {}", size[2])));
    }
    Error::check_limit(
        || "the texture's longest side".into(),
        width.max(height).max(size[2]).into(),
        MAX_SIDE.into(),
    )?;
    let texels = size.into_iter().map(u64::from).product::<u64>() * kind.faces() as u64;
    Error::check_limit(|| "the texture's number of texels".into(), texels, MAX_TEXELS)?;
    Ok(size)
}

pub(super) fn level_size(size: [u32; 3], level: u32) -> [u32; 3] {
    size.map(|side| (side >> level).max(1))
}

pub(super) fn full_level_count(size: [u32; 3]) -> u32 {
    size.into_iter().fold(1, u32::max).ilog2() + 1
}

pub(super) fn texel_count(size: [u32; 3]) -> usize {
    size.into_iter().map(|side| side as usize).product()
}

fn texel_index([width, height, _]: [u32; 3], [x, y, z]: [u32; 3]) -> usize {
    ((z * height + y) * width + x) as usize
}

/// Every position, in the order that texels are stored.
pub(super) fn positions([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
