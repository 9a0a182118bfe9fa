//! Reads sources and writes destinations: swizzles, masks, modifiers and predicates.

use fxport_bytecode::fault::{Place, Result};
use fxport_bytecode::opcodes::is_pixel_11;
use fxport_bytecode::program::{
    Destination, Instruction, Lanes, Modifier, Register, RegisterKind, Relative, Source, XYZW,
};
use fxport_ir::{Builder, ExprKind, Math, Scalar, Type, UnaryOp};
use smallvec::SmallVec;

use super::{Node, Translator};

/// A result that is computed but not stored yet.
#[derive(Clone, Copy)]
pub(super) struct Store {
    pub place: Node,
    pub value: Node,
}

pub(super) fn width(code: &Builder, value: Node) -> u8 {
    code.type_of(value)
        .numeric()
        .map_or(0, |(_, shape)| shape.components() as u8)
}

/// Components of a register, of which `value` may be only the first few; the rest are 0.
/// One component repeated gives a scalar.
pub(super) fn pick(code: &Builder, value: Node, lanes: &[u8]) -> Node {
    let lanes = if lanes.iter().all(|&lane| lane == lanes[0]) {
        &lanes[..1]
    } else {
        lanes
    };
    let count = width(code, value);
    // A matrix's column is made of loose components, and only those that are wanted should be read.
    let parts = match &code.module().expressions[value].kind {
        ExprKind::Construct(parts) if parts.len() == usize::from(count) => Some(parts.clone()),
        _ => None,
    };
    if parts.is_none() && lanes.iter().all(|&lane| lane < count) {
        return code.pick(value, lanes.into());
    }
    let component = |&lane: &u8| match &parts {
        _ if lane >= count => code.float(0.0),
        Some(parts) => code.pick(parts[usize::from(lane)], [0][..].into()),
        None => code.pick(value, [lane][..].into()),
    };
    match &lanes.iter().map(component).collect::<SmallVec<[_; 4]>>()[..] {
        &[scalar] => scalar,
        components => code.vector(components),
    }
}

/// Like [`pick`], as floats.
pub(super) fn floats(code: &Builder, value: Node, lanes: &[u8]) -> Node {
    code.convert(pick(code, value, lanes), Scalar::Float)
}

/// Repeats a scalar to make a vector of `size`.
pub(super) fn widen(code: &Builder, value: Node, size: usize) -> Node {
    let (_, shape) = Type::vector(Scalar::Float, size as u8)
        .numeric()
        .expect("a vector is numeric");
    code.spread(value, shape)
}

impl Translator<'_, '_> {
    /// The components `lanes` of a source after its swizzle: a scalar if they are all the same one.
    pub(super) fn read(&mut self, source: &Source, lanes: &[u8], place: Place) -> Result<Node> {
        let code = self.code;
        let register = self.register(source.register, source.relative, place)?;
        let swizzled: Lanes = lanes
            .iter()
            .map(|&lane| source.swizzle[usize::from(lane)])
            .collect();
        let value = floats(code, register, &swizzled);
        let divisor = |lane: usize| floats(code, register, &[source.swizzle[lane]]);
        let value = match source.modifier {
            Modifier::None => value,
            Modifier::Bias => code.subtract(value, code.float(0.5)),
            Modifier::Signed => {
                code.subtract(code.multiply(value, code.float(2.0)), code.float(1.0))
            }
            Modifier::Complement => code.subtract(code.float(1.0), value),
            Modifier::Double => code.multiply(value, code.float(2.0)),
            Modifier::DivideByZ => code.divide(value, divisor(2)),
            Modifier::DivideByW => code.divide(value, divisor(3)),
            Modifier::Abs => code.math(Math::Abs, &[value]),
            Modifier::Not => return Err(place.fault("`!` applies only to a condition")),
        };
        Ok(if source.negate {
            code.unary(UnaryOp::Negate, value)
        } else {
            value
        })
    }

    /// The first `size` components of a source, as a vector even if they are all the same.
    pub(super) fn read_vector(
        &mut self,
        source: &Source,
        size: usize,
        place: Place,
    ) -> Result<Node> {
        Ok(widen(
            self.code,
            self.read(source, &XYZW[..size], place)?,
            size,
        ))
    }

