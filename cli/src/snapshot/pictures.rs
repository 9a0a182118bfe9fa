//! The pictures of a snapshot: each technique, drawn on the effect's scene.
//!
//! Invariant: pictures are compared within a tolerance, since no two drivers round alike.

use std::collections::HashSet;
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use fxport_compiler::{CompiledEffect, Diagnostics, Options};
use fxport_runtime::scene::Scene;
use image::{ImageFormat, Rgba, RgbaImage};

use super::Record;
use crate::{files, render};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Pictures {
    /// Also draw each technique, on the NAME.scene.json or scene.json beside the effect if there is one
    #[arg(long)]
    pictures: bool,
    /// By how much, of 255, a channel may differ before its pixel counts as changed
    #[arg(long, value_name = "LEVELS", default_value_t = 4, requires = "pictures")]
    tolerance: u8,
    /// How many pixels of a picture may change
    #[arg(long, value_name = "COUNT", default_value_t = 0, requires = "pictures")]
    allowed_pixels: usize,
}

pub(super) struct Camera<'a> {
    device: fxport_runtime::headless::Gpu,
    /// For the files that scenes name.
    options: Options,
    flags: &'a Pictures,
}

pub(super) struct Picture<'a> {
    image: RgbaImage,
    flags: &'a Pictures,
}

impl Pictures {
    /// Opens a device only if pictures are wanted.
    pub fn camera(&self, options: Options) -> Result<Option<Camera<'_>>> {
        self.pictures
            .then(|| Ok(Camera { device: fxport_runtime::headless::device()?, options, flags: self }))
            .transpose()
    }
}

impl Camera<'_> {
    /// Each technique's picture, with the ending of its file: its name if that is safe, or else its index.
    ///
    /// A scene that chooses all its techniques has one picture.
    pub fn pictures(
        &self,
        path: &Path,
        effect: &Arc<CompiledEffect>,
        mut warn: impl FnMut(Diagnostics) -> Result<()>,
    ) -> Result<Vec<(String, Picture<'_>)>> {
        let scenes = [path.with_extension("scene.json"), path.with_file_name("scene.json")];
        let mut scene =
            scenes.iter().find(|scene| scene.exists()).map_or_else(|| Ok(Scene::automatic()), Scene::load)?;
        scene.set_options(self.options.clone());
        let mut is_first = true;
        let mut draw = |scene: &Scene| {
            let (image, warnings) = render::first_picture(&self.device, effect, scene)?;
            if std::mem::take(&mut is_first) {
                warnings.into_iter().try_for_each(&mut warn)?;
            }
            anyhow::Ok(Picture { image, flags: self.flags })
        };
        if !scene.takes_technique() {
            return Ok(vec![(".png".into(), draw(&scene)?)]);
        }
        let mut taken = HashSet::new();
        let pictures = effect.technique_names().enumerate().map(|(index, name)| {
            let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.len() < 100
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            let name =
                if is_plain && taken.insert(name.to_lowercase()) { name.into() } else { index.to_string() };
            scene.set_technique(&index.to_string());
            Ok((format!(".{name}.png"), draw(&scene)?))
        });
        pictures.collect()
    }
}

impl Picture<'_> {
    fn is_changed(&self, old: &Rgba<u8>, new: &Rgba<u8>) -> bool {
        old.0.iter().zip(new.0).any(|(old, new)| old.abs_diff(new) > self.flags.tolerance)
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
        let changed = decode(recorded).ok().and_then(|old| self.changed_pixels(&old));
        changed.is_some_and(|changed| changed <= self.flags.allowed_pixels)
    }

    fn show_difference(&self, recorded: &[u8], path: &Path) -> Result<String> {
        let old = decode(recorded).with_context(|| format!("cannot read {}", path.display()))?;
        let shown = difference_path(path);
        files::write_file(&shown, &encode(&self.side_by_side(&old))?)?;
        let extent =
            self.changed_pixels(&old).map_or("size".into(), |count| crate::messages::counted(count, "pixel"));
        Ok(format!("in {extent}, as {} shows", shown.display()))
    }
}

/// Removes the difference image of an earlier run.
pub(super) fn remove_difference(picture: &Path) -> Result<()> {
    let path = difference_path(picture);
    match std::fs::remove_file(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// The hyphen keeps it apart from every technique's picture.
fn difference_path(picture: &Path) -> PathBuf {
    crate::inputs::with_suffix(&picture.with_extension(""), "-diff.png")
}

fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    Ok(image::load_from_memory_with_format(bytes, ImageFormat::Png)?.into_rgba8())
}

fn encode(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
