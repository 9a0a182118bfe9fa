// Grades a picture with one lookup, however long the chain of colour operations is.
// After Jeremy Selan, "Using Lookup Tables to Accelerate Color Transformations", GPU Gems 2, chapter 24.
//
// The chain is run once for each texel of a small volume, indexed by red, green and blue. Fill the volumes
// again whenever a parameter of the chain changes.

#define TABLE_SIZE 32

// The chain.
float Exposure = 0.6; // In stops.
float3x3 ColorMatrix = // Each row is what one of red, green and blue turns into.
{
    1.00, 0.06, -0.12,
    0.10, 0.90,  0.05,
   -0.30, 0.20,  0.85
};
float Saturation = 1.2;
float Contrast = 2.2;
int Rounds = 1; // Repeats the chain, to show what a long one costs.

float Brightest = 16; // The top of the high dynamic range table.

texture Picture;
sampler Source = sampler_state
{
    Texture = <Picture>;
    MinFilter = Point;
    MagFilter = Point;
};

texture3D Table <
    string function = "FillTable";
    int3 Dimensions = { TABLE_SIZE, TABLE_SIZE, TABLE_SIZE };
    string Format = "A16B16G16R16F";
    int MipLevels = 1;
>;

texture3D HdrTable <
    string function = "FillHdrTable";
    int3 Dimensions = { TABLE_SIZE, TABLE_SIZE, TABLE_SIZE };
    string Format = "A16B16G16R16F";
    int MipLevels = 1;
>;

#define TRILINEAR_CLAMP \
    MinFilter = Linear; MagFilter = Linear; MipFilter = None; \
    AddressU = Clamp; AddressV = Clamp; AddressW = Clamp;

sampler3D Grades = sampler_state { Texture = <Table>; TRILINEAR_CLAMP };
sampler3D HdrGrades = sampler_state { Texture = <HdrTable>; TRILINEAR_CLAMP };

static const float3 LumaWeights = float3(0.3, 0.59, 0.11);

float3 Grade(float3 color)
{
    for (int count = 0; count < Rounds; count++)
    {
        color = mul(color * exp2(Exposure), ColorMatrix);
        color = lerp(dot(color, LumaWeights), color, Saturation);

        // An S curve that leaves 0.5 where it is, and brings any brightness under 1.
        float3 raised = pow(max(2 * color, 0), Contrast);
        color = raised / (raised + 1);
    }
    return color;
}

// Colours 0 and 1 belong to the centres of the first and last texels, not to the volume's faces.
float3 ToTable(float3 color)
{
    return (color * (TABLE_SIZE - 1) + 0.5) / TABLE_SIZE;
}

float3 FromTable(float3 place)
{
    return (place * TABLE_SIZE - 0.5) / (TABLE_SIZE - 1);
}

float4 FillTable(float3 place : POSITION) : COLOR
{
    return float4(Grade(FromTable(place)), 1);
}

// This table's scale is logarithmic, which spends its texels on the dark colours, where the eye is keenest.
float4 FillHdrTable(float3 place : POSITION) : COLOR
{
    return float4(Grade(exp2(FromTable(place) * log2(1 + Brightest)) - 1), 1);
}

float4 LookupPS(float2 uv : TEXCOORD0) : COLOR
{
    float4 color = tex2D(Source, uv);
    return float4(tex3D(Grades, ToTable(color.rgb)).rgb, color.a);
}

float4 HdrLookupPS(float2 uv : TEXCOORD0) : COLOR
{
    float4 color = tex2D(Source, uv);
    float3 compressed = log2(1 + color.rgb) / log2(1 + Brightest);
    return float4(tex3D(HdrGrades, ToTable(compressed)).rgb, color.a);
}

// A ps_3_0 shader must be paired with a vs_3_0 one.
void ScreenVS(inout float4 position : POSITION, inout float2 uv : TEXCOORD0)
{
}

float4 DirectPS(float2 uv : TEXCOORD0) : COLOR
{
    float4 color = tex2D(Source, uv);
    return float4(Grade(color.rgb), color.a);
}

technique Lookup
{
    pass Screen
    {
        VertexShader = NULL;
        PixelShader = compile ps_2_0 LookupPS();
    }
}

technique HdrLookup
{
    pass Screen
    {
        VertexShader = NULL;
        PixelShader = compile ps_2_0 HdrLookupPS();
    }
}

// Runs the chain for every pixel, to compare with.
technique Direct
{
    pass Screen
    {
        VertexShader = compile vs_3_0 ScreenVS();
        PixelShader = compile ps_3_0 DirectPS();
    }
}
