// Texture filters that trade speed for quality, and a shock filter that makes blurred edges sharp again.
// After Justin Novosad, "Advanced High-Quality Filtering", GPU Gems 2, chapter 27. The shock filter is
// Stanley Osher and Leonid Rudin's.

float4x4 WorldViewProjection : WorldViewProjection = { 1, 0, 0, 0,  0, 1, 0, 0,  0, 0, 1, 0,  0, 0, 0, 1 };
float2 Size = 256;  // Of the picture, in texels.
float2 Repeats = 1; // How many times the picture tiles the mesh.
float MaxTaps = 32; // The most taps along each side of a pixel's footprint.

texture Picture;

sampler Texels = sampler_state { Texture = <Picture>; MinFilter = Point; MagFilter = Point; MipFilter = None; };
sampler Smooth = sampler_state { Texture = <Picture>; MinFilter = Linear; MagFilter = Linear; MipFilter = Linear; };
sampler Clamped = sampler_state
{
    Texture = <Picture>;
    MinFilter = Point;
    MagFilter = Point;
    MipFilter = None;
    AddressU = Clamp;
    AddressV = Clamp;
};

static const float Pi = 3.14159265;

void WarpVS(inout float4 position : POSITION, inout float2 uv : TEXCOORD0)
{
    position = mul(position, WorldViewProjection);
    uv *= Repeats;
}

// ---- Enlarging

// The ideal filter, sin(x) / x, faded out over three texels by a wider copy of itself.
float Lanczos(float texels)
{
    float x = max(abs(Pi * texels), 1e-4);
    return 3 * sin(x) * sin(x / 3) / (x * x);
}

float4 Enlarge(float2 uv)
{
    float2 place = uv * Size - 0.5;
    float2 first = floor(place) - 2;
    float4 sum = 0;
    float total = 0;
    [loop] for (int row = 0; row < 6; row++)
    {
        float rowWeight = Lanczos(first.y + row - place.y);
        [unroll] for (int column = 0; column < 6; column++)
        {
            float weight = rowWeight * Lanczos(first.x + column - place.x);
            sum += weight * tex2Dlod(Texels, float4((first + float2(column, row) + 0.5) / Size, 0, 0));
            total += weight;
        }
    }
    // The weights do not quite add up to 1, which would show as a grid on flat colour.
    return sum / total;
}

// ---- Shrinking

// How many texels long the two sides of a pixel's footprint are.
float2 Sides(float2 across, float2 down)
{
    return float2(length(across * Size), length(down * Size));
}

// Averages the full-size picture over the parallelogram that the pixel covers, with a tap for each texel.
float4 Shrink(float2 uv, float2 across, float2 down)
{
    float2 taps = clamp(ceil(Sides(across, down) - 0.01), 1, MaxTaps);
    float4 sum = 0;
    [loop] for (float row = 0; row < taps.y; row++)
        [loop] for (float column = 0; column < taps.x; column++)
        {
            float2 offset = (float2(column, row) + 0.5) / taps - 0.5;
            sum += tex2Dlod(Smooth, float4(uv + offset.x * across + offset.y * down, 0, 0));
        }
    return sum / (taps.x * taps.y);
}

// ---- Shaders

float4 QualityPS(float2 uv : TEXCOORD0) : COLOR
{
    // Derivatives compare neighbouring pixels, so they come before any branch that those may not share.
    float2 across = ddx(uv), down = ddy(uv);
    float4 color;
    [branch] if (all(Sides(across, down) < 1.01))
        color = Enlarge(uv);
    else
        color = Shrink(uv, across, down);
    return color;
}

float4 HardwarePS(float2 uv : TEXCOORD0) : COLOR
{
    return tex2D(Smooth, uv);
}

// The smaller of two differences, or 0 at a peak or a trough. That keeps the filter from overshooting.
float4 Gentler(float4 a, float4 b)
{
    return 0.5 * (sign(a) + sign(b)) * min(abs(a), abs(b));
}

// One step: the dark side of an edge, which curves upwards, gets darker, and the light side lighter.
float4 ShockPS(float2 uv : TEXCOORD0) : COLOR
{
    float3 texel = float3(1 / Size, 0);
    float4 center = tex2D(Clamped, uv);
    float4 left = center - tex2D(Clamped, uv - texel.xz), right = tex2D(Clamped, uv + texel.xz) - center;
    float4 above = center - tex2D(Clamped, uv - texel.zy), below = tex2D(Clamped, uv + texel.zy) - center;

    float4 x = Gentler(left, right), y = Gentler(above, below);
    float4 laplacian = (right - left) + (below - above);
    return center - 0.25 * sign(laplacian) * sqrt(x * x + y * y);
}

// Lanczos where the picture is enlarged, and the footprint's mean where it is shrunk.
technique Quality
{
    pass Warp
    {
        VertexShader = compile vs_3_0 WarpVS();
        PixelShader = compile ps_3_0 QualityPS();
    }
}

// One trilinear fetch, to compare with.
technique Hardware
{
    pass Warp
    {
        VertexShader = compile vs_3_0 WarpVS();
        PixelShader = compile ps_3_0 HardwarePS();
    }
}

// Draw this some tens of times, back and forth between two float targets of the picture's size.
technique Shock
{
    pass Step
    {
        VertexShader = compile vs_3_0 WarpVS();
        PixelShader = compile ps_3_0 ShockPS();
    }
}
