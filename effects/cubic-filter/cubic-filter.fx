// Cubic B-spline filtering and its derivatives, built from linear fetches.
// After Christian Sigg and Markus Hadwiger, "Fast Third-Order Texture Filtering", GPU Gems 2, chapter 20.
//
// A cubic filter weighs four texels along each axis. One linear fetch, placed at the right point between two
// texels, mixes them in any proportion. So two fetches do the work of four: 4 for 16 in 2D, 8 for 64 in 3D.

float3 Size = 8;   // Of the texture being filtered, in texels.
float Depth = 0.5; // Which slice of the volume the flat 3D techniques show.
float Level = 0.1; // The density whose surface the Surface techniques show.

texture Picture; // The 1D techniques expect it to be one texel high.
texture3D Volume;
texture TapTable <
    string function = "FillTapTable";
    int2 Dimensions = { 128, 1 };
    string Format = "A16B16G16R16F";
    int MipLevels = 1;
>;

#define CLAMPED(source, filter) sampler_state { \
    Texture = <source>; MinFilter = filter; MagFilter = filter; MipFilter = None; \
    AddressU = Clamp; AddressV = Clamp; AddressW = Clamp; }

sampler1D LinearRow = CLAMPED(Picture, Linear);
sampler2D LinearPicture = CLAMPED(Picture, Linear);
sampler2D PointPicture = CLAMPED(Picture, Point);
sampler3D LinearVolume = CLAMPED(Volume, Linear);
sampler3D PointVolume = CLAMPED(Volume, Point);
sampler1D TapLookup = CLAMPED(TapTable, Linear);

// Which derivative to take along an axis. Derivatives are per texel.
static const int Value = 0, Slope = 1, Curvature = 2;

// ---- One axis

// The weights of texels i - 1 to i + 2, for a point at `a` between texels i and i + 1.
float4 SplineWeights(float a)
{
    float b = 1 - a;
    return float4(b * b * b, (3 * a - 6) * a * a + 4, (3 * b - 6) * b * b + 4, a * a * a) / 6;
}

float4 SlopeWeights(float a)
{
    float b = 1 - a;
    return float4(-b * b, (3 * a - 4) * a, (4 - 3 * b) * b, a * a) / 2;
}

// Folds four weights into two fetches: xy is where they lie, in texels from the point, and zw their weights.
float4 Pair(float4 weights, float a)
{
    float2 sums = weights.xz + weights.yw;
    return float4(float2(-1, 1) - a + weights.yw / sums, sums);
}

// The first and last texels hold a = 0 and a = 1.
float4 FillTapTable(float2 place : POSITION) : COLOR
{
    float a = (place.x * 128 - 0.5) / 127;
    return Pair(SplineWeights(a), a);
}

// The linear fetches along one axis.
struct Taps
{
    float3 place;
    float3 weight;
    bool three; // Only a curvature needs the third.
};

Taps AxisTaps(float u, float size, int order, bool fromTable = false)
{
    float a = frac(u * size - 0.5);
    float4 pair;
    if (fromTable)
        pair = tex1D(TapLookup, (a * 127 + 0.5) / 128);
    else
        pair = Pair(order == Slope ? SlopeWeights(a) : SplineWeights(a), a);

    // The spline's second derivative is the second difference of the linearly filtered texture.
    Taps taps;
    taps.three = order == Curvature;
    taps.place = u + (taps.three ? float3(-1, 0, 1) : float3(pair.xy, 0)) / size;
    taps.weight = taps.three ? float3(1, -2, 1) : float3(pair.zw, 0);
    return taps;
}

// ---- The filters, each a weighted sum of the one before. Orders are constants wherever these are called,
// so the compiler drops every `if`.

float4 Filter1D(float u, int order)
{
    Taps x = AxisTaps(u, Size.x, order);
    float4 sum = x.weight[0] * tex1D(LinearRow, x.place[0]) + x.weight[1] * tex1D(LinearRow, x.place[1]);
    if (x.three)
        sum += x.weight[2] * tex1D(LinearRow, x.place[2]);
    return sum;
}

float4 PictureRow(Taps x, float v)
{
    float4 sum = x.weight[0] * tex2D(LinearPicture, float2(x.place[0], v))
               + x.weight[1] * tex2D(LinearPicture, float2(x.place[1], v));
    if (x.three)
        sum += x.weight[2] * tex2D(LinearPicture, float2(x.place[2], v));
    return sum;
}

