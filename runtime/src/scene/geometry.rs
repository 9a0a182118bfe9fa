//! What a draw's passes draw, and the model that a script may ask for.

use std::ops::Range;

use fxport_compiler::State;
use fxport_compiler::device::Standard;
use fxport_runtime_core::{Effect, Recorder, Result, States, Texture};
use glam::Mat4;

use super::Scene;
use super::assets::Assets;
use super::materials::{Bindings, Materials, PLAIN};
use super::mesh::Uploaded;
use super::missing::Missing;
use crate::headless::Mesh;

#[derive(Debug)]
pub(super) struct Geometry {
    pub viewport: Option<[u32; 4]>,
    /// Of the viewport, or else the target.
    pub size: [u32; 2],
    pub mesh: Mesh,
    pub is_screen: bool,
    /// The part of the mesh to draw, if not all.
    pub indices: Option<Range<u32>>,
    /// Only the automatic scene hands them to the effect.
    pub materials: Option<Materials>,
    /// What the automatic scene has some passes draw in the mesh's place, and whether that is the screen.
    pub by_pass: Vec<Option<(Mesh, bool)>>,
}

impl Geometry {
    /// The pass is applied already. `registers` are bound after it.
    pub fn draw(
        &self,
        recorder: &mut Recorder,
        effect: &mut Effect,
        pass: usize,
        registers: &[(u32, Texture)],
    ) -> Result<()> {
        let bind = |recorder: &mut Recorder| {
            registers.iter().try_for_each(|(register, texture)| {
                recorder.states().set_texture(*register, texture)
            })
        };
        bind(recorder)?;
        if let Some([x, y, width, height]) =
            self.viewport.map(|own| own.map(|number| number as f32))
        {
            recorder.set_viewport([x, y], [width, height], 0.0..1.0)?;
        }
        match (
            self.by_pass.get(pass).and_then(Option::as_ref),
            &self.materials,
            &self.indices,
        ) {
            (Some((screen, true)), ..) => draw_untransformed(recorder, screen),
            (Some((mesh, false)), ..) => mesh.draw(recorder),
            (None, Some(materials), _) => {
                materials.draw(recorder, effect, pass, |recorder, indices| {
                    bind(recorder)?;
                    self.mesh.draw_part(recorder, indices)
                })
            }
            (None, None, Some(indices)) => self.mesh.draw_part(recorder, indices.clone()),
            (None, None, None) => self.mesh.draw(recorder),
        }
    }
}

fn draw_untransformed(recorder: &mut Recorder, mesh: &Mesh) -> Result<()> {
    let states = recorder.states().clone();
    for state in [
        State::WorldTransform,
        State::ViewTransform,
        State::ProjectionTransform,
    ] {
        recorder
            .states()
            .set(state, Mat4::IDENTITY.to_cols_array())?;
    }
    mesh.draw(recorder)?;
    *recorder.states() = states;
    Ok(())
}

/// The user's mesh in the plain effect. `ScriptExternal` draws it, since effects may need its depth and alpha.
#[derive(Debug)]
pub(super) struct PlainModel {
    effect: Effect,
    mesh: Mesh,
    materials: Option<Materials>,
}

impl PlainModel {
    pub fn new(
        mesh: &Uploaded,
        scene: &Scene,
        assets: &mut Assets,
        missing: &mut Missing,
    ) -> Result<Self> {
        let mut effect = Effect::from_source(PLAIN)?;
        let bindings = Bindings::plain(&effect, assets)?;
        // A shape has no materials, and is white.
        effect.set("MaterialDiffuse", [1.0_f32; 4])?;
        bindings
            .maps
            .iter()
            .try_for_each(|(name, _, white)| effect.set_texture(name, white))?;
        Ok(Self {
            effect,
            mesh: mesh.mesh.clone(),
            materials: Materials::load(bindings, mesh, scene, assets, missing),
        })
    }

    pub fn draw(&mut self, recorder: &mut Recorder, standard: &Standard) -> Result<()> {
        let states = std::mem::replace(recorder.states(), States::direct3d9());
        self.effect.set_standard(standard);
        let drawn = match &self.materials {
            Some(materials) => materials.draw(recorder, &mut self.effect, 0, |recorder, part| {
                self.mesh.draw_part(recorder, part)
            }),
            None => recorder
                .apply(&mut self.effect, 0)
                .and_then(|()| self.mesh.draw(recorder)),
        };
        *recorder.states() = states;
        drawn
    }
}
