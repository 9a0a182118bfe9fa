//! The doc comments of a port: what a parameter's declaration said beyond its type, and what each helper is for.

use fxport_ir::effect::{EffectData, Handle, Parameter};
use fxport_ir::source::{Span, printable};
use fxport_ir::state::State;
use fxport_ir::{Function, Global, Id, Scalar, Storage, Type};

use crate::wgsl::{LINE_LENGTH, Printer};

/// A longer default is left to the manifest.
const MOST_NUMBERS: usize = 16;

impl Printer<'_> {
    pub(super) fn document(&mut self, id: Id<Parameter>) {
        let Some(effect) = self.author.as_ref().map(|author| author.effect) else {
            return;
        };
        let parameter = &effect.parameters[id];
        let mut facts = Vec::from_iter(
            parameter
                .semantic
                .as_ref()
                .map(|semantic| format!("Semantic: {semantic}.")),
        );
        facts.extend(
            parameter
                .ty
                .holds(|scalar| scalar == Scalar::Bool)
                .then(|| "A flag: 0 or 1.".into()),
        );
        let is_padded = matches!(parameter.ty, Type::Array(_))
            && effect
                .module
                .part(parameter.ty, 0)
                .numeric()
                .is_some_and(|(_, shape)| shape.components() <= 2);
        facts.extend(is_padded.then(|| "Each element is padded to four components.".into()));
        facts.extend(
            parameter
                .default
                .as_ref()
                .map(|default| match default.len() {
                    ..=MOST_NUMBERS => {
                        format!("Default: {}.", value(effect, parameter.ty, default))
                    }
                    _ => "Its default is in the manifest.".into(),
                }),
        );
        self.doc_in_pieces(facts.iter().map(String::as_str));
        let annotations = parameter
            .annotations
            .iter()
            .map(|it| format!("{} = {};", it.name, value(effect, it.ty, &it.value)));
        self.doc_in_pieces(annotations.collect::<Vec<_>>().iter().map(String::as_str));
    }

    /// Explains a global that is not the author's.
    pub(super) fn note(&mut self, id: Id<Global>) {
        let global = &self.module.globals[id];
        match (&global.storage, &*global.name) {
            (&Storage::State(state, _), _) => self.doc(match state {
                State::Viewport => {
                    "The viewport's x, y, width and height, in pixels. The host sets it for each draw."
                }
                State::WorldTransform => "Fixed function: from the mesh's space to the world's.",
                State::ViewTransform => "Fixed function: from the world's space to the eye's.",
                State::ProjectionTransform => "Fixed function: from the eye's space to clip space.",
                _ => "A state of the Direct3D 9 device. The manifest has its value in each pass.",
            }),
            (_, name) if global.span == Span::NONE => self.doc(purpose(name)),
            _ => {}
        }
    }

    pub(super) fn function_note(&mut self, id: Id<Function>) {
        let function = &self.module.functions[id];
        let name = function.name.split("_float").next().unwrap_or_default();
        if function.span == Span::NONE {
            self.doc(purpose(
                name.trim_end_matches(|letter: char| letter.is_ascii_digit()),
            ));
        }
    }

    fn doc(&mut self, text: &str) {
        self.doc_in_pieces(text.split_whitespace());
    }

    /// Lines break only between pieces.
    fn doc_in_pieces<'t>(&mut self, pieces: impl Iterator<Item = &'t str>) {
        let (mut pieces, room) = (pieces.peekable(), LINE_LENGTH - 4 * self.indent);
        while let Some(first) = pieces.next() {
            let mut line = format!("/// {first}");
            while let Some(piece) = pieces.next_if(|piece| line.len() + piece.len() < room) {
                line.extend([" ", piece]);
            }
            self.start_line();
            self.text.extend(line.chars().map(printable).chain(['\n']));
        }
    }
}

fn value(effect: &EffectData, ty: Type, components: &[f64]) -> String {
    let (mut texts, mut rest) = (Vec::new(), components.iter());
    effect.module.for_each_leaf(ty, &mut |leaf| {
        texts.extend(rest.by_ref().take(effect.module.components(leaf)).map(
            |&number| match leaf {
                Type::Numeric(Scalar::Int | Scalar::Uint, _) => number.to_string(),
                Type::Numeric(..) => format!("{:?}", number as f32).trim_end_matches(".0").into(),
                _ => format!(
                "\"{}\"",
                Handle::from_component(number).and_then(|it| effect.string(it)).unwrap_or_default()
            ),
            },
        ));
    });
    if texts.len() == 1 {
        texts.concat()
    } else {
        format!("({})", texts.join(", "))
    }
}

/// Why a helper is there, by its name without the width that it ends in.
fn purpose(name: &str) -> &'static str {
    match name {
        "TINY" => "Stands in for a divisor of zero.",
        "HUGE" => "Stands in for an infinity. Zero times this is zero, as in Direct3D 9.",
        "MAX_LOOP_ROUNDS" => "Direct3D 9 ended a loop here, unless constants fixed its rounds.",
        "half_pixel" => {
            "Moves a position by half a pixel, since Direct3D 9 put pixel centres at whole coordinates."
        }
        "bias_depth" => {
            "Adds the depth bias, without pushing a vertex through the near or the far plane."
        }
        "alpha_byte" => "Alpha on the scale of the alpha test, from 0 to 255.",
        "nonzero" => "Keeps a division finite: x / 0 is then huge, and 0 / 0 is 0.",
        "finite" => "Brings back a value that has overflowed, so that zero times it is zero.",
        "safe_normalize" => "`normalize`, except that a zero vector stays zero.",
        "safe_pow" => {
            "`pow` of the base's magnitude, where `pow(0, 0)` is 1 and no result is infinite."
        }
        "smooth_step" => "`smoothstep`, also for edges that fall or meet.",
        "wrap_angle" => {
            "Brings an angle between -π and π, the only range in which WGSL promises an accurate sine."
        }
        "arc_cos" => "`acos` as Direct3D 9 approximated it, which goes on past ±1.",
        "divide_whole" => "Divides whole numbers that are held in floats.",
        "remainder_whole" => "The remainder of whole numbers that are held in floats.",
        "decode_srgb" => "From sRGB to linear. A texture with an sRGB view would not need it.",
        "encode_srgb" => "From linear to sRGB. A target with an sRGB view would not need it.",
        "sample_chosen" => "Reads whichever of several textures a number stands for.",
        "to_mat3x" => "The rotation and scale of a transform: HLSL's `(float3x3)m`.",
        _ if name.starts_with("finish_") => {
            "What the device did to a shader's outputs, such as clamping vertex colours."
        }
        _ if name.starts_with("fixed_vertex") => {
            "What the device did for a pass without a vertex shader."
        }
        _ if name.starts_with("fixed_pixel") => {
            "What the device did for a pass without a pixel shader."
        }
        _ if name.starts_with("tex") && name.ends_with("lod") => {
            "A lookup whose mip level is the w of its coordinates."
        }
        _ if name.starts_with("tex") && name.ends_with("bias") => {
            "A lookup whose mip bias is the w of its coordinates."
        }
        _ if name.starts_with("tex") && name.ends_with("proj") => {
            "A lookup whose coordinates are divided by their w."
        }
        "pow" => "A whole power by multiplication, which keeps the sign of the base.",
        _ if name.starts_with("sample_") => {
            "Reads a texture with the states that a WebGPU sampler lacks."
        }
        _ if name.ends_with("_at") => "One element, or zero if the index is out of range.",
        _ => "",
    }
}
