//! The effects that RenderMonkey exported. A string named `Technique_Pass_Model : ModelData` gives each pass its model.

use std::f32::consts::{PI, TAU};
use std::io::ErrorKind;

use fxport_compiler::CompiledEffect;
use fxport_content::Model;
use fxport_ir::Storage;
use fxport_ir::effect::{Handle, Parameter};
use fxport_runtime_core::{Error, Result};
use glam::{Mat4, Vec3};

use super::Supply;
use crate::scene::assets::nearby;
use crate::scene::camera::{Camera, World};
use crate::scene::framing::Framing;
use crate::scene::mesh::MeshSource;
use crate::scene::missing::Need;
use crate::scene::open::absolute;
use crate::scene::shapes::Shape;

/// Half the width of its stock sphere.
const STOCK_RADIUS: f32 = 50.0;
/// Its clocks start again after this many seconds.
const CYCLE: f32 = 120.0;

pub(super) fn recognizes(effect: &CompiledEffect) -> bool {
    effect
        .parameters
        .iter()
        .any(|(_, own)| model_name(effect, own).is_some())
}

pub(super) fn supply(supply: &mut Supply) -> Result<()> {
    place_models(supply)?;
    let (camera, [width, height]) = (supply.guesses.view(), supply.size.map(|side| side as f32));
    let forward = camera.forward();
    let side = Vec3::Y.cross(forward).normalize();
    for leaf in supply.leaves.clone().iter() {
        match leaf.semantic().as_str() {
            "time0x" => supply.follow_clock(leaf, |time| time % CYCLE),
            "costime0x" => supply.follow_clock(leaf, |time| (time % CYCLE).cos()),
            "sintime0x" => supply.follow_clock(leaf, |time| (time % CYCLE).sin()),
            "tantime0x" => supply.follow_clock(leaf, |time| (time % CYCLE).tan()),
            "time01" => supply.follow_clock(leaf, |time| (time / CYCLE).fract()),
            "time0pi" => supply.follow_clock(leaf, |time| (time / CYCLE).fract() * PI),
            "time02pi" => supply.follow_clock(leaf, |time| (time / CYCLE).fract() * TAU),
            "costime02pi" => supply.follow_clock(leaf, |time| (time / CYCLE * TAU).cos()),
            "sintime02pi" => supply.follow_clock(leaf, |time| (time / CYCLE * TAU).sin()),
            "timecycleperiod" => supply.give(leaf, &[CYCLE])?,
            "timeelapsed" => supply.follow(leaf, "ElapsedTime", None),
            "fps" => supply.give(leaf, &[supply.scene.frame_rate()])?,
            "viewportwidth" => supply.give(leaf, &[width])?,
            "viewportheight" => supply.give(leaf, &[height])?,
            "viewportwidthinverse" => supply.give(leaf, &[width.recip()])?,
            "viewportheightinverse" => supply.give(leaf, &[height.recip()])?,
            "viewdirection" => supply.give(leaf, &forward.extend(0.0).to_array())?,
            "viewsidevector" => supply.give(leaf, &side.extend(0.0).to_array())?,
            "viewupvector" => supply.give(leaf, &forward.cross(side).extend(0.0).to_array())?,
            "fov" => supply.give(leaf, &[camera.fov])?,
            "nearclipplane" => supply.give(leaf, &[camera.near])?,
            "farclipplane" => supply.give(leaf, &[camera.far])?,
            _ => {}
        }
    }
    Ok(())
}

fn place_models(supply: &mut Supply) -> Result<()> {
    let compiled = supply.effect.compiled().clone();
    let technique = &compiled.techniques[supply.effect.technique()];
    for pass in &technique.passes {
        // Pass `A_B` may have a string that starts as that of pass `A` does, and is longer.
        let prefix = format!("{}_{}_", technique.name, pass.name);
        let own = compiled
            .parameters
            .iter()
            .map(|(_, own)| own)
            .filter(|own| own.name.starts_with(&prefix));
        let named = own
            .filter_map(|own| Some((own.name.len(), model_name(&compiled, own)?)))
            .min();
        let mesh = named.map_or(Ok(None), |(_, name)| model(supply, name))?;
        supply.guesses.pass_meshes.push(mesh);
    }
    if supply.guesses.has_mesh {
        return Ok(());
    }
    let last = supply
        .guesses
        .pass_meshes
        .iter()
        .flatten()
        .rfind(|own| !own.is_screen());
    let Some(last) = last else { return Ok(()) };
    // A sky is drawn before what stands under it. Effects count on the usual eye, unless that would miss the model.
    let framing = supply.assets.mesh(supply.scene, last, supply.size)?.framing;
    let framing = framing.unwrap_or(Framing::around_origin(STOCK_RADIUS));
    let usual = Camera {
        position: [0.0, 0.0, -200.0],
        near: 1.0,
        far: 5000.0,
        ..Camera::default()
    };
    let fits = (20.0..150.0).contains(&framing.radius) && framing.centre.length() < framing.radius;
    supply.guesses.camera = Some(if fits {
        usual
    } else {
        framing.camera(supply.size)
    });
    (supply.guesses.framing, supply.guesses.world) = (framing, Some(World::fixed(Mat4::IDENTITY)));
    Ok(())
}

/// The file if it is near, or else a stand-in. A mesh of the user's takes the place of all but the quad.
fn model(supply: &mut Supply, name: &str) -> Result<Option<MeshSource>> {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let lower_case = file.to_ascii_lowercase();
    if lower_case.starts_with("screenalignedquad") {
        return Ok(Some(Shape::Screen.into()));
    }
    if supply.guesses.has_mesh {
        return Ok(None);
    }
    match nearby(name, |name| supply.effect.compiled().read_resource(name)) {
        Ok((path, _)) if Model::decoder(&path).is_some() => {
            return Ok(Some(MeshSource::File(absolute(&path))));
        }
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            return Err(Error::file(name, error));
        }
        _ => supply.guesses.missing.add(Need::Model, file),
    }
    let is_box = lower_case.contains("cube") || lower_case.contains("box");
    let shape = if is_box { Shape::Cube } else { Shape::Sphere };
    Ok(Some(MeshSource::Shape {
        shape,
        cells: shape.usual_cells(),
        color: [1.0; 4],
        scale: STOCK_RADIUS,
    }))
}

fn model_name<'a>(effect: &'a CompiledEffect, parameter: &Parameter) -> Option<&'a str> {
    parameter
        .semantic
        .as_ref()
        .filter(|own| own.eq_ignore_ascii_case("ModelData"))?;
    let Storage::Uniform { objects, .. } = &effect.module.globals[parameter.global].storage else {
        return None;
    };
    effect.string(Handle::from_component(*objects.first()?)?)
}
