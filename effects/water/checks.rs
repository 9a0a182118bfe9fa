//! The sea's heights, wake, foam and normals, against sums on the CPU.

use fxport_gallery::kit::{Bitmap, DynamicMesh, Screen, Viewpoint};
use fxport_gallery::water::{Detail, Ocean, grid_vertex, maps};
use fxport_runtime::Effect;
use fxport_tests::device;
use glam::{Vec2, Vec3Swizzles, Vec4, Vec4Swizzles, vec2, vec3, vec4};

use crate::compare::{assert_close, assert_same, fill, float_canvas, read};

const DETAIL: Detail = Detail {
    grid: [96, 128],
    map: 32,
};
const TIME: f32 = 7.5;

/// Techniques that show what the effect's own functions return.
const PROBES: &str = "
    float4 PlaceVertex(float3 grid : POSITION, float2 pixel : TEXCOORD0, out float3 world : TEXCOORD0,
        uniform int method) : POSITION
    {
        world = SurfacePoint(grid, method, false);
        return float4(pixel / GridSize * float2(2, -2) + float2(-1, 1), 0, 1);
    }
    float4 PlacePixel(float3 world : TEXCOORD0) : COLOR { return float4(world, 1); }
    void SpriteVertex(inout float4 position : POSITION, inout float2 uv : TEXCOORD0) {}
    float4 FoamPixel(float2 uv : TEXCOORD0) : COLOR { return FoamAlpha(Relief(uv).x); }
    float4 FacingPixel(float3 world : TEXCOORD0) : COLOR
    {
        float3 normal = ReliefNormal(Relief(world.xz)), toEye = normalize(Eye - world);
        return float4(dot(normal, toEye), dot(LeanTowards(normal, toEye), toEye), 0, 1);
    }
    TECHNIQUE(PlaceByFour, false, PlaceVertex(FOUR_FETCHES), PlacePixel())
    TECHNIQUE(PlacePacked, false, PlaceVertex(PACKED), PlacePixel())
    TECHNIQUE(PlaceBaked, false, PlaceVertex(BAKED), PlacePixel())
    TECHNIQUE(ShowFoam, false, SpriteVertex(), FoamPixel())
    TECHNIQUE(ShowFacing, true, SeaVertex(PACKED, true), FacingPixel())
";

#[test]
fn every_way_to_fetch_gives_the_bilinear_sum() {
    let mut ocean = ocean();
    let height = height_of_layers(&ocean.effect, 2);
    let amplitude = ocean.effect.numbers("Layers[0]").unwrap()[1];
    ocean.bake().unwrap();
    for technique in ["PlaceByFour", "PlacePacked", "PlaceBaked"] {
        for (place, world) in vertices_within_a_kilometre(&mut ocean, technique) {
            assert_close(world.xz().distance(place), 0.0, 0.01);
            assert_close(world.y, height(place), 0.005 * amplitude);
        }
    }
}

#[test]
fn a_blast_adds_a_ring_wave() {
    let mut ocean = ocean();
    let calm = vertices_within_a_kilometre(&mut ocean, "PlacePacked");
    ocean.effect.set("BlastCenter", [6.0, 1.0]).unwrap();
    ocean.effect.set("BlastRadius", 1).unwrap();
    ocean.effect.set("BlastAge", 0.7).unwrap();
    ocean.effect.set("BlastWave", [2.0, 3.0, 5.0, 0.4]).unwrap();
    for ((place, before), (_, after)) in calm
        .iter()
        .zip(vertices_within_a_kilometre(&mut ocean, "PlacePacked"))
    {
        let r = place.distance(vec2(6.0, 1.0));
        let expected = 2.0 * (-0.4_f32 * 0.7).exp() * (3.0 * r - 5.0 * 0.7).sin() / (1.0 + r * r);
        assert_close(after.y - before.y, expected, 1e-3);
    }
}

#[test]
fn the_wake_follows_the_wave_equation_and_moves_vertices() {
    let mut ocean = ocean();
    let calm = vertices_within_a_kilometre(&mut ocean, "PlacePacked");
    ocean.disturb(vec2(0.45, 0.55), 0.08, 1.0).unwrap();
    let bump = |uv: Vec2| Vec4::splat((-(uv.distance(vec2(0.45, 0.55)) / 0.08).powi(2)).exp());
    let mut state = Bitmap::paint([DETAIL.map; 2], bump);
    for _ in 0..50 {
        ocean.evolve().unwrap();
        let blown = |x: i32, y: i32| state.at(x, y).lerp(state.at(x - 1, y), 0.05);
        state = Bitmap::from_fn(state.size(), |x, y| {
            let (x, y) = (x as i32, y as i32);
            let (now, before) = blown(x, y).xy().into();
            let laplacian = (blown(x - 1, y) + blown(x + 1, y) + blown(x, y - 1) + blown(x, y + 1))
                .x
                - 4.0 * now;
            vec4(
                0.99 * (2.0 * now - before + 0.25 * laplacian),
                now,
                1.0,
                1.0,
            )
        });
    }
    assert!(state.texels().iter().any(|texel| texel.x.abs() > 0.05));
    assert_same(&read(ocean.wake()), &state, 1e-3);

    let stirred = vertices_within_a_kilometre(&mut ocean, "PlacePacked");
    for ((place, before), (_, after)) in calm
        .iter()
        .zip(stirred)
        .filter(|((place, _), _)| place.length() < 18.0)
    {
        assert_close(after.y - before.y, state.sample(place / 64.0 + 0.5).x, 1e-3);
    }
}

