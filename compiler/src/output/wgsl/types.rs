//! Writes types, and the structs' declarations with the attributes that reproduce their layout.

use naga::{
    AddressSpace, ArraySize, Binding, BuiltIn, Handle, ImageClass, ImageDimension, Interpolation, Sampling,
    Scalar, ScalarKind, StructMember, Type, TypeInner, VectorSize,
};

use super::Printer;

/// A type's alignment and size in WGSL.
#[derive(Clone, Copy)]
struct Layout {
    align: u32,
    size: u32,
}

const ROW: u32 = 16;

impl<'a> Printer<'a> {
    pub(super) fn structs(&mut self) {
        let shared = self.shared_types();
        let mut layouts: Vec<Layout> = Vec::with_capacity(shared.len());
        let vector = |size: VectorSize| if size == VectorSize::Bi { 8 } else { ROW };
        for (handle, ty) in self.module.types.iter() {
            layouts.push(match ty.inner {
                TypeInner::Vector { size, .. } => Layout { align: vector(size), size: 4 * size as u32 },
                TypeInner::Matrix { columns, rows, .. } => {
                    Layout { align: vector(rows), size: vector(rows) * columns as u32 }
                }
                TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
                    let Layout { align, size } = layouts[base.index()];
                    if shared[handle.index()] && size.next_multiple_of(align) != stride {
                        self.refuse(&ty.inner);
                    }
                    Layout { align, size: stride.saturating_mul(length.get()) }
                }
                TypeInner::Struct { ref members, span } => {
                    let layouts = shared[handle.index()].then_some(&layouts[..]);
                    Layout { align: self.declare_struct(handle, members, span, layouts), size: span }
                }
                _ => Layout { align: 4, size: 4 },
            });
        }
    }

    /// Which types lie in a uniform buffer. The layout of any other is nobody's business.
    fn shared_types(&self) -> Vec<bool> {
        let mut shared = vec![false; self.module.types.len()];
        let globals = self.module.global_variables.iter().map(|(_, global)| global);
        let mut pending: Vec<_> =
            globals.filter(|it| it.space == AddressSpace::Uniform).map(|it| it.ty).collect();
        while let Some(ty) = pending.pop() {
            match &self.module.types[ty].inner {
                _ if std::mem::replace(&mut shared[ty.index()], true) => {}
                TypeInner::Array { base, .. } => pending.push(*base),
                TypeInner::Struct { members, .. } => pending.extend(members.iter().map(|member| member.ty)),
                _ => {}
            }
        }
        shared
    }

    /// Gives the struct's alignment. With `layouts`, attributes put each member at its offset.
    fn declare_struct(
        &mut self,
        ty: Handle<Type>,
        members: &[StructMember],
        span: u32,
        layouts: Option<&[Layout]>,
    ) -> u32 {
        let (name, first) = self.names.types[ty.index()];
        self.put_all(["struct ", name, " {\n"]);
        let (mut end, mut widest) = (0u32, 4);
        for (index, member) in members.iter().enumerate() {
            self.put("    ");
            self.binding(member.binding.as_ref());
            if let Some(layouts) = layouts {
                let Layout { mut align, size } = layouts[member.ty.index()];
                // naga's parser overlooks the alignment that a struct gets from its members' attributes.
                let inner = &self.module.types[member.ty].inner;
                let is_nested = matches!(inner, TypeInner::Struct { .. } | TypeInner::Array { .. });
                let is_doubtful = is_nested && align == ROW && end != member.offset;
                if is_doubtful || end.next_multiple_of(align) != member.offset {
                    self.put("@align(16) ");
                    align = ROW;
                }
                widest = widest.max(align);
                end = member.offset + size;
                let (next, reached) = match members.get(index + 1) {
                    Some(next) if span.is_multiple_of(ROW) && end.next_multiple_of(ROW) == next.offset => {
                        (next.offset, next.offset)
                    }
                    Some(next) => (next.offset, end.next_multiple_of(layouts[next.ty.index()].align)),
                    None => (span, end.next_multiple_of(widest)),
                };
                if reached != next {
                    self.display(format_args!("@size({}) ", next - member.offset));
                    end = next;
                }
            }
            self.put(self.names.members[first + index]);
            self.annotation(member.ty);
            self.put(",\n");
        }
        self.put("}\n\n");
        widest
    }

    pub(super) fn binding(&mut self, binding: Option<&Binding>) {
        match binding {
            None => {}
            Some(Binding::BuiltIn(built_in)) => match built_in {
                BuiltIn::Position { invariant: true } => self.put("@builtin(position) @invariant "),
                BuiltIn::Position { invariant: false } => self.put("@builtin(position) "),
                BuiltIn::VertexIndex => self.put("@builtin(vertex_index) "),
                BuiltIn::InstanceIndex => self.put("@builtin(instance_index) "),
                BuiltIn::FrontFacing => self.put("@builtin(front_facing) "),
                BuiltIn::FragDepth => self.put("@builtin(frag_depth) "),
                other => self.refuse(other),
            },
            Some(&Binding::Location { location, interpolation, sampling, .. }) => {
                self.put("@location(");
                self.whole_number(location);
                self.put(match (interpolation, sampling == Some(Sampling::Centroid)) {
                    (Some(Interpolation::Flat), _) => ") @interpolate(flat) ",
                    (_, true) => ") @interpolate(perspective, centroid) ",
                    (_, false) => ") ",
                });
            }
        }
    }

    /// `: type`.
    pub(super) fn annotation(&mut self, ty: Handle<Type>) {
        self.put(": ");
        self.type_name(ty);
    }

    pub(super) fn type_name(&mut self, ty: Handle<Type>) {
        match &self.module.types[ty].inner {
            TypeInner::Struct { .. } => self.put(self.names.types[ty.index()].0),
            inner => self.unnamed_type(inner),
        }
    }

    pub(super) fn unnamed_type(&mut self, inner: &TypeInner) {
        let digit = naga::common::vector_size_str;
        match *inner {
            TypeInner::Scalar(Scalar::F32) => self.put("f32"),
            TypeInner::Scalar(Scalar::I32) => self.put("i32"),
            TypeInner::Scalar(Scalar::U32) => self.put("u32"),
            TypeInner::Scalar(Scalar::BOOL) => self.put("bool"),
            TypeInner::Vector { size, scalar: Scalar::F32 } => self.put_all(["vec", digit(size), "f"]),
            TypeInner::Vector { size, scalar: Scalar::I32 } => self.put_all(["vec", digit(size), "i"]),
            TypeInner::Vector { size, scalar: Scalar::U32 } => self.put_all(["vec", digit(size), "u"]),
            TypeInner::Vector { size, scalar: Scalar::BOOL } => self.put_all(["vec", digit(size), "<bool>"]),
            TypeInner::Matrix { columns, rows, scalar: Scalar::F32 } => {
                self.put_all(["mat", digit(columns), "x", digit(rows), "f"]);
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                self.put("array<");
                self.type_name(base);
                self.put(", ");
                self.whole_number(length.get());
                self.put(">");
            }
            TypeInner::Pointer { base, space: space @ (AddressSpace::Function | AddressSpace::Private) } => {
                self.put(if space == AddressSpace::Function { "ptr<function, " } else { "ptr<private, " });
                self.type_name(base);
                self.put(">");
            }
            TypeInner::Sampler { comparison } => {
                self.put(if comparison { "sampler_comparison" } else { "sampler" })
            }
            TypeInner::Image { dim, arrayed: false, class } => match (dim, class) {
                (ImageDimension::D2, FLOATS) => self.put("texture_2d<f32>"),
                (ImageDimension::D3, FLOATS) => self.put("texture_3d<f32>"),
                (ImageDimension::Cube, FLOATS) => self.put("texture_cube<f32>"),
                (ImageDimension::D2, DEPTH) => self.put("texture_depth_2d"),
                (ImageDimension::Cube, DEPTH) => self.put("texture_depth_cube"),
                _ => self.refuse(inner),
            },
            _ => self.refuse(inner),
        }
    }
}

const FLOATS: ImageClass = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
const DEPTH: ImageClass = ImageClass::Depth { multi: false };
