//! Writes a module through naga's writers, with the binding numbers that `docs/targets.md` promises.

use std::error::Error;

use fxport_ir::effect::Stage;
use fxport_ir::with_deep_stack;
use naga::back::{glsl, hlsl, msl, spv};
use naga::proc::BoundsCheckPolicies;
use naga::{EntryPoint, ResourceBinding};

use super::Validated;

type Written = Result<Vec<u8>, Box<dyn Error>>;

const UNIFORMS: ResourceBinding = ResourceBinding { group: 0, binding: 0 };

impl Validated {
    /// SPIR-V for Vulkan, as little-endian words.
    pub fn to_spirv(&self) -> Written {
        with_deep_stack(|| spirv(self))
    }

    /// One stage as GLSL.
    pub fn to_glsl(&self, stage: Stage) -> Written {
        with_deep_stack(|| glsl(self, &self.module.entry_points[stage as usize]))
    }

    /// Both stages as Metal Shading Language.
    pub fn to_msl(&self) -> Written {
        with_deep_stack(|| msl(self))
    }

    /// Both stages as HLSL for Direct3D 12.
    pub fn to_hlsl(&self) -> Written {
        with_deep_stack(|| hlsl(self))
    }
}

/// The number of each texture, with its binding and its sampler's.
fn textures(pass: &Validated) -> impl Iterator<Item = (u8, [ResourceBinding; 2])> {
    let bindings =
        |index: u8| [0, 1].map(|part| ResourceBinding { group: 1, binding: 2 * u32::from(index) + part });
    let count =
        pass.module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::Handle).count();
    (0..).take(count / 2).map(move |index| (index, bindings(index)))
}

// Every loop in legal IR ends by itself, so no writer needs to bound them.

fn spirv(pass: &Validated) -> Written {
    let flags = spv::WriterFlags::DEBUG
        | spv::WriterFlags::LABEL_VARYINGS
        | spv::WriterFlags::ADJUST_COORDINATE_SPACE
        | spv::WriterFlags::CLAMP_FRAG_DEPTH;
    let options = spv::Options { flags, force_loop_bounding: false, ..Default::default() };
    Ok(spv::write_vec(&pass.module, &pass.info, &options, None)?
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .collect())
}

fn glsl(pass: &Validated, entry: &EntryPoint) -> Written {
    let units = textures(pass).map(|(index, [texture, _])| (texture, index));
    let options = glsl::Options {
        version: glsl::Version::Desktop(450),
        binding_map: units.chain([(UNIFORMS, 0)]).collect(),
        ..Default::default()
    };
    let pipeline =
        glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
    let Validated { module, info } = pass.padded().map_err(|report| report.message)?;
    let mut text = String::new();
    glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, BoundsCheckPolicies::default())?
        .write()?;
    Ok(text.into())
}

fn msl(pass: &Validated) -> Written {
    let slots = textures(pass).flat_map(|(index, [texture, sampler])| {
        let slot = Some(msl::BindSamplerTarget::Resource(index));
        [
            (texture, msl::BindTarget { texture: Some(index), ..Default::default() }),
            (sampler, msl::BindTarget { sampler: slot, ..Default::default() }),
        ]
    });
    let buffer = (UNIFORMS, msl::BindTarget { buffer: Some(0), ..Default::default() });
    let resources =
        msl::EntryPointResources { resources: slots.chain([buffer]).collect(), ..Default::default() };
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
    let (text, written) = msl::write_string(&pass.module, &pass.info, &options, &Default::default())?;
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text.into())
}

fn hlsl(pass: &Validated) -> Written {
    let target =
        |space, register: u8| hlsl::BindTarget { space, register: register.into(), ..Default::default() };
    let registers =
        textures(pass).flat_map(|(index, bindings)| bindings.map(|binding| (binding, target(0, index))));
    let options = hlsl::Options {
        binding_map: registers.chain([(UNIFORMS, target(0, 0))]).collect(),
        sampler_buffer_binding_map: [(hlsl::SamplerIndexBufferKey { group: 1 }, target(1, 0))].into(),
        fake_missing_bindings: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (mut text, pipeline) = (String::new(), hlsl::PipelineOptions::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&pass.module, &pass.info, None)?;
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text.into())
}
