//! Drawing without a window: a device, targets that can be read back, and plain meshes.
//!
//! The command line, the tests and the examples draw through this. A host with its own device needs none of it.

mod canvas;
mod mesh;
mod pixels;

pub use canvas::Canvas;
use fxport_runtime_core::{Error, Result};
pub use mesh::Mesh;
pub use pixels::Pixels;
use wgpu::Features;

/// The optional features that some effects need. Request those that your adapter has.
pub const USEFUL_FEATURES: Features = Features::FLOAT32_FILTERABLE
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::TEXTURE_COMPRESSION_BC)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::POLYGON_MODE_LINE)
    .union(Features::POLYGON_MODE_POINT);

const ADVICE: &str = "install a Vulkan driver. A software one will do: on Debian or Ubuntu, `apt install \
    mesa-vulkan-drivers`; on Fedora, `dnf install mesa-vulkan-drivers`; on Arch, `pacman -S vulkan-swrast`";

/// A device with its queue, which wgpu needs kept alive. It dereferences to the device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl std::ops::Deref for Gpu {
    type Target = wgpu::Device;

    fn deref(&self) -> &wgpu::Device {
        &self.device
    }
}

/// Finds the best adapter. `WGPU_BACKEND` and `WGPU_POWER_PREF` choose among several.
pub fn adapter() -> Result<wgpu::Adapter> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err(Error::no_adapter(
            "depend on wgpu with a back end, as its default features do",
        ));
    }
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // Driver validation and the checks for indirect draws would double the start-up time.
    descriptor.flags = wgpu::InstanceFlags::empty();
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions {
        power_preference,
        ..Default::default()
    };
    pollster::block_on(wgpu::Instance::new(descriptor.with_env()).request_adapter(&options))
        .map_err(|_| Error::no_adapter(ADVICE))
}

/// Opens the best adapter, with its full limits and as many of [`USEFUL_FEATURES`] as it has.
pub fn device() -> Result<Gpu> {
    let adapter = adapter()?;
    open(
        &adapter,
        adapter.features() & USEFUL_FEATURES,
        adapter.limits(),
    )
}

/// Opens an adapter with exactly these features and limits.
pub fn open(adapter: &wgpu::Adapter, features: Features, limits: wgpu::Limits) -> Result<Gpu> {
    let descriptor = wgpu::DeviceDescriptor {
        required_features: features,
        required_limits: limits,
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    let opened = pollster::block_on(adapter.request_device(&descriptor));
    let (device, queue) = opened.map_err(|error| {
        Error::device(format!("cannot open {}: {error}", adapter.get_info().name))
    })?;
    Ok(Gpu { device, queue })
}
