//! Writes the states of passes and samplers: as literals, as names of parameters, or as expressions.

use fxport_bytecode::declared::{Class, Declared, Form};
use fxport_bytecode::effect_file::{Item, Origin, Setting, Variable};
use fxport_bytecode::fault::Place;
use fxport_bytecode::preshader::write_expression;
use fxport_bytecode::state_numbers::number_of;
use fxport_bytecode::xnb::PassChanges;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Assignment, Handle, Pass, Profile, Resource, Sampler, Stage, StateValue};
use fxport_ir::source::Span;
use fxport_ir::state::{Slots, State, ValueKind};
use fxport_ir::{Expr, ExprKind, Id, Object, Scalar, Storage, Type};

use super::{Bytes, Writer};
use crate::evaluate::Evaluator;
use crate::graph::{Graph, Value};
use crate::limits::Excess;
use crate::model::{Model, Tactics};
use crate::preshader;

/// The index that fxc gives the states of a `sampler_state`.
const IN_A_SAMPLER: u32 = 256;
/// `D3DVERTEXTEXTURESAMPLER0`.
const FIRST_VERTEX_SAMPLER: u32 = 257;

type Content = (Variable<Bytes>, Origin<Bytes>);

impl Writer<'_> {
    pub(super) fn sampler_settings(
        &mut self,
        sampler: &Sampler,
    ) -> Result<Vec<Setting<Bytes>>, Report> {
        sampler
            .states
            .iter()
            .map(|assignment| self.setting(assignment, IN_A_SAMPLER))
            .collect()
    }

    pub(super) fn pass_setting(
        &mut self,
        assignment: &Assignment,
        into: &mut Vec<Setting<Bytes>>,
    ) -> Result<(), Report> {
        let index = match assignment.index.checked_sub(Slots::FIRST_VERTEX_SAMPLER) {
            Some(index) if assignment.state.info().slots == Slots::Samplers => {
                FIRST_VERTEX_SAMPLER + index
            }
            _ => assignment.index,
        };
        // A sampler that is no parameter has no name, so its states are set one by one.
        let sampler = constant_handle(assignment).and_then(|handle| self.effect.sampler(handle));
        let states = sampler
            .filter(|it| it.parameter.is_none())
            .map_or(std::slice::from_ref(assignment), |it| &it.states);
        for assignment in states.iter().filter(|it| it.state != State::Fvf) {
            into.push(self.setting(assignment, index)?);
        }
        Ok(())
    }

    fn setting(&mut self, assignment: &Assignment, index: u32) -> Result<Setting<Bytes>, Report> {
        let Assignment {
            state,
            ref value,
            span,
            ..
        } = *assignment;
        let Some((number, index)) = number_of(state, index) else {
            return Err(Report::error(format!(
                "a compiled effect cannot set `{}`",
                state.info().name
            ))
            .at(span));
        };
        let (literal, origin) = match *value {
            _ if state.info().kind == ValueKind::Object => self.object_content(assignment)?,
            StateValue::Constant(ref numbers) => (literal(state, numbers), Origin::Literal),
            StateValue::Formula { expr, .. } => {
                let (graph, values) = self.evaluate(expr, span)?;
                let stored = stored(state, &values, Value::ZERO);
                (
                    blank(state, stored.len()),
                    Origin::Code(self.expression(&graph, &stored, span)?),
                )
            }
        };
        Ok(Setting {
            number,
            index,
            literal,
            origin,
            place: Place::NONE,
        })
    }

    fn object_content(&mut self, assignment: &Assignment) -> Result<Content, Report> {
        let (effect, span) = (self.effect, assignment.span);
        let origin = match (&assignment.value, constant_handle(assignment)) {
            (&StateValue::Formula { expr, .. }, _) => self.element(expr, span)?,
            (_, None) => {
                return Ok((
                    numbers(Scalar::Int, Class::RowMajor, (1, 1), &[0.0]),
                    Origin::Literal,
                ));
            }
            (_, Some(handle)) => match &effect.objects[handle.index()] {
                Resource::Texture(texture) => Origin::Parameter(texture.name.clone()),
                Resource::Sampler(sampler) => Origin::Parameter(sampler.name.clone()),
                _ => Origin::Code(self.shader(handle)?),
            },
        };
        let object = match assignment.state {
            State::VertexShader => Object::VertexShader,
            State::PixelShader => Object::PixelShader,
            State::Sampler => Object::Sampler(None),
            _ => Object::Texture(None),
        };
        let item = match object {
            Object::Sampler(_) => Item::Sampler(Vec::new()),
            _ => Item::Object(object, self.next_object()),
        };
        Ok((variable(Form::Object(object), vec![item]), origin))
    }

    /// The only object that a binary can compute is an element of an array that is a parameter.
    fn element(&mut self, mut expr: Id<Expr>, span: Span) -> Result<Origin<Bytes>, Report> {
        let (module, mut graph) = (&self.effect.module, formula_graph());
        let mut position = Value::ZERO;
        let parameter = loop {
            match module.expressions[expr].kind {
                ExprKind::Construct(ref parts) if parts.len() == 1 => expr = parts[0],
                ExprKind::Index(array, index) => {
                    let index = Evaluator::new(self.generator.parameters, &mut graph, span)
                        .formula(index)?[0];
                    let offset =
                        graph.scale(index, module.components(module.expressions[expr].ty) as f32);
                    (position, expr) = (graph.add(position, offset), array);
                }
                ExprKind::Global(global)
                    if let (Storage::Uniform { parameter, .. }, Type::Array(_)) =
                        (&module.globals[global].storage, module.globals[global].ty) =>
                {
                    break &self.effect.parameters[*parameter];
                }
                _ => {
                    let report = Report::error(
                        "a compiled effect can choose an object only by an index into a parameter",
                    );
                    return Err(report.at(span).help(
                        "put the choices in a global array, as in `PixelShader = (Shaders[Mode]);`",
                    ));
                }
            }
        };
        Ok(Origin::Element(
            parameter.name.clone(),
            self.expression(&graph, &[position], span)?,
        ))
    }

    fn evaluate(&mut self, expr: Id<Expr>, span: Span) -> Result<(Graph, Vec<Value>), Report> {
        let mut graph = formula_graph();
        let values = Evaluator::new(self.generator.parameters, &mut graph, span).formula(expr)?;
        Ok((graph, values.into_vec()))
    }

    fn expression(&mut self, graph: &Graph, values: &[Value], span: Span) -> Result<Bytes, Report> {
        self.generator
            .spend(graph.work)
            .map_err(|report| report.at(span))?;
        if !values.iter().all(|&value| graph.is_fixed(value)) {
            let report =
                Report::error("a compiled effect cannot compute this state's value").at(span);
            return Err(
                report.help("its expressions have arithmetic, but no bit operations or `noise`")
            );
        }
        let register = |(index, lanes): (u32, &[Value])| {
            (index, std::array::from_fn(|lane| lanes.get(lane).copied()))
        };
        let outputs: Vec<_> = (0..).zip(values.chunks(4)).map(register).collect();
        let too_large = |Excess {
                             resource,
                             count,
                             limit,
                         }| {
            Report::error(format!(
                "this state needs {count} {}, and D3DX has {limit}",
                resource.name()
            ))
            .at(span)
        };
        let preshader =
            preshader::generate(graph, self.generator.parameters, &outputs).map_err(too_large)?;
        write_expression(&preshader, Place::Text(span)).map_err(crate::report)
    }

    /// What a pass may change, by its own states and by those of the samplers that its shaders read.
    pub(super) fn changes(&self, pass: &Pass) -> PassChanges {
        let mut changes = PassChanges::default();
        let mut note = |state: State, slot: u32| match state {
            State::VertexShader | State::PixelShader => {}
            State::Texture => changes.textures |= 1 << slot,
            State::Sampler => {
                (changes.textures, changes.samplers) =
                    (changes.textures | 1 << slot, changes.samplers | 1 << slot)
            }
            _ if state.info().slots == Slots::Samplers => changes.samplers |= 1 << slot,
            _ => changes.render_states = true,
        };
        for assignment in &pass.states {
            note(assignment.state, assignment.index);
            let shaders = self
                .choices(assignment)
                .into_iter()
                .filter_map(|handle| self.shaders.get(&handle));
            for &(sampler, slot) in shaders.flat_map(|shader| &shader.samplers) {
                self.effect
                    .sampler(sampler)
                    .iter()
                    .flat_map(|it| &it.states)
                    .for_each(|it| note(it.state, slot));
            }
        }
        changes
    }

    /// The objects that a state may be set to.
    fn choices(&self, assignment: &Assignment) -> Vec<Handle> {
        let module = &self.effect.module;
        match assignment.value {
            StateValue::Formula { expr, .. }
                if assignment.state.info().kind == ValueKind::Object =>
            {
                match *module.root(expr) {
                    ExprKind::Global(global)
                        if let Storage::Uniform { objects, .. } =
                            &module.globals[global].storage =>
                    {
                        objects
                            .iter()
                            .filter_map(|&component| Handle::from_component(component))
                            .collect()
                    }
                    _ => Vec::new(),
                }
            }
            _ => constant_handle(assignment).into_iter().collect(),
        }
    }
}

