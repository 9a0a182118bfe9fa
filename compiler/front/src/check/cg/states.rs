//! CgFX's OpenGL states, as the Direct3D 9 states that mean the same.

use fxport_ir::effect::Assignment;
use fxport_ir::state::State;
use fxport_ir::state::values::{Cull, Filter};

use super::super::sampler::constant_state;
use super::super::state::same_value;
use super::super::{Checked, Checker};
use crate::syntax::tree::{Expr, ExprKind, Name, StateLine};

/// An OpenGL state, and the state that each component of its value sets.
type Mapping = (&'static str, &'static [State]);

const PASS_STATES: &[Mapping] = &[
    ("DepthTestEnable", &[State::ZEnable]),
    ("DepthMask", &[State::ZWriteEnable]),
    ("DepthFunc", &[State::ZFunc]),
    ("AlphaTestEnable", &[State::AlphaTestEnable]),
    ("BlendEnable", &[State::AlphaBlendEnable]),
    ("BlendFunc", &[State::SrcBlend, State::DestBlend]),
    (
        "BlendFuncSeparate",
        &[
            State::SrcBlend,
            State::DestBlend,
            State::SrcBlendAlpha,
            State::DestBlendAlpha,
        ],
    ),
    ("BlendEquation", &[State::BlendOp]),
    (
        "BlendEquationSeparate",
        &[State::BlendOp, State::BlendOpAlpha],
    ),
    ("BlendColor", &[State::BlendFactor]),
    ("StencilTestEnable", &[State::StencilEnable]),
    (
        "StencilFunc",
        &[State::StencilFunc, State::StencilRef, State::StencilMask],
    ),
    (
        "StencilOp",
        &[State::StencilFail, State::StencilZFail, State::StencilPass],
    ),
    ("StencilMask", &[State::StencilWriteMask]),
    ("ShadeModel", &[State::ShadeMode]),
    ("LightingEnable", &[State::Lighting]),
    ("LightModelAmbient", &[State::Ambient]),
    ("NormalizeEnable", &[State::NormalizeNormals]),
    ("MaterialEmission", &[State::MaterialEmissive]),
    ("MaterialShininess", &[State::MaterialPower]),
    ("FogMode", &[State::FogTableMode]),
    ("MultisampleEnable", &[State::MultiSampleAntialias]),
    ("LineSmoothEnable", &[State::AntialiasedLineEnable]),
];

/// These start with the face that they are for. OpenGL's front faces are counter-clockwise.
const BY_FACE: &[(&str, &[State], &[State])] = &[
    (
        "StencilFuncSeparate",
        &[State::CcwStencilFunc, State::StencilRef, State::StencilMask],
        &[State::StencilFunc, State::StencilRef, State::StencilMask],
    ),
    (
        "StencilOpSeparate",
        &[
            State::CcwStencilFail,
            State::CcwStencilZFail,
            State::CcwStencilPass,
        ],
        &[State::StencilFail, State::StencilZFail, State::StencilPass],
    ),
    (
        "StencilMaskSeparate",
        &[State::StencilWriteMask],
        &[State::StencilWriteMask],
    ),
    ("PolygonMode", &[State::FillMode], &[State::FillMode]),
];

const SAMPLER_STATES: &[Mapping] = &[
    ("WrapS", &[State::AddressU]),
    ("WrapT", &[State::AddressV]),
    ("WrapR", &[State::AddressW]),
    ("LODBias", &[State::MipMapLodBias]),
];

/// OpenGL's names of values, with Direct3D's.
const VALUES: &[(&str, &str)] = &[
    ("LEqual", "LessEqual"),
    ("GEqual", "GreaterEqual"),
    ("DstColor", "DestColor"),
    ("DstAlpha", "DestAlpha"),
    ("OneMinusSrcColor", "InvSrcColor"),
    ("OneMinusSrcAlpha", "InvSrcAlpha"),
    ("OneMinusDstColor", "InvDestColor"),
    ("OneMinusDestColor", "InvDestColor"),
    ("OneMinusDstAlpha", "InvDestAlpha"),
    ("OneMinusDestAlpha", "InvDestAlpha"),
    ("SrcAlphaSaturate", "SrcAlphaSat"),
    ("ConstantColor", "BlendFactor"),
    ("OneMinusConstantColor", "InvBlendFactor"),
    ("FuncAdd", "Add"),
    ("FuncSubtract", "Subtract"),
    ("FuncReverseSubtract", "RevSubtract"),
    ("Incr", "IncrSat"),
    ("Decr", "DecrSat"),
    ("IncrWrap", "Incr"),
    ("DecrWrap", "Decr"),
    ("Smooth", "Gouraud"),
    ("Line", "Wireframe"),
    ("Fill", "Solid"),
    ("Repeat", "Wrap"),
    ("ClampToEdge", "Clamp"),
    ("ClampToBorder", "Border"),
    ("MirroredRepeat", "Mirror"),
    ("MirrorClamp", "MirrorOnce"),
    ("MirrorClampToEdge", "MirrorOnce"),
];

