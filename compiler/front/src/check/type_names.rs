//! The names of the built-in types.

use fxport_ir::{Dimension, Foreign, Object, Scalar, Shape, Type};

use super::Dialect;

const SCALARS: &[(&str, Scalar)] = &[
    ("float", Scalar::Float),
    ("half", Scalar::Half),
    ("int", Scalar::Int),
    ("bool", Scalar::Bool),
    ("uint", Scalar::Uint),
    ("double", Scalar::Double),
    ("dword", Scalar::Uint),
    ("min16float", Scalar::Half),
    ("min10float", Scalar::Half),
    ("min16int", Scalar::Int),
    ("min12int", Scalar::Int),
    ("min16uint", Scalar::Uint),
];

const CG_SCALARS: &[(&str, Scalar)] = &[
    ("fixed", Scalar::Half),
    ("char", Scalar::Int),
    ("short", Scalar::Int),
    ("long", Scalar::Int),
];

const FLOAT4X4: Type = Type::Numeric(Scalar::Float, Shape::Matrix(4, 4));

/// Direct3D 8's names, which match in any letter case and which an effect may define anew.
const ANY_CASE: &[(&str, Type)] = &[
    ("float", Type::FLOAT),
    ("dword", Type::INT),
    ("vector", Type::FLOAT4),
    ("matrix", FLOAT4X4),
    ("string", Type::Object(Object::String)),
    ("texture", Type::Object(Object::Texture(None))),
    ("vertexshader", Type::Object(Object::VertexShader)),
    ("pixelshader", Type::Object(Object::PixelShader)),
];

pub(super) fn built_in(name: &str, dialect: Dialect) -> Option<Type> {
    numeric(name, SCALARS)
        .or_else(|| object(name))
        .or_else(|| {
            if dialect == Dialect::Cg {
                cg_type(name)
            } else {
                None
            }
        })
        .or_else(|| {
            ANY_CASE
                .iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(name))
                .map(|&(_, ty)| ty)
        })
}

pub(super) fn is_built_in(dialect: Dialect) -> fn(&str) -> bool {
    match dialect {
        Dialect::Hlsl => |name| built_in(name, Dialect::Hlsl).is_some(),
        Dialect::Cg => |name| built_in(name, Dialect::Cg).is_some(),
    }
}

/// Whether `name` is a numeric type that a declaration cannot take over. HLSL declares them as globals.
pub(super) fn is_keyword(name: &str, dialect: Dialect, is_global: bool) -> bool {
    matches!(
        name,
        "bool" | "int" | "uint" | "half" | "float" | "double" | "void"
    ) || dialect == Dialect::Hlsl
        && is_global
        && (name == "dword" || numeric(name, &SCALARS[..6]).is_some())
}

/// The words that HLSL has reserved since Direct3D 9, besides those of the grammar. Later ones may be names.
#[rustfmt::skip]
pub(super) fn is_reserved(name: &str) -> bool {
    matches!(
        name,
        "asm" | "compile" | "compile_fragment" | "decl" | "matrix" | "pass" | "pixelfragment" | "pixelshader"
            | "register" | "sampler" | "sampler1D" | "sampler2D" | "sampler3D" | "samplerCUBE" | "shared"
            | "stateblock" | "string" | "texture" | "texture1D" | "texture2D" | "texture3D" | "textureCUBE"
            | "vector" | "vertexfragment" | "vertexshader" | "NULL"
            // These are C++'s.
            | "auto" | "catch" | "class" | "const_cast" | "default" | "delete" | "dynamic_cast" | "enum" | "explicit"
            | "friend" | "goto" | "mutable" | "new" | "operator" | "private" | "protected" | "public"
            | "reinterpret_cast" | "signed" | "sizeof" | "static_cast" | "template" | "throw" | "try" | "typename"
            | "union" | "using" | "virtual"
    )
}

/// Names to suggest for a misspelt type.
pub(super) fn common<'a>() -> impl Iterator<Item = &'a str> {
    "float float2 float3 float4 float2x2 float3x3 float4x3 float4x4 half half2 half3 half4 int int2 int3 int4 bool void \
     string texture texture2D textureCUBE sampler sampler1D sampler2D sampler3D samplerCUBE"
        .split(' ')
}

/// It is inlined so that each caller's table becomes a few comparisons.
#[inline(always)]
fn numeric(name: &str, scalars: &[(&str, Scalar)]) -> Option<Type> {
    let (stem, shape) = match *name.as_bytes() {
        [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (name.len() - 3, Shape::Matrix(rows - b'0', columns - b'0'))
        }
        [.., size @ b'1'..=b'4'] => (name.len() - 1, Shape::Vector(size - b'0')),
        _ => (name.len(), Shape::Scalar),
    };
    scalars
        .iter()
        .find(|(known, _)| known.as_bytes() == &name.as_bytes()[..stem])
        .map(|&(_, scalar)| Type::Numeric(scalar, shape))
}

fn object(name: &str) -> Option<Type> {
    Some(Type::Object(match name {
        "void" => return Some(Type::Void),
        "sampler" | "SamplerState" => Object::Sampler(None),
        "sampler1D" => Object::Sampler(Some(Dimension::D1)),
        "sampler2D" => Object::Sampler(Some(Dimension::D2)),
        "sampler3D" => Object::Sampler(Some(Dimension::D3)),
        "samplerCUBE" => Object::Sampler(Some(Dimension::Cube)),
        "texture1D" | "Texture1D" => Object::Texture(Some(Dimension::D1)),
        "texture2D" | "Texture2D" => Object::Texture(Some(Dimension::D2)),
        "texture3D" | "Texture3D" => Object::Texture(Some(Dimension::D3)),
        "textureCUBE" | "TextureCube" => Object::Texture(Some(Dimension::Cube)),
        "stateblock" => Object::StateBlock,
        _ if name.starts_with(|first: char| first.is_ascii_uppercase()) => {
            Object::Foreign(Foreign::named(name)?)
        }
        _ => return None,
    }))
}

fn cg_type(name: &str) -> Option<Type> {
    match name {
        "samplerRECT" => Some(Type::Object(Object::Sampler(Some(Dimension::Rect)))),
        "textureRECT" => Some(Type::Object(Object::Texture(Some(Dimension::Rect)))),
        _ => numeric(name, CG_SCALARS).or_else(|| glsl_type(name)),
    }
}

/// Cg knows GLSL's names too. A matrix of theirs is still given row by row.
fn glsl_type(name: &str) -> Option<Type> {
    let vectors = [
        ("vec", Scalar::Float),
        ("ivec", Scalar::Int),
        ("bvec", Scalar::Bool),
    ];
    match numeric(name, &[("mat", Scalar::Float)]) {
        Some(Type::Numeric(scalar, Shape::Vector(size @ 2..))) => {
            Some(Type::Numeric(scalar, Shape::Matrix(size, size)))
        }
        Some(ty @ Type::Numeric(_, Shape::Matrix(2.., 2..))) => Some(ty),
        _ => numeric(name, &vectors).filter(|ty| matches!(ty, Type::Numeric(_, Shape::Vector(_)))),
    }
}
