//! Answers a device's states with the records of a draw.
//!
//! Invariant: under states that were seen before, a draw only looks up one number and copies its uniforms.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::c_void;
use std::ptr;
use std::rc::Rc;

use fxport_compiler::device::identity::fingerprint;
use fxport_compiler::device::{DrawOptions, States};
use fxport_compiler::{Bindings, Target};

use super::program::LinkedProgram;
use super::{Pipeline, Program, Sampler, texture};
use crate::boundary::Failure;

const MAX_PROGRAMS: usize = 4096;
const MAX_DRAWS: usize = 8192;

/// All that one draw needs. Later versions may add fields at the end.
#[repr(C)]
pub struct Draw {
    /// The shaders.
    pub program: *const Program,
    /// The states that go with them into a pipeline object.
    pub pipeline: *const Pipeline,
    /// For each of the program's attributes, the position of its element in the vertex layout.
    pub elements: *const u32,
    /// The textures and samplers of both stages.
    pub samplers: *const *const Sampler,
    /// How many there are.
    pub sampler_count: usize,
    /// The content of the uniform buffer, which is the same for both stages.
    pub uniforms: *const c_void,
    /// In bytes. If it is 0, there is no buffer.
    pub uniform_size: usize,
    /// `BlendFactor`, as red, green, blue and alpha.
    pub blend_constant: [f32; 4],
    /// `StencilRef`.
    pub stencil_reference: u32,
}

/// The programs and draws that a device has met.
pub(super) struct Draws {
    language: (Target, Bindings),
    programs: HashMap<u64, Rc<LinkedProgram>>,
    prepared: HashMap<u64, Prepared>,
    uniforms: Vec<[f32; 4]>,
    samplers: Vec<*const Sampler>,
    last: Option<Draw>,
}

struct Prepared {
    program: Rc<LinkedProgram>,
    pipeline: Pipeline,
    elements: Vec<u32>,
    samplers: Vec<Sampler>,
}

impl Draws {
    pub fn new(target: Target, bindings: Bindings) -> Self {
        let (programs, prepared, uniforms, samplers, last) = Default::default();
        Self {
            language: (target, bindings),
            programs,
            prepared,
            uniforms,
            samplers,
            last,
        }
    }

    /// `key` stands for the states and the options. The records last until the next call.
    pub fn get(
        &mut self,
        key: u64,
        states: &States,
        options: &DrawOptions,
        viewport: &[f32; 4],
    ) -> Result<&Draw, Failure> {
        if !self.prepared.contains_key(&key) {
            self.prepare(key, states, options)?;
        }
        let Prepared {
            program,
            pipeline,
            elements,
            samplers,
        } = self.prepared.get_mut(&key).expect("it was just prepared");
        let model = &program.model;
        self.uniforms
            .resize(model.uniform_size / size_of::<[f32; 4]>(), [0.0; 4]);
        model.write_uniforms(
            states,
            viewport,
            bytemuck::cast_slice_mut(&mut self.uniforms),
        );
        for (record, sampler) in samplers.iter_mut().zip(&model.samplers) {
            record.texture =
                texture::pointer(states.readable_texture(sampler.slot, sampler.dimension));
        }
        self.samplers.clear();
        self.samplers.extend(samplers.iter().map(ptr::from_ref));
        Ok(self.last.insert(Draw {
            program: &program.record,
            pipeline,
            elements: elements.as_ptr(),
            samplers: self.samplers.as_ptr(),
            sampler_count: samplers.len(),
            uniforms: self.uniforms.as_ptr().cast(),
            uniform_size: model.uniform_size,
            blend_constant: states.blend_constant(),
            stencil_reference: states.stencil_reference().into(),
        }))
    }

    #[cold]
    fn prepare(&mut self, key: u64, states: &States, options: &DrawOptions) -> Result<(), Failure> {
        // Ids come from content, so the host's objects stay right when these are made again.
        if self.programs.len() >= MAX_PROGRAMS {
            self.programs.clear();
        }
        if self.prepared.len() >= MAX_DRAWS || self.programs.is_empty() {
            self.prepared.clear();
        }
        let id = fingerprint(&(states.program_key(options), self.language));
        let program = match self.programs.entry(id) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new
                .insert(LinkedProgram::new(id, states, options, self.language)?.into())
                .clone(),
        };
        let layout = options.vertex_elements.as_deref().unwrap_or_default();
        let elements = program.model.attributes.iter().map(|semantic| {
            let position = layout
                .iter()
                .position(|element| element.semantic == *semantic);
            position.expect("a program's inputs are among the layout's elements") as u32
        });
        let slots = self.language.1.textures(
            1,
            program.model.samplers.iter().map(|sampler| sampler.stage),
        );
        let samplers = program
            .model
            .samplers
            .iter()
            .zip(&program.sampler_names)
            .zip(slots);
        let prepared = Prepared {
            pipeline: Pipeline::new(states.pipeline_state(), &program.record, options),
            elements: elements.collect(),
            samplers: samplers
                .map(|((it, &name), slots)| Sampler::new(it, name, slots, states))
                .collect(),
            program,
        };
        self.prepared.insert(key, prepared);
        Ok(())
    }
}
