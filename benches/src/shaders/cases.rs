//! Each effect's scene, and its port's uniforms in the order of the port's `Uniforms`.

use std::f32::consts::LOG2_E;

use anyhow::{Context as _, Result};
use fxport_gallery::kit::{Bitmap, Vertex, Viewpoint, fractal_noise};
use fxport_gallery::{electricity, load, soft_shadows, water};
use fxport_runtime::headless::Gpu;
use fxport_runtime::{Effect, Image, Precision, Texture, TextureKind};
use glam::{Mat4, UVec3, Vec2, Vec3, Vec4, Vec4Swizzles, vec2, vec3, vec4};
use wgpu::AddressMode::{ClampToEdge, Repeat};
use wgpu::FilterMode::{Linear, Nearest};
use wgpu::TextureFormat::{R32Float, Rgba8Unorm, Rgba8UnormSrgb};

use super::{Case, Port, Shape, Step};
use crate::direct::{half_pixel, sampler};
use crate::geometry::Surfaces;
use crate::target::Target;

type Prepare = fn(&Gpu, [u32; 2]) -> Result<Case>;

pub(super) const ALL: [(&str, Prepare); 5] = [
    ("bloom", bloom),
    ("electricity", electricity),
    ("water", water),
    ("soft-shadows", soft_shadows),
    ("perlin-noise", perlin_noise),
];

fn bloom(gpu: &Gpu, size: [u32; 2]) -> Result<Case> {
    let spots = |uv: Vec2| {
        (uv * (40.0 * uv.x).sin() * (25.0 * uv.y).sin())
            .abs()
            .extend(0.3)
            .extend(1.0)
    };
    let scene = Bitmap::paint(size, spots).upload(gpu, Precision::Unorm8)?;
    let bright = Target::new(gpu, size.map(|side| side / 2), Rgba8Unorm)?;
    let mut effect = load("bloom")?;
    effect.set_texture("SceneMap", &scene)?;
    effect.set_texture("BrightMap", &bright.texture)?;

    let [threshold, radius] = floats(&effect, ["Threshold", "Radius"])?;
    let [scene_gain, scene_color, glow_gain, glow_color] = floats(
        &effect,
        [
            "SceneIntensity",
            "SceneSaturation",
            "GlowIntensity",
            "GlowSaturation",
        ],
    )?;
    let adjust =
        |gain: f32, color: f32| gain * (vec3(0.3, 0.59, 0.11) * (1.0 - color)).extend(color);
    let mut uniforms = vec![
        vec4(1.0, -threshold, 0.0, 0.0) / (1.0 - threshold),
        adjust(scene_gain, scene_color),
        adjust(glow_gain / 13.0, glow_color),
    ];
    uniforms.extend(
        effect
            .numbers("Taps")?
            .chunks(4)
            .map(|pair| radius * Vec4::from_slice(pair)),
    );

    let step = |pass, target: Target, entry, textures| -> Result<_> {
        let (uniforms, samplers) = (uniforms.clone(), vec![sampler(gpu, Linear, ClampToEdge)]);
        let port = Port {
            entries: ["cover", entry],
            shape: Shape::Screen,
            uniforms,
            samplers,
            textures,
        };
        let geometry = Surfaces::default().screen(target.size()).upload(gpu)?;
        Ok(Step {
            target,
            geometry,
            technique: "Bloom",
            pass,
            port,
        })
    };
    let steps = vec![
        step(0, bright.clone(), "extract", vec![scene.clone()])?,
        step(
            1,
            Target::new(gpu, size, Rgba8Unorm)?,
            "combine",
            vec![scene, bright.texture],
        )?,
    ];
    Ok(Case { effect, steps })
}

fn electricity(gpu: &Gpu, size: [u32; 2]) -> Result<Case> {
    let texel = |texel| [fractal_noise(UVec3::from(texel).as_vec3() / 16.0, 4, 4); 4];
    let noise = Image::from_fn(TextureKind::Volume, [64; 3], Precision::Unorm8, texel)?
        .with_mips()
        .upload(gpu)?;
    let (mut effect, time) = (load("electricity")?, 0.4);
    effect.set_texture("NoiseVolume", &noise)?;
    effect.set_from("WorldViewProjection", electricity::facing())?;
    effect.set("Time", time)?;

    let [speed, drift, branching, spacing, height] = floats(
        &effect,
        ["Speed", "Drift", "Branching", "Spacing", "Height"],
    )?;
    let [glow, glow_falloff, haze, haze_falloff] = floats(
        &effect,
        ["GlowStrength", "GlowFalloff", "HazeStrength", "HazeFalloff"],
    )?;
    let mut uniforms = columns(half_pixel(size) * electricity::facing());
    uniforms.extend(vectors(&effect, ["Color"])?);
    uniforms.push(vec4(speed * time, drift * speed * time, branching, spacing));
    uniforms.push(vec4(2.0 * height, -height, glow, glow_falloff));
    uniforms.push(vec4(haze, -haze * haze_falloff, 0.0, 0.0));

    let (samplers, textures) = (vec![sampler(gpu, Linear, Repeat)], vec![noise]);
    let step = Step {
        target: Target::new(gpu, size, Rgba8Unorm)?,
        geometry: Surfaces::default().floor(1.0).upload(gpu)?,
        technique: "Electricity",
        pass: 0,
        port: Port {
            entries: ["place", "arc"],
            shape: Shape::TwoSided,
            uniforms,
            samplers,
            textures,
        },
    };
    Ok(Case {
        effect,
        steps: vec![step],
    })
}