/// An expression has the operations of the richest pixel shader's preshader.
fn formula_graph() -> Graph {
    Graph::new(
        Model::of(Profile::new(Stage::Pixel, 3, 0)),
        Tactics::default(),
    )
}

fn constant_handle(assignment: &Assignment) -> Option<Handle> {
    match &assignment.value {
        StateValue::Constant(value) if assignment.state.info().kind == ValueKind::Object => {
            Handle::from_component(*value.first()?)
        }
        _ => None,
    }
}

fn is_bool_register(state: State) -> bool {
    matches!(
        state,
        State::VertexShaderConstantB | State::PixelShaderConstantB
    )
}

/// A state's numbers in the order and the count in which D3DX takes them.
fn stored<T: Copy>(state: State, values: &[T], zero: T) -> Vec<T> {
    let padded = |length: usize| {
        values
            .iter()
            .copied()
            .chain(std::iter::repeat(zero))
            .take(length)
            .collect()
    };
    match state.info().kind {
        ValueKind::Registers if is_bool_register(state) => {
            values.iter().copied().step_by(4).collect()
        }
        ValueKind::Registers => padded(values.len().next_multiple_of(4)),
        ValueKind::Matrix => (0..16)
            .map(|at| values.get(at % 4 * 4 + at / 4).copied().unwrap_or(zero))
            .collect(),
        ValueKind::Vector => padded(3),
        ValueKind::Color | ValueKind::PackedColor if values.len() > 1 => {
            padded(values.len().min(4))
        }
        _ => padded(1),
    }
}

