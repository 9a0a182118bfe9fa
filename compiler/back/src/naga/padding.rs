//! Spells out the uniform buffer's padding as members, for GLSL.
//!
//! naga's GLSL writer ignores the offsets of members, and `std140` would pack scalars that our rows keep apart.

use fxport_ir::diagnostic::Report;
use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, Expression, Function, Module, StructMember, Type, TypeInner, UniqueArena,
};

use super::Validated;

impl Validated {
    /// The same module, with every uniform at the offset where `std140` puts it.
    pub fn padded(&self) -> Result<Self, Report> {
        let mut module = self.module.clone();
        // For each type, where each of its members has moved to.
        let mut moves = vec![Vec::new(); module.types.len()];
        for (handle, ty) in self.module.types.iter() {
            if let TypeInner::Struct { ref members, span } = ty.inner {
                let padded = pad(&self.module, members, &mut moves[handle.index()]);
                if padded.len() > members.len() {
                    let inner = TypeInner::Struct {
                        members: padded,
                        span,
                    };
                    module.types.replace(
                        handle,
                        Type {
                            name: ty.name.clone(),
                            inner,
                        },
                    );
                }
            }
        }
        for (handle, function) in module.functions.iter_mut() {
            renumber(function, &self.info[handle], &module.types, &moves);
        }
        for (index, entry) in module.entry_points.iter_mut().enumerate() {
            renumber(
                &mut entry.function,
                self.info.get_entry_point(index),
                &module.types,
                &moves,
            );
        }
        super::validate(module)
    }
}

/// Fills each gap with copies of the member after it. Only a scalar or a 2-vector can fit in one.
fn pad(module: &Module, members: &[StructMember], moves: &mut Vec<u32>) -> Vec<StructMember> {
    let (mut padded, mut end) = (Vec::new(), 0_u32);
    for member in members {
        let size = module.types[member.ty].inner.size(module.to_ctx());
        if size <= 8 && member.binding.is_none() && member.offset % 16 == 0 {
            let gap = (end.next_multiple_of(size)..member.offset).step_by(size as usize);
            padded.extend(gap.map(|offset| StructMember {
                name: Some("padding".into()),
                offset,
                ..member.clone()
            }));
        }
        moves.push(padded.len() as u32);
        padded.push(member.clone());
        end = member.offset + size;
    }
    padded
}

/// Structs with gaps are only ever reached through pointers into the uniform buffer.
fn renumber(
    function: &mut Function,
    info: &FunctionInfo,
    types: &UniqueArena<Type>,
    moves: &[Vec<u32>],
) {
    for (_, expression) in function.expressions.iter_mut() {
        if let Expression::AccessIndex { base, index } = expression
            && let TypeInner::Pointer {
                base: ty,
                space: AddressSpace::Uniform,
            } = *info[*base].ty.inner_with(types)
            && let Some(&moved) = moves[ty.index()].get(*index as usize)
        {
            *index = moved;
        }
    }
}
