//! FX Composer's DXSAS 0.8: an `Object` annotation ties a parameter to a light or a camera.
//!
//! A default position gives way to the scene's lamp, as it did to FX Composer's. NVIDIA's stand behind our model.

use fxport_compiler::CompiledEffect;
use fxport_ir::effect::Annotations;
use fxport_runtime_core::Result;
use glam::{Mat4, Vec3, Vec4};

use super::Supply;
use crate::scene::automatic::mentions;
use crate::scene::camera::World;
use crate::scene::format::ParameterValue;
use fxport_compiler::device::Leaf;

const OBJECT: &[&str] = &["Object", "Frustum"];

pub(super) fn recognizes(effect: &CompiledEffect) -> bool {
    effect.parameters.iter().any(|(_, parameter)| {
        let is_global = |semantic: &String| semantic.eq_ignore_ascii_case("STANDARDSGLOBAL");
        parameter.semantic.as_ref().is_some_and(is_global)
            || Annotations(effect, &parameter.annotations)
                .text(OBJECT)
                .is_some()
    })
}

pub(super) fn supply(supply: &mut Supply) -> Result<()> {
    for leaf in supply.leaves.clone().iter() {
        let object = leaf
            .annotations()
            .text(OBJECT)
            .unwrap_or("")
            .to_ascii_lowercase();
        if mentions(&object, "light|lamp") {
            light(supply, leaf, &object)?;
        } else if mentions(&object, "camera|perspective") {
            camera(supply, leaf);
        }
    }
    Ok(())
}

fn light(supply: &mut Supply, leaf: &Leaf, object: &str) -> Result<()> {
    let number = object
        .trim_start_matches(|letter: char| !letter.is_ascii_digit())
        .parse()
        .unwrap_or(0);
    let lamp = supply.guesses.framing.lamp(number);
    let position = Vec3::from(lamp.position);
    let has_default = leaf.parameter().default.is_some();
    match leaf.semantic().as_str() {
        "position" | "lightposition" => give_in_space(supply, leaf, position.extend(1.0)),
        "direction" | "lightdirection" => give_in_space(supply, leaf, lamp.forward().extend(0.0)),
        "color" | "diffuse" | "specular" if !has_default => supply.give(leaf, &[1.0; 4])?,
        "ambient" if !has_default => supply.give(leaf, &[0.3, 0.3, 0.3, 1.0])?,
        semantic => supply.follow(leaf, semantic, Some(lamp)),
    }
    Ok(())
}

fn camera(supply: &mut Supply, leaf: &Leaf) {
    let camera = supply.guesses.view();
    let position = Vec3::from(camera.position);
    match (leaf.semantic().as_str(), space(leaf).as_str()) {
        ("position", "" | "world") => supply.follow(leaf, "CameraPosition", None),
        ("position", _) => give_in_space(supply, leaf, position.extend(1.0)),
        ("direction", _) => give_in_space(supply, leaf, camera.forward().extend(0.0)),
        _ => {}
    }
}

fn space(leaf: &Leaf) -> String {
    leaf.annotations()
        .text(&["Space"])
        .unwrap_or("")
        .to_ascii_lowercase()
}

fn give_in_space(supply: &mut Supply, leaf: &Leaf, in_world: Vec4) {
    let space = space(leaf);
    if mentions(&space, "object|local|model") {
        // The two spaces are one while the model stands still.
        supply.guesses.world = Some(World::fixed(Mat4::IDENTITY));
    }
    let [view, _] = supply.guesses.view().matrices(0.0, 1.0);
    let placed = if mentions(&space, "view|eye|camera") {
        view * in_world
    } else {
        in_world
    };
    // The standard semantics would put a camera's position back into world space.
    supply.animate(
        leaf,
        ParameterValue::constant(&placed.to_array()[..leaf.shape.components().min(4)]),
    );
}
