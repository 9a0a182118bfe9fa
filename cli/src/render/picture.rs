//! The pictures that `render` writes, as PNG, GIF or DDS.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use dds::header::Header;
use fxport_runtime::headless::Pixels;
use fxport_runtime::scene::Player;
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::png::PngEncoder;
use image::{Delay, Frame, RgbaImage};

use super::show_source;

/// From 1 to 30: how many pixels the choice of a palette may pass over.
const GIF_SPEED: i32 = 10;

#[derive(Clone)]
pub(super) struct PictureFile {
    path: PathBuf,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Png,
    Gif,
    Dds,
}

impl PictureFile {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let path = PathBuf::from(text);
        match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("png") => Ok(Self {
                path,
                kind: Kind::Png,
            }),
            Some("gif") => Ok(Self {
                path,
                kind: Kind::Gif,
            }),
            Some("dds") => Ok(Self {
                path,
                kind: Kind::Dds,
            }),
            _ => Err("the name must end in .png, .gif or .dds"),
        }
    }

    /// With `frames`, a format that holds one picture gets a numbered file for each.
    pub fn paths(&self, frames: Option<u32>) -> Vec<PathBuf> {
        match (frames, self.kind) {
            (None, _) | (_, Kind::Gif) => vec![self.path.clone()],
            (Some(count), _) => (0..count)
                .map(|frame| numbered(&self.path, frame))
                .collect(),
        }
    }

    /// Draws what the next of those files holds.
    pub fn next_content(
        &self,
        player: &mut Player,
        frames: Option<u32>,
        frame_rate: f32,
    ) -> Result<Vec<u8>> {
        let has_bytes = player.target("output")?.raw().format() == wgpu::TextureFormat::Rgba8Unorm;
        match self.kind {
            Kind::Png => png(&next_frame(player)?),
            Kind::Gif => gif(player, frames.unwrap_or(1), frame_rate),
            Kind::Dds => dds(&next_frame(player)?, has_bytes),
        }
    }
}

pub(super) fn next_frame(player: &mut Player) -> Result<Pixels> {
    player
        .draw()
        .and_then(|()| player.read("output"))
        .map_err(show_source)
}

pub(super) fn rgba(pixels: &Pixels) -> RgbaImage {
    let [width, height] = pixels.size();
    RgbaImage::from_raw(width, height, pixels.to_rgba8()).expect("there are four bytes a pixel")
}

fn numbered(path: &Path, frame: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{frame:04}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

fn png(pixels: &Pixels) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    rgba(pixels).write_with_encoder(PngEncoder::new(&mut bytes))?;
    Ok(bytes)
}

/// GIF has no partial transparency, so the frames are opaque, as in a window.
fn gif(player: &mut Player, frames: u32, frame_rate: f32) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, GIF_SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    let delay = Delay::from_saturating_duration(Duration::from_secs_f32(frame_rate.recip()));
    for _ in 0..frames {
        let mut image = rgba(&next_frame(player)?);
        image.pixels_mut().for_each(|pixel| pixel.0[3] = u8::MAX);
        encoder.encode_frame(Frame::from_parts(image, 0, 0, delay))?;
    }
    drop(encoder);
    Ok(bytes)
}

/// A file that Direct3D 9 reads too: `A8B8G8R8` or `A32B32G32R32F`, with one level.
fn dds(pixels: &Pixels, has_bytes: bool) -> Result<Vec<u8>> {
    let [width, height] = pixels.size();
    let format = if has_bytes {
        dds::Format::R8G8B8A8_UNORM
    } else {
        dds::Format::R32G32B32A32_FLOAT
    };
    let header = Header::new_image(width, height, format)
        .to_dx9()
        .expect("Direct3D 9 has both formats");
    let mut bytes = Vec::new();
    Header::from(header).write(&mut bytes)?;
    match has_bytes {
        true => bytes.extend(pixels.to_rgba8()),
        false => bytes.extend(
            pixels
                .values()
                .as_flattened()
                .iter()
                .flat_map(|value| value.to_le_bytes()),
        ),
    }
    Ok(bytes)
}
