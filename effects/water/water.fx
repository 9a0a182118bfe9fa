// Open sea out to the horizon, displaced by vertex textures.
// After Yuri Kryachko, "Using Vertex Texture Displacement for Realistic Water Rendering", GPU Gems 2, 18.
//
// Lengths are in metres and y is up. The mesh is a radial grid about the camera, whose vertices are
// (cos angle, sin angle, ring). Draw Sky, and then one of the techniques that follow it.

float4x4 ViewProjection : VIEWPROJECTION;
float4x4 InverseViewProjection : VIEWPROJECTIONINVERSE;
float3 Eye : CAMERAPOSITION;
float Time : TIME;
float2 TargetSize : VIEWPORTPIXELSIZE;

float2 GridSize = { 256, 256 };  // Spokes and rings.
float2 GridRadii = { 0.1, 40000 };
// A vertex is displaced if it lies within (x * w + y) of the view's axis in clip space. The margin must cover
// one cell of the grid and the tallest wave.
float2 CullMargin = { 1.1, 16 };

float WaterLevel = 0;
float MapSize = 128;
// For each height map, largest first: metres a tile, metres from trough to crest, and drift in metres a second.
float4 Layers[4] = {
    { 150, 4.6, -2.2, -3.1 },
    { 47, 1.9, -1.9, -0.8 },
    { 11.3, 0.33, 0.3, -0.9 },
    { 2.9, 0.055, -0.4, -0.2 },
};

float2 BlastCenter = { 0, 0 };
float BlastRadius = 3;  // The unit of distance for the ring wave.
float BlastAge = 0;
float4 BlastWave = { 0, 7, 5, 0.4 };  // Strength, wave number, frequency and damping.

float3 WakeArea = { 0, 0, 64 };  // The centre and the side of the square that the wake covers.
float WakeSize = 128;
float WakeBorder = 1;  // With 0, WakeSlopes and WakePack prepare any height map.
float WakeDamping = 0.99;
float2 Wind = { 1, 0 };  // In whole texels.
float WindBlur = 0.05;
float4 Splash = { 0.5, 0.5, 0.02, -0.2 };  // The centre and radius in texture coordinates, and the height.

float2 FoamHeights = { 0.5, 1.4 };  // Where foam starts, and where it is solid.
float FoamTile = 9;
float3 FoamColor = { 1.1, 1.05, 1 };
float3 DeepColor = { 0.002, 0.022, 0.045 };
float3 CrestColor = { 0.01, 0.2, 0.19 };
float3 SunDirection = { 0.28, 0.16, 0.947 };
float3 SunColor = { 1, 0.72, 0.42 };
float Visibility = 9000;

#define SAMPLER(name, map, filter, mip, address) \
    texture map; \
    sampler name = sampler_state { \
        Texture = <map>; MinFilter = filter; MagFilter = filter; MipFilter = mip; \
        AddressU = address; AddressV = address; \
    }

// For pixel shaders, in 16-bit floats: height in red, and its slopes along u and v in green and blue.
SAMPLER(Waves0, WaveMap0, Linear, Linear, Wrap);
SAMPLER(Waves1, WaveMap1, Linear, Linear, Wrap);
SAMPLER(Waves2, WaveMap2, Linear, Linear, Wrap);
SAMPLER(Waves3, WaveMap3, Linear, Linear, Wrap);
SAMPLER(Wake, WakeMap, Linear, None, Clamp);
// For vertex shaders, which read only 32-bit floats and cannot filter: the heights of 2 x 2 texels.
SAMPLER(Packed0, PackedMap0, Point, None, Wrap);
SAMPLER(Packed1, PackedMap1, Point, None, Wrap);
// Bind zeros for no wake: a sampler without a texture reads 1 in alpha, which is one of the heights.
SAMPLER(PackedWake, PackedWakeMap, Point, None, Clamp);
// What Bake drew: one height for each vertex of the grid.
SAMPLER(Baked, BakedMap, Point, None, Wrap);
// The wake's height now in red, and one step ago in green.
SAMPLER(WakeState, WakeStateMap, Point, None, Clamp);
SAMPLER(Foam, FoamMap, Linear, Linear, Wrap);
SAMPLER(Environment, SkyMap, Linear, None, Clamp);

