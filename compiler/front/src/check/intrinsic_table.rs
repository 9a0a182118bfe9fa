//! The intrinsic functions, a row each. Texture lookups are in `texture`.
//!
//! A row's body is an IR operation, or HLSL that is checked for each type that it is called with and
//! so serves the evaluator and every target alike.

use fxport_ir::Math;

use self::Body::{Identity, Mul, Operation, Pow, Source};
use self::Domain::{Bool, Float, Number};
use self::Operand::{Out, Scalar, Shared, Weight};
use self::Shapes::{Any, Exactly, Matrix, Square, Vector};
use super::Dialect;

pub(super) struct Intrinsic {
    pub name: &'static str,
    pub operands: &'static [Operand],
    pub domain: Domain,
    pub shapes: Shapes,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    /// It has the type `T`, the common type to which all such operands are converted.
    Shared,
    /// `T`, or a scalar.
    Weight,
    Scalar,
    /// An `out T`.
    Out,
}

/// The scalar type of `T`.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    Float,
    /// Integers stay integers.
    Number,
    Bool,
    /// The operand's own scalar type.
    Unchanged,
}

/// The shapes of `T`.
#[derive(Clone, Copy)]
pub(super) enum Shapes {
    Any,
    /// A vector of any size, or a scalar.
    Vector,
    /// A vector of this size, or for 1 a scalar.
    Exactly(u8),
    Matrix,
    Square,
}

