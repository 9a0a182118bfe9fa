//! The device's states: what passes set, what they leave, and what the host adds.

use fxport_runtime::values::{Blend, Compare, Cull, Fill, Fog};
use fxport_runtime::{Result, Stage, State, States};
use fxport_tests::{Bench, SIZE, assert_color, assert_near, device, effect, texture};

use crate::{BLUE, CLEAR, GREEN, RED, TINT, WHITE, draw_column, message, record};

#[test]
fn a_pass_changes_only_what_it_names() -> Result<()> {
    let mut states = States::direct3d9();
    states.set(State::CullMode, Cull::Cw)?;
    let saved = states.clone();
    let mut effect = effect("technique T { pass { ZFunc = Greater; } }");
    states.apply(&mut effect, 0)?;
    assert_eq!(
        [
            states.get(State::CullMode, 0)?,
            states.get(State::ZFunc, 0)?
        ],
        [[2.0], [5.0]]
    );
    states.set(State::ZFunc, Compare::Never)?;
    states.apply(&mut effect, 0)?;
    assert_eq!(states.get(State::ZFunc, 0)?, [5.0]);
    assert_eq!(saved.get(State::ZFunc, 0)?, [4.0]);
    Ok(())
}

#[test]
fn restored_states_draw_as_they_did() -> Result<()> {
    let mut masking = effect("technique T { pass { ColorWriteEnable = Red | Alpha; } }");
    let pixels = record(&mut Bench::new(TINT), |recorder, effect, mesh| {
        recorder.apply(effect, 0)?;
        let saved = recorder.states().clone();
        recorder.apply(&mut masking, 0)?;
        draw_column(recorder, mesh, 0)?;
        *recorder.states() = saved;
        draw_column(recorder, mesh, 1)
    })?;
    assert_eq!([pixels.at(0, 4), pixels.at(1, 4)], [RED, WHITE]);
    Ok(())
}

#[test]
fn a_vertex_shader_and_its_constants_outlast_their_effect() -> Result<()> {
    let mut bench = Bench::float(
        "float4 Gain = 2;
        float4 main(float4 value : TEXCOORD) : COLOR { return value * Gain; }
        technique T { pass { PixelShader = compile ps_2_0 main(); } }",
    );
    let mut batch = effect(
        "float4 Value;
        void main(inout float4 position : POSITION, out float4 value : TEXCOORD) { value = Value; }
        technique T { pass { VertexShader = compile vs_2_0 main(); } }",
    );
    batch.set("Value", [1.0, 2.0, 3.0, 4.0])?;
    bench.context.states().apply(&mut batch, 0)?;
    drop(batch);
    assert_near(bench.draw().center(), [2.0, 4.0, 6.0, 8.0]);
    bench.context.states().clear_shader(Stage::Vertex);
    assert_near(bench.draw().center(), [1.0, 1.0, 0.0, 2.0]);
    Ok(())
}

#[test]
fn formulas_follow_their_inputs() {
    let mut bench = Bench::new(
        "int Choice; int Mask = 15;
        float4 shade(uniform float4 color) : COLOR { return color; }
        PixelShader Shaders[] = { compile ps_2_0 shade(float4(1, 1, 0, 1)), compile ps_2_0 shade(float4(0, 0, 1, 1)) };
        technique T { pass { PixelShader = (Shaders[Choice]); ColorWriteEnable = (Mask); } }",
    );
    assert_color(bench.draw().center(), [1.0, 1.0, 0.0, 1.0]);
    assert_color(bench.set("Choice", 1).draw().center(), BLUE);
    assert_color(
        bench.set("Choice", 0).set("Mask", 10).draw().center(),
        GREEN,
    );
}

#[test]
fn the_last_setting_of_a_state_wins_over_a_formula() -> Result<()> {
    let mut states = States::direct3d9();
    states.apply(
        &mut effect("int Level = 7; technique T { pass { AlphaRef = (Level); AlphaRef = 3; } }"),
        0,
    )?;
    assert_eq!(states.get(State::AlphaRef, 0)?, [3.0]);
    Ok(())
}

#[test]
fn a_parameter_with_a_register_shares_it_with_the_constant_states() -> Result<()> {
    let mut bench = Bench::float(
        "float2x2 Pinned : register(c3) = { 1, 2, 3, 4 };
        float4 main() : COLOR { return float4(Pinned); }
        technique T { pass { PixelShader = compile ps_2_0 main(); } }",
    );
    let pixels = record(&mut bench, |recorder, effect, mesh| {
        recorder.apply(effect, 0)?;
        // A matrix takes one register a column.
        assert_eq!(
            recorder.states().get(State::PixelShaderConstantF, 3)?[..2],
            [1.0, 3.0]
        );
        recorder
            .states()
            .set_at(State::PixelShaderConstantF, 4, [8.0, 9.0, 0.0, 0.0])?;
        mesh.draw(recorder)
    })?;
    assert_near(pixels.center(), [1.0, 8.0, 3.0, 9.0]);
    bench.context.states().clear_shader(Stage::Pixel);
    assert_eq!(
        bench.context.states().get(State::PixelShaderConstantF, 3)?[..2],
        [1.0, 3.0]
    );
    Ok(())
}

