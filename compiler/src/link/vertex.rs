//! Writes the vertex entry point: attributes in, the shader's call, then position and varyings out.

use naga::{BinaryOperator, Binding, BuiltIn, Expression};

use super::interface::{self, Outputs, UNIT_W, floats, name_of, resize};
use super::varyings::{Carried, Item, Location};
use super::{AttributeKind, VERTEX_ENTRY, Variant};
use crate::diagnostic::Report;
use crate::effect::{Shader, State, Varying};
use crate::fixed::CLIP_POSITION;
use crate::ir::{BinaryOp, Semantic, Type, Usage};
use crate::lower::{Body, Term};

/// WebGPU's default limit.
const MAX_ATTRIBUTES: usize = 16;

/// Gives the semantic of each attribute location.
pub(super) fn write<'a>(
    body: &Body<'a>,
    shader: &'a Shader,
    variant: &Variant,
    varyings: &[Location],
) -> Vec<Semantic> {
    let entry = body.enter(shader);
    let read = interface::read_inputs(body, &entry, shader);
    let mut attributes = Vec::new();
    let inputs: Vec<_> =
        read.iter().map(|&input| (input, attribute(body, variant, input, &read, &mut attributes))).collect();
    if attributes.len() > MAX_ATTRIBUTES {
        let report = Report::error(format!("a vertex shader is limited to {MAX_ATTRIBUTES} inputs"));
        body.output().fail(report.label(shader.span, format!("this one reads {}", attributes.len())));
    }
    let outputs = interface::run(body, &entry, shader, &inputs);
    let position = outputs.get(body, &Semantic::new(Usage::Position, 0));
    if position.is_none() {
        body.output().fail(Report::error("a vertex shader must put out a `POSITION`").at(shader.span));
    }
    let position = resize(body, position, 4, UNIT_W);
    let corner = variant.points.map(|_| corner(body));
    let biased = if variant.depth_bias { bias_depth(body, position) } else { position };
    let placed = place(body, variant, biased, corner, &outputs);
    // Passes that draw the same geometry again rely on getting the same depths.
    let mut results =
        vec![("position".into(), Binding::BuiltIn(BuiltIn::Position { invariant: true }), placed)];
    for (index, location) in varyings.iter().enumerate() {
        let value = |item: &Item| match &item.carried {
            Carried::Output(semantic) => {
                let value = resize(body, outputs.get(body, semantic), item.width, UNIT_W);
                if semantic.usage == Usage::Color && shader.profile.major < 3 {
                    body.saturate(value)
                } else {
                    value
                }
            }
            Carried::Corner => resize(body, corner, 2, UNIT_W),
            Carried::Fog => fog(body, &outputs),
            Carried::ClipDistance(plane) => {
                // Under fixed function the planes lie in world space.
                let world = outputs.get(body, &Semantic::new(Usage::Other(CLIP_POSITION.into()), 0));
                body.dot(world.unwrap_or(position), body.state(State::ClipPlane, *plane, Type::FLOAT4))
            }
        };
        results.push((
            location.name(),
            location.binding(index),
            body.vector(&location.0.iter().map(value).collect::<Vec<_>>()),
        ));
    }
    interface::finish(body, VERTEX_ENTRY, "Varyings", results);
    attributes.into_iter().map(|(semantic, _)| semantic).collect()
}

/// The value of one input. Inputs with one semantic share a location.
fn attribute<'a>(
    body: &Body<'a>,
    variant: &Variant,
    input: &Varying,
    all: &[&Varying],
    declared: &mut Vec<(Semantic, Term<'a>)>,
) -> Term<'a> {
    let semantic = &input.semantic;
    if let Some(&(_, term)) = declared.iter().find(|(other, _)| other == semantic) {
        return term;
    }
    let kind = match &variant.attributes {
        Some(supplied) => {
            supplied.iter().find(|attribute| attribute.semantic == *semantic).map(|attribute| attribute.kind)
        }
        None => Some(AttributeKind::Float),
    };
    let scalar = match kind {
        Some(AttributeKind::Float) => naga::Scalar::F32,
        Some(AttributeKind::Uint) => naga::Scalar::U32,
        Some(AttributeKind::Sint) => naga::Scalar::I32,
        None => return body.filled(Type::FLOAT4, 0.0),
    };
    let widths = all.iter().filter(|other| other.semantic == *semantic).map(|other| other.components.len());
    let width = widths.max().unwrap_or(4);
    let binding = Some(interface::location(declared.len()));
    let given = body.argument(&name_of(semantic), body.output().vector_type(scalar, width), binding);
    let term = Term::computed(
        floats(width),
        if scalar == naga::Scalar::F32 { given } else { body.cast(given, naga::Scalar::F32) },
    );
    declared.push((semantic.clone(), term));
    term
}

