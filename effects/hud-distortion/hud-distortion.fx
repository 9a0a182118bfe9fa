// Shakes an interface when the player is hit: it sags, tears and splits into colour fringes.
//
// Draw the whole interface into one RGBA panel, then draw the panel as a sprite with this effect. With
// every parameter at 0 it changes nothing.

float Force = 0;        // How hard the hit was, from 0 to 1. Let it die away.
float Timer = 0;        // Milliseconds into the current shake.
float Random1 = 0;      // Two numbers from 0 to 1, new each frame.
float Random2 = 0;
float Skew = 0;         // Slants the panel as it starts up. Run it down to 0.
float Desaturation = 0; // 1 is all grey, for when the player dies.

sampler Panel : register(s0);

static const float3 LumaWeights = float3(0.3, 0.59, 0.11);

// Reads each colour from a different place, like a picture tube whose three beams have drifted apart.
float4 ReadFringed(float2 uv)
{
    float3 drift = 0.01 * Force * float3(Random1, -0.5 * (Random1 + Random2), -Force * Random2);

    float4 texel = tex2D(Panel, uv);
    texel.r = tex2D(Panel, uv + float2(drift.r, 0)).r;
    texel.g = tex2D(Panel, uv + float2(drift.g, 0)).g;
    texel.b = tex2D(Panel, uv + float2(drift.b, 0)).b;
    return texel;
}

// ps_2_0 cannot branch: the compiler works out both sides of each `if` and selects one.
float4 DistortPS(float4 tint : COLOR0, float2 uv : TEXCOORD0) : COLOR
{
    // The panel sags.
    uv.y += 0.0002 * Timer * Force * cos(uv.x);
    if (Skew > 0)
        uv.x += Skew * cos(uv.y);

    // A band of rows tears loose and lights up. Late in the shake it slides the other way.
    if (Random1 < uv.y && uv.y < Random2)
    {
        float slide = Timer * Force * Random2 / 5000;
        uv.x += Timer > 100 ? -slide : slide;
        tint *= 1 + Random2 * Force;
    }

    // A hard hit starts with a flash of false colour, and any hit ends in a flicker.
    if (Timer < 20 && Force > 0.3)
        tint.gb = float2(Random1, Random2);
    if (Timer > 50)
        tint *= 1 + Random1 * (1 + Force) / 3;

    float4 color = ReadFringed(uv);
    color.rgb = lerp(color.rgb, dot(color.rgb, LumaWeights), Desaturation);
    return color * tint;
}

technique Distort
{
    pass Sprite
    {
        PixelShader = compile ps_2_0 DistortPS();
    }
}
