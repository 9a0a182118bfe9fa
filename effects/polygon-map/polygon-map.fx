// An island of Voronoi cells, which the depth test finds.
// After Amit Patel, "Polygonal Map Generation for Games".
//
// Draw a square for each site with Cells into IndexMap and SiteMap. The host reads them back, moves the sites
// and decides what each cell is. Paint and Rivers then draw the map. Positions are in pixels.

float2 TargetSize : VIEWPORTPIXELSIZE;
float Reach = 64;  // Half the side of a site's square. No pixel may be farther than this from every site.

float PaletteSize = 512;
float OutlineWidth = 1;
float OutlineShade = 0.8;
float CoastShade = 0.35;
float3 RiverColor = { 0.16, 0.38, 0.62 };
float2 PenOffset = { 0, 0 };  // Lines are one pixel wide, so a wider river is drawn several times.

#define SAMPLER(name, map) \
    texture map; \
    sampler2D name = sampler_state { \
        Texture = <map>; MinFilter = Point; MagFilter = Point; MipFilter = None; \
        AddressU = Clamp; AddressV = Clamp; \
    }

SAMPLER(Indices, IndexMap);
SAMPLER(Sites, SiteMap);
// One texel for each cell: its colour, and an alpha of 1 for land and 0 for water.
SAMPLER(Palette, PaletteMap);

float4 FromPixels(float2 pixel)
{
    return float4(pixel / TargetSize * float2(2, -2) + float2(-1, 1), 0, 1);
}

// A site is its position and its index.
float4 CellVertex(float2 corner : POSITION, inout float3 site : TEXCOORD0) : POSITION
{
    return FromPixels(site.xy + Reach * corner);
}

struct Cell
{
    float4 index : COLOR0;
    float4 site : COLOR1;
    float depth : DEPTH;
};

Cell CellPixel(float3 site : TEXCOORD0, float2 pixel : VPOS)
{
    Cell cell;
    // Interpolation may leave even a constant slightly off.
    cell.index = round(site.z);
    cell.site = site.xyxy;
    cell.depth = distance(pixel, site.xy) / length(TargetSize);
    return cell;
}

float4 QuadVertex(float2 corner : POSITION) : POSITION
{
    return float4(corner, 0, 1);
}

float4 CellColor(float2 uv)
{
    return tex2D(Palette, float2((tex2D(Indices, uv).r + 0.5) / PaletteSize, 0.5));
}

float4 PaintPixel(float2 pixel : VPOS) : COLOR
{
    static const float2 Sides[4] = { { -1, 0 }, { 1, 0 }, { 0, -1 }, { 0, 1 } };

    float2 uv = (pixel + 0.5) / TargetSize;
    float2 site = tex2D(Sites, uv).xy;
    float4 color = CellColor(uv);
    float shade = 1;
    for (int side = 0; side < 4; side++)
    {
        // A border lies halfway between two sites, so its distance is exact and the outline is smooth.
        float2 beside = uv + Sides[side] * ceil(OutlineWidth) / TargetSize;
        float2 apart = tex2D(Sites, beside).xy - site;
        float toBorder = dot(site + apart / 2 - pixel, apart) / max(length(apart), 0.01);
        float ink = length(apart) > 0.01 ? saturate(OutlineWidth - toBorder) : 0;
        shade = min(shade, lerp(1, CellColor(beside).a == color.a ? OutlineShade : CoastShade, ink));
    }
    return float4(color.rgb * shade, 1);
}

float4 RiverVertex(float2 pixel : POSITION) : POSITION
{
    return FromPixels(pixel + PenOffset);
}

float4 RiverPixel() : COLOR
{
    return float4(RiverColor, 1);
}

technique Cells
{
    pass
    {
        ZEnable = true; ZWriteEnable = true; ZFunc = Less; CullMode = None;
        VertexShader = compile vs_3_0 CellVertex();
        PixelShader = compile ps_3_0 CellPixel();
    }
}

technique Paint
{
    pass
    {
        ZEnable = false;
        VertexShader = compile vs_3_0 QuadVertex();
        PixelShader = compile ps_3_0 PaintPixel();
    }
}

// Draws a line list.
technique Rivers
{
    pass
    {
        ZEnable = false;
        VertexShader = compile vs_3_0 RiverVertex();
        PixelShader = compile ps_3_0 RiverPixel();
    }
}
