// Measures which mip levels a terrain really shows, so that the host can drop the finer ones.
// After Iain Cantlay, "Mipmap-Level Measurement", GPU Gems 2, chapter 28.
//
// A calibration texture of the real one's size stands in for it. Each of its levels has one colour, and an
// alpha that says which level it is, so the hardware's own choice of level can be seen and counted.

#define TEXTURE_SIZE 256

float4x4 World : World;
float4x4 ViewProjection : ViewProjection;

float Relief = 1;    // The height of the hills.
float Bias = 0;      // Added to the level that the hardware picks.
int FinestLevel = 0; // Tries out the loss of the finer levels, without freeing them.
int Level = 0;       // Technique Count marks the pixels that need this level or a finer one,
float Mark = 1;      // and writes this to their red channel.

texture Ground;
texture Calibration <
    string function = "FillCalibration";
    int2 Dimensions = { TEXTURE_SIZE, TEXTURE_SIZE };
    string Format = "A16B16G16R16F";
>;

// Both must filter alike, or the measurement is of something else.
#define FILTERING \
    MinFilter = Linear; MagFilter = Linear; MipFilter = Linear; \
    MipMapLodBias = <Bias>; MaxMipLevel = <FinestLevel>;

sampler GroundMap = sampler_state { Texture = <Ground>; FILTERING };
sampler LevelMap = sampler_state { Texture = <Calibration>; FILTERING };

static const float3 LevelColors[9] =
{
    0.95, 0.2, 0.2,   1.0, 0.6, 0.1,   0.95, 0.9, 0.2,
    0.2, 0.8, 0.3,    0.1, 0.8, 0.9,   0.2, 0.35, 1.0,
    0.7, 0.3, 0.95,   1.0, 0.6, 0.8,   1.0, 1.0, 1.0
};

// A fill function is called for every mip level, and the size of a texel tells it which.
float4 FillCalibration(float2 place : POSITION, float2 texel : PSIZE) : COLOR
{
    int level = round(log2(texel.x * TEXTURE_SIZE));
    return float4(LevelColors[level], level / 16.0);
}

float Height(float2 place)
{
    float2 bent = place + 1.3 * sin(0.45 * place.yx);
    return Relief * (sin(0.55 * bent.x) * cos(0.4 * bent.y) + 0.25 * sin(1.3 * bent.x + 1.1 * bent.y));
}

// Takes a flat patch, and raises the hills.
void TerrainVS(inout float4 position : POSITION, inout float2 uv : TEXCOORD0, out float light : TEXCOORD1)
{
    float4 world = mul(position, World);
    float height = Height(world.xz);
    float2 rise = float2(Height(world.xz + float2(0.1, 0)), Height(world.xz + float2(0, 0.1))) - height;
    light = 0.3 + 0.75 * saturate(dot(normalize(float3(-rise.x, 0.1, -rise.y)), float3(-0.66, 0.7, -0.27)));

    world.y += height;
    position = mul(world, ViewProjection);
}

float4 ShadedPS(float2 uv : TEXCOORD0, float light : TEXCOORD1, uniform sampler map) : COLOR
{
    return float4(light * tex2D(map, uv).rgb, 1);
}

float4 MarkPS(float2 uv : TEXCOORD0) : COLOR
{
    return float4(Mark, 0, 0, tex2D(LevelMap, uv).a);
}

// The level three ways: as the hardware picks it, as it does when handed the derivatives, and by formula.
float4 LevelsPS(float2 uv : TEXCOORD0) : COLOR
{
    float2 across = ddx(uv), down = ddy(uv);
    float texels = TEXTURE_SIZE * max(length(across), length(down));
    return float4(16 * tex2D(LevelMap, uv).a, 16 * tex2Dgrad(LevelMap, uv, across, down).a, log2(texels), 1);
}

technique FalseColors
{
    pass Terrain
    {
        VertexShader = compile vs_3_0 TerrainVS();
        PixelShader = compile ps_3_0 ShadedPS(LevelMap);
    }
}

technique Textured
{
    pass Terrain
    {
        VertexShader = compile vs_3_0 TerrainVS();
        PixelShader = compile ps_3_0 ShadedPS(GroundMap);
    }
}

// Draw every patch with the first pass before any with the second, so that hidden ground is not counted.
technique Count
{
    pass Depth
    {
        ColorWriteEnable = 0;
        AlphaTestEnable = false;
        VertexShader = compile vs_3_0 TerrainVS();
        PixelShader = compile ps_3_0 MarkPS();
    }
    pass Needed
    {
        // Trilinear filtering reads a level until the next one has taken over completely.
        ColorWriteEnable = Red;
        AlphaTestEnable = true;
        AlphaFunc = LessEqual;
        AlphaRef = (16 * (Level + 1));
        VertexShader = compile vs_3_0 TerrainVS();
        PixelShader = compile ps_3_0 MarkPS();
    }
}

// For a float target.
technique Levels
{
    pass Terrain
    {
        VertexShader = compile vs_3_0 TerrainVS();
        PixelShader = compile ps_3_0 LevelsPS();
    }
}
