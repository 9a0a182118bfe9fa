//! Reads the registers of a constant table straight from the parameters that it names.

use fxport_bytecode::declared::{Class, Declared, Form};
use fxport_bytecode::fault::Result;
use fxport_bytecode::program::{Program, Register, RegisterKind, XYZW};
use fxport_bytecode::table::Constant;
use fxport_ir::effect::{EffectData, Parameter, Placement};
use fxport_ir::source::Span;
use fxport_ir::{
    self as ir, BinaryOp, Builder, Direction, Function, Global, Id, Shape, Statement, Type,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Node;
use super::operands::{floats, widen};

/// An effect's parameters by name.
pub(crate) type Names = FxHashMap<String, Id<Parameter>>;

pub(super) struct Uniforms<'a> {
    bound: Vec<Bound<'a>>,
}

struct Bound<'a> {
    constant: &'a Constant,
    global: Id<Global>,
    /// Gives the register at a varying offset; made when it is first needed.
    reader: Option<Id<Function>>,
}

/// The global of the parameter `name`, if its type is what `constant` says.
pub(super) fn global_of(
    effect: &EffectData,
    names: &Names,
    name: &str,
    constant: &Constant,
) -> Result<Id<Global>> {
    let parameter = names.get(name).map(|&id| &effect.parameters[id]);
    let problem = match parameter {
        Some(parameter) if constant.ty.fits(&effect.module, parameter.ty) => {
            return Ok(parameter.global);
        }
        Some(_) => "as another type than the parameter has",
        None => "which is not a parameter",
    };
    Err(constant.place.fault(format!(
        "a shader reads `{}`, {problem}",
        name.escape_debug()
    )))
}

/// The float registers of each parameter in a program's constant table.
pub(super) fn placements(names: &Names, program: &Program) -> Vec<Placement> {
    let [state, ..] = program.profile.stage.constant_states();
    let place = |constant: &Constant| {
        Some(Placement {
            parameter: *names.get(&constant.name)?,
            state,
            registers: constant.first.index..constant.first.index + constant.count,
            row_major: matches!(
                constant.ty.form,
                Form::Numeric {
                    class: Class::RowMajor,
                    ..
                }
            ),
        })
    };
    program
        .constants
        .iter()
        .filter(|it| it.first.kind == RegisterKind::Float)
        .filter_map(place)
        .collect()
}

impl<'a> Uniforms<'a> {
    pub fn bind(effect: &EffectData, names: &Names, constants: &'a [Constant]) -> Result<Self> {
        let numeric = constants
            .iter()
            .filter(|constant| constant.first.kind != RegisterKind::Sampler);
        let bind = |constant: &'a Constant| {
            Ok(Bound {
                constant,
                global: global_of(effect, names, &constant.name, constant)?,
                reader: None,
            })
        };
        Ok(Self {
            bound: numeric.map(bind).collect::<Result<_>>()?,
        })
    }

    /// The register, or the one `index` after it; `None` if the table does not cover it. The value
    /// has the parameter's scalar type, and may have fewer than four components.
    pub fn read(
        &mut self,
        code: &Builder,
        register: Register,
        index: Option<Node>,
    ) -> Option<Node> {
        let (offset, bound) = self
            .bound
            .iter_mut()
            .find_map(|it| Some((it.constant.offset_of(register)?, it)))?;
        let (ty, value) = (&bound.constant.ty, code.global(bound.global));
        let Some(index) = index else {
            return Some(fixed_register(code, value, ty, register.kind, offset));
        };
        let offset = shifted(code, index, offset, 0);
        if matches!(ty.form, Form::Numeric { .. }) && ty.stride(RegisterKind::Float) == 1 {
            let element = if is_array(code, value) {
                code.index(value, offset)
            } else {
                value
            };
            return Some(fixed_register(code, element, ty, RegisterKind::Float, 0));
        }
        let reader = *bound.reader.get_or_insert_with(|| {
            let (mut module, name) = (code.module(), format!("{}_register", bound.constant.name));
            let inner = Builder::new(&mut module, &name, Type::FLOAT4, Span::NONE);
            let offset = inner.argument("offset", Type::INT, Direction::In, None);
            return_register(&inner, inner.global(bound.global), ty, offset);
            inner.finish()
        });
        Some(code.call(reader, &[offset]))
    }
}

/// `index + add - subtract`.
pub(super) fn shifted(code: &Builder, index: Node, add: u32, subtract: u32) -> Node {
    match add.cast_signed() - subtract.cast_signed() {
        0 => index,
        shift @ 1.. => code.add(index, code.int(shift)),
        shift => code.subtract(index, code.int(-shift)),
    }
}

