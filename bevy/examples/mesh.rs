//! A two-pass effect as the material of a 3D mesh, between two of Bevy's own.

use bevy::prelude::*;
use bevy_fxport::{EffectMaterial, FxportPlugin};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FxportPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, turn)
        .run()
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Mesh3d(meshes.add(Torus::new(0.7, 1.5))),
        EffectMaterial::new(assets.load("toon.fx")).with("Tint", Color::srgb(1.0, 0.55, 0.15)),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Cylinder::new(0.35, 3.5))),
        MeshMaterial3d(materials.add(Color::srgb(0.3, 0.5, 0.9))),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Sphere::new(0.7))),
        MeshMaterial3d(materials.add(Color::srgba(0.3, 0.9, 0.5, 0.5))),
        Transform::from_xyz(1.0, 0.6, 2.0),
    ));
    commands.spawn((
        DirectionalLight::default(),
        Transform::from_xyz(-2.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 2.5, 5.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn turn(time: Res<Time>, mut torus: Single<&mut Transform, With<EffectMaterial>>) {
    torus.rotation = Quat::from_rotation_z(0.3 * time.elapsed_secs().sin());
}
