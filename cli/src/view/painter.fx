// Draws egui's meshes. Their colours are premultiplied, and blend in gamma space.

// The window's size in egui's points.
float2 Size;
bool Smooth;
texture Image;

sampler Source = sampler_state
{
    Texture = <Image>;
    MinFilter = (Smooth ? 2 : 1);
    MagFilter = (Smooth ? 2 : 1);
    AddressU = Clamp;
    AddressV = Clamp;
};

void Place(inout float4 position : POSITION, inout float2 uv : TEXCOORD0, inout float4 color : COLOR0)
{
    position.xy = float2(2, -2) * position.xy / Size + float2(-1, 1);
}

float4 Tinted(float2 uv : TEXCOORD0, float4 color : COLOR0) : COLOR { return color * tex2D(Source, uv); }

// A window shows no alpha, so effects leave anything there.
float4 Opaque(float2 uv : TEXCOORD0) : COLOR { return float4(tex2D(Source, uv).rgb, 1); }

#define STATES(pixel) \
    CullMode = None; AlphaBlendEnable = true; SrcBlend = One; DestBlend = InvSrcAlpha; \
    VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 pixel();

technique
{
    pass Widgets { STATES(Tinted) }
    pass Picture { STATES(Opaque) }
}
