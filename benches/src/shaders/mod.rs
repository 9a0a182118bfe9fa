//! GPU time of gallery effects, against ports in WGSL that must draw the same picture.
//!
//! A port keeps its effect's method, textures and parameters. It is free to work out on the CPU whatever
//! does not vary, to unroll, to use integers and plain loads, and to leave out every guard.

mod cases;

use anyhow::{Context as _, Result};
use fxport_runtime::headless::Gpu;
use fxport_runtime::{Context, Effect, State, Texture};
use glam::Vec4;
use wgpu::BindingResource;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::direct::{self, Pipeline};
use crate::geometry::Geometry;
use crate::target::Target;
use crate::timing::{gpu_time, heading, race, report};

/// An effect with its parameters set, and the render passes of one frame.
struct Case {
    effect: Effect,
    steps: Vec<Step>,
}

/// One render pass of one draw.
struct Step {
    target: Target,
    geometry: Geometry,
    technique: &'static str,
    pass: usize,
    port: Port,
}

/// The same step in the port. Its uniforms, samplers and textures are bound in that order.
struct Port {
    entries: [&'static str; 2],
    shape: Shape,
    uniforms: Vec<Vec4>,
    samplers: Vec<wgpu::Sampler>,
    textures: Vec<Texture>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// One triangle over the whole target, in place of the step's geometry.
    Screen,
    OneSided,
    TwoSided,
}

pub fn run(gpu: &Gpu, size: [u32; 2]) -> Result<()> {
    heading(
        &format!("GPU time at {} × {}", size[0], size[1]),
        ["fxport", "direct"],
    );
    for (name, case) in cases::ALL {
        let Case { mut effect, steps } = case(gpu, size)?;
        let mut context = Context::new(gpu);
        context.states().set(State::Lighting, false)?;
        let module = direct::module(gpu, &direct::source(&format!("{name}.wgsl"))?);
        let ports: Vec<_> = steps
            .iter()
            .map(|step| step.build_port(gpu, &module))
            .collect();
        let mut frame = |side| {
            steps
                .iter()
                .zip(&ports)
                .try_for_each(|(step, port)| match side {
                    0 => step.draw(gpu, &mut context, &mut effect),
                    _ => step.draw_port(gpu, port),
                })
        };
        let output = &steps.last().context("a case has a step")?.target;
        output
            .check_same_picture(gpu, &mut frame)
            .with_context(|| format!("the port of {name} is wrong"))?;
        report(name, race(|side| gpu_time(gpu, || frame(side)))?);
    }
    Ok(())
}

impl Step {
    fn draw(&self, gpu: &Gpu, context: &mut Context, effect: &mut Effect) -> Result<()> {
        effect.set_technique(self.technique)?;
        self.target.submit(gpu, |pass, descriptor| {
            let mut recorder = context.record(pass, descriptor);
            recorder.apply(effect, self.pass)?;
            self.geometry.draw(&mut recorder)
        })
    }

    fn build_port(
        &self,
        gpu: &Gpu,
        module: &wgpu::ShaderModule,
    ) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
        let Port {
            entries,
            shape,
            ref uniforms,
            ref samplers,
            ref textures,
        } = self.port;
        let (reads_vertices, culls) = (shape != Shape::Screen, shape == Shape::OneSided);
        let pipeline = Pipeline {
            module,
            entries,
            layout: None,
            reads_vertices,
            culls,
        }
        .create(gpu, &self.target);
        let rows: Vec<_> = uniforms.iter().map(Vec4::to_array).collect();
        let buffer = gpu.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&rows),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let views: Vec<_> = textures.iter().map(direct::view).collect();
        let resources = std::iter::once(buffer.as_entire_binding())
            .chain(samplers.iter().map(BindingResource::Sampler))
            .chain(views.iter().map(BindingResource::TextureView));
        let group = direct::bind_group(gpu, &pipeline.get_bind_group_layout(0), resources);
        (pipeline, group)
    }

    fn draw_port(
        &self,
        gpu: &Gpu,
        (pipeline, group): &(wgpu::RenderPipeline, wgpu::BindGroup),
    ) -> Result<()> {
        self.target.submit(gpu, |pass, _| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            if self.port.shape == Shape::Screen {
                pass.draw(0..3, 0..1);
            } else {
                self.geometry.bind_directly(pass);
                pass.draw_indexed(0..self.geometry.index_count, 0, 0..1);
            }
            Ok(())
        })
    }
}
