// A pixel shader for XNA's SpriteBatch: a pulsing halo around the sprite.

sampler Sprite : register(s0);
float Time;
float4 Halo = { 1, 0.8, 0.2, 1 };

float4 Glow(float4 tint : COLOR, float2 uv : TEXCOORD) : COLOR
{
    float near = 0, reach = 0.09 + 0.01 * sin(Time * 3);
    for (int step = 0; step < 32; step++)
        near += tex2D(Sprite, uv + sqrt(step / 32.0) * reach * float2(cos(step * 2.4), sin(step * 2.4))).a / 8;
    float4 own = tex2D(Sprite, uv) * tint;
    return lerp(float4(Halo.rgb, saturate(near)), own, own.a);
}

technique Glowing { pass { PixelShader = compile ps_3_0 Glow(); } }
