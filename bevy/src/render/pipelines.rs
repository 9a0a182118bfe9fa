//! Links the program that a set of states asks for, and hands its WGSL to Bevy's pipeline cache.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;

use bevy::asset::uuid::Uuid;
use bevy::mesh::{MeshVertexBufferLayoutRef, VertexBufferLayout};
use bevy::prelude::*;
use bevy::render::render_resource::binding_types::uniform_buffer_sized;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::shader::ValidateShader;
use fxport_compiler::device::identity::{self, Identity};
use fxport_compiler::device::pipeline::SamplerState;
use fxport_compiler::device::{
    self, AttributeKind, DrawOptions, FRAGMENT_ENTRY, Primitive, Program, ProgramKey,
    ProgramSampler, Semantic, States, VERTEX_ENTRY, VertexElement,
};
use fxport_compiler::{Stage, State, Target};

use super::descriptors;
use super::error::{Error, Result};
use super::pictures::{Picture, view_dimension};
use crate::mesh;

/// What a pipeline depends on in the attachments of its render pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Surface {
    pub format: TextureFormat,
    pub depth: Option<TextureFormat>,
    pub samples: u32,
    /// Whether it takes linear light, and not an effect's colours as they are.
    pub is_linear: bool,
    /// Whether the camera swaps the fronts and backs of triangles.
    pub is_mirrored: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Primitives {
    pub topology: PrimitiveTopology,
    pub index_format: Option<IndexFormat>,
}

impl Primitives {
    pub fn are_triangles(self) -> bool {
        matches!(
            self.topology,
            PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip
        )
    }

    /// Points with a size are instances of a square, which indices cannot choose.
    pub fn are_squares(self) -> bool {
        self.topology == PrimitiveTopology::PointList && self.index_format.is_none()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub fingerprint: u64,
    pub surface: Surface,
    pub layout: MeshVertexBufferLayoutRef,
    pub primitives: Primitives,
}

pub(super) struct Pipeline {
    pub id: CachedRenderPipelineId,
    pub program: Arc<Program>,
    pub texture_layout: BindGroupLayout,
    /// For each of the program's samplers, the GPU's sampler and whether `SRGBTexture` is set.
    pub samplers: Vec<(Sampler, bool)>,
    /// Whether vertex buffer 1 must hold the colour white.
    pub needs_white: bool,
}

#[derive(Default)]
pub(super) struct Pipelines {
    /// A failure is kept too, so that it is not paid for at every frame.
    pipelines: HashMap<PipelineKey, Result<Arc<Pipeline>>>,
    programs: HashMap<ProgramKey, (Arc<Program>, Handle<Shader>)>,
    samplers: HashMap<SamplerState, Sampler>,
    /// [`Identity::released`] when the caches were last swept.
    released: u64,
}

/// Group 0: a window on the frame's uniform buffer.
pub(super) fn uniform_layout() -> BindGroupLayoutDescriptor {
    let entries = BindGroupLayoutEntries::single(
        ShaderStages::VERTEX_FRAGMENT,
        uniform_buffer_sized(true, None),
    );
    BindGroupLayoutDescriptor::new("fxport uniforms", &entries)
}

impl Pipelines {
    pub fn drop_unused(&mut self) {
        if std::mem::replace(&mut self.released, Identity::released()) != self.released {
            self.pipelines
                .retain(|_, pipeline| pipeline.as_ref().is_ok_and(|own| own.program.is_alive()));
            self.programs.retain(|_, (program, _)| program.is_alive());
        }
    }

    /// `warn` hears of what will not look as it did, when the pipeline is made.
    pub fn get(
        &mut self,
        key: PipelineKey,
        states: &States<Picture>,
        device: &RenderDevice,
        cache: &mut PipelineCache,
        warn: impl FnMut(String),
    ) -> Result<Arc<Pipeline>> {
        if let Some(known) = self.pipelines.get(&key) {
            return known.clone();
        }
        let streams = streams(&key, states);
        warnings(states, &key.surface, &streams)
            .into_iter()
            .for_each(warn);
        let pipeline = self
            .create(&key, &streams, states, device, cache)
            .map(Arc::new);
        self.pipelines.insert(key, pipeline.clone());
        pipeline
    }

