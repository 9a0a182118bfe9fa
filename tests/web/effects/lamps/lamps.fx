// Uniforms of every shape, and a shader picked from an array.

struct Lamp
{
    float3 Direction;
    float Power;
    float3 Colour;
};

float4x3 World = { 0.8, 0.2, 0, -0.2, 0.8, 0, 0, 0, 1, 0.05, 0, 0 };
Lamp Lamps[3] = { 0, 0, -1, 2, 0.5, 0.1, 0.1, 0.6, 0, -0.8, 4, 0.1, 0.5, 0.1, 0, 0.6, -0.8, 8, 0.1, 0.1, 0.5 };
bool Textured = true;
int ExtraLamps = 0;

texture Albedo;
sampler AlbedoSampler = sampler_state { Texture = <Albedo>; MinFilter = Linear; MagFilter = Linear; };

struct Surface
{
    float4 Position : POSITION;
    float2 Uv : TEXCOORD0;
    float3 Normal : TEXCOORD1;
};

Surface Place(float4 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0)
{
    Surface surface;
    surface.Position = float4(mul(position, World), 1);
    surface.Uv = uv;
    surface.Normal = mul(normal, (float3x3)World);
    return surface;
}

void Shine(Lamp lamp, float3 normal, inout float3 light)
{
    light += lamp.Colour * pow(saturate(dot(normal, lamp.Direction)), lamp.Power);
}

float4 Shade(Surface surface, uniform int count) : COLOR
{
    float3 light = 0.2;
    for (int i = 0; i < count; i++)
        Shine(Lamps[i], normalize(surface.Normal), light);
    if (Textured)
        light *= tex2D(AlbedoSampler, surface.Uv).rgb * 2;
    return float4(light, 1);
}

PixelShader Shaders[3] = { compile ps_3_0 Shade(1), compile ps_3_0 Shade(2), compile ps_3_0 Shade(3) };

technique Lit
{
    pass
    {
        VertexShader = compile vs_3_0 Place();
        PixelShader = (Shaders[ExtraLamps]);
    }
}
