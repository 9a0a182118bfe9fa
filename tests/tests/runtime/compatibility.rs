//! Keeps the table of states in `docs/compatibility.md` true to the compiler's own.

use std::fmt::Write;

use fxport_compiler::State;
use fxport_ir::state::{Affects, Slots, StateInfo, ValueKind};

const HEADER: &str = "| State | Indices | Value | Default | Becomes |\n|---|---|---|---|---|\n";

#[test]
fn the_documented_states_are_the_compilers() {
    let mut table = String::from(HEADER);
    for info in State::all().map(State::info) {
        let (name, becomes) = (info.name, becomes(info.affects));
        let _ = writeln!(
            table,
            "| `{name}` | {} | {} | {} | {becomes} |",
            indices(info.slots),
            value(info.kind),
            default(info)
        );
    }
    let page = include_str!("../../../docs/compatibility.md").replace('\r', "");
    assert!(
        page.ends_with(&table),
        "docs/compatibility.md should end with this table:\n{table}"
    );
}

fn indices(slots: Slots) -> String {
    match slots {
        Slots::One => String::new(),
        Slots::Count(count) => format!("0–{}", count - 1),
        Slots::Lights => "any".into(),
        Slots::Samplers => "samplers".into(),
    }
}

fn value(kind: ValueKind) -> String {
    match kind {
        ValueKind::Enum([("False", 0), ("True", 1)]) => "bool".into(),
        ValueKind::Flags([]) => "int".into(),
        ValueKind::Enum(names) | ValueKind::Flags(names) => names
            .iter()
            .map(|&(name, _)| name)
            .collect::<Vec<_>>()
            .join(", "),
        ValueKind::PackedColor => "8-bit color".into(),
        other => format!("{other:?}").to_lowercase(),
    }
}

fn default(info: &StateInfo) -> String {
    let first = info.default.first().copied().unwrap_or(0.0);
    match info.kind {
        ValueKind::Enum(names) => names
            .iter()
            .find(|name| name.1 as f32 == first)
            .map_or("", |name| name.0)
            .into(),
        ValueKind::Matrix => "identity".into(),
        ValueKind::Object => "NULL".into(),
        ValueKind::Flags(_) if first == 0xFF_FFFF as f32 => "all bits".into(),
        _ if info.default.len() > 1 => info
            .default
            .iter()
            .map(f32::to_string)
            .collect::<Vec<_>>()
            .join(", "),
        _ => first.to_string(),
    }
}

fn becomes(affects: Affects) -> &'static str {
    match affects {
        Affects::Pipeline => "pipeline",
        Affects::Variant => "shader code",
        Affects::Uniform => "uniform",
        Affects::Dynamic => "render pass",
        Affects::Sampler => "binding",
        Affects::Nothing => "nothing",
        Affects::Unsupported => "**unsupported**",
    }
}
