//! Effects on sprites and 2D meshes.

use bevy::prelude::*;
use bevy::sprite::Anchor;

use crate::stage::{BACKGROUND, SIDE, color, on_stage};

const AS_IT_IS: &str = "
    sampler Sprite : register(s0);
    float4 Shade(float4 tint : COLOR, float2 uv : TEXCOORD) : COLOR { return tex2D(Sprite, uv) * tint; }
    technique { pass { PixelShader = compile ps_2_0 Shade(); } }";

#[test]
fn an_effect_replaces_the_sprites_own_look_and_gets_its_image_and_color() {
    on_stage(|stage| {
        stage.camera_2d();
        let (image, material) = (stage.image(&[[200, 100, 0, 128]]), stage.material(AS_IT_IS));
        let sprite = Sprite {
            image,
            color: color([128, 255, 255]),
            ..Sprite::sized(Vec2::splat(20.0))
        };
        stage.spawn((sprite, material));
        stage.expect([82, 82, 32]);
    });
}

#[test]
fn sprites_have_the_shape_that_bevy_gives_them() {
    on_stage(|stage| {
        stage.camera_2d();
        let image = stage.image(&[
            [255, 0, 0, 255],
            [0, 255, 0, 255],
            [0, 0, 255, 255],
            [255, 255, 0, 255],
        ]);
        let mut images = stage.app.world_mut().resource_mut::<Assets<Image>>();
        let mut pixel_art = images.get_mut(&image).unwrap();
        pixel_art.sampler = bevy::image::ImageSampler::nearest();
        pixel_art.texture_descriptor.size.width = 2;
        pixel_art.texture_descriptor.size.height = 2;
        drop(pixel_art);
        let material = stage.material(AS_IT_IS);
        let sized = |width, height| Sprite {
            image: image.clone(),
            ..Sprite::sized(vec2(width, height))
        };
        let scaled = |mode, width, height| Sprite {
            image_mode: SpriteImageMode::Scale(mode),
            ..sized(width, height)
        };
        let tiled = SpriteImageMode::Tiled {
            tile_x: true,
            tile_y: true,
            stretch_value: 8.0,
        };
        let sprites = [
            (
                Sprite {
                    flip_x: true,
                    ..sized(24.0, 16.0)
                },
                Anchor::TOP_LEFT,
            ),
            (
                Sprite {
                    flip_y: true,
                    rect: Some(Rect::new(1.0, 0.0, 2.0, 2.0)),
                    ..sized(24.0, 16.0)
                },
                Anchor::CENTER,
            ),
            (
                Sprite {
                    image_mode: tiled,
                    ..sized(32.0, 32.0)
                },
                Anchor::CENTER,
            ),
            (
                scaled(SpriteScalingMode::FillEnd, 32.0, 24.0),
                Anchor::CENTER,
            ),
            (
                scaled(SpriteScalingMode::FillStart, 24.0, 32.0),
                Anchor::CENTER,
            ),
            (
                scaled(SpriteScalingMode::FitStart, 16.0, 32.0),
                Anchor::CENTER,
            ),
            (
                scaled(SpriteScalingMode::FitEnd, 32.0, 16.0),
                Anchor::CENTER,
            ),
        ];
        for sprite in sprites {
            let entity = stage.spawn(sprite.clone());
            let expected = stage.draw();
            stage.insert(entity, material.clone());
            let picture = stage.draw();
            let pixels = || (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE));
            assert!(pixels().any(|(x, y)| expected.at(x, y) != BACKGROUND));
            assert_eq!(
                pixels().find(|&(x, y)| picture.at(x, y) != expected.at(x, y)),
                None,
                "{sprite:?}"
            );
            stage.insert(entity, Visibility::Hidden);
        }
    });
}

#[test]
fn effects_sort_by_z_among_bevys_sprites_and_meshes() {
    on_stage(|stage| {
        stage.camera_2d();
        let at = |x, z| Transform::from_xyz(x, 0.0, z);
        let mesh = stage.add::<Mesh>(Rectangle::new(60.0, 20.0));
        let red = stage.shaded("", "float4(1, 0, 0, 1)", "");
        stage.spawn((Mesh2d(mesh), red, at(0.0, 1.0)));
        // Bevy would draw these two in one batch, if nothing lay between them.
        stage.spawn((
            Sprite::from_color(color([0, 255, 0]), vec2(8.0, 40.0)),
            at(-20.0, 0.0),
        ));
        stage.spawn((
            Sprite::from_color(color([0, 255, 0]), vec2(8.0, 40.0)),
            at(-10.0, 2.0),
        ));
        let (bar, blue) = (
            stage.add::<Mesh>(Rectangle::new(8.0, 40.0)),
            stage.add::<ColorMaterial>(color([0, 0, 255])),
        );
        stage.spawn((
            Mesh2d(bar.clone()),
            MeshMaterial2d(blue.clone()),
            at(10.0, 0.0),
        ));
        stage.spawn((Mesh2d(bar), MeshMaterial2d(blue), at(20.0, 2.0)));
        let picture = stage.draw();
        for (x, expected) in [
            (12, [255, 0, 0]),
            (22, [0, 255, 0]),
            (42, [255, 0, 0]),
            (52, [0, 0, 255]),
        ] {
            picture.expect(x, 32, expected);
        }
        picture.expect(12, 16, [0, 255, 0]);
    });
}
