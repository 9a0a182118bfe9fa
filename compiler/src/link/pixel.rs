//! Writes the fragment entry point: varyings in, the shader's call, then what Direct3D 9 did to its colours.

use std::cell::OnceCell;

use naga::{Binding, BuiltIn, MathFunction, Statement};

use super::interface::{self, UNIT_W, float_input, name_of, resize};
use super::varyings::{self, Carried, Item, Location};
use super::{FRAGMENT_ENTRY, FogSource, Variant};
use crate::diagnostic::Report;
use crate::effect::values::{Compare, Fog};
use crate::effect::{Shader, State, Varying};
use crate::ir::{BinaryOp, Interpolation, Scalar, Semantic, Type, Usage};
use crate::lower::{Body, Term};

/// Direct3D 9's number of render targets.
const MAX_TARGETS: u32 = 4;

/// Alpha is tested in steps of this fraction of 1/255, so that 8-bit values compare exactly.
const ALPHA_STEPS: f64 = 16.0;

struct Pixel<'a, 'b> {
    body: &'b Body<'a>,
    vertex: &'b Shader,
    variant: &'b Variant,
    received: Vec<(Carried, Term<'a>)>,
    position: OnceCell<Term<'a>>,
    face: OnceCell<Term<'a>>,
}

/// Gives the varyings that the vertex stage must supply, and a bit for each colour target written.
pub(super) fn write<'a>(
    body: &Body<'a>,
    shader: &'a Shader,
    vertex: &Shader,
    variant: &Variant,
) -> (Vec<Location>, u8) {
    let entry = body.enter(shader);
    let read = interface::read_inputs(body, &entry, shader);
    let mut pixel = Pixel {
        body,
        vertex,
        variant,
        received: Vec::new(),
        position: OnceCell::new(),
        face: OnceCell::new(),
    };
    let locations = varyings::lay_out(pixel.needs(&read), shader.span).unwrap_or_else(|report| {
        body.output().fail(report);
        Vec::new()
    });
    pixel.receive(&locations);
    let inputs: Vec<_> = read.iter().map(|&input| (input, pixel.input(input))).collect();
    let outputs = interface::run(body, &entry, shader, &inputs);
    pixel.clip();

    let (mut results, mut targets) = (Vec::new(), 0);
    for index in 0..MAX_TARGETS {
        let semantic = Semantic::new(Usage::Color, index);
        let is_bound = variant.targets.is_none_or(|bound| bound >> index & 1 != 0);
        let Some(color) = (is_bound || index == 0).then(|| outputs.get(body, &semantic)).flatten() else {
            continue;
        };
        let mut color = resize(body, Some(color), 4, UNIT_W);
        if index == 0 {
            pixel.test_alpha(color);
            color = pixel.fog(color);
        }
        if is_bound {
            let color = if variant.encode_srgb >> index & 1 != 0 { body.encode_srgb(color) } else { color };
            results.push((name_of(&semantic), interface::location(index as usize), color));
            targets |= 1 << index;
        }
    }
    if let Some(depth) =
        variant.depth_target.then(|| outputs.get(body, &Semantic::new(Usage::Depth, 0))).flatten()
    {
        results.push(("depth".into(), Binding::BuiltIn(BuiltIn::FragDepth), body.pick(depth, [0])));
    }
    let is_beyond =
        |output: &&Varying| output.semantic.usage == Usage::Color && output.semantic.index >= MAX_TARGETS;
    if let Some(output) = shader.outputs.iter().find(is_beyond) {
        body.output()
            .fail(Report::error(format!("there are only {MAX_TARGETS} render targets")).at(output.span));
    }
    interface::finish(body, FRAGMENT_ENTRY, "Targets", results);
    (locations, targets)
}