static const float TwoPi = 6.28318531;

// ---- Heights ----

// The ways for a vertex to find its height.
static const int FLAT = 0, FOUR_FETCHES = 1, PACKED = 2, FILTERED = 3, BAKED = 4;

float2 LayerCoordinates(int layer, float2 place)
{
    return (place - Time * Layers[layer].zw) / Layers[layer].x;
}

float2 WakeCoordinates(float2 place)
{
    return (place - WakeArea.xy) / WakeArea.z + 0.5;
}

float Bilinear(sampler2D map, float2 uv, float size, int method)
{
    if (method == FILTERED)
        return tex2Dlod(map, float4(uv, 0, 0)).r;

    float2 texel = uv * size - 0.5;
    float2 first = floor(texel), weight = texel - first;
    float4 at = float4((first + 0.5) / size, 0, 0);
    float4 heights = tex2Dlod(map, at);
    if (method == FOUR_FETCHES)
    {
        float2 next = float2(1 / size, 0);
        heights.y = tex2Dlod(map, at + next.xyyy).r;
        heights.z = tex2Dlod(map, at + next.yxyy).r;
        heights.w = tex2Dlod(map, at + next.xxyy).r;
    }
    float2 rows = lerp(heights.xz, heights.yw, weight.x);
    return lerp(rows.x, rows.y, weight.y);
}

float RingWave(float2 place)
{
    float r = distance(place, BlastCenter) / BlastRadius;
    return BlastWave.x * exp(-BlastWave.w * BlastAge) * sin(BlastWave.y * r - BlastWave.z * BlastAge) / (1 + r * r);
}

// How far a vertex moves. The two smaller maps are finer than the grid, so they only shade.
float Displacement(float2 place, sampler2D swell, sampler2D chop, sampler2D wake, int method)
{
    return (Bilinear(swell, LayerCoordinates(0, place), MapSize, method) - 0.5) * Layers[0].y
        + (Bilinear(chop, LayerCoordinates(1, place), MapSize, method) - 0.5) * Layers[1].y
        + Bilinear(wake, WakeCoordinates(place), WakeSize, method)
        + RingWave(place);
}

// Rings spread with the fourth power, which keeps most of them near the camera.
float2 GridPlace(float3 grid)
{
    float outwards = grid.z / (GridSize.y - 1);
    return Eye.xz + grid.xy * lerp(GridRadii.x, GridRadii.y, pow(outwards, 4));
}

float3 SurfacePoint(float3 grid, int method, bool cull)
{
    float2 place = GridPlace(grid);
    float3 world = float3(place.x, WaterLevel, place.y);
    float4 level = mul(float4(world, 1), ViewProjection);
    if (method != FLAT)
    {
        [branch] if (!cull || all(abs(level.xyz) < CullMargin.x * level.w + CullMargin.y))
        {
            float2 texel = float2(atan2(grid.y, grid.x) / TwoPi * GridSize.x, grid.z);
            if (method == BAKED)
                world.y += tex2Dlod(Baked, float4((texel + 0.5) / GridSize, 0, 0)).r;
            else
                world.y += Displacement(place, Packed0, Packed1, PackedWake, method);
        }
    }
    return world;
}

float4 SeaVertex(float3 grid : POSITION, out float3 world : TEXCOORD0, uniform int method, uniform bool cull)
    : POSITION
{
    world = SurfacePoint(grid, method, cull);
    return mul(float4(world, 1), ViewProjection);
}

// ---- Shading ----

