//! One landscape in three grades. Shows textures that the effect's own functions fill.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::{Image, Precision, Result, Texture, TextureKind};
use glam::{UVec3, Vec3};
use wgpu::TextureFormat;

use crate::kit::{Screen, landscape};
use crate::{SIZE, load};

/// The side of a table: the effect's `TABLE_SIZE`.
pub const TABLE_SIZE: u32 = 32;

/// From the left: as painted, graded teal and gold, and by moonlight.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    let mut effect = load("color-lut")?;
    let mut screen = Screen::new(device)?;
    effect.set_texture(
        "Picture",
        &landscape(SIZE).upload(device, Precision::Unorm8)?,
    )?;

    effect.set_texture("Table", &table(device, |color| color)?)?;
    screen.fill(&canvas, &mut effect)?;

    // The fill functions see the parameters' current values, so each call bakes the grade of the moment.
    effect.fill_textures(device)?;
    screen.fill_from(&canvas, &mut effect, SIZE[0] / 3)?;

    effect.set(
        "ColorMatrix",
        [[0.1, 0.25, 0.4], [0.5, 0.55, 0.5], [0.0, 0.1, 0.4]],
    )?;
    effect.set("Saturation", 0.9)?;
    effect.fill_textures(device)?;
    screen.fill_from(&canvas, &mut effect, SIZE[0] * 2 / 3)?;
    canvas.read(0)
}

/// Bakes any function of colour into a table. The effect cannot tell where its table came from.
pub fn table(device: &wgpu::Device, grade: impl Fn(Vec3) -> Vec3) -> Result<Texture> {
    let texel = |place| {
        grade(UVec3::from(place).as_vec3() / (TABLE_SIZE - 1) as f32)
            .extend(1.0)
            .into()
    };
    Image::from_fn(
        TextureKind::Volume,
        [TABLE_SIZE; 3],
        Precision::Float16,
        texel,
    )?
    .upload(device)
}
