//! The host's vertices: formats, streams, instances, strips, fans and points.

use fxport_runtime::{Result, State, Stream, VertexLayout, fan_indices, vertex_format};
use fxport_tests::{Bench, Pixels, assert_near};
use wgpu::VertexFormat::{Float32, Float32x2, Float32x4};
use wgpu::{IndexFormat, PrimitiveTopology};

use crate::{CLEAR, GREEN, RED, TINT, WHITE, buffer, message, record};

/// A strip that covers clip space.
const STRIP: [[f32; 2]; 4] = [[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];

const SHOW_VALUE: &str = "
    void place(inout float4 position : POSITION, inout float4 value : TEXCOORD, float shift : TEXCOORD1) {
        position.x += shift;
    }
    float4 shade(float4 value : TEXCOORD) : COLOR { return value; }
    technique T { pass { VertexShader = compile vs_3_0 place(); PixelShader = compile ps_3_0 shade(); } }";

/// Draws [`STRIP`] once for each instance in a second stream.
fn draw_instances(stream: Stream, bytes: &[u8], count: u32) -> Result<Pixels> {
    let layout = VertexLayout::new([
        Stream::packed([("POSITION", Float32x2)]),
        stream.per_instance(),
    ])?;
    record(&mut Bench::float(SHOW_VALUE), |recorder, effect, _| {
        recorder.set_vertex_layout(&layout);
        recorder.set_topology(PrimitiveTopology::TriangleStrip);
        recorder.set_vertex_buffer(0, buffer(&STRIP).slice(..))?;
        recorder.set_vertex_buffer(1, buffer(bytes).slice(..))?;
        recorder.apply(effect, 0)?;
        recorder.draw(0..4, 0..count)
    })
}

#[test]
fn packed_declaration_types_reach_the_shader_as_floats() -> Result<()> {
    let cases: [(u8, &[u8], [f32; 4]); 8] = [
        (4, &[0, 51, 255, 102], [1.0, 0.2, 0.0, 0.4]),
        (5, &[1, 2, 3, 200], [1.0, 2.0, 3.0, 200.0]),
        (6, &[0xFE, 0xFF, 7, 0], [-2.0, 7.0, 0.0, 1.0]),
        (7, &[1, 0, 2, 0, 3, 0, 0, 0x80], [1.0, 2.0, 3.0, -32768.0]),
        (8, &[0, 51, 255, 102], [0.0, 0.2, 1.0, 0.4]),
        (9, &[0xFF, 0x7F, 0x01, 0x80], [1.0, -1.0, 0.0, 1.0]),
        (11, &[0xFF, 0xFF, 0, 0x80], [1.0, 0.5, 0.0, 1.0]),
        (15, &[0, 0x3C, 0, 0xC0], [1.0, -2.0, 0.0, 1.0]),
    ];
    for (declaration_type, bytes, expected) in cases {
        let format = vertex_format(declaration_type).expect("WebGPU has this type");
        assert_near(
            draw_instances(Stream::packed([("TEXCOORD", format)]), bytes, 1)?.center(),
            expected,
        );
    }
    Ok(())
}

#[test]
fn an_element_that_the_layout_lacks_is_zero() -> Result<()> {
    assert_near(
        draw_instances(Stream::packed([("FOG", Float32)]), &[0; 4], 1)?.center(),
        [0.0; 4],
    );
    Ok(())
}

#[test]
fn instances_take_their_own_elements() -> Result<()> {
    let stream = Stream::packed([("TEXCOORD1", Float32), ("TEXCOORD0", Float32x4)]);
    let instances: [f32; 10] = [-1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0];
    let pixels = draw_instances(stream, bytemuck::cast_slice(&instances), 2)?;
    assert_near(pixels.at(1, 4), RED);
    assert_near(pixels.at(6, 4), GREEN);
    Ok(())
}

#[test]
fn strips_take_either_index_format_or_none() -> Result<()> {
    let pixels = record(&mut Bench::new(TINT), |recorder, effect, _| {
        recorder.set_vertex_layout(&VertexLayout::packed([("POSITION", Float32x2)])?);
        recorder.set_topology(PrimitiveTopology::TriangleStrip);
        recorder.set_vertex_buffer(0, buffer(&STRIP).slice(..))?;
        recorder.apply(effect, 0)?;
        recorder.set_scissor_rect([0, 0], [1, 8]);
        recorder.set_index_buffer(buffer(&[0u16, 1, 2, 3]).slice(..), IndexFormat::Uint16)?;
        recorder.draw_indexed(0..4, 0, 0..1)?;
        recorder.set_scissor_rect([1, 0], [1, 8]);
        recorder.set_index_buffer(buffer(&[0u32, 1, 2, 3]).slice(..), IndexFormat::Uint32)?;
        recorder.draw_indexed(0..4, 0, 0..1)?;
        recorder.set_scissor_rect([2, 0], [1, 8]);
        recorder.draw(0..4, 0..1)
    })?;
    assert_eq!(
        [0, 1, 2, 3].map(|x| pixels.at(x, 4)),
        [WHITE, WHITE, WHITE, CLEAR]
    );
    Ok(())
}

#[test]
fn a_fan_keeps_its_winding() -> Result<()> {
    let pixels = record(&mut Bench::new(TINT), |recorder, effect, _| {
        recorder.set_vertex_layout(&VertexLayout::packed([("POSITION", Float32x2)])?);
        recorder.set_vertex_buffer(0, buffer(&STRIP).slice(..))?;
        recorder.set_index_buffer(
            buffer(&fan_indices([0u16, 1, 3, 2])).slice(..),
            IndexFormat::Uint16,
        )?;
        recorder.apply(effect, 0)?;
        recorder.draw_indexed(0..6, 0, 0..1)
    })?;
    assert!(pixels.values().iter().all(|&pixel| pixel == WHITE));
    Ok(())
}

#[test]
fn transformed_vertices_skip_the_vertex_shader_and_follow_the_viewport() -> Result<()> {
    let corners = [[2.0f32, 2.0], [4.0, 2.0], [2.0, 4.0], [4.0, 4.0]]
        .map(|[x, y]| [x - 0.5, y - 0.5, 0.0, 1.0]);
    let source = "float4 hide() : POSITION { return 0; } float4 shade() : COLOR { return 1; }
        technique T { pass { VertexShader = compile vs_2_0 hide(); PixelShader = compile ps_2_0 shade(); } }";
    let pixels = record(&mut Bench::new(source), |recorder, effect, _| {
        recorder.set_viewport([1.0, 1.0], [6.0, 6.0], 0.0..1.0)?;
        recorder.set_vertex_layout(&VertexLayout::packed([("POSITIONT", Float32x4)])?);
        recorder.set_topology(PrimitiveTopology::TriangleStrip);
        recorder.set_vertex_buffer(0, buffer(&corners).slice(..))?;
        recorder.apply(effect, 0)?;
        recorder.draw(0..4, 0..1)
    })?;
    assert_eq!(
        [1, 2, 3, 4].map(|at| pixels.at(at, at)),
        [CLEAR, WHITE, WHITE, CLEAR]
    );
    Ok(())
}

/// Draws the second of two points, which lies on the corner between four pixels in the middle.
fn draw_point(source: &str, indexed: bool) -> Result<Pixels> {
    record(&mut Bench::float(source), |recorder, effect, _| {
        recorder.set_vertex_layout(&VertexLayout::packed([("POSITION", Float32x2)])?);
        recorder.set_topology(PrimitiveTopology::PointList);
        recorder.set_vertex_buffer(0, buffer(&[[1.0f32, 1.0], [-0.125, 0.125]]).slice(..))?;
        recorder.set_index_buffer(buffer(&[1u32]).slice(..), IndexFormat::Uint32)?;
        recorder.apply(effect, 0)?;
        if indexed {
            recorder.draw_indexed(0..1, 0, 0..1)
        } else {
            recorder.draw(1..2, 0..1)
        }
    })
}

fn covered(pixels: &Pixels) -> usize {
    pixels
        .values()
        .iter()
        .filter(|&&pixel| pixel != CLEAR)
        .count()
}

#[test]
fn point_sprites_are_squares_with_their_own_coordinates() -> Result<()> {
    let source = "void place(inout float4 position : POSITION, out float size : PSIZE, out float2 uv : TEXCOORD) {
            size = 4; uv = 9;
        }
        float4 shade(float2 uv : TEXCOORD) : COLOR { return float4(uv, 0, 1); }
        technique T { pass {
            PointSpriteEnable = true; VertexShader = compile vs_2_0 place(); PixelShader = compile ps_2_0 shade();
        } }";
    let pixels = draw_point(source, false)?;
    assert_eq!(covered(&pixels), 16);
    assert_near(pixels.at(2, 2), [0.125, 0.125, 0.0, 1.0]);
    assert_near(pixels.at(5, 3), [0.875, 0.375, 0.0, 1.0]);
    assert!(message(draw_point(source, true)).contains("without indices"));
    Ok(())
}