#[derive(Clone, Copy)]
pub(super) enum Body {
    Operation(Math),
    /// A function of this name, in which `T`, `B` and `I` are the operands' shape in floats, bools and ints.
    Source(&'static str),
    /// Returns the operand, converted to `T`.
    Identity,
    Inverse,
    Mul,
    Pow,
}

const ONE: &[Operand] = &[Shared];
const TWO: &[Operand] = &[Shared; 2];
const THREE: &[Operand] = &[Shared; 3];

const fn row(
    name: &'static str,
    operands: &'static [Operand],
    domain: Domain,
    shapes: Shapes,
    body: Body,
) -> Intrinsic {
    Intrinsic {
        name,
        operands,
        domain,
        shapes,
        body,
    }
}

const fn each(name: &'static str, math: Math) -> Intrinsic {
    row(name, ONE, Float, Any, Operation(math))
}

/// In order of name.
#[rustfmt::skip]
const HLSL: &[Intrinsic] = &[
    row("D3DCOLORtoUBYTE4", ONE, Float, Exactly(4), Source("I D3DCOLORtoUBYTE4(T color) { return color.zyxw * 255.001953; }")),
    row("abs", ONE, Number, Any, Operation(Math::Abs)),
    each("acos", Math::Acos),
    row("all", ONE, Bool, Any, Operation(Math::All)),
    row("any", ONE, Bool, Any, Operation(Math::Any)),
    row("asfloat", ONE, Float, Any, Identity),
    each("asin", Math::Asin),
    each("atan", Math::Atan),
    row("atan2", TWO, Float, Any, Operation(Math::Atan2)),
    each("ceil", Math::Ceil),
    row("clamp", THREE, Number, Any, Operation(Math::Clamp)),
    each("clip", Math::Clip),
    each("cos", Math::Cos),
    each("cosh", Math::Cosh),
    row("cross", TWO, Float, Exactly(3), Operation(Math::Cross)),
    each("ddx", Math::Ddx),
    each("ddx_coarse", Math::Ddx),
    each("ddx_fine", Math::Ddx),
    each("ddy", Math::Ddy),
    each("ddy_coarse", Math::Ddy),
    each("ddy_fine", Math::Ddy),
    each("degrees", Math::Degrees),
    row("determinant", ONE, Float, Square, Operation(Math::Determinant)),
    row("distance", TWO, Float, Vector, Operation(Math::Distance)),
    row("dot", TWO, Number, Vector, Operation(Math::Dot)),
    row("dst", TWO, Number, Exactly(4), Source("T dst(T a, T b) { return T(1, a.y * b.y, a.z, b.w); }")),
    each("exp", Math::Exp),
    each("exp2", Math::Exp2),
    row("faceforward", THREE, Float, Vector, Source("T faceforward(T n, T ray, T side) { return dot(ray, side) < 0 ? n : -n; }")),
    each("floor", Math::Floor),
    row("fmod", TWO, Float, Any, Source("T fmod(T x, T y) { return x % y; }")),
    each("frac", Math::Frac),
    row("frexp", &[Shared, Out], Float, Any, Source(
        "T frexp(T x, out T exponent) { exponent = x == 0 ? 0 : ceil(log2(x)); return x * exp2(-exponent); }")),
    each("fwidth", Math::Fwidth),
    // Guarded operations give a huge number in place of an infinity, and never NaN.
    row("isfinite", ONE, Float, Any, Source("B isfinite(T x) { return abs(x) < 1e27; }")),
    row("isinf", ONE, Float, Any, Source("B isinf(T x) { return abs(x) >= 1e27; }")),
    row("isnan", ONE, Float, Any, Source("B isnan(T x) { return x != x; }")),
    row("ldexp", TWO, Float, Any, Source("T ldexp(T x, T exponent) { return x * exp2(exponent); }")),
    row("length", ONE, Float, Vector, Operation(Math::Length)),
    row("lerp", &[Shared, Shared, Weight], Float, Any, Operation(Math::Lerp)),
    row("lit", THREE, Float, Exactly(1), Source(
        "float4 lit(T light, T halfway, T power) {
            return float4(1, max(light, 0), light > 0 && halfway > 0 ? pow(halfway, power) : 0, 1);
        }")),
    each("log", Math::Log),
    row("log10", ONE, Float, Any, Source("T log10(T x) { return log2(x) * 0.301029995663981; }")),
    each("log2", Math::Log2),
    row("mad", THREE, Number, Any, Source("T mad(T a, T b, T c) { return a * b + c; }")),
    row("max", TWO, Number, Any, Operation(Math::Max)),
    row("min", TWO, Number, Any, Operation(Math::Min)),
    row("modf", &[Shared, Out], Float, Any, Source("T modf(T x, out T whole) { whole = trunc(x); return x - whole; }")),
    row("mul", TWO, Number, Any, Mul),
    row("noise", ONE, Float, Vector, Operation(Math::Noise)),
    row("normalize", ONE, Float, Vector, Operation(Math::Normalize)),
    row("pow", TWO, Float, Any, Pow),
    each("radians", Math::Radians),
    row("rcp", ONE, Float, Any, Source("T rcp(T x) { return 1 / x; }")),
    row("reflect", TWO, Float, Vector, Operation(Math::Reflect)),
    row("refract", &[Shared, Shared, Scalar], Float, Vector, Operation(Math::Refract)),
    each("round", Math::Round),
    each("rsqrt", Math::Rsqrt),
    each("saturate", Math::Saturate),
    row("sign", ONE, Number, Any, Operation(Math::Sign)),
    each("sin", Math::Sin),
    row("sincos", &[Shared, Out, Out], Float, Any, Source(
        "void sincos(T angle, out T sine, out T cosine) { sine = sin(angle); cosine = cos(angle); }")),
    each("sinh", Math::Sinh),
    row("smoothstep", THREE, Float, Any, Operation(Math::SmoothStep)),
    each("sqrt", Math::Sqrt),
    row("step", TWO, Float, Any, Operation(Math::Step)),
    each("tan", Math::Tan),
    each("tanh", Math::Tanh),
    row("transpose", ONE, Domain::Unchanged, Matrix, Operation(Math::Transpose)),
    each("trunc", Math::Trunc),
];

/// What Cg's standard library adds or defines differently, and the GLSL names that Cg programs use, in order of name.
#[rustfmt::skip]
const CG: &[Intrinsic] = &[
    each("fract", Math::Frac),
    row("frexp", &[Shared, Out], Float, Any, Source(
        "T frexp(T x, out T exponent) { exponent = x == 0 ? 0 : floor(log2(x)) + 1; return x * exp2(-exponent); }")),
    row("inverse", ONE, Float, Square, Body::Inverse),
    row("mix", &[Shared, Shared, Weight], Float, Any, Operation(Math::Lerp)),
    row("mod", TWO, Float, Any, Source("T mod(T x, T y) { return x - y * floor(x / y); }")),
];

/// Intrinsics of later shader models whose result has the shape of their first operand.
pub(super) const LATER: [&str; 10] = [
    "asint",
    "asuint",
    "countbits",
    "f16tof32",
    "f32tof16",
    "firstbithigh",
    "firstbitlow",
    "fma",
    "printf",
    "reversebits",
];

pub(super) fn find(name: &str, dialect: Dialect) -> Option<&'static Intrinsic> {
    let within = |table: &'static [Intrinsic]| {
        table
            .binary_search_by(|row| row.name.cmp(name))
            .ok()
            .map(|at| &table[at])
    };
    within(if dialect == Dialect::Cg { CG } else { &[] }).or_else(|| within(HLSL))
}

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    HLSL.iter().map(|row| row.name).chain([
        "tex1D",
        "tex2D",
        "tex3D",
        "texCUBE",
        "tex2Dlod",
        "tex2Dproj",
        "tex2Dbias",
        "tex2Dgrad",
    ])
}

#[cfg(test)]
mod tests {
    #[test]
    fn tables_are_in_order_of_name() {
        assert!(
            [super::HLSL, super::CG]
                .iter()
                .all(|table| table.is_sorted_by(|a, b| a.name < b.name))
        );
    }
}
