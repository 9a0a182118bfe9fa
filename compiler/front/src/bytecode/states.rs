//! Makes the state assignments of a binary's passes and samplers.

use fxport_bytecode::declared::{Class, Declared, Form, Matrices};
use fxport_bytecode::effect_file::{EffectFile, Item, Origin, Setting};
use fxport_bytecode::fault::{Fault, Place, Result};
use fxport_bytecode::preshader;
use fxport_bytecode::program::RegisterKind;
use fxport_bytecode::reader::Reader;
use fxport_bytecode::state_numbers::{NumberedState, state_of};
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Assignment, Resource, Sampler, StateValue};
use fxport_ir::source::Span;
use fxport_ir::state::{Affects, Slots, State, ValueKind};
use fxport_ir::{self as ir, Builder, Expr, ExprKind, Id, Object, Scalar, Type, Value};

use super::load::{self, Loader};
use super::translate::{self, Outputs};

impl Loader {
    pub fn pass_states(
        &mut self,
        file: &EffectFile<Reader>,
        settings: &[Setting<Reader>],
    ) -> Result<Vec<Assignment>> {
        let mut states = Vec::new();
        for setting in settings {
            let numbered = state_of(setting)?;
            let info = numbered.state.info();
            match info.slots.position(if info.slots == Slots::One {
                0
            } else {
                numbered.index
            }) {
                Some(index) => states.push(self.assignment(file, setting, &numbered, index)?),
                None => self.warn(
                    setting,
                    format!(
                        "`{}[{}]` is out of range, and has no effect",
                        info.name, numbered.index
                    ),
                ),
            }
        }
        Ok(states)
    }

    pub fn sampler_states(
        &mut self,
        file: &EffectFile<Reader>,
        settings: &[Setting<Reader>],
    ) -> Result<Vec<Assignment>> {
        let mut states = Vec::new();
        for setting in settings {
            let numbered = state_of(setting)?;
            if numbered.state.info().slots == Slots::Samplers && numbered.state != State::Sampler {
                states.push(self.assignment(file, setting, &numbered, 0)?);
            } else {
                self.warn(
                    setting,
                    format!(
                        "`{}` has no effect in a sampler",
                        numbered.state.info().name
                    ),
                );
            }
        }
        Ok(states)
    }

    fn warn(&mut self, setting: &Setting<Reader>, message: String) {
        self.warnings
            .push(setting.place.report(Report::warning(message)));
    }

    fn assignment(
        &mut self,
        file: &EffectFile<Reader>,
        setting: &Setting<Reader>,
        numbered: &NumberedState,
        index: u32,
    ) -> Result<Assignment> {
        let info = numbered.state.info();
        let value = if info.kind == ValueKind::Object {
            self.object_value(file, setting, numbered.state)?
        } else {
            self.numeric_value(setting, numbered)?
        };
        let default = info.default.first().map_or(0.0, |&number| number.into());
        if info.affects == Affects::Unsupported
            && !matches!(&value, StateValue::Constant(it) if it.first() == Some(&default))
        {
            self.warn(
                setting,
                format!(
                    "`{}` has no counterpart in WebGPU, and has no effect",
                    info.name
                ),
            );
        }
        Ok(Assignment {
            state: numbered.state,
            index,
            value,
            span: Span::NONE,
        })
    }

    fn object_value(
        &mut self,
        file: &EffectFile<Reader>,
        setting: &Setting<Reader>,
        state: State,
    ) -> Result<StateValue> {
        let first = setting.literal.value.first();
        let resource = match (&setting.origin, first) {
            (Origin::Parameter(_) | Origin::Element(..), _) => {
                let object = self.reference(setting)?;
                if !takes(state, self.effect.module.expressions[object].ty) {
                    return Err(wrong_type(setting, state));
                }
                return self.state_value(object, setting.place);
            }
            (_, Some(Item::Sampler(settings))) if state == State::Sampler => {
                let states = ir::with_stack(|| self.sampler_states(file, settings))?;
                Some(Resource::Sampler(Sampler {
                    states,
                    ..load::sampler(String::new(), None)
                }))
            }
            (&Origin::Code(code), _) if !code.rest().is_empty() => Some(self.shader(code)?),
            _ => first
                .and_then(|item| file.shader_code(item))
                .map(|code| self.shader(code))
                .transpose()?,
        };
        if let Some(Resource::Shader(shader)) = &resource
            && state != [State::VertexShader, State::PixelShader][shader.profile.stage as usize]
        {
            return Err(wrong_type(setting, state));
        }
        let handle = resource.map_or(0.0, |resource| self.effect.add_object(resource).component());
        Ok(StateValue::Constant([handle][..].into()))
    }

    fn numeric_value(
        &mut self,
        setting: &Setting<Reader>,
        numbered: &NumberedState,
    ) -> Result<StateValue> {
        let ty = &setting.literal.ty;
        let expr = match setting.origin {
            Origin::Literal => return Ok(StateValue::Constant(literal(setting, numbered))),
            Origin::Code(code) => self.formula(code, &outputs(ty, numbered))?,
            Origin::Parameter(_) | Origin::Element(..) => {
                let value = self.reference(setting)?;
                let value_type = self.effect.module.expressions[value].ty;
                if self.effect.module.objects(value_type) > 0 {
                    return Err(wrong_type(setting, numbered.state));
                }
                if numbered.state.info().kind == ValueKind::Registers {
                    self.as_registers(value, setting, numbered)?
                } else {
                    value
                }
            }
        };
        self.state_value(expr, setting.place)
    }

    fn state_value(&self, expr: Id<Expr>, place: Place) -> Result<StateValue> {
        self.effect
            .state_value(expr)
            .map_err(|report| place.report(report))
    }

