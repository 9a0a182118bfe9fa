//! Decides whether a port's integers can be `i32`. Direct3D 9 had only floats, and some effects rely on that.

use fxport_ir::effect::{EffectData, Shader};
use fxport_ir::{BinaryOp, Expr, ExprKind, Global, Id, Math, Module, Scalar, Storage, Type, Usage};
use rustc_hash::FxHashMap;

/// Up to here a float holds every whole number.
pub(super) const LARGEST_EXACT: f64 = (1 << 24) as f64;

/// A larger factor is the mark of a hash, whose products would wrap in an `i32`.
const LARGEST_FACTOR: f64 = 4096.0;

pub(super) fn are_whole<'a>(
    effect: &EffectData,
    mut shaders: impl Iterator<Item = &'a Shader>,
) -> bool {
    let module = &effect.module;
    module
        .expressions
        .iter()
        .all(|(_, expr)| means_the_same(module, expr))
        && module
            .globals
            .iter()
            .all(|(_, global)| !has_integer_matrix(module, global.ty))
        && !shaders.any(|shader| receives_fractions(module, shader))
}

fn has_integer_matrix(module: &Module, mut ty: Type) -> bool {
    while let Type::Array(array) = ty {
        ty = module.arrays[array].element;
    }
    ty.is_matrix() && ty.holds(Scalar::is_integer)
}

fn means_the_same(module: &Module, expr: &Expr) -> bool {
    let is_below = |operand: Id<Expr>, bound: f64| {
        module
            .constant(operand)
            .is_none_or(|value| value.iter().all(|number| number.abs() <= bound))
    };
    let operands = expr.kind.operands();
    // The checker has worked out what is made of constants alone.
    if !expr.ty.holds(Scalar::is_integer)
        || operands.iter().all(|&it| module.constant(it).is_some())
    {
        return !has_integer_matrix(module, expr.ty);
    }
    let has_operation = match expr.kind {
        ExprKind::Binary(BinaryOp::Multiply, ..) => {
            operands.iter().all(|&it| is_below(it, LARGEST_FACTOR))
        }
        ExprKind::Math(math, _) => {
            matches!(
                math,
                Math::Abs | Math::Sign | Math::Min | Math::Max | Math::Clamp | Math::Dot
            )
        }
        _ => true,
    };
    has_operation
        && !expr.ty.is_matrix()
        && operands
            .iter()
            .all(|&operand| is_below(operand, LARGEST_EXACT))
}

/// An `int` that a shader receives keeps its fraction. Only the indices of bones surely have none.
fn receives_fractions(module: &Module, shader: &Shader) -> bool {
    let function = &module.functions[shader.function];
    shader
        .inputs
        .iter()
        .filter(|input| input.semantic.usage != Usage::BlendIndices)
        .any(|input| {
            let (mut start, mut is_integer) = (0, false);
            let argument = input
                .argument
                .map(|position| function.arguments[position].local);
            module.for_each_leaf(
                argument.map_or(Type::Void, |it| function.locals[it].ty),
                &mut |leaf| {
                    let end = start + module.components(leaf);
                    is_integer |= (start..end).contains(&(input.components[0] as usize))
                        && leaf.holds(Scalar::is_integer);
                    start = end;
                },
            );
            is_integer
        })
}

/// `#define SIZE 512` becomes a float if it is only ever used as one. `literals` has each such macro's value.
pub(super) fn retype_macros(
    module: &mut Module,
    literals: impl Iterator<Item = (Id<Global>, Id<Expr>)>,
) {
    let mut macros: FxHashMap<_, _> = literals
        .map(|(global, value)| (global, (value, Vec::new(), 0)))
        .collect();
    let mut is_converted = vec![false; module.expressions.len()];
    let global_of = |id: Id<Expr>| match module.expressions[id].kind {
        ExprKind::Global(global) => Some(global),
        _ => None,
    };
    for (id, expr) in module.expressions.iter() {
        if let (&ExprKind::Convert(operand), Type::FLOAT) = (&expr.kind, expr.ty)
            && let Some((_, conversions, _)) = global_of(operand).and_then(|it| macros.get_mut(&it))
        {
            conversions.push(id);
            is_converted[operand.index()] = true;
        }
    }
    for (id, _) in module
        .expressions
        .iter()
        .filter(|(id, _)| !is_converted[id.index()])
    {
        global_of(id)
            .and_then(|it| macros.get_mut(&it))
            .into_iter()
            .for_each(|(_, _, others)| *others += 1);
    }
    for (global, (value, conversions, others)) in macros {
        let is_whole = module.globals[global].ty == Type::INT;
        if is_whole && others == 0 && matches!(module.globals[global].storage, Storage::Constant(_))
        {
            (module.globals[global].ty, module.expressions[value].ty) = (Type::FLOAT, Type::FLOAT);
            conversions
                .into_iter()
                .for_each(|id| module.expressions[id].kind = ExprKind::Global(global));
        }
    }
}
