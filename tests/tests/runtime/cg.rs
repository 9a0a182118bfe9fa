//! Cg programs, drawn. The expected values follow from NVIDIA's Cg reference.

use fxport_runtime::Effect;
use fxport_runtime::compiler::{Options, compile};
use fxport_tests::{Bench, SIZE, assert_near, succeed, texture};

fn bench(name: &str, source: &str, options: &Options) -> Bench {
    let effect = Effect::new(succeed(compile(name, source, options)));
    Bench::with(effect, [SIZE; 2], wgpu::TextureFormat::Rgba32Float)
}

#[test]
fn a_uniform_struct_holds_numbers_and_a_rectangle_sampler() {
    let source = "struct Input { fixed gain; samplerRECT picture; };
        float4 paint(uniform Input IN) : COL0 { return IN.gain * texRECT(IN.picture, float2(2.5, 0.5)); }";
    let mut bench = bench("paint.cg", source, &Options::new().entry("paint", "fp40"));
    let ramp = texture(4, &[[1.0; 4], [2.0; 4], [3.0; 4], [4.0; 4]]);
    bench.set("IN.gain", 0.5).set_texture("IN.picture", &ramp);
    assert_near(bench.draw().center(), [1.5; 4]);
}

#[test]
fn a_technique_blends_by_opengl_states() {
    let source = "float4 place(float4 position : ATTR0) : HPOS { return position; }
        float4 paint() : COLOR { return float4(1, 0, 0, 0.25); }
        technique Glass { pass {
            VertexProgram = compile arbvp1 place();
            FragmentProgram = compile arbfp1 paint();
            BlendEnable = true;
            BlendFunc = int2(SrcAlpha, OneMinusSrcAlpha);
        } }";
    let mut bench = bench("glass.cgfx", source, &Options::new());
    bench.clear = [0.0, 1.0, 0.0, 0.25];
    assert_near(bench.draw().center(), [0.25, 0.75, 0.0, 0.25]);
}
