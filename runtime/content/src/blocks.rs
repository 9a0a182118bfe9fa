//! Texels that are compressed in blocks of 4 × 4.

use crate::picture::{positions, texel_count, texel_index};

/// A format of compressed blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    /// DXT1.
    Bc1,
    /// DXT2 and DXT3.
    Bc2,
    /// DXT4 and DXT5.
    Bc3,
    /// Red alone.
    Bc4,
    /// A block of red, and then one of green.
    Bc5,
    /// Direct3D 11's format for colours with alpha.
    Bc7,
}

impl Blocks {
    pub(crate) fn block_bytes(self) -> usize {
        if matches!(self, Self::Bc1 | Self::Bc4) {
            8
        } else {
            16
        }
    }

    pub(crate) fn counts([width, height, depth]: [u32; 3]) -> [u32; 3] {
        [width.div_ceil(4), height.div_ceil(4), depth]
    }

    /// Gives four bytes a texel.
    pub(crate) fn decode_level(self, bytes: &[u8], size: [u32; 3]) -> Vec<u8> {
        let (mut texels, mut decoded) = (vec![0; texel_count(size) * 4], [0; 64]);
        for ([across, down, z], block) in
            positions(Self::counts(size)).zip(bytes.chunks_exact(self.block_bytes()))
        {
            self.decode_block(block, &mut decoded);
            let row_bytes = (size[0] - across * 4).min(4) as usize * 4;
            for (y, row) in (down * 4..size[1]).zip(decoded.chunks_exact(16)) {
                texels[texel_index(size, [across * 4, y, z]) * 4..][..row_bytes]
                    .copy_from_slice(&row[..row_bytes]);
            }
        }
        texels
    }

    fn decode_block(self, block: &[u8], texels: &mut [u8; 64]) {
        match self {
            Self::Bc1 => bcdec_rs::bc1(block, texels, 16),
            Self::Bc2 => bcdec_rs::bc2(block, texels, 16),
            Self::Bc3 => bcdec_rs::bc3(block, texels, 16),
            Self::Bc7 => bcdec_rs::bc7(block, texels, 16),
            Self::Bc4 | Self::Bc5 => {
                texels.fill(u8::MAX);
                for (channel, half) in block.chunks_exact(8).enumerate() {
                    let mut values = [0; 16];
                    bcdec_rs::bc4(half, &mut values, 4, false);
                    texels
                        .chunks_exact_mut(4)
                        .zip(values)
                        .for_each(|(texel, value)| texel[channel] = value);
                }
            }
        }
    }
}
