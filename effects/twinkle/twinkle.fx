// Makes the stars of a still picture flicker.
//
// Draw the star field as a sprite, and give Flicker a new value each frame. The dark sky stays as it is,
// and the brighter a star, the more it changes.

float Flicker <
    string UIName = "Flicker";
    float UIMin = -0.5;
    float UIMax = 0.5;
> = 0;

// A sprite batch binds its texture to register 0, and sets the filters.
sampler Stars : register(s0);

static const float3 LumaWeights = float3(0.3, 0.59, 0.11);
static const float FaintStar = 0.2;
static const float BrightStar = 0.8;

float4 TwinklePS(float4 tint : COLOR0, float2 uv : TEXCOORD0) : COLOR
{
    float4 texel = tex2D(Stars, uv);
    float luma = dot(texel.rgb, LumaWeights);

    float gain = 1;
    if (luma > FaintStar)
    {
        gain += Flicker * luma / 1.5;
        if (luma > BrightStar)
            gain *= 1 + 2 * Flicker;
    }
    return texel * tint * gain;
}

technique Twinkle
{
    // With no vertex shader, the sprite's colour and texture coordinates arrive as they are.
    pass Sprite
    {
        PixelShader = compile ps_2_0 TwinklePS();
    }
}
