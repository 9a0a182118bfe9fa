//! Uniform structs as a header for C11 and C++.

use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use naga::ScalarKind;

use super::{Host, Shape, distinct, is_zero, number};

/// Those that WGSL does not reserve too, and the macros of common headers that could be a uniform's name.
const KEYWORDS: &str = "and assert bitand bitor bool char compl double far float int linux long near not not_eq \
    offsetof or short signed unix unsigned void xor private int32_t uint32_t typedef NULL";

pub(super) fn write(host: &Host, prefix: &str) -> String {
    // C's identifiers start with a letter, but a file's name need not.
    let prefix = prefix.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let prefix = if prefix.starts_with(|first: char| first.is_ascii_alphabetic()) {
        prefix
    } else {
        format!("Fx_{prefix}")
    };
    let names = distinct(
        host.structs
            .iter()
            .map(|it| format!("{prefix}_{}", it.name).to_upper_camel_case()),
        "",
    );
    let mut text = String::from(
        "// The port's uniforms as they lie in memory.\n#pragma once\n\n\
         #include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n",
    );
    for (own, name) in host.structs.iter().zip(&names) {
        let (mut fields, mut offsets) = (String::new(), String::new());
        for (field, spelt) in own.fields.iter().zip(distinct(
            own.fields.iter().map(|it| it.name.clone()),
            KEYWORDS,
        )) {
            fields += &format!(
                "    {};\n",
                declaration(&field.shape, spelt.clone(), &names)
            );
            if !field.is_padding {
                offsets += &format!(
                    "static_assert(offsetof({name}, {spelt}) == {}, \"as in the WGSL\");\n",
                    field.offset
                );
            }
        }
        text += &format!(
            "\ntypedef struct {name} {{\n{fields}}} {name};\n\n\
             static_assert(sizeof({name}) == {}, \"as in the WGSL\");\n{offsets}",
            own.size
        );
    }
    for buffer in &host.buffers {
        let name = &names[buffer.index];
        text += &format!(
            "\nstatic const {name} {}_DEFAULT = {{\n",
            name.to_shouty_snake_case()
        );
        for field in &host.structs[buffer.index].fields {
            let value = value(
                host,
                &field.shape,
                host.part(&buffer.defaults, field.offset, &field.shape),
            );
            text += &format!("    {value}, // {}\n", field.name);
        }
        text += "};\n";
    }
    text
}

fn declaration(shape: &Shape, declarator: String, names: &[String]) -> String {
    match shape {
        Shape::Number(ScalarKind::Sint) => format!("int32_t {declarator}"),
        Shape::Number(ScalarKind::Uint) => format!("uint32_t {declarator}"),
        Shape::Number(_) => format!("float {declarator}"),
        Shape::Array(element, length) => {
            declaration(element, format!("{declarator}[{length}]"), names)
        }
        Shape::Struct(index) => format!("{} {declarator}", names[*index]),
    }
}

fn value(host: &Host, shape: &Shape, bytes: &[u8]) -> String {
    let parts = match shape {
        Shape::Number(ScalarKind::Float) => return number(ScalarKind::Float, bytes) + "f",
        Shape::Number(kind) => return number(*kind, bytes),
        Shape::Array(element, length) => {
            // The elements that an initialiser leaves out are zero.
            let count = if is_zero(bytes) { 1 } else { *length as usize };
            Vec::from_iter(
                host.elements(bytes, element)
                    .take(count)
                    .map(|bytes| value(host, element, bytes)),
            )
        }
        Shape::Struct(index) => {
            let fields = host.structs[*index].fields.iter();
            fields
                .map(|it| value(host, &it.shape, host.part(bytes, it.offset, &it.shape)))
                .collect()
        }
    };
    format!("{{{}}}", parts.join(", "))
}
