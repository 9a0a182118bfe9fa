//! One of the device model's programs as a wgpu shader module.

use std::borrow::Cow;
use std::ops::Deref;

use fxport_compiler::device;
use fxport_compiler::device::{DrawOptions, identity};
use fxport_ir::with_deep_stack;

use super::arena;
use crate::error::{Error, Result, guarded};
use crate::states::DeviceStates;

pub(super) struct Program {
    pub number: u64,
    pub module: wgpu::ShaderModule,
    interface: device::Program,
}

impl Program {
    pub fn new(
        device: &wgpu::Device,
        states: &DeviceStates,
        options: &DrawOptions,
    ) -> Result<Self> {
        let (interface, code) = states.link(options)?;
        let (label, bytes) = (&interface.label, interface.uniform_size as u64);
        Error::check_limit(
            || format!("the size in bytes of the parameters of {label}"),
            bytes,
            arena::window(device),
        )?;
        let source = wgpu::ShaderSource::Naga(Cow::Owned(device::to_naga(&code)?));
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source,
        };
        let module = guarded(device, || {
            with_deep_stack(|| device.create_shader_module(descriptor))
        })
        .map_err(|reason| {
            Error::device(format!("the device refused the shaders {label}: {reason}"))
        })?;
        Ok(Self {
            number: identity::unique(),
            module,
            interface,
        })
    }
}

impl Deref for Program {
    type Target = device::Program;

    fn deref(&self) -> &device::Program {
        &self.interface
    }
}
