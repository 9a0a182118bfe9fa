//! Reads the records of an `fx_2_0` binary.

use std::collections::BTreeMap;

use fxport_ir::{self as ir, Object};

use super::{
    EffectFile, Item, NO_TECHNIQUE, Origin, Parameter, Pass, Setting, Technique, Variable,
};
use crate::declared::{self, CLASS_OBJECT, CLASS_STRUCT, CLASS_VECTOR, Declared, Form};
use crate::fault::Result;
use crate::reader::Reader;

pub fn read(mut file: Reader) -> Result<EffectFile<Reader>> {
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
        objects: BTreeMap::default(),
    };
    let (objects, origins) = (file.word()?, file.word()?);
    effect
        .objects
        .extend(file.list(objects, |entry| Ok((entry.word()?, entry.sized()?)))?);
    file.list(origins, |entry| effect.read_origin(entry))?;
    Ok(effect)
}

fn parameter<'a>(entry: &mut Reader<'a>) -> Result<Parameter<Reader<'a>>> {
    let (variable, flags, annotations) = (variable(entry)?, entry.word()?, entry.word()?);
    Ok(Parameter {
        variable,
        shared: flags & 1 != 0,
        annotations: entry.list(annotations, self::variable)?,
    })
}

fn technique<'a>(entry: &mut Reader<'a>) -> Result<Technique<Reader<'a>>> {
    let (name, annotations, passes) = (name(entry)?, entry.word()?, entry.word()?);
    Ok(Technique {
        name,
        annotations: entry.list(annotations, variable)?,
        passes: entry.list(passes, pass)?,
    })
}

fn pass<'a>(entry: &mut Reader<'a>) -> Result<Pass<Reader<'a>>> {
    let (name, annotations, settings) = (name(entry)?, entry.word()?, entry.word()?);
    let annotations = entry.list(annotations, variable)?;
    Ok(Pass {
        name,
        annotations,
        settings: entry.list(settings, |entry| setting(entry, 0))?,
    })
}

fn setting<'a>(entry: &mut Reader<'a>, depth: usize) -> Result<Setting<Reader<'a>>> {
    let place = entry.place();
    let (number, index) = (entry.word()?, entry.word()?);
    Ok(Setting {
        number,
        index,
        literal: nested_variable(entry, depth)?,
        origin: Origin::Literal,
        place,
    })
}

fn name(entry: &mut Reader) -> Result<String> {
    entry.follow()?.sized()?.text()
}

fn variable<'a>(entry: &mut Reader<'a>) -> Result<Variable<Reader<'a>>> {
    nested_variable(entry, 0)
}

fn nested_variable<'a>(entry: &mut Reader<'a>, depth: usize) -> Result<Variable<Reader<'a>>> {
    let mut variable = declaration(&mut entry.follow()?, depth)?;
    read_value(
        &mut entry.follow()?,
        &variable.ty,
        depth,
        &mut variable.value,
    )?;
    Ok(variable)
}

/// A variable without its value. A struct's members follow it in the heap.
fn declaration<'a>(record: &mut Reader, depth: usize) -> Result<Variable<Reader<'a>>> {
    let place = record.place();
    declared::check_depth(depth, place)?;
    let (ty, class, name, semantic) =
        (record.word()?, record.word()?, name(record)?, name(record)?);
    let elements = record.word()?;
    let form = match class {
        CLASS_STRUCT => {
            let count = record.word()?;
            let member =
                |record: &mut Reader| declaration(record, depth + 1).map(|it| (it.name, it.ty));
            Form::Struct(ir::with_stack(|| record.list(count, member))?)
        }
        CLASS_OBJECT => Form::leaf(class, ty, 1, 1, place)?,
        _ => {
            let (first, second) = (record.word()?, record.word()?);
            let (rows, columns) = if class == CLASS_VECTOR {
                (second, first)
            } else {
                (first, second)
            };
            Form::leaf(class, ty, rows, columns, place)?
        }
    };
    let ty = Declared::new(form, (elements > 0).then_some(elements), place)?;
    Ok(Variable {
        name,
        ty: ty.with_semantic(semantic),
        value: Vec::new(),
    })
}

fn read_value<'a>(
    heap: &mut Reader<'a>,
    ty: &Declared,
    depth: usize,
    into: &mut Vec<Item<Reader<'a>>>,
) -> Result<()> {
    for _ in 0..ty.length() {
        match ty.form {
            Form::Numeric {
                scalar,
                rows,
                columns,
                ..
            } => {
                for _ in 0..rows * columns {
                    into.push(Item::Number(declared::number(scalar, heap.word()?)));
                }
            }
            Form::Object(Object::Sampler(_)) => {
                let count = heap.word()?;
                let settings =
                    ir::with_stack(|| heap.list(count, |entry| setting(entry, depth + 1)))?;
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

impl<'a> EffectFile<Reader<'a>> {
    /// Reads what one state is computed from, and hands it to that state.
    fn read_origin(&mut self, entry: &mut Reader<'a>) -> Result<()> {
        let place = entry.place();
        let (technique, owner, element, state) =
            (entry.word()?, entry.word()?, entry.word()?, entry.word()?);
        let (kind, mut content) = (entry.word()?, entry.sized()?);
        let origin = match kind {
            0 => Origin::Code(content),
            1 => Origin::Parameter(content.text()?),
            2 => Origin::Element(content.sized()?.text()?, content),
            _ => return Err(place.fault(format!("there is no kind {kind} of computed state"))),
        };
        let settings = if technique == NO_TECHNIQUE {
            let element = if element == u32::MAX {
                0
            } else {
                element as usize
            };
            match self
                .parameters
                .get_mut(owner as usize)
                .and_then(|it| it.variable.value.get_mut(element))
            {
                Some(Item::Sampler(settings)) => Some(settings),
                _ => None,
            }
        } else {
            let technique = self.techniques.get_mut(technique as usize);
            technique
                .and_then(|it| it.passes.get_mut(owner as usize))
                .map(|pass| &mut pass.settings)
        };
        let setting = settings.and_then(|settings| settings.get_mut(state as usize));
        setting
            .ok_or_else(|| place.fault("a value belongs to a state that does not exist"))?
            .origin = origin;
        Ok(())
    }

    /// The content of a string or a shader, unless it is `NULL`.
    pub fn object(&self, number: u32) -> Option<Reader<'a>> {
        self.objects
            .get(&number)
            .copied()
            .filter(|content| !content.rest().is_empty())
    }

    /// The code of a shader object, unless it is `NULL`.
    pub fn shader_code(&self, item: &Item<Reader>) -> Option<Reader<'a>> {
        match *item {
            Item::Object(Object::VertexShader | Object::PixelShader, number) => self.object(number),
            _ => None,
        }
    }
}
