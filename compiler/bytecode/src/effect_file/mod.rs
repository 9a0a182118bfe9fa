//! An `fx_2_0` binary as plain records, with its shaders and expressions left as bytes.
//!
//! The file has three parts: a heap of types, values and names; the lists of parameters and techniques,
//! which point into the heap; and the contents of objects and of computed states.
//!
//! Invariant: a value has one item for each component of its type.

mod read;
mod write;

use std::collections::BTreeMap;

use fxport_ir::Object;
pub use read::read;
pub use write::write;

use crate::declared::Declared;
use crate::fault::Place;

/// `C` holds the bytes of a string, a shader or an expression.
pub struct EffectFile<C> {
    pub parameters: Vec<Parameter<C>>,
    pub techniques: Vec<Technique<C>>,
    /// Strings and shaders, by their number.
    pub objects: BTreeMap<u32, C>,
}

pub struct Parameter<C> {
    pub variable: Variable<C>,
    pub shared: bool,
    pub annotations: Vec<Variable<C>>,
}

pub struct Variable<C> {
    pub name: String,
    pub ty: Declared,
    pub value: Vec<Item<C>>,
}

pub enum Item<C> {
    Number(f64),
    Object(Object, u32),
    Sampler(Vec<Setting<C>>),
}

pub struct Technique<C> {
    pub name: String,
    pub annotations: Vec<Variable<C>>,
    pub passes: Vec<Pass<C>>,
}

pub struct Pass<C> {
    pub name: String,
    pub annotations: Vec<Variable<C>>,
    pub settings: Vec<Setting<C>>,
}

/// `State[index] = value;`
pub struct Setting<C> {
    /// See [`state_numbers`](crate::state_numbers).
    pub number: u32,
    pub index: u32,
    pub literal: Variable<C>,
    pub origin: Origin<C>,
    pub place: Place,
}

/// Where a state gets its value.
pub enum Origin<C> {
    Literal,
    /// A shader for the two shader states, and otherwise an expression.
    Code(C),
    /// A parameter or a part of one: `Shaders[1]`.
    Parameter(String),
    /// The element of an array that an expression picks.
    Element(String, C),
}

/// In place of a technique's number, marks a state of a sampler parameter.
const NO_TECHNIQUE: u32 = u32::MAX;

const VERSION: u32 = 0xFEFF_0901;

impl<C> Variable<C> {
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.value.iter().filter_map(|item| {
            if let Item::Number(number) = *item {
                Some(number)
            } else {
                None
            }
        })
    }
}
