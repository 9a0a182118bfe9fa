//! The passes that run on each copy of a function.

use insta::assert_snapshot;

use crate::{after, changes};

#[test]
fn fold_computes_with_constant_locals_and_settles_branches() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            float scale = 2;
            if (scale > 1) uv *= scale * 3; else uv = 0;
            return uv;
        }";
    assert_snapshot!(changes("fold", source), @"
         float scale = 2.0;
    -    if (scale > 1.0) {
    -        uv *= scale * 3.0;
    -    } else {
    -        uv = float4(0.0);
    -    }
    +    uv *= 6.0;
         return uv;
    ");
}

#[test]
fn unreachable_drops_what_follows_a_jump() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            if (uv.x > 0) return 1; else return uv;
            uv.y = 2;
            return 0;
        }";
    assert_snapshot!(changes("unreachable", source), @"
         }
    -    uv.y = 2.0;
    -    return float4(0.0);
     }
    ");
}

#[test]
fn count_loops_finds_the_rounds_or_writes_out_the_limit() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            for (int i = 0; i < 6; i += 2) uv.x += i;
            while (uv.y < 1) uv.y *= 2;
            return uv;
        }";
    assert_snapshot!(changes("count_loops", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    [limit 255] for (int i = 0; i < 6; i += 2) {
    +    [i in 0..=4, 3 rounds] for (int i = 0; i < 6; i += 2) {
             uv.x += float(i);
         }
    -    [limit 255] while (uv.y < 1.0) {
    +    for (int rounds = 0; (uv.y < 1.0) && (rounds < 255); rounds = rounds + 1) {
             uv.y *= 2.0;
    ");
}

#[test]
fn specialise_copies_a_function_for_each_deciding_constant() {
    let source =
        "float4 shade(float4 color, bool dark) { if (dark) return color * 0.5; return color; }
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            return shade(uv, true) + shade(uv, false);
        }";
    assert_snapshot!(after("link", source), @"
    float4 shade(float4 color) {
        return color * 0.5;
    }
    float4 shade(float4 color) {
        return color;
    }
    float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
        return shade(uv) + shade(uv);
    }
    ");
}

#[test]
fn specialise_copies_a_function_for_each_sampler() {
    let source = "sampler A, B;
        float4 read(sampler map, float2 at) { return tex2D(map, at); }
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            return read(A, uv.xy) + read(B, uv.zw);
        }";
    assert_snapshot!(changes("specialise", source), @"
         sampler map = sampler(1);
    -    return tex2D(sampler(1), at);
    +    return tex2D(A, at);
     }
         sampler map = sampler(2);
    -    return tex2D(sampler(2), at);
    +    return tex2D(B, at);
     }
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    return read(A, uv.xy) + read(B, uv.zw);
    +    return read(uv.xy) + read(uv.zw);
     }
    ");
}

#[test]
fn lookups_divide_projected_coordinates_and_name_their_level() {
    let source = "sampler Map;
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            return tex2Dproj(Map, uv) + tex2Dlod(Map, uv) + tex1D(Map, uv.y);
        }";
    assert_snapshot!(changes("specialise", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    return (tex2Dproj(Map, uv) + tex2Dlod(Map, uv)) + tex1D(Map, uv.y);
    +    return (tex2D(Map, uv.xy / uv.w) + tex2D_at_level(Map, uv.xy, uv.w)) + tex2D(Map, uv.yy);
     }
    ");
}

#[test]
fn lookups_emulate_a_border() {
    let source = "sampler Map = sampler_state { AddressU = Border; };
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            return tex2D(Map, uv.xy);
        }";
    assert_snapshot!(after("link", source), @"
    state float4 BorderColor0 : BorderColor[0];
    float4 sample_Map(float2 position) {
        float inside = float(floor(position.x) == 0.0);
        return lerp(BorderColor0, tex2D(Map, position), inside);
    }
    static const sampler Map = sampler(1);
    bound2D Map : Map_texture;
    float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
        return sample_Map(uv.xy);
    }
    ");
}

#[test]
fn lookups_emulate_mirroring_once() {
    let source = "sampler Map = sampler_state { AddressV = MirrorOnce; };
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            return tex2D(Map, uv.xy);
        }";
    assert_snapshot!(after("link", source), @"
    float4 sample_Map(float2 position) {
        float2 mirrored = float2(position.x, abs(position).y);
        return tex2D(Map, mirrored);
    }
    static const sampler Map = sampler(1);
    bound2D Map : Map_texture;
    float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
        return sample_Map(uv.xy);
    }
    ");
}

#[test]
fn lockstep_keeps_a_pixel_in_a_loop_that_samples() {
    let source = "sampler Map;
        float4 pixel(float4 uv : TEXCOORD) : COLOR {
            for (int i = 0; i < 4; i++) {
                if (uv.z > 1) break;
                uv += tex2D(Map, uv.xy);
            }
            return uv;
        }";
    assert_snapshot!(changes("lockstep", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    +    bool stopped = false;
    +    float4 last_uv;
    +    int last_i;
         [i in 0..=3, 4 rounds] for (int i = 0; i < 4; i++) {
             if (uv.z > 1.0) {
    -            break;
    +            if (!stopped) {
    +                stopped = true;
    +                last_uv = uv;
    +                last_i = i;
    +            }
             }
         }
    +    if (stopped) {
    +        uv = last_uv;
    +        i = last_i;
    +    }
         return uv;
    ");
}

#[test]
fn dead_code_drops_unread_values_and_keeps_their_side_effects() {
    let source = "float4 pixel(float4 uv : TEXCOORD) : COLOR {
            float unread = sin(uv.x);
            float stepped = uv.y++;
            return uv;
        }";
    assert_snapshot!(changes("dead_code", source), @"
     float4 pixel(float4 uv : TEXCOORD0) : COLOR0 {
    -    float unread = sin(uv.x);
         float stepped = uv.y++;
    ");
}