#[test]
fn constant_states_feed_assembly() -> Result<()> {
    let mut bench = Bench::float(
        "float4 Value = { 1, 2, 3, 4 };
        technique T { pass { PixelShaderConstant[1] = <Value>; PixelShader = asm { ps_2_0
            mov r0, c1
            add r0, r0, c2
            mov oC0, r0
        }; } }",
    );
    bench
        .context
        .states()
        .set_at(State::PixelShaderConstantF, 2, [10.0; 4])?;
    assert_near(bench.draw().center(), [11.0, 12.0, 13.0, 14.0]);
    Ok(())
}

#[test]
fn the_sprite_batch_preset_blends_a_tinted_texture() -> Result<()> {
    let mut bench = Bench::new("technique T { pass { } }");
    *bench.context.states() = States::sprite_batch();
    bench
        .context
        .states()
        .set_texture(0, &texture(1, &[[0.5, 0.0, 0.0, 0.5]]))?;
    bench.clear = BLUE;
    assert_color(bench.draw().center(), [0.5, 0.0, 0.5, 1.0]);
    Ok(())
}

#[test]
fn the_blend_factor_changes_between_draws() -> Result<()> {
    let pixels = record(&mut Bench::new(TINT), |recorder, effect, mesh| {
        recorder.apply(effect, 0)?;
        recorder.states().set(State::AlphaBlendEnable, true)?;
        recorder.states().set(State::SrcBlend, Blend::BlendFactor)?;
        for (column, argb) in [(0, 0xFF00_FF00_u32), (1, 0xFF00_00FF)] {
            recorder.states().set(State::BlendFactor, argb)?;
            draw_column(recorder, mesh, column)?;
        }
        Ok(())
    })?;
    assert_eq!([pixels.at(0, 4), pixels.at(1, 4)], [GREEN, BLUE]);
    Ok(())
}

#[test]
fn clip_planes_cut_in_clip_space_under_a_vertex_shader() -> Result<()> {
    let mut bench = Bench::new(
        "void place(inout float4 position : POSITION) { }
        float4 shade() : COLOR { return 1; }
        technique T { pass {
            ClipPlaneEnable = ClipPlane1;
            VertexShader = compile vs_2_0 place(); PixelShader = compile ps_2_0 shade();
        } }",
    );
    bench
        .context
        .states()
        .set_at(State::ClipPlane, 1, [1.0, 0.0, 0.0, -0.1])?;
    let pixels = bench.draw();
    assert_eq!([pixels.at(4, 4), pixels.at(5, 4)], [CLEAR, WHITE]);
    Ok(())
}

#[test]
fn clip_planes_cut_in_world_space_under_fixed_function() -> Result<()> {
    let mut bench = Bench::new(TINT);
    let states = bench.context.states();
    states.set(State::ClipPlaneEnable, 1)?;
    states.set(State::ClipPlane, [1.0, 0.0, 0.0, 0.0])?;
    states.set(State::CullMode, Cull::None)?;
    states.set(
        State::ViewTransform,
        glam::Mat4::from_scale([-1.0, 1.0, 1.0].into()).to_cols_array_2d(),
    )?;
    let pixels = bench.draw();
    assert_eq!([pixels.at(1, 4), pixels.at(6, 4)], [WHITE, CLEAR]);
    Ok(())
}

#[test]
fn table_fog_goes_by_w_once_the_projection_has_perspective() -> Result<()> {
    let mut bench = Bench::new(
        "void place(inout float4 position : POSITION) { position *= 3; }
        float4 shade() : COLOR { return 1; }
        technique T { pass { VertexShader = compile vs_2_0 place(); PixelShader = compile ps_2_0 shade(); } }",
    );
    let states = bench.context.states();
    states.set(State::FogEnable, true)?;
    states.set(State::FogTableMode, Fog::Linear)?;
    states.set(State::FogEnd, 4.0)?;
    assert_color(bench.draw().center(), [0.875, 0.875, 0.875, 1.0]);
    let projection = glam::Mat4::perspective_lh(1.0, 1.0, 1.0, 10.0);
    bench
        .context
        .states()
        .set(State::ProjectionTransform, projection.to_cols_array_2d())?;
    assert_color(bench.draw().center(), [0.25, 0.25, 0.25, 1.0]);
    Ok(())
}

