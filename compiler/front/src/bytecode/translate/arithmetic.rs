//! The value of each arithmetic instruction.

use fxport_bytecode::fault::Result;
use fxport_bytecode::opcodes::Opcode;
use fxport_bytecode::program::{Detail, Instruction, RegisterKind, Source, XYZW};
use fxport_ir::{BinaryOp, Math};
use smallvec::SmallVec;

use super::operands::{pick, widen};
use super::{Node, Translator};

/// `lit` keeps its exponent within what an 8.8 fixed-point number holds.
const MAX_SPECULAR_POWER: f64 = 127.9961;

impl Translator<'_, '_> {
    /// The components `lanes` of the result; a scalar if they are all the same.
    pub(super) fn arithmetic(&mut self, instruction: &Instruction, lanes: &[u8]) -> Result<Node> {
        let code = self.code;
        let binary = |op, [left, right]: [Node; 2]| code.binary(op, left, right);
        Ok(match instruction.info.opcode {
            Opcode::Mov | Opcode::Mova => self.moved(instruction, lanes)?,
            Opcode::Add => binary(BinaryOp::Add, self.sources(instruction, lanes)?),
            Opcode::Sub => binary(BinaryOp::Subtract, self.sources(instruction, lanes)?),
            Opcode::Mul => binary(BinaryOp::Multiply, self.sources(instruction, lanes)?),
            Opcode::Slt => binary(BinaryOp::Less, self.sources(instruction, lanes)?),
            Opcode::Sge => binary(BinaryOp::GreaterEqual, self.sources(instruction, lanes)?),
            Opcode::Setp => self.comparison(instruction, lanes)?,
            Opcode::Mad => {
                let [left, right, addend] = self.sources(instruction, lanes)?;
                code.add(code.multiply(left, right), addend)
            }
            Opcode::Lrp => {
                let [weight, to, from] = self.sources(instruction, lanes)?;
                code.math(Math::Lerp, &[from, to, weight])
            }
            Opcode::Cmp => {
                let [test, accept, reject] = self.sources(instruction, lanes)?;
                code.select(
                    code.binary(BinaryOp::GreaterEqual, test, code.float(0.0)),
                    accept,
                    reject,
                )
            }
            Opcode::Cnd => {
                let [test, accept, reject] = self.sources(instruction, lanes)?;
                // Before ps_1_4, a co-issued `cnd` that writes colour always takes its first choice.
                let always_accepts =
                    instruction.coissued && self.program.profile.minor < 4 && lanes != [3];
                let holds = code.binary(BinaryOp::Greater, test, code.float(0.5));
                if always_accepts {
                    accept
                } else {
                    code.select(holds, accept, reject)
                }
            }
            Opcode::Min => code.math(Math::Min, &self.sources::<2>(instruction, lanes)?),
            Opcode::Max => code.math(Math::Max, &self.sources::<2>(instruction, lanes)?),
            Opcode::Frc => code.math(Math::Frac, &self.sources::<1>(instruction, lanes)?),
            Opcode::Abs => code.math(Math::Abs, &self.sources::<1>(instruction, lanes)?),
            Opcode::Sgn => code.math(Math::Sign, &self.sources::<1>(instruction, lanes)?),
            Opcode::Dsx => code.math(Math::Ddx, &self.sources::<1>(instruction, lanes)?),
            Opcode::Dsy => code.math(Math::Ddy, &self.sources::<1>(instruction, lanes)?),
            Opcode::Rcp => code.divide(code.float(1.0), self.scalars::<1>(instruction)?[0]),
            Opcode::Rsq => code.math(Math::Rsqrt, &self.scalars::<1>(instruction)?),
            Opcode::Log => code.math(Math::Log2, &self.scalars::<1>(instruction)?),
            Opcode::Pow => code.math(Math::Pow, &self.scalars::<2>(instruction)?),
            Opcode::Expp if self.program.profile.major == 1 => {
                self.exponent_parts(instruction, lanes)?
            }
            Opcode::Exp | Opcode::Expp => code.math(Math::Exp2, &self.scalars::<1>(instruction)?),
            Opcode::SinCos => {
                let angle = self.scalars::<1>(instruction)?;
                self.choose(
                    lanes,
                    &[code.math(Math::Cos, &angle), code.math(Math::Sin, &angle)],
                )
            }
            Opcode::Dp3 => code.math(Math::Dot, &self.vectors::<2>(instruction, 3)?),
            Opcode::Dp4 => code.math(Math::Dot, &self.vectors::<2>(instruction, 4)?),
            Opcode::Dp2Add => {
                let product = code.math(Math::Dot, &self.vectors::<2>(instruction, 2)?);
                code.add(
                    product,
                    self.read(&instruction.sources[2], &[3], instruction.place)?,
                )
            }
            Opcode::Crs => pick(
                code,
                code.math(Math::Cross, &self.vectors::<2>(instruction, 3)?),
                lanes,
            ),
            Opcode::Nrm => self.normalized(instruction, lanes)?,
            Opcode::M4x4 | Opcode::M4x3 => self.transformed(instruction, lanes, 4)?,
            Opcode::M3x4 | Opcode::M3x3 | Opcode::M3x2 => {
                self.transformed(instruction, lanes, 3)?
            }
            Opcode::Lit => self.lighting(instruction, lanes)?,
            Opcode::Dst => {
                let ([y, other_y], [z]) = (
                    self.sources(instruction, &[1])?,
                    self.sources(instruction, &[2])?,
                );
                let [_, w] = self.sources(instruction, &[3])?;
                self.choose(lanes, &[code.float(1.0), code.multiply(y, other_y), z, w])
            }
            _ => self.texture(instruction, lanes)?,
        })
    }

