//! The plain records of an effect: parameters, samplers, shaders, techniques, passes and states.

mod annotations;
mod channels;
mod compare;
mod implied;
mod registers;
mod shader;

pub use annotations::Annotations;
pub use channels::Channels;
pub use compare::Versions;
pub use registers::{PinnedNumber, Placement};
use rustc_hash::FxHashSet;
pub use shader::{Edition, Profile, Shader, Varying};

use crate::diagnostic::Report;
use crate::ir::write_number;
pub use crate::ir::{Annotation, Parameter, Register};
use crate::ir::{Arena, Dimension, Expr, Function, Global, Id, Module, Storage, Type, Value};
use crate::source::{SourceMap, Span};
use crate::state::State;
pub use crate::state::{Handle, Row, Stage};

/// An effect's IR and records, as a front end leaves them.
#[derive(Debug, Default)]
pub struct EffectData {
    pub module: Module,
    /// Every global that is not `static`, in source order.
    pub parameters: Arena<Parameter>,
    /// The numbers of all parameters as they start, laid out as [`Module::rows`] says.
    pub rows: Vec<Row>,
    pub objects: Vec<Resource>,
    /// For each [`Stage`], a bit for each sampler register that a declaration names.
    pub reserved_samplers: [u32; 2],
    /// The bytes that fxc would store for each string that is not ASCII.
    pub encoded_strings: rustc_hash::FxHashMap<Handle, Vec<u8>>,
    pub techniques: Vec<Technique>,
    /// The whole span of each declaration at the top of the source, in order.
    pub declarations: Vec<Span>,
    /// The functions without a body, and those with a fault that is no error because no shader reaches them.
    pub unsound_functions: Vec<Id<Function>>,
    pub sources: SourceMap,
    pub warnings: Vec<Report>,
}

/// What an object component refers to.
#[derive(Clone, Debug)]
pub enum Resource {
    String(String),
    /// A place that the host binds a texture to.
    Texture(Texture),
    Sampler(Sampler),
    Shader(Shader),
}

/// A texture parameter, or a texture inside a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// With the path to it, if it is part of a parameter: `Layers[1]`.
    pub name: String,
    pub parameter: Id<Parameter>,
    pub dimension: Option<Dimension>,
}

/// A sampler with its `sampler_state`.
#[derive(Clone, Debug)]
pub struct Sampler {
    /// With the path to it, if it is part of a parameter. Assembly's samplers are named `s0` and so on.
    pub name: String,
    /// Absent for assembly's samplers, which are nothing but a register.
    pub parameter: Option<Id<Parameter>>,
    /// The register that the source fixes, for each [`Stage`].
    pub registers: [Option<u32>; 2],
    /// Sampler states and `Texture`, all with index 0. They go to whichever register the sampler gets.
    pub states: Vec<Assignment>,
    pub span: Span,
}

/// A `technique` block.
#[derive(Clone, Debug, Default)]
pub struct Technique {
    pub name: String,
    pub annotations: Vec<Annotation>,
    pub passes: Vec<Pass>,
    pub span: Span,
}

/// A `pass` block.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    pub name: String,
    pub annotations: Vec<Annotation>,
    /// In source order, shaders included; the last setting of a state wins.
    pub states: Vec<Assignment>,
    /// The parts of lights and of the material that D3DX sets along with those in `states`.
    pub implied: Vec<Assignment>,
    pub span: Span,
}

/// `State[index] = value;`
#[derive(Clone, Debug)]
pub struct Assignment {
    pub state: State,
    /// Within the state's [`Slots`](crate::state::Slots); see [`position`](crate::state::Slots::position).
    pub index: u32,
    pub value: StateValue,
    pub span: Span,
}

/// Numbers in the form that [`StateBlock::store`](crate::state::StateBlock::store) takes, or a handle.
#[derive(Clone, Debug)]
pub enum StateValue {
    Constant(Value),
    /// To evaluate again whenever one of `inputs` changes.
    Formula {
        expr: Id<Expr>,
        inputs: Vec<Id<Parameter>>,
    },
}

