//! Gives a program's input and output registers their semantics, as arguments of the entry function.
//!
//! A register is its argument, unless it packs several semantics or is indexed by `aL`. Then it is a
//! variable, which is copied from the arguments at the start or to them at the end.

use std::collections::BTreeMap;

use fxport_bytecode::fault::{Place, Result};
use fxport_bytecode::opcodes::{Opcode, is_pixel_1, is_pixel_11};
use fxport_bytecode::program::{Detail, Program, Register, RegisterKind, lanes_of};
use fxport_ir::effect::Stage;
use fxport_ir::{Builder, Direction, Function, Interpolation, Scalar, Semantic, Type, Usage};

use super::Node;
use super::operands::floats;
use super::texture::stage;
use super::uniforms::shifted;

#[derive(Default)]
pub(super) struct Interface {
    /// In the order of the arguments.
    ports: Vec<Port>,
    registers: BTreeMap<Register, Node>,
    /// For `v#` or `o#` that are indexed.
    arrays: BTreeMap<RegisterKind, Node>,
    /// The argument, variable and mask of each output to copy at the end.
    copies: Vec<(Node, Node, u8)>,
}

struct Port {
    register: Register,
    semantic: Semantic,
    mask: u8,
    centroid: bool,
}

impl Interface {
    pub fn declare(code: &Builder, program: &Program) -> Result<Self> {
        let mut interface = Self::default();
        interface.find_ports(program)?;
        interface
            .ports
            .sort_by_key(|port| (port.register.kind.is_output(), port.register));
        let arguments: Vec<_> = interface
            .ports
            .iter()
            .map(|port| port.argument(code))
            .collect();
        let operands = program
            .instructions
            .iter()
            .flat_map(|instruction| instruction.registers());
        for (Register { kind, .. }, _) in
            operands.filter(|(it, index)| index.is_some() && it.kind != RegisterKind::Float)
        {
            interface.arrays.entry(kind).or_insert_with(|| {
                let ty = code
                    .module()
                    .array_of(Type::FLOAT4, kind.count(program.profile));
                code.variable(if kind.is_output() { "o" } else { "v" }, ty)
            });
        }
        for (index, argument) in arguments.into_iter().enumerate() {
            interface.connect(code, index, argument);
        }
        Ok(interface)
    }

    fn find_ports(&mut self, program: &Program) -> Result<()> {
        let profile = program.profile;
        for instruction in &program.instructions {
            if let (Detail::Semantic(semantic), Some(declared)) =
                (&instruction.detail, instruction.destination)
                && matches!(
                    declared.register.kind,
                    RegisterKind::Input | RegisterKind::Output
                )
            {
                let register = declared.register;
                if self
                    .ports
                    .iter()
                    .any(|port| port.register.kind == register.kind && port.semantic == *semantic)
                {
                    return Err(instruction
                        .place
                        .fault(format!("{semantic} is declared twice")));
                }
                let (semantic, centroid) = (semantic.clone(), declared.centroid);
                self.ports.push(Port {
                    register,
                    semantic,
                    mask: declared.mask,
                    centroid,
                });
            }
        }
        for instruction in &program.instructions {
            let opcode = instruction.info.opcode;
            if is_pixel_11(profile) && instruction.info.reads_coordinates() {
                self.imply(program, RegisterKind::Texture.at(stage(instruction)), 0xF);
            }
            if matches!(opcode, Opcode::TexDepth | Opcode::TexM3x2Depth) {
                self.imply(program, RegisterKind::Depth.at(0), 1);
            }
            if let Some(destination) = instruction.destination
                && let Some(port) =
                    self.imply_operand(program, destination.register, destination.mask)
            {
                port.centroid |= opcode == Opcode::Dcl && destination.centroid;
            }
            for (index, source) in instruction.sources.iter().enumerate() {
                let rows = if index == 1 {
                    instruction.info.matrix_rows()
                } else {
                    1
                };
                for row in source.register.index..source.register.index + rows {
                    self.imply_operand(program, source.register.kind.at(row), 0xF);
                }
            }
        }
        if is_pixel_1(profile) {
            self.imply(program, RegisterKind::Color.at(0), 0xF);
        }
        Ok(())
    }

    fn imply_operand(
        &mut self,
        program: &Program,
        register: Register,
        mask: u8,
    ) -> Option<&mut Port> {
        let is_color = register.kind == RegisterKind::Texture && is_pixel_11(program.profile);
        if is_color {
            None
        } else {
            self.imply(program, register, mask)
        }
    }

    /// Notes a use of a register, if its name alone says what it carries.
    fn imply(&mut self, program: &Program, register: Register, mask: u8) -> Option<&mut Port> {
        let semantic = implied_semantic(program, register)?;
        let known = self.ports.iter().position(|port| port.register == register);
        let position = known.unwrap_or_else(|| {
            self.ports.push(Port {
                register,
                semantic,
                mask: 0,
                centroid: false,
            });
            self.ports.len() - 1
        });
        self.ports[position].mask |= mask;
        Some(&mut self.ports[position])
    }