const FILTERS: &[(&str, Filter, Filter)] = &[
    ("Nearest", Filter::Point, Filter::None),
    ("NearestMipMapNearest", Filter::Point, Filter::Point),
    ("NearestMipMapLinear", Filter::Point, Filter::Linear),
    ("LinearMipMapNearest", Filter::Linear, Filter::Point),
    ("LinearMipMapLinear", Filter::Linear, Filter::Linear),
];

impl<'a> Checker<'a> {
    /// Translates an OpenGL pass state, and says whether the line was one. `lines` are all those of the pass.
    pub(in crate::check) fn opengl_pass_state(
        &mut self,
        name: Name<'a>,
        value: &'a Expr<'a>,
        lines: &[&StateLine],
        states: &mut Vec<Assignment>,
    ) -> Checked<bool> {
        let is = |known: &str| known.eq_ignore_ascii_case(name.text);
        let parts = self.components_of(value);
        if let Some((_, targets)) =
            PASS_STATES
                .iter()
                .find(|(known, _)| is(known))
                .filter(|(known, targets)| {
                    State::named(known).is_none() || parts.len() == targets.len()
                })
        {
            let whole = &*self.arena.alloc([value]);
            self.set_each(
                name,
                targets,
                if targets.len() == 1 { whole } else { parts },
                states,
            )?;
            if name.text.to_ascii_lowercase().ends_with("separate") {
                states.push(constant_state(
                    State::SeparateAlphaBlendEnable,
                    1,
                    name.span,
                ));
            }
        } else if let (Some((_, front, back)), [face, parts @ ..]) =
            (BY_FACE.iter().find(|(known, ..)| is(known)), parts)
        {
            for (targets, other) in [(front, "Back"), (back, "Front")] {
                if !names(face, other) {
                    self.set_each(name, targets, parts, states)?;
                }
            }
            if is("StencilOpSeparate") || is("StencilFuncSeparate") {
                states.push(constant_state(State::TwoSidedStencilMode, 1, name.span));
            }
        } else if is("VertexProgram") || is("FragmentProgram") {
            let (state, latest) = if is("VertexProgram") {
                (State::VertexShader, "vp40")
            } else {
                (State::PixelShader, "fp40")
            };
            states.push(self.state_assignment(
                state,
                0,
                self.with_profile(value, latest),
                name.span,
            )?);
        } else if is("CullFaceEnable") || is("CullFace") || is("FrontFace") {
            states.extend(
                culling(lines).map(|cull| constant_state(State::CullMode, cull as u32, name.span)),
            );
        } else if is("ColorMask") {
            let channels = parts
                .iter()
                .map(|part| self.constant_integer(part))
                .collect::<Checked<Vec<_>>>()?;
            let mask = (0..4)
                .filter(|&bit| {
                    channels
                        .get(bit)
                        .or(channels.last())
                        .is_some_and(|&on| on != 0)
                })
                .map(|bit| 1 << bit)
                .sum();
            states.push(constant_state(State::ColorWriteEnable, mask, name.span));
        } else if let (true, [function, reference]) = (is("AlphaFunc"), parts) {
            self.set_each(name, &[State::AlphaFunc], &[function], states)?;
            let reference = self.expression(reference)?;
            let level = self
                .default_value(reference)?
                .first()
                .map_or(0.0, |alpha| (alpha * 255.0).round());
            states.push(constant_state(State::AlphaRef, level as u32, name.span));
        } else if State::named(name.text).is_none() {
            return Ok(self.ignore_state(name, value));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Translates an OpenGL sampler state, and says whether the line was one.
    pub(in crate::check) fn opengl_sampler_state(
        &mut self,
        name: Name<'a>,
        value: &'a Expr<'a>,
        states: &mut Vec<Assignment>,
    ) -> Checked<bool> {
        let filter = FILTERS.iter().find(|(known, ..)| names(value, known));
        match (
            State::named(name.text),
            filter,
            SAMPLER_STATES
                .iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(name.text)),
        ) {
            (
                Some((state @ (State::MinFilter | State::MagFilter), _)),
                Some(&(_, texels, levels)),
                _,
            ) => {
                states.push(constant_state(state, texels as u32, name.span));
                states.extend(
                    (state == State::MinFilter)
                        .then(|| constant_state(State::MipFilter, levels as u32, name.span)),
                );
            }
            (Some(_), ..) => return Ok(false),
            (None, _, Some((_, targets))) => self.set_each(name, targets, &[value], states)?,
            (None, ..) => return Ok(self.ignore_state(name, value)),
        }
        Ok(true)
    }

    /// A host could register states of its own with Cg, so an unknown one is no error.
    fn ignore_state(&mut self, name: Name, value: &Expr) -> bool {
        if !names(value, "NULL") {
            self.warn(
                name.span,
                format!(
                    "the state `{}` has no counterpart here, and is ignored",
                    name.text
                ),
            );
        }
        true
    }

    fn set_each(
        &mut self,
        name: Name,
        targets: &[State],
        values: &[&'a Expr<'a>],
        states: &mut Vec<Assignment>,
    ) -> Checked<()> {
        if targets.len() != values.len() {
            return self.error(
                name.span,
                format!(
                    "`{}` needs {} values here, and has {}",
                    name.text,
                    targets.len(),
                    values.len()
                ),
            );
        }
        for (&state, &value) in targets.iter().zip(values) {
            let renamed = VALUES.iter().find(|(opengl, _)| names(value, opengl));
            let value = renamed.map_or(value, |(_, direct3d)| {
                self.arena.alloc(Expr {
                    kind: ExprKind::Name(direct3d),
                    span: value.span,
                })
            });
            states.push(self.state_assignment(state, 0, value, name.span)?);
        }
        Ok(())
    }

    /// The parts of `{ One, Zero }` or `int2(One, Zero)`.
    fn components_of(&self, value: &'a Expr<'a>) -> &'a [&'a Expr<'a>] {
        match value.kind {
            ExprKind::List(parts) => parts,
            ExprKind::Call(callee, parts)
                if callee
                    .name()
                    .is_some_and(|name| self.find_type(name.text).is_some()) =>
            {
                parts
            }
            _ => self.arena.alloc([value]),
        }
    }

