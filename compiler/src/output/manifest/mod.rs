//! The records of `manifest.json`. Their doc comments are the descriptions in its JSON Schema and TypeScript types.

mod draw;
mod parameter;
mod program;
#[cfg(feature = "schema")]
mod schema;

use fxport_ir::effect::{EffectData, Row};
use fxport_opt::Bindings;
use serde::{Serialize, Serializer};

pub(super) use self::draw::Draw;
use self::parameter::Parameter;
use self::program::Interface;
pub(crate) use self::program::state_name;
use super::OutputFile;
use super::alternatives::Choice;
use super::programs::Program;

/// Rises only when a reader of the previous version would go wrong. New keys do not count.
const VERSION: u32 = 1;

const ROW_BYTES: usize = size_of::<Row>();

/// How to draw with a converted effect. Later releases may add keys without raising the version.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Manifest<'a> {
    #[cfg_attr(feature = "schema", schemars(extend("enum" = [VERSION])))]
    version: u32,
    parameters: Vec<Parameter<'a>>,
    programs: Vec<Interface<'a>>,
    techniques: Vec<Technique<'a>>,
}

/// A technique, whose passes draw in order.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Technique<'a> {
    pub name: &'a str,
    pub passes: Vec<Pass<'a>>,
}

/// A pass of a technique.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(super) struct Pass<'a> {
    pub name: &'a str,
    /// The parameters that its states are computed from. `draw` holds for their defaults.
    pub depends_on: Vec<&'a str>,
    pub draw: Draw<'a>,
    /// The other shaders that the pass can pick from arrays.
    pub alternatives: Vec<Alternative<'a>>,
}

/// Another shader that a pass can pick from an array.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Alternative<'a> {
    /// The settings of parameters known to pick it.
    when: Vec<Object<&'a str, u32>>,
    draw: Draw<'a>,
}

/// A JSON object whose keys keep this order.
struct Object<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// The first `columns` numbers of each row, as one list.
struct Numbers<R> {
    rows: R,
    columns: usize,
}

impl<R: AsRef<[Row]>> Serialize for Numbers<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            self.rows
                .as_ref()
                .iter()
                .flat_map(|row| &row[..self.columns])
                .copied()
                .map(finite),
        )
    }
}

/// JSON has neither infinities nor NaN.
pub(crate) fn finite(number: f32) -> f32 {
    if number.is_nan() {
        0.0
    } else {
        number.clamp(f32::MIN, f32::MAX)
    }
}

impl<'a> Manifest<'a> {
    pub fn new(
        effect: &'a EffectData,
        programs: &'a [Program],
        files: &'a [OutputFile],
        bindings: Bindings,
        techniques: Vec<Technique<'a>>,
    ) -> Self {
        Self {
            version: VERSION,
            parameters: Parameter::read_by(effect, programs),
            programs: programs
                .iter()
                .map(|program| Interface::new(effect, program, files, bindings))
                .collect(),
            techniques,
        }
    }
}

impl<'a> Alternative<'a> {
    pub fn new(effect: &'a EffectData, choice: &Choice, draw: Draw<'a>) -> Self {
        let named = |&(parameter, value)| (effect.parameters[parameter].name.as_str(), value);
        Self {
            when: choice
                .settings
                .iter()
                .map(|setting| Object(setting.iter().map(named).collect()))
                .collect(),
            draw,
        }
    }
}
