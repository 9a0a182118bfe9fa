//! What an effect declares, as plain records: parameters, techniques, passes, states and shaders.
//!
//! The records serialise to the JSON of `fxport reflect`. Fields and keys may be added; any other change
//! raises [`Reflection::version`].
//!
//! ```
//! let source = r#"float3 Tint : COLOR < string UIName = "Tint"; > = { 1, 0.5, 0 }; technique Main {}"#;
//! let effect = fxport_compiler::compile("tint.fx", source, &fxport_compiler::Options::new())?;
//! let reflection = effect.reflect()?;
//!
//! let tint = &reflection.parameters[0];
//! assert_eq!(tint.ty.name, "float3");
//! assert_eq!(tint.default.numbers(), Some(&[1.0, 0.5, 0.0][..]));
//! assert_eq!(tint.annotations.get("uiname").and_then(|value| value.text()), Some("Tint"));
//! # Ok::<(), fxport_compiler::Diagnostics>(())
//! ```

mod parameters;
mod passes;
mod value;

use fxport_ir::diagnostic::Diagnostics;
use serde::Serialize;
pub(crate) use value::shortest;
pub use value::{Annotation, Annotations, Value};

use crate::budget::BudgetedEffect;
use crate::compile::CompiledEffect;

const VERSION: u32 = 1;

impl CompiledEffect {
    /// Describes the effect. It fails only if a shader cannot be linked, since then its uses are unknown.
    pub fn reflect(&self) -> Result<Reflection, Diagnostics> {
        let budgeted = &BudgetedEffect::new(self);
        let parameters = self
            .parameters
            .iter()
            .map(|(_, parameter)| parameters::describe(budgeted, parameter));
        let techniques = self
            .techniques
            .iter()
            .map(|technique| passes::describe(budgeted, technique));
        let reflection = parameters.collect::<Result<_, _>>().and_then(|parameters| {
            Ok(Reflection {
                version: VERSION,
                parameters,
                techniques: techniques.collect::<Result<_, _>>()?,
            })
        });
        reflection.map_err(|report| self.sources.resolve(vec![report]))
    }
}

/// Everything that an effect declares.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reflection {
    /// The version of the format: 1.
    pub version: u32,
    /// Every global that is not `static`, in source order.
    pub parameters: Vec<Parameter>,
    /// In source order.
    pub techniques: Vec<Technique>,
}

/// A global variable that the host can set.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// As declared.
    pub name: String,
    /// Its type and shape.
    #[serde(rename = "type")]
    pub ty: Type,
    /// As written.
    pub semantic: Option<String>,
    /// The registers that the source asks for.
    pub registers: Vec<Register>,
    /// Whether it is declared `shared`.
    pub shared: bool,
    /// Whether Direct3D 9 packed its matrices by row. Values here are row by row either way.
    pub row_major: bool,
    /// What its initialiser gives. A number without one starts at zero.
    pub default: Value,
    /// The annotations in its angle brackets.
    pub annotations: Annotations,
    /// The samplers that it is or holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samplers: Vec<Sampler>,
    /// The shaders that it is or holds; `None` for `NULL`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shaders: Vec<Option<Shader>>,
}

/// A type. For an array, all but `name` and `array` describe one element.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Type {
    /// As HLSL spells it: `float4x3[26]`, `sampler2D`, or a struct's name.
    pub name: String,
    /// The kind of type.
    pub class: Class,
    /// The type of each number: `bool`, `int`, `uint`, `half`, `float` or `double`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scalar: Option<String>,
    /// 1 for a scalar or a vector, and 0 for a struct or an object.
    pub rows: u32,
    /// 0 for a struct or an object.
    pub columns: u32,
    /// The lengths of an array, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub array: Vec<u32>,
    /// The members of a struct.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

/// The kind of a [`Type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Class {
    /// One number.
    Scalar,
    /// One row of numbers.
    Vector,
    /// Rows of numbers.
    Matrix,
    /// Named members.
    Struct,
    /// Text.
    String,
    /// A place for the host's texture.
    Texture,
    /// A texture with the way to filter and address it.
    Sampler,
    /// A compiled vertex shader.
    VertexShader,
    /// A compiled pixel shader.
    PixelShader,
    /// Another object, such as a state block.
    Other,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// As declared.
    pub name: String,
    /// Its type and shape.
    #[serde(rename = "type")]
    pub ty: Type,
    /// In upper case and with its index: `TEXCOORD0`.
    pub semantic: Option<String>,
}

/// `register(ps, c4)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Register {
    /// `vs` or `ps`; absent if it holds for both.
    pub stage: Option<String>,
    /// `c`, `i`, `b`, `s` or `t`.
    pub set: char,
    /// The number after the letter.
    pub index: u32,
}

/// A sampler and its `sampler_state` block.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sampler {
    /// With the path to it in its parameter: `Layers[1]`.
    pub name: String,
    /// `Texture` and the sampler states, in source order.
    pub states: Vec<Assignment>,
}

/// `State[index] = value;`
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assignment {
    /// The state's name in one spelling, whatever letter case the source used: `CullMode`.
    pub name: String,
    /// As Direct3D 9 numbers it, for the states of a pass that have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<u32>,
    /// With the parameters at their defaults: a name such as `Ccw` or `Red|Green`, the name of a texture,
    /// sampler or shader function, or numbers.
    pub value: Value,
    /// The parameters that the value is computed from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
}

/// One way to draw, as a list of passes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Technique {
    /// Empty if it has none.
    pub name: String,
    /// The annotations in its angle brackets.
    pub annotations: Annotations,
    /// In the order in which they draw.
    pub passes: Vec<Pass>,
}

/// The shaders and states of one draw.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pass {
    /// Empty if it has none.
    pub name: String,
    /// The annotations in its angle brackets.
    pub annotations: Annotations,
    /// In source order, shaders included; the last setting of a state wins.
    pub states: Vec<Assignment>,
    /// The vertex shader that the pass sets, with the parameters at their defaults.
    pub vertex_shader: Option<Shader>,
    /// The pixel shader that the pass sets, with the parameters at their defaults.
    pub pixel_shader: Option<Shader>,
    /// Every parameter that those shaders, their samplers and the states use, in source order.
    pub parameters: Vec<String>,
}

/// A function compiled for a stage.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shader {
    /// The function's name.
    pub entry: String,
    /// The stage and the shader model that it is treated as: `ps_2_0`.
    pub profile: String,
    /// What `compile` gives its `uniform` arguments, with the parameters at their defaults.
    pub arguments: Annotations,
    /// The semantics that it takes in: `TEXCOORD0`.
    pub inputs: Vec<String>,
    /// The semantics that it gives out.
    pub outputs: Vec<String>,
    /// The parameters that it uses, in source order.
    pub parameters: Vec<String>,
    /// The samplers that it reads.
    pub samplers: Vec<SamplerUse>,
}

/// A sampler as one shader reads it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SamplerUse {
    /// The sampler's name; in assembly, its register.
    pub name: String,
    /// The number of the `s` register that fxc gives it.
    pub register: u32,
    /// `1D`, `2D`, `3D`, `CUBE` or `RECT`.
    pub dimension: String,
    /// The texture parameter that it reads, if the effect names one.
    pub texture: Option<String>,
}
