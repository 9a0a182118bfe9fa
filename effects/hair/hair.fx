// Long blond hair under water: thousands of lines that scatter light as fibres do, and shadow each other.
// After Hubert Nguyen and William Donnelly, "Hair Animation and Rendering in the Nalu Demo", GPU Gems 2, 23,
// with the reflectance of Marschner et al. (2003) and the opacity shadow maps of Kim and Neumann (2001).
//
// Draw Opacity into the four OpacityMaps at once, float targets cleared to 0. Then draw Sea, Skin and Hair.

float4x4 World : WORLD;  // Places the head. Strands are simulated in the world.
float4x4 ViewProjection : VIEWPROJECTION;
float4x4 LightViewProjection;  // Orthographic, and as tight about the hair as it can be.
float3 Eye : CAMERAPOSITION;

float3 ToLight = { 0, 1, 0 };
float3 LightColor = { 1, 0.96, 0.88 };
float3 AmbientColor = { 0.05, 0.075, 0.075 };
float3 HairColor = { 0.8, 0.52, 0.2 };
float3 SkinColor = { 0.62, 0.4, 0.24 };
float Diffuse = 0.4;  // Stands for the light that many strands pass on.
float Specular = 8;

float StrandOpacity = 0.04;
float Extinction = 1;
float OpacityMapSize = 256;
float TableSize = 64;

#define SAMPLER(name, map) \
    texture map; \
    sampler2D name = sampler_state { \
        Texture = <map>; MinFilter = Linear; MagFilter = Linear; MipFilter = None; \
        AddressU = Clamp; AddressV = Clamp; \
    }

// Light takes three paths: R off the surface, TT through the fibre, and TRT off its far wall.
// By the sines of the light's and the eye's inclinations: M for R, TT and TRT, and cos(theta d).
SAMPLER(Lengthwise, LengthwiseMap);
// By cos(theta d) and cos(phi): N for TT in rgb and for R in alpha; and N for TRT.
SAMPLER(Through, ThroughMap);
SAMPLER(Returned, ReturnedMap);
// Each channel is one of 16 slices, and holds the opacity between it and the light.
SAMPLER(Slices0, OpacityMap0);
SAMPLER(Slices1, OpacityMap1);
SAMPLER(Slices2, OpacityMap2);
SAMPLER(Slices3, OpacityMap3);

// ---- Shadows ----

static const float4 FirstSlices = { 0, 1, 2, 3 };
static const float LastSlice = 15;

float4 OpacityVertex(float4 position : POSITION, out float slice : TEXCOORD0, uniform bool solid) : POSITION
{
    float4 projected = mul(solid ? mul(position, World) : position, LightViewProjection);
    slice = projected.z * LastSlice;
    return projected;
}

void OpacityPixel(float slice : TEXCOORD0, out float4 maps[4] : COLOR0, uniform bool solid)
{
    for (int map = 0; map < 4; map++)
        maps[map] = (solid ? 4 : StrandOpacity) * step(slice, FirstSlices + 4 * map);
}

// The two slices on either side share a weight of 1.
float4 SliceWeights(float slice, int map)
{
    return saturate(1 - abs(slice - (FirstSlices + 4 * map)));
}

float Transmittance(float3 world)
{
    float3 projected = mul(float4(world, 1), LightViewProjection).xyz;
    // The half texel makes up for Direct3D 9's pixel centres in the Opacity pass.
    float2 uv = projected.xy * float2(0.5, -0.5) + 0.5 + 0.5 / OpacityMapSize;
    float slice = saturate(projected.z) * LastSlice;
    float opacity = dot(tex2D(Slices0, uv), SliceWeights(slice, 0)) + dot(tex2D(Slices1, uv), SliceWeights(slice, 1))
        + dot(tex2D(Slices2, uv), SliceWeights(slice, 2)) + dot(tex2D(Slices3, uv), SliceWeights(slice, 3));
    return exp(-Extinction * opacity);
}

// ---- Reflectance ----

// A table's first and last texels hold the two ends of its range.
float4 Table(sampler2D table, float2 at)
{
    return tex2D(table, (at * (TableSize - 1) + 0.5) / TableSize);
}

