// Wide, smooth shadow edges, with many samples only where a pixel needs them.
// After Yury Uralsky, "Efficient Soft-Edged Shadows Using Pixel Shader Branching", GPU Gems 2, 17.
//
// Draw the scene with Depth into ShadowMap, an R32F target cleared to 1, and then with Adaptive.

float4x4 World : WORLD;
float4x4 ViewProjection : VIEWPROJECTION;
float4x4 LightViewProjection;
float3 Eye : CAMERAPOSITION;

float3 ToLight = { 0, 1, 0 };
float3 LightColor = { 0.85, 0.74, 0.58 };
float3 AmbientColor = { 0.14, 0.18, 0.27 };
float3 SurfaceColor = { 1, 1, 1 };
float Gloss = 0.5;

float ShadowMapSize = 1024;
float Softness = 0.012;  // The disc's radius, as a part of the shadow map's side.
float DepthBias = 0.002;

texture ShadowMap;
sampler2D Depths = sampler_state
{
    Texture = <ShadowMap>;
    MinFilter = Point; MagFilter = Point; MipFilter = None;
    AddressU = Clamp; AddressV = Clamp;
};

// A signed 32 x 32 x 32 volume, tiled over the screen. Under each pixel lie 64 points of the unit disc, two to
// a slice, in rings of eight from the rim inwards.
texture JitterMap;
sampler3D Jitter = sampler_state
{
    Texture = <JitterMap>;
    MinFilter = Point; MagFilter = Point; MipFilter = None;
    AddressU = Wrap; AddressV = Wrap; AddressW = Wrap;
};

static const int Slices = 32, RimSlices = 4;

float4 DepthVertex(float4 position : POSITION, out float2 depth : TEXCOORD0) : POSITION
{
    float4 projected = mul(mul(position, World), LightViewProjection);
    depth = projected.zw;
    return projected;
}

float4 DepthPixel(float2 depth : TEXCOORD0) : COLOR
{
    return depth.x / depth.y;
}

struct Surface
{
    float3 normal : TEXCOORD0;
    float3 toEye : TEXCOORD1;
    float4 fromLight : TEXCOORD2;
};

float4 LitVertex(float4 position : POSITION, float3 normal : NORMAL, out Surface surface) : POSITION
{
    float4 world = mul(position, World);
    surface.normal = mul(normal, (float3x3)World);
    surface.toEye = Eye - world.xyz;
    surface.fromLight = mul(world, LightViewProjection);
    return mul(world, ViewProjection);
}

// How the surface's depth changes across the shadow map. No constant bias could cover so wide a disc.
float2 DepthSlopes(float3 center)
{
    float3 plane = cross(ddx(center), ddy(center));
    return clamp(-plane.xy / (abs(plane.z) > 1e-20 ? plane.z : 1e-20), -4, 4);
}

// How many of one slice's two points the light reaches. Only the lod forms of a fetch may sit in a branch.
float LitPoints(float3 center, float2 slopes, float2 pixel, float slice)
{
    float4 offsets = Softness * tex3Dlod(Jitter, float4((float3(pixel, slice) + 0.5) / Slices, 0));
    float2 nearest = float2(
        tex2Dlod(Depths, float4(center.xy + offsets.xy, 0, 0)).r,
        tex2Dlod(Depths, float4(center.xy + offsets.zw, 0, 0)).r);
    float2 own = center.z - DepthBias + float2(dot(offsets.xy, slopes), dot(offsets.zw, slopes));
    return dot(step(min(own, 1), nearest), 1);
}

float4 LitPixel(Surface surface, float2 pixel : VPOS, uniform bool adaptive) : COLOR
{
    float3 normal = normalize(surface.normal), toLight = normalize(ToLight);
    float facing = saturate(dot(normal, toLight));

    // The half texel makes up for Direct3D 9's pixel centres in the Depth pass.
    float3 center = surface.fromLight.xyz / surface.fromLight.w;
    center.xy = center.xy * float2(0.5, -0.5) + 0.5 + 0.5 / ShadowMapSize;
    float2 slopes = DepthSlopes(center);

    float count = 0;
    for (int rim = 0; rim < RimSlices; rim++)
        count += LitPoints(center, slopes, pixel, rim);
    float light = count / (2 * RimSlices);

    // Where the whole rim agrees, the inside is taken to agree too.
    [branch] if (!adaptive || light * (1 - light) * facing > 0)
    {
        [loop] for (int slice = RimSlices; slice < Slices; slice++)
            count += LitPoints(center, slopes, pixel, slice);
        light = count / (2 * Slices);
    }

    float highlight = Gloss * pow(saturate(dot(normal, normalize(toLight + normalize(surface.toEye)))), 60);
    float3 ambient = AmbientColor * (0.75 + 0.25 * normal.y);
    return float4(SurfaceColor * ambient + (SurfaceColor + highlight) * LightColor * facing * light, 1);
}

technique Adaptive
{
    pass
    {
        SRGBWriteEnable = true;
        VertexShader = compile vs_3_0 LitVertex();
        PixelShader = compile ps_3_0 LitPixel(true);
    }
}

// All 64 samples at every pixel, for comparison.
technique Fixed
{
    pass
    {
        SRGBWriteEnable = true;
        VertexShader = compile vs_3_0 LitVertex();
        PixelShader = compile ps_3_0 LitPixel(false);
    }
}

technique Depth
{
    pass
    {
        SRGBWriteEnable = false;
        VertexShader = compile vs_3_0 DepthVertex();
        PixelShader = compile ps_3_0 DepthPixel();
    }
}