    fn formula(&mut self, code: Reader, outputs: &Outputs) -> Result<Id<Expr>> {
        translate::formula(
            &mut self.effect,
            &self.names,
            &preshader::read(code)?,
            outputs,
        )
    }

    /// For expressions that stand outside any function.
    fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.effect.module, "", Type::Void, Span::NONE)
    }

    /// The parameter, or the part of one, that a state names.
    fn reference(&mut self, setting: &Setting<Reader>) -> Result<Id<Expr>> {
        let (path, index) = match setting.origin {
            Origin::Parameter(ref path) => (path, None),
            Origin::Element(ref path, code) => (path, Some(self.formula(code, &vec![0])?)),
            Origin::Literal | Origin::Code(_) => unreachable!("callers match the origin first"),
        };
        let part = self.part(path).and_then(|value| {
            let code = self.builder();
            match (index, code.type_of(value)) {
                (None, _) => Some(value),
                (Some(index), Type::Array(_)) => {
                    Some(code.index(value, code.convert(index, Scalar::Int)))
                }
                _ => None,
            }
        });
        part.ok_or_else(|| {
            setting.place.fault(format!(
                "a state is set from `{}`, which does not exist",
                path.escape_debug()
            ))
        })
    }

    /// Follows a path like `Lights[1].Color`.
    fn part(&mut self, path: &str) -> Option<Id<Expr>> {
        let mut steps = path.split(['.', '[']);
        let global = self.effect.parameters[*self.names.get(steps.next()?)?].global;
        let code = self.builder();
        steps.try_fold(code.global(global), |value, step| {
            match (code.type_of(value), step.strip_suffix(']')) {
                (Type::Array(_), Some(index)) => {
                    Some(code.index(value, code.int(index.parse().ok()?)))
                }
                (Type::Struct(id), None) => {
                    let position = code.module().structs[id]
                        .members
                        .iter()
                        .position(|member| member.name == step)?;
                    Some(code.member(value, position))
                }
                _ => None,
            }
        })
    }

    /// A value laid out as D3DX sends it to constant registers.
    fn as_registers(
        &mut self,
        value: Id<Expr>,
        setting: &Setting<Reader>,
        numbered: &NumberedState,
    ) -> Result<Id<Expr>> {
        let matrices = match setting.literal.ty.form {
            Form::Numeric {
                class: Class::RowMajor,
                ..
            } => Class::RowMajor,
            _ => Class::ColumnMajor,
        };
        let code = self.builder();
        let value_type = code.type_of(value);
        let layout = Declared::of(
            &code.module(),
            value_type,
            Matrices::All(matrices),
            setting.place,
        )?;
        let kind = if is_boolean(numbered.state) {
            RegisterKind::Bool
        } else {
            RegisterKind::Float
        };
        let registers =
            translate::registers_of(&code, value, &layout, kind, register_limit(numbered));
        let ty = code.module().array_of(Type::FLOAT4, registers.len() as u32);
        Ok(code.add_expression(ExprKind::Construct(registers.into()), ty))
    }
}

fn takes(state: State, ty: Type) -> bool {
    matches!(
        (state, ty),
        (State::VertexShader, Type::Object(Object::VertexShader))
            | (State::PixelShader, Type::Object(Object::PixelShader))
            | (State::Sampler, Type::Object(Object::Sampler(_)))
            | (State::Texture, Type::Object(Object::Texture(_)))
    )
}

fn wrong_type(setting: &Setting<Reader>, state: State) -> Fault {
    setting.place.fault(format!(
        "`{}` is set to a value of the wrong type",
        state.info().name
    ))
}

/// These take a register for each component.
fn is_boolean(state: State) -> bool {
    matches!(
        state,
        State::VertexShaderConstantB | State::PixelShaderConstantB
    )
}

fn register_limit(numbered: &NumberedState) -> u32 {
    numbered.state.info().slots.count()
}

fn literal(setting: &Setting<Reader>, numbered: &NumberedState) -> Value {
    let numbers = setting.literal.numbers();
    match numbered.state.info().kind {
        ValueKind::Registers if is_boolean(numbered.state) => {
            numbers.flat_map(|it| [it, 0.0, 0.0, 0.0]).collect()
        }
        ValueKind::Registers => numbers
            .take(register_limit(numbered) as usize * 4)
            .collect(),
        // A literal matrix lies column by column.
        ValueKind::Matrix => {
            let given: Value = numbers.collect();
            (0..16)
                .map(|at| given.get(at % 4 * 4 + at / 4).copied().unwrap_or(0.0))
                .collect()
        }
        _ => numbers.collect(),
    }
}

/// An expression leaves each column of its value in a register; a vector counts as one column.
fn outputs(ty: &Declared, numbered: &NumberedState) -> Outputs {
    let (rows, columns) = match ty.form {
        Form::Numeric {
            class: Class::Vector,
            columns,
            ..
        } => (columns, 1),
        Form::Numeric { rows, columns, .. } => (rows, columns),
        _ => (1, 1),
    };
    let registers = (rows.div_ceil(4) * columns * ty.length()).min(register_limit(numbered));
    match numbered.state.info().kind {
        ValueKind::Registers if is_boolean(numbered.state) => {
            let component = |index| index / rows * rows.next_multiple_of(4) + index % rows;
            (0..ty.components().min(register_limit(numbered)))
                .flat_map(|index| [component(index); 4])
                .collect()
        }
        ValueKind::Registers => (0..registers * 4).collect(),
        _ => (0..rows)
            .flat_map(|row| (0..columns).map(move |column| column * 4 + row))
            .take(16)
            .collect(),
    }
}
