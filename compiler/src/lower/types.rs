//! HLSL's types as naga's, both as values and as rows of the uniform buffer.
//!
//! Objects take no room: a struct loses its object members, and a type of objects alone has no naga type.

use std::cell::Cell;
use std::num::NonZeroU32;

use naga::{TypeInner, VectorSize};

use super::term::{has_rows, lanes};
use super::{NO_SPAN, Output, TypeHandle, Unit};
use crate::ir::{Id, Scalar, Shape, Struct, Type, with_stack};

pub(super) const ROW_BYTES: u32 = 16;

/// How a value lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Layout {
    /// As WGSL lays out the value's own type.
    Natural,
    /// In uniform rows, with floats for bools.
    Rows,
    /// Likewise, where WGSL has no way to pad: one or two floats become a `vec4`.
    WideRows,
}

impl Layout {
    /// The layout of an array's elements or a matrix's rows.
    pub fn of_elements(self) -> Self {
        if self == Self::Natural { self } else { Self::WideRows }
    }

    /// The shape that holds a value of this shape in memory.
    pub fn stored(self, shape: Shape) -> Shape {
        match (self, shape) {
            (Self::Rows | Self::WideRows, Shape::Matrix(rows @ 2.., ..=2)) => Shape::Matrix(rows, 4),
            (Self::WideRows, _) if shape.components() <= 2 => Shape::Vector(4),
            _ => shape,
        }
    }
}

/// Saves hashing the commonest types. Indexed by boolness, vectors and lanes.
#[derive(Default)]
pub(super) struct NumericTypes([[[Cell<Option<TypeHandle>>; 4]; 4]; 2]);

pub(super) fn vector_size(width: usize) -> VectorSize {
    match width {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        _ => VectorSize::Quad,
    }
}

pub(super) fn vector_inner(scalar: naga::Scalar, width: usize) -> TypeInner {
    if width == 1 {
        TypeInner::Scalar(scalar)
    } else {
        TypeInner::Vector { size: vector_size(width), scalar }
    }
}

impl Output<'_> {
    pub fn add_type(&self, name: Option<String>, inner: TypeInner) -> TypeHandle {
        self.module.borrow_mut().types.insert(naga::Type { name, inner }, NO_SPAN)
    }

    pub fn vector_type(&self, scalar: naga::Scalar, width: usize) -> TypeHandle {
        self.add_type(None, vector_inner(scalar, width))
    }

    pub(super) fn numeric_type(&self, scalar: Scalar, shape: Shape) -> TypeHandle {
        let (is_bool, width) = (scalar == Scalar::Bool, lanes(shape));
        let count = shape.components() / width;
        let cached = &self.numeric_types.0[usize::from(is_bool)][count - 1][width - 1];
        let handle = cached.get().unwrap_or_else(|| match (has_rows(shape), is_bool) {
            (false, false) => self.vector_type(naga::Scalar::F32, width),
            (false, true) => self.vector_type(naga::Scalar::BOOL, width),
            (true, false) => {
                let (columns, rows) = (vector_size(count), vector_size(width));
                self.add_type(None, TypeInner::Matrix { columns, rows, scalar: naga::Scalar::F32 })
            }
            // WGSL has no matrices of bools.
            (true, true) => self.array_type(self.vector_type(naga::Scalar::BOOL, width), count as u32),
        });
        cached.set(Some(handle));
        handle
    }

    fn array_type(&self, base: TypeHandle, length: u32) -> TypeHandle {
        let (size, alignment) = self.size_and_alignment(base);
        let length = naga::ArraySize::Constant(NonZeroU32::new(length).unwrap_or(NonZeroU32::MIN));
        self.add_type(None, TypeInner::Array { base, size: length, stride: size.next_multiple_of(alignment) })
    }

    /// Adds a struct whose members lie as close as WGSL allows, each aligned to at least `least_alignment`.
    pub fn struct_type(
        &self,
        name: String,
        mut members: Vec<naga::StructMember>,
        least_alignment: u32,
    ) -> TypeHandle {
        let (mut end, mut widest) = (0_u32, least_alignment);
        for member in &mut members {
            let (size, alignment) = self.size_and_alignment(member.ty);
            member.offset = end.next_multiple_of(alignment.max(least_alignment));
            (end, widest) = (member.offset + size, widest.max(alignment));
        }
        self.add_type(Some(name), TypeInner::Struct { members, span: end.next_multiple_of(widest) })
    }

    fn size_and_alignment(&self, ty: TypeHandle) -> (u32, u32) {
        let module = self.module.borrow();
        (module.types[ty].inner.size(module.to_ctx()), alignment(&module, ty))
    }
}

