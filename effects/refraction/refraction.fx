// Glass and water that bend what lies behind them, without drawing the scene twice.
// After Tiago Sousa, "Generic Refraction Simulation", GPU Gems 2, 19.
//
// Draw everything opaque with Solid. Then, for each refractor from back to front: draw it with Mask, Copy the
// target into BehindMap, and draw it with Glass or Water. A refractor is the square from -1 to 1 in x and y,
// facing -z, placed by World.

float4x4 World : WORLD;
float4x4 ViewProjection : VIEWPROJECTION;
float3 Eye : CAMERAPOSITION;
float Time : TIME;
float2 TargetSize : VIEWPORTPIXELSIZE;

float3 ToLight = { -0.45, 0.75, -0.48 };
float3 Tint = { 1, 1, 1 };
float3 TileTint = { 1, 1, 1 };  // Multiplies every other tile of a solid.
float TilesPerUnit = 2;
float4 KeptSide = { 0, 0, 0, 1 };  // The plane that SolidClipped cuts along.

float Bend = 0.03;  // How far a sideways normal moves the lookup, as a part of the screen.
float Reflectivity = 1;
float Opacity = 0.7;
bool UseMask = true;

#define SAMPLER(name, map, mip, address) \
    texture map; \
    sampler name = sampler_state { \
        Texture = <map>; MinFilter = Linear; MagFilter = Linear; MipFilter = mip; \
        AddressU = address; AddressV = address; \
    }

SAMPLER(Behind, BehindMap, None, Clamp);
SAMPLER(Bumps, NormalMap, Linear, Wrap);
SAMPLER(Stain, StainMap, Linear, Clamp);
SAMPLER(Environment, EnvironmentMap, None, Clamp);

// ---- The opaque scene, which leaves alpha at 1 ----

float4 SolidVertex(float4 position : POSITION, float3 normal : NORMAL,
    out float3 world : TEXCOORD0, out float3 worldNormal : TEXCOORD1) : POSITION
{
    world = mul(position, World).xyz;
    worldNormal = mul(normal, (float3x3)World);
    return mul(float4(world, 1), ViewProjection);
}

float4 SolidPixel(float3 world : TEXCOORD0, float3 normal : TEXCOORD1, uniform bool clipped) : COLOR
{
    if (clipped)
        clip(dot(float4(world, 1), KeptSide));
    // The small offset keeps faces that lie between two tiles from flickering.
    float odd = 2 * frac(dot(floor(world * TilesPerUnit + 0.01), 0.5));
    float light = 0.62 + 0.42 * dot(normalize(normal), normalize(ToLight));
    return float4(Tint * lerp(1, TileTint, odd) * light, 1);
}

// ---- Refractors ----

struct Refractor
{
    float2 uv : TEXCOORD0;
    float4 screen : TEXCOORD1;
    float3 toEye : TEXCOORD2;
    float3x3 frame : TEXCOORD3;  // From the normal map's space to the world.
};

float4 RefractorVertex(float2 corner : POSITION, out Refractor refractor) : POSITION
{
    float4 world = mul(float4(corner, 0, 1), World);
    float4 projected = mul(world, ViewProjection);
    refractor.uv = corner * float2(0.5, -0.5) + 0.5;
    // The half texel makes up for Direct3D 9's pixel centres.
    refractor.screen = projected;
    refractor.screen.xy = projected.xy * float2(0.5, -0.5) + projected.w * (0.5 + 0.5 / TargetSize);
    refractor.toEye = Eye - world.xyz;
    refractor.frame = float3x3(normalize(World[0].xyz), -normalize(World[1].xyz), -normalize(World[2].xyz));
    return projected;
}

float4 MaskPixel() : COLOR
{
    return 0;
}

float3 Bump(float2 uv)
{
    return 2 * tex2D(Bumps, uv).xyz - 1;
}

// Alpha is 0 only where the refractor shows. Any other texel may belong to something in front of it.
float3 Refracted(float4 screen, float3 bump)
{
    float4 straight = tex2Dproj(Behind, screen);
    screen.xy += Bend * bump.xy * screen.w;
    float4 bent = tex2Dproj(Behind, screen);
    return UseMask && bent.a > 0 ? straight.rgb : bent.rgb;
}

float3 AddReflection(float3 color, Refractor refractor, float3 bump, float headOn)
{
    float3 normal = normalize(mul(bump, refractor.frame)), toEye = normalize(refractor.toEye);
    float fresnel = lerp(headOn, 1, pow(1 - saturate(dot(normal, toEye)), 5));
    return lerp(color, texCUBE(Environment, reflect(-toEye, normal)).rgb, Reflectivity * fresnel);
}

float4 GlassPixel(Refractor refractor, uniform bool blended) : COLOR
{
    float3 bump = Bump(refractor.uv);
    float3 color = Refracted(refractor.screen, bump) * Tint * tex2D(Stain, refractor.uv).rgb;
    return float4(AddReflection(color, refractor, bump, 0.1), blended ? Opacity : 1);
}

// Scrolling is done for each vertex, which spares ps_2_0 its few instructions.
float4 WaterVertex(float2 corner : POSITION, out Refractor refractor, out float4 ripples : TEXCOORD6) : POSITION
{
    float4 projected = RefractorVertex(corner, refractor);
    ripples = refractor.uv.xyxy * float4(1.1, 0.7, 2.3, 1.5) + Time * float4(0.03, 0.02, -0.04, 0.05);
    return projected;
}

float4 WaterPixel(Refractor refractor, float4 ripples : TEXCOORD6) : COLOR
{
    float3 bump = (Bump(ripples.xy) + Bump(ripples.zw)) / 2;
    return float4(AddReflection(Refracted(refractor.screen, bump) * Tint, refractor, bump, 0.02), 1);
}

// ---- The copy, which stands for StretchRect ----

float4 CopyVertex(float2 corner : POSITION, out float2 uv : TEXCOORD0) : POSITION
{
    uv = corner * float2(0.5, -0.5) + 0.5;
    return float4(corner + float2(-1, 1) / TargetSize, 0, 1);
}

float4 CopyPixel(float2 uv : TEXCOORD0) : COLOR
{
    return tex2D(Behind, uv);
}

// States outlast a pass, so each sets all that any other changes.
#define PASS(test, write, channels, blend, vertex, pixel) \
    pass { \
        ZEnable = test; ZWriteEnable = write; CullMode = None; ColorWriteEnable = channels; \
        AlphaBlendEnable = blend; SrcBlend = SrcAlpha; DestBlend = InvSrcAlpha; \
        VertexShader = compile vs_2_0 vertex; PixelShader = compile ps_2_0 pixel; \
    }
#define RGB RED | GREEN | BLUE

technique Solid { PASS(true, true, RGB | ALPHA, false, SolidVertex(), SolidPixel(false)) }
technique Mask { PASS(true, false, ALPHA, false, RefractorVertex(), MaskPixel()) }
technique Copy { PASS(false, false, RGB | ALPHA, false, CopyVertex(), CopyPixel()) }
technique Glass { PASS(true, true, RGB | ALPHA, false, RefractorVertex(), GlassPixel(false)) }
technique Water { PASS(true, true, RGB | ALPHA, false, WaterVertex(), WaterPixel()) }

// The cheap way with overlapping panes: one copy for all of them, and alpha blending.
technique BlendedGlass { PASS(true, true, RGB | ALPHA, true, RefractorVertex(), GlassPixel(true)) }

// The dear way, for comparison: draw all that is behind a refractor into BehindMap again.
technique SolidClipped { PASS(true, true, RGB | ALPHA, false, SolidVertex(), SolidPixel(true)) }
