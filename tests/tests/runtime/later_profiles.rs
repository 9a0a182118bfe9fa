//! Direct3D 9 code compiled for shader model 4 or 5, as MonoGame projects write it.

use fxport_tests::{Bench, SIZE, assert_near, effect, texture};

#[test]
fn a_plain_technique_draws_with_later_profiles() {
    for model in ["4_0", "4_1", "5_0"] {
        let source = format!(
            "Texture2D Picture : register(t0);
            sampler Reader : register(s0) = sampler_state {{ Texture = <Picture>; }};
            cbuffer Settings {{ float Gain = 0.5; }};
            struct Varyings {{ float4 position : SV_POSITION; float2 uv : TEXCOORD0; }};
            Varyings place(float4 position : SV_POSITION) {{ Varyings output = {{ position, 0.6, 0.5 }}; return output; }}
            float4 paint(Varyings input) : SV_Target0 {{
                return Gain * Picture.Sample(Reader, input.uv) + tex2D(Reader, 0.1);
            }}
            technique {{ pass {{
                VertexShader = compile vs_{model} place();
                PixelShader = compile ps_{model} paint();
            }} }}"
        );
        let mut bench = Bench::with(effect(&source), [SIZE; 2], wgpu::TextureFormat::Rgba32Float);
        bench.set_texture(
            "Picture",
            &texture(4, &[[1.0; 4], [2.0; 4], [3.0; 4], [4.0; 4]]),
        );
        assert_near(bench.draw().center(), [2.5; 4]);
    }
}
