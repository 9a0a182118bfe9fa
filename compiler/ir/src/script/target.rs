//! The off-screen targets that an effect declares, from their semantics and annotations.

use super::has_semantic;
use crate::diagnostic::Report;
use crate::effect::{Annotations, Channels, EffectData, Parameter};
use crate::ir::{Dimension, Id, Object, Type};

/// A texture parameter that scripts can draw to.
#[derive(Clone, Debug)]
pub struct Target {
    pub parameter: Id<Parameter>,
    pub role: Role,
    pub size: Size,
    pub format: Format,
    pub channels: Channels,
    /// 0 for all.
    pub levels: u32,
    /// Whether a script of this effect draws to it.
    pub is_drawn: bool,
}

/// What a target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Color,
    Depth,
    /// MikuMikuEffect's `OFFSCREENRENDERTARGET`, which the host draws to.
    Offscreen,
}

/// How large a target is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Pixels([u32; 2]),
    /// Times the host's target.
    Ratio([f64; 2]),
}

/// Formats that every WebGPU device draws to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Rgba8,
    Rgb10a2,
    R16f,
    Rg16f,
    Rgba16f,
    R32f,
    Rg32f,
    Rgba32f,
    Depth,
}

/// Each `D3DFORMAT`, with the nearest format that holds it and how that reads.
pub(super) const FORMATS: &[(&[&str], Format, Channels)] = &[
    (
        &[
            "A8R8G8B8", "A8B8G8R8", "A4R4G4B4", "A1R5G5B5", "A8L8", "A8", "UNKNOWN",
        ],
        Format::Rgba8,
        Channels::Rgba,
    ),
    (
        &["X8R8G8B8", "X8B8G8R8", "R8G8B8", "R5G6B5", "X1R5G5B5"],
        Format::Rgba8,
        Channels::Rgb,
    ),
    (&["L8"], Format::Rgba8, Channels::Luminance),
    (&["L16"], Format::R16f, Channels::Luminance),
    (
        &["A2B10G10R10", "A2R10G10B10"],
        Format::Rgb10a2,
        Channels::Rgba,
    ),
    (&["R16F"], Format::R16f, Channels::Red),
    (
        &["G16R16F", "G16R16", "V8U8", "V16U16"],
        Format::Rg16f,
        Channels::RedGreen,
    ),
    (
        &["A16B16G16R16F", "A16B16G16R16", "Q8W8V8U8", "Q16W16V16U16"],
        Format::Rgba16f,
        Channels::Rgba,
    ),
    (&["R32F"], Format::R32f, Channels::Red),
    (&["G32R32F"], Format::Rg32f, Channels::RedGreen),
    (&["A32B32G32R32F"], Format::Rgba32f, Channels::Rgba),
    (
        &["D24S8", "D24X8", "D24X4S4", "D24FS8", "D32", "D16", "D15S1"],
        Format::Depth,
        Channels::Shadow,
    ),
    (
        &["D24S8_SHADOWMAP", "D24X8_SHADOWMAP", "D16_SHADOWMAP"],
        Format::Depth,
        Channels::Shadow,
    ),
];

impl Role {
    pub(super) fn of(parameter: &Parameter) -> Option<Self> {
        let Type::Object(Object::Texture(_)) = parameter.ty else {
            return None;
        };
        let roles = [
            ("RENDERCOLORTARGET", Self::Color),
            ("RENDERDEPTHSTENCILTARGET", Self::Depth),
            ("OFFSCREENRENDERTARGET", Self::Offscreen),
        ];
        roles
            .into_iter()
            .find(|(semantic, _)| has_semantic(parameter, semantic))
            .map(|(_, role)| role)
    }
}

impl Target {
    pub(super) fn new(
        effect: &EffectData,
        id: Id<Parameter>,
        role: Role,
        reports: &mut Vec<Report>,
    ) -> Self {
        let parameter = &effect.parameters[id];
        let annotations = Annotations(effect, &parameter.annotations);
        if let Type::Object(Object::Texture(Some(Dimension::Cube | Dimension::D3))) = parameter.ty {
            let report = Report::warning(format!(
                "scripts draw only to 2D targets, so `{}` is one",
                parameter.name
            ));
            reports.push(report.at(parameter.span));
        }
        let (format, channels) = format(annotations, role, reports);
        let levels = annotations
            .numbers(&["MipLevels", "Levels"])
            .first()
            .filter(|_| role != Role::Depth);
        let levels = levels.map_or(1, |&levels| levels as u32);
        Self {
            parameter: id,
            role,
            size: size(annotations),
            format,
            channels,
            levels,
            is_drawn: false,
        }
    }
}

fn size(annotations: Annotations) -> Size {
    let pair = |names| {
        let numbers = annotations.numbers(names);
        Some([*numbers.first()?, *numbers.get(1).or(numbers.first())?])
    };
    let sides = || Some([pair(&["Width"])?[0], pair(&["Height"])?[0]]);
    match pair(&["Dimensions", "RenderTargetDimensions"]).or_else(sides) {
        Some(pixels) => Size::Pixels(pixels.map(|side| side as u32)),
        None => Size::Ratio(pair(&["ViewportRatio"]).unwrap_or([1.0; 2])),
    }
}

/// In upper case, without `D3DFMT_`.
pub(super) fn format_name(text: &str) -> String {
    text.trim()
        .to_ascii_uppercase()
        .trim_start_matches("D3D")
        .trim_start_matches("FMT_")
        .into()
}

fn format(annotations: Annotations, role: Role, reports: &mut Vec<Report>) -> (Format, Channels) {
    let suitable = FORMATS
        .iter()
        .filter(|row| (row.1 == Format::Depth) == (role == Role::Depth));
    let (usual, format, channels) = *suitable.clone().next().expect("each role has a format");
    let Some((text, annotation)) = annotations
        .text(&["Format"])
        .zip(annotations.find(&["Format"]))
    else {
        return (format, channels);
    };
    let name = &*format_name(text);
    let found = suitable.clone().find(|(names, ..)| names.contains(&name));
    found
        .map(|&(_, format, channels)| (format, channels))
        .unwrap_or_else(|| {
            let report = Report::warning(format!("this target cannot have the format `{text}`"))
                .label(annotation.span, format!("it gets `{}`", usual[0]));
            reports
                .push(report.suggest(name, suitable.flat_map(|(names, ..)| names.iter().copied())));
            (format, channels)
        })
}
