//! Reads an `fx_2_0` binary into plain records, leaving its shaders and expressions undecoded.
//!
//! The file has three parts: a heap of types, values and names; the lists of parameters and techniques,
//! which point into the heap; and the contents of objects and of computed states.
//!
//! Invariant: a value has one item for each component of its type.

use fxport_ir::{self as ir, Object};
use rustc_hash::FxHashMap;

use super::declared;
use super::declared::{CLASS_OBJECT, CLASS_STRUCT, CLASS_VECTOR, Declared, Form};
use super::fault::{Place, Result};
use super::reader::Reader;

pub(super) struct EffectFile<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub techniques: Vec<Technique<'a>>,
    /// Strings and shaders, by their number.
    pub objects: FxHashMap<u32, Reader<'a>>,
}

pub(super) struct Parameter<'a> {
    pub variable: Variable<'a>,
    pub shared: bool,
    pub annotations: Vec<Variable<'a>>,
}

pub(super) struct Variable<'a> {
    pub name: String,
    pub semantic: String,
    pub ty: Declared,
    pub value: Vec<Item<'a>>,
}

pub(super) enum Item<'a> {
    Number(f64),
    Object(Object, u32),
    Sampler(Vec<Setting<'a>>),
}

pub(super) struct Technique<'a> {
    pub name: String,
    pub annotations: Vec<Variable<'a>>,
    pub passes: Vec<Pass<'a>>,
}

pub(super) struct Pass<'a> {
    pub name: String,
    pub annotations: Vec<Variable<'a>>,
    pub settings: Vec<Setting<'a>>,
}

/// `State[index] = value;`
pub(super) struct Setting<'a> {
    /// See [`state_numbers`](super::state_numbers).
    pub number: u32,
    pub index: u32,
    pub literal: Variable<'a>,
    pub origin: Origin<'a>,
    pub place: Place,
}

/// Where a state gets its value.
pub(super) enum Origin<'a> {
    Literal,
    /// A shader for the two shader states, and otherwise an expression.
    Code(Reader<'a>),
    /// A parameter or a part of one: `Shaders[1]`.
    Parameter(String),
    /// The element of an array that an expression picks.
    Element(String, Reader<'a>),
}

/// In place of a technique's number, marks a state of a sampler parameter.
const NO_TECHNIQUE: u32 = u32::MAX;

pub(super) fn read(mut file: Reader) -> Result<EffectFile> {
    let _version = file.word()?;
    let place = file.place();
    let lists = file.word()?;
    // Every offset counts from the start of the heap.
    let mut file = file.rebased().jump(lists, place)?;
    let (parameters, techniques, _handles, _objects) =
        (file.word()?, file.word()?, file.word()?, file.word()?);
    let mut effect = EffectFile {
        parameters: file.list(parameters, parameter)?,
        techniques: file.list(techniques, technique)?,
        objects: FxHashMap::default(),
    };
    let (objects, origins) = (file.word()?, file.word()?);
    effect.objects.extend(file.list(objects, |entry| Ok((entry.word()?, entry.sized()?)))?);
    file.list(origins, |entry| effect.read_origin(entry))?;
    Ok(effect)
}

fn parameter<'a>(entry: &mut Reader<'a>) -> Result<Parameter<'a>> {
    let (variable, flags, annotations) = (variable(entry)?, entry.word()?, entry.word()?);
    Ok(Parameter { variable, shared: flags & 1 != 0, annotations: entry.list(annotations, self::variable)? })
}

fn technique<'a>(entry: &mut Reader<'a>) -> Result<Technique<'a>> {
    let (name, annotations, passes) = (name(entry)?, entry.word()?, entry.word()?);
    Ok(Technique { name, annotations: entry.list(annotations, variable)?, passes: entry.list(passes, pass)? })
}

fn pass<'a>(entry: &mut Reader<'a>) -> Result<Pass<'a>> {
    let (name, annotations, settings) = (name(entry)?, entry.word()?, entry.word()?);
    let annotations = entry.list(annotations, variable)?;
    Ok(Pass { name, annotations, settings: entry.list(settings, |entry| setting(entry, 0))? })
}

fn setting<'a>(entry: &mut Reader<'a>, depth: usize) -> Result<Setting<'a>> {
    let place = entry.place();
    let (number, index) = (entry.word()?, entry.word()?);
    Ok(Setting { number, index, literal: nested_variable(entry, depth)?, origin: Origin::Literal, place })
}

