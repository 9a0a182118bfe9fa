//! How a parameter's numbers lie in rows.
//!
//! A float holds 24 bits of an integer, but a colour such as `0x80C04061` needs all 32 to reach a state. So
//! beside a lone integer lies what its float has lost. Shaders read only the float.

use super::Scalar;
use crate::state::Row;

/// Stores one number in a row of which `columns` are in use.
#[inline]
pub fn write_number(row: &mut Row, (scalar, columns): (Scalar, usize), column: usize, number: f64) {
    row[column] = number as f32;
    if columns == 1 && scalar.is_integer() {
        row[1] = if row[0].is_finite() {
            (number - f64::from(row[0])) as f32
        } else {
            0.0
        };
    }
}

/// The number that [`write_number`] stored.
pub fn read_number(row: &Row, (scalar, columns): (Scalar, usize), column: usize) -> f64 {
    let lost = (columns == 1 && scalar.is_integer()).then_some(row[1]);
    lost.map_or(row[column].into(), |lost| {
        f64::from(row[0]) + f64::from(lost)
    })
}
