// An old television: the first pass parts the colours, and the second bends the picture and adds lines.

sampler Screen : register(s0);
float2 ViewportSize;
float Bulge = 0.2;

float4 Fringe(float2 uv : TEXCOORD) : COLOR
{
    float2 shift = float2(3 / ViewportSize.x, 0);
    return float4(tex2D(Screen, uv + shift).r, tex2D(Screen, uv).g, tex2D(Screen, uv - shift).b, 1);
}

float4 Tube(float2 uv : TEXCOORD) : COLOR
{
    float2 place = uv * 2 - 1;
    place *= 1 + Bulge * (dot(place, place) - 0.5) / 2;
    float lines = 0.85 + 0.15 * sin(place.y * 300);
    float2 edge = saturate((1 - abs(place)) * 20);
    return float4(tex2D(Screen, place / 2 + 0.5).rgb * lines * edge.x * edge.y, 1);
}

technique Television
{
    pass { PixelShader = compile ps_2_0 Fringe(); }
    pass { PixelShader = compile ps_2_0 Tube(); }
}
