//! Writes out what a WebGPU sampler cannot do: borders, mirroring once, bias, legacy channels and sRGB.

use fxport_ir::effect::Channels;
use fxport_ir::state::State;
use fxport_ir::{
    BinaryOp, Builder, Components, Dimension, Expr, ExprKind, Id, Level, Math, Object, Sample,
    Scalar, Shape, Type,
};

use super::Lookups;
use crate::helpers::Helpers;
use crate::variant::SamplerVariant;

/// How one sampler is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Emulation {
    /// Its dimension is that of the bound texture.
    pub variant: SamplerVariant,
    /// The slot whose states the code reads, or 0 if it reads none.
    slot: u32,
    /// The coordinates count texels, as in Cg's `texRECT`.
    counts_texels: bool,
}

/// The operands of a lookup, with as many coordinates as the bound texture takes.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub position: Id<Expr>,
    pub level: Level,
    /// What a shadow map is compared with.
    pub depth: Option<Id<Expr>>,
    pub offset: [i8; 3],
}

impl Read {
    /// A word for the kind of lookup, and each operand with a name.
    pub fn operands(&self) -> (&'static str, Vec<(&'static str, Id<Expr>)>) {
        let (suffix, level) = match self.level {
            Level::Bias(bias) => ("_bias", vec![("bias", bias)]),
            Level::Exact(level) => ("_level", vec![("level", level)]),
            Level::Gradient(x, y) => ("_grad", vec![("along_x", x), ("along_y", y)]),
            _ => ("", Vec::new()),
        };
        let depth = self.depth.map(|depth| ("depth", depth));
        (
            suffix,
            [("position", self.position)]
                .into_iter()
                .chain(level)
                .chain(depth)
                .collect(),
        )
    }

    pub fn with_operands(self, operands: &[Id<Expr>]) -> Self {
        let level = match self.level {
            Level::Bias(_) => Level::Bias(operands[1]),
            Level::Exact(_) => Level::Exact(operands[1]),
            Level::Gradient(..) => Level::Gradient(operands[1], operands[2]),
            level => level,
        };
        Self {
            position: operands[0],
            level,
            depth: self.depth.and(operands.last().copied()),
            ..self
        }
    }
}

impl Emulation {
    /// `dimension` is that of the lookup.
    pub fn new(dimension: Dimension, mut variant: SamplerVariant, slot: u32) -> Self {
        let bound = match variant.dimension.unwrap_or(dimension) {
            Dimension::D1 | Dimension::Rect => Dimension::D2,
            other => other,
        };
        match bound {
            // A cube has no edges, and a volume cannot hold depths.
            Dimension::Cube => (variant.border, variant.mirror_once) = (0, 0),
            Dimension::D3 if variant.channels == Channels::Shadow => {
                variant.channels = Channels::Rgba
            }
            _ => {}
        }
        variant.dimension = Some(bound);
        let slot = if variant.bias || variant.border != 0 {
            slot
        } else {
            0
        };
        Self {
            variant,
            slot,
            counts_texels: dimension == Dimension::Rect,
        }
    }

    pub fn dimension(self) -> Dimension {
        self.variant.dimension.unwrap_or(Dimension::D2)
    }

    pub fn bound_type(self) -> Type {
        let is_shadow_map = self.variant.channels == Channels::Shadow;
        Type::Object(Object::Bound {
            dimension: self.dimension(),
            is_shadow_map,
        })
    }

    pub fn is_plain(self) -> bool {
        !self.counts_texels
            && SamplerVariant {
                dimension: None,
                ..self.variant
            } == SamplerVariant::default()
    }

    /// Gives the colour that Direct3D 9 would have read.
    pub fn write(
        self,
        code: &Builder,
        lookups: &mut Lookups,
        sampler: Id<Expr>,
        mut read: Read,
    ) -> Id<Expr> {
        let variant = self.variant;
        if self.counts_texels {
            let size = code.define("size", texture_size(code, sampler, read.position));
            read.position = code.define("scaled", code.divide(read.position, size));
            if let Level::Gradient(x, y) = read.level {
                read.level = Level::Gradient(code.divide(x, size), code.divide(y, size));
            }
        }
        if variant.mirror_once != 0 {
            let mirrored = code.math(Math::Abs, &[read.position]);
            let lane = |axis: usize| {
                (
                    if variant.mirror_once >> axis & 1 != 0 {
                        mirrored
                    } else {
                        read.position
                    },
                    axis,
                )
            };
            let lanes: Vec<_> = (0..code.width(read.position)).map(lane).collect();
            read.position = code.define(
                "mirrored",
                code.assemble(code.type_of(read.position), &lanes),
            );
        }
        if variant.bias {
            read.level = biased(
                code,
                read.level,
                lookups.state(code, State::MipMapLodBias, self.slot, Type::FLOAT),
            );
        }
        let mut color = self.fetch(code, sampler, read);
        if variant.decode_srgb && read.depth.is_none() {
            color = decode_srgb(code, &lookups.helpers, color);
        }
        color = with_channels(code, &lookups.helpers, variant.channels, color);
        let axes: Components = (0..code.width(read.position) as u8)
            .filter(|axis| variant.border >> axis & 1 != 0)
            .collect();
        if axes.is_empty() {
            return color;
        }
        let border = lookups.state(code, State::BorderColor, self.slot, Type::FLOAT4);
        code.math(
            Math::Lerp,
            &[
                border,
                color,
                self.share_inside(code, sampler, read.position, axes),
            ],
        )
    }

