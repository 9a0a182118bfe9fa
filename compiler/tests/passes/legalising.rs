//! The passes that leave only what WGSL can say.

use insta::assert_snapshot;

use crate::changes;

#[test]
fn unroll_writes_out_a_short_loop() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            for (int i = 1; i < 3; i++) uv[i] *= i + 1;
            return uv;
        }";
    assert_snapshot!(changes("unroll", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    [i in 1..=2, 2 rounds] for (int i = 1; i < 3; i++) {
    -        uv[i] *= float(i + 1);
    +    {
    +        uv[1] *= 2.0;
    +    }
    +    {
    +        uv[2] *= 3.0;
         }
    ");
}

#[test]
fn side_effects_become_statements_in_order() {
    let source = "void halve(inout float x) { x *= 0.5; }
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            float sum = uv.x++ + (uv.y *= 2);
            halve(uv.z);
            clip(sum);
            return uv;
        }";
    assert_snapshot!(changes("side_effects", source), @"
     void halve(inout float x) {
    -    x *= 0.5;
    +    x = x * 0.5;
     }
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    float sum = uv.x++ + (uv.y *= 2.0);
    -    halve(uv.z);
    -    clip(sum);
    +    float old = uv.x;
    +    uv.x = uv.x + 1.0;
    +    uv.y = uv.y * 2.0;
    +    float sum = old + uv.y;
    +    float x = uv.z;
    +    halve(x);
    +    uv.z = x;
    +    if (sum < 0.0) {
    +        discard;
    +    }
         return uv;
    ");
}

#[test]
fn side_effects_leave_the_condition_of_a_loop() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            while (uv.x++ < 3) uv.y += 1;
            return uv;
        }";
    assert_snapshot!(changes("side_effects", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    for (int rounds = 0; (uv.x++ < 3.0) && (rounds < 255); rounds = rounds + 1) {
    -        uv.y += 1.0;
    +    for (int rounds = 0; true; rounds = rounds + 1) {
    +        float old = uv.x;
    +        uv.x = uv.x + 1.0;
    +        if (!((old < 3.0) && (rounds < 255))) {
    +            break;
    +        }
    +        uv.y = uv.y + 1.0;
         }
    ");
}

#[test]
fn stores_through_swizzles_become_whole_stores() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            float2x2 m = uv;
            uv.zx = uv.yw;
            m._m01_m10 = uv.xy;
            return uv + (float4)m;
        }";
    assert_snapshot!(changes("stores", source), @"
         float2x2 m = float2x2(uv.xyzw);
    -    uv.zx = uv.yw;
    -    m._m01_m10 = uv.xy;
    +    uv = float4(uv.w, uv.y, uv.y, uv.w);
    +    float2 value = uv.xy;
    +    m[0].y = value.x;
    +    m[1].x = value.y;
         return uv + m._m00_m01_m10_m11;
    ");
}

#[test]
fn uniforms_take_the_types_of_their_rows() {
    let source = "bool Lit; float Weights[2]; struct Lamp { float range; bool on; } Main;
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            return Lit ? Weights[1] * Main.range : uv;
        }";
    assert_snapshot!(changes("uniforms", source), @"
    -uniform bool Lit;
    -uniform float[2] Weights;
    +uniform uint Lit;
    +uniform float4[2] Weights;
     struct Lamp { float range; bool on; };
    -uniform Lamp Main;
    +struct LampRows { float range; uint on; };
    +uniform LampRows Main;
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    return Lit ? (Weights[1] * Main.range).xxxx : uv;
    +    return bool(Lit) ? (Weights[1].x * Main.range).xxxx : uv;
     }
    ");
}

#[test]
fn thin_shapes_become_scalars_and_vectors() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            float1 one = uv.x;
            float3x1 column = uv.xyz;
            return float4(mul(column, one), length(uv.w));
        }";
    assert_snapshot!(changes("thin_shapes", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    float1 one = float1(uv.x);
    -    float3x1 column = float3x1(uv.xyz);
    -    return float4(mul(column, one), length(uv.w));
    +    float one = uv.x;
    +    float3 column = uv.xyz;
    +    return float4(column * one, length(uv.w));
     }
    ");
}

