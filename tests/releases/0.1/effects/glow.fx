// Reaches most keys of the manifest and of the reflection.
float4x4 Transform : WORLDVIEWPROJECTION;
float3 Tint : COLOR < string UIName = "Tint"; > = { 1, 0.5, 0 };
struct Lamp { float3 color; float range; };
shared Lamp Lamps[2];
float Amount : register(c9) = 1;
int Quality = 0;

texture Diffuse, Previous;
sampler DiffuseSampler = sampler_state { Texture = <Diffuse>; MinFilter = Linear; SRGBTexture = true; };
sampler PreviousSampler : register(s1) = sampler_state { Texture = <Previous>; };

void Place(inout float4 position : POSITION, inout float2 at : TEXCOORD) { position = mul(position, Transform); }
float4 Light(float2 at : TEXCOORD, uniform int lamp) : COLOR {
    return float4(tex2D(DiffuseSampler, at).rgb * Tint + Lamps[lamp].color, Amount);
}
float4 Brighten(float2 at : TEXCOORD) : COLOR { return tex2D(PreviousSampler, at) + float4(Tint / 64, 1); }
PixelShader Lights[2] = { compile ps_2_0 Light(0), compile ps_2_0 Light(1) };

technique Lit < string Note = "first"; > {
    pass Only {
        AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = InvSrcAlpha;
        StencilEnable = true; StencilPass = Incr;
        VertexShader = compile vs_2_0 Place();
        PixelShader = (Lights[Quality]);
    }
}
technique Fade { pass Only { PixelShader = compile ps_2_0 Brighten(); } }
