//! An XNA sprite effect on two sprites, with one of Bevy's own between them.

use bevy::prelude::*;
use bevy_fxport::{EffectMaterial, FxportPlugin};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FxportPlugin))
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let gem = Sprite {
        custom_size: Some(Vec2::splat(400.0)),
        ..Sprite::from_image(assets.load("gem.png"))
    };
    let glow = EffectMaterial::new(assets.load("glow.fx"));

    commands.spawn((
        gem.clone(),
        glow.clone(),
        Transform::from_xyz(-220.0, 0.0, 0.0),
    ));
    commands.spawn((gem.clone(), Transform::from_xyz(0.0, 0.0, 1.0)));
    commands.spawn((
        gem,
        glow.with("Halo", Color::srgb(1.0, 0.2, 0.6)),
        Transform::from_xyz(220.0, 0.0, 2.0),
    ));
    commands.spawn(Camera2d);
}
