//! The operands of the naga expressions that lowering writes.

use naga::{Expression, ImageQuery, SampleLevel};

use super::Handle;

/// Visits the values that an expression computes with, which its texture and sampler are not.
#[inline]
pub(crate) fn for_each_operand(expression: &Expression, mut visit: impl FnMut(Handle)) {
    let mut all = |operands: &[Option<Handle>]| operands.iter().flatten().for_each(|&operand| visit(operand));
    match *expression {
        Expression::Compose { ref components, .. } => components.iter().for_each(|&part| all(&[Some(part)])),
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Load { pointer: only }
        | Expression::Unary { expr: only, .. }
        | Expression::Derivative { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. }
        | Expression::Bitcast { expr: only, .. }
        | Expression::ImageQuery { query: ImageQuery::Size { level: Some(only) }, .. } => all(&[Some(only)]),
        Expression::Access { base: left, index: right } | Expression::Binary { left, right, .. } => {
            all(&[Some(left), Some(right)]);
        }
        Expression::Select { condition, accept, reject } => all(&[condition, accept, reject].map(Some)),
        Expression::Math { arg, arg1, arg2, arg3, .. } => all(&[Some(arg), arg1, arg2, arg3]),
        Expression::ImageLoad { coordinate, level, .. } => all(&[Some(coordinate), level]),
        Expression::ImageSample { coordinate, offset, level, depth_ref, .. } => {
            all(&[Some(coordinate), offset, depth_ref]);
            all(&level_operands(level));
        }
        _ => {}
    }
}

pub(crate) fn level_operands(level: SampleLevel) -> [Option<Handle>; 2] {
    match level {
        SampleLevel::Auto | SampleLevel::Zero => [None; 2],
        SampleLevel::Exact(level) | SampleLevel::Bias(level) => [Some(level), None],
        SampleLevel::Gradient { x, y } => [Some(x), Some(y)],
    }
}