fn water(gpu: &Gpu, size: [u32; 2]) -> Result<Case> {
    let (ocean, viewpoint) = crate::claims::ocean(gpu, size)?;
    let mut effect = ocean.effect;
    viewpoint.apply(&mut effect)?;
    let [spokes, rings] = water::Detail::FULL.grid;
    let grid = Surfaces::default().grid([spokes, rings - 1], |uv| {
        let cell = (uv * vec2(spokes as f32, (rings - 1) as f32))
            .round()
            .as_uvec2();
        Vertex {
            position: water::grid_vertex(cell.x, cell.y, spokes),
            normal: Vec3::Y,
            uv,
        }
    });
    let for_vertices = ["PackedMap0", "PackedMap1", "PackedWakeMap"];
    let for_pixels = [
        "WaveMap0", "WaveMap1", "WaveMap2", "WaveMap3", "WakeMap", "FoamMap", "SkyMap",
    ];
    let port = Port {
        entries: ["displace", "shade"],
        shape: Shape::TwoSided,
        uniforms: [
            columns(half_pixel(size) * viewpoint.view_projection),
            water_uniforms(&effect)?,
        ]
        .concat(),
        samplers: vec![
            sampler(gpu, Linear, Repeat),
            sampler(gpu, Linear, ClampToEdge),
        ],
        textures: [
            textures(&effect, &for_vertices)?,
            textures(&effect, &for_pixels)?,
        ]
        .concat(),
    };
    let target = Target::new(gpu, size, Rgba8Unorm)?.with_depth(gpu);
    let step = Step {
        target,
        geometry: grid.upload(gpu)?,
        technique: "Packed",
        pass: 0,
        port,
    };
    Ok(Case {
        effect,
        steps: vec![step],
    })
}

fn water_uniforms(effect: &Effect) -> Result<Vec<Vec4>> {
    let [time, level, map_size, wake_size] =
        floats(effect, ["Time", "WaterLevel", "MapSize", "WakeSize"])?;
    let [radius, age, foam_tile, visibility] = floats(
        effect,
        ["BlastRadius", "BlastAge", "FoamTile", "Visibility"],
    )?;
    let [eye, grid, radii, margin] =
        vectors(effect, ["Eye", "GridSize", "GridRadii", "CullMargin"])?;
    let [center, wave, wake, foam] = vectors(
        effect,
        ["BlastCenter", "BlastWave", "WakeArea", "FoamHeights"],
    )?;
    let [sun, sun_color] = vectors(effect, ["SunDirection", "SunColor"])?;
    let layers = vectors(effect, ["Layers[0]", "Layers[1]", "Layers[2]", "Layers[3]"])?;
    let (tiles, heights) = (
        Vec4::from(layers.map(|layer| layer.x)),
        Vec4::from(layers.map(|layer| layer.y)),
    );
    let mapping = |offset: Vec2, side: f32| (offset / side).extend(1.0 / side).extend(0.0);
    let mut uniforms = vec![
        eye.with_w(level),
        vec4(radii.x, radii.y - radii.x, 1.0 / (grid.y - 1.0), map_size),
        vec4(margin.x, margin.y, wake_size, -LOG2_E / visibility),
        heights,
        heights / tiles,
        mapping(-center.xy(), radius),
        vec4(
            wave.x * (-wave.w * age).exp(),
            wave.y,
            -wave.z * age,
            -0.5 * heights.element_sum(),
        ),
        mapping(0.5 * wake.z - wake.xy(), wake.z),
        mapping(-time * layers[2].zw(), foam_tile),
        vec4(1.0, -foam.x, 0.0, 0.0) / (foam.y - foam.x),
        sun.normalize(),
        60.0 * sun_color,
    ];
    uniforms.extend(vectors(effect, ["DeepColor", "CrestColor", "FoamColor"])?);
    uniforms.extend(layers.map(|layer| mapping(-time * layer.zw(), layer.x)));
    Ok(uniforms)
}

