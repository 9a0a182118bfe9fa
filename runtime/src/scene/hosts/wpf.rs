//! Windows Presentation Foundation: a bare pixel shader, with a premultiplied input in `s0`.
//!
//! Shazzam keeps each constant's default in a comment above it: `/// <defaultValue>0.5,0.5</defaultValue>`.

use fxport_compiler::CompiledEffect;
use fxport_ir::Id;
use fxport_ir::effect::Parameter;
use fxport_ir::source::Span;
use fxport_runtime_core::{Result, States};

use super::{Supply, bare_pixel_shader};

pub(super) fn recognizes(effect: &CompiledEffect) -> bool {
    bare_pixel_shader(effect).is_some()
}

pub(super) fn has_tags(effect: &CompiledEffect) -> bool {
    effect
        .parameters
        .iter()
        .any(|(id, _)| comments(effect, id).contains("<defaultvalue>"))
}

pub(super) fn supply(supply: &mut Supply) -> Result<()> {
    let (compiled, [width, height]) = (
        supply.effect.compiled().clone(),
        supply.size.map(|side| side as f32),
    );
    for leaf in supply
        .leaves
        .clone()
        .iter()
        .filter(|leaf| leaf.path() == leaf.parameter().name)
    {
        let text = comments(&compiled, leaf.id);
        let middle = || {
            let ends = tag(&text, "<minvalue>")?
                .into_iter()
                .zip(tag(&text, "<maxvalue>")?);
            Some(
                ends.map(|(least, greatest)| least.midpoint(greatest))
                    .collect(),
            )
        };
        // The C# class names the register of `DdxUvDdyUv`, so only the constant's name can tell here.
        if leaf.path().to_ascii_lowercase().contains("ddx") && leaf.shape.components() == 4 {
            supply.give(leaf, &[width.recip(), 0.0, 0.0, height.recip()])?;
        } else if let Some(numbers) = tag(&text, "<defaultvalue>").or_else(middle) {
            supply.give(leaf, &numbers)?;
        }
    }
    // WPF blends as XNA's sprites do.
    supply.guesses.states = States::sprite_batch();
    (supply.guesses.input_is_first, supply.guesses.premultiplies) = (true, true);
    supply.clamp_samplers()
}

/// Those between a parameter and the one before it, in lower case.
fn comments(effect: &CompiledEffect, id: Id<Parameter>) -> String {
    let (sources, span) = (&effect.sources, effect.parameters[id].span);
    let start = match id.index().checked_sub(1) {
        Some(earlier) => effect.parameters[Id::new(earlier)].span.end,
        None => sources
            .file_around(span)
            .map_or(span.start, |file| file.start),
    };
    let found = sources.comments_in(Span::new(start.min(span.start), span.start));
    let lines = Vec::from_iter(
        found
            .iter()
            .filter_map(|comment| sources.text(comment.span)),
    );
    lines.join("\n").to_ascii_lowercase()
}

/// Numbers, a colour's name, or `#AARRGGBB`. The closing tag is often malformed.
fn tag(text: &str, opening: &str) -> Option<Vec<f32>> {
    let value = text
        .rsplit_once(opening)?
        .1
        .split(['<', '/', '\n'])
        .next()?
        .trim();
    let numbers = value.split([',', ' ']).filter(|part| !part.is_empty());
    let numbers = numbers
        .map(|part| part.trim_end_matches(['f', 'd']).parse().ok())
        .collect::<Option<Vec<_>>>();
    numbers.filter(|numbers| !numbers.is_empty()).or_else(|| {
        // The names are those of CSS, which puts alpha last.
        let css = match value
            .strip_prefix('#')
            .filter(|digits| digits.len().is_multiple_of(4))
        {
            Some(digits) => digits
                .split_at_checked(digits.len() / 4)
                .map(|(alpha, rgb)| format!("#{rgb}{alpha}"))?,
            None if value == "transparent" => "#ffffff00".into(),
            None => value.into(),
        };
        Some(color::parse_color(&css).ok()?.components.into())
    })
}
