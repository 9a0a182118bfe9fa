// Marble whose veins and bumps come from Ken Perlin's improved noise, computed for each pixel.
// After Simon Green, "Implementing Improved Perlin Noise", GPU Gems 2, chapter 26.
//
// Shader model 3 cannot index an array in a pixel shader, so the algorithm's two tables are textures. Wrap
// addressing does its "modulo 256" and "modulo 16".

float4x4 World : World;
float4x4 WorldViewProjection : WorldViewProjection;
float3 Eye : CameraPosition;

float3 ToLight = float3(-0.5, 0.65, -0.57);
float3 StoneColor = float3(0.93, 0.9, 0.84);
float3 VeinColor = float3(0.1, 0.2, 0.3);
float Frequency = 1.6;
float Swirl = 5;       // How far the noise bends the veins.
float Bumpiness = 0.1;

// The plane that technique Slice shows.
float3 SliceOrigin = float3(0, 0, 0.5);
float3 SliceAcross = float3(8, 0, 0);
float3 SliceDown = float3(0, 8, 0);

texture Permutation <
    string function = "FillPermutation";
    int2 Dimensions = { 256, 1 };
    string Format = "A8R8G8B8";
    int MipLevels = 1;
>;

texture Gradients <
    string function = "FillGradients";
    int2 Dimensions = { 16, 1 };
    string Format = "Q8W8V8U8";
    int MipLevels = 1;
>;

#define POINT_WRAP MinFilter = Point; MagFilter = Point; MipFilter = None; AddressU = Wrap;
sampler1D PermutationTable = sampler_state { Texture = <Permutation>; POINT_WRAP };
sampler1D GradientTable = sampler_state { Texture = <Gradients>; POINT_WRAP };

// ---- The tables

// Shuffles 0 to 255. Each round adds a scramble of one hexadecimal digit to the other, and swaps them. That
// can be undone whatever the scramble is, so no two numbers ever meet.
float4 FillPermutation(float2 place : POSITION) : COLOR
{
    float index = floor(place.x * 256);
    float2 digits = float2(floor(index / 16), fmod(index, 16));
    for (int count = 0; count < 6; count++)
    {
        float seed = digits.y + 16 * count + 3;
        digits = float2(digits.y, fmod(digits.x + fmod(seed * seed * seed, 251), 16));
    }
    return (16 * digits.x + digits.y) / 255;
}

// From a cube's centre to its twelve edges. Four come twice, to make a power of two.
static const float3 Edges[16] =
{
    1, 1, 0,   -1,  1, 0,    1, -1,  0,   -1, -1,  0,
    1, 0, 1,   -1,  0, 1,    1,  0, -1,   -1,  0, -1,
    0, 1, 1,    0, -1, 1,    0,  1, -1,    0, -1, -1,
    1, 1, 0,    0, -1, 1,   -1,  1,  0,    0, -1, -1
};

float4 FillGradients(float2 place : POSITION) : COLOR
{
    return float4(Edges[(int)(place.x * 16)], 0);
}

// ---- The noise

float Permute(float index)
{
    return round(255 * tex1Dlod(PermutationTable, float4((index + 0.5) / 256, 0, 0, 0)).r);
}

// What one corner of the cell adds: a ramp along the gradient that its hash picks.
float Ramp(float hash, float3 fromCorner)
{
    return dot(tex1Dlod(GradientTable, float4((hash + 0.5) / 16, 0, 0, 0)).xyz, fromCorner);
}

// From about -1 to 1. It is 0 at every whole point, and repeats every 256 along each axis.
float Noise(float3 position)
{
    // fmod keeps the sign, and wrap addressing takes a negative index in its stride.
    float3 cell = fmod(floor(position), 256);
    float3 t = frac(position);

    // Hash the cell's four edges along z: (0, 0), (1, 0), (0, 1) and (1, 1) in x and y.
    float2 x = float2(Permute(cell.x), Permute(cell.x + 1)) + cell.y;
    float4 edges = float4(Permute(x[0]), Permute(x[1]), Permute(x[0] + 1), Permute(x[1] + 1)) + cell.z;

    // This curve's first and second derivatives are 0 at both ends, so no cell wall shows in the bumps.
    float3 fade = t * t * t * (t * (6 * t - 15) + 10);

    float4 along;
    [unroll] for (int edge = 0; edge < 4; edge++)
    {
        float3 fromCorner = t - float3(edge % 2, edge / 2, 0);
        along[edge] = lerp(Ramp(Permute(edges[edge]), fromCorner),
                           Ramp(Permute(edges[edge] + 1), fromCorner - float3(0, 0, 1)), fade.z);
    }
    float2 across = lerp(along.xy, along.zw, fade.y);
    return lerp(across.x, across.y, fade.x);
}

// Four octaves, each twice as fine and half as strong as the last.
float Fractal(float3 position)
{
    float sum = 0, scale = 1;
    [loop] for (int octave = 0; octave < 4; octave++)
    {
        sum += Noise(position * scale) / scale;
        scale *= 2;
    }
    return sum;
}

// ---- Marble

struct Surface
{
    float3 place : TEXCOORD0; // In the object's space, so that the pattern moves with it.
    float3 normal : TEXCOORD1;
    float3 toEye : TEXCOORD2;
};

Surface MarbleVS(inout float4 position : POSITION, float3 normal : NORMAL)
{
    Surface surface;
    surface.place = Frequency * position.xyz;
    surface.normal = normal;
    surface.toEye = Eye - mul(position, World).xyz;
    position = mul(position, WorldViewProjection);
    return surface;
}

float4 MarblePS(Surface surface) : COLOR
{
    // Three more samples, a short way along each axis, give the slope that tilts the normal.
    const float2 nudge = float2(0.01, 0);
    float height = Fractal(surface.place);
    float3 slope = (float3(Fractal(surface.place + nudge.xyy),
                           Fractal(surface.place + nudge.yxy),
                           Fractal(surface.place + nudge.yyx)) - height) / nudge.x;
    float3 normal = normalize(mul(normalize(surface.normal) - Bumpiness * slope, (float3x3)World));

    float vein = pow(abs(sin(2.5 * (surface.place.x + surface.place.y) + Swirl * height)), 0.7);
    float3 light = normalize(ToLight);
    float diffuse = saturate(0.2 + 0.8 * dot(normal, light));
    float shine = pow(saturate(dot(normal, normalize(light + normalize(surface.toEye)))), 60);
    return float4(lerp(VeinColor, StoneColor, vein) * (0.22 + 0.82 * diffuse) + 0.35 * shine, 1);
}

technique Marble
{
    pass Stone
    {
        VertexShader = compile vs_3_0 MarbleVS();
        PixelShader = compile ps_3_0 MarblePS();
    }
}

// ---- One octave as it is, on a plane. A float target keeps its negative half.

void ScreenVS(inout float4 position : POSITION, inout float2 uv : TEXCOORD0)
{
}

float4 SlicePS(float2 uv : TEXCOORD0) : COLOR
{
    return float4(Noise(SliceOrigin + uv.x * SliceAcross + uv.y * SliceDown).xxx, 1);
}

technique Slice
{
    pass Screen
    {
        VertexShader = compile vs_3_0 ScreenVS();
        PixelShader = compile ps_3_0 SlicePS();
    }
}
