//! One sprite under both filters. Shows how to switch technique between draws.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::{Precision, Result};
use glam::{Vec2, Vec4, vec2};
use wgpu::TextureFormat;

use crate::kit::{Bitmap, Screen};
use crate::{SIZE, load};

const POTION: [&[u8; 16]; 16] = [
    b"......####......",
    b".....#cccb#...y.",
    b".....#ccbb#..yWy",
    b"....########..y.",
    b".y...#gWgg#.....",
    b".....#gWgg#.....",
    b"....#ggWggg#....",
    b"...#gWWggggg#...",
    b"..#gWgggggggg#..",
    b".#pWpppppppppp#.",
    b".#rWrrrrrprrrd#.",
    b".#rrrrprrrrrrd#.",
    b".#rrrrrrrrprdd#.",
    b"..#drrrrrrddd#..",
    b"...##dddddd##...",
    b".....######.....",
];

/// Point sampling on the left and bilinear on the right, at 1, 2 and 11 times the size.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    canvas.clear([0.22, 0.31, 0.42, 1.0])?;
    let mut effect = load("pixel-art")?;
    effect.set_texture("Sprite", &potion().upload(device, Precision::Unorm8)?)?;

    let mut screen = Screen::new(device)?;
    for (technique, left) in [("Crisp", 8.0), ("Smooth", 200.0)] {
        effect.set_technique(technique)?;
        for (scale, x, y) in [(11.0, 0.0, 16.0), (1.0, 56.0, 224.0), (2.0, 88.0, 208.0)] {
            screen.place(
                &canvas,
                &mut effect,
                vec2(left + x, y),
                Vec2::splat(16.0 * scale),
            )?;
        }
    }
    canvas.read(0)
}

/// A flask of 16 × 16 texels. Its clear texels have the outline's colour, since filtering mixes them in.
pub fn potion() -> Bitmap {
    Bitmap::from_fn([16, 16], |x, y| {
        let rgba: u32 = match POTION[y as usize][x as usize] {
            b'#' => 0x1A1228FF,
            b'c' => 0xD9A066FF,
            b'b' => 0x8F563BFF,
            b'g' => 0x9FD3E6FF,
            b'W' => 0xFFFFFFFF,
            b'y' => 0xFFD94AFF,
            b'p' => 0xFF8FA3FF,
            b'r' => 0xE23558FF,
            b'd' => 0x96204BFF,
            _ => 0x1A122800,
        };
        Vec4::from(rgba.to_be_bytes().map(f32::from)) / 255.0
    })
}