/// Which corner of its point this vertex is, from (0, 0) at the top left. The strip winds clockwise.
fn corner<'a>(body: &Body<'a>) -> Term<'a> {
    let ty = body.output().vector_type(naga::Scalar::U32, 1);
    let index = body.argument("vertex_index", ty, Some(Binding::BuiltIn(BuiltIn::VertexIndex)));
    let with_one = |op, left| body.emit(Expression::Binary { op, left, right: body.unsigned(1) });
    let low_bit =
        |bits| Term::computed(Type::FLOAT, body.cast(with_one(BinaryOperator::And, bits), naga::Scalar::F32));
    body.named("corner", body.vector(&[low_bit(index), low_bit(with_one(BinaryOperator::ShiftRight, index))]))
}

/// Direct3D 9 adds the bias after clipping, so it must not push a vertex through the near or the far plane.
fn bias_depth<'a>(body: &Body<'a>, position: Term<'a>) -> Term<'a> {
    let (zero, z, w) = (body.float(0.0), body.pick(position, [2]), body.pick(position, [3]));
    let biased = body.add(z, body.multiply(body.state(State::DepthBias, 0, Type::FLOAT), w));
    let biased = body.named("biased", biased);
    let is_visible = body.operator(BinaryOp::GreaterEqual, body.min(z, body.subtract(w, z)), zero);
    let depth = body.select(is_visible, body.min(body.max(biased, zero), w), biased);
    body.vector(&[body.pick(position, 0..2), depth, w])
}

/// Moves a clip-space position by the half pixel between the two conventions, and out to a point's corner.
fn place<'a>(
    body: &Body<'a>,
    variant: &Variant,
    position: Term<'a>,
    corner: Option<Term<'a>>,
    outputs: &Outputs<'a>,
) -> Term<'a> {
    // In halves of a pixel, which is what the viewport's size makes of clip space.
    let mut shift = variant.half_pixel.then(|| body.floats(&[1.0, -1.0]));
    if let Some(corner) = corner {
        let state = |state| body.state(state, 0, Type::FLOAT);
        let size = outputs.get(body, &Semantic::new(Usage::PointSize, 0));
        let size = size.map_or_else(|| state(State::PointSize), |size| body.pick(size, [0]));
        let size =
            body.named("size", body.clamp(size, state(State::PointSizeMin), state(State::PointSizeMax)));
        let direction = body.add(body.multiply(corner, body.floats(&[2.0, -2.0])), body.floats(&[-1.0, 1.0]));
        let outward = body.multiply(direction, size);
        shift = Some(shift.map_or(outward, |shift| body.add(outward, shift)));
    }
    let Some(shift) = shift else { return position };
    let viewport = body.pick(body.state(State::Viewport, 0, Type::FLOAT4), 2..4);
    let shift = body.multiply(body.operator(BinaryOp::Divide, shift, viewport), body.pick(position, [3]));
    let shift = body.named("shift", shift);
    body.vector(&[body.add(body.pick(position, 0..2), shift), body.pick(position, 2..4)])
}

fn fog<'a>(body: &Body<'a>, outputs: &Outputs<'a>) -> Term<'a> {
    match outputs.get(body, &Semantic::new(Usage::Fog, 0)) {
        Some(fog) => body.saturate(body.pick(fog, [0])),
        None => body.saturate(
            body.pick(resize(body, outputs.get(body, &Semantic::new(Usage::Color, 1)), 4, &[0.0; 4]), [3]),
        ),
    }
}