float4 Filter2D(float2 uv, int2 order, bool fromTable = false)
{
    Taps x = AxisTaps(uv.x, Size.x, order.x, fromTable);
    Taps y = AxisTaps(uv.y, Size.y, order.y, fromTable);
    float4 sum = y.weight[0] * PictureRow(x, y.place[0]) + y.weight[1] * PictureRow(x, y.place[1]);
    if (y.three)
        sum += y.weight[2] * PictureRow(x, y.place[2]);
    return sum;
}

// These fetches name their mip level, so they also work in a loop that pixels leave at different times.
float4 VolumeRow(Taps x, float v, float w)
{
    float4 sum = x.weight[0] * tex3Dlod(LinearVolume, float4(x.place[0], v, w, 0))
               + x.weight[1] * tex3Dlod(LinearVolume, float4(x.place[1], v, w, 0));
    if (x.three)
        sum += x.weight[2] * tex3Dlod(LinearVolume, float4(x.place[2], v, w, 0));
    return sum;
}

float4 VolumeSlice(Taps x, Taps y, float w)
{
    float4 sum = y.weight[0] * VolumeRow(x, y.place[0], w) + y.weight[1] * VolumeRow(x, y.place[1], w);
    if (y.three)
        sum += y.weight[2] * VolumeRow(x, y.place[2], w);
    return sum;
}

float4 Filter3D(float3 uvw, int3 order)
{
    Taps x = AxisTaps(uvw.x, Size.x, order.x);
    Taps y = AxisTaps(uvw.y, Size.y, order.y);
    Taps z = AxisTaps(uvw.z, Size.z, order.z);
    float4 sum = z.weight[0] * VolumeSlice(x, y, z.place[0]) + z.weight[1] * VolumeSlice(x, y, z.place[1]);
    if (z.three)
        sum += z.weight[2] * VolumeSlice(x, y, z.place[2]);
    return sum;
}

float3 Gradient3D(float3 uvw)
{
    return float3(Filter3D(uvw, int3(Slope, Value, Value)).r,
                  Filter3D(uvw, int3(Value, Slope, Value)).r,
                  Filter3D(uvw, int3(Value, Value, Slope)).r);
}

// ---- Shaders. Those for derivatives work on the red channel.

void ScreenVS(inout float4 position : POSITION, inout float2 uv : TEXCOORD0)
{
}

float4 Cubic1DPS(float2 uv : TEXCOORD0) : COLOR
{
    return Filter1D(uv.x, Value);
}

float4 Derivatives1DPS(float2 uv : TEXCOORD0) : COLOR
{
    return float4(Filter1D(uv.x, Slope).r, Filter1D(uv.x, Curvature).r, 0, 1);
}

float4 Linear2DPS(float2 uv : TEXCOORD0) : COLOR
{
    return tex2D(LinearPicture, uv);
}

float4 Cubic2DPS(float2 uv : TEXCOORD0, uniform bool fromTable) : COLOR
{
    return Filter2D(uv, Value, fromTable);
}

float4 Derivatives2DPS(float2 uv : TEXCOORD0) : COLOR
{
    return float4(Filter2D(uv, int2(Slope, Value)).r, Filter2D(uv, int2(Value, Slope)).r,
                  Filter2D(uv, int2(Curvature, Value)).r, Filter2D(uv, int2(Value, Curvature)).r);
}

float4 Cubic3DPS(float2 uv : TEXCOORD0) : COLOR
{
    return Filter3D(float3(uv, Depth), Value);
}

float4 Derivatives3DPS(float2 uv : TEXCOORD0) : COLOR
{
    float3 uvw = float3(uv, Depth);
    return float4(Gradient3D(uvw), Filter3D(uvw, int3(Value, Value, Curvature)).r);
}

// ---- The plain way, to compare with: one point fetch for each of 16 or 64 texels

// The coordinates of the four texels around `u`, and their weights.
struct Texels
{
    float4 place;
    float4 weight;
};

Texels AxisTexels(float u, float size)
{
    float texel = u * size - 0.5;
    Texels texels = { (floor(texel) + float4(-0.5, 0.5, 1.5, 2.5)) / size, SplineWeights(frac(texel)) };
    return texels;
}

float4 PointRow2D(Texels x, float v)
{
    return mul(x.weight, float4x4(
        tex2D(PointPicture, float2(x.place[0], v)), tex2D(PointPicture, float2(x.place[1], v)),
        tex2D(PointPicture, float2(x.place[2], v)), tex2D(PointPicture, float2(x.place[3], v))));
}

