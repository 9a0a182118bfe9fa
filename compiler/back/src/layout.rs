//! Where WGSL puts values in memory.

use fxport_ir::{Id, Module, Scalar, Shape, Struct, Type};
use fxport_opt::Buffer;
use rustc_hash::FxHashMap;

const ROW_BYTES: u32 = 16;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub size: u32,
    pub alignment: u32,
}

impl Layout {
    /// The distance between the elements of an array.
    pub fn stride(self) -> u32 {
        self.size.next_multiple_of(self.alignment)
    }
}

pub(super) struct Layouts<'a> {
    module: &'a Module,
    structs: FxHashMap<Id<Struct>, Layout>,
}

impl<'a> Layouts<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self {
            module,
            structs: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, ty: Type) -> Layout {
        match ty {
            Type::Numeric(scalar, shape @ (Shape::Scalar | Shape::Vector(_))) => {
                // naga gives a `bool` one byte. It is never in a buffer.
                let size = shape.columns() as u32 * if scalar == Scalar::Bool { 1 } else { 4 };
                Layout {
                    size,
                    alignment: size.next_power_of_two(),
                }
            }
            Type::Numeric(..) | Type::Array(_) => {
                let element = self.of(self.module.part(ty, 0));
                Layout {
                    size: element.stride() * self.module.parts(ty) as u32,
                    ..element
                }
            }
            Type::Struct(id) => self
                .structs
                .get(&id)
                .copied()
                .unwrap_or_else(|| self.members(id).1),
            _ => Layout {
                size: 0,
                alignment: 1,
            },
        }
    }

    /// Gives the members of a buffer the offsets that they have in a plain struct.
    pub fn pack(&mut self, buffer: &mut Buffer) {
        for (global, offset) in &mut buffer.members {
            let own = self.of(self.module.globals[*global].ty);
            *offset = buffer.size.next_multiple_of(own.alignment);
            buffer.size = *offset + own.size;
        }
    }

    /// The offset of each member, and the layout of the whole.
    pub fn members(&mut self, id: Id<Struct>) -> (Vec<u32>, Layout) {
        let source = &self.module.structs[id];
        let least = if source.in_rows { ROW_BYTES } else { 1 };
        // WGSL has no empty struct, so one gets a float.
        let mut whole = Layout {
            size: 0,
            alignment: if source.members.is_empty() { 4 } else { least },
        };
        let offsets = source.members.iter().map(|member| {
            let own = self.of(member.ty);
            let offset = whole.size.next_multiple_of(own.alignment.max(least));
            whole = Layout {
                size: offset + own.size,
                alignment: whole.alignment.max(own.alignment),
            };
            offset
        });
        let offsets = offsets.collect();
        whole.size = whole.stride().max(whole.alignment);
        self.structs.insert(id, whole);
        (offsets, whole)
    }
}