fn soft_shadows(gpu: &Gpu, size: [u32; 2]) -> Result<Case> {
    let center = |index: u8| {
        vec3(
            1.5 * f32::from(index % 4) - 2.5,
            0.7,
            1.6 * f32::from(index / 4) - 1.5,
        )
    };
    let solids = (0..12).fold(Surfaces::default().floor(30.0), |solids, index| {
        solids.ball(center(index), 0.45)
    });
    let (geometry, to_light) = (solids.upload(gpu)?, vec3(-0.75, 0.72, 0.1));
    let (viewpoint, light) = (
        soft_shadows::viewpoint(size),
        Viewpoint::parallel(Vec3::ZERO, 5.5, to_light),
    );
    let map = Target::new(gpu, [1024; 2], R32Float)?.with_depth(gpu);
    let mut effect = soft_shadows::Shadows::new(gpu)?.effect;
    viewpoint.apply(&mut effect)?;
    effect.set_from("World", Mat4::IDENTITY)?;
    effect.set_from("ToLight", to_light)?;
    effect.set_from("LightViewProjection", light.view_projection)?;
    effect.set_texture("ShadowMap", &map.texture)?;

    let [softness, bias, gloss] = floats(&effect, ["Softness", "DepthBias", "Gloss"])?;
    let [surface, ambient, sun] = vectors(&effect, ["SurfaceColor", "AmbientColor", "LightColor"])?;
    let to_map = Mat4::from_translation(Vec2::splat(0.5 + 0.5 / 1024.0).extend(-bias))
        * Mat4::from_scale(vec3(0.5, -0.5, 1.0));
    let matrices = [
        Mat4::IDENTITY,
        half_pixel(size) * viewpoint.view_projection,
        to_map * light.view_projection,
    ];
    let mut uniforms = matrices.map(columns).concat();
    uniforms.extend([
        viewpoint.eye.extend(softness),
        to_light.normalize().extend(0.0),
    ]);
    uniforms.extend([surface * ambient, surface * sun, gloss * sun]);

    let cast = Port {
        entries: ["cast_vertex", "cast_pixel"],
        shape: Shape::OneSided,
        uniforms: columns(half_pixel(map.size()) * light.view_projection),
        samplers: Vec::new(),
        textures: Vec::new(),
    };
    let lit = Port {
        entries: ["lit_vertex", "lit_pixel"],
        shape: Shape::OneSided,
        uniforms,
        samplers: vec![sampler(gpu, Nearest, ClampToEdge)],
        textures: textures(&effect, &["ShadowMap", "JitterMap"])?,
    };
    let target = Target::new(gpu, size, Rgba8UnormSrgb)?.with_depth(gpu);
    let steps = vec![
        Step {
            target: map,
            geometry: geometry.clone(),
            technique: "Depth",
            pass: 0,
            port: cast,
        },
        Step {
            target,
            geometry,
            technique: "Adaptive",
            pass: 0,
            port: lit,
        },
    ];
    Ok(Case { effect, steps })
}

fn perlin_noise(gpu: &Gpu, size: [u32; 2]) -> Result<Case> {
    let (viewpoint, world) = (
        Viewpoint::new(-3.0 * Vec3::Z, Vec3::ZERO, 30.0, size),
        Mat4::from_rotation_y(1.0),
    );
    let mut effect = load("perlin-noise")?;
    effect.fill_textures(gpu)?;
    effect.set_from("World", world)?;
    effect.set_from("WorldViewProjection", viewpoint.view_projection * world)?;
    effect.set_from("Eye", viewpoint.eye)?;

    let [frequency, swirl, bumpiness] = floats(&effect, ["Frequency", "Swirl", "Bumpiness"])?;
    let [to_light, stone, vein] = vectors(&effect, ["ToLight", "StoneColor", "VeinColor"])?;
    let mut uniforms = [world, half_pixel(size) * viewpoint.view_projection * world]
        .map(columns)
        .concat();
    uniforms.extend([
        viewpoint.eye.extend(frequency),
        to_light.normalize().with_w(swirl),
    ]);
    uniforms.extend([stone.with_w(bumpiness / 0.01), vein]);

    let samplers = vec![sampler(gpu, Nearest, Repeat)];
    let textures = textures(&effect, &["Permutation", "Gradients"])?;
    let step = Step {
        target: Target::new(gpu, size, Rgba8Unorm)?.with_depth(gpu),
        geometry: Surfaces::default().ball(Vec3::ZERO, 1.0).upload(gpu)?,
        technique: "Marble",
        pass: 0,
        port: Port {
            entries: ["place", "marble"],
            shape: Shape::OneSided,
            uniforms,
            samplers,
            textures,
        },
    };
    Ok(Case {
        effect,
        steps: vec![step],
    })
}

fn columns(matrix: Mat4) -> Vec<Vec4> {
    (0..4).map(|index| matrix.col(index)).collect()
}

/// The values of parameters, padded with zeros.
fn vectors<const N: usize>(effect: &Effect, names: [&str; N]) -> Result<[Vec4; N]> {
    let mut vectors = [Vec4::ZERO; N];
    for (vector, name) in vectors.iter_mut().zip(names) {
        let numbers = effect.numbers(name)?;
        vector.as_mut()[..numbers.len()].copy_from_slice(&numbers);
    }
    Ok(vectors)
}

fn floats<const N: usize>(effect: &Effect, names: [&str; N]) -> Result<[f32; N]> {
    Ok(vectors(effect, names)?.map(|vector| vector.x))
}

fn textures(effect: &Effect, names: &[&str]) -> Result<Vec<Texture>> {
    names
        .iter()
        .map(|&name| {
            effect
                .texture(name)?
                .with_context(|| format!("{name} is not bound"))
        })
        .collect()
}