#[test]
fn the_point_size_state_sizes_plain_points() -> Result<()> {
    assert_eq!(
        covered(&draw_point(
            &TINT.replace("pass {", "pass { PointSize = 2.0;"),
            false
        )?),
        4
    );
    assert_eq!(covered(&draw_point(TINT, true)?), 1);
    Ok(())
}

#[test]
fn lines_ignore_states_that_webgpu_allows_only_on_triangles() -> Result<()> {
    let pixels = record(&mut Bench::new(TINT), |recorder, effect, _| {
        recorder.set_vertex_layout(&VertexLayout::packed([("POSITION", Float32x2)])?);
        recorder.set_topology(PrimitiveTopology::LineList);
        recorder.set_vertex_buffer(0, buffer(&[[-2.0f32, 0.0], [2.0, 0.0]]).slice(..))?;
        recorder.apply(effect, 0)?;
        recorder.states().set(State::DepthBias, 0.01)?;
        recorder.draw(0..2, 0..1)
    })?;
    assert_eq!((covered(&pixels), pixels.center()), (8, WHITE));
    Ok(())
}

#[test]
fn malformed_layouts_are_refused() {
    let twice = VertexLayout::packed([("TEXCOORD", Float32), ("texcoord0", Float32)]);
    assert_eq!(message(twice), "the vertex layout has `TEXCOORD0` twice");
    let beyond = VertexLayout::new([Stream::new(8).element("NORMAL", Float32x2, 4)]);
    assert_eq!(
        message(beyond),
        "vertex element `NORMAL0` at offset 4 ends beyond its stream's stride"
    );
}
