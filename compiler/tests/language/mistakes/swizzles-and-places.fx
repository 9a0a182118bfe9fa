static const float Gain = 2;
float4 Shade(float2 uv : TEXCOORD) : COLOR
{
    float3x3 basis = 0;
    uv.yy = uv.rx;
    uv.xx = 1;
    Gain *= uv.z;
    Gain = basis._44;
    Gain = 1;
    return 0;
}
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
