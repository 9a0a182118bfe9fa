//! The level that the hardware reads against the one that geometry implies, and what dropping levels costs.

use std::f32::consts::FRAC_PI_2;

use fxport_gallery::SIZE;
use fxport_gallery::kit::{Screen, Vertex, surface};
use fxport_gallery::mip_level::{TEXTURE_SIZE, Terrain};
use fxport_runtime::Standard;
use fxport_runtime::headless::Canvas;
use fxport_tests::device;
use glam::{Mat4, Vec3, vec3};

use crate::compare::{assert_close, assert_same, effect, float_canvas, read};

#[test]
fn a_facing_quad_reads_the_level_of_its_scale_moved_by_the_sampler_states() {
    let mut effect = effect("mip-level");
    effect.fill_textures(device()).unwrap();
    effect.set_technique("Levels").unwrap();
    effect.set("Relief", 0.0).unwrap();
    effect.set_standard(
        &Standard::new()
            .view(Mat4::from_translation(0.5 * Vec3::Z) * Mat4::from_rotation_x(-FRAC_PI_2)),
    );
    let vertex = |uv: glam::Vec2| Vertex {
        position: vec3(2.0 * uv.x - 1.0, 0.0, 1.0 - 2.0 * uv.y),
        normal: Vec3::Y,
        uv,
    };
    let (quad, mut screen) = (
        surface(device(), [1, 1], vertex).unwrap(),
        Screen::new(device()).unwrap(),
    );

    for level in 0..6 {
        for (bias, finest, expected) in
            [(0.0, 0, level), (1.0, 0, level + 1), (0.0, 3, level.max(3))]
        {
            effect.set("Bias", bias).unwrap();
            effect.set("FinestLevel", finest).unwrap();
            let canvas = float_canvas([TEXTURE_SIZE >> level; 2]);
            screen.draw(&canvas, &mut effect, &quad).unwrap();
            let [implicit, from_gradients, formula, _] = canvas.read(0).unwrap().center();
            assert_close(implicit, expected as f32, 0.05);
            assert_close(from_gradients, expected as f32, 0.05);
            assert_close(formula, level as f32, 0.01);
        }
    }
}

#[test]
fn on_terrain_the_level_follows_the_longer_derivative() {
    let canvas = float_canvas(SIZE);
    Terrain::new(device())
        .unwrap()
        .draw("Levels", &canvas, 0)
        .unwrap();
    let levels = read(&canvas);
    assert!(
        levels.texels().iter().any(|texel| texel.z > 4.0),
        "the view reaches coarse levels"
    );
    for texel in levels.texels() {
        assert_close(texel.x, texel.z.clamp(0.0, 8.0), 0.5);
        assert_close(texel.y, texel.z.clamp(0.0, 8.0), 0.5);
    }
}

#[test]
fn dropping_unseen_levels_frees_most_memory_and_changes_nothing() {
    let canvas = Canvas::new(device(), SIZE, wgpu::TextureFormat::Rgba8Unorm).unwrap();
    let view = |terrain: &mut Terrain| {
        canvas.clear([0.0; 4]).unwrap();
        terrain.draw("Textured", &canvas, 0).unwrap();
        (read(&canvas), terrain.texture_bytes())
    };
    let mut terrain = Terrain::new(device()).unwrap();
    let (before, all) = view(&mut terrain);
    terrain.drop_unseen_levels(&canvas).unwrap();
    let (after, kept) = view(&mut terrain);
    assert_same(&after, &before, 1.01 / 255.0);
    assert!(kept < all / 4, "kept {kept} of {all} bytes");
    println!("kept {kept} of {all} bytes of texture");
}
