//! Reads the JSON files of scenes and meshes.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(super) const VERSION: u32 = 1;

/// The version is checked first, since a later one may have other keys.
pub(super) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let keys: Map<String, Value> = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    match keys.get("version").filter(|&version| *version != VERSION) {
        Some(version) => Err(format!("in `version`: this fxport reads version {VERSION}, not {version}")),
        None => serde_json::from_str(&text).map_err(|error| error.to_string()),
    }
}
