//! Reads the JSON files of scenes and meshes.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(super) const VERSION: u32 = 1;

/// The version is checked first, since a later one may have other keys.
pub(super) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let text = with_integers(&text);
    let keys: Map<String, Value> =
        serde_json::from_str(&text).map_err(|error| error.to_string())?;
    match keys.get("version").filter(|&version| *version != VERSION) {
        Some(version) => Err(format!(
            "in `version`: this fxport reads version {VERSION}, not {version}"
        )),
        None => serde_json::from_str(&text).map_err(|error| error.to_string()),
    }
}

/// Respells `16.0` as `16`. They are one number in JSON, but serde takes only the second for an integer.
///
/// It works on the text, and pads with spaces, so that errors keep their lines and columns.
fn with_integers(mut text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    while let Some(start) = text.find(|letter| matches!(letter, '"' | '-' | '0'..='9')) {
        let (before, rest) = text.split_at(start);
        let (token, after) = rest.split_at(token_length(rest).unwrap_or(rest.len()));
        result += before;
        match token.parse::<f64>() {
            Ok(number) if !token.starts_with('-') && f64::from(number as u32) == number => {
                result += &format!("{:<1$}", number as u32, token.len().min(u16::MAX.into()));
            }
            _ => result += token,
        }
        text = after;
    }
    result + text
}

/// The length of the string or number that the text starts with, if it ends.
fn token_length(text: &str) -> Option<usize> {
    let Some(string) = text.strip_prefix('"') else {
        return text.find(|letter| !matches!(letter, '0'..='9' | '+' | '-' | '.' | 'e' | 'E'));
    };
    let mut is_escaped = false;
    let end = string.bytes().position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    Some(end? + 2)
}
