float4 Shade(float2 uv : TEXCOORD) : COLOR
{
    float wave = sin(uv.x)
    float other = cos(uv.y);
    return float4(wave, (other, 0, 1);
}
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
