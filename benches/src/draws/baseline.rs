//! The same draws in plain wgpu: one upload a frame, dynamic offsets, and everything else built ahead.

use anyhow::{Context as _, Result};
use fxport_runtime::headless::Gpu;
use wgpu::{BindingResource, BindingType, BufferSize, BufferUsages, ShaderStages};

use super::{EFFECTS, Scene};
use crate::direct::{self, Pipeline};

const UNIFORM_BYTES: usize = 80;

/// Which of the two is quicker depends on the driver's staging memory, so both race.
#[derive(Clone, Copy)]
pub enum Upload {
    /// Fills a vector, and has `write_buffer` copy it.
    Copied,
    /// Writes straight into staging memory.
    InPlace,
}

/// When a group changes, wgpu binds the later ones again too, so their order matters.
#[derive(Clone, Copy)]
pub struct Groups {
    uniforms: u32,
    textures: u32,
}

impl Groups {
    pub const UNIFORMS_FIRST: Self = Self {
        uniforms: 0,
        textures: 1,
    };
    pub const UNIFORMS_LAST: Self = Self {
        uniforms: 1,
        textures: 0,
    };
}

pub struct Baseline {
    groups: Groups,
    pipelines: Vec<wgpu::RenderPipeline>,
    textures: Vec<wgpu::BindGroup>,
    uniforms: wgpu::BindGroup,
    buffer: wgpu::Buffer,
    bytes: Vec<u8>,
    stride: usize,
}

impl Baseline {
    pub fn new(gpu: &Gpu, scene: &Scene, groups: Groups) -> Result<Self> {
        let stride = UNIFORM_BYTES
            .next_multiple_of(gpu.limits().min_uniform_buffer_offset_alignment as usize);
        let bytes = vec![0; stride * scene.sprites.len()];
        let buffer = gpu.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.len() as u64,
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let [uniform_layout, texture_layout] = layouts(gpu);
        let mut ordered = [Some(&texture_layout); 2];
        ordered[groups.uniforms as usize] = Some(&uniform_layout);
        let layout = gpu.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &ordered,
            ..Default::default()
        });
        let Groups { uniforms, textures } = groups;
        let source = direct::source("sprite.wgsl")?;
        let source = format!("const UNIFORMS = {uniforms}; const TEXTURES = {textures};\n{source}");
        let size = scene.target.size()[0];
        let pipeline = |index| {
            let module = &direct::module(
                gpu,
                &format!("const SHADE = {index}.0; const SIZE = {size}.0;\n{source}"),
            );
            Pipeline {
                module,
                entries: ["place", "paint"],
                layout: Some(&layout),
                reads_vertices: true,
                culls: true,
            }
            .create(gpu, &scene.target)
        };
        let sampler = direct::sampler(gpu, wgpu::FilterMode::Linear, wgpu::AddressMode::Repeat);
        let texture_group = |texture| {
            let view = direct::view(texture);
            let resources = [
                BindingResource::TextureView(&view),
                BindingResource::Sampler(&sampler),
            ];
            direct::bind_group(gpu, &texture_layout, resources)
        };
        let window = wgpu::BufferBinding {
            buffer: &buffer,
            offset: 0,
            size: BufferSize::new(UNIFORM_BYTES as u64),
        };
        Ok(Self {
            groups,
            pipelines: (0..EFFECTS).map(pipeline).collect(),
            textures: scene.textures.iter().map(texture_group).collect(),
            uniforms: direct::bind_group(gpu, &uniform_layout, [BindingResource::Buffer(window)]),
            buffer,
            bytes,
            stride,
        })
    }

    #[inline(never)]
    pub fn frame(&mut self, gpu: &Gpu, scene: &Scene, upload: Upload) -> Result<()> {
        self.upload(gpu, scene, upload)?;
        scene.target.submit(gpu, |pass, _| {
            scene.quad.bind_directly(pass);
            pass.set_pipeline(&self.pipelines[0]);
            pass.set_bind_group(self.groups.textures, &self.textures[0], &[]);
            for (sprite, offset) in scene.sprites.iter().zip((0..).step_by(self.stride)) {
                if scene.switches {
                    pass.set_pipeline(&self.pipelines[sprite.effect]);
                    pass.set_bind_group(self.groups.textures, &self.textures[sprite.texture], &[]);
                }
                pass.set_bind_group(self.groups.uniforms, &self.uniforms, &[offset]);
                pass.draw_indexed(0..6, 0, 0..1);
            }
            Ok(())
        })
    }

    fn upload(&mut self, gpu: &Gpu, scene: &Scene, upload: Upload) -> Result<()> {
        let uniforms =
            scene
                .sprites
                .iter()
                .zip((0..).step_by(self.stride))
                .map(|(sprite, start)| {
                    let [x, y, z, w] = sprite.transform;
                    (start..start + UNIFORM_BYTES, [x, y, z, w, sprite.color])
                });
        match upload {
            Upload::Copied => {
                uniforms.for_each(|(place, rows)| {
                    self.bytes[place].copy_from_slice(bytemuck::bytes_of(&rows))
                });
                gpu.queue.write_buffer(&self.buffer, 0, &self.bytes);
            }
            Upload::InPlace => {
                let size = BufferSize::new(self.buffer.size()).context("there are no sprites")?;
                let mut staging = gpu
                    .queue
                    .write_buffer_with(&self.buffer, 0, size)
                    .context("no staging memory")?;
                uniforms.for_each(|(place, rows)| {
                    staging
                        .slice(place)
                        .copy_from_slice(bytemuck::bytes_of(&rows))
                });
            }
        }
        Ok(())
    }
}

fn layouts(gpu: &Gpu) -> [wgpu::BindGroupLayout; 2] {
    let entry = |binding, visibility, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let uniforms = BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: BufferSize::new(UNIFORM_BYTES as u64),
    };
    let texture = BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let groups: [&[_]; 2] = [
        &[entry(0, ShaderStages::VERTEX_FRAGMENT, uniforms)],
        &[
            entry(0, ShaderStages::FRAGMENT, texture),
            entry(1, ShaderStages::FRAGMENT, sampler),
        ],
    ];
    groups.map(|entries| {
        gpu.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries,
        })
    })
}
