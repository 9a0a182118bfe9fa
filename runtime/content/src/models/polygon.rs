//! Cuts a face into triangles.

use glam::Vec3;

use crate::{Result, check_limit};

/// Cutting a concave face can take time by the square of its corners.
const MAX_CONCAVE_CORNERS: u64 = 16_384;

/// Each triangle is three places in `corners`, and winds as the face does. There are at least three corners.
pub(super) fn triangles(corners: &[Vec3]) -> Result<Vec<[usize; 3]>> {
    let count = corners.len();
    let turn = |[a, b, c]: [usize; 3]| (corners[b] - corners[a]).cross(corners[c] - corners[a]);
    let fan = Vec::from_iter((2..count).map(|last| [0, last - 1, last]));
    let normal = fan
        .iter()
        .map(|&triangle| turn(triangle))
        .sum::<Vec3>()
        .normalize_or_zero();
    let is_reversed = |triangle| turn(triangle).dot(normal) < 0.0;
    // A fan covers just the face unless one of its triangles folds back.
    if !fan.iter().any(|&triangle| is_reversed(triangle)) {
        return Ok(fan);
    }
    check_limit(
        "the number of corners of a concave face",
        count as u64,
        MAX_CONCAVE_CORNERS,
    )?;
    let (across, up) = normal.any_orthonormal_pair();
    let flat = corners
        .iter()
        .map(|&corner| [across, up].map(|axis| f64::from(axis.dot(corner - corners[0]))));
    let mut places = Vec::new();
    earcut::Earcut::new().earcut::<usize>(flat, &[], &mut places);
    let wound = |&[a, b, c]: &[usize; 3]| {
        if is_reversed([a, b, c]) {
            [a, c, b]
        } else {
            [a, b, c]
        }
    };
    Ok(places.as_chunks().0.iter().map(wound).collect())
}