impl Pass {
    /// Everything that applying the pass sets, in order.
    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.implied.iter().chain(&self.states)
    }
}

impl EffectData {
    /// Adds an object, and gives its handle.
    pub fn add_object(&mut self, resource: Resource) -> Handle {
        self.objects.push(resource);
        Handle::from_index(self.objects.len() - 1)
    }

    /// The string that a handle names, if it names one.
    pub fn string(&self, handle: Handle) -> Option<&str> {
        if let Resource::String(text) = self.objects.get(handle.index())? {
            Some(text)
        } else {
            None
        }
    }

    /// A string as a compiled effect holds it.
    pub fn string_bytes(&self, handle: Handle) -> &[u8] {
        self.encoded_strings.get(&handle).map_or(
            self.string(handle).unwrap_or_default().as_bytes(),
            Vec::as_slice,
        )
    }

    /// The texture that a handle names, if it names one.
    pub fn texture(&self, handle: Handle) -> Option<&Texture> {
        if let Resource::Texture(texture) = self.objects.get(handle.index())? {
            Some(texture)
        } else {
            None
        }
    }

    /// The sampler that a handle names, if it names one.
    pub fn sampler(&self, handle: Handle) -> Option<&Sampler> {
        if let Resource::Sampler(sampler) = self.objects.get(handle.index())? {
            Some(sampler)
        } else {
            None
        }
    }

    /// The shader that a handle names, if it names one.
    pub fn shader(&self, handle: Handle) -> Option<&Shader> {
        if let Resource::Shader(shader) = self.objects.get(handle.index())? {
            Some(shader)
        } else {
            None
        }
    }

    /// Adds a parameter and its global. `value` has every component; the caller fills in the rest of the record.
    pub fn add_parameter(
        &mut self,
        name: &str,
        ty: Type,
        value: &[f64],
        span: Span,
    ) -> Id<Parameter> {
        let parameter = Id::new(self.parameters.len());
        let first_row = self.rows.len() as u32;
        let (mut objects, mut rest) = (Value::new(), value.iter());
        self.module
            .for_each_leaf(ty, &mut |leaf| match leaf.numeric() {
                Some((scalar, shape)) => self.rows.extend((0..shape.rows()).map(|_| {
                    let mut row = Row::default();
                    for (column, &number) in (0..shape.columns()).zip(&mut rest) {
                        write_number(&mut row, (scalar, shape.columns()), column, number);
                    }
                    row
                })),
                None => objects.push(rest.next().copied().unwrap_or(0.0)),
            });
        let storage = Storage::Uniform {
            parameter,
            first_row,
            objects,
        };
        let global = self.module.globals.add(Global {
            name: name.into(),
            ty,
            storage,
            span,
        });
        self.parameters.add(Parameter {
            name: name.into(),
            ty,
            global,
            semantic: None,
            default: None,
            annotations: Vec::new(),
            registers: Vec::new(),
            shared: false,
            row_major: false,
            span,
        })
    }

    /// A state's value: constant if `expr` reads no parameter's numbers.
    pub fn state_value(&self, expr: Id<Expr>) -> Result<StateValue, Report> {
        let (mut inputs, mut seen) = (Vec::new(), FxHashSet::default());
        self.module.for_each_reachable(vec![expr], |expr| {
            if let crate::ir::ExprKind::Global(global) = expr.kind
                && let Storage::Uniform { parameter, .. } = self.module.globals[global].storage
                && self.module.rows(expr.ty) > 0
                && seen.insert(parameter)
            {
                inputs.push(parameter);
            }
        });
        let value = crate::eval::Evaluator::new(&self.module, &self.rows).evaluate(expr)?;
        Ok(if inputs.is_empty() {
            StateValue::Constant(value)
        } else {
            StateValue::Formula { expr, inputs }
        })
    }
}
