// effects/electricity, ported, with every product of parameters made on the CPU.

struct Uniforms {
    transform: mat4x4f,
    color: vec4f,
    phase: f32, slide: f32, branching: f32, spacing: f32,
    stray: vec2f, glow: f32, falloff: f32,
    haze: vec2f,
}
struct Varyings { @builtin(position) position: vec4f, @location(0) place: vec2f }

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var noise: texture_3d<f32>;

@vertex
fn place(@location(0) position: vec4f) -> Varyings {
    return Varyings(uniforms.transform * position, position.xz);
}

@fragment
fn arc(@location(0) at: vec2f) -> @location(0) vec4f {
    let x = vec3f(at.x - uniforms.spacing, at.x, at.x + uniforms.spacing);
    let rest = vec2f(uniforms.slide - uniforms.branching * abs(at.y), uniforms.phase);
    let samples = vec3f(
        textureSample(noise, linear, vec3f(x[0], rest)).r,
        textureSample(noise, linear, vec3f(x[1], rest)).r,
        textureSample(noise, linear, vec3f(x[2], rest)).r,
    );
    let pinned = 1 - x * x;
    let gap = dot(abs(at.y - (samples * uniforms.stray.x + uniforms.stray.y) * pinned), vec3f(0.25, 0.5, 0.25));
    let glow = 1 - pow(gap, uniforms.falloff);
    return (uniforms.glow * glow * glow + pinned[1] * (uniforms.haze.x + uniforms.haze.y * abs(at.y))) * uniforms.color;
}
