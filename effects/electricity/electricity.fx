// A writhing arc of electricity, pinned at both ends, drawn on one quad.
// After the electricity sample of ATI's RenderMonkey.
//
// The quad spans -1 to 1 in x and z. Noise says how far the arc strays from the x axis at each x, and a
// pixel glows by how near it is to the arc.

float4x4 WorldViewProjection : WorldViewProjection;
float Time : Time;

float4 Color = float4(0, 0.49, 1, 1);
float Height = 0.44;       // The farthest that the arc strays.
float Speed = 1.86;        // How fast it writhes.
float Drift = 0.5871;      // How fast the noise slides sideways as it does.
float Branching = 0.78;    // Makes the noise differ away from the axis, which splits off loops and forks.
float Spacing = 0.01;      // Between the three places where the arc is measured.
float GlowStrength = 144;
float GlowFalloff = 0.02;  // A larger number spreads the glow.
float HazeStrength = 0.5;
float HazeFalloff = 1.68;  // The haze ends at 1 / HazeFalloff from the axis.

// Noise from 0 to 1 that tiles along all three axes.
texture NoiseVolume < string ResourceType = "3D"; >;
sampler3D Noise = sampler_state
{
    Texture = <NoiseVolume>;
    MinFilter = Linear;
    MagFilter = Linear;
    MipFilter = Linear;
    AddressU = Wrap;
    AddressV = Wrap;
    AddressW = Wrap;
};

void QuadVS(float4 position : POSITION, out float4 clipPosition : POSITION, out float2 place : TEXCOORD0)
{
    clipPosition = mul(position, WorldViewProjection);
    place = position.xz;
}

// How far a place is from the arc, measured straight across the axis.
float DistanceToArc(float x, float y)
{
    float phase = Speed * Time;
    float stray = 2 * (float)tex3D(Noise, float3(x, Drift * phase - Branching * abs(y), phase)) - 1;
    float pinned = 1 - x * x;
    return abs(y - Height * stray * pinned);
}

float4 ArcPS(float2 place : TEXCOORD0) : COLOR
{
    float x = place.x, y = place.y;

    // Taking in both neighbours keeps the arc in one piece where it is steep.
    float gap = 0.25 * DistanceToArc(x - Spacing, y)
              + 0.5  * DistanceToArc(x, y)
              + 0.25 * DistanceToArc(x + Spacing, y);

    // A tiny power is 0 at 0 and almost 1 everywhere else: a thin core with a long faint skirt.
    float glow = 1 - pow(gap, GlowFalloff);
    float haze = (1 - x * x) * (1 - HazeFalloff * abs(y));
    return (GlowStrength * glow * glow + HazeStrength * haze) * Color;
}

technique Electricity
{
    pass Arc
    {
        CullMode = None;
        VertexShader = compile vs_1_1 QuadVS();
        PixelShader = compile ps_2_0 ArcPS();
    }
}