fn literal(state: State, value: &[f64]) -> Variable<Bytes> {
    const SHIFTS: [u32; 4] = [16, 8, 0, 24];
    let value = match (state.info().kind, value) {
        (ValueKind::Color, &[packed]) => SHIFTS
            .map(|shift| (packed as i64 >> shift & 0xFF) as f64 / 255.0)
            .into(),
        (ValueKind::PackedColor, [_, _, ..]) => {
            let channels = value
                .iter()
                .zip(SHIFTS)
                .map(|(it, shift)| ((it.clamp(0.0, 1.0) * 255.0).round() as u32) << shift);
            vec![channels.sum::<u32>().into()]
        }
        _ => stored(state, value, 0.0),
    };
    Variable {
        value: value.iter().copied().map(Item::Number).collect(),
        ..blank(state, value.len())
    }
}

/// The type in which D3DX takes a state's numbers, with zeros for a value.
///
/// Each column is one register. MojoShader overruns its buffer on a longer one.
fn blank(state: State, count: usize) -> Variable<Bytes> {
    let (scalar, class) = match (state.info().kind, state) {
        _ if is_bool_register(state) => (Scalar::Bool, Class::ColumnMajor),
        (_, State::VertexShaderConstantI | State::PixelShaderConstantI) => {
            (Scalar::Int, Class::ColumnMajor)
        }
        (ValueKind::Registers, _) => (Scalar::Float, Class::ColumnMajor),
        (ValueKind::Enum(_) | ValueKind::Flags(_), _) => (Scalar::Int, Class::RowMajor),
        (ValueKind::Color | ValueKind::PackedColor, _) if count == 1 => {
            (Scalar::Int, Class::RowMajor)
        }
        _ => (Scalar::Float, Class::RowMajor),
    };
    let rows = if count.is_multiple_of(4) {
        4
    } else {
        count as u32
    };
    numbers(
        scalar,
        class,
        (rows, count as u32 / rows),
        &vec![0.0; count],
    )
}

fn numbers(
    scalar: Scalar,
    class: Class,
    (rows, columns): (u32, u32),
    values: &[f64],
) -> Variable<Bytes> {
    variable(
        Form::Numeric {
            scalar,
            class,
            rows,
            columns,
        },
        values.iter().copied().map(Item::Number).collect(),
    )
}

fn variable(form: Form, value: Vec<Item<Bytes>>) -> Variable<Bytes> {
    let ty = Declared::new(form, None, Place::NONE)
        .expect("a state has some numbers, and no more than a variable");
    Variable {
        name: String::new(),
        ty,
        value,
    }
}