    fn connect(&mut self, code: &Builder, index: usize, argument: Node) {
        let Port {
            register,
            mask,
            ref semantic,
            ..
        } = self.ports[index];
        let array = self.arrays.get(&register.kind);
        let is_packed = self
            .ports
            .iter()
            .filter(|port| port.register == register)
            .count()
            > 1;
        let is_moved =
            register.kind == RegisterKind::Output && is_scalar(semantic) && mask & 1 == 0;
        if array.is_none() && !is_packed && !is_moved {
            let is_face = semantic.usage == Usage::VFace;
            self.registers.insert(
                register,
                if is_face {
                    code.swizzle(argument, "xxxx")
                } else {
                    argument
                },
            );
            return;
        }
        let variable = *self
            .registers
            .entry(register)
            .or_insert_with(|| match array {
                Some(&array) => code.index(array, code.int(register.index.cast_signed())),
                None => code.variable(&register.to_string(), Type::FLOAT4),
            });
        if register.kind.is_output() {
            self.copies.push((argument, variable, mask));
        } else {
            let lanes = lanes_of(mask);
            code.assign(
                code.pick(variable, lanes[..].into()),
                floats(code, argument, &lanes),
            );
        }
    }

    /// The register, or the one `index` after it.
    pub fn register(
        &self,
        code: &Builder,
        register: Register,
        index: Option<Node>,
        place: Place,
    ) -> Result<Node> {
        match index.zip(self.arrays.get(&register.kind)) {
            Some((index, &array)) => Ok(code.index(array, shifted(code, index, register.index, 0))),
            None => self.registers.get(&register).copied().ok_or_else(|| {
                place
                    .fault(format!("`{register}` is not declared"))
                    .help("declare it, as in `dcl_texcoord0 v0`")
            }),
        }
    }

    pub fn finish(&self, code: &Builder) {
        for &(argument, variable, mask) in &self.copies {
            let lanes = lanes_of(mask);
            if code.type_of(argument) == Type::FLOAT {
                code.assign(argument, floats(code, variable, &lanes[..1]));
            } else {
                code.assign(
                    code.pick(argument, lanes[..].into()),
                    floats(code, variable, &lanes),
                );
            }
        }
    }

    pub fn set_interpolation(&self, function: &mut Function) {
        for (argument, _) in function
            .arguments
            .iter_mut()
            .zip(&self.ports)
            .filter(|(_, port)| port.centroid)
        {
            argument.binding.interpolation = Interpolation::Centroid;
        }
    }
}

impl Port {
    /// An output ends at its last written component, so the next stage reads (0, 0, 0, 1) for the rest.
    fn argument(&self, code: &Builder) -> Node {
        let is_output = self.register.kind.is_output();
        let size = match self.semantic.usage {
            Usage::VFace => 1,
            _ if !is_output => 4,
            _ if is_scalar(&self.semantic) => 1,
            _ => self.mask.ilog2() as u8 + 1,
        };
        let (prefix, direction) = if is_output {
            ("out", Direction::Out)
        } else {
            ("in", Direction::In)
        };
        let name = format!("{prefix}_{}", self.semantic).to_lowercase();
        code.argument(
            &name,
            Type::vector(Scalar::Float, size),
            direction,
            Some(self.semantic.clone()),
        )
    }
}

fn is_scalar(semantic: &Semantic) -> bool {
    semantic.index == 0 && matches!(semantic.usage, Usage::Fog | Usage::PointSize | Usage::Depth)
}

fn implied_semantic(program: &Program, Register { kind, index }: Register) -> Option<Semantic> {
    let profile = program.profile;
    let (usage, index) = match (kind, index) {
        (RegisterKind::Input, _) if profile.major == 3 => return None,
        (RegisterKind::Input, _) if profile.stage == Stage::Pixel => (Usage::Color, index),
        // Direct3D 8 had no declarations, and each input register had a customary use.
        (RegisterKind::Input, 0..5) => (
            ([
                Usage::Position,
                Usage::BlendWeight,
                Usage::BlendIndices,
                Usage::Normal,
                Usage::PointSize,
            ])[index as usize]
                .clone(),
            0,
        ),
        (RegisterKind::Input, 5..7) => (Usage::Color, index - 5),
        (RegisterKind::Input, 7..15) => (Usage::TexCoord, index - 7),
        (RegisterKind::Input, _) => (Usage::Position, 1),
        (RegisterKind::Texture | RegisterKind::TexCoord, _) => (Usage::TexCoord, index),
        (RegisterKind::VertexColor | RegisterKind::Color, _) => (Usage::Color, index),
        (RegisterKind::Rasterizer, 0) => (Usage::Position, 0),
        (RegisterKind::Rasterizer, 1) => (Usage::Fog, 0),
        (RegisterKind::Rasterizer, _) => (Usage::PointSize, 0),
        (RegisterKind::Depth, _) => (Usage::Depth, 0),
        (RegisterKind::Pixel, 0) => (Usage::VPos, 0),
        (RegisterKind::Pixel, _) => (Usage::VFace, 0),
        _ => return None,
    };
    Some(Semantic::new(usage, index))
}
