// The technique Marble of effects/perlin-noise, ported. Hashes stay texture coordinates throughout, so each
// lookup takes one multiply and add, with no rounding and no remainder. Nothing loops.

struct Uniforms {
    world: mat4x4f,
    transform: mat4x4f,
    eye: vec3f, frequency: f32,
    to_light: vec3f, swirl: f32,
    stone: vec3f, bumpiness: f32,
    vein: vec3f,
}
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) place: vec3f,
    @location(1) normal: vec3f,
    @location(2) to_eye: vec3f,
}

const TEXEL = 1.0 / 256;

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var permutation: texture_2d<f32>;
@group(0) @binding(3) var gradients: texture_2d<f32>;

@vertex
fn place(@location(0) position: vec4f, @location(1) normal: vec3f) -> Varyings {
    let to_eye = uniforms.eye - (uniforms.world * position).xyz;
    return Varyings(uniforms.transform * position, uniforms.frequency * position.xyz, normal, to_eye);
}

// The table's entries at u and after it, from 0 to 1.
fn permute(u: f32) -> vec2f {
    return vec2f(
        textureSampleLevel(permutation, nearest, vec2f(u, 0), 0).r,
        textureSampleLevel(permutation, nearest, vec2f(u + TEXEL, 0), 0).r,
    );
}

// The noise along one of the cell's edges in z.
fn edge(u: f32, offset: vec3f, fade: f32) -> f32 {
    let hashes = permute(u) * (255.0 / 16) + 0.5 / 16;
    let near = textureSampleLevel(gradients, nearest, vec2f(hashes.x, 0), 0).xyz;
    let far = textureSampleLevel(gradients, nearest, vec2f(hashes.y, 0), 0).xyz;
    return mix(dot(near, offset), dot(far, offset - vec3f(0, 0, 1)), fade);
}

fn noise(position: vec3f) -> f32 {
    let whole = floor(position);
    let t = position - whole;
    let cell = whole * TEXEL + 0.5 * TEXEL;
    let x = permute(cell.x) * (255 * TEXEL) + cell.y;
    let left = permute(x[0]) * (255 * TEXEL) + cell.z;
    let right = permute(x[1]) * (255 * TEXEL) + cell.z;
    let fade = t * t * t * (t * (6 * t - 15) + 10);
    return mix(
        mix(edge(left[0], t, fade.z), edge(left[1], t - vec3f(0, 1, 0), fade.z), fade.y),
        mix(edge(right[0], t - vec3f(1, 0, 0), fade.z), edge(right[1], t - vec3f(1, 1, 0), fade.z), fade.y),
        fade.x,
    );
}

fn fractal(position: vec3f) -> f32 {
    return noise(position) + 0.5 * noise(2 * position) + 0.25 * noise(4 * position) + 0.125 * noise(8 * position);
}

@fragment
fn marble(surface: Varyings) -> @location(0) vec4f {
    let at = surface.place;
    let nudge = vec2f(0.01, 0);
    let height = fractal(at);
    let rise = vec3f(fractal(at + nudge.xyy), fractal(at + nudge.yxy), fractal(at + nudge.yyx)) - height;
    let turn = mat3x3f(uniforms.world[0].xyz, uniforms.world[1].xyz, uniforms.world[2].xyz);
    let normal = normalize(turn * (normalize(surface.normal) - uniforms.bumpiness * rise));

    let vein = pow(abs(sin(2.5 * (at.x + at.y) + uniforms.swirl * height)), 0.7);
    let diffuse = saturate(0.2 + 0.8 * dot(normal, uniforms.to_light));
    let shine = pow(saturate(dot(normal, normalize(uniforms.to_light + normalize(surface.to_eye)))), 60);
    return vec4f(mix(uniforms.vein, uniforms.stone, vein) * (0.22 + 0.82 * diffuse) + 0.35 * shine, 1);
}
