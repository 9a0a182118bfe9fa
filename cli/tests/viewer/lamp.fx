#include "blue.fxh"

float4x4 Transform : WorldViewProjection;
float Red < float UIMin = 0; float UIMax = 0.8; > = 0.2;
bool Green < string UIName = "Add green"; > = false;

void Place(inout float4 position : POSITION, out float3 local : TEXCOORD0)
{
    local = position.xyz;
    position = mul(position, Transform);
}

float4 Lamp() : COLOR { return float4(Red, Green, BLUE, 1); }
float4 Positions(float3 local : TEXCOORD0) : COLOR { return float4(0.5 + 0.5 * local, 1); }

technique First { pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Lamp(); } }
technique Second { pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Positions(); } }
