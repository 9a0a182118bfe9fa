//! Writes the vertex entry point: attributes in, the shader's call, then position and varyings out.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Shader, Varying};
use fxport_ir::state::State;
use fxport_ir::{
    BinaryOp, Builder, Expr, Id, Interpolation, Io, Math, Operands, Scalar, Semantic, Type, Usage,
};

use super::Examined;
use super::interface::{Entry, Outputs, UNIT_W, io, location, name_of, resize};
use super::varyings::{Carried, Item, Location};
use crate::variant::{Attribute, AttributeKind, CLIP_POSITION, Variant};

/// WebGPU's default limit.
pub(crate) const MAX_ATTRIBUTES: usize = 16;

/// All that decides a vertex entry point whose shader has no samplers.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Task {
    shader: *const Shader,
    attributes: Option<Vec<Attribute>>,
    has_points: bool,
    depth_bias: bool,
    half_pixel: bool,
    reversed_depth: bool,
    varyings: Vec<Location>,
}

impl Task {
    pub(super) fn new(shader: &Examined, variant: &Variant, varyings: Vec<Location>) -> Self {
        Self {
            shader: shader.source.shader,
            attributes: variant.attributes.clone(),
            has_points: variant.points.is_some(),
            depth_bias: variant.depth_bias,
            half_pixel: variant.half_pixel,
            reversed_depth: variant.reversed_depth,
            varyings,
        }
    }
}

/// Gives the semantic of each attribute location.
pub(super) fn write(entry: &mut Entry, task: &Task) -> Vec<Semantic> {
    let (code, shader) = (entry.code, entry.shader.source.shader);
    let mut attributes = Vec::new();
    let inputs: Vec<_> = entry
        .shader
        .inputs
        .iter()
        .map(|&input| (input, attribute(entry, task, input, &mut attributes)))
        .collect();
    if attributes.len() > MAX_ATTRIBUTES {
        let report = Report::error(format!(
            "a vertex shader is limited to {MAX_ATTRIBUTES} inputs"
        ));
        entry
            .work
            .fail(report.label(shader.span, format!("this one reads {}", attributes.len())));
    }
    let outputs = entry.run(&inputs);
    let position = outputs.get(code, &Semantic::new(Usage::Position, 0));
    if position.is_none() {
        entry
            .work
            .fail(Report::error("a vertex shader must put out a `POSITION`").at(shader.span));
    }
    let position = resize(code, position, 4, UNIT_W);
    let corner = task.has_points.then(|| corner(entry));
    let mut placed = if task.depth_bias {
        bias_depth(entry, position)
    } else {
        position
    };
    if let Some(corner) = corner {
        placed = at_corner(entry, code.reuse("centre", placed), corner, &outputs);
    }
    if task.half_pixel {
        placed = shift_half_pixel(entry, placed);
    }
    if task.reversed_depth {
        placed = reverse_depth(entry, placed);
    }
    let mut results = Vec::with_capacity(1 + task.varyings.len());
    results.push(("position".into(), io(Io::Position), placed));
    for (index, location) in task.varyings.iter().enumerate() {
        let value = |item: &Item| match &item.carried {
            Carried::Output(semantic) => {
                let value = resize(code, outputs.get(code, semantic), item.width, UNIT_W);
                let is_clamped = semantic.usage == Usage::Color && shader.profile.major < 3;
                if is_clamped {
                    code.math(Math::Saturate, &[value])
                } else {
                    value
                }
            }
            Carried::Corner => resize(code, corner, 2, UNIT_W),
            Carried::Fog => fog(code, &outputs),
            Carried::ClipDistance(plane) => {
                // Under fixed function the planes lie in world space.
                let world =
                    outputs.get(code, &Semantic::new(Usage::Other(CLIP_POSITION.into()), 0));
                code.math(
                    Math::Dot,
                    &[
                        world.unwrap_or(position),
                        entry.state(State::ClipPlane, *plane, Type::FLOAT4),
                    ],
                )
            }
        };
        results.push((
            location.name(),
            location.binding(index),
            code.vector(&location.0.iter().map(value).collect::<Operands>()),
        ));
    }
    entry.finish("Varyings", results);
    attributes
        .into_iter()
        .map(|(semantic, _)| semantic)
        .collect()
}

/// The value of one input. Inputs with one semantic share a location.
fn attribute(
    entry: &Entry,
    task: &Task,
    input: &Varying,
    declared: &mut Vec<(Semantic, Id<Expr>)>,
) -> Id<Expr> {
    let semantic = &input.semantic;
    if let Some(&(_, value)) = declared.iter().find(|(other, _)| other == semantic) {
        return value;
    }
    let kind = match &task.attributes {
        Some(supplied) => supplied
            .iter()
            .find(|attribute| attribute.semantic == *semantic)
            .map(|attribute| attribute.kind),
        None => Some(AttributeKind::Float),
    };
    let scalar = match kind {
        Some(AttributeKind::Float) => Scalar::Float,
        Some(AttributeKind::Uint) => Scalar::Uint,
        Some(AttributeKind::Sint) => Scalar::Int,
        None => return entry.code.filled(Type::FLOAT4, 0.0),
    };
    let sharers = entry
        .shader
        .inputs
        .iter()
        .filter(|other| other.semantic == *semantic);
    let width = sharers
        .map(|other| other.components.len())
        .max()
        .unwrap_or(4);
    let binding = location(declared.len(), Interpolation::default());
    let given = entry.input(
        &name_of(semantic),
        Type::vector(scalar, width as u8),
        binding,
    );
    let value = entry.code.convert(given, Scalar::Float);
    declared.push((semantic.clone(), value));
    value
}