#[test]
fn matrices_are_worked_on_row_by_row() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            float2x2 m = uv;
            float2x2 n = abs(m) * m;
            return (float4)n;
        }";
    assert_snapshot!(changes("matrices", source), @"
         float2x2 m = float2x2(uv.xyzw);
    -    float2x2 n = abs(m) * m;
    +    float2x2 value = float2x2(abs(m[0]), abs(m[1]));
    +    float2x2 n = float2x2(value[0] * m[0], value[1] * m[1]);
         return n._m00_m01_m10_m11;
    ");
}

#[test]
fn constructors_take_exactly_their_parts() {
    let source = "struct Pair { int count; float2 at; };
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            Pair pair = (Pair)uv.xyz;
            float2x2 m = float2x2(pair.count, pair.at, 1);
            return m._m00_m11_m01_m10;
        }";
    assert_snapshot!(changes("constructors", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    Pair pair = Pair(uv.xyz);
    -    float2x2 m = float2x2(float(pair.count), pair.at, 1.0);
    -    return m._m00_m11_m01_m10;
    +    Pair pair = Pair(int(uv.x), uv.yz);
    +    float2x2 m = float2x2(float2(float(pair.count), pair.at.x), float2(pair.at.y, 1.0));
    +    return float4(m[0].x, m[1].y, m[0].y, m[1].x);
     }
    ");
}

#[test]
fn floats_hold_every_number_but_an_index() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            int whole = uv.x;
            half part = whole / 2;
            return uv[whole] + part;
        }";
    assert_snapshot!(changes("floats", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    int whole = int(uv.x);
    -    half part = half(whole / 2);
    -    return (uv[whole] + float(part)).xxxx;
    +    float whole = trunc(uv.x);
    +    float part = trunc(whole / 2.0);
    +    return (uv[int(whole)] + part).xxxx;
     }
    ");
}

#[test]
fn guards_stand_only_where_they_can_matter() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            return float4(1 / uv.x, 1 / (2 + sin(uv.y)), sqrt(uv.z), sqrt(saturate(uv.w)));
        }";
    assert_snapshot!(changes("guards", source), @"
    +static const float TINY = 7.888609e-31;
    +float nonzero(float x) {
    +    return (x == 0.0) ? TINY : x;
    +}
    +float wrap_angle(float angle) {
    +    return (frac((angle * 0.15915494) + 0.5) * 6.2831855) - 3.1415927;
    +}
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    return float4(1.0 / uv.x, 1.0 / (2.0 + sin(uv.y)), sqrt(uv.z), sqrt(saturate(uv.w)));
    +    return float4(1.0 / nonzero(uv.x), 1.0 / (2.0 + sin(wrap_angle(uv.y))), sqrt(abs(uv.z)), sqrt(saturate(uv.w)));
     }
    ");
}

#[test]
fn nesting_names_a_part_of_a_deep_expression() {
    let deep = format!("{}uv{}", "sin(".repeat(42), ")".repeat(42));
    let source = format!("float4 pixel(float4 uv : TEXCOORD) : COLOR {{ return {deep}; }}");
    assert_snapshot!(changes("nesting", &source).replace(&"sin(".repeat(38), "…").replace(&")".repeat(38), "…"), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    return …sin(sin(sin(sin(wrap_angle4(uv…)))));
    +    float4 value = sin(sin(sin(wrap_angle4(uv))));
    +    return …sin(value…);
     }
    ");
}

#[test]
fn variables_stand_in_for_written_arguments_and_indexed_constants() {
    let source = "static const float Steps[3] = { 1, 2, 4 };
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            uv.x = Steps[uv.y];
            return uv;
        }";
    assert_snapshot!(changes("variables", source), @"
     }
    -static const float[3] Steps = float[3](1, 2, 4);
    -float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    +static float[3] Steps = float[3](1, 2, 4);
    +float4 pixel(float4 uv_in : TEXCOORD0) : COLOR0 {
    +    float4 uv = uv_in;
         uv.x = Steps_at(int(uv.y));
    ");
}
