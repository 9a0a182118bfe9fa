//! Names and numbers as exporters write them.

use std::borrow::Cow;
use std::str::FromStr;

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, WINDOWS_1252};

/// Text whose file names no encoding. MikuMikuDance's is Shift-JIS, which Western text is seldom valid as.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let fits = |encoding: &&'static Encoding| !encoding.decode(bytes).2;
    [UTF_8, SHIFT_JIS]
        .into_iter()
        .find(fits)
        .unwrap_or(WINDOWS_1252)
        .decode(bytes)
        .0
}

/// What lies after a name's end in its field is whatever the exporter had in memory.
pub(super) fn before_nul(field: &[u8]) -> &[u8] {
    field.split(|&byte| byte == 0).next().unwrap_or_default()
}

/// Also takes what C libraries print for a value that is not finite, and a locale's decimal comma.
pub(super) fn number<T: FromStr + From<f32>>(word: &str) -> Result<T, String> {
    word.parse()
        .or_else(|_| {
            let word = word.replacen(',', ".", 1);
            let is_odd = ["1.#", "1.$", "nan("]
                .iter()
                .any(|start| word.trim_start_matches(['-', '+']).starts_with(start));
            if is_odd {
                Ok(f32::NAN.into())
            } else {
                word.parse()
            }
        })
        .map_err(|_| format!("`{word:.40}` is not a number"))
}