impl<'a> Pixel<'a, '_> {
    fn needs(&self, read: &[&Varying]) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        let kept = self.vertex.outputs.iter().filter(|_| self.variant.keeps_outputs);
        for item in kept.chain(read.iter().copied()).filter_map(|input| self.item(input)) {
            match items.iter_mut().find(|other| other.carried == item.carried) {
                Some(other) => other.width = other.width.max(item.width),
                None => items.push(item),
            }
        }
        let fog = (self.variant.fog == Some(FogSource::Vertex)).then_some(Carried::Fog);
        let planes = (0..State::ClipPlane.info().slots.count())
            .filter(|plane| self.variant.clip_planes >> plane & 1 != 0);
        let extras = fog.into_iter().chain(planes.map(Carried::ClipDistance));
        items.extend(extras.map(|carried| Item {
            carried,
            width: 1,
            interpolation: Interpolation::Perspective,
        }));
        items
    }

    /// What has to be passed for an input, if the vertex stage has it.
    fn item(&self, input: &Varying) -> Option<Item> {
        let semantic = &input.semantic;
        if is_position(semantic) || semantic.usage == Usage::VFace {
            return None;
        }
        if self.is_corner(semantic) {
            return Some(Item {
                carried: Carried::Corner,
                width: 2,
                interpolation: Interpolation::Perspective,
            });
        }
        let output = self.vertex.outputs.iter().rfind(|output| output.semantic == *semantic)?;
        let is_flat = self.variant.flat_shading && semantic.usage == Usage::Color;
        let width = if self.variant.divisor(semantic).is_some() { 4 } else { input.components.len() };
        Some(Item {
            carried: Carried::Output(semantic.clone()),
            width: width.min(output.components.len()),
            interpolation: if is_flat { Interpolation::Flat } else { input.interpolation },
        })
    }

    fn is_corner(&self, semantic: &Semantic) -> bool {
        semantic.usage == Usage::TexCoord && self.variant.points.is_some_and(|points| points.sprite)
    }

    fn receive(&mut self, locations: &[Location]) {
        for (index, location) in locations.iter().enumerate() {
            let all = float_input(self.body, &location.name(), location.width(), location.binding(index));
            let mut start = 0;
            for item in &location.0 {
                self.received.push((item.carried.clone(), self.body.pick(all, start..start + item.width)));
                start += item.width;
            }
        }
    }

    fn received(&self, carried: &Carried) -> Option<Term<'a>> {
        self.received.iter().find(|(other, _)| other == carried).map(|&(_, term)| term)
    }

    fn input(&self, input: &Varying) -> Term<'a> {
        let (body, semantic, width) = (self.body, &input.semantic, input.components.len());
        if is_position(semantic) {
            let whole = body.builtin(MathFunction::Floor, Type::FLOAT2, &[body.pick(self.position(), 0..2)]);
            return if width <= 2 { whole } else { body.vector(&[whole, body.pick(self.position(), 2..4)]) };
        }
        if semantic.usage == Usage::VFace {
            return body.pick(self.face(), std::iter::repeat_n(0, width));
        }
        if self.is_corner(semantic) {
            return resize(body, self.received(&Carried::Corner), width, UNIT_W);
        }
        if let Some(lane) = self.variant.divisor(semantic) {
            let whole = resize(body, self.received(&Carried::Output(semantic.clone())), 4, UNIT_W);
            let projected = body.divide(body.pick(whole, 0..3), body.pick(whole, [lane]));
            return resize(body, Some(body.named("projected", projected)), width, UNIT_W);
        }
        // Below model 3, the diffuse colour is white wherever the vertex shader leaves it unwritten.
        let is_white = *semantic == Semantic::new(Usage::Color, 0) && self.vertex.profile.major < 3;
        resize(
            body,
            self.received(&Carried::Output(semantic.clone())),
            width,
            if is_white { &[1.0; 4] } else { &[0.0; 4] },
        )
    }

    fn position(&self) -> Term<'a> {
        let binding = Binding::BuiltIn(BuiltIn::Position { invariant: false });
        *self.position.get_or_init(|| float_input(self.body, "position", 4, binding))
    }

    /// 1 on clockwise triangles and -1 on the others.
    fn face(&self) -> Term<'a> {
        *self.face.get_or_init(|| {
            let body = self.body;
            let front = body.argument(
                "is_front",
                body.value_type(Type::BOOL),
                Some(Binding::BuiltIn(BuiltIn::FrontFacing)),
            );
            body.select(Term::computed(Type::BOOL, front), body.float(1.0), body.float(-1.0))
        })
    }

    /// Comes after the shader, whose derivatives would suffer from discarded neighbours.
    fn clip(&self) {
        for (carried, distance) in &self.received {
            if let Carried::ClipDistance(_) = carried {
                self.body.push_if(
                    self.body.operator(BinaryOp::Less, *distance, self.body.float(0.0)),
                    Statement::Kill,
                );
            }
        }
    }

    fn test_alpha(&self, color: Term<'a>) {
        let body = self.body;
        let failure = match self.variant.alpha_test {
            None | Some(Compare::Always) => return,
            Some(Compare::Never) => return body.push(Statement::Kill),
            Some(Compare::Less) => BinaryOp::GreaterEqual,
            Some(Compare::Equal) => BinaryOp::NotEqual,
            Some(Compare::LessEqual) => BinaryOp::Greater,
            Some(Compare::Greater) => BinaryOp::LessEqual,
            Some(Compare::NotEqual) => BinaryOp::Equal,
            Some(Compare::GreaterEqual) => BinaryOp::Less,
        };
        let steps = body.multiply(body.saturate(body.pick(color, [3])), body.float(255.0 * ALPHA_STEPS));
        let alpha =
            body.divide(body.builtin(MathFunction::Round, Type::FLOAT, &[steps]), body.float(ALPHA_STEPS));
        let fails =
            body.operator(failure, body.named("alpha", alpha), body.state(State::AlphaRef, 0, Type::FLOAT));
        body.push_if(fails, Statement::Kill);
    }

    fn fog(&self, color: Term<'a>) -> Term<'a> {
        let body = self.body;
        let clarity = match self.variant.fog {
            Some(FogSource::Vertex) => self.received(&Carried::Fog),
            Some(FogSource::Table { mode, uses_w }) => self.table_fog(mode, uses_w),
            None => None,
        };
        let Some(clarity) = clarity else { return color };
        let fogged = body.mix(
            body.state(State::FogColor, 0, Type::vector(Scalar::Float, 3)),
            body.pick(color, 0..3),
            clarity,
        );
        body.vector(&[body.named("fogged", fogged), body.pick(color, [3])])
    }

    fn table_fog(&self, mode: Fog, uses_w: bool) -> Option<Term<'a>> {
        let body = self.body;
        let state = |state| body.state(state, 0, Type::FLOAT);
        let distance = || match uses_w {
            true => body.operator(BinaryOp::Divide, body.float(1.0), body.pick(self.position(), [3])),
            false => body.pick(self.position(), [2]),
        };
        let clarity = match mode {
            Fog::None => return None,
            Fog::Linear => {
                let range = body.subtract(state(State::FogEnd), state(State::FogStart));
                body.divide(body.subtract(state(State::FogEnd), distance()), range)
            }
            Fog::Exp | Fog::Exp2 => {
                let depth = body.multiply(distance(), state(State::FogDensity));
                let depth = if mode == Fog::Exp2 { body.multiply(depth, depth) } else { depth };
                body.builtin(MathFunction::Exp, Type::FLOAT, &[body.negate(depth)])
            }
        };
        Some(body.named("clarity", body.saturate(clarity)))
    }
}

fn is_position(semantic: &Semantic) -> bool {
    matches!((&semantic.usage, semantic.index), (Usage::VPos, _) | (Usage::Position, 0))
}
