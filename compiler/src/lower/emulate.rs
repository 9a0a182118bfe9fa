//! Writes out what a WebGPU sampler cannot do: borders, mirroring once, bias, legacy channels and sRGB.

use naga::{Expression, MathFunction};

use super::Body;
use super::sample::{Detail, Texture};
use super::term::{Sign, Term};
use crate::effect::State;
use crate::ir::{BinaryOp, Dimension, Scalar, Type};
use crate::link::Channels;

impl<'a> Body<'a> {
    /// Samples as the texture's variant says. A shadow map is compared with `depth`.
    pub(super) fn emulate(
        &self,
        texture: Texture<'a>,
        mut position: Term<'a>,
        mut detail: Detail<'a>,
        depth: Option<Term<'a>>,
        offset: [i8; 3],
    ) -> Term<'a> {
        let (variant, used) = (texture.variant, texture.lookup.used);
        if used.dimension == Dimension::Rect {
            let size = self.texture_size(texture, position.ty);
            position = self.divide(position, size);
            if let Detail::Gradient(x, y) = detail {
                detail = Detail::Gradient(self.divide(x, size), self.divide(y, size));
            }
        }
        if variant.mirror_once != 0 {
            let mirrored = self.abs(position);
            let lane =
                |axis: usize| (if variant.mirror_once >> axis & 1 != 0 { mirrored } else { position }, axis);
            position = self.assemble(position.ty, &(0..position.width()).map(lane).collect::<Vec<_>>());
        }
        if variant.bias {
            detail = self.biased(detail, self.state(State::MipMapLodBias, used.slot, Type::FLOAT));
        }
        let mut color = self.fetch(texture, position, detail, depth, offset);
        if variant.decode_srgb {
            color = self.decode_srgb(color);
        }
        let (zero, one) = ((self.float(0.0), 0), (self.float(1.0), 0));
        let [red, green, blue] = [0, 1, 2].map(|lane| (color, lane));
        color = match variant.channels {
            Channels::Rgba => color,
            Channels::Red => self.assemble(Type::FLOAT4, &[red, one, one, one]),
            Channels::RedGreen => self.assemble(Type::FLOAT4, &[red, green, one, one]),
            Channels::Rgb => self.assemble(Type::FLOAT4, &[red, green, blue, one]),
            Channels::Luminance => self.assemble(Type::FLOAT4, &[red, red, red, one]),
            Channels::LuminanceAlpha => self.assemble(Type::FLOAT4, &[red, red, red, green]),
            Channels::Alpha => self.assemble(Type::FLOAT4, &[zero, zero, zero, red]),
            Channels::Shadow => self.spread(color, 4),
        };
        self.with_border(texture, position, color)
    }

    fn biased(&self, detail: Detail<'a>, bias: Term<'a>) -> Detail<'a> {
        match detail {
            Detail::Auto => Detail::Bias(bias),
            Detail::Bias(own) => Detail::Bias(self.add(own, bias)),
            Detail::Exact(level) => Detail::Exact(self.add(level, bias)),
            Detail::Gradient(x, y) => {
                let scale = self.builtin(MathFunction::Exp2, Type::FLOAT, &[bias]);
                Detail::Gradient(self.multiply(x, scale), self.multiply(y, scale))
            }
        }
    }

    fn texture_size(&self, texture: Texture, ty: Type) -> Term<'a> {
        let image = self.emit(Expression::GlobalVariable(texture.image));
        let size = self.emit(Expression::ImageQuery { image, query: naga::ImageQuery::Size { level: None } });
        self.named("size", Term::computed(ty, self.cast(size, naga::Scalar::F32)).signed(Sign::Positive))
    }

    fn with_border(&self, texture: Texture, position: Term<'a>, color: Term<'a>) -> Term<'a> {
        let axes = (0..position.width()).filter(|axis| texture.variant.border >> axis & 1 != 0);
        if axes.clone().next().is_none() {
            return color;
        }
        let (along, half) = (self.pick(position, axes.clone()), self.float(0.5));
        let inside = if texture.variant.smooth_border {
            let margin = self.subtract(half, self.abs(self.subtract(along, half)));
            let size = self.pick(self.texture_size(texture, position.ty), axes);
            self.saturate(self.add(self.multiply(margin, size), half))
        } else {
            let tile = self.builtin(MathFunction::Floor, along.ty, &[along]);
            self.convert(self.operator(BinaryOp::Equal, tile, self.float(0.0)), Scalar::Float)
        };
        let inside = self.named("inside", inside);
        let weights = (0..inside.width()).map(|axis| self.part(inside, axis));
        let weight = weights.reduce(|product, weight| self.multiply(product, weight)).unwrap_or(inside);
        self.mix(self.state(State::BorderColor, texture.lookup.used.slot, Type::FLOAT4), color, weight)
    }

    fn decode_srgb(&self, color: Term<'a>) -> Term<'a> {
        self.keyed_helper(
            ("decode_srgb", 0),
            || "decode_srgb".into(),
            &[("color", color)],
            color.ty,
            |body, terms| {
                let rgb = body.named("rgb", body.pick(terms[0], 0..3));
                let base = body.divide(body.add(rgb, body.float(0.055)), body.float(1.055));
                let curve = body.builtin(MathFunction::Pow, rgb.ty, &[base, body.filled(rgb.ty, 2.4)]);
                let is_dark = body.operator(BinaryOp::LessEqual, rgb, body.float(0.04045));
                body.vector(&[
                    body.select(is_dark, body.divide(rgb, body.float(12.92)), curve),
                    body.pick(terms[0], [3]),
                ])
            },
        )
    }

    pub fn encode_srgb(&self, color: Term<'a>) -> Term<'a> {
        self.keyed_helper(
            ("encode_srgb", 0),
            || "encode_srgb".into(),
            &[("color", color)],
            color.ty,
            |body, terms| {
                let rgb = body.named("rgb", body.saturate(body.pick(terms[0], 0..3)));
                let root = body.builtin(MathFunction::Pow, rgb.ty, &[rgb, body.filled(rgb.ty, 1.0 / 2.4)]);
                let curve = body.subtract(body.multiply(root, body.float(1.055)), body.float(0.055));
                let is_dark = body.operator(BinaryOp::LessEqual, rgb, body.float(0.0031308));
                body.vector(&[
                    body.select(is_dark, body.multiply(rgb, body.float(12.92)), curve),
                    body.pick(terms[0], [3]),
                ])
            },
        )
    }
}