/// Every register that a value fills, each as four floats.
pub(crate) fn registers_of(
    code: &Builder,
    value: Node,
    ty: &Declared,
    kind: RegisterKind,
    count: u32,
) -> Vec<Node> {
    let register = |offset| whole(code, fixed_register(code, value, ty, kind, offset));
    (0..ty.registers(kind).min(count)).map(register).collect()
}

fn whole(code: &Builder, register: Node) -> Node {
    widen(code, floats(code, register, &XYZW), 4)
}

fn is_array(code: &Builder, value: Node) -> bool {
    matches!(code.type_of(value), Type::Array(_))
}

/// `offset` is less than the number of registers that `ty` takes.
fn fixed_register(
    code: &Builder,
    mut value: Node,
    mut ty: &Declared,
    kind: RegisterKind,
    mut offset: u32,
) -> Node {
    loop {
        if is_array(code, value) {
            value = code.index(value, code.int((offset / ty.stride(kind)).cast_signed()));
            offset %= ty.stride(kind);
        }
        let Form::Struct(members) = &ty.form else {
            break;
        };
        for (index, (_, member)) in members.iter().enumerate() {
            if offset < member.registers(kind) {
                (value, ty) = (code.member(value, index), member);
                break;
            }
            offset -= member.registers(kind);
        }
    }
    let Form::Numeric {
        class,
        rows,
        columns,
        ..
    } = ty.form
    else {
        unreachable!("objects take no such register")
    };
    let is_matrix = matches!(code.type_of(value), Type::Numeric(_, Shape::Matrix(..)));
    let row = |row: u32| {
        if is_matrix {
            code.index(value, code.int(row.cast_signed()))
        } else {
            value
        }
    };
    let component = |at: u32, column: u32| code.pick(row(at), [column as u8][..].into());
    let single = match (kind, class) {
        (RegisterKind::Float, Class::ColumnMajor) => {
            return code.vector(
                &(0..rows)
                    .map(|row| component(row, offset))
                    .collect::<SmallVec<[_; 4]>>(),
            );
        }
        (RegisterKind::Float, _) => return row(offset),
        (_, Class::ColumnMajor) => component(offset % rows, offset / rows),
        _ => component(offset / columns, offset % columns),
    };
    if kind == RegisterKind::Integer {
        loop_register(code, single)
    } else {
        single
    }
}

/// A loop that is counted by a parameter starts at 0 and steps by 1.
pub(super) fn loop_register(code: &Builder, count: Node) -> Node {
    code.vector(&[count, code.float(0.0), code.float(1.0)])
}

/// Writes the statements that return the float register at a varying offset into `value`.
fn return_register(code: &Builder, mut value: Node, ty: &Declared, mut offset: Node) {
    if is_array(code, value) {
        let stride = code.int(ty.stride(RegisterKind::Float).cast_signed());
        let element = code.define("element", code.divide(offset, stride));
        value = code.index(value, element);
        offset = code.define(
            "within",
            code.subtract(offset, code.multiply(element, stride)),
        );
    }
    let register = match (&ty.form, code.type_of(value)) {
        (Form::Struct(members), _) => return return_member(code, value, members, offset),
        (
            &Form::Numeric {
                class: Class::ColumnMajor,
                rows,
                ..
            },
            Type::Numeric(_, Shape::Matrix(..)),
        ) => {
            let component =
                |row: u32| code.index(code.index(value, code.int(row.cast_signed())), offset);
            code.vector(&(0..rows).map(component).collect::<SmallVec<[_; 4]>>())
        }
        (_, Type::Numeric(_, Shape::Matrix(..))) => code.index(value, offset),
        _ => value,
    };
    code.push(Statement::Return(Some(whole(code, register))));
}

fn return_member(code: &Builder, value: Node, members: &[(String, Declared)], offset: Node) {
    let mut start = 0;
    for (index, (_, member)) in members.iter().enumerate() {
        let end = start + member.registers(RegisterKind::Float);
        if end > start {
            let within = shifted(code, offset, 0, start);
            let accept = ir::with_stack(|| {
                code.block(|| return_register(code, code.member(value, index), member, within))
            });
            let condition = code.binary(BinaryOp::Less, offset, code.int(end.cast_signed()));
            code.push(Statement::If {
                condition,
                accept,
                reject: Vec::new(),
            });
        }
        start = end;
    }
}
