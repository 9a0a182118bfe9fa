// Smooth lines of any width, under any symmetric filter, without help from multisampling.
// After Eric Chan and Fredo Durand, "Fast Prefiltered Lines", GPU Gems 2, chapter 22, which builds on
// McNamara, McCormack and Jouppi's prefiltered antialiased lines.
//
// The host convolves the filter with a straight edge once, and keeps the result by distance in a table. A
// line is a rectangle, so four lookups tell how much of the filter it covers at a pixel.

float2 ViewportSize : ViewportPixelSize;
float FilterRadius = 1.5; // In pixels.

// The share of the filter that lies inside an edge. The first texel is for a pixel FilterRadius outside the
// edge, and holds 0. The last is for one as far inside, and holds 1.
#define TABLE_SIZE 32
texture EdgeTable;
sampler1D Edge = sampler_state
{
    Texture = <EdgeTable>;
    MinFilter = Linear;
    MagFilter = Linear;
    MipFilter = None;
    AddressU = Clamp;
};

// Each line has four vertices, which differ only in `corner`.
struct Vertex
{
    float3 corner : POSITION; // -1 or 1 along the line, -1 or 1 across it, and the line's width.
    float4 ends : TEXCOORD0;  // Both ends, in pixels from the centre of the top left pixel.
    float4 color : COLOR0;
};

struct Line
{
    float4 frame : TEXCOORD0;  // The line's centre, and the direction along it.
    float2 extent : TEXCOORD1; // Half of its length and of its width.
    float4 color : COLOR0;
};

Line LineVS(Vertex vertex, out float4 position : POSITION)
{
    float2 span = vertex.ends.zw - vertex.ends.xy;
    float2 center = vertex.ends.xy + 0.5 * span;
    float2 along = span / max(length(span), 1e-6);

    Line result;
    result.frame = float4(center, along);
    result.extent = 0.5 * float2(length(span), vertex.corner.z);
    result.color = vertex.color;

    // The quad must take in every pixel whose filter touches the line.
    float2 reach = vertex.corner.xy * (result.extent + FilterRadius);
    float2 pixel = center + reach.x * along + reach.y * float2(-along.y, along.x);
    position = float4(pixel / ViewportSize * float2(2, -2) + float2(-1, 1), 0, 1);
    return result;
}

float Inside(float pixels)
{
    float share = 0.5 + 0.5 * pixels / FilterRadius;
    return tex1D(Edge, (share * (TABLE_SIZE - 1) + 0.5) / TABLE_SIZE).r;
}

// The share of the filter between two parallel edges: all of it, less what lies outside each.
float Between(float offset, float halfWidth)
{
    return Inside(halfWidth - offset) + Inside(halfWidth + offset) - 1;
}

// In Direct3D 9, VPOS is a whole number at a pixel's centre.
float4 LinePS(Line segment, float2 pixel : VPOS) : COLOR
{
    float2 offset = pixel - segment.frame.xy, along = segment.frame.zw;
    float coverage = Between(dot(offset, along), segment.extent.x)
                   * Between(dot(offset, float2(-along.y, along.x)), segment.extent.y);
    return float4(segment.color.rgb, segment.color.a * coverage);
}

technique Lines
{
    pass Blend
    {
        ZEnable = false;
        CullMode = None;
        AlphaBlendEnable = true;
        SrcBlend = SrcAlpha;
        DestBlend = InvSrcAlpha;
        VertexShader = compile vs_3_0 LineVS();
        PixelShader = compile ps_3_0 LinePS();
    }
}