float3 Layer(sampler2D map, int layer, float2 place)
{
    float3 texel = tex2D(map, LayerCoordinates(layer, place)).rgb;
    return float3(texel.r - 0.5, texel.gb / Layers[layer].x) * Layers[layer].y;
}

// The height in full detail, followed by its slopes along x and z.
float3 Relief(float2 place)
{
    const float2 nudge = { 0.02, 0 };
    float ring = RingWave(place);
    float2 ringSlopes = (float2(RingWave(place + nudge.xy), RingWave(place + nudge.yx)) - ring) / nudge.x;
    float3 wake = tex2D(Wake, WakeCoordinates(place)).rgb;
    return Layer(Waves0, 0, place) + Layer(Waves1, 1, place) + Layer(Waves2, 2, place) + Layer(Waves3, 3, place)
        + float3(ring, ringSlopes) + float3(wake.r, wake.gb / WakeArea.z);
}

float3 ReliefNormal(float3 relief)
{
    return normalize(float3(-relief.y, 1, -relief.z));
}

// Ripples that are only shaded cannot hide their own far sides, which would show as bright patches.
float3 LeanTowards(float3 normal, float3 toEye)
{
    return normalize(normal + max(0, 0.1 - dot(normal, toEye)) * toEye);
}

float FoamAlpha(float height)
{
    return saturate((height - FoamHeights.x) / (FoamHeights.y - FoamHeights.x));
}

float4 Expose(float3 light)
{
    return float4(pow(saturate(1 - exp(-1.3 * light)), 1 / 2.2), 1);
}

float4 SeaPixel(float3 world : TEXCOORD0) : COLOR
{
    float3 relief = Relief(world.xz);
    float3 toEye = normalize(Eye - world), toSun = normalize(SunDirection);
    float3 normal = LeanTowards(ReliefNormal(relief), toEye);

    // A ray that is mirrored downwards meets another wave, and then the sky after all.
    float3 mirrored = reflect(-toEye, normal);
    mirrored.y = abs(mirrored.y);
    float3 sky = texCUBE(Environment, mirrored).rgb + 60 * SunColor * pow(saturate(dot(mirrored, toSun)), 900);

    // Sunlight comes through the thin water of a crest.
    float thinness = saturate(0.3 + 0.4 * relief.x);
    float3 body = lerp(DeepColor, CrestColor, thinness * thinness);
    float fresnel = 0.02 + 0.98 * pow(1 - saturate(dot(normal, toEye)), 5);
    float3 light = lerp(body, sky, fresnel);

    float lace = tex2D(Foam, (world.xz - Time * Layers[2].zw) / FoamTile).r;
    light = lerp(light, FoamColor * (0.7 + 0.6 * dot(normal, toSun)), FoamAlpha(relief.x) * lace);

    float3 haze = texCUBE(Environment, float3(-toEye.x, 0, -toEye.z)).rgb;
    return Expose(lerp(haze, light, exp(-distance(Eye, world) / Visibility)));
}

float4 SkyVertex(float2 corner : POSITION, out float3 direction : TEXCOORD0) : POSITION
{
    float4 ahead = mul(float4(corner, 0.9, 1), InverseViewProjection);
    direction = ahead.xyz / ahead.w - Eye;
    return float4(corner, 1, 1);
}

float4 SkyPixel(float3 direction : TEXCOORD0) : COLOR
{
    float disc = smoothstep(0.9997, 0.99992, dot(normalize(direction), normalize(SunDirection)));
    return Expose(texCUBE(Environment, direction).rgb + 12 * SunColor * disc);
}

// ---- Passes that draw into textures ----

// Direct3D 9 puts pixel centres on whole coordinates; half a pixel lines them up with the texels.
float4 QuadVertex(float2 corner : POSITION, out float2 uv : TEXCOORD0) : POSITION
{
    uv = corner * float2(0.5, -0.5) + 0.5;
    return float4(corner + float2(-1, 1) / TargetSize, 0, 1);
}

