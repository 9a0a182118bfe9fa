//! Finds the sampler arguments that WGSL can take as a texture and a sampler.

use fxport_ir::{Dimension, Expr, ExprKind, Function, Id, Module, Object, Type, with_stack};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct SamplerArguments(FxHashMap<(Id<Function>, usize), Option<Type>>);

impl SamplerArguments {
    /// The type of bound texture that an argument is, if all that its function does with it is read one such kind.
    pub fn read_as(&mut self, module: &Module, id: Id<Function>, position: usize) -> Option<Type> {
        if let Some(&known) = self.0.get(&(id, position)) {
            return known;
        }
        let function = &module.functions[id];
        let local = function.arguments[position].local;
        let is_it = |id: Id<Expr>| matches!(module.expressions[id].kind, ExprKind::Local(it) if it == local);
        let (mut mentions, mut reads) = (0, Vec::new());
        module.walk_block(&function.body, &mut |id, expr| match expr.kind {
            ExprKind::Sample(ref sample) if is_it(sample.sampler) && sample.texture.is_none() => {
                let dimension = if sample.dimension == Dimension::D1 {
                    Dimension::D2
                } else {
                    sample.dimension
                };
                let ty = Type::Object(Object::Bound {
                    dimension,
                    is_shadow_map: false,
                });
                reads.push((dimension != Dimension::Rect).then_some(ty));
            }
            ExprKind::Call(callee, ref operands) => {
                let positions = (0..operands.len()).filter(|&position| is_it(operands[position]));
                reads.extend(
                    positions.map(|position| with_stack(|| self.read_as(module, callee, position))),
                );
            }
            _ => mentions += usize::from(is_it(id)),
        });
        let is_only_read = mentions == reads.len() && reads.iter().all(|read| *read == reads[0]);
        *self
            .0
            .entry((id, position))
            .or_insert(reads.pop().flatten().filter(|_| is_only_read))
    }
}
