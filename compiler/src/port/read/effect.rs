//! Makes an effect of a port's parameters, techniques and passes, which scenes and hosts then set as any other.
//!
//! A uniform or a texture that the manifest does not mention becomes a parameter of its own name.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{
    Annotation, EffectData, Parameter, Pass, Resource, Sampler, Technique, Texture,
};
use fxport_ir::limits::{MAX_COMPONENTS, MAX_TOTAL_COMPONENTS, MAX_TYPE_DEPTH};
use fxport_ir::source::Span;
use fxport_ir::{Dimension, Id, Member, Object, Scalar, Shape, Type, Value};
use naga::{AddressSpace, ScalarKind, TypeInner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Parsed, uniforms};
use crate::port::manifest::{self, Named};

/// The parameter that each uniform holds, by the uniform's name.
pub(super) type Members<'a> = FxHashMap<&'a str, Id<Parameter>>;

pub(super) fn build(port: &Parsed) -> Result<(EffectData, Members<'_>), Report> {
    let (effect, structs, components) = Default::default();
    let mut builder = Builder {
        port,
        effect,
        structs,
        components,
    };
    let mut members = builder.add_listed()?;
    builder.add_unlisted(&mut members)?;
    for technique in &port.manifest.techniques {
        let pass = |pass: &manifest::Pass| Pass {
            name: pass.name.clone().unwrap_or_default(),
            annotations: builder.annotations(&pass.annotations),
            ..Pass::default()
        };
        let passes = technique.passes.iter().map(pass).collect();
        let (name, annotations) = (
            technique.name.clone(),
            builder.annotations(&technique.annotations),
        );
        builder.effect.techniques.push(Technique {
            name,
            annotations,
            passes,
            span: Span::NONE,
        });
    }
    Ok((builder.effect, members))
}

struct Builder<'a> {
    port: &'a Parsed,
    effect: EffectData,
    /// Each with how deep its types nest.
    structs: FxHashMap<&'a str, (Type, usize)>,
    components: usize,
}

