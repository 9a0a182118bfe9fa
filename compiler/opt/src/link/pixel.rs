//! Writes the fragment entry point: varyings in, the shader's call, then what Direct3D 9 did to its colours.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Shader, Varying};
use fxport_ir::source::Span;
use fxport_ir::state::State;
use fxport_ir::state::values::{Compare, Fog};
use fxport_ir::{
    BinaryOp, Builder, Expr, Id, Interpolation, Io, Math, Semantic, Statement, Type, Usage,
};

use super::interface::{Entry, UNIT_W, floats, io, location, name_of, resize};
use super::varyings;
use super::varyings::{Carried, Item, Location};
use crate::lookups::{decode_srgb, encode_srgb};
use crate::variant::{FogSource, Variant};

/// Direct3D 9's number of render targets.
const MAX_TARGETS: u32 = 4;

/// Alpha is tested in steps of this fraction of 1/255, so that 8-bit values compare exactly.
const ALPHA_STEPS: f64 = 16.0;

struct Pixel<'e, 'a, 'm> {
    entry: &'e mut Entry<'a, 'm>,
    code: &'a Builder<'m>,
    vertex: &'e Shader,
    variant: &'e Variant,
    received: Vec<(Carried, Id<Expr>)>,
    position: Option<Id<Expr>>,
    face: Option<Id<Expr>>,
}

/// Gives the varyings that the vertex stage must supply, and a bit for each colour target written.
pub(super) fn write(entry: &mut Entry, vertex: &Shader, variant: &Variant) -> (Vec<Location>, u8) {
    let (code, work, read, shader) = (
        entry.code,
        entry.work,
        &entry.shader.inputs,
        entry.shader.source.shader,
    );
    let mut pixel = Pixel {
        entry,
        code,
        vertex,
        variant,
        received: Vec::new(),
        position: None,
        face: None,
    };
    let locations = varyings::lay_out(pixel.needs(read), shader.span).unwrap_or_else(|report| {
        work.fail(report);
        Vec::new()
    });
    pixel.receive(&locations);
    let inputs: Vec<_> = read
        .iter()
        .map(|&input| (input, pixel.input(input)))
        .collect();
    let outputs = pixel.entry.run(&inputs);
    pixel.clip();

    let (mut results, mut targets) = (Vec::new(), 0);
    for index in 0..MAX_TARGETS {
        let semantic = Semantic::new(Usage::Color, index);
        let is_bound = variant.targets.is_none_or(|bound| bound >> index & 1 != 0);
        let Some(color) = (is_bound || index == 0)
            .then(|| outputs.get(code, &semantic))
            .flatten()
        else {
            continue;
        };
        let mut color = resize(code, Some(color), 4, UNIT_W);
        if index == 0 {
            pixel.test_alpha(color);
            color = pixel.fog(color);
        }
        if variant.encode_srgb >> index & 1 != 0 {
            color = encode_srgb(code, &pixel.entry.lookups.helpers, color);
        }
        if variant.decode_srgb >> index & 1 != 0 {
            color = decode_srgb(code, &pixel.entry.lookups.helpers, color);
        }
        if is_bound {
            results.push((
                name_of(&semantic),
                location(index as usize, Interpolation::default()),
                color,
            ));
            targets |= 1 << index;
        }
    }
    if let Some(depth) = variant
        .depth_target
        .then(|| outputs.get(code, &Semantic::new(Usage::Depth, 0)))
        .flatten()
    {
        results.push((
            "depth".into(),
            io(Io::Depth),
            pixel.flip_depth(code.lanes(depth, 0..1)),
        ));
    }
    let is_beyond = |output: &&Varying| {
        output.semantic.usage == Usage::Color && output.semantic.index >= MAX_TARGETS
    };
    if let Some(output) = shader.outputs.iter().find(is_beyond) {
        work.fail(
            Report::error(format!("there are only {MAX_TARGETS} render targets")).at(output.span),
        );
    }
    entry.finish("Targets", results);
    (locations, targets)
}