    /// The same lanes of the first `N` sources.
    pub(super) fn sources<const N: usize>(
        &mut self,
        instruction: &Instruction,
        lanes: &[u8],
    ) -> Result<[Node; N]> {
        let mut values = [Node::new(0); N];
        for (value, source) in values.iter_mut().zip(&instruction.sources) {
            *value = self.read(source, lanes, instruction.place)?;
        }
        Ok(values)
    }

    /// A scalar instruction reads w unless its swizzle says otherwise.
    fn scalars<const N: usize>(&mut self, instruction: &Instruction) -> Result<[Node; N]> {
        self.sources(instruction, &[3])
    }

    pub(super) fn vectors<const N: usize>(
        &mut self,
        instruction: &Instruction,
        size: usize,
    ) -> Result<[Node; N]> {
        Ok(self
            .sources(instruction, &XYZW[..size])?
            .map(|value| widen(self.code, value, size)))
    }

    /// The lanes of a result whose components are worked out one by one.
    pub(super) fn choose(&self, lanes: &[u8], components: &[Node]) -> Node {
        pick(self.code, self.code.vector(components), lanes)
    }

    pub(super) fn comparison(&mut self, instruction: &Instruction, lanes: &[u8]) -> Result<Node> {
        let Detail::Comparison(op) = instruction.detail else {
            return self.read_condition(
                &instruction.sources[instruction.sources.len() - 1],
                lanes,
                instruction.place,
            );
        };
        let [left, right] = self.sources(instruction, lanes)?;
        Ok(self.code.binary(op, left, right))
    }

    /// The address register takes the floor in vs_1_1, and the nearest whole number afterwards.
    fn moved(&mut self, instruction: &Instruction, lanes: &[u8]) -> Result<Node> {
        let value = self.sources::<1>(instruction, lanes)?;
        if instruction
            .destination
            .is_none_or(|it| it.register.kind != RegisterKind::Address)
        {
            return Ok(value[0]);
        }
        Ok(self.code.math(
            if self.program.profile.major == 1 {
                Math::Floor
            } else {
                Math::Nearest
            },
            &value,
        ))
    }

    fn exponent_parts(&mut self, instruction: &Instruction, lanes: &[u8]) -> Result<Node> {
        let (code, power) = (self.code, self.scalars::<1>(instruction)?);
        let whole = code.math(Math::Exp2, &[code.math(Math::Floor, &power)]);
        Ok(self.choose(
            lanes,
            &[
                whole,
                code.math(Math::Frac, &power),
                code.math(Math::Exp2, &power),
                code.float(1.0),
            ],
        ))
    }

    /// w is scaled with the rest, but does not count toward the length.
    fn normalized(&mut self, instruction: &Instruction, lanes: &[u8]) -> Result<Node> {
        let (code, [vector]) = (self.code, self.vectors(instruction, 3)?);
        if !lanes.contains(&3) {
            return Ok(pick(code, code.math(Math::Normalize, &[vector]), lanes));
        }
        let scale = code.math(Math::Rsqrt, &[code.math(Math::Dot, &[vector, vector])]);
        Ok(code.multiply(self.sources::<1>(instruction, lanes)?[0], scale))
    }

    /// The second source is the first of the matrix's registers.
    fn transformed(
        &mut self,
        instruction: &Instruction,
        lanes: &[u8],
        size: usize,
    ) -> Result<Node> {
        let [vector] = self.vectors(instruction, size)?;
        let mut products = SmallVec::<[_; 4]>::new();
        for &lane in lanes {
            let mut row: Source = instruction.sources[1];
            row.register.index += u32::from(lane);
            let row = self.read_vector(&row, size, instruction.place)?;
            products.push(self.code.math(Math::Dot, &[vector, row]));
        }
        Ok(self.choose(&XYZW[..lanes.len()], &products))
    }

    fn lighting(&mut self, instruction: &Instruction, lanes: &[u8]) -> Result<Node> {
        let code = self.code;
        let ([diffuse], [specular]) = (
            self.sources(instruction, &[0])?,
            self.sources(instruction, &[1])?,
        );
        let [power] = self.scalars(instruction)?;
        let power = code.math(
            Math::Clamp,
            &[
                power,
                code.float(-MAX_SPECULAR_POWER),
                code.float(MAX_SPECULAR_POWER),
            ],
        );
        let (zero, one) = (code.float(0.0), code.float(1.0));
        let is_lit = code.binary(
            BinaryOp::Greater,
            code.math(Math::Min, &[diffuse, specular]),
            zero,
        );
        let highlight = code.select(is_lit, code.math(Math::Pow, &[specular, power]), zero);
        Ok(self.choose(
            lanes,
            &[one, code.math(Math::Max, &[diffuse, zero]), highlight, one],
        ))
    }
}
