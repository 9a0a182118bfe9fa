//! Finds out whether an attachment is an sRGB view of a plain texture, or the reverse.
//!
//! wgpu does not tell a view's format, yet a pipeline of the wrong one spoils the host's whole render pass. So
//! each format is tried in a pass of our own, which is never submitted. A browser reports faults too late for that.

use std::any::Any;
use std::sync::Weak;

use wgpu::{TextureFormat, TextureView};

use super::Targets;
use crate::error::guarded;

/// The formats of the views that were tried. A view is held weakly, since it may be a window's.
#[derive(Default)]
pub(super) struct ViewFormats(Vec<(Weak<dyn Any + Send + Sync>, TextureFormat)>);

impl ViewFormats {
    /// Gives each colour attachment its view's format, unless the host has said what that is.
    pub fn settle(&mut self, device: &wgpu::Device, mut targets: Targets) -> Targets {
        for (attachment, view) in std::mem::take(&mut targets.unsure) {
            targets = targets.with_format(attachment, self.format(device, &view));
        }
        targets
    }

    fn format(&mut self, device: &wgpu::Device, view: &TextureView) -> TextureFormat {
        let own = view.texture().format();
        let plain = own.remove_srgb_suffix();
        let twin = if own == plain {
            own.add_srgb_suffix()
        } else {
            plain
        };
        let Some(identity) = identity(view).filter(|_| twin != own) else {
            return own;
        };
        if let Some(&(_, format)) = self.0.iter().find(|(known, _)| known.ptr_eq(&identity)) {
            return format;
        }
        let format = [own, twin]
            .into_iter()
            .find(|&format| has_format(device, view, format))
            .unwrap_or(own);
        self.0.retain(|(known, _)| known.strong_count() > 0);
        self.0.push((identity, format));
        format
    }
}

#[cfg(not(target_family = "wasm"))]
fn identity(view: &TextureView) -> Option<Weak<dyn Any + Send + Sync>> {
    view.as_core()
        .map(|view| std::sync::Arc::downgrade(&view) as _)
}

#[cfg(target_family = "wasm")]
fn identity(_: &TextureView) -> Option<Weak<dyn Any + Send + Sync>> {
    None
}

/// Runs an empty render bundle on the view. It is the cheapest command that fails if the formats differ.
fn has_format(device: &wgpu::Device, view: &TextureView, format: TextureFormat) -> bool {
    let trial = || {
        let bundle = device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            color_formats: &[Some(format)],
            sample_count: view.texture().sample_count(),
            ..Default::default()
        });
        let bundle = bundle.finish(&Default::default());
        let ops = wgpu::Operations {
            store: wgpu::StoreOp::Discard,
            ..Default::default()
        };
        let color = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder
            .begin_render_pass(&descriptor)
            .execute_bundles([&bundle]);
        encoder.finish()
    };
    guarded(device, trial).is_ok()
}
