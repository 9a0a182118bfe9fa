//! The manifest's parameters: where each of their numbers goes, and what it starts as.

use fxport_ir::effect::{EffectData, Row};
use fxport_ir::{Module, Storage, Type};
use fxport_opt::UniformSource;
use serde::Serialize;

use super::{Numbers, ROW_BYTES};
use crate::output::programs::Program;

/// A parameter whose numbers some program reads.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Parameter<'a> {
    name: &'a str,
    /// As HLSL spells it.
    #[serde(rename = "type")]
    ty: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    semantic: Option<&'a str>,
    fields: Vec<Field<'a>>,
}

/// A scalar, vector or matrix, or an array of them. Its numbers fill the first `columns` floats of each of `rows`
/// 16-byte rows.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Field<'a> {
    /// The path to it, such as `Lights[0].Colour`.
    name: String,
    /// Bytes from the start of the parameter.
    offset: usize,
    rows: usize,
    columns: usize,
    /// Absent if all zero, as large arrays mostly are.
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<Numbers<&'a [Row]>>,
}

impl<'a> Parameter<'a> {
    /// The parameters that some program reads, in source order.
    pub fn read_by(effect: &'a EffectData, programs: &[Program]) -> Vec<Self> {
        let mut read = vec![false; effect.parameters.len()];
        for uniform in programs.iter().flat_map(|program| &program.uniforms) {
            if let UniformSource::Parameter(_, parameter) = uniform.source {
                read[parameter.index()] = true;
            }
        }
        let describe = |parameter: &'a fxport_ir::effect::Parameter| {
            let module = &effect.module;
            let Storage::Uniform { first_row, .. } = module.globals[parameter.global].storage
            else {
                return None;
            };
            let mut walk = Walk {
                module,
                rows: &effect.rows[first_row as usize..],
                row: 0,
                fields: Vec::new(),
            };
            walk.value(parameter.name.clone(), parameter.ty);
            let (name, semantic) = (parameter.name.as_str(), parameter.semantic.as_deref());
            Some(Self {
                name,
                ty: module.type_name(parameter.ty),
                semantic,
                fields: walk.fields,
            })
        };
        effect
            .parameters
            .iter()
            .filter(|(id, _)| read[id.index()])
            .filter_map(|(_, it)| describe(it))
            .collect()
    }
}

struct Walk<'a> {
    module: &'a Module,
    rows: &'a [Row],
    row: usize,
    fields: Vec<Field<'a>>,
}

impl Walk<'_> {
    fn value(&mut self, name: String, ty: Type) {
        let (module, mut element) = (self.module, ty);
        while let Type::Array(array) = element {
            element = module.arrays[array].element;
        }
        match (ty, element) {
            (_, Type::Numeric(_, shape)) => {
                let (rows, columns) = (&self.rows[self.row..][..module.rows(ty)], shape.columns());
                let default = rows
                    .as_flattened()
                    .iter()
                    .any(|&number| number != 0.0)
                    .then_some(Numbers { rows, columns });
                self.fields.push(Field {
                    name,
                    offset: self.row * ROW_BYTES,
                    rows: rows.len(),
                    columns,
                    default,
                });
                self.row += rows.len();
            }
            (Type::Array(array), Type::Struct(_)) => {
                let array = module.arrays[array];
                (0..array.length)
                    .for_each(|index| self.value(format!("{name}[{index}]"), array.element));
            }
            (Type::Struct(id), _) => {
                module.structs[id]
                    .members
                    .iter()
                    .for_each(|member| self.value(format!("{name}.{}", member.name), member.ty));
            }
            _ => {}
        }
    }
}
