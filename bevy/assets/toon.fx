// Shades in a few bands, and draws an outline from the back faces of a swollen copy.

float4x4 WorldViewProjection : WORLDVIEWPROJECTION;
float4x4 World : WORLD;
float3 LightDirection : DIRECTION < string Object = "DirectionalLight"; > = { 0, -1, 0 };
float3 Tint = 1;
float OutlineWidth = 0.03;

void Place(inout float4 position : POSITION, float3 normal : NORMAL, out float3 facing : TEXCOORD0, uniform float swell)
{
    position = mul(position + float4(normal * swell, 0), WorldViewProjection);
    facing = mul(normal, (float3x3)World);
}

float4 Bands(float3 facing : TEXCOORD0) : COLOR
{
    float light = saturate(dot(normalize(facing), -LightDirection));
    return float4(Tint * (0.4 + 0.2 * ceil(light * 3)), 1);
}

float4 Ink() : COLOR { return float4(0, 0, 0, 1); }

technique Toon
{
    pass Body { VertexShader = compile vs_2_0 Place(0); PixelShader = compile ps_2_0 Bands(); }
    pass Outline { VertexShader = compile vs_2_0 Place(OutlineWidth); PixelShader = compile ps_2_0 Ink(); CullMode = CW; }
}
