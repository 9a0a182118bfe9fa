//! Makes an effect's records from an `fx_2_0` binary or from a bare shader.

use fxport_bytecode::declared::{Class, Declared, Form};
use fxport_bytecode::effect_file::{EffectFile, Item, Variable};
use fxport_bytecode::fault::{Fault, Result};
use fxport_bytecode::program::{PREFIXES, Program, spelling};
use fxport_bytecode::reader::Reader;
use fxport_bytecode::{decode, effect_file, table};
use fxport_ir::effect::{
    Annotation, Assignment, EffectData, Handle, Parameter, Pass, Register, Resource, Sampler,
    Stage, StateValue, Technique, Texture,
};
use fxport_ir::limits::{MAX_NAME_BYTES, MAX_TOTAL_COMPONENTS};
use fxport_ir::source::Span;
use fxport_ir::state::State;
use fxport_ir::{self as ir, Id, Object, Value};

use super::translate::{self, Names};
use crate::RECORD_COMPONENTS;

#[derive(Default)]
pub(super) struct Loader {
    pub effect: EffectData,
    pub names: Names,
    pub warnings: Vec<Fault>,
    /// Of all parameters. A constant table can declare far more than its file holds.
    components: usize,
}

impl Loader {
    pub fn effect_file(&mut self, file: &EffectFile<Reader>) -> Result<()> {
        let mut values = Vec::new();
        for parameter in &file.parameters {
            values.push(self.parameter(file, parameter)?);
        }
        // Samplers and shaders may name parameters that come after them.
        for (parameter, value) in file.parameters.iter().zip(values) {
            for (item, component) in parameter.variable.value.iter().zip(value) {
                self.complete_object(file, item, component)?;
            }
        }
        for technique in &file.techniques {
            let passes = technique
                .passes
                .iter()
                .map(|pass| self.pass(file, pass))
                .collect::<Result<_>>()?;
            let (name, annotations) = (
                technique.name.clone(),
                self.annotations(file, &technique.annotations)?,
            );
            self.effect.techniques.push(Technique {
                name,
                annotations,
                passes,
                span: Span::NONE,
            });
        }
        Ok(())
    }

    /// One technique with one pass, and a parameter for each entry of the constant table.
    pub fn bare_shader(&mut self, program: &Program, tokens: &[u8]) -> Result<()> {
        let preshader_constants = program
            .preshader
            .iter()
            .flat_map(|preshader| &preshader.constants);
        for constant in program.constants.iter().chain(preshader_constants) {
            self.table_parameter(constant, program)?;
        }
        let shader = translate::shader(&mut self.effect, &self.names, program, tokens)?;
        let (stage, span) = (shader.profile.stage, shader.span);
        let value = StateValue::Constant(
            [self.effect.add_object(Resource::Shader(shader)).component()][..].into(),
        );
        let state = if stage == Stage::Vertex {
            State::VertexShader
        } else {
            State::PixelShader
        };
        let pass = Pass {
            states: vec![Assignment {
                state,
                index: 0,
                value,
                span,
            }],
            span,
            ..Pass::default()
        };
        self.effect.techniques.push(Technique {
            passes: vec![pass],
            span,
            ..Technique::default()
        });
        Ok(())
    }

    /// A variable has an entry for each register set that holds it, and a "sampler+texture" entry has two.
    fn table_parameter(&mut self, constant: &table::Constant, program: &Program) -> Result<()> {
        let (name, texture) = constant.name.split_once('+').unzip();
        let name = name.unwrap_or(&constant.name);
        let mut ty = constant.ty.clone();
        if let (Some(texture), Form::Object(object)) = (texture, &mut ty.form) {
            let (Object::Sampler(dimension) | Object::Texture(dimension)) = *object else {
                return Err(constant
                    .place
                    .fault("a sampler and its texture have the wrong type"));
            };
            *object = Object::Sampler(None);
            let texture_type = Declared::new(
                Form::Object(Object::Texture(dimension)),
                ty.elements,
                ty.place,
            )?;
            self.ensure_parameter(texture, &texture_type, None)?;
        }
        let id = self.ensure_parameter(name, &ty, constant.default.as_ref())?;
        if program
            .constants
            .iter()
            .any(|other| std::ptr::eq(other, constant))
        {
            let set = spelling(&PREFIXES, &constant.first.kind)
                .and_then(|it| it.chars().next())
                .unwrap_or('c');
            let register = Register {
                stage: Some(program.profile.stage),
                set,
                index: constant.first.index,
            };
            self.effect.parameters[id].registers.push(register);
        }
        Ok(())
    }

    fn ensure_parameter(
        &mut self,
        name: &str,
        ty: &Declared,
        default: Option<&Value>,
    ) -> Result<Id<Parameter>> {
        if let Some(&known) = self.names.get(name) {
            return Ok(known);
        }
        let mut value = default
            .cloned()
            .unwrap_or_else(|| Value::from_elem(0.0, ty.components() as usize));
        let id = self.add_parameter(name, ty, &mut value)?;
        self.effect.parameters[id].default = default.and(Some(value));
        self.effect.parameters[id].row_major = matches!(
            ty.form,
            Form::Numeric {
                class: Class::RowMajor,
                ..
            }
        );
        Ok(id)
    }

