//! Draws Direct3D 9 effect files in Bevy, as materials and post-processes.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_fxport::{EffectMaterial, FxportPlugin};
//!
//! fn setup(mut commands: Commands, assets: Res<AssetServer>, mut meshes: ResMut<Assets<Mesh>>) {
//!     let toon = EffectMaterial::new(assets.load("toon.fx")).with("Tint", Color::srgb(1.0, 0.5, 0.0));
//!     commands.spawn((Mesh3d(meshes.add(Sphere::new(1.0))), toon));
//!     commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 4.0)));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, FxportPlugin)).add_systems(Startup, setup).run();
//! ```

#![allow(
    clippy::type_complexity,
    reason = "Bevy's queries are written as types"
)]

mod asset;
mod material;
mod mesh;
mod render;
mod semantics;
mod value;

use bevy::prelude::*;
pub use fxport_compiler as compiler;
pub use fxport_compiler::State;
pub use fxport_compiler::device::values;

pub use self::asset::{Effect, EffectSettings};
pub use self::material::{EffectMaterial, PostProcess};
pub use self::mesh::{add_binormals, vertex_attribute};
pub use self::value::ParameterValue;

/// Loads and draws effects. Add it after Bevy's `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FxportPlugin;

impl Plugin for FxportPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<Effect>()
            .init_asset_loader::<asset::EffectLoader>();
    }

    fn finish(&self, app: &mut App) {
        render::install(app);
    }
}
