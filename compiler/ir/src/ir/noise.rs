//! Perlin's gradient noise, for the functions that fill textures.
//!
//! D3DX's gradient table is not published, so the pattern differs from its `noise`. Range, scale,
//! smoothness and the zeros at whole coordinates are the same.

/// Noise between -1 and 1 at a point of one to four dimensions.
pub(super) fn noise(point: &[f64]) -> f64 {
    (0..1_usize << point.len())
        .map(|corner| contribution(point, corner))
        .sum()
}

/// What one corner of the cell adds; bit `n` of `corner` is its side along axis `n`.
fn contribution(point: &[f64], corner: usize) -> f64 {
    let lattice = |axis: usize| point[axis].floor() + (corner >> axis & 1) as f64;
    let mut random = (0..point.len()).fold(0x9E37_79B9, |seed, axis| {
        scramble(seed ^ lattice(axis) as i64 as u32)
    });
    let (mut slope, mut weight, mut squared_length) = (0.0, 1.0, 0.0);
    for (axis, coordinate) in point.iter().enumerate() {
        random = scramble(random);
        let gradient = (f64::from(random) + 0.5) / 2_f64.powi(31) - 1.0;
        let offset = coordinate - lattice(axis);
        let near = 1.0 - offset.abs();
        slope += gradient * offset;
        squared_length += gradient * gradient;
        weight *= near * near * (3.0 - 2.0 * near);
    }
    weight * slope / f64::sqrt(squared_length)
}

fn scramble(mut bits: u32) -> u32 {
    bits = (bits ^ bits >> 16).wrapping_mul(0x85EB_CA6B);
    bits = (bits ^ bits >> 13).wrapping_mul(0xC2B2_AE35);
    (bits ^ bits >> 16).wrapping_add(1)
}
