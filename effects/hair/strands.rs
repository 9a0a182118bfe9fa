//! The hair's motion. A few hundred control hairs are simulated and smoothed, and the strands are blends of them.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, Vec4, vec3};

use crate::kit::Random;

/// How many strands are drawn.
pub const STRANDS: usize = 4095;
/// The vertices of each.
pub const VERTICES: usize = 30;
/// The length of a simulated hair.
pub const LENGTH: f32 = 7.0;

/// The scalp is a grid of control hairs around the crown.
const RINGS: usize = 13;
const SPOKES: usize = 30;
const JOINTS: usize = 12;
/// Hair keeps this far from the centre of the head, a unit sphere.
const CLEARANCE: f32 = 1.12;
const STEP: f32 = 1.0 / 15.0;

/// What gets dynamics and collision.
#[derive(Clone, Copy, PartialEq)]
pub enum Simulated {
    /// 390 hairs of 12 joints.
    ControlHairs,
    /// Every vertex of every strand, for comparison.
    EveryVertex,
}

/// A head of hair.
pub struct Strands {
    chains: Vec<Chain>,
    blends: Vec<Blend>,
    simulated: Simulated,
    time: f32,
}

/// A simulated hair: where its joints are, and where they were a step ago.
struct Chain {
    joints: Vec<Vec3>,
    before: Vec<Vec3>,
}

/// A strand's place in a triangle of control hairs.
struct Blend {
    corners: [usize; 3],
    weights: [f32; 3],
    length: f32,
    brightness: f32,
}

impl Strands {
    /// Hair that starts out straight, along the current.
    pub fn new(simulated: Simulated) -> Self {
        let mut random = Random::new(23);
        let blends: Vec<_> = (0..STRANDS).map(|_| Blend::new(&mut random)).collect();
        let chains = match simulated {
            Simulated::ControlHairs => (0..RINGS * SPOKES)
                .map(|index| Chain::new(root(index), JOINTS))
                .collect(),
            Simulated::EveryVertex => blends
                .iter()
                .map(|blend| Chain::new(blend.mix(root), VERTICES))
                .collect(),
        };
        Self {
            chains,
            blends,
            simulated,
            time: 0.0,
        }
    }

    /// Advances by a fifteenth of a second.
    pub fn step(&mut self) {
        self.time += STEP;
        self.chains
            .iter_mut()
            .for_each(|chain| chain.step(self.time));
    }

    /// The joints of each simulated hair.
    pub fn chains(&self) -> impl Iterator<Item = &[Vec3]> {
        self.chains.iter().map(|chain| &chain.joints[..])
    }

    /// Every strand as a line list: a position, and a tangent from root to tip with a brightness.
    pub fn lines(&self) -> Vec<[Vec4; 2]> {
        let curves: Vec<_> = match self.simulated {
            Simulated::ControlHairs => self.chains().map(smooth).collect(),
            Simulated::EveryVertex => Vec::new(),
        };
        let mut lines = Vec::with_capacity(STRANDS * 2 * (VERTICES - 1));
        for (index, blend) in self.blends.iter().enumerate() {
            let points: [Vec3; VERTICES] = std::array::from_fn(|vertex| match self.simulated {
                Simulated::ControlHairs => {
                    let along = (vertex as f32 * blend.length * 4.0) as usize;
                    blend.mix(|corner| curves[corner][along])
                }
                Simulated::EveryVertex => self.chains[index].joints[vertex],
            });
            let vertex = |at: usize| {
                let tangent = points[(at + 1).min(VERTICES - 1)] - points[at.saturating_sub(1)];
                [
                    points[at].extend(1.0),
                    tangent.normalize().extend(blend.brightness),
                ]
            };
            let vertices: [_; VERTICES] = std::array::from_fn(vertex);
            vertices
                .windows(2)
                .for_each(|ends| lines.extend_from_slice(ends));
        }
        lines
    }
}

