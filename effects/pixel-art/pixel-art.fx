// Enlarges a small sprite with cut-out alpha: crisp with point sampling, or smeared with bilinear.
//
// Scale by whole numbers, and move the quad up and left by half a pixel. Direct3D 9 puts pixel centres on
// whole coordinates, so without that move every pixel lands between texels.

texture Sprite;

sampler Nearest = sampler_state
{
    Texture = <Sprite>;
    MinFilter = Point;
    MagFilter = Point;
    MipFilter = None;
    AddressU = Clamp;
    AddressV = Clamp;
};

sampler Bilinear = sampler_state
{
    Texture = <Sprite>;
    MinFilter = Linear;
    MagFilter = Linear;
    MipFilter = None;
    AddressU = Clamp;
    AddressV = Clamp;
};

// Each technique passes in its own sampler as it compiles this.
float4 SpritePS(float4 tint : COLOR0, float2 uv : TEXCOORD0, uniform sampler source) : COLOR
{
    return tint * tex2D(source, uv);
}

// Both techniques drop the pixels that are less than half opaque, so sprites need no sorting.
technique Crisp
{
    pass Cutout
    {
        AlphaTestEnable = true;
        AlphaFunc = GreaterEqual;
        AlphaRef = 128;
        PixelShader = compile ps_1_1 SpritePS(Nearest);
    }
}

technique Smooth
{
    pass Cutout
    {
        AlphaTestEnable = true;
        AlphaFunc = GreaterEqual;
        AlphaRef = 128;
        PixelShader = compile ps_2_0 SpritePS(Bilinear);
    }
}
