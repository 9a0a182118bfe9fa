//! Gradient noise that tiles the unit cube, the same on every machine for a seed.

use fxport_compiler::device::identity::scatter;

#[derive(Clone, Copy)]
pub(super) struct Noise {
    pub seed: u32,
    /// Across the cube, in the coarsest octave.
    pub cells: u32,
    pub octaves: u32,
}

impl Noise {
    /// Four independent values from 0 to 1. `point` has two or three coordinates from 0 to 1.
    pub fn at(&self, point: &[f32]) -> [f32; 4] {
        let (mut sum, mut total) = ([0.0; 4], 0.0);
        for octave in 0..self.octaves {
            let weight = 1.0 / (1 << octave) as f32;
            self.add_octave(point, octave, weight, &mut sum);
            total += weight;
        }
        sum.map(|sum| (0.5 + sum / total).clamp(0.0, 1.0))
    }

    /// Each corner of the cell pulls towards a plane through itself, the more the nearer it is.
    fn add_octave(&self, point: &[f32], octave: u32, weight: f32, sum: &mut [f32; 4]) {
        let period = self.cells << octave;
        let salt = scatter(u64::from(self.seed) << 8 | u64::from(octave + 1));
        for corner in 0..1u32 << point.len() {
            let (mut hash, mut pull, mut planes) = (salt, weight, [0.0; 4]);
            let mut offsets = [0.0; 3];
            for (axis, coordinate) in point.iter().enumerate() {
                // Octaves are staggered, or all would be 0 at the coarsest one's corners.
                let scaled = coordinate * period as f32 + octave as f32 * 0.37;
                let lattice = scaled as u32 + (corner >> axis & 1);
                offsets[axis] = scaled - lattice as f32;
                let near = 1.0 - offsets[axis].abs();
                pull *= near * near * near * (near * (near * 6.0 - 15.0) + 10.0);
                hash = scatter(hash ^ u64::from(lattice % period));
            }
            // Five bits of the hash give each slope.
            for plane in &mut planes {
                for offset in offsets {
                    *plane += offset * ((hash & 31) as f32 / 15.5 - 1.0);
                    hash >>= 5;
                }
            }
            *sum = std::array::from_fn(|channel| sum[channel] + pull * planes[channel]);
        }
    }
}
