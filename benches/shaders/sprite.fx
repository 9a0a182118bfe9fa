// A tinted sprite. Each value of the macro SHADE makes another effect.

float4x4 Transform;
float4 Color;

texture Picture;
sampler Smooth = sampler_state { Texture = <Picture>; MinFilter = Linear; MagFilter = Linear; MipFilter = Linear; };

void Place(inout float4 position : POSITION, inout float2 uv : TEXCOORD0)
{
    position = mul(position, Transform);
}

float4 Paint(float2 uv : TEXCOORD0) : COLOR
{
    return tex2D(Smooth, uv) * Color * (1 - 0.2 * SHADE);
}

technique Sprite
{
    pass
    {
        VertexShader = compile vs_2_0 Place();
        PixelShader = compile ps_2_0 Paint();
    }
}
