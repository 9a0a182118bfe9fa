float4 Shade() : COLOR
{
    return 1;
}
namespace Passes {
technique { pass { PixelShader = compile ps_2_0 Shade(); } }
