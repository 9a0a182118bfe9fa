// effects/bloom, ported: unrolled, with the taps scaled and the colour sums folded on the CPU.

struct Uniforms {
    stretch: vec2f,
    // Weights for the grey part, and for the colour itself.
    scene: vec4f,
    glow: vec4f,
    taps: array<vec4f, 6>,
}
struct Varyings { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var scene: texture_2d<f32>;
@group(0) @binding(3) var bright: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Varyings {
    let uv = vec2f(vec2u(index << 1, index) & vec2u(2));
    return Varyings(vec4f(uv * vec2f(2, -2) + vec2f(-1, 1), 0, 1), uv);
}

@fragment
fn extract(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSampleLevel(scene, linear, uv, 0) * uniforms.stretch.x + uniforms.stretch.y;
}

fn pair(uv: vec2f, taps: vec4f) -> vec4f {
    return textureSample(bright, linear, uv + taps.xy) + textureSample(bright, linear, uv + taps.zw);
}

@fragment
fn combine(@location(0) uv: vec2f) -> @location(0) vec4f {
    let base = textureSample(scene, linear, uv);
    let glow = textureSample(bright, linear, uv)
        + pair(uv, uniforms.taps[0]) + pair(uv, uniforms.taps[1]) + pair(uv, uniforms.taps[2])
        + pair(uv, uniforms.taps[3]) + pair(uv, uniforms.taps[4]) + pair(uv, uniforms.taps[5]);
    let grey = dot(base.rgb, uniforms.scene.rgb) + dot(glow.rgb, uniforms.glow.rgb);
    return base * uniforms.scene.w + (glow * uniforms.glow.w + grey);
}
