//! The Rust values that parameters and states take.

use fxport_ir::state::values;

/// Numbers for a parameter or a state: a scalar, a `mint` vector or matrix, or arrays and slices of these.
///
/// The innermost arrays of a matrix are its HLSL rows. A `mint::ColumnMatrix4` gives its columns as rows,
/// which turns the `matrix * vector` of glam and nalgebra into HLSL's `mul(vector, matrix)`.
pub trait Value: sealed::Numbers {}

impl<T: sealed::Numbers + ?Sized> Value for T {}

/// A matrix or an array of matrices with rows and columns exchanged, as `SetMatrixTranspose` and
/// `GetMatrixTranspose` have them. Any other value stays as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transposed<V>(pub V);

pub(crate) mod sealed {
    pub trait Numbers {
        /// The length of the innermost arrays, if there are several of them; otherwise 0.
        const COLUMNS: usize;
        /// How many of those make one matrix, if the type says; otherwise 0.
        const ROWS: usize;

        fn count(&self) -> usize;
        fn number(&self, index: usize) -> f64;
    }

    /// A value whose size is part of its type.
    pub trait Element {
        const COUNT: usize;
        /// The lengths of its two innermost dimensions, or 0 for each that it lacks.
        const SHAPE: [usize; 2];

        fn at(&self, index: usize) -> f64;
    }
}

use sealed::{Element, Numbers};

impl<T: Element, const N: usize> Element for [T; N] {
    const COUNT: usize = N * T::COUNT;
    const SHAPE: [usize; 2] = match T::SHAPE {
        [0, _] => [N, 0],
        [columns, 0] => [columns, N],
        shape => shape,
    };

    #[inline]
    fn at(&self, index: usize) -> f64 {
        self[index / T::COUNT].at(index % T::COUNT)
    }
}

macro_rules! numbers {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Numbers for $ty {
            const COLUMNS: usize = if Self::SHAPE[1] == 0 { 0 } else { Self::SHAPE[0] };
            const ROWS: usize = Self::SHAPE[1];

            #[inline]
            fn count(&self) -> usize {
                Self::COUNT
            }

            #[inline]
            fn number(&self, index: usize) -> f64 {
                self.at(index)
            }
        }
    )*};
}

macro_rules! elements {
    ($($($ty:ty),+ as $like:ty: |$value:ident, $index:pat_param| $number:expr;)*) => {$($(
        impl Element for $ty {
            const COUNT: usize = <$like>::COUNT;
            const SHAPE: [usize; 2] = <$like>::SHAPE;

            #[inline]
            fn at(&self, $index: usize) -> f64 {
                let $value = *self;
                $number
            }
        }

        numbers!([] $ty);
    )+)*};
}

impl Element for f64 {
    const COUNT: usize = 1;
    const SHAPE: [usize; 2] = [0, 0];

    #[inline]
    fn at(&self, _: usize) -> f64 {
        *self
    }
}

numbers!([] f64, [T: Element, const N: usize] [T; N]);

elements! {
    f32, i32, u32, bool as f64: |value, _| value.into();
    mint::Vector2<f32>, mint::Point2<f32> as [f32; 2]: |value, index| <[f32; 2]>::from(value).at(index);
    mint::Vector3<f32>, mint::Point3<f32> as [f32; 3]: |value, index| <[f32; 3]>::from(value).at(index);
    mint::Vector4<f32>, mint::Quaternion<f32> as [f32; 4]: |value, index| <[f32; 4]>::from(value).at(index);
    mint::Vector2<i32> as [i32; 2]: |value, index| <[i32; 2]>::from(value).at(index);
    mint::Vector3<i32> as [i32; 3]: |value, index| <[i32; 3]>::from(value).at(index);
    mint::Vector4<i32> as [i32; 4]: |value, index| <[i32; 4]>::from(value).at(index);
    mint::ColumnMatrix2<f32>, mint::RowMatrix2<f32> as [[f32; 2]; 2]:
        |value, index| <[[f32; 2]; 2]>::from(value).at(index);
    mint::ColumnMatrix3<f32>, mint::RowMatrix3<f32> as [[f32; 3]; 3]:
        |value, index| <[[f32; 3]; 3]>::from(value).at(index);
    mint::ColumnMatrix4<f32>, mint::RowMatrix4<f32> as [[f32; 4]; 4]:
        |value, index| <[[f32; 4]; 4]>::from(value).at(index);
    mint::ColumnMatrix3x4<f32>, mint::RowMatrix4x3<f32> as [[f32; 3]; 4]:
        |value, index| <[[f32; 3]; 4]>::from(value).at(index);
    mint::ColumnMatrix4x3<f32>, mint::RowMatrix3x4<f32> as [[f32; 4]; 3]:
        |value, index| <[[f32; 4]; 3]>::from(value).at(index);
    values::Address, values::Blend, values::BlendOp, values::Compare, values::Cull, values::DepthBuffer,
        values::Fill, values::Filter, values::Fog, values::Light, values::MaterialSource, values::Shade,
        values::StencilOp, values::TextureOp as f64: |value, _| (value as u32).into();
}

impl<T: Element> Numbers for [T] {
    const COLUMNS: usize = T::SHAPE[0];
    const ROWS: usize = T::SHAPE[1];

    #[inline]
    fn count(&self) -> usize {
        self.len() * T::COUNT
    }

    #[inline]
    fn number(&self, index: usize) -> f64 {
        self[index / T::COUNT].at(index % T::COUNT)
    }
}

impl<T: Element> Numbers for Vec<T> {
    const COLUMNS: usize = <[T]>::COLUMNS;
    const ROWS: usize = <[T]>::ROWS;

    fn count(&self) -> usize {
        self[..].count()
    }

    fn number(&self, index: usize) -> f64 {
        self[..].number(index)
    }
}

impl<T: Numbers + ?Sized> Numbers for &T {
    const COLUMNS: usize = T::COLUMNS;
    const ROWS: usize = T::ROWS;

    #[inline]
    fn count(&self) -> usize {
        T::count(self)
    }

    #[inline]
    fn number(&self, index: usize) -> f64 {
        T::number(self, index)
    }
}

impl<V: Numbers> Numbers for Transposed<V> {
    const COLUMNS: usize = if V::ROWS == 0 { V::COLUMNS } else { V::ROWS };
    const ROWS: usize = if V::ROWS == 0 { 0 } else { V::COLUMNS };

    fn count(&self) -> usize {
        self.0.count()
    }

    fn number(&self, index: usize) -> f64 {
        self.0.number(Self::source(index))
    }
}

impl<V: Value> Transposed<V> {
    /// Where the wrapped value holds the number at this position.
    pub(crate) fn source(index: usize) -> usize {
        let Some(within) = index.checked_rem(V::ROWS * V::COLUMNS) else {
            return index;
        };
        index - within + within % V::ROWS * V::COLUMNS + within / V::ROWS
    }
}

/// The value's shape, for messages.
pub(super) fn describe<V: Value>(value: &V) -> String {
    match (value.count(), V::COLUMNS) {
        (1, _) => "one number".into(),
        (count, 0) => format!("{count} numbers"),
        (count, columns) => format!("{} rows of {columns} numbers", count / columns),
    }
}
