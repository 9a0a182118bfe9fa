float Weights[3];
float Last() { return Weights[3]; }
float Sometimes(float x) { if (x > 0) return x; }
float Forever(float x) { return Forever(x); }
float4 Shade(float2 uv : TEXCOORD) : COLOR { return Last() + Sometimes(uv.x) + Forever(uv.y); }
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
