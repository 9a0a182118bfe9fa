//! A scene's textures: names of files and targets, and the images that it generates.

use fxport_runtime_core::{Image, Precision, Result, TextureKind, cube_direction};
use glam::{Vec2, Vec3, Vec4, vec4};
use serde::{Deserialize, Serialize};

use super::noise::Noise;
use super::spelling::Spelling;

const MAX_TEXELS: u64 = 1 << 24;
const MAX_CELLS: u32 = 4096;
const MAX_OCTAVES: u32 = 10;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Spelling<Recipe>")]
pub(super) enum TextureSource {
    /// A target, or failing that a file.
    Named(String),
    Generated(Recipe),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recipe {
    pub generate: Pattern,
    pub size: Option<Vec<u32>>,
    pub format: Option<TexelFormat>,
    pub mips: Option<bool>,
    pub seed: Option<u32>,
    pub cells: Option<u32>,
    pub octaves: Option<u32>,
    pub strength: Option<f32>,
    pub colors: Option<Vec<[f32; 4]>>,
    pub along: Option<Along>,
    pub sun: Option<[f32; 3]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Pattern {
    Noise,
    Normals,
    Checker,
    Gradient,
    #[default]
    Solid,
    Sky,
    Picture,
    Texels,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TexelFormat {
    Rgba8,
    Rgba8s,
    Rgba16f,
    Rgba32f,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Along {
    U,
    V,
    Radius,
}

impl TryFrom<Spelling<Recipe>> for TextureSource {
    type Error = String;

    fn try_from(spelling: Spelling<Recipe>) -> Result<Self, String> {
        match spelling {
            Spelling::Text(name) => Ok(Self::Named(name)),
            Spelling::Object(recipe) => recipe.check().map(|()| Self::Generated(recipe)),
            Spelling::Numbers(_) => {
                Err("expected a file, a target or an object with `generate`".into())
            }
        }
    }
}

impl Recipe {
    pub fn new(generate: Pattern, size: &[u32]) -> Self {
        Self {
            generate,
            size: Some(size.into()),
            ..Self::default()
        }
    }

    fn check(&self) -> Result<(), String> {
        use Pattern::{Checker, Gradient, Normals, Sky};
        let (pattern, size) = (self.generate, self.size());
        let is_noise = matches!(pattern, Pattern::Noise | Normals);
        let strays = [
            ("seed", self.seed.is_some() && !is_noise),
            ("octaves", self.octaves.is_some() && !is_noise),
            (
                "cells",
                self.cells.is_some() && !is_noise && pattern != Checker,
            ),
            ("strength", self.strength.is_some() && pattern != Normals),
            (
                "colors",
                self.colors.is_some()
                    && self.usual_colors().is_empty()
                    && pattern != Pattern::Texels,
            ),
            ("along", self.along.is_some() && pattern != Gradient),
            ("sun", self.sun.is_some() && pattern != Sky),
        ];
        let texels = self.texel_count();
        let colors = self
            .colors
            .as_ref()
            .map_or(self.usual_colors().len(), Vec::len) as u64;
        let wanted = match pattern {
            Gradient => colors.max(2),
            Pattern::Texels => texels,
            _ => self.usual_colors().len() as u64,
        };
        Err(match strays.into_iter().find(|&(_, is_stray)| is_stray) {
            Some((key, _)) => format!("this kind of texture takes no `{key}`"),
            None if !(2..=3).contains(&size.len()) => {
                "a texture's `size` is two numbers or three".into()
            }
            None if pattern == Sky && size != [size[0]; 2] => {
                "a sky's `size` is two equal numbers".into()
            }
            None if !(1..=MAX_TEXELS).contains(&texels) => {
                format!(
                    "a generated texture has 1 to {MAX_TEXELS} texels, on all its faces together"
                )
            }
            None if colors != wanted => format!("this texture needs {wanted} `colors`"),
            None if !(1..=MAX_CELLS).contains(&self.cells.unwrap_or(1)) => {
                format!("`cells` is 1 to {MAX_CELLS}")
            }
            None if !(1..=MAX_OCTAVES).contains(&self.octaves.unwrap_or(1)) => {
                format!("`octaves` is 1 to {MAX_OCTAVES}")
            }
            None => return Ok(()),
        })
    }

    pub fn texel_count(&self) -> u64 {
        let faces = if self.generate == Pattern::Sky { 6 } else { 1 };
        self.size()
            .iter()
            .fold(faces, |count, &side| count.saturating_mul(side.into()))
    }

    fn size(&self) -> &[u32] {
        self.size
            .as_deref()
            .unwrap_or(if self.generate == Pattern::Solid {
                &[1, 1]
            } else {
                &[256, 256]
            })
    }

    fn usual_colors(&self) -> &'static [[f32; 4]] {
        match self.generate {
            Pattern::Checker => &[[0.9, 0.9, 0.9, 1.0], [0.2, 0.2, 0.2, 1.0]],
            Pattern::Gradient => &[[0.0, 0.0, 0.0, 1.0], [1.0; 4]],
            Pattern::Solid => &[[1.0; 4]],
            Pattern::Sky => &[
                [0.15, 0.35, 0.8, 1.0],
                [0.8, 0.85, 0.9, 1.0],
                [0.3, 0.26, 0.2, 1.0],
            ],
            Pattern::Noise | Pattern::Normals | Pattern::Picture | Pattern::Texels => &[],
        }
    }

    pub fn kind(&self) -> TextureKind {
        match (self.generate, self.size().len()) {
            (Pattern::Sky, _) => TextureKind::Cube,
            (_, 3) => TextureKind::Volume,
            _ => TextureKind::Flat,
        }
    }

    pub fn image(&self) -> Result<Image> {
        let (sides, kind) = (self.size(), self.kind());
        let precision = match self.format.unwrap_or(TexelFormat::Rgba8) {
            TexelFormat::Rgba8 => Precision::Unorm8,
            TexelFormat::Rgba8s => Precision::Snorm8,
            TexelFormat::Rgba16f => Precision::Float16,
            TexelFormat::Rgba32f => Precision::Float32,
        };
        let size = [sides[0], sides[1], sides.get(2).copied().unwrap_or(1)];
        let image = Image::from_fn(kind, size, precision, |position| self.texel(position, size))?;
        Ok(if self.mips == Some(false) {
            image
        } else {
            image.with_mips()
        })
    }

    fn texel(&self, position: [u32; 3], size: [u32; 3]) -> [f32; 4] {
        let centre = [0, 1, 2].map(|axis| (position[axis] as f32 + 0.5) / size[axis] as f32);
        let point = &centre[..self.size().len()];
        let colors = self.colors.as_deref().unwrap_or(self.usual_colors());
        let noise = Noise {
            seed: self.seed.unwrap_or(0),
            cells: self.cells.unwrap_or(4),
            octaves: self.octaves.unwrap_or(4),
        };
        match self.generate {
            Pattern::Noise => noise.at(point),
            Pattern::Normals => normal(noise, point, self.strength.unwrap_or(1.0)),
            Pattern::Checker => {
                let cells = self.cells.unwrap_or(8) as f32;
                colors[point
                    .iter()
                    .map(|along| (along * cells) as usize)
                    .sum::<usize>()
                    % 2]
            }
            Pattern::Gradient => {
                let radius = || {
                    point
                        .iter()
                        .map(|along| (2.0 * along - 1.0).powi(2))
                        .sum::<f32>()
                        .sqrt()
                };
                match self.along.unwrap_or(Along::U) {
                    Along::U => ramp(colors, point[0]).into(),
                    Along::V => ramp(colors, point[1]).into(),
                    Along::Radius => ramp(colors, radius()).into(),
                }
            }
            Pattern::Solid => colors[0],
            Pattern::Sky => {
                let [s, t] = [0, 1].map(|axis| f64::from(2.0 * centre[axis] - 1.0));
                let direction =
                    Vec3::from(cube_direction(position[2] as usize, s, t).map(|own| own as f32));
                sky(
                    colors,
                    direction.normalize(),
                    self.sun.unwrap_or([0.4, 0.5, 0.75]).into(),
                )
                .into()
            }
            Pattern::Picture => landscape(Vec2::new(point[0], point[1])).into(),
            Pattern::Texels => {
                colors[((position[2] * size[1] + position[1]) * size[0] + position[0]) as usize]
            }
        }
    }
}

fn ramp(colors: &[[f32; 4]], along: f32) -> Vec4 {
    let scaled = along.clamp(0.0, 1.0) * (colors.len() - 1) as f32;
    let index = (scaled as usize).min(colors.len() - 2);
    Vec4::from(colors[index]).lerp(colors[index + 1].into(), scaled - index as f32)
}

/// At strength 1, the height's range is half a cell.
fn normal(noise: Noise, point: &[f32], strength: f32) -> [f32; 4] {
    let step = 0.02 / (noise.cells << (noise.octaves - 1)) as f32;
    let height = |across: f32, down: f32| {
        let moved = [point[0] + across, point[1] + down, point[point.len() - 1]];
        noise.at(&moved[..point.len()])[0]
    };
    let here = height(0.0, 0.0);
    let fall = (here - Vec2::new(height(step, 0.0), height(0.0, step))) * strength
        / (2.0 * step * noise.cells as f32);
    (fall.extend(1.0).normalize() * 0.5 + 0.5)
        .extend(here)
        .into()
}

fn sky(colors: &[[f32; 4]], direction: Vec3, sun: Vec3) -> Vec4 {
    let [zenith, horizon, ground] = [0, 1, 2].map(|index| Vec4::from(colors[index]));
    if direction.y < 0.0 {
        return horizon.lerp(ground, (-12.0 * direction.y).min(1.0));
    }
    let closeness = direction.dot(sun.normalize_or_zero()).max(0.0);
    let glow = 0.3 * closeness.powi(24) + 4.0 * closeness.powi(1500);
    horizon.lerp(zenith, direction.y.sqrt()) + vec4(1.0, 0.9, 0.7, 0.0) * glow
}

/// A sunset over hills and a chequered field, with a red house.
fn landscape(point: Vec2) -> Vec4 {
    const SKY: &[[f32; 4]] = &[
        [0.1, 0.25, 0.7, 1.0],
        [0.4, 0.6, 0.9, 1.0],
        [1.0, 0.65, 0.35, 1.0],
    ];
    const HORIZON: f32 = 0.62;
    let Vec2 { x, y } = point;
    let house = (x - 0.3).abs();
    let ridge = |waves: f32, height: f32| {
        HORIZON - height * (1.3 + (x * waves).sin() + 0.3 * (x * waves * 3.7).cos())
    };
    let sun = point.distance(Vec2::new(0.7, 0.24));
    let color = if house < 0.025 && (0.62..0.68).contains(&y) {
        Vec3::new(1.0, 0.95, 0.4)
    } else if house < 0.09 && (0.57..0.74).contains(&y) {
        Vec3::new(0.85, 0.12, 0.1)
    } else if (0.46 + house..0.57).contains(&y) {
        Vec3::new(0.12, 0.08, 0.1)
    } else if y > HORIZON {
        let distance = (y - HORIZON + 0.12).recip();
        let is_light =
            (((x - 0.5) * distance * 2.0).floor() + (distance * 1.5).floor()) % 2.0 == 0.0;
        if is_light {
            Vec3::new(0.55, 0.75, 0.2)
        } else {
            Vec3::new(0.1, 0.4, 0.15)
        }
    } else if y > ridge(13.0, 0.035) {
        Vec3::new(0.1, 0.25, 0.3)
    } else if y > ridge(7.0, 0.085) {
        Vec3::new(0.4, 0.3, 0.55) * (1.4 - y)
    } else if sun < 0.07 {
        Vec3::ONE
    } else {
        ramp(SKY, y / 0.55).truncate() + Vec3::new(0.6, 0.5, 0.2) * (-14.0 * (sun - 0.07)).exp()
    };
    color.extend(1.0)
}
