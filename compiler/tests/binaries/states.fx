// States whose values a compiled effect stores in a form of their own. After a change, run:
//
//     fxc /T fx_2_0 /Gec /Fo states.fxb states.fx

float4x4 Place = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 };
DWORD Factor = 0x80C04061;
float2x2 Pinned : register(c3) = { 1, 2, 3, 4 };

float4 Show(float one : COLOR) : COLOR { return float4(Pinned) * one; }

technique Values {
    pass {
        VertexShaderConstant1[0] = <Place>;
        ViewTransform = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 };
        TextureFactor = <Factor>;
        FogColor = { 1, 0, 1, 1 };
        LightType[9] = Point;
    }
}

technique Replaced {
    pass {
        PixelShader = compile ps_2_0 Show();
        PixelShaderConstant[4] = { 8.0, 9.0, 0.0, 0.0 };
    }
}
