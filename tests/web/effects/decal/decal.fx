// States alone: fixed function, alpha test, stencil and blending, carried from pass to pass.

texture Tiles;

technique Decal
{
    pass Mark
    {
        Texture[0] = <Tiles>;
        AlphaTestEnable = true;
        AlphaFunc = Greater;
        AlphaRef = 200;
        StencilEnable = true;
        StencilPass = Replace;
        StencilRef = 5;
    }
    pass Glow
    {
        AlphaTestEnable = false;
        StencilFunc = NotEqual;
        AlphaBlendEnable = true;
        SrcBlend = BlendFactor;
        DestBlend = InvSrcAlpha;
        BlendFactor = 0xFF80C040;
        ColorOp[0] = SelectArg2;
    }
}

technique Foggy
{
    pass
    {
        Lighting = true;
        LightEnable[0] = true;
        LightDirection[0] = float3(0.5, 0, 1);
        FogEnable = true;
        FogTableMode = Exp;
        FogColor = 0xFFC0C0FF;
    }
}