impl<'a> Builder<'a> {
    fn add_listed(&mut self) -> Result<Members<'a>, Report> {
        let (port, mut members) = (self.port, Members::default());
        for (name, parts) in port.manifest.structs.iter() {
            let parts = parts
                .iter()
                .map(|(name, ty)| Ok((name, self.parse_type(ty)?)));
            let parts: Vec<_> = parts.collect::<Result<_, Report>>()?;
            let depth = parts
                .iter()
                .map(|(_, (_, depth))| depth + 1)
                .max()
                .unwrap_or(1);
            let ty = self.add_struct(name, parts.into_iter().map(|(name, (ty, _))| (name, ty)));
            self.structs.insert(name, (ty, depth));
        }
        for (name, listed) in port.manifest.parameters.iter() {
            if listed.ty.is_empty() {
                return Err(port.fault(name, format!("`{name}` needs a `type`")));
            }
            let ty = self.parse_type(&listed.ty)?.0;
            let id = self.add_parameter(name, ty, listed.default.as_deref());
            let id = id.map_err(|message| port.fault(name, message))?;
            self.effect.parameters[id].semantic = listed.semantic.clone();
            self.effect.parameters[id].annotations = self.annotations(&listed.annotations);
            match &listed.member {
                Some(member) => _ = members.insert(member, id),
                None if self.effect.module.rows(ty) > 0 => _ = members.entry(name).or_insert(id),
                None => {}
            }
        }
        Ok(members)
    }

    fn add_unlisted(&mut self, members: &mut Members<'a>) -> Result<(), Report> {
        let Parsed {
            manifest, module, ..
        } = self.port;
        let listed = FxHashSet::from_iter(manifest.parameters.iter().map(|(name, _)| name));
        let states = FxHashSet::from_iter(manifest.state_members.iter().map(|(name, _)| name));
        let textures = FxHashSet::from_iter(manifest.textures.iter().map(|(name, _)| name));
        for (handle, global) in module.global_variables.iter() {
            let (name, span) = (
                global.name.as_deref().unwrap_or_default(),
                self.port.global_span(handle),
            );
            let refuse = |message| Report::error(message).at(span);
            let is_texture = matches!(module.types[global.ty].inner, TypeInner::Image { .. });
            if is_texture && !textures.contains(name) && !listed.contains(name) {
                self.add_parameter(name, Type::Object(Object::Texture(None)), None)
                    .map_err(refuse)?;
            }
            for (name, ty, _) in
                uniforms::members(module, global).filter(|_| global.space == AddressSpace::Uniform)
            {
                if states.contains(name) || members.contains_key(name) {
                    continue;
                }
                let ty = self
                    .wgsl_type(ty, 0)
                    .ok_or_else(|| refuse(format!("`{name}` nests too deep")))?;
                members.insert(name, self.add_parameter(name, ty, None).map_err(refuse)?);
                if !listed.contains(name) {
                    let report =
                        Report::warning(format!("the manifest has no parameter for `{name}`"))
                            .at(span);
                    let help =
                        "it starts as zero; list it in `parameters`, or as a parameter's `member`";
                    self.effect.warnings.push(report.help(help));
                }
            }
        }
        Ok(())
    }

    fn add_parameter(
        &mut self,
        name: &str,
        ty: Type,
        default: Option<&[f64]>,
    ) -> Result<Id<Parameter>, String> {
        let (count, objects) = (
            self.effect.module.components(ty),
            self.effect.module.objects(ty),
        );
        self.components = self.components.saturating_add(count);
        if count > MAX_COMPONENTS || self.components > MAX_TOTAL_COMPONENTS {
            return Err(format!("`{name}` is too large"));
        }
        let given = default.unwrap_or_default();
        if given.len() > count - objects {
            return Err(format!(
                "`{name}` has {} numbers, but its default has {}",
                count - objects,
                given.len()
            ));
        }
        let mut value = Value::new();
        self.add_components(name, ty, &mut given.iter().copied(), &mut value);
        let id = self.effect.add_parameter(name, ty, &value, Span::NONE);
        self.effect.parameters[id].default = default.map(|_| value);
        Ok(id)
    }

    /// Makes the objects in a part of the next parameter, and takes its numbers.
    fn add_components(
        &mut self,
        path: &str,
        ty: Type,
        numbers: &mut impl Iterator<Item = f64>,
        value: &mut Value,
    ) {
        let (parameter, name) = (Id::new(self.effect.parameters.len()), path.into());
        let object = match ty {
            Type::Numeric(scalar, shape) => {
                return value.extend(
                    (0..shape.components()).map(|_| scalar.convert(numbers.next().unwrap_or(0.0))),
                );
            }
            Type::Array(_) | Type::Struct(_) if self.effect.module.components(ty) > 0 => {
                return (0..self.effect.module.parts(ty)).for_each(|index| {
                    let path = match ty {
                        Type::Struct(id) => {
                            format!(
                                "{path}.{}",
                                self.effect.module.structs[id].members[index].name
                            )
                        }
                        _ => format!("{path}[{index}]"),
                    };
                    self.add_components(&path, self.effect.module.part(ty, index), numbers, value);
                });
            }
            Type::Object(Object::Texture(dimension)) => Resource::Texture(Texture {
                name,
                parameter,
                dimension,
            }),
            Type::Object(Object::Sampler(_)) => {
                let (registers, states, span) = Default::default();
                Resource::Sampler(Sampler {
                    name,
                    parameter: Some(parameter),
                    registers,
                    states,
                    span,
                })
            }
            Type::Object(_) => Resource::String(String::new()),
            _ => return,
        };
        value.push(self.effect.add_object(object).component());
    }

    fn annotations(&mut self, listed: &Option<Named<manifest::Value>>) -> Vec<Annotation> {
        let annotation = |(name, value): (&str, &manifest::Value)| {
            let (ty, value) = match value {
                manifest::Value::Text(text) => {
                    let handle = self.effect.add_object(Resource::String(text.clone()));
                    (
                        Type::Object(Object::String),
                        [handle.component()].into_iter().collect(),
                    )
                }
                manifest::Value::Numbers(numbers) => (
                    self.effect
                        .module
                        .array_of(Type::FLOAT, numbers.len() as u32),
                    numbers[..].into(),
                ),
            };
            Annotation {
                name: name.into(),
                ty,
                value,
                span: Span::NONE,
            }
        };
        listed
            .iter()
            .flat_map(Named::iter)
            .map(annotation)
            .collect()
    }

    /// Reads a type such as `float4x3[72]`, and says how deep it nests.
    fn parse_type(&mut self, text: &str) -> Result<(Type, usize), Report> {
        let refusal = || {
            let report = self
                .port
                .fault(text, format!("`{text}` is not a parameter's type"));
            report.help(
                "write it like `float3`, `float4x4[8]`, `texture`, `sampler`, or a name listed in `structs`",
            )
        };
        let mut parts = text.split('[');
        let base = parts.next().unwrap_or_default();
        let found = self
            .structs
            .get(base)
            .copied()
            .or_else(|| Some((plain_type(base)?, 0)));
        let (mut ty, mut depth) = found.ok_or_else(refusal)?;
        for length in parts.rev() {
            let length = length
                .strip_suffix(']')
                .and_then(|digits| digits.parse().ok());
            let length = length
                .filter(|&length| length as usize <= MAX_COMPONENTS && depth <= MAX_TYPE_DEPTH);
            (ty, depth) = (
                self.effect.module.array_of(ty, length.ok_or_else(refusal)?),
                depth + 1,
            );
        }
        if depth > MAX_TYPE_DEPTH + 1 {
            Err(refusal())
        } else {
            Ok((ty, depth))
        }
    }

    /// Absent if it nests too deep.
    fn wgsl_type(&mut self, handle: naga::Handle<naga::Type>, depth: usize) -> Option<Type> {
        let scalar = |scalar: naga::Scalar| match scalar.kind {
            ScalarKind::Sint => Scalar::Int,
            ScalarKind::Uint => Scalar::Uint,
            _ => Scalar::Float,
        };
        let ty = &self.port.module.types[handle];
        Some(match ty.inner {
            _ if depth > MAX_TYPE_DEPTH => return None,
            TypeInner::Scalar(own) => Type::scalar(scalar(own)),
            TypeInner::Vector { size, scalar: own } => Type::vector(scalar(own), size as u8),
            TypeInner::Matrix { columns, rows, .. } => {
                Type::Numeric(Scalar::Float, Shape::Matrix(columns as u8, rows as u8))
            }
            TypeInner::Array {
                base,
                size: naga::ArraySize::Constant(length),
                ..
            } => {
                let element = self.wgsl_type(base, depth + 1)?;
                self.effect.module.array_of(element, length.get())
            }
            TypeInner::Struct { ref members, .. } => {
                let member = |it: &'a naga::StructMember| {
                    Some((it.name.as_deref()?, self.wgsl_type(it.ty, depth + 1)?))
                };
                let members: Vec<_> = members.iter().map(member).collect::<Option<_>>()?;
                self.add_struct(ty.name.as_deref()?, members)
            }
            _ => return None,
        })
    }

    fn add_struct<'n>(
        &mut self,
        name: &str,
        members: impl IntoIterator<Item = (&'n str, Type)>,
    ) -> Type {
        let member = |(name, ty): (&str, _)| Member {
            name: name.into(),
            ty,
            binding: Default::default(),
            span: Span::NONE,
        };
        Type::Struct(
            self.effect
                .module
                .add_struct(name.into(), members.into_iter().map(member).collect()),
        )
    }
}

/// A numeric or object type, by the name that the compiler prints for it.
fn plain_type(name: &str) -> Option<Type> {
    use Scalar::{Bool, Double, Float, Half, Int, Uint};
    let numeric = [Bool, Int, Uint, Half, Float, Double]
        .into_iter()
        .find_map(|scalar| {
            let shape = match *name.strip_prefix(scalar.name())?.as_bytes() {
                [] => Shape::Scalar,
                [size @ b'1'..=b'4'] => Shape::Vector(size - b'0'),
                [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                    Shape::Matrix(rows - b'0', columns - b'0')
                }
                _ => return None,
            };
            Some(Type::Numeric(scalar, shape))
        });
    let dimensions = [
        Dimension::D1,
        Dimension::D2,
        Dimension::D3,
        Dimension::Cube,
        Dimension::Rect,
    ]
    .map(Some);
    let bound = dimensions
        .into_iter()
        .chain([None])
        .flat_map(|it| [Object::Texture(it), Object::Sampler(it)]);
    let mut objects = bound.chain([
        Object::String,
        Object::VertexShader,
        Object::PixelShader,
        Object::StateBlock,
    ]);
    numeric.or_else(|| {
        objects
            .find(|object| object.to_string() == name)
            .map(Type::Object)
    })
}
