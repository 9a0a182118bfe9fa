//! The instructions that read textures, among them the fixed recipes of ps_1_x.

use fxport_bytecode::fault::Result;
use fxport_bytecode::opcodes::{Opcode, is_pixel_1};
use fxport_bytecode::program::{Instruction, Lanes, Program, RegisterKind, XYZW};
use fxport_ir::state::State;
use fxport_ir::{BinaryOp, ExprKind, Level, Math, Sample, Statement, Storage, Type};
use smallvec::SmallVec;

use super::operands::{floats, pick};
use super::{Node, Translator};

impl Translator<'_, '_> {
    /// The components `lanes` of a texture instruction's result.
    pub(super) fn texture(&mut self, instruction: &Instruction, lanes: &[u8]) -> Result<Node> {
        let code = self.code;
        let coordinates = match instruction.info.opcode {
            Opcode::TexLd | Opcode::TexLdP | Opcode::TexLdB | Opcode::TexLdL | Opcode::TexLdD => {
                return self.load(instruction, lanes);
            }
            Opcode::TexCoord => {
                let color = code.math(Math::Saturate, &[self.coordinates(instruction, "xyz")?]);
                return Ok(pick(code, code.vector(&[color, code.float(1.0)]), lanes));
            }
            Opcode::TexCrd => return Ok(self.sources::<1>(instruction, lanes)?[0]),
            Opcode::TexDp3 => return self.product(instruction),
            Opcode::TexM3x3 => {
                let vector = self.matrix_product(instruction, 3)?;
                return Ok(pick(code, code.vector(&[vector, code.float(1.0)]), lanes));
            }
            Opcode::Bem => {
                let [base, offset] = self.vectors(instruction, 2)?;
                return Ok(pick(
                    code,
                    self.perturbed(instruction, base, offset)?,
                    lanes,
                ));
            }
            Opcode::Tex => self.coordinates(instruction, "xyz")?,
            Opcode::TexLd14 => self.vectors::<1>(instruction, 3)?[0],
            Opcode::TexBem | Opcode::TexBemL => {
                let (base, [offset]) = (
                    self.coordinates(instruction, "xy")?,
                    self.vectors(instruction, 2)?,
                );
                self.perturbed(instruction, base, offset)?
            }
            Opcode::TexReg2Ar => code.swizzle(self.vectors::<1>(instruction, 4)?[0], "wx"),
            Opcode::TexReg2Gb => code.swizzle(self.vectors::<1>(instruction, 4)?[0], "yz"),
            Opcode::TexReg2Rgb => self.vectors::<1>(instruction, 3)?[0],
            Opcode::TexDp3Tex => code.vector(&[self.product(instruction)?, code.float(0.0)]),
            Opcode::TexM3x2Tex => self.matrix_product(instruction, 2)?,
            Opcode::TexM3x3Tex => self.matrix_product(instruction, 3)?,
            Opcode::TexM3x3Spec | Opcode::TexM3x3VSpec => self.reflection(instruction)?,
            _ => unreachable!("`flow` and `arithmetic` handle every other instruction"),
        };
        // Any stage may turn out to hold a cube or a volume.
        let is_flat = code.type_of(coordinates) == Type::FLOAT2;
        let coordinates = if is_flat {
            code.vector(&[coordinates, code.float(0.0)])
        } else {
            coordinates
        };
        let color = pick(
            code,
            self.sample(stage(instruction), coordinates, false, Level::Auto),
            lanes,
        );
        if instruction.info.opcode != Opcode::TexBemL {
            return Ok(color);
        }
        let [luminance] = self.sources(instruction, &[2])?;
        let scaled = code.multiply(
            luminance,
            self.stage_state(instruction, State::BumpEnvLScale)?,
        );
        Ok(code.multiply(
            color,
            code.add(
                scaled,
                self.stage_state(instruction, State::BumpEnvLOffset)?,
            ),
        ))
    }

