//! Device states in a scene, by the names that effects give them and their values.

use std::collections::BTreeMap;

use fxport_compiler::effect::ValueKind;
use fxport_compiler::{Report, State};

use super::spelling::{NoObject, Spelling};
use crate::error::{Error, Result};
use crate::states::States;

pub(super) type StateValues = BTreeMap<String, Spelling<NoObject>>;

pub(super) fn apply(values: &StateValues, states: &mut States) -> Result<()> {
    for (key, value) in values {
        let indexed = key.strip_suffix(']').and_then(|rest| rest.split_once('['));
        let (name, index) =
            indexed.and_then(|(name, index)| Some((name, index.parse().ok()?))).unwrap_or((key, 0));
        let state =
            find("state", name, &Vec::from_iter(State::all().map(|state| (state.info().name, state))))?;
        match (value, state.info().kind) {
            (Spelling::Numbers(numbers), _) => states.set_at(state, index, &numbers[..])?,
            (Spelling::Text(text), ValueKind::Enum(names) | ValueKind::Flags(names)) => {
                let add = |bits, name: &str| {
                    find(&format!("value of `{key}`"), name.trim(), names).map(|bit| bits | bit)
                };
                states.set_at(state, index, text.split('|').try_fold(0u32, add)?)?;
            }
            _ => return Err(Error::Scene(format!("`{key}` takes numbers"))),
        }
    }
    Ok(())
}

fn find<T: Copy>(kind: &str, name: &str, known: &[(&str, T)]) -> Result<T> {
    let found = known.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
    found.map(|&(_, value)| value).ok_or_else(|| unknown(kind, name, known.iter().map(|(own, _)| *own)))
}

pub(super) fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let help = Report::error("").suggest(name, known).help.map(|help| format!(" ({help})"));
    Error::Scene(format!("`{name}` is not a {kind}{}", help.unwrap_or_default()))
}
