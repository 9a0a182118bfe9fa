//! Types, constants and bindings as naga has them.

use std::num::NonZeroU32;

use fxport_ir::{self as ir, Dimension, Interpolation, Io, Module, Object, Scalar, Shape, Type};
use naga::{
    Binding, BuiltIn, Expression, Handle, ImageClass, ImageDimension, Literal, TypeInner,
    UniqueArena, VectorSize,
};
use rustc_hash::FxHashMap;

use super::NO_SPAN;
use crate::layout::Layouts;

pub(super) struct Types<'a> {
    source: &'a Module,
    layouts: Layouts<'a>,
    known: FxHashMap<Type, Handle<naga::Type>>,
}

impl<'a> Types<'a> {
    pub fn new(source: &'a Module) -> Self {
        Self {
            source,
            layouts: Layouts::new(source),
            known: FxHashMap::with_capacity_and_hasher(16, Default::default()),
        }
    }

    pub fn of(&mut self, arena: &mut UniqueArena<naga::Type>, ty: Type) -> Handle<naga::Type> {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let (mut name, source) = (None, self.source);
        let inner = match ty {
            Type::Numeric(it, Shape::Scalar) => TypeInner::Scalar(scalar(it)),
            Type::Numeric(it, Shape::Vector(size)) => TypeInner::Vector {
                size: vector_size(size.into()),
                scalar: scalar(it),
            },
            Type::Numeric(Scalar::Float, Shape::Matrix(rows, columns)) => TypeInner::Matrix {
                columns: vector_size(rows.into()),
                rows: vector_size(columns.into()),
                scalar: naga::Scalar::F32,
            },
            Type::Struct(id) => {
                let (offsets, layout) = self.layouts.members(id);
                let members =
                    source.structs[id]
                        .members
                        .iter()
                        .zip(offsets)
                        .map(|(member, offset)| naga::StructMember {
                            name: Some(member.name.as_str().into()),
                            ty: self.of(arena, member.ty),
                            binding: binding(&member.binding, member.ty, true),
                            offset,
                        });
                let mut members: Vec<_> = members.collect();
                if members.is_empty() {
                    members.push(naga::StructMember {
                        name: Some("unused".into()),
                        ty: self.of(arena, Type::FLOAT),
                        binding: None,
                        offset: 0,
                    });
                }
                name = Some(source.structs[id].name.as_str().into());
                TypeInner::Struct {
                    members,
                    span: layout.size,
                }
            }
            // WGSL has no matrices of bools, so those are arrays too.
            _ => {
                let (element, length) =
                    (source.part(ty, 0), NonZeroU32::new(source.parts(ty) as u32));
                let size = naga::ArraySize::Constant(length.unwrap_or(NonZeroU32::MIN));
                TypeInner::Array {
                    base: self.of(arena, element),
                    size,
                    stride: self.layouts.of(element).stride(),
                }
            }
        };
        let handle = arena.insert(naga::Type { name, inner }, NO_SPAN);
        self.known.insert(ty, handle);
        handle
    }

    pub fn literal(
        &mut self,
        arena: &mut UniqueArena<naga::Type>,
        ty: Type,
        value: &[f64],
        add: &mut impl FnMut(Expression) -> Handle<Expression>,
    ) -> Handle<Expression> {
        let expression = match ty {
            Type::Numeric(scalar, Shape::Scalar) => Expression::Literal(match scalar {
                Scalar::Bool => Literal::Bool(value[0] != 0.0),
                Scalar::Int => Literal::I32(value[0] as i64 as i32),
                Scalar::Uint => Literal::U32(value[0] as i64 as u32),
                _ => Literal::F32(crate::finite(value[0])),
            }),
            _ if value.iter().all(|&number| number == 0.0) => {
                Expression::ZeroValue(self.of(arena, ty))
            }
            _ => {
                let (source, mut rest) = (self.source, value);
                let components = (0..source.parts(ty)).map(|index| {
                    let part = source.part(ty, index);
                    self.literal(
                        arena,
                        part,
                        rest.split_off(..source.components(part))
                            .unwrap_or_default(),
                        add,
                    )
                });
                Expression::Compose {
                    components: components.collect(),
                    ty: self.of(arena, ty),
                }
            }
        };
        add(expression)
    }
}

pub(super) fn scalar(scalar: Scalar) -> naga::Scalar {
    match scalar {
        Scalar::Bool => naga::Scalar::BOOL,
        Scalar::Int => naga::Scalar::I32,
        Scalar::Uint => naga::Scalar::U32,
        _ => naga::Scalar::F32,
    }
}

pub(super) fn vector_size(width: usize) -> VectorSize {
    match width {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        _ => VectorSize::Quad,
    }
}

/// The types of a bound texture and of its sampler.
pub(super) fn texture(ty: Type) -> [TypeInner; 2] {
    let Type::Object(Object::Bound {
        dimension,
        is_shadow_map,
    }) = ty
    else {
        unreachable!("a texture is bound")
    };
    let dim = match dimension {
        Dimension::D3 => ImageDimension::D3,
        Dimension::Cube => ImageDimension::Cube,
        _ => ImageDimension::D2,
    };
    let class = if is_shadow_map {
        ImageClass::Depth { multi: false }
    } else {
        ImageClass::Sampled {
            kind: naga::ScalarKind::Float,
            multi: false,
        }
    };
    [
        TypeInner::Image {
            dim,
            arrayed: false,
            class,
        },
        TypeInner::Sampler {
            comparison: is_shadow_map,
        },
    ]
}

pub(super) fn binding(binding: &ir::Binding, ty: Type, is_output: bool) -> Option<Binding> {
    Some(Binding::BuiltIn(match binding.io? {
        // Passes that draw the same geometry again rely on getting the same depths.
        Io::Position => BuiltIn::Position {
            invariant: is_output,
        },
        Io::VertexIndex => BuiltIn::VertexIndex,
        Io::FrontFacing => BuiltIn::FrontFacing,
        Io::Depth => BuiltIn::FragDepth,
        Io::Location(location) => {
            let (interpolation, sampling) = match binding.interpolation {
                _ if !ty.holds(Scalar::is_float) => (None, None),
                Interpolation::Perspective => (Some(naga::Interpolation::Perspective), None),
                Interpolation::Centroid => (
                    Some(naga::Interpolation::Perspective),
                    Some(naga::Sampling::Centroid),
                ),
                Interpolation::Flat => (Some(naga::Interpolation::Flat), None),
            };
            return Some(Binding::Location {
                location,
                interpolation,
                sampling,
                blend_src: None,
                per_primitive: false,
            });
        }
    }))
}