    /// The `texld` family of models 2 and 3.
    fn load(&mut self, instruction: &Instruction, lanes: &[u8]) -> Result<Node> {
        let (opcode, place, sources) = (
            instruction.info.opcode,
            instruction.place,
            &instruction.sources,
        );
        let sampler = sources[1].register.index;
        let size = usize::from(self.samplers.get(sampler).dimension.coordinates());
        let level = match opcode {
            Opcode::TexLdB => Level::Bias(self.read(&sources[0], &[3], place)?),
            Opcode::TexLdL => Level::Exact(self.read(&sources[0], &[3], place)?),
            Opcode::TexLdD => Level::Gradient(
                self.read_vector(&sources[2], size, place)?,
                self.read_vector(&sources[3], size, place)?,
            ),
            _ => Level::Auto,
        };
        let projective = opcode == Opcode::TexLdP;
        let coordinates =
            self.read_vector(&sources[0], if projective { 4 } else { size }, place)?;
        let lanes: Lanes = lanes
            .iter()
            .map(|&lane| sources[1].swizzle[usize::from(lane)])
            .collect();
        Ok(pick(
            self.code,
            self.sample(sampler, coordinates, projective, level),
            &lanes,
        ))
    }

    fn sample(&self, register: u32, coordinates: Node, projective: bool, level: Level) -> Node {
        let bound = self.samplers.get(register);
        let (sampler, texture) = bound.operands(self.code);
        let sample = Sample {
            sampler,
            texture,
            dimension: bound.dimension,
            coordinates,
            projective,
            level,
            offset: [0; 3],
        };
        self.code
            .add_expression(ExprKind::Sample(Box::new(sample)), Type::FLOAT4)
    }

    /// The interpolated coordinates of the stage that an instruction of ps_1_1 writes.
    fn coordinates(&mut self, instruction: &Instruction, letters: &str) -> Result<Node> {
        Ok(self.code.swizzle(
            self.coordinates_of(stage(instruction), instruction)?,
            letters,
        ))
    }

    fn coordinates_of(&mut self, stage: u32, instruction: &Instruction) -> Result<Node> {
        self.interface.register(
            self.code,
            RegisterKind::Texture.at(stage),
            None,
            instruction.place,
        )
    }

    fn stage_state(&self, instruction: &Instruction, state: State) -> Result<Node> {
        let stage = stage(instruction);
        if stage >= state.info().slots.count() {
            return Err(instruction
                .place
                .fault(format!("there is no texture stage {stage}")));
        }
        Ok(self.code.add_global(
            &format!("{}_{stage}", state.info().name),
            Type::FLOAT,
            Storage::State(state, stage),
        ))
    }

    /// `base` plus `offset` times the stage's bump matrix.
    fn perturbed(&self, instruction: &Instruction, base: Node, offset: Node) -> Result<Node> {
        let code = self.code;
        let term = |letter, [first, second]: [State; 2]| -> Result<Node> {
            let row = [
                self.stage_state(instruction, first)?,
                self.stage_state(instruction, second)?,
            ];
            Ok(code.multiply(code.vector(&row), code.swizzle(offset, letter)))
        };
        let across = term("x", [State::BumpEnvMat00, State::BumpEnvMat01])?;
        Ok(code.add(
            code.add(base, across),
            term("y", [State::BumpEnvMat10, State::BumpEnvMat11])?,
        ))
    }

    /// One row of a matrix product: the stage's coordinates times the source's colour.
    fn product(&mut self, instruction: &Instruction) -> Result<Node> {
        let (row, [vector]) = (
            self.coordinates(instruction, "xyz")?,
            self.vectors(instruction, 3)?,
        );
        Ok(self.code.math(Math::Dot, &[row, vector]))
    }

    pub(super) fn pad(&mut self, instruction: &Instruction) -> Result<()> {
        let product = self.code.define("row", self.product(instruction)?);
        self.products.push((stage(instruction), product));
        Ok(())
    }

