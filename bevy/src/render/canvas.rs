//! Off-screen targets, which hold colours as Direct3D 9's did: encoded, and blended that way.

use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use fxport_compiler::device::{Channels, Dimension};

use super::error::{Error, Result};
use super::pictures::Picture;

/// A canvas keeps its contents for as long as it is asked for in every frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Canvas {
    pub camera: Entity,
    pub purpose: Purpose,
    pub size: UVec2,
    pub format: TextureFormat,
    pub channels: Channels,
    pub samples: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// Materials blend in it.
    Blending,
    /// One of the pictures that a post-process hands from pass to pass.
    Screen(u8),
    /// A target that an effect declares, by its place in the chain and among the effect's targets.
    Declared(usize, usize),
    /// The copy that a pass reads in place of its own target.
    Spare,
    Depth,
}

impl Canvas {
    pub fn create(&self, device: &RenderDevice) -> Result<Picture> {
        let limit = device.limits().max_texture_dimension_2d;
        if self.size.max_element() > limit {
            return Err(Error::Unsupported(format!(
                "a target of {} pixels exceeds the GPU's {limit}",
                self.size
            )));
        }
        let readable = if self.samples == 1 {
            TextureUsages::TEXTURE_BINDING
        } else {
            TextureUsages::empty()
        };
        let texture = device.create_texture(&TextureDescriptor {
            label: Some("fxport canvas"),
            size: Extent3d {
                width: self.size.x,
                height: self.size.y,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: self.samples,
            dimension: TextureDimension::D2,
            format: self.format,
            usage: TextureUsages::RENDER_ATTACHMENT | readable,
            view_formats: &[],
        });
        Ok(Picture::new(
            device,
            texture.create_view(&default()),
            self.format,
            Dimension::D2,
            self.channels,
        ))
    }
}
