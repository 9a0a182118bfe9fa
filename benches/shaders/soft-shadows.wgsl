// The techniques Depth and Adaptive of effects/soft-shadows, ported. The light's matrix leads straight to the
// shadow map, bias included; offsets are loaded by number; and samples go eight at a time.

struct Uniforms {
    world: mat4x4f,
    view_projection: mat4x4f,
    to_map: mat4x4f,
    eye: vec3f, softness: f32,
    to_light: vec3f,
    ambient: vec3f,
    diffuse: vec3f,
    specular: vec3f,
}
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) to_eye: vec3f,
    @location(2) in_map: vec4f,
}

@group(0) @binding(0) var<uniform> light_transform: mat4x4f;

@vertex
fn cast_vertex(@location(0) position: vec4f) -> @builtin(position) vec4f {
    return light_transform * position;
}

@fragment
fn cast_pixel(@builtin(position) position: vec4f) -> @location(0) f32 {
    return position.z;
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var nearest: sampler;
@group(0) @binding(2) var depths: texture_2d<f32>;
@group(0) @binding(3) var jitter: texture_3d<f32>;

@vertex
fn lit_vertex(@location(0) position: vec4f, @location(1) normal: vec3f) -> Varyings {
    let world = uniforms.world * position;
    let turned = (uniforms.world * vec4f(normal, 0)).xyz;
    return Varyings(uniforms.view_projection * world, turned, uniforms.eye - world.xyz, uniforms.to_map * world);
}

fn lit_point(center: vec3f, slopes: vec2f, offset: vec2f) -> f32 {
    let depth = textureSampleLevel(depths, nearest, center.xy + uniforms.softness * offset, 0).r;
    return step(saturate(center.z + offset.x * slopes.x + offset.y * slopes.y), depth);
}

fn lit_pair(center: vec3f, slopes: vec2f, pixel: vec2u, slice: u32) -> f32 {
    let offsets = textureLoad(jitter, vec3u(pixel, slice), 0);
    return lit_point(center, slopes, offsets.xy) + lit_point(center, slopes, offsets.zw);
}

fn lit_ring(center: vec3f, slopes: vec2f, pixel: vec2u, first: u32) -> f32 {
    return lit_pair(center, slopes, pixel, first) + lit_pair(center, slopes, pixel, first + 1)
        + lit_pair(center, slopes, pixel, first + 2) + lit_pair(center, slopes, pixel, first + 3);
}

@fragment
fn lit_pixel(surface: Varyings) -> @location(0) vec4f {
    let normal = normalize(surface.normal);
    let facing = saturate(dot(normal, uniforms.to_light));
    let center = surface.in_map.xyz / surface.in_map.w;
    let plane = cross(dpdx(center), dpdy(center));
    let slopes = uniforms.softness * clamp(-plane.xy / plane.z, vec2f(-4), vec2f(4));
    let pixel = vec2u(surface.position.xy) & vec2u(31);

    var count = lit_ring(center, slopes, pixel, 0);
    var light = count / 8;
    if count * (8 - count) * facing > 0 {
        for (var first = 4u; first < 32; first += 4) {
            count += lit_ring(center, slopes, pixel, first);
        }
        light = count / 64;
    }

    let shine = pow(saturate(dot(normal, normalize(uniforms.to_light + normalize(surface.to_eye)))), 60);
    let direct = (uniforms.diffuse + shine * uniforms.specular) * (facing * light);
    return vec4f(uniforms.ambient * (0.75 + 0.25 * normal.y) + direct, 1);
}