    /// Ends a matrix of `size` rows, of which the instructions before this one gave the others.
    fn matrix_product(&mut self, instruction: &Instruction, size: usize) -> Result<Node> {
        let mut products: SmallVec<[_; 3]> = self
            .products
            .drain(..)
            .map(|(_, product)| product)
            .collect();
        if products.len() + 1 != size {
            let wanted = if size == 2 {
                "one `texm3x2pad`"
            } else {
                "two `texm3x3pad`"
            };
            return Err(instruction.place.fault(format!(
                "`{}` needs {wanted} before it",
                instruction.info.name
            )));
        }
        products.push(self.product(instruction)?);
        Ok(self.code.vector(&products))
    }

    /// The eye vector mirrored about a normal that need not be of unit length.
    fn reflection(&mut self, instruction: &Instruction) -> Result<Node> {
        let code = self.code;
        let stages: SmallVec<[_; 3]> = self
            .products
            .iter()
            .map(|&(row, _)| row)
            .chain([stage(instruction)])
            .collect();
        let normal = code.define("normal", self.matrix_product(instruction, 3)?);
        let eye = match instruction.sources.get(1) {
            Some(eye) => self.read_vector(eye, 3, instruction.place)?,
            None => {
                let w = |&row| Ok(code.swizzle(self.coordinates_of(row, instruction)?, "w"));
                code.define(
                    "eye",
                    code.vector(&stages.iter().map(w).collect::<Result<Vec<_>>>()?),
                )
            }
        };
        let along = code.divide(
            code.math(Math::Dot, &[normal, eye]),
            code.math(Math::Dot, &[normal, normal]),
        );
        Ok(code.subtract(
            code.multiply(normal, code.multiply(code.float(2.0), along)),
            eye,
        ))
    }

    /// `texm3x2depth` and `texdepth`: the pixel's depth is x over y, or 1 if y is 0.
    pub(super) fn depth(&mut self, instruction: &Instruction) -> Result<()> {
        let (code, place) = (self.code, instruction.place);
        let fraction = match instruction.destination {
            Some(operand) if instruction.sources.is_empty() => {
                self.register(operand.register, None, place)?
            }
            _ => self.matrix_product(instruction, 2)?,
        };
        let [x, y] = [0, 1].map(|lane| floats(code, fraction, &[lane]));
        let depth = code.select(
            code.binary(BinaryOp::Equal, y, code.float(0.0)),
            code.float(1.0),
            code.divide(x, y),
        );
        let output = self
            .interface
            .register(code, RegisterKind::Depth.at(0), None, place)?;
        code.assign(output, code.math(Math::Saturate, &[depth]));
        Ok(())
    }

    /// The operand is written like a destination. In ps_1_1, `t#` here means the coordinates.
    pub(super) fn kill(&mut self, instruction: &Instruction) -> Result<()> {
        let (code, place) = (self.code, instruction.place);
        let operand = instruction
            .destination
            .expect("the opcode table gives it a destination");
        let register = match operand.register.kind {
            RegisterKind::Texture => self.coordinates_of(operand.register.index, instruction)?,
            _ => self.register(operand.register, operand.relative, place)?,
        };
        let lanes = if is_pixel_1(self.program.profile) {
            XYZW[..3].into()
        } else {
            operand.lanes()
        };
        let mut value = floats(code, register, &lanes);
        if let Some(predicate) = &instruction.predicate {
            value = code.select(
                self.read_condition(predicate, &lanes, place)?,
                value,
                code.float(0.0),
            );
        }
        code.push(Statement::Evaluate(code.math(Math::Clip, &[value])));
        Ok(())
    }
}

/// A bit for each stage whose coordinates go straight to a lookup. Only those can be projected.
pub(super) fn projectable(program: &Program) -> u8 {
    let is_direct = |it: &&Instruction| {
        matches!(
            it.info.opcode,
            Opcode::Tex | Opcode::TexBem | Opcode::TexBemL
        )
    };
    let stages = program.instructions.iter().filter(is_direct).map(stage);
    stages.fold(0, |bits, stage| bits | 1_u8.checked_shl(stage).unwrap_or(0))
}

/// In ps_1_x, the destination's number is the texture stage.
pub(super) fn stage(instruction: &Instruction) -> u32 {
    instruction
        .destination
        .map_or(0, |destination| destination.register.index)
}