float3 Scattering(float3 tangent, float3 toLight, float3 toEye)
{
    float2 sines = float2(dot(toLight, tangent), dot(toEye, tangent));
    float4 m = Table(Lengthwise, sines * 0.5 + 0.5);

    // Phi is the angle between the two directions, seen along the strand.
    float2 cosinesSquared = 1 - sines * sines;
    float cosPhi = (dot(toLight, toEye) - sines.x * sines.y) * rsqrt(max(cosinesSquared.x * cosinesSquared.y, 1e-6));
    float2 at = float2(m.a, cosPhi * 0.5 + 0.5);
    float4 through = Table(Through, at);
    return (m.r * through.a + m.g * through.rgb + m.b * Table(Returned, at).rgb) / max(m.a * m.a, 0.01);
}

// ---- Surfaces ----

// Strands differ a little in brightness, which is the tangent's w.
float4 HairVertex(float4 position : POSITION, float4 tangent : TANGENT,
    out float3 world : TEXCOORD0, out float4 strand : TEXCOORD1) : POSITION
{
    world = position.xyz;
    strand = tangent;
    return mul(position, ViewProjection);
}

float4 HairPixel(float3 world : TEXCOORD0, float4 strand : TEXCOORD1) : COLOR
{
    float3 tangent = normalize(strand.xyz), toLight = normalize(ToLight);
    float3 scattered = Diffuse * HairColor + Specular * Scattering(tangent, toLight, normalize(Eye - world));
    float3 light = LightColor * length(cross(tangent, toLight)) * Transmittance(world);
    return float4(strand.w * (AmbientColor * HairColor + light * scattered), 1);
}

float4 SkinVertex(float4 position : POSITION, float3 normal : NORMAL,
    out float3 world : TEXCOORD0, out float3 worldNormal : TEXCOORD1) : POSITION
{
    world = mul(position, World).xyz;
    worldNormal = mul(normal, (float3x3)World);
    return mul(float4(world, 1), ViewProjection);
}

float4 SkinPixel(float3 world : TEXCOORD0, float3 normal : TEXCOORD1) : COLOR
{
    float facing = saturate(dot(normalize(normal), normalize(ToLight)));
    return float4(SkinColor * (AmbientColor + LightColor * facing * Transmittance(world)), 1);
}

float4 SeaVertex(float2 corner : POSITION, out float2 place : TEXCOORD0) : POSITION
{
    place = corner;
    return float4(corner, 1, 1);
}

// Shafts of light fan out from a point above the picture.
float4 SeaPixel(float2 place : TEXCOORD0) : COLOR
{
    float2 fromSun = place - float2(-0.7, 2.2);
    float angle = fromSun.x / fromSun.y;
    float shafts = 1 + 0.25 * sin(23 * angle) * sin(9 * angle + 1);
    return float4(float3(0.001, 0.006, 0.018) + float3(0.1, 1.1, 1.5) * shafts * exp(-1.7 * length(fromSun)), 1);
}

#define SURFACE(vertex, pixel) \
    pass { \
        ZEnable = true; CullMode = CCW; AlphaBlendEnable = false; SRGBWriteEnable = true; \
        VertexShader = compile vs_3_0 vertex(); PixelShader = compile ps_3_0 pixel(); \
    }

technique Hair { SURFACE(HairVertex, HairPixel) }
technique Skin { SURFACE(SkinVertex, SkinPixel) }
technique Sea { SURFACE(SeaVertex, SeaPixel) }

// Sums need no sorting and no depth test.
#define OPACITY(name, cull, solid) \
    pass name { \
        ZEnable = false; CullMode = cull; SRGBWriteEnable = false; \
        AlphaBlendEnable = true; SrcBlend = One; DestBlend = One; \
        VertexShader = compile vs_3_0 OpacityVertex(solid); PixelShader = compile ps_3_0 OpacityPixel(solid); \
    }

technique Opacity
{
    OPACITY(Strands, None, false)
    // Only the far side of the head casts, so that the near side does not shadow itself.
    OPACITY(Head, CW, true)
}
