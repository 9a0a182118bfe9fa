//! Handles to parameters and their parts, and how a value's numbers fill their rows.

use std::ops::Range;
use std::sync::Arc;

use fxport_ir::effect::{Handle, Resource, Row};
use fxport_ir::{Id, Module, Scalar, Storage, Type, effect, write_number};

use super::Effect;
use super::definition::Definition;
use crate::error::{Error, Result};
use crate::value::Value;

/// A parameter, or an element or member of one, looked up once so that setting it compares no strings.
///
/// It is quickest on the effect that gave it and on that effect's clones. On any other effect, as after a
/// reload, it stands for its path.
#[derive(Clone, Debug)]
pub struct Parameter {
    path: Arc<str>,
    place: Place,
}

/// What names a parameter: a [`Parameter`], or a path such as `"Tint"` or `"Lights[2].Colour"`.
pub trait ParameterKey: sealed::Key {}

impl<T: sealed::Key + ?Sized> ParameterKey for T {}

pub(super) mod sealed {
    pub trait Key {
        fn path(&self) -> &str;

        fn handle(&self) -> Option<&super::Parameter> {
            None
        }
    }
}

impl sealed::Key for str {
    fn path(&self) -> &str {
        self
    }
}

impl sealed::Key for String {
    fn path(&self) -> &str {
        self
    }
}

impl sealed::Key for Parameter {
    fn path(&self) -> &str {
        &self.path
    }

    #[inline]
    fn handle(&self) -> Option<&Parameter> {
        Some(self)
    }
}

impl Parameter {
    pub(super) fn new(path: &str, place: Place) -> Self {
        Self {
            path: path.into(),
            place,
        }
    }

    /// The parameter's name, followed by the indices and members that lead to this part of it.
    pub fn path(&self) -> &str {
        &self.path
    }
}

/// Where a parameter, or a part of one, lies in one definition.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    definition: u64,
    pub parameter: Id<effect::Parameter>,
    pub ty: Type,
    first_row: u32,
    rows: u32,
    /// The first of its object components, if it has any.
    pub object: Option<Handle>,
    /// Whether that is a texture or a sampler.
    pub takes_texture: bool,
    /// The rows of each element, if it is nothing but floats four to a row; otherwise 0.
    dense_rows: u8,
    /// Whether a state expression reads it, or it is `shared`.
    pub is_watched: bool,
}

impl<T> Effect<T> {
    #[inline]
    pub(super) fn place(&self, key: &(impl ParameterKey + ?Sized)) -> Result<Place> {
        match key.handle() {
            Some(handle) if handle.place.definition == self.definition.number => Ok(handle.place),
            _ => Place::find(&self.definition, key.path()),
        }
    }

    /// A texture or a sampler with its parameter, if binding to it takes no more than a copy.
    #[inline(always)]
    pub(super) fn plain_texture(
        &self,
        Parameter { place, .. }: &Parameter,
    ) -> Option<(Id<effect::Parameter>, Handle)> {
        let is_plain =
            place.definition == self.definition.number && !place.is_watched && place.takes_texture;
        Some((place.parameter, place.object.filter(|_| is_plain)?))
    }

    /// Sets a parameter if that takes no more than a copy, as nearly all calls in a frame do.
    #[inline(always)]
    pub(super) fn set_by_copy(
        &mut self,
        Parameter { place, .. }: &Parameter,
        value: &impl Value,
    ) -> bool {
        let is_set = place.definition == self.definition.number
            && !place.is_watched
            && place.copy(&mut self.rows, value);
        if is_set {
            self.assigned[place.parameter.index()] = true;
        }
        is_set
    }
}

impl Place {
    pub fn find(definition: &Definition, path: &str) -> Result<Self> {
        let (name, steps) = path.split_at(path.find(['[', '.']).unwrap_or(path.len()));
        // A compiled binary can hold names that are not identifiers.
        let whole = || {
            definition
                .names
                .get(path)
                .and_then(|&id| Self::within(definition, id, ""))
        };
        let found = definition
            .names
            .get(name)
            .and_then(|&id| Self::within(definition, id, steps));
        found.or_else(whole).ok_or_else(|| Error::UnknownParameter {
            name: path.into(),
            suggestion: advice(definition, name),
        })
    }

    /// Follows `steps`, such as `[2].Colour`, into a parameter.
    pub fn within(
        definition: &Definition,
        id: Id<effect::Parameter>,
        mut steps: &str,
    ) -> Option<Self> {
        let (module, parameter) = (
            &definition.compiled.module,
            &definition.compiled.parameters[id],
        );
        let Storage::Uniform {
            first_row, objects, ..
        } = &module.globals[parameter.global].storage
        else {
            return None;
        };
        let (mut ty, mut row, mut object) = (parameter.ty, *first_row as usize, 0);
        while !steps.is_empty() {
            let skipped;
            (ty, skipped, steps) = step(module, ty, steps)?;
            row += skipped.0;
            object += skipped.1;
        }
        let dense_rows = match leaf(module, ty).numeric() {
            Some((scalar, shape)) if scalar.is_float() && shape.columns() == 4 => {
                shape.rows() as u8
            }
            _ => 0,
        };
        let object = objects.get(object).filter(|_| module.objects(ty) > 0);
        let object = object.and_then(|&component| Handle::from_component(component));
        let resource = object.map(|handle| &definition.compiled.objects[handle.index()]);
        Some(Self {
            definition: definition.number,
            parameter: id,
            ty,
            first_row: row as u32,
            rows: module.rows(ty) as u32,
            object,
            takes_texture: matches!(resource, Some(Resource::Texture(_) | Resource::Sampler(_))),
            dense_rows,
            is_watched: parameter.shared || !definition.readers[id.index()].is_empty(),
        })
    }

