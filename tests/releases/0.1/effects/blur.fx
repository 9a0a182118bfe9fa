float Radius = 1;
sampler Picture : register(s0);
float4 Blur(float2 at : TEXCOORD) : COLOR {
    return (tex2D(Picture, at - Radius / 480) + tex2D(Picture, at + Radius / 480)) / 2;
}
technique Blur { pass Only { PixelShader = compile ps_2_0 Blur(); } }
