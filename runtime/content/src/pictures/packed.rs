//! Channels that masks pick out of a texel's bits.

use super::reader::little_endian;
use crate::Precision;

/// Red, green, blue and alpha.
#[derive(Clone, Copy)]
pub(super) struct Fields(pub [Field; 4]);

#[derive(Clone, Copy)]
pub(super) enum Field {
    Zero,
    /// With an empty mask it reads 1, as a missing channel does in Direct3D 9. So does a signed one.
    Unsigned(u32),
    Signed(u32),
}

impl Fields {
    pub fn unsigned(masks: [u32; 4]) -> Self {
        Self(masks.map(Field::Unsigned))
    }

    /// The narrowest that holds every field.
    pub fn precision(self) -> Precision {
        let signed = self.0.iter().any(|field| matches!(field, Field::Signed(_)));
        let wide = |field: &Field| match *field {
            Field::Zero => false,
            Field::Signed(mask) => mask.count_ones() > 8,
            Field::Unsigned(mask) => mask.count_ones() + u32::from(signed) > 8,
        };
        match (signed, self.0.iter().any(wide)) {
            (false, false) => Precision::Unorm8,
            (false, true) => Precision::Unorm16,
            (true, false) => Precision::Snorm8,
            (true, true) => Precision::Snorm16,
        }
    }

    pub fn read(self, texel: &[u8]) -> [f32; 4] {
        let bits = little_endian(texel);
        self.0.map(|field| match field {
            Field::Zero => 0.0,
            Field::Unsigned(0) | Field::Signed(0) => 1.0,
            Field::Unsigned(mask) => (bits & mask) as f32 / mask as f32,
            Field::Signed(mask) => {
                let top = |bits: u32| (bits << mask.leading_zeros()) as i32;
                (top(bits & mask) as f32 / (top(mask) & i32::MAX).max(1) as f32).max(-1.0)
            }
        })
    }
}
