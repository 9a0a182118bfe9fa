//! A render target that both sides of a race draw to in the same way.

use anyhow::{Result, ensure};
use fxport_runtime::Texture;
use fxport_runtime::headless::{Gpu, Pixels};
use wgpu::{
    LoadOp, RenderPass, RenderPassDescriptor, StoreOp, TextureFormat, TextureUsages, TextureView,
};

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth24Plus;

#[derive(Clone)]
pub struct Target {
    pub texture: Texture,
    color: TextureView,
    depth: Option<TextureView>,
}

impl Target {
    pub fn new(gpu: &Gpu, size: [u32; 2], format: TextureFormat) -> Result<Self> {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        let color = attachment(gpu, size, format, usage);
        Ok(Self {
            texture: Texture::new(color.texture())?,
            color,
            depth: None,
        })
    }

    pub fn with_depth(self, gpu: &Gpu) -> Self {
        Self {
            depth: Some(attachment(
                gpu,
                self.size(),
                DEPTH_FORMAT,
                TextureUsages::empty(),
            )),
            ..self
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.raw().width(), self.texture.raw().height()]
    }

    pub fn has_depth(&self) -> bool {
        self.depth.is_some()
    }

    /// Clears to white, has `record` fill one render pass, and submits it.
    pub fn submit(
        &self,
        gpu: &Gpu,
        record: impl FnOnce(&mut RenderPass, &RenderPassDescriptor) -> Result<()>,
    ) -> Result<()> {
        let descriptor = RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: LoadOp::Clear(wgpu::Color::WHITE),
                    store: StoreOp::Store,
                },
            })],
            depth_stencil_attachment: self.depth.as_ref().map(|view| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(wgpu::Operations {
                        load: LoadOp::Clear(1.0),
                        store: StoreOp::Store,
                    }),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        };
        let mut encoder = gpu.create_command_encoder(&Default::default());
        record(&mut encoder.begin_render_pass(&descriptor), &descriptor)?;
        gpu.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// Fails unless two sides leave the same picture here: all but one pixel in a thousand within 2/255.
    pub fn check_same_picture(
        &self,
        gpu: &Gpu,
        mut draw: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let mut picture = |side| -> Result<_> {
            draw(side)?;
            Ok(Pixels::read(gpu, self.texture.raw())?.to_rgba8())
        };
        let (first, second) = (picture(0)?, picture(1)?);
        let (first, second) = (first.as_chunks::<4>().0, second.as_chunks::<4>().0);
        let drawn = first.iter().filter(|&pixel| pixel != &[255; 4]).count();
        ensure!(
            drawn > first.len() / 4,
            "only {drawn} of {} pixels were drawn",
            first.len()
        );
        let differ =
            |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, &b)| a.abs_diff(b) > 2);
        let different = first.iter().zip(second).filter(differ).count();
        ensure!(
            different <= first.len() / 1000,
            "the pictures differ in {different} of {} pixels",
            first.len()
        );
        Ok(())
    }
}

fn attachment(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> TextureView {
    let texture = gpu.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}
