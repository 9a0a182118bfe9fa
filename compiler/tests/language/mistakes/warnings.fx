float Near = 1, Far = Near * 100;
float4 Shade(float4 colour : COLOR) : COLOR
{
    float3 rgb = colour;
    [unrol] for (int i = 0; i < 2; i++) rgb *= rgb;
    return rgb.rgbb * Far;
}
technique10 Modern { pass { SetPixelShader(CompileShader(ps_4_0, Shade())); } }
technique Patches { pass { PatchSegments = 4; } }
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