float4 BakePixel(float2 texel : VPOS) : COLOR
{
    float3 grid = float3(0, 0, texel.y);
    sincos(TwoPi * texel.x / GridSize.x, grid.y, grid.x);
    return Displacement(GridPlace(grid), Waves0, Waves1, Wake, FILTERED);
}

float4 DisturbPixel(float2 uv : TEXCOORD0) : COLOR
{
    float2 offset = (uv - Splash.xy) / Splash.z;
    return tex2D(WakeState, uv) + Splash.w * exp(-dot(offset, offset));
}

float2 Blown(float2 uv, float2 offset)
{
    uv += offset / WakeSize;
    return lerp(tex2D(WakeState, uv).rg, tex2D(WakeState, uv - Wind / WakeSize).rg, WindBlur);
}

// One step of the wave equation.
float4 EvolvePixel(float2 uv : TEXCOORD0) : COLOR
{
    float2 here = Blown(uv, 0);
    float around = Blown(uv, float2(-1, 0)).r + Blown(uv, float2(1, 0)).r
        + Blown(uv, float2(0, -1)).r + Blown(uv, float2(0, 1)).r;
    return float4(WakeDamping * (2 * here.r - here.g + 0.25 * (around - 4 * here.r)), here.r, 0, 0);
}

// The wake fades to nothing at its border, which clamping then spreads over the rest of the sea.
float WakeHeight(float2 uv, float x, float y)
{
    uv += float2(x, y) / WakeSize;
    float2 fade = saturate((0.5 - 2 / WakeSize - abs(uv - 0.5)) * 10);
    return tex2D(WakeState, frac(uv)).r * lerp(1, fade.x * fade.y, WakeBorder);
}

float4 WakeSlopesPixel(float2 uv : TEXCOORD0) : COLOR
{
    float2 rise = float2(WakeHeight(uv, 1, 0) - WakeHeight(uv, -1, 0), WakeHeight(uv, 0, 1) - WakeHeight(uv, 0, -1));
    return float4(WakeHeight(uv, 0, 0), rise * WakeSize / 2, 0);
}

float4 WakePackPixel(float2 uv : TEXCOORD0) : COLOR
{
    return float4(WakeHeight(uv, 0, 0), WakeHeight(uv, 1, 0), WakeHeight(uv, 0, 1), WakeHeight(uv, 1, 1));
}

// ---- Techniques ----

#define TECHNIQUE(name, depth, vertex, pixel) \
    technique name { pass { \
        ZEnable = depth; CullMode = None; \
        VertexShader = compile vs_3_0 vertex; PixelShader = compile ps_3_0 pixel; \
    } }

TECHNIQUE(Sky, false, SkyVertex(), SkyPixel())

// These four draw the same sea, and Flat only shades it.
TECHNIQUE(Packed, true, SeaVertex(PACKED, true), SeaPixel())
TECHNIQUE(PackedUnculled, true, SeaVertex(PACKED, false), SeaPixel())
TECHNIQUE(FourFetches, true, SeaVertex(FOUR_FETCHES, true), SeaPixel())
TECHNIQUE(RenderToTexture, true, SeaVertex(BAKED, true), SeaPixel())
TECHNIQUE(Flat, true, SeaVertex(FLAT, false), SeaPixel())

// Draws BakedMap, an R32F target of GridSize, for RenderToTexture.
TECHNIQUE(Bake, false, QuadVertex(), BakePixel())

// Each reads WakeStateMap. The first two draw its successor, and the others WakeMap and PackedWakeMap.
TECHNIQUE(Disturb, false, QuadVertex(), DisturbPixel())
TECHNIQUE(Evolve, false, QuadVertex(), EvolvePixel())
TECHNIQUE(WakeSlopes, false, QuadVertex(), WakeSlopesPixel())
TECHNIQUE(WakePack, false, QuadVertex(), WakePackPixel())
