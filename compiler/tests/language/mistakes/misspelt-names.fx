struct Lamp { float3 colour; };
Lamp Key;
float Exposure;
flaot4 Tint;
float4 Shade() : COLOR
{
    float gain = Exposrue;
    float3 light = Key.color * gain;
    return saturat(light.xyzz * Tint);
}
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