    /// `compile latest` takes its stage from the state that it is given to.
    fn with_profile(&self, value: &'a Expr<'a>, latest: &'static str) -> &'a Expr<'a> {
        match value.kind {
            ExprKind::Compile {
                profile:
                    &Name {
                        text: "latest",
                        span,
                    },
                function,
                arguments,
            } => {
                let profile = self.arena.alloc(Name { text: latest, span });
                self.arena.alloc(Expr {
                    kind: ExprKind::Compile {
                        profile,
                        function,
                        arguments,
                    },
                    ..*value
                })
            }
            _ => value,
        }
    }
}

fn names(value: &Expr, known: &str) -> bool {
    match value.without_parentheses().kind {
        ExprKind::Name(text) => same_value(known, text),
        ExprKind::Literal(token) => token.text == known,
        _ => false,
    }
}

/// What a pass's three culling states come to. Absent if it leaves `CullFaceEnable` to the host.
fn culling(lines: &[&StateLine]) -> Option<Cull> {
    let value = |state: &str| {
        lines.iter().rev().find_map(|line| match line {
            StateLine::Assign { name, value, .. } if name.text.eq_ignore_ascii_case(state) => {
                Some(*value)
            }
            _ => None,
        })
    };
    let is = |state, known| value(state).is_some_and(|value| names(value, known));
    value("CullFaceEnable")?;
    Some(match is("CullFace", "Front") == is("FrontFace", "CW") {
        _ if is("CullFaceEnable", "false") || is("CullFaceEnable", "0") => Cull::None,
        true => Cull::Cw,
        false => Cull::Ccw,
    })
}
