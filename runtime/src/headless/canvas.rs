//! Colour targets with a depth and stencil buffer, drawn to one render pass at a time.

use fxport_compiler::State;
use fxport_compiler::device::Texture as _;
use fxport_runtime_core::{Context, Effect, Error, Recorder, Result, Targets, Texture, guarded};
use wgpu::{LoadOp, StoreOp, TextureFormat, TextureUsages};

use super::Pixels;

/// Render targets that effects can read and the host can read back. They start transparent black, with
/// depth 1 and stencil 0.
#[derive(Clone, Debug)]
pub struct Canvas {
    device: wgpu::Device,
    colors: Vec<Color>,
    depth: wgpu::Texture,
}

#[derive(Clone, Debug)]
struct Color {
    texture: Texture,
    /// What is drawn to and resolved into `texture`, when multisampling.
    samples: Option<wgpu::Texture>,
}

impl Canvas {
    /// One colour target, and a 24-bit depth buffer with 8 bits of stencil.
    pub fn new(device: &wgpu::Device, size: [u32; 2], format: TextureFormat) -> Result<Self> {
        Self::with_targets(device, size, &[format], 1)
    }

    /// Several colour targets, each with 1 or 4 samples a pixel.
    pub fn with_targets(
        device: &wgpu::Device,
        size: [u32; 2],
        formats: &[TextureFormat],
        samples: u32,
    ) -> Result<Self> {
        let limit = device.limits().max_texture_dimension_2d;
        Error::check_limit(
            || "the target's longest side".into(),
            size[0].max(size[1]).into(),
            limit.into(),
        )?;
        let create = |format, samples| target(device, size, format, samples);
        let color = |&format: &TextureFormat| {
            let texture = Texture::new(&create(format, 1)?)?;
            Ok(Color {
                texture: Texture::wrap(
                    texture.raw().clone(),
                    texture.description().channels,
                    format.add_srgb_suffix() != format,
                ),
                samples: (samples > 1).then(|| create(format, samples)).transpose()?,
            })
        };
        let colors = formats.iter().map(color).collect::<Result<_>>()?;
        let canvas = Self {
            device: device.clone(),
            colors,
            depth: create(TextureFormat::Depth24PlusStencil8, samples)?,
        };
        canvas.clear([0.0; 4])?;
        Ok(canvas)
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.depth.width(), self.depth.height()]
    }

    /// A colour target, for an effect to read.
    ///
    /// # Panics
    ///
    /// If there is no target with this index.
    pub fn texture(&self, index: usize) -> &Texture {
        &self.colors[index].texture
    }

    /// The depth buffer, as a hardware shadow map.
    pub fn shadow_map(&self) -> Result<Texture> {
        Texture::new(&self.depth)
    }

    /// Clears every colour target to `color`, depth to 1 and stencil to 0.
    pub fn clear(&self, color: [f32; 4]) -> Result<()> {
        self.submit_pass(Some(color), false, |_, _| Ok(()))
    }

    /// Has `draw` record one render pass over what the targets hold, and submits it.
    ///
    /// If `SRGBWriteEnable` is set when this is called, the pass draws to sRGB views, and so blends in linear
    /// light.
    pub fn draw(
        &self,
        context: &mut Context,
        draw: impl FnOnce(&mut Recorder) -> Result<()>,
    ) -> Result<()> {
        let srgb = context
            .states()
            .model_mut()
            .block()
            .is_set(State::SrgbWriteEnable, 0);
        self.submit_pass(None, srgb, |pass, targets| {
            draw(&mut context.record(pass, targets))
        })
    }

    /// Applies each pass of the effect's current technique in turn, and has `draw` draw with it.
    pub fn draw_technique(
        &self,
        context: &mut Context,
        effect: &mut Effect,
        mut draw: impl FnMut(&mut Recorder) -> Result<()>,
    ) -> Result<()> {
        effect.passes().try_for_each(|pass| {
            context.states().apply(effect, pass)?;
            self.draw(context, &mut draw)
        })
    }

    /// Waits for the GPU, and reads a colour target.
    ///
    /// # Panics
    ///
    /// If there is no target with this index.
    pub fn read(&self, index: usize) -> Result<Pixels> {
        Pixels::read(&self.device, self.texture(index).raw())
    }

    fn submit_pass(
        &self,
        clear: Option<[f32; 4]>,
        srgb: bool,
        record: impl FnOnce(&mut wgpu::RenderPass, Targets) -> Result<()>,
    ) -> Result<()> {
        let format = |texture: &wgpu::Texture| {
            if srgb {
                texture.format().add_srgb_suffix()
            } else {
                texture.format()
            }
        };
        let view = |texture: &wgpu::Texture| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                format: Some(format(texture)),
                ..Default::default()
            })
        };
        let submit = || {
            let views = self
                .colors
                .iter()
                .map(|color| (view(color.texture.raw()), color.samples.as_ref().map(view)));
            let (views, depth) = (views.collect::<Vec<_>>(), view(&self.depth));
            let colors: Vec<_> = views
                .iter()
                .map(|(view, samples)| Some(attachment(view, samples.as_ref(), clear)))
                .collect();
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &colors,
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &depth,
                    depth_ops: Some(operations(clear.map(|_| 1.0))),
                    stencil_ops: Some(operations(clear.map(|_| 0))),
                }),
                ..Default::default()
            };
            let formats = self
                .colors
                .iter()
                .map(|color| format(color.texture.raw()))
                .enumerate();
            let targets = formats.fold(Targets::from(&descriptor), |targets, (index, format)| {
                targets.with_format(index, format)
            });
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder.begin_render_pass(&descriptor), targets)?;
            self.device.queue().submit([encoder.finish()]);
            Ok(())
        };
        guarded(&self.device, submit).map_err(|reason| {
            Error::device(format!("the device refused a render pass: {reason}"))
        })?
    }
}

fn target(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    samples: u32,
) -> Result<wgpu::Texture> {
    let copies = if samples == 1 && format.has_color_aspect() {
        TextureUsages::COPY_SRC
    } else {
        TextureUsages::empty()
    };
    let descriptor = wgpu::TextureDescriptor {
        label: Some("fxport canvas"),
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | copies,
        view_formats: &[format.add_srgb_suffix()],
        texture_binding_view_dimension: None,
    };
    guarded(device, || device.create_texture(&descriptor)).map_err(|reason| {
        Error::target(format!(
            "cannot make a {width} × {height} {format:?} target: {reason}"
        ))
    })
}

fn attachment<'a>(
    view: &'a wgpu::TextureView,
    samples: Option<&'a wgpu::TextureView>,
    clear: Option<[f32; 4]>,
) -> wgpu::RenderPassColorAttachment<'a> {
    let clear = clear
        .map(|color| color.map(f64::from))
        .map(|[r, g, b, a]| wgpu::Color { r, g, b, a });
    wgpu::RenderPassColorAttachment {
        view: samples.unwrap_or(view),
        depth_slice: None,
        resolve_target: samples.map(|_| view),
        ops: operations(clear),
    }
}

fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: clear.map_or(LoadOp::Load, LoadOp::Clear),
        store: StoreOp::Store,
    }
}
