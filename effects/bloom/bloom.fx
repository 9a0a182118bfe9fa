// Makes the bright parts of a scene glow.
//
// Pass Extract draws what is brighter than the threshold into a target of the host's. Bind that target as
// BrightMap, and pass Combine adds a blurred copy of it to the scene. The smaller the target, the softer
// the glow.

float Threshold = 0.1;
float Radius = 0.01; // Of the blur, in texture coordinates.
float SceneIntensity = 1;
float SceneSaturation = 1;
float GlowIntensity = 0.4;
float GlowSaturation = 1;

// A Poisson disc: random points of the unit disc, no two closer than 0.48, and none that close to the
// centre. They cover it evenly, but in no pattern that the eye can pick out.
#define TAP_COUNT 12
float2 Taps[TAP_COUNT] =
{
    float2( 0.102, -0.515), float2( 0.020,  0.672), float2( 0.528, -0.783),
    float2( 0.622, -0.134), float2(-0.654, -0.171), float2(-0.224, -0.902),
    float2( 0.890,  0.433), float2(-0.601,  0.626), float2(-0.957,  0.229),
    float2(-0.689, -0.672), float2( 0.490,  0.865), float2( 0.413,  0.313)
};

texture SceneMap;
sampler Scene = sampler_state
{
    Texture = <SceneMap>;
    MinFilter = Linear;
    MagFilter = Linear;
    AddressU = Clamp;
    AddressV = Clamp;
};

texture BrightMap;
sampler Bright = sampler_state
{
    Texture = <BrightMap>;
    MinFilter = Linear;
    MagFilter = Linear;
    AddressU = Clamp;
    AddressV = Clamp;
};

static const float3 LumaWeights = float3(0.3, 0.59, 0.11);

// Stretches the range from Threshold to 1 over the whole range, so that the glow has no hard edge.
float4 ExtractPS(float2 uv : TEXCOORD0) : COLOR
{
    return saturate((tex2D(Scene, uv) - Threshold) / (1 - Threshold));
}

float4 Adjust(float4 color, float saturation, float intensity)
{
    return intensity * lerp(dot(color.rgb, LumaWeights), color, saturation);
}

float4 CombinePS(float2 uv : TEXCOORD0) : COLOR
{
    float4 glow = tex2D(Bright, uv);
    for (int tap = 0; tap < TAP_COUNT; tap++)
        glow += tex2D(Bright, uv + Radius * Taps[tap]);
    glow /= TAP_COUNT + 1;

    return Adjust(tex2D(Scene, uv), SceneSaturation, SceneIntensity)
         + Adjust(glow, GlowSaturation, GlowIntensity);
}

technique Bloom
{
    pass Extract
    {
        PixelShader = compile ps_2_0 ExtractPS();
    }
    pass Combine
    {
        PixelShader = compile ps_2_0 CombinePS();
    }
}
