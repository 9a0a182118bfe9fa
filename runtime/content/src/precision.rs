//! The ways to store a texel of four channels.

use half::f16;

/// How an image stores each channel.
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

impl Precision {
    /// The size of four channels.
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::Unorm8 | Self::Snorm8 => 4,
            Self::Unorm16 | Self::Snorm16 | Self::Float16 => 8,
            Self::Float32 => 16,
        }
    }

    /// Stores texels one after another, rounded and clamped to what fits.
    pub fn encode(self, texels: impl Iterator<Item = [f32; 4]>) -> Vec<u8> {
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
    pub fn decode(self, bytes: &[u8]) -> [f32; 4] {
        std::array::from_fn(|channel| self.decode_channel(bytes, channel))
    }

    /// Reads one channel of the texel at the start of `bytes`.
    pub fn decode_channel(self, bytes: &[u8], channel: usize) -> f32 {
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