    fn create(
        &mut self,
        key: &PipelineKey,
        streams: &[Stream],
        states: &States<Picture>,
        device: &RenderDevice,
        cache: &mut PipelineCache,
    ) -> Result<Pipeline> {
        let (program, shader) = self.program(states, &options(key, streams), cache)?;
        check_limits(&program, &device.limits())?;
        let (state, surface, features) = (states.pipeline_state(), &key.surface, device.features());
        let entries = (0..)
            .zip(&program.samplers)
            .flat_map(|(index, sampler)| layout_entries(index, sampler, states));
        let textures = BindGroupLayoutDescriptor::new("fxport textures", &Vec::from_iter(entries));
        let target =
            descriptors::color_target(&state, surface.format, program.targets & 1 != 0, features)?;
        let id = cache.queue_render_pipeline(RenderPipelineDescriptor {
            label: Some(program.label.clone().into()),
            layout: vec![uniform_layout(), textures.clone()],
            vertex: VertexState {
                shader: shader.clone(),
                entry_point: Some(VERTEX_ENTRY.into()),
                buffers: streams
                    .iter()
                    .map(|stream| stream.layout(&program, key.primitives))
                    .collect(),
                ..default()
            },
            fragment: Some(FragmentState {
                shader,
                entry_point: Some(FRAGMENT_ENTRY.into()),
                targets: vec![Some(target)],
                ..default()
            }),
            primitive: descriptors::primitive(&state, key.primitives, surface, features)?,
            depth_stencil: surface
                .depth
                .map(|format| descriptors::depth_stencil(&state, format, key.primitives)),
            multisample: descriptors::multisample(&state, surface.samples),
            ..default()
        });
        Ok(Pipeline {
            id,
            texture_layout: cache.get_bind_group_layout(&textures),
            samplers: program
                .samplers
                .iter()
                .map(|sampler| self.sampler(sampler, states, device))
                .collect(),
            needs_white: streams.len() > 1,
            program,
        })
    }

    fn program(
        &mut self,
        states: &States<Picture>,
        options: &DrawOptions,
        cache: &mut PipelineCache,
    ) -> Result<(Arc<Program>, Handle<Shader>)> {
        let key = states.program_key(options);
        if let Some(known) = self.programs.get(&key) {
            return Ok(known.clone());
        }
        let (program, code) = states.link(options)?;
        let files = device::to_target(&code, Target::Wgsl)?;
        let (number, wgsl) = (
            identity::unique(),
            files
                .iter()
                .filter_map(|file| file.text())
                .collect::<String>(),
        );
        let mut shader = Shader::from_wgsl(wgsl, format!("fxport/{number}.wgsl"));
        // Direct3D 9 let a shader index beyond an array, so the checks that Bevy leaves out are needed.
        shader.validate_shader = ValidateShader::Enabled;
        let handle = Handle::Uuid(
            Uuid::from_u64_pair(u64::from_be_bytes(*b"fxport\0\0"), number),
            PhantomData,
        );
        cache.set_shader(handle.id(), shader);
        Ok(self
            .programs
            .entry(key)
            .or_insert((Arc::new(program), handle))
            .clone())
    }

    /// Direct3D 9 cards too took the nearest texel of a format that they could not filter.
    fn sampler(
        &mut self,
        sampler: &ProgramSampler,
        states: &States<Picture>,
        device: &RenderDevice,
    ) -> (Sampler, bool) {
        let state = states.sampler_state(sampler.slot);
        let state = if is_filterable(sampler, states) {
            state
        } else {
            state.unfiltered()
        };
        let made = self
            .samplers
            .entry(state)
            .or_insert_with(|| device.create_sampler(&descriptors::sampler(state)));
        (
            made.clone(),
            states.block().is_set(State::SrgbTexture, sampler.slot),
        )
    }
}

/// What one vertex buffer holds.
struct Stream {
    stride: u64,
    elements: Vec<(Semantic, VertexAttribute)>,
}

/// A mesh without colours is white in Bevy, as it was under fixed function. A vertex shader gets a stream for that.
fn streams(key: &PipelineKey, states: &States<Picture>) -> Vec<Stream> {
    let own = Stream {
        stride: key.layout.0.layout().array_stride,
        elements: mesh::elements(&key.layout.0),
    };
    let color = Semantic::parse("COLOR");
    if own.find(&color).is_some() || !vertex_inputs(states).any(|input| *input == color) {
        return vec![own];
    }
    let white = VertexAttribute {
        format: VertexFormat::Float32x4,
        offset: 0,
        shader_location: 0,
    };
    vec![
        own,
        Stream {
            stride: 0,
            elements: vec![(color, white)],
        },
    ]
}

fn vertex_inputs(states: &States<Picture>) -> impl Iterator<Item = &Semantic> {
    states
        .shader(Stage::Vertex)
        .into_iter()
        .flat_map(|shader| &shader.source().shader.inputs)
        .map(|input| &input.semantic)
}

impl Stream {
    fn find(&self, semantic: &Semantic) -> Option<VertexAttribute> {
        self.elements
            .iter()
            .find(|(own, _)| own == semantic)
            .map(|&(_, attribute)| attribute)
    }

