// A sprite effect: no vertex shader, a texture bound by register, and a border that WebGPU lacks.

sampler Sprite : register(s0) = sampler_state
{
    MinFilter = Linear;
    MagFilter = Linear;
    AddressU = Border;
    AddressV = Mirror;
    BorderColor = 0xFFFF8000;
};

float Time;
float2 Waves = { 9, 0.12 };

float4 Ripple(float4 tint : COLOR0, float2 uv : TEXCOORD0) : COLOR
{
    uv += sin(uv.yx * Waves.x + Time) * Waves.y;
    return tex2D(Sprite, uv) * tint;
}

technique Ripple
{
    pass { PixelShader = compile ps_2_0 Ripple(); }
}
