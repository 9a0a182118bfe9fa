// Smears the frame along the direction of a fast camera move.
//
// Draw the finished frame as a sprite with this effect. Sample it linearly and clamp it, or the far edge
// smears into the near one.

float Angle = 0; // Where the trail points, in radians: 0 is right, and pi / 2 is down.
float Speed = 0; // Each unit makes the trail 1.5 % of the frame longer.

sampler Frame : register(s0);

static const int TapCount = 15;
static const float TapSpacing = 0.001;

float4 SmearPS(float2 uv : TEXCOORD0) : COLOR
{
    // This depends on parameters alone, so Direct3D 9 works it out once a draw, on the CPU.
    float2 stride = TapSpacing * Speed * float2(cos(Angle), sin(Angle));

    // ps_2_0 has no loops: the compiler unrolls this one.
    float4 sum = 0;
    for (int tap = 1; tap <= TapCount; tap++)
        sum += tex2D(Frame, uv - tap * stride);
    return sum / TapCount;
}

technique MotionBlur
{
    pass Sprite
    {
        PixelShader = compile ps_2_0 SmearPS();
    }
}
