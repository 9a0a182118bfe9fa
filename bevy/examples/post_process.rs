//! A two-pass effect over everything that a camera sees.

use bevy::prelude::*;
use bevy_fxport::{EffectMaterial, FxportPlugin, PostProcess};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FxportPlugin))
        .add_systems(Startup, setup)
        .run()
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let television = EffectMaterial::new(assets.load("television.fx")).with("Bulge", 0.3);
    commands.spawn((Camera2d, PostProcess::from(television)));

    let bar = meshes.add(Rectangle::new(160.0, 560.0));
    for index in 0..7 {
        commands.spawn((
            Mesh2d(bar.clone()),
            MeshMaterial2d(materials.add(Color::hsl(index as f32 * 50.0, 0.8, 0.55))),
            Transform::from_xyz((index - 3) as f32 * 170.0, 0.0, 0.0),
        ));
    }
}
