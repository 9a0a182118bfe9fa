//! Writes a module through naga's writers, with the binding numbers that `docs/output.md` promises.

use std::error::Error;

use fxport_ir::effect::Stage;
use fxport_ir::with_deep_stack;
use fxport_opt::{Bindings, ResourceSlot};
use naga::back::{glsl, hlsl, msl, spv};
use naga::proc::BoundsCheckPolicies;
use naga::{AddressSpace, ResourceBinding};

use super::Validated;

type Written = Result<Vec<u8>, Box<dyn Error>>;

// Every loop in legal IR ends by itself, so no writer needs to bound them.

impl Validated {
    /// SPIR-V for Vulkan, as little-endian words.
    pub fn to_spirv(&self) -> Written {
        let options = spirv_options(spv::WriterFlags::ADJUST_COORDINATE_SPACE);
        with_deep_stack(|| spirv(self, &options, None))
    }

    /// One stage as SPIR-V for SDL3, which flips the viewport itself. `readers` has each texture's stage.
    ///
    /// Vulkan lets an image and a sampler of one binding read the halves of a combined descriptor.
    pub fn to_sdl3_spirv(&self, stage: Stage, readers: &[Stage]) -> Written {
        let buffers = self
            .buffers()
            .map(|(index, it)| (it, Bindings::Sdl3.buffer(stage, index.into())));
        let textures = self
            .textures()
            .zip(Bindings::Sdl3.textures(1, readers.iter().copied()));
        let slots =
            buffers.chain(textures.flat_map(|((_, pair), slots)| pair.into_iter().zip(slots)));
        let info = |ResourceSlot { group, binding }| spv::BindingInfo {
            descriptor_set: group,
            binding,
            binding_array_size: None,
            external_texture: false,
        };
        let options = spv::Options {
            binding_map: slots
                .map(|(resource, slot)| (resource, info(slot)))
                .collect(),
            ..spirv_options(spv::WriterFlags::FORCE_POINT_SIZE)
        };
        let entry = &self.module.entry_points[stage as usize];
        let pipeline = spv::PipelineOptions {
            shader_stage: entry.stage,
            entry_point: entry.name.clone(),
        };
        with_deep_stack(|| spirv(self, &options, Some(&pipeline)))
    }

    /// One stage as GLSL for OpenGL.
    pub fn to_glsl(&self, stage: Stage) -> Written {
        let options = glsl::Options {
            version: glsl::Version::Desktop(450),
            ..Default::default()
        };
        with_deep_stack(|| glsl(self, stage, options))
    }

    /// One stage as GLSL ES for WebGL 2, where points have no size unless the shader gives one.
    pub fn to_glsl_es(&self, stage: Stage) -> Written {
        let options = glsl::Options {
            version: glsl::Version::Embedded {
                version: 300,
                is_webgl: true,
            },
            writer_flags: glsl::WriterFlags::ADJUST_COORDINATE_SPACE
                | glsl::WriterFlags::FORCE_POINT_SIZE,
            ..Default::default()
        };
        with_deep_stack(|| glsl(self, stage, options))
    }

    /// Both stages as Metal Shading Language.
    pub fn to_msl(&self) -> Written {
        with_deep_stack(|| msl(self, self.textures().map(|(index, _)| index)))
    }

    /// The same for SDL3, where each stage counts its own textures. `readers` has each texture's stage.
    pub fn to_sdl3_msl(&self, readers: &[Stage]) -> Written {
        let slots = Bindings::Sdl3.textures(1, readers.iter().copied());
        with_deep_stack(|| msl(self, slots.map(|[texture, _]| texture.binding as u8)))
    }

    /// Both stages as HLSL for Direct3D 12.
    pub fn to_hlsl(&self) -> Written {
        with_deep_stack(|| hlsl(self))
    }

    fn resources(&self, space: AddressSpace) -> impl Iterator<Item = ResourceBinding> {
        let variables = self.module.global_variables.iter();
        variables
            .filter_map(move |(_, variable)| variable.binding.filter(|_| variable.space == space))
    }

    /// The number of each uniform buffer, with its binding.
    fn buffers(&self) -> impl Iterator<Item = (u8, ResourceBinding)> {
        (0..).zip(self.resources(AddressSpace::Uniform))
    }

