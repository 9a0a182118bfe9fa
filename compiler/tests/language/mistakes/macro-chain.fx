#define SQUARE(x) ((x) * (x).w)
#define FALLOFF(d) (1 - SQUARE(d))
float4 Shade(float2 uv : TEXCOORD) : COLOR { return FALLOFF(uv); }
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