impl Blend {
    fn new(random: &mut Random) -> Self {
        // Outer rings are longer, and so get more strands.
        let ring = (random.unit().powf(0.7) * (RINGS - 1) as f32) as usize;
        let spoke = (random.unit() * SPOKES as f32) as usize;
        let at = |outwards, around| (ring + outwards) * SPOKES + (spoke + around) % SPOKES;
        // A random point of the grid's square lies in one of its two triangles.
        let (u, v) = (random.unit(), random.unit());
        let (first, u, v) = if u + v < 1.0 {
            (at(0, 0), u, v)
        } else {
            (at(1, 1), 1.0 - v, 1.0 - u)
        };
        Self {
            corners: [first, at(1, 0), at(0, 1)],
            weights: [1.0 - u - v, u, v],
            length: random.within(0.72..1.0),
            brightness: random.within(0.6..1.2),
        }
    }

    fn mix(&self, point: impl Fn(usize) -> Vec3) -> Vec3 {
        let ([first, second, third], [u, v, w]) = (self.corners, self.weights);
        u * point(first) + v * point(second) + w * point(third)
    }
}

impl Chain {
    fn new(root: Vec3, count: usize) -> Self {
        let heading = (0.45 * root + Vec3::X).normalize();
        let joints: Vec<_> = (0..count)
            .map(|joint| root + heading * LENGTH * joint as f32 / (count - 1) as f32)
            .collect();
        Self {
            before: joints.clone(),
            joints,
        }
    }

    /// A Verlet step with the drag of water. Each joint then leaves the head, and regains its distance from the last.
    fn step(&mut self, time: f32) {
        let link = LENGTH / (self.joints.len() - 1) as f32;
        for index in 1..self.joints.len() {
            let (now, last) = (self.joints[index], self.joints[index - 1]);
            let moved = now
                + 0.7 * (now - self.before[index])
                + STEP * STEP * current(now, self.joints[0], time);
            let outside = moved.clamp_length_min(CLEARANCE + 0.02 * index as f32);
            self.before[index] = now;
            self.joints[index] = last + link * (outside - last).normalize();
        }
    }
}

/// The push of the water. It differs a little by a hair's root, which parts the hair into locks.
fn current(point: Vec3, root: Vec3, time: f32) -> Vec3 {
    let lock = (5.0 * root.y + 2.0 * root.x).sin() + (6.0 * root.z).sin();
    let phase = 1.5 * point.x - 0.35 * time + 0.4 * lock;
    let spread = 0.45 * point.x.max(0.0) * (root.y - 0.2 + 0.3 * lock);
    vec3(
        7.0,
        4.2 * phase.sin() - 1.2 + spread,
        2.5 * (0.8 * phase + lock).cos(),
    )
}

/// Where a control hair grows. The crown is tilted away from the face, which looks into the current.
fn root(index: usize) -> Vec3 {
    let (down, around) = (
        0.03 + 1.85 * (index / SPOKES) as f32 / (RINGS - 1) as f32,
        TAU * (index % SPOKES) as f32 / SPOKES as f32,
    );
    1.02 * (Quat::from_rotation_x(-0.9)
        * Quat::from_rotation_y(around)
        * Quat::from_rotation_x(down)
        * Vec3::Y)
}

/// Joins the middles of a chain's links with quadratic Bézier curves, sampled four times as finely as a strand.
fn smooth(joints: &[Vec3]) -> Vec<Vec3> {
    let (last, samples) = (joints.len() - 1, 4 * (VERTICES - 1));
    let point = |sample: usize| {
        let along = (sample * last) as f32 / samples as f32;
        let joint = (along.round() as usize).clamp(1, last - 1);
        let (t, middle) = (along - joint as f32 + 0.5, joints[joint]);
        let (from, to) = (
            middle.midpoint(joints[joint - 1]),
            middle.midpoint(joints[joint + 1]),
        );
        // The first and last half links are straight.
        match t {
            ..0.0 => from.lerp(middle, 2.0 * t),
            1.0.. => middle.lerp(to, 2.0 * t - 1.0),
            _ => from.lerp(middle, t).lerp(middle.lerp(to, t), t),
        }
    };
    (0..=samples).map(point).collect()
}
