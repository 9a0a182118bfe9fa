//! One of the device model's programs, and the wgpu shader modules that programs of the same code share.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use fxport_compiler::device::{DrawOptions, Unvalidated, identity};
use fxport_compiler::{Bindings, Stage, device};
use fxport_ir::{Semantic, with_stack_for};

use super::cache::Cache;
use super::{TEXTURE_GROUP, UNIFORM_GROUP, arena};
use crate::error::{Error, Result, guarded};
use crate::states::DeviceStates;

const BINDINGS: Bindings = Bindings::Groups {
    uniforms: UNIFORM_GROUP,
    textures: TEXTURE_GROUP,
};

/// Modules by their WGSL and their vertex inputs. After an edit, the passes that it left alone find theirs here.
pub(super) type Modules = Cache<(String, Vec<Semantic>), Arc<Module>>;

pub(super) struct Program {
    pub module: Arc<Module>,
    interface: device::Program,
}

pub(super) struct Module {
    pub number: u64,
    /// By [`Stage`].
    pub stages: [wgpu::ShaderModule; 2],
    /// Whether the driver needs a deep stack for it.
    pub is_deep: bool,
}

impl Program {
    pub fn new(
        device: &wgpu::Device,
        modules: &mut Modules,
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
        let code = Unvalidated::new(&code, BINDINGS);
        let key = (code.wgsl(), interface.attributes.clone());
        let module =
            modules.get_or_try_insert(key, |_| Module::new(device, label, &code).map(Arc::new))?;
        Ok(Self {
            module: module.clone(),
            interface,
        })
    }
}

impl Module {
    fn new(device: &wgpu::Device, label: &str, code: &Unvalidated) -> Result<Self> {
        let is_deep = code.nests_deeply();
        let create = |stage| {
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(label),
                source: wgpu::ShaderSource::Naga(Cow::Owned(code.naga(stage))),
            })
        };
        let stages = guarded(device, || {
            with_stack_for(is_deep, || [Stage::Vertex, Stage::Pixel].map(create))
        })
        .map_err(|reason| {
            Error::device(format!("the device refused the shaders {label}: {reason}"))
        })?;
        Ok(Self {
            number: identity::unique(),
            stages,
            is_deep,
        })
    }
}

impl Deref for Program {
    type Target = device::Program;

    fn deref(&self) -> &device::Program {
        &self.interface
    }
}
