sampler Smooth = sampler_state { MinFiltre = Linear; AddressU = Repeat; };
float4 Shade(float2 uv, uniform float gain) : COLOR { return gain; }
float4 Lost(float4 position : POSITION) : TEXCOORD { return position; }
technique
{
    pass
    {
        AlphaBlendEnabled = true;
        CullMode = Back;
        MagFilter = Point;
        PixelShader = compile ps_2_0 Shade(); } pass {
        PixelShader = compile ps_2_0 Shade(1); } pass {
        PixelShader = compile ps_6_0 Shade(1);
        VertexShader = compile vs_2_0 Lost();
    }
}
