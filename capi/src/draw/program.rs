//! The records of a linked program: its two shaders and its vertex inputs.

use std::ffi::{c_char, c_void};

use fxport_compiler::device::{self, DrawOptions, FRAGMENT_ENTRY, States, VERTEX_ENTRY};
use fxport_compiler::{Bindings, Stage, Target};

use crate::boundary::Failure;
use crate::records::Storage;

/// A vertex shader and a fragment shader that fit each other. Later versions may add fields at the end.
#[repr(C)]
pub struct Program {
    /// Equal for the same code. Keep your shader objects under it.
    pub id: u64,
    /// The names of the effect's two functions, for messages.
    pub label: *const c_char,
    /// The vertex stage.
    pub vertex: *const Shader,
    /// The fragment stage.
    pub fragment: *const Shader,
    /// The semantic of each vertex input, such as "TEXCOORD0". Its position here is its location.
    pub attributes: *const *const c_char,
    /// How many there are.
    pub attribute_count: usize,
    /// A bit for each colour target that it writes.
    pub color_targets: u32,
}

/// One stage of a program. Later versions may add fields at the end.
#[repr(C)]
pub struct Shader {
    /// Text, or SPIR-V's words. It is aligned for `uint32_t`, and a NUL follows it. Both stages may share it.
    pub code: *const c_void,
    /// In bytes, without that NUL.
    pub size: usize,
    /// The function to start from.
    pub entry_point: *const c_char,
    /// How many of a draw's samplers this stage reads.
    pub sampler_count: u32,
    /// 1, or 0 if the program has no uniforms.
    pub uniform_buffer_count: u32,
    /// The bind group or descriptor set in which that buffer has binding 0.
    pub uniform_group: u32,
}

/// A [`Program`], and all that it points to.
pub(super) struct LinkedProgram {
    pub record: Program,
    pub model: device::Program,
    pub sampler_names: Vec<*const c_char>,
    _shaders: Vec<Shader>,
    _attributes: Vec<*const c_char>,
    _storage: Storage,
}

impl LinkedProgram {
    pub fn new(
        id: u64,
        states: &States,
        options: &DrawOptions,
        (target, bindings): (Target, Bindings),
    ) -> Result<Self, Failure> {
        let (model, code) = states.link(options)?;
        let (files, mut storage) = (
            device::to_target_with(&code, target, bindings)?,
            Storage::default(),
        );
        let is_glsl = matches!(target, Target::Glsl | Target::GlslEs);
        let shader = |(stage, entry_point)| {
            let file = files
                .iter()
                .find(|file| file.stage.is_none_or(|only| only == stage));
            let content = &file.expect("a program has a file for each stage").content;
            Shader {
                code: storage.content(content),
                size: content.len(),
                entry_point: storage.text(if is_glsl { "main" } else { entry_point }),
                sampler_count: model.samplers.iter().filter(|it| it.stage == stage).count() as u32,
                uniform_buffer_count: (model.uniform_size > 0).into(),
                uniform_group: bindings.buffer(stage, 0).group,
            }
        };
        let shaders = Vec::from(
            [
                (Stage::Vertex, VERTEX_ENTRY),
                (Stage::Pixel, FRAGMENT_ENTRY),
            ]
            .map(shader),
        );
        let attributes: Vec<_> = model
            .attributes
            .iter()
            .map(|it| storage.text(it.to_string()))
            .collect();
        let record = Program {
            id,
            label: storage.text(&model.label),
            vertex: &shaders[0],
            fragment: &shaders[1],
            attributes: attributes.as_ptr(),
            attribute_count: attributes.len(),
            color_targets: model.targets.into(),
        };
        let sampler_names = model
            .samplers
            .iter()
            .map(|sampler| storage.text(&sampler.name))
            .collect();
        Ok(Self {
            record,
            model,
            sampler_names,
            _shaders: shaders,
            _attributes: attributes,
            _storage: storage,
        })
    }
}
