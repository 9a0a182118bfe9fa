// Blends in linear light, with a tint that a constant state replaces and a bias that decides the depth test.

texture Tiles;
sampler Pane = sampler_state { Texture = <Tiles>; MagFilter = Linear; SrgbTexture = true; };
float4 Tint : register(c0) = { 1, 0, 0, 1 };

float4 Shade(float2 uv : TEXCOORD0) : COLOR { return tex2D(Pane, uv * 0.3) * Tint; }

technique Glass
{
    pass Behind
    {
        PixelShader = compile ps_2_0 Shade();
    }
    pass Front
    {
        PixelShaderConstant[0] = { 0.4, 1.0, 0.8, 0.5 };
        SrgbWriteEnable = true;
        AlphaBlendEnable = true;
        SrcBlend = SrcAlpha;
        DestBlend = InvSrcAlpha;
        ZFunc = Less;
        DepthBias = -0.001;
    }
}
