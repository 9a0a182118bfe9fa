//! What both entry points do alike: fill a shader's arguments by semantic, and hand on its outputs.

use naga::{Binding, Expression, Statement};
use smallvec::SmallVec;

use crate::effect::{Shader, Varying};
use crate::ir::{BinaryOp, Scalar, Semantic, Shape, Type, Usage};
use crate::lower::{Body, Entry, Lane, Term};

/// The inputs that a shader declares and reads.
pub(super) fn read_inputs<'a>(body: &Body<'a>, entry: &Entry<'a>, shader: &'a Shader) -> Vec<&'a Varying> {
    let is_read = |input: &&Varying| {
        input.argument.is_some_and(|argument| body.reads(entry, argument, input.components[0] as usize))
    };
    shader.inputs.iter().filter(is_read).collect()
}

/// The values that a shader put out.
pub(super) struct Outputs<'a> {
    shader: &'a Shader,
    arguments: Vec<Term<'a>>,
    result: Term<'a>,
}

/// Calls a shader. Each input comes with a float vector that is at least as wide; all others are zero.
pub(super) fn run<'a>(
    body: &Body<'a>,
    entry: &Entry<'a>,
    shader: &'a Shader,
    inputs: &[(&Varying, Term<'a>)],
) -> Outputs<'a> {
    let zero = body.float(0.0);
    let (arguments, result) = body.run(entry, |argument, ty| {
        let lane = |component: usize| {
            let mut own = inputs.iter().filter(|(input, _)| input.argument == Some(argument));
            own.find_map(|&(input, term)| {
                Some((term, input.components.iter().position(|&at| at as usize == component)?))
            })
        };
        body.build(ty, 0, &|leaf, start| {
            let (scalar, shape) = leaf.numeric().expect("`build` asks for numbers");
            let lanes: SmallVec<[Lane; 4]> =
                (start..start + shape.components()).map(|at| lane(at).unwrap_or((zero, 0))).collect();
            let value = body.assemble(Type::Numeric(Scalar::Float, shape), &lanes);
            // fxc takes an integer input to be whole, and indexes by it with `mova`, which rounds.
            if scalar.is_integer() && !matches!(shape, Shape::Matrix(..)) {
                return body.builtin(naga::MathFunction::Round, leaf, &[value]);
            }
            let faces = |(input, _): &(&Varying, _)| {
                input.semantic.usage == Usage::VFace
                    && input.argument == Some(argument)
                    && input.components[0] as usize == start
            };
            if scalar == Scalar::Bool && inputs.iter().any(faces) {
                return body.operator(BinaryOp::Greater, value, zero);
            }
            body.convert(value, scalar)
        })
    });
    Outputs { shader, arguments, result }
}

impl<'a> Outputs<'a> {
    /// The output with a semantic, as floats.
    pub fn get(&self, body: &Body<'a>, semantic: &Semantic) -> Option<Term<'a>> {
        let output = self.shader.outputs.iter().rfind(|output| output.semantic == *semantic)?;
        let first = output.components[0] as usize;
        let (leaf, lane) =
            body.leaf(output.argument.map_or(self.result, |argument| self.arguments[argument]), first);
        let picks = output.components.iter().map(|&component| component as usize - first + lane);
        Some(body.convert(body.pick(leaf, picks), Scalar::Float))
    }
}

/// Cuts or pads a value to a width. Padding comes from the same components of `rest`.
pub(super) fn resize<'a>(
    body: &Body<'a>,
    value: Option<Term<'a>>,
    width: usize,
    rest: &'static [f64; 4],
) -> Term<'a> {
    let rest = Term::from_numbers(Type::FLOAT4, rest);
    let lane = |lane| (value.filter(|value| lane < value.width()).unwrap_or(rest), lane);
    body.assemble(floats(width), &(0..width).map(lane).collect::<SmallVec<[_; 4]>>())
}

/// What Direct3D 9 pads vertex data, positions and colours with.
pub(super) const UNIT_W: &[f64; 4] = &[0.0, 0.0, 0.0, 1.0];

pub(super) fn floats(width: usize) -> Type {
    Type::vector(Scalar::Float, width as u8)
}

pub(super) fn location(location: usize) -> Binding {
    Binding::Location {
        location: location as u32,
        interpolation: None,
        sampling: None,
        blend_src: None,
        per_primitive: false,
    }
}

pub(super) fn name_of(semantic: &Semantic) -> String {
    semantic.to_string().to_ascii_lowercase()
}

/// Adds an argument of floats to an entry point.
pub(super) fn float_input<'a>(body: &Body<'a>, name: &str, width: usize, binding: Binding) -> Term<'a> {
    Term::computed(floats(width), body.argument(name, body.value_type(floats(width)), Some(binding)))
}

/// Ends an entry point by returning these values: in a struct of this name, if there are several.
pub(super) fn finish<'a>(
    body: &Body<'a>,
    entry: &str,
    name: &str,
    outputs: Vec<(String, Binding, Term<'a>)>,
) {
    let (value, result) = match &outputs[..] {
        [] => return body.finish_entry(entry, None),
        [(_, binding, term)] => (
            body.handle(*term),
            naga::FunctionResult { ty: body.value_type(term.ty), binding: Some(binding.clone()) },
        ),
        _ => {
            let components = outputs.iter().map(|&(_, _, term)| body.handle(term)).collect();
            let members = outputs.into_iter().map(|(name, binding, term)| naga::StructMember {
                name: Some(name),
                ty: body.value_type(term.ty),
                binding: Some(binding),
                offset: 0,
            });
            let ty = body.output().struct_type(name.into(), members.collect(), 1);
            (body.emit(Expression::Compose { ty, components }), naga::FunctionResult { ty, binding: None })
        }
    };
    body.push(Statement::Return { value: Some(value) });
    body.finish_entry(entry, Some(result));
}
