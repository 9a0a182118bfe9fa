// Draws a tinted picture, and then adds a glow to a smaller copy of its shape.

float4x4 Transform : WorldViewProjection;
float4 Tint = 1;
float3 Glow;

texture Picture;
sampler Blocky = sampler_state { Texture = <Picture>; MinFilter = Point; MagFilter = Point; };

// Its red says how small the copy is.
texture Sizes;
sampler Size = sampler_state { Texture = <Sizes>; };

float4 Place(float4 position : POSITION, inout float2 uv : TEXCOORD0, uniform bool shrinks) : POSITION
{
    if (shrinks) position.xy *= tex2Dlod(Size, 0).r;
    return mul(position, Transform);
}

float4 Paint(float2 uv : TEXCOORD0) : COLOR { return tex2D(Blocky, uv) * Tint; }

float4 Shine() : COLOR { return float4(Glow, 0); }

technique Plain
{
    pass { VertexShader = compile vs_3_0 Place(false); PixelShader = compile ps_3_0 Paint(); }
}

technique Glowing
{
    pass { VertexShader = compile vs_3_0 Place(false); PixelShader = compile ps_3_0 Paint(); }
    pass
    {
        VertexShader = compile vs_3_0 Place(true);
        PixelShader = compile ps_3_0 Shine();
        AlphaBlendEnable = true;
        SrcBlend = One;
        DestBlend = One;
    }
}
