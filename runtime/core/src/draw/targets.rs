//! What a render pass draws to. wgpu does not say, and pipelines must match it.

use std::num::NonZeroU32;

use smallvec::SmallVec;
use wgpu::TextureFormat;

/// The attachments of a render pass.
///
/// It converts from the pass's `&wgpu::RenderPassDescriptor`. A view does not tell its own mip level, nor in a
/// browser its format, so use [`with_size`](Self::with_size) and [`with_format`](Self::with_format) for one
/// that differs from its texture.
#[derive(Clone, Debug)]
#[must_use]
pub struct Targets {
    pub(super) formats: Formats,
    pub(super) size: [u32; 2],
    /// The textures that the pass writes, which its draws must not read.
    pub(super) written: SmallVec<[wgpu::Texture; 4]>,
    /// The colour attachments whose views may have another format than their textures.
    pub(super) unsure: SmallVec<[(usize, wgpu::TextureView); 4]>,
}

/// The part of [`Targets`] that a pipeline depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Formats {
    pub colors: SmallVec<[Option<TextureFormat>; 4]>,
    pub depth_stencil: Option<TextureFormat>,
    pub writes_depth: bool,
    pub writes_stencil: bool,
    pub samples: u32,
    pub multiview_mask: Option<NonZeroU32>,
    /// An attachment that was given a format, but does not exist.
    pub stray: Option<usize>,
}

impl Targets {
    /// Describes attachments by their formats alone, for warming up or where no descriptor is at hand.
    ///
    /// Without the textures, a draw that reads one of them cannot be caught.
    pub fn new(
        size: [u32; 2],
        colors: &[TextureFormat],
        depth_stencil: Option<TextureFormat>,
        samples: u32,
    ) -> Self {
        let formats = Formats {
            colors: colors.iter().copied().map(Some).collect(),
            depth_stencil,
            writes_depth: depth_stencil.is_some_and(|format| format.has_depth_aspect()),
            writes_stencil: depth_stencil.is_some_and(|format| format.has_stencil_aspect()),
            samples,
            multiview_mask: None,
            stray: None,
        };
        Self {
            formats,
            size,
            written: SmallVec::new(),
            unsure: SmallVec::new(),
        }
    }

    /// Gives the format of a colour attachment's view, such as an sRGB view of a plain texture.
    pub fn with_format(mut self, attachment: usize, format: TextureFormat) -> Self {
        self.unsure.retain(|(own, _)| *own != attachment);
        match self.formats.colors.get_mut(attachment) {
            Some(Some(own)) => *own = format,
            _ => self.formats.stray = Some(attachment),
        }
        self
    }

    /// Gives the size of the attachments' views, when they are not the top mip level.
    pub fn with_size(self, size: [u32; 2]) -> Self {
        Self { size, ..self }
    }
}

impl From<&wgpu::RenderPassDescriptor<'_>> for Targets {
    fn from(descriptor: &wgpu::RenderPassDescriptor) -> Self {
        let (colors, depth) = (
            descriptor.color_attachments,
            descriptor.depth_stencil_attachment.as_ref(),
        );
        let first = colors
            .iter()
            .flatten()
            .map(|color| color.view)
            .chain(depth.map(|depth| depth.view))
            .next();
        let first = first.map(wgpu::TextureView::texture);
        let formats = Formats {
            colors: colors
                .iter()
                .map(|color| Some(color.as_ref()?.view.texture().format()))
                .collect(),
            depth_stencil: depth.map(|depth| depth.view.texture().format()),
            writes_depth: depth.is_some_and(|depth| depth.depth_ops.is_some()),
            writes_stencil: depth.is_some_and(|depth| depth.stencil_ops.is_some()),
            samples: first.map_or(1, wgpu::Texture::sample_count),
            multiview_mask: descriptor.multiview_mask,
            stray: None,
        };
        let unsure = (0..)
            .zip(colors)
            .filter_map(|(slot, color)| Some((slot, color.as_ref()?.view.clone())));
        let colors = colors
            .iter()
            .flatten()
            .flat_map(|color| [Some(color.view), color.resolve_target]);
        let depth = depth
            .filter(|_| formats.writes_depth)
            .map(|depth| depth.view);
        Self {
            size: first.map_or([1, 1], |texture| [texture.width(), texture.height()]),
            written: colors
                .chain([depth])
                .flatten()
                .map(|view| view.texture().clone())
                .collect(),
            unsure: unsure.collect(),
            formats,
        }
    }
}

impl From<&Targets> for Targets {
    fn from(targets: &Targets) -> Self {
        targets.clone()
    }
}

impl Formats {
    /// A bit for each of Direct3D 9's four colour targets that is bound and passes the test.
    pub fn color_bits(&self, test: impl Fn(TextureFormat) -> bool) -> u8 {
        let first_four = self.colors.iter().take(4);
        first_four.rev().fold(0, |bits, format| {
            bits << 1 | u8::from(format.is_some_and(&test))
        })
    }
}
