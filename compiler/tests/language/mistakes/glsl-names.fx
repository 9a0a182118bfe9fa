float4 Shade(float2 uv : TEXCOORD) : COLOR
{
    vec2 centre = 0.5;
    float wave = fract(uv.x);
    gl_FragColor = mix(0, 1, uv.y);
    return 0;
}
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
