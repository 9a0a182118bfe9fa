//! Device states in a scene, by the names that effects give them and their values.

use std::collections::BTreeMap;

use fxport_compiler::State;
use fxport_runtime_core::{Error, Result, States};

use super::spelling::{NoObject, Spelling};

pub(super) type StateValues = BTreeMap<String, Spelling<NoObject>>;

pub(super) fn apply(values: &StateValues, states: &mut States) -> Result<()> {
    for (key, value) in values {
        let (state, index) = State::from_key(key).map_err(Error::scene)?;
        match value {
            Spelling::Numbers(numbers) => states.set_at(state, index, &numbers[..])?,
            Spelling::Text(text) => {
                states.set_at(state, index, state.value_named(text).map_err(Error::scene)?)?
            }
            Spelling::Object(_) => {
                return Err(Error::scene(format!("`{key}` takes numbers or a name")));
            }
        }
    }
    Ok(())
}
