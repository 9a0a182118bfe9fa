//! Writes the texture-stage cascade. Every stage's result is clamped to the range 0 to 1.

use fxport_ir::effect::{EffectData, Handle, Profile, Resource, Sampler, Stage};
use fxport_ir::source::Span;
use fxport_ir::state::State;
use fxport_ir::state::values::TextureOp;
use fxport_ir::{Dimension, ExprKind, Level, Math, Object, Sample, Type, Usage};

use super::code::{Code, Term};
use super::pixel::{Argument, FixedPixel, Operation, Source, TextureStage};
use super::{FixedShader, STAGES, has_bit};

impl FixedPixel {
    /// Generates the stage's shader.
    pub fn build(&self) -> FixedShader {
        let mut effect = EffectData::default();
        let inputs = self.inputs();
        let samplers: [Option<Handle>; STAGES] = std::array::from_fn(|stage| {
            has_bit(inputs.coordinates, stage as u32)
                .then(|| effect.add_object(stage_sampler(stage as u32)))
        });
        let code = Code::new(&mut effect.module, "fixed_pixel", Type::Void);
        let diffuse = code.input("diffuse", Type::FLOAT4, Usage::Color, 0);
        let specular = has_bit(inputs.colors, 1u8)
            .then(|| code.input("specular", Type::FLOAT4, Usage::Color, 1));
        let lookups: [_; STAGES] = std::array::from_fn(|stage| {
            let coordinates = || {
                code.input(
                    &format!("texcoord{stage}"),
                    Type::FLOAT4,
                    Usage::TexCoord,
                    stage as u32,
                )
            };
            samplers[stage].map(|sampler| (sampler, coordinates()))
        });
        let output = code.output("color", Type::FLOAT4, Usage::Color, 0);
        let mut cascade = Cascade {
            code: &code,
            index: 0,
            diffuse,
            specular,
            current: diffuse,
            temporary: None,
            texel: None,
        };
        let mut previous = None;
        for (stage, lookup) in self.stages.iter().flatten().zip(lookups) {
            cascade.sample(stage, lookup, previous);
            cascade.combine(stage);
            (cascade.index, previous) = (cascade.index + 1, Some(stage));
        }
        code.assign(output, cascade.current);
        if let Some(specular) = specular.filter(|_| self.add_specular) {
            code.assign(
                code.xyz(output),
                code.saturate(code.add(code.xyz(output), code.xyz(specular))),
            );
        }
        let function = code.finish();
        let mut fixed = FixedShader::new(effect, Profile::new(Stage::Pixel, 2, 0), function);
        fixed.shader.sampler_registers = samplers
            .into_iter()
            .zip(0..)
            .filter_map(|(sampler, slot)| Some((sampler?, slot)))
            .collect();
        fixed
    }
}

fn stage_sampler(stage: u32) -> Resource {
    let (name, registers) = (format!("s{stage}"), [None, Some(stage)]);
    Resource::Sampler(Sampler {
        name,
        parameter: None,
        registers,
        states: Vec::new(),
        span: Span::NONE,
    })
}

/// What the arguments of stage `index` stand for.
struct Cascade<'a, 'module> {
    code: &'a Code<'module>,
    index: u32,
    diffuse: Term,
    specular: Option<Term>,
    current: Term,
    temporary: Option<Term>,
    texel: Option<Term>,
}

impl Cascade<'_, '_> {
    /// Reads the stage's texture, with what the previous stage does to it.
    fn sample(
        &mut self,
        stage: &TextureStage,
        lookup: Option<(Handle, Term)>,
        previous: Option<&TextureStage>,
    ) {
        let (code, earlier) = (self.code, self.texel.take());
        let Some(((sampler, mut coordinates), dimension)) = lookup.zip(stage.texture) else {
            return;
        };
        let bump = earlier.filter(|_| previous.is_some_and(|previous| previous.color.is_bump()));
        let bump_state = |state| code.state_at(state, self.index - 1);
        if let Some(lane) = stage.divisor.filter(|_| dimension != Dimension::Cube) {
            coordinates = code.divide(coordinates, code.pick(coordinates, [lane][..].into()));
        }
        if let Some(bump) = bump {
            let along = |lane, u, v| {
                code.multiply(
                    code.swizzle(bump, lane),
                    code.vector(&[bump_state(u), bump_state(v)]),
                )
            };
            let shift = code.add(
                along("x", State::BumpEnvMat00, State::BumpEnvMat01),
                along("y", State::BumpEnvMat10, State::BumpEnvMat11),
            );
            coordinates = code.add(coordinates, code.vector(&[shift, code.floats(&[0.0; 2])]));
        }
        let ty = Type::Object(Object::Sampler(Some(dimension)));
        let sampler = code.add_expression(ExprKind::Constant([sampler.component()][..].into()), ty);
        let sample = Sample {
            sampler,
            texture: None,
            dimension,
            coordinates,
            projective: false,
            level: Level::Auto,
            offset: [0; 3],
        };
        let mut texel = code.add_expression(ExprKind::Sample(Box::new(sample)), Type::FLOAT4);
        if let Some(bump) = bump
            .filter(|_| previous.is_some_and(|it| it.color.op == TextureOp::BumpEnvMapLuminance))
        {
            let scaled = code.multiply(code.swizzle(bump, "z"), bump_state(State::BumpEnvLScale));
            texel = code.multiply(
                texel,
                code.saturate(code.add(scaled, bump_state(State::BumpEnvLOffset))),
            );
        }
        let texel = code.define(&format!("texel{}", self.index), texel);
        self.texel = Some(texel);
        if let Some(previous) = previous {
            self.premodulate(previous, texel);
        }
    }

