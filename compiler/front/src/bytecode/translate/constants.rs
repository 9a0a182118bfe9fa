//! Finds what a shader's `c#`, `i#` and `b#` hold.
//!
//! The shader's own values come first: its `def`s and its preshader's results. Then comes its constant
//! table, and last the device's registers, which passes and hosts set.

use std::collections::BTreeMap;

use fxport_bytecode::fault::{Place, Result};
use fxport_bytecode::opcodes::is_pixel_1;
use fxport_bytecode::program::{Detail, Program, Register, RegisterKind};
use fxport_ir::effect::{Profile, Stage};
use fxport_ir::source::Span;
use fxport_ir::state::State;
use fxport_ir::{
    BinaryOp, Builder, Direction, ExprKind, Function, Id, Math, Scalar, Statement, Storage, Type,
    Value,
};

use super::operands::pick;
use super::uniforms::{Uniforms, loop_register, shifted};
use super::{Node, finite};

pub(super) struct Constants<'a> {
    profile: Profile,
    own: BTreeMap<Register, Node>,
    /// Neighbours among the shader's own float registers, if it indexes any register.
    runs: Vec<Run>,
    uniforms: Uniforms<'a>,
    has_table: bool,
    device: BTreeMap<Register, Node>,
    /// Gives any float register of a shader without a table; made when it is first needed.
    reader: Option<Id<Function>>,
}

struct Run {
    start: u32,
    end: u32,
    array: Node,
}

impl<'a> Constants<'a> {
    /// `computed` has the variables that the preshader has written.
    pub fn new(
        code: &Builder,
        program: &Program,
        uniforms: Uniforms<'a>,
        computed: Vec<(Register, Node)>,
    ) -> Self {
        let as_read = |(register, value): (Register, Node)| match register.kind {
            RegisterKind::Integer => (register, loop_register(code, pick(code, value, &[0]))),
            _ => (register, value),
        };
        let mut own: BTreeMap<_, _> = computed.into_iter().map(as_read).collect();
        for instruction in &program.instructions {
            if let (Detail::Values(values), Some(destination)) =
                (&instruction.detail, instruction.destination)
            {
                own.insert(destination.register, code.floats(&values.map(finite)));
            }
        }
        let has_table = !program.constants.is_empty() || program.preshader.is_some();
        let (runs, device) = (Vec::new(), BTreeMap::new());
        let mut constants = Self {
            profile: program.profile,
            own,
            runs,
            uniforms,
            has_table,
            device,
            reader: None,
        };
        let operands = program
            .instructions
            .iter()
            .flat_map(|instruction| instruction.registers());
        let indexed: Vec<_> = operands
            .filter_map(|(register, index)| index.and(Some(register)))
            .collect();
        if !indexed.is_empty() {
            constants.gather_runs(code, &indexed);
        }
        constants
    }

    /// A compiler indexes only the run that it names; assembly may reach any run from anywhere.
    fn gather_runs(&mut self, code: &Builder, indexed: &[Register]) {
        let floats: Vec<_> = self
            .own
            .iter()
            .filter(|(register, _)| register.kind == RegisterKind::Float)
            .collect();
        for run in floats.chunk_by(|(left, _), (right, _)| left.index + 1 == right.index) {
            let (first, last) = (*run[0].0, *run[run.len() - 1].0);
            if self.has_table
                && !indexed
                    .iter()
                    .any(|register| (first..=last).contains(register))
            {
                continue;
            }
            let ty = code.module().array_of(Type::FLOAT4, run.len() as u32);
            let numbers = |&(_, &node)| match &code.module().expressions[node].kind {
                ExprKind::Constant(value) => Some(value.clone()),
                _ => None,
            };
            let name = format!("{first}_to_{last}");
            let array = match run.iter().map(numbers).collect::<Option<Vec<Value>>>() {
                Some(values) => code.add_global(
                    &name,
                    ty,
                    Storage::Constant(values.into_iter().flatten().collect()),
                ),
                None => {
                    let parts = run.iter().map(|&(_, &node)| node).collect();
                    code.define(&name, code.add_expression(ExprKind::Construct(parts), ty))
                }
            };
            self.runs.push(Run {
                start: first.index,
                end: last.index + 1,
                array,
            });
        }
    }

