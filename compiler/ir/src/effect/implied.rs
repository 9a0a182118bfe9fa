//! The states that a pass sets without naming them.
//!
//! Direct3D 9 takes a light or a material only as a whole. D3DX keeps its own copy of each, which starts as
//! zeros, and hands that to the device when a pass sets a part. So a light without `LightDiffuse` is dark.

use rustc_hash::FxHashSet;

use super::{Assignment, EffectData, State, StateValue};

/// The parts of a light that a pass may leave out. Direct3D 9 refuses a light without a type.
const LIGHT: [State; 12] = [
    State::LightDiffuse,
    State::LightSpecular,
    State::LightAmbient,
    State::LightPosition,
    State::LightDirection,
    State::LightRange,
    State::LightFalloff,
    State::LightAttenuation0,
    State::LightAttenuation1,
    State::LightAttenuation2,
    State::LightTheta,
    State::LightPhi,
];

const MATERIAL: [State; 5] = [
    State::MaterialDiffuse,
    State::MaterialAmbient,
    State::MaterialSpecular,
    State::MaterialEmissive,
    State::MaterialPower,
];

impl EffectData {
    /// Fills in [`Pass::implied`](super::Pass::implied): a zero for each part that the technique has not set yet.
    pub fn imply_states(&mut self) {
        for technique in &mut self.techniques {
            let mut set = FxHashSet::default();
            for pass in &mut technique.passes {
                let parts = pass
                    .states
                    .iter()
                    .filter(|it| LIGHT.contains(&it.state) || MATERIAL.contains(&it.state));
                set.extend(parts.map(|part| (part.state, part.index)));
                for &Assignment {
                    state, index, span, ..
                } in &pass.states
                {
                    let whole = match state {
                        State::LightType => &LIGHT[..],
                        _ if MATERIAL.contains(&state) => &MATERIAL[..],
                        _ => continue,
                    };
                    let zero = |&state| Assignment {
                        state,
                        index,
                        value: StateValue::Constant([0.0][..].into()),
                        span,
                    };
                    pass.implied.extend(
                        whole
                            .iter()
                            .filter(|&&part| set.insert((part, index)))
                            .map(zero),
                    );
                }
            }
        }
    }
}