float4 PointTaps2DPS(float2 uv : TEXCOORD0) : COLOR
{
    Texels x = AxisTexels(uv.x, Size.x), y = AxisTexels(uv.y, Size.y);
    return mul(y.weight, float4x4(PointRow2D(x, y.place[0]), PointRow2D(x, y.place[1]),
                                  PointRow2D(x, y.place[2]), PointRow2D(x, y.place[3])));
}

float4 PointRow3D(Texels x, float v, float w)
{
    return mul(x.weight, float4x4(
        tex3D(PointVolume, float3(x.place[0], v, w)), tex3D(PointVolume, float3(x.place[1], v, w)),
        tex3D(PointVolume, float3(x.place[2], v, w)), tex3D(PointVolume, float3(x.place[3], v, w))));
}

float4 PointSlice(Texels x, Texels y, float w)
{
    return mul(y.weight, float4x4(PointRow3D(x, y.place[0], w), PointRow3D(x, y.place[1], w),
                                  PointRow3D(x, y.place[2], w), PointRow3D(x, y.place[3], w)));
}

float4 PointTaps3DPS(float2 uv : TEXCOORD0) : COLOR
{
    Texels x = AxisTexels(uv.x, Size.x), y = AxisTexels(uv.y, Size.y), z = AxisTexels(Depth, Size.z);
    return mul(z.weight, float4x4(PointSlice(x, y, z.place[0]), PointSlice(x, y, z.place[1]),
                                  PointSlice(x, y, z.place[2]), PointSlice(x, y, z.place[3])));
}

// ---- A surface in the volume, where creases show most

// The red channel, thinned towards the outside so that the surface closes.
float Density(float3 uvw, bool cubic)
{
    float4 texel = cubic ? Filter3D(uvw, Value) : tex3Dlod(LinearVolume, float4(uvw, 0));
    return texel.r - 3 * dot(uvw - 0.5, uvw - 0.5);
}

float3 Outwards(float3 uvw, bool cubic)
{
    if (cubic)
        return normalize(6 * (uvw - 0.5) - Size * Gradient3D(uvw));

    float2 nudge = float2(0.004, 0);
    return normalize(Density(uvw, false) - float3(Density(uvw + nudge.xyy, false),
                                                  Density(uvw + nudge.yxy, false),
                                                  Density(uvw + nudge.yyx, false)));
}

float4 SurfacePS(float2 uv : TEXCOORD0, uniform bool cubic) : COLOR
{
    // March into the volume, and then place the crossing between the last two steps.
    const float stride = 1.0 / 64;
    float3 uvw = float3(uv, 0);
    float before = -1, density = -1;
    [loop] for (int count = 0; count < 64 && density < Level; count++)
    {
        uvw.z += stride;
        before = density;
        density = Density(uvw, cubic);
    }
    clip(density - Level);
    uvw.z -= stride * (density - Level) / (density - before);

    float3 normal = Outwards(uvw, cubic);
    float diffuse = saturate(dot(normal, normalize(float3(-0.5, -0.7, -0.6))));
    float shine = pow(saturate(dot(normal, normalize(float3(-0.25, -0.35, -0.8)))), 50);
    return float4(lerp(float3(0.2, 0.1, 0.3), float3(1, 0.6, 0.25), diffuse) + 0.6 * shine, 1);
}

#define SCREEN_TECHNIQUE(name, shader) technique name { pass Screen { \
    VertexShader = compile vs_3_0 ScreenVS(); PixelShader = compile ps_3_0 shader; } }

SCREEN_TECHNIQUE(Cubic2D, Cubic2DPS(false))
SCREEN_TECHNIQUE(Cubic2DFromTable, Cubic2DPS(true))
SCREEN_TECHNIQUE(PointTaps2D, PointTaps2DPS())
SCREEN_TECHNIQUE(Linear2D, Linear2DPS())
SCREEN_TECHNIQUE(Derivatives2D, Derivatives2DPS())
SCREEN_TECHNIQUE(Cubic1D, Cubic1DPS())
SCREEN_TECHNIQUE(Derivatives1D, Derivatives1DPS())
SCREEN_TECHNIQUE(Cubic3D, Cubic3DPS())
SCREEN_TECHNIQUE(PointTaps3D, PointTaps3DPS())
SCREEN_TECHNIQUE(Derivatives3D, Derivatives3DPS())
SCREEN_TECHNIQUE(CubicSurface, SurfacePS(true))
SCREEN_TECHNIQUE(LinearSurface, SurfacePS(false))
