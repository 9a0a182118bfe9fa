// Antialiasing with any filter and any number of samples, one tile of the picture at a time.
// After Dan Wexler and Eric Enderton, "High-Quality Antialiased Rasterization", GPU Gems 2, 21.
//
// For each tile: draw Scene into a large target, through a projection that magnifies the tile; shrink that with
// the pass Across; shrink the result with the pass Down, which adds it to the picture. A tile's samples reach
// pixels beyond its border, and the sum is the same as if there had been one tile.

// The host generates the filter's shaders by compiling with these macros. WEIGHTS has TAPS numbers, one for each
// sample that the filter covers along an axis, centred on the pixel. The default is a tent.
#ifndef WEIGHTS
#define SAMPLES 4
#define WEIGHTS 0.03125, 0.09375, 0.15625, 0.21875, 0.21875, 0.15625, 0.09375, 0.03125
#define TAPS 8
#endif

float4x4 ViewProjection : VIEWPROJECTION;
float3 Eye : CAMERAPOSITION;
float3 HazeColor = { 0.95, 0.8, 0.62 };
float HazeDensity = 0.004;

float2 SourceSize;
float2 TileOrigin;  // The pixel of the target on which the source's top left corner falls.

// Beyond its border the tile adds nothing: those samples belong to its neighbours.
texture SourceMap;
sampler2D Source = sampler_state
{
    Texture = <SourceMap>;
    MinFilter = Point; MagFilter = Point; MipFilter = None;
    AddressU = Border; AddressV = Border; BorderColor = 0;
};

// ---- The scene, which knows nothing of tiles ----

float4 SceneVertex(float4 position : POSITION, inout float4 color : COLOR0, out float3 world : TEXCOORD0) : POSITION
{
    world = position.xyz;
    return mul(position, ViewProjection);
}

// The less a vertex's alpha, the darker the odd squares of a checkerboard.
float4 ScenePixel(float4 color : COLOR0, float3 world : TEXCOORD0) : COLOR
{
    float odd = 2 * frac(dot(floor(world.xz), 0.5));
    float clearness = exp(-HazeDensity * distance(world, Eye));
    return float4(lerp(HazeColor, color.rgb * lerp(1, color.a, odd), clearness), 1);
}

// ---- The filter ----

static const float Weights[TAPS] = { WEIGHTS };

float4 QuadVertex(float2 corner : POSITION) : POSITION
{
    return float4(corner, 0, 1);
}

float4 ShrinkPixel(float2 pixel : VPOS, uniform float2 axis) : COLOR
{
    float2 center = (pixel - TileOrigin + 0.5) * lerp(1, SAMPLES, axis);
    float4 sum = 0;
    [unroll] for (int tap = 0; tap < TAPS; tap++)
        sum += Weights[tap] * tex2D(Source, (center + axis * (tap - 0.5 * (TAPS - 1))) / SourceSize);
    return sum;
}

technique Scene
{
    pass
    {
        ZEnable = true; CullMode = None; AlphaBlendEnable = false;
        VertexShader = compile vs_3_0 SceneVertex();
        PixelShader = compile ps_3_0 ScenePixel();
    }
}

// Both targets hold floats, since a filter's negative lobes must survive until the sum is complete.
technique Shrink
{
    pass Across
    {
        ZEnable = false; AlphaBlendEnable = false;
        VertexShader = compile vs_3_0 QuadVertex();
        PixelShader = compile ps_3_0 ShrinkPixel(float2(1, 0));
    }
    pass Down
    {
        ZEnable = false; AlphaBlendEnable = true; SrcBlend = One; DestBlend = One;
        VertexShader = compile vs_3_0 QuadVertex();
        PixelShader = compile ps_3_0 ShrinkPixel(float2(0, 1));
    }
}