    /// Gives the parameter's value, with the handles of its objects.
    fn parameter(
        &mut self,
        file: &EffectFile<Reader>,
        parameter: &effect_file::Parameter<Reader>,
    ) -> Result<Value> {
        let Variable { name, ty, .. } = &parameter.variable;
        let mut value = self.value(file, &parameter.variable)?;
        for (item, component) in parameter.variable.value.iter().zip(&mut value) {
            if file.shader_code(item).is_some() {
                // The shader takes this place once every parameter is known.
                *component = self
                    .effect
                    .add_object(Resource::String(String::new()))
                    .component();
            }
        }
        let id = self.add_parameter(name, ty, &mut value)?;
        let annotations = self.annotations(file, &parameter.annotations)?;
        let record = &mut self.effect.parameters[id];
        record.semantic = (!ty.semantic.is_empty()).then(|| ty.semantic.clone());
        record.default = (!matches!(ty.form, Form::Object(object) if object != Object::String))
            .then(|| value.clone());
        record.annotations = annotations;
        record.shared = parameter.shared;
        Ok(value)
    }

    /// Makes the parameter's textures and samplers, and puts their handles into `value`.
    fn add_parameter(
        &mut self,
        name: &str,
        declared: &Declared,
        value: &mut [f64],
    ) -> Result<Id<Parameter>> {
        self.components += value.len() + declared.objects() as usize * RECORD_COMPONENTS;
        if self.components > MAX_TOTAL_COMPONENTS {
            return Err(declared.place.fault(format!(
                "an effect's data is limited to {MAX_TOTAL_COMPONENTS} components"
            )));
        }
        if name.len() > MAX_NAME_BYTES {
            return Err(declared
                .place
                .fault(format!("a name is limited to {MAX_NAME_BYTES} bytes")));
        }
        let ty = declared.to_type(&mut self.effect.module)?;
        self.add_objects(&mut name.to_owned(), declared, value);
        let id = self.effect.add_parameter(name, ty, value, Span::NONE);
        self.names.insert(name.into(), id);
        Ok(id)
    }

    fn add_objects(&mut self, path: &mut String, ty: &Declared, value: &mut [f64]) {
        if ty.objects() == 0 {
            return;
        }
        let (length, parameter) = (path.len(), Id::new(self.effect.parameters.len()));
        for (index, mut element) in value
            .chunks_mut(value.len() / ty.length() as usize)
            .enumerate()
        {
            path.truncate(length);
            path.extend(ty.elements.map(|_| format!("[{index}]")));
            let resource = match ty.form {
                Form::Object(Object::Texture(dimension)) => Resource::Texture(Texture {
                    name: path.clone(),
                    parameter,
                    dimension,
                }),
                Form::Object(Object::Sampler(_)) => {
                    Resource::Sampler(sampler(path.clone(), Some(parameter)))
                }
                Form::Struct(ref members) => {
                    for (name, member) in members {
                        let part = element
                            .split_off_mut(..member.components() as usize)
                            .unwrap_or_default();
                        ir::with_stack(|| {
                            self.add_objects(&mut format!("{path}.{name}"), member, part)
                        });
                    }
                    continue;
                }
                _ => continue,
            };
            element[0] = self.effect.add_object(resource).component();
        }
    }

    /// Gives a sampler its states, or a shader its code.
    fn complete_object(
        &mut self,
        file: &EffectFile<Reader>,
        item: &Item<Reader>,
        component: f64,
    ) -> Result<()> {
        let handle = || {
            Handle::from_component(component)
                .expect("`parameter` gave it a handle")
                .index()
        };
        if let Item::Sampler(settings) = item {
            let states = self.sampler_states(file, settings)?;
            if let Resource::Sampler(sampler) = &mut self.effect.objects[handle()] {
                sampler.states = states;
            }
        } else if let Some(code) = file.shader_code(item) {
            self.effect.objects[handle()] = self.shader(code)?;
        }
        Ok(())
    }

    pub fn shader(&mut self, code: Reader) -> Result<Resource> {
        translate::shader(
            &mut self.effect,
            &self.names,
            &decode::shader(code)?,
            code.rest(),
        )
        .map(Resource::Shader)
    }

    /// Numbers and strings; any other object is `NULL`.
    fn value(&mut self, file: &EffectFile<Reader>, variable: &Variable<Reader>) -> Result<Value> {
        let component = |item: &Item<Reader>| match *item {
            Item::Number(number) => Ok(number),
            Item::Object(Object::String, number) => {
                let text = file
                    .object(number)
                    .map(Reader::text)
                    .transpose()?
                    .unwrap_or_default();
                let stored = file.object(number).filter(|_| !text.is_ascii());
                let stored =
                    stored.and_then(|content| content.rest().split(|&byte| byte == 0).next());
                let handle = self.effect.add_object(Resource::String(text));
                self.effect
                    .encoded_strings
                    .extend(stored.map(|bytes| (handle, bytes.into())));
                Ok(handle.component())
            }
            _ => Ok(0.0),
        };
        variable.value.iter().map(component).collect()
    }

    fn annotations(
        &mut self,
        file: &EffectFile<Reader>,
        variables: &[Variable<Reader>],
    ) -> Result<Vec<Annotation>> {
        let annotation = |variable: &Variable<Reader>| {
            let ty = variable.ty.to_type(&mut self.effect.module)?;
            Ok(Annotation {
                name: variable.name.clone(),
                ty,
                value: self.value(file, variable)?,
                span: Span::NONE,
            })
        };
        variables.iter().map(annotation).collect()
    }

    fn pass(
        &mut self,
        file: &EffectFile<Reader>,
        pass: &effect_file::Pass<Reader>,
    ) -> Result<Pass> {
        let (annotations, states) = (
            self.annotations(file, &pass.annotations)?,
            self.pass_states(file, &pass.settings)?,
        );
        Ok(Pass {
            name: pass.name.clone(),
            annotations,
            states,
            span: Span::NONE,
            ..Pass::default()
        })
    }
}

/// A sampler without states yet.
pub(super) fn sampler(name: String, parameter: Option<Id<Parameter>>) -> Sampler {
    Sampler {
        name,
        parameter,
        registers: [None; 2],
        states: Vec::new(),
        span: Span::NONE,
    }
}
