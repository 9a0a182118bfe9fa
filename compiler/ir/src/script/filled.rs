//! The annotations of a texture that a function fills.

use rustc_hash::FxHashSet;

use super::target;
use super::target::format_name;
use crate::diagnostic::Report;
use crate::effect::{Annotations, Channels, EffectData};
use crate::ir::{Object, Type};

/// The formats that read otherwise than a target of that name does, or that no target has.
const FORMATS: &[(&[&str], Channels)] = &[
    (&["A8"], Channels::Alpha),
    (&["A8L8", "A4L4"], Channels::LuminanceAlpha),
    (&["X8L8V8U8", "L6V5U5", "X4R4G4B4", "R3G3B2"], Channels::Rgb),
    (
        &[
            "A2W10V10U10",
            "A8R3G3B2",
            "DXT1",
            "DXT2",
            "DXT3",
            "DXT4",
            "DXT5",
        ],
        Channels::Rgba,
    ),
];

/// The channels that a filled texture keeps, if its `Format` is one that can be filled.
pub fn filled_channels(format: &str) -> Option<Channels> {
    let name = format_name(format);
    let of_targets = target::FORMATS
        .iter()
        .map(|&(names, _, channels)| (names, channels));
    let found = FORMATS
        .iter()
        .copied()
        .chain(of_targets)
        .find(|(names, _)| names.contains(&&*name));
    found
        .map(|(_, channels)| channels)
        .filter(|&channels| channels != Channels::Shadow)
}

pub(super) fn check(effect: &EffectData, reports: &mut Vec<Report>) {
    let textures = effect
        .parameters
        .iter()
        .filter(|(_, own)| matches!(own.ty, Type::Object(Object::Texture(_))));
    let mut functions = None;
    for annotations in textures.map(|(_, own)| Annotations(effect, &own.annotations)) {
        let text = |name| {
            annotations
                .text(&[name])
                .zip(annotations.find(&[name]).map(|own| own.span))
        };
        let Some((function, span)) = text("function") else {
            continue;
        };
        let names = || {
            effect
                .module
                .functions
                .iter()
                .map(|(_, own)| own.name.as_str())
        };
        if !functions
            .get_or_insert_with(|| FxHashSet::from_iter(names()))
            .contains(function)
        {
            reports.push(
                Report::warning(format!(
                    "there is no function `{function}` to fill this texture"
                ))
                .at(span),
            );
        }
        if let Some((format, span)) =
            text("Format").filter(|(format, _)| filled_channels(format).is_none())
        {
            let report = Report::warning(format!("a function cannot fill the format `{format}`"));
            reports.push(report.label(span, "it gets four channels"));
        }
    }
}
