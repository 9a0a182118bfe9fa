#include "common.fxh"

float3 Tint : COLOR < string UIName = "Tint"; > = { 1, 0.5, 0 };

float4 Paint() : COLOR
{
    return float4(Tint * STRENGTH, 1);
}

technique Main
{
    pass Paint
    {
        PixelShader = compile ps_2_0 Paint();
    }
}
