//! Reads a texture back into memory.

use fxport_runtime_core::{Error, Precision, Result, guarded};
use wgpu::TextureFormat;

/// A picture in memory, row by row from the top.
#[derive(Clone, PartialEq)]
pub struct Pixels {
    size: [u32; 2],
    values: Vec<[f32; 4]>,
}

impl Pixels {
    /// Waits for the GPU, and reads the top level of a texture that has `COPY_SRC`.
    ///
    /// Its format has 8-bit or float channels. Those that it lacks read as 1, as in Direct3D 9.
    pub fn read(device: &wgpu::Device, texture: &wgpu::Texture) -> Result<Self> {
        use TextureFormat as F;
        let format = texture.format().remove_srgb_suffix();
        let precision = match format {
            F::R8Unorm | F::Rg8Unorm | F::Rgba8Unorm | F::Bgra8Unorm => Precision::Unorm8,
            F::R16Float | F::Rg16Float | F::Rgba16Float => Precision::Float16,
            F::R32Float | F::Rg32Float | F::Rgba32Float => Precision::Float32,
            _ => {
                return Err(Error::target(format!(
                    "cannot read back a {format:?} texture"
                )));
            }
        };
        let (width, channels) = (texture.width() as usize, usize::from(format.components()));
        let texel_bytes = precision.texel_bytes() / 4 * channels;
        let pitch =
            (width * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let bytes = guarded(device, || download(device, texture, pitch as u32)).flatten();
        let bytes = bytes
            .map_err(|reason| Error::device(format!("cannot read the picture back: {reason}")))?;
        let order = if format == F::Bgra8Unorm {
            [2, 1, 0, 3]
        } else {
            [0, 1, 2, 3]
        };
        let texels = bytes
            .chunks_exact(pitch)
            .flat_map(|row| row.chunks_exact(texel_bytes).take(width));
        let value = |texel| {
            order.map(|channel| {
                if channel < channels {
                    precision.decode_channel(texel, channel)
                } else {
                    1.0
                }
            })
        };
        Ok(Self {
            size: [texture.width(), texture.height()],
            values: texels.map(value).collect(),
        })
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Every pixel's red, green, blue and alpha.
    pub fn values(&self) -> &[[f32; 4]] {
        &self.values
    }

    /// One pixel.
    ///
    /// # Panics
    ///
    /// If it lies outside the picture.
    pub fn at(&self, x: u32, y: u32) -> [f32; 4] {
        assert!(
            x < self.size[0] && y < self.size[1],
            "({x}, {y}) lies outside {self:?}"
        );
        self.values[(y * self.size[0] + x) as usize]
    }

    /// The pixel in the middle.
    pub fn center(&self) -> [f32; 4] {
        self.at(self.size[0] / 2, self.size[1] / 2)
    }

    /// Every pixel as four bytes, clamped and rounded.
    pub fn to_rgba8(&self) -> Vec<u8> {
        Precision::Unorm8.encode(self.values.iter().copied())
    }
}

impl std::fmt::Debug for Pixels {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} × {} pixels", self.size[0], self.size[1])
    }
}

fn download(device: &wgpu::Device, texture: &wgpu::Texture, pitch: u32) -> Result<Vec<u8>, String> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("fxport read-back"),
        size: u64::from(pitch) * u64::from(texture.height()),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(pitch),
        rows_per_image: None,
    };
    let size = wgpu::Extent3d {
        depth_or_array_layers: 1,
        ..texture.size()
    };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout,
        },
        size,
    );
    device.queue().submit([encoder.finish()]);
    // Another thread's poll may be the one that runs the callback.
    let (sender, receiver) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |mapped| {
        drop(sender.send(mapped))
    });
    device
        .poll(wgpu::PollType::wait_indefinitely())
        .map_err(|error| error.to_string())?;
    receiver
        .recv()
        .map_err(|error| error.to_string())?
        .map_err(|error| error.to_string())?;
    Ok(buffer
        .get_mapped_range(..)
        .map_err(|error| error.to_string())?
        .to_vec())
}
