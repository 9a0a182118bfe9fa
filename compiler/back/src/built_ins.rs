//! The built-in functions of legal IR, as WGSL names them and as naga has them.

use fxport_ir::Math;
use naga::MathFunction as Naga;

/// naga's is absent where it has an expression of its own for the function.
pub(super) fn of(math: Math) -> (&'static str, Option<Naga>) {
    let (name, function) = match math {
        Math::Abs => ("abs", Naga::Abs),
        Math::Sign => ("sign", Naga::Sign),
        Math::Floor => ("floor", Naga::Floor),
        Math::Ceil => ("ceil", Naga::Ceil),
        Math::Trunc => ("trunc", Naga::Trunc),
        Math::Nearest => ("round", Naga::Round),
        Math::Frac => ("fract", Naga::Fract),
        Math::Saturate => ("saturate", Naga::Saturate),
        Math::Min => ("min", Naga::Min),
        Math::Max => ("max", Naga::Max),
        Math::Clamp => ("clamp", Naga::Clamp),
        Math::Lerp => ("mix", Naga::Mix),
        Math::Step => ("step", Naga::Step),
        Math::SmoothStep => ("smoothstep", Naga::SmoothStep),
        Math::Sin => ("sin", Naga::Sin),
        Math::Cos => ("cos", Naga::Cos),
        Math::Tan => ("tan", Naga::Tan),
        Math::Asin => ("asin", Naga::Asin),
        Math::Acos => ("acos", Naga::Acos),
        Math::Atan => ("atan", Naga::Atan),
        Math::Atan2 => ("atan2", Naga::Atan2),
        Math::Sinh => ("sinh", Naga::Sinh),
        Math::Cosh => ("cosh", Naga::Cosh),
        Math::Tanh => ("tanh", Naga::Tanh),
        Math::Radians => ("radians", Naga::Radians),
        Math::Degrees => ("degrees", Naga::Degrees),
        Math::Exp => ("exp", Naga::Exp),
        Math::Exp2 => ("exp2", Naga::Exp2),
        Math::Log => ("log", Naga::Log),
        Math::Log2 => ("log2", Naga::Log2),
        Math::Sqrt => ("sqrt", Naga::Sqrt),
        Math::Rsqrt => ("inverseSqrt", Naga::InverseSqrt),
        Math::Pow => ("pow", Naga::Pow),
        Math::Dot => ("dot", Naga::Dot),
        Math::Distance => ("distance", Naga::Distance),
        Math::Length => ("length", Naga::Length),
        Math::Normalize => ("normalize", Naga::Normalize),
        Math::Cross => ("cross", Naga::Cross),
        Math::Reflect => ("reflect", Naga::Reflect),
        Math::Refract => ("refract", Naga::Refract),
        Math::Transpose => ("transpose", Naga::Transpose),
        Math::Determinant => ("determinant", Naga::Determinant),
        Math::Any => return ("any", None),
        Math::All => return ("all", None),
        Math::Ddx => return ("dpdx", None),
        Math::Ddy => return ("dpdy", None),
        Math::Fwidth => return ("fwidth", None),
        Math::TextureSize => return ("textureDimensions", None),
        // A product is an operator, and the others are not legal.
        Math::Mul | Math::Round | Math::Clip | Math::Noise => return ("", None),
    };
    (name, Some(function))
}
