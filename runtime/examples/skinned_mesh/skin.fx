// Matrix-palette skinning with two bones a vertex, lit by one directional light.

float4x4 ViewProjection : ViewProjection;
float4x3 Bones[8];
float3 ToLight = { 0, 0, -1 };
float3 Diffuse = { 0.9, 0.6, 0.3 };
float3 Ambient = 0.1;

void Skin(inout float4 position : POSITION, float3 normal : NORMAL,
          int4 bones : BLENDINDICES, float weight : BLENDWEIGHT, out float3 worldNormal : TEXCOORD)
{
    float4x3 blended = Bones[bones.x] * weight + Bones[bones.y] * (1 - weight);
    position = mul(float4(mul(position, blended), 1), ViewProjection);
    worldNormal = mul(normal, (float3x3)blended);
}

float4 Light(float3 normal : TEXCOORD) : COLOR
{
    return float4(Ambient + Diffuse * saturate(dot(normalize(normal), ToLight)), 1);
}

technique Skinned
{
    pass
    {
        VertexShader = compile vs_2_0 Skin();
        PixelShader = compile ps_2_0 Light();
    }
}
