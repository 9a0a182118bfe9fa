// A blast of sprites that bends the picture behind it.
//
// 1. Draw Backdrop and then Sprites into SceneMap.
// 2. Draw the same sprites with Distortion into DistortionMap, an A16B16G16R16F target cleared to 0.
// 3. Draw Composite to the screen.

float2 TargetSize : VIEWPORTPIXELSIZE;
float Strength = 0.02;

// Where each cell starts along the strip, and its width: smoke, lightning and debris. A particle names a cell
// rather than a texture, so that one draw can hold every kind.
float2 Cells[3] = { { 0, 0.25 }, { 0.25, 0.25 }, { 0.5, 0.5 } };

#define SAMPLER(name, map) \
    texture map; \
    sampler2D name = sampler_state { \
        Texture = <map>; MinFilter = Linear; MagFilter = Linear; MipFilter = None; \
        AddressU = Clamp; AddressV = Clamp; \
    }

SAMPLER(Strip, StripMap);
SAMPLER(Picture, BackdropMap);
SAMPLER(Scene, SceneMap);
SAMPLER(Offsets, DistortionMap);

// Positions run from -1 at the bottom of the screen to 1 at the top, in square units.
struct Corner
{
    float2 position : POSITION;
    float4 sprite : TEXCOORD0;   // The coordinates within the cell, the cell, and the life left from 1 to 0.
    float2 outward : TEXCOORD1;  // From the centre of the blast.
    float4 tint : COLOR0;
};

struct Sprite
{
    float2 uv : TEXCOORD0;
    float2 outward : TEXCOORD1;
    float life : TEXCOORD2;
    float4 tint : COLOR0;
};

float4 SpriteVertex(Corner corner, out Sprite sprite) : POSITION
{
    float2 cell = Cells[corner.sprite.z];
    sprite.uv = float2(cell.x + cell.y * corner.sprite.x, corner.sprite.y);
    sprite.outward = corner.outward * float2(1, -1);
    sprite.life = corner.sprite.w;
    sprite.tint = corner.tint;
    return float4(corner.position.x * TargetSize.y / TargetSize.x, corner.position.y, 0, 1);
}

float4 ColorPixel(Sprite sprite) : COLOR
{
    return tex2D(Strip, sprite.uv) * sprite.tint * float4(1, 1, 1, sprite.life);
}

float4 DistortionPixel(Sprite sprite) : COLOR
{
    float2 direction = sprite.outward / max(length(sprite.outward), 0.001);
    return float4(direction * tex2D(Strip, sprite.uv).a * sprite.life, 0, 0);
}

// Direct3D 9 puts pixel centres on whole coordinates; half a pixel lines them up with the texels.
float4 QuadVertex(float2 corner : POSITION, out float2 uv : TEXCOORD0) : POSITION
{
    uv = corner * float2(0.5, -0.5) + 0.5;
    return float4(corner + float2(-1, 1) / TargetSize, 0, 1);
}

float4 BackdropPixel(float2 uv : TEXCOORD0) : COLOR
{
    return tex2D(Picture, uv);
}

float4 CompositePixel(float2 uv : TEXCOORD0) : COLOR
{
    return float4(tex2D(Scene, uv + Strength * tex2D(Offsets, uv).rg).rgb, 1);
}

#define SHADERS(vertex, pixel) \
    ZEnable = false; CullMode = None; \
    VertexShader = compile vs_2_0 vertex(); PixelShader = compile ps_2_0 pixel()

technique Backdrop
{
    pass { AlphaBlendEnable = false; SHADERS(QuadVertex, BackdropPixel); }
}

// Smoke hides what is behind it. The flash, lightning and debris add light.
technique Sprites
{
    pass Smoke
    {
        AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = InvSrcAlpha;
        SHADERS(SpriteVertex, ColorPixel);
    }
    pass Glow
    {
        AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = One;
        SHADERS(SpriteVertex, ColorPixel);
    }
}

technique Distortion
{
    pass
    {
        AlphaBlendEnable = true; SrcBlend = One; DestBlend = One;
        SHADERS(SpriteVertex, DistortionPixel);
    }
}

technique Composite
{
    pass { AlphaBlendEnable = false; SHADERS(QuadVertex, CompositePixel); }
}
