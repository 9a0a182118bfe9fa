//! A terrain that frees the mip levels it does not show. Shows read-back, and textures of the host's own.

use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Context, Effect, Precision, Result, Standard, States, Texture};
use glam::{Mat4, Vec3, vec3};
use wgpu::TextureFormat;

use crate::kit::{Bitmap, Vertex, fractal_noise, smoothstep, surface};
use crate::{SIZE, load};

/// The side of each patch's texture: the effect's `TEXTURE_SIZE`.
pub const TEXTURE_SIZE: u32 = 256;
const PATCHES_A_SIDE: usize = 8;
const PATCH_SIDE: f32 = 4.0;

/// On the left the terrain with only the levels that it needs. On the right level 0 is red, 1 orange, 2
/// yellow, 3 green, 4 cyan and 5 blue.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    let mut terrain = Terrain::new(device)?;
    terrain.drop_unseen_levels(&canvas)?;
    canvas.clear([0.62, 0.76, 0.9, 1.0])?;
    terrain.draw("Textured", &canvas, 0)?;
    terrain.draw("FalseColors", &canvas, SIZE[0] / 2)?;
    canvas.read(0)
}

/// Square patches of hills under a fixed camera, each with a texture of its own.
pub struct Terrain {
    context: Context,
    effect: Effect,
    patch: Mesh,
    textures: Vec<Texture>,
}

impl Terrain {
    /// A terrain whose textures have all their levels.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let mut effect = load("mip-level")?;
        effect.fill_textures(device)?;
        let patch = surface(device, [12, 12], |uv| Vertex {
            position: PATCH_SIDE * vec3(uv.x, 0.0, 1.0 - uv.y),
            normal: Vec3::Y,
            uv,
        })?;
        let ground = ground().image(Precision::Unorm8)?.with_mips();
        let textures = (0..PATCHES_A_SIDE.pow(2)).map(|_| ground.clone().upload(device));
        Ok(Self {
            context: Context::new(device),
            effect,
            patch,
            textures: textures.collect::<Result<_>>()?,
        })
    }

    /// Draws every patch with each pass of a technique, from `column` rightwards.
    pub fn draw(&mut self, technique: &str, canvas: &Canvas, column: u32) -> Result<()> {
        let Self {
            context,
            effect,
            patch,
            textures,
        } = self;
        let camera = Standard::new()
            .view(Mat4::look_at_lh(
                vec3(16.0, 3.6, 1.0),
                vec3(16.0, 0.0, 10.0),
                Vec3::Y,
            ))
            .projection(Mat4::perspective_lh(0.75, 1.5, 0.5, 60.0));
        effect.set_technique(technique)?;
        // States outlast the pass that set them, and `Count` leaves some that would spoil any other draw.
        *context.states() = States::direct3d9();
        canvas.draw(context, |recorder| {
            recorder.set_scissor_rect([column, 0], canvas.size());
            for pass in effect.passes() {
                for (index, texture) in textures.iter().enumerate() {
                    let corner = vec3(
                        (index % PATCHES_A_SIDE) as f32,
                        0.0,
                        (index / PATCHES_A_SIDE) as f32,
                    );
                    effect.set_standard(&camera.world(Mat4::from_translation(PATCH_SIDE * corner)));
                    effect.set_texture("Ground", texture)?;
                    effect.set("Mark", (index + 1) as f32 / 255.0)?;
                    recorder.apply(effect, pass)?;
                    patch.draw(recorder)?;
                }
            }
            Ok(())
        })
    }

    /// Measures the view in `scratch`, which has the screen's size, and frees the levels that no pixel reads.
    pub fn drop_unseen_levels(&mut self, scratch: &Canvas) -> Result<()> {
        // A patch that is out of sight keeps only its last level.
        let last = TEXTURE_SIZE.ilog2();
        let mut finest = vec![last; self.textures.len()];
        for level in (0..last).rev() {
            scratch.clear([0.0; 4])?;
            self.effect.set("Level", level)?;
            self.draw("Count", scratch, 0)?;
            for &mark in scratch
                .read(0)?
                .to_rgba8()
                .iter()
                .step_by(4)
                .filter(|&&mark| mark > 0)
            {
                finest[usize::from(mark) - 1] = level;
            }
        }
        for (texture, finest) in self.textures.iter_mut().zip(finest) {
            *texture = last_levels(self.context.device(), texture.raw(), last + 1 - finest)?;
        }
        Ok(())
    }

    /// The memory that the patches' textures take.
    pub fn texture_bytes(&self) -> u32 {
        let bytes = |raw: &wgpu::Texture| -> u32 {
            (0..raw.mip_level_count())
                .map(|level| 4 * (raw.width() >> level).pow(2))
                .sum()
        };
        self.textures
            .iter()
            .map(|texture| bytes(texture.raw()))
            .sum()
    }
}

/// Copies the `count` coarsest levels of a square texture, or all that it has, into a new one.
fn last_levels(device: &wgpu::Device, source: &wgpu::Texture, count: u32) -> Result<Texture> {
    let dropped = source.mip_level_count().saturating_sub(count);
    let size = |level| {
        source
            .size()
            .mip_level_size(dropped + level, source.dimension())
    };
    let smaller = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("terrain patch"),
        size: size(0),
        mip_level_count: source.mip_level_count() - dropped,
        sample_count: 1,
        dimension: source.dimension(),
        format: source.format(),
        usage: source.usage(),
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    for level in 0..smaller.mip_level_count() {
        let from = wgpu::TexelCopyTextureInfo {
            mip_level: dropped + level,
            ..source.as_image_copy()
        };
        let to = wgpu::TexelCopyTextureInfo {
            mip_level: level,
            ..smaller.as_image_copy()
        };
        encoder.copy_texture_to_texture(from, to, size(level));
    }
    device.queue().submit([encoder.finish()]);
    Texture::new(&smaller)
}

/// Grass with bare earth in it. It tiles.
fn ground() -> Bitmap {
    Bitmap::paint([TEXTURE_SIZE; 2], |uv| {
        let bare = smoothstep(0.5, 0.62, fractal_noise((uv * 4.0).extend(1.0), 4, 5));
        vec3(0.3, 0.52, 0.2)
            .lerp(vec3(0.66, 0.58, 0.38), bare)
            .extend(1.0)
    })
}
