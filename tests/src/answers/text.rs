//! Draws an effect's first pass as a host without the runtime would: from the WGSL text and the manifest.

use fxport_compiler::{CompiledEffect, TranslateOptions, translate};
use serde_json::Value as Json;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::{Outcome, Strip};
use crate::{Pixels, gpu};

/// Draws `count` pixels. Each parameter that `settings` names gets those numbers, and the others their defaults.
pub fn draw_wgsl(effect: &CompiledEffect, count: usize, settings: &[(&str, &[f32])]) -> Outcome {
    let translation =
        translate(effect, &TranslateOptions::new()).map_err(|errors| errors.to_string())?;
    let manifest: Json =
        serde_json::from_str(translation.manifest()).expect("the manifest is JSON");
    let text = translation.files()[0].text().expect("WGSL is text");
    let strip = Strip::new(count);
    let scope = gpu().push_error_scope(wgpu::ErrorFilter::Validation);
    let pipeline = pipeline(text, &manifest["programs"][0]);
    if let Some(error) = pollster::block_on(scope.pop()) {
        return Err(error.to_string());
    }
    let target = render(
        &pipeline,
        &strip,
        &manifest["programs"][0],
        &uniforms(&manifest, &strip, settings),
    );
    Ok(strip.answer(&Pixels::read(gpu(), &target).map_err(|error| error.to_string())?))
}

fn uniforms(manifest: &Json, strip: &Strip, settings: &[(&str, &[f32])]) -> Vec<f32> {
    let layout = &manifest["programs"][0]["uniforms"];
    let mut floats = vec![0.0; whole(&layout["size"]) / 4];
    let viewport = whole(&layout["states"]["Viewport"]) / 4;
    floats[viewport + 2..viewport + 4].copy_from_slice(&strip.size().map(|side| side as f32));
    for parameter in list(&manifest["parameters"]) {
        let name = parameter["name"].as_str().expect("a parameter has a name");
        let setting = settings.iter().find(|(other, _)| *other == name);
        let mut given = setting
            .into_iter()
            .flat_map(|(_, numbers)| numbers.iter().copied());
        for field in list(&parameter["fields"]) {
            let start = (whole(&layout["parameters"][name]) + whole(&field["offset"])) / 4;
            let columns = whole(&field["columns"]);
            for index in 0..whole(&field["rows"]) * columns {
                let default = field["default"][index].as_f64().unwrap_or(0.0) as f32;
                floats[start + 4 * (index / columns) + index % columns] =
                    given.next().unwrap_or(default);
            }
        }
    }
    floats
}

fn pipeline(text: &str, program: &Json) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(text.into());
    let module = &gpu().create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source,
    });
    let attribute = |entry: &Json| wgpu::VertexAttribute {
        format: wgpu::VertexFormat::Float32x4,
        offset: 0,
        shader_location: whole(&entry["shaderLocation"]) as u32,
    };
    let attributes: Vec<_> = list(&program["attributes"]).iter().map(attribute).collect();
    let step_mode = wgpu::VertexStepMode::Vertex;
    let buffer = |attributes| {
        Some(wgpu::VertexBufferLayout {
            array_stride: 16,
            step_mode,
            attributes,
        })
    };
    gpu().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: program["vertex"]["entryPoint"].as_str(),
            compilation_options: Default::default(),
            buffers: &attributes.chunks(1).map(buffer).collect::<Vec<_>>(),
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: program["fragment"]["entryPoint"].as_str(),
            compilation_options: Default::default(),
            targets: &[Some(TextureFormat::Rgba32Float.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn render(
    pipeline: &wgpu::RenderPipeline,
    strip: &Strip,
    program: &Json,
    uniforms: &[f32],
) -> wgpu::Texture {
    let buffer = |floats: &[f32], usage| {
        gpu().create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(floats),
            usage,
        })
    };
    let uniforms = buffer(uniforms, BufferUsages::UNIFORM);
    let bindings = gpu().create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: uniforms.as_entire_binding(),
        }],
    });
    let target = target(strip.size());
    let mut encoder = gpu().create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    for (slot, entry) in (0..).zip(list(&program["attributes"])) {
        let found = strip
            .attributes
            .iter()
            .find(|(semantic, _)| entry["semantic"] == *semantic);
        let (_, values) = found.expect("the strip has every attribute");
        pass.set_vertex_buffer(
            slot,
            buffer(values.as_flattened(), BufferUsages::VERTEX).slice(..),
        );
    }
    pass.draw(0..3 * strip.count as u32, 0..1);
    drop(pass);
    gpu().queue.submit([encoder.finish()]);
    target
}

fn target([width, height]: [u32; 2]) -> wgpu::Texture {
    gpu().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba32Float,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn whole(number: &Json) -> usize {
    number
        .as_u64()
        .expect("the manifest has a whole number here") as usize
}

fn list(array: &Json) -> &[Json] {
    array.as_array().expect("the manifest has a list here")
}
