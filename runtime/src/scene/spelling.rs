//! Reads a value that a scene can write in several ways.
//!
//! serde's untagged enums would lose the reason for a failure, such as a misspelt key, and its line.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Spelling<Object> {
    Text(String),
    /// A number, a boolean as 0 or 1, or a flat list of numbers.
    Numbers(Vec<f64>),
    Object(Object),
}

/// For a value that is never an object.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NoObject {}

/// The numbers, if there are exactly `N`.
pub(super) fn exactly<const N: usize>(numbers: &[f64]) -> Option<[f32; N]> {
    Some(
        <[f64; N]>::try_from(numbers)
            .ok()?
            .map(|number| number as f32),
    )
}

impl<'de, Object: Deserialize<'de>> Deserialize<'de> for Spelling<Object> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader(PhantomData))
    }
}

struct Reader<Object>(PhantomData<Object>);

impl<'de, Object: Deserialize<'de>> Visitor<'de> for Reader<Object> {
    type Value = Spelling<Object>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Spelling::Text(text.into()))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Spelling::Numbers(vec![flag.into()]))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Spelling::Numbers(vec![number as f64]))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Spelling::Numbers(vec![number as f64]))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Spelling::Numbers(vec![number]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Spelling::Numbers)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Object::deserialize(MapAccessDeserializer::new(map)).map(Spelling::Object)
    }
}
