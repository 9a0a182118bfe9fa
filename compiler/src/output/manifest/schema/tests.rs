//! The committed schema and TypeScript types are those of the Rust types. `FXPORT_UPDATE=1` rewrites them.

use std::path::Path;
use std::{env, fs};

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use crate::output::manifest::Manifest;

#[test]
fn the_json_schema_is_current() {
    assert_current("docs/manifest.schema.json", &format!("{:#}\n", schema()));
}

#[test]
fn the_typescript_types_are_current() {
    let schema = schema();
    let mut text =
        "// The types of manifest.json, generated from fxport's Rust types. Do not edit.\n"
            .to_owned();
    text += &declaration("Manifest", &schema);
    text.extend(entries(&schema["$defs"]).map(|(name, schema)| declaration(name, schema)));
    assert_current("examples/web/manifest.d.ts", &text);
}

fn assert_current(name: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
    if env::var_os("FXPORT_UPDATE").is_some() {
        fs::write(&path, text).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(
        committed == text,
        "{name} is stale; run this test with FXPORT_UPDATE=1"
    );
}

fn schema() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with_transform(RecursiveTransform(tidy));
    settings
        .into_generator()
        .into_root_schema_for::<Manifest>()
        .to_value()
}

fn tidy(schema: &mut Schema) {
    // Strict validators refuse formats such as `uint32`, which the standard does not have.
    schema.remove("format");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // A key that may be left out is never null.
    let required = schema
        .get("required")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    let properties = schema
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten();
    for (_, property) in properties.filter(|(name, _)| !required.contains(&name.as_str().into())) {
        let Value::Object(property) = property else {
            continue;
        };
        if let Some(Value::Array(mut choices)) = property.remove("anyOf") {
            property.append(choices[0].as_object_mut().unwrap());
        } else if let Some(Value::Array(types)) = property.get("type") {
            property.insert("type".into(), types[0].clone());
        }
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn declaration(name: &str, schema: &Value) -> String {
    let comment = |schema: &Value, indent: &str| {
        schema["description"]
            .as_str()
            .map_or(String::new(), |text| format!("{indent}/** {text} */\n"))
    };
    if schema["properties"].is_null() {
        return format!(
            "\n{}export type {name} = {};\n",
            comment(schema, ""),
            type_of(schema)
        );
    }
    let members = entries(&schema["properties"]).map(|(key, member)| {
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|it| it.contains(&key.as_str().into()));
        format!(
            "{}  {key}{}: {};\n",
            comment(member, "  "),
            if is_required { "" } else { "?" },
            type_of(member)
        )
    });
    format!(
        "\n{}export interface {name} {{\n{}}}\n",
        comment(schema, ""),
        members.collect::<String>()
    )
}

fn type_of(schema: &Value) -> String {
    let union = |choices: &[Value], spell: &dyn Fn(&Value) -> String| {
        choices.iter().map(spell).collect::<Vec<_>>().join(" | ")
    };
    let named = |name: &Value| match name.as_str() {
        Some("integer") => "number".into(),
        Some("array") => match type_of(&schema["items"]) {
            item if item.contains('|') => format!("({item})[]"),
            item => item + "[]",
        },
        Some("object") => format!(
            "Record<string, {}>",
            type_of(&schema["additionalProperties"])
        ),
        Some(plain) => plain.into(),
        None => panic!("no TypeScript type is known for {schema}"),
    };
    match (
        &schema["$ref"],
        &schema["enum"],
        &schema["anyOf"],
        &schema["type"],
    ) {
        (Value::String(path), ..) => path.trim_start_matches("#/$defs/").into(),
        (_, Value::Array(values), ..) => union(values, &Value::to_string),
        (_, _, Value::Array(choices), _) => union(choices, &type_of),
        (.., Value::Array(names)) => union(names, &named),
        (.., name) => named(name),
    }
}