fn alignment(module: &naga::Module, ty: TypeHandle) -> u32 {
    match module.types[ty].inner {
        TypeInner::Vector { size, scalar } | TypeInner::Matrix { rows: size, scalar, .. } => {
            u32::from(size).next_power_of_two() * u32::from(scalar.width)
        }
        TypeInner::Scalar(scalar) => scalar.width.into(),
        TypeInner::Array { base, .. } => alignment(module, base),
        TypeInner::Struct { ref members, .. } => {
            members.iter().map(|member| alignment(module, member.ty)).max().unwrap_or(1)
        }
        _ => 1,
    }
}

impl Unit<'_> {
    pub(super) fn has_numbers(&self, ty: Type) -> bool {
        matches!(ty, Type::Numeric(..)) || self.effect.module.rows(ty) > 0
    }

    /// The naga type of a value that has numbers.
    pub(super) fn value_type(&self, ty: Type) -> TypeHandle {
        self.stored_type(ty, Layout::Natural)
    }

    pub(super) fn stored_type(&self, ty: Type, layout: Layout) -> TypeHandle {
        if let Type::Numeric(scalar, shape) = ty {
            let scalar = if layout == Layout::Natural { scalar } else { Scalar::Float };
            return self.output.numeric_type(scalar, layout.stored(shape));
        }
        if let Some(&known) = self.types.borrow().get(&(ty, layout)) {
            return known;
        }
        let handle = with_stack(|| match ty {
            Type::Array(id) => {
                let array = self.effect.module.arrays[id];
                self.output.array_type(self.stored_type(array.element, layout.of_elements()), array.length)
            }
            Type::Struct(id) => self.struct_type(id, layout),
            _ => unreachable!("only types with numbers are lowered"),
        });
        self.types.borrow_mut().insert((ty, layout), handle);
        handle
    }

    fn struct_type(&self, id: Id<Struct>, layout: Layout) -> TypeHandle {
        let source = &self.effect.module.structs[id];
        let members = source.members.iter().filter(|member| self.has_numbers(member.ty)).map(|member| {
            let ty = self.stored_type(member.ty, self.member_layout(layout));
            naga::StructMember { name: Some(member.name.clone()), ty, binding: None, offset: 0 }
        });
        let name = if source.name.is_empty() { "Anonymous" } else { &source.name };
        if layout == Layout::Natural || self.lies_in_rows(Type::Struct(id)) {
            self.output.struct_type(name.into(), members.collect(), 1)
        } else {
            self.output.struct_type(format!("{name}Rows"), members.collect(), ROW_BYTES)
        }
    }

    /// The layout of a struct's members.
    pub(super) fn member_layout(&self, layout: Layout) -> Layout {
        if layout == Layout::Natural { layout } else { Layout::Rows }
    }

    /// Whether a type's natural layout is also its layout in rows.
    pub(super) fn lies_in_rows(&self, ty: Type) -> bool {
        let module = &self.effect.module;
        match ty {
            Type::Numeric(scalar, shape) => scalar != Scalar::Bool && shape.columns() >= 3,
            Type::Array(id) => self.lies_in_rows(module.arrays[id].element),
            Type::Struct(id) => module.structs[id].members.iter().all(|member| self.lies_in_rows(member.ty)),
            _ => true,
        }
    }

    /// One member, element or row of a type.
    pub(super) fn part(&self, ty: Type, index: usize) -> Part {
        let module = &self.effect.module;
        match ty {
            Type::Struct(id) => {
                let members = &module.structs[id].members;
                let field = members[..index].iter().filter(|member| self.has_numbers(member.ty)).count();
                Part { ty: members[index].ty, field: field as u32 }
            }
            Type::Array(id) => Part { ty: module.arrays[id].element, field: index as u32 },
            Type::Numeric(scalar, Shape::Matrix(_, columns)) => {
                Part { ty: Type::vector(scalar, columns), field: index as u32 }
            }
            Type::Numeric(scalar, _) => Part { ty: Type::scalar(scalar), field: index as u32 },
            _ => Part { ty, field: 0 },
        }
    }

    /// How many members, elements, rows or components a type has.
    pub(super) fn parts(&self, ty: Type) -> usize {
        match ty {
            Type::Struct(id) => self.effect.module.structs[id].members.len(),
            Type::Array(id) => self.effect.module.arrays[id].length as usize,
            Type::Numeric(_, Shape::Matrix(count, _) | Shape::Vector(count)) => count.into(),
            _ => 1,
        }
    }

    /// Where a part starts and how long it is, by some measure of types.
    pub(super) fn extent(&self, ty: Type, index: usize, measure: impl Fn(Type) -> usize) -> (usize, usize) {
        if let Type::Struct(id) = ty {
            let members = &self.effect.module.structs[id].members;
            return (
                members[..index].iter().map(|member| measure(member.ty)).sum(),
                measure(members[index].ty),
            );
        }
        let size = measure(self.part(ty, index).ty);
        (size * index, size)
    }
}

pub(super) struct Part {
    pub ty: Type,
    /// Its index in the naga type.
    pub field: u32,
}