    /// The number of each texture, with its binding and its sampler's.
    fn textures(&self) -> impl Iterator<Item = (u8, [ResourceBinding; 2])> {
        let mut handles = self.resources(AddressSpace::Handle);
        (0..).zip(std::iter::from_fn(move || {
            Some([handles.next()?, handles.next()?])
        }))
    }
}

fn spirv_options(flags: spv::WriterFlags) -> spv::Options<'static> {
    let common = spv::WriterFlags::DEBUG
        | spv::WriterFlags::LABEL_VARYINGS
        | spv::WriterFlags::CLAMP_FRAG_DEPTH;
    spv::Options {
        flags: common | flags,
        force_loop_bounding: false,
        ..Default::default()
    }
}

fn spirv(pass: &Validated, options: &spv::Options, only: Option<&spv::PipelineOptions>) -> Written {
    let words = spv::write_vec(&pass.module, &pass.info, options, only)?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn glsl(pass: &Validated, stage: Stage, mut options: glsl::Options) -> Written {
    options.binding_map.extend(
        pass.textures()
            .map(|(index, [texture, _])| (texture, index)),
    );
    options
        .binding_map
        .extend(pass.buffers().map(|(index, buffer)| (buffer, index)));
    let entry = &pass.module.entry_points[stage as usize];
    let pipeline = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let Validated { module, info } = pass.padded().map_err(|report| report.message)?;
    let mut text = String::new();
    glsl::Writer::new(
        &mut text,
        &module,
        &info,
        &options,
        &pipeline,
        BoundsCheckPolicies::default(),
    )?
    .write()?;
    Ok(text.into())
}

/// `indices` has the index that each texture and its sampler get.
fn msl(pass: &Validated, indices: impl Iterator<Item = u8>) -> Written {
    let slots = pass
        .textures()
        .zip(indices)
        .flat_map(|((_, [texture, sampler]), index)| {
            let slot = Some(msl::BindSamplerTarget::Resource(index));
            [
                (
                    texture,
                    msl::BindTarget {
                        texture: Some(index),
                        ..Default::default()
                    },
                ),
                (
                    sampler,
                    msl::BindTarget {
                        sampler: slot,
                        ..Default::default()
                    },
                ),
            ]
        });
    let buffers = pass.buffers().map(|(index, it)| {
        (
            it,
            msl::BindTarget {
                buffer: Some(index),
                ..Default::default()
            },
        )
    });
    let resources = msl::EntryPointResources {
        resources: slots.chain(buffers).collect(),
        ..Default::default()
    };
    let options = msl::Options {
        lang_version: (2, 1),
        per_entry_point_map: pass
            .module
            .entry_points
            .iter()
            .map(|entry| (entry.name.clone(), resources.clone()))
            .collect(),
        fake_missing_bindings: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (text, written) =
        msl::write_string(&pass.module, &pass.info, &options, &Default::default())?;
    written
        .entry_point_names
        .into_iter()
        .try_for_each(|name| name.map(drop))?;
    Ok(text.into())
}

fn hlsl(pass: &Validated) -> Written {
    let target = |space, register: u8| hlsl::BindTarget {
        space,
        register: register.into(),
        ..Default::default()
    };
    let registers = pass
        .textures()
        .flat_map(|(index, bindings)| bindings.map(|binding| (binding, target(0, index))));
    let buffers = pass
        .buffers()
        .map(|(index, buffer)| (buffer, target(0, index)));
    let sampler_groups = pass
        .textures()
        .map(|(_, [_, sampler])| hlsl::SamplerIndexBufferKey {
            group: sampler.group,
        });
    let options = hlsl::Options {
        binding_map: registers.chain(buffers).collect(),
        sampler_buffer_binding_map: sampler_groups.map(|group| (group, target(1, 0))).collect(),
        fake_missing_bindings: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (mut text, pipeline) = (String::new(), hlsl::PipelineOptions::default());
    let written =
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&pass.module, &pass.info, None)?;
    written
        .entry_point_names
        .into_iter()
        .try_for_each(|name| name.map(drop))?;
    Ok(text.into())
}
