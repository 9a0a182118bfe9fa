// sprite.fx, ported. The host defines SHADE, and the target's SIZE.

struct Uniforms { transform: mat4x4f, color: vec4f }
struct Varyings { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@group(UNIFORMS) @binding(0) var<uniform> uniforms: Uniforms;
@group(TEXTURES) @binding(0) var picture: texture_2d<f32>;
@group(TEXTURES) @binding(1) var linear: sampler;

@vertex
fn place(@location(0) position: vec4f, @location(2) uv: vec2f) -> Varyings {
    return Varyings(uniforms.transform * position + vec4f(1, -1, 0, 0) / SIZE, uv);
}

@fragment
fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSample(picture, linear, uv) * uniforms.color * (1 - 0.2 * SHADE);
}
