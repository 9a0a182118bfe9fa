//! The pictures of a snapshot: each technique, drawn on the effect's scene.
//!
//! Invariant: pictures are compared within a tolerance, since no two drivers round alike.

use std::collections::HashSet;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};
use fxport_compiler::{CompiledEffect, Diagnostics, Options};
use fxport_runtime::headless::{self, Gpu};
use fxport_runtime::scene::Scene;
use image::{ImageFormat, Rgba, RgbaImage};

use super::records::difference_name;
use super::review::{Record, Review};
use crate::render;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Pictures {
    /// Also record a picture of each technique, on the NAME.scene.json or scene.json beside the effect if there is one
    #[arg(long, conflicts_with = "no_pictures")]
    pub pictures: bool,
    /// By how much, of 255, a channel may differ before its pixel counts as changed
    #[arg(long, value_name = "LEVELS", default_value_t = 4)]
    tolerance: u8,
    /// How many pixels of a picture may change
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    allowed_pixels: usize,
}

pub(super) struct Camera<'a> {
    /// Opened for the first picture, since text needs no adapter.
    device: OnceLock<Result<Gpu, String>>,
    /// For the files that scenes name.
    options: Options,
    flags: &'a Pictures,
}

pub(super) struct Picture<'a> {
    image: RgbaImage,
    flags: &'a Pictures,
}

impl Pictures {
    pub fn camera(&self, options: Options) -> Camera<'_> {
        Camera {
            device: OnceLock::new(),
            options,
            flags: self,
        }
    }
}

impl Camera<'_> {
    /// Each technique's picture, with the ending of its file: its name if that is safe, or else its index.
    ///
    /// A scene that chooses all its techniques has one picture. The files that are read join `sources`.
    pub fn pictures(
        &self,
        path: &Path,
        effect: &Arc<CompiledEffect>,
        sources: &mut Vec<PathBuf>,
        mut warn: impl FnMut(Diagnostics) -> Result<()>,
    ) -> Result<Vec<(String, Picture<'_>)>> {
        let device = self
            .device
            .get_or_init(|| headless::device().map_err(|error| error.to_string()));
        let device = device
            .as_ref()
            .map_err(|error| anyhow!("{error}; --no-pictures checks the text alone"))?;
        let scenes = [
            path.with_extension("scene.json"),
            path.with_file_name("scene.json"),
        ];
        let mut scene = scenes.iter().find(|scene| scene.exists()).map_or_else(
            || Ok(Scene::automatic()),
            |path| Scene::load_with(path, self.options.clone()),
        )?;
        scene.set_options(self.options.clone());
        sources.extend(scenes);
        let mut is_first = true;
        let mut draw = |scene: &Scene| {
            let (image, warnings, read) = render::first_picture(device, effect, scene)?;
            sources.extend(read);
            if std::mem::take(&mut is_first) {
                warnings.into_iter().try_for_each(&mut warn)?;
            }
            anyhow::Ok(Picture {
                image,
                flags: self.flags,
            })
        };
        if !scene.takes_technique() {
            return Ok(vec![(".png".into(), draw(&scene)?)]);
        }
        let mut taken = HashSet::new();
        let pictures = effect.technique_names().enumerate().map(|(index, name)| {
            let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.len() < 100
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            let name = if is_plain && taken.insert(name.to_lowercase()) {
                name.into()
            } else {
                index.to_string()
            };
            scene.set_technique(&index.to_string());
            Ok((format!(".{name}.png"), draw(&scene)?))
        });
        pictures.collect()
    }
}

impl Picture<'_> {
    fn is_changed(&self, old: &Rgba<u8>, new: &Rgba<u8>) -> bool {
        old.0
            .iter()
            .zip(new.0)
            .any(|(old, new)| old.abs_diff(new) > self.flags.tolerance)
    }

    /// Absent if the sizes differ.
    fn changed_pixels(&self, old: &RgbaImage) -> Option<usize> {
        let pairs = old.pixels().zip(self.image.pixels());
        (old.dimensions() == self.image.dimensions())
            .then(|| pairs.filter(|(old, new)| self.is_changed(old, new)).count())
    }

    /// The old picture, the new one, and the changed pixels in magenta on a dimmed copy.
    fn side_by_side(&self, old: &RgbaImage) -> RgbaImage {
        let (width, height) = self.image.dimensions();
        RgbaImage::from_fn(3 * width, height, |x, y| {
            let new = self.image[(x % width, y)];
            match (x / width, old.get_pixel_checked(x % width, y)) {
                (0, old) => old.copied().unwrap_or(Rgba([0; 4])),
                (1, _) => new,
                (_, Some(old)) if !self.is_changed(old, &new) => {
                    Rgba([new[0] / 4, new[1] / 4, new[2] / 4, 255])
                }
                _ => Rgba([255, 0, 255, 255]),
            }
        })
    }
}

impl Record for Picture<'_> {
    fn content(&self) -> Result<Vec<u8>> {
        encode(&self.image)
    }

    fn matches(&self, recorded: &[u8]) -> bool {
        let changed = decode(recorded)
            .ok()
            .and_then(|old| self.changed_pixels(&old));
        changed.is_some_and(|changed| changed <= self.flags.allowed_pixels)
    }

    fn show_difference(&self, recorded: &[u8], name: &Path, review: &mut Review) -> Result<String> {
        let old = decode(recorded)
            .with_context(|| format!("cannot read {}", review.path(name).display()))?;
        let shown = difference_name(name);
        let extent = self.changed_pixels(&old).map_or("size".into(), |count| {
            crate::messages::counted(count, "pixel")
        });
        let text = format!("in {extent}, as {} shows", review.path(&shown).display());
        review
            .writes
            .push((shown, encode(&self.side_by_side(&old))?));
        Ok(text)
    }
}

fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    Ok(image::load_from_memory_with_format(bytes, ImageFormat::Png)?.into_rgba8())
}

fn encode(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