    #[inline]
    pub fn rows(&self) -> Range<usize> {
        self.first_row as usize..(self.first_row + self.rows) as usize
    }

    /// Writes `value` into the parameter rows, or says that it does not fit.
    #[inline]
    pub fn write<V: Value>(
        &self,
        definition: &Definition,
        all_rows: &mut [Row],
        value: &V,
    ) -> bool {
        self.copy(all_rows, value)
            || self.write_converted(definition, &mut all_rows[self.rows()], value)
    }

    /// Writes `value` only if it has the very layout of the rows.
    #[inline(always)]
    fn copy<V: Value>(&self, all_rows: &mut [Row], value: &V) -> bool {
        let count = value.count();
        let fits = self.dense_rows > 0
            && matches!(V::COLUMNS, 0 | 4)
            && (V::ROWS == 0 || V::ROWS == usize::from(self.dense_rows))
            && count == self.rows as usize * 4;
        if fits {
            let numbers = &mut all_rows.as_flattened_mut()[self.first_row as usize * 4..][..count];
            for (index, number) in numbers.iter_mut().enumerate() {
                *number = value.number(index) as f32;
            }
        }
        fits
    }

    #[inline(never)]
    fn write_converted<V: Value>(
        &self,
        definition: &Definition,
        rows: &mut [Row],
        value: &V,
    ) -> bool {
        let (module, count) = (&definition.compiled.module, value.count());
        let formats = &definition.row_formats[self.rows()];
        if V::COLUMNS == 0 {
            let fits = self.fits_flat(module, count);
            if fits {
                write_flat(rows, formats, value);
            }
            return fits;
        }
        // As in D3DX, a larger matrix or vector gives its top left corner.
        let Some((scalar, shape)) = leaf(module, self.ty).numeric() else {
            return false;
        };
        let height = shape.rows();
        let given_height = if V::ROWS == 0 || height == 1 {
            height
        } else {
            V::ROWS
        };
        let stride = V::COLUMNS * given_height;
        let too_narrow = V::COLUMNS < shape.columns() || (shape.columns() == 1 && V::COLUMNS > 1);
        if too_narrow
            || given_height < height
            || count % stride != 0
            || count / stride * height > rows.len()
        {
            return false;
        }
        for (index, row) in rows[..count / stride * height].iter_mut().enumerate() {
            let first = index / height * stride + index % height * V::COLUMNS;
            for column in 0..shape.columns() {
                write_number(
                    row,
                    (scalar, shape.columns()),
                    column,
                    scalar.convert(value.number(first + column)),
                );
            }
        }
        true
    }

    /// Whether a flat list is the whole value, an array's leading elements, or a longer vector.
    fn fits_flat(&self, module: &Module, count: usize) -> bool {
        let numbers = |ty| module.components(ty) - module.objects(ty);
        match (self.ty, numbers(self.ty)) {
            (_, 0) => false,
            (Type::Array(_), all) => {
                count <= all && count.is_multiple_of(numbers(leaf(module, self.ty)))
            }
            (Type::Numeric(_, shape), all @ 2..) if shape.rows() == 1 => (all..=4).contains(&count),
            (_, all) => count == all,
        }
    }
}

/// The scalar type of one row, and how many of its four numbers are in use.
pub(super) type RowFormat = (Scalar, u8);

/// Fills the numbers in use, in order, for as long as `value` lasts.
pub(super) fn write_flat(rows: &mut [Row], formats: &[RowFormat], value: &impl Value) {
    let mut given = (0..value.count()).map(|index| value.number(index));
    for (row, &(scalar, columns)) in rows.iter_mut().zip(formats) {
        for column in 0..columns.into() {
            let Some(number) = given.next() else { return };
            write_number(
                row,
                (scalar, columns.into()),
                column,
                scalar.convert(number),
            );
        }
    }
}

/// Takes one `[index]` or `.member` off `steps`: its type, the rows and objects before it, and the rest.
fn step<'a>(module: &Module, ty: Type, steps: &'a str) -> Option<(Type, (usize, usize), &'a str)> {
    match ty {
        Type::Array(id) => {
            let (index, rest) = steps.strip_prefix('[')?.split_once(']')?;
            let (array, index) = (module.arrays[id], index.trim().parse::<usize>().ok()?);
            let before = || {
                (
                    index * module.rows(array.element),
                    index * module.objects(array.element),
                )
            };
            (index < array.length as usize).then(|| (array.element, before(), rest))
        }
        Type::Struct(id) => {
            let steps = steps.strip_prefix('.')?;
            let (name, rest) = steps.split_at(steps.find(['[', '.']).unwrap_or(steps.len()));
            let members = &module.structs[id].members;
            let position = members.iter().position(|member| member.name == name)?;
            let before = members[..position]
                .iter()
                .fold((0, 0), |(rows, objects), member| {
                    (
                        rows + module.rows(member.ty),
                        objects + module.objects(member.ty),
                    )
                });
            Some((members[position].ty, before, rest))
        }
        _ => None,
    }
}

/// The type inside any number of arrays.
pub(super) fn leaf(module: &Module, mut ty: Type) -> Type {
    while let Type::Array(id) = ty {
        ty = module.arrays[id].element;
    }
    ty
}

/// What to say of a path that starts with `name` and leads nowhere.
fn advice(definition: &Definition, name: &str) -> Option<String> {
    let compiled = &definition.compiled;
    match definition.names.get(name) {
        Some(&id) => Some(format!(
            "`{name}` is of type `{}`",
            compiled.module.type_name(compiled.parameters[id].ty)
        )),
        None => {
            fxport_ir::diagnostic::Report::error("")
                .suggest(name, definition.names.keys().map(|name| name.as_str()))
                .help
        }
    }
}