    /// The register, or the one `index` after it.
    pub fn read(
        &mut self,
        code: &Builder,
        register: Register,
        index: Option<Node>,
        place: Place,
    ) -> Result<Node> {
        let value = match index {
            Some(index) => self.read_indexed(code, register, index, place)?,
            None => {
                match self
                    .own
                    .get(&register)
                    .copied()
                    .or_else(|| self.uniforms.read(code, register, None))
                {
                    Some(value) => value,
                    None => self.read_device(code, register, place)?,
                }
            }
        };
        if !is_pixel_1(self.profile) {
            return Ok(value);
        }
        // These registers were fixed-point numbers from -1 to 1.
        Ok(code.math(
            Math::Clamp,
            &[
                code.convert(value, Scalar::Float),
                code.float(-1.0),
                code.float(1.0),
            ],
        ))
    }

    fn read_indexed(
        &mut self,
        code: &Builder,
        register: Register,
        index: Node,
        place: Place,
    ) -> Result<Node> {
        if !self.has_table {
            let reader = self.reader.unwrap_or_else(|| self.write_reader(code));
            self.reader = Some(reader);
            return Ok(code.call(reader, &[shifted(code, index, register.index, 0)]));
        }
        match self
            .runs
            .iter()
            .find(|run| (run.start..run.end).contains(&register.index))
        {
            Some(run) => Ok(code.index(run.array, shifted(code, index, register.index, run.start))),
            None => (self.uniforms.read(code, register, Some(index))).ok_or_else(|| {
                place.fault(format!(
                    "`{register}` is indexed, but is not in the constant table"
                ))
            }),
        }
    }

    fn write_reader(&self, outer: &Builder) -> Id<Function> {
        let (state, mut module) = (self.state(RegisterKind::Float), outer.module());
        let ty = module.array_of(Type::FLOAT4, state.info().slots.count());
        let code = Builder::new(&mut module, "constant_register", Type::FLOAT4, Span::NONE);
        let index = code.argument("index", Type::INT, Direction::In, None);
        for &Run { start, end, array } in &self.runs {
            let from_start =
                code.binary(BinaryOp::GreaterEqual, index, code.int(start.cast_signed()));
            let before_end = code.binary(BinaryOp::Less, index, code.int(end.cast_signed()));
            let condition = code.binary(BinaryOp::And, from_start, before_end);
            let accept = vec![Statement::Return(Some(
                code.index(array, shifted(&code, index, 0, start)),
            ))];
            code.push(Statement::If {
                condition,
                accept,
                reject: Vec::new(),
            });
        }
        let registers = code.add_global(
            &format!("{}_c", self.prefix()),
            ty,
            Storage::State(state, 0),
        );
        code.push(Statement::Return(Some(code.index(registers, index))));
        code.finish()
    }

    fn read_device(&mut self, code: &Builder, register: Register, place: Place) -> Result<Node> {
        let (state, prefix) = (self.state(register.kind), self.prefix());
        if register.index >= state.info().slots.count() {
            return Err(place.fault(format!("{} has no register `{register}`", self.profile)));
        }
        let storage = Storage::State(state, register.index);
        let declare = || code.add_global(&format!("{prefix}_{register}"), Type::FLOAT4, storage);
        Ok(*self.device.entry(register).or_insert_with(declare))
    }

    fn prefix(&self) -> &'static str {
        if self.profile.stage == Stage::Vertex {
            "vs"
        } else {
            "ps"
        }
    }

    fn state(&self, kind: RegisterKind) -> State {
        match (self.profile.stage, kind) {
            (Stage::Vertex, RegisterKind::Integer) => State::VertexShaderConstantI,
            (Stage::Vertex, RegisterKind::Bool) => State::VertexShaderConstantB,
            (Stage::Vertex, _) => State::VertexShaderConstantF,
            (Stage::Pixel, RegisterKind::Integer) => State::PixelShaderConstantI,
            (Stage::Pixel, RegisterKind::Bool) => State::PixelShaderConstantB,
            (Stage::Pixel, _) => State::PixelShaderConstantF,
        }
    }
}
