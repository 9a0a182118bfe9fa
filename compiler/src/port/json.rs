//! Lays JSON out as a person would: on one line whatever fits, and without the keys that are `null`.

use serde_json::Value;

use crate::reflection::shortest;

const LINE_WIDTH: usize = 130;

pub(super) fn write(value: &Value) -> String {
    in_lines(value, 0) + "\n"
}

/// An object or a list with a line for each item.
fn in_lines(value: &Value, indent: usize) -> String {
    let ([open, close], items) = items(value);
    let margin = " ".repeat(indent + 2);
    let line = |(key, item): (String, &Value)| {
        let (start, text) = (format!("{margin}{key}"), in_one_line(item));
        let holds_objects = item
            .as_array()
            .is_some_and(|list| list.iter().any(Value::is_object));
        let is_too_long =
            start.len() + text.len() >= LINE_WIDTH && (item.is_object() || holds_objects);
        // The tables at the top have a line for each entry, so that an edit changes one line.
        let is_table =
            indent == 0 && (holds_objects || item.as_object().is_some_and(|keys| !keys.is_empty()));
        start
            + &if is_too_long || is_table {
                in_lines(item, indent + 2)
            } else {
                text
            }
    };
    format!(
        "{open}\n{}\n{}{close}",
        Vec::from_iter(items.into_iter().map(line)).join(",\n"),
        &margin[2..]
    )
}

fn in_one_line(value: &Value) -> String {
    match value {
        Value::Object(_) | Value::Array(_) => {
            let ([open, close], items) = items(value);
            let items = Vec::from_iter(
                items
                    .into_iter()
                    .map(|(key, item)| key + &in_one_line(item)),
            );
            format!("{open}{}{close}", items.join(", "))
        }
        Value::Number(number) => match number.as_f64().unwrap_or_default() {
            whole if whole.fract() == 0.0 && whole.abs() < 1e10 => (whole as i64).to_string(),
            float => Value::from(shortest(float)).to_string(),
        },
        _ => value.to_string(),
    }
}

/// The brackets, and each item with the text of its key.
fn items(value: &Value) -> ([char; 2], Vec<(String, &Value)>) {
    match value {
        Value::Object(keys) => {
            let given = keys.iter().filter(|(_, item)| !item.is_null());
            (
                ['{', '}'],
                given
                    .map(|(key, item)| (format!("{}: ", Value::from(key.as_str())), item))
                    .collect(),
            )
        }
        _ => (
            ['[', ']'],
            value
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| (String::new(), item))
                .collect(),
        ),
    }
}
