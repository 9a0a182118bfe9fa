// The technique Packed of effects/water, ported. Each change of coordinates is one multiply and add, the ring
// wave's decay comes from the CPU, and the vertex shader loads texels by number.

// From a place on the sea to texture coordinates.
struct Mapping { offset: vec2f, @size(8) scale: f32 }

struct Uniforms {
    view_projection: mat4x4f,
    eye: vec3f, level: f32,
    inner_radius: f32, radius_span: f32, per_ring: f32, map_size: f32,
    cull_margin: vec2f, wake_size: f32, fade: f32,
    heights: vec4f,
    slopes: vec4f,
    blast: Mapping,
    strength: f32, wave_number: f32, phase: f32, mean_height: f32,
    wake: Mapping,
    foam: Mapping,
    foam_ramp: vec2f,
    to_sun: vec3f,
    sun_color: vec3f,
    deep_color: vec3f,
    crest_color: vec3f,
    foam_color: vec3f,
    layers: array<Mapping, 4>,
}
struct Varyings { @builtin(position) position: vec4f, @location(0) world: vec3f }

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var wrapped: sampler;
@group(0) @binding(2) var clamped: sampler;
@group(0) @binding(3) var packed0: texture_2d<f32>;
@group(0) @binding(4) var packed1: texture_2d<f32>;
@group(0) @binding(5) var packed_wake: texture_2d<f32>;
@group(0) @binding(6) var waves0: texture_2d<f32>;
@group(0) @binding(7) var waves1: texture_2d<f32>;
@group(0) @binding(8) var waves2: texture_2d<f32>;
@group(0) @binding(9) var waves3: texture_2d<f32>;
@group(0) @binding(10) var wake: texture_2d<f32>;
@group(0) @binding(11) var foam: texture_2d<f32>;
@group(0) @binding(12) var sky: texture_cube<f32>;

fn map(mapping: Mapping, place: vec2f) -> vec2f {
    return place * mapping.scale + mapping.offset;
}

// Without its strength.
fn ring_wave(from_center: vec2f) -> f32 {
    let squared = dot(from_center, from_center);
    return sin(uniforms.wave_number * sqrt(squared) + uniforms.phase) / (1 + squared);
}

fn bilinear(heights: vec4f, texel: vec2f) -> f32 {
    let weight = fract(texel);
    let rows = mix(heights.xz, heights.yw, weight.x);
    return mix(rows.x, rows.y, weight.y);
}

fn swell(packed: texture_2d<f32>, uv: vec2f) -> f32 {
    let texel = uv * uniforms.map_size - 0.5;
    return bilinear(textureLoad(packed, vec2i(floor(texel)) & vec2i(i32(uniforms.map_size) - 1), 0), texel) - 0.5;
}

@vertex
fn displace(@location(0) grid: vec3f) -> Varyings {
    let outwards = grid.z * uniforms.per_ring;
    let squared = outwards * outwards;
    let place = uniforms.eye.xz + grid.xy * (uniforms.inner_radius + uniforms.radius_span * squared * squared);
    let level = uniforms.view_projection * vec4f(place.x, uniforms.level, place.y, 1);
    var height = 0.0;
    if all(abs(level.xyz) < vec3f(uniforms.cull_margin.x * level.w + uniforms.cull_margin.y)) {
        let texel = clamp(map(uniforms.wake, place) * uniforms.wake_size - 0.5, vec2f(0), vec2f(uniforms.wake_size - 1));
        height = swell(packed0, map(uniforms.layers[0], place)) * uniforms.heights[0]
            + swell(packed1, map(uniforms.layers[1], place)) * uniforms.heights[1]
            + bilinear(textureLoad(packed_wake, vec2i(texel), 0), texel)
            + uniforms.strength * ring_wave(map(uniforms.blast, place));
    }
    return Varyings(level + height * uniforms.view_projection[1], vec3f(place.x, uniforms.level + height, place.y));
}

// The height, followed by its slopes along x and z.
fn relief(place: vec2f) -> vec3f {
    let blast = map(uniforms.blast, place);
    let nudge = vec2f(0.02 * uniforms.blast.scale, 0);
    let ring = ring_wave(blast);
    let ring_slopes = (vec2f(ring_wave(blast + nudge.xy), ring_wave(blast + nudge.yx)) - ring) * 50;
    let trail = textureSample(wake, clamped, map(uniforms.wake, place)).rgb;
    let layers = mat4x3f(
        textureSample(waves0, wrapped, map(uniforms.layers[0], place)).rgb,
        textureSample(waves1, wrapped, map(uniforms.layers[1], place)).rgb,
        textureSample(waves2, wrapped, map(uniforms.layers[2], place)).rgb,
        textureSample(waves3, wrapped, map(uniforms.layers[3], place)).rgb,
    );
    let height = (layers * uniforms.heights).x + uniforms.mean_height + trail.x;
    let slopes = (layers * uniforms.slopes).yz + trail.yz * uniforms.wake.scale;
    return vec3f(height, slopes) + uniforms.strength * vec3f(ring, ring_slopes);
}

@fragment
fn shade(@location(0) world: vec3f) -> @location(0) vec4f {
    let shape = relief(world.xz);
    let offset = uniforms.eye - world;
    let nearness = inverseSqrt(dot(offset, offset));
    let to_eye = offset * nearness;
    let upright = normalize(vec3f(-shape.y, 1, -shape.z));
    let normal = normalize(upright + max(0, 0.1 - dot(upright, to_eye)) * to_eye);
    let facing = dot(normal, to_eye);

    var mirrored = 2 * facing * normal - to_eye;
    mirrored.y = abs(mirrored.y);
    let glint = pow(saturate(dot(mirrored, uniforms.to_sun)), 900);
    let above = textureSampleLevel(sky, clamped, mirrored, 0).rgb + uniforms.sun_color * glint;

    let thinness = saturate(0.3 + 0.4 * shape.x);
    let body = mix(uniforms.deep_color, uniforms.crest_color, thinness * thinness);
    let grazing = saturate(1 - facing);
    let squared = grazing * grazing;
    let water = mix(body, above, 0.02 + 0.98 * grazing * squared * squared);

    let lace = textureSample(foam, wrapped, map(uniforms.foam, world.xz)).r;
    let cover = saturate(shape.x * uniforms.foam_ramp.x + uniforms.foam_ramp.y) * lace;
    let near = mix(water, uniforms.foam_color * (0.7 + 0.6 * dot(normal, uniforms.to_sun)), cover);

    let haze = textureSampleLevel(sky, clamped, vec3f(-offset.x, 0, -offset.z), 0).rgb;
    let light = mix(haze, near, exp2(dot(offset, offset) * nearness * uniforms.fade));
    return vec4f(pow(saturate(1 - exp2(-1.3 * 1.442695 * light)), vec3f(1 / 2.2)), 1);
}