/// Which corner of its point this vertex is, from (0, 0) at the top left. The strip winds clockwise.
fn corner(entry: &Entry) -> Id<Expr> {
    let code = entry.code;
    let index = code.convert(
        entry.input(
            "vertex_index",
            Type::scalar(Scalar::Uint),
            io(Io::VertexIndex),
        ),
        Scalar::Float,
    );
    let halves = code.math(
        Math::Floor,
        &[code.multiply(index, code.floats(&[1.0, 0.5]))],
    );
    code.define(
        "corner",
        code.binary(BinaryOp::Remainder, halves, code.float(2.0)),
    )
}

/// Direct3D 9 adds the bias after clipping, so it must not push a vertex through the near or the far plane.
fn bias_depth(entry: &mut Entry, position: Id<Expr>) -> Id<Expr> {
    let (code, bias) = (entry.code, entry.state(State::DepthBias, 0, Type::FLOAT));
    entry.lookups.helpers.call_one(
        code,
        "bias_depth",
        [("position", position)],
        |[position]| {
            let (zero, z, w) = (
                code.float(0.0),
                code.part(position, 2),
                code.part(position, 3),
            );
            let biased = code.define("biased", code.add(z, code.multiply(bias, w)));
            let is_visible = code.binary(
                BinaryOp::GreaterEqual,
                code.math(Math::Min, &[z, code.subtract(w, z)]),
                zero,
            );
            let depth = code.select(
                is_visible,
                code.math(Math::Clamp, &[biased, zero, w]),
                biased,
            );
            code.vector(&[code.lanes(position, 0..2), depth, w])
        },
    )
}

fn reverse_depth(entry: &mut Entry, position: Id<Expr>) -> Id<Expr> {
    let code = entry.code;
    entry.lookups.helpers.call_one(
        code,
        "reverse_depth",
        [("position", position)],
        |[position]| {
            let w = code.part(position, 3);
            code.vector(&[
                code.lanes(position, 0..2),
                code.subtract(w, code.part(position, 2)),
                w,
            ])
        },
    )
}

/// Moves a clip-space position by some halves of a pixel, which is what the viewport's size makes of clip space.
fn shifted(code: &Builder, position: Id<Expr>, halves: Id<Expr>, viewport: Id<Expr>) -> Id<Expr> {
    let shift = code.multiply(
        code.divide(halves, code.lanes(viewport, 2..4)),
        code.lanes(position, 3..4),
    );
    let shift = code.define("shift", shift);
    code.vector(&[
        code.add(code.lanes(position, 0..2), shift),
        code.lanes(position, 2..4),
    ])
}

/// Direct3D 9 has pixel centres at whole coordinates, and WebGPU halfway between them.
fn shift_half_pixel(entry: &mut Entry, position: Id<Expr>) -> Id<Expr> {
    let (code, viewport) = (entry.code, entry.state(State::Viewport, 0, Type::FLOAT4));
    entry.lookups.helpers.call_one(
        code,
        "half_pixel",
        [("position", position)],
        |[position]| shifted(code, position, code.floats(&[1.0, -1.0]), viewport),
    )
}

fn at_corner(
    entry: &mut Entry,
    position: Id<Expr>,
    corner: Id<Expr>,
    outputs: &Outputs,
) -> Id<Expr> {
    let code = entry.code;
    let size = outputs.get(code, &Semantic::new(Usage::PointSize, 0));
    let size = size.map_or_else(
        || entry.state(State::PointSize, 0, Type::FLOAT),
        |size| code.lanes(size, 0..1),
    );
    let [least, most] =
        [State::PointSizeMin, State::PointSizeMax].map(|state| entry.state(state, 0, Type::FLOAT));
    let size = code.define("size", code.math(Math::Clamp, &[size, least, most]));
    let direction = code.add(
        code.multiply(corner, code.floats(&[2.0, -2.0])),
        code.floats(&[-1.0, 1.0]),
    );
    shifted(
        code,
        position,
        code.multiply(direction, size),
        entry.state(State::Viewport, 0, Type::FLOAT4),
    )
}

fn fog(code: &Builder, outputs: &Outputs) -> Id<Expr> {
    let clarity = match outputs.get(code, &Semantic::new(Usage::Fog, 0)) {
        Some(fog) => code.lanes(fog, 0..1),
        None => code.part(
            resize(
                code,
                outputs.get(code, &Semantic::new(Usage::Color, 1)),
                4,
                [0.0; 4],
            ),
            3,
        ),
    };
    code.math(Math::Saturate, &[clarity])
}
