//! Random numbers and noise that are the same on every machine and with every version of every crate.

use std::ops::Range;

use glam::{IVec3, Vec3};

/// A sequence of random numbers that follows from its seed.
pub struct Random(u32);

impl Random {
    /// Starts the sequence with this number.
    pub fn new(seed: u32) -> Self {
        Self(scramble(seed))
    }

    /// The next number, from 0 up to but not including 1.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9);
        to_unit(scramble(self.0))
    }

    /// The next number, within a range.
    pub fn within(&mut self, range: Range<f32>) -> f32 {
        range.start + self.unit() * (range.end - range.start)
    }
}

/// Smooth noise from 0 to 1, with a random value at each whole coordinate. It repeats every `period`.
pub fn value_noise(position: Vec3, period: i32) -> f32 {
    let (cell, t) = (position.floor().as_ivec3(), position.fract_gl());
    let weight = t * t * (3.0 - 2.0 * t);
    let corner = |x, y, z| {
        let point = (cell + IVec3::new(x, y, z)).rem_euclid(IVec3::splat(period));
        to_unit(
            point
                .to_array()
                .into_iter()
                .fold(1, |hash, axis| scramble(hash ^ axis as u32)),
        )
    };
    let mix = |from: f32, to: f32, weight: f32| from + (to - from) * weight;
    let row = |y, z| mix(corner(0, y, z), corner(1, y, z), weight.x);
    let slice = |z| mix(row(0, z), row(1, z), weight.y);
    mix(slice(0), slice(1), weight.z)
}

/// Octaves of [`value_noise`], each twice as fine and half as strong as the last, again from 0 to 1.
pub fn fractal_noise(position: Vec3, period: i32, octaves: u32) -> f32 {
    let octave = |index: u32| {
        let scale = (1 << index) as f32;
        value_noise(position * scale, period << index) / scale
    };
    (0..octaves).map(octave).sum::<f32>() / (2.0 - 0.5_f32.powi(octaves as i32 - 1))
}

/// MurmurHash3's finaliser: each bit of the input changes about half of the output's.
fn scramble(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x85EB_CA6B);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xC2B2_AE35);
    bits ^ bits >> 16
}

fn to_unit(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}