    fn fetch(self, code: &Builder, sampler: Id<Expr>, read: Read) -> Id<Expr> {
        let level = match (read.level, read.depth) {
            (Level::Auto, Some(depth)) => Level::Compare(depth),
            (_, Some(depth)) => Level::CompareAtZero(depth),
            (level, None) => level,
        };
        let dimension = self.dimension();
        let offset = if dimension == Dimension::Cube {
            [0; 3]
        } else {
            read.offset
        };
        let sample = Sample {
            sampler,
            texture: None,
            dimension,
            coordinates: read.position,
            projective: false,
            level,
            offset,
        };
        code.add_expression(
            ExprKind::Sample(Box::new(sample)),
            if read.depth.is_some() {
                Type::FLOAT
            } else {
                Type::FLOAT4
            },
        )
    }

    /// How much of a lookup falls on the texture and not on its border.
    fn share_inside(
        self,
        code: &Builder,
        sampler: Id<Expr>,
        position: Id<Expr>,
        axes: Components,
    ) -> Id<Expr> {
        let (along, half) = (code.pick(position, axes.clone()), code.float(0.5));
        let inside = if self.variant.smooth_border {
            let margin = code.subtract(half, code.math(Math::Abs, &[code.subtract(along, half)]));
            let size = code.pick(texture_size(code, sampler, position), axes);
            code.math(
                Math::Saturate,
                &[code.add(code.multiply(margin, size), half)],
            )
        } else {
            let tile = code.math(Math::Floor, &[along]);
            code.convert(
                code.binary(BinaryOp::Equal, tile, code.float(0.0)),
                Scalar::Float,
            )
        };
        let inside = code.define("inside", inside);
        let shares = (0..code.width(inside)).map(|axis| code.part(inside, axis));
        shares
            .reduce(|product, share| code.multiply(product, share))
            .unwrap_or(inside)
    }
}

fn texture_size(code: &Builder, sampler: Id<Expr>, position: Id<Expr>) -> Id<Expr> {
    code.add_expression(
        ExprKind::Math(Math::TextureSize, [sampler][..].into()),
        code.type_of(position),
    )
}

fn biased(code: &Builder, level: Level, bias: Id<Expr>) -> Level {
    match level {
        Level::Bias(own) => Level::Bias(code.add(own, bias)),
        Level::Exact(level) => Level::Exact(code.add(level, bias)),
        Level::Gradient(x, y) => {
            let scale = code.define("scale", code.math(Math::Exp2, &[bias]));
            Level::Gradient(code.multiply(x, scale), code.multiply(y, scale))
        }
        _ => Level::Bias(bias),
    }
}

fn with_channels(
    code: &Builder,
    helpers: &Helpers,
    channels: Channels,
    texel: Id<Expr>,
) -> Id<Expr> {
    // Each letter is one of the texel's channels, or a number.
    let layout = match channels {
        Channels::Shadow => return code.spread(texel, Shape::Vector(4)),
        Channels::Linear => return restore_srgb(code, helpers, texel),
        Channels::Red => b"r111",
        Channels::RedGreen => b"rg11",
        Channels::Rgb => b"rgb1",
        Channels::Luminance => b"rrr1",
        Channels::LuminanceAlpha => b"rrrg",
        Channels::Alpha => b"000r",
        _ => return texel,
    };
    let (texel, numbers) = (code.define("texel", texel), code.floats(&[0.0, 1.0]));
    let lane = |letter: u8| match b"rgb".iter().position(|&channel| channel == letter) {
        Some(channel) => (texel, channel),
        None => (numbers, usize::from(letter - b'0')),
    };
    code.assemble(Type::FLOAT4, &layout.map(lane))
}

pub(crate) fn decode_srgb(code: &Builder, helpers: &Helpers, color: Id<Expr>) -> Id<Expr> {
    helpers.call_one(code, "decode_srgb", [("color", color)], |[color]| {
        let rgb = code.define("rgb", code.lanes(color, 0..3));
        let base = code.divide(code.add(rgb, code.float(0.055)), code.float(1.055));
        let curve = code.math(Math::Pow, &[base, code.float(2.4)]);
        let is_dark = code.binary(BinaryOp::LessEqual, rgb, code.float(0.04045));
        code.vector(&[
            code.select(is_dark, code.divide(rgb, code.float(12.92)), curve),
            code.lanes(color, 3..4),
        ])
    })
}

pub(crate) fn encode_srgb(code: &Builder, helpers: &Helpers, color: Id<Expr>) -> Id<Expr> {
    helpers.call_one(code, "encode_srgb", [("color", color)], |[color]| {
        srgb_curve(
            code,
            code.math(Math::Saturate, &[code.lanes(color, 0..3)]),
            color,
        )
    })
}

/// Encodes without clamping, so that a picture of high dynamic range keeps its highlights.
fn restore_srgb(code: &Builder, helpers: &Helpers, color: Id<Expr>) -> Id<Expr> {
    helpers.call_one(code, "restore_srgb", [("color", color)], |[color]| {
        srgb_curve(code, code.lanes(color, 0..3), color)
    })
}

/// Encodes `rgb`, and adds the alpha of `color`.
fn srgb_curve(code: &Builder, rgb: Id<Expr>, color: Id<Expr>) -> Id<Expr> {
    let rgb = code.define("rgb", rgb);
    let root = code.math(Math::Pow, &[rgb, code.float(1.0 / 2.4)]);
    let curve = code.subtract(code.multiply(root, code.float(1.055)), code.float(0.055));
    let is_dark = code.binary(BinaryOp::LessEqual, rgb, code.float(0.0031308));
    code.vector(&[
        code.select(is_dark, code.multiply(rgb, code.float(12.92)), curve),
        code.lanes(color, 3..4),
    ])
}
