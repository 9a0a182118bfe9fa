//! Which states shape the fixed-function pixel stage: the texture stages in force, in a normal form.

use fxport_ir::Dimension;
use fxport_ir::state::values::{PROJECTED, TextureOp};
use fxport_ir::state::{State, StateBlock};

use super::{PixelInputs, STAGES};

/// Everything that shapes the code of the fixed-function pixel stage. Stage `n` samples slot `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FixedPixel {
    /// Absent from the first disabled stage on.
    pub(super) stages: [Option<TextureStage>; STAGES],
    pub(super) add_specular: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TextureStage {
    pub color: Operation,
    pub alpha: Operation,
    pub to_temporary: bool,
    /// Absent if the stage has no texture, or nothing reads it.
    pub texture: Option<Dimension>,
    /// The component that projected coordinates are divided by.
    pub divisor: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Operation {
    pub op: TextureOp,
    /// `Arg0` to `Arg2`; absent where `op` ignores one.
    pub arguments: [Option<Argument>; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Argument {
    pub source: Source,
    pub complement: bool,
    pub replicate_alpha: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Diffuse,
    Current,
    Texture,
    Factor,
    Specular,
    Temporary,
    Constant,
}

impl FixedPixel {
    /// `textures` has the kind of texture bound to each stage.
    pub fn new(states: &StateBlock, textures: [Option<Dimension>; STAGES]) -> Self {
        let mut stages = [None; STAGES];
        let mut premodulated = false;
        for (index, texture) in (0..).zip(textures) {
            if states.get::<TextureOp>(State::ColorOp, index) == TextureOp::Disable {
                break;
            }
            let operation =
                |op, arguments| Operation::new(states, index, op, arguments, texture.is_some());
            let color = operation(
                State::ColorOp,
                [State::ColorArg0, State::ColorArg1, State::ColorArg2],
            );
            let alpha = match color.op {
                TextureOp::DotProduct3 => color,
                _ if color.is_bump() => Operation::KEEP,
                _ => operation(
                    State::AlphaOp,
                    [State::AlphaArg0, State::AlphaArg1, State::AlphaArg2],
                ),
            };
            let sampled =
                premodulated || color.reads(Source::Texture) || alpha.reads(Source::Texture);
            let texture = texture.filter(|_| sampled);
            premodulated = color.op == TextureOp::PreModulate || alpha.op == TextureOp::PreModulate;
            stages[index as usize] = Some(TextureStage {
                color,
                alpha,
                to_temporary: Argument::new(states.number(State::ResultArg, index)).source
                    == Source::Temporary,
                texture,
                divisor: match states.number(State::TextureTransformFlags, index) {
                    flags if flags & PROJECTED == 0 || texture.is_none() => None,
                    flags => Some(if let count @ 2..=3 = flags as u8 {
                        count - 1
                    } else {
                        3
                    }),
                },
            });
        }
        Self {
            stages,
            add_specular: states.is_set(State::SpecularEnable, 0),
        }
    }

    /// What the stage reads from the vertex stage.
    pub fn inputs(&self) -> PixelInputs {
        let stages = || self.stages.iter().flatten();
        let specular = self.add_specular || stages().any(|stage| stage.reads(Source::Specular));
        PixelInputs {
            colors: 1 | u8::from(specular) << 1,
            coordinates: stages().rev().fold(0, |bits, stage| {
                bits << 1 | u8::from(stage.texture.is_some())
            }),
            unchanged: false,
        }
    }
}

impl TextureStage {
    pub fn reads(&self, source: Source) -> bool {
        self.color.reads(source) || self.alpha.reads(source)
    }
}

impl Operation {
    /// Hands on the previous stage's result.
    pub const KEEP: Self = Self {
        op: TextureOp::SelectArg1,
        arguments: [None, Some(Argument::plain(Source::Current)), None],
    };

    fn new(
        states: &StateBlock,
        stage: u32,
        op: State,
        arguments: [State; 3],
        has_texture: bool,
    ) -> Self {
        let [zeroth, first, second] =
            arguments.map(|state| Some(Argument::new(states.number(state, stage))));
        let operation = match states.get(op, stage) {
            TextureOp::Disable => Self::KEEP,
            TextureOp::SelectArg2 => Self {
                op: TextureOp::SelectArg1,
                arguments: [None, second, None],
            },
            op @ (TextureOp::SelectArg1 | TextureOp::PreModulate) => Self {
                op,
                arguments: [None, first, None],
            },
            op @ (TextureOp::BumpEnvMap | TextureOp::BumpEnvMapLuminance) => {
                Self { op, ..Self::KEEP }
            }
            op @ (TextureOp::MultiplyAdd | TextureOp::Lerp) => Self {
                op,
                arguments: [zeroth, first, second],
            },
            op => Self {
                op,
                arguments: [None, first, second],
            },
        };
        // So the default states draw the diffuse colour when no texture is bound.
        if !has_texture && operation.names(Source::Texture) {
            Self::KEEP
        } else {
            operation
        }
    }

    pub fn is_bump(&self) -> bool {
        matches!(
            self.op,
            TextureOp::BumpEnvMap | TextureOp::BumpEnvMapLuminance
        )
    }

    fn reads(&self, source: Source) -> bool {
        let implied = self.is_bump()
            || matches!(
                self.op,
                TextureOp::BlendTextureAlpha | TextureOp::BlendTextureAlphaPm
            );
        (implied && source == Source::Texture) || self.names(source)
    }

    fn names(&self, source: Source) -> bool {
        self.arguments
            .iter()
            .flatten()
            .any(|argument| argument.source == source)
    }
}

impl Argument {
    const fn plain(source: Source) -> Self {
        Self {
            source,
            complement: false,
            replicate_alpha: false,
        }
    }

    /// From a `D3DTA` number.
    fn new(number: u32) -> Self {
        let source = match number & 0xF {
            0 => Source::Diffuse,
            2 => Source::Texture,
            3 => Source::Factor,
            4 => Source::Specular,
            5 => Source::Temporary,
            6 => Source::Constant,
            _ => Source::Current,
        };
        Self {
            source,
            complement: number & 0x10 != 0,
            replicate_alpha: number & 0x20 != 0,
        }
    }
}