#[test]
fn culling_changes_no_pixel() {
    let (mut ocean, canvas) = (ocean(), float_canvas([96, 64]));
    let mut draw = |technique| {
        ocean.draw(&canvas, viewpoint(), technique).unwrap();
        read(&canvas)
    };
    let unculled = draw("PackedUnculled");
    assert_same(&draw("Packed"), &unculled, 1.0 / 255.0);
    assert!(draw("Flat").texels() != unculled.texels());
}

#[test]
fn foam_grows_with_the_height_of_all_four_maps() {
    let mut effect = ocean().effect;
    let height = height_of_layers(&effect, 4);
    let low = height(Vec2::splat(0.5)) - 1.5;
    effect.set("FoamHeights", [low, low + 3.0]).unwrap();
    effect.set_technique("ShowFoam").unwrap();
    let expected = Bitmap::paint([32, 32], |place| {
        Vec4::splat(((height(place) - low) / 3.0).clamp(0.0, 1.0))
    });
    assert_same(&fill(&mut effect, [32, 32]), &expected, 1e-3);
}

#[test]
fn no_shading_normal_faces_away() {
    let (mut ocean, canvas) = (ocean(), float_canvas([96, 64]));
    // With the horizon out of view, every pixel is sea.
    let downwards = Viewpoint::new(
        vec3(0.0, 3.0, 0.0),
        vec3(0.0, 0.0, 16.0),
        16.0,
        canvas.size(),
    );
    ocean.draw(&canvas, downwards, "ShowFacing").unwrap();
    let facing = read(&canvas);
    assert!(
        facing
            .texels()
            .iter()
            .all(|texel| texel.z == 0.0 && texel.y >= 0.099)
    );
    assert!(facing.texels().iter().any(|texel| texel.x < 0.0));
}

fn viewpoint() -> Viewpoint {
    Viewpoint::new(vec3(3.0, 4.0, -2.0), vec3(8.0, 0.0, 20.0), 45.0, [96, 64])
}

/// An ocean whose effect has the probes too.
fn ocean() -> Ocean {
    let effect = Effect::from_source([include_str!("water.fx"), PROBES].concat()).unwrap();
    let mut ocean = Ocean::with_effect(device(), DETAIL, effect).unwrap();
    ocean.effect.set("Time", TIME).unwrap();
    viewpoint().apply(&mut ocean.effect).unwrap();
    ocean
}

/// Where each vertex should lie on the map, and where the GPU puts it in the world.
fn vertices_within_a_kilometre(ocean: &mut Ocean, technique: &str) -> Vec<(Vec2, Vec4)> {
    let [spokes, rings] = DETAIL.grid;
    let cells = || (0..rings).flat_map(|ring| (0..spokes).map(move |spoke| (spoke, ring)));
    let vertex = |(spoke, ring)| {
        [
            grid_vertex(spoke, ring, spokes).extend(1.0),
            vec4(spoke as f32, ring as f32, 0.0, 1.0),
        ]
    };
    let mut points = DynamicMesh::new(
        device(),
        ["POSITION", "TEXCOORD0"],
        wgpu::PrimitiveTopology::PointList,
    )
    .unwrap();
    points.fill(cells().map(vertex));
    let (canvas, mut screen) = (float_canvas(DETAIL.grid), Screen::new(device()).unwrap());
    ocean.effect.set_technique(technique).unwrap();
    canvas
        .draw_technique(&mut screen.context, &mut ocean.effect, |recorder| {
            points.draw(recorder)
        })
        .unwrap();

    let place = |(spoke, ring)| {
        let radius = 0.1 + 39_999.9 * (ring as f32 / (rings - 1) as f32).powi(4);
        viewpoint().eye.xz() + radius * grid_vertex(spoke, ring, spokes).xy()
    };
    let vertices = cells().map(place).zip(read(&canvas).texels().to_vec());
    vertices
        .filter(|(place, _)| place.length() < 1000.0)
        .collect()
}

/// The sum of the first layers at a place, each filtered bilinearly with wrapping.
fn height_of_layers(effect: &Effect, count: u32) -> impl Fn(Vec2) -> f32 + use<> {
    let layer = |index| {
        let waves = maps::waves(index, DETAIL.map);
        let wrapped = |at: u32| ((at + DETAIL.map - 1) % DETAIL.map) as i32;
        let bordered =
            Bitmap::from_fn([DETAIL.map + 2; 2], |x, y| waves.at(wrapped(x), wrapped(y)));
        (
            bordered,
            Vec4::from_slice(&effect.numbers(&format!("Layers[{index}]")).unwrap()),
        )
    };
    let (layers, side): (Vec<_>, _) = ((0..count).map(layer).collect(), DETAIL.map as f32);
    move |place| {
        let height = |(map, layer): &(Bitmap, Vec4)| {
            let uv = ((place - TIME * layer.zw()) / layer.x).fract_gl();
            (map.sample((uv * side + 1.0) / (side + 2.0)).x - 0.5) * layer.y
        };
        layers.iter().map(height).sum()
    }
}
