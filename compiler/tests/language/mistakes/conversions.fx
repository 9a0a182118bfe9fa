texture Map;
float4 Shade(float2 uv : TEXCOORD) : COLOR
{
    float4 wide = uv;
    float3 grey = float3(0.5);
    if (uv > 0) discard;
    float2x3 odd = (float2x3)1 + (float3x2)1;
    return tex2D(Map, uv);
}
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
