// The batch's own effect: it places sprites given in pixels, and tints their textures.

float2 ViewportSize;
sampler Sprite : register(s0);

void Place(inout float4 position : POSITION, inout float4 tint : COLOR, inout float2 uv : TEXCOORD)
{
    // Direct3D 9 puts pixel centres on whole coordinates.
    position.xy = (position.xy - 0.5) / ViewportSize * float2(2, -2) + float2(-1, 1);
}

float4 Shade(float4 tint : COLOR, float2 uv : TEXCOORD) : COLOR
{
    return tex2D(Sprite, uv) * tint;
}

technique Sprites
{
    pass
    {
        VertexShader = compile vs_2_0 Place();
        PixelShader = compile ps_2_0 Shade();
    }
}
