// A pixel-only effect. The batch supplies the vertex shader, and the texture in register 0.

float Amount;
sampler Sprite : register(s0);

float4 Shade(float4 tint : COLOR, float2 uv : TEXCOORD) : COLOR
{
    float4 colour = tex2D(Sprite, uv) * tint;
    colour.rgb = lerp(colour.rgb, dot(colour.rgb, float3(0.3, 0.59, 0.11)), Amount);
    return colour;
}

technique Desaturate
{
    pass { PixelShader = compile ps_2_0 Shade(); }
}