fn name(entry: &mut Reader) -> Result<String> {
    entry.follow()?.sized()?.text()
}

fn variable<'a>(entry: &mut Reader<'a>) -> Result<Variable<'a>> {
    nested_variable(entry, 0)
}

fn nested_variable<'a>(entry: &mut Reader<'a>, depth: usize) -> Result<Variable<'a>> {
    let mut variable = declaration(&mut entry.follow()?, depth)?;
    read_value(&mut entry.follow()?, &variable.ty, depth, &mut variable.value)?;
    Ok(variable)
}

/// A variable without its value. A struct's members follow it in the heap.
fn declaration<'a>(record: &mut Reader, depth: usize) -> Result<Variable<'a>> {
    let place = record.place();
    declared::check_depth(depth, place)?;
    let (ty, class, name, semantic) = (record.word()?, record.word()?, name(record)?, name(record)?);
    let elements = record.word()?;
    let form = match class {
        CLASS_STRUCT => {
            let count = record.word()?;
            let member = |record: &mut Reader| declaration(record, depth + 1).map(|it| (it.name, it.ty));
            Form::Struct(ir::with_stack(|| record.list(count, member))?)
        }
        CLASS_OBJECT => Form::leaf(class, ty, 1, 1, place)?,
        _ => {
            let (first, second) = (record.word()?, record.word()?);
            let (rows, columns) = if class == CLASS_VECTOR { (second, first) } else { (first, second) };
            Form::leaf(class, ty, rows, columns, place)?
        }
    };
    let ty = Declared::new(form, (elements > 0).then_some(elements), place)?;
    Ok(Variable { name, semantic, ty, value: Vec::new() })
}

fn read_value<'a>(
    heap: &mut Reader<'a>,
    ty: &Declared,
    depth: usize,
    into: &mut Vec<Item<'a>>,
) -> Result<()> {
    for _ in 0..ty.length() {
        match ty.form {
            Form::Numeric { scalar, rows, columns, .. } => {
                for _ in 0..rows * columns {
                    into.push(Item::Number(declared::number(scalar, heap.word()?)));
                }
            }
            Form::Object(Object::Sampler(_)) => {
                let count = heap.word()?;
                let settings = ir::with_stack(|| heap.list(count, |entry| setting(entry, depth + 1)))?;
                into.push(Item::Sampler(settings));
            }
            Form::Object(object) => into.push(Item::Object(object, heap.word()?)),
            Form::Struct(ref members) => {
                heap.spend(1)?;
                for (_, member) in members {
                    ir::with_stack(|| read_value(heap, member, depth + 1, into))?;
                }
            }
        }
    }
    Ok(())
}

impl<'a> EffectFile<'a> {
    /// Reads what one state is computed from, and hands it to that state.
    fn read_origin(&mut self, entry: &mut Reader<'a>) -> Result<()> {
        let place = entry.place();
        let (technique, owner, element, state) = (entry.word()?, entry.word()?, entry.word()?, entry.word()?);
        let (kind, mut content) = (entry.word()?, entry.sized()?);
        let origin = match kind {
            0 => Origin::Code(content),
            1 => Origin::Parameter(content.text()?),
            2 => Origin::Element(content.sized()?.text()?, content),
            _ => return Err(place.fault(format!("there is no kind {kind} of computed state"))),
        };
        let settings = if technique == NO_TECHNIQUE {
            let element = if element == u32::MAX { 0 } else { element as usize };
            match self.parameters.get_mut(owner as usize).and_then(|it| it.variable.value.get_mut(element)) {
                Some(Item::Sampler(settings)) => Some(settings),
                _ => None,
            }
        } else {
            let technique = self.techniques.get_mut(technique as usize);
            technique.and_then(|it| it.passes.get_mut(owner as usize)).map(|pass| &mut pass.settings)
        };
        let setting = settings.and_then(|settings| settings.get_mut(state as usize));
        setting.ok_or_else(|| place.fault("a value belongs to a state that does not exist"))?.origin = origin;
        Ok(())
    }

    /// The content of a string or a shader, unless it is `NULL`.
    pub fn object(&self, number: u32) -> Option<Reader<'a>> {
        self.objects.get(&number).copied().filter(|content| !content.rest().is_empty())
    }
}

impl Variable<'_> {
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.value
            .iter()
            .filter_map(|item| if let Item::Number(number) = *item { Some(number) } else { None })
    }
}
