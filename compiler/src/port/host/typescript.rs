//! Uniform structs for TypeScript: classes whose fields are typed arrays over one `ArrayBuffer`.

use naga::ScalarKind;

use super::{Host, Shape, distinct, is_zero, number};

const TAKEN_TYPES: &str = "Array ArrayBuffer Float32Array Int32Array Uint32Array Object RangeError";

pub(super) fn write(host: &Host) -> String {
    let writer = Writer {
        host,
        names: distinct(
            host.structs
                .iter()
                .map(|it| heck::AsUpperCamelCase(&it.name).to_string()),
            TAKEN_TYPES,
        ),
        fields: Vec::from_iter(host.structs.iter().map(|it| {
            distinct(
                it.fields.iter().map(|it| it.name.clone()),
                "buffer constructor",
            )
        })),
    };
    let mut text = String::from(
        "// The port's uniforms as they lie in memory. Set the fields, then upload `buffer` with `queue.writeBuffer`.\n",
    );
    text.extend((0..host.structs.len()).map(|index| writer.class(index)));
    text
}

struct Writer<'a> {
    host: &'a Host,
    names: Vec<String>,
    fields: Vec<Vec<String>>,
}

impl Writer<'_> {
    fn class(&self, index: usize) -> String {
        let (name, own) = (&self.names[index], &self.host.structs[index]);
        let (mut fields, mut views, size) = (String::new(), String::new(), own.size);
        for (field, spelt) in own
            .fields
            .iter()
            .zip(&self.fields[index])
            .filter(|(it, _)| !it.is_padding)
        {
            let (ty, view) = self.view(&field.shape, &format!("offset + {}", field.offset), 0);
            fields += &format!("  readonly {spelt}: {ty};\n");
            views += &format!("    this.{spelt} = {view};\n");
        }
        let mut text = format!(
            "\nexport class {name} {{\n  static readonly byteLength = {size};\n  readonly buffer: ArrayBuffer;\n{fields}\n  \
             constructor(buffer = new ArrayBuffer({size}), offset = 0) {{\n    \
             if (offset + {size} > buffer.byteLength) throw new RangeError(\"{name} takes {size} bytes\");\n    \
             this.buffer = buffer;\n{views}  }}\n"
        );
        for buffer in self
            .host
            .buffers
            .iter()
            .filter(|buffer| buffer.index == index)
        {
            text += &format!(
                "\n  static withDefaults(): {name} {{\n    const uniforms = new {name}();\n"
            );
            self.set(
                &Shape::Struct(index),
                "uniforms",
                &buffer.defaults,
                &mut text,
            );
            text += "    return uniforms;\n  }\n";
        }
        text + "}\n"
    }

    /// A field's type, and the expression that makes it.
    fn view(&self, shape: &Shape, offset: &str, depth: usize) -> (String, String) {
        match (shape, kind(shape)) {
            (_, Some(kind)) => {
                let ty = match kind {
                    ScalarKind::Sint => "Int32Array",
                    ScalarKind::Uint => "Uint32Array",
                    _ => "Float32Array",
                };
                (
                    ty.into(),
                    format!(
                        "new {ty}(buffer, {offset}, {})",
                        shape.size(&self.host.structs) / 4
                    ),
                )
            }
            (Shape::Array(element, length), _) => {
                let offset = format!("{offset} + {} * i{depth}", element.size(&self.host.structs));
                let (ty, view) = self.view(element, &offset, depth + 1);
                (
                    format!("{ty}[]"),
                    format!("Array.from({{ length: {length} }}, (_, i{depth}) => {view})"),
                )
            }
            (&Shape::Struct(index), _) => (
                self.names[index].clone(),
                format!("new {}(buffer, {offset})", self.names[index]),
            ),
            (Shape::Number(_), None) => unreachable!("a number has a kind"),
        }
    }

    /// Writes the statements that give `path` its value.
    fn set(&self, shape: &Shape, path: &str, bytes: &[u8], text: &mut String) {
        match (shape, kind(shape)) {
            _ if is_zero(bytes) => {}
            (_, Some(kind)) => {
                let numbers = Vec::from_iter(bytes.chunks(4).map(|word| number(kind, word)));
                *text += &format!("    {path}.set([{}]);\n", numbers.join(", "));
            }
            (Shape::Array(element, _), _) => {
                for (index, bytes) in self.host.elements(bytes, element).enumerate() {
                    self.set(element, &format!("{path}[{index}]"), bytes, text);
                }
            }
            (&Shape::Struct(index), _) => {
                for (field, name) in self.host.structs[index]
                    .fields
                    .iter()
                    .zip(&self.fields[index])
                {
                    let bytes = self.host.part(bytes, field.offset, &field.shape);
                    self.set(&field.shape, &format!("{path}.{name}"), bytes, text);
                }
            }
            (Shape::Number(_), None) => unreachable!("a number has a kind"),
        }
    }
}

/// The kind of its numbers, unless it holds structs.
fn kind(shape: &Shape) -> Option<ScalarKind> {
    match shape {
        Shape::Number(kind) => Some(*kind),
        Shape::Array(element, _) => kind(element),
        Shape::Struct(_) => None,
    }
}
