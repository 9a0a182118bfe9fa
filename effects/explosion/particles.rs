//! The particles of a blast. They live in a pool that never allocates after it is made.

use std::f32::consts::TAU;

use glam::{Vec2, Vec4, vec2, vec4};

use crate::kit::Random;

/// A cell of the texture strip, in its order there.
#[derive(Clone, Copy, Default)]
pub enum Cell {
    /// A puff, which also serves as the flash and for rocket trails.
    #[default]
    Smoke,
    /// A bolt from left to right.
    Lightning,
    /// A burst of fragments.
    Debris,
}

impl Cell {
    /// Every cell.
    pub const ALL: [Self; 3] = [Self::Smoke, Self::Lightning, Self::Debris];
}

/// One square sprite. The screen runs from −1 at the bottom to 1 at the top.
#[derive(Clone, Copy, Default)]
pub struct Particle {
    /// Its picture.
    pub cell: Cell,
    /// Whether it adds light rather than hiding what is behind it.
    pub glows: bool,
    /// The point that it bends the picture away from.
    pub origin: Vec2,
    /// Its centre.
    pub position: Vec2,
    /// Units a second.
    pub velocity: Vec2,
    /// From its centre to the middle of its right side.
    pub axis: Vec2,
    /// What the axis gains a second.
    pub growth: Vec2,
    /// Multiplies the picture.
    pub tint: Vec4,
    /// From 1 down to 0.
    pub life: f32,
    /// The life that it loses a second.
    pub decay: f32,
}

impl Particle {
    /// Two triangles, with the attributes of the effect's `Corner`.
    pub fn corners(&self) -> [[Vec4; 4]; 6] {
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::Y, Vec2::X, Vec2::ONE].map(|uv| {
            let position =
                self.position + self.axis.rotate(vec2(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y));
            let sprite = vec4(uv.x, uv.y, self.cell as u8 as f32, self.life);
            let pad = |value: Vec2| vec4(value.x, value.y, 0.0, 1.0);
            [
                pad(position),
                sprite,
                pad(position - self.origin),
                self.tint,
            ]
        })
    }
}

/// The living particles, oldest first.
pub struct Pool {
    particles: Vec<Particle>,
    random: Random,
}

impl Pool {
    /// Room for this many particles. A full pool starts no more.
    pub fn new(capacity: usize) -> Self {
        Self {
            particles: Vec::with_capacity(capacity),
            random: Random::new(4),
        }
    }

    /// The particles to draw.
    pub fn alive(&self) -> &[Particle] {
        &self.particles
    }

    /// Moves and ages every particle, and frees the places of the dead.
    pub fn step(&mut self, seconds: f32) {
        self.particles.retain_mut(|particle| {
            particle.position += seconds * particle.velocity;
            particle.velocity *= (-2.0 * seconds).exp();
            particle.axis += seconds * particle.growth;
            particle.life -= seconds * particle.decay;
            particle.life > 0.0
        });
    }

    /// Starts a ring of smoke, a flash, lightning and debris.
    pub fn explode(&mut self, origin: Vec2) {
        let glow = Particle {
            origin,
            position: origin,
            life: 1.0,
            glows: true,
            ..Particle::default()
        };
        for puff in 0..56 {
            let velocity =
                Vec2::from_angle(TAU * puff as f32 / 56.0) * self.random.within(2.2..2.75);
            let (axis, shade) = (0.08 * self.heading(), self.random.within(0.35..1.0));
            let tint = vec4(shade, 0.55 * shade * shade + 0.1, 0.16, 0.85);
            self.start(Particle {
                glows: false,
                velocity,
                axis,
                growth: 5.0 * axis,
                tint,
                decay: 0.8,
                ..glow
            });
        }
        for size in [0.75, 0.6, 0.45, 0.3, 0.2] {
            let tint = vec4(1.0, 1.0 - 0.8 * size, 0.75 - 0.9 * size, 1.0);
            let axis = size * self.heading();
            self.start(Particle {
                axis,
                tint,
                decay: 1.3,
                ..glow
            });
        }
        for bolt in 0..7 {
            let growth = Vec2::from_angle(TAU * (bolt as f32 + 0.7 * self.random.unit()) / 7.0)
                * self.random.within(1.0..1.6);
            let tint = vec4(0.7, 0.85, 1.0, 1.0);
            self.start(Particle {
                cell: Cell::Lightning,
                velocity: 1.35 * growth,
                growth,
                tint,
                decay: 1.0,
                ..glow
            });
        }
        for _ in 0..2 {
            let (growth, tint) = (3.2 * self.heading(), vec4(1.0, 0.8, 0.45, 1.0));
            self.start(Particle {
                cell: Cell::Debris,
                growth,
                tint,
                decay: 1.6,
                ..glow
            });
        }
    }

    /// Starts the smoke that a rocket has left between two points.
    pub fn trail(&mut self, from: Vec2, to: Vec2) {
        for life in (0..30).map(|puff| 0.4 + puff as f32 / 50.0) {
            let (position, heading) = (from.lerp(to, (life - 0.4) / 0.6), self.heading());
            let (axis, tint) = ((0.2 - 0.16 * life) * heading, vec4(0.8, 0.78, 0.85, 0.7));
            self.start(Particle {
                origin: position,
                position,
                velocity: 0.05 * heading,
                axis,
                tint,
                life,
                decay: 0.5,
                ..Particle::default()
            });
        }
    }

    fn start(&mut self, particle: Particle) {
        if self.particles.len() < self.particles.capacity() {
            self.particles.push(particle);
        }
    }

    fn heading(&mut self) -> Vec2 {
        Vec2::from_angle(self.random.within(0.0..TAU))
    }
}
