// The steps of a bloom, one technique each. None has a vertex shader: the host draws a square over the target.

float Threshold = 1;
float2 Step;
texture Source;
texture Glow;

sampler SourceSampler = sampler_state { Texture = <Source>; AddressU = Clamp; AddressV = Clamp; };
sampler GlowSampler = sampler_state { Texture = <Glow>; AddressU = Clamp; AddressV = Clamp; };

float4 Lamp(float2 uv : TEXCOORD) : COLOR
{
    return distance(uv, 0.5) < 0.1 ? float4(4, 2, 1.2, 1) : float4(0.1, 0.1, 0.2, 1);
}

float4 Extract(float2 uv : TEXCOORD) : COLOR
{
    return max(tex2D(SourceSampler, uv) - Threshold, 0);
}

float4 Blur(float2 uv : TEXCOORD) : COLOR
{
    float4 sum = 0;
    float total = 0;
    for (int tap = -12; tap <= 12; tap++)
    {
        float weight = exp(-tap * tap / 50.0);
        sum += weight * tex2D(SourceSampler, uv + tap * Step);
        total += weight;
    }
    return sum / total;
}

float4 Combine(float2 uv : TEXCOORD) : COLOR
{
    return tex2D(SourceSampler, uv) + tex2D(GlowSampler, uv);
}

technique Scene { pass { PixelShader = compile ps_3_0 Lamp(); } }
technique Bright { pass { PixelShader = compile ps_3_0 Extract(); } }
technique Blurred { pass { PixelShader = compile ps_3_0 Blur(); } }
technique Final { pass { PixelShader = compile ps_3_0 Combine(); } }
