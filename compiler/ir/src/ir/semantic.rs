//! The names by which meshes, stages and render targets meet.

use std::fmt;
use std::sync::Arc;

/// A usage and its index, such as `TEXCOORD1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Semantic {
    pub usage: Usage,
    pub index: u32,
}

/// A semantic without its index.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Usage {
    Position,
    BlendWeight,
    BlendIndices,
    Normal,
    PointSize,
    TexCoord,
    Tangent,
    Binormal,
    TessFactor,
    PositionT,
    Color,
    Fog,
    Depth,
    Sample,
    /// The pixel's position.
    VPos,
    VFace,
    /// Any other name, in upper case.
    Other(Arc<str>),
}

/// Every spelling, the usual one first.
const SPELLINGS: &[(&str, Usage)] = &[
    ("POSITION", Usage::Position),
    ("BLENDWEIGHT", Usage::BlendWeight),
    ("BLENDINDICES", Usage::BlendIndices),
    ("NORMAL", Usage::Normal),
    ("PSIZE", Usage::PointSize),
    ("TEXCOORD", Usage::TexCoord),
    ("TANGENT", Usage::Tangent),
    ("BINORMAL", Usage::Binormal),
    ("TESSFACTOR", Usage::TessFactor),
    ("POSITIONT", Usage::PositionT),
    ("COLOR", Usage::Color),
    ("FOG", Usage::Fog),
    ("DEPTH", Usage::Depth),
    ("SAMPLE", Usage::Sample),
    ("VPOS", Usage::VPos),
    ("VFACE", Usage::VFace),
    ("SV_POSITION", Usage::Position),
    ("SV_TARGET", Usage::Color),
    ("SV_DEPTH", Usage::Depth),
    ("SV_ISFRONTFACE", Usage::VFace),
];

impl Semantic {
    /// A usage with its index.
    pub const fn new(usage: Usage, index: u32) -> Self {
        Self { usage, index }
    }

    /// Letter case does not matter, and a missing index is 0.
    pub fn parse(text: &str) -> Self {
        let name = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let index = text[name.len()..].parse().unwrap_or(0);
        match SPELLINGS
            .iter()
            .find(|(spelling, _)| spelling.eq_ignore_ascii_case(name))
        {
            Some((_, usage)) => Self::new(usage.clone(), index),
            None if name.eq_ignore_ascii_case("DIFFUSE") => Self::new(Usage::Color, index),
            None if name.eq_ignore_ascii_case("SPECULAR") => {
                Self::new(Usage::Color, index.saturating_add(1))
            }
            None => Self::new(Usage::Other(name.to_ascii_uppercase().into()), index),
        }
    }
}

impl Usage {
    /// As HLSL spells it.
    pub fn name(&self) -> &str {
        match self {
            Self::Other(name) => name,
            _ => SPELLINGS
                .iter()
                .find(|(_, usage)| usage == self)
                .map_or("", |(name, _)| name),
        }
    }
}

impl fmt::Display for Semantic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.usage.name(), self.index)
    }
}
