//! Uniform structs for Rust, which need no crate.

use heck::{ToSnakeCase, ToUpperCamelCase};
use naga::ScalarKind;

use super::{Host, Shape, distinct, number};

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self \
    static struct super trait true try type typeof unsafe unsized use virtual where while yield Default";

pub(super) fn write(host: &Host) -> String {
    let writer = Writer {
        host,
        names: distinct(
            host.structs
                .iter()
                .map(|it| identifier(it.name.to_upper_camel_case())),
            KEYWORDS,
        ),
        fields: Vec::from_iter(host.structs.iter().map(|it| {
            let name = |field: &super::Field| match field.is_padding {
                true => field.name.clone(),
                false => identifier(field.name.to_snake_case()),
            };
            distinct(it.fields.iter().map(name), KEYWORDS)
        })),
    };
    let mut text = String::from(
        "// The port's uniforms as they lie in memory. No struct has hidden padding, so each may derive `bytemuck::Pod`.\n",
    );
    text.extend((0..host.structs.len()).map(|index| writer.declaration(index)));
    for buffer in &host.buffers {
        let values = writer
            .field_values(buffer.index, &buffer.defaults)
            .map(|it| format!("            {it},\n"));
        text += &format!(
            "\nimpl Default for {} {{\n    fn default() -> Self {{\n        Self {{\n{}        }}\n    }}\n}}\n",
            writer.names[buffer.index],
            String::from_iter(values)
        );
    }
    text
}

/// A change of case drops leading underscores, which may have stood before a digit.
fn identifier(name: String) -> String {
    if name.starts_with(char::is_alphabetic) {
        name
    } else {
        format!("_{name}_")
    }
}

struct Writer<'a> {
    host: &'a Host,
    names: Vec<String>,
    fields: Vec<Vec<String>>,
}

impl Writer<'_> {
    fn declaration(&self, index: usize) -> String {
        let (name, own) = (&self.names[index], &self.host.structs[index]);
        let (mut fields, mut offsets) = (String::new(), String::new());
        for (field, spelt) in own.fields.iter().zip(&self.fields[index]) {
            fields += &format!("    pub {spelt}: {},\n", self.type_name(&field.shape));
            if !field.is_padding {
                offsets += &format!(
                    "    assert!(core::mem::offset_of!({name}, {spelt}) == {});\n",
                    field.offset
                );
            }
        }
        format!(
            "\n#[repr(C)]\n#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {name} {{\n{fields}}}\n\n\
             const _: () = {{\n    assert!(size_of::<{name}>() == {});\n{offsets}}};\n",
            own.size
        )
    }

    fn type_name(&self, shape: &Shape) -> String {
        match shape {
            Shape::Number(ScalarKind::Sint) => "i32".into(),
            Shape::Number(ScalarKind::Uint) => "u32".into(),
            Shape::Number(_) => "f32".into(),
            Shape::Array(element, length) => format!("[{}; {length}]", self.type_name(element)),
            Shape::Struct(index) => self.names[*index].clone(),
        }
    }

    fn field_values(&self, index: usize, bytes: &[u8]) -> impl Iterator<Item = String> {
        self.host.structs[index]
            .fields
            .iter()
            .zip(&self.fields[index])
            .map(|(field, name)| {
                format!(
                    "{name}: {}",
                    self.value(
                        &field.shape,
                        self.host.part(bytes, field.offset, &field.shape)
                    )
                )
            })
    }

    fn value(&self, shape: &Shape, bytes: &[u8]) -> String {
        match shape {
            Shape::Number(kind) => number(*kind, bytes),
            Shape::Array(element, length) => {
                let elements = Vec::from_iter(self.host.elements(bytes, element));
                match elements.iter().all(|&own| own == elements[0]) {
                    true => format!("[{}; {length}]", self.value(element, elements[0])),
                    false => format!(
                        "[{}]",
                        Vec::from_iter(elements.iter().map(|it| self.value(element, it)))
                            .join(", ")
                    ),
                }
            }
            Shape::Struct(index) => {
                format!(
                    "{} {{ {} }}",
                    self.names[*index],
                    Vec::from_iter(self.field_values(*index, bytes)).join(", ")
                )
            }
        }
    }
}
