//! Marschner's model of a hair as a glass cylinder, and the tables that hold it.
//!
//! Light takes three paths: R off the surface, TT through the fibre, and TRT off its far wall. Along each, the
//! reflectance is a lobe M along the strand times a lobe N around it.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec3, vec3};

use crate::kit::Bitmap;

/// The side of each table.
pub const TABLE_SIZE: u32 = 64;
/// What a blond fibre lets through in one crossing.
pub const BLOND: Vec3 = vec3(0.9, 0.68, 0.32);

const REFRACTIVE_INDEX: f32 = 1.55;
/// The tilt of the cuticle's scales.
const SHIFT: f32 = -7.0 * PI / 180.0;
const WIDTH: f32 = 7.0 * PI / 180.0;
/// Softens the glints, where a perfect cylinder would focus light to a line.
const BLUR: f32 = 15.0 * PI / 180.0;
const RAYS: u32 = 64;

/// The effect's `LengthwiseMap`, `ThroughMap` and `ReturnedMap`.
pub fn tables() -> [Bitmap; 3] {
    let unit = |texel: u32| texel as f32 / (TABLE_SIZE - 1) as f32;
    let size = [TABLE_SIZE; 2];
    let lengthwise = Bitmap::from_fn(size, |x, y| {
        let [light, eye] = [x, y].map(|texel| (2.0 * unit(texel) - 1.0).asin());
        lengthwise((light + eye) / 2.0).extend(((eye - light) / 2.0).cos())
    });
    let column = |x| {
        let fibre = Fibre::new(unit(x).max(0.01));
        (0..TABLE_SIZE)
            .map(|y| fibre.around((2.0 * unit(y) - 1.0).acos()))
            .collect()
    };
    let around: Vec<Vec<_>> = (0..TABLE_SIZE).map(column).collect();
    let at = |x: u32, y: u32| around[x as usize][y as usize];
    let through = Bitmap::from_fn(size, |x, y| (at(x, y).y * BLOND).extend(at(x, y).x));
    let returned = Bitmap::from_fn(size, |x, y| (at(x, y).z * BLOND * BLOND).extend(0.0));
    [lengthwise, through, returned]
}

/// M for the three paths, at the mean of the light's and the eye's inclinations.
pub fn lengthwise(half_angle: f32) -> Vec3 {
    [(1.0, 1.0), (-0.5, 0.5), (-1.5, 2.0)]
        .map(|(shift, width)| gaussian(half_angle - shift * SHIFT, width * WIDTH))
        .into()
}

/// Rays traced across a clear fibre: for each path, the angle at which each leaves and the light that it carries.
pub struct Fibre([Vec<(f32, f32)>; 3]);

impl Fibre {
    /// For light whose inclination differs from the eye's by twice the angle with this cosine.
    pub fn new(cos_difference: f32) -> Self {
        // A slanted ray bends in the cross-section as a level one would in a denser fibre.
        let index =
            (REFRACTIVE_INDEX.powi(2) - 1.0 + cos_difference.powi(2)).sqrt() / cos_difference;
        let trace = |path: i32, ray: u32| {
            // Even steps of angle put more rays near the edges, where the Fresnel term changes fast.
            let incident = PI * (ray as f32 + 0.5) / RAYS as f32 - FRAC_PI_2;
            let share = incident.cos() * FRAC_PI_2 / RAYS as f32;
            let refracted = (incident.sin() / index).asin();
            let reflected = fresnel(incident.cos(), refracted.cos(), index);
            let carried = if path == 0 {
                reflected
            } else {
                (1.0 - reflected).powi(2) * reflected.powi(path - 1)
            };
            (
                path as f32 * (2.0 * refracted + PI) - 2.0 * incident,
                share * carried,
            )
        };
        Self([0, 1, 2].map(|path| (0..RAYS).map(|ray| trace(path, ray)).collect()))
    }

    /// N for the three paths: the density of light that leaves at this angle around the strand.
    pub fn around(&self, angle: f32) -> Vec3 {
        let density = |&(exit, light): &(f32, f32)| {
            light * gaussian((angle - exit + PI).rem_euclid(TAU) - PI, BLUR)
        };
        self.0
            .each_ref()
            .map(|rays| rays.iter().map(density).sum())
            .into()
    }
}

/// The reflectance for unpolarised light, from the cosines of the angles outside and inside.
fn fresnel(outside: f32, inside: f32, index: f32) -> f32 {
    let reflectance = |one: f32, other: f32| ((one - other) / (one + other)).powi(2);
    (reflectance(outside, index * inside) + reflectance(inside, index * outside)) / 2.0
}

fn gaussian(x: f32, deviation: f32) -> f32 {
    (-0.5 * (x / deviation) * (x / deviation)).exp() / (deviation * TAU.sqrt())
}
