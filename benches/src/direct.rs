//! The wgpu objects that the baselines are made of.

use std::path::Path;

use anyhow::{Context as _, Result};
use fxport_runtime::headless::Gpu;
use fxport_runtime::{Texture, TextureKind};
use glam::{Mat4, vec3};
use wgpu::{AddressMode, BindingResource, FilterMode, MipmapFilterMode};

use crate::geometry::VERTEX_BUFFER;
use crate::target::{DEPTH_FORMAT, Target};

/// Reads a file of `benches/shaders`.
pub fn source(name: &str) -> Result<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("shaders")
        .join(name);
    std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn module(gpu: &Gpu, wgsl: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    gpu.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source,
    })
}

/// What differs among the pipelines. The rest is as Direct3D 9's default states have it.
pub struct Pipeline<'a> {
    pub module: &'a wgpu::ShaderModule,
    /// The vertex and the fragment entry point.
    pub entries: [&'a str; 2],
    /// Without one, the shader's own bindings make the layout.
    pub layout: Option<&'a wgpu::PipelineLayout>,
    pub reads_vertices: bool,
    pub culls: bool,
}

impl Pipeline<'_> {
    pub fn create(&self, gpu: &Gpu, target: &Target) -> wgpu::RenderPipeline {
        gpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: self.layout,
            vertex: wgpu::VertexState {
                module: self.module,
                entry_point: Some(self.entries[0]),
                compilation_options: Default::default(),
                buffers: &[Some(VERTEX_BUFFER)][..usize::from(self.reads_vertices)],
            },
            fragment: Some(wgpu::FragmentState {
                module: self.module,
                entry_point: Some(self.entries[1]),
                compilation_options: Default::default(),
                targets: &[Some(target.texture.raw().format().into())],
            }),
            primitive: wgpu::PrimitiveState {
                front_face: wgpu::FrontFace::Cw,
                cull_mode: self.culls.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: target.has_depth().then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Binds resources to consecutive numbers from 0.
pub fn bind_group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    gpu.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

pub fn view(texture: &Texture) -> wgpu::TextureView {
    let dimension =
        (texture.kind() == TextureKind::Cube).then_some(wgpu::TextureViewDimension::Cube);
    texture.raw().create_view(&wgpu::TextureViewDescriptor {
        dimension,
        ..Default::default()
    })
}

pub fn sampler(gpu: &Gpu, filter: FilterMode, address: AddressMode) -> wgpu::Sampler {
    gpu.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address,
        address_mode_v: address,
        address_mode_w: address,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: match filter {
            FilterMode::Linear => MipmapFilterMode::Linear,
            FilterMode::Nearest => MipmapFilterMode::Nearest,
        },
        ..Default::default()
    })
}

/// Moves clip space to where Direct3D 9 has its pixel centres. A port multiplies this into its projection.
pub fn half_pixel([width, height]: [u32; 2]) -> Mat4 {
    Mat4::from_translation(vec3(1.0 / width as f32, -1.0 / height as f32, 0.0))
}
