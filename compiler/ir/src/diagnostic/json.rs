//! A diagnostic as JSON, for editors. Keys may be added; anything else raises the version.

use serde_json::{Value, json};

use super::{Diagnostic, Label};

const VERSION: u32 = 1;

pub(super) fn to_json(diagnostic: &Diagnostic) -> Value {
    json!({
        "version": VERSION,
        "severity": diagnostic.severity.to_string(),
        "message": diagnostic.message,
        "effect": diagnostic.effect.as_ref().map(|path| path.to_string_lossy()),
        "labels": diagnostic.labels.iter().map(label).collect::<Value>(),
        "notes": diagnostic.notes,
        "help": diagnostic.help,
    })
}

fn label(Label { location, text }: &Label) -> Value {
    json!({
        "file": location.path().to_string_lossy(),
        "line": location.line(),
        "column": location.column(),
        "end_line": location.end_line(),
        "end_column": location.end_column(),
        "text": text,
    })
}