#[test]
fn transform_and_colour_states_take_parameters_as_shaders_do() {
    let mut bench = Bench::new(
        "float4x4 World = { 1, 0, 0, 0,  0, 1, 0, 0,  0, 0, 1, 0,  1, 0, 0, 1 }; float4 Factor = { 0, 1, 0, 1 };
        technique T { pass {
            WorldTransform[0] = <World>; TextureFactor = <Factor>; ColorOp[0] = SelectArg1; ColorArg1[0] = TFactor;
        } }",
    );
    let pixels = bench.draw();
    assert_eq!([pixels.at(2, 4), pixels.at(6, 4)], [CLEAR, GREEN]);
}

/// Draws a red plane at depth `behind`, and then a green one at depth `z` with these states.
fn planes(behind: f32, z: f32, states: &str) -> String {
    format!(
        "void place(inout float4 position : POSITION, out float4 color : COLOR, uniform float z, uniform float4 ink) {{
            position = 4 * float4(position.xy, z, 1);
            color = ink;
        }}
        technique T {{
            pass {{ VertexShader = compile vs_2_0 place({behind:?}, float4(1, 0, 0, 1)); }}
            pass {{ VertexShader = compile vs_2_0 place({z:?}, float4(0, 1, 0, 1)); {states} }}
        }}"
    )
}

#[test]
fn depth_bias_is_added_once_in_every_depth_format() -> Result<()> {
    use wgpu::TextureFormat::{Depth16Unorm, Depth24Plus, Depth24PlusStencil8, Depth32Float};
    for format in [Depth16Unorm, Depth24Plus, Depth24PlusStencil8, Depth32Float] {
        for (bias, expected) in [(0.099, GREEN), (0.101, RED)] {
            let Bench {
                mut effect,
                mut context,
                canvas,
                mesh,
                ..
            } = Bench::new(&planes(0.2, 0.1, &format!("DepthBias = {bias};")));
            let color = canvas.texture(0).raw();
            let depth = device().create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: color.size(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            let [color, depth] =
                [color, &depth].map(|texture| texture.create_view(&Default::default()));
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &color,
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                })],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &depth,
                    depth_ops: Some(wgpu::Operations {
                        load: wgpu::LoadOp::Clear(1.0),
                        ..Default::default()
                    }),
                    stencil_ops: None,
                }),
                ..Default::default()
            };
            let mut encoder = device().create_command_encoder(&Default::default());
            {
                let mut pass = encoder.begin_render_pass(&descriptor);
                let mut recorder = context.record(&mut pass, &descriptor);
                for index in effect.passes() {
                    recorder.apply(&mut effect, index)?;
                    mesh.draw(&mut recorder)?;
                }
            }
            device().queue().submit([encoder.finish()]);
            assert_eq!(
                canvas.read(0)?.center(),
                expected,
                "a bias of {bias} in {format:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn depth_bias_clips_nothing() {
    for (z, bias) in [(0.0, -0.01), (1.0, 0.01)] {
        assert_eq!(
            Bench::new(&planes(1.0, z, &format!("DepthBias = {bias};")))
                .draw()
                .center(),
            GREEN
        );
    }
    assert_eq!(
        Bench::new(&planes(1.0, -0.1, "DepthBias = -0.01;"))
            .draw()
            .center(),
        RED
    );
}

#[test]
fn wireframe_leaves_the_inside_of_triangles() -> Result<()> {
    let mut bench = Bench::new(TINT);
    bench
        .context
        .states()
        .set(State::FillMode, Fill::Wireframe)?;
    let pixels = bench.draw();
    assert_eq!([pixels.at(3, SIZE - 3), pixels.at(2, 2)], [WHITE, CLEAR]);
    Ok(())
}

#[test]
fn mistakes_name_the_state() {
    let mut states = States::direct3d9();
    assert_eq!(
        message(states.set(State::CullMode, 9)),
        "`CullMode` is of type `enum` and cannot take 9"
    );
    assert_eq!(
        message(states.set_at(State::ClipPlane, 6, RED)),
        "state `ClipPlane` has no index 6"
    );
    assert_eq!(
        message(states.set_texture(16, None)),
        "state `Texture` has no index 16"
    );
    assert_eq!(
        message(states.apply(&mut effect(TINT), 1)),
        "technique `Main` has no pass 1; it has 1"
    );
    assert_eq!(
        message(effect(TINT).set_technique("Other")),
        "the effect has no technique `Other`; it has `Main`"
    );
}
