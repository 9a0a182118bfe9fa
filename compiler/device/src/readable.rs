//! The Rust values that parameters and states are read back as. The shapes mirror those of setting.

use fxport_ir::state::values;

use crate::value::sealed::{Element, Numbers};
use crate::value::{Transposed, Value};

/// What a parameter or a state can be read as: a scalar, a state's enum, a `mint` vector or matrix, arrays of
/// these, or a `Vec` of them.
pub trait Readable: Value + sealed::FromNumbers {}

impl<T: sealed::FromNumbers> Readable for T {}

mod sealed {
    pub trait FromNumbers: super::Numbers + Sized {
        /// Absent unless there are just as many numbers as it holds, and each fits.
        fn from_numbers(numbers: &[f64]) -> Option<Self>;
    }
}

use sealed::FromNumbers;

/// Reads numbers that lie row by row. `shape` is the rows and columns of each element; a struct has none.
///
/// As in D3DX, a smaller vector or matrix fills the top left corner of a larger one, and the rest is zero.
pub(crate) fn read<V: Readable>(numbers: &[f64], shape: Option<[usize; 2]>) -> Option<V> {
    if V::COLUMNS == 0 {
        let is_vector = shape == Some([1, numbers.len()]) && numbers.len() > 1;
        let widened = |width| V::from_numbers(&[numbers, &[0.0; 3]].concat()[..width]);
        return V::from_numbers(numbers)
            .or_else(|| (numbers.len()..=4).filter(|_| is_vector).find_map(widened));
    }
    let [height, width] = shape?;
    let wanted_height = if V::ROWS == 0 || height == 1 {
        height
    } else {
        V::ROWS
    };
    if V::COLUMNS < width || wanted_height < height || (width == 1 && V::COLUMNS > 1) {
        return None;
    }
    let mut padded = vec![0.0; numbers.len() / (height * width) * wanted_height * V::COLUMNS];
    for (index, row) in numbers.chunks_exact(width).enumerate() {
        let first = (index / height * wanted_height + index % height) * V::COLUMNS;
        padded[first..first + width].copy_from_slice(row);
    }
    V::from_numbers(&padded)
}

/// The Rust type's name without its modules, for messages.
pub(crate) fn type_name<V>() -> String {
    let parts = std::any::type_name::<V>().split_inclusive(['<', '[', ' ']);
    parts.filter_map(|part| part.rsplit("::").next()).collect()
}

impl<T: FromNumbers + Element, const N: usize> FromNumbers for [T; N] {
    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        Vec::<T>::from_numbers(numbers)?.try_into().ok()
    }
}

impl<T: FromNumbers + Element> FromNumbers for Vec<T> {
    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        numbers
            .chunks(T::COUNT.max(1))
            .map(T::from_numbers)
            .collect()
    }
}

impl<V: FromNumbers> FromNumbers for Transposed<V> {
    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let mut turned = vec![0.0; numbers.len()];
        for (index, &number) in numbers.iter().enumerate() {
            *turned.get_mut(Self::source(index))? = number;
        }
        V::from_numbers(&turned).map(Self)
    }
}

macro_rules! from_numbers {
    ($($($ty:ty),+ as $like:ty: |$value:ident| $convert:expr;)*) => {$($(
        impl FromNumbers for $ty {
            fn from_numbers(numbers: &[f64]) -> Option<Self> {
                let $value = <$like>::from_numbers(numbers)?;
                $convert
            }
        }
    )+)*};
}

impl FromNumbers for f64 {
    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        if let [number] = *numbers {
            Some(number)
        } else {
            None
        }
    }
}

from_numbers! {
    f32 as f64: |number| Some(number as f32);
    bool as f64: |number| Some(number != 0.0);
    // Both keep the 32 bits of a `DWORD`.
    i32, u32 as f64: |number| Some(number as i64 as Self);
    mint::Vector2<f32>, mint::Point2<f32> as [f32; 2]: |array| Some(array.into());
    mint::Vector3<f32>, mint::Point3<f32> as [f32; 3]: |array| Some(array.into());
    mint::Vector4<f32>, mint::Quaternion<f32> as [f32; 4]: |array| Some(array.into());
    mint::Vector2<i32> as [i32; 2]: |array| Some(array.into());
    mint::Vector3<i32> as [i32; 3]: |array| Some(array.into());
    mint::Vector4<i32> as [i32; 4]: |array| Some(array.into());
    mint::ColumnMatrix2<f32>, mint::RowMatrix2<f32> as [[f32; 2]; 2]: |array| Some(array.into());
    mint::ColumnMatrix3<f32>, mint::RowMatrix3<f32> as [[f32; 3]; 3]: |array| Some(array.into());
    mint::ColumnMatrix4<f32>, mint::RowMatrix4<f32> as [[f32; 4]; 4]: |array| Some(array.into());
    mint::ColumnMatrix3x4<f32>, mint::RowMatrix4x3<f32> as [[f32; 3]; 4]: |array| Some(array.into());
    mint::ColumnMatrix4x3<f32>, mint::RowMatrix3x4<f32> as [[f32; 4]; 3]: |array| Some(array.into());
    values::Address, values::Blend, values::BlendOp, values::Compare, values::Cull, values::DepthBuffer,
        values::Fill, values::Filter, values::Fog, values::Light, values::MaterialSource, values::Shade,
        values::StencilOp, values::TextureOp as u32: |number| number.try_into().ok();
}
