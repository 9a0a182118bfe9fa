//! Standard Annotations and Semantics 1.0: `SasBindAddress` is a path into the host's data.
//!
//! The scene has one light of each kind and no shadow. Paths that a game added are left to be guessed.

use fxport_compiler::CompiledEffect;
use fxport_ir::effect::Annotations;
use fxport_runtime_core::Result;
use glam::Vec3;

use super::{Supply, dxsas};
use crate::scene::format::ParameterValue;
use fxport_compiler::device::Leaf;

const ADDRESS: &[&str] = &["SasBindAddress"];

pub(super) fn recognizes(effect: &CompiledEffect) -> bool {
    effect.parameters.iter().any(|(_, own)| {
        Annotations(effect, &own.annotations)
            .text(ADDRESS)
            .is_some()
    })
}

pub(super) fn supply(supply: &mut Supply) -> Result<()> {
    // Many effects were written for both kinds of viewer.
    dxsas::supply(supply)?;
    for leaf in supply.leaves.clone().iter() {
        if let Some((address, index)) = address(leaf) {
            bind(supply, leaf, &address, index)?;
        }
    }
    Ok(())
}

/// The leaf's own path in lower case, without `Sas.` and without indices, and the first of those.
///
/// `Lights[1].Color` is `("pointlight.color", 1)` if `Lights` is bound to `Sas.PointLight[*]`.
fn address(leaf: &Leaf) -> Option<(String, u32)> {
    let within = &leaf.path()[leaf.parameter().name.len()..];
    let whole =
        format!("{}{within}", leaf.annotations().text(ADDRESS)?.trim()).to_ascii_lowercase();
    let parts = whole.strip_prefix("sas.")?.split(['[', ']']);
    let index = parts
        .clone()
        .skip(1)
        .step_by(2)
        .find_map(|index| index.parse().ok());
    Some((parts.step_by(2).collect(), index.unwrap_or(0)))
}

fn bind(supply: &mut Supply, leaf: &Leaf, address: &str, index: u32) -> Result<()> {
    let (lamp, camera) = (supply.guesses.framing.lamp(index), supply.guesses.view());
    let (owner, member) = address.split_once('.').unwrap_or(("", address));
    let semantic = match (owner, member) {
        ("camera", "worldtoview") => "View",
        ("camera", "viewtoworld") => "ViewInverse",
        ("camera", "projection") => "Projection",
        ("camera", "worldtoprojection") => "ViewProjection",
        ("camera", "projectiontoworld") => "ViewProjectionInverse",
        ("camera", "position") => "CameraPosition",
        ("skeleton", "meshtojointtoworld") => "World",
        ("time", "now") => "Time",
        _ => "",
    };
    supply.follow(leaf, semantic, None);
    let (frame_rate, is_light) = (
        f64::from(supply.scene.frame_rate()),
        owner.ends_with("light"),
    );
    let mut count = |start, rate| {
        supply.animate(
            leaf,
            ParameterValue::Numbers {
                start: vec![start],
                rate: vec![rate],
            },
        );
        Ok(())
    };
    let numbers = match (owner, member) {
        ("time", "last") => return count(-frame_rate.recip(), 1.0),
        ("time", "framenumber") => return count(0.0, frame_rate),
        ("camera", "nearfarclipping") => [camera.near, camera.far, 0.0, 0.0],
        (_, "color") if is_light && index > 0 => [0.0; 4],
        ("ambientlight", "color") => [0.2, 0.2, 0.2, 1.0],
        (_, "color") if is_light => [1.0; 4],
        (_, "position") if is_light => Vec3::from(lamp.position).extend(1.0).to_array(),
        (_, "direction") if is_light => {
            supply.light_direction(lamp.forward().extend(0.0).to_array())
        }
        (_, "range") if is_light => [camera.far; 4],
        ("spotlight", "theta") => [lamp.fov.to_radians(); 4],
        ("spotlight", "phi") => [1.5 * lamp.fov.to_radians(); 4],
        ("", "numshadows") => [0.0; 4],
        ("", "numambientlights" | "numdirectionallights" | "numpointlights" | "numspotlights")
        | ("skeleton", "numjoints") => [1.0; 4],
        _ => return Ok(()),
    };
    supply.give(leaf, &numbers)
}
