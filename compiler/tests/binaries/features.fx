// One technique for each way in which a compiled effect holds its values. After a change, run:
//
//     fxc /T fx_2_0 /Gec /Fo features.fxb features.fx

struct Lamp { float3 Color; float2x3 Frame; };

float4 Tint : COLOR < string UIName = "Tint"; float2 Range = { 0, 2 }; > = { 1, 2, 3, 4 };
float3x2 Columns = { 1, 2, 3, 4, 5, 6 };
row_major float3x2 Rows = { 1, 2, 3, 4, 5, 6 };
Lamp Lamps[2] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18 };
shared int2 Rounds = { 2, 3 };
bool Halve = true;
int Choice = 1;
texture Picture;
sampler Reader = sampler_state { Texture = <Picture>; AddressU = (Choice + 2); MagFilter = Point; };

// The mesh is white, which the compiler cannot know, so `one` keeps arithmetic out of the preshader.
float4 Packing(float one : COLOR) : COLOR {
    return float4(mul(float3(one, 10 * one, 100 * one), Columns), mul(float3(one, 10 * one, 100 * one), Rows));
}

float4 Uniform() : COLOR {
    return float4(sqrt(Tint.w), Lamps[Choice].Frame[1].z / Tint.y, Halve ? Tint.z : 0, dot(Tint, Tint));
}

float4 Counted(float one : COLOR) : COLOR {
    float4 value = one;
    for (int round = 0; round < Rounds.y; round++) value += value * one;
    [branch] if (Halve) value = tex2Dlod(Reader, value) * 0 + value / 2;
    return value;
}

void Index(inout float4 position : POSITION, float one : COLOR, out float4 value : TEXCOORD) {
    static const float steps[3] = { 0.25, 0.5, 0.75 };
    int index = one + 0.5;
    value = float4(Lamps[index].Color.y, Lamps[index].Frame[1].xz, steps[index + 1]);
}

float4 Show(float4 value : TEXCOORD) : COLOR { return value; }
float4 Fill(uniform float value) : COLOR { return value; }
float4 Read() : COLOR { return tex2D(Reader, float2(1.25, 0.5)); }

PixelShader Fills[2] = { compile ps_2_0 Fill(5), compile ps_2_0 Fill(Tint.z * 2) };

technique Packed { pass { PixelShader = compile ps_3_0 Packing(); } }
technique Preshader { pass { PixelShader = compile ps_2_0 Uniform(); } }
technique Looped { pass { PixelShader = compile ps_3_0 Counted(); } }
technique Indexed { pass { VertexShader = compile vs_2_0 Index(); PixelShader = compile ps_2_0 Show(); } }
technique Selected { pass { PixelShader = (Fills[Choice]); } }
technique Sampled { pass { PixelShader = compile ps_2_0 Read(); } }

technique Registers < int Order = 7; > {
    pass Only {
        CullMode = None;
        PixelShaderConstant[0] = <Columns>;
        PixelShader = asm {
            ps_2_0
            mov r0, c0
            mov r0.w, c1.z
            mov oC0, r0
        };
    }
}