    fn layout(&self, program: &Program, primitives: Primitives) -> VertexBufferLayout {
        let attribute = |(shader_location, input)| {
            Some(VertexAttribute {
                shader_location,
                ..self.find(input)?
            })
        };
        VertexBufferLayout {
            array_stride: self.stride,
            step_mode: if primitives.are_squares() {
                VertexStepMode::Instance
            } else {
                VertexStepMode::Vertex
            },
            attributes: (0..)
                .zip(&program.attributes)
                .filter_map(attribute)
                .collect(),
        }
    }
}

fn options(key: &PipelineKey, streams: &[Stream]) -> DrawOptions {
    let mut options = DrawOptions::default();
    let elements = streams.iter().flat_map(|stream| &stream.elements);
    options.vertex_elements = Some(
        elements
            .filter_map(|(semantic, attribute)| element(semantic, attribute.format))
            .collect(),
    );
    options.primitive = match key.primitives {
        primitives if primitives.are_triangles() => Primitive::Triangles,
        primitives if primitives.are_squares() => Primitive::Squares,
        _ => Primitive::Thin,
    };
    options.color_targets = Some(1);
    options.linear_targets = key.surface.is_linear.into();
    options.depth_target = key.surface.depth.is_some();
    options.reversed_depth = true;
    options.unroll = true;
    options
}

/// Absent for 64-bit floats, which effects cannot read.
fn element(semantic: &Semantic, format: VertexFormat) -> Option<VertexElement> {
    // The format's name is the only place that says both things.
    let name = format!("{format:?}");
    let kind = match &name[..4] {
        "Uint" => AttributeKind::Uint,
        "Sint" => AttributeKind::Sint,
        _ => AttributeKind::Float,
    };
    let components = match name.split_once('x') {
        Some((_, count)) => count[..1].parse().ok()?,
        None if format == VertexFormat::Unorm10_10_10_2 => 4,
        None => 1,
    };
    (!name.starts_with("Float64")).then(|| VertexElement {
        semantic: semantic.clone(),
        kind,
        components,
    })
}

fn is_filterable(sampler: &ProgramSampler, states: &States<Picture>) -> bool {
    states
        .readable_texture(sampler.slot, sampler.dimension)
        .is_none_or(|picture| picture.is_filterable)
}

fn layout_entries(
    index: u32,
    sampler: &ProgramSampler,
    states: &States<Picture>,
) -> [BindGroupLayoutEntry; 2] {
    let visibility = if sampler.stage == Stage::Vertex {
        ShaderStages::VERTEX
    } else {
        ShaderStages::FRAGMENT
    };
    let filterable = is_filterable(sampler, states);
    let texture = BindingType::Texture {
        sample_type: TextureSampleType::Float { filterable },
        view_dimension: view_dimension(sampler.dimension),
        multisampled: false,
    };
    let sampler = BindingType::Sampler(if filterable {
        SamplerBindingType::Filtering
    } else {
        SamplerBindingType::NonFiltering
    });
    [(2 * index, texture), (2 * index + 1, sampler)].map(|(binding, ty)| BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    })
}

/// The limits that an effect can exceed within Direct3D 9's own.
fn check_limits(program: &Program, limits: &WgpuLimits) -> Result<()> {
    let samplers = |stage| {
        program
            .samplers
            .iter()
            .filter(|sampler| sampler.stage == stage)
            .count()
    };
    let sampler_limit = limits
        .max_samplers_per_shader_stage
        .min(limits.max_sampled_textures_per_shader_stage);
    let needs = [
        (
            "bytes of parameters",
            program.uniform_size,
            limits.max_uniform_buffer_binding_size,
        ),
        (
            "vertex inputs",
            program.attributes.len(),
            limits.max_vertex_attributes.into(),
        ),
        (
            "samplers in one stage",
            samplers(Stage::Vertex).max(samplers(Stage::Pixel)),
            sampler_limit.into(),
        ),
    ];
    needs
        .into_iter()
        .find(|&(_, needed, limit)| needed as u64 > limit)
        .map_or(Ok(()), |(what, needed, limit)| {
            Err(Error::Unsupported(format!(
                "{} need {needed} {what}, and this GPU allows {limit}",
                program.label
            )))
        })
}

fn warnings(states: &States<Picture>, surface: &Surface, streams: &[Stream]) -> Vec<String> {
    let missing = vertex_inputs(states)
        .filter(|input| streams.iter().all(|stream| stream.find(input).is_none()));
    let mut warnings = Vec::from_iter(
        missing.map(|input| format!("the mesh has no `{input}`, so that reads as zero")),
    );
    if states.pipeline_state().stencil.is_some()
        && !surface
            .depth
            .is_some_and(|format| format.has_stencil_aspect())
    {
        warnings.push(
            "Bevy's cameras have no stencil buffer, so `StencilEnable` has no effect on a material"
                .into(),
        );
    }
    warnings
}
