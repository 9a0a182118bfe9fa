//! Reads and checks the states that effects, hosts, scenes and command lines set.

use std::borrow::Cow;

use super::table::STATES;
use super::{State, ValueKind};
use crate::diagnostic::Report;

/// The length of each state's name, which rules out most of them at a glance.
const NAME_LENGTHS: [u8; STATES.len()] = {
    let (mut lengths, mut index) = ([0; STATES.len()], 0);
    while index < STATES.len() {
        lengths[index] = STATES[index].name.len() as u8;
        index += 1;
    }
    lengths
};

impl State {
    /// The state that an effect means by `text`, with its index if the name holds one.
    pub fn named(text: &str) -> Option<(Self, Option<u32>)> {
        // Direct3D puts underscores in some names, as in `CCW_StencilFunc`.
        let letters = match text.contains('_') {
            true => Cow::from(text.replace('_', "")),
            false => text.into(),
        };
        let length = u8::try_from(letters.len()).ok()?;
        let is = |name: &str| name.eq_ignore_ascii_case(&letters);
        let mut alike = memchr::memchr_iter(length, &NAME_LENGTHS).map(|index| STATES[index].state);
        if let Some(state) = alike
            .find(|state| is(state.info().name) && !matches!(state, Self::Viewport | Self::Wrap))
        {
            return Some((state, None));
        }
        let stem = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        match (stem.to_ascii_lowercase().as_str(), &text[stem.len()..]) {
            ("miplodbias", "") => Some((Self::MipMapLodBias, None)),
            ("wrap", digits) => Some((Self::Wrap, Some(digits.parse().ok()?))),
            ("vertexshaderconstant", "" | "1" | "2" | "3" | "4") => {
                Some((Self::VertexShaderConstantF, None))
            }
            ("pixelshaderconstant", "" | "1" | "2" | "3" | "4") => {
                Some((Self::PixelShaderConstantF, None))
            }
            _ => None,
        }
    }

    /// Reads a name with perhaps an index, such as `AddressU[1]`.
    pub fn from_key(key: &str) -> Result<(Self, u32), String> {
        let indexed = key.strip_suffix(']').and_then(|rest| rest.split_once('['));
        let (name, index) = indexed
            .and_then(|(name, index)| Some((name, index.parse().ok()?)))
            .unwrap_or((key, 0));
        let known = Self::all().map(|state| state.info().name);
        // Effects must spell `Wrap0`, but a host may give that index apart.
        let wrap = || {
            name.eq_ignore_ascii_case("Wrap")
                .then_some((Self::Wrap, None))
        };
        let (state, spelt_index) = Self::named(name)
            .or_else(wrap)
            .ok_or_else(|| unknown("state", name, known))?;
        Ok((state, spelt_index.unwrap_or(index)))
    }

    /// The name of an enumeration's value.
    pub fn value_name(self, number: u32) -> Option<&'static str> {
        let ValueKind::Enum(names) = self.info().kind else {
            return None;
        };
        let found = names.iter().find(|(_, own)| *own == number);
        found.map(|&(name, _)| name)
    }

    /// The number that a value's name stands for. Flags may be joined with `|`.
    pub fn value_named(self, text: &str) -> Result<u32, String> {
        let info = self.info();
        let (names, most) = match info.kind {
            ValueKind::Enum(names) => (names, 1),
            ValueKind::Flags(names) if !names.is_empty() => (names, usize::MAX),
            _ => return Err(format!("`{}` takes numbers", info.name)),
        };
        text.splitn(most, '|')
            .map(str::trim)
            .try_fold(0, |bits, text| {
                let found = names
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(text));
                let known = || Vec::from_iter(names.iter().map(|(name, _)| *name)).join(", ");
                let refusal = || {
                    format!(
                        "`{text}` is not a value of `{}`; its values are {}",
                        info.name,
                        known()
                    )
                };
                found.map(|(_, number)| bits | number).ok_or_else(refusal)
            })
    }

    /// Fails with the state's type, unless a host may put these numbers in the slot at `position`.
    pub fn admit(self, position: u32, numbers: &[f64]) -> Result<(), &'static str> {
        let info = self.info();
        let (fits, expected) = match info.kind {
            _ if self == Self::Viewport => (false, "viewport of a render pass"),
            ValueKind::Enum(names) => (
                names.iter().any(|&(_, own)| numbers == [f64::from(own)]),
                "enum",
            ),
            ValueKind::Flags(_) => (numbers.len() == 1, "int"),
            ValueKind::Float => (numbers.len() == 1, "float"),
            ValueKind::Color | ValueKind::PackedColor => {
                (matches!(numbers.len(), 1 | 3 | 4), "float4")
            }
            ValueKind::Vector => (matches!(numbers.len(), 3 | 4), "float4"),
            ValueKind::Matrix => (numbers.len() == 16, "float4x4"),
            ValueKind::Registers => (
                numbers.len() <= 4 * (info.slots.count() - position) as usize,
                "float4[]",
            ),
            ValueKind::Object => (false, "object"),
        };
        if fits { Ok(()) } else { Err(expected) }
    }
}

/// Says that `name` is not among the `known` things of some kind, and which of them may be meant.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let help = Report::error("")
        .suggest(name, known)
        .help
        .map(|help| format!(" ({help})"));
    format!("`{name}` is not a {kind}{}", help.unwrap_or_default())
}
