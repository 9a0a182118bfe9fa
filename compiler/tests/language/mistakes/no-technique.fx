float4 Shade() : COLOR { return 1; }
