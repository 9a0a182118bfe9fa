float Scale(float x, float by) { return x * by; }
float Pick(float2 v, float w) { return 1; }
float Pick(float w, float2 v) { return 2; }
float4 Shade(float2 uv : TEXCOORD) : COLOR
{
    Scale(uv.x);
    Pick(1.0, 2.0);
    cross(uv, uv);
    return Later(uv);
}
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
