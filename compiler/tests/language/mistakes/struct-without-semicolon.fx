struct Varyings
{
    float2 uv : TEXCOORD;
}

float4 Shade(Varyings input) : COLOR { return input.uv.xyxy; }
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