    /// `PreModulate` multiplies what the next stage sees as `Current` by that stage's texture.
    fn premodulate(&mut self, previous: &TextureStage, texel: Term) {
        let code = self.code;
        let parts = [(previous.color, "xyz"), (previous.alpha, "w")];
        if parts
            .iter()
            .any(|(operation, _)| operation.op == TextureOp::PreModulate)
        {
            let parts = parts.map(|(operation, lanes)| {
                match (operation.op, code.swizzle(self.current, lanes)) {
                    (TextureOp::PreModulate, current) => {
                        code.multiply(current, code.swizzle(texel, lanes))
                    }
                    (_, current) => current,
                }
            });
            self.current = code.define("premodulated", code.vector(&parts));
        }
    }

    fn combine(&mut self, stage: &TextureStage) {
        let code = self.code;
        if stage.color.is_bump() {
            return;
        }
        let result = if stage.color == stage.alpha {
            self.operate(stage.color, "xyzw")
        } else {
            code.vector(&[
                self.operate(stage.color, "xyz"),
                self.operate(stage.alpha, "w"),
            ])
        };
        let result = code.define(&format!("stage{}", self.index), code.saturate(result));
        if stage.to_temporary {
            self.temporary = Some(result);
        } else {
            self.current = result;
        }
    }

    fn source(&self, source: Source) -> Term {
        let code = self.code;
        let known = match source {
            Source::Diffuse => Some(self.diffuse),
            Source::Current => Some(self.current),
            Source::Texture => Some(
                self.texel
                    .unwrap_or_else(|| code.floats(&[0.0, 0.0, 0.0, 1.0])),
            ),
            Source::Factor => Some(code.state(State::TextureFactor)),
            Source::Specular => self.specular,
            Source::Temporary => self.temporary,
            Source::Constant => Some(code.state_at(State::Constant, self.index)),
        };
        known.unwrap_or_else(|| code.floats(&[0.0; 4]))
    }

    fn argument(&self, argument: Option<Argument>, lanes: &str) -> Term {
        let argument = argument.expect("an operation keeps the arguments that it reads");
        let lanes = if argument.replicate_alpha {
            &"wwww"[..lanes.len()]
        } else {
            lanes
        };
        let value = self.code.swizzle(self.source(argument.source), lanes);
        if argument.complement {
            self.code.complement(value)
        } else {
            value
        }
    }

    /// Computes these lanes of an operation, before clamping.
    fn operate(&self, Operation { op, arguments }: Operation, lanes: &str) -> Term {
        let code = self.code;
        let first = self.argument(arguments[1], lanes);
        let (zeroth, second) = (
            || self.argument(arguments[0], lanes),
            || self.argument(arguments[2], lanes),
        );
        let first_alpha = || self.argument(arguments[1], "w");
        let alpha_of = |source| code.swizzle(self.source(source), "w");
        let blend = |weight| code.math(Math::Lerp, &[second(), first, weight]);
        let add_scaled = |base, weight| code.add(base, code.multiply(weight, second()));
        let times = |value, factor| code.multiply(value, code.float(factor));
        let signed = |value| code.subtract(value, code.float(0.5));
        match op {
            TextureOp::Modulate => code.multiply(first, second()),
            TextureOp::Modulate2x => times(code.multiply(first, second()), 2.0),
            TextureOp::Modulate4x => times(code.multiply(first, second()), 4.0),
            TextureOp::Add => code.add(first, second()),
            TextureOp::AddSigned => signed(code.add(first, second())),
            TextureOp::AddSigned2x => times(signed(code.add(first, second())), 2.0),
            TextureOp::Subtract => code.subtract(first, second()),
            TextureOp::AddSmooth => add_scaled(first, code.complement(first)),
            TextureOp::BlendDiffuseAlpha => blend(alpha_of(Source::Diffuse)),
            TextureOp::BlendTextureAlpha => blend(alpha_of(Source::Texture)),
            TextureOp::BlendFactorAlpha => blend(alpha_of(Source::Factor)),
            TextureOp::BlendCurrentAlpha => blend(alpha_of(Source::Current)),
            TextureOp::BlendTextureAlphaPm => {
                add_scaled(first, code.complement(alpha_of(Source::Texture)))
            }
            TextureOp::ModulateAlphaAddColor => add_scaled(first, first_alpha()),
            TextureOp::ModulateColorAddAlpha => add_scaled(first_alpha(), first),
            TextureOp::ModulateInvAlphaAddColor => {
                add_scaled(first, code.complement(first_alpha()))
            }
            TextureOp::ModulateInvColorAddAlpha => {
                add_scaled(first_alpha(), code.complement(first))
            }
            TextureOp::MultiplyAdd => add_scaled(zeroth(), first),
            TextureOp::Lerp => blend(zeroth()),
            TextureOp::DotProduct3 => {
                let direction = |index: usize| signed(self.argument(arguments[index], "xyz"));
                code.swizzle(
                    times(code.dot(direction(1), direction(2)), 4.0),
                    &"xxxx"[..lanes.len()],
                )
            }
            TextureOp::Disable
            | TextureOp::SelectArg1
            | TextureOp::SelectArg2
            | TextureOp::PreModulate
            | TextureOp::BumpEnvMap
            | TextureOp::BumpEnvMapLuminance => first,
        }
    }
}
