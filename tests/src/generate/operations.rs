//! The operators and intrinsics that programs use, as templates by the kind of their result.
//!
//! A capital stands for an operand of the result's shape, and a small letter for a scalar:
//!
//! | Letter | Operand |
//! |---|---|
//! | `S` | of the result's kind |
//! | `B`, `I`, `E`, `R` | bool, int, exact or rough |
//! | `A` | of any kind but rough |
//! | `W` | of the result's kind or a weaker one, in any shape that meets the result's |
//! | `F` | a small factor: products of two variables would soon outgrow a float |
//! | `P` | a power of two, by which fxc's reciprocals divide exactly |
//! | `V`, `U` | a vector of the result's kind, and a small one of the same size |
//! | `C` | bools of any shape |
//! | `M` | a square matrix of small numbers |

use super::types::{Kind, Shape};

#[rustfmt::skip]
const BOOL: &[&str] = &[
    "($A < $A)", "($A <= $a)", "($a > $A)", "($A >= $A)", "($A == $A)", "($A != $A)", "($E < $E)", "($I > $I)",
    "(!$A)", "($A && $A)", "($A || $a)", "($B && $B)", "($A ? $B : $B)",
];

#[rustfmt::skip]
const NUMBER: &[&str] = &[
    "($S + $W)", "($W + $S)", "($S - $W)", "($W - $S)", "($S * $F)", "($f * $S)", "(-$S)", "(+$S)", "abs($S)",
    "min($S, $W)", "max($W, $S)", "clamp($S, -1, 2)", "clamp($S, $S, $s)", "($A ? $S : $S)", "($b ? $S : $s)",
    "($B ? $s : $S)",
];

#[rustfmt::skip]
const INT: &[&str] = &[
    "($I / $P)", "($I % $P)", "($I / 3)", "sign($E)", "sign($I)", "($B + $B)", "(-$B)", "($I * $B)",
];

#[rustfmt::skip]
const EXACT: &[&str] = &[
    "($E / $P)", "($E % $P)", "fmod($E, $P)", "floor($E)", "ceil($E)", "round($E)", "trunc($E)", "frac($E)",
    "saturate($E)", "step($E, $W)", "lerp($E, $E, $F)", "lerp($E, $E, $f)", "($I * 0.5)", "($I / 2.0)",
    "mad($E, $F, $E)",
];

/// Each keeps its operands where the function is smooth and its slope is modest. The edges of
/// `smoothstep` rise, since fxc folds falling ones to a value that its own shader code would not give.
#[rustfmt::skip]
const ROUGH: &[&str] = &[
    "($R * $R)", "($R / (abs($R) + 1))", "($E / 3)", "sin($R)", "cos($R)", "tan(clamp($R, -1, 1))",
    "asin(clamp($R, -0.9, 0.9))", "acos(clamp($R, -0.9, 0.9))", "atan($R)", "atan2($E + 0.1, $E + 0.1)",
    "sinh(clamp($R, -2, 2))", "cosh(clamp($R, -2, 2))", "tanh(clamp($R, -4, 4))", "exp(min($R, 2))",
    "exp2(min($R, 3))", "log(abs($R) + 0.5)", "log2(abs($R) + 0.5)", "log10(abs($R) + 0.5)", "sqrt(abs($E))",
    "rsqrt(abs($R) + 0.5)", "pow(abs($R) + 0.5, clamp($R, -1, 2))", "pow($R, 2)", "pow(clamp($R, -2, 2), 3)",
    "radians($R)", "degrees($R / 64)", "saturate($R)", "lerp($R, $R, $r)", "smoothstep(-1, 2, $R)",
    "smoothstep(-1 - abs($R), 0.5, $R)", "ldexp($R, clamp($R, -2, 2))",
];

const SCALAR_BOOL: &[&str] = &["any($C)", "all($C)", "any($a)"];
const SCALAR_NUMBER: &[&str] = &["dot($V, $U)", "mul($U, $V)"];
const SCALAR_EXACT: &[&str] = &["determinant($M)"];
const SCALAR_ROUGH: &[&str] = &["length($V)", "distance($V, $V)"];
const VECTOR_EXACT: &[&str] = &["reflect($E, $F)", "faceforward($E, $E, $F)", "mul($f, $E)"];
const VECTOR_ROUGH: &[&str] = &[
    "normalize($E + 0.1)",
    "refract(normalize($E + 0.1), normalize($E + 0.1), 0.7)",
];
const THREE_FLOATS: &[&str] = &["cross($S, $F)"];
const FOUR_ROUGH: &[&str] = &["lit($e, saturate($e), abs($f) + 0.5)", "dst($R, $R)"];

/// Every template that gives this type.
pub(super) fn templates(kind: Kind, shape: Shape) -> Vec<&'static str> {
    let (is_scalar, is_vector) = (shape == Shape::Scalar, matches!(shape, Shape::Vector(2..)));
    let groups = [
        (BOOL, kind == Kind::Bool),
        (NUMBER, kind != Kind::Bool),
        (INT, kind == Kind::Int),
        (EXACT, kind == Kind::Exact),
        (ROUGH, kind == Kind::Rough),
        (SCALAR_BOOL, is_scalar && kind == Kind::Bool),
        (SCALAR_NUMBER, is_scalar && kind != Kind::Bool),
        (SCALAR_EXACT, is_scalar && kind == Kind::Exact),
        (SCALAR_ROUGH, is_scalar && kind == Kind::Rough),
        (VECTOR_EXACT, is_vector && kind == Kind::Exact),
        (VECTOR_ROUGH, is_vector && kind == Kind::Rough),
        (
            THREE_FLOATS,
            shape == Shape::Vector(3) && kind >= Kind::Exact,
        ),
        (FOUR_ROUGH, shape == Shape::Vector(4) && kind == Kind::Rough),
    ];
    groups
        .into_iter()
        .filter(|&(_, applies)| applies)
        .flat_map(|(group, _)| group)
        .copied()
        .collect()
}
