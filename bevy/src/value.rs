//! The Bevy values that an effect's parameters take.

use bevy::prelude::*;

/// A value for a parameter. Numbers, Bevy's vectors, matrices and colours, lists of those, and images convert to it.
#[derive(Clone, Debug, PartialEq)]
pub enum ParameterValue {
    /// A scalar, a vector, an array's leading elements, or all the numbers of a struct. Matrices go row by row.
    Numbers(Vec<f64>),
    /// A matrix or an array's leading ones, such that HLSL's `mul(v, M)` equals Bevy's `M * v`.
    Matrices(Vec<Mat4>),
    /// For a texture or a sampler.
    Image(Handle<Image>),
    /// Whatever a parameter with this semantic is given, such as `WorldViewProjection` or `LightDirection`.
    Semantic(String),
}

impl ParameterValue {
    /// Fills the parameter from the world, as if it were declared with this semantic.
    pub fn semantic(semantic: impl Into<String>) -> Self {
        Self::Semantic(semantic.into())
    }
}

macro_rules! from_numbers {
    ($($($ty:ty),+: |$value:ident| $numbers:expr;)*) => {$($(
        impl From<$ty> for ParameterValue {
            fn from(value: $ty) -> Self {
                vec![value].into()
            }
        }

        impl From<Vec<$ty>> for ParameterValue {
            fn from(values: Vec<$ty>) -> Self {
                Self::Numbers(values.into_iter().flat_map(|$value| $numbers).map(f64::from).collect())
            }
        }
    )+)*};
}

from_numbers! {
    f32, f64, i32, u32, bool: |value| [value];
    Vec2, Vec3, Vec4, Quat: |value| value.to_array();
    Mat2, Mat3: |value| value.to_cols_array();
    // Effects compute with the numbers that a paint program shows.
    Color: |value| value.to_srgba().to_f32_array();
    Srgba: |value| value.to_f32_array();
}

impl<const N: usize> From<[f32; N]> for ParameterValue {
    fn from(numbers: [f32; N]) -> Self {
        numbers.to_vec().into()
    }
}

impl From<Mat4> for ParameterValue {
    fn from(matrix: Mat4) -> Self {
        Self::Matrices(vec![matrix])
    }
}

impl From<Vec<Mat4>> for ParameterValue {
    fn from(matrices: Vec<Mat4>) -> Self {
        Self::Matrices(matrices)
    }
}

impl From<Handle<Image>> for ParameterValue {
    fn from(image: Handle<Image>) -> Self {
        Self::Image(image)
    }
}
