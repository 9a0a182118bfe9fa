//! A wheel of thin spokes on an endless checkerboard, drawn in tiles with many samples a pixel.
//!
//! The filter's weights become macros, and the effect is compiled for them at run time.

pub mod fairground;

use fxport_runtime::compiler::{Options, compile_file};
use fxport_runtime::headless::{Canvas, Mesh, Pixels};
use fxport_runtime::{Context, Effect, Recorder, Result};
use glam::{IVec2, Mat4, UVec2, Vec2, ivec2, vec2};
use wgpu::TextureFormat;

use crate::kit::{Viewpoint, placement};
use crate::{SIZE, source};

/// One sample a pixel on the left, and 8 × 8 through Mitchell's filter on the right.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let (scene, viewpoint) = (fairground::mesh(device)?, fairground::viewpoint(SIZE));
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba16Float)?;
    let (middle, end) = (SIZE[0] as i32 / 2, UVec2::from(SIZE).as_ivec2());
    let draw = |recorder: &mut Recorder| scene.draw(recorder);
    Supersampler::new(device, Filter::Box, 1, 64)?.add(
        &canvas,
        viewpoint,
        [IVec2::ZERO, end.with_x(middle)],
        draw,
    )?;
    Supersampler::new(device, Filter::Mitchell, 8, 64)?.add(
        &canvas,
        viewpoint,
        [ivec2(middle, 0), end],
        draw,
    )?;
    canvas.read(0)
}

/// A separable filter.
#[derive(Clone, Copy, Debug)]
pub enum Filter {
    /// The mean over the pixel's square.
    Box,
    /// A bell with σ = ½ pixel.
    Gaussian,
    /// Mitchell and Netravali's cubic with B = C = ⅓, which is sharper.
    Mitchell,
}

impl Filter {
    /// One weight for each sample within the filter's radius. They sum to 1.
    pub fn weights(self, samples: u32) -> Vec<f32> {
        let (radius, kernel): (f32, fn(f32) -> f32) = match self {
            Self::Box => (0.5, |_| 1.0),
            Self::Gaussian => (1.5, |x| (-2.0 * x * x).exp()),
            Self::Mitchell => (2.0, |x| match x {
                ..1.0 => 21.0 * x.powi(3) - 36.0 * x * x + 16.0,
                _ => (x - 2.0).powi(2) * (8.0 - 7.0 * x),
            }),
        };
        let taps = samples + 2 * ((radius - 0.5) * samples as f32) as u32;
        let weights = (0..taps)
            .map(|tap| kernel((tap as f32 - (taps - 1) as f32 / 2.0).abs() / samples as f32));
        let total: f32 = weights.clone().sum();
        weights.map(|weight| weight / total).collect()
    }
}

/// The effect for one filter, with targets for one tile. Their size does not depend on the picture's.
pub struct Supersampler {
    /// Set the scene's parameters here.
    pub effect: Effect,
    context: Context,
    quad: Mesh,
    samples: u32,
    tile: i32,
    /// How many pixels beyond a tile its samples reach.
    padding: i32,
    large: Canvas,
    narrow: Canvas,
}

impl Supersampler {
    /// Takes `samples` × `samples` a pixel, in tiles of `tile` × `tile` pixels.
    pub fn new(device: &wgpu::Device, filter: Filter, samples: u32, tile: u32) -> Result<Self> {
        let weights = filter.weights(samples);
        let padding = ((weights.len() as u32 - samples) / 2).div_ceil(samples);
        let options = Options::new()
            .define("SAMPLES", samples.to_string())
            .define("TAPS", weights.len().to_string())
            .define(
                "WEIGHTS",
                weights
                    .iter()
                    .map(f32::to_string)
                    .collect::<Vec<_>>()
                    .join(", "),
            );
        Ok(Self {
            effect: Effect::new(compile_file(source("tiled-supersampling"), &options)?),
            context: Context::new(device),
            quad: Mesh::quad(device)?,
            samples,
            tile: tile as i32,
            padding: padding as i32,
            large: Canvas::new(device, [tile * samples; 2], TextureFormat::Rgba16Float)?,
            narrow: Canvas::new(
                device,
                [tile + 2 * padding, tile * samples],
                TextureFormat::Rgba16Float,
            )?,
        })
    }

    /// Adds the scene to a cleared float target, from the region's first pixel up to its end.
    pub fn add(
        &mut self,
        target: &Canvas,
        viewpoint: Viewpoint,
        region: [IVec2; 2],
        mut draw_scene: impl FnMut(&mut Recorder) -> Result<()>,
    ) -> Result<()> {
        // Pixels on the region's edge need samples from outside it.
        let (padding, tile) = (self.padding, self.tile as usize);
        let origins =
            |axis: usize| (region[0][axis] - padding..region[1][axis] + padding).step_by(tile);
        let sky = self.effect.numbers("HazeColor")?;
        for origin in origins(1).flat_map(|y| origins(0).map(move |x| ivec2(x, y))) {
            let view_projection = self.magnify(origin, target.size()) * viewpoint.view_projection;
            Viewpoint {
                view_projection,
                ..viewpoint
            }
            .apply(&mut self.effect)?;
            self.effect.set_technique("Scene")?;
            self.large.clear([sky[0], sky[1], sky[2], 1.0])?;
            self.large
                .draw_technique(&mut self.context, &mut self.effect, &mut draw_scene)?;

            let whole = [IVec2::ZERO, UVec2::from(self.narrow.size()).as_ivec2()];
            self.shrink(0, &self.narrow.clone(), ivec2(padding, 0), whole)?;
            let reached = [
                (origin - padding).max(region[0]),
                (origin + self.tile + padding).min(region[1]),
            ];
            self.shrink(1, target, origin - ivec2(padding, 0), reached)?;
        }
        Ok(())
    }

    /// From the picture's clip space to that of the tile at `origin`.
    fn magnify(&self, origin: IVec2, size: [u32; 2]) -> Mat4 {
        let (size, tile) = (UVec2::from(size).as_vec2(), self.tile as f32);
        // Direct3D 9's clip space starts at the centre of the first pixel. For the picture that is half a pixel
        // in from the edge, but for the tile only half a sample.
        let corner = origin.as_vec2() - 0.5 + 0.5 / self.samples as f32;
        let shift: Vec2 = ((size - 2.0 * corner) / tile - 1.0) * vec2(1.0, -1.0);
        placement(shift.extend(0.0), (size / tile).extend(1.0))
    }

    fn shrink(
        &mut self,
        pass: usize,
        target: &Canvas,
        origin: IVec2,
        [first, end]: [IVec2; 2],
    ) -> Result<()> {
        let source = [&self.large, &self.narrow][pass];
        self.effect.set_technique("Shrink")?;
        self.effect.set_texture("SourceMap", source.texture(0))?;
        self.effect.set("SourceSize", source.size())?;
        self.effect.set_from("TileOrigin", origin)?;
        target.draw(&mut self.context, |recorder| {
            recorder.set_viewport(
                first.as_vec2().into(),
                (end - first).as_vec2().into(),
                0.0..1.0,
            )?;
            recorder.apply(&mut self.effect, pass)?;
            self.quad.draw(recorder)
        })
    }
}
