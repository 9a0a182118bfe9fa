//! Makes the records of an `fx_2_0` binary from an effect's own.

mod states;

use std::collections::BTreeMap;

use fxport_bytecode::declared::{Class, Declared, Form, Matrices};
use fxport_bytecode::effect_file::{self, EffectFile, Item, Variable};
use fxport_bytecode::fault::Place;
use fxport_bytecode::xnb::PassChanges;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Annotation, EffectData, Handle, Parameter, Pass, Resource};
use fxport_ir::source::Span;
use fxport_ir::{Object, Storage, Type};
use rustc_hash::FxHashMap;

use crate::shader::{Generator, Written};

type Bytes = Vec<u8>;

/// An `fx_2_0` binary, with what XNA's wrapper says of it.
pub struct EffectBinary {
    pub bytes: Bytes,
    passes: Vec<PassChanges>,
    has_model_3: bool,
}

impl EffectBinary {
    /// The binary as XNA content.
    pub fn to_xnb(&self) -> Bytes {
        fxport_bytecode::xnb::wrap(&self.bytes, &self.passes, self.has_model_3)
    }
}

pub(crate) fn write(generator: Generator) -> Result<EffectBinary, Report> {
    let effect = generator.parameters.effect;
    let (objects, shaders, passes) = Default::default();
    let mut writer = Writer {
        effect,
        generator,
        objects,
        last_object: 0,
        shaders,
        passes,
    };
    let parameters = effect
        .parameters
        .iter()
        .map(|(_, it)| writer.parameter(it))
        .collect::<Result<_, _>>()?;
    let mut techniques = Vec::new();
    for technique in &effect.techniques {
        let annotations = writer.annotations(&technique.annotations)?;
        let passes = technique
            .passes
            .iter()
            .map(|pass| writer.pass(pass))
            .collect::<Result<_, _>>()?;
        techniques.push(effect_file::Technique {
            name: technique.name.clone(),
            annotations,
            passes,
        });
    }
    let has_model_3 = writer
        .shaders
        .keys()
        .filter_map(|&it| effect.shader(it))
        .any(|it| it.profile.major >= 3);
    let bytes = effect_file::write(&EffectFile {
        parameters,
        techniques,
        objects: writer.objects,
    });
    Ok(EffectBinary {
        bytes,
        passes: writer.passes,
        has_model_3,
    })
}

struct Writer<'a> {
    effect: &'a EffectData,
    generator: Generator<'a>,
    objects: BTreeMap<u32, Bytes>,
    last_object: u32,
    shaders: FxHashMap<Handle, Written>,
    passes: Vec<PassChanges>,
}

impl Writer<'_> {
    fn parameter(
        &mut self,
        parameter: &Parameter,
    ) -> Result<effect_file::Parameter<Bytes>, Report> {
        let Parameter {
            ref name,
            ty,
            span,
            shared,
            ..
        } = *parameter;
        let Storage::Uniform { objects, .. } =
            &self.effect.module.globals[parameter.global].storage
        else {
            unreachable!("a parameter is uniform")
        };
        let value = parameter
            .default
            .as_ref()
            .filter(|_| self.effect.module.rows(ty) > 0)
            .unwrap_or(objects);
        let mut variable = self.variable(name, ty, value, span)?;
        variable.ty.semantic = parameter.semantic.clone().unwrap_or_default();
        Ok(effect_file::Parameter {
            variable,
            shared,
            annotations: self.annotations(&parameter.annotations)?,
        })
    }

    fn annotations(&mut self, annotations: &[Annotation]) -> Result<Vec<Variable<Bytes>>, Report> {
        annotations
            .iter()
            .map(|it| self.variable(&it.name, it.ty, &it.value, it.span))
            .collect()
    }

    /// What `value` leaves out is zero.
    fn variable(
        &mut self,
        name: &str,
        ty: Type,
        value: &[f64],
        span: Span,
    ) -> Result<Variable<Bytes>, Report> {
        // An effect stores every matrix row by row.
        let ty = Declared::of(
            &self.effect.module,
            ty,
            Matrices::All(Class::RowMajor),
            Place::Text(span),
        );
        let ty = ty.map_err(crate::report)?;
        let mut components = value.iter().copied().chain(std::iter::repeat(0.0));
        let items: Vec<_> = match ty.form {
            Form::Object(Object::StateBlock | Object::Foreign(_) | Object::Null)
            | Form::Struct(_)
                if ty.objects() > 0 =>
            {
                return Err(Report::error(format!(
                    "a compiled effect cannot hold `{name}`, because of its type"
                ))
                .at(span));
            }
            Form::Object(object) => {
                let handles = components
                    .by_ref()
                    .take(ty.length() as usize)
                    .map(Handle::from_component);
                handles
                    .map(|handle| self.object(object, handle))
                    .collect::<Result<_, _>>()?
            }
            _ => components
                .take(ty.components() as usize)
                .map(Item::Number)
                .collect(),
        };
        Ok(Variable {
            name: name.into(),
            ty,
            value: items,
        })
    }

    fn object(&mut self, object: Object, handle: Option<Handle>) -> Result<Item<Bytes>, Report> {
        let content = match handle.map(|handle| (handle, &self.effect.objects[handle.index()])) {
            Some((_, Resource::Sampler(sampler))) => {
                return Ok(Item::Sampler(self.sampler_settings(sampler)?));
            }
            None if matches!(object, Object::Sampler(_)) => return Ok(Item::Sampler(Vec::new())),
            Some((handle, Resource::String(_))) => {
                [self.effect.string_bytes(handle), &[0]].concat()
            }
            Some((handle, Resource::Shader(_))) => self.shader(handle)?,
            Some((_, Resource::Texture(_))) | None => Bytes::new(),
        };
        self.generator.spend(content.len() / 16)?;
        let number = self.next_object();
        self.objects.insert(number, content);
        Ok(Item::Object(object, number))
    }

    fn next_object(&mut self) -> u32 {
        self.last_object += 1;
        self.last_object
    }

    /// A shader is generated once, but the format holds a copy for each use.
    fn shader(&mut self, handle: Handle) -> Result<Bytes, Report> {
        if let Some(shader) = self
            .effect
            .shader(handle)
            .filter(|_| !self.shaders.contains_key(&handle))
        {
            self.shaders.insert(handle, self.generator.shader(shader)?);
        }
        let tokens = self
            .shaders
            .get(&handle)
            .map(|written| written.tokens.clone())
            .unwrap_or_default();
        self.generator.spend(tokens.len() / 4).map(|()| tokens)
    }

    fn pass(&mut self, pass: &Pass) -> Result<effect_file::Pass<Bytes>, Report> {
        let (annotations, mut settings) = (self.annotations(&pass.annotations)?, Vec::new());
        for assignment in &pass.states {
            self.pass_setting(assignment, &mut settings)?;
        }
        self.passes.push(self.changes(pass));
        Ok(effect_file::Pass {
            name: pass.name.clone(),
            annotations,
            settings,
        })
    }
}