impl Pixel<'_, '_, '_> {
    fn needs(&self, read: &[&Varying]) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        let kept = self
            .vertex
            .outputs
            .iter()
            .filter(|_| self.variant.keeps_outputs);
        for item in kept
            .chain(read.iter().copied())
            .filter_map(|input| self.item(input))
        {
            match items.iter_mut().find(|other| other.carried == item.carried) {
                Some(other) => {
                    other.width = other.width.max(item.width);
                    if other.interpolation == Interpolation::Perspective {
                        other.interpolation = item.interpolation;
                    }
                }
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
        let output = self
            .vertex
            .outputs
            .iter()
            .rfind(|output| output.semantic == *semantic)?;
        let is_flat = self.variant.flat_shading && semantic.usage == Usage::Color;
        let width = if self.variant.divisor(semantic).is_some() {
            4
        } else {
            input.components.len()
        };
        Some(Item {
            carried: Carried::Output(semantic.clone()),
            width: width.min(output.components.len()),
            interpolation: if is_flat {
                Interpolation::Flat
            } else {
                input.interpolation
            },
        })
    }

    fn is_corner(&self, semantic: &Semantic) -> bool {
        semantic.usage == Usage::TexCoord && self.variant.points.is_some_and(|points| points.sprite)
    }

    fn receive(&mut self, locations: &[Location]) {
        for (index, location) in locations.iter().enumerate() {
            let all = self.entry.input(
                &location.name(),
                floats(location.width()),
                location.binding(index),
            );
            let mut start = 0;
            for item in &location.0 {
                self.received.push((
                    item.carried.clone(),
                    self.code.lanes(all, start..start + item.width),
                ));
                start += item.width;
            }
        }
    }

    fn received(&self, carried: &Carried) -> Option<Id<Expr>> {
        self.received
            .iter()
            .find(|(other, _)| other == carried)
            .map(|&(_, value)| value)
    }

    fn input(&mut self, input: &Varying) -> Id<Expr> {
        let (code, semantic, width) = (self.code, &input.semantic, input.components.len());
        if is_position(semantic) {
            // Direct3D 9 put pixel centres at whole coordinates, and later versions where WebGPU does.
            if self.entry.shader.source.shader.profile.major >= 4 {
                return self.position();
            }
            let whole = code.math(Math::Floor, &[code.lanes(self.position(), 0..2)]);
            return if width <= 2 {
                whole
            } else {
                code.vector(&[whole, code.lanes(self.position(), 2..4)])
            };
        }
        if semantic.usage == Usage::VFace {
            return code.spread(self.face(), floats(width).shape());
        }
        if self.is_corner(semantic) {
            return resize(code, self.received(&Carried::Corner), width, UNIT_W);
        }
        if let Some(lane) = self.variant.divisor(semantic) {
            let whole = resize(
                code,
                self.received(&Carried::Output(semantic.clone())),
                4,
                UNIT_W,
            );
            let projected = code.define(
                "projected",
                code.divide(code.lanes(whole, 0..3), code.part(whole, lane)),
            );
            return resize(code, Some(projected), width, UNIT_W);
        }
        // Below model 3, the diffuse colour is white wherever the vertex shader leaves it unwritten.
        let is_white = *semantic == Semantic::new(Usage::Color, 0) && self.vertex.profile.major < 3;
        resize(
            code,
            self.received(&Carried::Output(semantic.clone())),
            width,
            [f64::from(is_white); 4],
        )
    }

    fn position(&mut self) -> Id<Expr> {
        if let Some(position) = self.position {
            return position;
        }
        let (code, mut position) = (
            self.code,
            self.entry.input("position", Type::FLOAT4, io(Io::Position)),
        );
        if self.variant.reversed_depth {
            let depth = self.flip_depth(code.part(position, 2));
            let lanes = [code.lanes(position, 0..2), depth, code.part(position, 3)];
            position = code.define("unreversed", code.vector(&lanes));
        }
        *self.position.insert(position)
    }

    /// Turns the effect's depth into the buffer's, or back.
    fn flip_depth(&self, depth: Id<Expr>) -> Id<Expr> {
        if self.variant.reversed_depth {
            self.code.subtract(self.code.float(1.0), depth)
        } else {
            depth
        }
    }

    /// 1 on clockwise triangles and -1 on the others.
    fn face(&mut self) -> Id<Expr> {
        *self.face.get_or_insert_with(|| {
            let is_front = self
                .entry
                .input("is_front", Type::BOOL, io(Io::FrontFacing));
            self.code
                .select(is_front, self.code.float(1.0), self.code.float(-1.0))
        })
    }

    fn discard_if(&self, condition: Id<Expr>) {
        self.code
            .when(condition, || self.code.push(Statement::Discard(Span::NONE)));
    }

    /// Comes after the shader, whose derivatives would suffer from discarded neighbours.
    fn clip(&self) {
        for (carried, distance) in &self.received {
            if let Carried::ClipDistance(_) = carried {
                self.discard_if(
                    self.code
                        .binary(BinaryOp::Less, *distance, self.code.float(0.0)),
                );
            }
        }
    }

    fn test_alpha(&mut self, color: Id<Expr>) {
        let code = self.code;
        let failure = match self.variant.alpha_test {
            None | Some(Compare::Always) => return,
            Some(Compare::Never) => return code.push(Statement::Discard(Span::NONE)),
            Some(Compare::Less) => BinaryOp::GreaterEqual,
            Some(Compare::Equal) => BinaryOp::NotEqual,
            Some(Compare::LessEqual) => BinaryOp::Greater,
            Some(Compare::Greater) => BinaryOp::LessEqual,
            Some(Compare::NotEqual) => BinaryOp::Equal,
            Some(Compare::GreaterEqual) => BinaryOp::Less,
        };
        let alpha = self.entry.lookups.helpers.call_one(
            code,
            "alpha_byte",
            [("color", color)],
            |[color]| {
                let steps = code.multiply(
                    code.math(Math::Saturate, &[code.part(color, 3)]),
                    code.float(255.0 * ALPHA_STEPS),
                );
                code.divide(code.math(Math::Nearest, &[steps]), code.float(ALPHA_STEPS))
            },
        );
        let reference = self.entry.state(State::AlphaRef, 0, Type::FLOAT);
        self.discard_if(code.binary(failure, alpha, reference));
    }

    fn fog(&mut self, color: Id<Expr>) -> Id<Expr> {
        let code = self.code;
        let clarity = match self.variant.fog {
            Some(FogSource::Vertex) => self.received(&Carried::Fog),
            Some(FogSource::Table { mode, uses_w }) => self.table_fog(mode, uses_w),
            None => None,
        };
        let Some(clarity) = clarity else { return color };
        let fog = code.lanes(self.entry.state(State::FogColor, 0, Type::FLOAT4), 0..3);
        let fogged = code.define(
            "fogged",
            code.math(Math::Lerp, &[fog, code.lanes(color, 0..3), clarity]),
        );
        code.vector(&[fogged, code.lanes(color, 3..4)])
    }

    fn table_fog(&mut self, mode: Fog, uses_w: bool) -> Option<Id<Expr>> {
        let code = self.code;
        let position = (mode != Fog::None).then(|| self.position())?;
        let distance = if uses_w {
            code.divide(code.float(1.0), code.part(position, 3))
        } else {
            code.part(position, 2)
        };
        let mut state = |state| self.entry.state(state, 0, Type::FLOAT);
        let clarity = if mode == Fog::Linear {
            let range = code.subtract(state(State::FogEnd), state(State::FogStart));
            code.divide(code.subtract(state(State::FogEnd), distance), range)
        } else {
            let depth = code.define("depth", code.multiply(distance, state(State::FogDensity)));
            let depth = if mode == Fog::Exp2 {
                code.multiply(depth, depth)
            } else {
                depth
            };
            code.math(Math::Exp, &[code.unary(fxport_ir::UnaryOp::Negate, depth)])
        };
        Some(code.define("clarity", code.math(Math::Saturate, &[clarity])))
    }
}

fn is_position(semantic: &Semantic) -> bool {
    matches!(
        (&semantic.usage, semantic.index),
        (Usage::VPos, _) | (Usage::Position, 0)
    )
}