    /// Components of a `b#` or of `p0`.
    pub(super) fn read_condition(
        &mut self,
        source: &Source,
        lanes: &[u8],
        place: Place,
    ) -> Result<Node> {
        let lanes: Lanes = match source.register.kind {
            RegisterKind::Bool => [0][..].into(),
            RegisterKind::Predicate => lanes
                .iter()
                .map(|&lane| source.swizzle[usize::from(lane)])
                .collect(),
            _ => return Err(place.fault(format!("`{}` is not a condition", source.register))),
        };
        let register = self.register(source.register, None, place)?;
        let value = self
            .code
            .convert(pick(self.code, register, &lanes), Scalar::Bool);
        Ok(if source.modifier == Modifier::Not {
            self.code.unary(UnaryOp::Not, value)
        } else {
            value
        })
    }

    /// A whole register to read from.
    pub(super) fn register(
        &mut self,
        register: Register,
        relative: Option<Relative>,
        place: Place,
    ) -> Result<Node> {
        let index = relative
            .map(|relative| self.index(relative, place))
            .transpose()?;
        match register.kind {
            RegisterKind::Float | RegisterKind::Integer | RegisterKind::Bool => {
                self.constants.read(self.code, register, index, place)
            }
            RegisterKind::Temporary | RegisterKind::Address | RegisterKind::Predicate => {
                Ok(self.variable(register))
            }
            RegisterKind::Texture if is_pixel_11(self.program.profile) => {
                Ok(self.variable(register))
            }
            RegisterKind::Input | RegisterKind::Texture | RegisterKind::Pixel => {
                self.interface.register(self.code, register, index, place)
            }
            RegisterKind::Counter => {
                let counter = self
                    .counter
                    .ok_or_else(|| place.fault("`aL` exists only inside a `loop`"))?;
                Ok(widen(self.code, counter, 4))
            }
            _ => Err(place.fault(format!("`{register}` cannot be read here"))),
        }
    }

    fn index(&mut self, relative: Relative, place: Place) -> Result<Node> {
        match self.counter {
            Some(counter) if relative.register.kind == RegisterKind::Counter => Ok(counter),
            _ => Ok(pick(
                self.code,
                self.register(relative.register, None, place)?,
                &[relative.lane],
            )),
        }
    }

    pub(super) fn variable(&mut self, register: Register) -> Node {
        let scalar = match register.kind {
            RegisterKind::Address => Scalar::Int,
            RegisterKind::Predicate => Scalar::Bool,
            _ => Scalar::Float,
        };
        let declare = || {
            self.code
                .variable(&register.to_string(), Type::vector(scalar, 4))
        };
        *self.variables.entry(register).or_insert_with(declare)
    }

    /// Works out where an instruction's result goes, and has `compute` give it for the written lanes.
    pub(super) fn result(
        &mut self,
        instruction: &Instruction,
        compute: impl FnOnce(&mut Self, &[u8]) -> Result<Node>,
    ) -> Result<Store> {
        let (code, at) = (self.code, instruction.place);
        let destination = instruction
            .destination
            .as_ref()
            .expect("the opcode table gives it a destination");
        let register = self.writable(destination, at)?;
        let mut lanes = destination.lanes();
        lanes
            .retain(|lane| *lane < width(code, register) && *lane < instruction.info.result_size());
        if lanes.is_empty() {
            return Err(at.fault(format!(
                "`{}` gives none of the components in this mask",
                instruction.info.name
            )));
        }
        let place = code.pick(register, lanes[..].into());
        let mut value = compute(self, &lanes)?;
        let (scalar, _) = code
            .type_of(place)
            .numeric()
            .expect("a register is numeric");
        if destination.shift != 0 || destination.saturate || scalar == Scalar::Float {
            value = code.convert(value, Scalar::Float);
        }
        if destination.shift != 0 {
            value = code.multiply(value, code.float(2f64.powi(destination.shift.into())));
        }
        if destination.saturate {
            value = code.math(Math::Saturate, &[value]);
        }
        value = code.convert(value, scalar);
        if let Some(predicate) = &instruction.predicate {
            value = code.select(self.read_condition(predicate, &lanes, at)?, value, place);
        }
        Ok(Store { place, value })
    }

    fn writable(&mut self, destination: &Destination, place: Place) -> Result<Node> {
        let register = destination.register;
        match register.kind {
            RegisterKind::Temporary | RegisterKind::Address | RegisterKind::Predicate => {
                Ok(self.variable(register))
            }
            RegisterKind::Texture if is_pixel_11(self.program.profile) => {
                Ok(self.variable(register))
            }
            kind if kind.is_output() => {
                let index = destination
                    .relative
                    .map(|relative| self.index(relative, place))
                    .transpose()?;
                self.interface.register(self.code, register, index, place)
            }
            _ => Err(place.fault(format!("`{register}` cannot be written"))),
        }
    }
}
